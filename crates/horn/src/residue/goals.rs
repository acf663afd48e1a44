//! Tries the open checks against the beliefs, small graphs first.

use super::belief::{Belief, Clause};
use super::harvest::Harvest;
use super::session::{Beliefs, Session};
use super::{Predicate, Refiner};
use aplomb_dataflow::Goal;
use aplomb_dataflow::graph::{Contract, StepId};
use aplomb_ir::{AdtId, CheckId, Deadline};
use aplomb_smt::Error;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// No more goals are tried after this long without a proof.
const PATIENCE: Duration = Duration::from_secs(3);

struct Board {
    /// A check that resists in a small graph is not worth the large ones.
    resisted: BTreeSet<CheckId>,
    last_proof: Instant,
}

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
        deadline: Deadline,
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
        let board = Mutex::new(Board { resisted: BTreeSet::new(), last_proof: Instant::now() });
        let board = || board.lock().expect("no holder panics");
        let attempt = |(number, mut checks): (usize, BTreeMap<CheckId, Vec<StepId>>)| {
            let (mut outcome, mut beliefs) = (Outcome::default(), contracts.clone());
            checks.retain(|check, _| !board().resisted.contains(check));
            let goals: BTreeSet<StepId> = checks.values().flatten().copied().collect();
            if !goals.is_empty() && board().last_proof.elapsed() < PATIENCE {
                let finished = self.visit(number, &goals, (harvest, &mut beliefs), deadline).and_then(|mut session| {
                    checks.values().try_for_each(|steps| outcome.try_check(&mut session, number, steps, &beliefs))
                });
                tracing::debug!(number, ?finished, goals = goals.len(), proved = outcome.proved.len());
                let tried = checks.len();
                checks.retain(|_, steps| steps.iter().any(|&step| !outcome.proved.contains(&(number, step))));
                if checks.len() < tried {
                    board().last_proof = Instant::now();
                }
                board().resisted.extend(checks.into_keys());
            }
            outcome
        };
        by_graph.into_iter().par_bridge().map(attempt).reduce(Outcome::default, |mut all, one| {
            all.proved.extend(one.proved);
            all.used.extend(one.used);
            all
        })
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
