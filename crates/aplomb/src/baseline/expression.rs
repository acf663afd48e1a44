//! What a failing expression is, apart from how it is formatted and what its variables are called.
//!
//! In `fn field(line: &str) { let at = line.find('=')?; line[..at] }` the index has the outline
//! `$0[..$1] where $1 = 0 of $0.$2('=')?`, and the names `line`, `at` and `find`. Another expression is the same if it
//! has that outline, and each of its names is the old one or has replaced it throughout.

use crate::digest::Digest;
use crate::syntax::{Binding, File, Kind, Locals};
use aplomb_ir::Position;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ops::Range;

/// In tokens. A longer definition of a variable is left out, or any edit inside it would end the entry.
const LONGEST_DEFINITION: usize = 32;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Expression {
    outline: Digest,
    names: Vec<Name>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
struct Name {
    text: String,
    meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Meaning {
    Parameter(usize),
    Variable,
    /// The package declares an item or a field of that name.
    Own,
    Other,
}

/// Where an expression stands.
pub struct Context<'a> {
    pub file: &'a File,
    pub locals: &'a Locals,
    /// The names of the package's items and fields.
    pub declared: &'a BTreeSet<String>,
}

/// A token, or a part of a format string.
enum Piece<'a> {
    Text(&'a str),
    Local(&'a str, usize),
    Called(&'a str),
    Name(&'a str),
}

impl<'a> Context<'a> {
    pub fn expression(&self, parts: Vec<Range<usize>>) -> Expression {
        let (mut outline, mut names) = (Vec::new(), Vec::new());
        let variables = Vec::from_iter(parts.into_iter().flat_map(|part| self.write(part, &mut outline, &mut names)));
        for variable in variables {
            if let Binding::Pattern(number, Some(value)) = self.locals.binding(variable) {
                let value = self.file.between(value.start, value.end);
                if self.file.significant(value.clone()).len() <= LONGEST_DEFINITION {
                    outline.push(format!("where {number} of"));
                    self.write(value, &mut outline, &mut names);
                }
            }
        }
        Expression { outline: Digest::of(outline), names }
    }

    /// Gives the variables that it has met.
    fn write(&self, tokens: Range<usize>, outline: &mut Vec<String>, names: &mut Vec<Name>) -> Vec<usize> {
        let mut variables = Vec::new();
        for piece in self.pieces(tokens) {
            let (text, meaning) = match piece {
                Piece::Text(text) => {
                    outline.push(text.to_owned());
                    continue;
                }
                Piece::Called(text) | Piece::Name(text) if self.declared.contains(text) => (text, Meaning::Own),
                Piece::Called(text) | Piece::Name(text) => (text, Meaning::Other),
                Piece::Local(text, local) => match *self.locals.binding(local) {
                    Binding::Parameter(number) => (text, Meaning::Parameter(number)),
                    Binding::Pattern(..) => {
                        position_in(&mut variables, local);
                        (text, Meaning::Variable)
                    }
                },
            };
            outline.push(format!("${}", position_in(names, Name { text: text.to_owned(), meaning })));
        }
        variables
    }

    /// Of some code, whatever its variables are called, and unless it `keeps_calls` whatever its callees are.
    pub fn digest(&self, tokens: Range<usize>, keeps_calls: bool) -> Digest {
        Digest::of(self.pieces(tokens).into_iter().map(|piece| match piece {
            Piece::Local(_, number) => format!("${number}"),
            Piece::Called(_) if !keeps_calls => String::new(),
            Piece::Text(text) | Piece::Called(text) | Piece::Name(text) => text.to_owned(),
        }))
    }

    fn pieces(&self, tokens: Range<usize>) -> Vec<Piece<'a>> {
        let mut pieces = Vec::new();
        for index in self.file.significant(tokens) {
            let token = &self.file.tokens[index];
            if let Some(local) = self.locals.at(self.file, index) {
                // `Point { x }` is `Point { x: x }`.
                if self.file.is_shorthand(index) {
                    pieces.extend([Piece::Name(&token.text), Piece::Text(":")]);
                }
                pieces.push(Piece::Local(&token.text, local));
            } else if self.file.is_called(index) {
                pieces.push(Piece::Called(&token.text));
            } else if self.file.is_name(index) {
                pieces.push(Piece::Name(&token.text));
            } else if token.kind == Kind::Literal {
                // A format string names variables, as in `{width:?}`.
                for (count, part) in token.text.split('{').enumerate() {
                    let (name, rest) = part.split_at(part.find(['}', ':']).unwrap_or(0));
                    match self.locals.number_of(name, token.start).filter(|_| count > 0) {
                        Some(local) => pieces.extend([Piece::Local(name, local), Piece::Text(rest)]),
                        None => pieces.push(Piece::Text(part)),
                    }
                }
            } else {
                pieces.push(Piece::Text(&token.text));
            }
        }
        pieces
    }
}

/// Adds the item if it is new.
fn position_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

impl Expression {
    pub fn outline(&self) -> &Digest {
        &self.outline
    }

    /// Whether `new`, which stands `at` a position, is this one still. If the function `is_only_renamed`, its variables
    /// may even swap their names.
    pub fn has_become(&self, (new, at): (&Expression, Position), context: &Context, is_only_renamed: bool) -> bool {
        let is_gone = |name: &str| context.locals.number_of(name, at).is_none();
        let is_same = |(old, new): (&Name, &Name)| {
            old.text == new.text
                || (old.meaning == new.meaning
                    && match old.meaning {
                        Meaning::Parameter(_) | Meaning::Variable => is_only_renamed || is_gone(&old.text),
                        Meaning::Own => !context.declared.contains(&old.text),
                        Meaning::Other => false,
                    })
        };
        self.outline == new.outline && self.names.iter().zip(&new.names).all(is_same)
    }
}

impl From<Name> for String {
    fn from(Name { text, meaning }: Name) -> String {
        match meaning {
            Meaning::Parameter(number) => format!("{text}: parameter {number}"),
            Meaning::Variable => format!("{text}: variable"),
            Meaning::Own => format!("{text}: own"),
            Meaning::Other => text,
        }
    }
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(written: String) -> Result<Name, String> {
        let (text, meaning) = written.split_once(": ").unwrap_or((&written, ""));
        let meaning = match (meaning, meaning.strip_prefix("parameter ").map(str::parse)) {
            (_, Some(Ok(number))) => Meaning::Parameter(number),
            ("variable", _) => Meaning::Variable,
            ("own", _) => Meaning::Own,
            ("", _) => Meaning::Other,
            _ => return Err(format!("`{written}` is no name")),
        };
        Ok(Name { text: text.to_owned(), meaning })
    }
}
