//! How a body uses each of its locals, which decides where the decoder may keep it.

use crate::layout::Layouts;
use aplomb_ir::*;

#[derive(Clone, Default)]
pub(crate) struct LocalUsage {
    /// Assignments to it or to a part of it; receiving an argument is not one.
    pub writes: u32,
    pub is_borrowed: bool,
    /// A pointer to it may be used to change it.
    pub is_exposed: bool,
    /// A reference to it may outlive the call.
    pub escapes: bool,
    pub is_discriminant: bool,
    /// The block and position of its first mention, which assigns it, and the position of its last one, if all are
    /// in that block. A terminator comes after the statements.
    pub span: Option<(BlockId, usize, usize)>,
    is_mentioned: bool,
}

pub(crate) struct Usage {
    pub locals: IndexVec<Local, LocalUsage>,
    /// Statements and terminators.
    pub size: usize,
    pub has_sites: bool,
}

/// Whether `place` is a part of its local, rather than something that the local points to.
pub(super) fn is_direct(place: &Place) -> bool {
    !place.projections.contains(&Projection::Deref)
}

impl Usage {
    pub fn new(body: &Body, layouts: &mut Layouts) -> Usage {
        let locals = body.locals.iter().map(|_| LocalUsage::default()).collect();
        let mut usage = Usage { locals, size: 0, has_sites: false };
        for local in body.params().chain([Local::RESULT]) {
            usage.locals[local].is_mentioned = true;
        }
        for (id, block) in body.blocks.iter_enumerated() {
            usage.size += block.statements.len() + 1;
            for (position, statement) in block.statements.iter().enumerate() {
                usage.statement(&statement.kind, id, position);
            }
            if let Terminator::Switch { value: Operand::Copy(place) | Operand::Move(place), .. } = &block.terminator {
                usage.mention(place, id, block.statements.len());
            }
        }

        // The body of a constant may return a reference to any of its locals.
        let may_be_constant = body.param_count == 0 && layouts.of(body.output()).holds_pointer;
        let varying = usage.varying(body);
        for (local, used) in usage.locals.iter_mut_enumerated() {
            let layout = layouts.of(body.locals[local].ty);
            let promotable = !varying[local] && !used.is_exposed && !layout.holds_cell;
            used.escapes = used.is_borrowed && local != Local::RESULT && (may_be_constant || promotable);
            used.is_exposed |= used.is_borrowed && layout.holds_cell;
        }
        usage
    }

    fn statement(&mut self, statement: &StatementKind, block: BlockId, position: usize) {
        for place in places_read(statement) {
            self.mention(place, block, position);
        }
        if let Some(place) = statement.destination() {
            let used = &mut self.locals[place.local];
            used.writes += u32::from(is_direct(place));
            if place.projections.is_empty() && !std::mem::replace(&mut used.is_mentioned, true) {
                used.span = Some((block, position, position));
            }
            self.mention(place, block, position);
        }
        match statement {
            StatementKind::Assign(_, Rvalue::Borrow(mutability, place)) if is_direct(place) => {
                self.locals[place.local].is_borrowed = true;
                self.locals[place.local].is_exposed |= *mutability == Mutability::Mutable;
            }
            StatementKind::Assign(place, Rvalue::Discriminant(_)) => self.locals[place.local].is_discriminant = true,
            StatementKind::Call { site, .. } | StatementKind::Check { site, .. } => self.has_sites |= site.is_some(),
            _ => {}
        }
    }

    fn mention(&mut self, place: &Place, block: BlockId, position: usize) {
        for local in locals_of(place) {
            let used = &mut self.locals[local];
            used.is_mentioned = true;
            used.span = used.span.filter(|span| span.0 == block).map(|(_, first, _)| (block, first, position));
        }
    }

    /// The locals that are surely not constants: those computed from a parameter.
    fn varying(&self, body: &Body) -> IndexVec<Local, bool> {
        let mut varying: IndexVec<Local, bool> = body.locals.iter().map(|_| false).collect();
        for param in body.params() {
            varying[param] = true;
        }
        // One pass is enough, since a varying local that it misses only costs an allocation.
        for statement in body.statements() {
            if let Some(place) = statement.destination().filter(|place| is_direct(place)) {
                varying[place.local] |= places_read(statement).flat_map(locals_of).any(|local| varying[local]);
            }
        }
        varying
    }
}

fn places_read(statement: &StatementKind) -> impl Iterator<Item = &Place> {
    let inspected = match statement {
        StatementKind::Assign(_, Rvalue::Borrow(_, place) | Rvalue::Discriminant(place) | Rvalue::Length(place)) => {
            Some(place)
        }
        _ => None,
    };
    statement.operands().into_iter().filter_map(Operand::place).chain(inspected)
}

fn locals_of(place: &Place) -> impl Iterator<Item = Local> {
    let indices = place.projections.iter().filter_map(|projection| match projection {
        Projection::Index(index) => Some(*index),
        _ => None,
    });
    indices.chain([place.local])
}
