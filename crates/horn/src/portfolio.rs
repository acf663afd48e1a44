//! Shares the time among the checks.
//!
//! A check is proved once it holds from each root that answers for it; each such pair is a task. First each root is
//! encoded, and its tasks get one plain query. What is left goes through rounds of attempts, small tasks first, and every
//! task gets one attempt before any gets the next. A round ends early when it has proved nothing for a while.

use crate::explain::{Invariant, explain};
use crate::lemmas::Lemmas;
use crate::rules::{Rule, Rules};
use crate::slice::{Signature, Width, slice};
use crate::spacer::{Options, Query};
use crate::survey::Survey;
use crate::unit::Predicate;
use crate::{Detail, Reason, direct, guess};
use aplomb_ir::{CheckId, Deadline, FunctionId, Program};
use aplomb_smt::{Answer, Cancel, Error, Limits, Script, Solver, Z3};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug)]
enum Method {
    Guess,
    Spacer(Width, Options),
}

/// A method, and its budget in milliseconds.
type Attempt = (Method, u64);

const PLAIN: Options = &[("fp.spacer.iuc", "0")];
const INTERPOLATING: Options = &[];
const GLOBAL: Options = &[("fp.spacer.global", "true")];

const QUICK_ROUNDS: &[&[Attempt]] = &[&[(Method::Guess, 800)], &[(Method::Spacer(Width::Narrow, PLAIN), 400)]];
const THOROUGH_ROUNDS: &[&[Attempt]] = &[
    &[(Method::Guess, 2500)],
    &[
        (Method::Spacer(Width::Narrow, GLOBAL), 1000),
        (Method::Spacer(Width::Whole, PLAIN), 1000),
        (Method::Spacer(Width::Narrow, INTERPOLATING), 5000),
        (Method::Spacer(Width::Whole, GLOBAL), 5000),
        (Method::Spacer(Width::Narrow, PLAIN), 15000),
    ],
];

/// No attempt starts once its round has gone this long without a proof.
const PATIENCE: Duration = Duration::from_secs(3);
/// For one query without induction.
const DIRECT_LIMIT: Duration = Duration::from_millis(500);
/// For confirming a solution.
const CONFIRM_LIMIT: Duration = Duration::from_secs(4);
/// Over all the predicates of a whole slice. About a larger one nothing is guessed.
const MOST_GUESSED_ARGUMENTS: usize = 40;
const MEMORY_MIB: u32 = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// About a second for each check.
    Quick,
    /// For the checks on which the quick effort ran out of time.
    Thorough,
}

/// For each of `wanted`, the invariants that prove it, or why it is not proved. It uses rayon's current pool.
pub fn prove(
    program: &Program,
    wanted: &BTreeSet<CheckId>,
    z3: &Z3,
    (effort, detail): (Effort, Detail),
    deadline: Deadline,
) -> BTreeMap<CheckId, Result<Vec<Invariant>, Reason>> {
    let survey = Survey::new(program, detail);
    let rules = Rules::new(&survey, wanted, deadline);
    let prover = Prover { rules: &rules, lemmas: Lemmas::default(), z3, deadline, board: Mutex::default() };
    // Small roots go first, as they may show at little cost that a check cannot be proved.
    let mut roots = Vec::from_iter(program.roots.iter().copied().filter(|&root| !rules.charge_of(root).is_empty()));
    roots.sort_by_key(|&root| survey.size(root));
    let mut tasks: Vec<Task> = roots.into_iter().par_bridge().flat_map_iter(|root| prover.start(root)).collect();
    tasks.sort_by_key(|task| (survey.size(task.root), task.root, task.check));

    for round in if effort == Effort::Quick { QUICK_ROUNDS } else { THOROUGH_ROUNDS } {
        let start = Instant::now();
        prover.board().resisted.clear();
        let queue = round.iter().enumerate().flat_map(|attempt| tasks.iter().map(move |task| (attempt, task)));
        queue.par_bridge().for_each(|((index, &(method, budget)), task)| {
            let is_worthwhile = !task.cancel.is_cancelled() && prover.board().is_worthwhile(task.check, index, start);
            if is_worthwhile && !prover.attempt(task, method, Duration::from_millis(budget)) {
                prover.board().resisted.insert((task.check, index));
            }
        });
    }

    let Board { mut closed, used, .. } = prover.board.into_inner().expect("no holder panics");
    let mut open = Vec::from_iter(tasks.iter().filter_map(|task| Some((task.check, lock(&task.open).take()?))));
    open.sort_by_key(|(_, reason)| *reason == Reason::NotReached);
    open.into_iter().for_each(|(check, reason)| _ = closed.entry(check).or_insert(reason));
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
    goals: Mutex<Vec<Rule<'a>>>,
    /// Why it is not proved so far.
    open: Mutex<Option<Reason>>,
    /// Ends its other attempts once one has an answer.
    cancel: Cancel,
}

#[derive(Default)]
struct Board {
    /// The checks that no more time can prove.
    closed: BTreeMap<CheckId, Reason>,
    /// The predicates that the proofs of each check rest on.
    used: BTreeMap<CheckId, BTreeSet<Predicate>>,
    /// The slices about which lemmas have been guessed.
    guessed: BTreeSet<BTreeMap<Predicate, Signature>>,
    /// The attempts of this round that have failed on some task of a check, and so skip its others.
    resisted: BTreeSet<(CheckId, usize)>,
    last_proof: Option<Instant>,
}

impl Board {
    fn is_worthwhile(&self, check: CheckId, attempt: usize, round_start: Instant) -> bool {
        let idle = self.last_proof.map_or(round_start, |proof| proof.max(round_start)).elapsed();
        idle < PATIENCE && !self.closed.contains_key(&check) && !self.resisted.contains(&(check, attempt))
    }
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

    /// For queries that bring their own limits.
    fn plain_solver(&self, purpose: &'static str) -> Result<Solver, Error> {
        self.z3.start(purpose, Script::default(), &[], &self.limits(Duration::MAX, &Cancel::default()))
    }

    /// Decides those of a root's checks that need no lemma, and gives the tasks that are left.
    fn start(&self, root: FunctionId) -> Vec<Task<'a>> {
        let _span = tracing::debug_span!("root", name = self.rules.survey.program.functions[root].name).entered();
        let (mut tasks, mut solver) = (Vec::new(), None);
        for &check in self.rules.charge_of(root).iter().filter(|check| !self.board().closed.contains_key(check)) {
            match self.first_goals(root, check, &mut solver) {
                Ok(goals) if goals.is_empty() => {}
                Ok(goals) => {
                    let (goals, open) = (Mutex::new(goals), Mutex::new(Some(Reason::NotReached)));
                    tasks.push(Task { root, check, goals, open, cancel: Cancel::default() });
                }
                Err(reason) => {
                    solver.take_if(|_| matches!(reason, Reason::Solver(_)));
                    self.close(
                        check,
                        if self.deadline.has_passed() { Reason::Deadline(self.deadline.limit()) } else { reason },
                    );
                }
            }
        }
        tasks
    }

    fn first_goals(
        &self,
        root: FunctionId,
        check: CheckId,
        solver: &mut Option<Solver>,
    ) -> Result<Vec<Rule<'a>>, Reason> {
        let mut goals = self.rules.goals(root, check)?;
        if !goals.is_empty() {
            let solver = match solver {
                Some(solver) => solver,
                None => solver.insert(self.plain_solver("direct")?),
            };
            goals.sort_by_key(|goal| std::cmp::Reverse(goal.atoms.len()));
            self.rule_out(solver, root, check, &mut goals)?;
        }
        Ok(goals)
    }

    /// Takes goals off the end for as long as the lemmas so far rule them out.
    fn rule_out(
        &self,
        solver: &mut Solver,
        root: FunctionId,
        check: CheckId,
        goals: &mut Vec<Rule<'a>>,
    ) -> Result<(), Reason> {
        while let Some(goal) = goals.last() {
            match direct::refute(solver, goal, &self.lemmas, DIRECT_LIMIT)? {
                Answer::Unsat => self.rests_on(check, goal.atoms.iter().map(|atom| atom.predicate)),
                Answer::Sat if goal.atoms.is_empty() => return Err(self.may_fail(root)),
                Answer::Sat | Answer::Unknown(_) => break,
            }
            goals.pop();
        }
        Ok(())
    }

    fn rests_on(&self, check: CheckId, predicates: impl Iterator<Item = Predicate>) {
        self.board().used.entry(check).or_default().extend(predicates);
    }

    /// Whether the task is proved afterwards.
    fn attempt(&self, task: &Task<'a>, method: Method, budget: Duration) -> bool {
        let _span = tracing::debug_span!("attempt", check = ?task.check, ?method).entered();
        let outcome = match method {
            Method::Guess => self.guess(task, budget),
            Method::Spacer(width, options) => self.solve(task, &self.limits(budget, &task.cancel), width, options),
        };
        tracing::debug!(?outcome);
        let mut open = lock(&task.open);
        match (outcome, &*open) {
            (_, None) | (Err(Reason::Solver(Error::Cancelled)), _) => {}
            (Ok(()), _) => {
                *open = None;
                task.cancel.cancel();
                self.board().last_proof = Some(Instant::now());
            }
            (Err(Reason::Solver(Error::Timeout)), _) if self.deadline.has_passed() => {
                *open = Some(Reason::Deadline(self.deadline.limit()))
            }
            (Err(Reason::Solver(Error::Timeout)), Some(Reason::Budget(longest))) if *longest > budget => {}
            (Err(Reason::Solver(Error::Timeout)), _) => *open = Some(Reason::Budget(budget)),
            (Err(reason), _) if reason.may_be_overcome() => *open = Some(reason),
            (Err(reason), _) => {
                self.close(task.check, reason);
                task.cancel.cancel();
            }
        }
        open.is_none()
    }

    fn guess(&self, task: &Task<'a>, budget: Duration) -> Result<(), Reason> {
        let (mut solver, mut goals) = (self.plain_solver("guess")?, lock(&task.goals));
        for width in [Width::Narrow, Width::Whole] {
            let slice = slice(self.rules, &goals, task.check, width)?;
            let arguments: usize = slice.predicates.values().map(Signature::len).sum();
            let is_worthwhile = width == Width::Narrow || arguments <= MOST_GUESSED_ARGUMENTS;
            let deadline = Deadline::after(budget);
            if is_worthwhile && !self.board().guessed.contains(&slice.predicates) {
                guess::add_lemmas(&mut solver, &slice, &self.lemmas, deadline)?;
                self.board().guessed.insert(slice.predicates);
            }
            let is_late = deadline.has_passed();
            self.rule_out(&mut solver, task.root, task.check, &mut goals)?;
            if goals.is_empty() || is_late {
                break;
            }
        }
        if goals.is_empty() { Ok(()) } else { Err(Error::Timeout.into()) }
    }

    fn solve(&self, task: &Task<'a>, limits: &Limits, width: Width, options: Options) -> Result<(), Reason> {
        let slice = slice(self.rules, &lock(&task.goals), task.check, width)?;
        let query = Query::new(&slice, &self.lemmas);
        let solution = match query.solve(self.z3, options, limits)? {
            Some(solution) => solution,
            None if width == Width::Whole || slice.is_whole => return Err(self.may_fail(task.root)),
            None => return self.solve(task, limits, Width::Whole, options),
        };
        query.confirm(&solution, self.z3, &self.limits(CONFIRM_LIMIT, &task.cancel))?;
        solution.iter().for_each(|(&predicate, formula)| self.lemmas.add(predicate, formula));
        self.rests_on(task.check, solution.into_keys());
        Ok(())
    }
}
