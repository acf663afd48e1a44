//! Writes a plan as Rust.

mod literals;
mod names;
mod patterns;

use crate::borrows::{Borrows, Variables, is_temporary};
use crate::catalogue::{Catalogue, is_std};
use crate::plan::{Access, Expr, Form, MAX_STEPS, Plan, Step, Variable};
use aplomb_ir::{Hold, Spelling, Ty, TyKind};
use names::Names;
pub(crate) use patterns::pattern;

/// A statement up to this long shares its line with `fn main`.
const SHORT_LINE: usize = 80;

/// What surrounds an expression.
#[derive(Clone, Copy)]
struct Context<'a> {
    /// Its type is expected there, and a reference to an array becomes one to a slice.
    coerces: bool,
    /// Its references must outlive the statement.
    lasts: bool,
    /// It is borrowed mutably.
    is_changed: bool,
    /// A name for a variable that holds it.
    name: &'a str,
}

impl Context<'_> {
    const PLAIN: Context<'static> = Context { coerces: true, lasts: false, is_changed: false, name: "value" };
}

struct Printer<'c> {
    catalogue: &'c Catalogue<'c>,
    plan: &'c Plan,
    names: Names,
    /// For each variable, its name, or its whole expression if that stands where it is used.
    variables: [Option<String>; MAX_STEPS],
    statements: Vec<String>,
    /// Whether outside code can write all that has been printed.
    is_public: bool,
}

/// The whole program, if outside code can write it, and the inputs for people to read. With `rounds`, the program
/// makes its calls that many times.
pub(crate) fn print(catalogue: &Catalogue, plan: &Plan, rounds: Option<u64>) -> (Option<String>, Vec<String>) {
    let new_printer = || Printer {
        catalogue,
        plan,
        names: Names::default(),
        variables: Default::default(),
        statements: Vec::new(),
        is_public: plan.choices.is_empty(),
    };
    let mut printer = new_printer();
    let is_complete = printer.steps().is_some();
    let mut inputs = match &plan.steps[..] {
        [only] if only.times == 1 => new_printer().arguments(&only.value),
        _ => printer.statements.clone(),
    };
    for (number, choice) in (1..).zip(&plan.choices) {
        inputs.push(format!("choice {number} = {}", new_printer().expr(choice, Context::PLAIN)));
    }
    ((is_complete && printer.is_public).then(|| printer.program(rounds)), inputs)
}

impl Printer<'_> {
    fn program(&self, rounds: Option<u64>) -> String {
        let mut program = String::new();
        for (ty, definition) in &self.catalogue.program.api.definitions {
            if self.plan.count(0, &|expr| self.needs_definition(expr, *ty)) > 0 {
                program += &format!("{definition}\n\n");
            }
        }
        if let Some(rounds) = rounds {
            let comment = "// Each new hash table has another order, and not every order need fail.";
            let calls = self.statements.join("\n        ");
            return program
                + &format!("fn main() {{\n    {comment}\n    for _ in 0..{rounds} {{\n        {calls}\n    }}\n}}");
        }
        match &self.statements[..] {
            [only] if only.len() <= SHORT_LINE => program + &format!("fn main() {{ {only} }}"),
            all => program + &format!("fn main() {{\n    {}\n}}", all.join("\n    ")),
        }
    }

    /// Whether the type of `expr`, or one that its template builds on the way, has the same ADT as `defined` in it.
    fn needs_definition(&self, expr: &Expr, defined: Ty) -> bool {
        let program = self.catalogue.program;
        let TyKind::Adt(id, _) = program.types[defined] else { return false };
        let has_it = |ty: Ty| program.types.mentions(ty, &|kind| matches!(kind, TyKind::Adt(own, _) if *own == id));
        let Form::Call(callable) = expr.form else { return has_it(expr.ty) };
        program.functions[self.catalogue.callable(callable).function].body.locals.iter().any(|local| has_it(local.ty))
    }

    fn arguments(mut self, call: &Expr) -> Vec<String> {
        let Form::Call(callable) = call.form else { return Vec::new() };
        let body = &self.catalogue.program.functions[self.catalogue.callable(callable).function].body;
        for (param, arg) in body.params().zip(&call.parts) {
            let name = body.locals[param].name.as_deref().map_or(format!("argument {}", param.index()), String::from);
            let text = self.expr(arg, Context::PLAIN);
            self.statements.push(format!("{name} = {text}"));
        }
        self.statements
    }

    fn steps(&mut self) -> Option<()> {
        let mut borrows = Borrows::new(self.catalogue);
        for (position, step) in self.plan.steps.iter().enumerate() {
            let duties = borrows.step(step)?;
            self.forget(duties.forgotten);
            self.step(position, step, duties.retains);
        }
        self.forget(borrows.outliving());
        Some(())
    }

    /// The later first, since it may refer to an earlier one.
    fn forget(&mut self, variables: Variables) {
        for step in self.plan.steps.iter().rev().filter(|step| variables.has(step.variable)) {
            if let Some(name) = self.variables[step.variable.index()].take() {
                self.statements.push(format!("std::mem::forget({name});"));
            }
        }
    }

    fn step(&mut self, position: usize, step: &Step, retains: bool) {
        let (catalogue, is_last) = (self.catalogue, position + 1 == self.plan.steps.len());
        // The interpreter drops nothing unasked, so a value whose drop does something lives to the end.
        let must_live = !is_last && step.times == 1 && catalogue[step.ty].has_destructor;
        let is_bound = must_live || self.plan.is_used(step.variable);
        let lasts = retains || is_bound && catalogue[step.ty].borrows;
        let mut text = self.expr(&step.value, Context { lasts, ..Context::PLAIN });
        if !is_bound {
            let is_result = catalogue.program.adt(step.value.ty).is_some_and(|adt| is_std(adt, "std::result::Result"));
            text = if is_result { format!("let _ = {text};") } else { format!("{text};") };
            self.statements.push(if step.times > 1 {
                format!("for _ in 0..{} {{ {text} }}", step.times)
            } else {
                text
            });
            return;
        }
        let postfix = patterns::postfix(catalogue, step.value.ty, &step.path);
        text += postfix.as_deref().unwrap_or_default();
        if postfix.is_none() || !self.is_inlined(position) {
            let name = self.names.for_type(catalogue, step.ty);
            let changes =
                |expr: &Expr| expr.form == Form::Use(step.variable, Access::Borrow) && !catalogue.is_copy(expr.ty);
            let mutable = if self.plan.count(0, &changes) > 0 { "mut " } else { "" };
            let annotation = if self.is_evident(&step.value) { String::new() } else { self.annotation(step.ty) };
            self.statements.push(if postfix.is_some() {
                format!("let {mutable}{name}{annotation} = {text};")
            } else {
                let pattern = pattern(catalogue, step.value.ty, &step.path, &format!("{mutable}{name}"));
                format!("let {pattern} = {text} else {{ unreachable!() }};")
            });
            text = name;
        }
        self.variables[step.variable.index()] = Some(text);
    }

    /// Whether a step's call can stand in the next step, as the receiver of its method.
    fn is_inlined(&self, position: usize) -> bool {
        let [step, next, rest @ ..] = &self.plan.steps[position..] else { return false };
        let (Some(callable), [receiver, args @ ..]) = (next.callable(), &next.value.parts[..]) else { return false };
        let is_use = |expr: &Expr| matches!(expr.form, Form::Use(used, _) if used == step.variable);
        let is_method = matches!(self.catalogue.callable(callable).spelling, Some(Spelling::Method(_)));
        let is_only_use = is_use(receiver) && next.times == 1 && self.plan.count(0, &is_use) == 1;
        // As a temporary it ends with the statement.
        let may_end = rest.is_empty() || !self.catalogue[next.ty].borrows;
        let facts = &self.catalogue[step.ty];
        let is_inert = !facts.has_destructor && !facts.borrows && !args.iter().any(Expr::uses_variables);
        is_method && is_only_use && may_end && is_inert && self.is_evident(&step.value)
    }

    /// Whether its text alone tells its type.
    fn is_evident(&self, expr: &Expr) -> bool {
        match expr.form {
            Form::Use(..) => true,
            Form::Pointer if expr.parts[0].ty == Ty::STR => self.catalogue.is_copy(expr.ty),
            Form::Pointer => self.is_evident(&expr.parts[0]),
            Form::Record(_) => {
                matches!(&self.catalogue.program.types[expr.ty], TyKind::Adt(_, args) if args.is_empty())
            }
            Form::Call(_) if self.vector_items(expr).is_some() => false,
            Form::Call(callable) => !matches!(self.catalogue.callable(callable).spelling, Some(Spelling::Template(_))),
            _ => false,
        }
    }

    fn annotation(&self, ty: Ty) -> String {
        self.catalogue.program.ty_source(ty).map_or(String::new(), |source| format!(": {source}"))
    }

    /// Gives `expr` a variable of its own, with its type written out.
    fn hoist(&mut self, expr: &Expr, context: Context) -> String {
        let inner = Context { coerces: true, lasts: true, ..context };
        let text = if expr.form == Form::Pointer { self.pointer(expr, inner) } else { self.expr(expr, inner) };
        let name = self.names.fresh(context.name);
        let mutable = if context.is_changed { "mut " } else { "" };
        self.statements.push(format!("let {mutable}{name}{} = {text};", self.annotation(expr.ty)));
        name
    }

    fn expr(&mut self, expr: &Expr, context: Context) -> String {
        match expr.form {
            Form::Use(variable, access) => self.variable(expr.ty, variable, access),
            Form::Call(callable) => self.call(expr, callable, context),
            Form::Pointer if self.must_hoist(expr, context) => self.hoist(expr, context),
            Form::Pointer => self.pointer(expr, context),
            _ => self.literal(expr, context),
        }
    }

    fn must_hoist(&self, pointer: &Expr, context: Context) -> bool {
        is_temporary(self.catalogue, pointer) && (context.lasts || self.catalogue[pointer.parts[0].ty].has_destructor)
    }

    fn variable(&self, ty: Ty, variable: Variable, access: Access) -> String {
        let name = self.variables[variable.index()].as_deref().unwrap_or("_");
        match access {
            Access::Value => name.into(),
            Access::Borrow => format!("{}{name}", self.borrow_sign(ty)),
            Access::Reborrow => format!("{}*{name}", self.borrow_sign(ty)),
        }
    }

    fn borrow_sign(&self, reference: Ty) -> &'static str {
        if self.catalogue.is_copy(reference) { "&" } else { "&mut " }
    }

    fn call(&mut self, call: &Expr, index: usize, context: Context) -> String {
        if let Some(vector) = self.vector(call, context) {
            return vector;
        }
        let (catalogue, callable) = (self.catalogue, self.catalogue.callable(index));
        let function = &catalogue.program.functions[callable.function];
        let mut args = Vec::new();
        for ((arg, param), &hold) in call.parts.iter().zip(function.body.params()).zip(&callable.holds) {
            let may_be_held = hold == Hold::Longer || catalogue[catalogue.referent(arg.ty)].borrows;
            let name = function.body.locals[param].name.as_deref().unwrap_or("value");
            let inner = Context { lasts: hold == Hold::Static || context.lasts && may_be_held, name, ..Context::PLAIN };
            args.push(match (&callable.spelling, arg.form) {
                (Some(Spelling::Method(_)), Form::Use(variable, _)) if args.is_empty() => {
                    self.variable(arg.ty, variable, Access::Value)
                }
                (Some(Spelling::Method(_)), _) if args.is_empty() => self.hoist(arg, inner),
                (Some(Spelling::Template(_)), Form::Scalar(_)) => self.expr(arg, inner),
                (Some(Spelling::Inferring(_) | Spelling::Template(_)), _) if !self.is_evident(arg) => {
                    self.hoist(arg, inner)
                }
                _ => self.expr(arg, inner),
            });
        }
        match &callable.spelling {
            Some(Spelling::Function(path) | Spelling::Inferring(path)) => format!("{path}({})", args.join(", ")),
            Some(Spelling::Method(name)) => format!("{}.{name}({})", args[0], args[1..].join(", ")),
            Some(Spelling::Closure(head)) => format!("{head} {}", args.first().map_or("()", String::as_str)),
            Some(Spelling::Template(pieces)) => {
                let args = args.into_iter().chain([String::new()]);
                pieces.iter().zip(args).flat_map(|(piece, arg)| [piece.clone(), arg]).collect()
            }
            None => {
                self.is_public = false;
                format!("{}({})", function.name, args.join(", "))
            }
        }
    }
}
