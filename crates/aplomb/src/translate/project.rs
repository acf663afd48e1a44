//! Writes the project, and never over what the user wrote.

use crate::failure::Failure;
use crate::output::{create_folder, write_atomically};
use aplomb_pure::lean::{Goal, MARKER, PROOFS, Printer};
use std::io::ErrorKind;
use std::path::Path;

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>, Failure> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => text.map(Some).map_err(|error| Failure::BadInput(format!("cannot read {}: {error}", path.display()))),
    }
}

pub fn write(folder: &Path, printer: &Printer, goals: Option<&[Goal]>) -> Result<(), Failure> {
    let proofs = read(&folder.join(PROOFS))?;
    let mut changes = Vec::new();
    for file in printer.files(proofs.is_some() || goals.is_some()) {
        let path = folder.join(&file.path);
        match read(&path)? {
            Some(old) if old == file.text => {}
            Some(old) if !old.lines().next().is_some_and(|first| first.contains(MARKER)) => {
                // The user may take over the project's settings, but Lean code must match the Rust.
                if file.path.ends_with(".lean") {
                    let problem = "was not written by aplomb; move it, or choose another folder with --out";
                    return Err(Failure::BadInput(format!("{} {problem}", path.display())));
                }
            }
            _ => changes.push((path, file.text)),
        }
    }
    let extended = goals.map(|goals| printer.with_goals(proofs.clone(), goals));
    changes.extend(extended.filter(|text| Some(text) != proofs.as_ref()).map(|text| (folder.join(PROOFS), text)));
    for (path, text) in changes {
        create_folder(path.parent().unwrap_or(folder))?;
        write_atomically(&path, text.as_bytes())?;
    }
    Ok(())
}
