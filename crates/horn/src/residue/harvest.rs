//! Chooses the questions for each predicate. A poor choice loses proofs, and can never make a false one.
//!
//! A goal asks what it tests and what the branches just before it test. Each question then travels backwards: through
//! the edges into a join, to the head of a loop, and from a step that relies on a contract to those that guarantee it.

use super::Predicate;
use super::question::{Leaves, Question};
use aplomb_dataflow::{Goal, Residue};
use aplomb_fixpoint::Lattice;
use aplomb_graph::graph::{Contract, Graph, Read, Step, StepId};
use aplomb_graph::numeric::{Interval, Number};
use aplomb_graph::symbolic::{Atom, Linear, Term};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

const MOST_QUESTIONS: usize = 18;
/// For all the goals of one graph.
const MOST_ASKED: usize = 600;
/// How many branch conditions before a step are asked about, and how many of them together with its own test.
const NEAR_GUARDS: usize = 12;
const COMBINED_GUARDS: usize = 4;
const MOST_ATOMS: usize = 4;
const MOST_CASES: i32 = 32;
/// How many joins and contracts a question passes.
const MOST_HOPS: usize = 14;
/// Of the questions that differ only in a constant, unless they tell cases apart.
const MOST_ALIKE: usize = 2;

#[derive(Default)]
pub struct Harvest {
    pub questions: BTreeMap<Predicate, IndexSet<Question>>,
    pub leaves: BTreeMap<Contract, Leaves>,
    /// The joins that questions passed, by graph and node.
    pub joins: BTreeSet<(usize, usize)>,
}

struct Field<'a> {
    graph: &'a Graph,
    /// The node of each parameter.
    owners: FxHashMap<Atom, usize>,
    reads: FxHashMap<Atom, Vec<&'a Read>>,
    asked: FxHashSet<Question>,
    /// How many of those are about each list of atoms.
    alike: FxHashMap<(Vec<Atom>, bool), usize>,
    /// The questions so far that mention no parameter of a loop, for the loops that come later to split on.
    settled: Vec<Question>,
}

struct Harvester<'a> {
    residue: &'a Residue,
    graphs: &'a [&'a Graph],
    with_contracts: bool,
    fields: BTreeMap<usize, Field<'a>>,
    pending: VecDeque<(usize, Question, usize)>,
    /// The guarantees whose branch conditions have been asked about.
    visited: BTreeSet<Goal>,
    harvest: Harvest,
}

pub fn harvest(residue: &Residue, graphs: &[&Graph], goals: &[Goal], with_contracts: bool) -> Harvest {
    let (fields, pending, visited, harvest) = Default::default();
    let mut harvester = Harvester { residue, graphs, with_contracts, fields, pending, visited, harvest };
    // Each goal gets its first question in before any gets its second.
    let mut firsts = Vec::new();
    for &(graph, step) in goals {
        let questions = harvester.field(graph).questions_at(step).into_iter();
        firsts.extend(questions.enumerate().map(|(rank, question)| (rank, graph, question)));
    }
    firsts.sort_by_key(|first| first.0);
    for (_, graph, question) in firsts {
        harvester.pending.push_back((graph, question, 0));
        while let Some((graph, question, hops)) = harvester.pending.pop_front() {
            harvester.ask(graph, question, hops);
        }
    }
    harvester.add_settled();
    harvester.harvest
}

impl<'a> Harvester<'a> {
    fn field(&mut self, graph: usize) -> &mut Field<'a> {
        self.fields.entry(graph).or_insert_with(|| Field::new(self.graphs[graph]))
    }

    /// Whether it is new there, and there was room.
    fn add(&mut self, predicate: Predicate, question: Question) -> bool {
        let questions = self.harvest.questions.entry(predicate).or_default();
        questions.len() < MOST_QUESTIONS && questions.insert(question)
    }

    fn ask(&mut self, number: usize, question: Question, hops: usize) {
        let (graph, field, atoms) = (self.graphs[number], self.field(number), question.atoms());
        let limit = if question.content().is_some() { 2 * MOST_ATOMS } else { MOST_ATOMS };
        if hops > MOST_HOPS || atoms.len() > limit || field.asked.len() >= MOST_ASKED {
            return;
        }
        if !field.is_worth_asking(&question) {
            return;
        }
        let Some(node) = atoms.iter().filter_map(|atom| field.owners.get(atom).copied()).max() else {
            field.settled.push(question.clone());
            return self.ask_contracts(number, &question, hops);
        };
        if graph.loop_end(node).is_some() && field.is_defined_at(&question, node) {
            self.add(Predicate::Head(number, node), question.clone());
        } else {
            field.settled.push(question.clone());
        }
        self.harvest.joins.insert((number, node));
        self.ask_contracts(number, &question, hops);
        let earlier =
            graph.nodes[node].incoming.iter().filter_map(|edge| question.before(graph, node, edge)?.normalised());
        // Around a loop `i` becomes `i + 1`, and so on without end.
        let is_news = |it: &Question| graph.loop_end(node).is_none() || it.atoms() != atoms;
        self.pending.extend(earlier.filter(is_news).map(|question| (number, question, hops + 1)));
    }

    fn ask_contracts(&mut self, number: usize, question: &Question, hops: usize) {
        let graph = self.graphs[number];
        let instances = graph.relied().filter(|it| self.with_contracts && self.residue.is_inferable(it.contract));
        for instance in instances.collect::<Vec<_>>() {
            let leaves = self.harvest.leaves.entry(instance.contract).or_default();
            if let Some(question) = question.of_contract(graph, instance, leaves)
                && self.add(Predicate::Contract(instance.contract), question.clone())
            {
                self.ask_guarantors(instance.contract, &question, hops + 1);
            }
        }
    }

    fn ask_guarantors(&mut self, contract: Contract, question: &Question, hops: usize) {
        for (number, graph) in self.graphs.iter().enumerate() {
            for (id, step) in graph.steps() {
                let Step::Guarantee(instance) = step else { continue };
                if instance.contract == contract {
                    let asked = question.at(graph, instance, &self.harvest.leaves[&contract]);
                    let mut questions = Vec::from_iter(asked.and_then(|asked| asked.question.normalised()));
                    if self.visited.insert((number, id)) {
                        questions.extend(self.field(number).questions_at(id).into_iter().filter(is_case));
                    }
                    self.pending.extend(questions.into_iter().map(|question| (number, question, hops)));
                }
            }
        }
    }

    /// A loop may keep a fact only in a case that was settled before it.
    fn add_settled(&mut self) {
        for predicate in Vec::from_iter(self.harvest.questions.keys().copied()) {
            let Predicate::Head(graph, node) = predicate else { continue };
            let field = &self.fields[&graph];
            let cases = field.settled.iter().filter(|it| is_case(it) && field.is_defined_at(it, node));
            for case in Vec::from_iter(cases.take(COMBINED_GUARDS).cloned()) {
                self.add(predicate, case);
            }
        }
    }
}

/// Whether it compares one atom with a small number, as the test of a flag or a variant does.
fn is_case(question: &Question) -> bool {
    matches!(question, Question::Within(sum, interval) if sum.parts.len() == 1 && Interval::new(0, MOST_CASES).contains(interval.low()))
}

impl<'a> Field<'a> {
    fn new(graph: &'a Graph) -> Field<'a> {
        let nodes = graph.nodes.iter().enumerate();
        let owners = nodes.flat_map(|(index, node)| node.parameters.iter().map(move |&atom| (atom, index))).collect();
        let mut reads: FxHashMap<Atom, Vec<&Read>> = FxHashMap::default();
        graph.reads.iter().for_each(|read| reads.entry(read.item).or_default().push(read));
        Field { graph, owners, reads, asked: FxHashSet::default(), alike: FxHashMap::default(), settled: Vec::new() }
    }

    fn is_worth_asking(&mut self, question: &Question) -> bool {
        let terms = &self.graph.terms;
        let most = match question {
            Question::Within(sum, interval) => {
                let range = |&(atom, factor): &(Atom, i64)| terms.range(terms.atoms[atom].term).scaled(factor);
                let range = sum.parts.iter().fold(Interval::point(0), |total, part| total.plus(&range(part)));
                if range.leq(interval) || range.meet(interval).is_bottom() {
                    return false;
                }
                if range.leq(&Interval::new(0, MOST_CASES)) { MOST_QUESTIONS / 2 } else { MOST_ALIKE }
            }
            Question::Boundary { .. } => MOST_ALIKE,
        };
        let alike = self.alike.entry((question.atoms(), question.content().is_some())).or_default();
        let is_new = *alike < most && self.asked.insert(question.clone());
        *alike += usize::from(is_new);
        is_new
    }

    /// Whether it is about nothing but a loop's parameters and what is older than the loop.
    fn is_defined_at(&self, question: &Question, head: usize) -> bool {
        let birth = self.graph.nodes[head].birth;
        let is_there = |atom: Atom| self.owners.get(&atom) == Some(&head) || self.graph.terms.atom_birth(atom) < birth;
        question.atoms().into_iter().all(is_there) && question.content().is_none_or(|content| content.birth < birth)
    }

    /// What a step tests, then what the branches before it do, the nearest first.
    fn questions_at(&self, (node, position): StepId) -> Vec<Question> {
        let own = match self.graph.nodes[node].steps[position] {
            Step::Check { condition, .. } => self.tests(condition),
            _ => Vec::new(),
        };
        let (mut guards, mut frontier) = (IndexSet::new(), BTreeSet::from([node]));
        while let Some(node) = frontier.pop_last().filter(|_| guards.len() < NEAR_GUARDS) {
            for edge in self.graph.nodes[node].incoming.iter().filter(|edge| edge.from < node) {
                guards.extend(edge.guards.iter().flat_map(|&guard| self.tests(guard)));
                frontier.insert(edge.from);
            }
        }
        let all: Vec<Question> = own.into_iter().chain(guards).collect();
        let nearest = &all[..all.len().min(1 + COMBINED_GUARDS)];
        let combined = nearest.iter().skip(1).flat_map(|guard| resolvents(&nearest[0], guard));
        let boundaries = nearest.iter().flat_map(|test| self.boundaries(test));
        let is_about_items = |test: &&Question| test.atoms().iter().any(|atom| self.reads.contains_key(atom));
        boundaries.chain(all.iter().filter(|test| !is_about_items(test)).cloned()).chain(combined).collect()
    }

    fn tests(&self, condition: Term) -> Vec<Question> {
        let terms = &self.graph.terms;
        let mut tests: Vec<_> =
            terms.tests(condition).into_iter().map(|(it, at)| (terms.form_linear(it), at)).collect();
        // A boolean variable is a test by itself.
        let is_flag = |&atom: &Atom| {
            terms.operands(atom).next().is_none() && terms.range(terms.atoms[atom].term) == Interval::BOOLEAN
        };
        let flags = terms.cone(condition, MOST_ATOMS).into_iter().filter(is_flag);
        tests.extend(flags.map(|atom| (Linear::atom(atom), Interval::at_least(1))));
        tests.into_iter().filter_map(|(sum, interval)| Question::within(sum, interval)).collect()
    }

    /// A test of whether a byte starts a character stands for the boundary there.
    fn boundaries(&self, test: &Question) -> Vec<Question> {
        let Question::Within(sum, interval) = test else { return Vec::new() };
        let (terms, is_leading) = (&self.graph.terms, *interval == Interval::at_least(0xc0));
        let reads = sum.atoms().filter(|_| is_leading).filter_map(|atom| self.reads.get(&atom)).flatten();
        let boundary = |read: &&Read| {
            let [start, len, index] = [read.view.start, read.view.len, read.index].map(|term| terms.linear(term));
            Question::Boundary { content: read.view.content, start, len, index }
        };
        reads.map(boundary).collect()
    }
}

/// What two inequalities say once an atom that they share is eliminated: `i < n` and `i < len` give `n <= len`.
fn resolvents(first: &Question, second: &Question) -> Vec<Question> {
    let (Question::Within(a, a_bounds), Question::Within(b, b_bounds)) = (first, second) else { return Vec::new() };
    let mut found = Vec::new();
    for atom in a.atoms().filter(|&atom| a.coefficient(atom).abs() == 1 && b.coefficient(atom).abs() == 1) {
        let sign = -a.coefficient(atom) * b.coefficient(atom);
        let Some(sum) = a.clone().plus(sign, b).filter(|_| !a_bounds.has_high() && !b_bounds.has_high()) else {
            continue;
        };
        let bound = a_bounds.low() + b_bounds.low() * Number::from(sign);
        let bounds = if sign > 0 { [bound, bound - 1] } else { [bound, bound + 1] };
        found.extend(bounds.into_iter().filter_map(|bound| Question::within(sum.clone(), Interval::at_least(bound))));
    }
    found
}
