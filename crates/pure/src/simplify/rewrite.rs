//! Copies a function from top to bottom, with new variables and labels, and leaves out what is known by then.

use super::facts::Facts;
use crate::*;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// How large a function value may be, and still be copied to each place that applies it.
const MAX_COPIED_LAMBDA: usize = 10;

pub type Lets = Vec<(Var, Expr)>;

pub struct Rewriter<'a> {
    pub module: &'a Module,
    may_inline: &'a dyn Fn(FunctionId) -> bool,
    pub vars: Vars,
    pub definitions: FxHashMap<Var, (Op, Vec<Atom>)>,
    lambdas: FxHashMap<Var, Rc<(Vec<Var>, Block)>>,
    pub facts: Facts,
    label_count: usize,
}

/// The code that is being copied: the function itself, or something that is inlined in it.
pub struct Frame<'a> {
    /// Absent if it is new code, whose free variables stay.
    source: Option<(&'a Function, Vec<Type>)>,
    values: FxHashMap<Var, Atom>,
    uses: FxHashMap<Var, usize>,
    jump_counts: FxHashMap<Label, usize>,
    targets: FxHashMap<Label, Target<'a>>,
    /// Where a `Return` goes, if it does not leave the new function.
    exit: Option<Label>,
}

#[derive(Clone, Copy)]
struct Target<'a> {
    label: Label,
    /// For a join: its parameters and body, and whether that replaces the jumps to it.
    code: Option<(&'a [Var], &'a Block, Inlining)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Inlining {
    Never,
    /// At its one jump.
    Once,
    /// At every jump.
    Everywhere,
}

/// The joins with the labels `kept` are about to get more jumps.
pub fn rewrite(
    module: &Module,
    function: &Function,
    kept: &[Label],
    may_inline: &dyn Fn(FunctionId) -> bool,
) -> Function {
    let Some(body) = &function.body else { return function.clone() };
    let mut rewriter = Rewriter {
        module,
        may_inline,
        vars: Vars::new(),
        definitions: FxHashMap::default(),
        lambdas: FxHashMap::default(),
        facts: Facts::default(),
        label_count: 0,
    };
    let own_types = function.type_params.iter().map(|&param| Type::Param(param)).collect();
    let mut frame = Frame::new(Some((function, own_types)), body, None);
    frame.jump_counts.extend(kept.iter().map(|&label| (label, usize::MAX)));
    let params = rewriter.binders(&mut frame, &function.params);
    let body = Some(rewriter.block(&mut frame, body));
    let Function { path, doc, role, type_params, output, fallible, .. } = function;
    let (path, doc, type_params, output) = (path.clone(), doc.clone(), type_params.clone(), output.clone());
    Function { path, doc, role: *role, type_params, params, output, fallible: *fallible, vars: rewriter.vars, body }
}

impl<'a> Frame<'a> {
    fn new(source: Option<(&'a Function, Vec<Type>)>, body: &Block, exit: Option<Label>) -> Frame<'a> {
        let mut jump_counts = FxHashMap::default();
        body.walk(&mut |block| {
            if let End::Jump(label, _) = block.end {
                *jump_counts.entry(label).or_default() += 1;
            }
        });
        Frame {
            source,
            values: FxHashMap::default(),
            uses: body.use_counts(),
            jump_counts,
            targets: FxHashMap::default(),
            exit,
        }
    }

    pub fn atom(&self, atom: Atom) -> Atom {
        atom.var().and_then(|var| self.values.get(&var).copied()).unwrap_or(atom)
    }

    fn atoms(&self, atoms: &[Atom]) -> Vec<Atom> {
        atoms.iter().map(|&atom| self.atom(atom)).collect()
    }

    fn ty(&self, ty: &Type) -> Type {
        self.source.as_ref().map_or(ty.clone(), |(function, args)| ty.substitute(&function.type_params, args))
    }
}

/// What a statement turns into.
pub enum Outcome {
    Value(Atom),
    Fails(Failure),
    /// Inlined code, which jumps to the label with the value.
    Branches(Label, Block),
}

impl Rewriter<'_> {
    pub fn type_of(&self, atom: Atom) -> Type {
        type_of(&self.vars, atom)
    }

    pub fn definition(&self, atom: Atom) -> Option<(&Op, &[Atom])> {
        self.definitions.get(&atom.var()?).map(|(op, args)| (op, &args[..]))
    }

    fn declaration(&self, frame: &Frame, old: Var) -> VarDecl {
        let VarDecl { ty, name } = &frame.source.as_ref().map_or(&self.vars, |(function, _)| &function.vars)[old];
        VarDecl { ty: frame.ty(ty), name: name.clone() }
    }

    /// Lets an old variable stand for a value, which takes its name if it has none.
    pub fn alias(&mut self, frame: &mut Frame, old: Var, value: Atom) {
        let declaration = self.declaration(frame, old);
        let is_foreign = frame.exit.is_some() && frame.source.as_ref().is_some_and(|(it, _)| !it.path.is_own);
        if let Some(var) = value.var().filter(|&var| self.vars[var].name.is_none() && !is_foreign) {
            self.vars[var].name = declaration.name;
        }
        frame.values.insert(old, if declaration.ty.is_unit() { Atom::Unit } else { value });
    }

    pub fn binders(&mut self, frame: &mut Frame, old: &[Var]) -> Vec<Var> {
        let binder = |&old: &Var| {
            let new = self.vars.push(VarDecl { name: None, ..self.declaration(frame, old) });
            self.alias(frame, old, new.into());
            new
        };
        old.iter().map(binder).collect()
    }

    pub fn bind(&mut self, lets: &mut Lets, ty: Type, expr: Expr) -> Atom {
        let var = self.vars.push(VarDecl { ty, name: None });
        if let Expr::Op(op, args) = &expr {
            self.definitions.insert(var, (op.clone(), args.clone()));
        }
        lets.push((var, expr));
        var.into()
    }

    fn label(&mut self) -> Label {
        self.label_count += 1;
        Label::new(self.label_count - 1)
    }

    /// What is learnt in it does not hold afterwards.
    pub fn block<'a>(&mut self, frame: &mut Frame<'a>, block: &'a Block) -> Block {
        let mark = self.facts.mark();
        let copy = self.rest(frame, &block.lets, &block.end);
        self.facts.forget_since(mark);
        copy
    }

    fn rest<'a>(&mut self, frame: &mut Frame<'a>, old: &'a [(Var, Expr)], end: &'a End) -> Block {
        let mut lets = Lets::new();
        for (at, (var, expr)) in old.iter().enumerate() {
            let ty = self.declaration(frame, *var).ty;
            match self.statement(frame, &mut lets, expr, ty) {
                Outcome::Value(value) => self.alias(frame, *var, value),
                Outcome::Fails(failure) => return Block { lets, end: End::Fail(failure) },
                Outcome::Branches(label, scope) => {
                    let params = self.binders(frame, &[*var]);
                    let body = self.rest(frame, &old[at + 1..], end);
                    return after(lets, super::branches::join(label, params, body, scope));
                }
            }
        }
        let rest = self.end(frame, end);
        after(lets, rest)
    }

    fn statement<'a>(&mut self, frame: &mut Frame<'a>, lets: &mut Lets, expr: &'a Expr, ty: Type) -> Outcome {
        let (op, old_args) = match expr {
            Expr::Atom(atom) => return Outcome::Value(frame.atom(*atom)),
            Expr::Lambda(params, body) => return Outcome::Value(self.lambda(frame, lets, params, body, ty)),
            Expr::Block(block) => {
                let label = self.label();
                let outer = frame.exit.replace(label);
                let scope = self.block(frame, block);
                frame.exit = outer;
                return Outcome::Branches(label, scope);
            }
            Expr::Op(Op::Call(id, types), args) => (Op::Call(*id, types.iter().map(|ty| frame.ty(ty)).collect()), args),
            Expr::Op(op, args) => (op.clone(), args),
        };
        let args = frame.atoms(old_args);
        match &op {
            Op::Call(id, types)
                if (self.may_inline)(*id)
                    && let Some(body) = &self.module.functions[*id].body =>
            {
                let callee = &self.module.functions[*id];
                self.inline(lets, Some((callee, types.clone())), (&callee.params, body), &args)
            }
            Op::Apply if let Some(lambda) = args[0].var().and_then(|var| self.lambdas.get(&var)).cloned() => {
                let is_sole_use = old_args[0].var().is_some_and(|old| frame.uses[&old] == 1);
                match is_sole_use || lambda.1.size() <= MAX_COPIED_LAMBDA {
                    true => self.inline(lets, None, (&lambda.0, &lambda.1), &args[1..]),
                    false => Outcome::Value(self.op(lets, op, args, ty)),
                }
            }
            Op::Traverse(Traversal::Map) if self.is_identity(args[0]) => Outcome::Value(args[1]),
            Op::Ensure(failure) => self.ensure(lets, args[0], *failure),
            _ => Outcome::Value(self.op(lets, op, args, ty)),
        }
    }

    fn is_identity(&self, function: Atom) -> bool {
        let lambda = function.var().and_then(|var| self.lambdas.get(&var));
        lambda.is_some_and(|it| matches!(it.0[..], [param] if it.1 == End::Return(param.into()).into()))
    }

    fn inline(
        &mut self,
        lets: &mut Lets,
        source: Option<(&Function, Vec<Type>)>,
        (params, body): (&[Var], &Block),
        args: &[Atom],
    ) -> Outcome {
        let label = self.label();
        let mut frame = Frame::new(source, body, Some(label));
        frame.values.extend(params.iter().copied().zip(args.iter().copied()));
        let mark = self.facts.mark();
        let copy = self.rest(&mut frame, &body.lets, &body.end);
        match copy.end {
            End::Jump(target, ref value) if target == label => {
                lets.extend(copy.lets);
                Outcome::Value(value[0])
            }
            _ => {
                self.facts.forget_since(mark);
                Outcome::Branches(label, copy)
            }
        }
    }

    fn lambda<'a>(
        &mut self,
        frame: &mut Frame<'a>,
        lets: &mut Lets,
        params: &[Var],
        body: &'a Block,
        ty: Type,
    ) -> Atom {
        let (params, outer) = (self.binders(frame, params), frame.exit.take());
        let body = self.block(frame, body);
        frame.exit = outer;
        if let ([(result, Expr::Op(Op::Apply, args))], End::Return(returned)) = (&body.lets[..], &body.end)
            && *returned == Atom::Var(*result)
            && args[1..].iter().copied().eq(params.iter().map(|&param| param.into()))
            && !params.iter().any(|&param| args[0] == param.into())
            && self.type_of(args[0]) == ty
        {
            return args[0];
        }
        let value = self.bind(lets, ty, Expr::Lambda(params.clone(), Box::new(body.clone())));
        self.lambdas.extend(value.var().map(|var| (var, Rc::new((params, body)))));
        value
    }

    fn end<'a>(&mut self, frame: &mut Frame<'a>, end: &'a End) -> Block {
        match end {
            End::Fail(failure) => End::Fail(*failure).into(),
            End::Return(value) => frame
                .exit
                .map_or(End::Return(frame.atom(*value)), |exit| End::Jump(exit, vec![frame.atom(*value)]))
                .into(),
            End::Match { value, arms, otherwise } => self.choice(frame, frame.atom(*value), arms, otherwise.as_deref()),
            End::Jump(label, args) => self.jump(frame, frame.targets[label], &frame.atoms(args)),
            End::Join { label: old, params, body, scope } => {
                let inlining = match frame.jump_counts.get(old) {
                    _ if self.is_trivial(frame, body) => Inlining::Everywhere,
                    None | Some(1) => Inlining::Once,
                    Some(_) => Inlining::Never,
                };
                let label = self.label();
                frame.targets.insert(*old, Target { label, code: Some((params, body, inlining)) });
                let scope = self.block(frame, scope);
                if !scope.jumps_to(label) {
                    return scope;
                }
                let params = self.binders(frame, params);
                super::branches::join(label, params, self.block(frame, body), scope)
            }
            End::Loop { label: old, params, args, body } if !frame.jump_counts.contains_key(old) => {
                self.enter(frame, params, body, &frame.atoms(args))
            }
            End::Loop { label: old, params, args, body } => {
                let (label, args, params) = (self.label(), frame.atoms(args), self.binders(frame, params));
                frame.targets.insert(*old, Target { label, code: None });
                End::Loop { label, params, args, body: Box::new(self.block(frame, body)) }.into()
            }
        }
    }

    /// Whether a copy of it is no longer to read than a jump to it, and copies nothing else along.
    fn is_trivial(&self, frame: &Frame, block: &Block) -> bool {
        let is_cheap = |(_, expr): &(Var, Expr)| matches!(expr, Expr::Op(Op::Construct(_) | Op::Field(_), _));
        match block.end {
            End::Fail(_) | End::Return(_) => block.lets.len() <= 4 && block.lets.iter().all(is_cheap),
            End::Jump(label, _) => {
                block.lets.is_empty()
                    && frame.targets[&label].code.is_none_or(|(.., inlining)| inlining != Inlining::Once)
            }
            _ => false,
        }
    }

    fn jump<'a>(&mut self, frame: &mut Frame<'a>, target: Target<'a>, args: &[Atom]) -> Block {
        let decides = |params: &[Var], body: &Block| {
            super::thread::dispatched(params, body).is_some_and(|at| self.case_of(args[at]).is_some())
                && body.end.blocks().into_iter().all(|arm| self.is_trivial(frame, arm))
        };
        match target.code {
            Some((params, body, inlining)) if inlining != Inlining::Never || decides(params, body) => {
                self.enter(frame, params, body, args)
            }
            _ => End::Jump(target.label, args.to_vec()).into(),
        }
    }

    pub fn enter<'a>(&mut self, frame: &mut Frame<'a>, params: &[Var], body: &'a Block, args: &[Atom]) -> Block {
        for (&param, &arg) in params.iter().zip(args) {
            self.alias(frame, param, arg);
        }
        self.block(frame, body)
    }
}

pub fn after(mut lets: Lets, rest: Block) -> Block {
    lets.extend(rest.lets);
    Block { lets, end: rest.end }
}
