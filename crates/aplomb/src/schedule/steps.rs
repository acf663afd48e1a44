//! The order of the steps, and their time.
//!
//! Cheap steps go first, and each takes only what is still open. A step ends by itself when it stops deciding checks;
//! its share of the time that is left is only a limit, which keeps some for the steps after it.

use super::board::{Board, Step};
use super::task::Task;
use crate::finding::Outcome;
use crate::options::Engines;
use crate::session::Session;
use aplomb_ir::{Deadline, Limit};
use aplomb_search::Effort::{Brief, Thorough};
use std::sync::Arc;
use std::time::Duration;

/// With so few checks open, the Horn clauses are tried before search. They answer at once, whereas search takes a
/// while to give up on a check that is safe. A package with no more checks than this is always tried thoroughly.
pub const FEW_CHECKS: usize = 24;

#[derive(Clone, Copy)]
struct Turn {
    step: Step,
    share: f64,
    /// For each package. A step that decides something within it runs again, with twice as much.
    trial: Duration,
}

impl Step {
    const fn with(self, share: f64) -> Turn {
        Turn { step: self, share, trial: Duration::MAX }
    }

    fn is_allowed(self, engines: Engines) -> bool {
        match self {
            Step::Dataflow => engines.dataflow,
            Step::Search | Step::SearchAgain | Step::Symbolic(_) => engines.search,
            Step::Horn | Step::Cells | Step::Details | Step::LongHorn => engines.horn,
            Step::Refine => engines.horn && engines.dataflow,
        }
    }
}

impl Turn {
    const fn on_trial(self, milliseconds: u64) -> Turn {
        Turn { trial: Duration::from_millis(milliseconds), ..self }
    }
}

const SEARCH: Turn = Step::Search.with(0.5);
const HORN: Turn = Step::Horn.with(0.4);
const CELLS: Turn = Step::Cells.with(0.4);
const REFINE: Turn = Step::Refine.with(0.5);
const BRIEF: Turn = Step::Symbolic(Brief).with(0.5);
const LONG_HORN: Turn = Step::LongHorn.with(0.8);

const FOR_FEW: &[Turn] =
    &[HORN, CELLS, SEARCH, REFINE, Step::Details.with(0.5), Step::Symbolic(Thorough).with(0.5), LONG_HORN, BRIEF];
const FOR_MANY: &[Turn] = &[SEARCH, REFINE, HORN, CELLS, BRIEF, LONG_HORN];
const QUICK: &[Turn] = &[SEARCH, REFINE, HORN.on_trial(1200), CELLS.on_trial(4000), BRIEF.on_trial(1800)];

/// The outcome for each of `tasks`, in their order.
pub fn decide(session: &Arc<Session>, engines: Engines, tasks: Vec<Task>, deadline: Deadline) -> Vec<Outcome> {
    let is_thorough = !(engines.dataflow && engines.search) || tasks.iter().all(|task| task.is_thorough);
    let mut boards: Vec<Board> = tasks.into_iter().map(|task| Board::new(session, task)).collect();
    let first = [Step::Dataflow.with(0.6), Step::SearchAgain.with(0.3).on_trial(800)];
    run(session, &mut boards, (engines, deadline), &first, engines.search || engines.horn);
    let turns = match boards.iter().map(|board| board.wanted(Step::Search).len()).sum() {
        _ if !is_thorough => QUICK,
        0..=FEW_CHECKS => FOR_FEW,
        _ => FOR_MANY,
    };
    run(session, &mut boards, (engines, deadline), turns, false);
    boards.into_iter().map(Board::finish).collect()
}

/// Takes those of the turns that `engines` allows. Unless `more_follow`, the last gets all the time that is left.
fn run(
    session: &Session,
    boards: &mut [Board],
    (engines, end): (Engines, Deadline),
    turns: &[Turn],
    more_follow: bool,
) {
    let mut turns = turns.iter().filter(|turn| turn.step.is_allowed(engines)).peekable();
    while let Some(&Turn { step, share, trial }) = turns.next() {
        let deadline = end.portion(if more_follow || turns.peek().is_some() { share } else { 1.0 });
        // Each package gets an equal part of the time that those before it have left.
        let waiting: Vec<_> = (0..boards.len()).filter(|&index| !boards[index].wanted(step).is_empty()).collect();
        for (served, &index) in waiting.iter().enumerate() {
            let decided: usize = boards.iter().map(|board| board.decided.len()).sum();
            session.progress.count(decided, decided + boards.iter().map(|board| board.open.len()).sum::<usize>());
            take_turn(&mut boards[index], step, trial, deadline.portion(1.0 / (waiting.len() - served) as f64));
        }
    }
}

fn take_turn(board: &mut Board, step: Step, mut trial: Duration, deadline: Deadline) {
    loop {
        let (open, is_last) = (board.open.len(), trial >= deadline.remaining() || matches!(step, Step::SearchAgain));
        let limit = if matches!(step, Step::SearchAgain) { Limit::Retry } else { Limit::Trial };
        board.run(step, deadline.at_most(trial, limit));
        if is_last || board.open.len() == open || board.wanted(step).is_empty() {
            return;
        }
        trial *= 2;
    }
}
