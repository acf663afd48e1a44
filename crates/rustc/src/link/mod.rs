//! Builds one [`Library`] from the dumps of the models and of the user's crates.
//!
//! Each crate goes through the same steps, a file for each: `written` finds each definition's visibility and
//! attributes, `declare` gives it its id, `exports` works out the public paths, `signatures` lowers the declared types,
//! `exposure` finds what outside code can reach, `bodies` lowers the MIR, and `macros` judges the exported macros.

mod bodies;
mod declare;
mod expansions;
mod exports;
mod exposure;
mod extents;
mod hir_types;
mod inference;
mod invocations;
mod linkage;
mod macro_body;
mod macros;
mod misread;
mod namesakes;
mod overflow;
mod overlay;
mod reexports;
mod signatures;
mod symbols;
mod written;

use crate::hir::Owner;
use crate::source::Sources;
use crate::unit::{Unit, Versions, Wanted};
use aplomb_ir::generic::{ItemId, Library};
use aplomb_ir::{Deadline, FileId, Origin};
pub(crate) use declare::extern_crate;
pub(crate) use hir_types::implemented_trait;
pub use misread::WrongAnswer;
pub(crate) use overflow::allow_both;
pub(crate) use overlay::MODULES as OVERLAY_MODULES;
pub use overlay::may_be_in_overlay;
pub(crate) use reexports::{Defined, Meaning, Reexports};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
pub(crate) use symbols::{Def, Namespace, Space, Symbols, is_std};
use written::Written;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Models,
    /// `core` or `alloc`, for what has no model.
    Core,
    Dependency,
    /// The package's library.
    Library,
    /// One of the package's binaries.
    Binary,
    /// A single file: a library, and a program too if it has a `main`.
    File,
}

/// A crate's unit, with its place in one build.
#[derive(Clone, Debug)]
pub struct CrateDump {
    pub name: String,
    pub role: Role,
    pub unit: Arc<Unit>,
    pub upstream: Upstream,
    /// Relative spans start here.
    pub working_dir: PathBuf,
    /// How a counterexample names the crate.
    pub extern_name: String,
    pub(crate) wanted: Wanted,
    pub(crate) versions: Versions,
}

impl CrateDump {
    /// For a crate without dependencies, all of whose bodies are wanted.
    pub fn new(name: &str, role: Role, unit: Arc<Unit>, working_dir: PathBuf) -> CrateDump {
        let (upstream, wanted, versions) = Default::default();
        let (name, extern_name) = (name.to_owned(), aplomb_ir::source_identifier(name));
        CrateDump { name, role, unit, upstream, working_dir, extern_name, wanted, versions }
    }
}

/// The crates that one crate depends on, directly or not, apart from the standard library.
#[derive(Clone, Debug, Default)]
pub struct Upstream {
    pub names: BTreeSet<String>,
    /// The names that several libraries of the build have, such as two versions of one. Bodies print those alike.
    pub shared_names: BTreeSet<String>,
    /// The real name of each direct dependency, by the name that the manifest gives it.
    pub real_names: BTreeMap<String, String>,
    /// The same for the crates of procedural macros.
    pub macro_crates: BTreeMap<String, String>,
    /// The crate whose manifest is in each folder. `None` stands for the package itself.
    pub folders: BTreeMap<PathBuf, Option<String>>,
    /// The compiled file of each version of a library, by its real name.
    pub files: BTreeMap<String, BTreeSet<String>>,
    /// Those of `shared_names` that the package's code uses in ways that we cannot tell apart. All their crates count as
    /// unread, the package's own library too.
    pub confused_names: BTreeSet<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error("the time ran out while reading the crate")]
    Timeout,
    #[error("cannot read what rustc printed: {0}")]
    Dump(std::io::Error),
    #[error("cannot find the declaration of `{0}` in what rustc printed")]
    Undeclared(String),
    /// The compiler failed a program with a known answer, in a way that any code may rest on.
    #[error("{0}")]
    Misread(String),
}

impl From<std::io::Error> for LinkError {
    fn from(error: std::io::Error) -> LinkError {
        if error.kind() == std::io::ErrorKind::TimedOut { LinkError::Timeout } else { LinkError::Dump(error) }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Linker {
    library: Library,
    symbols: Symbols,
    misread: misread::Misread,
}

impl Linker {
    pub fn new(pointer_bits: u32, big_endian: bool) -> Linker {
        Linker {
            library: Library { pointer_bits, big_endian, ..Library::default() },
            symbols: Symbols::default(),
            misread: Default::default(),
        }
    }

    /// Goes before the crates that name their types.
    pub fn trust(&mut self, trusted: Vec<aplomb_ir::TrustedCrate>) {
        self.library.trusted = trusted;
    }

    /// The models come first, and a crate after those that it uses. A crate that is left out is foreign code.
    pub fn add_crate(&mut self, dump: &CrateDump, deadline: Deadline) -> Result<(), LinkError> {
        self.misread.allow_any_code()?;
        let owners = dump.unit.owners();
        let by_index = owners.iter().map(|owner| (owner.index, owner)).collect();
        let mut krate = Crate {
            library: &mut self.library,
            symbols: &mut self.symbols,
            dump,
            misread: &self.misread,
            written: Written::new(&by_index, &dump.unit.declarations.written),
            leaking_methods: namesakes::leaking_methods(owners),
            owners: by_index,
            enclosing: owners.iter().flat_map(|owner| owner.nested.iter().map(move |&inner| (inner, owner))).collect(),
            parents: owners
                .iter()
                .flat_map(|owner| owner.members().into_iter().map(move |member| (member, owner)))
                .collect(),
            sources: Sources::new(&dump.working_dir),
            namespace: Namespace::new(&dump.name, dump.unit.mark()),
            overlay: Default::default(),
            defs: FxHashMap::default(),
            param_positions: FxHashMap::default(),
            items: Vec::new(),
            unprepared: FxHashMap::default(),
            own_files: FxHashMap::default(),
            macros: Default::default(),
            extents: Default::default(),
        };
        if dump.role == Role::Core {
            krate.lay_over_models(deadline)?;
            let namespace = krate.namespace;
            self.symbols.overlays.push(namespace);
            return Ok(());
        }
        krate.declare();
        krate.account_for_bodies()?;
        krate.account_for_members()?;
        let exports = krate.resolve_exports();
        krate.lower_signatures();
        krate.expose(exports);
        krate.lower_bodies(deadline)?;
        krate.list_fallible_macros()?;
        let namespace = krate.namespace;
        if dump.role != Role::Binary && !dump.upstream.confused_names.contains(&dump.name) {
            self.symbols.crates.push(namespace);
        }
        Ok(())
    }

    pub fn finish(self) -> Library {
        self.library
    }
}

/// The crate that is being linked. Its definitions are known by their `DefId`'s index.
pub(crate) struct Crate<'a> {
    pub library: &'a mut Library,
    pub symbols: &'a mut Symbols,
    pub dump: &'a CrateDump,
    misread: &'a misread::Misread,
    pub namespace: Namespace,
    pub sources: Sources,
    /// The package's own files, by the names that spans give them.
    pub own_files: FxHashMap<Box<str>, FileId>,
    macros: expansions::Macros<'a>,
    extents: extents::Extents,
    /// The paths of the methods whose local types may get out of them.
    pub leaking_methods: BTreeSet<&'a str>,
    owners: BTreeMap<u32, &'a Owner>,
    /// The module, trait, impl or `extern` block of each owner that has one.
    parents: FxHashMap<u32, &'a Owner>,
    /// For an item that is declared in a body, the owner of that body.
    enclosing: FxHashMap<u32, &'a Owner>,
    written: Written<'a>,
    overlay: overlay::Overlay,
    defs: FxHashMap<u32, Def>,
    param_positions: FxHashMap<u32, u32>,
    items: Vec<LocalItem<'a>>,
    /// The types, traits and aliases whose defaults are not lowered yet.
    unprepared: FxHashMap<Def, &'a Owner>,
}

/// A function, closure, constant or static of this crate.
#[derive(Clone)]
pub(crate) struct LocalItem<'a> {
    pub id: ItemId,
    pub path: String,
    /// Itself, or what it is written in if it has no name.
    pub owner: &'a Owner,
}

impl<'a> Crate<'a> {
    pub fn origin(&self) -> Origin {
        match self.dump.role {
            Role::Models => Origin::Std,
            Role::Core | Role::Dependency => Origin::Dependency,
            Role::Library | Role::Binary | Role::File => Origin::Package,
        }
    }

    fn local_item(&self, id: ItemId) -> &LocalItem<'a> {
        &self.items[id.index() - self.items[0].id.index()]
    }

    /// The modules around `owner`, the innermost first.
    fn modules_around(&self, owner: &Owner) -> impl Iterator<Item = &'a Owner> {
        let holder = |owner: &Owner| self.parents.get(&owner.index).or(self.enclosing.get(&owner.index)).copied();
        let holders = std::iter::successors(holder(owner), move |inner| holder(inner));
        // A damaged dump may put an owner inside itself.
        holders.take(self.owners.len()).filter(|holder| holder.kind().is("Mod"))
    }

    /// Whether the body or signature of `owner` names the local definition `def`.
    pub fn mentions(&self, owner: &Owner, def: Def) -> bool {
        owner.local_mentions.iter().any(|index| self.defs.get(index) == Some(&def))
    }
}
