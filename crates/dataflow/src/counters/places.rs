//! Where 64-bit integers are kept, and how each may have grown.
//!
//! Places are told apart by their local or their field, and never by the object that holds them. A shared reference
//! stands for its target. All that is in a sequence or a box, or is ever borrowed mutably, is one place for each type.

use aplomb_analyses::{mentions_raw_pointer, types_inside};
use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// At one step a nanosecond, a counter then takes more than a year to wrap.
const LARGEST_STEP: u128 = 256;
const LARGEST_START: u128 = 1 << 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Growth {
    /// A small constant.
    Step,
    Counter,
    Anything,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Local(FunctionId, Local),
    Field { holder: Holder, variant: u32, index: u32 },
    Heap(Ty),
}

/// A value of the package may be made at one instance of its type and used at another, so those are one holder.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    Own(AdtId),
    Closure(generic::ItemId),
    Other(Ty),
}

/// What unseen code can do with a type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Power {
    /// It holds a value, and can write where that leads.
    Holds,
    /// It makes values, as far as privacy allows.
    Makes,
    /// It ignores privacy.
    Forges,
}

pub struct Places<'p> {
    program: &'p Program,
    growth: FxHashMap<Node, Growth>,
    has_grown: bool,
    opened: FxHashSet<(Ty, Power)>,
    /// Whether no other crate can name a field of the package, as none can in a binary.
    is_closed: bool,
}

impl<'p> Places<'p> {
    pub fn new(program: &'p Program) -> Places<'p> {
        let is_main = |entry: &Entry| matches!(entry.access, Access::Main(_));
        let is_closed = program.roots_cover_api && !program.entries.is_empty() && program.entries.iter().all(is_main);
        Places { program, growth: FxHashMap::default(), has_grown: false, opened: FxHashSet::default(), is_closed }
    }

    /// Whether anything has grown since the last call.
    pub fn take_growth(&mut self) -> bool {
        std::mem::take(&mut self.has_grown)
    }

    fn is_tracked(&self, ty: Ty) -> bool {
        match self.program.types[ty] {
            TyKind::Ref(Mutability::Shared, target) => self.is_tracked(target),
            _ => matches!(self.program.integer(ty), Some(Integer::Machine { bits: 64, .. })),
        }
    }

    pub fn field(&self, ty: Ty, variant: u32, index: u32) -> Node {
        let holder = match self.program.types[ty] {
            TyKind::Adt(id, _) if self.program.adts[id].origin == Origin::Package => Holder::Own(id),
            TyKind::Closure { body, .. } => Holder::Closure(body),
            _ => Holder::Other(ty),
        };
        Node::Field { holder, variant, index }
    }

    pub fn node(&self, function: FunctionId, place: &Place) -> Node {
        let mut node = Node::Local(function, place.local);
        let mut ty = self.program.functions[function].body.locals[place.local].ty;
        for &projection in &place.projections {
            let inner = self.program.project(ty, projection).expect("places are validated");
            node = match projection {
                Projection::Deref if matches!(self.program.types[ty], TyKind::Ref(Mutability::Shared, _)) => node,
                Projection::Deref | Projection::Index(_) => Node::Heap(inner),
                Projection::Field { variant, index } => self.field(ty, variant, index),
            };
            ty = inner;
        }
        node
    }

    pub fn of_node(&self, node: Node) -> Growth {
        self.growth.get(&node).copied().unwrap_or(Growth::Step)
    }

    pub fn of_place(&self, function: FunctionId, place: &Place) -> Growth {
        let ty = self.program.place_ty(&self.program.functions[function].body, place);
        if self.is_tracked(ty) { self.of_node(self.node(function, place)) } else { Growth::Anything }
    }

    pub fn of_operand(&self, function: FunctionId, operand: &Operand) -> Growth {
        match operand {
            Operand::Copy(place) | Operand::Move(place) => self.of_place(function, place),
            Operand::Constant(ty, value) if self.is_tracked(*ty) => of_constant(value),
            Operand::Constant(..) => Growth::Anything,
        }
    }

    pub fn store(&mut self, node: Node, ty: Ty, growth: Growth) {
        if self.is_tracked(ty) && growth > self.of_node(node) {
            self.growth.insert(node, growth);
            self.has_grown = true;
        }
    }

    /// The place is borrowed mutably, so it is one with all others of its type that are.
    pub fn alias(&mut self, function: FunctionId, place: &Place) {
        let ty = self.program.place_ty(&self.program.functions[function].body, place);
        let (node, heap) = (self.node(function, place), Node::Heap(ty));
        let growth = self.of_node(node).max(self.of_node(heap));
        self.store(node, ty, growth);
        self.store(heap, ty, growth);
    }

    /// Stores the integers inside a constant, and the constant itself at `node`.
    pub fn store_constant(&mut self, node: Option<Node>, ty: Ty, value: &Value) {
        if let Some(node) = node {
            self.store(node, ty, of_constant(value));
        }
        let types = &self.program.types;
        match value {
            Value::Scalar(_) => {}
            Value::Record { variant, fields } => {
                let field_types = self.program.fields(ty, *variant).unwrap_or_default();
                for (index, (field, &field_ty)) in (0..).zip(fields.iter().zip(field_types)) {
                    self.store_constant(Some(self.field(ty, *variant, index)), field_ty, field);
                }
            }
            Value::Sequence(items) => {
                let Some(element) = types.element(ty).filter(|&element| element != Ty::U8) else { return };
                items.iter().for_each(|item| self.store_constant(Some(Node::Heap(element)), element, item));
            }
            Value::Pointer(content) => {
                let Some(target) = types.pointee(ty) else { return };
                let is_box = matches!(types[ty], TyKind::Box(_));
                self.store_constant(is_box.then_some(Node::Heap(target)), target, content);
            }
            Value::Erased(concrete, _) => self.forge(Some(Node::Heap(*concrete)), *concrete),
        }
    }

    /// A value from unseen code arrives at `node`.
    pub fn receive(&mut self, node: Node, ty: Ty) {
        // If the user chose the entries, functions that we never see have filled the private fields.
        let power = if self.program.roots_cover_api { Power::Makes } else { Power::Forges };
        self.open(Some(node), ty, power);
    }

    /// Unseen code gets a value.
    pub fn lend(&mut self, ty: Ty) {
        self.open(None, ty, Power::Holds);
    }

    pub fn forge(&mut self, node: Option<Node>, ty: Ty) {
        self.open(node, ty, Power::Forges);
    }

    /// Safe code gets a struct with private fields only from its arguments or by calling a root.
    pub fn call_unseen(&mut self, external: &External, inputs: &[Ty], result: Node, output: Ty) {
        let program = self.program;
        let is_own = |ty: &Ty| program.adt(*ty).is_some_and(|adt| adt.origin == Origin::Package);
        let may_forge = match external.kind {
            ExternalKind::Caller | ExternalKind::Chosen => false,
            ExternalKind::Unsupported | ExternalKind::Unreadable => true,
            ExternalKind::Unmodelled => {
                let given: FxHashSet<Ty> = inputs.iter().flat_map(|&input| types_inside(program, input)).collect();
                inputs.iter().chain([&output]).any(|&ty| mentions_raw_pointer(program, ty))
                    || types_inside(program, output).iter().any(|ty| is_own(ty) && !given.contains(ty))
            }
        };
        for &input in inputs {
            self.open(None, input, if may_forge { Power::Forges } else { Power::Holds });
        }
        self.open(Some(result), output, if may_forge { Power::Forges } else { Power::Makes });
    }

    fn open(&mut self, node: Option<Node>, ty: Ty, power: Power) {
        if let Some(node) = node.filter(|_| power != Power::Holds) {
            self.store(node, ty, Growth::Anything);
        }
        if !self.opened.insert((ty, power)) {
            return;
        }
        let (program, writing) = (self.program, if power == Power::Holds { Power::Makes } else { power });
        match program.types[ty] {
            TyKind::Ref(Mutability::Shared, target) => self.open(None, target, power),
            TyKind::Ref(_, target) | TyKind::RawPtr(_, target) => self.open(Some(Node::Heap(target)), target, writing),
            TyKind::Box(inner) | TyKind::Slice(inner) | TyKind::Array(inner, _) => {
                self.open(Some(Node::Heap(inner)), inner, power)
            }
            // A type that we cannot see into may be a cell.
            TyKind::Adt(_, ref args) if program.variants(ty).is_none() => {
                args.iter().for_each(|&arg| self.open(Some(Node::Heap(arg)), arg, writing));
            }
            _ => {
                let power = match program.adt(ty) {
                    Some(adt) if adt.is_forgeable && adt.origin == Origin::Package => Power::Forges,
                    Some(adt) if adt.kind == AdtKind::Cell => writing,
                    _ => power,
                };
                for (variant, fields) in (0..).map_while(|variant| Some((variant, program.fields(ty, variant)?))) {
                    for (index, &field) in (0..).zip(fields) {
                        if power == Power::Forges || !self.is_hidden(ty, variant, index, field) {
                            self.open(Some(self.field(ty, variant, index)), field, power);
                        }
                    }
                }
            }
        }
    }

    /// Whether only code that we see at this very type can change the field.
    fn is_hidden(&self, holder: Ty, variant: u32, index: u32, field: Ty) -> bool {
        let types = &self.program.types;
        let is_opaque = |kind: &TyKind| matches!(kind, TyKind::Opaque { .. });
        let (is_private, args) = match &types[holder] {
            TyKind::Closure { args, .. } => (true, args),
            TyKind::Adt(id, args) if self.program.adts[*id].origin == Origin::Package => {
                let adt = &self.program.adts[*id];
                let is_public = adt.variants[variant as usize].fields[index as usize].public;
                (!is_public || (self.is_closed && adt.public_path.is_none()), args)
            }
            _ => return false,
        };
        // A generic root may store its caller's `T` where another instance reads a `u64`.
        is_private && args.iter().all(|&arg| is_opaque(&types[arg])) && !types.mentions(field, &is_opaque)
    }
}

fn of_constant(value: &Value) -> Growth {
    match value {
        Value::Scalar(bits) => match (*bits as i128).unsigned_abs() {
            size if size <= LARGEST_STEP => Growth::Step,
            size if size <= LARGEST_START => Growth::Counter,
            _ => Growth::Anything,
        },
        Value::Pointer(target) => of_constant(target),
        _ => Growth::Anything,
    }
}
