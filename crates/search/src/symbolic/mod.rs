//! Bounded symbolic search: Z3 chooses a plan's scalars and lengths so that its run goes another way (concolic
//! testing, as in DART, PLDI 2005, and SAGE, NDSS 2008).
//!
//! Take `if x ^ y == 0x5a17 && x * 3 == y { panic!() }` and the plan `f(0, 0)`. Its trace has one fork, "`x ^ y ==
//! 0x5a17` leads to an arm that no run took". Z3 solves that, and the new plan's trace has a fork for the second test,
//! which is solved together with the first. That plan fails on the interpreter.
//!
//! Seeds come from the corpus, and each plan that gets somewhere new goes back to it: the concrete search chooses calls
//! and shapes, and the solver chooses numbers.

mod frontier;
mod query;
mod tracer;

use crate::aim::Aim;
use crate::catalogue::Catalogue;
use crate::corpus::Corpus;
use crate::feedback::Observer;
use crate::generate::Generator;
use crate::plan::Plan;
use crate::run::{End, Runner};
use crate::sample::Sampler;
use aplomb_ir::{CheckId, Deadline};
use aplomb_smt::Z3;
use aplomb_work::{Allowance, Effort};
use fastrand::Rng;
use frontier::{Frontier, Lead};
use query::{Oracle, Outcome};
use rustc_hash::FxHashSet;
use tracer::{Joins, View};

/// The interpreter's fuel for a plan that the solver made.
const FUEL: u64 = 2_000_000;
/// How many seeds are traced before a turn, and after how many leads another is added.
const SEEDS: (usize, usize) = (24, 4);
/// In Z3's steps, what each fork and constraint of a trace costs; and how many of the interpreter's make one.
const TRACE_COST: usize = 40;
const RUN_STEPS_PER_STEP: usize = 10;
/// A turn ends when it has this many plans for the concrete search.
const TURN: usize = 32;

/// How long the symbolic search goes on without getting anywhere new.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// For checks that may well be safe.
    Brief,
    /// For checks that a prover believes can fail.
    Thorough,
}

/// Work is counted in Z3's steps.
struct Budget {
    /// The leads, and the work, that may be spent between two successes.
    patience: (usize, usize),
    per_query: usize,
    total: usize,
}

impl Depth {
    fn budget(self, effort: Effort) -> Budget {
        let [leads, idle, per_query, total] = match self {
            Depth::Brief => [150, 6_000_000, 3_000_000, 24_000_000],
            Depth::Thorough => [3000, 30_000_000, 12_000_000, 90_000_000],
        }
        .map(|count| effort.scale(count));
        Budget { patience: (leads, idle), per_query, total }
    }
}

pub(crate) struct Symbolic<'c> {
    catalogue: &'c Catalogue<'c>,
    oracle: Oracle<'c>,
    runner: Runner<'c>,
    rng: Rng,
    joins: Joins,
    frontier: Frontier,
    /// The members of the corpus that have been traced.
    seeds: FxHashSet<usize>,
    failed: FxHashSet<CheckId>,
    budget: Budget,
    /// Besides the solver's.
    work: usize,
    deadline: Deadline,
}

impl<'c> Symbolic<'c> {
    pub fn new(catalogue: &'c Catalogue<'c>, z3: &'c Z3, depth: Depth, allowance: &Allowance) -> Symbolic<'c> {
        let (budget, deadline) = (depth.budget(allowance.effort), allowance.deadline);
        Symbolic {
            catalogue,
            oracle: Oracle::new(z3, budget.per_query, allowance),
            runner: Runner::new(catalogue, Observer::blind(), deadline),
            rng: Rng::with_seed(0),
            joins: Joins::default(),
            frontier: Frontier::default(),
            seeds: FxHashSet::default(),
            failed: FxHashSet::default(),
            budget,
            work: 0,
            deadline,
        }
    }

    fn spent(&self) -> usize {
        self.work + self.oracle.spent()
    }

    fn is_over(&self) -> bool {
        self.spent() >= self.budget.total || self.deadline.has_passed() || self.oracle.is_broken()
    }

    /// One turn: plans that fail an open check or take a new arm. With none, it has given up.
    pub fn propose(&mut self, aim: &Aim, corpus: &Corpus) -> Vec<Plan> {
        (0..SEEDS.0).for_each(|_| self.add_seed(aim, corpus));
        let (mut found, mut leads, mut last_success) = (Vec::new(), 0, 0);
        let mut spent_at_success = self.spent();
        while leads - last_success < self.budget.patience.0 && found.len() < TURN {
            if self.is_over() || self.spent() - spent_at_success >= self.budget.patience.1 {
                break;
            }
            leads += 1;
            if leads % SEEDS.1 == 0 {
                self.add_seed(aim, corpus);
            }
            let is_open = |check| aim.is_open(check) && !self.failed.contains(&check);
            let Some(lead) = self.frontier.next(self.catalogue.program, is_open, &mut self.rng) else { continue };
            if let Some(plan) = self.follow(&lead, aim, corpus) {
                found.push(plan);
                (last_success, spent_at_success) = (leads, self.spent());
            }
            if self.failed.iter().filter(|&&check| aim.is_open(check)).count() == aim.open_checks() {
                break;
            }
        }
        let (seeds, queries) = (self.seeds.len(), self.oracle.queries);
        tracing::debug!(
            leads,
            found = found.len(),
            seeds,
            queries,
            spent = self.spent(),
            "the symbolic search took a turn"
        );
        found
    }

    /// One that cannot be drawn in a few tries is not worth a trace.
    fn add_seed(&mut self, aim: &Aim, corpus: &Corpus) {
        let is_aimed = |plan: &Plan| plan.last_callable().is_some_and(|callable| aim.is_target[callable]);
        let mut draws = (0..16).filter_map(|_| corpus.draw(&mut self.rng));
        let member = draws.find(|&member| is_aimed(&corpus.members[member].plan) && self.seeds.insert(member));
        if let Some(member) = member.filter(|_| !self.is_over()) {
            let mut plan = corpus.members[member].plan.clone();
            query::spell_out_short_repetitions(&mut plan);
            self.add_traces(&plan, aim);
        }
    }

    /// The plan that `lead` gives, if it gets somewhere new.
    fn follow(&mut self, lead: &Lead, aim: &Aim, corpus: &Corpus) -> Option<Plan> {
        let mut plan = match self.oracle.solve(self.catalogue, lead) {
            Outcome::Solved(plan) => plan,

            Outcome::Hopeless => {
                self.frontier.discourage(lead.fork().goal);
                return None;
            }
            Outcome::Blocked => return None,
        };
        let dictionary = &aim.dictionaries[plan.last_callable()?];
        let sampler = Sampler { rng: &mut self.rng, dictionary, outputs: &corpus.outputs, is_lavish: false };
        let mut generator = Generator::new(self.catalogue, sampler);
        let report = self.runner.run(&mut plan, FUEL, &mut |ty| {
            generator.isolate();
            generator.value(ty)
        });
        self.work += report.spent as usize / RUN_STEPS_PER_STEP;
        tracing::trace!(goal = ?lead.fork().goal, end = ?report.end, "a lead was followed");
        let fails = matches!(report.end, End::Failed(Some(check)) if aim.is_open(check) && self.failed.insert(check));
        let takes_new_arm = self.add_traces(&plan, aim);
        (fails || takes_new_arm).then_some(plan)
    }

    /// Whether the plan takes an arm that no traced run has taken.
    fn add_traces(&mut self, plan: &Plan, aim: &Aim) -> bool {
        let [paths, data] =
            [View::Paths, View::Data].map(|view| tracer::trace(self.catalogue, plan, view, &mut self.joins));
        self.work += TRACE_COST * [&paths, &data].iter().map(|it| it.forks.len() + it.constraints.len()).sum::<usize>();
        let takes_new_arm = self.frontier.add(plan, paths, aim);
        self.frontier.add(plan, data, aim) || takes_new_arm
    }
}
