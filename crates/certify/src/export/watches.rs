//! Where, in the core, the variables of a function are when a run arrives at each of its lines.

use super::{Exporter, body_of};
use crate::certificate::Position;
use crate::language::*;
use crate::plan::Plan;
use aplomb_analyses::Liveness;
use aplomb_dataflow::graph::Selector;
use aplomb_dataflow::inspect::{Integer, Lines, Station};
use aplomb_dataflow::leaf_name;
use aplomb_ir::{FunctionId, Local, Mutability, TyKind};
use aplomb_numeric::Interval;
use serde::Serialize;

/// As in `lean/Analyser.lean`, with what the places are called and what their types allow.
#[derive(Serialize)]
pub struct Watch {
    position: Position,
    places: Vec<Place>,
    #[serde(skip)]
    pub variables: Vec<Integer>,
    #[serde(skip)]
    pub line: Station,
}

impl Exporter<'_> {
    /// The integers and lengths in the named variables that are still to be read.
    pub fn watches(&self, plan: &Plan, function: FunctionId) -> Vec<Watch> {
        let mut writer = self.writer(plan, function);
        let (body, starts) = (writer.body, writer.body());
        let liveness = Liveness::new(body);
        let mut watches = Vec::new();
        for ((block, index), line) in Lines::of(body).arrivals {
            let Some(&(start, statement)) = starts.get(&(block, index)) else { continue };
            let live = liveness.before(body, block, index).0;
            let (variables, places) = live.into_iter().flat_map(|local| writer.named_leaves(local)).unzip();
            let position = Position { function: body_of(function), block: start, statement };
            watches.push(Watch { position, places, variables, line });
        }
        watches
    }
}

impl super::Writer<'_> {
    fn named_leaves(&self, local: Local) -> Vec<(Integer, Place)> {
        let (declared, place) = (&self.body.locals[local], self.local(local));
        let Some(name) = declared.name.as_deref() else { return Vec::new() };
        let (value, ty) = match self.program.types[declared.ty] {
            TyKind::Ref(Mutability::Mutable, pointee) => (self.pointee(place, declared.ty), pointee),
            _ => (place, declared.ty),
        };
        let is_to_integer =
            self.program.types.pointee(declared.ty).is_some_and(|it| self.program.integer(it).is_some());
        let named = |leaf: Vec<Selector>| {
            let (owner, owner_ty) = self.owner_of(value.clone(), ty, &leaf)?;
            let (place, bounds) = match leaf.last() {
                // Neither is the length of an array stored, nor is a discriminant of interest.
                Some(Selector::Length) if matches!(self.program.types[owner_ty], TyKind::Array(..)) => return None,
                Some(Selector::Discriminant) => return None,
                Some(Selector::Length) => (owner.part(LENGTH), Interval::at_least(0)),
                _ => (owner, Interval::of(self.program.integer(owner_ty)?)),
            };
            let (name, _) = leaf_name(self.program, name, ty, &leaf)?;
            let name = if is_to_integer { format!("*{name}") } else { name };
            Some((Integer { name, bounds }, place))
        };
        self.leaves(ty).into_iter().filter_map(named).collect()
    }
}
