//! Calls and returns. An argument is given up whole, and comes back with the shares of the callee's exit.

use super::state::Walker;
use super::{Step, meet};
use crate::fractions::Failure;
use crate::fractions::aliases::{ABSENT, Aliases};
use crate::fractions::system::{Reason, Var};
use aplomb_ir::*;
use rustc_hash::FxHashMap;

impl Walker<'_, '_> {
    /// Tells whether the callee can return.
    pub fn call(&mut self, callee: FunctionId, args: &[Operand], result: &Place) -> Result<bool, Failure> {
        let signature = self.generator.signature(callee);
        let own = |local: Local| match local.index().checked_sub(1) {
            Some(index) => args[index].place().expect("no constant has positions").local,
            None => result.local,
        };
        self.provide(&signature.entry, own, Reason::Call);
        let entry = self.state.aliases.select(signature.entry.keys().map(|&param| (own(param), param)));
        let Some(exit) = self.exit_of(callee, entry)? else {
            self.steps.push(Step::Stop);
            return Ok(false);
        };
        for (&param, shares) in &signature.entry {
            self.set_shares(own(param), vec![Var::ZERO; shares.len()]);
        }
        self.call_elsewhere(Callee::Function(callee));
        for (&local, shares) in &signature.exit {
            self.introduce(own(local));
            self.set_shares(own(local), shares.clone());
        }
        let mut first_names = FxHashMap::default();
        for ((local, position), number) in exit.names() {
            let (aliases, name) = (&mut self.state.aliases, (own(local), position));
            let same =
                if number == ABSENT { ABSENT } else { aliases.number(*first_names.entry(number).or_insert(name)) };
            aliases.merge(same, aliases.number(name));
        }
        self.state.aliases.close();
        Ok(true)
    }

    fn exit_of(&mut self, callee: FunctionId, entry: Aliases) -> Result<Option<Aliases>, Failure> {
        let generator = &mut *self.generator;
        if meet(&mut generator.summaries.entry(callee).or_default().entry, entry) {
            generator.stale.insert(callee);
        }
        while generator.stale.contains(&callee) && !generator.running.contains(&callee) {
            generator.visit(callee)?;
        }
        let summary = generator.summaries.entry(callee).or_default();
        summary.callers.insert(self.function);
        Ok(summary.exit.clone())
    }

    /// What a call does to the cells that it is not given.
    pub fn call_elsewhere(&mut self, callee: Callee) {
        let prepared = self.generator.prepared;
        let (targets, is_unseen) = (prepared.program.targets(callee), prepared.program.external(callee).is_some());
        if is_unseen || targets.iter().any(|&target| prepared.classes.is_interrupted(target)) {
            self.yield_outside_cells();
        }
        if is_unseen || targets.iter().any(|target| self.generator.rewirers.contains(target)) {
            self.disturb(|_| false);
            self.state.aliases.close();
        }
    }

    pub fn leave(&mut self) {
        let exit = self.generator.signature(self.function).exit;
        for &local in exit.keys() {
            self.gather(local);
        }
        self.provide(&exit, |local| local, Reason::Return);
        let known = self.state.aliases.select(exit.keys().map(|&local| (local, local)));
        let summary = self.generator.summaries.entry(self.function).or_default();
        if meet(&mut summary.exit, known) {
            self.generator.stale.extend(&summary.callers);
        }
    }
}
