//! A parser for what `{:#?}` prints, which is the syntax of `-Zunpretty=hir-tree`.
//!
//! ```text
//! node = [key ": "] atom ","
//!      | [key ": "] [name] ("(" | " {" | "[") node* (")" | "}" | "]") [","]
//! ```
//!
//! Each atom, opener and closer has a line to itself, so an atom (a span, say) may hold any text.

use serde::{Deserialize, Serialize};
use std::io::{self, BufRead};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Node {
    key: Box<str>,
    /// The whole of an atom, or the name before the bracket.
    pub head: Box<str>,
    pub children: Vec<Node>,
}

impl Node {
    pub fn is_span_field(&self) -> bool {
        self.key.ends_with("span") || &*self.key == "spans"
    }

    pub fn is(&self, head: &str) -> bool {
        &*self.head == head
    }

    pub fn field(&self, key: &str) -> Option<&Node> {
        self.children.iter().find(|child| &*child.key == key)
    }

    /// Follows keys and positions, as in `"kind.0.ty"`.
    pub fn at(&self, route: &str) -> Option<&Node> {
        route.split('.').try_fold(self, |node, step| match step.parse::<usize>() {
            Ok(position) => node.children.get(position),
            Err(_) => node.field(step),
        })
    }

    /// The elements of the list at `route`; none if it is missing.
    pub fn list(&self, route: &str) -> &[Node] {
        self.at(route).map_or(&[], |list| &list.children)
    }

    pub fn head_at(&self, route: &str) -> &str {
        self.at(route).map_or("", |node| &node.head)
    }

    /// The first child with this head. Compilers reorder positional fields, so this is sturdier than a position.
    pub fn child(&self, head: &str) -> Option<&Node> {
        self.children.iter().find(|child| child.is(head))
    }

    /// Every node with this head, at any depth.
    pub fn all(&self, head: &str) -> Vec<&Node> {
        let mut found = Vec::new();
        self.visit(&mut |node| {
            if node.is(head) {
                found.push(node);
            }
        });
        found
    }

    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Node)) {
        visitor(self);
        for child in self.children.iter() {
            child.visit(visitor);
        }
    }
}

/// Subtrees that we never look into. Bodies make up most of a dump.
const SKIPPED_KEYS: [&str; 3] = ["bodies", "opt_hash_including_bodies", "param_idents"];
const SKIPPED_HEAD: &str = "MacroDef";

pub struct Parser<R> {
    input: R,
    line: String,
}

impl<R: BufRead> Parser<R> {
    pub fn new(input: R) -> Parser<R> {
        Parser { input, line: String::new() }
    }

    /// The next node whose first line ends in `opener`. `on_line` sees each of its atoms without the key, and the
    /// whole of each line that is skipped.
    pub fn next(&mut self, opener: &str, on_line: &mut impl FnMut(&str)) -> io::Result<Option<Node>> {
        while self.advance()? {
            if self.line.trim_ascii_end().ends_with(opener) {
                return self.node(on_line).map(Some);
            }
        }
        Ok(None)
    }

    fn advance(&mut self) -> io::Result<bool> {
        self.line.clear();
        Ok(self.input.read_line(&mut self.line)? > 0)
    }

    fn indent(&self) -> usize {
        self.line.len() - self.line.trim_ascii_start().len()
    }

    /// Reads the node that starts on the current line.
    fn node(&mut self, on_line: &mut impl FnMut(&str)) -> io::Result<Node> {
        let indent = self.indent();
        let text = self.line.trim_ascii();
        let is_key = |key: &str| key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        let (key, value) = text.split_once(": ").filter(|(key, _)| is_key(key)).unwrap_or(("", text));
        let Some(name) = value.strip_suffix(['(', '{', '[']) else {
            on_line(value);
            return Ok(Node { key: key.into(), head: value.trim_end_matches(',').into(), children: Vec::new() });
        };
        let mut node = Node { key: key.into(), head: name.trim_end().into(), children: Vec::new() };
        let skipped = SKIPPED_KEYS.contains(&key) || node.is(SKIPPED_HEAD);
        loop {
            if !self.advance()? {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            let text = self.line.trim_ascii();
            if self.indent() == indent && text.starts_with([')', '}', ']']) {
                return Ok(node);
            } else if skipped {
                on_line(text);
            } else {
                let child = self.node(on_line)?;
                if &*child.key != "hir_id" {
                    node.children.push(child);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> io::Result<Option<Node>> {
        Parser::new(text.as_bytes()).next("Item {", &mut |_| {})
    }

    #[test]
    fn an_atom_may_hold_brackets_and_commas() {
        let node = parse("Item {\n    span: a (b), {c}.rs:1:1: 1:2 (#0),\n    kind: Tup(\n        [],\n    ),\n}\n");
        let node = node.unwrap().unwrap();
        assert_eq!(node.head_at("span"), "a (b), {c}.rs:1:1: 1:2 (#0)");
        assert_eq!(node.head_at("kind"), "Tup");
        assert!(node.list("kind.0").is_empty());
    }

    #[test]
    fn a_cut_dump_is_an_error() {
        assert!(parse("Item {\n    bodies: {\n        1: Body {\n").is_err());
    }
}
