//! Embeds the sources of the checker.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};
use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    let mut code = "&[".to_owned();
    for part in
        ["lean/lakefile.toml", "lean/Main.lean", "lean/Analyser.lean", "lean/Core", "lean/Checker", "lean/Theory"]
    {
        println!("cargo::rerun-if-changed={part}");
        for entry in WalkDir::new(part).sort_by_file_name() {
            let file = entry?.into_path();
            if file.is_file() {
                writeln!(code, "({:?}, include_str!({:?})),", file.strip_prefix("lean")?, std::path::absolute(&file)?)?;
            }
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("sources.rs"), code + "]")?)
}
