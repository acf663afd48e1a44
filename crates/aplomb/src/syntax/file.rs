//! The tokens of a file, and its comments.

use crate::sources::{Text, read_text};
use aplomb_ir::Position;
use proc_macro2::{Delimiter, LineColumn, TokenStream, TokenTree};
use std::ops::Range;
use std::path::Path;

#[derive(Default)]
pub struct File {
    pub(super) text: Text,
    pub tokens: Vec<Token>,
}

pub struct Token {
    pub text: String,
    pub kind: Kind,
    pub start: Position,
    pub end: Position,
    /// The bracket that opens the group in which it stands.
    pub(super) parent: Option<usize>,
    /// Absent for a closing bracket.
    pub(super) tree: Option<TokenTree>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    Literal,
    /// One character.
    Mark,
    /// With the index of the other bracket.
    Open(usize),
    Close(usize),
}

/// A `//` comment that is no documentation.
pub struct Comment<'f> {
    /// After the slashes.
    pub text: &'f str,
    pub line: u32,
    /// The index of the token after it, unless code stands before it on its line.
    pub next_token: Option<usize>,
}

pub(super) fn position(at: LineColumn) -> Position {
    Position { line: at.line as u32, column: at.column as u32 + 1 }
}

impl File {
    /// One that cannot be read has no tokens.
    pub fn read(path: &Path) -> File {
        File::parse(read_text(path).unwrap_or_default())
    }

    pub fn parse(mut text: String) -> File {
        if text.starts_with("#!/") {
            text.replace_range(..2, "//");
        }
        let stream = text.parse().unwrap_or_default();
        let mut file = File { text: Text::new(text), tokens: Vec::new() };
        file.add(stream, None);
        file
    }

    pub(super) fn add(&mut self, stream: TokenStream, parent: Option<usize>) {
        let token = |text: String, kind, span: proc_macro2::Span, tree| Token {
            text,
            kind,
            start: position(span.start()),
            end: position(span.end()),
            parent,
            tree,
        };
        for tree in stream {
            let kind = match &tree {
                TokenTree::Ident(_) => Kind::Word,
                TokenTree::Literal(_) => Kind::Literal,
                TokenTree::Punct(_) => Kind::Mark,
                TokenTree::Group(group) => {
                    let (open, close) = match group.delimiter() {
                        Delimiter::Brace => ("{", "}"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::Parenthesis | Delimiter::None => ("(", ")"),
                    };
                    let first = self.tokens.len();
                    self.tokens.push(token(open.into(), Kind::Mark, group.span_open(), Some(tree.clone())));
                    self.add(group.stream(), Some(first));
                    self.tokens[first].kind = Kind::Open(self.tokens.len());
                    self.tokens.push(token(close.into(), Kind::Close(first), group.span_close(), None));
                    continue;
                }
            };
            self.tokens.push(token(tree.to_string().replace("\r\n", "\n"), kind, tree.span(), Some(tree)));
        }
    }

    /// Empty outside the file.
    pub fn text_at(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| &token.text)
    }

    /// The text of the token that stands `distance` before the one at `index`.
    pub fn text_before(&self, index: usize, distance: usize) -> &str {
        index.checked_sub(distance).map_or("", |index| self.text_at(index))
    }

    /// The tokens that lie between two positions, wholly or in part.
    pub fn between(&self, start: Position, end: Position) -> Range<usize> {
        let first = self.tokens.partition_point(|token| token.end <= start);
        first..self.tokens.partition_point(|token| token.start < end).max(first)
    }

    /// The tokens from `index` to the end of its group, without those inside other groups.
    pub(super) fn siblings(&self, index: usize) -> impl Iterator<Item = usize> {
        let next = |&index: &usize| Some(self.end_of(index));
        std::iter::successors(Some(index), next)
            .take_while(|&it| self.tokens.get(it).is_some_and(|it| it.tree.is_some()))
    }

    /// The index after a token, or after the group that it opens.
    pub(super) fn end_of(&self, index: usize) -> usize {
        match self.tokens.get(index).map(|token| token.kind) {
            Some(Kind::Open(close)) => close + 1,
            _ => index + 1,
        }
    }

    pub(super) fn stream(&self, range: Range<usize>) -> TokenStream {
        let indices = self.siblings(range.start).take_while(|&index| index < range.end);
        indices.filter_map(|index| self.tokens[index].tree.clone()).collect()
    }

    /// From `index` to the end of the first braces or semicolon.
    pub(super) fn item_from(&self, index: usize) -> Range<usize> {
        let last = self.siblings(index).find(|&index| matches!(self.text_at(index), "{" | ";"));
        index..last.map_or(index + 1, |last| self.end_of(last))
    }

    /// The item that a token is the head of: a function, a macro, or a struct if it is in one of its attributes.
    pub fn item_at(&self, mut index: usize) -> Range<usize> {
        while let Some(parent) = self.tokens.get(index).and_then(|token| token.parent)
            && self.text_at(parent) != "{"
        {
            index = parent;
        }
        self.item_from(index)
    }

    /// The innermost function whose header or body holds a token, from the word `fn` on.
    pub fn function_around(&self, index: usize) -> Option<Range<usize>> {
        let is_function = |&index: &usize| self.text_at(index) == "fn" && self.text_at(index + 1) != "(";
        let is_qualifier = |&index: &usize| {
            matches!(self.text_at(index), "pub" | "(" | "const" | "async" | "unsafe" | "extern" | "default")
                || self.tokens[index].kind == Kind::Literal
        };
        let ahead = self.siblings(index).find(|index| !is_qualifier(index)).filter(is_function);
        let mut starts = ahead.into_iter().chain((0..index).rev().filter(is_function));
        starts.find_map(|start| Some(self.item_from(start)).filter(|function| index < function.end))
    }

    /// The statement, item, arm or field that starts at a token. Where none does, as in a chain of calls, its line.
    pub fn statement_at(&self, index: usize) -> Range<usize> {
        fn left_after<T: syn::parse::Parse>(input: syn::parse::ParseStream) -> syn::Result<usize> {
            input.parse::<T>()?;
            Ok(input.parse::<TokenStream>()?.into_iter().count())
        }
        let parsers =
            [left_after::<syn::Arm>, left_after::<syn::Stmt>, left_after::<syn::TraitItem>, left_after::<syn::Expr>];
        let siblings = Vec::from_iter(self.siblings(index));
        // The value of `name: value`.
        let is_field = self.text_at(index + 1) == ":" && self.text_at(index + 2) != ":";
        let stream = self.stream(if is_field { index + 2 } else { index }..self.tokens.len());
        let left = parsers.into_iter().find_map(|parser| syn::parse::Parser::parse2(parser, stream.clone()).ok());
        match left.and_then(|left| siblings.iter().rev().nth(left)) {
            Some(&last) => index..self.end_of(last),
            None => {
                let line = self.tokens.get(index).map_or(0, |token| token.start.line);
                index..self.tokens.partition_point(|token| token.start.line <= line).max(index)
            }
        }
    }

    /// A comment is whatever starts with `//` and is in no token, nor in a `/* */`.
    pub fn comments(&self) -> Vec<Comment<'_>> {
        let mut comments = Vec::new();
        let mut depth = 0;
        for (text, line) in self.text.as_str().lines().zip(1..).filter(|(text, _)| text.contains('/')) {
            let mut characters = text.char_indices().zip(1..);
            while let Some(((offset, _), column)) = characters.next() {
                let here = Position { line, column };
                let next = self.tokens.partition_point(|token| token.end <= here);
                let rest = &text[offset..];
                if self.tokens.get(next).is_some_and(|token| token.start <= here) {
                    continue;
                } else if rest.starts_with("/*") || (depth > 0 && rest.starts_with("*/")) {
                    depth += if rest.starts_with('/') { 1 } else { -1 };
                    characters.next();
                } else if let Some(text) = rest.strip_prefix("//").filter(|_| depth == 0) {
                    let follows_code = next > 0 && self.tokens[next - 1].end.line == line;
                    comments.push(Comment { text, line, next_token: (!follows_code).then_some(next) });
                    break;
                }
            }
        }
        comments
    }
}
