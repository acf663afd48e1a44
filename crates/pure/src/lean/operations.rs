//! Values that fit on one line.
//!
//! Lean must know the type of a number, of `.Variant` and of `{ … }` before it reads them. So each term is written
//! either where its type is [`Known`], or in such a way that it tells its type.

use super::definitions::Writer;
use super::names::field_names;
use super::plan::tail;
use super::term::{Term, separated};
use super::words::{identifier, string_literal};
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
    fn ascribed(&self, term: Term, ty: &Type, known: Known) -> Term {
        if known == Known::Yes { term } else { term.typed(&self.scope.ty(ty)) }
    }

    pub fn scalar(&self, ty: Scalar, bits: u128, known: Known) -> Term {
        let numeric = self.scope.module.numeric(ty);
        let signed = |is_negative: bool, size: String| {
            let size = Term::atom(size);
            self.ascribed(if is_negative { Term::prefix("-", &size) } else { size }, &Type::Scalar(ty), known)
        };
        match ty {
            Scalar::Bool => self.scope.library(if bits == 1 { "true" } else { "false" }),
            Scalar::Char
                if let 0x20..0x7f = bits
                    && !matches!(bits as u8, b'\'' | b'\\') =>
            {
                Term::atom(format!("'{}'", bits as u8 as char))
            }
            Scalar::Char => self.scope.library("Char.ofNat").apply([Term::atom(format!("{bits:#x}"))]),
            Scalar::Int(int) if int.signed => signed((bits as i128) < 0, (bits as i128).unsigned_abs().to_string()),
            Scalar::Int(_) => signed(false, bits.to_string()),
            // Lean reads these exactly.
            Scalar::Float(_)
                if let value = numeric.to_float(bits)
                    && value.abs() < 65536.0
                    && (value * 16.0).fract() == 0.0 =>
            {
                signed(value.is_sign_negative(), format!("{:?}", value.abs()))
            }
            Scalar::Float(_) => {
                self.scope.library(&format!("f{}OfBits", numeric.bits())).apply([Term::atom(format!("{bits:#x}"))])
            }
        }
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

    fn all(&mut self, atoms: &[Atom], known: Known) -> Vec<Term> {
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
        if let Some((var, Expr::Op(Op::Call(id, types), args))) = tail(body, self.vars)
            && let Some(given) = args.strip_suffix(&atoms[..])
            && params.iter().all(|param| self.plan.uses[param] == 1)
            && (known == Known::Yes || types.is_empty())
            && self.vars[*var].ty == arrow.output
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
                let term = self.scope.library("fail").apply([failure(kind)]);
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

    fn definition(&self, atom: Atom) -> Option<(&Op, &[Atom])> {
        if let Some(Expr::Op(op, args)) = self.plan.inlined.get(&atom.var()?) { Some((op, args)) } else { None }
    }

    /// Two operands of one type, of which one tells it.
    fn pair(&mut self, args: &[Atom], known: Known) -> (Term, Term) {
        let tells = matches!(args[0], Atom::Var(_)) || matches!(args[1], Atom::Scalar(..));
        let (left, right) = if tells { (known, Known::Yes) } else { (Known::Yes, known) };
        (self.atom(args[0], left), self.atom(args[1], right))
    }

    /// A boolean, as a proposition where that reads better.
    pub fn condition(&mut self, atom: Atom) -> Term {
        let Some((op, args)) = self.definition(atom).map(|(op, args)| (op.clone(), args.to_vec())) else {
            return self.atom(atom, Known::No);
        };
        match op {
            Op::Binary(op) if op.is_comparison() => self.comparison(op, &args, true),
            Op::AndAlso | Op::Binary(BinaryOp::And) => {
                Term::apart(&self.condition(args[0]), "∧", &self.condition(args[1]), 35, 35)
            }
            Op::OrElse | Op::Binary(BinaryOp::Or) => {
                Term::apart(&self.condition(args[0]), "∨", &self.condition(args[1]), 30, 30)
            }
            _ => self.atom(atom, Known::No),
        }
    }

    fn comparison(&mut self, op: BinaryOp, args: &[Atom], as_proposition: bool) -> Term {
        let is_exact = as_proposition && !matches!(type_of(self.vars, args[0]), Type::Scalar(Scalar::Float(_)));
        let symbol = match op {
            BinaryOp::Eq => {
                if is_exact {
                    "="
                } else {
                    "=="
                }
            }
            BinaryOp::Ne => {
                if is_exact {
                    "≠"
                } else {
                    "!="
                }
            }
            BinaryOp::Lt => "<",
            BinaryOp::Le => "≤",
            BinaryOp::Gt => ">",
            _ => "≥",
        };
        let (left, right) = self.pair(args, Known::No);
        let term = Term::apart(&left, symbol, &right, 50, 61);
        if as_proposition || matches!(op, BinaryOp::Eq | BinaryOp::Ne) {
            term
        } else {
            self.scope.library("decide").apply([term])
        }
    }

    fn function(&mut self, name: &str, args: &[Atom]) -> Term {
        let terms = if args.len() == 2 {
            <[Term; 2]>::from(self.pair(args, Known::No)).into()
        } else {
            self.all(args, Known::No)
        };
        self.scope.library(name).apply(terms)
    }

    /// An unsigned number or a shift's amount, as a `Nat`.
    fn natural(&mut self, atom: Atom) -> Term {
        match (atom, type_of(self.vars, atom)) {
            (Atom::Scalar(_, bits), _) => Term::atom(bits.to_string()),
            (_, Type::Scalar(Scalar::Int(int))) if int.signed => self.function("bitsOf", &[atom]),
            _ => self.atom(atom, Known::No).dot("val"),
        }
    }

    fn binary(&mut self, op: BinaryOp, args: &[Atom], ty: &Type, known: Known) -> Term {
        use BinaryOp::*;
        let (symbol, precedence) = match (op, ty.scalar()) {
            (Eq | Ne | Lt | Le | Gt | Ge, _) => return self.comparison(op, args, false),
            (AddOverflows, _) => return self.function("addOverflows", args),
            (SubOverflows, _) => return self.function("subOverflows", args),
            (MulOverflows, _) => return self.function("mulOverflows", args),
            (Rem, Some(Scalar::Float(_))) => return self.function("floatRem", args),
            (Shl | Shr, _) => {
                return self
                    .atom(args[0], Known::No)
                    .dot(if op == Shl { "shl" } else { "shr" })
                    .apply([self.natural(args[1])]);
            }
            (Add | WrappingAdd, _) => ("+", 65),
            (Sub | WrappingSub, _) => ("-", 65),
            (Mul | WrappingMul, _) => ("*", 70),
            (Div, _) => ("/", 70),
            (Rem, _) => ("%", 70),
            (And, Some(Scalar::Bool)) => ("&&", 35),
            (Or, Some(Scalar::Bool)) => ("||", 30),
            (Xor, Some(Scalar::Bool)) => ("^^", 0),
            (And, _) => ("&&&", 0),
            (Or, _) => ("|||", 0),
            (Xor, _) => ("^^^", 0),
        };
        let (left, right) = self.pair(args, known);
        if precedence == 0 {
            Term::apart(&left, symbol, &right, 1, 100)
        } else {
            Term::infix(&left, symbol, &right, precedence)
        }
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
                Term::apart(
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
            Op::Fold => self
                .atom(args[1], Known::No)
                .dot("foldlM")
                .apply([self.atom(args[0], Known::No), self.atom(args[2], Known::Yes)]),
            Op::Attempt => self.atom(args[0], Known::No).dot("getD").apply([self.atom(args[1], Known::Yes)]),
        }
    }

    /// Also whether it matches every value.
    pub fn payload_pattern(&self, ty: &Type, variant: u32, index: u32, binder: Term) -> (Term, bool) {
        let Some(data) = self.scope.module.data_of(ty) else { return (binder, true) };
        let field = |at: usize| if at == index as usize { binder.clone() } else { Term::atom("_") };
        let fields = (0..data.variants[variant as usize].fields.len()).map(field);
        (self.scope.constructor(data, variant).apply(fields), data.variants.len() == 1)
    }

    pub fn project(&self, whole: Term, ty: &Type, index: usize) -> Term {
        match (ty, self.scope.module.data_of(ty)) {
            (_, Some(data)) => whole.dot(&identifier(&field_names(&data.variants[0])[index])),
            (ty, None) => {
                let rest = (0..index).fold(whole, |rest, _| rest.dot("2"));
                if index + 1 == ty.children().len() { rest } else { rest.dot("1") }
            }
        }
    }

    /// The record that it is a change of, if any, and the fields that it sets.
    pub fn record_parts(&mut self, data: &Data, args: &[Atom], ty: &Type) -> (Option<Term>, Vec<String>) {
        let source = |(at, &arg): (u32, &Atom)| match self.definition(arg) {
            Some((&Op::Field(index), &[whole])) if index == at && type_of(self.vars, whole) == *ty => Some(whole),
            _ => None,
        };
        let sources: Vec<Option<Atom>> = (0..).zip(args).map(source).collect();
        let base =
            sources.iter().flatten().copied().max_by_key(|&it| sources.iter().filter(|own| **own == Some(it)).count());
        let changed = field_names(&data.variants[0])
            .into_iter()
            .zip(args)
            .zip(sources)
            .filter(|(_, it)| base.is_none() || *it != base);
        let fields = changed.map(|((name, &arg), _)| (identifier(&name), self.atom(arg, Known::Yes).to_string()));
        let fields =
            fields.map(|(name, value)| if name == value { name } else { format!("{name} := {value}") }).collect();
        (base.map(|base| self.atom(base, Known::No)), fields)
    }

    fn construct(&mut self, variant: u32, args: &[Atom], ty: &Type, known: Known) -> Term {
        let Some(data) = self.scope.module.data_of(ty) else { return Term::tuple(self.all(args, known)) };
        let term = match data.kind {
            DataKind::Struct if data.variants[0].fields.first().is_none_or(|(name, _)| name == "0") => {
                Term::atom(format!("⟨{}⟩", separated(self.all(args, Known::Yes), ", ")))
            }
            DataKind::Struct => match self.record_parts(data, args, ty) {
                (Some(base), fields) if data.params.is_empty() => {
                    return Term::atom(format!("{{ {base} with {} }}", fields.join(", ")));
                }
                (Some(base), fields) => Term::atom(format!("{{ {base} with {} }}", fields.join(", "))),
                (None, fields) => Term::atom(format!("{{ {} }}", fields.join(", "))),
            },
            _ => self.scope.constructor(data, variant).apply(self.all(args, Known::Yes)),
        };
        self.ascribed(term, ty, known)
    }

    fn list(&mut self, op: ListOp, args: &[Atom], ty: &Type, known: Known) -> Term {
        use ListOp::*;
        let (method, counts) = match op {
            Literal => {
                let items = Term::atom(format!("[{}]", separated(self.all(args, Known::Yes), ", ")));
                return self.ascribed(items, ty, known);
            }
            Repeat => {
                return self.scope.library("List.replicate").apply([self.natural(args[1]), self.atom(args[0], known)]);
            }
            Append => return Term::infix(&self.atom(args[0], Known::No), "++", &self.atom(args[1], Known::Yes), 65),
            Length => ("len", false),
            Get | Index => ("index", false),
            Put => ("put", false),
            Update => ("update", false),
            PutAll => ("putAll", false),
            Part => ("part", false),
            GetOr => ("getD", true),
            Take => ("take", true),
            Drop => ("drop", true),
            Insert => ("insertIdx", true),
            Remove => ("eraseIdx", true),
        };
        let mut rest = self.all(&args[1..], Known::Yes);
        if counts {
            rest[0] = self.natural(args[1]);
        }
        self.atom(args[0], Known::No).dot(method).apply(rest)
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
                told.extend(if let Type::Param(it) = part { Some(*it).filter(|it| !told.contains(it)) } else { None })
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
