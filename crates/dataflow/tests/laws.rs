//! One suite for the laws of `Lattice`, run over every domain and combinator.

use aplomb_dataflow::framework::{Bounded, Flat, Lattice, Map, Set};
use aplomb_dataflow::numeric::{Bits, Congruence, INFINITY, Interval, Number, Scalar};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use std::fmt::Debug;

fn holds_laws<L: Lattice + PartialEq + Debug>(elements: impl Strategy<Value = L>) {
    let config =
        ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let outcome = TestRunner::new(config).run(&vec(elements, 3..12), |all| {
        let (a, b, c) = (&all[0], &all[1], &all[2]);
        let (join, meet) = (a.join(b), a.meet(b));

        prop_assert!(a.leq(a) && L::bottom().leq(a));
        prop_assert_eq!(a.leq(b) && b.leq(a), a == b);
        prop_assert_eq!(a.is_bottom(), *a == L::bottom());
        prop_assert!(meet.leq(&join.join(c)), "the order is transitive");

        prop_assert!(a.leq(&join) && b.leq(&join) && meet.leq(a) && meet.leq(b));
        prop_assert_eq!(join.leq(c), a.leq(c) && b.leq(c), "no upper bound is below the join");
        prop_assert_eq!(c.leq(&meet), c.leq(a) && c.leq(b), "no lower bound is above the meet");
        prop_assert_eq!((&join, &meet), (&b.join(a), &b.meet(a)));
        prop_assert_eq!((join.join(c), meet.meet(c)), (a.join(&b.join(c)), a.meet(&b.meet(c))));
        prop_assert_eq!((&a.meet(&join), &a.join(&meet)), (a, a));

        prop_assert!(join.leq(&a.widen(b)));
        let widened = all.iter().fold(L::bottom(), |state, next| state.widen(next));
        prop_assert!(all.iter().all(|next| widened.widen(next) == widened), "widening becomes stable");
        prop_assert!(meet.leq(&a.narrow(&meet)) && a.narrow(&meet).leq(a));
        Ok(())
    });
    outcome.unwrap();
}

fn numbers() -> impl Strategy<Value = Number> {
    prop_oneof![
        6 => (-6..=6i32).prop_map(Number::from),
        1 => prop::sample::select(vec![Number::from(i128::MIN), Number::from(u128::MAX), INFINITY, -INFINITY]),
    ]
}

fn intervals() -> impl Strategy<Value = Interval> {
    (numbers(), numbers(), 0..8).prop_map(|(a, b, ordered)| match ordered {
        0 => Interval::new(a, b),
        _ => Interval::new(a.min(b), a.max(b)),
    })
}

fn congruences() -> impl Strategy<Value = Congruence> {
    (0..25i64, numbers()).prop_map(|(modulus, residue)| Congruence::new(modulus, residue))
}

fn bits() -> impl Strategy<Value = Bits> {
    (-8..8i32, -8..8i32).prop_map(|(value, mask)| Bits::agreeing(value.into(), mask.into()))
}

fn flats() -> impl Strategy<Value = Flat<u8>> {
    prop_oneof![Just(Flat::Bottom), Just(Flat::Top), (0..3u8).prop_map(Flat::Exactly)]
}

fn scalars() -> impl Strategy<Value = Scalar> {
    (intervals(), congruences(), bits())
        .prop_map(|(interval, congruence, bits)| Scalar::new(interval, congruence, bits))
}

fn maps<V: Bounded + Debug>(values: impl Strategy<Value = V>) -> impl Strategy<Value = Map<u8, V>> {
    vec((0..3u8, values), 0..4).prop_map(|entries| {
        let mut map = Map::top();
        entries.into_iter().for_each(|(key, value)| map.set(key, value));
        map
    })
}

macro_rules! lattices {
    ($($name:ident: $elements:expr,)*) => {$(
        #[test]
        fn $name() {
            holds_laws($elements);
        }
    )*};
}

lattices! {
    flat: flats(),
    set: btree_set(0..4u8, 0..4).prop_map(Set),
    product: (flats(), intervals()),
    map: maps(flats()),
    interval: intervals(),
    congruence: congruences(),
    known_bits: bits(),
    scalar: scalars(),
    facts: maps(scalars()),
}

#[test]
fn widening_a_counter_ends_at_a_threshold_and_then_at_infinity() {
    let thresholds = [Number::from(10)];
    let once = Interval::point(0).widen_to(&Interval::point(1), &thresholds);
    assert_eq!(once, Interval::new(0, 10));
    assert_eq!(once.widen_to(&Interval::point(11), &thresholds), Interval::at_least(0));
}
