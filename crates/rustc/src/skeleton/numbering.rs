//! Gives the definitions of a skeleton the paths that they have in the crate.
//!
//! rustc tells apart the namesakes under one parent by a number: `{impl#7}`, `_#3`, `{closure#1}`. It hands these out
//! as it expands macros, and so it does the ids of the expanded code. A definition's number is therefore its rank
//! among its namesakes, by id:
//!
//! ```text
//! impl T for A {} /* 116 */        from a macro: `{impl#1}`
//! impl T for B {} /* 9 */          `{impl#0}`
//! ```

use super::{OURS, Outcome, Unfaithful};
use crate::expanded::Kind;
use crate::hir::{self, DefId, Node, Owner};
use crate::source::SourceSpan;
use rustc_hash::{FxHashMap, FxHashSet};

/// Definitions with one parent and one such name are numbered together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Name<'a> {
    Type(&'a str),
    Value(&'a str),
    Macro(&'a str),
    Impl,
    ExternBlock,
    Import,
    Closure,
    Constant,
}

impl<'a> Name<'a> {
    pub fn of_item(kind: Kind, name: &'a str) -> Name<'a> {
        match kind {
            Kind::Function | Kind::Constant | Kind::Static => Name::Value(name),
            Kind::Macro => Name::Macro(name),
            Kind::Impl => Name::Impl,
            Kind::ExternBlock => Name::ExternBlock,
            Kind::Import => Name::Import,
            _ => Name::Type(name),
        }
    }
}

struct Definition<'a> {
    parent: usize,
    name: Name<'a>,
    id: u32,
    /// No body prints the number of an import, and that of a constant in a declaration is right as it is.
    keeps_number: bool,
    /// Whether the writer has got to its body.
    is_in_body: bool,
    /// The ids of the constants in its declaration, in the order in which the skeleton defines them.
    constants: Vec<u32>,
    /// Where the next of them goes.
    next_constant: usize,
    /// The tokens of the first of them.
    first_constant: Option<Vec<&'a str>>,
    /// The id of the last that differs from the first, so that their order matters.
    varied_constant: Option<u32>,
    /// The id of a function's block.
    block: Option<u32>,
}

#[derive(Clone, Copy)]
struct Rank {
    in_text: u32,
    by_id: u32,
}

/// In the order of the text, the crate's root first.
pub(super) struct Definitions<'a> {
    list: Vec<Definition<'a>>,
    /// The one that is being written.
    current: usize,
    /// The item on each line of the skeleton, from the second.
    items: Vec<usize>,
}

impl<'a> Definitions<'a> {
    pub fn new() -> Definitions<'a> {
        let mut definitions = Definitions { list: Vec::new(), current: 0, items: Vec::new() };
        definitions.enter(Name::Type(""), 0, true);
        definitions
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    fn enter(&mut self, name: Name<'a>, id: u32, keeps_number: bool) {
        let parent = std::mem::replace(&mut self.current, self.list.len());
        self.list.push(Definition {
            parent,
            name,
            id,
            keeps_number,
            is_in_body: false,
            constants: Vec::new(),
            next_constant: 0,
            first_constant: None,
            varied_constant: None,
            block: None,
        });
    }

    /// It must start a new line.
    pub fn enter_item(&mut self, name: Name<'a>, id: u32) {
        self.items.push(self.list.len());
        self.enter(name, id, name == Name::Import);
    }

    /// A constant has the id of its expression. If that is out of order, a macro made it. But we cannot tell `[u8; n!()]`,
    /// whose constant is numbered at once, from an `array!()`, whose constant is numbered later.
    pub fn enter_unnamed(&mut self, name: Name<'a>, id: u32) -> Outcome {
        let parent = &mut self.list[self.current];
        let is_in_declaration = name == Name::Constant && !parent.is_in_body;
        if name == Name::Constant {
            let at = if is_in_declaration { parent.next_constant } else { parent.constants.len() };
            let (before, after) = parent.constants.split_at(at);
            if before.last().is_some_and(|&last| last > id) || after.first().is_some_and(|&next| next < id) {
                return Err(Unfaithful("a macro makes one of several constants in a declaration".to_owned()));
            }
        }
        if is_in_declaration {
            parent.constants.insert(parent.next_constant, id);
            parent.next_constant += 1;
        }
        self.enter(name, id, is_in_declaration);
        Ok(())
    }

    /// Goes before the constant is entered.
    pub fn note_constant(&mut self, tokens: Vec<&'a str>, id: u32) {
        let parent = &mut self.list[self.current];
        match &parent.first_constant {
            _ if parent.is_in_body => {}
            Some(first) if *first != tokens => parent.varied_constant = parent.varied_constant.max(Some(id)),
            Some(_) => {}
            None => parent.first_constant = Some(tokens),
        }
    }

    pub fn note_block(&mut self, id: Option<u32>) {
        self.list[self.current].block = id;
    }

    /// Ids that are in order prove nothing if a macro made both constants. So where their order matters, they
    /// must have got their ids with their declaration. Only a function's block shows that: a macro may make any other part.
    pub fn confirm_constants(&self) -> Outcome {
        let mut constant_counts: FxHashMap<usize, usize> = FxHashMap::default();
        for constant in self.list.iter().filter(|it| it.name == Name::Constant) {
            *constant_counts.entry(constant.parent).or_default() += 1;
        }
        for &item in &self.items {
            let mut around = self.ancestors(item).map(|at| &self.list[at]);
            let has_siblings = |it: &Definition| constant_counts.get(&it.parent).is_some_and(|&count| count > 1);
            if self.list[item].name == Name::Impl && around.any(|it| it.name == Name::Constant && has_siblings(it)) {
                return Err(Unfaithful("an impl stands in one of several constants".to_owned()));
            }
        }
        for definition in &self.list {
            let Some(constant) = definition.varied_constant else { continue };
            if definition.block.is_none_or(|block| constant > block) {
                return Err(Unfaithful("a macro may make one of several constants in a declaration".to_owned()));
            }
        }
        Ok(())
    }

    /// Itself first, and without the root.
    fn ancestors(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&inner| Some(self.list[inner].parent)).take_while(|&outer| outer != 0)
    }

    pub fn is_at_root(&self) -> bool {
        self.current == 0
    }

    pub fn restart_constants(&mut self) {
        self.list[self.current].constants.clear();
        self.list[self.current].first_constant = None;
        self.list[self.current].next_constant = 0;
    }

    /// rustc takes it with the generics, before the rest of the declaration.
    pub fn start_where_clause(&mut self) {
        self.list[self.current].next_constant = 0;
    }

    pub fn start_body(&mut self) {
        self.list[self.current].is_in_body = true;
    }

    pub fn leave(&mut self) {
        self.current = self.list[self.current].parent;
    }

    /// The rank of each definition among its namesakes, if they come in this order.
    fn ranks(&self, order: &[usize]) -> Vec<u32> {
        let (mut ranks, mut counts) = (vec![0; self.list.len()], FxHashMap::default());
        for &at in order {
            let count = counts.entry((self.list[at].parent, self.list[at].name)).or_insert(0);
            ranks[at] = *count;
            *count += 1;
        }
        ranks
    }

    /// Renumbers the owners, which are sorted by index, and drops those that we added.
    pub fn restore(&self, mut owners: Vec<Owner>) -> Outcome<Vec<Owner>> {
        let mut order = Vec::from_iter(0..self.list.len());
        let in_text = self.ranks(&order);
        order.sort_by_key(|&at| self.list[at].id);
        let ranks =
            Vec::from_iter(in_text.into_iter().zip(self.ranks(&order)).map(|(in_text, by_id)| Rank { in_text, by_id }));
        let (mut paths, mut found) = (FxHashMap::default(), FxHashSet::default());
        for owner in owners.iter().skip(1) {
            let Some(&item) = line_of(owner)?.checked_sub(2).and_then(|line| self.items.get(line)) else { continue };
            let path = self.path_in_crate(item, &owner.path, &ranks)?;
            if paths.insert(owner.path.clone(), path.clone()).is_some_and(|other| other != path) {
                return Err(Unfaithful(format!("two items have the path `{}`", owner.path)));
            }
            found.insert(item);
        }
        if found.len() != self.items.len() {
            return Err(Unfaithful("rustc did not print each of its items".to_owned()));
        }
        owners.retain(|owner| owner.index == 0 || paths.contains_key(&owner.path));
        // What we added comes first, and so has the smallest indices.
        let first_own = owners.get(1).map_or(u32::MAX, |owner| owner.index);
        let is_added = |index: u32| (1..first_own).contains(&index);
        for owner in &mut owners {
            owner.path = paths.get(&owner.path).cloned().unwrap_or_default();
            owner.local_mentions.retain(|&index| !is_added(index));
            restore_node(&mut owner.node, &paths, &is_added);
        }
        Ok(owners)
    }

    /// `path` is that of `item` in the skeleton. Its segments are the definitions around it, and fields or variants.
    fn path_in_crate(&self, item: usize, path: &str, ranks: &[Rank]) -> Outcome<String> {
        let (mut segments, mut at) = (Vec::new(), item);
        for segment in path.rsplit("::") {
            let definition = &self.list[at];
            let Some(renumbered) = definition.name.numbered(segment, ranks[at]).filter(|_| at != 0) else {
                segments.push(segment.to_owned());
                continue;
            };
            segments.push(if definition.keeps_number { segment.to_owned() } else { renumbered });
            at = definition.parent;
        }
        if at != 0 {
            return Err(Unfaithful(format!("`{path}` is not where it was written")));
        }
        segments.reverse();
        Ok(segments.join("::"))
    }
}

impl Name<'_> {
    /// `segment` with another number, if it has this name.
    fn numbered(self, segment: &str, rank: Rank) -> Option<String> {
        let word = match self {
            Name::Type(name) | Name::Value(name) | Name::Macro(name) => {
                let segment = segment.trim_start_matches(OURS);
                let raw = if segment.starts_with("r#") { "r#" } else { "" };
                // Generic parameters come first, and count too: `impl<const MAX: u8> A<MAX> { const MAX: u8 = MAX; }`.
                let printed =
                    segment[raw.len()..].split_once('#').map_or(Some(0), |(_, number)| number.parse().ok())?;
                let number = rank.by_id.checked_add(u32::saturating_sub(printed, rank.in_text))?;
                let suffix = if number == 0 { String::new() } else { format!("#{number}") };
                return (hir::plain_name(segment) == name).then(|| format!("{raw}{name}{suffix}"));
            }
            Name::Impl => "{impl#",
            Name::ExternBlock => "{extern#",
            Name::Import => "{use#",
            Name::Closure => "{closure#",
            Name::Constant => "{constant#",
        };
        segment.starts_with(word).then(|| format!("{word}{}}}", rank.by_id))
    }
}

fn line_of(owner: &Owner) -> Outcome<usize> {
    let span = SourceSpan::parse(owner.node.head_at("span"));
    span.map(|span| span.start.line as usize).ok_or_else(|| Unfaithful(format!("`{}` has no span", owner.path)))
}

/// `paths` has the true path of each owner, by its path in the skeleton. Spans go, as they lie in the skeleton.
fn restore_node(node: &mut Node, paths: &FxHashMap<String, String>, is_added: &impl Fn(u32) -> bool) {
    if let Some(id) = DefId::parse(&node.head).filter(|id| id.is_local) {
        let mut owner = id.path;
        while !owner.is_empty() && !paths.contains_key(owner) {
            owner = hir::parent_path(owner);
        }
        if let Some(path) = paths.get(owner).filter(|path| *path != owner) {
            node.head = node.head.replacen(&format!("]::{owner}"), &format!("]::{path}"), 1).into();
        }
    }
    if node.head.ends_with(" (#0)") {
        node.head = Box::default();
    }
    let is_ours = |child: &Node| child.is("ItemId") && child.def_id("owner_id").is_some_and(|id| is_added(id.index));
    node.children.retain(|child| !is_ours(child) && !child.is_span_field());
    for child in &mut node.children {
        restore_node(child, paths, is_added);
    }
}
