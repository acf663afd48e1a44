//! The plans worth mutating: for each feature, the one that scores best, and the cheapest among equals.

use crate::aim::Aim;
use crate::feedback::{FEATURES, Feature, is_comparison};
use crate::plan::Plan;
use crate::run::Cost;
use aplomb_ir::SiteId;
use fastrand::Rng;
use rustc_hash::FxHashMap;

/// After this much work on a plan, its weight is halved.
const HALF_LIFE: f64 = 100_000.0;
/// The share of all the plans that end in no target, and that may still build a value for one.
const BYSTANDER_SHARE: f64 = 0.5;
const MAX_OUTPUTS: usize = 512;

/// A feature's score, and then the cheapness of the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Merit(u32);

impl Merit {
    /// A run that does not return counts as costly, since little can be added to it.
    pub fn cheapness(cost: u64, returned: bool) -> u16 {
        u16::MAX - cost.max(1).ilog2() as u16 - if returned { 0 } else { 64 }
    }

    pub fn new(score: u16, cheapness: u16) -> Merit {
        Merit(u32::from(score) << 16 | u32::from(cheapness))
    }

    pub fn score(self) -> u16 {
        (self.0 >> 16) as u16
    }
}

/// A plan that has bettered some features, as far as its worker knew.
pub(crate) struct Candidate {
    pub plan: Plan,
    pub cost: Cost,
    pub features: Vec<(Feature, Merit)>,
    pub output: Option<Vec<u8>>,
}

pub(crate) struct Member {
    pub plan: Plan,
    pub cost: Cost,
    pub work: u64,
}

pub(crate) struct Corpus {
    /// A member that is best at nothing is left empty.
    pub members: Vec<Member>,
    /// For each feature, the bits of its best merit.
    merits: Vec<u32>,
    holders: FxHashMap<u32, (usize, Option<SiteId>)>,
    /// The members that can be drawn, each with the sum of the weights up to it.
    wheel: Vec<(usize, f64)>,
    pub outputs: Vec<Vec<u8>>,
}

impl Corpus {
    /// It starts with `outputs` as texts that the program's parsers are likely to accept.
    pub fn new(outputs: Vec<Vec<u8>>) -> Corpus {
        let (members, holders, wheel) = Default::default();
        Corpus { members, merits: vec![0; FEATURES], holders, wheel, outputs }
    }

    #[inline]
    pub fn merit(&self, feature: u32) -> Merit {
        Merit(self.merits[feature as usize])
    }

    /// Whether the candidate takes a branch that none has taken.
    pub fn offer(&mut self, candidate: Candidate) -> bool {
        let (mut is_kept, mut is_new) = (false, false);
        for (feature, merit) in candidate.features {
            if merit > self.merit(feature.id) {
                let siblings = &self.merits[feature.siblings()];
                is_new |= !siblings.is_empty() && siblings.iter().all(|&merit| merit == 0);
                self.merits[feature.id as usize] = merit.0;
                self.holders.insert(feature.id, (self.members.len(), feature.site));
                is_kept = true;
            }
        }
        if is_kept {
            self.members.push(Member { plan: candidate.plan, cost: candidate.cost, work: 0 });
        }
        let output = candidate.output.filter(|output| is_new && !self.outputs.contains(output));
        self.outputs.extend(output.filter(|_| self.outputs.len() < MAX_OUTPUTS));
        is_new
    }

    /// Half of the draws go to the open checks in equal parts, and so to the members that come nearest to each. The
    /// other half favours members that are best at much and cheap. Both favour those little worked on.
    pub fn reweigh(&mut self, aim: &Aim) {
        let at_open_sites = || {
            let held = self.holders.iter().filter(|&(_, &(_, site))| aim.is_open_site(site));
            held.map(|(&feature, &(member, site))| (member, site, if is_comparison(feature) { 4.0 } else { 1.0 }))
        };
        let mut weight_at = FxHashMap::<Option<SiteId>, f64>::default();
        at_open_sites().for_each(|(_, site, weight)| *weight_at.entry(site).or_default() += weight);
        let mut nearness = vec![0.0; self.members.len()];
        at_open_sites().for_each(|(member, site, weight)| nearness[member] += weight / weight_at[&site]);

        let breadth = self.breadth(aim);
        let [breadth, nearness] = [breadth, nearness].map(|mut weights| {
            for (member, weight) in self.members.iter().zip(&mut weights) {
                *weight /= member.cost.burst() as f64 * (1.0 + member.work as f64 / HALF_LIFE);
            }
            let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            weights.into_iter().map(move |weight| weight / total)
        });
        self.wheel.clear();
        let mut sum = 0.0;
        for (member, weight) in breadth.zip(nearness).map(|(breadth, nearness)| breadth + nearness).enumerate() {
            if weight > 0.0 {
                sum += weight;
                self.wheel.push((member, sum));
            }
        }
    }

    /// Each member's weight by the features that it holds. Empties those that hold none.
    fn breadth(&mut self, aim: &Aim) -> Vec<f64> {
        let mut weights = vec![0.0; self.members.len()];
        self.holders.values().for_each(|&(member, _)| weights[member] += 1.0);
        let mut totals = vec![0.0; aim.shares.len()];
        for (member, weight) in self.members.iter_mut().zip(&mut weights) {
            if *weight == 0.0 {
                member.plan = Plan::default();
            }
            *weight = f64::sqrt(*weight / member.cost.tail as f64);
            totals[member.plan.last_callable().unwrap_or(0)] += *weight;
        }
        let bystanders = totals.iter().zip(&aim.shares).filter(|&(&total, &share)| total > 0.0 && share == 0.0).count();
        let least_share = BYSTANDER_SHARE / (bystanders as f64).max(1.0);
        for (member, weight) in self.members.iter().zip(&mut weights) {
            if let Some(callable) = member.plan.last_callable() {
                *weight *= aim.shares[callable].max(least_share) / f64::sqrt(totals[callable]);
            }
        }
        weights
    }

    pub fn draw(&self, rng: &mut Rng) -> Option<usize> {
        let point = rng.f64() * self.wheel.last()?.1;
        self.wheel.get(self.wheel.partition_point(|&(_, sum)| sum < point)).map(|&(member, _)| member)
    }
}
