//! The table of terms. Whatever it records about one holds on every path, whether or not the path computes it.

use super::{Linear, Parts};
use crate::numeric::{INFINITY, Interval, Number, Operator, Scalar, small};
use aplomb_fixpoint::Lattice;
use aplomb_ir::{ExternalId, FunctionId, IndexVec};
use indexmap::IndexSet;
use num_integer::Integer as _;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};

index_vec::define_index_type! { pub struct Atom = u32; }
index_vec::define_index_type! { pub struct Form = u32; }
index_vec::define_index_type! { pub struct Term = u32; }

/// Longer sums are cut up by [`Operator::Add`].
const MAX_PARTS: usize = 10;
const MAX_HOLES: usize = 8;

/// When a variable gets its value. What a loop's head or body defines is no older than the head.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Moment(pub u32);

/// Where a variable's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// It is a parameter of a block.
    Join,
    Argument,
    External(ExternalId),
    Summary(FunctionId),
    /// A cell, a static, or what a pointer that is not followed may write.
    SharedMemory,
    Float,
    Untracked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    Variable(Source),
    Apply(Operator, Term, Term),
    /// 1 if the form lies in the interval, and otherwise 0.
    Test(Form, Interval),
}

#[derive(Clone)]
pub struct AtomData {
    pub definition: Definition,
    /// The form that is this atom alone.
    pub form: Form,
    pub term: Term,
}

/// A sum whose coefficients have no common factor, and whose first is positive.
#[derive(Clone, Hash)]
pub struct FormData {
    pub parts: Parts,
    pub range: Scalar,
    /// The birth of its youngest variable.
    pub birth: Moment,
    /// Its atoms and those of their operands, if a fact about it may relate two atoms.
    pub relates: SmallVec<[Atom; 4]>,
    /// Tests of it that, when false, leave a hole in its range.
    pub holes: Vec<Atom>,
}

/// `scale * form + offset`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Affine {
    pub form: Option<Form>,
    pub scale: i64,
    pub offset: Number,
}

impl Affine {
    /// The values of the form for which the whole lies in `interval`.
    pub fn preimage(&self, interval: &Interval) -> Interval {
        interval.plus(&Interval::point(-self.offset)).unscaled(self.scale)
    }
}

#[derive(Clone)]
pub struct Terms {
    pub atoms: IndexVec<Atom, AtomData>,
    pub forms: IndexVec<Form, FormData>,
    pub(super) terms: IndexSet<Affine, FxBuildHasher>,
    pub(super) known_atoms: FxHashMap<Definition, Term>,
    pub(super) known_forms: FxHashMap<Parts, Form>,
}

impl Term {
    pub const ZERO: Term = Term::from_raw_unchecked(0);
    pub const ONE: Term = Term::from_raw_unchecked(1);
}

impl Default for Terms {
    fn default() -> Terms {
        Terms {
            atoms: IndexVec::new(),
            forms: IndexVec::new(),
            terms: [Number::ZERO, Number::ONE]
                .map(|offset| Affine { form: None, scale: 1, offset })
                .into_iter()
                .collect(),
            known_atoms: FxHashMap::default(),
            known_forms: FxHashMap::default(),
        }
    }
}

/// All that solving can tell. Of a variable's source it asks only whether that is a join.
impl Hash for Terms {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.atoms.len().hash(hasher);
        for AtomData { definition, form, term } in &self.atoms {
            let definition = match *definition {
                Definition::Variable(source) if source != Source::Join => Definition::Variable(Source::Untracked),
                other => other,
            };
            (definition, form, term).hash(hasher);
        }
        (&self.forms, self.terms.as_slice(), Vec::from_iter(&self.known_atoms)).hash(hasher);
    }
}

impl std::ops::Index<Term> for Terms {
    type Output = Affine;

    fn index(&self, term: Term) -> &Affine {
        &self.terms[term.index()]
    }
}

impl Terms {
    fn affine(&mut self, form: Option<Form>, scale: i64, offset: Number) -> Term {
        Term::new(self.terms.insert_full(Affine { form, scale, offset }).0)
    }

    pub fn constant(&mut self, value: impl Into<Number>) -> Term {
        self.affine(None, 1, value.into())
    }

    pub fn of_form(&mut self, form: Form) -> Term {
        self.affine(Some(form), 1, Number::ZERO)
    }

    pub fn as_constant(&self, term: Term) -> Option<Number> {
        self[term].form.is_none().then_some(self[term].offset)
    }

    pub fn sole_atom(&self, form: Form) -> Option<Atom> {
        match self.forms[form].parts[..] {
            [(atom, _)] => Some(atom),
            _ => None,
        }
    }

    pub fn as_atom(&self, term: Term) -> Option<Atom> {
        let Affine { form, scale, offset } = self[term];
        self.sole_atom(form.filter(|_| scale == 1 && offset == 0)?)
    }

    /// How the term's one atom is defined, if it has just one.
    pub fn definition(&self, term: Term) -> Option<Definition> {
        Some(self.atoms[self.sole_atom(self[term].form?)?].definition)
    }

    pub fn source(&self, atom: Atom) -> Option<Source> {
        if let Definition::Variable(source) = self.atoms[atom].definition { Some(source) } else { None }
    }

    pub fn range(&self, term: Term) -> Interval {
        let Affine { form, scale, offset } = self[term];
        let offset = Interval::point(offset);
        form.map_or(offset, |form| self.forms[form].range.interval.scaled(scale).plus(&offset))
    }

    /// Its range, with what is known of its bits and its congruence.
    pub fn values(&self, term: Term) -> Scalar {
        match self[term] {
            Affine { form: Some(form), scale, offset } => self.forms[form].range.affine(scale, offset),
            Affine { offset, .. } => Scalar::constant(offset),
        }
    }

    pub fn birth(&self, term: Term) -> Moment {
        self[term].form.map_or(Moment::default(), |form| self.forms[form].birth)
    }

    pub fn atom_birth(&self, atom: Atom) -> Moment {
        self.forms[self.atoms[atom].form].birth
    }

    pub fn linear(&self, term: Term) -> Linear {
        let Affine { form, scale, offset } = self[term];
        let parts = form.iter().flat_map(|&form| &self.forms[form].parts);
        Linear { parts: parts.map(|&(atom, coefficient)| (atom, coefficient * scale)).collect(), constant: offset }
    }

    pub fn form_atoms(&self, form: Option<Form>) -> impl Iterator<Item = Atom> {
        form.into_iter().flat_map(|form| &self.forms[form].parts).map(|part| part.0)
    }

    /// The atoms that occur directly in an atom's definition.
    pub fn operands(&self, atom: Atom) -> impl Iterator<Item = Atom> {
        let (left, right) = match self.atoms[atom].definition {
            Definition::Variable(_) => (None, None),
            Definition::Apply(_, left, right) => (self[left].form, self[right].form),
            Definition::Test(form, _) => (Some(form), None),
        };
        self.form_atoms(left).chain(self.form_atoms(right))
    }

    /// Up to `limit` atoms that `term` is defined from, directly or not, the nearest first.
    pub fn cone(&self, term: Term, limit: usize) -> Vec<Atom> {
        let mut cone: IndexSet<Atom, FxBuildHasher> = self.form_atoms(self[term].form).collect();
        let mut visited = 0;
        while visited < cone.len() && cone.len() < limit {
            cone.extend(self.operands(cone[visited]));
            visited += 1;
        }
        cone.into_iter().collect()
    }

    /// The tests that a condition is made of.
    pub fn tests(&self, condition: Term) -> Vec<(Form, Interval)> {
        let tests = self.cone(condition, MAX_PARTS).into_iter().filter_map(|atom| match self.atoms[atom].definition {
            Definition::Test(form, interval) => Some((form, interval)),
            _ => None,
        });
        tests.collect()
    }

    pub fn form_linear(&self, form: Form) -> Linear {
        Linear { parts: self.forms[form].parts.clone(), constant: Number::ZERO }
    }

    pub fn intern(&mut self, linear: Linear) -> Term {
        let Linear { mut parts, constant } = linear;
        let (form, scale) = match parts[..] {
            [] => return self.constant(constant),
            [(atom, scale)] => (self.atoms[atom].form, scale),
            [(_, first), ..] => {
                let scale = parts.iter().fold(0, |divisor: i64, part| divisor.gcd(&part.1)) * first.signum();
                parts.iter_mut().for_each(|part| part.1 /= scale);
                (self.sum_form(parts), scale)
            }
        };
        self.affine(Some(form), scale, constant)
    }

    fn sum_form(&mut self, parts: Parts) -> Form {
        if let Some(&form) = self.known_forms.get(&parts) {
            return form;
        }
        let (mut range, mut birth, mut relates) = (Scalar::constant(0), Moment::default(), SmallVec::new());
        for &(atom, coefficient) in &parts {
            let alone = &self.forms[self.atoms[atom].form];
            range = range.plus(&alone.range.scaled(coefficient));
            birth = birth.max(alone.birth);
            relates.push(atom);
            relates.extend(alone.relates.iter().copied().filter(|&other| other != atom));
        }
        let form = self.forms.push(FormData { parts: parts.clone(), range, birth, relates, holes: Vec::new() });
        self.known_forms.insert(parts, form);
        form
    }

    fn add_atom(&mut self, definition: Definition, range: Scalar, birth: Moment) -> Term {
        let term = self.of_form(self.forms.next_idx());
        let atom = self.atoms.push(AtomData { definition, form: self.forms.next_idx(), term });
        let is_relation = matches!(definition, Definition::Apply(..)) && !range.interval.leq(&Interval::BOOLEAN);
        let relates = if is_relation { self.operands(atom).chain([atom]).collect() } else { SmallVec::new() };
        self.forms.push(FormData { parts: Linear::atom(atom).parts, range, birth, relates, holes: Vec::new() });
        term
    }

    /// A new variable. `range` must not be empty.
    pub fn variable(&mut self, range: impl Into<Scalar>, birth: Moment, source: Source) -> Term {
        self.add_atom(Definition::Variable(source), range.into(), birth)
    }

    /// Records that `term` lies in `interval` whatever its variables are.
    pub fn bound(&mut self, term: Term, interval: &Interval) {
        let affine = self[term];
        if let Some(form) = affine.form {
            self.forms[form].range = self.forms[form].range.within(&affine.preimage(interval));
        }
    }

    pub fn apply(&mut self, operator: Operator, left: Term, right: Term) -> Term {
        use Operator::*;
        let commutes = matches!(operator, Add | Multiply | And | Or | Xor | Min | Max);
        let (left, right) = if commutes && right < left { (right, left) } else { (left, right) };
        let definition = Definition::Apply(operator, left, right);
        if let Some(&term) = self.known_atoms.get(&definition) {
            return term;
        }
        let range = operator.apply(&self.values(left), &self.values(right));
        let term = match range.as_constant().filter(|value| value.abs() < INFINITY >> 8u32) {
            Some(value) => self.constant(value),
            None => self.add_atom(definition, range, self.birth(left).max(self.birth(right))),
        };
        self.known_atoms.insert(definition, term);
        term
    }

    /// `left + sign * right`
    fn combine(&mut self, left: Term, sign: i64, right: Term) -> Term {
        let linear = self.linear(left).plus(sign, &self.linear(right));
        let Some(linear) = linear.filter(|linear| linear.parts.len() <= MAX_PARTS) else {
            let right = self.scale(right, sign.into());
            return self.apply(Operator::Add, left, right);
        };
        let sum = self.intern(linear);
        if self[left].form.is_some() && self[right].form.is_some() {
            self.bound(sum, &self.range(left).plus(&self.range(right).scaled(sign)));
        }
        sum
    }

    pub fn add(&mut self, left: Term, right: Term) -> Term {
        if left == Term::ZERO { right } else { self.combine(left, 1, right) }
    }

    pub fn subtract(&mut self, left: Term, right: Term) -> Term {
        if right == Term::ZERO { left } else { self.combine(left, -1, right) }
    }

    pub fn shift(&mut self, term: Term, offset: Number) -> Term {
        let offset = self.constant(offset);
        self.add(offset, term)
    }

    pub fn scale(&mut self, term: Term, factor: Number) -> Term {
        match small(factor).and_then(|factor| Linear::sum([(factor, &self.linear(term))])) {
            Some(linear) => self.intern(linear),
            None => {
                let factor = self.constant(factor);
                self.apply(Operator::Multiply, term, factor)
            }
        }
    }

    pub fn multiply(&mut self, left: Term, right: Term) -> Term {
        match (self.as_constant(left), self.as_constant(right)) {
            (_, Some(factor)) => self.scale(left, factor),
            (Some(factor), _) => self.scale(right, factor),
            _ => self.apply(Operator::Multiply, left, right),
        }
    }

    /// The smaller or the larger of two terms, as `operator` says.
    pub fn extreme(&mut self, operator: Operator, left: Term, right: Term) -> Term {
        let (a, b) = (self.range(left), self.range(right));
        match (left == right || a.high() <= b.low(), b.high() <= a.low(), operator == Operator::Min) {
            (true, _, true) | (_, true, false) => left,
            (true, _, false) | (_, true, true) => right,
            _ => self.apply(operator, left, right),
        }
    }

    pub fn not(&mut self, condition: Term) -> Term {
        self.subtract(Term::ONE, condition)
    }

    /// Whether `term` lies in `interval`, as 0 or 1.
    pub fn test(&mut self, term: Term, interval: &Interval) -> Term {
        let affine = self[term];
        let Some(form) = affine.form else {
            return if interval.contains(affine.offset) { Term::ONE } else { Term::ZERO };
        };
        let range = self.forms[form].range.interval;
        let wanted = affine.preimage(interval).meet(&range);
        match (wanted.low() == range.low(), wanted.high() == range.high()) {
            _ if wanted.is_bottom() => Term::ZERO,
            (true, true) => Term::ONE,
            (true, false) => {
                let above = self.test_form(form, Interval::at_least(wanted.high() + 1));
                self.not(above)
            }
            (false, true) => self.test_form(form, Interval::at_least(wanted.low())),
            (false, false) => self.test_form(form, wanted),
        }
    }

    fn test_form(&mut self, form: Form, interval: Interval) -> Term {
        if self.forms[form].range.interval == Interval::BOOLEAN {
            return self.of_form(form);
        }
        let definition = Definition::Test(form, interval);
        if let Some(&term) = self.known_atoms.get(&definition) {
            return term;
        }
        if interval.is_finite() && self.forms[form].holes.len() < MAX_HOLES {
            self.forms[form].holes.push(self.atoms.next_idx());
        }
        let term = self.add_atom(definition, Interval::BOOLEAN.into(), self.forms[form].birth);
        self.known_atoms.insert(definition, term);
        term
    }

    /// Whether `left <= right`.
    pub fn at_most(&mut self, left: Term, right: Term) -> Term {
        let difference = self.subtract(right, left);
        self.test(difference, &Interval::at_least(0))
    }

    pub fn equal(&mut self, left: Term, right: Term) -> Term {
        let difference = self.subtract(left, right);
        self.test(difference, &Interval::point(0))
    }

    /// Whether `0 <= index < len`.
    pub fn is_index(&mut self, index: Term, len: Term) -> Term {
        let last = self.subtract(len, Term::ONE);
        if let Some(last) = self.as_constant(last) {
            return self.test(index, &Interval::new(0, last));
        }
        let (is_natural, fits) = (self.at_most(Term::ZERO, index), self.at_most(index, last));
        self.both(is_natural, fits)
    }

    /// Whether two conditions hold.
    pub fn both(&mut self, left: Term, right: Term) -> Term {
        match (left, right) {
            (Term::ZERO, _) | (_, Term::ZERO) => Term::ZERO,
            (Term::ONE, other) | (other, Term::ONE) => other,
            _ => self.apply(Operator::And, left, right),
        }
    }

    /// `then` if the condition is 1, and `otherwise` if it is 0.
    pub fn choose(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        let difference = self.subtract(then, otherwise);
        let change = self.multiply(condition, difference);
        let chosen = self.add(otherwise, change);
        if self.range(condition).leq(&Interval::BOOLEAN) {
            self.bound(chosen, &self.range(then).join(&self.range(otherwise)));
        }
        chosen
    }

    pub fn text(&self, term: Term) -> String {
        let linear = self.linear(term);
        let parts = linear.parts.iter().map(|&(atom, coefficient)| match coefficient {
            1 => self.atom_text(atom),
            _ => format!("{coefficient}*{}", self.atom_text(atom)),
        });
        let constant = (linear.constant != 0 || linear.parts.is_empty()).then(|| linear.constant.to_string());
        parts.chain(constant).collect::<Vec<_>>().join(" + ")
    }

    fn atom_text(&self, atom: Atom) -> String {
        let short = |linear: Linear| {
            let parts = linear.parts.iter().map(|(atom, coefficient)| format!("{coefficient}*v{} + ", atom.index()));
            format!("{}{}", parts.collect::<String>(), linear.constant)
        };
        match self.atoms[atom].definition {
            Definition::Variable(_) => format!("v{}", atom.index()),
            Definition::Apply(operator, left, right) => {
                format!("v{}={operator:?}({}, {})", atom.index(), short(self.linear(left)), short(self.linear(right)))
            }
            Definition::Test(form, interval) => {
                let parts = self.forms[form].parts.iter().map(|&(atom, by)| format!("{by}*{}", self.atom_text(atom)));
                format!("[{} in {interval}]", parts.collect::<Vec<_>>().join(" + "))
            }
        }
    }
}
