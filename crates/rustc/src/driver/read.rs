//! Dumps a package with its dependencies, and links them into one library.

use super::{Crate, Driver, Error, KnownAnswers, Package, Source, models, side_by_side};
use crate::{CrateDump, Linker, Role};
use aplomb_ir::TrustedCrate;
use aplomb_ir::generic::Library;
use std::thread;

impl Driver<'_> {
    /// Dumps the package's crates and links them against the models and their dependencies.
    /// `announce` names what a first run must prepare.
    pub fn read(
        self,
        package: &Package,
        trusted: Vec<TrustedCrate>,
        known: &KnownAnswers,
        announce: &dyn Fn(&str),
    ) -> Result<Library, Error> {
        let dump = |krate: &Crate| {
            let role = match package.source {
                Source::File => Role::File,
                _ if krate.is_binary => Role::Binary,
                _ => Role::Library,
            };
            self.dump(&krate.name, role, &krate.invocation, package.dependencies.upstream_of(krate))
        };
        let first = &package.crates[0];
        let (linker, first_dump) =
            side_by_side(|| models::linker(self, &first.invocation, known, announce), || dump(first));
        let (first_dump, mut linker) = (first_dump?, linker?);
        linker.trust(trusted);
        let own: Vec<CrateDump> =
            [Ok(first_dump)].into_iter().chain(package.crates[1..].iter().map(dump)).collect::<Result<_, _>>()?;
        for dump in self.dump_dependencies(package, &own)?.into_iter().chain(own) {
            self.link(&mut linker, dump)?;
        }
        Ok(linker.finish())
    }

    pub(super) fn link(self, linker: &mut Linker, dump: CrateDump) -> Result<(), Error> {
        let _stage = tracing::info_span!("link", name = dump.name).entered();
        linker.add_crate(&dump, self.supervisor.deadline())?;
        // Thousands of small files take seconds to remove once they have reached the disk, so they go now.
        thread::spawn(move || (std::fs::remove_file(dump.hir_file), std::fs::remove_dir_all(dump.mir_dir)));
        Ok(())
    }
}
