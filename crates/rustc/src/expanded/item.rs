//! Recognises an item among tokens, and finds its parts.
//!
//! Expanded code is not all Rust that `syn` accepts: std's macros leave `super let` and `builtin # offset_of` in it,
//! and an old edition may call a function `try`. So this looks only at keywords and brackets.

use super::tokens::{Class, Tokens};
use super::{Kind, Visibility};
use std::ops::Range;

/// Its parts are positions among the tokens.
pub struct Item {
    pub kind: Kind,
    pub visibility: Visibility,
    /// Its first token after the attributes.
    pub start: usize,
    /// The token after the keyword, which is the name if it has one.
    pub name: usize,
    /// Its braces, or the first token of its value.
    pub body: Option<usize>,
    pub end: usize,
}

impl Item {
    /// The one that starts `range`, perhaps with attributes.
    pub fn at(tokens: &Tokens, range: Range<usize>) -> Option<Item> {
        let start = tokens.after_attributes(range.start);
        let (visibility, qualifiers) = visibility(tokens, start);
        let (kind, name) = keyword(tokens, qualifiers)?;
        let (body, last) = match kind {
            Kind::Constant | Kind::Static | Kind::Alias | Kind::Import | Kind::ExternCrate => {
                let last = tokens.outermost(name..range.end).find(|&at| tokens.text(at) == ";")?;
                let equals = tokens.find_in_type(name..last, |at| tokens.text(at) == "=");
                ((equals < last && kind != Kind::Alias).then_some(equals + 1), last)
            }
            _ => {
                let last = tokens.find_in_type(name..range.end, |at| matches!(tokens.text(at), "{" | ";"));
                ((tokens.text(last) == "{").then_some(last), last)
            }
        };
        (last < range.end).then(|| Item { kind, visibility, start, name, body, end: tokens.after(last) })
    }

    /// From its name up to its body.
    pub fn header(&self) -> Range<usize> {
        self.name..self.body.unwrap_or(self.end)
    }

    /// The parentheses of a function's parameters, or of the fields of a tuple struct.
    pub fn parentheses(&self, tokens: &Tokens) -> Option<usize> {
        let at = tokens.find_in_type(self.header(), |at| matches!(tokens.text(at), "(" | "where"));
        (matches!(self.kind, Kind::Function | Kind::Struct) && tokens.text(at) == "(").then_some(at)
    }

    /// Whether its braces hold items and nothing else.
    pub fn has_members(&self) -> bool {
        matches!(self.kind, Kind::Module | Kind::Trait | Kind::Impl | Kind::ExternBlock)
    }
}

/// The one that is written at `at`, and the token after it.
pub fn visibility(tokens: &Tokens, at: usize) -> (Visibility, usize) {
    if tokens.text(at) != "pub" {
        return (Visibility::Module, at);
    }
    // Other parentheses are the type of a field: `pub (crate::A, u8)`.
    let restricted = match [1, 2, 3].map(|offset| tokens.text(at + offset)) {
        ["(", "self", ")"] => Visibility::Module,
        ["(", "super", ")"] => Visibility::Parent,
        ["(", "crate", ")"] | ["(", "in", _] => Visibility::Crate,
        _ => return (Visibility::Public, at + 1),
    };
    (restricted, tokens.after(at + 1))
}

/// Reads the words before an item's name.
fn keyword(tokens: &Tokens, mut at: usize) -> Option<(Kind, usize)> {
    loop {
        let (word, next) = (tokens.text(at), tokens.text(at + 1));
        // In the rules of a macro, the name may be a parameter.
        let is_named = tokens.is_name(at + 1) || next == "$";
        let kind = match word {
            "mod" if is_named => Kind::Module,
            "struct" if is_named => Kind::Struct,
            "enum" if is_named => Kind::Enum,
            "union" if is_named => Kind::Union,
            "trait" if is_named => Kind::Trait,
            "type" if is_named => Kind::Alias,
            "fn" if is_named => Kind::Function,
            "macro" if is_named => Kind::Macro,
            "impl" => Kind::Impl,
            "use" if !matches!(next, "<" | "|") && tokens.text_before(at) != "." => Kind::Import,
            "const" if is_named && tokens.text(at + 2) == ":" => Kind::Constant,
            "static" if is_named => Kind::Static,
            "static" if next == "mut" => return Some((Kind::Static, at + 2)),
            "macro_rules" if next == "!" => return Some((Kind::Macro, at + 2)),
            "extern" if next == "crate" => return Some((Kind::ExternCrate, at + 2)),
            "extern" => {
                at += if tokens.class(at + 1) == Some(Class::Literal) { 2 } else { 1 };
                if tokens.text(at) == "{" {
                    return Some((Kind::ExternBlock, at));
                }
                continue;
            }
            "const" | "unsafe" | "safe" | "async" | "gen" | "default" | "final" | "auto" => {
                at += 1;
                continue;
            }
            _ => return None,
        };
        return Some((kind, at + 1));
    }
}

/// The names that the tree of a `use` brings in, with `*` for a glob.
pub fn imported_names<'a>(tokens: &Tokens<'a>, tree: Range<usize>, parent: &'a str) -> Vec<&'a str> {
    let Some(last) = tokens.outermost(tree.clone()).last() else { return Vec::new() };
    let parent = if last >= tree.start + 2 { tokens.name(last - 2) } else { parent };
    match tokens.text(last) {
        "{" => {
            let branches = tokens.split_at_commas(tokens.inside(last));
            branches.into_iter().flat_map(|branch| imported_names(tokens, branch, parent)).collect()
        }
        "self" => vec![parent],
        _ => vec![tokens.name(last)],
    }
}
