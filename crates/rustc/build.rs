//! Embeds a fingerprint of everything that decides what linking the models gives.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};
use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    let mut fingerprint = DefaultHasher::new();
    env::var("CARGO_PKG_VERSION")?.hash(&mut fingerprint);
    // A packaged crate has no sibling, and its version fixes that of the IR.
    for folder in ["kani", "src", "../ir/src"].into_iter().filter(|folder| Path::new(folder).is_dir()) {
        println!("cargo::rerun-if-changed={folder}");
        for file in rust_files(folder)? {
            (&file, fs::read(&file)?).hash(&mut fingerprint);
        }
    }
    let code = format!("const FINGERPRINT: u64 = {} ^ aplomb_models::FINGERPRINT;\n", fingerprint.finish());
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("embedded.rs"), code)?)
}

fn rust_files(folder: &str) -> walkdir::Result<Vec<PathBuf>> {
    let entries: Vec<_> = WalkDir::new(folder).sort_by_file_name().into_iter().collect::<Result<_, _>>()?;
    let paths = entries.into_iter().map(walkdir::DirEntry::into_path);
    Ok(paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect())
}
