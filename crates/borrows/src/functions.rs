//! Translates each function after those that it calls, and learns the shape of its signature from its body.

use crate::flow::{Flow, Strategy};
use crate::join::Lenders;
use crate::machine::Machine;
use crate::protocol::{Protocol, named_lifetimes};
use crate::stop::{Step, Stop, unsupported};
use crate::{Context, LoopHead, Obstacle, prepare};
use aplomb_ir::parametric::Role;
use aplomb_ir::{Body, Callee, FunctionId, Intrinsic, Origin, Span, StatementKind};
use aplomb_pure::{self as pure, Block, End, Op, Path, Type, Var};

/// How large a body may be, in blocks, and still be put in the place of its calls.
const MAX_INLINED_BLOCKS: usize = 400;

pub fn callee(statement: &StatementKind) -> Option<FunctionId> {
    if let StatementKind::Call { callee: Callee::Function(callee), .. } = statement { Some(*callee) } else { None }
}

impl Context<'_> {
    /// Whether it is a record or a number, and so is not called.
    pub fn is_data(&self, function: FunctionId) -> bool {
        self.source.records.contains_key(&function) || self.source.functions[&function].declaration.is_fact
    }

    /// The pure function for it, which has no body until it is translated.
    pub fn function_id(&mut self, function: FunctionId) -> pure::FunctionId {
        if let Some(&known) = self.ids.get(&function) {
            return known;
        }
        let meaning = &self.source.functions[&function];
        let export = self.source.exports.iter().find(|export| export.function == function);
        let is_own = self.program.functions[function].origin == Origin::Package;
        let is_anonymous = meaning.path.iter().any(|segment| segment.contains(['{', '[']));
        let role = match export {
            Some(_) => pure::Role::Exported,
            None if is_own && meaning.path.last().is_some_and(|last| last.starts_with("{closure")) => {
                pure::Role::Closure(meaning.given.len())
            }
            None if (is_own && !is_anonymous) || meaning.role == Role::Record => pure::Role::Named,
            None => pure::Role::Support,
        };
        let declared = pure::Function {
            path: Path { segments: meaning.path.clone(), is_own, module: meaning.module.clone() },
            doc: export.and_then(|export| self.options.docs.get(&export.name)).cloned(),
            role,
            type_params: meaning.types.iter().map(|&ty| self.type_param(ty)).collect(),
            params: Vec::new(),
            output: Type::unit(),
            fallible: !self.is_data(function) && !matches!(meaning.role, Role::Value | Role::Unspecified(_)),
            vars: pure::Vars::new(),
            body: None,
        };
        let id = self.module.functions.push(declared);
        if let Role::Unspecified(what) = meaning.role {
            self.obstacles.insert(
                id,
                Obstacle { reason: format!("unsupported: {what}, which differs from run to run"), span: None },
            );
        }
        self.ids.insert(function, id);
        id
    }

    /// The functions whose signatures it depends on.
    pub fn callees(&self, function: FunctionId) -> Vec<FunctionId> {
        match self.source.functions[&function].role {
            Role::Body => self.program.functions[function].body.statements().filter_map(callee).collect(),
            Role::Application { of, .. } => vec![of],
            _ => Vec::new(),
        }
    }

    pub fn translate_all(&mut self) {
        let all = &self.source.functions;
        let function_at = |at: usize| *all.get_index(at).expect("the numbers are those of `all`").0;
        let callees = |at| self.callees(function_at(at)).iter().filter_map(|it| all.get_index_of(it)).collect();
        for group in pure::components(all.len(), callees) {
            let mut group: Vec<FunctionId> = group.into_iter().map(function_at).collect();
            let is_recursive = group.len() > 1 || self.callees(group[0]).contains(&group[0]);
            group.retain(|function| matches!(all[function].role, Role::Body | Role::Value | Role::Record));
            // A signature that changes puts out of date all that was translated with it.
            while group.iter().any(|&function| self.translate_one(function, is_recursive)) {}
            for function in group {
                self.consider_opaque(function);
            }
        }
    }

    /// Returns whether its signature has changed.
    fn translate_one(&mut self, function: FunctionId, is_recursive: bool) -> bool {
        let (id, source) = (self.function_id(function), &self.program.functions[function]);
        self.obstacles.remove(&id);
        let mut own = source.body.clone();
        if source.origin == Origin::Std {
            prepare::reveal_moves(self.program, &mut own);
        }
        let mut first_stop = None;
        // A signature pins the borrows behind those that it returns. A body in the place of the call does not.
        for (strategy, inlines_own) in [
            (Strategy::Merge, false),
            (Strategy::KeepApart, false),
            (Strategy::KeepApart, true),
            (Strategy::Copy, true),
        ] {
            let mut body = own.clone();
            prepare::inline(&mut body, |callee| {
                let is_allowed = inlines_own || self.program.functions[callee].origin == Origin::Std;
                self.inlinable.get(&callee).filter(|_| is_allowed).cloned()
            });
            let outcome = self.run(function, &body, strategy);
            let is_lost = matches!(&outcome, Err((stop, _)) if !matches!(stop, Stop::Unsupported(_)));
            let is_awkward = is_lost || self.program.has_nested_borrows(body.output());
            if is_awkward && !is_recursive && body.blocks.len() <= MAX_INLINED_BLOCKS {
                self.inlinable.insert(function, body);
            } else {
                self.inlinable.remove(&function);
            }
            let Err((stop, span)) = outcome else { return false };
            if !self.source.functions[&function].declaration.is_fixed
                && let Ok(protocol) = self.protocol(function)
                && self.specs.entry(function).or_default().learn(&protocol, &stop)
            {
                return true;
            }
            tracing::debug!("`{}` stops: {stop:?}\n{}", source.name, self.program.body_text(&source.body));
            first_stop.get_or_insert(Obstacle { reason: stop.reason(), span });
            if !is_lost {
                break;
            }
        }
        self.module.functions[id].body = None;
        self.obstacles.extend(first_stop.map(|obstacle| (id, obstacle)));
        source.origin != Origin::Std && self.specs.entry(function).or_default().give_up() && is_recursive
    }

    fn run(&mut self, function: FunctionId, body: &Body, strategy: Strategy) -> Result<(), (Stop, Option<Span>)> {
        let id = self.function_id(function);
        if self.options.deadline.has_passed() {
            return Err((Stop::Unsupported("the translation did not finish within --timeout".to_owned()), None));
        }
        let mut machine = Machine::new(self, id, body);
        let is_uninit =
            |it: &StatementKind| matches!(it, StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Uninit), .. });
        let (params, output, block) = machine.translate(function, strategy).map_err(|stop| {
            (
                if stop == Stop::Imprecise && body.statements().any(is_uninit) { Stop::Uninitialized } else { stop },
                machine.span,
            )
        })?;
        let Machine { vars, calls, .. } = machine;
        self.calls.insert(id, calls);
        let translated = &mut self.module.functions[id];
        (translated.params, translated.output, translated.vars, translated.body) = (params, output, vars, Some(block));
        Ok(())
    }

    fn lenders(&self, function: FunctionId, protocol: &Protocol) -> Lenders {
        let declaration = &self.source.functions[&function].declaration;
        let lifetimes: Vec<_> = protocol.sites.iter().map(|site| named_lifetimes(declaration, &site.place)).collect();
        let group =
            |port: usize| lifetimes.iter().position(|own| !own.is_empty() && *own == lifetimes[port]).unwrap_or(port);
        Lenders {
            types: protocol.sites.iter().map(|site| site.content.0).collect(),
            groups: (0..lifetimes.len()).map(group).collect(),
        }
    }
}

impl Machine<'_, '_> {
    /// The parameters for what it is given.
    pub fn take_given(&mut self, function: FunctionId) -> Step<Vec<Var>> {
        let (source, mut params) = (self.context.source, Vec::new());
        for &given in &source.functions[&function].given {
            let name = source.functions[&given].path.join("_");
            let param = self.context.value_type(given).map(|ty| self.var(ty, Some(name.into())))?;
            self.given.insert(given, param.into());
            params.push(param);
        }
        Ok(params)
    }

    /// Its parameters, the type of what it returns, and its code.
    fn translate(&mut self, function: FunctionId, strategy: Strategy) -> Step<(Vec<Var>, Type, Block)> {
        let source = self.context.source;
        let mut params = self.take_given(function)?;
        if let Some(record) = source.records.get(&function) {
            let ty = self.context.value_type(function)?;
            let members: Vec<_> = record.members.iter().map(|&(_, it)| self.function_value(it)).collect::<Step<_>>()?;
            let end = End::Return(self.emit(ty.clone(), Op::Construct(0), &members));
            return Ok((params, ty, Block { lets: std::mem::take(&mut self.lets), end }));
        }
        if self.context.is_data(function) && source.functions[&function].role != Role::Value {
            return unsupported(format!("the size of `{}`", source.program.functions[function].name));
        }
        let protocol = self.context.protocol(function)?;
        let own = self.begin(&protocol)?;
        params.extend(&own);
        if let Some(block) = self.on_lists(function, &protocol, &own)? {
            return Ok((params, protocol.output, block));
        }
        let lenders = self.context.lenders(function, &protocol);
        let mut flow = Flow::new(self, &protocol, lenders, strategy);
        let block = flow.run()?;
        let heads = flow.heads;
        let head = |(block, state): (aplomb_ir::BlockId, String)| {
            let span = self.body.blocks[block..].iter().flat_map(|block| &block.statements).find_map(|it| it.span);
            LoopHead { function: source.program.functions[function].name.clone(), span, state }
        };
        if source.program.functions[function].origin == Origin::Package {
            let heads = heads.into_iter().map(head).collect();
            self.context.loop_heads.insert(function, heads);
        }
        Ok((params, protocol.output, block))
    }
}
