//! Writes the project, and never over what the user wrote.

use crate::failure::Failure;
use crate::output::{create_folder, write_atomically};
use aplomb_pure::lean::{Goal, MARKER, PROOFS, Printer, project_files};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>, Failure> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => text.map(Some).map_err(|error| Failure::BadInput(format!("cannot read {}: {error}", path.display()))),
    }
}

/// What brings a project up to date.
pub struct Changes {
    written: Vec<(PathBuf, String)>,
    /// Our files for modules that are gone.
    stale: Vec<PathBuf>,
}

fn is_ours(text: &str) -> bool {
    text.lines().next().is_some_and(|first| first.contains(MARKER))
}

/// The goals are those of the first package.
pub fn changes(folder: &Path, printers: &[Printer], goals: Option<&[Goal]>) -> Result<Changes, Failure> {
    let proofs = read(&folder.join(PROOFS))?;
    let mut files = project_files(&Vec::from_iter(printers), proofs.is_some() || goals.is_some());
    let mut stale = Vec::new();
    for (at, printer) in printers.iter().enumerate() {
        if printers[..at].iter().any(|earlier| earlier.name.eq_ignore_ascii_case(&printer.name)) {
            let problem = format!("two packages would both be the Lean module `{}`", printer.name);
            return Err(Failure::BadInput(format!("{problem}; translate each by itself, with --package")));
        }
        files.extend(printer.files(read(&folder.join(printer.externals_path()))?.as_deref()));
        stale.extend(ours_in(&folder.join(&printer.name)));
    }
    let mut changes = Vec::new();
    for file in files {
        let path = folder.join(&file.path);
        stale.retain(|old| *old != path);
        match read(&path)? {
            Some(old) if old == file.text => {}
            Some(old) if !is_ours(&old) => {
                // The user may take over the project's settings, but Lean code must match the Rust.
                if file.path.ends_with(".lean") {
                    let problem = "was not written by aplomb; move it, or choose another folder with --out";
                    return Err(Failure::BadInput(format!("{} {problem}", path.display())));
                }
            }
            _ => changes.push((path, file.text)),
        }
    }
    let extended = goals.zip(printers.first()).map(|(goals, printer)| printer.with_goals(proofs.clone(), goals));
    changes.extend(extended.filter(|text| Some(text) != proofs.as_ref()).map(|text| (folder.join(PROOFS), text)));
    Ok(Changes { written: changes, stale })
}

/// The Lean files in the folder that aplomb wrote.
fn ours_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let paths = walkdir::WalkDir::new(folder).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let lean = paths.filter(|path| path.extension().is_some_and(|extension| extension == "lean"));
    lean.filter(|path| std::fs::read_to_string(path).is_ok_and(|text| is_ours(&text)))
}

impl Changes {
    pub fn apply(self) -> Result<(), Failure> {
        for path in self.stale {
            std::fs::remove_file(&path)
                .map_err(|error| Failure::BadInput(format!("cannot remove {}: {error}", path.display())))?;
        }
        for (path, text) in self.written {
            path.parent().map_or(Ok(()), create_folder)?;
            write_atomically(&path, text.as_bytes())?;
        }
        Ok(())
    }
}
