//! Writes the terms of a dataflow graph for the solver, in linear arithmetic.
//!
//! Each atom is a constant of the solver. What it means is stated under a flag, which only the paths that mention
//! the atom set, so that a query pays for nothing else. Of a product and the like only a few consequences are stated.

use aplomb_dataflow::Seed;
use aplomb_dataflow::framework::Lattice;
use aplomb_dataflow::graph::{self, Content, Graph};
use aplomb_dataflow::numeric::{Interval, Number, Operator, Scalar, power_of_two};
use aplomb_dataflow::symbolic::{self, Atom, Definition, Linear};
use aplomb_ir::Integer;
use aplomb_smt::{BigInt, Function, Sort, Symbol, Term, Var};
use rustc_hash::{FxHashMap, FxHashSet};

/// An operand with fewer values than this is taken value by value.
const FEW_VALUES: i32 = 9;
const MOST_EXPONENTS: i32 = 129;
const LARGEST_MODULUS: i64 = 64;

pub struct Atoms<'a> {
    pub graph: &'a Graph,
    reads: FxHashMap<Atom, &'a graph::Read>,
    /// Those that the formula which is being built mentions.
    mentioned: Vec<Atom>,
    defined: FxHashSet<Atom>,
    undefined: Vec<Atom>,
}

pub fn flag(name: &str) -> Term {
    Var::new(name, Sort::Bool).term()
}

pub fn number(value: Number) -> Term {
    Term::int(BigInt::from_signed_bytes_le(&value.to_le_bytes()))
}

pub fn within(value: &Term, interval: &Interval) -> Term {
    if interval.is_bottom() {
        return Term::bool(false);
    }
    let low = interval.has_low().then(|| value.ge(&number(interval.low())));
    Term::all(low.into_iter().chain(interval.has_high().then(|| value.le(&number(interval.high())))))
}

pub fn item(content: Content, position: Term) -> Term {
    let function = Function::uninterpreted(Symbol::new("item"), [Sort::Int, Sort::Int], Sort::Int);
    function.apply([Term::int(content.id), position])
}

fn among(value: &Term, values: &Scalar) -> Term {
    let (modulus, residue) = values.congruence.parts();
    let is_worthwhile = (2..=LARGEST_MODULUS).contains(&modulus);
    let congruent = is_worthwhile.then(|| value.modulo(&Term::int(modulus)).equals(&Term::int(residue)));
    Term::all([within(value, &values.interval)].into_iter().chain(congruent))
}

fn values_of(range: Interval) -> impl Iterator<Item = Number> {
    std::iter::successors(Some(range.low()), |value| Some(value + 1)).take_while(move |&value| value <= range.high())
}

fn is_small(range: &Interval, limit: i32) -> bool {
    range.is_finite() && range.high() - range.low() < Number::from(limit)
}

impl<'a> Atoms<'a> {
    pub fn new(graph: &'a Graph) -> Atoms<'a> {
        let reads = graph.reads.iter().map(|read| (read.item, read)).collect();
        Atoms { graph, reads, mentioned: Vec::new(), defined: FxHashSet::default(), undefined: Vec::new() }
    }

    /// The formula that `build` gives, and that its atoms mean what they should.
    pub fn meant(&mut self, build: impl FnOnce(&mut Self) -> Term) -> Term {
        let outer = std::mem::take(&mut self.mentioned);
        let formula = build(self);
        let mut mentioned = std::mem::replace(&mut self.mentioned, outer);
        mentioned.sort_unstable();
        mentioned.dedup();
        self.undefined.extend(mentioned.iter().filter(|&&atom| self.defined.insert(atom)));
        Term::all(mentioned.iter().map(|atom| flag(&format!("means{}", atom.index()))).chain([formula]))
    }

    /// What the flags that have been handed out since the last call stand for.
    pub fn definitions(&mut self) -> Vec<Term> {
        let mut definitions = Vec::new();
        while let Some(atom) = self.undefined.pop() {
            let meaning = self.meant(|this| this.meaning(atom));
            definitions.push(flag(&format!("means{}", atom.index())).implies(&meaning));
        }
        definitions
    }

    fn atom(&mut self, atom: Atom) -> Term {
        self.mentioned.push(atom);
        Var::new(&format!("v{}", atom.index()), Sort::Int).term()
    }

    pub fn sum(&mut self, sum: &Linear) -> Term {
        let part = |&(atom, factor): &(Atom, i64)| match factor {
            1 => self.atom(atom),
            _ => Term::int(factor).times(&self.atom(atom)),
        };
        let constant = (sum.constant != 0 || sum.parts.is_empty()).then(|| number(sum.constant));
        Term::sum(sum.parts.iter().map(part).chain(constant).collect::<Vec<_>>())
    }

    pub fn value(&mut self, term: symbolic::Term) -> Term {
        self.sum(&self.graph.terms.linear(term))
    }

    /// That a condition is true.
    pub fn holds(&mut self, condition: symbolic::Term) -> Term {
        let terms = &self.graph.terms;
        let affine = terms[condition];
        match terms.definition(condition) {
            Some(Definition::Test(form, interval)) => {
                let test = within(&self.sum(&terms.form_linear(form)), &interval);
                let is_true_at = |bit: i64| Term::bool(affine.offset + Number::from(affine.scale * bit) == 1);
                test.and(&is_true_at(1)).or(&test.not().and(&is_true_at(0)))
            }
            _ => self.value(condition).equals(&Term::int(1)),
        }
    }

    pub fn seed(&mut self, seed: &Seed) -> Term {
        self.holds(seed.guard).implies(&among(&self.sum(&seed.sum), &seed.values))
    }

    fn meaning(&mut self, atom: Atom) -> Term {
        let (terms, result) = (&self.graph.terms, self.atom(atom));
        let definition = match terms.atoms[atom].definition {
            Definition::Variable(_) if let Some(&&graph::Read { view, index, .. }) = self.reads.get(&atom) => {
                result.equals(&item(view.content, self.value(view.start).plus(&self.value(index))))
            }
            Definition::Variable(_) => Term::bool(true),
            Definition::Test(form, interval) => {
                result.equals(&Term::int(1)).equals(&within(&self.sum(&terms.form_linear(form)), &interval))
            }
            Definition::Apply(operator, left, right) => {
                let [left, right] = [left, right].map(|it| Operand { value: self.value(it), range: terms.range(it) });
                consequences(operator, &left, &right, &result)
            }
        };
        definition.and(&among(&result, &terms.forms[terms.atoms[atom].form].range))
    }
}

struct Operand {
    value: Term,
    range: Interval,
}

/// What follows from `result` being the operator's value.
fn consequences(operator: Operator, left: &Operand, right: &Operand, result: &Term) -> Term {
    let (a, b, zero, one) = (&left.value, &right.value, Term::int(0), Term::int(1));
    let by_cases = |operand: &Operand, value_for: &dyn Fn(Number) -> Term| {
        let case = |value| operand.value.equals(&number(value)).implies(&result.equals(&value_for(value)));
        Term::all(values_of(operand.range).map(case))
    };
    let truncated = |divisor: Number| {
        let [up, down] = [a.clone(), a.negated()].map(|it| it.quotient(&number(divisor)));
        if left.range.low() >= 0 { up } else { a.ge(&zero).ite(&up, &down.negated()) }
    };
    let is_listed = is_small(&right.range, FEW_VALUES) && right.range.low() > 0;
    let are_natural = a.ge(&zero).and(&b.ge(&zero));
    let divides = a.ge(&zero).and(&b.ge(&one));
    match operator {
        Operator::Add => result.equals(&a.plus(b)),
        Operator::Min => result.equals(&a.le(b).ite(a, b)),
        Operator::Max => result.equals(&a.le(b).ite(b, a)),
        Operator::Multiply if is_small(&right.range, FEW_VALUES) => by_cases(right, &|it| number(it).times(a)),
        Operator::Multiply if is_small(&left.range, FEW_VALUES) => by_cases(left, &|it| number(it).times(b)),
        Operator::Multiply => Term::all([(a, b), (b, a)].into_iter().flat_map(|(factor, other)| {
            let grows = factor.ge(&one).and(&other.ge(&zero)).implies(&result.ge(other));
            [
                factor.equals(&zero).implies(&result.equals(&zero)),
                factor.equals(&one).implies(&result.equals(other)),
                grows,
            ]
        })),
        Operator::FloorDivide if is_listed => by_cases(right, &|it| a.quotient(&number(it))),
        Operator::Divide if is_listed => by_cases(right, &truncated),
        Operator::Remainder if is_listed => by_cases(right, &|it| a.minus(&number(it).times(&truncated(it)))),
        Operator::FloorDivide | Operator::Divide => {
            divides.implies(&Term::all([result.ge(&zero), result.le(a), a.lt(b).equals(&result.equals(&zero))]))
        }
        Operator::Remainder => {
            let exact = a.lt(&b.plus(b)).implies(&result.equals(&a.lt(b).ite(a, &a.minus(b))));
            divides.implies(&Term::all([result.ge(&zero), result.lt(b), result.le(a), exact]))
        }
        Operator::And | Operator::Or | Operator::Xor => bitwise(operator, left, right, result).unwrap_or_else(|| {
            are_natural.implies(&result.ge(&zero).and(&match operator {
                Operator::And => result.le(a).and(&result.le(b)),
                Operator::Or => Term::all([result.ge(a), result.ge(b), result.le(&a.plus(b))]),
                _ => result.le(&a.plus(b)).and(&a.equals(b).equals(&result.equals(&zero))),
            }))
        }),
        Operator::PowerOfTwo if left.range.leq(&Interval::new(0, MOST_EXPONENTS)) => {
            by_cases(left, &|exponent| number(power_of_two(exponent.as_u32())))
        }
        Operator::PowerOfTwo => result.gt(a),
        Operator::Wrap(Integer::Unbounded) => result.equals(a),
        Operator::Wrap(integer) => {
            let range = Interval::of(integer);
            let (low, count) = (number(range.low()), number(range.high() - range.low() + 1));
            result.equals(&a.minus(&low).modulo(&count).plus(&low))
        }
        Operator::BitLength => {
            let powers = (0..MOST_EXPONENTS as u32).take_while(|&bit| power_of_two(bit) <= left.range.high());
            Term::all(powers.map(|bit| a.ge(&number(power_of_two(bit))).equals(&result.gt(&Term::int(bit)))))
        }
    }
}

/// The exact meaning, for booleans and for a constant whose set bits are adjacent.
fn bitwise(operator: Operator, left: &Operand, right: &Operand, result: &Term) -> Option<Term> {
    let (a, b) = (&left.value, &right.value);
    let mask = |(constant, other): (&Operand, &Term)| {
        let mask = constant.range.as_point().filter(|&mask| mask > 0)?;
        let (low, high) = (power_of_two(mask.trailing_zeros()), power_of_two(256 - mask.leading_zeros()));
        (high - low == mask).then(|| other.modulo(&number(high)).minus(&other.modulo(&number(low))))
    };
    let are_boolean = [left, right].iter().all(|operand| operand.range.leq(&Interval::BOOLEAN));
    let common = if are_boolean { a.le(b).ite(a, b) } else { [(left, b), (right, a)].into_iter().find_map(mask)? };
    Some(result.equals(&match operator {
        Operator::And => common,
        Operator::Or => a.plus(b).minus(&common),
        _ => a.plus(b).minus(&common).minus(&common),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use aplomb_smt::Op;

    /// The consequences are about literals, so they fold to a truth value.
    #[test]
    fn every_consequence_holds_of_the_real_result() {
        use Operator::*;
        let wraps = [(true, 8), (false, 4)].map(|(signed, bits)| Wrap(Integer::Machine { signed, bits }));
        let operators = [Add, Multiply, FloorDivide, Divide, Remainder, And, Or, Xor, Min, Max, PowerOfTwo, BitLength];
        let values = [-130, -9, -8, -1, 0, 1, 2, 3, 5, 6, 7, 8, 12, 15, 16, 100];
        let operands = |value: i32| {
            let ranges = [Interval::point(value), Interval::new(value, value + 1), Interval::new(-200, 200)];
            ranges.map(|range| Operand { value: Term::int(value), range })
        };
        for operator in operators.into_iter().chain(wraps) {
            for (a, b) in values.iter().flat_map(|&a| values.map(|b| (a, b))) {
                let Some(result) = operator.apply(&Scalar::constant(a), &Scalar::constant(b)).as_constant() else {
                    panic!("{operator:?} of {a} and {b} is no constant")
                };
                for (left, right) in operands(a).iter().flat_map(|left| operands(b).map(|right| (left, right))) {
                    let claim = consequences(operator, left, &right, &number(result));
                    assert_ne!(claim.op(), Some(&Op::And), "{claim} does not fold");
                    assert_eq!(claim.as_bool(), Some(true), "{operator:?} of {a} and {b}: {claim}");
                }
            }
        }
    }
}
