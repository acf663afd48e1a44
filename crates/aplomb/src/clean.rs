//! `aplomb clean`

use crate::failure::Failure;
use crate::progress::announce;
use aplomb_rustc::Removed;
use std::process::ExitCode;

pub fn clean() -> Result<ExitCode, Failure> {
    let Removed { files, bytes } = aplomb_rustc::clean_cache()?;
    let noun = if files == 1 { "file" } else { "files" };
    announce("Removed", &format!("{files} {noun}, {:.1} MB", bytes as f64 / 1e6));
    Ok(ExitCode::SUCCESS)
}
