//! Builds the body of an instance: concrete types, explicit drops, resolved calls, and a type check at the end.

use crate::Mono;
use crate::emitter::Emitter;
use crate::escape::Reach;
use crate::instances::{Instance, Signature};
use aplomb_ir::generic::{self, Definition, ItemId};
use aplomb_ir::*;

pub type GenericBody = Body<generic::Callee>;

impl Mono<'_> {
    pub fn build(&mut self, function: FunctionId) {
        if self.instances.claim(function) {
            let outer = (self.trusting.keeps_bodies, self.instances.queue.current_distance);
            self.trusting.keeps_bodies = self.keeps_bodies_in(function);
            self.instances.queue.current_distance = self.instances.queue.distance(function);
            self.at(self.instances.outlets[function], |this| this.build_claimed(function));
            (self.trusting.keeps_bodies, self.instances.queue.current_distance) = outer;
            let body = &self.program.functions[function].body;
            self.instances.queue.count(function, body.blocks.len() + body.statements().count());
        }
    }

    /// The same, but a dependency's function becomes unseen code once the [budget](crate::budget) is spent.
    pub fn build_within_budget(&mut self, function: FunctionId) {
        if self.program.functions[function].origin != Origin::Dependency || !self.instances.queue.leave_out(function) {
            return self.build(function);
        }
        let (instance, signature) = self.instances.get(function).clone();
        for ty in signature.types() {
            self.lay_out(ty);
        }
        self.program.functions[function].body = self.at(self.instances.outlets[function], |this| {
            this.unseen_body(function, &instance, &signature, crate::budget::LEFT_OUT.to_owned())
        });
    }

    fn build_claimed(&mut self, function: FunctionId) {
        let (instance, signature) = self.instances.get(function).clone();
        for ty in signature.types() {
            self.lay_out(ty);
        }
        let generic = match &instance {
            Instance::Item(item, args) => match &self.library.items[*item].definition {
                Definition::Body(body) => Ok(self.substituted(body, args)),
                Definition::Unreadable { reason, .. } => Err(reason.clone()),
                Definition::Absent => Err("it has none".to_owned()),
            },
            shim => self.shim(shim, &signature).ok_or_else(|| "its types do not fit".to_owned()),
        };
        let built =
            self.supplied_body(function).unwrap_or_else(|| generic.and_then(|generic| self.lower(function, generic)));
        self.program.functions[function].body = built.unwrap_or_else(|reason| {
            tracing::debug!("cannot instantiate `{}`: {reason}", self.program.functions[function].name);
            self.unseen_body(function, &instance, &signature, reason)
        });
    }

    fn substituted(&mut self, body: &GenericBody, args: &[Ty]) -> GenericBody {
        let mut body = body.clone();
        body.for_each_ty(|ty| *ty = self.concrete(*ty, args));
        for statement in body.blocks.iter_mut().flat_map(|block| &mut block.statements) {
            use generic::Property::{OfType, Value};
            match &mut statement.kind {
                StatementKind::Call { callee: generic::Callee::Item(item), .. } => {
                    item.for_each_ty(|ty| *ty = self.concrete(*ty, args))
                }
                StatementKind::Call { callee: generic::Callee::Property(Value(ty) | OfType(_, ty)), .. } => {
                    *ty = self.concrete(*ty, args);
                }
                _ => {}
            }
        }
        body
    }

    fn lower(&mut self, function: FunctionId, mut generic: GenericBody) -> Result<Body, String> {
        generic.for_each_ty(|ty| self.lay_out(*ty));
        self.elaborate_drops(&mut generic)?;
        let blocks =
            generic.blocks.iter().map(|block| Block { statements: Vec::new(), terminator: block.terminator.clone() });
        let mut body = Body { locals: generic.locals, param_count: generic.param_count, blocks: blocks.collect() };
        let is_constant = self.is_constant(function);
        for (id, block) in generic.blocks.into_iter_enumerated() {
            let mut out = Emitter { body: &mut body, block: id, span: None };
            for statement in block.statements {
                out.span = statement.span;
                self.escapes.outlet = self.instances.outlets[function].map(|outlet| outlet.narrowed(statement.span));
                self.lower_statement(&mut out, statement.kind, is_constant)
                    .ok_or("it uses a type that we cannot see into")?;
            }
        }
        body.for_each_ty(|ty| self.lay_out(*ty));
        validate_body(&self.program, &body).map_err(|invalid| {
            tracing::debug!("{invalid}\n{}", self.program.body_text(&body));
            format!("we could not work out its types ({})", invalid.problem)
        })?;
        Ok(body)
    }

    pub fn operand_ty<C>(&self, body: &Body<C>, operand: &Operand) -> Option<Ty> {
        match operand {
            Operand::Copy(place) | Operand::Move(place) => self.program.try_place_ty(body, place),
            Operand::Constant(ty, _) => Some(*ty),
        }
    }

    /// `None` if a place is ill-typed.
    fn lower_statement(
        &mut self,
        out: &mut Emitter,
        statement: StatementKind<generic::Callee>,
        is_constant: bool,
    ) -> Option<()> {
        let is_unbounded = self.program.overflow == Overflow::Unbounded;
        if is_unbounded {
            crate::unbounded::reject_negative_positions(out, &statement);
        }
        match statement {
            StatementKind::Check { kind: CheckKind::Overflow, site: Some(_), .. } if is_unbounded => {}
            StatementKind::Check { condition, expected, kind, site } if !is_constant => {
                out.emit(StatementKind::Check { condition, expected, kind, site });
            }
            StatementKind::Check { condition, expected, .. } | StatementKind::Assume { condition, expected } => {
                out.emit(StatementKind::Assume { condition, expected });
            }
            StatementKind::Assign(place, value) => self.lower_assignment(out, place, value)?,
            StatementKind::Call { result, callee, args, site } => {
                let inputs = args.iter().map(|arg| self.operand_ty(out.body, arg)).collect::<Option<_>>()?;
                let signature = Signature { inputs, output: self.program.try_place_ty(out.body, &result)? };
                self.lower_call(out, crate::calls::Call { result, args, site, signature }, callee)?;
            }
        }
        Some(())
    }

    pub fn lower_assignment(&mut self, out: &mut Emitter, place: Place, mut value: Rvalue) -> Option<()> {
        let ty = self.program.try_place_ty(out.body, &place)?;
        match value {
            Rvalue::Cast(Cast::Erase, ref code) => self.note_erasure(self.operand_ty(out.body, code)?, ty),
            Rvalue::Discriminant(ref inspected) => {
                let inspected_ty = self.program.try_place_ty(out.body, inspected)?;
                if self.program.variants(inspected_ty).is_none() {
                    let what = format!("the variants of `{}`", self.program.ty_name(inspected_ty));
                    out.call(
                        place,
                        Callee::External(self.external(ExternalKind::Unsupported, what, false)),
                        Vec::new(),
                        None,
                    );
                    return Some(());
                }
            }
            Rvalue::Use(ref mut operand) => *operand = self.convert(out, operand.clone(), ty)?,
            Rvalue::Record { variant, ref mut fields } => {
                for (field, ty) in fields.iter_mut().zip(self.program.fields(ty, variant)?.to_vec()) {
                    *field = self.convert(out, field.clone(), ty)?;
                }
            }
            Rvalue::Borrow(mutability, ref borrowed) => {
                let pointee = self.program.try_place_ty(out.body, borrowed)?;
                if self.program.types.pointee(ty) != Some(pointee) {
                    let actual = self.intern(TyKind::Ref(mutability, pointee));
                    let reference = out.temporary(actual, value);
                    value = Rvalue::Use(self.convert(out, reference, ty)?);
                }
            }
            _ => {}
        }
        out.assign(place, value);
        Some(())
    }

    /// Whether two types may be one, given that we do not know all their parts.
    pub fn may_be_equal(&self, left: Ty, right: Ty) -> bool {
        self.program.types.may_be_equal(left, right, &|kind| matches!(kind, TyKind::Unknown(_)))
    }

    /// The operand at type `to`. If only a type that we do not know stands between them, its value is lost.
    pub fn convert(&mut self, out: &mut Emitter, operand: Operand, to: Ty) -> Option<Operand> {
        let from = self.operand_ty(out.body, &operand)?;
        if from == to || !self.may_be_equal(from, to) {
            return Some(operand);
        }
        let vague = if self.mentions_unknown(from) { from } else { to };
        let what = format!("a value of type `{}`", self.program.ty_name(vague));
        self.escapes.note_conversion([from, to]);
        Some(out.compute(to, Callee::External(self.external(ExternalKind::Unsupported, what, false)), vec![operand]))
    }

    /// A body that is one call of unseen code.
    fn unseen_body(
        &mut self,
        function: FunctionId,
        instance: &Instance,
        signature: &Signature,
        reason: String,
    ) -> Body {
        let mut types = signature.types();
        let mut site = None;
        let (name, may_panic) = (self.program.functions[function].name.clone(), !self.is_constant(function));
        let mut external = External::new(ExternalKind::Unmodelled, name, may_panic);
        match instance {
            Instance::Item(id, args) if self.library.items[*id].origin == Origin::Package => {
                let item = &self.library.items[*id];
                (site, external) = (item.site, External::new(ExternalKind::Unreadable, reason, may_panic));
                self.unread(*id);
                self.instances.damaged.push((function, *id));
                types.extend(args);
            }
            Instance::Item(id, args) => {
                if self.library.items[*id].origin == Origin::Dependency {
                    external.why_unseen = Some(reason.into());
                }
                types.extend(args);
            }
            _ => {}
        }
        self.escape(&types, Reach::Unmodelled);
        let mut body = Body::new(&signature.inputs, signature.output);
        let mut out = Emitter::new(&mut body);
        out.call(Local::RESULT, Callee::External(self.intern_external(external)), out.params(), site);
        out.terminate(Terminator::Return);
        body
    }

    /// An instance that we could not build may fail any check of its item, whatever the other instances prove.
    pub fn reopen_checks_of_damaged_bodies(&mut self) {
        for (function, item) in std::mem::take(&mut self.instances.damaged) {
            if self.is_constant(function) {
                continue;
            }
            let sites = self.sites_of(item);
            let checks: Vec<CheckId> =
                self.program.checks.iter().filter(|check| sites.contains(&check.site)).copied().collect();
            let Some(&StatementKind::Call { callee: Callee::External(whole), .. }) =
                self.program.functions[function].body.statements().next()
            else {
                continue;
            };
            let condition = Callee::External(self.external(
                ExternalKind::Unreadable,
                self.program.externals[whole].name.clone(),
                false,
            ));
            let mut out = Emitter::new(&mut self.program.functions[function].body);
            out.fail_any_of(checks, condition);
            // They go before the call, which may never return.
            out.body.blocks[BlockId::START].statements.rotate_left(1);
        }
    }

    fn sites_of(&self, item: ItemId) -> Vec<SiteId> {
        let Definition::Body(body) = &self.library.items[item].definition else { return Vec::new() };
        let site = |statement: &StatementKind<_>| match *statement {
            StatementKind::Check { site, .. } | StatementKind::Call { site, .. } => site,
            _ => None,
        };
        body.statements().filter_map(site).collect()
    }
}
