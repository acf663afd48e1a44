//! The order, the solver and the checker, on small graphs.

use aplomb_analyses::Liveness;
use aplomb_dataflow::framework::*;
use aplomb_dataflow::numeric::Interval;
use aplomb_ir::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// One variable, 0 at node 0. Each node adds to it, and each edge lets some of its values pass.
struct Counter {
    steps: Vec<i32>,
    guards: Vec<Interval>,
}

impl Analysis for Counter {
    type State = Interval;
    const DIRECTION: Direction = Direction::Forward;

    fn boundary(&self, node: usize) -> Interval {
        if node == 0 { Interval::point(0) } else { Interval::EMPTY }
    }

    fn transfer(&self, node: usize, state: &Interval) -> Interval {
        state.plus(&Interval::point(self.steps[node]))
    }

    fn refine(&self, edge: usize, state: &Interval, _: &Interval) -> Interval {
        state.meet(&self.guards[edge])
    }
}

/// The same, but not monotone: it takes longer steps from a bounded state. Its inner loops resume where they were.
struct Fickle(Counter);

impl Analysis for Fickle {
    type State = Interval;
    const DIRECTION: Direction = Direction::Forward;

    fn boundary(&self, node: usize) -> Interval {
        self.0.boundary(node)
    }

    fn transfer(&self, node: usize, state: &Interval) -> Interval {
        if state.is_finite() { state.plus(&Interval::point(5 * self.0.steps[node])) } else { Interval::new(-3, 3) }
    }

    fn refine(&self, edge: usize, state: &Interval, enough: &Interval) -> Interval {
        self.0.refine(edge, state, enough)
    }

    fn resume(&self, _node: usize, entering: Interval, previous: &Interval) -> Interval {
        entering.join(previous)
    }
}

/// `let mut i = 0; while i < 100 { i += 1 }`
fn count_to_100() -> (Counter, Flow) {
    let guards = vec![Interval::ALL, Interval::at_most(99), Interval::ALL, Interval::at_least(100)];
    (Counter { steps: vec![0, 0, 1, 0], guards }, Flow::new(4, vec![(0, 1), (1, 2), (2, 1), (1, 3)]))
}

#[test]
fn loops_nest_in_the_order() {
    let flow = Flow::new(5, vec![(0, 1), (1, 2), (2, 2), (2, 3), (3, 1), (1, 4)]);
    assert_eq!(Order::new(&flow, Direction::Forward).to_string(), "0 (1 (2) 3) 4");
    assert_eq!(Order::new(&flow, Direction::Backward).to_string(), "4 (1 3 (2)) 0");
}

#[test]
fn narrowing_recovers_the_bound_that_widening_lost() {
    let (analysis, flow) = count_to_100();
    let states = confirm(&analysis, &flow, solve(&analysis, &flow).unwrap()).unwrap();
    assert_eq!((states[1], states[3]), (Interval::new(0, 100), Interval::point(100)));
}

#[test]
fn the_checker_names_what_is_wrong() {
    let (analysis, flow) = count_to_100();
    let rejection = |node: usize, state| {
        let mut states = solve(&analysis, &flow).unwrap();
        states[node] = state;
        confirm(&analysis, &flow, states).unwrap_err()
    };
    assert_eq!(rejection(0, Interval::point(1)), Failure::BoundaryNotCovered { node: 0 });
    assert_eq!(rejection(1, Interval::new(0, 99)), Failure::EdgeNotRespected { edge: 2 });
    assert_eq!(confirm(&analysis, &flow, Vec::new()).unwrap_err(), Failure::WrongLength);
}

#[test]
fn liveness_flows_backwards_around_a_loop() {
    let mut body = Body::new(&[Ty::BOOL, Ty::U8, Ty::U8], Ty::U8);
    let [again, used, unused] = [1, 2, 3].map(Local::new);
    let (repeat, exit) = (body.add_block(), body.add_block());
    let copy = |to: Local, from: Local| StatementKind::Assign(to.into(), Rvalue::Use(Operand::Copy(from.into())));
    body.push(BlockId::START, copy(Local::RESULT, used));
    body.blocks[BlockId::START].terminator = Terminator::branch(Operand::Copy(again.into()), repeat, exit);
    body.push(repeat, copy(unused, used));
    body.blocks[repeat].terminator = Terminator::Goto(BlockId::START);
    body.blocks[exit].terminator = Terminator::Return;

    let liveness = Liveness::new(&body);
    assert_eq!(liveness.at_start(repeat).0, [again, used].into());
    assert_eq!(liveness.at_start(exit).0, [Local::RESULT].into());
    assert_eq!(liveness.before(&body, BlockId::START, 1).0, [Local::RESULT, again, used].into());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// The graphs include loops with several ways in.
    #[test]
    fn the_checker_accepts_every_solution(
        steps in prop::collection::vec(-2..=2i32, 7),
        edges in prop::collection::vec(((0..7usize, 0..7usize), -30..5i32, -5..30i32), 0..16),
    ) {
        let analysis = Counter { steps, guards: edges.iter().map(|&(_, low, high)| Interval::new(low, high)).collect() };
        let flow = Flow::new(7, edges.iter().map(|edge| edge.0).collect());
        prop_assert!(confirm(&analysis, &flow, solve(&analysis, &flow).unwrap()).is_ok());
        let analysis = Fickle(analysis);
        prop_assert!(confirm(&analysis, &flow, solve(&analysis, &flow).unwrap()).is_ok());
    }
}
