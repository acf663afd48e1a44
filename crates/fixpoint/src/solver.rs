//! Searches for a post-fixed point, in weak topological order.
//!
//! A loop is widened until it is stable and then narrowed, before anything after it is visited. It starts again
//! on each round of the loops around it, so that what only they change is not widened here too.

use super::{Analysis, Element, Failure, Flow, Lattice, Order};

/// The state in which information enters each node. Pass it to [`confirm`](super::confirm).
pub fn solve<A: Analysis>(analysis: &A, flow: &Flow) -> Result<Vec<A::State>, Failure> {
    let mut incoming = vec![Vec::new(); flow.nodes];
    for (source, edges) in flow.outgoing(A::DIRECTION).into_iter().enumerate() {
        edges.into_iter().for_each(|(edge, target)| incoming[target].push((edge, source)));
    }
    let bottoms = vec![A::State::bottom(); flow.nodes];
    let mut solver = Solver { analysis, incoming, before: bottoms.clone(), after: bottoms };
    solver.visit_all(&Order::new(flow, A::DIRECTION))?;
    Ok(solver.before)
}

struct Solver<'a, A: Analysis> {
    analysis: &'a A,
    /// The edges into each node, each with its source.
    incoming: Vec<Vec<(usize, usize)>>,
    before: Vec<A::State>,
    after: Vec<A::State>,
}

impl<A: Analysis> Solver<'_, A> {
    fn visit_all(&mut self, order: &Order) -> Result<(), Failure> {
        order.0.iter().try_for_each(|element| match element {
            Element::Node(node) => self.visit(*node, self.gather(*node, self.analysis.boundary(*node), |_| true)),
            Element::Loop { head, body } => self.stabilise(*head, body),
        })
    }

    /// Joins to `start` what reaches `node` from the sources that are `wanted`.
    fn gather(&self, node: usize, start: A::State, wanted: impl Fn(usize) -> bool) -> A::State {
        let edges = self.incoming[node].iter().filter(|&&(_, source)| wanted(source));
        edges.fold(start, |sum, &(edge, source)| sum.join(&self.analysis.refine(edge, &self.after[source], &sum)))
    }

    fn visit(&mut self, node: usize, state: A::State) -> Result<(), Failure> {
        if !self.analysis.may_continue() {
            return Err(Failure::Interrupted);
        }
        self.after[node] = self.analysis.transfer(node, &state);
        self.before[node] = state;
        Ok(())
    }

    fn stabilise(&mut self, head: usize, body: &Order) -> Result<(), Failure> {
        let mut members = body.nodes();
        members.push(head);
        members.sort_unstable();
        let is_member = |node| members.binary_search(&node).is_ok();
        // Gives the join of `state` and what comes back.
        let go_around = |this: &mut Self, state: &A::State| {
            this.visit(head, state.clone())?;
            this.visit_all(body)?;
            Ok(this.gather(head, state.clone(), is_member))
        };
        let entering = self.gather(head, self.analysis.boundary(head), |source| !is_member(source));
        let mut state = self.analysis.resume(head, entering.clone(), &self.before[head]);
        for round in 0.. {
            let next = go_around(self, &state)?;
            if next.leq(&state) {
                break;
            }
            state = self.analysis.widen(head, round, &state, &next);
        }
        let narrower = state.narrow(&self.gather(head, entering, is_member));
        if state.leq(&narrower) {
            return Ok(());
        }
        // Transfer functions need not be monotone, so a smaller state may not be stable. Nor need the old one be so on
        // another round, since inner loops resume from where they last were.
        let stable = Vec::from_iter(members.iter().map(|&node| (self.before[node].clone(), self.after[node].clone())));
        if !go_around(self, &narrower)?.leq(&narrower) {
            members.iter().zip(stable).for_each(|(&node, states)| (self.before[node], self.after[node]) = states);
        }
        Ok(())
    }
}
