//! Reads the files of a Lean project.

use crate::failure::Failure;
use aplomb_pure::lean::MARKER;
use std::io::ErrorKind;
use std::path::Path;

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>, Failure> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(text) if text.starts_with('\u{feff}') => Err(Failure::BadInput(format!(
            "{} starts with a byte order mark, which Lean does not accept; save it without one",
            path.display()
        ))),
        text => text.map(Some).map_err(|error| Failure::BadInput(format!("cannot read {}: {error}", path.display()))),
    }
}

pub fn is_ours(text: &str) -> bool {
    text.lines().next().is_some_and(|first| first.contains(MARKER))
}
