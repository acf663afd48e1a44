//! From a driver's panics to counterexamples: which check each fails, and its smallest plan.
//!
//! The interpreter is asked first, since it knows the check exactly. Where it is stuck or disagrees, the backtrace decides.

use super::driver::{AMPLE_FUEL, Driver};
use super::encode::encode;
use super::glue::Glue;
use super::{Host, Quest};
use crate::catalogue::Catalogue;
use crate::feedback::Observer;
use crate::plan::Plan;
use crate::run::{End, Runner};
use crate::shrink::{self, Shrunk, Trial};
use crate::{Counterexample, counterexample};
use aplomb_ir::{CheckId, Deadline};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// Beyond this many of the interpreter's steps, a plan shrinks faster in a driver.
const INTERPRETER_FUEL: u64 = 100_000;
/// In those steps, what a message to a driver costs, and how many edges cost one.
const MESSAGE_COST: u64 = 1_200;
const EDGES_PER_STEP: u64 = 6;

struct Failing {
    plan: Plan,
    /// In the interpreter's steps.
    cost: u64,
    /// Present if only a driver has seen it fail.
    signature: Option<u64>,
}

pub(super) struct Triage<'a> {
    catalogue: &'a Catalogue<'a>,
    glue: &'a Glue,
    quest: &'a Quest,
    host: &'a dyn Host,
    /// It alone makes backtraces, for which a process first reads much debug information.
    driver: Driver,
    runner: Runner<'a>,
    signatures: FxHashSet<u64>,
    failures: BTreeMap<CheckId, Failing>,
    deadline: Deadline,
}

impl<'a> Triage<'a> {
    pub fn new(
        catalogue: &'a Catalogue<'a>,
        glue: &'a Glue,
        quest: &'a Quest,
        host: &'a dyn Host,
        driver: Driver,
        deadline: Deadline,
    ) -> Triage<'a> {
        let (runner, (signatures, failures)) =
            (Runner::new(catalogue, Observer::blind(), deadline), Default::default());
        Triage { catalogue, glue, quest, host, driver, runner, signatures, failures, deadline }
    }

    /// Takes plans that panic, each with its signature and cost. Gives the checks that no plan had failed before.
    pub fn examine(&mut self, panics: Vec<(Plan, u64, u64)>) -> Vec<CheckId> {
        let mut found = Vec::new();
        for (plan, signature, cost) in panics {
            if self.deadline.has_passed() || !self.signatures.insert(signature) {
                continue;
            }
            let Some((check, failing)) = self.attribute(plan, cost) else { continue };
            if !self.quest.wanted.contains(&check) && !self.quest.audited.contains(&check) {
                continue;
            }
            let rank = |failing: &Failing| (failing.signature.is_some(), failing.plan.size());
            match self.failures.get(&check) {
                Some(known) if rank(known) <= rank(&failing) => continue,
                Some(_) => {}
                None => found.push(check),
            }
            self.failures.insert(check, failing);
        }
        found
    }

    fn attribute(&mut self, mut plan: Plan, cost: u64) -> Option<(CheckId, Failing)> {
        let report = self.runner.run(&mut plan, INTERPRETER_FUEL, &mut |_| None);
        if let End::Failed(Some(check)) = report.end {
            plan.steps.truncate(report.steps);
            return Some((check, Failing { plan, cost: report.cost.whole, signature: None }));
        }
        // A panic that needs what earlier runs left in a static does not come again here.
        let encoded = encode(self.catalogue, self.glue, plan)?;
        let panic = self.driver.try_once(&encoded, AMPLE_FUEL, true).0?;
        let Some(check) = self.host.blame(&panic.report) else {
            tracing::debug!("no check is to blame: {}", panic.report.split("\nstack backtrace:").next()?);
            return None;
        };
        Some((check, Failing { plan: encoded.plan, cost: cost / EDGES_PER_STEP, signature: Some(panic.signature) }))
    }

    pub fn counterexamples(self, drivers: Vec<Driver>) -> Vec<Counterexample> {
        let _stage = tracing::info_span!("shrink", count = self.failures.len()).entered();
        let Triage { catalogue, glue, failures, deadline, .. } = self;
        let (failures, count) = (Vec::from_iter(failures), drivers.len());
        let shrink_some = |(index, mut driver): (usize, Driver)| {
            let shrink_one = |(check, failing): &(CheckId, Failing)| {
                let Failing { ref plan, cost, signature } = *failing;
                let shrunk = match signature {
                    None => shrink::shrink(catalogue, *check, plan.clone(), cost, deadline),
                    Some(signature) => {
                        let run = &mut |plan: &mut Plan| trial(catalogue, glue, &mut driver, plan, signature);
                        let plan = shrink::shrink_with(catalogue, run, plan.clone(), cost, deadline);
                        Shrunk { plan, chooses_layout: false, sites: vec![check.site] }
                    }
                };
                let found = counterexample(catalogue, *check, shrunk, cost)?;
                Some(Counterexample { is_from_backtrace: signature.is_some(), ..found })
            };
            Vec::from_iter(failures.iter().skip(index).step_by(count).filter_map(shrink_one))
        };
        drivers.into_par_iter().enumerate().flat_map_iter(shrink_some).collect()
    }
}

/// Whether the plan panics with this signature. It loses the steps that the run does not start.
fn trial(catalogue: &Catalogue, glue: &Glue, driver: &mut Driver, plan: &mut Plan, signature: u64) -> Trial {
    let Some(encoded) = encode(catalogue, glue, plan.clone()) else { return Trial { fails: false, spent: 0 } };
    let (panic, work) = driver.try_once(&encoded, AMPLE_FUEL, false);
    let panic = panic.filter(|panic| panic.signature == signature);
    if let Some(panic) = &panic {
        plan.steps.truncate(panic.run.steps as usize);
    }
    Trial { fails: panic.is_some(), spent: MESSAGE_COST + plan.size() as u64 + work / EDGES_PER_STEP }
}
