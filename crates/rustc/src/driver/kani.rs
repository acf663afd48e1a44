//! Gives a package the crate `kani`, in our own version, and turns `cfg(kani)` on.

use super::dependencies::{Dependencies, Dependency};
use super::wrapper::{KANI_CFG, UNSTABLE_FEATURES};
use super::{Crate, Driver, Error, Invocation, Package, hash};
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::Path;
use std::sync::Arc;

macro_rules! sources {
    ($($path:literal)*) => { [$(($path, include_str!(concat!("../../kani/", $path)))),*] };
}
/// The library and its macros: each file's path and text.
const SOURCES: [(&str, &str); 8] = sources! {
    "kani.rs" "aplomb_marks.rs" "bounded.rs"
    "macros/lib.rs" "macros/contracts.rs" "macros/derive.rs" "macros/loops.rs" "macros/tokens.rs"
};
const MACRO_FLAGS: [&str; 4] =
    ["--edition=2021", "--crate-type=proc-macro", "--crate-name=kani_macros", "--extern=proc_macro"];

pub(super) struct Kani {
    /// For the crates that may use it.
    pub(super) flags: Vec<String>,
    library: Crate,
    /// As `--extern` names it.
    file: String,
}

impl Driver<'_> {
    pub(super) fn kani(self, compiler: &Invocation, target: Option<&str>, parent: &Path) -> Result<Kani, Error> {
        let key = hash((SOURCES, self.ask(compiler, &["-vV"])?, target));
        let folder = parent.join(format!("kani-{key:016x}"));
        let (source, shown) = (folder.join("kani.rs"), folder.display());
        let mut args = ["--edition=2021", "--crate-type=lib", "--crate-name=kani"].map(String::from).to_vec();
        args.push(format!("--extern=kani_macros={shown}/macros/{DLL_PREFIX}kani_macros{DLL_SUFFIX}"));
        args.extend(target.map(|target| format!("--target={target}")));
        let file = format!("{shown}/libkani.rlib");
        let flags = vec![
            KANI_CFG.to_owned(),
            format!("--extern=kani={file}"),
            format!("-Ldependency={shown}"),
            format!("-Ldependency={shown}/macros"),
        ];
        self.prepared(folder.clone(), |folder| {
            fs::create_dir_all(folder.join("macros")).map_err(Error::io("write `kani`"))?;
            for (path, text) in SOURCES {
                fs::write(folder.join(path), text).map_err(Error::io("write `kani`"))?;
            }
            self.compile(compiler, &folder.join("macros/lib.rs"), &MACRO_FLAGS)?;
            self.compile(compiler, &source, &args)
        })?;
        args.push(source.display().to_string());
        let invocation = Invocation { args, ..compiler.clone() };
        Ok(Kani {
            flags,
            library: Crate { name: "kani".to_owned(), is_binary: false, is_published: false, invocation },
            file,
        })
    }

    /// For a single file.
    pub fn with_kani(self, mut package: Package) -> Result<Package, Error> {
        let (invocation, mut dependencies) = (&mut package.crates[0].invocation, Dependencies::default());
        let kani = self.kani(invocation, None, &self.supervisor.scratch_folder("kani")?)?;
        invocation.args.extend(kani.flags.iter().cloned());
        invocation.env.insert(UNSTABLE_FEATURES.to_owned(), "1".to_owned());
        dependencies.add(kani.into());
        Ok(Package { dependencies: Arc::new(dependencies), ..package })
    }
}

impl From<Kani> for Dependency {
    fn from(kani: Kani) -> Dependency {
        Dependency::new(kani.library, kani.file, 0)
    }
}
