//! For people: the condition on a function's arguments under which one of its checks fails, where that is simple.
//!
//! A summary's condition is only necessary for a failure. This one is exact, so it comes from the branches alone: those
//! on the way to the check, and then its own test. There is none if one of them asks about anything but the arguments.
//!
//! ```text
//! fn get(&self, i) { assert!(self.ready); if self.strict { self.items[i] } .. }     self.strict && i >= self.items.len()
//! ```
//!
//! A branch whose other side only panics is left out, since the call panics either way.

mod paths;
mod words;

use crate::budget::Budget;
use crate::flatten::{Inlining, Policies, Watches};
use crate::graph::Step;
use crate::survey::Survey;
use crate::unit::Unit;
use aplomb_ir::{Blame, CheckId, FunctionId, Program};
use aplomb_work::Allowance;
use paths::Paths;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// For flattening one function.
const MOST_WORK: usize = 30_000;
/// All the instances of a generic function must agree, so one with more than this gets no condition.
const MOST_INSTANCES: usize = 8;

/// Each as a Rust expression.
pub fn conditions(program: &Program, checks: &BTreeSet<CheckId>, allowance: &Allowance) -> BTreeMap<CheckId, String> {
    if checks.is_empty() {
        return BTreeMap::new();
    }
    let (survey, blame) = (Survey::new(program, checks), Blame::new(program));
    let mut holders: BTreeMap<CheckId, BTreeSet<FunctionId>> = BTreeMap::new();
    for &function in &survey.reached {
        for check in blame.checks_in(function).filter(|check| checks.contains(check)) {
            holders.entry(check).or_default().insert(function);
        }
    }
    holders.retain(|_, instances| instances.len() <= MOST_INSTANCES);
    let mut held: BTreeMap<FunctionId, Vec<CheckId>> = BTreeMap::new();
    for (&check, instances) in &holders {
        instances.iter().for_each(|&function| held.entry(function).or_default().push(check));
    }

    let policies = Policies::new(&survey, Inlining::Modular);
    let of_function = |(&function, checks): (&FunctionId, &Vec<CheckId>)| {
        let budget = Budget::new(allowance.effort.scale(MOST_WORK), allowance.deadline);
        let Ok(unit) = Unit::new(&survey, &policies, function, true, &Watches::new(), &budget) else {
            return Vec::new();
        };
        let mut paths = Paths::new(&unit.graph);
        let text = |&check| Some(((function, check), condition(program, &blame, &unit, &mut paths, check)?));
        checks.iter().filter_map(text).collect()
    };
    let texts: BTreeMap<(FunctionId, CheckId), String> = held.par_iter().flat_map_iter(of_function).collect();
    let agreed = |(check, instances): (CheckId, BTreeSet<FunctionId>)| {
        let each = instances.into_iter().map(|function| texts.get(&(function, check)));
        let mut different = each.collect::<Option<BTreeSet<&String>>>()?;
        let only = different.pop_first().filter(|_| different.is_empty())?;
        Some((check, only.clone()))
    };
    holders.into_iter().filter_map(agreed).collect()
}

fn condition(program: &Program, blame: &Blame, unit: &Unit, paths: &mut Paths, check: CheckId) -> Option<String> {
    let mut cases = Vec::new();
    for (id, step) in unit.open_steps() {
        match *step {
            Step::Check { condition, kind, site: Some(site) } if (CheckId { site, kind }) == check => {
                cases.extend(paths.failing(id.0, condition)?);
            }
            Step::Unseen { site, .. } if site == Some(check.site) => return None,
            Step::Call { function, site, .. }
                if site == Some(check.site) && blame.passed_up(function).contains(&check.kind) =>
            {
                return None;
            }
            _ => {}
        }
    }
    words::Words::new(program, unit).cases(&paths::simplified(cases)?)
}
