//! Lists the models' files for `include_str!`, and hashes them.

use std::error::Error;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::{env, fs};
use walkdir::WalkDir;

const MODELS: &str = "std";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={MODELS}");
    let (mut entries, mut fingerprint) = (String::new(), DefaultHasher::new());
    for entry in WalkDir::new(MODELS).sort_by_file_name() {
        let file = entry?.into_path();
        if file.extension().is_some_and(|extension| extension == "rs") {
            (&file, fs::read(&file)?).hash(&mut fingerprint);
            writeln!(entries, "({:?}, include_str!({:?})),", file.strip_prefix(MODELS)?, std::path::absolute(&file)?)?;
        }
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("sources.rs"), format!("&[{entries}]"))?;
    Ok(fs::write(out.join("fingerprint.rs"), fingerprint.finish().to_string())?)
}
