//! Splits Rust into tokens. Unlike `proc_macro2`, this keeps what `-Zunpretty=expanded,identified` says in comments:
//!
//! ```text
//! fn f(x /* pat 7 */: u8) -> u8 { ((x /* 12 */) + (1 /* 13 */) /* 11 */) } /* block 14 */ /* 4 */
//! ```
//!
//! Each item, expression and pattern is followed by its id, and each expression stands in parentheses.

use std::ops::Range;

/// The words that are keywords in every edition, but for those that can start a path.
const KEYWORDS: [&str; 34] = [
    "as", "become", "box", "break", "const", "continue", "do", "else", "enum", "extern", "false", "fn", "for", "if",
    "impl", "in", "let", "loop", "match", "mod", "move", "mut", "pub", "ref", "return", "static", "struct", "trait",
    "true", "type", "unsafe", "use", "where", "while",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Word,
    Lifetime,
    Literal,
    DocComment,
    /// One character, or `::`, `->` or `=>`.
    Punctuation,
    Open,
    Close,
}

struct Token {
    class: Class,
    start: u32,
    end: u32,
    /// The next token, past the brackets that this one opens.
    after: u32,
    /// That of the item or expression that ends here.
    id: Option<u32>,
    block_id: Option<u32>,
    ends_pattern: bool,
}

/// A token is known by its position in the list. One past the end has no class and an empty text.
pub struct Tokens<'a> {
    source: &'a str,
    list: Vec<Token>,
}

impl<'a> Tokens<'a> {
    /// `None` if a bracket, a comment or a literal is not closed.
    pub fn new(source: &'a str) -> Option<Tokens<'a>> {
        u32::try_from(source.len()).ok()?;
        let (mut list, mut open): (Vec<Token>, Vec<usize>) = (Vec::new(), Vec::new());
        let mut rest = source.trim_start_matches(is_space);
        while !rest.is_empty() {
            // rustc prints a file's shebang after the lines that import the prelude.
            let (class, length) = if open.is_empty() && is_shebang(rest) { (None, line(rest)) } else { next(rest)? };
            if let Some(class) = class {
                let (start, after) = ((source.len() - rest.len()) as u32, list.len() as u32 + 1);
                match class {
                    Class::Open => open.push(list.len()),
                    Class::Close => list[open.pop()?].after = after,
                    _ => {}
                }
                list.push(Token {
                    class,
                    start,
                    end: start + length as u32,
                    after,
                    id: None,
                    block_id: None,
                    ends_pattern: false,
                });
            } else if let Some(last) = list.last_mut() {
                last.note_comment(&rest[..length]);
            }
            rest = rest[length..].trim_start_matches(is_space);
        }
        open.is_empty().then_some(Tokens { source, list })
    }

    pub fn all(&self) -> Range<usize> {
        0..self.list.len()
    }

    pub fn class(&self, at: usize) -> Option<Class> {
        self.list.get(at).map(|token| token.class)
    }

    pub fn text(&self, at: usize) -> &'a str {
        self.source_of(at..at + 1)
    }

    pub fn text_before(&self, at: usize) -> &'a str {
        at.checked_sub(1).map_or("", |before| self.text(before))
    }

    /// A word without its `r#`.
    pub fn name(&self, at: usize) -> &'a str {
        self.text(at).trim_start_matches("r#")
    }

    /// Whether it is a word that may name something, in some edition.
    pub fn is_name(&self, at: usize) -> bool {
        self.class(at) == Some(Class::Word) && !KEYWORDS.contains(&self.text(at))
    }

    /// Where the tokens stand in the source.
    pub fn bytes(&self, range: Range<usize>) -> Range<usize> {
        match self.list.get(range) {
            Some(tokens @ [first, ..]) => first.start as usize..tokens[tokens.len() - 1].end as usize,
            _ => 0..0,
        }
    }

    pub fn source_of(&self, range: Range<usize>) -> &'a str {
        &self.source[self.bytes(range)]
    }

    pub fn follows_space(&self, at: usize) -> bool {
        at == 0 || self.bytes(at - 1..at).end < self.bytes(at..at + 1).start
    }

    /// The next token, past the brackets that this one opens.
    pub fn after(&self, at: usize) -> usize {
        self.list.get(at).map_or(at + 1, |token| token.after as usize)
    }

    /// What stands between the bracket at `open` and its partner.
    pub fn inside(&self, open: usize) -> Range<usize> {
        open + 1..self.after(open).max(open + 2) - 1
    }

    /// Of the item or expression whose last token this is.
    pub fn id(&self, last: usize) -> Option<u32> {
        self.list.get(last)?.id
    }

    /// Of the block whose last token this is.
    pub fn block_id(&self, last: usize) -> Option<u32> {
        self.list.get(last)?.block_id
    }

    pub fn ends_pattern(&self, at: usize) -> bool {
        self.list.get(at).is_some_and(|token| token.ends_pattern)
    }

    /// The id of the expression, if these are the parentheses that rustc puts around one.
    pub fn expression(&self, open: usize) -> Option<u32> {
        if self.text(open) == "(" { self.id(self.inside(open).last()?) } else { None }
    }

    /// The tokens of `range` that are in no brackets there.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&at| Some(self.after(at))).take_while(move |&at| at < range.end)
    }

    /// The first token that passes `test` where `<` and `>` are brackets too, or else the end of `range`.
    pub fn find_in_type(&self, range: Range<usize>, test: impl Fn(usize) -> bool) -> usize {
        let mut depth = 0;
        for at in self.outermost(range.clone()) {
            match self.text(at) {
                _ if depth <= 0 && test(at) => return at,
                "<" => depth += 1,
                ">" => depth -= 1,
                _ => {}
            }
        }
        range.end
    }

    /// The parts of a list of fields, parameters or imports, without the commas.
    pub fn split_at_commas(&self, mut range: Range<usize>) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        while !range.is_empty() {
            let comma = self.find_in_type(range.clone(), |at| self.text(at) == ",");
            parts.push(range.start..comma);
            range.start = comma + 1;
        }
        parts
    }

    /// The end of the attribute or doc comment that starts here, if one does.
    pub fn after_attribute(&self, at: usize) -> Option<usize> {
        match self.text(at) {
            "#" if self.text(at + 1) == "[" => Some(self.after(at + 1)),
            "#" if self.text(at + 1) == "!" && self.text(at + 2) == "[" => Some(self.after(at + 2)),
            _ => (self.class(at) == Some(Class::DocComment)).then_some(at + 1),
        }
    }

    pub fn is_inner_attribute(&self, at: usize) -> bool {
        let text = self.text(at);
        text.starts_with("//!") || text.starts_with("/*!") || (text == "#" && self.text(at + 1) == "!")
    }

    /// The first token of each attribute in the row that starts at `start`.
    pub fn attributes(&self, start: usize) -> impl Iterator<Item = usize> {
        let starts = std::iter::successors(Some(start), |&at| self.after_attribute(at));
        starts.take_while(|&at| self.after_attribute(at).is_some())
    }

    pub fn after_attributes(&self, start: usize) -> usize {
        self.attributes(start).last().and_then(|last| self.after_attribute(last)).unwrap_or(start)
    }

    /// What stands between the brackets of the attribute at `at`. Empty for a doc comment.
    pub fn attribute_content(&self, at: usize) -> Range<usize> {
        match self.text(at) {
            "#" => self.inside(if self.is_inner_attribute(at) { at + 2 } else { at + 1 }),
            _ => at..at,
        }
    }
}

impl Token {
    /// The user's comments are printed too, but never between a node and its id.
    fn note_comment(&mut self, comment: &str) {
        let Some(content) = comment.strip_prefix("/*").and_then(|rest| rest.strip_suffix("*/")) else { return };
        let mut words = content.split_ascii_whitespace();
        match (words.next(), words.next()) {
            (Some("pat"), Some(id)) => self.ends_pattern |= id.parse::<u32>().is_ok(),
            (Some("block"), Some(id)) => self.block_id = self.block_id.or(id.parse().ok()),
            (Some(id), None) => self.id = self.id.or(id.parse().ok()),
            _ => {}
        }
    }
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}' | '\u{feff}')
}

fn is_in_word(c: char) -> bool {
    c == '_' || c.is_ascii_alphanumeric() || !(c.is_ascii() || is_space(c))
}

fn is_shebang(text: &str) -> bool {
    text.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('['))
}

/// The class and the length of the token that starts `text`. A plain comment has no class.
fn next(text: &str) -> Option<(Option<Class>, usize)> {
    let (class, length) = match text.as_bytes() {
        [b'/', b'/', b'/', b'/', ..] => return Some((None, line(text))),
        [b'/', b'/', b'/' | b'!', ..] => (Class::DocComment, line(text)),
        [b'/', b'/', ..] => return Some((None, line(text))),
        [b'/', b'*', b'*', b'*' | b'/', ..] => return Some((None, block_comment(text)?)),
        [b'/', b'*', b'*' | b'!', ..] => (Class::DocComment, block_comment(text)?),
        [b'/', b'*', ..] => return Some((None, block_comment(text)?)),
        [b'(' | b'[' | b'{', ..] => (Class::Open, 1),
        [b')' | b']' | b'}', ..] => (Class::Close, 1),
        [b':', b':', ..] | [b'-' | b'=', b'>', ..] => (Class::Punctuation, 2),
        [b'"', ..] => (Class::Literal, quoted(text)?),
        [b'\'', ..] => match word(&text[1..]) {
            length if length > 0 && !text[1 + length..].starts_with('\'') => (Class::Lifetime, 1 + length),
            _ => (Class::Literal, quoted(text)?),
        },
        [b'0'..=b'9', ..] => (Class::Literal, word(text)),
        _ => match text.split_at(word(text)) {
            ("", _) => (Class::Punctuation, 1),
            (prefix @ ("r" | "br" | "cr"), rest) if rest.trim_start_matches('#').starts_with('"') => {
                (Class::Literal, prefix.len() + raw_string(rest)?)
            }
            ("b" | "c", rest) if rest.starts_with(['"', '\'']) => (Class::Literal, 1 + quoted(rest)?),
            (word, _) => (Class::Word, word.len()),
        },
    };
    Some((Some(class), length))
}

fn line(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

fn word(text: &str) -> usize {
    let name = text.strip_prefix("r#").filter(|name| name.starts_with(is_in_word)).unwrap_or(text);
    text.len() - name.trim_start_matches(is_in_word).len()
}

fn block_comment(text: &str) -> Option<usize> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        match text.as_bytes().get(at..at + 2)? {
            b"/*" => (at, depth) = (at + 2, depth + 1),
            b"*/" => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    Some(at)
}

/// Up to the partner of the quote that starts `text`.
fn quoted(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// `text` starts after the `r`.
fn raw_string(text: &str) -> Option<usize> {
    let (hashes, content) = text.split_once('"')?;
    Some(content.find(&format!("\"{hashes}"))? + 2 * (hashes.len() + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_in_literals_and_comments_do_not_count() {
        let text = r###"f('(', b'\'', '"', "\")", br##"a"#)"##, 'r#a, r#fn /* ( /* ) */ */ é) // ("###;
        let tokens = Tokens::new(text).unwrap();
        let parts: Vec<_> = tokens.split_at_commas(tokens.inside(1)).into_iter().map(|part| part.len()).collect();
        assert_eq!(parts, [1, 1, 1, 1, 1, 1, 2]);
        assert!(["(", ")", "\"a", "/* /* */", "r#\"a\""].iter().all(|cut| Tokens::new(cut).is_none()));
    }

    #[test]
    fn an_id_belongs_to_the_token_before_it() {
        let tokens = Tokens::new("(a /* pat 1 */, b) ({} /* block 3 */ /*\n2\n*/); /* 4 */ /* 5 */").unwrap();
        assert_eq!((tokens.expression(0), tokens.expression(5), tokens.id(9)), (None, Some(2), Some(4)));
        assert!(tokens.ends_pattern(1) && !tokens.ends_pattern(3));
    }
}
