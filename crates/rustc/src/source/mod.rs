//! The user's source text, for what the dumps leave out: where items stand and where macros are called.

mod outline;

use aplomb_ir::Position;
pub use outline::{Outline, WrittenItem};
use proc_macro2::{TokenStream, TokenTree};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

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
    /// The position in its file's list of the call in whose arguments it is written.
    outer: Option<usize>,
}

/// Those of a file's calls that start in `region`.
pub fn calls_in(calls: &[MacroCall], region: Range<Position>) -> &[MacroCall] {
    let before_end = &calls[..calls.partition_point(|call| call.start < region.end)];
    &before_end[before_end.partition_point(|call| call.start < region.start)..]
}

/// Those around `position`, the innermost first.
pub fn calls_around(calls: &[MacroCall], position: Position) -> impl Iterator<Item = &MacroCall> {
    let latest = calls[..calls.partition_point(|call| call.start <= position)].last();
    std::iter::successors(latest, |call| calls.get(call.outer?)).filter(move |call| position < call.end)
}

pub struct SourceFile {
    text: String,
    line_starts: Vec<usize>,
    is_ascii: bool,
    outline: OnceCell<Outline>,
    macro_calls: OnceCell<Rc<[MacroCall]>>,
    is_expression: OnceCell<bool>,
}

impl SourceFile {
    fn read(path: &Path) -> Option<SourceFile> {
        let text = std::fs::read_to_string(path).ok()?.trim_start_matches('\u{feff}').to_owned();
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let (outline, macro_calls, is_expression) = Default::default();
        Some(SourceFile { is_ascii: text.is_ascii(), text, line_starts, outline, macro_calls, is_expression })
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::new(self))
    }

    fn positions(&self, bytes: Range<usize>) -> Range<Position> {
        let position = |offset: usize| {
            let line = self.line_starts.partition_point(|&start| start <= offset);
            let before = &self.text[self.line_starts[line - 1]..offset];
            // Generated code may be one long line.
            let column = if self.is_ascii { before.len() } else { before.chars().count() };
            Position { line: line as u32, column: column as u32 + 1 }
        };
        position(bytes.start)..position(bytes.end)
    }

    fn offset(&self, position: Position) -> Option<usize> {
        let start = *self.line_starts.get(position.line.checked_sub(1)? as usize)?;
        let offsets = self.text[start..].char_indices().map(|(at, _)| start + at);
        offsets.chain([self.text.len()]).nth(position.column.checked_sub(1)? as usize)
    }

    /// The first `word` among the arguments of the macro calls in `region`, or of the call around `region`.
    pub fn argument(&self, word: &str, region: Range<Position>) -> Option<Range<Position>> {
        let places = self.outline().arguments.get(word)?;
        let first_in = |region: Range<Position>| {
            let place = places.get(places.partition_point(|place| place.start < region.start))?;
            (place.end <= region.end).then(|| place.clone())
        };
        first_in(region.clone()).or_else(|| {
            let call = calls_around(self.macro_calls(), region.start).find(|call| region.end < call.end)?;
            first_in(call.start..call.end)
        })
    }

    /// Where the `macro_rules!` in `region` has its name, if that is `name`.
    pub fn macro_name(&self, name: &str, region: Range<Position>) -> Option<Position> {
        let tokens: TokenStream = self.between(region.start, region.end)?.parse().ok()?;
        let token = tokens.into_iter().nth(2).filter(|token| token.to_string().trim_start_matches("r#") == name)?;
        let Position { line, column } = position(token.span().start());
        let column = if line == 1 { region.start.column + column - 1 } else { column };
        Some(Position { line: region.start.line + line - 1, column })
    }

    /// Whether it is one expression, as a file is that a function takes in with `include!`.
    pub fn is_expression(&self) -> bool {
        *self.is_expression.get_or_init(|| syn::parse_str::<syn::Expr>(&self.text).is_ok())
    }

    fn between(&self, start: Position, end: Position) -> Option<&str> {
        self.text.get(self.offset(start)?..self.offset(end)?)
    }

    /// In source order.
    pub fn macro_calls(&self) -> &Rc<[MacroCall]> {
        self.macro_calls.get_or_init(|| {
            let (mut calls, mut originals) = (Vec::new(), FxHashMap::default());
            collect_macro_calls(self.text.parse().unwrap_or_default(), None, None, &mut calls, &mut originals);
            for call in &mut calls {
                call.name = originals.get(&call.name).unwrap_or(&call.name).clone();
            }
            calls.into()
        })
    }
}

fn position(at: proc_macro2::LineColumn) -> Position {
    Position { line: at.line as u32, column: at.column as u32 + 1 }
}

/// `originals` gets the `old` of each `old as new`.
fn collect_macro_calls(
    tokens: TokenStream,
    definition: Option<String>,
    outer: Option<usize>,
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
        let (mut inner, mut around) = (definition.clone(), outer);
        match &tokens[..index] {
            [.., TokenTree::Ident(keyword), TokenTree::Punct(_), name] if keyword == "macro_rules" => {
                inner = Some(name.to_string())
            }
            [.., TokenTree::Ident(name), TokenTree::Punct(bang)]
                if bang.as_char() == '!' && !KEYWORDS.iter().any(|keyword| name == keyword) =>
            {
                let (start, end) = (position(name.span().start()), position(group.span().end()));
                let has_arguments = !group.stream().is_empty();
                around = Some(calls.len());
                calls.push(MacroCall {
                    name: name.to_string(),
                    start,
                    end,
                    has_arguments,
                    definition: definition.clone(),
                    outer,
                });
            }
            _ => {}
        }
        collect_macro_calls(group.stream(), inner, around, calls, originals);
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
}
