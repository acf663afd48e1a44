//! Shares the time among the checks.
//!
//! A check is proved once it holds from each root that answers for it; each such pair is a task. First each root is
//! encoded, and its tasks are tried without Spacer. What is left goes through rounds, in which every task gets the
//! same budget before any gets a larger one. The rounds end when they have proved nothing for a while.

use crate::explain::{Invariant, explain};
use crate::lemmas::Lemmas;
use crate::rules::{Rule, Rules};
use crate::slice::{Width, slice};
use crate::spacer::{Options, Query};
use crate::survey::Survey;
use crate::unit::Predicate;
use crate::{Reason, direct, guess};
use aplomb_ir::{CheckId, Deadline, FunctionId, Program};
use aplomb_smt::{Answer, Cancel, Error, Limits, Script, Solver, Z3};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

const PLAIN: Options = &[("fp.spacer.iuc", "0")];
const INTERPOLATING: Options = &[];
const GLOBAL: Options = &[("fp.spacer.global", "true")];

/// In order, with each one's budget in milliseconds.
const QUICK_ATTEMPTS: &[(u64, Width, Options)] = &[(400, Width::Narrow, PLAIN)];
const THOROUGH_ATTEMPTS: &[(u64, Width, Options)] = &[
    (1500, Width::Narrow, GLOBAL),
    (1500, Width::Whole, PLAIN),
    (1500, Width::Narrow, INTERPOLATING),
    (6000, Width::Narrow, PLAIN),
    (6000, Width::Whole, GLOBAL),
    (20000, Width::Narrow, INTERPOLATING),
];

/// No attempt starts once this long has passed without a proof.
const PATIENCE: Duration = Duration::from_secs(4);
/// For one query without induction.
const DIRECT_LIMIT: Duration = Duration::from_millis(400);
/// For the guesses about one check.
const GUESS_LIMIT: Duration = Duration::from_millis(700);
const MEMORY_MIB: u32 = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// A fraction of a second for each check.
    Quick,
    /// For the checks on which the quick effort ran out of time.
    Thorough,
}

/// For each of `wanted`, the invariants that prove it, or why it is not proved. It uses rayon's current pool.
pub fn prove(
    program: &Program,
    wanted: &BTreeSet<CheckId>,
    z3: &Z3,
    effort: Effort,
    deadline: Deadline,
) -> BTreeMap<CheckId, Result<Vec<Invariant>, Reason>> {
    let survey = Survey::new(program);
    let rules = Rules::new(&survey, wanted, deadline);
    let board = Board { closed: BTreeMap::new(), used: BTreeMap::new(), last_proof: Instant::now() };
    let prover = Prover { rules: &rules, lemmas: Lemmas::default(), z3, deadline, board: Mutex::new(board) };
    // Small roots go first, as they may show at little cost that a check cannot be proved.
    let mut roots = Vec::from_iter(program.roots.iter().copied().filter(|&root| !rules.charge_of(root).is_empty()));
    roots.sort_by_key(|&root| survey.size(root));
    let mut tasks: Vec<Task> = roots.into_iter().par_bridge().flat_map_iter(|root| prover.start(root)).collect();
    tasks.sort_by_key(|task| (task.goals.iter().map(|goal| goal.facts.len()).sum::<usize>(), task.root, task.check));

    prover.board().last_proof = Instant::now();
    let attempts = if effort == Effort::Quick { QUICK_ATTEMPTS } else { THOROUGH_ATTEMPTS };
    let queue = attempts.iter().flat_map(|attempt| tasks.iter().map(move |task| (attempt, task)));
    queue.par_bridge().for_each(|(&(budget, width, options), task)| {
        prover.attempt(task, Duration::from_millis(budget), width, options);
    });

    let Board { mut closed, used, .. } = prover.board.into_inner().expect("no holder panics");
    for task in &tasks {
        if let Some(reason) = lock(&task.open).take() {
            closed.entry(task.check).or_insert(reason);
        }
    }
    let answer = |check| match closed.get(check) {
        Some(reason) => Err(reason.clone()),
        None => Ok(explain(&rules, &prover.lemmas, used.get(check).into_iter().flatten().copied())),
    };
    wanted.iter().map(|check| (*check, answer(check))).collect()
}

/// To show that no run from `root` fails at `check`.
struct Task<'a> {
    root: FunctionId,
    check: CheckId,
    /// The ways to fail that are not ruled out yet.
    goals: Vec<Rule<'a>>,
    /// Why it is not proved so far.
    open: Mutex<Option<Reason>>,
    /// Ends its other attempts once one has an answer.
    cancel: Cancel,
}

struct Board {
    /// The checks that no more time can prove.
    closed: BTreeMap<CheckId, Reason>,
    /// The predicates that the proofs of each check rest on.
    used: BTreeMap<CheckId, BTreeSet<Predicate>>,
    last_proof: Instant,
}

struct Prover<'a> {
    rules: &'a Rules<'a>,
    lemmas: Lemmas,
    z3: &'a Z3,
    deadline: Deadline,
    board: Mutex<Board>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}

impl<'a> Prover<'a> {
    fn board(&self) -> MutexGuard<'_, Board> {
        lock(&self.board)
    }

    fn is_closed(&self, check: CheckId) -> bool {
        self.board().closed.contains_key(&check)
    }

    fn close(&self, check: CheckId, reason: Reason) {
        self.board().closed.entry(check).or_insert(reason);
    }

    fn may_fail(&self, root: FunctionId) -> Reason {
        Reason::MayFail(self.rules.survey.program.functions[root].name.clone())
    }

    fn limits(&self, budget: Duration, cancel: &Cancel) -> Limits {
        let deadline = Deadline::after(budget.min(self.deadline.remaining()));
        Limits { deadline, memory_mib: MEMORY_MIB, cancel: cancel.clone() }
    }

    /// Decides what it can of a root's checks without Spacer, and gives the tasks that are left.
    fn start(&self, root: FunctionId) -> Vec<Task<'a>> {
        let _span = tracing::debug_span!("root", name = self.rules.survey.program.functions[root].name).entered();
        let (mut tasks, mut solver) = (Vec::new(), None);
        for &check in self.rules.charge_of(root).iter().filter(|&&check| !self.is_closed(check)) {
            let goals = match self.open_goals(root, check, &mut solver) {
                Ok(goals) => goals,
                Err(reason) => {
                    solver.take_if(|_| matches!(reason, Reason::Solver(_)));
                    self.close(check, if self.deadline.has_passed() { Reason::Deadline } else { reason });
                    continue;
                }
            };
            if !goals.is_empty() {
                let open = Mutex::new(Some(Reason::Budget(Duration::ZERO)));
                tasks.push(Task { root, check, goals, open, cancel: Cancel::default() });
            }
        }
        tasks
    }

    fn open_goals(
        &self,
        root: FunctionId,
        check: CheckId,
        solver: &mut Option<Solver>,
    ) -> Result<Vec<Rule<'a>>, Reason> {
        let mut goals = self.rules.goals(root, check)?;
        if goals.is_empty() {
            return Ok(goals);
        }
        let solver = match solver {
            Some(solver) => solver,
            None => {
                let limits = self.limits(Duration::MAX, &Cancel::default());
                solver.insert(self.z3.start("direct", Script::default(), &[], &limits)?)
            }
        };
        goals.sort_by_key(|goal| goal.atoms.len());
        goals = self.not_refuted(solver, root, check, goals)?;
        if goals.iter().any(|goal| !goal.atoms.is_empty()) {
            let _span = tracing::debug_span!("guess").entered();
            let narrow = slice(self.rules, &goals, check, Width::Narrow)?;
            guess::add_lemmas(solver, &narrow, &self.lemmas, Deadline::after(GUESS_LIMIT))?;
            goals = self.not_refuted(solver, root, check, goals)?;
        }
        Ok(goals)
    }

    /// The goals that the lemmas so far do not rule out.
    fn not_refuted(
        &self,
        solver: &mut Solver,
        root: FunctionId,
        check: CheckId,
        goals: Vec<Rule<'a>>,
    ) -> Result<Vec<Rule<'a>>, Reason> {
        let mut left = Vec::new();
        for goal in goals {
            match direct::refute(solver, &goal, &self.lemmas, DIRECT_LIMIT)? {
                Answer::Unsat => self.note_proof(check, goal.atoms.iter().map(|atom| atom.predicate)),
                Answer::Sat if goal.atoms.is_empty() => return Err(self.may_fail(root)),
                Answer::Sat | Answer::Unknown(_) => left.push(goal),
            }
        }
        Ok(left)
    }

    fn note_proof(&self, check: CheckId, predicates: impl Iterator<Item = Predicate>) {
        let mut board = self.board();
        board.used.entry(check).or_default().extend(predicates);
        board.last_proof = Instant::now();
    }

    fn attempt(&self, task: &Task<'a>, budget: Duration, width: Width, options: Options) {
        if task.cancel.is_cancelled() || self.is_closed(task.check) || self.board().last_proof.elapsed() > PATIENCE {
            return;
        }
        let _span = tracing::debug_span!("spacer", check = ?task.check, ?width, ?options).entered();
        let outcome = self.solve(task, &self.limits(budget, &task.cancel), width, options);
        tracing::debug!(?outcome);
        let mut open = lock(&task.open);
        match (outcome, &*open) {
            (_, None) | (Err(Reason::Solver(Error::Cancelled)), _) => {}
            (Ok(()), _) => {
                *open = None;
                task.cancel.cancel();
            }
            (Err(Reason::Solver(Error::Timeout)), _) if self.deadline.has_passed() => *open = Some(Reason::Deadline),
            (Err(Reason::Solver(Error::Timeout)), Some(Reason::Budget(longest))) if *longest > budget => {}
            (Err(Reason::Solver(Error::Timeout)), _) => *open = Some(Reason::Budget(budget)),
            // Another setting of the solver may do better.
            (Err(reason @ (Reason::Solver(_) | Reason::GaveUp(_) | Reason::Unconfirmed)), _) => *open = Some(reason),
            (Err(reason), _) => {
                self.close(task.check, reason);
                task.cancel.cancel();
            }
        }
    }

    fn solve(&self, task: &Task<'a>, limits: &Limits, width: Width, options: Options) -> Result<(), Reason> {
        let slice = slice(self.rules, &task.goals, task.check, width)?;
        let query = Query::new(&slice, &self.lemmas);
        let solution = match query.solve(self.z3, options, limits)? {
            Some(solution) => solution,
            None if width == Width::Whole || slice.is_whole => return Err(self.may_fail(task.root)),
            None => return self.solve(task, limits, Width::Whole, options),
        };
        query.confirm(&solution, self.z3, &self.limits(PATIENCE, &task.cancel))?;
        solution.iter().for_each(|(&predicate, formula)| self.lemmas.add(predicate, formula));
        self.note_proof(task.check, solution.into_keys());
        Ok(())
    }
}
