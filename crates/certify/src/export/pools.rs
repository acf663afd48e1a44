//! Where structs leave the core and come back, so that a certificate can give them invariants.
//!
//! A struct in a frame may hold anything. The lowering keeps one rule: **the private leaves of every struct that is outside
//! have been handed out**, into that struct's pool. So one that comes from outside is taken in from the pool.
//!
//! | A struct | Is |
//! | --- | --- |
//! | Stored outside, or given to unseen code or to a call apart, in any wrapping | Handed out |
//! | Left to the caller by an entry, as its result or behind a `&mut` | Handed out |
//! | Seen through a raw pointer, or through a link that a shared reference hides | Handed out |
//! | In a constant | Handed out at each use |
//! | Changed while it is outside, or by an outlined function | Handed out with any leaves, which ends its invariant |
//! | An argument of an entry, read from outside, or the result of unseen code or of a call apart | Taken in |
//!
//! With `pub fn new() -> Ring { Ring { at: 0 } }` and `pub fn turn(&mut self) { self.at = (self.at + 1) % 8 }`, the entry of
//! `new` hands out `[0]`. That of `turn` takes in some `[at]`, and hands out `[(at + 1) % 8]`. The pool holds 0 to 7.

use super::Writer;
use super::constants::lent_to_write;
use super::exposure::{Pointing, is_sequence, pointing};
use super::leaves::Leaf;
use crate::language::*;
use aplomb_analyses::{CallGraph, bases, types_inside};
use aplomb_dataflow::graph::Selector;
use aplomb_ir::{
    self as ir, AdtId, AdtKind, FunctionId, Operand, Projection, Rvalue, StatementKind, Ty, TyKind, Value,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// How many parts of one value are searched for structs. Those in the rest are taken to hold anything.
const MOST_PARTS: usize = 200;

/// A struct, and the leaves of it that its pool keeps.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pool {
    pub adt: AdtId,
    pub leaves: Vec<Leaf>,
}

pub struct Pools<'p> {
    program: &'p ir::Program,
    pools: Vec<Pool>,
    /// For each pool, the functions that may make or change its struct, themselves or through calls.
    shapers: Vec<BTreeSet<FunctionId>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Out,
    In,
}

impl<'p> Pools<'p> {
    /// The plan may come from a file, so a pool is used only if outside code can change none of its leaves.
    pub fn new(program: &'p ir::Program, planned: &[Pool]) -> Pools<'p> {
        let mut pools = Pools { program, pools: Vec::new(), shapers: Vec::new() };
        if planned.is_empty() {
            return pools;
        }
        let guarded = aplomb_dataflow::guarded_structs(program);
        let is_private = |adt: AdtId, leaf: &Leaf| {
            let Some(&Selector::Field(index)) = leaf.first() else { return false };
            program.adts[adt].variants[0].fields.get(index as usize).is_some_and(|field| !field.public)
        };
        let is_sound = |it: &&Pool| guarded.contains(&it.adt) && it.leaves.iter().all(|leaf| is_private(it.adt, leaf));
        pools.pools = planned.iter().filter(is_sound).cloned().collect();

        let mut shapers = vec![BTreeSet::new(); pools.pools.len()];
        for (id, ir::Function { body, .. }) in program.functions.iter_enumerated() {
            for pool in body.statements().flat_map(|statement| pools.shaped_by(body, statement)) {
                shapers[pool].insert(id);
            }
        }
        let calls = CallGraph::new(program);
        Pools { shapers: shapers.into_iter().map(|direct| calls.above(direct)).collect(), ..pools }
    }

    pub fn all(&self) -> &[Pool] {
        &self.pools
    }

    /// The pools whose structs a call of the function may make or change.
    pub fn shaped_in(&self, function: FunctionId) -> Vec<usize> {
        (0..self.pools.len()).filter(|&pool| self.shapers[pool].contains(&function)).collect()
    }

    fn of(&self, ty: Ty) -> Option<usize> {
        let TyKind::Adt(adt, _) = self.program.types[ty] else { return None };
        self.pools.iter().position(|pool| pool.adt == adt)
    }

    pub(super) fn inside(&self, ty: Ty) -> BTreeSet<usize> {
        types_inside(self.program, ty).into_iter().filter_map(|ty| self.of(ty)).collect()
    }

    fn shaped_by(&self, body: &ir::Body, statement: &StatementKind) -> Vec<usize> {
        let mut shaped = Vec::from_iter(self.changed_by(body, statement).into_iter().map(|it| it.0));
        shaped.extend(self.constants_in(statement).into_iter().map(|it| it.0));
        if let StatementKind::Assign(place, Rvalue::Record { .. }) = statement {
            shaped.extend(self.of(self.program.place_ty(body, place)));
        }
        shaped
    }

    /// The structs of which a statement writes a leaf, or lends one to be written.
    fn changed_by(&self, body: &ir::Body, statement: &StatementKind) -> Vec<(usize, ir::Place)> {
        let mut changed = Vec::new();
        for place in statement.destination().into_iter().chain(lent_to_write(self.program, body, statement)) {
            for (depth, ty) in bases(self.program, body, place).enumerate() {
                let (Some(pool), [Projection::Field { index, .. }, rest @ ..]) =
                    (self.of(ty), &place.projections[depth..])
                else {
                    continue;
                };
                let keeps_length = rest.iter().any(|it| matches!(it, Projection::Index(_)))
                    || is_sequence(self.program, self.program.place_ty(body, place));
                if !keeps_length && self.pools[pool].leaves.iter().any(|leaf| leaf[0] == Selector::Field(*index)) {
                    let mut whole = place.clone();
                    whole.projections.truncate(depth);
                    changed.push((pool, whole));
                }
            }
        }
        changed
    }

    fn constants_in<'s>(&self, statement: &'s StatementKind) -> Vec<(usize, Ty, &'s Value)> {
        let (types, mut found) = (&self.program.types, Vec::new());
        let constant = |operand| if let &Operand::Constant(ty, ref value) = operand { Some((ty, value)) } else { None };
        let mut pending = Vec::from_iter(statement.operands().into_iter().filter_map(constant));
        while let Some((ty, value)) = pending.pop() {
            found.extend(self.of(ty).map(|pool| (pool, ty, value)));
            match value {
                Value::Scalar(_) => {}
                Value::Record { variant, fields } => {
                    pending
                        .extend(self.program.fields(ty, *variant).unwrap_or_default().iter().copied().zip(&**fields));
                }
                Value::Sequence(items) => pending.extend(types.element(ty).into_iter().cycle().zip(&**items)),
                Value::Pointer(content) => pending.extend(types.pointee(ty).map(|ty| (ty, &**content))),
                Value::Erased(concrete, inner) => match &**inner {
                    Value::Pointer(content) => pending.push((*concrete, content)),
                    function => pending.push((*concrete, function)),
                },
            }
        }
        found
    }
}

impl Writer<'_> {
    /// Hands out the structs in a value, and those behind its links.
    pub(super) fn hand_out(&mut self, value: &Place, ty: Ty) {
        if self.holds_pooled(ty) {
            self.if_inside(value, |this| this.cross(value.clone(), ty, Way::Out, &mut { MOST_PARTS }));
        }
    }

    /// Takes in the structs of a value that has just come from outside.
    pub(super) fn take_in(&mut self, value: &Place, ty: Ty) {
        if self.holds_pooled(ty) {
            self.if_inside(value, |this| this.cross(value.clone(), ty, Way::In, &mut { MOST_PARTS }));
        }
    }

    pub(super) fn hand_out_anything(&mut self, pool: usize) {
        let values = self.exporter.pools.pools[pool].leaves.iter().map(|_| self.arbitrary()).collect();
        self.emit(Statement::HandOut { pool, values });
    }

    /// Hands out what a statement puts outside by its text alone: its constants, and the structs that it changes there.
    pub(super) fn hand_out_for(&mut self, statement: &StatementKind) {
        let pools = &self.exporter.pools;
        if pools.pools.is_empty() {
            return;
        }
        for (pool, ty, value) in pools.constants_in(statement) {
            let constant = self.operand(&Operand::Constant(ty, value.clone()));
            self.cross_struct(pool, &constant, ty, Way::Out);
        }
        for (pool, place) in pools.changed_by(self.body, statement) {
            let place = self.place(&place);
            let is_inside = self.is_inside(&place);
            self.when(vec![-&is_inside], |this| this.hand_out_anything(pool));
        }
    }

    fn cross(&mut self, value: Place, ty: Ty, way: Way, parts_left: &mut usize) {
        let pools = &self.exporter.pools;
        if value == Place::Outside || !self.holds_pooled(ty) {
            return;
        } else if *parts_left == 0 {
            for pool in pools.inside(ty).into_iter().filter(|_| way == Way::Out) {
                self.hand_out_anything(pool);
            }
            return;
        }
        *parts_left -= 1;
        if let Some(pool) = pools.of(ty) {
            self.cross_struct(pool, &value, ty, way);
        }
        if let Some(pointee) = self.program.types.pointee(ty) {
            let target = self.pointee(value, ty);
            match (pointing(self.program, ty), way) {
                (Pointing::Copy, _) => self.cross(target, pointee, way, parts_left),
                (Pointing::Link, Way::Out) => {
                    self.if_inside(&target, |this| this.cross(target.clone(), pointee, way, parts_left));
                }
                // A link that comes from outside points there.
                (Pointing::Link, Way::In) | (Pointing::Outside, _) => {}
            }
        } else if way == Way::Out || !self.may_be_uninitialised(ty) {
            self.cross_fields(&value, ty, way, parts_left);
        }
    }

    fn cross_fields(&mut self, record: &Place, ty: Ty, way: Way, parts_left: &mut usize) {
        let discriminants = self.discriminants(ty);
        for variant in 0..self.program.variants(ty).map_or(1, <[_]>::len) as u32 {
            let fields = self.program.fields(ty, variant).unwrap_or_default();
            if !fields.iter().any(|&field| self.holds_pooled(field)) {
                continue;
            }
            let is_active = match &discriminants {
                Some(all) => {
                    let stored = Sum::atom(self.fetch(record.clone().part(DISCRIMINANT)));
                    within(&stored, all[variant as usize], all[variant as usize])
                }
                None => Vec::new(),
            };
            self.when(is_active, |this| {
                for (index, &field) in (0..).zip(fields) {
                    this.cross(this.field(record.clone(), ty, variant, index), field, way, parts_left);
                }
            });
        }
    }

    fn may_be_uninitialised(&self, ty: Ty) -> bool {
        self.program.adt(ty).is_some_and(|adt| matches!(adt.kind, AdtKind::Undropped | AdtKind::Union))
    }

    /// One instance of a generic struct may lack a leaf that another has.
    fn cross_struct(&mut self, pool: usize, value: &Place, ty: Ty, way: Way) {
        let leaves = &self.exporter.pools.pools[pool].leaves;
        let read = |leaf: &Leaf| self.read_leaf(value.clone(), ty, leaf).unwrap_or_else(|| self.arbitrary());
        let values = leaves.iter().map(read).collect();
        self.emit(match way {
            Way::Out => Statement::HandOut { pool, values },
            Way::In => Statement::TakeIn { pool, values },
        });
    }
}
