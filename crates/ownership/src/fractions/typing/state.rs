//! The names at one point of a function, and the trading of shares among them.

use super::{FunctionTyping, Generator, Shares, Shuffle, Step};
use crate::fractions::aliases::{ABSENT, Aliases, Name};
use crate::fractions::positions::Layout;
use crate::fractions::system::{Constraint, Reason, Var};
use aplomb_ir::*;
use std::collections::BTreeSet;

/// Both have the same locals.
#[derive(Clone, Default)]
pub struct State {
    pub aliases: Aliases,
    pub shares: Shares,
}

/// Goes through one function.
pub struct Walker<'g, 'a> {
    pub generator: &'g mut Generator<'a>,
    pub function: FunctionId,
    pub body: &'a Body,
    pub typing: FunctionTyping,
    pub state: State,
    /// Those of the current block or edge so far.
    pub steps: Vec<Step>,
    /// The current statement.
    pub point: (BlockId, usize),
    pub span: Option<Span>,
}

impl Walker<'_, '_> {
    pub fn layout(&self, local: Local) -> Layout {
        self.generator.layouts.of(self.body.locals[local].ty)
    }

    pub fn constrain(&mut self, parts: Vec<Var>, whole: Vec<Var>, reason: Reason) {
        self.typing.system.constraints.push(Constraint { parts, whole, reason, span: self.span, class: None });
    }

    /// Each local of `needed` has at least those shares under the name that `local_for` gives.
    pub fn provide(&mut self, needed: &Shares, local_for: impl Fn(Local) -> Local, reason: Reason) {
        for (&local, shares) in needed {
            self.introduce(local_for(local));
            for (&share, own) in shares.iter().zip(self.state.shares[&local_for(local)].clone()) {
                self.constrain(vec![share], vec![own], reason);
            }
        }
    }

    pub fn set_shares(&mut self, local: Local, shares: Vec<Var>) {
        let old = self.state.shares.get(&local);
        let is_new = |position: usize| old.is_none_or(|old| old[position] != shares[position]);
        for (inner, position) in self.state.aliases.layout(local).iter().enumerate() {
            let outer = position.parent.filter(|&outer| is_new(outer) || is_new(inner));
            self.typing.system.nestings.extend(outer.map(|outer| (shares[outer], shares[inner])));
        }
        self.state.shares.insert(local, shares);
    }

    /// A local that some path has not assigned owns nothing. Tells whether it has positions.
    pub fn introduce(&mut self, local: Local) -> bool {
        let layout = self.layout(local);
        if !layout.is_empty() && !self.state.aliases.contains(local) {
            self.state.shares.insert(local, vec![Var::ZERO; layout.len()]);
            self.state.aliases.insert(local, layout.clone());
        }
        !layout.is_empty()
    }

    pub fn remove(&mut self, local: Local) {
        self.state.aliases.remove(local);
        self.state.shares.remove(&local);
    }

    /// Lets `local` trade with every other name of its cells.
    pub fn gather(&mut self, local: Local) {
        if self.introduce(local) {
            self.gather_through(local, &mut BTreeSet::new(), true);
        }
    }

    /// Lets every two names of one cell trade.
    pub fn gather_all(&mut self) {
        for local in self.state.aliases.locals().collect::<Vec<_>>() {
            self.gather(local);
        }
    }

    fn gather_through(&mut self, local: Local, seen: &mut BTreeSet<Local>, with_all: bool) {
        seen.insert(local);
        self.free_absent(local);
        for names @ [_, (other, _)] in self.state.aliases.outermost_pairs(local) {
            // A deep position does not show who else names the cells behind it.
            let is_deep = names.iter().any(|&(local, position)| self.state.aliases.layout(local)[position].is_deep);
            let is_new = !seen.contains(&other);
            if is_new && is_deep {
                self.gather_through(other, seen, false);
            }
            if with_all || is_new {
                self.shuffle(names);
            }
        }
    }

    /// An absent pointer names no cell, so it may have any share.
    fn free_absent(&mut self, local: Local) {
        let mut shares = self.state.shares[&local].clone();
        for (position, share) in shares.iter_mut().enumerate() {
            if self.state.aliases.number((local, position)) == ABSENT {
                *share = self.generator.fresh();
            }
        }
        self.set_shares(local, shares);
    }

    fn shuffle(&mut self, names: [Name; 2]) {
        let layouts = names.map(|(local, _)| self.layout(local));
        let before = names.map(|(local, _)| self.state.shares[&local].clone());
        let mut changed = Shares::new();
        for (side, (local, position)) in names.into_iter().enumerate() {
            let shares = changed.entry(local).or_insert_with(|| before[side].clone());
            shares[position..layouts[side][position].inner.end].fill_with(|| self.generator.fresh());
        }
        let after = names.map(|(local, _)| changed[&local].clone());
        let sides = [0, 1].map(|side| (&layouts[side][..], &layouts[side][names[side].1].path[..]));
        for pair in self.generator.layouts.pairs(layouts[0][names[0].1].ty, sides) {
            let [parts, whole] = [&after, &before].map(|it| [0, 1].map(|side| it[side][pair.positions[side]]).into());
            self.constrain(parts, whole, Reason::Shuffle);
        }
        for (local, shares) in changed {
            self.set_shares(local, shares);
        }
        self.steps.push(Step::Shuffle(Shuffle { names, before, after }));
    }

    /// Gives the shares of a local to the other names of its cells, and forgets it.
    pub fn retire(&mut self, local: Local) {
        if self.state.aliases.contains(local) {
            let first_new = Var(self.generator.typing.system.vars);
            self.gather(local);
            self.typing.system.spent.extend(self.state.shares[&local].iter().filter(|&&share| share >= first_new));
            self.remove(local);
        }
    }

    /// Parameters stay, since they are handed back. So does a local that others need in order to give back theirs.
    pub fn retire_dead(&mut self, is_dead: impl Fn(Local) -> bool) {
        loop {
            let aliases = &self.state.aliases;
            let is_due = |&it: &Local| !self.is_parameter(it) && is_dead(it) && !aliases.is_only_link(it);
            let Some(local) = aliases.locals().filter(is_due).last() else { return };
            self.retire(local);
        }
    }

    pub fn is_parameter(&self, local: Local) -> bool {
        (1..=self.body.param_count).contains(&local.index())
    }

    /// Some cells may get other pointers. Those cells that a name keeps a share of are not among them.
    pub fn disturb(&mut self, is_spared: impl Fn(Name) -> bool) {
        let (block, index) = self.point;
        for (name @ (local, position), number) in self.state.aliases.names().collect::<Vec<_>>() {
            let (guard, share) = ((self.function, block, index, name), self.state.shares[&local][position]);
            let inner = self.state.aliases.layout(local)[position].inner.clone();
            if number == ABSENT || is_spared(name) || inner.is_empty() {
                continue;
            }
            let is_worthwhile = inner.clone().any(|inner| self.state.aliases.is_known((local, inner)));
            if is_worthwhile && share != Var::ZERO && !self.generator.withdrawn.contains(&guard) {
                self.typing.guards.push((guard, share));
            } else {
                for position in inner {
                    self.state.aliases.forget((local, position));
                }
            }
        }
    }

    /// Code that we do not see may write every cell that it can reach.
    pub fn yield_outside_cells(&mut self) {
        let classes = &self.generator.prepared.classes;
        for (local, mut shares) in self.state.shares.clone() {
            for (index, position) in self.layout(local).iter().enumerate() {
                let class = classes.at(self.function, local, &position.path);
                if position.is_deep || class.is_none_or(|class| classes.facts(class).is_outside) {
                    shares[index..position.inner.end].fill(Var::ZERO);
                }
            }
            self.set_shares(local, shares);
        }
    }
}
