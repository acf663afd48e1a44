//! The clauses of one function and of all that is inlined into it.
//!
//! A variable always stands for the latest value that it had in the run. So whatever was learnt on the way to a loop
//! still holds inside it, and a clause stays true of real runs if any of its premises is dropped.

use aplomb_ir::{CheckKind, ExternalId, FunctionId, Pool, SiteId, Span};
use aplomb_smt::{Op, Term, Var};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct UnitId {
    pub function: FunctionId,
    /// Whether it stands for the program's own calls of the function, rather than for those from outside.
    pub is_summary: bool,
}

impl UnitId {
    pub fn root(function: FunctionId) -> UnitId {
        UnitId { function, is_summary: false }
    }

    pub fn summary(function: FunctionId) -> UnitId {
        UnitId { function, is_summary: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Predicate {
    /// The states at a node of the graph: a loop's head, or where many paths meet.
    Cut(UnitId, usize),
    /// The arguments and the result of the calls that return.
    Returns(FunctionId),
    /// The arguments with which the function fails: at the check in question, or else in a way of this kind that is
    /// charged to its caller.
    Fails(FunctionId, Option<CheckKind>),
    /// The values that any unit deposits.
    Pool(Pool),
}

#[derive(Clone, PartialEq)]
pub struct Atom {
    pub predicate: Predicate,
    pub args: Arc<[Expression]>,
}

impl Atom {
    pub fn new(predicate: Predicate, args: impl IntoIterator<Item = Term>) -> Atom {
        Atom { predicate, args: args.into_iter().map(Expression::new).collect() }
    }
}

/// A term that remembers its variables.
#[derive(Clone)]
pub struct Expression {
    pub term: Term,
    uses: Arc<OnceLock<Uses>>,
}

pub struct Uses {
    pub all: Vec<Var>,
    /// Without those that only choose between two numbers.
    pub direct: Vec<Var>,
}

impl Expression {
    pub fn new(term: Term) -> Expression {
        Expression { term, uses: Arc::default() }
    }

    pub fn uses(&self) -> &Uses {
        self.uses.get_or_init(|| {
            let (mut seen, mut direct) = (rustc_hash::FxHashSet::default(), Vec::new());
            let mut pending = vec![&self.term];
            while let Some(term) = pending.pop() {
                if seen.insert(term) {
                    direct.extend(term.as_var().cloned());
                    let is_choice = term.op() == Some(&Op::Ite) && *term.sort() == aplomb_smt::Sort::Int;
                    pending.extend(&term.args()[usize::from(is_choice)..]);
                }
            }
            let all = self.term.free_vars();
            Uses { direct: if direct.is_empty() { all.clone() } else { direct }, all }
        })
    }
}

impl PartialEq for Expression {
    fn eq(&self, other: &Expression) -> bool {
        self.term == other.term
    }
}

/// Counts up as a graph is read.
pub type Moment = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Branch,
    Assumption,
    /// What is no reason to look at more variables: that an operation did not overflow, or what dataflow found.
    Aside,
    /// The exact meaning of an operation that linear arithmetic can only approximate.
    Nonlinear,
}

/// If all the guards hold, so does the body.
#[derive(Clone)]
pub struct Fact {
    pub guards: Vec<Expression>,
    pub body: Expression,
    pub origin: Origin,
    pub moment: Moment,
}

impl Fact {
    pub fn term(&self) -> Term {
        Term::all(self.guards.iter().map(|guard| guard.term.clone())).implies(&self.body.term)
    }

    pub fn vars(&self) -> impl Iterator<Item = &Var> {
        self.guards.iter().chain([&self.body]).flat_map(|part| &part.uses().all)
    }
}

/// One way to get somewhere: through these loops and calls, if the condition holds.
#[derive(Clone, PartialEq)]
pub struct Route {
    pub condition: Term,
    pub atoms: Vec<Atom>,
}

/// The runs that reach a point.
#[derive(Clone)]
pub struct Path {
    /// No run satisfies the branches of two paths that are alive at the same time.
    pub branches: Vec<Arc<Fact>>,
    pub facts: Vec<Arc<Fact>>,
    pub routes: Vec<Route>,
}

pub struct Failure {
    pub path: Path,
    pub condition: Term,
    /// Without one, the failure is passed up to the unit's caller.
    pub site: Option<SiteId>,
    pub kind: CheckKind,
    /// The unseen code that may panic.
    pub unseen: Option<ExternalId>,
}

/// A call that is not inlined.
pub struct Call {
    pub path: Path,
    pub callee: FunctionId,
    pub args: Vec<Term>,
    /// For what the callee passes up.
    pub site: Option<SiteId>,
    /// Whether this unit answers for the callee's own sites.
    pub covers_sites: bool,
}

pub struct Cut {
    pub moment: Moment,
    /// The arguments, as the clauses that start here know them. The first `kept` are variables that never change here.
    pub params: Vec<Term>,
    pub kept: usize,
    /// What dataflow proved of them.
    pub known: Vec<Term>,
    /// The function that holds the loop, and the loop's position if it is in the package; absent where paths meet.
    pub place: Option<(FunctionId, Option<Span>)>,
}

#[derive(Default)]
pub struct Unit {
    pub inputs: Vec<Term>,
    /// Stand-ins for the result's scalars, which give them names.
    pub outputs: Vec<Term>,
    pub cuts: BTreeMap<usize, Cut>,
    /// Each path implies its atom.
    pub clauses: Vec<(Path, Atom)>,
    pub failures: Vec<Failure>,
    pub calls: Vec<Call>,
    pub variables: Variables,
}

/// What holds of a variable on every path.
#[derive(Default)]
pub struct Variables {
    pub ranges: FxHashMap<Var, Term>,
    /// For the result of an operation that is not linear.
    pub definitions: FxHashMap<Var, Vec<Arc<Fact>>>,
    /// For an item of a sequence: other items, each with the fact that the two agree if their positions do.
    pub comparisons: FxHashMap<Var, Vec<(Var, Arc<Fact>)>>,
    /// What the source calls it.
    pub names: FxHashMap<Var, String>,
}

impl Unit {
    /// Terms that stand for the arguments of one of its predicates.
    pub fn params(&self, predicate: Predicate) -> Vec<Term> {
        match predicate {
            Predicate::Cut(_, node) => self.cuts[&node].params.clone(),
            Predicate::Returns(_) => [&self.inputs[..], &self.outputs].concat(),
            Predicate::Fails(..) => self.inputs.clone(),
            Predicate::Pool(_) => Vec::new(),
        }
    }
}
