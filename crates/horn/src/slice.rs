//! Keeps the rules, facts and arguments that matter to some failures.
//!
//! A narrow slice starts from the variables of the failing condition. A fact that mentions a relevant variable makes
//! its others relevant, and so does an argument of a predicate, in every rule that uses the predicate. Whatever is left
//! out only adds runs, so a proof of the slice is a proof of the whole.

use crate::Reason;
use crate::rules::Rule;
use crate::unit::{Atom, Expression, Fact, Origin, Predicate};
use crate::units::Units;
use aplomb_ir::CheckId;
use aplomb_smt::{Sort, Var};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Narrow,
    /// Every rule that leads to the failures, in full.
    Whole,
}

/// The positions and sorts of a predicate's arguments that are kept.
pub type Signature = BTreeMap<usize, Sort>;

pub struct Slice<'a> {
    pub rules: Vec<Rule<'a>>,
    pub predicates: BTreeMap<Predicate, Signature>,
    /// Whether nothing that could matter was left out.
    pub is_whole: bool,
}

/// Fails if it would have to look at more than `most` facts and arguments.
pub fn slice<'a>(
    source: &'a Units,
    goals: &[Rule<'a>],
    check: CheckId,
    width: Width,
    most: usize,
) -> Result<Slice<'a>, Reason> {
    let size = |rule: &Rule| rule.facts.len() + rule.atoms.iter().map(|atom| 1 + atom.args.len()).sum::<usize>();
    let mut seen: usize = goals.iter().map(size).sum();
    let mut slicer = Slicer { width, predicates: BTreeMap::new(), has_grown: true };
    let (mut rules, mut defined): (Vec<_>, _) = (goals.iter().cloned().map(Progress::new).collect(), BTreeSet::new());
    let mut unconstrained = Vec::new();
    while std::mem::take(&mut slicer.has_grown) {
        rules.iter_mut().for_each(|rule| slicer.spread(rule));
        for &predicate in slicer.predicates.keys().filter(|&&predicate| defined.insert(predicate)) {
            match source.defining(predicate, check)? {
                Some(more) => {
                    seen += more.iter().map(size).sum::<usize>();
                    rules.extend(more.into_iter().map(Progress::new));
                }
                None => unconstrained.push(predicate),
            }
            if seen > most {
                return Err(Reason::Budget);
            }
        }
    }
    let mut predicates = slicer.predicates;
    predicates.retain(|predicate, _| !unconstrained.contains(predicate));
    let is_whole = rules.iter().all(|rule| rule.facts_left.is_empty() && rule.is_active.iter().all(|&active| active));
    let finish = |Progress { mut rule, is_active, .. }: Progress<'a>| {
        let mut is_active = is_active.into_iter();
        rule.atoms.retain(|atom| is_active.next() == Some(true) && predicates.contains_key(&atom.predicate));
        rule.facts.sort_by_key(|fact| fact.moment);
        rule
    };
    Ok(Slice { rules: rules.into_iter().map(finish).collect(), predicates, is_whole })
}

/// A rule with the facts that are kept so far.
struct Progress<'a> {
    rule: Rule<'a>,
    facts_left: Vec<Arc<Fact>>,
    is_active: Vec<bool>,
    relevant: FxHashSet<Var>,
}

impl<'a> Progress<'a> {
    fn new(mut rule: Rule<'a>) -> Progress<'a> {
        let mut facts_left = std::mem::take(&mut rule.facts);
        facts_left.retain(|fact| fact.origin != Origin::Nonlinear && !fact.body.term.is_literal());
        // The predicate of a cut stands for what came before it, but it saves the solver work to be told again.
        if let Some(Atom { predicate: Predicate::Cut(_, node), args }) = rule.atoms.first() {
            let passed: FxHashSet<&Var> = args.iter().flat_map(|arg| &arg.uses().all).collect();
            let moment = rule.unit.cuts[node].moment;
            facts_left.retain(|fact| fact.moment > moment || fact.vars().all(|var| passed.contains(var)));
        }
        let relevant = rule.crux.iter().flat_map(|crux| crux.vars()).cloned().collect();
        Progress { is_active: vec![false; rule.atoms.len()], rule, facts_left, relevant }
    }
}

struct Slicer {
    width: Width,
    predicates: BTreeMap<Predicate, Signature>,
    has_grown: bool,
}

impl Slicer {
    fn spread(&mut self, Progress { rule, facts_left, is_active, relevant }: &mut Progress) {
        loop {
            let before = relevant.len();
            for (atom, is_active) in rule.atoms.iter().zip(&mut *is_active) {
                *is_active |= matches!(atom.predicate, Predicate::Fails(..))
                    || self.width == Width::Whole
                    || atom.args.iter().any(|arg| self.touches(arg, relevant));
                if *is_active {
                    self.link(atom, relevant);
                }
            }
            rule.head.iter().for_each(|head| self.link(head, relevant));
            facts_left.retain(|fact| {
                let is_kept = match fact.origin {
                    Origin::Aside if self.width == Width::Narrow => {
                        fact.body.uses().direct.iter().all(|var| relevant.contains(var))
                    }
                    _ => self.touches(&fact.body, relevant),
                };
                if is_kept {
                    relevant.extend(fact.vars().cloned());
                    rule.facts.push(fact.clone());
                }
                !is_kept
            });
            if relevant.len() == before {
                return;
            }
        }
    }

    fn touches(&self, expression: &Expression, relevant: &FxHashSet<Var>) -> bool {
        self.width == Width::Whole || expression.uses().direct.iter().any(|var| relevant.contains(var))
    }

    /// An argument is kept in all rules or in none.
    fn link(&mut self, atom: &Atom, relevant: &mut FxHashSet<Var>) {
        self.has_grown |= !self.predicates.contains_key(&atom.predicate);
        let mut signature = self.predicates.remove(&atom.predicate).unwrap_or_default();
        for (position, arg) in atom.args.iter().enumerate() {
            if signature.contains_key(&position) || self.touches(arg, relevant) {
                self.has_grown |= signature.insert(position, arg.term.sort().clone()).is_none();
                relevant.extend(arg.uses().all.iter().cloned());
            }
        }
        self.predicates.insert(atom.predicate, signature);
    }
}
