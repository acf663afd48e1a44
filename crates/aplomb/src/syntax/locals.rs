//! The parameters and local variables of one function, and which of them a name stands for.

use super::file::{File, Kind, position};
use aplomb_ir::Position;
use std::ops::Range;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

/// In the order in which they are bound. A function that `syn` rejects, as in the body of a macro, has none.
#[derive(Default)]
pub struct Locals(Vec<Local>);

struct Local {
    name: String,
    /// Where it is bound.
    at: Position,
    scope: Range<Position>,
    binding: Binding,
}

#[derive(Clone)]
pub enum Binding {
    /// Of the function, with its number.
    Parameter(usize),
    /// It is the name with this number in a pattern, which is given the value of this code, if any.
    Pattern(usize, Option<Range<Position>>),
}

fn extent(node: &impl Spanned) -> Range<Position> {
    let span = node.span();
    position(span.start())..position(span.end())
}

impl Locals {
    pub fn of(file: &File, function: Range<usize>) -> Locals {
        let mut collector = Collector { locals: Vec::new(), block_end: Position::default() };
        if let Ok(item) = syn::parse2::<syn::ItemFn>(file.stream(function)) {
            for input in &item.sig.inputs {
                match input {
                    syn::FnArg::Typed(typed) => collector.bind(&typed.pat, None, extent(&item.block)),
                    syn::FnArg::Receiver(receiver) => {
                        let (at, scope) = (extent(&receiver.self_token).start, extent(&item.block));
                        collector.locals.push(Local { name: "self".into(), at, scope, binding: Binding::Parameter(0) });
                    }
                }
            }
            for (number, parameter) in collector.locals.iter_mut().enumerate() {
                parameter.binding = Binding::Parameter(number);
            }
            collector.visit_block(&item.block);
        }
        Locals(collector.locals)
    }

    pub fn binding(&self, number: usize) -> &Binding {
        &self.0[number].binding
    }

    /// The number of the variable that a token binds or uses.
    pub fn at(&self, file: &File, index: usize) -> Option<usize> {
        let token = &file.tokens[index];
        let [earlier, before] = [2, 1].map(|distance| file.text_before(index, distance));
        let is_member = (before == "." && earlier != ".") || [earlier, before] == [":", ":"];
        if token.kind != Kind::Word || is_member {
            return None;
        }
        let bound_here = self.0.iter().position(|local| local.at == token.start);
        let is_field_or_path = file.text_at(index + 1) == ":";
        bound_here.or(self.number_of(&token.text, token.start).filter(|_| !is_field_or_path))
    }

    pub fn number_of(&self, name: &str, at: Position) -> Option<usize> {
        let visible = self.0.iter().enumerate().filter(|(_, local)| local.name == name && local.scope.contains(&at));
        visible.max_by_key(|(_, local)| local.scope.start).map(|(number, _)| number)
    }
}

struct Collector {
    locals: Vec<Local>,
    /// Where the names that are bound now go out of scope.
    block_end: Position,
}

impl Collector {
    fn bind(&mut self, pattern: &syn::Pat, value: Option<&syn::Expr>, scope: Range<Position>) {
        let mut names = Names(Vec::new());
        names.visit_pat(pattern);
        for (number, name) in names.0.into_iter().enumerate() {
            let binding = Binding::Pattern(number, value.map(extent));
            self.locals.push(Local { name: name.to_string(), at: extent(&name).start, scope: scope.clone(), binding });
        }
    }

    fn until(&mut self, end: Position, visit: impl FnOnce(&mut Collector)) {
        let outer = std::mem::replace(&mut self.block_end, end);
        visit(self);
        self.block_end = outer;
    }
}

impl Visit<'_> for Collector {
    fn visit_block(&mut self, block: &syn::Block) {
        self.until(position(block.brace_token.span.close().end()), |this| visit::visit_block(this, block));
    }

    fn visit_local(&mut self, local: &syn::Local) {
        visit::visit_local(self, local);
        let value = local.init.as_ref().map(|init| &*init.expr);
        self.bind(&local.pat, value, extent(&local.semi_token).end..self.block_end);
    }

    fn visit_expr(&mut self, expr: &syn::Expr) {
        match expr {
            syn::Expr::If(syn::ExprIf { then_branch: body, .. }) | syn::Expr::While(syn::ExprWhile { body, .. }) => {
                return self.until(position(body.brace_token.span.close().end()), |it| visit::visit_expr(it, expr));
            }
            syn::Expr::Let(it) => self.bind(&it.pat, Some(&it.expr), extent(it).end..self.block_end),
            syn::Expr::ForLoop(it) => self.bind(&it.pat, Some(&it.expr), extent(&it.body)),
            syn::Expr::Match(it) => it.arms.iter().for_each(|arm| self.bind(&arm.pat, Some(&it.expr), extent(arm))),
            syn::Expr::Closure(it) => {
                let tuple =
                    syn::PatTuple { attrs: Vec::new(), paren_token: Default::default(), elems: it.inputs.clone() };
                self.bind(&syn::Pat::Tuple(tuple), None, extent(&it.body));
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments = call.parse_body_with(Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated);
        for argument in arguments.iter().flatten() {
            self.visit_expr(argument);
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

/// The names that a pattern binds. One such as `None` binds nothing.
struct Names(Vec<syn::Ident>);

impl Visit<'_> for Names {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        if !pattern.ident.to_string().starts_with(char::is_uppercase) {
            self.0.push(pattern.ident.clone());
        }
        visit::visit_pat_ident(self, pattern);
    }
}
