//! What a program hashes as: all that an engine can tell of it, and so no position in a file.

use crate::*;
use std::hash::{Hash, Hasher};

impl Hash for Program {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        // Without `..`, so that a new field cannot be forgotten.
        let Program {
            language,
            types,
            adts,
            layouts,
            trait_names,
            item_names,
            functions,
            externals,
            dispatches,
            statics,
            entries,
            roots,
            roots_cover_api,
            api,
            files,
            sites,
            checks,
            outlets,
            unrevealed,
            trusted_calls,
            granted,
            overflow,
            pointer_bits,
            big_endian,
        } = self;
        let mut layouts = Vec::from_iter(layouts);
        layouts.sort_unstable_by_key(|(ty, _)| **ty);
        (language, types, adts, layouts, trait_names, item_names).hash(hasher);
        (functions, externals, dispatches, statics, entries, roots, roots_cover_api, api).hash(hasher);
        (files, sites, checks, outlets, unrevealed, trusted_calls, granted).hash(hasher);
        (overflow, pointer_bits, big_endian).hash(hasher);
    }
}

impl<C: Hash> Hash for Statement<C> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.kind.hash(hasher);
    }
}

impl Hash for Site {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.function, self.ordinal).hash(hasher);
    }
}
