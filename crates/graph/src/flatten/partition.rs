//! Decides which states stay apart (trace partitioning: Mauborgne and Rival, 2005).
//!
//! States that differ in a known discriminant, flag, concrete type or borrowed place of a live local are about to be
//! told apart again, by a `match` or a write. Keeping them apart until that local dies keeps what each one knows.

use super::value::{Hop, Root, Val};
use super::{Flattener, Frame, State};
use aplomb_fixpoint::Set;
use aplomb_ir::{Local, Ty};
use indexmap::IndexMap;
use rustc_hash::FxHasher;
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

/// How far into a value to look, from the finest partition to the coarsest.
const DEPTHS: [usize; 3] = [4, 2, 1];

impl Flattener<'_> {
    /// At most `limit` states for the runs of `states`, at a point where `live` holds.
    pub(super) fn regroup(
        &mut self,
        frame: &Frame,
        mut states: Vec<State>,
        live: &Set<Local>,
        limit: usize,
    ) -> Vec<State> {
        if self.prophecies.is_some() {
            states.iter_mut().for_each(|state| self.drop_dead_locals(frame, state, live));
        }
        states.retain(|state| !state.is_dead());
        if states.len() <= 1 {
            return states;
        }
        let keys_at = |depth| states.iter().map(|state| self.key(frame, state, live, depth)).collect::<Vec<u64>>();
        let keys = DEPTHS.into_iter().map(keys_at).find(|keys| BTreeSet::from_iter(keys).len() <= limit);
        let mut groups: IndexMap<u64, Vec<State>> = IndexMap::new();
        for (index, state) in states.into_iter().enumerate() {
            groups.entry(keys.as_ref().map_or(0, |keys| keys[index])).or_default().push(state);
        }
        let join = |mut group: Vec<State>| {
            if group.len() > 1 {
                group.iter_mut().for_each(|state| self.drop_dead_locals(frame, state, live));
            }
            self.join(group)
        };
        groups.into_values().map(join).collect()
    }

    fn key(&self, frame: &Frame, state: &State, live: &Set<Local>, depth: usize) -> u64 {
        // From the state 0, hashing zeros would change nothing.
        let mut hasher = FxHasher::with_seed(1);
        self.budget.spend(live.0.len() / 8);
        for &local in &live.0 {
            if let Some(value) = state.memory.get(&frame.root(local)) {
                self.describe(value, frame.body.locals[local].ty, depth, local.raw().into(), &mut hasher);
            }
        }
        hasher.finish()
    }

    /// `position` tells the parts of the frame apart.
    fn describe(&self, value: &Val, ty: Ty, depth: usize, position: u64, hasher: &mut FxHasher) {
        let is_known = |term| self.terms.as_constant(term).is_some();
        let (parts, types) = match value {
            _ if depth == 0 => return,
            &Val::Integer(flag) if ty == Ty::BOOL && is_known(flag) => return (position, flag).hash(hasher),
            Val::Erased(concrete, _) => return (position, concrete).hash(hasher),
            Val::Pointer(pointer) => {
                let field = |hop: &Hop| if let Hop::Field { index, .. } = hop { Some(*index) } else { None };
                pointer.path.hops.iter().for_each(|hop| field(hop).hash(hasher));
                return (position, pointer.path.root, pointer.erased).hash(hasher);
            }
            Val::Record(fields) => (&fields[..], self.record_fields(ty)),
            Val::Enum(tag, records) if is_known(*tag) => {
                (position, tag).hash(hasher);
                let Some(variant) = records.iter().position(|record| !record.is_absent()) else { return };
                (records[variant].parts(), self.program.fields(ty, variant as u32))
            }
            _ => return,
        };
        for (index, (part, &ty)) in parts.iter().zip(types.unwrap_or_default()).enumerate() {
            self.describe(part, ty, depth - 1, position.wrapping_mul(31).wrapping_add(index as u64 + 1), hasher);
        }
    }

    /// Removes the frame's locals that are not live and that no `&mut` leads to. Under prophecies none does.
    pub(super) fn drop_dead_locals(&mut self, frame: &Frame, state: &mut State, live: &Set<Local>) {
        if self.prophecies.is_some() {
            for root in Vec::from_iter(state.memory.range(Root::first_of_frame(frame.id)..).map(|(&root, _)| root)) {
                if let Root::Local { local, .. } = root
                    && !live.0.contains(&local)
                {
                    self.end_local(frame, state, local);
                }
            }
            return;
        }
        let mut own = state.memory.split_off(&Root::first_of_frame(frame.id));
        self.budget.spend(own.len() / 4);
        // A caller's variables outlive this frame's, so they hold no reference to them.
        let mut pending: Vec<Root> = live.0.iter().map(|&local| frame.root(local)).collect();
        state.memory.range(..Root::first_of_frame(0)).for_each(|(_, value)| value.collect_targets(&mut pending));
        while let Some(root) = pending.pop() {
            if let Some(value) = own.remove(&root) {
                if self.holdings(self.root_ty(root)).pointers {
                    value.collect_targets(&mut pending);
                }
                state.memory.insert(root, value);
            }
        }
    }
}
