//! Searches for a post-fixed point, in weak topological order.
//!
//! A loop is widened until it is stable and then narrowed, before anything after it is visited. It starts afresh
//! on each round of the loops around it, so that what only they change is not widened here too.

use super::{Analysis, Element, Failure, Flow, Lattice, Order};

const NARROWING_ROUNDS: usize = 2;

/// The state in which information enters each node. Pass it to [`confirm`](super::confirm).
pub fn solve<A: Analysis>(analysis: &A, flow: &Flow) -> Result<Vec<A::State>, Failure> {
    let outgoing = flow.outgoing(A::DIRECTION);
    let mut incoming = vec![Vec::new(); flow.nodes];
    outgoing.iter().flatten().for_each(|&(edge, target)| incoming[target].push(edge));
    let (at_node, on_edge) = (vec![A::State::bottom(); flow.nodes], vec![A::State::bottom(); flow.edges.len()]);
    let mut solver = Solver { analysis, outgoing, incoming, at_node, on_edge };
    solver.visit_all(&Order::new(flow, A::DIRECTION))?;
    Ok(solver.at_node)
}

struct Solver<'a, A: Analysis> {
    analysis: &'a A,
    outgoing: Vec<Vec<(usize, usize)>>,
    incoming: Vec<Vec<usize>>,
    at_node: Vec<A::State>,
    on_edge: Vec<A::State>,
}

impl<A: Analysis> Solver<'_, A> {
    fn visit_all(&mut self, order: &Order) -> Result<(), Failure> {
        order.0.iter().try_for_each(|element| match element {
            Element::Node(node) => self.visit(*node, self.arriving(*node)),
            Element::Loop { head, body } => self.stabilise(*head, body),
        })
    }

    fn arriving(&self, node: usize) -> A::State {
        self.incoming[node].iter().fold(self.analysis.boundary(node), |sum, &edge| sum.join(&self.on_edge[edge]))
    }

    fn visit(&mut self, node: usize, state: A::State) -> Result<(), Failure> {
        if !self.analysis.may_continue() {
            return Err(Failure::Interrupted);
        }
        let after = self.analysis.transfer(node, &state);
        for &(edge, _) in &self.outgoing[node] {
            self.on_edge[edge] = self.analysis.refine(edge, &after);
        }
        self.at_node[node] = state;
        Ok(())
    }

    /// Goes once around a loop, and gives what then arrives at its head.
    fn go_around(&mut self, head: usize, body: &Order, state: &A::State) -> Result<A::State, Failure> {
        self.visit(head, state.clone())?;
        self.visit_all(body)?;
        Ok(self.arriving(head))
    }

    fn stabilise(&mut self, head: usize, body: &Order) -> Result<(), Failure> {
        for node in body.nodes().into_iter().chain([head]) {
            self.outgoing[node].iter().for_each(|&(edge, _)| self.on_edge[edge] = A::State::bottom());
        }
        let mut state = self.arriving(head);
        let mut next = self.go_around(head, body, &state)?;
        let mut round = 0;
        while !next.leq(&state) {
            state = self.analysis.widen(head, round, &state, &next);
            next = self.go_around(head, body, &state)?;
            round += 1;
        }
        for _ in 0..NARROWING_ROUNDS {
            let narrower = state.narrow(&next);
            if state.leq(&narrower) {
                break;
            }
            next = self.go_around(head, body, &narrower)?;
            // Transfer functions need not be monotone, so a smaller state may not be stable.
            if !next.leq(&narrower) {
                self.go_around(head, body, &state)?;
                break;
            }
            state = narrower;
        }
        Ok(())
    }
}
