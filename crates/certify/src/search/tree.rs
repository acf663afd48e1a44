//! Symbolic memory, as in `lean/Checker/Tree.lean`.

use crate::language::{Path, path};
use aplomb_numeric::Linear;
use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use std::rc::Rc;

index_vec::define_index_type! {
    /// A symbol, or a part of one.
    pub struct Var = u32;
}

/// A sum over symbols.
pub type Term = Linear<Var>;

/// Numbers the paths into symbols.
#[derive(Default)]
pub struct Vars {
    paths: IndexVec<Var, (Option<Var>, Path)>,
    numbers: FxHashMap<(Option<Var>, u32), Var>,
}

impl Vars {
    fn intern(&mut self, parent: Option<Var>, last: u32) -> Var {
        *self.numbers.entry((parent, last)).or_insert_with(|| {
            let mut whole = parent.map_or(path(&[]), |parent| self.paths[parent].1.clone());
            whole.push(last);
            self.paths.push((parent, whole))
        })
    }

    pub fn symbol(&mut self, symbol: u32) -> Var {
        self.intern(None, symbol)
    }

    pub fn part(&mut self, whole: Var, selector: u32) -> Var {
        self.intern(Some(whole), selector)
    }

    pub fn path(&self, var: Var) -> &Path {
        &self.paths[var].1
    }

    pub fn symbol_of(&self, var: Var) -> u32 {
        self.path(var)[0]
    }

    /// The variable, then the one that it is a part of, and so on.
    pub fn ancestry(&self, var: Var) -> impl Iterator<Item = Var> {
        std::iter::successors(Some(var), |&var| self.paths[var].0)
    }

    pub fn spell(&self, term: &Term) -> Linear<Path> {
        term.rename(|&var| self.path(var).clone())
    }
}

/// Clones share their nodes.
#[derive(Clone, PartialEq, Eq)]
pub struct Tree(Rc<Node>);

#[derive(Clone, PartialEq, Eq)]
pub struct Node {
    /// What the other fields leave out is the same as in this.
    pub base: Var,
    pub number: Option<Term>,
    /// Sorted by selector.
    pub parts: Vec<(u32, Tree)>,
}

impl std::ops::Deref for Tree {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl From<Node> for Tree {
    fn from(node: Node) -> Tree {
        Tree(Rc::new(node))
    }
}

impl Tree {
    pub fn unknown(base: Var) -> Tree {
        Node { base, number: None, parts: Vec::new() }.into()
    }

    pub fn listed(&self, selector: u32) -> Option<&Tree> {
        self.parts.binary_search_by_key(&selector, |part| part.0).ok().map(|position| &self.parts[position].1)
    }

    /// Follows a path as far as parts are listed; gives the rest of it too.
    fn descend<'a>(&self, path: &'a [u32]) -> (&Tree, &'a [u32]) {
        match path.split_first().and_then(|(&first, rest)| Some((self.listed(first)?, rest))) {
            Some((part, rest)) => part.descend(rest),
            None => (self, path),
        }
    }

    pub fn under(&self, vars: &mut Vars, path: &[u32]) -> Tree {
        match self.descend(path) {
            (tree, []) => tree.clone(),
            (tree, rest) => Tree::unknown(rest.iter().fold(tree.base, |var, &selector| vars.part(var, selector))),
        }
    }

    pub fn read(&self, vars: &mut Vars, path: &[u32]) -> Term {
        let (tree, rest) = self.descend(path);
        match (&tree.number, rest) {
            (Some(number), []) => number.clone(),
            _ => Term::atom(rest.iter().fold(tree.base, |var, &selector| vars.part(var, selector))),
        }
    }

    fn open(&mut self, vars: &mut Vars, path: &[u32]) -> &mut Tree {
        let Some((&first, rest)) = path.split_first() else { return self };
        let node = Rc::make_mut(&mut self.0);
        let position = node.parts.binary_search_by_key(&first, |part| part.0).unwrap_or_else(|position| {
            node.parts.insert(position, (first, Tree::unknown(vars.part(node.base, first))));
            position
        });
        node.parts[position].1.open(vars, rest)
    }

    pub fn put(&mut self, vars: &mut Vars, path: &[u32], value: Tree) {
        *self.open(vars, path) = value;
    }

    pub fn set(&mut self, vars: &mut Vars, path: &[u32], value: Term) {
        Rc::make_mut(&mut self.open(vars, path).0).number = Some(value);
    }

    pub fn for_each_node(&self, visit: &mut impl FnMut(&Node)) {
        visit(self);
        for (_, part) in &self.parts {
            part.for_each_node(visit);
        }
    }
}
