//! The store of one class, and the functions that work on it.
//!
//! A store is a tuple of slots, the most recently used first, and then the next address. A slot is `(address, is_used,
//! content)`. Cells that a run makes have the addresses from 1 on.

use crate::Prepared;
use crate::classes::Class;
use crate::edit::Retyped;
use crate::shapes::{is_inline_cell, is_raw, parts};
use aplomb_ir::*;

/// In a slot, and in a pointer.
pub const ADDRESS: u32 = 0;
const IS_USED: u32 = 1;
const CONTENT: u32 = 2;
/// Each slot adds a case to each use of a cell whose address is not a constant.
const SLOTS: std::ops::RangeInclusive<usize> = 2..=6;
const SLOTS_IF_OUTSIDE: u32 = 3;
const HANDLE: Local = Local::from_raw_unchecked(1);
const ARGUMENT: Local = Local::from_raw_unchecked(2);

pub fn address_type(types: &mut Types) -> Ty {
    types.intern(TyKind::Int(IntTy { signed: true, width: Width::Bits(128) }))
}

pub fn first_content(handle: Local) -> Place {
    Place::from(handle).deref().field(0, 0).field(0, CONTENT)
}

pub struct Store {
    layout: Layout,
    /// A `&mut` to the store, which each of the functions takes first.
    pub handle: Ty,
    /// `(handle, content) -> address`
    pub allocate: FunctionId,
    /// `(handle, address)`: brings the cell into the first slot.
    pub fetch: FunctionId,
    /// `(handle)`: empties every slot.
    pub flush: FunctionId,
}

struct Layout {
    whole: Ty,
    slot: Ty,
    address: Ty,
    content: Ty,
    slots: u32,
    /// Absent if a cell that is not in the store may hold anything.
    pool: Option<Pool>,
    /// The addresses in a content that no other cell's content has.
    unique: Vec<Vec<Projection>>,
}

impl Store {
    pub fn new(old: &Prepared, new: &mut Retyped, class: Class, pool: u32) -> Store {
        let facts = old.classes.facts(class);
        let original = old.program.types.pointee(old.classes.ty(class)).expect("a class is of pointers");
        let (content, address) = (new.ty(original), address_type(&mut new.program.types));
        let slots = match facts.is_outside {
            true => SLOTS_IF_OUTSIDE,
            false => facts.allocations.clamp(*SLOTS.start(), *SLOTS.end()) as u32,
        };
        let slot = new.intern(TyKind::Tuple(vec![address, Ty::BOOL, content]));
        let whole = new.intern(TyKind::Tuple((0..slots).map(|_| slot).chain([address]).collect()));
        let handle = new.intern(TyKind::Ref(Mutability::Mutable, whole));
        // An address means nothing in another call of a root.
        let has_foreign_addresses = facts.is_outside && old.holders.holds(&old.program, original);
        let pool = (!facts.is_exposed && facts.allocations > 0 && !has_foreign_addresses).then_some(Pool(pool));
        let inline = sure_pointers(&old.program, original).into_iter().filter(|it| it.is_inline && pool.is_none());
        let layout =
            Layout { whole, slot, address, content, slots, pool, unique: inline.map(|it| it.address()).collect() };
        let mut define = |name: &str, inputs: &[Ty], output, emit: fn(&Layout, &mut Builder)| {
            let mut code = Builder::new(Body::new(inputs, output));
            emit(&layout, &mut code);
            code.end(Terminator::Return);
            new.program.functions.push(Function { name: format!("heap::{name}"), origin: Origin::Std, body: code.body })
        };
        Store {
            handle,
            allocate: define("allocate", &[handle, content], address, Layout::allocate),
            fetch: define("fetch", &[handle, address], Ty::UNIT, Layout::fetch),
            flush: define("flush", &[handle], Ty::UNIT, Layout::flush),
            layout,
        }
    }

    /// Makes an empty store, and points `handle` at it.
    pub fn start(&self, code: &mut Builder, handle: Local) {
        let layout = &self.layout;
        let content = code.intrinsic(layout.content, Intrinsic::Uninit, Vec::new());
        let fields = vec![Operand::scalar(layout.address, 0), Operand::boolean(false), content.into()];
        let empty = code.compute(layout.slot, Rvalue::Record { variant: 0, fields });
        let fields = (0..layout.slots).map(|_| empty.into()).chain([Operand::scalar(layout.address, 1)]).collect();
        let store = code.compute(layout.whole, Rvalue::Record { variant: 0, fields });
        code.assign(handle, Rvalue::Borrow(Mutability::Mutable, store.into()));
    }
}

fn slot(index: u32) -> Place {
    Place::from(HANDLE).deref().field(0, index)
}

fn part(index: u32, part: u32) -> Operand {
    Operand::Copy(slot(index).field(0, part))
}

fn assume(code: &mut Builder, relation: BinaryOp, left: Operand, right: Operand) {
    let condition = code.compare(relation, left, right);
    code.push(StatementKind::Assume { condition, expected: true });
}

fn extended(mut place: Place, path: &[Projection]) -> Operand {
    place.projections.extend(path);
    Operand::Copy(place)
}

impl Layout {
    fn next_address(&self) -> Place {
        slot(self.slots)
    }

    fn deposit(&self, code: &mut Builder, index: u32) {
        if let Some(pool) = self.pool {
            code.when(part(index, IS_USED), |code| {
                code.intrinsic(Ty::UNIT, Intrinsic::Deposit(pool), vec![part(index, CONTENT)]);
            });
        }
    }

    /// Puts a cell in the first slot, and moves those before slot `last` down by one.
    fn put_first(&self, code: &mut Builder, last: u32, address: Local, content: Local) {
        for index in (0..last).rev() {
            code.assign(slot(index + 1), Rvalue::Use(Operand::Copy(slot(index))));
        }
        let fields = vec![address.into(), Operand::boolean(true), content.into()];
        code.assign(slot(0), Rvalue::Record { variant: 0, fields });
    }

    fn allocate(&self, code: &mut Builder) {
        self.deposit(code, self.slots - 1);
        code.assign(Local::RESULT, Rvalue::Use(Operand::Copy(self.next_address())));
        let after = Rvalue::Binary(BinaryOp::Add, Local::RESULT.into(), Operand::scalar(self.address, 1));
        code.assign(self.next_address(), after);
        self.put_first(code, self.slots - 1, Local::RESULT, ARGUMENT);
    }

    fn fetch(&self, code: &mut Builder) {
        for index in 0..self.slots {
            let is_same = code.compare(BinaryOp::Eq, part(index, ADDRESS), ARGUMENT.into());
            let is_here = code.compare(BinaryOp::And, part(index, IS_USED), is_same);
            let [here, later] = [(); 2].map(|()| code.body.add_block());
            code.end(Terminator::branch(is_here, here, later));
            code.block = here;
            let content = code.compute(self.content, Rvalue::Use(part(index, CONTENT)));
            self.put_first(code, index, ARGUMENT, content);
            code.end(Terminator::Return);
            code.block = later;
        }
        assume(code, BinaryOp::Lt, ARGUMENT.into(), Operand::Copy(self.next_address()));
        let content = code.intrinsic(self.content, self.pool.map_or(Intrinsic::Any, Intrinsic::Withdraw), Vec::new());
        for (index, path) in (0..self.slots).flat_map(|index| self.unique.iter().map(move |path| (index, path))) {
            let other = extended(slot(index).field(0, CONTENT), path);
            code.when(part(index, IS_USED), |code| {
                assume(code, BinaryOp::Ne, extended(content.into(), path), other.clone());
            });
        }
        self.deposit(code, self.slots - 1);
        self.put_first(code, self.slots - 1, ARGUMENT, content);
    }

    fn flush(&self, code: &mut Builder) {
        for index in 0..self.slots {
            self.deposit(code, index);
            code.assign(slot(index).field(0, IS_USED), Rvalue::Use(Operand::boolean(false)));
        }
    }
}

/// A pointer that every value of some type has in its own memory.
struct SurePointer {
    path: Vec<Projection>,
    is_inline: bool,
}

impl SurePointer {
    fn address(&self) -> Vec<Projection> {
        [&self.path[..], &[Projection::Field { variant: 0, index: ADDRESS }]].concat()
    }
}

fn sure_pointers(program: &Program, ty: Ty) -> Vec<SurePointer> {
    if is_raw(program, ty) {
        return vec![SurePointer { path: Vec::new(), is_inline: false }];
    }
    let is_struct = program.fields(ty, 0).is_some() && program.fields(ty, 1).is_none();
    let in_field = |(step, field)| {
        sure_pointers(program, field).into_iter().map(move |inner| SurePointer {
            path: [&[step], &inner.path[..]].concat(),
            is_inline: inner.is_inline || is_inline_cell(program, ty),
        })
    };
    parts(program, ty).into_iter().filter(|_| is_struct).flat_map(in_field).collect()
}

/// The cells that a root is given are none that it makes, and those that lie in one argument differ.
pub fn assume_arguments_are_old(old: &Prepared, root: FunctionId, address: Ty, code: &mut Builder) {
    let (program, body) = (&old.program, &old.program.functions[root].body);
    for param in body.params() {
        let is_reference = matches!(program.types[body.locals[param].ty], TyKind::Ref(..));
        let value = if is_reference { Place::from(param).deref() } else { param.into() };
        let pointers = sure_pointers(program, program.place_ty(body, &value));
        let class =
            |pointer: &SurePointer| old.classes.at(root, param, &[&value.projections[..], &pointer.path].concat());
        for (index, pointer) in pointers.iter().enumerate() {
            let own = extended(value.clone(), &pointer.address());
            assume(code, BinaryOp::Le, own.clone(), Operand::scalar(address, 0));
            for other in pointers[..index].iter().filter(|it| it.is_inline && pointer.is_inline) {
                if class(other) == class(pointer) {
                    assume(code, BinaryOp::Ne, own.clone(), extended(value.clone(), &other.address()));
                }
            }
        }
    }
}
