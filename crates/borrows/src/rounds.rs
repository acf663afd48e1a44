//! The order in which borrows cross a boundary: that of a function, a join or a loop.
//!
//! A *port* is one borrow that crosses it. An inward port is lent to the code behind the boundary, and its final value
//! comes back; an outward port is lent by that code, and it takes the final value in. If `x` and `y` need `r`, and `n`
//! needs nothing, as in `fn pick<'a>(x: &'a mut T, y: &'a mut T, n: &mut u8) -> &'a mut T`, the rounds are:
//!
//! ```text
//! takes nothing, gives n
//!   then takes r, gives x and y       (a backward function)
//! ```

use aplomb_pure::Type;
use std::collections::BTreeSet;

#[derive(Clone, Debug, PartialEq)]
pub struct Port {
    pub ty: Type,
    pub direction: Direction,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Direction {
    /// With the outward ports that must have come back before it can go back.
    Inward(BTreeSet<usize>),
    /// With the inward port, if any, in whose final value it first appears.
    Outward(Option<usize>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Round {
    pub takes: Vec<usize>,
    pub gives: Vec<usize>,
    /// Each is independent of the others.
    pub then: Vec<Round>,
}

impl Round {
    /// `None` if the needs are circular.
    pub fn schedule(ports: &[Port]) -> Option<Round> {
        let inward = |(at, port): (usize, &Port)| match &port.direction {
            Direction::Inward(needs) => Some((at, needs.clone())),
            Direction::Outward(_) => None,
        };
        Round::taking(ports, BTreeSet::new(), ports.iter().enumerate().filter_map(inward).collect())
    }

    fn taking(ports: &[Port], takes: BTreeSet<usize>, mut waiting: Vec<(usize, BTreeSet<usize>)>) -> Option<Round> {
        for (_, needs) in waiting.iter_mut() {
            needs.retain(|need| !takes.contains(need));
        }
        let gives = waiting.extract_if(.., |(_, needs)| needs.is_empty()).map(|(port, _)| port).collect();
        let source = |port: usize| if let Direction::Outward(source) = ports[port].direction { source } else { None };
        let linked = |at: usize| {
            let (own, needs) = &waiting[at];
            let links = |(other, theirs): &(usize, BTreeSet<usize>)| {
                needs.iter().any(|&need| theirs.contains(&need) || source(need) == Some(*other))
                    || theirs.iter().any(|&need| source(need) == Some(*own))
            };
            (0..waiting.len()).filter(|&other| links(&waiting[other])).collect()
        };
        let mut groups = aplomb_pure::components(waiting.len(), linked);
        groups.sort();
        let mut then = Vec::new();
        for group in groups {
            let group: Vec<_> = group.into_iter().map(|at| waiting[at].clone()).collect();
            let exists = |&need: &usize| group.iter().all(|&(port, _)| source(need) != Some(port));
            let ready = group.iter().map(|(_, needs)| needs).filter(|needs| needs.iter().all(exists));
            then.push(Round::taking(ports, ready.min_by_key(|needs| needs.len())?.clone(), group)?);
        }
        Some(Round { takes: takes.into_iter().collect(), gives, then })
    }

    /// The types of what it gives: final values, then the backward functions of the rounds after it.
    pub fn parts(&self, ports: &[Port]) -> Vec<Type> {
        let values = self.gives.iter().map(|&port| ports[port].ty.clone());
        values.chain(self.then.iter().map(|round| round.function(ports))).collect()
    }

    pub fn inputs(&self, ports: &[Port]) -> Vec<Type> {
        self.takes.iter().map(|&port| ports[port].ty.clone()).collect()
    }

    pub fn function(&self, ports: &[Port]) -> Type {
        Type::function(self.inputs(ports), Type::tuple(self.parts(ports)), false)
    }
}
