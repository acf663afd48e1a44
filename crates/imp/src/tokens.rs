//! Splits the text into tokens. The longest match wins, and on a tie a keyword or symbol does.

use crate::{Error, Outcome};
use std::ops::Range;

const KEYWORDS: [&str; 17] = [
    "let", "in", "if", "ifnull", "then", "else", "mkref", "mkarray", "length", "alias", "assert", "fail", "return",
    "null", "true", "false", "T",
];
/// The longer ones first.
const SYMBOLS: [&str; 19] =
    ["()", ":=", "<-", "->", "/\\", "(", ")", "{", "}", "[", "]", ",", ";", ":", ".", "_", "~", "=", "*"];
const OPERATOR_CHARACTERS: &str = "+-*/%<>=!&^|#@";
/// Literals have 63 bits.
const LITERALS: Range<i64> = -(1 << 62)..1 << 62;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Integer(i64),
    Name,
    /// A keyword or a symbol.
    Fixed,
    Operator,
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
}

/// The last is [`Kind::End`].
pub fn tokens(text: &str) -> Outcome<Vec<Token>> {
    let (mut tokens, mut start) = (Vec::<Token>::new(), 0);
    loop {
        start = skip_blanks(text, start)?;
        if start == text.len() {
            let end = tokens.last().map_or(0, |last| last.span.end);
            tokens.push(Token { kind: Kind::End, span: end..end });
            return Ok(tokens);
        }
        let token = token_at(text, start)?;
        start = token.span.end;
        tokens.push(token);
    }
}

fn skip_blanks(text: &str, mut start: usize) -> Outcome<usize> {
    loop {
        let rest = text[start..].trim_start_matches([' ', '\t', '\r', '\n']);
        start = text.len() - rest.len();
        if rest.starts_with("//") || rest.starts_with("##pos") {
            start += run_of(rest, |character| character != '\n');
        } else if rest.starts_with("/*") {
            let unclosed = || Error::Source(start..start + 2, "this comment is never closed".into());
            start += comment_length(rest.as_bytes()).ok_or_else(unclosed)?;
        } else {
            return Ok(start);
        }
    }
}

/// Comments nest.
fn comment_length(bytes: &[u8]) -> Option<usize> {
    let (mut depth, mut length) = (1, 2);
    while depth > 0 {
        (depth, length) = match bytes.get(length..length + 2)? {
            b"/*" => (depth + 1, length + 2),
            b"*/" => (depth - 1, length + 2),
            _ => (depth, length + 1),
        };
    }
    Some(length)
}

fn run_of(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|character| !belongs(character)).unwrap_or(text.len())
}

fn token_at(text: &str, start: usize) -> Outcome<Token> {
    let rest = &text[start..];
    let token = |kind, length| Ok(Token { kind, span: start..start + length });
    let sign = usize::from(rest.starts_with('-'));
    let digits = run_of(&rest[sign..], |it| it.is_ascii_digit());
    if digits > 0 {
        return match rest[..sign + digits].parse().ok().filter(|value| LITERALS.contains(value)) {
            Some(value) => token(Kind::Integer(value), sign + digits),
            None => Err(Error::Source(start..start + sign + digits, "this number does not fit 63 bits".into())),
        };
    }
    let word = &rest[..run_of(rest, |it| it.is_ascii_alphanumeric() || it == '_' || it == '$')];
    if !matches!(word, "" | "_") && !word.starts_with('$') {
        return token(if KEYWORDS.contains(&word) { Kind::Fixed } else { Kind::Name }, word.len());
    }
    let operator = run_of(rest, |it| OPERATOR_CHARACTERS.contains(it));
    match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
        Some(symbol) if symbol.len() >= operator => token(Kind::Fixed, symbol.len()),
        _ if operator > 0 => token(Kind::Operator, operator),
        _ => {
            let character = rest.chars().next().unwrap_or_default();
            let problem = format!("the character {character:?} cannot stand here");
            Err(Error::Source(start..start + character.len_utf8(), problem))
        }
    }
}
