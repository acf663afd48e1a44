//! Finds the blocks of a Rust file, those in macros too.
//!
//! A macro's body is not Rust, but nearly so. With `$(`, `),*` and the like turned into spaces, and `$x` into `_x`,
//! `$(if $x { f() })*` reads `  if _x { f() }  `, which parses, and has each token at its old offset. Where that does
//! not parse either, the tokens are searched for functions. This may propose a block that takes no statement, or that
//! is evaluated at compile time; the compiler then rejects that one probe, and `recording` leaves it out.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use std::ops::{Range, RangeInclusive};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Signature, Token};

/// A place for one more statement.
pub struct Block {
    /// The statement's offset in the file.
    pub start: usize,
    /// For an arm or a closure without braces: where the brace goes that closes the statement and the expression.
    pub end: Option<usize>,
    pub is_in_macro: bool,
    /// The lines of the outermost function or macro around it.
    pub item: RangeInclusive<usize>,
}

/// Function bodies, closures, branches, arms and loop bodies, but for those in constants and in `const fn`s.
pub fn all(text: &str) -> Vec<Block> {
    // A file that is not made of tokens is some test's data.
    let Ok(tokens) = text.parse() else { return Vec::new() };
    let mut plain = text.to_owned();
    blank_metavariables(tokens, &mut plain);
    let mut finder = Finder { text, blocks: Vec::new(), item: None, is_const: false, is_in_macro: false };
    finder.code(plain.parse().unwrap_or_default());
    finder.blocks
}

/// `unsafe` blocks, and the bodies of `unsafe fn`s.
pub fn unsafe_only(text: &str) -> Vec<Block> {
    fn search(text: &str, tokens: TokenStream, blocks: &mut Vec<Block>) {
        let tokens = Vec::from_iter(tokens);
        for (index, token) in tokens.iter().enumerate() {
            let TokenTree::Group(group) = token else { continue };
            let head = head(&tokens[..index]);
            let is_unsafe = head.last().is_some_and(|it| is_word(it, "unsafe"))
                || function_keyword(head).is_some_and(|at| head[..at].iter().any(|it| is_word(it, "unsafe")));
            if is_unsafe && let Some(start) = first_statement(text, group.span()) {
                blocks.push(Block { start, end: None, is_in_macro: false, item: lines(group.span()) });
            }
            search(text, group.stream(), blocks);
        }
    }
    let mut blocks = Vec::new();
    search(text, text.parse().unwrap_or_default(), &mut blocks);
    blocks
}

fn blank_metavariables(tokens: TokenStream, plain: &mut String) {
    fn fill(plain: &mut String, range: Range<usize>, with: &str) {
        plain.replace_range(range.clone(), &with.repeat(range.len()));
    }
    let tokens = Vec::from_iter(tokens);
    for (index, token) in tokens.iter().enumerate() {
        match (token, tokens.get(index + 1)) {
            (TokenTree::Group(group), _) => blank_metavariables(group.stream(), plain),
            (_, Some(TokenTree::Ident(_))) if is_sign(token, "$") => fill(plain, token.span().byte_range(), "_"),
            (_, Some(TokenTree::Group(group))) if is_sign(token, "$") => {
                // A separator, which may take two signs, stands before the operator.
                let Some(operator) = tokens[index + 2..].iter().take(3).find(|it| is_sign(it, "*+?")) else { continue };
                fill(plain, token.span().byte_range().start..group.span_open().byte_range().end, " ");
                fill(plain, group.span_close().byte_range().start..operator.span().byte_range().end, " ");
            }
            _ => {}
        }
    }
}

struct Finder<'a> {
    text: &'a str,
    blocks: Vec<Block>,
    item: Option<RangeInclusive<usize>>,
    is_const: bool,
    is_in_macro: bool,
}

impl Finder<'_> {
    /// Tokens that may be a file, statements, arguments, or none of these.
    fn code(&mut self, tokens: TokenStream) {
        if let Ok(file) = syn::parse2::<syn::File>(tokens.clone()) {
            self.visit_file(&file);
        } else if let Ok(statements) = syn::Block::parse_within.parse2(tokens.clone()) {
            statements.iter().for_each(|it| self.visit_stmt(it));
        } else if let Ok(arguments) = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens.clone()) {
            arguments.iter().for_each(|it| self.visit_expr(it));
        } else {
            let tokens = Vec::from_iter(tokens);
            for (index, token) in tokens.iter().enumerate() {
                if let TokenTree::Group(group) = token {
                    self.group(head(&tokens[..index]), group);
                }
            }
        }
    }

    /// A group among tokens that do not parse.
    fn group(&mut self, head: &[TokenTree], group: &Group) {
        let item = head.first().map_or(group.span(), TokenTree::span).start().line..=group.span().end().line;
        if head.iter().any(|it| is_word(it, "macro_rules")) && group.delimiter() != Delimiter::Bracket {
            self.rules(item, group.stream());
        } else if let Some(at) = function_keyword(head)
            && group.delimiter() == Delimiter::Brace
        {
            let is_const = head[..at].iter().any(|it| is_word(it, "const"));
            self.function(item, is_const, group.span(), |this| this.code(group.stream()));
        } else {
            self.code(group.stream());
        }
    }

    /// The rules of a `macro_rules!`. What they match must stay as it is.
    fn rules(&mut self, item: RangeInclusive<usize>, tokens: TokenStream) {
        let was_in_macro = std::mem::replace(&mut self.is_in_macro, true);
        self.within(Some(item), false, |this| {
            for pair in Vec::from_iter(tokens).windows(2) {
                if let [arrow, TokenTree::Group(body)] = pair
                    && is_sign(arrow, ">")
                {
                    this.code(body.stream());
                }
            }
        });
        self.is_in_macro = was_in_macro;
    }

    fn function(&mut self, item: RangeInclusive<usize>, is_const: bool, body: Span, visit: impl FnOnce(&mut Self)) {
        self.within(Some(item), is_const, |this| {
            this.braces(body);
            visit(this);
        });
    }

    fn parsed_function(&mut self, whole: Span, signature: &Signature, body: &syn::Block) {
        self.function(lines(whole), signature.constness.is_some(), body.span(), |this| this.visit_block(body));
    }

    fn within(&mut self, item: Option<RangeInclusive<usize>>, is_const: bool, visit: impl FnOnce(&mut Self)) {
        let outer = (self.item.clone(), self.is_const);
        (self.item, self.is_const) = (self.item.take().or(item), is_const);
        visit(self);
        (self.item, self.is_const) = outer;
    }

    fn braces(&mut self, span: Span) {
        if let Some(start) = first_statement(self.text, span) {
            self.add(start, None, span);
        }
    }

    /// The body of an arm or a closure, or an `else`.
    fn body(&mut self, body: &Expr) {
        if let Expr::Block(body) = body {
            return self.braces(body.block.span());
        }
        let range = body.span().byte_range();
        // New braces must not cut through a macro's repetition, nor be repeated by it.
        let is_whole = self.text[range.clone()].parse::<TokenStream>().is_ok();
        if is_whole && !self.text[..range.start].trim_end().ends_with('(') {
            self.add(range.start, Some(range.end), body.span());
        }
    }

    fn add(&mut self, start: usize, end: Option<usize>, span: Span) {
        if !self.is_const {
            let item = self.item.clone().unwrap_or(lines(span));
            self.blocks.push(Block { start, end, is_in_macro: self.is_in_macro, item });
        }
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Fn(it) => self.parsed_function(item.span(), &it.sig, &it.block),
            syn::Item::Const(_) | syn::Item::Static(_) => self.within(None, true, |this| visit::visit_item(this, item)),
            syn::Item::Macro(it) if it.ident.is_some() => self.rules(lines(item.span()), it.mac.tokens.clone()),
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_impl_item(&mut self, item: &syn::ImplItem) {
        match item {
            syn::ImplItem::Fn(it) => self.parsed_function(item.span(), &it.sig, &it.block),
            syn::ImplItem::Const(it) => self.within(None, true, |this| this.visit_expr(&it.expr)),
            _ => visit::visit_impl_item(self, item),
        }
    }

    fn visit_trait_item(&mut self, item: &syn::TraitItem) {
        match item {
            syn::TraitItem::Fn(syn::TraitItemFn { sig, default: Some(body), .. }) => {
                self.parsed_function(item.span(), sig, body);
            }
            syn::TraitItem::Const(it) => self.within(None, true, |this| this.visit_trait_item_const(it)),
            _ => visit::visit_trait_item(self, item),
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Const(it) => return self.within(None, true, |this| this.visit_block(&it.block)),
            Expr::Closure(it) => {
                return self.within(Some(lines(expr.span())), false, |this| {
                    this.body(&it.body);
                    this.visit_expr(&it.body);
                });
            }
            Expr::If(it) => {
                self.braces(it.then_branch.span());
                if let Some((_, otherwise)) = &it.else_branch
                    && let Expr::Block(_) = **otherwise
                {
                    self.body(otherwise);
                }
            }
            Expr::Match(it) => it.arms.iter().for_each(|arm| self.body(&arm.body)),
            Expr::ForLoop(it) => self.braces(it.body.span()),
            Expr::Loop(it) => self.braces(it.body.span()),
            Expr::While(it) => self.braces(it.body.span()),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_local_init(&mut self, init: &syn::LocalInit) {
        if let Some((_, otherwise)) = &init.diverge {
            self.body(otherwise);
        }
        visit::visit_local_init(self, init);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.code(call.tokens.clone());
    }
}

/// The offset after the opening brace, unless an inner attribute must come first.
fn first_statement(text: &str, block: Span) -> Option<usize> {
    let inside = text[block.byte_range()].strip_prefix('{')?.trim_start();
    let has_attribute = ["#!", "//!", "/*!"].iter().any(|it| inside.starts_with(it));
    (!has_attribute).then_some(block.byte_range().start + 1)
}

/// The last of these tokens, back to the end of the previous item or statement.
fn head(tokens: &[TokenTree]) -> &[TokenTree] {
    let is_end = |token: &TokenTree| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        _ => is_sign(token, ";"),
    };
    &tokens[tokens.iter().rposition(is_end).map_or(0, |at| at + 1)..]
}

/// Where `fn` is, if it starts a function rather than a pointer's type.
fn function_keyword(head: &[TokenTree]) -> Option<usize> {
    head.windows(2).position(|pair| is_word(&pair[0], "fn") && !matches!(pair[1], TokenTree::Group(_)))
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(it) if it == word)
}

fn is_sign(token: &TokenTree, signs: &str) -> bool {
    matches!(token, TokenTree::Punct(it) if signs.contains(it.as_char()))
}

fn lines(span: Span) -> RangeInclusive<usize> {
    span.start().line..=span.end().line
}
