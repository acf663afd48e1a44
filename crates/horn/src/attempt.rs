//! One try at showing that no run from a root fails at a check. It depends only on what was known when it began.

use crate::lemmas::Lemmas;
use crate::rules::Rule;
use crate::slice::{Signature, Slice, Width, slice};
use crate::spacer::{Options, Query};
use crate::unit::Predicate;
use crate::units::Units;
use crate::{Reason, direct, guess};
use aplomb_ir::{CheckId, FunctionId};
use aplomb_smt::{Answer, Error, Limits, Script, Solver, Z3};
use aplomb_work::Allowance;
use std::collections::{BTreeMap, BTreeSet};

/// In Z3's steps: for one query without induction, and for confirming a solution.
const DIRECT_STEPS: usize = 1_500_000;
const CONFIRM_STEPS: usize = 12_000_000;
/// How many rounds of a loop or a recursion Spacer may unfold. Past this it is nearly always on its way to a distant failure,
/// and each step takes ever longer.
const MOST_LEVELS: usize = 24;
/// With more predicates than this, Z3 must not inline them. Its solution would be huge, and full of quantifiers.
const MOST_INLINED_PREDICATES: usize = 24;
const NO_INLINING: Options = &[("fp.xform.inline_linear", "false"), ("fp.xform.inline_eager", "false")];
/// About what each fact and argument of a slice costs before a solver has done anything with it.
const STEPS_PER_FACT: usize = 40;
/// Over all the predicates of a whole slice. About a larger one nothing is guessed.
const MOST_GUESSED_ARGUMENTS: usize = 40;

#[derive(Clone, Copy, Debug)]
pub enum Method {
    Guess,
    Spacer(Width, Options),
}

#[derive(Clone)]
pub struct Task<'a> {
    pub root: FunctionId,
    pub check: CheckId,
    /// The ways to fail that are not ruled out yet.
    pub goals: Vec<Rule<'a>>,
}

/// What attempts pass on to later ones.
#[derive(Clone, Default)]
pub struct Knowledge {
    pub lemmas: Lemmas,
    /// The predicates that the proofs of each check rest on.
    pub used: BTreeMap<CheckId, BTreeSet<Predicate>>,
    /// The slices about which lemmas have been guessed.
    guessed: BTreeSet<BTreeMap<Predicate, Signature>>,
}

impl Knowledge {
    pub fn merge(&mut self, other: Knowledge) {
        self.lemmas.merge(other.lemmas);
        self.guessed.extend(other.guessed);
        for (check, predicates) in other.used {
            self.used.entry(check).or_default().extend(predicates);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Tools<'a> {
    pub units: &'a Units<'a>,
    pub z3: &'a Z3,
    pub allowance: &'a Allowance,
}

pub struct Attempt<'a> {
    tools: Tools<'a>,
    pub knowledge: Knowledge,
    /// For the plain queries, which bring their own limits.
    solver: Option<Solver>,
    /// By the solvers that have ended.
    spent: usize,
}

impl<'a> Attempt<'a> {
    pub fn new(tools: Tools<'a>, knowledge: &Knowledge) -> Attempt<'a> {
        Attempt { tools, knowledge: knowledge.clone(), solver: None, spent: 0 }
    }

    /// Gives the work of all its solvers.
    pub fn finish(mut self) -> (Knowledge, usize) {
        self.end_solver();
        (self.knowledge, self.spent)
    }

    fn end_solver(&mut self) {
        self.spent += self.solver.take().map_or(0, |solver| solver.spent());
    }

    /// Runs `work` with the plain solver, which is replaced if it fails.
    fn plainly<T>(&mut self, work: impl FnOnce(&mut Solver, &mut Lemmas) -> Result<T, Error>) -> Result<T, Error> {
        let Tools { z3, allowance, .. } = self.tools;
        let solver = match &mut self.solver {
            Some(solver) => solver,
            none => none.insert(z3.start("direct", Script::default(), &[], &Limits::new(allowance, usize::MAX))?),
        };
        work(solver, &mut self.knowledge.lemmas).inspect_err(|_| self.end_solver())
    }

    fn may_fail(&self, task: &Task) -> Reason {
        Reason::MayFail(self.tools.units.program.functions[task.root].name.clone())
    }

    /// What is left of a check after the queries that need no lemma.
    pub fn start(&mut self, root: FunctionId, check: CheckId) -> Result<Task<'a>, Reason> {
        let mut task = Task { root, check, goals: self.tools.units.goals(root, check)? };
        task.goals.sort_by_key(|goal| std::cmp::Reverse(goal.atoms.len()));
        self.rule_out(&mut task)?;
        Ok(task)
    }

    /// Takes goals off the end for as long as the lemmas so far rule them out.
    fn rule_out(&mut self, task: &mut Task) -> Result<(), Reason> {
        let steps = self.tools.allowance.effort.scale(DIRECT_STEPS);
        while let Some(goal) = task.goals.last() {
            match self.plainly(|solver, lemmas| direct::refute(solver, goal, lemmas, steps))? {
                Answer::Unsat => self.rests_on(task.check, goal.atoms.iter().map(|atom| atom.predicate)),
                Answer::Sat if goal.atoms.is_empty() => return Err(self.may_fail(task)),
                Answer::Sat | Answer::Unknown(_) => break,
            }
            task.goals.pop();
        }
        Ok(())
    }

    fn rests_on(&mut self, check: CheckId, predicates: impl Iterator<Item = Predicate>) {
        self.knowledge.used.entry(check).or_default().extend(predicates);
    }

    /// Proves the task, or leaves in it the goals that are still open.
    pub fn run(&mut self, task: &mut Task<'a>, method: Method, steps: usize) -> Result<(), Reason> {
        let _span = tracing::debug_span!("attempt", check = ?task.check, ?method).entered();
        let outcome = match method {
            Method::Guess => self.guess(task, steps),
            Method::Spacer(width, options) => self.solve(task, width, options, steps),
        };
        tracing::debug!(?outcome, spent = self.spent + self.solver.as_ref().map_or(0, Solver::spent));
        outcome.map_err(|reason| if reason == Reason::Solver(Error::Steps) { Reason::Budget } else { reason })
    }

    fn slice(&mut self, task: &Task<'a>, width: Width, steps: usize) -> Result<Slice<'a>, Reason> {
        let found = slice(self.tools.units, &task.goals, task.check, width, steps / STEPS_PER_FACT);
        if found.as_ref().is_err_and(|reason| *reason == Reason::Budget) {
            self.spent += steps / 4;
        }
        found
    }

    fn guess(&mut self, task: &mut Task<'a>, steps: usize) -> Result<(), Reason> {
        for width in [Width::Narrow, Width::Whole] {
            let slice = self.slice(task, width, steps)?;
            let arguments: usize = slice.predicates.values().map(Signature::len).sum();
            let is_worthwhile = width == Width::Narrow || arguments <= MOST_GUESSED_ARGUMENTS;
            let mut is_spent = false;
            if is_worthwhile && self.knowledge.guessed.insert(slice.predicates.clone()) {
                is_spent = self.plainly(|solver, lemmas| {
                    let end = solver.spent() + steps;
                    guess::add_lemmas(solver, &slice, lemmas, end).map(|()| solver.spent() >= end)
                })?;
            }
            self.rule_out(task)?;
            if task.goals.is_empty() || is_spent {
                break;
            }
        }
        if task.goals.is_empty() { Ok(()) } else { Err(Reason::Budget) }
    }

    fn solve(&mut self, task: &Task<'a>, width: Width, options: Options, steps: usize) -> Result<(), Reason> {
        let Tools { z3, allowance, .. } = self.tools;
        let slice = self.slice(task, width, steps)?;
        let query = Query::new(&slice, &self.knowledge.lemmas);
        let levels = allowance.effort.scale(MOST_LEVELS).max(MOST_LEVELS).to_string();
        let inlining = if slice.predicates.len() > MOST_INLINED_PREDICATES { NO_INLINING } else { &[] };
        let settings = [options, inlining, &[("fp.spacer.max_level", levels.as_str())]].concat();
        let mut solver = z3.start("horn", Script::horn(), &settings, &Limits::new(allowance, steps))?;
        let (solution, spent) = (query.solve(&mut solver, steps), solver.spent());
        drop(solver);
        // What was too long to send has taken as long to write, and what went too deep as long as all its steps.
        self.spent += if solution == Err(Reason::Budget) { steps } else { spent };
        let solution = match solution? {
            Some(solution) => solution,
            None if width == Width::Whole || slice.is_whole => return Err(self.may_fail(task)),
            None => return self.solve(task, Width::Whole, options, steps.saturating_sub(spent)),
        };
        let limits = Limits::new(allowance, allowance.effort.scale(CONFIRM_STEPS));
        let mut solver = z3.start("confirm", Script::default(), &[], &limits)?;
        let confirmed = query.confirm(&solution, &mut solver);
        self.spent += solver.spent();
        confirmed?;
        solution.iter().for_each(|(&predicate, formula)| self.knowledge.lemmas.add(predicate, formula));
        self.rests_on(task.check, solution.into_keys());
        Ok(())
    }
}
