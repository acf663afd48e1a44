//! The lexical layer of the MIR parser: a position in one line of the dump.

use super::syntax::Path;
use crate::Unreadable;

pub type Parsed<T> = Result<T, Unreadable>;

/// Rewrites each path as soon as it is parsed.
pub type Respell<'a> = &'a dyn Fn(&mut Path) -> Parsed<()>;

/// Types nest no deeper in real code, and our stack is finite.
const MAX_DEPTH: u32 = 200;

pub struct Cursor<'a> {
    pub rest: &'a str,
    /// The names of the `impl Trait` parameters in scope, which are printed as they were written.
    pub anonymous_params: &'a [&'a str],
    pub respell: Respell<'a>,
    depth: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(rest: &'a str, anonymous_params: &'a [&'a str], respell: Respell<'a>) -> Cursor<'a> {
        Cursor { rest, anonymous_params, respell, depth: 0 }
    }

    pub fn fail<T>(&self, expected: &str) -> Parsed<T> {
        let found: String = self.rest.split("  ").next().unwrap_or_default().chars().take(40).collect();
        Err(Unreadable(format!("MIR has `{found}` where {expected} should be")))
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(Unreadable(format!("a type or place nests deeper than {MAX_DEPTH}")));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub fn at(&self, text: &str) -> bool {
        self.rest.starts_with(text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.fail(&format!("`{text}`")) }
    }

    pub fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !test(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// The text before `end`, which is consumed too.
    pub fn until(&mut self, end: &str) -> Parsed<&'a str> {
        let Some((taken, rest)) = self.rest.split_once(end) else { return self.fail(&format!("`{end}`")) };
        self.rest = rest;
        Ok(taken)
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        self.take_while(|c| c.is_ascii_digit()).parse().or_else(|_| self.fail("a number"))
    }

    /// `_3` or `bb7`.
    pub fn numbered(&mut self, prefix: &str) -> Parsed<u32> {
        self.expect(prefix)?;
        self.number()
    }

    /// An identifier, with its disambiguator if it has one.
    pub fn name(&mut self) -> Parsed<&'a str> {
        // `r#1` is the second item named `r`.
        if self.rest.strip_prefix("r#").is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit())) {
            self.eat("r#");
        }
        match self.take_while(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '#') || !c.is_ascii()) {
            "" => self.fail("a name"),
            name => Ok(name),
        }
    }

    /// Takes a `(..)` group, whatever it holds.
    pub fn parenthesised(&mut self) -> Parsed<&'a str> {
        let mut depth = 0;
        let end = self.rest.find(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0
        });
        let Some(end) = end.filter(|_| self.at("(")) else { return self.fail("a pair of parentheses") };
        let (group, rest) = self.rest.split_at(end + 1);
        self.rest = rest;
        Ok(group)
    }

    /// Items separated by `, `, up to and including `close`.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !(self.eat(", ") || self.eat(",") || self.at(close)) {
                return self.fail(&format!("`,` or `{close}`"));
            }
        }
        Ok(items)
    }
}
