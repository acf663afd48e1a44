//! One suite for the laws of `Lattice`, run over every domain and combinator.

use aplomb_dataflow::framework::{Bounded, Flat, Lattice, Map, Set, broken_law};
use aplomb_dataflow::numeric::{Bits, Congruence, INFINITY, Interval, Number, Scalar};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use std::fmt::Debug;

fn holds_laws<L: Lattice + PartialEq + Debug>(elements: impl Strategy<Value = L>) {
    let config =
        ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let outcome = TestRunner::new(config).run(&vec(elements, 3..6), |samples| {
        prop_assert_eq!(broken_law(&samples), None);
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

#[test]
fn a_join_that_is_not_the_least_breaks_a_law() {
    #[derive(Clone, PartialEq)]
    struct Hasty(u8);

    impl Lattice for Hasty {
        fn bottom() -> Hasty {
            Hasty(0)
        }
        fn leq(&self, other: &Hasty) -> bool {
            self.0 <= other.0
        }
        fn join(&self, other: &Hasty) -> Hasty {
            Hasty(self.0 | other.0)
        }
        fn meet(&self, other: &Hasty) -> Hasty {
            Hasty(self.0.min(other.0))
        }
    }
    assert!(broken_law(&[Hasty(1), Hasty(2)]).is_some());
}
