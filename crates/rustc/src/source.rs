//! The user's source text, for what the dumps leave out: visibility, and where macros are called.

use aplomb_ir::generic::Repr;
use aplomb_ir::{IntTy, Position};
use proc_macro2::{TokenStream, TokenTree};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// A span as rustc prints it. It may lie in another crate's macro.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceSpan {
    pub file: Box<str>,
    pub start: Position,
    pub end: Position,
}

impl SourceSpan {
    /// Reads `src/lib.rs:4:5: 6:2`, perhaps followed by a hygiene mark such as ` (#3)`.
    pub fn parse(text: &str) -> Option<SourceSpan> {
        let text = text.rsplit_once(" (#").filter(|_| text.ends_with(')')).map_or(text, |(span, _)| span);
        let (start, end) = text.rsplit_once(": ")?;
        let (end_line, end_column) = end.split_once(':')?;
        let mut start = start.rsplitn(3, ':');
        let (column, line, file) = (start.next()?, start.next()?, start.next()?);
        let position =
            |line: &str, column: &str| Some(Position { line: line.parse().ok()?, column: column.parse().ok()? });
        Some(SourceSpan { file: file.into(), start: position(line, column)?, end: position(end_line, end_column)? })
    }
}

/// `name!(..)`, from the name to the closing bracket.
#[derive(Clone, Debug)]
pub struct MacroCall {
    /// The macro's own name, where the file imports it under another.
    pub name: String,
    pub start: Position,
    pub end: Position,
    pub has_arguments: bool,
    /// The name of the `macro_rules!` in which it is written, if any.
    pub definition: Option<String>,
}

pub struct SourceFile {
    text: String,
    line_starts: Vec<usize>,
    macro_calls: OnceCell<Vec<MacroCall>>,
    reprs: OnceCell<FxHashMap<Position, Repr>>,
}

impl SourceFile {
    fn read(path: &Path) -> Option<SourceFile> {
        let text = std::fs::read_to_string(path).ok()?.trim_start_matches('\u{feff}').to_owned();
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Some(SourceFile { text, line_starts, macro_calls: OnceCell::new(), reprs: OnceCell::new() })
    }

    fn offset(&self, position: Position) -> Option<usize> {
        let start = *self.line_starts.get(position.line.checked_sub(1)? as usize)?;
        let offsets = self.text[start..].char_indices().map(|(at, _)| start + at);
        offsets.chain([self.text.len()]).nth(position.column.checked_sub(1)? as usize)
    }

    /// The first macro call in `region` whose arguments hold the word `name`.
    pub fn call_naming(&self, name: &str, region: Range<Position>) -> Option<&MacroCall> {
        self.macro_calls().iter().filter(|call| call.definition.is_none() && region.contains(&call.start)).find(
            |call| {
                let text = self.between(call.start, call.end).unwrap_or_default();
                text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
            },
        )
    }

    fn between(&self, start: Position, end: Position) -> Option<&str> {
        self.text.get(self.offset(start)?..self.offset(end)?)
    }

    /// In source order.
    pub fn macro_calls(&self) -> &[MacroCall] {
        self.macro_calls.get_or_init(|| {
            let (mut calls, mut originals) = (Vec::new(), FxHashMap::default());
            collect_macro_calls(self.text.parse().unwrap_or_default(), None, &mut calls, &mut originals);
            for call in &mut calls {
                call.name = originals.get(&call.name).unwrap_or(&call.name).clone();
            }
            calls
        })
    }
}

fn position(at: proc_macro2::LineColumn) -> Position {
    Position { line: at.line as u32, column: at.column as u32 + 1 }
}

/// Whether an attribute is known to leave its item's layout and symbol alone.
fn is_inert(attribute: &[TokenTree]) -> bool {
    const INERT: &str = "doc derive allow expect warn deny cfg must_use non_exhaustive deprecated inline cold";
    let is = |token: &TokenTree, mark| matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark);
    match attribute {
        [TokenTree::Ident(name), TokenTree::Group(group)] if name == "cfg_attr" => {
            let arguments: Vec<TokenTree> = group.stream().into_iter().collect();
            arguments.split(|token| is(token, ',')).skip(1).all(|inner| inner.is_empty() || is_inert(inner))
        }
        [TokenTree::Ident(name), rest @ ..] => {
            INERT.split(' ').any(|inert| name == inert) && !rest.first().is_some_and(|next| is(next, ':'))
        }
        _ => false,
    }
}

/// Notes each token that follows attributes whose effect on the layout we know, outside any macro that might add more.
fn collect_reprs(tokens: TokenStream, reprs: &mut FxHashMap<Position, Repr>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let (mut repr, mut starts_item) = (Some(Repr::Rust), true);
    for (index, token) in tokens.iter().enumerate() {
        match (&tokens[..index], token) {
            (_, TokenTree::Punct(mark)) if matches!(mark.as_char(), '#' | '!') => {}
            ([.., TokenTree::Punct(mark)], TokenTree::Group(group))
                if matches!(mark.as_char(), '#' | '!') && starts_item =>
            {
                let words: Vec<String> = group.stream().into_iter().map(|word| word.to_string()).collect();
                repr = match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                    _ if is_inert(&Vec::from_iter(group.stream())) => repr,
                    _ if repr != Some(Repr::Rust) => None,
                    ["repr", "(transparent)"] => repr,
                    ["repr", "(C)"] => Some(Repr::C),
                    ["repr", int] => IntTy::from_name(int.trim_matches(['(', ')'])).map(Repr::Int),
                    _ => None,
                };
            }
            (before, TokenTree::Group(group)) if group.delimiter() == proc_macro2::Delimiter::Brace => {
                if repr.is_some() && matches!(before, [.., TokenTree::Ident(keyword), _] if keyword == "mod") {
                    collect_reprs(group.stream(), reprs);
                }
                (repr, starts_item) = (Some(Repr::Rust), true);
            }
            (_, TokenTree::Punct(end)) if end.as_char() == ';' => (repr, starts_item) = (Some(Repr::Rust), true),
            _ if std::mem::take(&mut starts_item) => {
                reprs.extend(repr.map(|repr| (position(token.span().start()), repr)))
            }
            _ => {}
        }
    }
}

/// `originals` gets the `old` of each `old as new`.
fn collect_macro_calls(
    tokens: TokenStream,
    definition: Option<String>,
    calls: &mut Vec<MacroCall>,
    originals: &mut FxHashMap<String, String>,
) {
    // What may come before a negation, as in `if !(a)`.
    const KEYWORDS: [&str; 5] = ["if", "while", "match", "return", "in"];
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    for (index, token) in tokens.iter().enumerate() {
        if let [.., TokenTree::Ident(old), TokenTree::Ident(keyword), TokenTree::Ident(new)] = &tokens[..=index]
            && keyword == "as"
        {
            originals.insert(new.to_string(), old.to_string());
        }
        let TokenTree::Group(group) = token else { continue };
        let mut inner = definition.clone();
        match &tokens[..index] {
            [.., TokenTree::Ident(keyword), TokenTree::Punct(_), name] if keyword == "macro_rules" => {
                inner = Some(name.to_string())
            }
            [.., TokenTree::Ident(name), TokenTree::Punct(bang)]
                if bang.as_char() == '!' && !KEYWORDS.iter().any(|keyword| name == keyword) =>
            {
                let (start, end) = (position(name.span().start()), position(group.span().end()));
                let has_arguments = !group.stream().is_empty();
                calls.push(MacroCall {
                    name: name.to_string(),
                    start,
                    end,
                    has_arguments,
                    definition: definition.clone(),
                });
            }
            _ => {}
        }
        collect_macro_calls(group.stream(), inner, calls, originals);
    }
}

/// The files that one crate's spans name, read on demand.
pub struct Sources {
    working_dir: PathBuf,
    files: FxHashMap<Box<str>, Option<SourceFile>>,
}

impl Sources {
    pub fn new(working_dir: &Path) -> Sources {
        Sources { working_dir: working_dir.to_owned(), files: FxHashMap::default() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.working_dir.join(name)
    }

    pub fn file(&mut self, name: &str) -> Option<&SourceFile> {
        if !self.files.contains_key(name) {
            self.files.insert(name.into(), SourceFile::read(&self.path(name)));
        }
        self.files[name].as_ref()
    }

    /// Whether the visibility at this span is plain `pub`. In doubt it is, since that only adds entries.
    pub fn is_public(&mut self, span: &str) -> bool {
        let Some(span) = SourceSpan::parse(span) else { return !span.starts_with("no-location") };
        if span.start == span.end {
            return false;
        }
        let text = self.file(&span.file).and_then(|file| file.between(span.start, span.end));
        let restriction = text.and_then(|text| text.strip_prefix("pub")).map(str::trim);
        !restriction.is_some_and(|restriction| restriction.starts_with('(') && restriction.ends_with(')'))
    }

    /// Of the struct or enum at this span, if its attributes settle it.
    pub fn repr(&mut self, span: &str) -> Option<Repr> {
        let span = SourceSpan::parse(span).filter(|_| span.ends_with("(#0)"))?;
        let file = self.file(&span.file)?;
        let reprs = file.reprs.get_or_init(|| {
            let mut reprs = FxHashMap::default();
            collect_reprs(file.text.parse().unwrap_or_default(), &mut reprs);
            reprs
        });
        reprs.get(&span.start).copied()
    }

    /// Whether the item at this span may have an attribute that [`Self::has_attribute`] does not see.
    pub fn may_hide_attributes(&mut self, span: &str) -> bool {
        let text = SourceSpan::parse(span).and_then(|span| self.file(&span.file)?.between(span.start, span.end));
        text.is_none_or(|text| text.contains("#![")) || self.repr(span).is_none()
    }

    /// Whether one of `words` is in the attributes before the item at this span; the dumps have no attributes.
    pub fn has_attribute(&mut self, span: &str, words: &[&str]) -> bool {
        let Some(span) = SourceSpan::parse(span) else { return false };
        let before = self.file(&span.file).and_then(|file| file.text.get(..file.offset(span.start)?));
        let code = before.unwrap_or_default().lines().rev().filter(|line| !line.trim_start().starts_with("//"));
        let mut attributes = code.take_while(|line| !line.trim_end().ends_with([';', '}', '{', ',']));
        attributes.any(|line| words.iter().any(|word| line.contains(word)))
    }
}
