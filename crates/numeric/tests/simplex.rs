//! The simplex method against enumeration.

use aplomb_numeric::simplex::{Amount, Constraint, Feasibility, Overflow, Side, bounds};
use aplomb_numeric::{Interval, Number};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn constraint(coefficients: &[i64], constant: i64) -> Constraint {
    Constraint { parts: coefficients.iter().copied().enumerate().collect(), constant: constant.into() }
}

#[test]
fn a_chain_of_differences_is_followed_at_any_width() {
    let chain = [constraint(&[-1, 1, 0], -1), constraint(&[0, -1, 1], -1)];
    let (gap, _) = bounds(&[Interval::new(0, u128::MAX); 3], &chain, &[(0, -1), (2, 1)]);
    assert_eq!(gap, Interval::new(2, u128::MAX));
    assert_eq!(bounds(&[Interval::ALL; 3], &chain, &[(0, -1), (2, 1)]).0, Interval::at_least(2));
}

#[test]
fn a_contradiction_leaves_no_value() {
    let cycle = [constraint(&[-1, 1], -1), constraint(&[1, -1], 0)];
    assert_eq!(bounds(&[Interval::new(0, 100); 2], &cycle, &[(0, 1)]).0, Interval::EMPTY);
}

#[test]
fn a_clash_names_its_bounds_and_goes_when_one_gives_way() {
    let unlimited = |_| Ok::<(), Overflow>(());
    let amount = |real, deltas| Some(Amount::new(real, deltas));
    let (x, y, sum) = (0, 1, 2);
    let mut system = Feasibility::new(2, [[(x, 2), (y, 1)]]).unwrap();
    system.set_bounds(x, amount(1, 0), None);
    system.set_bounds(y, amount(0, 1), amount(0, 1));
    system.set_bounds(sum, None, amount(2, 0));
    let clash = system.repair(unlimited).unwrap().unwrap();
    assert_eq!((clash.bounds, clash.is_by_delta), (vec![(x, Side::Low), (y, Side::Low), (sum, Side::High)], true));

    system.set_bounds(x, amount(0, 0), None);
    assert!(system.repair(unlimited).unwrap().is_none());
    assert_eq!(system.value(x), Ok((Amount::new(2, -1), 2)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_solution_is_within_the_bounds(
        ends in vec((prop::option::of(-3..=0i32), prop::option::of(0..=3i32)), 3),
        rows in vec((vec(-4..=4i64, 3), -6..=6i64), 0..5),
        sum in vec(-3..=3i64, 3),
    ) {
        let range = |&(low, high): &(Option<i32>, Option<i32>)| {
            Interval::new(low.map_or(Interval::ALL.low(), Number::from), high.map_or(Interval::ALL.high(), Number::from))
        };
        let variables: Vec<Interval> = ends.iter().map(range).collect();
        let constraints: Vec<Constraint> = rows.iter().map(|(row, constant)| constraint(row, *constant)).collect();
        let (found, _) = bounds(&variables, &constraints, &constraint(&sum, 0).parts);

        for point in (0..11 * 11 * 11).map(|code| [code % 11 - 5, code / 11 % 11 - 5, code / 121 - 5]) {
            let at = |row: &[i64]| row.iter().zip(point).map(|(a, b)| a * b).sum::<i64>();
            let is_in_range = variables.iter().zip(point).all(|(range, value)| range.contains(value));
            if is_in_range && rows.iter().all(|(row, constant)| at(row) + constant >= 0) {
                prop_assert!(found.contains(at(&sum)), "{point:?} is outside {found}");
            }
        }
    }
}
