//! Copies declarations into the skeleton.

use super::bodies::variable;
use super::numbering::Name;
use super::{OURS, Outcome, Unfaithful, Writer, declared_name, has_attribute, items_in};
use crate::expanded::{Class, Item, Kind};
use std::ops::Range;

/// The attributes that decide what names mean, or whether rustc accepts a declaration.
const KEPT_ATTRIBUTES: [&str; 12] = [
    "crate_name",
    "crate_type",
    "feature",
    "lang",
    "macro_export",
    "macro_use",
    "no_core",
    "no_implicit_prelude",
    "no_link",
    "rustc_builtin_macro",
    "rustc_intrinsic",
    "rustc_paren_sugar",
];

impl<'a> Writer<'a> {
    /// `first` is where its attributes start.
    pub(super) fn item(&mut self, first: usize, item: &Item) -> Outcome {
        let tokens = self.tokens;
        if item.kind == Kind::Impl && !self.is_wanted {
            return Ok(());
        }
        let name = tokens.name(declared_name(item));
        let id = tokens.id(item.end - 1).ok_or_else(|| Unfaithful(format!("the item `{name}` has no id")))?;
        if item.kind == Kind::Import && !self.definitions.is_at_root() {
            self.crates.check_import(item.name)?;
        }
        self.definitions.enter_item(Name::of_item(item.kind, name), id);
        self.text.push('\n');
        for at in tokens.attributes(first).filter(|&at| !tokens.is_inner_attribute(at)) {
            self.attribute(at);
        }
        if item.kind == Kind::Macro {
            self.copy(item.start..item.name + 1)?;
            self.text += "{ () => {} }";
        } else if item.kind == Kind::Function && !self.is_wanted && !has_attribute(tokens, first, "lang") {
            self.copy(item.start..item.name + 1)?;
            self.text += if item.body.is_some() { "() {}" } else { "();" };
        } else if item.kind == Kind::Import && has_attribute(tokens, first, "prelude_import") {
            self.prelude_import = self.crates.prelude(item.name..item.end);
            self.text += &format!("#[prelude_import] use crate::{OURS}prelude::*;");
        } else if self.crates.is_hidden(item) {
            self.text += &format!("extern crate {name} as {OURS}{name};");
        } else {
            self.header(item)?;
            if let Some(body) = item.body {
                self.item_body(item, body, id)?;
            }
        }
        self.definitions.leave();
        Ok(())
    }

    pub(super) fn attribute(&mut self, at: usize) {
        let content = self.tokens.attribute_content(at);
        if KEPT_ATTRIBUTES.contains(&self.tokens.text(content.start)) {
            self.text.extend((at..=content.end).map(|at| self.tokens.text(at)));
        }
    }

    /// Everything before the body.
    fn header(&mut self, item: &Item) -> Outcome {
        let end = item.header().end;
        let Some(open) = item.parentheses(self.tokens) else { return self.copy(item.start..end) };
        self.copy(item.start..open)?;
        if item.kind == Kind::Function {
            self.parameters(open)?;
        } else {
            self.fields(open)?;
        }
        self.copy(self.tokens.after(open)..end)
    }

    fn item_body(&mut self, item: &Item, body: usize, id: u32) -> Outcome {
        let tokens = self.tokens;
        match item.kind {
            Kind::Struct | Kind::Enum | Kind::Union => self.fields(body)?,
            Kind::Function if (item.start..item.name).any(|at| matches!(tokens.text(at), "async" | "gen")) => {
                self.definitions.enter_unnamed(Name::Closure, id)?;
                self.body(body..item.end)?;
                self.definitions.leave();
            }
            _ if item.has_members() => {
                self.text.push('{');
                for at in tokens.attributes(body + 1).filter(|&at| tokens.is_inner_attribute(at)) {
                    self.attribute(at);
                }
                for (first, member) in items_in(tokens, tokens.inside(body))? {
                    self.item(first, &member)?;
                }
                self.text.push('}');
            }
            _ => {
                self.body(body..tokens.after(body))?;
                self.copy(tokens.after(body)..item.end)?;
            }
        }
        Ok(())
    }

    /// Their patterns become `_`, so that they hide no item from the body.
    fn parameters(&mut self, open: usize) -> Outcome {
        let tokens = self.tokens;
        self.text.push('(');
        for mut parameter in tokens.split_at_commas(tokens.inside(open)) {
            let colon = tokens.outermost(parameter.clone()).find(|&at| tokens.text(at) == ":");
            if let Some(colon) = colon.filter(|&colon| tokens.text_before(colon) != "self") {
                self.variables.extend((parameter.start..colon).filter_map(|at| variable(tokens, at)));
                self.text.push('_');
                parameter.start = colon;
            }
            self.copy(parameter)?;
            self.text.push(',');
        }
        self.text.push(')');
        Ok(())
    }

    /// Or variants. Each numbers its own constants.
    fn fields(&mut self, open: usize) -> Outcome {
        let tokens = self.tokens;
        self.text += tokens.text(open);
        for field in tokens.split_at_commas(tokens.inside(open)) {
            self.definitions.restart_constants();
            self.copy(field)?;
            self.text.push(',');
        }
        self.definitions.restart_constants();
        self.text += tokens.text(tokens.inside(open).end);
        Ok(())
    }

    /// Copies types, bounds and paths. Any expression among them is an anonymous constant.
    pub(super) fn copy(&mut self, mut range: Range<usize>) -> Outcome {
        let tokens = self.tokens;
        while !range.is_empty() {
            let at = range.start;
            if tokens.follows_space(at) {
                self.text.push(' ');
            }
            if tokens.text(at) == "where" {
                self.definitions.start_where_clause();
            }
            range.start = if let Some(end) = tokens.after_attribute(at) {
                end
            } else if let Some(id) = tokens.expression(at) {
                self.constant(at, id)?;
                tokens.after(at)
            } else if let Some(is) = self.pattern_type_at(at) {
                self.pattern_type(at, is, range.end)
            } else if self.starts_global_path(at) {
                self.text += "::";
                self.text += &self.crates.root(at + 1)?;
                at + 2
            } else {
                // Edition 2015 would take `dyn ::a::B` for a path, and does not need the word.
                let is_needless = self.crates.is_2015() && tokens.text(at) == "dyn" && self.starts_global_path(at + 1);
                if !is_needless {
                    self.text += tokens.text(at);
                }
                at + 1
            };
        }
        Ok(())
    }

    /// The `is` of a `u8 is const 1..` or a `*const T is !null` that starts here. Only core has these types.
    fn pattern_type_at(&self, at: usize) -> Option<usize> {
        let tokens = self.tokens;
        let is = if tokens.text(at) == "*" { at + 3 } else { at + 1 };
        (self.crates.has_no_core && tokens.text(is) == "is" && matches!(tokens.text(is + 1), "const" | "." | "!"))
            .then_some(is)
    }

    /// rustc reads one only through the macro that made it, and we do not read its pattern. Gives the token after it.
    fn pattern_type(&mut self, start: usize, is: usize, limit: usize) -> usize {
        let tokens = self.tokens;
        self.text += &format!("crate::pattern_type!({} is 0..)", tokens.source_of(start..is));
        let is_in_pattern = |at: usize| matches!(tokens.text(at), "const" | "(" | "." | "=" | "|" | "!" | "null");
        tokens.outermost(is + 1..limit).find(|&at| !is_in_pattern(at)).unwrap_or(limit)
    }

    /// rustc prints no space inside a path, so `impl<T> ::a::B` differs from `<T>::a::B`.
    fn starts_global_path(&self, at: usize) -> bool {
        let tokens = self.tokens;
        let may_continue = || tokens.class(at - 1) == Some(Class::Word) || tokens.text(at - 1) == ">";
        tokens.text(at) == "::" && tokens.is_name(at + 1) && (tokens.follows_space(at) || !may_continue())
    }

    /// The length of an array, a constant argument or a discriminant. `open` is its parenthesis.
    pub(super) fn constant(&mut self, open: usize, id: u32) -> Outcome {
        let tokens = self.tokens;
        let inside = tokens.inside(open);
        if tokens.source_of(inside.clone()) == "_" {
            self.text.push('_');
            return Ok(());
        }
        self.definitions.note_constant(inside.clone().map(|at| tokens.text(at)).collect(), id);
        self.definitions.enter_unnamed(Name::Constant, id)?;
        // `N` and `{ N }` may name a parameter, which no other constant may.
        match Vec::from_iter(inside.clone().take(6).map(|at| tokens.text(at)))[..] {
            [name] if tokens.is_name(inside.start) => self.text += name,
            ["{", "(", name, ")", "}"] if tokens.is_name(inside.start + 2) => self.text += &format!("{{ {name} }}"),
            [_] => self.text.push('0'),
            _ => self.body(open..tokens.after(open))?,
        }
        self.definitions.leave();
        Ok(())
    }
}
