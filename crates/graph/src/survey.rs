//! What can be told about a program's functions and types from their text alone.

use crate::homes::{self, Home, Homes};
use crate::prophecies::{Detail, Prophecies};
use crate::raw_effects::RawEffects;
use aplomb_analyses::{CallGraph, Liveness, bases, mentions_raw_pointer, places_read, types_inside};
use aplomb_fixpoint::{Direction, Flow, Order};
use aplomb_ir::*;
use std::collections::BTreeSet;
use std::sync::OnceLock;

pub struct Survey<'p> {
    pub program: &'p Program,
    /// The structs whose invariants may be inferred: we see every way to make or change one.
    pub guarded: BTreeSet<AdtId>,
    pub homes: Homes,
    pub effects: IndexVec<FunctionId, Effects>,
    pub roots: BTreeSet<FunctionId>,
    /// Those that are asked about.
    pub checks: &'p BTreeSet<CheckId>,
    /// The functions that the roots and the initializers of statics reach.
    pub reached: BTreeSet<FunctionId>,
    pub calls: CallGraph,
    /// Present if borrows are to be read as prophecies.
    pub prophecies: Option<Prophecies<'p>>,
    outlines: IndexVec<FunctionId, OnceLock<Outline>>,
    leakable: OnceLock<BTreeSet<Ty>>,
}

/// What a function does, itself or through its callees.
#[derive(Clone, Default)]
pub struct Effects {
    /// Whether it reaches a check other than by calling a root.
    pub has_own_checks: bool,
    /// The guarded structs that it may make or change.
    pub shapes: BTreeSet<AdtId>,
    /// Those that it may make or change other than by calling a root. All others keep their invariants in its hands,
    /// because each root does.
    pub own_shapes: BTreeSet<AdtId>,
    /// The homes that it names.
    pub homes: BTreeSet<Home>,
    pub raw: RawEffects,
}

pub struct Outline {
    pub order: Order,
    pub liveness: Liveness,
    pub may_return: IndexVec<BlockId, bool>,
}

impl<'p> Survey<'p> {
    pub fn new(program: &'p Program, checks: &'p BTreeSet<CheckId>) -> Survey<'p> {
        let starts = program.roots.iter().copied().chain(homes::initializers(program).into_keys());
        Survey::guarding(program, checks, &Vec::from_iter(starts), |reached| {
            let guarded = guarded_structs(program, reached);
            (Homes::new(program, &guarded, reached), guarded)
        })
    }

    /// The graphs will rely on the invariants of `guarded`, which must have been proved, and guarantee none.
    pub fn under_prophecies(
        program: &'p Program,
        checks: &'p BTreeSet<CheckId>,
        guarded: BTreeSet<AdtId>,
        detail: Detail,
    ) -> Survey<'p> {
        let survey = Survey::guarding(program, checks, &program.roots, |_| (Homes::default(), guarded));
        Survey { prophecies: Some(Prophecies::new(program, &survey.calls, detail)), ..survey }
    }

    fn guarding(
        program: &'p Program,
        checks: &'p BTreeSet<CheckId>,
        starts: &[FunctionId],
        private: impl FnOnce(&BTreeSet<FunctionId>) -> (Homes, BTreeSet<AdtId>),
    ) -> Survey<'p> {
        let calls = CallGraph::new(program);
        let components = calls.components(starts);
        let reached = components.iter().flatten().copied().collect();
        let (homes, guarded) = private(&reached);
        let mut survey = Survey {
            program,
            checks,
            guarded,
            homes,
            effects: program.functions.iter().map(|_| Effects::default()).collect(),
            roots: program.roots.iter().copied().collect(),
            calls,
            prophecies: None,
            reached,
            outlines: program.functions.iter().map(|_| OnceLock::new()).collect(),
            leakable: OnceLock::new(),
        };
        for members in &components {
            let mut effects = Effects::default();
            members.iter().for_each(|&function| survey.add_effects(&program.functions[function].body, &mut effects));
            effects.shapes.extend(&effects.own_shapes);
            effects.homes.extend(effects.own_shapes.iter().flat_map(|&adt| survey.homes.of_struct(adt)));
            let initialized = members.iter().filter_map(|it| survey.homes.initializers.get(it));
            effects.homes.extend(initialized.filter_map(|&id| survey.homes.of_static(id)));
            members.iter().for_each(|&function| survey.effects[function] = effects.clone());
        }
        survey
    }

    pub fn outline(&self, function: FunctionId) -> &Outline {
        self.outlines[function].get_or_init(|| {
            let body = &self.program.functions[function].body;
            let order = Order::new(&Flow::of_body(body), Direction::Forward);
            let mut may_return: IndexVec<BlockId, bool> =
                body.blocks.iter().map(|block| block.terminator == Terminator::Return).collect();
            let (backwards, mut changed) = (order.nodes(), true);
            while std::mem::take(&mut changed) {
                for block in backwards.iter().rev().map(|&block| BlockId::new(block)) {
                    if !may_return[block] && body.blocks[block].terminator.successors().any(|next| may_return[next]) {
                        (may_return[block], changed) = (true, true);
                    }
                }
            }
            Outline { order, liveness: Liveness::new(body), may_return }
        })
    }

    /// The functions that some reachable body may call.
    pub fn called(&self) -> BTreeSet<FunctionId> {
        self.reached.iter().flat_map(|&function| self.calls.callees(function)).copied().collect()
    }

    /// Whether it has the signature of `Debug::fmt`. There are many, they call each other, and next to nothing rests on
    /// what they are given. So their contracts speak only of whether the formatter has a writer, and of the result.
    pub fn is_formatting(&self, function: FunctionId) -> bool {
        let (program, body) = (self.program, &self.program.functions[function].body);
        let is_item = |ty: Ty, item| program.adt(ty).is_some_and(|adt| adt.std_item() == Some(item));
        let [this, formatter] = body.inputs()[..] else { return false };
        matches!(program.types[this], TyKind::Ref(Mutability::Shared, _))
            && matches!(program.types[formatter], TyKind::Ref(Mutability::Mutable, it) if is_item(it, StdItem::Formatter))
            && is_item(body.output(), StdItem::Result)
    }

    /// Whether it is a `fmt` that only hands parts of its value to std's formatter, as a derived one does.
    pub fn only_prints(&self, function: FunctionId) -> bool {
        let (program, body) = (self.program, &self.program.functions[function].body);
        let is_formatter = |&ty: &Ty| program.adt(ty).is_some_and(|adt| adt.std_item() == Some(StdItem::Formatter));
        let prints = |statement: &StatementKind| match statement {
            StatementKind::Call { callee: Callee::Function(callee), args, .. } => {
                let receiver = args.first().map(|it| types_inside(program, program.operand_ty(body, it)));
                program.functions[*callee].origin == Origin::Std
                    && receiver.is_some_and(|it| it.iter().any(is_formatter))
            }
            StatementKind::Call { .. } | StatementKind::Assign(_, Rvalue::Record { .. }) => false,
            _ => true,
        };
        self.is_formatting(function)
            && body.statements().all(prints)
            && !body.locals.iter().any(|local| matches!(program.types[local.ty], TyKind::RawPtr(..)))
    }

    /// Whether a value of the type may be lost without being dropped.
    pub fn may_be_leaked(&self, ty: Ty) -> bool {
        self.leakable.get_or_init(|| homes::leakable_types(self.program, &self.reached)).contains(&ty)
    }

    pub fn guarded_struct(&self, ty: Ty) -> Option<AdtId> {
        match self.program.types[ty] {
            TyKind::Adt(id, _) if self.guarded.contains(&id) => Some(id),
            _ => None,
        }
    }

    /// The guarded structs that a value of type `ty` may hold.
    pub fn guarded_inside(&self, ty: Ty) -> BTreeSet<AdtId> {
        let inside = types_inside(self.program, ty);
        match inside.iter().any(|&ty| matches!(self.program.types[ty], TyKind::Dyn(_))) {
            true => self.guarded.clone(),
            false => inside.into_iter().filter_map(|ty| self.guarded_struct(ty)).collect(),
        }
    }

    fn holds_check(&self, site: Option<SiteId>) -> bool {
        site.is_some_and(|site| CheckKind::ALL.iter().any(|&kind| self.checks.contains(&CheckId { site, kind })))
    }

    fn add_effects(&self, body: &Body, effects: &mut Effects) {
        let program = self.program;
        for statement in body.statements() {
            let written = statement.destination().map(|place| program.place_ty(body, place));
            effects.raw.add_statement(program, body, statement);
            if let Some(place) = statement.destination() {
                self.add_write(body, place, effects);
            }
            if !self.homes.is_empty() {
                places_read(statement).for_each(|place| self.add_homes(body, place, effects));
            }
            for operand in statement.operands().into_iter().filter(|_| !self.guarded.is_empty()) {
                if let Operand::Constant(ty, value) = operand {
                    self.add_constant(*ty, value, effects);
                }
            }
            match statement {
                StatementKind::Check { site, .. } => effects.has_own_checks |= self.holds_check(*site),
                StatementKind::Assume { .. } => {}
                StatementKind::Assign(_, Rvalue::Record { .. }) => {
                    effects.own_shapes.extend(written.and_then(|ty| self.guarded_struct(ty)));
                }
                StatementKind::Assign(_, rvalue) => {
                    let is_raw = written.is_some_and(|ty| matches!(program.types[ty], TyKind::RawPtr(..)));
                    if let Rvalue::Borrow(mutability, place) = rvalue
                        && (is_raw || *mutability == Mutability::Mutable)
                    {
                        self.add_write(body, place, effects);
                    }
                }
                StatementKind::Call { callee, site, .. } => {
                    effects.has_own_checks |= self.holds_check(*site);
                    if let Callee::Intrinsic(Intrinsic::Static(id)) = callee {
                        effects.homes.extend(self.homes.of_static(*id));
                    }
                    for (target, inner) in program.targets(*callee).into_iter().map(|it| (it, &self.effects[it])) {
                        let is_own = !self.roots.contains(&target);
                        effects.has_own_checks |= is_own && inner.has_own_checks;
                        effects.raw.add_callee(&inner.raw);
                        effects.shapes.extend(&inner.shapes);
                        effects.homes.extend(&inner.homes);
                        effects.own_shapes.extend(inner.own_shapes.iter().filter(|_| is_own));
                    }
                }
            }
        }
    }

    fn add_write(&self, body: &Body, place: &Place, effects: &mut Effects) {
        let mut ty = body.locals[place.local].ty;
        for &projection in &place.projections {
            effects.own_shapes.extend(self.guarded_struct(ty));
            ty = self.program.project(ty, projection).expect("places are validated");
        }
    }

    /// Whoever reads a field that is a home may change the cells in it, and so the struct.
    fn add_homes(&self, body: &Body, place: &Place, effects: &mut Effects) {
        for (ty, projection) in bases(self.program, body, place).zip(&place.projections) {
            if let (Some(adt), &Projection::Field { index, .. }) = (self.guarded_struct(ty), projection) {
                effects.own_shapes.extend(self.homes.of_field(adt, index).map(|_| adt));
            }
        }
    }

    fn add_constant(&self, ty: Ty, value: &Value, effects: &mut Effects) {
        let types = &self.program.types;
        effects.own_shapes.extend(self.guarded_struct(ty));
        match value {
            Value::Scalar(_) => {}
            Value::Record { variant, fields } => {
                let fields = fields.iter().zip(self.program.fields(ty, *variant).unwrap_or_default());
                fields.for_each(|(field, &ty)| self.add_constant(ty, field, effects));
            }
            Value::Sequence(items) => {
                let items = items.iter().take_while(|item| !matches!(item, Value::Scalar(_)));
                items
                    .zip(types.element(ty).iter().cycle())
                    .for_each(|(item, &ty)| self.add_constant(ty, item, effects));
            }
            Value::Pointer(content) => {
                types.pointee(ty).into_iter().for_each(|ty| self.add_constant(ty, content, effects))
            }
            Value::Erased(concrete, inner) => {
                if let Value::Pointer(content) = &**inner {
                    self.add_constant(*concrete, content, effects);
                }
            }
        }
    }
}

/// Whether an operation leaves each value that it touches a whole value of the type that it had.
fn keeps_types(program: &Program, operation: RawOperation, input: Ty, output: Ty) -> bool {
    let item = |pointer: Ty| program.types.pointee(pointer).map(|it| program.types.element(it).unwrap_or(it));
    match operation {
        RawOperation::Order | RawOperation::Offset | RawOperation::Distance => true,
        RawOperation::Cast | RawOperation::Slice => item(input).is_some() && item(input) == item(output),
        _ => false,
    }
}

/// The package's structs with a private field, less those that code we cannot follow might forge or alter.
///
/// Safe generic code gets a value of a struct only from its arguments or by calling a root. So a function without a
/// model is trusted if it is given no raw pointer to the struct, and returns one only when it was given one.
fn guarded_structs(program: &Program, reached: &BTreeSet<FunctionId>) -> BTreeSet<AdtId> {
    let has_private_field = |adt: &Adt| adt.variants.iter().flat_map(|it| &it.fields).any(|field| !field.public);
    let is_candidate = |adt: &Adt| {
        adt.origin == Origin::Package && adt.kind == AdtKind::Struct && has_private_field(adt) && !adt.is_forgeable
    };
    let mut guarded: BTreeSet<AdtId> =
        program.adts.iter_enumerated().filter(|(_, adt)| is_candidate(adt)).map(|(id, _)| id).collect();
    if !program.roots_cover_api {
        return BTreeSet::new();
    }
    let adts = |ty: Ty| -> BTreeSet<AdtId> {
        let ids = types_inside(program, ty).into_iter().filter_map(|ty| match program.types[ty] {
            TyKind::Adt(id, _) => Some(id),
            _ => None,
        });
        ids.collect()
    };
    let private = homes::private_statics(program, reached);
    let exposed = program.statics.iter_enumerated().filter(|(id, _)| !private.contains(id));
    let mut forged: BTreeSet<AdtId> = exposed.flat_map(|(_, it)| adts(it.ty)).collect();
    for body in reached.iter().map(|&function| &program.functions[function].body) {
        for statement in body.statements() {
            let StatementKind::Call { result, callee, args, .. } = statement else { continue };
            let output = program.place_ty(body, result);
            let inputs = args.iter().map(|arg| program.operand_ty(body, arg));
            let external = program.external(*callee);
            match external.map(|external| external.kind) {
                // The struct is seen under another type, but what it ends in is only erased.
                _ if external.is_some_and(|it| it.meaning == Some(RawOperation::UnsizeTail)) => {
                    forged.extend(adts(output))
                }
                _ if let (Some(operation), Some(input)) =
                    (external.and_then(|it| it.meaning), inputs.clone().next())
                    && args.len() == 1 + usize::from(operation != RawOperation::Cast)
                    && keeps_types(program, operation, input, output) => {}
                Some(ExternalKind::Unmodelled) => {
                    let given: BTreeSet<AdtId> = inputs.clone().flat_map(adts).collect();
                    forged.extend(adts(output).difference(&given));
                    forged.extend(inputs.filter(|&ty| mentions_raw_pointer(program, ty)).flat_map(adts));
                    if mentions_raw_pointer(program, output) {
                        forged.extend(given);
                    }
                }
                Some(ExternalKind::Unsupported) => forged.extend(inputs.chain([output]).flat_map(adts)),
                // A model may drop a value and stand in any value for it later.
                None if *callee == Callee::Intrinsic(Intrinsic::Any) => forged.extend(adts(output)),
                _ => {}
            }
        }
    }
    guarded.retain(|id| !forged.contains(id));
    guarded
}
