//! The laws of [`Lattice`], for any domain to be tested against.

use super::Lattice;

/// The first law that does not hold of some three of the samples.
pub fn broken_law<L: Lattice + PartialEq>(samples: &[L]) -> Option<&'static str> {
    let widened = samples.iter().fold(L::bottom(), |state, next| state.widen(next));
    let pairs = samples.iter().flat_map(|a| samples.iter().map(move |b| (a, b)));
    pairs.flat_map(|(a, b)| samples.iter().map(move |c| (a, b, c))).find_map(|(a, b, c)| {
        let (join, meet) = (a.join(b), a.meet(b));
        let laws = [
            ("the order is reflexive", a.leq(a)),
            ("the order is antisymmetric", (a.leq(b) && b.leq(a)) == (a == b)),
            ("the order is transitive", meet.leq(&join.join(c)) && (!a.leq(b) || !b.leq(c) || a.leq(c))),
            ("bottom is least", L::bottom().leq(a) && a.is_bottom() == (*a == L::bottom())),
            (
                "the join is the least upper bound",
                a.leq(&join) && b.leq(&join) && join.leq(c) == (a.leq(c) && b.leq(c)),
            ),
            (
                "the meet is the greatest lower bound",
                meet.leq(a) && meet.leq(b) && c.leq(&meet) == (c.leq(a) && c.leq(b)),
            ),
            ("join and meet commute", join == b.join(a) && meet == b.meet(a)),
            ("join and meet associate", join.join(c) == a.join(&b.join(c)) && meet.meet(c) == a.meet(&b.meet(c))),
            ("join and meet absorb", a.meet(&join) == *a && a.join(&meet) == *a),
            ("widening is an upper bound", join.leq(&a.widen(b))),
            ("widening becomes stable", widened.widen(a) == widened),
            ("narrowing stays between", meet.leq(&a.narrow(&meet)) && a.narrow(&meet).leq(a)),
        ];
        laws.into_iter().find(|(_, holds)| !holds).map(|(law, _)| law)
    })
}
