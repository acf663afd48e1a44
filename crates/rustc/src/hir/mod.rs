//! Reads the declarations that `-Zunpretty=hir-tree` prints.

mod tree;

use crate::link::Defined;
use aplomb_ir::Deadline;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::io::{self, BufReader};
use std::path::Path;
pub use tree::Node;

/// Newer compilers list these, each after its id. Older ones nest them in the crate.
const OWNER: &str = "OwnerNodes {";

/// The `c1f1` of `core[c1f1]`: part of a hash, which tells apart two crates of one name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Mark(u16);

/// A definition of another crate that some code names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Mention {
    pub krate: String,
    pub mark: Mark,
    pub path: String,
}

impl From<DefId<'_>> for Mention {
    fn from(id: DefId) -> Mention {
        Mention { krate: id.krate.to_owned(), mark: id.mark, path: id.path.to_owned() }
    }
}

/// `DefId(2:4087 ~ core[c1f1]::ops::Range)`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DefId<'a> {
    pub is_local: bool,
    /// Unique within its crate.
    pub index: u32,
    pub krate: &'a str,
    pub mark: Mark,
    /// From the crate's root, which itself has the empty path. Modules and functions can share a path.
    pub path: &'a str,
}

impl<'a> DefId<'a> {
    /// Reads the one at the start of `text`, which ends at the last parenthesis.
    pub fn parse(text: &'a str) -> Option<DefId<'a>> {
        let (inside, _) = text.strip_prefix("DefId(")?.rsplit_once(')')?;
        let (numbers, name) = inside.split_once(" ~ ")?;
        let (crate_number, index) = numbers.split_once(':')?;
        let (krate, rest) = name.split_once('[')?;
        let (mark, path) = rest.split_once(']')?;
        let (mark, path) = (Mark(u16::from_str_radix(mark, 16).ok()?), path.trim_start_matches("::"));
        Some(DefId { is_local: crate_number == "0", index: index.parse().ok()?, krate, mark, path })
    }

    pub fn name(self) -> &'a str {
        last_segment(self.path)
    }
}

pub fn last_segment(path: &str) -> &str {
    path.rsplit_once("::").map_or(path, |(_, last)| last)
}

/// The last segment, without the `#1` that tells namesakes apart.
pub fn plain_name(path: &str) -> &str {
    let name = last_segment(path).trim_start_matches("r#");
    name.split_once('#').map_or(name, |(name, _)| name)
}

pub fn parent_path(path: &str) -> &str {
    path.rsplit_once("::").map_or("", |(parent, _)| parent)
}

impl Node {
    pub fn def_id(&self, route: &str) -> Option<DefId<'_>> {
        DefId::parse(&self.at(route)?.head)
    }

    /// An identifier, without its hygiene mark.
    pub fn ident(&self) -> &str {
        let name = self.head.rsplit_once('#').map_or(&*self.head, |(name, _)| name);
        name.trim_start_matches("r#")
    }
}

/// A module, item, or member of a trait, impl or `extern` block.
#[derive(Debug, Serialize, Deserialize)]
pub struct Owner {
    pub index: u32,
    pub path: String,
    /// `Item`, `TraitItem`, `ImplItem`, `ForeignItem`, or the crate's `Mod`.
    pub node: Node,
    /// The local definitions that it names, in its body too.
    pub local_mentions: FxHashSet<u32>,
    /// The other definitions that it names.
    pub foreign_mentions: FxHashSet<Mention>,
    /// The functions, constants and statics of other crates that its bodies name, but for members of traits and impls.
    pub foreign_values: BTreeSet<Defined>,
    /// The items that are declared in its bodies.
    pub nested: Vec<u32>,
    pub has_unsafe_block: bool,
}

impl Owner {
    /// The node that says what it is: `Struct(..)`, `Fn { .. }`, and so on.
    pub fn kind(&self) -> &Node {
        self.node.field("kind").unwrap_or(&self.node)
    }

    pub fn generics(&self) -> Option<&Node> {
        let kind = self.kind();
        self.node.field("generics").or_else(|| kind.child("Generics")).or_else(|| kind.at("0.generics"))
    }

    /// The owners directly inside a module, trait, impl or `extern` block.
    pub fn members(&self) -> Vec<u32> {
        let mut members = Vec::new();
        self.kind().visit(&mut |node| {
            if node.head.ends_with("ItemId") {
                members.extend(node.def_id("owner_id").map(|id| id.index));
            }
        });
        members
    }

    /// The name that a `use` brings in, or `*`. A `use` with braces is an owner for each name, and one without any.
    pub fn imported_name(&self) -> Option<&str> {
        match self.kind().head_at("1") {
            "Glob" => Some("*"),
            "Single" => self.kind().at("1.0").or(self.node.field("ident")).map(Node::ident),
            _ => None,
        }
    }

    /// The `Def(kind, id)` nodes of what a `use` names, one for each namespace.
    pub fn imported(&self) -> Vec<&Node> {
        self.kind().at("0.res").map_or(Vec::new(), |resolutions| resolutions.all("Def"))
    }
}

/// Every owner of the dump, the crate's root first. Past the deadline the error is `TimedOut`.
pub fn read(file: &Path, deadline: Deadline) -> io::Result<Vec<Owner>> {
    let mut parser = parser(file)?;
    let mut owners = Vec::new();
    loop {
        if deadline.has_passed() {
            return Err(io::ErrorKind::TimedOut.into());
        }
        let (mut local_mentions, mut foreign_mentions) = (FxHashSet::default(), FxHashSet::default());
        let (mut nested, mut has_unsafe_block) = (Vec::new(), false);
        let (mut foreign_values, mut follows_def, mut is_value) = (BTreeSet::new(), false, false);
        let mut note_mention = |line: &str| {
            // As in `UnsafeBlock(UserProvided)`. The compiler's own blocks are `CompilerGenerated`.
            has_unsafe_block |= line == "UserProvided,";
            // A resolution is `Def(`, a kind that may take several lines, and a `DefId`.
            is_value |= follows_def && matches!(line, "Fn," | "Const," | "Const {" | "Static {");
            follows_def = line.ends_with("Def(");
            if let Some(id) = line.strip_prefix("owner_id: ").and_then(DefId::parse) {
                nested.push(id.index);
            } else if let Some(id) = DefId::parse(line) {
                if id.is_local {
                    local_mentions.insert(id.index);
                } else {
                    foreign_mentions.insert(id.into());
                    if is_value {
                        foreign_values.insert(id.into());
                    }
                }
                is_value = false;
            }
        };
        let Some(entry) = parser.next(OWNER, &mut note_mention)? else { break };
        let node = take_owner_node(entry).ok_or_else(|| malformed("an owner without a node"))?;
        let (index, path) = match node.def_id("owner_id") {
            Some(id) => (id.index, id.path.to_owned()),
            None if node.is("Mod") => (0, String::new()),
            None => return Err(malformed(&node.head)),
        };
        owners.push(Owner {
            index,
            path,
            node,
            local_mentions,
            foreign_mentions,
            foreign_values,
            nested,
            has_unsafe_block,
        });
    }
    owners.sort_by_key(|owner| owner.index);
    if owners.first().is_some_and(|root| root.path.is_empty()) { Ok(owners) } else { Err(malformed("no crate root")) }
}

fn parser(file: &Path) -> io::Result<tree::Parser<impl io::BufRead>> {
    Ok(tree::Parser::new(BufReader::with_capacity(1 << 16, std::fs::File::open(file)?)))
}

/// `OwnerNodes { node: ParentedNode { parent, node: Item(X) }, .. }` gives `X`.
fn take_owner_node(entry: Node) -> Option<Node> {
    entry.children.into_iter().next()?.children.pop()?.children.pop()
}

fn malformed(what: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("not a declaration: {what}"))
}
