//! Lowers one MIR body to the IR, leaving rustc's details behind.

mod calls;
mod captures;
mod coroutines;
mod function_types;
mod intrinsics;
mod items;
mod paths;
mod places;
mod rvalues;
mod sites;
mod twins;
mod two_phase;
mod types;

use crate::Unreadable;
use crate::link::{Crate, LocalItem, Role};
use crate::mir::{self, syntax};
use crate::source::SourceSpan;
use aplomb_ir::generic::{Callee, ItemKind, Param, ParamKind};
use aplomb_ir::*;
use rustc_hash::FxHashMap;
pub use sites::MacroUses;
pub use types::hidden_index;

type Outcome<T> = Result<T, Unreadable>;

struct Lowering<'l, 'a> {
    krate: &'l mut Crate<'a>,
    item: &'l LocalItem<'a>,
    params: Vec<Param>,
    mir: &'l syntax::Body,
    body: Body<Callee>,
    blocks: FxHashMap<u32, BlockId>,
    /// Where statements go, and the span that they get.
    block: BlockId,
    span: Option<Span>,
    /// The position of each block's terminator, for a body of the package.
    positions: FxHashMap<u32, sites::Located>,
    site_count: u32,
    extent: Option<Span>,
    /// The block of MIR that is being lowered.
    source: Option<&'l syntax::Block>,
    /// The pairs of a result and an overflow flag, which become two locals.
    checked_operations: FxHashMap<u32, rvalues::CheckedOperation>,
    hidden: Vec<(u32, Ty)>,
    /// In an `async` body, the block that returns `Pending`.
    pending_exit: Option<BlockId>,
}

/// `extent` is where the package writes the item, and is absent outside the package.
pub fn body<'a>(
    krate: &mut Crate<'a>,
    item: &LocalItem<'a>,
    text: &str,
    extent: Option<Span>,
    macro_uses: &mut MacroUses,
) -> Outcome<Body<Callee>> {
    let declared = &krate.library.items[item.id];
    let mut params = declared.generics.params.clone();
    let text = twins::rename(text, &mut params, &declared.inputs, &krate.library.types)?;
    let mut mir = mir::parse(&text, &anonymous_names(&params), &|path| krate.respell(item.owner, path))?;
    if mir.is_coroutine {
        coroutines::remove_context(&mut mir)?;
    }
    let positions = extent.map(|extent| sites::locate(krate, &mir, extent, macro_uses)).unwrap_or_default();
    let mut lowering = Lowering {
        krate,
        item,
        params,
        mir: &mir,
        body: Body::new(&[], Ty::UNIT),
        blocks: FxHashMap::from_iter([(0, BlockId::START)]),
        block: BlockId::START,
        span: None,
        positions,
        site_count: 0,
        extent,
        source: None,
        checked_operations: FxHashMap::default(),
        hidden: Vec::new(),
        pending_exit: None,
    };
    lowering.locals()?;
    lowering.blocks()?;
    if mir.is_coroutine {
        lowering.wrap_result_in_poll()?;
    }
    let Lowering { mut body, hidden, .. } = lowering;
    two_phase::delay_borrows(&mut body);
    let declared = &mut krate.library.items[item.id];
    declared.hidden = hidden;
    if item.path != item.owner.path {
        (declared.inputs, declared.output) = (body.inputs(), body.output());
    }
    Ok(body)
}

fn anonymous_names(params: &[Param]) -> Vec<&str> {
    params.iter().filter(|param| param.kind == ParamKind::Anonymous).map(|param| param.name.as_str()).collect()
}

/// The value of the constant at `path`, if it is an unsigned literal.
pub fn literal_constant(krate: &Crate, path: &str) -> Option<u128> {
    let body = mir::parse(&krate.body_text(path).ok()?, &[], &|_| Ok(())).ok()?;
    match &body.blocks.get(&0).filter(|_| body.blocks.len() == 1)?.assignments[..] {
        [
            syntax::Assignment {
                value: syntax::Rvalue::Use(syntax::Operand::Literal(syntax::Literal::Bits(bits), ty)),
                ..
            },
        ] => matches!(ty, syntax::Type::Path(name) if !name.name().starts_with('i')).then_some(*bits),
        _ => None,
    }
}

impl Lowering<'_, '_> {
    fn is_model(&self) -> bool {
        self.krate.dump.role == Role::Models
    }

    fn is_core(&self) -> bool {
        self.krate.dump.role == Role::Core
    }

    fn kind(&self, ty: Ty) -> &TyKind {
        &self.krate.library.types[ty]
    }

    fn adt(&self, ty: Ty) -> Option<&Adt> {
        match self.kind(ty) {
            TyKind::Adt(id, _) => Some(&self.krate.library.adts[*id].adt),
            _ => None,
        }
    }

    /// Sign-extends the bits of a signed integer, as the IR wants.
    fn extend(&self, bits: u128, ty: Ty) -> u128 {
        let unused = match *self.kind(ty) {
            TyKind::Int(IntTy { signed: true, width: Width::Bits(width) }) => 128 - width,
            TyKind::Int(IntTy { signed: true, width: Width::Pointer }) => 128 - self.krate.library.pointer_bits,
            _ => return bits,
        };
        ((bits << unused) as i128 >> unused) as u128
    }

    fn emit(&mut self, kind: StatementKind<Callee>) {
        self.body.blocks[self.block].statements.push(Statement { kind, span: self.span });
    }

    fn temporary(&mut self, ty: Ty, value: Rvalue) -> Local {
        let local = self.body.add_local(ty);
        self.emit(StatementKind::Assign(local.into(), value));
        local
    }

    /// A call that cannot fail.
    fn operation(&mut self, result: Place, callee: Callee, args: Vec<Operand>) {
        self.emit(StatementKind::Call { result, callee, args, site: None });
    }

    fn unsupported(&mut self, result: Place, what: impl Into<String>, args: Vec<Operand>) {
        self.operation(result, Callee::Unsupported { what: what.into(), mentions: Vec::new() }, args);
    }

    /// A site at the current terminator, in a body of the package.
    fn site(&mut self) -> Option<SiteId> {
        let span = self.span?;
        self.site_count += 1;
        let function = self.krate.library.items[self.item.id].name.clone();
        let expansion =
            self.extent.and_then(|extent| self.krate.expansion(self.item.owner, extent, self.source?, span));
        Some(self.krate.library.sites.push(Site {
            function,
            ordinal: self.site_count,
            span,
            expansion,
            callee_crate: None,
        }))
    }

    fn own_span(&self, span: Option<&SourceSpan>) -> Option<Span> {
        self.krate.own_span(span.filter(|_| !self.positions.is_empty())?)
    }

    fn locals(&mut self) -> Outcome<()> {
        self.body.locals.clear();
        self.body.param_count = self.mir.param_count;
        for local in &self.mir.locals {
            let ty = self.ty(&local.ty)?;
            self.body.add_local(ty);
        }
        for variable in self.mir.variables.iter().filter(|variable| variable.place.projections.is_empty()) {
            let (local, _) = self.local(variable.place.local)?;
            self.body.locals[local].name = Some(variable.name.as_str().into());
        }
        let declared = &self.krate.library.items[self.item.id];
        if matches!(declared.kind, ItemKind::Function { .. }) && declared.inputs.len() != self.mir.param_count {
            return Err(Unreadable("its MIR and its declaration have different parameters".into()));
        }
        Ok(())
    }

    /// Lowers the blocks that the first one leads to, each after one of its predecessors.
    fn blocks(&mut self) -> Outcome<()> {
        let mut pending = vec![0];
        while let Some(number) = pending.pop() {
            let block = self.mir.blocks.get(&number).ok_or_else(|| Unreadable("MIR lacks a block".into()))?;
            for successor in block.terminator.successors().into_iter().rev() {
                self.blocks.entry(successor).or_insert_with(|| {
                    pending.push(successor);
                    self.body.add_block()
                });
            }
            (self.block, self.source) = (self.blocks[&number], Some(block));
            for (position, assignment) in block.assignments.iter().enumerate() {
                self.span = self.own_span(assignment.span.as_ref());
                self.assign(assignment, &block.assignments[..position])?;
            }
            self.span = self.positions.get(&number).map(|located| located.span);
            let terminator = self.terminator(number, &block.terminator)?;
            self.body.blocks[self.block].terminator = terminator;
        }
        Ok(())
    }

    /// Notes that a value of type `actual` is used as an `expected`. That is how a body defines its `impl Trait`s,
    /// and how we learn the lengths of arrays that we could not compute, such as `[u8; size_of::<Header>()]`.
    fn relate(&mut self, expected: Ty, actual: Ty) {
        if let (TyKind::Generic(GenericTy::Unevaluated(ItemRef::Direct(constant, _))), &TyKind::Const(value)) =
            (self.kind(expected), self.kind(actual))
        {
            let constant = *constant;
            self.krate.library.items[constant].value = Some(value);
        }
        let own = |ty: Ty| match *self.kind(ty) {
            TyKind::Generic(GenericTy::Hidden { owner, index, .. }) if owner == self.item.id => Some(index),
            _ => None,
        };
        match (own(expected), own(actual)) {
            _ if expected == actual => {}
            (Some(index), None) => self.hidden.push((index, actual)),
            (None, Some(index)) => self.hidden.push((index, expected)),
            _ => {
                let pairs = self.krate.library.types.zip(expected, actual).unwrap_or_default();
                for (expected, actual) in pairs {
                    self.relate(expected, actual);
                }
            }
        }
    }
}
