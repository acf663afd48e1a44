//! Tries the open checks against the beliefs, small graphs first.

use super::belief::{Belief, Clause};
use super::harvest::Harvest;
use super::session::{Beliefs, Session};
use super::{Predicate, Refiner, WAVE};
use aplomb_dataflow::Goal;
use aplomb_graph::graph::{Contract, StepId};
use aplomb_ir::{AdtId, CheckId};
use aplomb_smt::Error;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// No more goals are tried after this many steps without a proof.
const PATIENCE: usize = 15_000_000;

/// What the goals of one graph came to.
#[derive(Default)]
pub struct Outcome {
    pub proved: Vec<Goal>,
    /// The clauses about structs that those need.
    pub used: BTreeSet<(AdtId, Clause)>,
}

impl Refiner<'_> {
    /// With `needs_contracts`, only in the graphs that rely on one of `contracts`.
    pub(super) fn try_goals(
        &self,
        open: &BTreeMap<CheckId, Vec<Goal>>,
        harvest: &Harvest,
        (contracts, needs_contracts): (&Beliefs, bool),
    ) -> Outcome {
        let mut by_graph: BTreeMap<usize, BTreeMap<CheckId, Vec<StepId>>> = BTreeMap::new();
        let may_gain = |&(number, _): &Goal| {
            !needs_contracts
                || self.graphs[number].relied().any(|it| contracts.contains_key(&Predicate::Contract(it.contract)))
        };
        for (&check, goals) in open.iter().filter(|(_, goals)| goals.iter().all(may_gain)) {
            goals
                .iter()
                .for_each(|&(number, step)| by_graph.entry(number).or_default().entry(check).or_default().push(step));
        }
        let mut by_graph = Vec::from_iter(by_graph);
        by_graph.sort_by_key(|&(number, _)| self.graphs[number].nodes.len());
        let (mut all, mut pending, mut idle) = (Outcome::default(), by_graph.into_iter(), 0);
        // A check that resists in a small graph is not worth the large ones.
        let mut resisted = BTreeSet::new();
        while idle < self.allowance.effort.scale(PATIENCE) {
            let worthwhile = pending.by_ref().filter_map(|(number, mut checks)| {
                checks.retain(|check, _| !resisted.contains(check));
                (!checks.is_empty()).then_some((number, checks))
            });
            let wave = Vec::from_iter(worthwhile.take(WAVE));
            if wave.is_empty() {
                break;
            }
            let attempt = |(number, checks): &(usize, BTreeMap<CheckId, Vec<StepId>>)| {
                let (mut outcome, goals) = (Outcome::default(), checks.values().flatten().copied().collect());
                let try_all = |session: &mut Session, beliefs: &Beliefs| {
                    checks.values().try_for_each(|steps| outcome.try_check(session, *number, steps, beliefs))
                };
                let (_, work) = self.visit(*number, &goals, (harvest, contracts.clone()), try_all);
                (outcome, work)
            };
            let (outcomes, mut has_proof) = (wave.par_iter().with_max_len(1).map(attempt).collect::<Vec<_>>(), false);
            for ((number, checks), (outcome, work)) in wave.into_iter().zip(outcomes) {
                idle += work;
                for (check, steps) in checks {
                    if steps.iter().all(|&step| outcome.proved.contains(&(number, step))) {
                        has_proof |= open[&check].iter().all(|goal| goal.0 == number || all.proved.contains(goal));
                    } else {
                        resisted.insert(check);
                    }
                }
                all.proved.extend(outcome.proved);
                all.used.extend(outcome.used);
            }
            if has_proof {
                idle = 0;
            }
        }
        all
    }
}

impl Outcome {
    /// Tries the instances of one check in one graph, until one resists.
    fn try_check(
        &mut self,
        session: &mut Session,
        number: usize,
        steps: &[StepId],
        beliefs: &Beliefs,
    ) -> Result<(), Error> {
        for &step in steps {
            if !session.proves(step, beliefs)? {
                return Ok(());
            }
            self.proved.push((number, step));
        }
        for (&predicate, belief) in beliefs {
            if let Predicate::Contract(Contract::Invariant(adt)) = predicate {
                let mut suffices = |clauses: &[Clause]| {
                    let mut fewer = beliefs.clone();
                    fewer.insert(predicate, Belief::of(clauses.to_vec()));
                    session.proves(steps[0], &fewer)
                };
                self.used.extend(needed(belief.essential(), &mut suffices)?.into_iter().map(|clause| (adt, clause)));
            }
        }
        Ok(())
    }
}

/// A part of `clauses` that suffices, from which none can be left out.
fn needed(
    mut clauses: Vec<Clause>,
    suffices: &mut impl FnMut(&[Clause]) -> Result<bool, Error>,
) -> Result<Vec<Clause>, Error> {
    let mut size = clauses.len();
    while size > 0 {
        let mut start = 0;
        while start < clauses.len() {
            let rest = [&clauses[..start], &clauses[clauses.len().min(start + size)..]].concat();
            if suffices(&rest)? { clauses = rest } else { start += size }
        }
        size /= 2;
    }
    Ok(clauses)
}
