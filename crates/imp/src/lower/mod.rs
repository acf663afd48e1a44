//! From the typed tree to a [`Program`].

mod heap;
mod layout;
mod statements;
mod values;

use crate::infer::Typing;
use crate::syntax::{self, Expr, Module};
use crate::{Error, Options, Outcome};
use aplomb_ir::*;
use layout::Layouts;
use std::ops::Range;
use std::path::Path;

pub fn lower(path: &Path, text: &str, module: &Module, typing: &Typing, options: &Options) -> Outcome<Program> {
    let mut program =
        Program { language: Language::Imp, overflow: Overflow::Unbounded, pointer_bits: 64, ..Program::default() };
    program.files.push(path.to_owned());
    if let Some(name) = options.any.iter().find(|name| !typing.numbers.contains_key(name.as_str())) {
        return Err(Error::UnknownFunction(name.clone()));
    }
    let (mut layouts, lines) = (Layouts::new(&typing.types, &mut program), Lines::of(text));
    for (function, signature) in module.functions.iter().zip(&typing.signatures) {
        let inputs: Vec<Ty> = signature.inputs.iter().map(|&ty| layouts.of(&mut program, ty)).collect();
        let is_main = program.functions.len() + 1 == module.functions.len();
        let output = if is_main { Ty::UNIT } else { layouts.of(&mut program, signature.output) };
        let lowering = Lowering {
            code: Builder::new(Body::new(&inputs, output)),
            program: &mut program,
            layouts: &mut layouts,
            typing,
            options,
            lines: &lines,
            name: function.name.text,
            scope: Vec::new(),
            sites: 0,
        };
        let body = lowering.function(function, is_main);
        program.functions.push(Function { name: function.name.text.to_owned(), origin: Origin::Package, body });
    }
    let main = module.functions.len() - 1;
    for name in &options.entries {
        let number = typing.numbers.get(name.as_str()).copied().or((name == "main").then_some(main));
        add_entry(&mut program, FunctionId::new(number.ok_or_else(|| Error::UnknownEntry(name.clone()))?));
    }
    if options.entries.is_empty() {
        add_entry(&mut program, FunctionId::new(main));
    }
    Ok(program)
}

fn add_entry(program: &mut Program, function: FunctionId) {
    if program.roots.contains(&function) {
        return;
    }
    let Function { name, body, .. } = &program.functions[function];
    let entry = program.entries.push(Entry {
        name: name.clone(),
        functions: vec![function],
        access: Access::Private,
        is_whole_run: false,
        is_support: false,
    });
    let holds = vec![Hold::Call; body.param_count];
    program.api.callables.push(Callable { function, spelling: None, entry: Some(entry), holds });
    program.roots.push(function);
}

struct Lines<'t> {
    text: &'t str,
    starts: Vec<usize>,
}

impl Lines<'_> {
    fn of(text: &str) -> Lines<'_> {
        Lines { text, starts: [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect() }
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset);
        Position { line: line as u32, column: self.text[self.starts[line - 1]..offset].chars().count() as u32 + 1 }
    }

    fn span(&self, bytes: &Range<usize>) -> Span {
        Span { file: FileId::new(0), start: self.position(bytes.start), end: self.position(bytes.end) }
    }
}

/// Lowers one function.
struct Lowering<'a, 't> {
    code: Builder,
    program: &'a mut Program,
    layouts: &'a mut Layouts<'t>,
    typing: &'a Typing<'t>,
    options: &'a Options,
    lines: &'a Lines<'a>,
    name: &'t str,
    scope: Vec<(&'t str, Local)>,
    sites: u32,
}

impl<'t> Lowering<'_, 't> {
    fn function(mut self, function: &syntax::Function<'t>, is_main: bool) -> Body {
        for (param, local) in function.params.iter().zip(self.code.body.params()) {
            self.bind(param.text, local);
        }
        if !is_main && self.options.any.iter().any(|name| name == self.name) {
            self.code.call(Local::RESULT, Callee::Intrinsic(Intrinsic::Any), Vec::new());
        } else {
            self.statement(&function.body, !is_main);
        }
        self.code.end(Terminator::Return);
        self.code.body
    }

    fn bind(&mut self, name: &'t str, local: Local) {
        self.code.body.locals[local].name = Some(name.into());
        self.scope.push((name, local));
    }

    fn type_of(&mut self, expr: &Expr) -> Ty {
        self.layouts.of(self.program, self.typing.expressions[expr.id])
    }

    fn place_ty(&self, place: &Place) -> Ty {
        self.program.place_ty(&self.code.body, place)
    }

    fn integer(&self, value: i64) -> Operand {
        Operand::scalar(self.layouts.integer, i128::from(value) as u128)
    }

    /// What is emitted next belongs to `expr`.
    fn locate(&mut self, expr: &Expr) -> Span {
        *self.code.span.insert(self.lines.span(&expr.span))
    }

    /// A check of this kind at `expr`. With no kind, a failure only ends the run.
    fn requirement(&mut self, expr: &Expr, kind: Option<CheckKind>) -> Option<CheckId> {
        let (span, kind) = (self.locate(expr), kind?);
        let site = self.program.sites.push(Site {
            function: self.name.to_owned(),
            ordinal: self.sites,
            span,
            expansion: None,
            callee_crate: None,
        });
        self.sites += 1;
        self.program.checks.insert(CheckId { site, kind });
        Some(CheckId { site, kind })
    }

    fn require(&mut self, condition: Operand, check: Option<CheckId>) {
        self.code.push(match check {
            Some(CheckId { site, kind }) => StatementKind::Check { condition, expected: true, kind, site: Some(site) },
            None => StatementKind::Assume { condition, expected: true },
        });
    }
}
