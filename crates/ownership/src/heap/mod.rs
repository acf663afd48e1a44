//! Rewrites cells into an explicit heap: a pointer becomes a number, and each class gets a small store.
//!
//! A store has slots for the cells that were used last. Each use first brings its cell into the first slot, so it needs
//! no ownership, and two names find the same content exactly when their numbers are equal. A cell that is pushed out
//! is deposited in its class's pool, and what comes back may be any value of the pool: that is a weak update, as with
//! JayHorn's space invariants (Kahsai, Kersten, Rümmer and Schäf, LPAR 2017). Before other code runs, all cells that
//! it can reach are pushed out.
//!
//! ```text
//! a.set(1)      fetch(a); first = 1       a: 1
//! b.set(2)      fetch(b); first = 2       a: 2, if a == b; else b: 2, a: 1
//! f()           flush; f()                the pool has 1 and 2
//! a.get()       fetch(a); first           a: any value of the pool
//! ```

mod store;

use crate::classes::Class;
use crate::edit::{self, Retyped};
use crate::shapes::*;
use crate::{Prepared, Rewritten};
use aplomb_ir::*;
use std::collections::{BTreeMap, BTreeSet};
use store::{ADDRESS, Store};

/// A pointer is its number, and for a class that is not tracked the raw pointer itself.
const RAW: u32 = 1;

type Uses = BTreeMap<FunctionId, BTreeSet<Class>>;

pub fn rewrite(old: &Prepared) -> Rewritten {
    let replacement = |types: &mut Types, ty, content| {
        let (address, raw) = (store::address_type(types), types.intern(TyKind::RawPtr(Mutability::Mutable, content)));
        is_raw(&old.program, ty).then(|| TyKind::Tuple(vec![address, raw]))
    };
    let (mut new, uses) = (Retyped::new(old, Box::new(replacement)), uses(old));
    let classes: BTreeSet<Class> = uses.values().flatten().copied().collect();
    let stores = (0..).zip(classes).map(|(pool, class)| (class, Store::new(old, &mut new, class, pool))).collect();
    for &function in old.instances.keys() {
        let (code, blocks) = new.start(function);
        let rewriter =
            Rewriter { old, new: &mut new, uses: &uses, stores: &stores, function, code, handles: [].into() };
        new.program.functions[function].body = rewriter.function(blocks);
    }
    old.rewritten(new.program, &[], false)
}

/// The cell that a statement makes, reads or writes, if its class is tracked.
fn tracked_cell(old: &Prepared, function: FunctionId, statement: &StatementKind) -> Option<(Local, Class)> {
    let body = &old.program.functions[function].body;
    let pointer = match statement {
        StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Allocate), result, .. } => result.local,
        _ => places(statement).find_map(|place| cell_of(&old.program, body, place))?,
    };
    Some((pointer, old.classes.of(function, pointer))).filter(|&(_, class)| !old.classes.facts(class).is_untracked)
}

/// The stores that each function is given: those that it or its callees use.
fn uses(old: &Prepared) -> Uses {
    let statements = |function: FunctionId| old.program.functions[function].body.statements();
    let own = |function| statements(function).filter_map(|it| Some(tracked_cell(old, function, it)?.1)).collect();
    let mut uses: Uses = old.instances.keys().map(|&function| (function, own(function))).collect();
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for &caller in old.instances.keys().rev() {
            for statement in statements(caller) {
                let StatementKind::Call { callee, .. } = statement else { continue };
                let targets = old.program.targets(*callee);
                let needed: BTreeSet<Class> = targets.iter().filter_map(|it| uses.get(it)).flatten().copied().collect();
                for function in targets.iter().chain([&caller]) {
                    if let Some(own) = uses.get_mut(function) {
                        for &class in needed.iter() {
                            has_grown |= own.insert(class);
                        }
                    }
                }
            }
        }
    }
    uses
}

struct Rewriter<'a, 'p> {
    old: &'p Prepared,
    new: &'a mut Retyped<'p>,
    uses: &'a Uses,
    stores: &'a BTreeMap<Class, Store>,
    function: FunctionId,
    code: Builder,
    /// A `&mut` to each store.
    handles: BTreeMap<Class, Local>,
}

impl Rewriter<'_, '_> {
    fn function(mut self, blocks: IndexVec<BlockId, Block>) -> Body {
        let (first, is_root) = (self.code.body.locals.len(), self.old.program.roots.contains(&self.function));
        for class in &self.uses[&self.function] {
            self.handles.insert(*class, self.code.body.add_local(self.stores[class].handle));
        }
        for (id, Block { statements, terminator }) in blocks.into_iter_enumerated() {
            self.code.block = id;
            let originals = &self.old.program.functions[self.function].body.blocks[id].statements;
            for (original, Statement { kind, span }) in originals.iter().zip(statements) {
                self.code.span = span;
                self.statement(&original.kind, kind);
            }
            if is_root && terminator == Terminator::Return {
                self.flush(|_| true);
            }
            self.code.end(terminator);
        }
        if !is_root {
            edit::make_parameters(&mut self.code.body, first..first + self.handles.len());
            return self.code.body;
        }
        let address = store::address_type(&mut self.new.program.types);
        edit::prepend(self.code.body, |code| {
            for (class, &handle) in self.handles.iter() {
                self.stores[class].start(code, handle);
            }
            store::assume_arguments_are_old(self.old, self.function, address, code);
        })
    }

    fn lend(&mut self, class: Class) -> Operand {
        let store = Place::from(self.handles[&class]).deref();
        Operand::Move(self.code.compute(self.stores[&class].handle, Rvalue::Borrow(Mutability::Mutable, store)).into())
    }

    fn flush(&mut self, is_due: impl Fn(&Class) -> bool) {
        let outside = self.handles.keys().filter(|&&class| self.old.classes.facts(class).is_outside);
        for class in outside.copied().filter(is_due).collect::<Vec<_>>() {
            let (done, store) = (self.code.body.add_local(Ty::UNIT), self.lend(class));
            self.code.call(done, Callee::Function(self.stores[&class].flush), vec![store]);
        }
    }

    /// `statement` is `original`, with the new types in its constants.
    fn statement(&mut self, original: &StatementKind, mut statement: StatementKind) {
        let (old, function) = (self.old, self.function);
        if old.classes.lets_others_run(&old.program, function, original) {
            self.flush(|_| true);
        }
        let tracked = tracked_cell(old, function, original);
        if let (Some((pointer, class)), StatementKind::Call { args, .. }) = (tracked, &mut statement) {
            let (address, args) = (self.new_address(), vec![self.lend(class), args.remove(0)]);
            self.code.call(address, Callee::Function(self.stores[&class].allocate), args);
            let raw = self.raw_part(pointer);
            self.code.call(raw, Callee::Intrinsic(Intrinsic::Uninit), Vec::new());
            return self.join(pointer, address, raw);
        }
        if let Some((pointer, class)) = tracked {
            let args = vec![self.lend(class), Operand::Copy(Place::from(pointer).field(0, ADDRESS))];
            let done = self.code.body.add_local(Ty::UNIT);
            self.code.call(done, Callee::Function(self.stores[&class].fetch), args);
        }
        for place in statement.places_mut() {
            if cell_of(&old.program, &old.program.functions[function].body, place).is_some() {
                let mut content = match tracked {
                    Some((_, class)) => store::first_content(self.handles[&class]),
                    None => Place::from(place.local).field(0, RAW).deref(),
                };
                content.projections.extend(&place.projections[1..]);
                *place = content;
            }
        }
        if let StatementKind::Call { callee, args, .. } = &mut statement {
            self.pass_stores(*callee, args);
        }
        self.adapt_pointers(statement);
    }

    fn pass_stores(&mut self, callee: Callee, args: &mut Vec<Operand>) {
        let (targets, none) = (self.old.program.targets(callee), BTreeSet::new());
        let passed = targets.first().and_then(|target| self.uses.get(target)).unwrap_or(&none);
        if targets.iter().any(|&target| self.old.classes.is_interrupted(target)) {
            self.flush(|class| !passed.contains(class));
        }
        args.extend(passed.iter().map(|&class| self.lend(class)));
    }

    /// Emits a statement that may compare raw pointers, or make or use one of a class that is not tracked.
    fn adapt_pointers(&mut self, mut statement: StatementKind) {
        let (old, function) = (self.old, self.function);
        let locals = &old.program.functions[function].body.locals;
        let pointer = |place: &Place| {
            place.as_local().filter(|&local| locals.get(local).is_some_and(|it| is_raw(&old.program, it.ty)))
        };
        let (compares, makes) = match &statement {
            StatementKind::Assign(_, Rvalue::Binary(..)) => (true, false),
            StatementKind::Assign(_, Rvalue::Borrow(..) | Rvalue::Cast(..))
            | StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Allocate), .. } => (false, true),
            _ => return self.code.push(statement),
        };
        // Rust may reuse the address of a cell that has moved or gone, which only a bare pointer can see.
        let has_identity = |local| {
            let facts = old.classes.facts(old.classes.of(function, local));
            !facts.is_untracked && (old.program.language == Language::Imp || !facts.is_bare && !facts.is_inline)
        };
        let compared = || statement.operands().into_iter().filter_map(|operand| pointer(operand.place()?));
        let classes: BTreeSet<Class> = compared().map(|local| old.classes.of(function, local)).collect();
        let part = if compares && compared().all(has_identity) { ADDRESS } else { RAW };
        if let (StatementKind::Assign(_, value), true) = (&mut statement, compares || makes) {
            match value {
                Rvalue::Binary(op, ..) if part == ADDRESS && classes.len() > 1 => {
                    *value = Rvalue::Use(Operand::boolean(*op == BinaryOp::Ne));
                }
                _ => value.operands_mut().into_iter().for_each(|operand| {
                    if let Some(local) = operand.place().and_then(pointer) {
                        *operand = Operand::Copy(Place::from(local).field(0, part));
                    }
                }),
            }
        }
        let Some(made) = statement.destination().and_then(pointer) else { return self.code.push(statement) };
        let (address, raw) = (self.new_address(), self.raw_part(made));
        // The raw part is always a `*mut`.
        if let StatementKind::Assign(_, value) = &mut statement
            && let Rvalue::Borrow(Mutability::Shared, place) = value
        {
            let target = self.new.program.place_ty(&self.code.body, place);
            let constant = self.new.program.types.intern(TyKind::RawPtr(Mutability::Shared, target));
            let pointer = self.code.compute(constant, value.clone());
            *value = Rvalue::Cast(Cast::Pointer, Operand::Move(pointer.into()));
        }
        if let StatementKind::Assign(place, _) | StatementKind::Call { result: place, .. } = &mut statement {
            *place = raw.into();
        }
        self.code.push(statement);
        self.code.call(address, Callee::Intrinsic(Intrinsic::Uninit), Vec::new());
        self.join(made, address, raw);
    }

    fn new_address(&mut self) -> Local {
        self.code.body.add_local(store::address_type(&mut self.new.program.types))
    }

    fn raw_part(&mut self, pointer: Local) -> Local {
        let ty = self.new.program.place_ty(&self.code.body, &Place::from(pointer).field(0, RAW));
        self.code.body.add_local(ty)
    }

    fn join(&mut self, pointer: Local, address: Local, raw: Local) {
        self.code.assign(pointer, Rvalue::Record { variant: 0, fields: vec![address.into(), raw.into()] });
    }
}
