//! A monotone framework: a lattice, a transfer function and a direction give an analysis. This crate is internal: it
//! has no stable interface.
//!
//! An [`Analysis`] of a [`Flow`] graph asks for one state at each node such that
//!
//! ```text
//! boundary(n)                      ⊑ state[n]   for every node n
//! refine(e, transfer(m, state[m])) ⊑ state[n]   for every edge e that information follows from m to n
//! ```
//!
//! [`solve`] searches for such states, and is not trusted. [`confirm`] tests the inequalities, and only a
//! [`PostFixedPoint`] that it made may be relied on.
//!
//! ```
//! use aplomb_fixpoint::*;
//!
//! /// Constant propagation of one variable, which some nodes assign.
//! struct Constant([Option<i32>; 4]);
//!
//! impl Analysis for Constant {
//!     type State = Flat<i32>;
//!     const DIRECTION: Direction = Direction::Forward;
//!
//!     fn transfer(&self, node: usize, state: &Flat<i32>) -> Flat<i32> {
//!         self.0[node].map_or(*state, Flat::Exactly)
//!     }
//! }
//!
//! let diamond = Flow::new(4, vec![(0, 1), (0, 2), (1, 3), (2, 3)]);
//! let analysis = Constant([Some(7), Some(8), None, None]);
//! let states = confirm(&analysis, &diamond, solve(&analysis, &diamond)?)?;
//! assert_eq!((states[2], states[3]), (Flat::Exactly(7), Flat::Top));
//! # Ok::<(), Failure>(())
//! ```

mod checker;
mod combinators;
mod laws;
mod order;
mod solver;

pub use checker::{PostFixedPoint, confirm};
pub use combinators::{Flat, Map, Set};
pub use laws::broken_law;
pub use order::{Element, Order};
pub use solver::solve;

/// What is known about a set of runs; the greater, the less is known.
///
/// The laws, which [`broken_law`] tests:
///
/// - `leq` is a partial order, and `bottom` is its least element;
/// - `join` is the least upper bound and `meet` the greatest lower bound;
/// - `widen` is an upper bound, and every sequence `x = x.widen(y)` becomes stable;
/// - if `b ⊑ a` then `b ⊑ a.narrow(b) ⊑ a`.
pub trait Lattice: Clone {
    fn bottom() -> Self;
    fn leq(&self, other: &Self) -> bool;
    fn join(&self, other: &Self) -> Self;
    fn meet(&self, other: &Self) -> Self;

    /// The default suits a lattice without long ascending chains.
    fn widen(&self, next: &Self) -> Self {
        self.join(next)
    }

    /// Need not become stable: the solver narrows each loop once.
    fn narrow(&self, next: &Self) -> Self {
        self.meet(next)
    }

    fn is_bottom(&self) -> bool {
        self.leq(&Self::bottom())
    }
}

/// A lattice with a greatest element.
pub trait Bounded: Lattice {
    fn top() -> Self;

    fn is_top(&self) -> bool {
        Self::top().leq(self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// A graph whose nodes and edges are numbered from 0.
#[derive(Clone, Debug)]
pub struct Flow {
    nodes: usize,
    edges: Vec<(usize, usize)>,
}

impl Flow {
    pub fn new(nodes: usize, edges: Vec<(usize, usize)>) -> Flow {
        Flow { nodes, edges }
    }

    /// The control flow of a body, with its blocks as nodes.
    pub fn of_body(body: &aplomb_ir::Body) -> Flow {
        let edges = body.blocks.iter().enumerate();
        let edges = edges.flat_map(|(from, block)| block.terminator.successors().map(move |to| (from, to.index())));
        Flow::new(body.blocks.len(), edges.collect())
    }

    /// For each node, the edges along which information leaves it, each with the node that it reaches.
    fn outgoing(&self, direction: Direction) -> Vec<Vec<(usize, usize)>> {
        let mut outgoing = vec![Vec::new(); self.nodes];
        for (edge, &(from, to)) in self.edges.iter().enumerate() {
            match direction {
                Direction::Forward => outgoing[from].push((edge, to)),
                Direction::Backward => outgoing[to].push((edge, from)),
            }
        }
        outgoing
    }
}

/// The functions must be deterministic, and need not be monotone.
pub trait Analysis {
    type State: Lattice;
    const DIRECTION: Direction;

    /// What enters `node` from outside the graph.
    fn boundary(&self, _node: usize) -> Self::State {
        Self::State::bottom()
    }

    /// Carries a state across a node, in the analysis's direction.
    fn transfer(&self, node: usize, state: &Self::State) -> Self::State;

    /// Carries a state along an edge, such as one side of a branch. The result will be joined with `enough`, so
    /// work spent on getting below that is wasted. It must be sound whatever `enough` is.
    fn refine(&self, _edge: usize, state: &Self::State, _enough: &Self::State) -> Self::State {
        state.clone()
    }

    /// A first guess, no less than `entering`, for the head of an inner loop that was last stable at `previous`.
    fn resume(&self, _node: usize, entering: Self::State, _previous: &Self::State) -> Self::State {
        entering
    }

    /// Widens at the loop head `node` for the `round`th time, from 0. An analysis that knows thresholds overrides it.
    fn widen(&self, _node: usize, _round: usize, old: &Self::State, next: &Self::State) -> Self::State {
        old.widen(next)
    }

    /// Asked before each transfer.
    fn may_continue(&self) -> bool {
        true
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Failure {
    /// [`Analysis::may_continue`] said no.
    Interrupted,
    /// There is not one state for each node.
    WrongLength,
    BoundaryNotCovered {
        node: usize,
    },
    EdgeNotRespected {
        edge: usize,
    },
}
