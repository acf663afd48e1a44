//! What rustc has printed for one crate, in a form that is quick to store and to load.
//!
//! A unit does not depend on whether its crate is being verified or is only a dependency, nor on which other crates are
//! read. So one dump serves every package that is built with the crate.

mod demand;
mod index;
mod versions;

pub(crate) use demand::{CrateId, Demand, Member, Wanted};
pub(crate) use versions::{Version, Versions};

use crate::expanded::{self, Tokens};
use crate::hir::{self, Mark, Owner};
use crate::link::Reexports;
use crate::mir;
use crate::skeleton::{Skeleton, Surroundings};
use aplomb_ir::Deadline;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

#[derive(Debug, Serialize, Deserialize)]
pub struct Unit {
    pub(crate) declarations: Declarations,
    /// The MIR of each definition, by its path.
    pub(crate) bodies: BTreeMap<String, Packed>,
    /// What the paths into dependencies mean that the bodies print.
    pub(crate) reexports: Reexports,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Declarations {
    /// The crate's root comes first.
    pub owners: Vec<Owner>,
    /// The items at its root, as the expanded code has them.
    pub written: Vec<expanded::Declaration>,
    /// What rustc has read for it, the root first, each by the name that spans give it.
    pub files: Vec<String>,
}

/// Text that stays compressed until it is wanted.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Packed(#[serde(with = "serde_bytes")] Vec<u8>);

impl Packed {
    pub fn new(text: &[u8]) -> Packed {
        Packed(lz4_flex::compress_prepend_size(text))
    }

    /// `None` if it is not UTF-8.
    pub fn text(&self) -> Option<String> {
        String::from_utf8(lz4_flex::decompress_size_prepended(&self.0).ok()?).ok()
    }
}

impl Unit {
    /// From what rustc has printed for the file `source` and for its skeleton.
    pub fn read(source: &str, mir_dir: &Path, hir_file: &Path, expanded_file: &Path) -> io::Result<Unit> {
        let (text, surroundings) = (fs::read_to_string(expanded_file)?, Surroundings::default());
        let tokens = Tokens::new(&text).ok_or(io::ErrorKind::InvalidData)?;
        let skeleton = Skeleton::new(&tokens, &surroundings).map_err(io::Error::other)?;
        let owners = skeleton.restore(hir::read(hir_file, Deadline::NEVER)?).map_err(io::Error::other)?;
        let declarations = Declarations { owners, written: expanded::read(&tokens), files: vec![source.to_owned()] };
        Ok(Unit { declarations, bodies: read_bodies(mir_dir)?, reexports: Reexports::default() })
    }

    pub(crate) fn owners(&self) -> &[Owner] {
        &self.declarations.owners
    }

    /// What other crates' declarations print after this one's name.
    pub(crate) fn mark(&self) -> Option<Mark> {
        self.owners().iter().find_map(|owner| Some(owner.node.def_id("owner_id")?.mark))
    }

    /// The MIR of what has this path, and of all that is written inside it.
    pub(crate) fn bodies_in<'u>(&'u self, path: &'u str) -> impl Iterator<Item = (&'u str, &'u Packed)> {
        let inner = self.bodies.range(format!("{path}::")..format!("{path}:;"));
        self.bodies.get_key_value(path).into_iter().chain(inner).map(|(path, body)| (path.as_str(), body))
    }
}

pub(crate) fn read_bodies(mir_dir: &Path) -> io::Result<BTreeMap<String, Packed>> {
    mir::list(mir_dir)?.into_iter().map(|(path, file)| Ok((path, Packed::new(&fs::read(file)?)))).collect()
}
