//! One strand of compiled search: it makes tasks for its driver, from a pool that stays fixed for a round.

use super::driver::{AMPLE_FUEL, Driver};
use super::encode::{Encoded, encode};
use super::glue::Glue;
use super::pool::{Account, Member, Pool};
use super::proximity::Proximity;
use crate::aim::Aim;
use crate::catalogue::Catalogue;
use crate::feedback::Observer;
use crate::generate::Generator;
use crate::mutate::Mutator;
use crate::plan::Plan;
use crate::run::Runner;
use crate::sample::Sampler;
use aplomb_fuzz::wire::{Reply, Request, Run, Task};
use aplomb_ir::Deadline;
use fastrand::Rng;

/// The least fuel of a run. A death costs about as much.
const USUAL_FUEL: u64 = 250_000;
/// The guess at the cost of a plan that has never run.
const USUAL_COST: u64 = 2_000;
/// How many runs the driver makes of a member with text or bytes, of any other, and of a plan with new calls.
const RUNS_IF_OPEN: u64 = 400;
const RUNS_IF_CLOSED: u64 = 60;
const RUNS_IF_NEW: u64 = 12;
const MAX_TASK_WORK: u64 = 3_000_000;
/// How many plans with other calls are made from a member in a row.
const MUTANTS: usize = 5;
/// In a driver's units, what we spend: on a task, on a plan and each of its parts, and on a step of the interpreter.
const TASK_COST: u64 = 12_000;
const PLAN_COST: u64 = 1_000;
const PART_COST: u64 = 40;
const STEP_COST: u64 = 6;
/// The interpreter's fuel to see where a member goes.
const ROUTE_FUEL: u64 = 20_000;
const MAX_HINTS: usize = 24;
/// How many seeds are tried whole in the first plan for a target, and in a later one.
const FIRST_TRIALS: usize = 200;
const LATER_TRIALS: usize = 12;

/// What all workers read during a round.
#[derive(Clone, Copy)]
pub(super) struct Shared<'a> {
    pub catalogue: &'a Catalogue<'a>,
    pub glue: &'a Glue,
    pub aim: &'a Aim,
    pub proximity: &'a Proximity,
    pub pool: &'a Pool,
    pub seeds: &'a [Vec<u8>],
    pub deadline: Deadline,
}

/// What is done once, before the search proper.
pub(super) enum Chore<'a> {
    Adopt(&'a Plan),
    Call(usize),
}

/// What one worker found in a round.
#[derive(Default)]
pub(super) struct Finds {
    pub members: Vec<Member>,
    /// Each with its signature and its cost.
    pub panics: Vec<(Plan, u64, u64)>,
    /// Each with whether it led to a new edge.
    pub charges: Vec<(Account, u64, bool)>,
    /// The last calls of the plans that waited for ever.
    pub stalled: Vec<usize>,
    pub work: u64,
    pub runs: u64,
    pub deaths: u64,
}

pub(super) struct Worker<'c> {
    pub driver: Driver,
    runner: Runner<'c>,
    rng: Rng,
    finds: Finds,
    has_gained: bool,
}

impl<'c> Worker<'c> {
    pub fn new(catalogue: &'c Catalogue<'c>, driver: Driver, seed: u64, deadline: Deadline) -> Worker<'c> {
        let runner = Runner::new(catalogue, Observer::new(), deadline);
        Worker { driver, runner, rng: Rng::with_seed(seed), finds: Finds::default(), has_gained: false }
    }

    /// Does its chores, then searches until it has done that much `work`.
    pub fn round<'a>(&mut self, shared: Shared, chores: impl Iterator<Item = &'a Chore<'a>>, work: u64) -> Finds {
        for chore in chores.take_while(|_| !shared.deadline.has_passed()) {
            match *chore {
                Chore::Adopt(plan) => self.try_plan(shared, plan.clone(), 0, 0),
                Chore::Call(target) => self.call_afresh(shared, target, FIRST_TRIALS),
            }
        }
        while self.finds.work < work && !self.driver.is_broken && !shared.deadline.has_passed() {
            let start = self.finds.work;
            self.has_gained = false;
            self.finds.work += PLAN_COST;
            let Some(account) = self.act(shared) else { break };
            self.finds.charges.push((account, self.finds.work - start, self.has_gained));
        }
        std::mem::take(&mut self.finds)
    }

    fn act(&mut self, shared: Shared) -> Option<Account> {
        let target = shared.pool.targets.draw(&mut self.rng)?;
        let Some(index) = shared.pool.by_weight.draw(&mut self.rng).filter(|_| self.rng.u32(..5) > 0) else {
            self.call_afresh(shared, target, LATER_TRIALS);
            return Some(Account::Target(target));
        };
        let member = &shared.pool.members[index];
        if self.rng.u32(..6) < if member.has_open_leaf() { 4 } else { 2 } {
            let runs = if member.has_open_leaf() { RUNS_IF_OPEN } else { RUNS_IF_CLOSED };
            let trials = if self.rng.u32(..4) == 0 { LATER_TRIALS } else { 0 };
            self.explore(shared, &member.encoded, member.cost, runs, trials);
        } else {
            for _ in 0..MUTANTS {
                self.finds.work += PLAN_COST + PART_COST * member.encoded.plan.size() as u64;
                if let Some(mutant) = self.mutant(shared, member, target) {
                    self.try_plan(shared, mutant, RUNS_IF_NEW, 0);
                }
            }
        }
        Some(Account::Member(index))
    }

    fn generator<'a>(rng: &'a mut Rng, shared: Shared<'a>, callable: usize) -> Generator<'a> {
        let dictionary = &shared.aim.dictionaries[callable];
        let is_lavish = rng.u32(..8) == 0;
        Generator::new(
            shared.catalogue,
            Sampler { rng, dictionary, outputs: &shared.catalogue.program.api.examples, is_lavish },
        )
    }

    fn call_afresh(&mut self, shared: Shared, target: usize, trials: usize) {
        let mut generator = Worker::generator(&mut self.rng, shared, target);
        if generator.move_to(&Plan::default(), 0).and_then(|()| generator.call_step(target, None)).is_some() {
            let plan = Plan { steps: generator.steps, choices: Vec::new() };
            self.try_plan(shared, plan, 2 * RUNS_IF_NEW, trials);
        }
    }

    fn mutant(&mut self, shared: Shared, member: &Member, target: usize) -> Option<Plan> {
        let parent = &member.encoded.plan;
        let donor = &shared.pool.members[shared.pool.by_weight.draw(&mut self.rng)?].encoded.plan;
        let generator = &mut Worker::generator(&mut self.rng, shared, parent.last_callable()?);
        let (hints, is_target) = (&member.hints, &shared.aim.is_target);
        let mut mutator = Mutator { generator, first: 0, hints, donor, target, is_target };
        let mutant = (0..3).find_map(|_| {
            let mut mutant = parent.clone();
            mutator.mutate(&mut mutant).map(|()| mutant)
        });
        mutant.filter(|mutant| mutant != parent)
    }

    fn try_plan(&mut self, shared: Shared, plan: Plan, runs: u64, trials: usize) {
        if let Some(encoded) = encode(shared.catalogue, shared.glue, plan) {
            self.explore(shared, &encoded, USUAL_COST, runs, trials);
        }
    }

    /// Has the driver run the plan, about so many `runs` of its mutants, and so many `trials` of seeds.
    fn explore(&mut self, shared: Shared, encoded: &Encoded, cost: u64, runs: u64, trials: usize) {
        let calls = Vec::from_iter(encoded.plan.steps.iter().filter_map(|step| step.callable()));
        let Some(&last_call) = calls.last() else { return };
        if calls.iter().any(|call| shared.pool.is_banned(*call) || self.finds.stalled.contains(call)) {
            return;
        }
        // A static may take long to initialise.
        let fuel = match self.rng.u32(..200) {
            _ if trials == FIRST_TRIALS => AMPLE_FUEL,
            0 => AMPLE_FUEL,
            1..8 => AMPLE_FUEL / 8,
            _ => USUAL_FUEL,
        };
        let mut task = Task {
            code: encoded.code.clone(),
            leaves: encoded.leaves.clone(),
            fuel: (fuel + 4 * cost).min(AMPLE_FUEL),
            work: (runs * (cost + 200)).min(MAX_TASK_WORK),
            seed: self.rng.u64(..),
            ..Task::default()
        };
        if encoded.leaves.iter().any(|leaf| leaf.kind.is_open()) {
            let some_call = if self.rng.bool() { last_call } else { calls[self.rng.usize(..calls.len())] };
            task.tokens = self.tokens(shared, some_call, 4 + runs as usize / 10);
            task.donors = self.donors(shared, last_call, 1 + runs as usize / 50);
            task.trials = self.trials(shared, trials);
        }
        let seed = task.seed;
        self.finds.work += TASK_COST;
        for reply in self.driver.ask(&Request::Explore(task)) {
            match reply {
                Reply::Covered { run, features, new_edges } => {
                    self.has_gained |= new_edges > 0;
                    self.add_member(shared, encoded, &run, features, new_edges > 0);
                }
                Reply::Panicked { run, signature, .. } => {
                    let plan = encoded.plan_of(shared.catalogue, &run);
                    self.finds.panics.extend(plan.map(|plan| (plan, signature, run.cost)));
                }
                Reply::Done { work, runs, deaths, has_stalled } => {
                    let name =
                        |&call| &shared.catalogue.program.functions[shared.catalogue.callable(call).function].name;
                    tracing::trace!(seed, calls = ?Vec::from_iter(calls.iter().map(name)), work, runs, deaths, has_stalled, "a task is done");
                    self.finds.work += work;
                    self.finds.runs += runs;
                    self.finds.deaths += deaths;
                    if has_stalled {
                        self.finds.stalled.push(last_call);
                    }
                }
            }
        }
    }

    /// Some of the constants of what the callable reaches.
    fn tokens(&mut self, shared: Shared, callable: usize, count: usize) -> Vec<Vec<u8>> {
        let (dictionary, rng) = (&shared.aim.dictionaries[callable], &mut self.rng);
        let token = |_| match rng.u32(..8) {
            0..4 => rng.choice(&dictionary.tokens[..dictionary.short_tokens]).cloned(),
            4 => rng.choice(&dictionary.tokens).cloned(),
            _ => rng.choice(&dictionary.characters).map(|character| character.to_string().into_bytes()),
        };
        (0..count).filter_map(token).collect()
    }

    /// Seeds, and the inputs of other members, mostly for the same call.
    fn donors(&mut self, shared: Shared, callable: usize, count: usize) -> Vec<Vec<u8>> {
        let (pool, rng) = (shared.pool, &mut self.rng);
        let donor = |_| {
            let member = match rng.u32(..5) {
                0 => return rng.choice(shared.seeds).cloned(),
                1 | 2 => pool.by_weight.draw(rng)?,
                _ => *rng.choice(&pool.relatives[callable])?,
            };
            Some(rng.choice(Vec::from_iter(pool.members[member].open_leaves()))?.bytes.clone())
        };
        (0..count).filter_map(donor).collect()
    }

    fn trials(&mut self, shared: Shared, count: usize) -> Vec<Vec<u8>> {
        if count >= shared.seeds.len() {
            return shared.seeds.to_vec();
        }
        (0..count).filter_map(|_| self.rng.choice(shared.seeds).cloned()).collect()
    }

    fn add_member(&mut self, shared: Shared, parent: &Encoded, run: &Run, features: Vec<u32>, has_new_edge: bool) {
        let plan = parent.plan_of(shared.catalogue, run);
        let Some(mut encoded) = plan.and_then(|plan| encode(shared.catalogue, shared.glue, plan)) else { return };
        let (mut route, mut hints) = Default::default();
        if has_new_edge {
            self.runner.observer.ask_for_hints();
            self.finds.work += STEP_COST * self.runner.run(&mut encoded.plan, ROUTE_FUEL, &mut |_| None).spent;
            route = shared.proximity.route(shared.aim, self.runner.observer.features().filter_map(|it| it.site));
            let all = self.runner.observer.take_hints().into_iter();
            hints = self.rng.choose_multiple(all.filter(|hint| shared.aim.is_open_site(hint.site)), MAX_HINTS);
        }
        self.finds.work += PART_COST * encoded.plan.size() as u64;
        self.finds.members.push(Member { encoded, cost: run.cost, features, route, hints });
    }
}
