//! Finishes the pure program, and says of each function whether it is whole.

use crate::{Context, Obstacle, Unknown};
use aplomb_pure::FunctionId;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

impl Context<'_> {
    pub fn polish(&mut self, exported: &[FunctionId]) -> Vec<Result<FunctionId, Obstacle>> {
        self.reject(aplomb_pure::type_errors);
        aplomb_pure::simplify(&mut self.module);
        aplomb_pure::structure(&mut self.module);
        self.reject(aplomb_pure::type_errors);
        self.reject(aplomb_pure::inexpressible);
        let culprits = self.culprits();
        let outcome = |&id: &FunctionId| culprits.get(&id).map_or(Ok(id), |&it| Err(self.blame(id, it, &culprits)));
        exported.iter().map(outcome).collect()
    }

    /// Takes the body from a function that is not whole, so that its callers are.
    fn separate(&mut self, id: FunctionId, culprits: &FxHashMap<FunctionId, FunctionId>) {
        let (name, obstacle) =
            (self.program.functions[self.separable[&id]].name.clone(), self.blame(id, culprits[&id], culprits));
        let function = &mut self.module.functions[id];
        function.doc =
            Some(format!("Taken to be a function of its arguments, since it is skipped ({}).", obstacle.reason));
        function.body = None;
        self.unknowns.insert(id, Unknown::Skipped { name, obstacle });
    }

    /// For each function, the unknown ones that it reaches or is.
    pub fn foundations(&self) -> FxHashMap<FunctionId, BTreeSet<FunctionId>> {
        let mut found = FxHashMap::<FunctionId, BTreeSet<FunctionId>>::default();
        for group in self.module.call_groups() {
            let mut unknown: BTreeSet<_> = group.iter().copied().filter(|id| self.unknowns.contains_key(id)).collect();
            for callee in group.iter().flat_map(|&id| self.module.functions[id].callees()) {
                unknown.extend(found.get(&callee).into_iter().flatten());
            }
            found.extend(group.into_iter().map(|id| (id, unknown.clone())));
        }
        found
    }

    fn reject(&mut self, faults: fn(&aplomb_pure::Module) -> Vec<(FunctionId, String)>) {
        for (id, reason) in faults(&self.module) {
            self.module.functions[id].body = None;
            self.obstacles.entry(id).or_insert(Obstacle { reason, span: None });
        }
    }

    /// For each function that is not whole, one that it reaches and that is at fault. The fault goes no further than a
    /// function that can be left unknown.
    fn culprits(&mut self) -> FxHashMap<FunctionId, FunctionId> {
        let mut culprits: FxHashMap<_, _> = self.obstacles.keys().map(|&id| (id, id)).collect();
        for group in self.module.call_groups() {
            let callees = group.iter().flat_map(|&id| self.module.functions[id].callees());
            let mut known = callees.filter(|callee| !self.unknowns.contains_key(callee));
            if let Some(culprit) = known.find_map(|callee| culprits.get(&callee).copied()) {
                culprits.extend(group.iter().map(|&id| (id, culprit)));
            }
            for id in group {
                if culprits.contains_key(&id) && self.separable.contains_key(&id) {
                    self.separate(id, &culprits);
                }
            }
        }
        culprits
    }

    /// Points at the call that leads to the culprit.
    fn blame(&self, id: FunctionId, culprit: FunctionId, culprits: &FxHashMap<FunctionId, FunctionId>) -> Obstacle {
        let is_to_blame = |callee: FunctionId| culprits.contains_key(&callee) && !self.unknowns.contains_key(&callee);
        let call = self.calls.get(&id).into_iter().flatten().find(|(it, _)| is_to_blame(*it) && *it != id);
        let Some(&(callee, span)) = call.filter(|_| id != culprit) else { return self.obstacles[&culprit].clone() };
        let source = self.ids.iter().find(|(_, own)| **own == callee).map(|(&it, _)| &*self.program.functions[it].name);
        let reason = &self.obstacles[&culprits[&callee]].reason;
        Obstacle { reason: format!("{reason}, by way of `{}`", source.unwrap_or_default()), span }
    }
}
