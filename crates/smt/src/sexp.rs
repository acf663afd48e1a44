//! S-expressions, as a solver prints them.

use std::fmt;

/// What reads an s-expression recurses, so one that is nested deeper is refused.
const MAX_DEPTH: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sexp {
    /// A symbol, without its bars if it had any; a number; or a keyword.
    Atom(String),
    Text(String),
    List(Vec<Sexp>),
}

impl Sexp {
    /// `None` unless `text` is a sequence of whole s-expressions.
    pub fn parse_all(text: &str) -> Option<Vec<Sexp>> {
        let (mut open, mut items) = (Vec::new(), Vec::new());
        let mut rest = text.trim_start();
        while let Some(first) = rest.chars().next() {
            let after = &rest[first.len_utf8()..];
            rest = match first {
                '(' if open.len() == MAX_DEPTH => return None,
                '(' => {
                    open.push(std::mem::take(&mut items));
                    after
                }
                ')' => {
                    let list = std::mem::replace(&mut items, open.pop()?);
                    items.push(Sexp::List(list));
                    after
                }
                ';' => after.split_once('\n').map_or("", |(_, after)| after),
                '|' => {
                    let (symbol, after) = after.split_once('|')?;
                    items.push(Sexp::Atom(symbol.to_owned()));
                    after
                }
                '"' => {
                    let (text, after) = string(after)?;
                    items.push(Sexp::Text(text));
                    after
                }
                _ => {
                    let end = rest.find(|next: char| next.is_whitespace() || "()|\";".contains(next));
                    let (atom, after) = rest.split_at(end.unwrap_or(rest.len()));
                    items.push(Sexp::Atom(atom.to_owned()));
                    after
                }
            }
            .trim_start();
        }
        open.is_empty().then_some(items)
    }

    pub fn atom(&self) -> Option<&str> {
        if let Sexp::Atom(atom) = self { Some(atom) } else { None }
    }

    pub fn list(&self) -> Option<&[Sexp]> {
        if let Sexp::List(items) = self { Some(items) } else { None }
    }

    /// The atom that starts a list, and the rest of that list.
    pub fn form(&self) -> Option<(&str, &[Sexp])> {
        let (head, rest) = self.list()?.split_first()?;
        Some((head.atom()?, rest))
    }
}

/// Reads up to the closing quote. Two quotes in a row stand for one.
fn string(mut rest: &str) -> Option<(String, &str)> {
    let mut text = String::new();
    loop {
        let (part, after) = rest.split_once('"')?;
        text += part;
        let Some(more) = after.strip_prefix('"') else { return Some((text, after)) };
        text.push('"');
        rest = more;
    }
}

impl fmt::Display for Sexp {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Sexp::Atom(atom) => out.write_str(atom),
            Sexp::Text(text) => write!(out, "{text:?}"),
            Sexp::List(items) => write!(out, "({})", items.iter().map(Sexp::to_string).collect::<Vec<_>>().join(" ")),
        }
    }
}
