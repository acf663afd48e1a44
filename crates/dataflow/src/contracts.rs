//! The shape of each contract, and what is currently believed about it.
//!
//! A contract is a list of *rows*, each a linear combination of leaves: every leaf alone, the differences of leaves of
//! like size, bounds and counts of items against lengths and fields, and the combinations that the code itself tests or builds. Its [`Description`] gives each row a value.

use crate::framework::{Bounded, Lattice};
use crate::graph::{Contract, Graph, Instance, Leaf, LeafPath, Selector};
use crate::numeric::{Interval, Number, Scalar};
use crate::symbolic::{Definition, Linear, Term, Terms};
use aplomb_work::Key;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The most leaves of one size whose differences are rows.
const MAX_PAIRED: usize = 8;
/// The most sequences whose items are compared with lengths, and the most lengths.
const MAX_INDEXING: usize = 4;
const MAX_ROWS: usize = 128;
/// A looser bound on a row with several leaves is not worth its cost.
const NEAR: i32 = 1 << 16;

pub type Combination = Vec<(LeafPath, i64)>;

/// A value for each row, or bottom if nothing is known to pass through the contract.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
#[serde(from = "Sparse", into = "Sparse")]
pub struct Description(Option<Vec<Scalar>>);

/// Most rows say nothing, and take no room here.
type Sparse = Option<Vec<Option<Scalar>>>;

impl From<Sparse> for Description {
    fn from(sparse: Sparse) -> Description {
        Description(sparse.map(|values| values.into_iter().map(|value| value.unwrap_or_else(Scalar::top)).collect()))
    }
}

impl From<Description> for Sparse {
    fn from(Description(values): Description) -> Sparse {
        values.map(|values| values.into_iter().map(|value| Some(value).filter(|it| !it.is_top())).collect())
    }
}

/// A row at one step.
#[derive(Clone, Copy)]
pub struct Clause {
    pub term: Term,
    pub guard: Term,
}

#[derive(Clone)]
struct Row {
    /// The values that it has by its leaves' types.
    natural: Interval,
    thresholds: Vec<Number>,
}

#[derive(Clone)]
struct Shape {
    rows: IndexMap<Combination, Row>,
    key: Key,
}

#[derive(Clone, Default)]
pub struct Contracts {
    /// Of those that are worth inferring.
    shapes: BTreeMap<Contract, Shape>,
    /// A contract that is not listed here promises nothing.
    beliefs: BTreeMap<Contract, (Description, Key)>,
}

impl Shape {
    fn new(rows: IndexMap<Combination, Row>) -> Shape {
        let key = Key::of(Vec::from_iter(rows.iter().map(|(combination, row)| (combination, row.natural))));
        Shape { rows, key }
    }
}

impl Description {
    pub fn new(values: Vec<Scalar>) -> Description {
        Description(Some(values))
    }

    pub fn bottom() -> Description {
        Description(None)
    }

    pub fn values(&self) -> Option<&[Scalar]> {
        self.0.as_deref()
    }

    fn merge(&self, other: &Description, merge: impl Fn(usize, &Scalar, &Scalar) -> Scalar) -> Description {
        match (&self.0, &other.0) {
            (Some(a), Some(b)) => {
                Description::new(a.iter().zip(b).enumerate().map(|(at, (a, b))| merge(at, a, b)).collect())
            }
            (a, b) => Description(a.clone().or(b.clone())),
        }
    }

    pub fn join(&self, other: &Description) -> Description {
        self.merge(other, |_, a, b| a.join(b))
    }

    pub fn leq(&self, other: &Description) -> bool {
        match (&self.0, &other.0) {
            (Some(a), Some(b)) => a.iter().zip(b).all(|(a, b)| a.leq(b)),
            (a, _) => a.is_none(),
        }
    }
}

impl Contracts {
    /// Chooses the rows of each of `wanted` from its instances in `graphs`. Nothing is believed yet.
    pub fn new(wanted: &BTreeSet<Contract>, graphs: &[&Graph]) -> Contracts {
        let mut instances = BTreeMap::from_iter(wanted.iter().map(|&contract| (contract, (Vec::new(), Vec::new()))));
        for &graph in graphs {
            for it in graph.relied() {
                instances.entry(it.contract).and_modify(|(relied, _)| relied.push((&graph.terms, it)));
            }
            for it in graph.guaranteed() {
                instances.entry(it.contract).and_modify(|(_, guaranteed)| guaranteed.push((&graph.terms, it)));
            }
        }
        let mut contracts = Contracts::default();
        for (contract, (relied, guaranteed)) in instances {
            contracts.shapes.insert(contract, Shape::new(rows(&relied, &guaranteed)));
        }
        contracts
    }

    pub fn wanted(&self) -> impl Iterator<Item = Contract> {
        self.shapes.keys().copied()
    }

    pub fn is_wanted(&self, contract: Contract) -> bool {
        self.shapes.contains_key(&contract)
    }

    pub fn inferred(&self) -> Vec<Contract> {
        self.beliefs.keys().copied().collect()
    }

    pub fn description(&self, contract: Contract) -> Option<&Description> {
        self.beliefs.get(&contract).map(|(description, _)| description)
    }

    /// What a graph can tell of a contract: its rows, and if it relies on it, the belief.
    pub fn key(&self, contract: Contract, is_relied: bool) -> Option<(Key, Option<Key>)> {
        let belief = self.beliefs.get(&contract).filter(|_| is_relied);
        Some((self.shapes.get(&contract)?.key, belief.map(|(_, key)| *key)))
    }

    /// The rows of which a contract says something, each with its value and the one that its leaves' types give.
    pub fn claims(&self, contract: Contract) -> impl Iterator<Item = (&Combination, &Scalar, &Interval)> {
        let values = self.description(contract).and_then(Description::values).unwrap_or_default();
        let rows = self.shapes.get(&contract).into_iter().flat_map(|shape| &shape.rows).zip(values);
        rows.filter(|(_, value)| !value.is_top()).map(|((combination, row), value)| (combination, value, &row.natural))
    }

    /// One that says nothing is abandoned.
    pub fn believe(&mut self, contract: Contract, description: Description) {
        if description.values().is_some_and(|values| values.iter().all(Scalar::is_top)) {
            self.abandon(contract);
        } else if self.is_wanted(contract) {
            let key = Key::of(&description);
            self.beliefs.insert(contract, (description, key));
        }
    }

    /// These beliefs and one that nothing has shown, as the last row of `contract`.
    pub fn supposing(&self, contract: Contract, combination: &Combination, bounds: Interval) -> Contracts {
        let mut contracts = self.clone();
        let mut rows = contracts.shapes.remove(&contract).map(|shape| shape.rows).unwrap_or_default();
        let believed = self.description(contract).and_then(Description::values);
        let mut values = believed.map_or(vec![Scalar::top(); rows.len()], <[Scalar]>::to_vec);
        let known = rows.shift_remove_full(combination).map_or(Scalar::top(), |(row, ..)| values.remove(row));
        rows.insert(combination.clone(), Row { natural: Interval::ALL, thresholds: Vec::new() });
        values.push(known.within(&bounds));
        contracts.shapes.insert(contract, Shape::new(rows));
        contracts.believe(contract, Description::new(values));
        contracts
    }

    /// Believes nothing of it for now.
    pub fn suspend(&mut self, contract: Contract) {
        self.beliefs.remove(&contract);
    }

    pub fn abandon(&mut self, contract: Contract) {
        self.shapes.remove(&contract);
        self.beliefs.remove(&contract);
    }

    /// The description that allows everything.
    pub fn top(&self, contract: Contract) -> Description {
        Description::new(vec![Scalar::top(); self.shapes[&contract].rows.len()])
    }

    /// Covers `old` and `new`. A bound that grows moves on to the next threshold if it `is_patient`, or is dropped.
    pub fn widened(&self, contract: Contract, old: &Description, new: &Description, is_patient: bool) -> Description {
        let rows = &self.shapes[&contract].rows;
        old.merge(new, |row, old, new| old.widen_to(new, if is_patient { &rows[row].thresholds } else { &[] }))
    }

    /// Drops the bounds that say nothing of use.
    pub fn rounded(&self, contract: Contract, description: &Description) -> Description {
        let round = |((combination, row), value): ((&Combination, &Row), &Scalar)| {
            let (low, high, is_alone) = (value.interval.low(), value.interval.high(), combination.len() == 1);
            // A difference that is far from 0 so far, as with the bounds of an empty sequence, may yet come near it.
            let near = Number::from(NEAR);
            let (low, high) = if is_alone { (low, high) } else { (low.min(near), high.max(-near)) };
            let keeps = |bound: Number, is_inside: bool| is_inside && (is_alone || bound.abs() <= near);
            let at_least = if keeps(low, low > row.natural.low()) { Interval::at_least(low) } else { Interval::ALL };
            let at_most = if keeps(high, high < row.natural.high()) { Interval::at_most(high) } else { Interval::ALL };
            let rest = if is_alone { *value } else { Scalar::top() };
            if value.is_bottom() { *value } else { Scalar { interval: at_least.meet(&at_most), ..rest } }
        };
        let rows = &self.shapes[&contract].rows;
        Description(description.values().map(|values| rows.iter().zip(values).map(round).collect()))
    }

    /// The terms of a contract's rows where it is relied on. A row is `None` if nothing can be said of it there.
    pub fn relied_clauses(&self, instance: &Instance, terms: &mut Terms) -> Vec<Option<Clause>> {
        let Some(values) = self.description(instance.contract).and_then(Description::values) else { return Vec::new() };
        let mut clauses = Vec::new();
        for (combination, value) in self.shapes[&instance.contract].rows.keys().zip(values) {
            // A sequence without variables for its bounds has its type's, which are no claim about its items.
            let is_claim = |leaf: &Leaf| leaf.is_plain() || terms.as_atom(leaf.term).is_some();
            let is_usable = !value.is_top()
                && combination.iter().all(|(path, _)| leaf(&instance.leaves, path).is_some_and(is_claim));
            clauses.push(if is_usable { clause(combination, instance, terms) } else { None });
        }
        clauses
    }

    /// The same where it is guaranteed. A graph that also relies on it skips the rows that are given up already.
    pub fn guaranteed_clauses(&self, instance: &Instance, is_relied: bool, terms: &mut Terms) -> Vec<Option<Clause>> {
        let believed = self.description(instance.contract).filter(|_| is_relied).and_then(Description::values);
        let Some(shape) = self.shapes.get(&instance.contract) else { return Vec::new() };
        let mut clauses = Vec::new();
        for (row, combination) in shape.rows.keys().enumerate() {
            let is_given_up = believed.is_some_and(|values| values[row].is_top());
            clauses.push(if is_given_up { None } else { clause(combination, instance, terms) });
        }
        clauses
    }
}

fn clause(combination: &Combination, instance: &Instance, terms: &mut Terms) -> Option<Clause> {
    let term = terms.intern(sum(terms, &instance.leaves, combination)?);
    Some(Clause { term, guard: leaf(&instance.leaves, &combination[0].0)?.guard })
}

fn leaf<'l>(leaves: &'l [Leaf], path: &LeafPath) -> Option<&'l Leaf> {
    leaves.iter().find(|leaf| leaf.path == *path)
}

/// `None` if a leaf is missing.
pub fn sum(terms: &Terms, leaves: &[Leaf], combination: &Combination) -> Option<Linear> {
    let add =
        |sum: Linear, (path, factor): &(LeafPath, i64)| sum.plus(*factor, &terms.linear(leaf(leaves, path)?.term));
    combination.iter().try_fold(Linear::default(), add)
}

fn rows(relied: &[(&Terms, &Instance)], guaranteed: &[(&Terms, &Instance)]) -> IndexMap<Combination, Row> {
    // A leaf that is a constant wherever it is relied on, such as an array's length, needs no row.
    let mut naturals: IndexMap<&LeafPath, Interval> = IndexMap::new();
    let mut sizes: BTreeMap<u32, Vec<&LeafPath>> = BTreeMap::new();
    for (terms, leaf) in relied.iter().flat_map(|(terms, it)| it.leaves.iter().map(move |leaf| (terms, leaf))) {
        let range = terms.range(leaf.term);
        if range.as_point().is_none() {
            let is_number = leaf.is_plain() && range.width() > 1 && leaf.path.last() != Some(&Selector::Discriminant);
            if is_number && !naturals.contains_key(&leaf.path) {
                let bits = 256 - range.width().leading_zeros();
                sizes.entry(bits.next_power_of_two()).or_default().push(&leaf.path);
            }
            let natural = naturals.entry(&leaf.path).or_insert(range);
            *natural = natural.join(&range);
        }
    }
    let mut rows = IndexMap::new();
    let mut add = |mut combination: Combination, thresholds: &[Number]| {
        combination.sort();
        let sign = combination[0].1.signum();
        combination.iter_mut().for_each(|part| part.1 *= sign);
        let range = |(path, factor): &(LeafPath, i64)| naturals.get(path).unwrap_or(&Interval::ALL).scaled(*factor);
        let natural = combination.iter().fold(Interval::point(0), |sum, part| sum.plus(&range(part)));
        if rows.len() < MAX_ROWS || rows.contains_key(&combination) {
            let row = rows.entry(combination).or_insert(Row { natural, thresholds: Vec::new() });
            row.thresholds.extend(thresholds.iter().map(|threshold| threshold * Number::from(sign)));
            row.thresholds.sort_unstable();
            row.thresholds.dedup();
        }
    };
    naturals.keys().for_each(|&path| add(vec![(path.clone(), 1)], &[]));
    if relied.first().is_some_and(|(_, it)| matches!(it.contract, Contract::Postcondition(_))) {
        implications(&naturals).into_iter().for_each(|combination| add(combination, &[Number::ZERO]));
    }
    for &(terms, instance) in relied {
        tested(terms, instance).into_iter().for_each(|(combination, bounds)| add(combination, &bounds));
    }
    for paths in sizes.values().map(|paths| &paths[..paths.len().min(MAX_PAIRED)]) {
        for (&a, &b) in paths.iter().flat_map(|a| paths.iter().map(move |b| (a, b))).filter(|(a, b)| a != b) {
            add(vec![(a.clone(), 1), (b.clone(), -1)], &[]);
            // A count of bits that starts as 8 times a length is bounded by that, perhaps along with an offset.
            if let Some(factor) = guaranteed.iter().find_map(|(terms, instance)| ratio(terms, instance, a, b)) {
                let scaled = vec![(a.clone(), 1), (b.clone(), -factor)];
                let offsets = paths.iter().filter(|&&it| it != a && it != b).map(|&it| (it.clone(), 1));
                offsets.for_each(|offset| add([&scaled[..], &[offset]].concat(), &[]));
                add(scaled, &[]);
            }
        }
    }
    about_items(&naturals).into_iter().for_each(|combination| add(combination, &[Number::MINUS_ONE, Number::ZERO]));
    rows
}

/// Rows that say that stored indices lie below some length, that nested sequences are as long as some field says, and
/// that some field counts the items of a kind.
fn about_items(naturals: &IndexMap<&LeafPath, Interval>) -> Vec<Combination> {
    use Selector::{Greatest, Item, Least, Length, Tally, Variant};
    let always_there = naturals
        .iter()
        .filter(|(path, _)| !path.iter().take_while(|&&it| it != Item).any(|it| matches!(it, Variant(_))));
    let wide = Vec::from_iter(always_there.filter(|(_, range)| range.contains(u16::MAX) && range.low() >= -1));
    let ending = |ends: fn(&[Selector]) -> bool| {
        Vec::from_iter(wide.iter().map(|it| *it.0).filter(|path| ends(path)).take(MAX_INDEXING))
    };
    let lengths = ending(|path| matches!(path, [.., Length]));
    let numbers = ending(|path| matches!(path, [.., Selector::Field(_)]));
    let less = |a: &LeafPath, b: &LeafPath| vec![(a.clone(), 1), (b.clone(), -1)];
    let mut rows = Vec::new();
    for index in ending(|path| path.ends_with(&[Greatest]) && !path.ends_with(&[Length, Greatest])) {
        rows.extend(lengths.iter().map(|length| less(index, length)));
    }
    for shortest in ending(|path| path.ends_with(&[Length, Least])) {
        rows.extend(lengths.iter().chain(&numbers).map(|other| less(shortest, other)));
    }
    for tally in ending(|path| path.ends_with(&[Tally])) {
        let length = LeafPath::from_iter(tally[..tally.len() - 1].iter().copied().chain([Length]));
        rows.push(less(tally, &length));
        for &number in &numbers {
            rows.push(less(tally, number));
            rows.push([less(tally, &length), vec![(number.clone(), 1)]].concat());
        }
    }
    rows
}

/// Rows that say of an `Option` at the start of what a call is lent that it keeps its variant, and that the result's variant follows
/// from it. So `fmt` fails only if its formatter has a writer, and `to_string` cannot panic.
fn implications(naturals: &IndexMap<&LeafPath, Interval>) -> Vec<Combination> {
    use Selector::{Discriminant, Field};
    let flags = || naturals.iter().filter(|(_, range)| **range == Interval::BOOLEAN).map(|(&path, _)| path);
    let result = flags().find(|path| path[..] == [Field(1), Field(0), Discriminant]);
    let mut rows = Vec::new();
    for after in flags().filter(|path| matches!(path[..], [Field(2), _, Field(0), Discriminant])) {
        let before = LeafPath::from_iter([Field(0)].into_iter().chain(after[1..].iter().copied()));
        rows.extend([after].into_iter().chain(result).map(|it| vec![(it.clone(), 1), (before.clone(), -1)]));
    }
    rows
}

/// The number above 1 that the leaf at `a` is of the leaf at `b`.
fn ratio(terms: &Terms, instance: &Instance, a: &LeafPath, b: &LeafPath) -> Option<i64> {
    let (a, b) = (terms[leaf(&instance.leaves, a)?.term], terms[leaf(&instance.leaves, b)?.term]);
    (a.form.is_some() && a.form == b.form && b.scale == 1 && a.scale > 1).then_some(a.scale)
}

/// The combinations of an instance's leaves that its graph tests, each with the bounds near that test's.
fn tested(terms: &Terms, instance: &Instance) -> Vec<(Combination, [Number; 4])> {
    let leaves: BTreeMap<_, _> = instance.leaves.iter().filter_map(|it| Some((terms.as_atom(it.term)?, it))).collect();
    let first = leaves.keys().next().map_or(terms.atoms.len(), |atom| atom.index());
    let tests = terms.atoms.iter().skip(first).filter_map(|atom| {
        let Definition::Test(form, interval) = atom.definition else { return None };
        let parts = &terms.forms[form].parts;
        let part = |&(atom, factor): &(_, i64)| {
            leaves.get(&atom).filter(|leaf| parts.len() == 1 || leaf.is_plain()).map(|leaf| (leaf.path.clone(), factor))
        };
        let bounds = [interval.low() - 1, interval.low(), interval.high(), interval.high() + 1];
        Some((parts.iter().map(part).collect::<Option<Combination>>()?, bounds))
    });
    tests.collect()
}
