//! One strand of the search: it tries plans against a corpus that stays fixed for a round.

use crate::aim::Aim;
use crate::catalogue::Catalogue;
use crate::corpus::{Candidate, Corpus, Merit};
use crate::dictionary::{Dictionary, bytes_of};
use crate::feedback::{Hint, Observer};
use crate::generate::Generator;
use crate::mutate::Mutator;
use crate::plan::Plan;
use crate::run::{BURST, End, Report, Runner};
use crate::sample::Sampler;
use aplomb_interp::Stuck;
use aplomb_ir::{CheckId, Deadline, Value};
use fastrand::Rng;
use rustc_hash::FxHashMap;

/// The fuel of a new plan, and the least that a mutant gets.
const USUAL_FUEL: u64 = 30_000;
const MUTANT_FUEL: u64 = 8_000;
/// The bounds on the fuel of a second try.
const AMPLE_FUEL: (u64, u64) = (300_000, 8_000_000);
/// One part in this many of the work goes to long inputs and long runs, which would otherwise take nearly all of it.
const LAVISH_PART: u64 = 4;
/// The fuel of a call that takes nothing, such as that of `main`: there is only that one run.
const ONLY_RUN_FUEL: u64 = 200_000_000;
/// What a mutant costs that is not run.
const REJECTION_COST: u64 = 40;
const MAX_OUTPUT_BYTES: usize = 128;

/// What all workers read during a round.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a> {
    pub catalogue: &'a Catalogue<'a>,
    pub aim: &'a Aim,
    pub corpus: &'a Corpus,
    pub everything: &'a Dictionary,
    pub deadline: Deadline,
}

/// What one worker found in a round.
#[derive(Default)]
pub(crate) struct Harvest {
    pub candidates: Vec<Candidate>,
    pub failures: FxHashMap<CheckId, (Plan, u64)>,
    /// How much was spent on which member of the corpus.
    pub work_on: Vec<(usize, u64)>,
    pub work: u64,
    pub runs: u64,
    pub obstacles: FxHashMap<Stuck, u64>,
}

pub(crate) struct Worker<'c> {
    runner: Runner<'c>,
    rng: Rng,
    /// The merits that this round's candidates have raised.
    raised: FxHashMap<u32, Merit>,
    harvest: Harvest,
    work: u64,
    /// Whether the current burst may make long inputs and long runs.
    is_lavish: bool,
    lavish_work: u64,
}

impl<'c> Worker<'c> {
    pub fn new(catalogue: &'c Catalogue<'c>, seed: u64, deadline: Deadline) -> Worker<'c> {
        let (runner, rng) = (Runner::new(catalogue, Observer::new(), deadline), Rng::with_seed(seed));
        let (raised, harvest) = Default::default();
        Worker { runner, rng, raised, harvest, work: 0, is_lavish: false, lavish_work: 0 }
    }

    /// Runs each of `proposals` and calls each of `callables`, then searches until it has done that much `work`.
    pub fn round<'p>(
        &mut self,
        shared: Shared,
        proposals: impl Iterator<Item = &'p Plan>,
        callables: impl Iterator<Item = usize>,
        work: u64,
    ) -> Harvest {
        self.raised.clear();
        let start = self.work;
        for plan in proposals {
            self.attempt(shared, plan.clone(), AMPLE_FUEL.1);
        }
        for callable in callables.take_while(|_| !shared.deadline.has_passed()) {
            let is_only_run = shared.catalogue.signatures[callable].inputs.is_empty();
            self.call_afresh(shared, callable, if is_only_run { ONLY_RUN_FUEL } else { USUAL_FUEL });
        }
        while self.work - start < work && !shared.deadline.has_passed() {
            let before = self.work;
            self.is_lavish = self.lavish_work < self.work / LAVISH_PART;
            self.burst(shared);
            self.lavish_work += if self.is_lavish { self.work - before } else { 0 };
        }
        Harvest { work: self.work - start, ..std::mem::take(&mut self.harvest) }
    }

    fn burst(&mut self, shared: Shared) {
        let draws = (0..if self.is_lavish { 3 } else { 1 }).filter_map(|_| shared.corpus.draw(&mut self.rng));
        let costliest = draws.max_by_key(|&member| shared.corpus.members[member].cost.whole);
        if let Some(member) = costliest.filter(|_| self.rng.u32(..4) > 0) {
            return self.mutate_member(shared, member);
        }
        let end = self.work + BURST / 2;
        while self.work < end {
            let target = self.target(shared);
            self.call_afresh(shared, target, USUAL_FUEL);
        }
    }

    fn target(&mut self, shared: Shared) -> usize {
        let two = [(); 2].map(|()| shared.aim.targets[self.rng.usize(..shared.aim.targets.len())]);
        if shared.aim.shares[two[0]] < shared.aim.shares[two[1]] { two[1] } else { two[0] }
    }

    /// With the constants of one of `callables`, or at times with those of the whole package.
    fn generator<'a>(rng: &'a mut Rng, shared: Shared<'a>, callable: Option<usize>, is_lavish: bool) -> Generator<'a> {
        let own = callable.filter(|_| rng.u32(..5) > 0).map(|callable| &shared.aim.dictionaries[callable]);
        let (dictionary, outputs) = (own.unwrap_or(shared.everything), &shared.corpus.outputs);
        Generator::new(shared.catalogue, Sampler { rng, dictionary, outputs, is_lavish })
    }

    fn call_afresh(&mut self, shared: Shared, callable: usize, fuel: u64) {
        self.work += REJECTION_COST;
        let mut generator = Worker::generator(&mut self.rng, shared, Some(callable), self.is_lavish);
        let mut plan = Plan::default();
        if generator.move_to(&plan, 0).and_then(|()| generator.call_step(callable, None)).is_some() {
            plan.steps = generator.steps;
            self.attempt(shared, plan, fuel);
        }
    }

    /// Goes on from a mutant as soon as it is better at something, to climb several steps in one round.
    fn mutate_member(&mut self, shared: Shared, member: usize) {
        let start = self.work;
        let (mut parent, mut cost) = (shared.corpus.members[member].plan.clone(), shared.corpus.members[member].cost);
        let mut hints = self.hints(shared, &mut parent, cost.whole);
        let mut first = if self.rng.u32(..4) > 0 { self.runner.saved_steps(&parent) } else { 0 };
        let end = self.work + cost.burst();
        while self.work < end {
            self.work += REJECTION_COST;
            let Some(mutant) = self.mutant(shared, &parent, first, &hints) else { continue };
            if self.attempt(shared, mutant, (3 * cost.whole).clamp(MUTANT_FUEL, AMPLE_FUEL.1))
                && let Some(better) = self.harvest.candidates.last().filter(|better| better.cost.whole < 2 * cost.whole)
            {
                (parent, cost) = (better.plan.clone(), better.cost);
                hints = self.hints(shared, &mut parent, cost.whole);
                first = first.min(self.runner.saved_steps(&parent));
            }
        }
        self.harvest.work_on.push((member, self.work - start));
    }

    fn mutant(&mut self, shared: Shared, parent: &Plan, first: usize, hints: &[Hint]) -> Option<Plan> {
        let donor = shared.corpus.draw(&mut self.rng).map_or(parent, |donor| &shared.corpus.members[donor].plan);
        let (target, changes) = (self.target(shared), [1, 1, 1, 1, 2, 2, 3, 5][self.rng.usize(..8)]);
        let some_call = parent.steps[self.rng.usize(first..parent.steps.len())].callable();
        let generator = &mut Worker::generator(&mut self.rng, shared, some_call, self.is_lavish);
        let mut mutator = Mutator { generator, first, hints, donor, target, is_target: &shared.aim.is_target };
        let mut mutant = parent.clone();
        for _ in 0..changes {
            // Many changes do not apply to a given plan, which should not make several changes rare.
            mutant = (0..3).find_map(|_| {
                let mut changed = mutant.clone();
                mutator.mutate(&mut changed).map(|()| changed)
            })?;
        }
        (mutant != *parent).then_some(mutant)
    }

    /// Those that no run has met, and those at open checks, come several times, to be drawn more often.
    fn hints(&mut self, shared: Shared, plan: &mut Plan, cost: u64) -> Vec<Hint> {
        self.runner.observer.ask_for_hints();
        self.work += 2 * self.runner.run(plan, cost, &mut |_| None).spent;
        let score = |feature| self.raised.get(&feature).copied().unwrap_or(shared.corpus.merit(feature)).score();
        let hints = self.runner.observer.take_hints();
        let at_open_sites = hints.iter().filter(|hint| shared.aim.is_open_site(hint.site)).count();
        let boost = (hints.len() / at_open_sites.max(1)).min(16);
        let copies = |hint: &Hint| {
            (if hint.is_unmet(score) { 4 } else { 1 }) * if shared.aim.is_open_site(hint.site) { boost } else { 1 }
        };
        hints.iter().flat_map(|hint| std::iter::repeat_n(*hint, copies(hint))).collect()
    }

    fn run(&mut self, shared: Shared, plan: &mut Plan, fuel: u64) -> Report {
        let mut generator = Worker::generator(&mut self.rng, shared, plan.last_callable(), self.is_lavish);
        let report = self.runner.run(plan, fuel, &mut |ty| {
            generator.isolate();
            generator.value(ty)
        });
        self.work += report.spent;
        self.harvest.runs += 1;
        report
    }

    /// Whether the plan has become the last of the candidates.
    fn attempt(&mut self, shared: Shared, mut plan: Plan, fuel: u64) -> bool {
        if !shared.catalogue.allows(&plan) {
            return false;
        }
        let mut report = self.run(shared, &mut plan, fuel);
        if report.end == End::Stuck(Stuck::OutOfFuel) && self.is_lavish {
            let ample = ((self.work / 2) >> self.rng.u32(..6)).clamp(AMPLE_FUEL.0, AMPLE_FUEL.1);
            if ample > fuel {
                report = self.run(shared, &mut plan, ample);
            }
        }
        plan.steps.truncate(report.steps);
        match &report.end {
            End::Failed(Some(check)) if shared.aim.is_open(*check) => {
                if self.harvest.failures.get(check).is_none_or(|known| report.cost.whole < known.1) {
                    self.harvest.failures.insert(*check, (plan.clone(), report.cost.whole));
                }
            }
            End::Stuck(stuck) => {
                *self.harvest.obstacles.entry(stuck.clone()).or_default() += 1;
                if matches!(stuck, Stuck::OutOfFuel | Stuck::OutOfTime | Stuck::OutOfMemory) {
                    return false;
                }
            }
            End::Failed(_) | End::Returned => {}
        }
        self.consider(shared, plan, &report)
    }

    fn consider(&mut self, shared: Shared, plan: Plan, report: &Report) -> bool {
        let returned = report.end == End::Returned;
        let cheapness = Merit::cheapness(report.cost.whole, returned);
        let mut features = Vec::new();
        for feature in self.runner.observer.features() {
            let merit = Merit::new(feature.score, cheapness);
            if merit > shared.corpus.merit(feature.id) && self.raised.get(&feature.id).is_none_or(|&best| merit > best)
            {
                self.raised.insert(feature.id, merit);
                features.push((feature, merit));
            }
        }
        if features.is_empty() || plan.last_callable().is_none() {
            return false;
        }
        let output = plan.steps.last().filter(|_| returned).and_then(|last| text_in(&self.runner.value_of(last)?));
        self.harvest.candidates.push(Candidate { plan, cost: report.cost, features, output });
        true
    }
}

/// The first short sequence of bytes in a value.
fn text_in(value: &Value) -> Option<Vec<u8>> {
    match value {
        Value::Sequence(items) if (2..=MAX_OUTPUT_BYTES).contains(&items.len()) => bytes_of(items),
        Value::Record { fields, .. } => fields.iter().find_map(text_in),
        Value::Pointer(inner) => text_in(inner),
        _ => None,
    }
}
