//! Reduces a body to its items and to the paths and types that it names.
//!
//! A block stays only if it has items, since nothing else in it changes what a path means. A closure stays only if
//! something is defined in it. Every constant stays, so that rustc counts as many as in the crate.

use super::numbering::Name;
use super::{Outcome, Writer};
use crate::expanded::{Item, Tokens};
use std::ops::Range;

/// What derives put into the last arm of a `match`. rustc does not count it as the user's `unsafe`.
const UNREACHABLE: &str = "{((::core::intrinsics::unreachable)())}";

/// How many values and types were waiting when a block began.
#[derive(Clone, Copy)]
struct Waiting(usize, usize);

impl<'a> Writer<'a> {
    /// `range` is a function's braces, or one expression.
    pub(super) fn body(&mut self, range: Range<usize>) -> Outcome {
        let (tokens, waiting) = (self.tokens, self.waiting());
        self.definitions.start_body();
        self.text.push('{');
        if tokens.text(range.start) == "{" {
            self.definitions.note_block(tokens.block_id(range.end - 1));
            self.code(tokens.inside(range.start), true)?;
        } else {
            self.code(range, false)?;
        }
        self.write_mentions(waiting);
        self.text.push('}');
        Ok(())
    }

    fn waiting(&self) -> Waiting {
        Waiting(self.values.len(), self.types.len())
    }

    fn write_mentions(&mut self, since: Waiting) {
        let list = |mut mentions: Vec<String>| {
            mentions.sort_unstable();
            mentions.dedup();
            mentions.join(",")
        };
        if self.types.len() > since.1 {
            self.text += &format!("let _: ({},);", list(self.types.split_off(since.1)));
        }
        if self.values.len() > since.0 {
            self.text += &format!("[{}]", list(self.values.split_off(since.0)));
        }
    }

    /// Statements, expressions or patterns. Tells whether an item stands directly among them.
    fn code(&mut self, mut range: Range<usize>, is_block: bool) -> Outcome<bool> {
        let mut has_items = false;
        while !range.is_empty() {
            if is_block && let Some(item) = Item::at(self.tokens, range.clone()) {
                self.item(range.start, &item)?;
                (has_items, range.start) = (true, item.end);
            } else {
                range.start = self.step(range.start, range.end, is_block)?;
            }
        }
        Ok(has_items)
    }

    /// Takes in what starts at `at`, and gives the token after it.
    fn step(&mut self, at: usize, end: usize, is_block: bool) -> Outcome<usize> {
        let tokens = self.tokens;
        let before = tokens.text_before(at);
        match tokens.text(at) {
            _ if tokens.after_attribute(at).is_some() => return Ok(tokens.after_attributes(at)),
            "{" => self.block(at)?,
            "(" | "[" => match tokens.expression(at) {
                Some(id) => self.expression(tokens.inside(at), id)?,
                None => {
                    self.code(tokens.inside(at), false)?;
                }
            },
            "unsafe" if !self.is_unreachable(at + 1) => self.values.push("unsafe {}".to_owned()),
            // `[x; N]`, and an operand of `asm!`.
            ";" | "const" if !is_block && before != "raw" => {
                if let Some(id) = tokens.expression(at + 1) {
                    self.text += "[();";
                    self.constant(at + 1, id)?;
                    self.text += "];";
                    return Ok(tokens.after(at + 1));
                }
            }
            ":" if tokens.ends_pattern(at - 1) => return self.ty(at + 1..end),
            "as" | "->" => return self.ty(at + 1..end),
            "offset_of" if before == "#" => {
                self.ty(tokens.inside(at + 1))?;
                return Ok(tokens.after(at + 1));
            }
            // The arguments of a method: `.parse::<u8>()`.
            "::" if tokens.text(at + 1) == "<" => {
                let after = self.after_angles(at + 1, end);
                self.value("().f", at..after, "()")?;
                return Ok(after);
            }
            "<" if self.is_operator(at) => {}
            "<" | "::" => return self.path(at, end),
            _ if tokens.is_name(at) && before != "." => return self.path(at, end),
            _ => {}
        }
        Ok(tokens.after(at))
    }

    fn is_unreachable(&self, open: usize) -> bool {
        let block = open..self.tokens.after(open);
        block.len() < UNREACHABLE.len() && String::from_iter(block.map(|at| self.tokens.text(at))) == UNREACHABLE
    }

    /// Whether the `<` is part of `<`, `<=`, `<<` or `<<=`, which come before an expression.
    fn is_operator(&self, at: usize) -> bool {
        let operand = (at..).find(|&next| !matches!(self.tokens.text(next), "<" | "="));
        operand.is_some_and(|operand| self.tokens.expression(operand).is_some())
    }

    fn block(&mut self, open: usize) -> Outcome {
        let (start, waiting) = (self.text.len(), self.waiting());
        self.text.push('{');
        if self.code(self.tokens.inside(open), true)? {
            self.write_mentions(waiting);
            self.text += "};";
        } else if self.text.len() == start + 1 {
            self.text.truncate(start);
        } else {
            self.text.replace_range(start..start + 1, " ");
        }
        Ok(())
    }

    /// `range` is what stands between its parentheses.
    fn expression(&mut self, range: Range<usize>, id: u32) -> Outcome {
        let tokens = self.tokens;
        let first = tokens.after_attributes(range.start);
        let is_qualifier = |at: usize| matches!(tokens.text(at), "const" | "static" | "async" | "gen" | "move" | "use");
        let main = (first..range.end).find(|&at| !is_qualifier(at)).unwrap_or(range.end);
        let is_coroutine = (first..main).any(|at| matches!(tokens.text(at), "async" | "gen"));
        match tokens.text(main) {
            // An `async` closure is a closure that gives a coroutine.
            "|" => self.closure(main..range.end, id, if is_coroutine { 2 } else { 1 })?,
            "{" if is_coroutine => self.closure(main..range.end, id, 1)?,
            "{" if tokens.text(first) == "const" => {
                self.definitions.enter_unnamed(Name::Constant, id)?;
                self.text += "const";
                self.body(main..range.end)?;
                self.text.push(';');
                self.definitions.leave();
            }
            _ => {
                self.code(first..range.end, false)?;
            }
        }
        Ok(())
    }

    fn closure(&mut self, code: Range<usize>, id: u32, layers: u32) -> Outcome {
        let start = self.text.len();
        self.text += "||{";
        let empty = self.text.len();
        self.definitions.enter_unnamed(Name::Closure, id)?;
        self.definitions.start_body();
        if layers > 1 {
            self.closure(code, id, layers - 1)?;
        } else {
            self.code(code, false)?;
        }
        self.definitions.leave();
        if self.text.len() == empty {
            self.text.truncate(start);
        } else {
            self.text += "};";
        }
        Ok(())
    }

    /// Takes in the type that starts `range`, and gives the token after it.
    fn ty(&mut self, range: Range<usize>) -> Outcome<usize> {
        let tokens = self.tokens;
        let is_end = |at: usize| matches!(tokens.text(at), "=" | ";" | "," | "|") || tokens.expression(at).is_some();
        let end = tokens.find_in_type(range.clone(), is_end);
        if let Some(ty) = self.mention("let _:", range.start..end, "")? {
            self.types.push(ty);
        }
        Ok(end)
    }

    /// The same for a path in an expression or a pattern.
    fn path(&mut self, start: usize, limit: usize) -> Outcome<usize> {
        let tokens = self.tokens;
        let mut end = if tokens.text(start) == "::" { start } else { self.after_segment(start, limit) };
        while end < limit && tokens.text(end) == "::" && (end == start || !tokens.follows_space(end)) {
            end = self.after_segment(end + 1, limit);
        }
        let is_word = end == start + 1;
        let is_tuple_pattern = tokens.text(end) == "(" && tokens.ends_pattern(tokens.after(end) - 1);
        let is_try_block = tokens.text(start) == "try" && tokens.text(end) == "{";
        if is_word && (is_try_block || matches!(tokens.text(start), "self" | "Self" | "_" | "yield")) {
            return Ok(end);
        }
        if tokens.text(end) == "{" {
            self.value("", start..end, "{}")?;
        } else if !is_word {
            self.value("", start..end, "")?;
        } else if let Some(name) = variable(tokens, start) {
            self.variables.insert(name);
            self.values.push(format!("r#{name}"));
        } else if tokens.id(start).is_some() || is_tuple_pattern || tokens.text_before(start) == "sym" {
            // A name from one of core's `macro`s may be in scope only where that is defined.
            if self.crates.has_no_core {
                self.variables.insert(tokens.name(start));
            }
            self.values.push(format!("r#{}", tokens.name(start)));
        }
        Ok(end)
    }

    fn after_segment(&self, at: usize, limit: usize) -> usize {
        if self.tokens.text(at) == "<" { self.after_angles(at, limit) } else { self.tokens.after(at).min(limit) }
    }

    fn after_angles(&self, open: usize, limit: usize) -> usize {
        limit.min(self.tokens.find_in_type(open + 1..limit, |at| self.tokens.text(at) == ">") + 1)
    }

    fn value(&mut self, before: &str, range: Range<usize>, after: &str) -> Outcome {
        if let Some(copied) = self.mention(before, range, after)? {
            self.values.push(format!("{before}{copied}{after}"));
        }
        Ok(())
    }

    /// A copy of `range`, to be written later. One that defines a constant is written now, as a statement between
    /// `before` and `after`, since their order counts.
    fn mention(&mut self, before: &str, range: Range<usize>, after: &str) -> Outcome<Option<String>> {
        let (start, defined) = (self.text.len(), self.definitions.count());
        self.text += before;
        self.copy(range)?;
        if self.definitions.count() > defined {
            self.text += after;
            self.text.push(';');
            return Ok(None);
        }
        let copied = self.text[start + before.len()..].trim_start().to_owned();
        self.text.truncate(start);
        Ok(Some(copied))
    }
}

/// The name at `at`, if it is a whole pattern or stands before `@`. It may also be that of a constant.
pub(super) fn variable<'a>(tokens: &Tokens<'a>, at: usize) -> Option<&'a str> {
    let is_bound = tokens.ends_pattern(at) || tokens.text(at + 1) == "@";
    let is_name = tokens.is_name(at) && !matches!(tokens.text(at), "_" | "self" | "Self");
    (is_bound && is_name && tokens.text_before(at) != "::").then(|| tokens.name(at))
}
