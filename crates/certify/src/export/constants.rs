//! What a body's text says of its locals: which hold one constant, and so which blocks no run enters.

use aplomb_fixpoint::Lattice;
use aplomb_ir::*;
use aplomb_numeric::{Interval, decode};
use std::collections::{BTreeMap, BTreeSet};

pub struct Constants<'b> {
    program: &'b Program,
    body: &'b Body,
    /// The only statement that can change each local, where there is only one.
    definitions: BTreeMap<Local, Option<&'b StatementKind>>,
}

impl<'b> Constants<'b> {
    pub fn new(program: &'b Program, body: &'b Body) -> Constants<'b> {
        let mut definitions: BTreeMap<Local, Option<&StatementKind>> = body.params().map(|it| (it, None)).collect();
        for statement in body.statements() {
            if let Some(place) = lent_to_write(program, body, statement) {
                definitions.insert(place.local, None);
            }
            if let Some(place) = statement.destination() {
                let whole = place.as_local().map(|_| statement);
                definitions.entry(place.local).and_modify(|known| *known = None).or_insert(whole);
            }
        }
        Constants { program, body, definitions }
    }

    pub fn scalar(&self, local: Local) -> Option<u128> {
        match self.definitions.get(&local).copied()?? {
            StatementKind::Assign(_, Rvalue::Use(Operand::Constant(_, Value::Scalar(bits)))) => Some(*bits),
            StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Executing { .. }), .. } => Some(0),
            _ => None,
        }
    }

    /// The range of the items, if the local holds a constant sequence of integers or a reference to one.
    pub fn table(&self, local: Local) -> Option<Interval> {
        match self.definitions.get(&local).copied()?? {
            StatementKind::Assign(_, Rvalue::Use(Operand::Constant(ty, value))) => self.range_of_items(*ty, value),
            _ => None,
        }
    }

    fn range_of_items(&self, ty: Ty, value: &Value) -> Option<Interval> {
        match (value, &self.program.types[ty]) {
            (Value::Pointer(content), &TyKind::Ref(Mutability::Shared, ty)) => self.range_of_items(ty, content),
            (Value::Sequence(items), _) => {
                let integer = self.program.integer(self.program.types.element(ty)?)?;
                items.iter().try_fold(Interval::EMPTY, |range, item| match item {
                    Value::Scalar(bits) => Some(range.join(&Interval::point(decode(*bits, integer)))),
                    _ => None,
                })
            }
            _ => None,
        }
    }

    /// The one way out of a switch on a constant. Much of the models is behind one on `Executing`.
    pub fn taken(&self, terminator: &Terminator) -> Option<BlockId> {
        let Terminator::Switch { value, cases, otherwise } = terminator else { return None };
        let integer = self.program.integer(self.program.operand_ty(self.body, value))?;
        let known = decode(self.scalar(value.place()?.as_local()?)?, integer);
        Some(cases.iter().find(|case| decode(case.0, integer) == known).map_or(*otherwise, |case| case.1))
    }

    pub fn entered_blocks(&self) -> BTreeSet<BlockId> {
        let (mut entered, mut pending) = (BTreeSet::new(), vec![BlockId::new(0)]);
        while let Some(block) = pending.pop() {
            if entered.insert(block) {
                let terminator = &self.body.blocks[block].terminator;
                match self.taken(terminator) {
                    Some(only) => pending.push(only),
                    None => pending.extend(terminator.successors()),
                }
            }
        }
        entered
    }

    pub fn entered_statements(&self) -> Vec<&'b StatementKind> {
        let blocks = self.entered_blocks().into_iter().map(|block| &self.body.blocks[block]);
        blocks.flat_map(|block| &block.statements).map(|statement| &statement.kind).collect()
    }
}

/// The place to which a statement makes a pointer other than a shared reference.
pub fn lent_to_write<'s>(program: &Program, body: &Body, statement: &'s StatementKind) -> Option<&'s Place> {
    let StatementKind::Assign(target, Rvalue::Borrow(_, place)) = statement else { return None };
    (!is_shared(program, program.place_ty(body, target))).then_some(place)
}

pub fn is_shared(program: &Program, ty: Ty) -> bool {
    matches!(program.types[ty], TyKind::Ref(Mutability::Shared, _))
}
