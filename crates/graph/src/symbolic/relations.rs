//! Bounds a form by the facts that relate it to others.
//!
//! Starting from the form's atoms, gather a small *pack*: the facts that mention an atom of the pack, the linear
//! consequences of each atom's definition, and the atoms of those in turn. The simplex method does the rest. To bound
//! `q - len`, where `q` is `i / 2` and `i < len` is known: `q` brings `0 <= i - 2q <= 1`, and `len` brings the fact.

use super::{Atom, Definition, Form, Linear, Reasoner, Term};
use crate::numeric::simplex::{self, Constraint};
use crate::numeric::{Interval, Number, Operator, Scalar, power_of_two, small};
use aplomb_fixpoint::Lattice;

const MAX_ATOMS: usize = 24;
const MAX_CONSTRAINTS: usize = 64;
/// The longest chain of facts that is followed.
const MAX_DISTANCE: usize = 5;
/// The most minima and maxima in one sum that are tried case by case.
const MAX_EXTREMES: usize = 2;
/// Steeper bounds on a product would soon overflow the simplex method's coefficients.
const MAX_SLOPE: i64 = 1024;

#[derive(Default)]
struct Pack {
    atoms: Vec<Atom>,
    ranges: Vec<Interval>,
    constraints: Vec<Constraint>,
}

impl Pack {
    fn column(&self, atom: Atom) -> Option<usize> {
        self.atoms.iter().position(|&member| member == atom)
    }
}

impl Reasoner<'_> {
    /// The value of `form`. If `nested`, the operands of non-linear atoms are bounded in this way too.
    pub(super) fn relate(&mut self, form: Form, nested: bool) -> Scalar {
        if let Some(value) = self.related.get(&form).filter(|_| !nested) {
            return *value;
        }
        let quick = self.evaluate(form);
        let value = match self.terms.sole_atom(form) {
            _ if quick.is_bottom() => quick,
            Some(atom) if self.is_connective(atom) => {
                quick.meet(&self.define(atom, |this, operand| this.relate_connected(operand, nested)))
            }
            _ => {
                let sum = self.terms.form_linear(form);
                let mut bounds = self.optimise(&sum, nested);
                if nested && sum.parts.len() > 1 {
                    bounds = bounds.meet(&self.by_extremes(&sum, MAX_EXTREMES).unwrap_or(Interval::ALL));
                }
                self.without_holes(form, quick.within(&bounds))
            }
        };
        self.related.insert(form, value);
        value
    }

    /// Bounds a sum that holds a minimum or a maximum, by putting each of its operands in its place.
    fn by_extremes(&mut self, sum: &Linear, depth: usize) -> Option<Interval> {
        let (atom, operands) = sum.atoms().find_map(|atom| match self.terms.atoms[atom].definition {
            Definition::Apply(Operator::Min | Operator::Max, left, right) if depth > 0 => Some((atom, [left, right])),
            _ => None,
        })?;
        let (factor, mut bounds) = (sum.coefficient(atom), Interval::EMPTY);
        for operand in operands {
            let case = Linear::sum([(1, sum), (-factor, &Linear::atom(atom)), (factor, &self.terms.linear(operand))])?;
            bounds = bounds.join(&self.by_extremes(&case, depth - 1).unwrap_or_else(|| self.bounds(&case)));
        }
        Some(bounds)
    }

    /// Keeps a long chain of connectives from being followed to its end.
    fn relate_connected(&mut self, form: Form, nested: bool) -> Scalar {
        let is_compound = |atom| self.is_connective(atom) && self.terms.operands(atom).any(|it| self.is_connective(it));
        match self.terms.sole_atom(form) {
            Some(atom) if is_compound(atom) => self.evaluate(form),
            _ => self.relate(form, nested),
        }
    }

    /// The atoms whose values may bear on `form`.
    pub fn neighbours(&mut self, form: Form) -> Vec<Atom> {
        self.gather(&self.terms.form_linear(form), false).atoms
    }

    /// The values of a sum that need not be a term.
    pub fn bounds(&mut self, sum: &Linear) -> Interval {
        self.optimise(sum, false).plus(&Interval::point(sum.constant))
    }

    fn gather(&mut self, sum: &Linear, nested: bool) -> Pack {
        let terms = self.terms;
        let mut pack = Pack::default();
        sum.atoms().for_each(|atom| _ = self.enlist(&mut pack, atom));
        let relations = self.facts.iter().rev().map(|(form, _)| form);
        let mut unused: Vec<Form> = relations.filter(|&form| !terms.forms[form].relates.is_empty()).collect();
        let (mut defined, mut searched) = (0, 0);
        for _ in 0..=MAX_DISTANCE {
            let known = pack.atoms.len();
            while defined < known {
                self.add_definition(&mut pack, defined, nested);
                defined += 1;
            }
            let frontier = pack.atoms[searched..known].to_vec();
            searched = known;
            self.budget.spend(1 + unused.len() / 8);
            for fact in unused.extract_if(.., |&mut it| terms.forms[it].relates.iter().any(|a| frontier.contains(a))) {
                match (terms.sole_atom(fact), self.facts.get(fact)) {
                    (Some(atom), _) if pack.atoms.len() < MAX_ATOMS / 2 => _ = self.enlist(&mut pack, atom),
                    (None, Some(known)) => {
                        self.constrain(&mut pack, Some(terms.form_linear(fact)), &known.interval.clone())
                    }
                    _ => {}
                }
            }
            if pack.atoms.len() == known {
                break;
            }
        }
        pack
    }

    /// Bounds `sum`, leaving out its constant.
    fn optimise(&mut self, sum: &Linear, nested: bool) -> Interval {
        let pack = self.gather(sum, nested);
        if pack.ranges.iter().any(Interval::is_bottom) {
            return Interval::EMPTY;
        }
        // The sum's own atoms are the first columns.
        let sum: Vec<_> = sum.parts.iter().map(|part| part.1).enumerate().collect();
        if pack.constraints.is_empty() {
            return sum.iter().fold(Interval::point(0), |all, &(column, by)| all.plus(&pack.ranges[column].scaled(by)));
        }
        let (bounds, work) = simplex::bounds(&pack.ranges, &pack.constraints, &sum);
        self.budget.spend(work / 2);
        bounds
    }

    fn enlist(&mut self, pack: &mut Pack, atom: Atom) -> usize {
        pack.column(atom).unwrap_or_else(|| {
            pack.atoms.push(atom);
            pack.ranges.push(self.evaluate_atom(atom).interval);
            pack.atoms.len() - 1
        })
    }

    /// Adds `sum ∈ interval`, if there is room and the atoms' ranges do not imply it.
    fn constrain(&mut self, pack: &mut Pack, sum: Option<Linear>, interval: &Interval) {
        let Some(sum) = sum else { return };
        let newcomers = sum.atoms().filter(|&atom| pack.column(atom).is_none()).count();
        if pack.atoms.len() + newcomers > MAX_ATOMS || pack.constraints.len() >= MAX_CONSTRAINTS {
            return;
        }
        let implied = sum.parts.iter().fold(Interval::point(sum.constant), |implied, &(atom, by)| {
            let range = pack.column(atom).map_or_else(|| self.evaluate_atom(atom).interval, |it| pack.ranges[it]);
            implied.plus(&range.scaled(by))
        });
        let low = (implied.low() < interval.low()).then(|| (1, sum.constant - interval.low()));
        let high = (implied.high() > interval.high()).then(|| (-1, interval.high() - sum.constant));
        for (sign, constant) in low.into_iter().chain(high) {
            let parts = sum.parts.iter().map(|&(atom, by)| (self.enlist(pack, atom), sign * by)).collect();
            pack.constraints.push(Constraint { parts, constant });
        }
    }

    fn operand(&mut self, term: Term, nested: bool) -> Scalar {
        let quick = self.quick_value(term);
        if nested && quick.as_constant().is_none() {
            self.through(term, |it, form| it.relate(form, false))
        } else {
            quick
        }
    }

    /// Adds what the definition of the atom in `column` implies.
    fn add_definition(&mut self, pack: &mut Pack, column: usize, nested: bool) {
        let atom = pack.atoms[column];
        let (operator, left, right) = match self.terms.atoms[atom].definition {
            Definition::Variable(_) => return,
            Definition::Test(..) if nested => {
                pack.ranges[column] = self.relate(self.terms.atoms[atom].form, false).interval;
                return;
            }
            Definition::Test(..) => return,
            Definition::Apply(operator, left, right) => (operator, left, right),
        };
        let is_linear = matches!(operator, Operator::FloorDivide | Operator::Add) && self.terms[right].form.is_none();
        let nested = nested && !is_linear && !matches!(operator, Operator::And | Operator::Or | Operator::Xor);
        let (a, b) = (self.operand(left, nested), self.operand(right, nested));
        pack.ranges[column] = pack.ranges[column].meet(&operator.apply(&a, &b).interval);
        if pack.ranges[column].is_bottom() {
            return;
        }
        let (result, x, y) = (Linear::atom(atom), self.terms.linear(left), self.terms.linear(right));
        for ([of_result, of_x, of_y], interval) in consequences(operator, &a.interval, &b.interval) {
            self.constrain(pack, Linear::sum([(of_result, &result), (of_x, &x), (of_y, &y)]), &interval);
        }
        if is_linear && operator == Operator::FloorDivide {
            self.relate_quotients(pack, column, left, right);
        } else if nested && operator == Operator::Multiply {
            self.relate_products(pack, column, [left, right], &b.interval);
            self.relate_products(pack, column, [right, left], &a.interval);
        }
    }

    /// Compares the product `x * n` in `column` with the pack's other multiples of `n`, whose range is `sizes`: from
    /// `row < rows` follows `row * n + n <= rows * n`. If `x` is `y / n`, the product is just below `y`.
    fn relate_products(&mut self, pack: &mut Pack, column: usize, [x, n]: [Term; 2], sizes: &Interval) {
        let (terms, product) = (self.terms, Linear::atom(pack.atoms[column]));
        if sizes.low() < 0 {
            return;
        }
        let (size, natural) = (terms.linear(n), Interval::at_least(0));
        if let Some(Definition::Apply(Operator::FloorDivide, y, by)) = terms.as_atom(x).and(terms.definition(x))
            && by == n
            && sizes.low() > 0
        {
            let rest = terms.linear(y).plus(-1, &product);
            self.constrain(pack, rest.as_ref().and_then(|rest| size.clone().plus(-1, rest)), &Interval::at_least(1));
            self.constrain(pack, rest, &natural);
        }
        for earlier in 0..column {
            let other = pack.atoms[earlier];
            let y = match terms.atoms[other].definition {
                Definition::Apply(Operator::Multiply, y, same) | Definition::Apply(Operator::Multiply, same, y)
                    if same == n =>
                {
                    y
                }
                _ => continue,
            };
            let Some(gap) = terms.linear(x).plus(-1, &terms.linear(y)) else { continue };
            let gap = self.optimise(&gap, false).plus(&Interval::point(gap.constant));
            for (bound, side) in [(gap.low(), natural), (gap.high(), natural.negated())] {
                let steps = small(bound).and_then(i64::checked_neg);
                let sum =
                    steps.and_then(|steps| Linear::sum([(1, &product), (-1, &Linear::atom(other)), (steps, &size)]));
                self.constrain(pack, sum, &side);
            }
        }
    }

    /// Rounding `x / 4` and `x / 32` down keeps them closer than rational reasoning can tell.
    fn relate_quotients(&mut self, pack: &mut Pack, column: usize, dividend: Term, divisor: Term) {
        let size = |term| self.terms.as_constant(term).and_then(small).filter(|&size| size > 0);
        let siblings = pack.atoms[..column].iter().filter_map(|&other| match self.terms.atoms[other].definition {
            Definition::Apply(Operator::FloorDivide, same, by) if same == dividend => {
                let mut pair = [(size(divisor)?, pack.atoms[column]), (size(by)?, other)];
                pair.sort_unstable();
                let [(fine, many), (coarse, few)] = pair;
                (coarse % fine == 0).then_some((many, coarse / fine, few))
            }
            _ => None,
        });
        for (many, ratio, few) in siblings.collect::<Vec<_>>() {
            self.constrain(pack, Linear::atom(many).plus(-ratio, &Linear::atom(few)), &Interval::new(0, ratio - 1));
        }
    }
}

/// Linear facts about `r = operator(x, y)` for `x ∈ a` and `y ∈ b`: the coefficients of `r`, `x` and `y` in a sum,
/// and its range.
fn consequences(operator: Operator, a: &Interval, b: &Interval) -> Vec<([i64; 3], Interval)> {
    let natural = Interval::at_least(0);
    let (below_x, below_y) = (([-1, 1, 0], natural), ([-1, 0, 1], natural));
    let (above_x, above_y) = (([1, -1, 0], natural), ([1, 0, -1], natural));
    let (x_natural, y_natural) = (a.low() >= 0, b.low() >= 0);
    let when = |condition: bool, fact| condition.then_some(fact);
    let facts = match (operator, b.as_point().and_then(small).filter(|&divisor| divisor > 0)) {
        (Operator::Add, _) => vec![Some(([1, -1, -1], Interval::point(0)))],
        (Operator::FloorDivide, Some(by)) => vec![Some(([-by, 1, 0], Interval::new(0, by - 1)))],
        (Operator::Divide, Some(by)) => vec![Some(([-by, 1, 0], a.remainder(b)))],
        (Operator::FloorDivide | Operator::Divide, _) => {
            let least = small(b.low()).filter(|&least| least > 0).unwrap_or(1);
            vec![when(x_natural && y_natural, ([-least, 1, 0], natural))]
        }
        (Operator::Remainder, _) => vec![
            when(x_natural, below_x),
            when(b.low() > 0, ([-1, 0, 1], Interval::at_least(1))),
            when(b.low() > 0, ([1, 0, 1], Interval::at_least(1))),
        ],
        (Operator::And, _) => {
            // `x & y = x + y - (x | y)`, and `x | y` has no more bits than the operands.
            let all_ones = power_of_two(256 - a.join(b).high().max(Number::ZERO).leading_zeros()) - 1;
            let overlap = ([-1, 1, 1], Interval::at_most(all_ones));
            vec![when(x_natural, below_x), when(y_natural, below_y), when(x_natural && y_natural, overlap)]
        }
        (Operator::Or, _) if x_natural && y_natural => vec![Some(above_x), Some(above_y), Some(([-1, 1, 1], natural))],
        (Operator::Min, _) => vec![Some(below_x), Some(below_y)],
        (Operator::Max, _) => vec![Some(above_x), Some(above_y)],
        (Operator::Wrap(integer), _) => match a.wrapping_offset(&Interval::of(integer)) {
            Some(offset) => vec![Some(([1, -1, 0], Interval::point(offset)))],
            None => vec![when(a.low() >= Interval::of(integer).low(), below_x)],
        },
        // McCormick's envelope: `(x - p) * (y - q)` has a known sign at each corner `(p, q)` of the ranges.
        (Operator::Multiply, _) => {
            let corners =
                [(a.low(), b.low(), 1), (a.high(), b.high(), 1), (a.low(), b.high(), -1), (a.high(), b.low(), -1)];
            let plane = |(p, q, sign): (Number, Number, i64)| {
                let fitting = |bound| small(bound).filter(|bound| (-MAX_SLOPE..=MAX_SLOPE).contains(bound));
                let (p, q) = (fitting(p)?, fitting(q)?);
                Some(([sign, -sign * q, -sign * p], Interval::at_least(-sign * p * q)))
            };
            corners.map(plane).to_vec()
        }
        _ => Vec::new(),
    };
    facts.into_iter().flatten().collect()
}
