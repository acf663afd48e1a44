//! The order of what a loop takes and gives. It must not depend on the order of the `let`s, since proofs do depend on it.

use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// The names of the function's parameters.
pub struct Order(Vec<Option<Arc<str>>>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Parameter(usize),
    Named(Arc<str>),
    /// These keep the order of their first use.
    Unnamed,
}

impl Order {
    pub fn new(function: &Function) -> Order {
        Order(function.params.iter().map(|&param| function.vars[param].name.clone()).collect())
    }

    fn rank(&self, VarDecl { name, .. }: &VarDecl) -> Rank {
        match (name, self.0.iter().position(|param| param == name)) {
            (Some(_), Some(position)) => Rank::Parameter(position),
            // It is rustc's name for the iterator of a `for`.
            (Some(name), None) if &**name != "iter" => Rank::Named(name.clone()),
            _ => Rank::Unnamed,
        }
    }

    /// `used` is in the order of first use.
    pub fn sorted(&self, mut used: Vec<Var>, vars: &Vars) -> Vec<Var> {
        used.sort_by_key(|&var| self.rank(&vars[var]));
        used
    }

    /// Sorts the parameters of each loop, and of each join that a loop leaves for.
    pub fn arrange_labels(&self, body: &mut Block, vars: &Vars) {
        let mut labels = FxHashSet::default();
        body.walk(&mut |block| {
            let End::Loop { label, body, .. } = &block.end else { return };
            let mut staying = FxHashSet::from_iter([*label]);
            labels.insert(*label);
            body.walk(&mut |block| match &block.end {
                End::Join { label, body, .. } if body.reaches(&staying) => {
                    staying.insert(*label);
                }
                End::Jump(label, _) if !staying.contains(label) => {
                    labels.insert(*label);
                }
                _ => {}
            });
        });
        // For each label, the old position of each parameter. The walk meets a label before the jumps to it.
        let mut positions = FxHashMap::<Label, Vec<usize>>::default();
        body.walk_mut(&mut |block| {
            if let End::Join { label, params, body, .. } | End::Loop { label, params, body, .. } = &mut block.end
                && labels.contains(label)
            {
                let used = body.free_vars();
                let mut old: Vec<usize> = (0..params.len()).collect();
                old.sort_by_key(|&at| (self.rank(&vars[params[at]]), used.get_index_of(&params[at])));
                *params = old.iter().map(|&at| params[at]).collect();
                positions.insert(*label, old);
            }
            if let End::Jump(label, args) | End::Loop { label, args, .. } = &mut block.end
                && let Some(old) = positions.get(label)
            {
                *args = old.iter().map(|&at| args[at]).collect();
            }
        });
    }
}
