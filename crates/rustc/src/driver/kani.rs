//! Gives a package the crate `kani`, in our own version, and turns `cfg(kani)` on.

use super::dependencies::{Dependencies, Dependency};
use super::{Crate, Driver, Error, Invocation, Package, hash};
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::Path;
use std::sync::Arc;

const LIBRARY: &str = include_str!("../../kani/kani.rs");
const MACROS: &str = include_str!("../../kani/kani_macros.rs");

pub(super) struct Kani {
    /// For the crates that may use it.
    pub(super) flags: Vec<String>,
    library: Crate,
}

impl Driver<'_> {
    pub(super) fn kani(self, compiler: &Invocation, target: Option<&str>, parent: &Path) -> Result<Kani, Error> {
        let key = hash((LIBRARY, MACROS, self.ask(compiler, &["-vV"])?, target));
        let folder = parent.join(format!("kani-{key:016x}"));
        let (source, shown) = (folder.join("kani.rs"), folder.display());
        let mut args = ["--edition=2021", "--crate-type=lib", "--crate-name=kani"].map(String::from).to_vec();
        args.push(format!("--extern=kani_macros={shown}/{DLL_PREFIX}kani_macros{DLL_SUFFIX}"));
        args.extend(target.map(|target| format!("--target={target}")));
        let flags = vec![
            "--cfg=kani".to_owned(),
            format!("--extern=kani={shown}/libkani.rlib"),
            format!("-Ldependency={shown}"),
        ];
        self.prepared(folder.clone(), |folder| {
            let macros = folder.join("kani_macros.rs");
            fs::write(&macros, MACROS).and_then(|()| fs::write(&source, LIBRARY)).map_err(Error::io("write `kani`"))?;
            self.compile(compiler, &macros, &["--edition=2021", "--crate-type=proc-macro", "--extern=proc_macro"])?;
            self.compile(compiler, &source, &args)
        })?;
        args.push(source.display().to_string());
        let invocation = Invocation { args, ..compiler.clone() };
        Ok(Kani { flags, library: Crate { name: "kani".to_owned(), is_binary: false, invocation } })
    }

    /// For a single file.
    pub fn with_kani(self, mut package: Package) -> Result<Package, Error> {
        let (invocation, mut dependencies) = (&mut package.crates[0].invocation, Dependencies::default());
        let kani = self.kani(invocation, None, &self.supervisor.scratch_folder("kani")?)?;
        invocation.args.extend(kani.flags.iter().cloned());
        dependencies.add(kani.into());
        Ok(Package { dependencies: Arc::new(dependencies), ..package })
    }
}

impl From<Kani> for Dependency {
    fn from(kani: Kani) -> Dependency {
        Dependency { krate: kani.library, metadata_size: 0 }
    }
}
