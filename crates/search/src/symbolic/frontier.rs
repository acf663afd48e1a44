//! The forks that have yet to be tried, and which comes next.
//!
//! Goals take turns. Each has a rank, which is how often it was tried plus how little it promises, and the lowest goes
//! first. So one hard goal starves no other, and paths that show nothing new are still tried in the end.

use super::tracer::{Fork, Goal, Trace};
use crate::aim::Aim;
use crate::plan::Plan;
use aplomb_ir::{CheckId, FunctionId, Origin, Program};
use fastrand::Rng;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::rc::Rc;

/// A goal keeps this many leads; a newer one pushes out the oldest.
const MAX_LEADS: usize = 48;
/// To take an arm more often than any run did is worth trying up to this many times.
const MAX_VISITS: u32 = 64;
/// What a goal's rank gains when a query shows it to be impossible, or too hard.
const DISCOURAGEMENT: u32 = 6;

/// One fork of one plan.
pub(super) struct Lead {
    pub source: Rc<(Plan, Trace)>,
    fork: usize,
    /// Whether its goal has been tried little.
    pub is_early: bool,
}

impl Lead {
    pub fn fork(&self) -> &Fork {
        &self.source.1.forks[self.fork]
    }
}

#[derive(Default)]
struct Prospect {
    leads: Vec<Lead>,
    tries: u32,
}

#[derive(Default)]
pub(super) struct Frontier {
    prospects: BTreeMap<Goal, Prospect>,
    /// The most times that one run took each arm.
    visits: FxHashMap<Goal, u32>,
}

impl Frontier {
    /// Whether the trace takes an arm that none before it took.
    pub fn add(&mut self, plan: &Plan, mut trace: Trace, aim: &Aim) -> bool {
        let mut takes_new_arm = false;
        for (goal, visits) in std::mem::take(&mut trace.visits) {
            let most = self.visits.entry(goal).or_default();
            takes_new_arm |= *most == 0;
            *most = visits.max(*most);
        }
        trace.forks.retain(|fork| !matches!(fork.goal, Goal::Fail(check) if !aim.is_open(check)));
        let mut by_goal = FxHashMap::<Goal, Vec<usize>>::default();
        trace.forks.iter().enumerate().for_each(|(index, fork)| by_goal.entry(fork.goal).or_default().push(index));
        let source = Rc::new((plan.clone(), trace));
        for (goal, forks) in by_goal {
            // Of the many forks in a loop, those near either end tend to matter.
            let is_kept = |nth: usize| (nth + 1).is_power_of_two() || (forks.len() - nth).is_power_of_two();
            let leads = &mut self.prospects.entry(goal).or_default().leads;
            let kept = (0..forks.len()).filter(|&nth| is_kept(nth)).map(|nth| forks[nth]);
            leads.extend(kept.map(|fork| Lead { source: source.clone(), fork, is_early: false }));
            leads.drain(..leads.len().saturating_sub(MAX_LEADS));
        }
        takes_new_arm
    }

    pub fn next(&mut self, program: &Program, is_open: impl Fn(CheckId) -> bool, rng: &mut Rng) -> Option<Lead> {
        self.prospects.retain(|goal, _| !matches!(*goal, Goal::Fail(check) if !is_open(check)));
        let most_visits = |goal: &Goal| self.visits.get(goal).copied().unwrap_or(0);
        let sets_record = |lead: &Lead| {
            let (fork, most) = (lead.fork(), most_visits(&lead.fork().goal));
            (1..MAX_VISITS).contains(&most) && fork.visits >= most
        };
        let rank = |goal: &Goal, prospect: &Prospect| {
            let is_in_std = |function: FunctionId| u32::from(program.functions[function].origin == Origin::Std);
            prospect.tries
                + match *goal {
                    Goal::Fail(_) => 0,
                    Goal::Arm(point, _) if most_visits(goal) == 0 => is_in_std(point.function),
                    Goal::Arm(point, _) if prospect.leads.iter().any(sets_record) => 2 + is_in_std(point.function),
                    Goal::Arm(point, _) => 6 + 4 * is_in_std(point.function),
                    Goal::Move(_) => 4,
                }
        };
        let waiting = self.prospects.iter_mut().filter(|(_, prospect)| !prospect.leads.is_empty());
        let (_, prospect) = waiting.min_by_key(|(goal, prospect)| rank(goal, prospect))?;
        let (record, count) = (prospect.leads.iter().rposition(sets_record), prospect.leads.len());
        let chosen = record.unwrap_or_else(|| if rng.bool() { count - 1 } else { rng.usize(..count) });
        prospect.tries += 1;
        Some(Lead { is_early: prospect.tries <= 2, ..prospect.leads.remove(chosen) })
    }

    pub fn discourage(&mut self, goal: Goal) {
        self.prospects.entry(goal).or_default().tries += DISCOURAGEMENT;
    }
}
