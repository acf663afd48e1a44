//! Turns a function into a [`Graph`], by running it on symbolic values.
//!
//! Calls are inlined, and memory is followed exactly as far as Rust's ownership makes that easy: a shared reference
//! is a copy of what it points to, a box is a field, and a `&mut` is a path to a variable. What is left are the
//! integers. Where paths meet with different ones, the graph gets a node with parameters.
//!
//! ```text
//! let mut iter = 0..s.len();                    n0:
//! while let Some(i) = iter.next() {             n1(v1):  from n0 with 0, from n2 with v1 + 1
//!     s[i];                                     n2:      from n1 if len - v1 >= 1
//! }                                                      check len - v1 >= 1
//! ```
//!
//! The two results of `next` never meet, because paths stay apart while they differ in a known discriminant or flag.
//! One pass of interval reasoning goes along with the run, to prune branches and drop the checks that plainly hold.
//!
//! Whatever cannot be followed is *forgotten* (see [`forget`]), which keeps the graph an over-approximation.
//! Of a long sequence there remain its [`columns`] and [`tallies`], and of shared memory the contracts of its [`cells`].
//!
//! A solver can use more than dataflow can. So if the survey has [`Prophecies`], a `&mut` is no path but a pair of
//! values ([`borrows`]), sequences keep their [`contents`], recursive values have [`folds`], and a summarised call is an
//! exact relation ([`relations`]). All else is the same.

mod addresses;
mod borrows;
mod calls;
mod cells;
mod columns;
mod contents;
mod contracts;
mod control;
mod floats;
mod folds;
mod forget;
mod intrinsics;
mod labels;
mod loops;
mod memory;
mod merge;
mod partition;
mod policy;
mod relations;
mod sequences;
mod statements;
mod tallies;
mod unknown;
mod value;

use crate::budget::Budget;
use crate::columns::Column;
use crate::graph::{Context, Edge, Graph, Labels, Leaf, Node, Step, StepId};
use crate::numeric::Scalar;
use crate::prophecies::{Obstacle, Prophecies};
use crate::survey::{Outline, Survey};
use crate::symbolic::{Arithmetic, Depth, Facts, Moment, Reasoner, Term, Terms};
use aplomb_fixpoint::{Bounded, Lattice};
use aplomb_ir::{BlockId, Body, FunctionId, Local, Program, SiteId, Ty};
pub use policy::{Inlining, MAX_WORK, Policies};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;
use value::{Path, Root, Val};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Budget,
    /// A loop has two ways in.
    Irreducible,
    /// Only under prophecies.
    Obstacle(Obstacle),
}

/// The locals to look at before some statements of one function.
pub type Watches = BTreeMap<(BlockId, usize), Vec<Local>>;

/// The graph of `function`. If it is `summarised`, the graph guarantees its postcondition.
pub fn flatten(
    survey: &Survey,
    policies: &Policies,
    function: FunctionId,
    summarised: bool,
    watches: &Watches,
    budget: &Budget,
) -> Result<Graph, Halt> {
    if let Some(obstacle) = survey.prophecies.as_ref().and_then(|it| it.obstacle(function)) {
        return Err(Halt::Obstacle(obstacle));
    }
    let mut flattener = Flattener {
        program: survey.program,
        survey,
        prophecies: survey.prophecies.as_ref(),
        policies,
        budget,
        unit: function,
        is_summarised: summarised,
        watches,
        terms: Terms::default(),
        nodes: Vec::new(),
        now: Moment(0),
        unknowns: unknown::Unknowns::default(),
        stack: Vec::new(),
        call_sites: Vec::new(),
        contexts: FxHashMap::default(),
        arguments: Vec::new(),
        frames: Vec::new(),
        watched: None,
        labels: Labels::default(),
        not_unrollable: FxHashSet::default(),
        constants: FxHashMap::default(),
        const_params: FxHashMap::default(),
        holdings: FxHashMap::default(),
        ties: cells::Ties::default(),
        columns: FxHashMap::default(),
        payload_bounds: FxHashMap::default(),
    };
    let node = flattener.add_node(Vec::new());
    let (memory, exposed) = (BTreeMap::new(), Vec::new());
    let state = State { node, facts: Facts::top(), memory, exposed, boxes_exposed: false, last_index: None };
    match survey.prophecies {
        Some(_) => flattener.run_relation(function, state)?,
        None => flattener.run_unit(function, summarised, state)?,
    }
    let spoiled = flattener.settle_homes();
    let Flattener { terms, nodes, unknowns, arguments, contexts, labels, .. } = flattener;
    Ok(Graph { terms, nodes, reads: unknowns.reads.into_iter().collect(), arguments, contexts, labels, spoiled })
}

/// The runs that have reached the end of one node of the graph.
#[derive(Clone)]
struct State {
    node: usize,
    facts: Facts,
    memory: BTreeMap<Root, Val>,
    /// The places that a pointer which we do not follow may write at any time.
    exposed: Vec<Path>,
    /// Whether the same goes for the content of every box.
    boxes_exposed: bool,
    /// If an index is watched, that of the last integer item that was read since the last loop's head.
    last_index: Option<Term>,
}

impl State {
    fn is_dead(&self) -> bool {
        self.facts.is_bottom()
    }
}

/// One inlined call.
struct Frame<'a> {
    /// Greater than those of its callers.
    id: u32,
    function: FunctionId,
    body: &'a Body,
    outline: &'a Outline,
    /// Where the failures that have no site of their own go.
    caller: Charge,
}

/// Where a failure is reported.
#[derive(Clone, Copy, Default)]
struct Charge {
    /// The innermost site on the stack.
    site: Option<SiteId>,
    /// The site is under a call of a root with arguments that the root's own graph covers, so that graph decides it.
    is_covered: bool,
    /// Whether the same goes for the sites inside the callee.
    covers_callee: bool,
}

impl Frame<'_> {
    fn charge(&self, site: Option<SiteId>) -> Charge {
        if site.is_some() { Charge { site, is_covered: self.caller.covers_callee, ..self.caller } } else { self.caller }
    }
}

struct Flattener<'a> {
    program: &'a Program,
    survey: &'a Survey<'a>,
    prophecies: Option<&'a Prophecies<'a>>,
    policies: &'a Policies,
    budget: &'a Budget,
    /// The function whose graph this is.
    unit: FunctionId,
    is_summarised: bool,
    watches: &'a Watches,
    terms: Terms,
    nodes: Vec<Node>,
    now: Moment,
    unknowns: unknown::Unknowns,
    stack: Vec<FunctionId>,
    call_sites: Vec<SiteId>,
    contexts: FxHashMap<StepId, Context>,
    arguments: Vec<Leaf>,
    /// The function of each frame so far.
    frames: Vec<FunctionId>,
    /// Under [`Detail::Slots`](crate::prophecies::Detail::Slots), the index whose items the predicates know. It is the
    /// same in all graphs, and a failure counts only if it is the index that was read last: some choice of it always is.
    watched: Option<Term>,
    labels: Labels,
    not_unrollable: FxHashSet<(FunctionId, BlockId)>,
    /// Keyed by the address of the constant in the program.
    constants: FxHashMap<(Ty, *const aplomb_ir::Value), Val>,
    const_params: FxHashMap<Ty, Term>,
    holdings: FxHashMap<Ty, forget::Holdings>,
    ties: cells::Ties,
    /// By the type of the items.
    columns: FxHashMap<Ty, Rc<[Column]>>,
    /// For the field of a variant in an item, the bounds that hold if it is ever read.
    payload_bounds: FxHashMap<Term, value::Bounds>,
}

impl Flattener<'_> {
    fn policy(&self) -> &policy::Policy {
        self.policies.after(self.budget.spent())
    }

    fn add_node(&mut self, incoming: Vec<Edge>) -> usize {
        let birth = Moment(self.now.0 + 1);
        self.now = Moment(birth.0 + 1);
        self.nodes.push(Node { birth, parameters: Vec::new(), incoming, steps: Vec::new() });
        self.nodes.len() - 1
    }

    fn emit(&mut self, state: &State, step: Step) {
        if !state.is_dead() {
            self.nodes[state.node].steps.push(step);
        }
    }

    /// For a step that may fail, and for a call.
    fn emit_in_context(&mut self, state: &State, step: Step, is_covered: bool) {
        let id = (state.node, self.nodes[state.node].steps.len());
        self.contexts.insert(id, Context { calls: self.call_sites.clone(), is_covered });
        self.emit(state, step);
    }

    fn arithmetic<'b>(&'b mut self, state: &'b State) -> Arithmetic<'b> {
        Arithmetic { terms: &mut self.terms, facts: &state.facts, budget: self.budget }
    }

    fn value_of(&self, state: &State, term: Term) -> Scalar {
        Reasoner::new(&self.terms, state.facts.clone(), Depth::Ranges, self.budget).quick_value(term)
    }

    fn may_be_false(&self, state: &State, condition: Term) -> bool {
        condition != Term::ONE && self.value_of(state, condition).interval.contains(0)
    }

    /// 0 or 1 if the state's facts settle the condition, and otherwise the condition.
    fn decided(&self, state: &State, condition: Term) -> Term {
        match self.value_of(state, condition).as_constant() {
            Some(value) if value == 0 => Term::ZERO,
            Some(_) => Term::ONE,
            None => condition,
        }
    }

    /// Adds a condition to the state's facts, and not to the graph.
    fn learn(&self, state: &mut State, condition: Term) {
        let facts = std::mem::replace(&mut state.facts, Facts::bottom());
        let mut reasoner = Reasoner::new(&self.terms, facts, Depth::Ranges, self.budget);
        reasoner.assume(condition, true);
        state.facts = reasoner.into_facts();
    }

    fn assume(&mut self, state: &mut State, condition: Term) {
        if self.may_be_false(state, condition) {
            self.emit(state, Step::Assume(condition));
            self.learn(state, condition);
        }
    }

    /// The runs of `state` that go along a new edge, if there are any.
    fn branch(&mut self, state: &State, guards: Vec<Term>) -> Option<State> {
        self.budget.spend(state.memory.len() / 8);
        let mut state = state.clone();
        guards.iter().for_each(|&guard| self.learn(&mut state, guard));
        if state.is_dead() {
            return None;
        }
        state.node = self.add_node(vec![Edge { from: state.node, guards, arguments: Vec::new() }]);
        Some(state)
    }

    /// A copy of `state` in a node of its own, so that dropping the node undoes whatever is done to the copy.
    fn fork(&mut self, state: &State) -> State {
        let node = self.add_node(vec![Edge { from: state.node, guards: Vec::new(), arguments: Vec::new() }]);
        State { node, ..state.clone() }
    }
}
