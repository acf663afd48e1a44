//! Writes the project, and never over what the user wrote.

use super::goals::Goals;
use super::stored::{is_ours, read};
use crate::digest::Digest;
use crate::failure::Failure;
use crate::output::{create_folder, write_atomically};
use aplomb_pure::lean::{File, MARKER, PROOFS, Printer, project_files};
use std::path::{Path, PathBuf};

/// What brings a project up to date.
pub struct Changes {
    written: Vec<(PathBuf, String)>,
    /// Our files for modules that are gone.
    stale: Vec<PathBuf>,
}

pub fn changes(folder: &Path, printers: &[Printer], goals: Option<&[Goals]>) -> Result<Changes, Failure> {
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
    files.extend(goals.into_iter().flatten().map(Goals::file));
    for file in files.into_iter().map(sealed) {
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
    let extended = goals.into_iter().flatten().fold(proofs.clone(), |text, goals| Some(goals.added_to(text)));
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

/// How the user's copy of a file differs from what would be written now.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difference {
    Edited,
    /// It is as it was written.
    Outdated,
    /// It has no digest by which to tell.
    Unsealed,
}

fn digest_after_first_line(text: &str) -> Digest {
    Digest::of(text.lines().skip(1))
}

/// The first line of a Lean file ends in a digest of the others.
pub fn sealed(mut file: File) -> File {
    if let Some(end) = file.text.find('\n').filter(|_| file.path.ends_with(".lean")) {
        file.text.insert_str(end, &format!(" {}", digest_after_first_line(&file.text).0));
    }
    file
}

/// `None` also if the user has no copy.
pub fn difference(folder: &Path, file: &File) -> Result<Option<Difference>, Failure> {
    let Some(text) = read(&folder.join(&file.path))? else { return Ok(None) };
    let digest = digest_after_first_line(&text);
    Ok(match text.lines().next().and_then(|first| first.split_once(MARKER)).map(|(_, seal)| seal.trim()) {
        _ if digest == digest_after_first_line(&file.text) => None,
        Some("") => Some(Difference::Unsealed),
        Some(seal) if seal == digest.0 => Some(Difference::Outdated),
        _ => Some(Difference::Edited),
    })
}
