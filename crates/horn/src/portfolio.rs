//! Shares the work among the checks.
//!
//! A check is proved once it holds from each root that answers for it; each such pair is a task. First each root is
//! flattened, and its tasks get one plain query. What is left goes through rounds of attempts, small tasks first, and every
//! task gets one attempt before any gets the next. A round ends early when it has proved nothing for a while.
//!
//! Attempts run in waves of a fixed size, and learn from each other only between waves. So the result does not depend
//! on the number of threads.

use crate::attempt::{Attempt, Knowledge, Method, Task, Tools};
use crate::explain::{Invariant, explain};
use crate::slice::Width;
use crate::spacer::Options;
use crate::unit::UnitId;
use crate::units::{Background, Units};
use crate::{Detail, Reason};
use aplomb_ir::{CheckId, FunctionId, Program};
use aplomb_smt::Z3;
use aplomb_work::{Allowance, Effort};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// Methods, each with its budget in Z3's steps.
type Round = &'static [(Method, usize)];

const PLAIN: Options = &[("fp.spacer.iuc", "0")];
const INTERPOLATING: Options = &[];
const GLOBAL: Options = &[("fp.spacer.global", "true")];

const QUICK_ROUNDS: &[Round] = &[&[(Method::Guess, 2_500_000)], &[(Method::Spacer(Width::Narrow, PLAIN), 1_200_000)]];
const LONG_ROUNDS: &[Round] = &[
    &[(Method::Guess, 8_000_000)],
    &[
        (Method::Spacer(Width::Narrow, GLOBAL), 3_000_000),
        (Method::Spacer(Width::Whole, PLAIN), 3_000_000),
        (Method::Spacer(Width::Narrow, INTERPOLATING), 15_000_000),
        (Method::Spacer(Width::Whole, GLOBAL), 15_000_000),
    ],
];

/// No attempt starts once its round has taken this many steps without a proof.
const PATIENCE: usize = 15_000_000;
/// The most statements in all the roots that are flattened. The checks that need fewest go first.
const MOST_STATEMENTS: usize = 60_000;
/// Large roots are seldom proved, and neither are tasks that resist in large numbers. So the attempts get less of the
/// effort as the statements, or the tasks of the long rounds, grow beyond these, down to the least share.
const FEW_STATEMENTS: usize = 12_000;
const FEW_TASKS: usize = 8;
const LEAST_SHARE: f64 = 0.2;
const WAVE: usize = 4;
/// Of those in one wave, how many may be at the same task.
const RIVALS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounds {
    /// About a second for each check.
    Quick,
    /// For the checks on which the quick rounds ran out of steps.
    Long,
}

/// For each of `wanted`, the invariants that prove it, or why it is not proved. It uses rayon's current pool.
pub fn prove(
    program: &Program,
    wanted: &BTreeSet<CheckId>,
    z3: &Z3,
    (rounds, detail, background): (Rounds, Detail, Background),
    allowance: &Allowance,
) -> BTreeMap<CheckId, Result<Vec<Invariant>, Reason>> {
    let units = Units::new(program, wanted, (detail, background), allowance);
    let tools = Tools { units: &units, z3, allowance };
    let mut portfolio = Portfolio { tools, knowledge: Knowledge::default(), open: Vec::new(), closed: BTreeMap::new() };
    // Small roots go first, as they may show at little cost that a check cannot be proved.
    let mut roots =
        Vec::from_iter(program.roots.iter().copied().filter(|&root| !units.charge_of(UnitId::root(root)).is_empty()));
    roots.sort_by_key(|&root| (units.size(root), root));
    let statements = portfolio.close_the_dear(&roots);
    portfolio.start(&roots);
    let tasks = if rounds == Rounds::Long { portfolio.open.len() } else { 0 };
    let share_for = |count: usize, few: usize| allowance.effort.0.max(1.0) * few as f64 / count as f64;
    let share = share_for(statements, FEW_STATEMENTS).min(share_for(tasks, FEW_TASKS)).clamp(LEAST_SHARE, 1.0);
    tracing::debug!(statements, tasks, share);
    let reduced = Allowance { effort: Effort(allowance.effort.0 * share), ..allowance.clone() };
    portfolio.tools.allowance = &reduced;
    for round in if rounds == Rounds::Quick { QUICK_ROUNDS } else { LONG_ROUNDS } {
        portfolio.run(round);
    }

    let Portfolio { knowledge, mut open, mut closed, .. } = portfolio;
    open.sort_by_key(|(_, reason)| *reason == Some(Reason::NotReached));
    for (task, reason) in open {
        if let Some(reason) = reason {
            closed.entry(task.check).or_insert(reason);
        }
    }
    let answer = |check| match closed.get(check) {
        Some(reason) if reason.may_be_overcome() && allowance.deadline.has_passed() => {
            Err(Reason::Deadline(allowance.deadline.limit()))
        }
        Some(reason) => Err(reason.clone()),
        None => Ok(explain(&units, &knowledge.lemmas, knowledge.used.get(check).into_iter().flatten().copied())),
    };
    wanted.iter().map(|check| (*check, answer(check))).collect()
}

struct Portfolio<'a> {
    tools: Tools<'a>,
    knowledge: Knowledge,
    /// Each task with why it is not proved so far, unless it is.
    open: Vec<(Task<'a>, Option<Reason>)>,
    /// The checks that get no more attempts.
    closed: BTreeMap<CheckId, Reason>,
}

impl Portfolio<'_> {
    /// Gives up on the checks whose roots do not fit the budget. Gives the size of the roots that are left.
    fn close_the_dear(&mut self, roots: &[FunctionId]) -> usize {
        let Tools { units, allowance, .. } = self.tools;
        let mut needs: BTreeMap<CheckId, Vec<FunctionId>> = BTreeMap::new();
        for &root in roots {
            units.charge_of(UnitId::root(root)).iter().for_each(|&check| needs.entry(check).or_default().push(root));
        }
        let size = |root: &FunctionId| units.size(*root);
        let mut needs = Vec::from_iter(needs);
        needs.sort_by_cached_key(|(_, roots)| roots.iter().map(size).sum::<usize>());
        let (mut chosen, mut left) = (BTreeSet::<FunctionId>::new(), allowance.effort.scale(MOST_STATEMENTS));
        for (check, roots) in needs {
            match left.checked_sub(roots.iter().filter(|root| !chosen.contains(*root)).map(size).sum()) {
                Some(less) => {
                    left = less;
                    chosen.extend(roots);
                }
                None => {
                    self.closed.insert(check, Reason::NotReached);
                }
            }
        }
        chosen.iter().map(size).sum()
    }

    /// Decides the checks that need no lemma, and makes the tasks that are left.
    fn start(&mut self, roots: &[FunctionId]) {
        let (tools, mut work) = (self.tools, 0);
        for wave in roots.chunks(WAVE) {
            let is_spent = work > tools.allowance.effort.scale(PATIENCE) || tools.allowance.deadline.has_passed();
            let start = |&root: &FunctionId| {
                let _span = tracing::debug_span!("root", name = tools.units.program.functions[root].name).entered();
                let mut attempt = Attempt::new(tools, &self.knowledge);
                let checks =
                    tools.units.charge_of(UnitId::root(root)).iter().filter(|check| !self.closed.contains_key(check));
                let mut task = |check| if is_spent { Err(Reason::NotReached) } else { attempt.start(root, check) };
                let tasks = Vec::from_iter(checks.map(|&check| (check, task(check))));
                (tasks, attempt.finish())
            };
            for (tasks, (knowledge, spent)) in wave.par_iter().with_max_len(1).map(start).collect::<Vec<_>>() {
                self.knowledge.merge(knowledge);
                work += spent;
                for (check, task) in tasks {
                    match task {
                        Ok(task) if task.goals.is_empty() => {}
                        Ok(task) => self.open.push((task, Some(Reason::NotReached))),
                        Err(reason) => {
                            self.closed.entry(check).or_insert(reason);
                        }
                    }
                }
            }
        }
    }

    fn run(&mut self, round: Round) {
        let (tools, count) = (self.tools, self.open.len());
        let mut queue = (0..round.len()).flat_map(|method| (0..count).map(move |task| (method, task))).peekable();
        // A method that has failed on some task of a check skips its others.
        let (mut resisted, mut idle) = (BTreeSet::new(), 0);
        while idle < tools.allowance.effort.scale(PATIENCE) && !tools.allowance.deadline.has_passed() {
            let mut wave: Vec<(usize, usize)> = Vec::new();
            while wave.len() < WAVE
                && let Some((method, index)) =
                    queue.next_if(|next| wave.iter().filter(|it| it.1 == next.1).count() < RIVALS)
            {
                let (Task { check, .. }, reason) = &self.open[index];
                if reason.is_some() && !self.closed.contains_key(check) && !resisted.contains(&(*check, method)) {
                    wave.push((method, index));
                }
            }
            if wave.is_empty() {
                return;
            }
            let attempt = |&(method, index): &(usize, usize)| {
                let (mut attempt, mut task) = (Attempt::new(tools, &self.knowledge), self.open[index].0.clone());
                let outcome = attempt.run(&mut task, round[method].0, tools.allowance.effort.scale(round[method].1));
                (outcome, task, attempt.finish())
            };
            let (outcomes, mut has_proof) = (wave.par_iter().with_max_len(1).map(attempt).collect::<Vec<_>>(), false);
            for ((method, index), (outcome, task, (knowledge, spent))) in wave.into_iter().zip(outcomes) {
                self.knowledge.merge(knowledge);
                idle += spent;
                match outcome {
                    _ if self.open[index].1.is_none() => {}
                    Ok(()) => (self.open[index].1, has_proof) = (None, true),
                    Err(reason) if reason.may_be_overcome() => {
                        resisted.insert((task.check, method));
                        self.open[index] = (task, Some(reason));
                    }
                    Err(reason) => {
                        self.closed.entry(task.check).or_insert(reason);
                    }
                }
            }
            if has_proof {
                idle = 0;
            }
        }
    }
}
