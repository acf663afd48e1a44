//! The operations of a source file with their operands, so that a reason can name them.

use aplomb_ir::Position;
use proc_macro2::Span;
use std::collections::BTreeMap;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Token};

/// A longer operand is cut, since the report quotes the whole line anyway.
const LONGEST_OPERAND: usize = 48;
/// The parser recurses over expressions. Untouched stack costs no memory.
const STACK_BYTES: usize = 256 << 20;

#[derive(Clone, Debug)]
pub enum Operation {
    Binary { left: Operand, operator: String, right: Operand },
    Index { base: Operand, index: Operand },
    Method { receiver: Operand, name: String, args: Vec<Operand> },
    Macro { name: String, args: Vec<Operand> },
}

#[derive(Clone, Debug)]
pub struct Operand {
    /// On one line, and shortened.
    pub text: String,
    pub is_literal: bool,
}

/// By the start and end of each span that rustc may give to the operation's check.
#[derive(Default)]
pub struct Operations(BTreeMap<(Position, Position), Operation>);

impl Operations {
    /// There are none in the definition of a macro, or in a file that is not Rust.
    pub fn parse(text: &str) -> Operations {
        let parse = || {
            let mut operations = Operations::default();
            if let Ok(file) = syn::parse_file(text) {
                operations.visit_file(&file);
            } else if let Ok(included) = syn::parse_str::<Expr>(text) {
                operations.visit_expr(&included);
            }
            operations
        };
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, parse);
            thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_default()
        })
    }

    pub fn at(&self, start: Position, end: Position) -> Option<&Operation> {
        self.0.get(&(start, end))
    }

    fn add(&mut self, span: Span, operation: Operation) {
        let position = |at: proc_macro2::LineColumn| Position { line: at.line as u32, column: at.column as u32 + 1 };
        self.0.insert((position(span.start()), position(span.end())), operation);
    }
}

impl Visit<'_> for Operations {
    fn visit_expr(&mut self, expr: &Expr) {
        // rustc's span for `(a + b)` includes the parentheses.
        match without_parentheses(expr) {
            Expr::Binary(binary) => {
                let operator = binary.op.span().source_text().unwrap_or_default();
                let (left, right) = (operand(&binary.left), operand(&binary.right));
                self.add(expr.span(), Operation::Binary { left, operator, right });
            }
            // Built-in indexing has the span of the whole, and a call of `Index::index` that of the brackets.
            Expr::Index(indexing) => {
                let operation = Operation::Index { base: operand(&indexing.expr), index: operand(&indexing.index) };
                self.add(indexing.bracket_token.span.join(), operation.clone());
                self.add(expr.span(), operation);
            }
            Expr::MethodCall(call) => {
                let (receiver, args) = (operand(&call.receiver), call.args.iter().map(operand).collect());
                self.add(call.method.span(), Operation::Method { receiver, name: call.method.to_string(), args });
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let Some(name) = call.path.segments.last().map(|segment| &segment.ident) else { return };
        let args = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).unwrap_or_default();
        if let Some(span) = name.span().join(call.delimiter.span().close()) {
            self.add(span, Operation::Macro { name: name.to_string(), args: args.iter().map(operand).collect() });
        }
        for arg in &args {
            self.visit_expr(arg);
        }
    }
}

fn without_parentheses(mut expr: &Expr) -> &Expr {
    while let Expr::Paren(inner) = expr {
        expr = &inner.expr;
    }
    expr
}

fn operand(expr: &Expr) -> Operand {
    let source = expr.span().source_text().unwrap_or_default();
    // rustfmt starts each line of a long chain of calls with the dot.
    let mut text = String::new();
    for line in source.lines().map(str::trim) {
        if !text.is_empty() && !line.starts_with('.') {
            text.push(' ');
        }
        text += line;
    }
    if let Some((end, _)) = text.char_indices().nth(LONGEST_OPERAND) {
        text.replace_range(end.., "…");
    }
    Operand { text, is_literal: matches!(without_parentheses(expr), Expr::Lit(_)) }
}
