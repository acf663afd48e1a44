//! The plans worth mutating, and how much of the work each of them and each entry gets.

use super::encode::Encoded;
use super::glue::Glue;
use super::proximity::{Proximity, Route};
use super::selection;
use crate::aim::Aim;
use crate::catalogue::Catalogue;
use crate::feedback::Hint;
use aplomb_fuzz::wire::{Leaf, RANGES};
use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

/// After this much work without a new edge, a member's weight is halved, and so is an entry's.
const HALF_LIFE: f64 = 1_000_000.0;
/// Runs that cost less than this are all about as cheap.
const LEAST_COST: f64 = 1_500.0;
/// The share of a callable that leads to no open check, and may still build a value for one that does.
const BYSTANDER_SHARE: f64 = 0.1;
/// The novelty of a member that only takes known edges a new number of times.
const NOVELTY_OF_COUNTS: f64 = 0.15;
/// An edge that is found within this much work is an easy one.
const EASY_WORK: f64 = 2_000_000.0;
/// How many times the work a member deserves if it has text or bytes to change.
const OPEN_LEAF_WEIGHT: f64 = 6.0;

pub(super) struct Member {
    pub encoded: Encoded,
    pub cost: u64,
    /// Those that its run was the first to have.
    pub features: Vec<u32>,
    pub route: Route,
    /// The interpreter's, at open checks. It sees how near an overflow is, which the driver does not.
    pub hints: Vec<Hint>,
}

impl Member {
    pub fn open_leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.encoded.leaves.iter().filter(|leaf| leaf.kind.is_open())
    }

    pub fn has_open_leaf(&self) -> bool {
        self.open_leaves().next().is_some()
    }
}

/// Items, each with the sum of the weights up to it.
#[derive(Default)]
pub(super) struct Wheel(Vec<(usize, f64)>);

impl Wheel {
    fn new(weights: impl Iterator<Item = (usize, f64)>) -> Wheel {
        let (mut sum, mut slots) = (0.0, Vec::new());
        for (item, weight) in weights.filter(|&(_, weight)| weight > 0.0) {
            sum += weight;
            slots.push((item, sum));
        }
        Wheel(slots)
    }

    pub fn draw(&self, rng: &mut Rng) -> Option<usize> {
        let point = rng.f64() * self.0.last()?.1;
        self.0.get(self.0.partition_point(|&(_, sum)| sum < point)).map(|&(item, _)| item)
    }
}

/// What some work has gone to.
#[derive(Clone, Copy)]
pub(super) enum Account {
    Member(usize),
    /// New plans for this callable.
    Target(usize),
}

pub(super) struct Pool {
    pub members: Vec<Member>,
    novelties: Vec<f64>,
    /// Since the last new edge: for each member, and for each callable.
    idle_work: (Vec<u64>, Vec<u64>),
    features: FxHashSet<u32>,
    /// Each with how hard it was to find, going by the work until then.
    edges: FxHashMap<u32, f64>,
    /// How many of them a member with text or bytes was the first to take.
    pub parsing_edges: usize,
    /// The callables with which a run has waited for ever.
    banned: FxHashSet<usize>,
    /// For each callable, [`selection::weight`] if the driver has it.
    weights: Vec<f64>,
    /// For each callable, the members that end in it and have text or bytes.
    pub relatives: Vec<Vec<usize>>,
    pub by_weight: Wheel,
    pub targets: Wheel,
}

impl Pool {
    pub fn new(catalogue: &Catalogue, glue: &Glue) -> Pool {
        let callables = catalogue.signatures.len();
        let weight = |callable| if glue.calls(callable) { selection::weight(catalogue, callable) } else { 0.0 };
        let (members, novelties, features, edges, banned, by_weight, targets) = Default::default();
        let (weights, relatives) = ((0..callables).map(weight).collect(), vec![Vec::new(); callables]);
        let idle_work = (Vec::new(), vec![0; callables]);
        Pool {
            members,
            novelties,
            idle_work,
            features,
            edges,
            parsing_edges: 0,
            banned,
            weights,
            relatives,
            by_weight,
            targets,
        }
    }

    pub fn edges(&self) -> usize {
        self.edges.len()
    }

    /// Keeps it unless other workers have found all its features, and gives those that they have not.
    pub fn offer(&mut self, mut member: Member, work_so_far: u64) -> &[u32] {
        member.features.retain(|&feature| self.features.insert(feature));
        if member.features.is_empty() {
            return &[];
        }
        let (known_edges, mut hardness) = (self.edges.len(), 0.0f64);
        for feature in &member.features {
            let if_new = (1.0 + work_so_far as f64 / EASY_WORK).sqrt();
            hardness = hardness.max(*self.edges.entry(feature / RANGES).or_insert(if_new));
        }
        let new_edges = self.edges.len() - known_edges;
        let novelty = if new_edges == 0 { NOVELTY_OF_COUNTS } else { 1.0 + f64::from(new_edges.ilog2()) / 2.0 };
        self.novelties.push(novelty * hardness);
        self.idle_work.0.push(0);
        if let Some(callable) = member.encoded.plan.last_callable().filter(|_| member.has_open_leaf()) {
            self.relatives[callable].push(self.members.len());
            self.parsing_edges += new_edges;
        }
        self.members.push(member);
        &self.members[self.members.len() - 1].features
    }

    pub fn charge(&mut self, account: Account, work: u64, has_gained: bool) {
        let idle_work = match account {
            Account::Member(member) => &mut self.idle_work.0[member],
            Account::Target(callable) => &mut self.idle_work.1[callable],
        };
        *idle_work = if has_gained { *idle_work / 2 } else { *idle_work + work };
    }

    pub fn ban(&mut self, callable: usize) {
        self.banned.insert(callable);
    }

    pub fn is_banned(&self, callable: usize) -> bool {
        self.banned.contains(&callable)
    }

    /// Half of the draws go by nearness to the open checks, and half by what a member was the first to cover and what
    /// its last call can reach. Both favour the cheap ones, and those that are new or still gain.
    pub fn reweigh(&mut self, aim: &Aim, proximity: &Proximity) {
        let freshness = |idle_work: u64| 1.0 / (1.0 + idle_work as f64 / HALF_LIFE);
        let nearness = proximity.nearness(aim, &Vec::from_iter(self.members.iter().map(|member| &member.route)));
        let share = |member: &Member| member.encoded.plan.last_callable().map_or(0.0, |callable| aim.shares[callable]);
        let breadth =
            self.members.iter().zip(&self.novelties).map(|(it, novelty)| novelty * share(it).max(BYSTANDER_SHARE));
        let [nearness, breadth] = [nearness, breadth.collect()].map(|mut weights| {
            for ((weight, member), &idle_work) in weights.iter_mut().zip(&self.members).zip(&self.idle_work.0) {
                *weight *= freshness(idle_work) / (member.cost as f64 + LEAST_COST);
                *weight *= if member.has_open_leaf() { OPEN_LEAF_WEIGHT } else { 1.0 };
            }
            let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            weights.into_iter().map(move |weight| weight / total)
        });
        self.by_weight = Wheel::new(nearness.zip(breadth).map(|(nearness, breadth)| nearness + breadth).enumerate());
        let targets = aim.targets.iter().filter(|&&target| !self.is_banned(target));
        self.targets =
            Wheel::new(targets.map(|&it| (it, aim.shares[it] * self.weights[it] * freshness(self.idle_work.1[it]))));
    }
}
