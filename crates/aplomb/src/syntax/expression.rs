//! Widens the span of a check to the whole expression that fails. That of `line.find('=').unwrap()` is only `unwrap`.

use super::{File, Kind};
use crate::sources::lines_between;
use std::ops::Range;

/// An expression may follow these, but they are no part of it.
const KEYWORDS: [&str; 10] = ["break", "else", "if", "in", "let", "match", "mut", "return", "while", "yield"];

impl File {
    /// With the receiver of a method, and its arguments.
    pub fn whole_expression(&self, Range { mut start, mut end }: Range<usize>) -> Range<usize> {
        if start == end {
            return start..end;
        }
        while self.text_before(start, 1) == "." && self.text_before(start, 2) != "." && start >= 2 {
            start = self.start_of_operand(start - 2);
        }
        if self.tokens[end - 1].kind == Kind::Word {
            let has_types = [":", ":", "<"] == [end, end + 1, end + 2].map(|index| self.text_at(index));
            let arguments = self.siblings(end).find(|&index| !has_types || self.text_at(index) == "(");
            if let Some(arguments) = arguments.filter(|&index| self.text_at(index) == "(") {
                end = self.end_of(arguments);
            }
        }
        start..end
    }

    /// With the condition or the arm under which it stands, since one `unreachable!()` is like another.
    pub fn with_condition(&self, Range { mut start, end }: Range<usize>) -> Range<usize> {
        if self.text_before(start, 1) == "{" {
            start -= 1;
        }
        while let Some(token) = start.checked_sub(1).map(|before| &self.tokens[before]) {
            start = match token.kind {
                _ if matches!(&*token.text, ";" | "," | "}") => break,
                Kind::Word if token.text == "fn" => return self.tokens[end - 1].parent.map_or(start, |it| it + 1)..end,
                Kind::Open(_) => break,
                Kind::Close(open) => open,
                _ => start - 1,
            };
        }
        start..end
    }

    /// Where the name, call, index or literal starts that ends at `last`.
    fn start_of_operand(&self, mut last: usize) -> usize {
        loop {
            let token = &self.tokens[last];
            let first = match token.kind {
                Kind::Close(open) => open,
                _ if token.text == ">" => self.opening_angle(last),
                _ => last,
            };
            let follows_path = [self.text_before(first, 2), self.text_before(first, 1)] == [":", ":"];
            let distance = match token.kind {
                _ if follows_path => 3,
                Kind::Close(_) if self.text_before(first, 1) == "!" => 2,
                Kind::Close(_) if token.text != "}" => 1,
                _ if token.text == "?" => 1,
                _ => return first,
            };
            match first.checked_sub(distance).filter(|&before| self.can_end_operand(before)) {
                Some(before) => last = before,
                None => return first,
            }
        }
    }

    fn can_end_operand(&self, index: usize) -> bool {
        let token = &self.tokens[index];
        match token.kind {
            Kind::Word => !KEYWORDS.contains(&&*token.text),
            Kind::Literal => true,
            Kind::Close(_) => token.text != "}",
            Kind::Open(_) => false,
            Kind::Mark => token.text == "?" || (token.text == ">" && self.opening_angle(index) != index),
        }
    }

    /// The `<` of the `::<..>` that ends at `close`, or else `close`.
    fn opening_angle(&self, close: usize) -> usize {
        let (parent, mut depth) = (self.tokens[close].parent, 0);
        let before = (parent.map_or(0, |it| it + 1)..=close).rev().filter(|&it| self.tokens[it].parent == parent);
        for index in before {
            match self.text_at(index) {
                ">" if self.text_before(index, 1) != "-" => depth += 1,
                "<" if depth == 1 => return if self.text_before(index, 1) == ":" { index } else { close },
                "<" => depth -= 1,
                ";" | "{" | "." => break,
                _ => {}
            }
        }
        close
    }

    /// As it is written, on one line.
    pub fn source(&self, range: &Range<usize>) -> String {
        let tokens = &self.tokens[range.clone()];
        let ends = tokens.first().zip(tokens.last());
        let quoted = ends.and_then(|(first, last)| lines_between(&self.text, first.start, last.end));
        let code = quoted.as_ref().map_or("", |(lines, span)| &lines[span.clone()]);
        Vec::from_iter(code.split_whitespace()).join(" ").replace(" .", ".")
    }

    /// Without what a formatter may add or drop, documentation, and the modules before a name.
    pub fn significant(&self, range: Range<usize>) -> Vec<usize> {
        let mut kept = Vec::new();
        let mut index = range.start;
        while index < range.end {
            let [this, next, after] = [index, index + 1, index + 2].map(|index| self.text_at(index));
            index = match this {
                "{" | "}" | ";" => index + 1,
                "," if matches!(next, ")" | "]" | "}" | ">") || self.text_before(index, 1) == "}" => index + 1,
                "#" if next == "[" && after == "doc" => self.end_of(index + 1),
                _ if [next, after] == [":", ":"] && self.text_at(index + 3) != "<" && is_module(this) => index + 3,
                _ => {
                    kept.push(index);
                    index + 1
                }
            };
        }
        kept
    }

    /// Whether it is the name of a function or a method that is called there.
    pub fn is_called(&self, index: usize) -> bool {
        let token = &self.tokens[index];
        let has_types = [":", ":", "<"] == [1, 2, 3].map(|distance| self.text_at(index + distance));
        token.kind == Kind::Word && !KEYWORDS.contains(&&*token.text) && (self.text_at(index + 1) == "(" || has_types)
    }
}

/// By its spelling: a type's name is capitalised, or is one such as `u8`, `str` or `char`.
fn is_module(name: &str) -> bool {
    let is_primitive = aplomb_ir::IntTy::from_name(name).is_some() || matches!(name, "f32" | "f64" | "str" | "char");
    name.starts_with(char::is_lowercase) && !is_primitive
}

#[cfg(test)]
mod tests {
    use super::*;

    fn around(code: &str, word: &str, widen: fn(&File, Range<usize>) -> Range<usize>) -> String {
        let file = File::parse(code.to_owned());
        let index = file.tokens.iter().position(|token| token.text == word).unwrap();
        file.source(&widen(&file, index..index + 1))
    }

    #[test]
    fn a_method_comes_with_its_receiver() {
        for (before, expression) in [
            ("let n = 1 + ", "line[..at].parse::<Vec<u8>>().unwrap()"),
            ("return ", "(a, b).0.get(0)?.unwrap()"),
            ("if a > ", "(b).unwrap()"),
            ("0..", "Foo::<u8>::new(1).unwrap()"),
            ("{ f() } ", "vec![1].pop().unwrap()"),
            ("-", "\"1\".unwrap::<u8>(2)"),
        ] {
            assert_eq!(around(&format!("{before}{expression}.len();"), "unwrap", File::whole_expression), expression);
        }
    }

    #[test]
    fn a_panic_comes_with_its_condition() {
        assert_eq!(around("a(); if f(x) > 3 { todo }", "todo", File::with_condition), "if f(x) > 3 { todo");
        assert_eq!(around("match x { 1 => 2, _ => todo }", "todo", File::with_condition), "_ => todo");
        assert_eq!(around("fn f() -> u8 { todo }", "todo", File::with_condition), "todo");
    }
}
