//! Accepts or rejects a solver's answer. It knows nothing of orders, widening or narrowing: it evaluates each
//! inequality once. It relies on the analysis's transfer functions and on [`Lattice::leq`], and cannot see a fault
//! in those.

use super::{Analysis, Failure, Flow, Lattice};

/// States that satisfy all the inequalities of an analysis, indexed by node.
#[derive(Debug)]
pub struct PostFixedPoint<S>(Vec<S>);

impl<S> std::ops::Index<usize> for PostFixedPoint<S> {
    type Output = S;

    fn index(&self, node: usize) -> &S {
        &self.0[node]
    }
}

pub fn confirm<A: Analysis>(
    analysis: &A,
    flow: &Flow,
    states: Vec<A::State>,
) -> Result<PostFixedPoint<A::State>, Failure> {
    if states.len() != flow.nodes {
        return Err(Failure::WrongLength);
    }
    for (node, outgoing) in flow.outgoing(A::DIRECTION).into_iter().enumerate() {
        if !analysis.may_continue() {
            return Err(Failure::Interrupted);
        }
        if !analysis.boundary(node).leq(&states[node]) {
            return Err(Failure::BoundaryNotCovered { node });
        }
        let after = analysis.transfer(node, &states[node]);
        for (edge, target) in outgoing {
            let is_respected = |enough: &A::State| analysis.refine(edge, &after, enough).leq(&states[target]);
            if !is_respected(&states[target]) && !is_respected(&A::State::bottom()) {
                return Err(Failure::EdgeNotRespected { edge });
            }
        }
    }
    Ok(PostFixedPoint(states))
}
