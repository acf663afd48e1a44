//! Writes a crate's *skeleton*: its declarations, with bodies that only name what the real ones name.
//!
//! `-Zunpretty=hir-tree` takes time cubic in the depth of an expression, and most of what it prints is bodies. But it
//! needs no types, only names that resolve. So we give it the expanded code with each body made flat:
//!
//! ```text
//! impl_for!(A);                                  impl T for A { fn f() {} }
//! impl T for B {                                 impl T for B {
//!     fn f() {                                       fn f() {
//!         use std::cmp::max;                             use std::cmp::max;
//!         let n: u8 = if g() { max(1, 2) } ..            let _: (u8,); [g, max, n];
//!     }                                              }
//! }                                              }
//! ```
//!
//! `items` copies the declarations, `bodies` flattens the code, and `crates` says where `$crate` leads. rustc numbers
//! definitions in the order of expansion, so the impl for `A` is `{impl#1}` on the left and `{impl#0}` on the right.
//! `numbering` undoes that, and `confirm` holds the result against the real bodies.
//!
//! Wherever the skeleton might mean something else than the crate, the answer is [`Unfaithful`].

mod bodies;
mod confirm;
mod crates;
mod items;
mod numbering;

use crate::expanded::{Item, Kind, Tokens};
use crate::hir::Owner;
pub use confirm::confirm;
use crates::Crates;
pub use crates::Surroundings;
use numbering::Definitions;
use std::collections::BTreeSet;
use std::ops::Range;

/// Starts each name that we add.
const OURS: &str = "__aplomb_";

/// What std's macros may write in a declaration, though their user may not.
const FEATURES: &str = "#![feature(never_type)]";

/// The functions and variants in std's prelude.
const PRELUDE_VALUES: [&str; 9] =
    ["Some", "None", "Ok", "Err", "drop", "size_of", "size_of_val", "align_of", "align_of_val"];

/// Why no skeleton can stand for the crate.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unfaithful(pub String);

type Outcome<T = ()> = Result<T, Unfaithful>;

pub struct Skeleton<'a> {
    /// The first line holds what we add, and each further one starts an item of the crate.
    pub source: String,
    /// What rustc needs beyond the crate's own flags.
    pub flags: Vec<String>,
    definitions: Definitions<'a>,
}

struct Writer<'a> {
    tokens: &'a Tokens<'a>,
    text: String,
    crates: Crates<'a>,
    definitions: Definitions<'a>,
    /// The expressions and types that are still to be written, at the end of the innermost block that has items.
    values: Vec<String>,
    types: Vec<String>,
    /// The names that some pattern may bind.
    variables: BTreeSet<&'a str>,
    /// What brings the crate's own prelude into ours.
    prelude_import: String,
    /// False in a module of which only the types, the traits and the names are needed.
    is_wanted: bool,
}

impl<'a> Skeleton<'a> {
    /// `tokens` are what `-Zunpretty=expanded,identified` printed.
    pub fn new(tokens: &'a Tokens<'a>, surroundings: &'a Surroundings) -> Outcome<Skeleton<'a>> {
        let root = items_in(tokens, tokens.all())?;
        let mut writer = Writer {
            tokens,
            text: String::new(),
            crates: Crates::new(tokens, &root, surroundings),
            definitions: Definitions::new(),
            values: Vec::new(),
            types: Vec::new(),
            variables: BTreeSet::new(),
            prelude_import: String::new(),
            is_wanted: true,
        };
        for at in tokens.attributes(0).filter(|&at| tokens.is_inner_attribute(at)) {
            writer.attribute(at);
        }
        let attributes = std::mem::take(&mut writer.text);
        for (first, item) in &root {
            writer.is_wanted = is_wanted(surroundings.modules, tokens.name(item.name));
            writer.item(*first, item)?;
        }
        // Only `core` and `alloc` are read in part. No macro of theirs makes an array type for a declaration.
        if surroundings.modules.is_empty() {
            writer.definitions.confirm_constants()?;
        }
        // The expanded code already has the items that rustc adds to a crate, and `no_core` keeps it from adding more.
        let no_core = if writer.crates.has_no_core { "" } else { "#![feature(no_core)] #![no_core]" };
        let (crates, prelude) = (writer.crates.added_items(), writer.prelude());
        let source = format!("{no_core} {FEATURES} {attributes} {crates} {prelude} {}\n", writer.text);
        Ok(Skeleton { source, flags: writer.crates.flags(), definitions: writer.definitions })
    }

    /// Turns the owners of the skeleton into those of the crate.
    pub fn restore(&self, owners: Vec<Owner>) -> Outcome<Vec<Owner>> {
        self.definitions.restore(owners)
    }
}

impl Writer<'_> {
    /// Only hygiene, which the text has lost, tells whether the `n` in a body is a variable or a function of that name.
    /// So it counts as the function if there is one. For the other case we declare it in the last place where rustc
    /// looks, which is the prelude.
    fn prelude(&self) -> String {
        let variables = self.variables.iter().filter(|name| !PRELUDE_VALUES.contains(name));
        let statics = String::from_iter(variables.map(|name| format!("pub static r#{name}: ();")));
        format!("mod {OURS}prelude {{ {} unsafe extern \"C\" {{ {statics} }} }}", self.prelude_import)
    }
}

/// The items of a module, trait, impl or `extern` block, each after the position of its attributes.
fn items_in(tokens: &Tokens, mut range: Range<usize>) -> Outcome<Vec<(usize, Item)>> {
    while let Some(end) = tokens.after_attribute(range.start).filter(|_| tokens.is_inner_attribute(range.start)) {
        range.start = end;
    }
    let mut items = Vec::new();
    while !range.is_empty() {
        let Some(item) = Item::at(tokens, range.clone()) else {
            let word = tokens.text(tokens.after_attributes(range.start));
            return Err(Unfaithful(format!("an item starts with `{word}`")));
        };
        let first = std::mem::replace(&mut range.start, item.end);
        items.push((first, item));
    }
    Ok(items)
}

fn is_wanted(modules: &[&str], path: &str) -> bool {
    modules.is_empty() || path.split("::").next().is_some_and(|module| modules.contains(&module))
}

fn has_attribute(tokens: &Tokens, first: usize, name: &str) -> bool {
    tokens.attributes(first).any(|at| tokens.text(tokens.attribute_content(at).start) == name)
}

/// The token of the name that an item declares. For `extern crate a as b;` that is `b`.
fn declared_name(item: &Item) -> usize {
    if item.kind == Kind::ExternCrate { item.end - 2 } else { item.name }
}
