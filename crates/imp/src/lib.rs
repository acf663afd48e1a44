//! Reads `.imp`, the language of ConSORT (Toman, Ren, Suenaga, Igarashi and Kobayashi, ESOP 2020), which
//! `docs/imp.md` describes. This crate is internal: it has no stable interface.

mod infer;
mod lower;
mod parse;
mod syntax;
mod tokens;
mod types;

use aplomb_ir::Program;
use std::ops::Range;
use std::path::Path;

/// What the program's `alias` statements mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AliasMode {
    /// One that does not hold is a failure.
    #[default]
    Check,
    /// One that does not hold ends the run.
    Trust,
    Ignore,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub alias: AliasMode,
    /// Whether using `null` is a failure, or only ends the run.
    pub check_null: bool,
    /// The functions at which runs start; the main block if there are none.
    pub entries: Vec<String>,
    /// The functions that return any value and do nothing else.
    pub any: Vec<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    /// A syntax or type error, at these bytes of the text.
    Source(Range<usize>, String),
    UnknownEntry(String),
    UnknownFunction(String),
}

type Outcome<T> = Result<T, Error>;

/// `text` is the content of the file at `path`, without a byte order mark.
pub fn compile(path: &Path, text: &str, options: &Options) -> Result<Program, Error> {
    let module = parse::parse(text, tokens::tokens(text)?)?;
    let typing = infer::infer(&module)?;
    lower::lower(path, text, &module, &typing, options)
}
