//! What is left of a function and its inlined callees once memory is gone: a graph in static single assignment form
//! whose only values are integer terms.

use crate::homes::Home;
use crate::symbolic::{Atom, Moment, Term, Terms};
use aplomb_ir::{AdtId, BlockId, CheckKind, ExternalId, FunctionId, Pool, SiteId, Span, Ty};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

/// Runs start at node 0. Nodes are in topological order, but for the edges back to a loop's head.
#[derive(Clone)]
pub struct Graph {
    pub terms: Terms,
    pub nodes: Vec<Node>,
    /// The variables that are items of sequences. One may be listed for several views.
    pub reads: Vec<Read>,
    /// The leaves of the function's arguments that every call has, if it is summarised.
    pub arguments: Vec<Leaf>,
    /// For each step that may fail, and each call.
    pub contexts: FxHashMap<StepId, Context>,
    pub labels: Labels,
    /// The homes whose cells may be written where no step shows it.
    pub spoiled: BTreeSet<Home>,
}

/// What the source calls things. Only a graph with prophecies has any.
#[derive(Clone, Default)]
pub struct Labels {
    pub names: FxHashMap<Atom, String>,
    /// For each loop's head, the function that holds it, and its position if that is in the package.
    pub loops: FxHashMap<usize, (FunctionId, Option<Span>)>,
    /// Stand-ins for the leaves of a summarised function's result, which give them names.
    pub result: Vec<Leaf>,
}

/// Where among the inlined calls a step stands.
#[derive(Clone)]
pub struct Context {
    /// Their sites, the outermost first.
    pub calls: Vec<SiteId>,
    /// It is under a call of a root, whose own graph decides it for all arguments. Of a call, this is said of the
    /// callee's own sites.
    pub is_covered: bool,
}

/// Integers at positions. Two reads of one content at equal positions agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Content {
    pub id: u32,
    pub birth: Moment,
}

/// The `len` items of a content from position `start` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct View {
    pub content: Content,
    pub start: Term,
    pub len: Term,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Read {
    pub item: Atom,
    pub view: View,
    pub index: Term,
}

#[derive(Clone)]
pub struct Node {
    /// The birth of the parameters. Whatever else is as young is defined after them.
    pub birth: Moment,
    pub parameters: Vec<Atom>,
    pub incoming: Vec<Edge>,
    pub steps: Vec<Step>,
}

/// A run may take any edge whose guards are all true. Those that leave one node have no guards, or exclude each other.
#[derive(Clone, Hash)]
pub struct Edge {
    pub from: usize,
    pub guards: Vec<Term>,
    /// One for each parameter of the target.
    pub arguments: Vec<Term>,
}

#[derive(Clone)]
pub enum Step {
    Assume(Term),
    /// An assumption that is only worth making if the atom is used.
    Bound(Atom, Term),
    /// Without a site, the failure is passed up to the caller.
    Check {
        condition: Term,
        kind: CheckKind,
        site: Option<SiteId>,
    },
    /// A call of unseen code that may panic.
    Unseen {
        external: ExternalId,
        site: Option<SiteId>,
    },
    /// A call that is not inlined, and fails as the callee's summary says.
    Call {
        function: FunctionId,
        site: Option<SiteId>,
        /// They correspond to the callee's [`Graph::arguments`].
        arguments: Vec<Leaf>,
    },
    /// These values keep the contract.
    Rely(Instance),
    /// The contract must allow these values.
    Guarantee(Instance),
    /// Does nothing. Only [`inspect`](crate::inspect) asks for these.
    Probe(Probe),
}

/// Values to be looked at before a statement of the graph's own function.
#[derive(Clone)]
pub struct Probe {
    pub point: (BlockId, usize),
    /// Each is a sum of leaves, whose paths start with the number of a local.
    pub values: Vec<(Vec<(LeafPath, i64)>, Term)>,
}

/// A property, to be inferred, of values that pass from one graph to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Contract {
    /// Of the private fields of every value of a struct.
    Invariant(AdtId),
    /// Of every value of this type that the shared memory of a home holds.
    Content(Home, Ty),
    Precondition(FunctionId),
    /// Of the arguments, the result, and what the arguments point to afterwards.
    Postcondition(FunctionId),
    /// Only under prophecies. Its leaves have no paths, and go by their positions.
    Relation(Relation),
}

impl Contract {
    /// Whether it is about values that outlast a call.
    pub fn is_invariant(self) -> bool {
        matches!(self, Contract::Invariant(_) | Contract::Content(..))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Relation {
    /// The arguments and the result of the calls that return.
    Returns(FunctionId),
    /// The values that any graph deposits.
    Pool(Pool),
}

#[derive(Clone)]
pub struct Instance {
    pub contract: Contract,
    /// The values exist only if this is true.
    pub guard: Term,
    pub leaves: Vec<Leaf>,
}

/// An integer inside a value.
#[derive(Clone, Hash)]
pub struct Leaf {
    pub path: LeafPath,
    pub term: Term,
    /// Whether the enums on the path are in the variants that it names.
    pub guard: Term,
    /// If it is the length of a sequence of integers, that sequence.
    pub view: Option<View>,
    /// In a relation, whether its type has only the values 0 and 1.
    pub is_flag: bool,
}

impl Leaf {
    /// Whether it is there in every value, and says nothing of a sequence's items.
    pub fn is_plain(&self) -> bool {
        !self
            .path
            .iter()
            .any(|it| matches!(it, Selector::Variant(_) | Selector::Least | Selector::Greatest | Selector::Tally))
    }
}

pub type LeafPath = SmallVec<[Selector; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub enum Selector {
    Field(u32),
    Variant(u32),
    Discriminant,
    Length,
    /// Into each item of a sequence. The path ends in one of the next two.
    Item,
    /// No item of the sequence has a smaller value there.
    Least,
    Greatest,
    /// How many items of the sequence are true, or in the second of their two variants.
    Tally,
}

/// A step, by its node and its position there.
pub type StepId = (usize, usize);

impl Graph {
    pub fn steps(&self) -> impl Iterator<Item = (StepId, &Step)> {
        let nodes = self.nodes.iter().enumerate();
        nodes.flat_map(|(node, it)| it.steps.iter().enumerate().map(move |(index, step)| ((node, index), step)))
    }

    pub fn step(&self, (node, index): StepId) -> &Step {
        &self.nodes[node].steps[index]
    }

    /// The functions that it calls and does not inline, once for each call.
    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.steps().filter_map(|(_, step)| if let Step::Call { function, .. } = step { Some(*function) } else { None })
    }

    /// Its contracts in the order of their first mention, each with whether the graph relies on it.
    pub fn contracts(&self) -> IndexMap<Contract, bool> {
        let mut contracts = IndexMap::new();
        for (_, step) in self.steps() {
            if let Step::Rely(instance) | Step::Guarantee(instance) = step {
                *contracts.entry(instance.contract).or_default() |= matches!(step, Step::Rely(_));
            }
        }
        contracts
    }

    pub fn relied(&self) -> impl Iterator<Item = &Instance> {
        self.steps().filter_map(|(_, step)| if let Step::Rely(instance) = step { Some(instance) } else { None })
    }

    pub fn guaranteed(&self) -> impl Iterator<Item = &Instance> {
        self.steps().filter_map(|(_, step)| if let Step::Guarantee(instance) = step { Some(instance) } else { None })
    }

    /// For each node, the last node that every path to it passes through.
    pub fn dominators(&self) -> Vec<usize> {
        let mut dominators = vec![0; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            let forward = node.incoming.iter().map(|edge| edge.from).filter(|&from| from < index);
            let common = forward.reduce(|mut a, mut b| {
                while a != b {
                    (a, b) = (dominators[a.max(b)], a.min(b));
                }
                a
            });
            dominators[index] = common.unwrap_or(0);
        }
        dominators
    }

    /// The nodes from which one of `nodes` can be reached, those included.
    pub fn ancestors(&self, nodes: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(nodes));
        while let Some(node) = pending.pop() {
            if found.insert(node) {
                pending.extend(self.nodes[node].incoming.iter().map(|edge| edge.from));
            }
        }
        found
    }

    /// If `node` is a loop's head, the last node that leads back to it.
    pub fn loop_end(&self, node: usize) -> Option<usize> {
        self.nodes[node].incoming.iter().map(|edge| edge.from).filter(|&from| from >= node).max()
    }
}

/// All that solving can tell. The program's numbering is left out, so an edit elsewhere does not change it.
impl Hash for Graph {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let contracts = self.contracts();
        (&self.terms, &self.arguments, self.nodes.len()).hash(hasher);
        for Node { birth, parameters, incoming, steps } in &self.nodes {
            (birth, parameters, incoming, steps.len()).hash(hasher);
            for step in steps {
                std::mem::discriminant(step).hash(hasher);
                match step {
                    Step::Assume(condition) | Step::Check { condition, .. } => condition.hash(hasher),
                    Step::Bound(atom, condition) => (atom, condition).hash(hasher),
                    Step::Unseen { .. } => {}
                    Step::Call { arguments, .. } => arguments.hash(hasher),
                    Step::Rely(Instance { contract, guard, leaves })
                    | Step::Guarantee(Instance { contract, guard, leaves }) => {
                        (contracts.get_index_of(contract), guard, leaves).hash(hasher);
                    }
                    Step::Probe(probe) => probe.values.hash(hasher),
                }
            }
        }
    }
}

impl std::fmt::Display for Graph {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let list = |terms: &[Term]| terms.iter().map(|&term| self.terms.text(term)).collect::<Vec<_>>().join(", ");
        let instance = |instance: &Instance| {
            let leaves: Vec<Term> = instance.leaves.iter().map(|leaf| leaf.term).collect();
            format!("{:?}({})", instance.contract, list(&leaves))
        };
        for (index, node) in self.nodes.iter().enumerate() {
            let parameters: Vec<String> = node.parameters.iter().map(|atom| format!("v{}", atom.index())).collect();
            writeln!(f, "n{index}({}):", parameters.join(", "))?;
            for edge in &node.incoming {
                writeln!(f, "  from n{} if {} with {}", edge.from, list(&edge.guards), list(&edge.arguments))?;
            }
            for step in &node.steps {
                match step {
                    Step::Assume(condition) | Step::Bound(_, condition) => {
                        writeln!(f, "  assume {}", list(&[*condition]))
                    }
                    Step::Check { condition, kind, site } => {
                        writeln!(f, "  check {} {site:?} {}", kind.name(), list(&[*condition]))
                    }
                    Step::Unseen { external, site } => writeln!(f, "  unseen {external:?} {site:?}"),
                    Step::Call { function, site, .. } => writeln!(f, "  call {function:?} {site:?}"),
                    Step::Rely(it) => writeln!(f, "  rely {}", instance(it)),
                    Step::Guarantee(it) => writeln!(f, "  guarantee {}", instance(it)),
                    Step::Probe(probe) => writeln!(f, "  probe {:?}", probe.point),
                }?;
            }
        }
        Ok(())
    }
}
