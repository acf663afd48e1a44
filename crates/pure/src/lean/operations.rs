//! Values that fit on one line.
//!
//! Lean must know the type of a number, of `.Variant` and of `{ … }` before it reads them. So each term is written
//! either where its type is [`Known`], or in such a way that it tells its type.

use super::definitions::Writer;
use super::plan::tail;
use super::term::{Term, separated};
use super::words::string_literal;
use crate::*;
use aplomb_ir::{BinaryOp, FloatFunction, FloatTy, UnaryOp};

#[derive(Clone, Copy, PartialEq)]
pub enum Known {
    Yes,
    No,
}

pub fn failure(failure: Failure) -> Term {
    Term::atom(format!(".{}", if let Failure::Panic(kind) = failure { kind.name() } else { "impossible" }))
}

impl Writer<'_> {
    pub fn failing(&self, kind: Failure) -> Term {
        match kind {
            Failure::Assumed => self.scope.library("diverge"),
            _ => self.scope.library("fail").apply([failure(kind)]),
        }
    }

    pub fn ascribed(&self, term: Term, ty: &Type, known: Known) -> Term {
        if known == Known::Yes { term } else { term.typed(&self.scope.ty(ty)) }
    }

    pub fn atom(&mut self, atom: Atom, known: Known) -> Term {
        match atom {
            Atom::Unit => Term::atom("()"),
            Atom::Scalar(ty, bits) => self.scalar(ty, bits, known),
            Atom::Var(var) => match self.plan.inlined.get(&var) {
                Some(expr) => self.expr(expr, &self.vars[var].ty, known),
                None => Term::atom(self.locals.name(var)),
            },
        }
    }

    pub fn all(&mut self, atoms: &[Atom], known: Known) -> Vec<Term> {
        atoms.iter().map(|&atom| self.atom(atom, known)).collect()
    }

    pub fn expr(&mut self, expr: &Expr, ty: &Type, known: Known) -> Term {
        match expr {
            Expr::Atom(atom) => self.atom(*atom, known),
            Expr::Op(op, args) => self.op(op, args, ty, known),
            Expr::Block(block) => self.short_block(block, ty, false, known),
            Expr::Lambda(params, body) => self.lambda(params, body, ty, known),
        }
    }

    fn lambda(&mut self, params: &[Var], body: &Block, ty: &Type, known: Known) -> Term {
        let Some(arrow) = ty.arrow() else { return Term::atom("_") };
        let atoms: Vec<Atom> = params.iter().map(|&param| param.into()).collect();
        let returned = match (&body.lets[..], &body.end) {
            ([], End::Return(Atom::Var(var))) => self.plan.inlined.get_key_value(var),
            _ => tail(body, self.vars).map(|(var, expr)| (var, expr)),
        };
        if let Some((var, Expr::Op(Op::Call(id, types), args))) = returned
            && let Some(given) = args.strip_suffix(&atoms[..])
            && params.iter().all(|param| self.plan.uses[param] == 1)
            && (known == Known::Yes || types.is_empty())
            && self.vars[*var].ty == arrow.output
            && self.scope.module.functions[*id].fallible == arrow.fallible
        {
            return self.call(*id, types, given);
        }
        let before = self.locals.clone();
        let binders = self.lambda_binders(params, body, known);
        let value = self.short_block(body, &arrow.output, arrow.fallible, known);
        self.locals = before;
        if params.is_empty() { value } else { Term::open(format!("fun {binders} => {value}")) }
    }

    pub fn lambda_binders(&mut self, params: &[Var], body: &Block, known: Known) -> String {
        let mut live = self.live_in(body);
        let binder = |&param: &Var| {
            let pattern = self.pattern(param, &mut live);
            self.ascribed(pattern, &self.vars[param].ty, known)
        };
        separated(params.iter().map(binder).collect::<Vec<_>>(), " ")
    }

    /// A block that the plan has found to fit on one line.
    fn short_block(&mut self, block: &Block, ty: &Type, fallible: bool, known: Known) -> Term {
        match (tail(block, self.vars), &block.end) {
            (Some((_, expr)), _) => self.result_of(expr, ty, fallible, known),
            (_, End::Match { value, arms, .. }) => {
                let condition = self.condition(*value);
                let [then, otherwise] = [0, 1].map(|at| self.short_block(&arms[at].1, ty, fallible, known));
                Term::open(format!("if {condition} then {} else {otherwise}", then.closed()))
            }
            (_, End::Return(value)) => self.result_of(&Expr::Atom(*value), ty, fallible, known),
            (_, end) => {
                let kind = if let End::Fail(kind) = end { *kind } else { Failure::Impossible };
                let term = self.failing(kind);
                if known == Known::Yes { term } else { term.typed(&self.scope.outcome(ty, true)) }
            }
        }
    }

    /// As the last thing that a block does.
    pub fn result_of(&mut self, expr: &Expr, ty: &Type, fallible: bool, known: Known) -> Term {
        let is_pure = self.scope.module.effect_of(self.vars, expr) == Effect::None;
        match expr {
            Expr::Block(block) if !is_pure => self.short_block(block, ty, true, known),
            _ if fallible && is_pure => self.scope.library("ok").apply([self.expr(expr, ty, known)]),
            _ => self.expr(expr, ty, known),
        }
    }

    pub fn definition(&self, atom: Atom) -> Option<(&Op, &[Atom])> {
        if let Some(Expr::Op(op, args)) = self.plan.inlined.get(&atom.var()?) { Some((op, args)) } else { None }
    }

    fn op(&mut self, op: &Op, args: &[Atom], ty: &Type, known: Known) -> Term {
        let is_float = |ty: &Type| matches!(ty, Type::Scalar(Scalar::Float(_)));
        let source = args.first().map_or(Type::Never, |&first| type_of(self.vars, first));
        match op {
            Op::Unary(UnaryOp::Not) => {
                Term::prefix(if *ty == Type::BOOL { "!" } else { "~~~" }, &self.atom(args[0], Known::No))
            }
            Op::Unary(UnaryOp::Neg) => Term::prefix("-", &self.atom(args[0], known)),
            Op::Unary(UnaryOp::CountOnes) => self.function("countOnes", args),
            Op::Unary(UnaryOp::LeadingZeros) => self.function("leadingZeros", args),
            Op::Unary(UnaryOp::TrailingZeros) => self.function("trailingZeros", args),
            Op::Unary(UnaryOp::SwapBytes) => self.function("swapBytes", args),
            Op::Unary(UnaryOp::ReverseBits) => self.function("reverseBits", args),
            Op::Binary(op) => self.binary(*op, args, ty, known),
            Op::AndAlso => self.binary(BinaryOp::And, args, ty, known),
            Op::OrElse => self.binary(BinaryOp::Or, args, ty, known),
            Op::Checked(op) => {
                let (left, right) = self.pair(args, Known::No);
                Term::non_associative(
                    &left,
                    match op {
                        BinaryOp::Add => "+?",
                        BinaryOp::Sub => "-?",
                        _ => "*?",
                    },
                    &right,
                    65,
                    100,
                )
            }
            Op::Convert => {
                let names = [["convert", "intToFloat"], ["floatToInt", "floatToFloat"]];
                let name = names[usize::from(is_float(&source))][usize::from(is_float(ty))];
                self.scope.library(name).apply([self.scope.ty(ty), self.atom(args[0], Known::No)])
            }
            Op::Bits => {
                let is_narrow = [&source, ty].contains(&&Type::Scalar(Scalar::Float(FloatTy::F32)));
                self.function(
                    &format!("f{}{}Bits", if is_narrow { 32 } else { 64 }, if is_float(ty) { "Of" } else { "To" }),
                    args,
                )
            }
            Op::Float(FloatFunction::Trunc) => self.function("floatTrunc", args),
            Op::Float(function) => {
                let name = if *function == FloatFunction::Ln {
                    "log".to_owned()
                } else {
                    format!("{function:?}").to_lowercase()
                };
                self.atom(args[0], Known::No).dot(&name).apply(self.all(&args[1..], Known::Yes))
            }
            Op::Ensure(Failure::Assumed) => self.scope.library("assume").apply([self.condition(args[0])]),
            Op::Assumed => self.atom(args[0], Known::No).dot("assumed"),
            Op::Ensure(kind) => self.scope.library("ensure").apply([self.condition(args[0]), failure(*kind)]),
            Op::Construct(variant) => self.construct(*variant, args, ty, known),
            Op::Field(index) => {
                let whole = self.atom(args[0], Known::No);
                self.project(whole, &source, *index as usize)
            }
            &Op::Payload { variant, index } | &Op::PayloadOr { variant, index } => {
                let (pattern, is_total) = self.payload_pattern(&source, variant, index, Term::atom("it"));
                let default =
                    args.get(1).filter(|_| !is_total).map(|&it| format!(" | _ => {}", self.atom(it, Known::Yes)));
                let text = format!(
                    "match {} with | {pattern} => it{}",
                    self.atom(args[0], Known::No),
                    default.unwrap_or_default()
                );
                if known == Known::Yes {
                    Term::atom(format!("({text})"))
                } else {
                    Term::open(text).typed(&self.scope.ty(ty))
                }
            }
            Op::Discriminant => {
                let number = self.atom(args[0], Known::No).dot("discriminant");
                self.ascribed(self.scope.library("wrap").apply([number]), ty, Known::No)
            }
            Op::List(op) => self.list(*op, args, ty, known),
            Op::Text(text) => self.scope.library("utf8").apply([Term::atom(string_literal(text))]),
            Op::Print => self.function("print", args),
            Op::Call(id, types) => self.call(*id, types, args),
            Op::Apply => self.atom(args[0], Known::No).apply(self.all(&args[1..], Known::Yes)),
            Op::Fold => self.traversal(Traversal::Fold, args),
            Op::Traverse(traversal) => self.traversal(*traversal, args),
            Op::Attempt => self.atom(args[0], Known::No).dot("getD").apply([self.atom(args[1], Known::Yes)]),
        }
    }

    fn call(&mut self, id: FunctionId, types: &[Type], args: &[Atom]) -> Term {
        let (callee, path) = (&self.scope.module.functions[id], &self.scope.view.names.functions[&id]);
        let inputs = callee.inputs();
        let mut term = Term::atom(self.scope.view.global(path));
        if self.bounded.contains(&id) {
            term = term.dot("upTo").apply([Term::atom("depth")]);
        }
        // Each type parameter is told by the first argument that has it, or else by name.
        let mut told: Vec<TypeParam> = Vec::new();
        let mut terms = Vec::new();
        for (input, &arg) in inputs.iter().zip(args) {
            let before = told.len();
            input.walk(&mut |part| {
                if let Type::Param(param) = part
                    && !told.contains(param)
                {
                    told.push(*param);
                }
            });
            terms.push(self.atom(arg, if told.len() == before { Known::Yes } else { Known::No }));
        }
        let untold = self
            .printer
            .type_params(&callee.type_params)
            .into_iter()
            .zip(types)
            .filter(|((it, _), _)| !told.contains(it));
        term.apply(untold.map(|((_, name), ty)| Term::atom(format!("({name} := {})", self.scope.ty(ty))))).apply(terms)
    }
}
