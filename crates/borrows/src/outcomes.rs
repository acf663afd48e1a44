//! Finishes the pure program, and says of each function whether it is whole.

use crate::{Context, Obstacle};
use aplomb_pure::FunctionId;
use rustc_hash::FxHashMap;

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

    fn reject(&mut self, faults: fn(&aplomb_pure::Module) -> Vec<(FunctionId, String)>) {
        for (id, reason) in faults(&self.module) {
            self.module.functions[id].body = None;
            self.obstacles.entry(id).or_insert(Obstacle { reason, span: None });
        }
    }

    /// For each function that is not whole, one that it reaches and that is at fault.
    fn culprits(&self) -> FxHashMap<FunctionId, FunctionId> {
        let mut culprits: FxHashMap<_, _> = self.obstacles.keys().map(|&id| (id, id)).collect();
        for group in self.module.call_groups() {
            let mut callees = group.iter().flat_map(|&id| self.module.functions[id].callees());
            if let Some(culprit) = callees.find_map(|callee| culprits.get(&callee).copied()) {
                culprits.extend(group.into_iter().map(|id| (id, culprit)));
            }
        }
        culprits
    }

    /// Points at the call that leads to the culprit.
    fn blame(&self, id: FunctionId, culprit: FunctionId, culprits: &FxHashMap<FunctionId, FunctionId>) -> Obstacle {
        let call = self.calls.get(&id).into_iter().flatten().find(|(it, _)| culprits.contains_key(it) && *it != id);
        let Some(&(callee, span)) = call.filter(|_| id != culprit) else { return self.obstacles[&culprit].clone() };
        let source = self.ids.iter().find(|(_, own)| **own == callee).map(|(&it, _)| &*self.program.functions[it].name);
        let reason = &self.obstacles[&culprits[&callee]].reason;
        Obstacle { reason: format!("{reason}, by way of `{}`", source.unwrap_or_default()), span }
    }
}
