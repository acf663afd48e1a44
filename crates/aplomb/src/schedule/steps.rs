//! The order of the steps, and their effort. It is the same for a single file and for a package.
//!
//! Steps go by what they decide for their cost, and each takes only what is still open. Each ends by its own count of
//! work. The solvers decide little in a package with many open checks, but may settle one that has few: then they get
//! their whole budget, and the slow steps are taken too.

use super::audit;
use super::board::{Board, Step};
use super::task::Task;
use crate::finding::{Findings, Outcome};
use crate::session::Session;
use aplomb_analyses::CallGraph;
use aplomb_dataflow::TypeInvariant;
use aplomb_ir::Program;
use aplomb_search::Depth::{Brief, Thorough};
use aplomb_work::{Effort, Key};
use std::sync::Arc;

/// So many open checks are few.
const FEW_CHECKS: usize = 12;
/// With more, the solvers get this share of the effort, or the second if the program is not small.
const SHARE_IF_MANY: f64 = 0.3;
const SHARE_IF_LARGE: f64 = 0.12;
/// The slowest steps suit a few hard checks. The last few of many are mostly ones that no engine can decide, so those
/// steps get less the more checks there are, down to this share.
const LEAST_SHARE_OF_SLOW: f64 = 0.15;
/// The most statements that the roots of a small program reach.
const SMALL: usize = 16_000;

#[derive(Clone, Copy, PartialEq)]
enum When {
    Always,
    FewAreOpen,
    /// Also if many are, in a small program.
    Affordable,
}

const STEPS: [(Step, When); 14] = [
    (Step::Dataflow, When::Always),
    (Step::Exhaustion, When::Always),
    // These answer at once, whereas search takes a while to give up on a check that is safe.
    (Step::Horn, When::FewAreOpen),
    (Step::Cells, When::FewAreOpen),
    (Step::Search, When::Always),
    (Step::Refine, When::Always),
    // The interpreter stops at a binary's first input, so the slower solvers would work on checks that this refutes.
    (Step::Applications, When::Always),
    (Step::Horn, When::Affordable),
    (Step::Cells, When::Affordable),
    (Step::Details, When::FewAreOpen),
    (Step::Symbolic(Thorough), When::FewAreOpen),
    (Step::LongHorn, When::FewAreOpen),
    (Step::Symbolic(Brief), When::Affordable),
    // The last, so that it has the fewest checks to aim at, and every proof to audit.
    (Step::Compiled, When::Always),
];

/// What is remembered of a task: its findings, its invariants, and the version of Z3 on which they rest.
type Decided = (Findings, Vec<TypeInvariant>, Option<String>);

/// Whether a pass over the whole program is worth it, for a step that seldom decides anything.
pub fn is_small(program: &Program, effort: Effort) -> bool {
    let reached = CallGraph::new(program).below(program.roots.iter().copied());
    let statements: usize = reached.into_iter().map(|it| program.functions[it].body.statements().count()).sum();
    tracing::debug!(statements);
    statements <= effort.scale(SMALL)
}

/// The outcome for each of `tasks`, in their order. Each gets a step before any gets the next, so that a run which is
/// cut short has the cheap results of all.
pub fn decide(session: &Arc<Session>, tasks: Vec<Task>) -> Vec<Outcome> {
    let (mut outcomes, mut boards) = (Vec::new(), Vec::new());
    let subjects = Vec::from_iter(tasks.iter().map(|task| task.subject));
    for (position, task) in tasks.into_iter().enumerate() {
        let program = Key::of(&task.subject.program);
        let key = task.key(program);
        match task.allowance.memo.get::<Decided>(key) {
            Some((findings, invariants, z3)) => {
                z3.iter().for_each(|version| session.recall_z3(version));
                outcomes.push(Outcome::new(findings, invariants));
            }
            None => {
                outcomes.push(Outcome::new(Findings::new(), Vec::new()));
                boards.push((position, key, Board::new(session, task, program)));
            }
        }
    }
    for (step, when) in STEPS {
        for index in 0..boards.len() {
            let decided: usize = boards.iter().map(|(.., board)| board.decided.len()).sum();
            session.progress.count(decided, decided + boards.iter().map(|(.., board)| board.open.len()).sum::<usize>());
            take(&mut boards[index].2, step, when);
        }
    }
    for (position, key, board) in boards {
        let allowance = board.task.allowance.clone();
        let (outcome, is_lasting) = board.finish();
        let z3 = session.z3_usage();
        if is_lasting && !allowance.deadline.has_cut() && !z3.has_let_down {
            allowance.memo.put(key, &(&outcome.findings, &outcome.invariants, z3.version));
        }
        outcomes[position] = outcome;
    }
    for (subject, outcome) in subjects.into_iter().zip(&mut outcomes) {
        outcome.warnings.extend(audit::warnings(subject, &outcome.findings));
    }
    outcomes
}

fn take(board: &mut Board, step: Step, when: When) {
    let Task { engines, subject, ref allowance, .. } = board.task;
    let effort = allowance.effort;
    let is_allowed = match step {
        Step::Dataflow => engines.dataflow,
        Step::Exhaustion => engines.exhaustion,
        Step::Search | Step::Symbolic(_) | Step::Compiled | Step::Applications => engines.search,
        Step::Horn | Step::Cells | Step::Details | Step::LongHorn => engines.horn,
        Step::Refine => engines.horn && engines.dataflow,
    };
    // An engine that the user leaves out would have decided most of what is open.
    let lacks_engine = !(engines.dataflow && engines.search) && board.task.unproved.is_empty();
    let are_few = board.undecided() <= effort.scale(FEW_CHECKS) || lacks_engine;
    let is_due = || match when {
        When::Always => true,
        When::FewAreOpen => are_few,
        When::Affordable => are_few || is_small(&subject.program, effort),
    };
    if is_allowed && is_due() {
        let share = match step {
            Step::LongHorn | Step::Symbolic(Thorough) if !lacks_engine => {
                (FEW_CHECKS as f64 / board.task.checks.len() as f64).clamp(LEAST_SHARE_OF_SLOW, 1.0)
            }
            _ if are_few => 1.0,
            Step::Dataflow | Step::Exhaustion | Step::Search | Step::Compiled | Step::Applications => 1.0,
            Step::Refine if !is_small(&subject.program, effort) => SHARE_IF_LARGE,
            _ => SHARE_IF_MANY,
        };
        board.run(step, Effort(effort.0 * share));
    }
}
