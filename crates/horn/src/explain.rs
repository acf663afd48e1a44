//! Writes lemmas in the source's own names, in something close to Rust.

use crate::lemmas::{Lemmas, conjuncts, parameter};
use crate::unit::{Predicate, Unit, UnitId};
use crate::units::Units;
use aplomb_ir::Span;
use aplomb_smt::{BigInt, Kind, Op, Sort, Term, Var};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::fmt;

/// A lemma with more subterms than this would not be read.
const LARGEST_SHOWN: usize = 40;

/// What was proved of a loop, or of the calls of a function that return.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invariant {
    function: String,
    is_loop: bool,
    /// Where the loop is, if that is in the package.
    span: Option<Span>,
    /// Lemmas about values that the source has no name for are left out.
    conjuncts: Vec<String>,
}

impl fmt::Display for Invariant {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (function, formula) = (&self.function, self.conjuncts.join(" && "));
        match self.span {
            Some(span) => write!(out, "in the loop at line {} of `{function}`: {formula}", span.start.line),
            None if self.is_loop => write!(out, "in a loop of `{function}`: {formula}"),
            None => write!(out, "when `{function}` returns: {formula}"),
        }
    }
}

pub fn explain(units: &Units, lemmas: &Lemmas, predicates: impl Iterator<Item = Predicate>) -> Vec<Invariant> {
    let invariant = |predicate: Predicate| {
        let (unit, cut, (function, span)) = match predicate {
            Predicate::Cut(id, node) => {
                let unit = units.unit(id).ok()?;
                (unit, Some(&unit.cuts[&node]), unit.cuts[&node].place?)
            }
            Predicate::Returns(function) => (units.unit(UnitId::summary(function)).ok()?, None, (function, None)),
            Predicate::Fails(..) | Predicate::Pool(_) => return None,
        };
        let mut writer = Writer { names: FxHashMap::default() };
        for (position, param) in unit.params(predicate).iter().enumerate() {
            let Some(name) = name(unit, param) else { continue };
            writer.names.insert(parameter(position, param.sort()), name);
            writer.names.extend(param.as_var().map(|var| (var.clone(), name)));
        }
        let known = cut.iter().flat_map(|cut| &cut.known).flat_map(conjuncts);
        let conjuncts = writer.conjuncts(&Vec::from_iter(lemmas.of(predicate).into_iter().chain(known)));
        let function = units.program.functions[function].name.clone();
        let is_loop = matches!(predicate, Predicate::Cut(..));
        (!conjuncts.is_empty()).then_some(Invariant { function, is_loop, span, conjuncts })
    };
    predicates.filter_map(invariant).collect()
}

/// The name of a variable, which may stand under the test of its enum's variant.
fn name<'u>(unit: &'u Unit, param: &Term) -> Option<&'u str> {
    match (param.op(), param.args()) {
        (Some(Op::Ite), [_, inner, _]) | (Some(Op::And), [.., inner]) => name(unit, inner),
        _ => unit.variables.names.get(param.as_var()?).map(String::as_str),
    }
}

/// The coefficient of each summand, by its text.
type Linear = BTreeMap<String, BigInt>;

struct Writer<'u> {
    names: FxHashMap<Var, &'u str>,
}

impl Writer<'_> {
    /// Keeps only the tightest bound on each sum, and joins two that meet into an equation.
    fn conjuncts(&self, lemmas: &[Term]) -> Vec<String> {
        let (mut bounds, mut others) = (IndexMap::<Linear, BigInt>::new(), IndexSet::new());
        for lemma in lemmas.iter().filter(|lemma| lemma.subterms(|_| true).len() <= LARGEST_SHOWN) {
            match self.bound(lemma) {
                Some((sum, limit)) => {
                    let tightest = bounds.entry(sum).or_insert_with(|| limit.clone());
                    *tightest = limit.min(tightest.clone());
                }
                None => others.extend(self.text(lemma)),
            }
        }
        let mut texts = IndexSet::new();
        for (sum, limit) in bounds.iter().filter(|(sum, _)| !sum.is_empty()) {
            let opposite: Linear = sum.iter().map(|(summand, factor)| (summand.clone(), -factor)).collect();
            if bounds.get(&opposite) != Some(&-limit) {
                texts.insert(comparison(sum, "<=", limit));
            } else if *sum > opposite {
                texts.insert(comparison(sum, "==", limit));
            }
        }
        texts.into_iter().chain(others).collect()
    }

    /// An inequality as `sum <= limit`.
    fn bound(&self, formula: &Term) -> Option<(Linear, BigInt)> {
        let (is_negated, atom) = if formula.op()? == &Op::Not { (true, &formula.args()[0]) } else { (false, formula) };
        let (is_strict, small, large) = match (atom.op()?, atom.args()) {
            (op @ (Op::Le | Op::Lt), [small, large]) => (*op == Op::Lt, small, large),
            (op @ (Op::Ge | Op::Gt), [large, small]) => (*op == Op::Gt, small, large),
            _ => return None,
        };
        let difference = if is_negated { large.minus(small) } else { small.minus(large) };
        let (sum, constant) = self.linear(&difference)?;
        Some((sum, -constant - u8::from(is_strict != is_negated)))
    }

    fn linear(&self, term: &Term) -> Option<(Linear, BigInt)> {
        let (mut sum, mut constant) = (Linear::new(), BigInt::ZERO);
        let mut pending = vec![(term, BigInt::from(1))];
        while let Some((term, factor)) = pending.pop() {
            match (term.kind(), term.args()) {
                (Kind::Int(value), _) => constant += value * factor,
                (Kind::Apply(Op::Add), args) => pending.extend(args.iter().map(|arg| (arg, factor.clone()))),
                (Kind::Apply(Op::Sub), [only]) => pending.push((only, -factor)),
                (Kind::Apply(Op::Sub), [left, right]) => pending.extend([(left, factor.clone()), (right, -factor)]),
                (Kind::Apply(Op::Mul), [inner, by]) if by.is_literal() => pending.push((inner, factor * by.as_int()?)),
                _ => *sum.entry(self.text(term)?).or_default() += factor,
            }
        }
        sum.retain(|_, factor| *factor != BigInt::ZERO);
        Some((sum, constant))
    }

    /// `None` if a variable has no name.
    fn text(&self, term: &Term) -> Option<String> {
        if let Some((sum, limit)) = self.bound(term) {
            return Some(comparison(&sum, "<=", &limit));
        }
        let equation = |left: &Term, sign, right| {
            self.linear(&left.minus(right)).map(|(sum, constant)| comparison(&sum, sign, &-constant))
        };
        let joined = |sign: &str| {
            let parts: Option<Vec<String>> = term.args().iter().map(|arg| self.text(arg)).collect();
            Some(format!("({})", parts?.join(sign)))
        };
        match (term.kind(), term.args()) {
            (Kind::Bool(value), _) => Some(value.to_string()),
            (Kind::Int(value), _) => Some(value.to_string()),
            (Kind::Var(var), _) => self.names.get(var).map(|name| name.to_string()),
            (Kind::Apply(Op::Eq), [left, right]) if *left.sort() == Sort::Int => equation(left, "==", right),
            (Kind::Apply(Op::Not), [inner]) => match (inner.op(), inner.args()) {
                (Some(Op::Eq), [left, right]) if *left.sort() == Sort::Int => equation(left, "!=", right),
                _ => Some(format!("!{}", self.text(inner)?)),
            },
            (Kind::Apply(Op::Sub), [only]) => Some(format!("-{}", self.text(only)?)),
            (Kind::Apply(Op::Implies), [left, right]) => self.text(&left.not().or(right)),
            (Kind::Apply(Op::Ite), [condition, then, otherwise]) => {
                let (condition, then, otherwise) = (self.text(condition)?, self.text(then)?, self.text(otherwise)?);
                Some(format!("(if {condition} {{ {then} }} else {{ {otherwise} }})"))
            }
            (Kind::Apply(op), _) => joined(match op {
                Op::And => " && ",
                Op::Or => " || ",
                Op::Eq => " == ",
                Op::Add => " + ",
                Op::Sub => " - ",
                Op::Mul => " * ",
                Op::Div => " / ",
                Op::Mod => " % ",
                _ => return None,
            }),
            _ => None,
        }
    }
}

/// `sum sign limit`, with each summand on the side where it is positive.
fn comparison(sum: &Linear, sign: &str, limit: &BigInt) -> String {
    let (zero, one) = (BigInt::ZERO, BigInt::from(1));
    let side = |direction: i8| -> Vec<String> {
        let scaled = sum.iter().map(|(summand, factor)| (summand, factor * direction)).filter(|(_, it)| *it > zero);
        scaled
            .map(|(summand, factor)| if factor == one { summand.clone() } else { format!("{factor} * {summand}") })
            .collect()
    };
    let (left, right) = (side(1).join(" + "), side(-1).join(" + "));
    match (left.is_empty(), right.is_empty()) {
        (true, true) => format!("0 {sign} {limit}"),
        (true, false) => format!("{right} {} {}", sign.replace('<', ">"), -limit),
        (false, true) => format!("{left} {sign} {limit}"),
        _ if *limit == zero => format!("{left} {sign} {right}"),
        _ if *limit == -one && sign == "<=" => format!("{left} < {right}"),
        _ if *limit < zero => format!("{left} + {} {sign} {right}", -limit),
        _ => format!("{left} {sign} {right} + {limit}"),
    }
}
