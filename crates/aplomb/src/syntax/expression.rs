//! Widens the span of a check to the whole expression that fails. That of `line.find('=').unwrap()` is only `unwrap`.

use super::file::{File, Kind};
use std::ops::Range;

/// An expression may follow these, but they are no part of it.
const KEYWORDS: [&str; 10] = ["break", "else", "if", "in", "let", "match", "mut", "return", "while", "yield"];

impl File {
    /// With the receiver of a method, and its arguments.
    pub fn whole_expression(&self, Range { mut start, mut end }: Range<usize>) -> Range<usize> {
        if start == end {
            return start..end;
        }
        // The span of an index that is overloaded has only the brackets.
        if self.text_at(start) == "[" && start > 0 && self.can_end_operand(start - 1) {
            start = self.start_of_operand(start - 1);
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

    /// The pattern of the arm, or the heads of the `if`s, under which a token stands. They tell one `unreachable!()`
    /// from another.
    pub fn conditions(&self, index: usize) -> Vec<Range<usize>> {
        let own = self.head_before(index);
        if own.clone().any(|it| self.text_at(it) == "=" && self.text_at(it + 1) == ">") {
            return vec![own];
        }
        let mut heads = Vec::new();
        let mut block = self.tokens[index].parent.filter(|&open| self.text_at(open) == "{");
        while let Some(head) = block.map(|open| self.head_before(open)) {
            block = match head.start.checked_sub(1).map(|before| self.tokens[before].kind) {
                Some(Kind::Close(open)) if self.text_at(head.start) == "else" => Some(open),
                _ => None,
            };
            if !head.clone().any(|it| self.text_at(it) == "fn") {
                heads.insert(0, head);
            }
        }
        heads
    }

    /// What stands before a token in its statement or arm, back to the last braces.
    fn head_before(&self, end: usize) -> Range<usize> {
        let mut start = end;
        while let Some(token) = start.checked_sub(1).map(|before| &self.tokens[before]) {
            start = match token.kind {
                _ if matches!(&*token.text, ";" | "," | "}") => break,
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
            Kind::Word => self.is_name(index),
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
        let quoted = ends.and_then(|(first, last)| self.text.between(first.start, last.end));
        let code = quoted.as_ref().map_or("", |(lines, span)| &lines[span.clone()]);
        Vec::from_iter(code.split_whitespace()).join(" ").replace(" .", ".")
    }

    /// Without what a formatter may add or drop, attributes, messages, and the modules before a function or a type.
    pub fn significant(&self, range: Range<usize>) -> Vec<usize> {
        let mut kept = Vec::new();
        let mut index = range.start;
        while index < range.end {
            let [this, next, after] = [index, index + 1, index + 2].map(|index| self.text_at(index));
            index = match this {
                "{" | "}" | ";" => index + 1,
                "," if matches!(next, ")" | "]" | "}" | ">") || self.text_before(index, 1) == "}" => index + 1,
                "#" if next == "[" => self.end_of(index + 1),
                "expect" if next == "(" && after.starts_with('"') => {
                    kept.extend([index, index + 1]);
                    self.end_of(index + 1) - 1
                }
                "," if next.starts_with('"') && self.is_in_assertion(index) => {
                    self.tokens[index].parent.map_or(index + 1, |open| self.end_of(open) - 1)
                }
                _ if [next, after] == [":", ":"]
                    && is_module(this)
                    && !self.is_constant(index + 3)
                    && self.text_at(index + 3) != "<" =>
                {
                    index + 3
                }
                _ => {
                    kept.push(index);
                    index + 1
                }
            };
        }
        kept
    }

    /// Whether a token is in an `assert!`, or after the operands of an `assert_eq!`.
    fn is_in_assertion(&self, index: usize) -> bool {
        let Some(open) = self.tokens[index].parent.filter(|&open| self.text_before(open, 1) == "!") else {
            return false;
        };
        let commas = self.siblings(open + 1).filter(|&it| it < index && self.text_at(it) == ",").count();
        let name = self.text_before(open, 2).trim_start_matches("debug_");
        name == "assert" || (name.starts_with("assert_") && commas > 0)
    }

    /// Whether a path ends at a token, and is not called.
    fn is_constant(&self, index: usize) -> bool {
        index < self.tokens.len() && !self.is_called(index) && !matches!(self.text_at(index + 1), ":" | "!")
    }

    /// The names of the items and fields that it declares.
    pub fn declared_names(&self) -> impl Iterator<Item = &str> {
        let is_in_struct = |index: usize| {
            let head = self.tokens[index].parent.map_or(0..0, |open| self.head_before(open));
            head.into_iter().any(|it| self.text_at(it) == "struct")
        };
        let is_declared = move |&index: &usize| {
            matches!(self.text_before(index, 1), "fn" | "struct" | "enum" | "const" | "static" | "type" | "trait")
                || (self.text_at(index + 1) == ":" && self.text_at(index + 2) != ":" && is_in_struct(index))
        };
        (0..self.tokens.len()).filter(is_declared).map(|index| self.text_at(index))
    }

    /// Whether a name stands alone in the braces after a type's.
    pub fn is_shorthand(&self, index: usize) -> bool {
        let is_struct = |open| self.text_at(open) == "{" && self.text_before(open, 1).starts_with(char::is_uppercase);
        matches!(self.text_before(index, 1), "{" | ",")
            && matches!(self.text_at(index + 1), "}" | ",")
            && self.tokens[index].parent.is_some_and(is_struct)
    }

    /// Whether it is a word other than the keywords that may stand before an expression.
    pub fn is_name(&self, index: usize) -> bool {
        self.tokens[index].kind == Kind::Word && !KEYWORDS.contains(&self.text_at(index))
    }

    /// Whether it is the name of a function or a method that is called there.
    pub fn is_called(&self, index: usize) -> bool {
        let has_types = [":", ":", "<"] == [1, 2, 3].map(|distance| self.text_at(index + distance));
        self.is_name(index) && (self.text_at(index + 1) == "(" || has_types)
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
            let file = File::parse(format!("{before}{expression}.len();"));
            let index = file.tokens.iter().position(|token| token.text == "unwrap").unwrap();
            assert_eq!(file.source(&file.whole_expression(index..index + 1)), expression);
        }
    }

    #[test]
    fn a_panic_comes_with_its_conditions() {
        for (code, expected) in [
            ("a(); if f(x) > 3 { log(); todo }", &["if f(x) > 3"][..]),
            ("if a { 1 } else if b { 2 } else { todo }", &["if a", "else if b", "else"]),
            ("match x { 1 => 2, _ => todo }", &["_ =>"]),
            ("fn f() -> u8 { todo }", &[]),
        ] {
            let file = File::parse(code.to_owned());
            let index = file.tokens.iter().position(|token| token.text == "todo").unwrap();
            assert_eq!(Vec::from_iter(file.conditions(index).iter().map(|it| file.source(it))), expected);
        }
    }
}
