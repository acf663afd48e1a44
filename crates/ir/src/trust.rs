//! What the user lets proofs take for granted: `--trust` and `--assume`.

use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Assumption {
    /// By the name of a [`TrustedCrate`].
    Trust(String),
    Counters,
}

impl std::fmt::Display for Assumption {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Assumption::Trust(name) => write!(f, "trust:{name}"),
            Assumption::Counters => f.write_str("assume:counters"),
        }
    }
}

/// What trust makes of a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Trust {
    /// It cannot panic, on the word of these crates.
    Relied(BTreeSet<String>),
    /// Its documentation says that it can panic.
    Documented,
    /// It is given this type, whose code is not trusted.
    CallsBack(String),
}

/// A crate that the user trusts, with all that it re-exports.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TrustedCrate {
    pub name: String,
    /// Itself, and the crates of which it re-exports everything.
    pub whole: BTreeSet<String>,
    /// Itself, and every crate from which it re-exports anything.
    pub sources: BTreeSet<String>,
    /// The items and modules that it re-exports from other crates. Each path starts with its crate.
    pub parts: BTreeSet<Vec<String>>,
    /// The names that it only re-exports from std, whose panics it does not document.
    pub from_std: BTreeSet<String>,
    pub panicking_functions: Vec<PanickingFunction>,
    pub panicking_macros: BTreeSet<String>,
}

/// A function whose documentation announces a panic. Modules are left out, and each name comes with all that
/// `use .. as` makes of it, so this may stand for too many functions but never for too few.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PanickingFunction {
    pub names: BTreeSet<String>,
    pub holder: Holder,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Holder {
    Module,
    /// A trait or an impl. With no `types` it may be for any type, and with no `traits` it is an inherent impl.
    Block {
        types: BTreeSet<String>,
        traits: BTreeSet<String>,
    },
}

/// A function by the last names of its path.
#[derive(Clone, Debug, Default)]
pub struct FunctionName<'a> {
    pub name: &'a str,
    /// The types whose impl may hold it; none for a free function. `None` stands for a type that has no name.
    pub types: Vec<Option<&'a str>>,
    pub of_trait: Option<&'a str>,
}

impl TrustedCrate {
    /// Whether trust extends to what has this path, which starts with its crate.
    pub fn covers(&self, path: &str) -> bool {
        let segments: Vec<&str> = path.split("::").collect();
        let is_inside =
            |part: &Vec<String>| part.len() <= segments.len() && part.iter().zip(&segments).all(|(a, b)| a == b);
        (self.whole.contains(segments[0]) || self.parts.iter().any(is_inside))
            && !segments[1..].iter().any(|&segment| self.from_std.contains(segment))
    }

    /// The same for a type or a trait, whose definition is seldom at the path by which it is exported.
    pub fn covers_type(&self, path: &str) -> bool {
        let (krate, name) = (path.split("::").next(), path.rsplit("::").next());
        let is_it = |part: &Vec<String>| part.first().map(|it| &**it) == krate && part.last().map(|it| &**it) == name;
        self.covers(path) || self.parts.iter().any(is_it)
    }

    pub fn documents_panic(&self, called: &FunctionName) -> bool {
        let mut namesakes = self.panicking_functions.iter().filter(|function| function.names.contains(called.name));
        namesakes.any(|function| match &function.holder {
            Holder::Module => called.types.is_empty(),
            Holder::Block { types, traits } => {
                let may_be_for = |ty: &Option<&str>| types.is_empty() || ty.is_none_or(|name| types.contains(name));
                called.of_trait.map_or(traits.is_empty(), |name| traits.contains(name))
                    && called.types.iter().any(may_be_for)
            }
        })
    }
}
