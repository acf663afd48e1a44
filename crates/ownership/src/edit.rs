//! Changes to whole bodies and to the types of a whole program.

use crate::Prepared;
use aplomb_ir::*;
use rustc_hash::FxHashMap;

/// Changes the uses of locals, and not their declarations.
pub fn rename(body: &mut Body, new_name: impl Fn(Local) -> Local) {
    body.for_each_local(|local| *local = new_name(*local));
}

/// Makes these locals, which are the last, further parameters.
pub fn make_parameters(body: &mut Body, locals: std::ops::Range<usize>) {
    let (first, count) = (body.param_count + 1, locals.len());
    rename(body, |local| match local.index() {
        index if locals.contains(&index) => Local::new(first + index - locals.start),
        index if (first..locals.start).contains(&index) => local + count,
        _ => local,
    });
    body.locals.as_raw_slice_mut()[first..locals.end].rotate_right(count);
    body.param_count += count;
}

/// Runs what `emit` adds before the rest of the body.
pub fn prepend(mut body: Body, emit: impl FnOnce(&mut Builder)) -> Body {
    let start = body.add_block();
    body.blocks.swap(BlockId::START, start);
    let targets = body.blocks.iter_mut().flat_map(|block| block.terminator.successors_mut());
    for target in targets.filter(|target| **target == BlockId::START) {
        *target = start;
    }
    let mut code = Builder::new(body);
    emit(&mut code);
    code.end(Terminator::Goto(start));
    code.body
}

/// The type that takes the place of a pointer type, given what takes the place of its pointee.
pub type Replacement<'a> = Box<dyn Fn(&mut Types, Ty, Ty) -> Option<TyKind> + 'a>;

/// Builds a program whose pointers have other types. A struct or enum keeps its type, and only its fields change.
pub struct Retyped<'a> {
    pub program: Program,
    old: &'a Prepared,
    replacement: Replacement<'a>,
    known: FxHashMap<Ty, Ty>,
}

impl<'a> Retyped<'a> {
    /// The bodies are still the old ones.
    pub fn new(old: &'a Prepared, replacement: Replacement<'a>) -> Retyped<'a> {
        let mut new = Retyped { program: old.program.clone(), old, replacement, known: FxHashMap::default() };
        let (mut layouts, mut dispatches) = (old.program.layouts.clone(), old.program.dispatches.clone());
        let fields = layouts.values_mut().flatten().flat_map(|variant| &mut variant.fields);
        let receivers = dispatches.iter_mut().flat_map(|dispatch| &mut dispatch.targets).map(|target| &mut target.0);
        for ty in fields.chain(receivers) {
            *ty = new.ty(*ty);
        }
        (new.program.layouts, new.program.dispatches) = (layouts, dispatches);
        for adt in new.program.adts.iter_mut().filter(|adt| adt.kind == AdtKind::Cell) {
            adt.kind = AdtKind::Struct;
        }
        new
    }

    pub fn ty(&mut self, ty: Ty) -> Ty {
        let old = &self.old.program;
        if old.adt(ty).is_some() || !self.old.holders.holds(old, ty) {
            return ty;
        }
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let mut kind = old.types[ty].clone();
        kind.for_each_child(|child| *child = self.ty(*child));
        let pointee = old.types.pointee(ty).map(|pointee| self.ty(pointee));
        let kind = pointee.and_then(|pointee| (self.replacement)(&mut self.program.types, ty, pointee)).unwrap_or(kind);
        let new = self.program.types.intern(kind);
        self.known.insert(ty, new);
        new
    }

    /// A builder with the locals of an old function, at their new types, and the code that is to be rewritten.
    pub fn start(&mut self, function: FunctionId) -> (Builder, IndexVec<BlockId, Block>) {
        let mut body = self.old.program.functions[function].body.clone();
        body.for_each_ty(|ty| *ty = self.ty(*ty));
        Builder::emptied(body)
    }

    pub fn intern(&mut self, kind: TyKind) -> Ty {
        self.program.types.intern(kind)
    }
}
