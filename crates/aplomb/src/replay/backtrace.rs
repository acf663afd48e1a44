//! Reads what a panicking program prints, and tells whether it failed at a given check.

use super::executable::Outcome;
use super::suspects::{site_at, suspects};
use aplomb_ir::{CheckId, FileId, Position, Program, SiteId};
use aplomb_rustc::Native;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// How far from a check's first line the compiler's debug information may place it, within the check's own span.
const LINE_TOLERANCE: u32 = 3;

#[derive(Debug, PartialEq)]
pub struct Panic {
    pub message: String,
    /// The one that the message names. Its path may be relative.
    place: Option<(PathBuf, Position)>,
    /// Innermost first.
    frames: Vec<(PathBuf, Position)>,
}

impl Panic {
    /// The first panic in a program's standard error, run with `RUST_BACKTRACE=full`.
    pub fn parse(stderr: &str) -> Option<Panic> {
        let (before, trace) = stderr.split_once("\nstack backtrace:\n   0:")?;
        let (_, message) = before.rsplit_once(" panicked at ")?;
        let lines = trace.lines().take_while(|line| line.starts_with(' '));
        let frames = lines.filter_map(|line| frame(line.trim_start().strip_prefix("at ")?)).collect();
        let (place, message) = message.split_once('\n').unwrap_or_default();
        Some(Panic { message: message.to_owned(), place: frame(place.trim_end_matches(':')), frames })
    }
}

/// Reads `path:line:column` or `path:line`.
fn frame(text: &str) -> Option<(PathBuf, Position)> {
    let number_after = |text| str::rsplit_once(text, ':').and_then(|(rest, number)| Some((rest, number.parse().ok()?)));
    let (rest, last) = number_after(text)?;
    let (path, line, column) = number_after(rest).map_or((rest, last, 0), |(path, line)| (path, line, last));
    Some((path.into(), Position { line, column }))
}

/// The package's own files, under the names that the file system gives them.
pub struct Sources<'p> {
    program: &'p Program,
    files: BTreeMap<PathBuf, FileId>,
}

impl Sources<'_> {
    /// For a build from the very files that were checked.
    pub fn as_checked(program: &Program) -> Sources<'_> {
        Sources { program, files: program.files.iter_enumerated().map(|(id, path)| (canonical(path), id)).collect() }
    }

    pub fn of<'p>(program: &'p Program, build: &Native) -> Sources<'p> {
        let mut files = Sources::as_checked(program).files;
        for (id, path) in program.files.iter_enumerated() {
            // A build script that wrote something else this time has made another program, whose lines say nothing.
            if let Some(copy) = build.generated_again(path)
                && std::fs::read(&copy).is_ok_and(|text| std::fs::read(path).is_ok_and(|read| read == text))
            {
                files.insert(canonical(&copy), id);
            }
        }
        Sources { program, files }
    }

    fn innermost(&self, panic: &Panic) -> Option<(FileId, Position)> {
        self.in_package(panic).next()
    }

    fn in_package(&self, panic: &Panic) -> impl Iterator<Item = (FileId, Position)> {
        panic.frames.iter().filter_map(|(path, position)| Some((*self.files.get(&canonical(path))?, *position)))
    }

    /// The checks at which the panic may be.
    pub fn suspects(&self, panic: &Panic) -> Vec<CheckId> {
        self.suspects_at(self.innermost(panic), panic)
    }

    /// The same by the place in its message, for optimised code that has lost the line of a frame.
    pub fn suspects_by_message(&self, panic: &Panic) -> Vec<CheckId> {
        let Some((path, position)) = &panic.place else { return Vec::new() };
        let file = self.program.files.position(|file| file.ends_with(path));
        self.suspects_at(file.map(|file| (file, *position)), panic)
    }

    fn suspects_at(&self, place: Option<(FileId, Position)>, panic: &Panic) -> Vec<CheckId> {
        let Some((file, position)) = place else { return Vec::new() };
        let is_named = panic.place.as_ref().is_some_and(|named| named.1 == position);
        suspects(self.program, file, position, &panic.message, is_named)
    }

    /// The calls in the package that lead to its innermost frame, the nearest first.
    pub fn callers(&self, panic: &Panic) -> Vec<SiteId> {
        self.in_package(panic).skip(1).filter_map(|(file, position)| site_at(self.program, file, position)).collect()
    }

    /// Whether the innermost frame in the package is at `check`.
    pub fn confirm(&self, panic: &Panic, check: CheckId) -> Outcome<()> {
        let Some((file, position)) = self.innermost(panic) else {
            return Err("the compiled program panics in none of the files that were checked".to_owned());
        };
        let span = self.program.sites[check.site].span;
        let is_inside =
            (span.start..=span.end).contains(&position) && position.line - span.start.line <= LINE_TOLERANCE;
        if file == span.file && (position.line == span.start.line || is_inside) {
            return Ok(());
        }
        let name = self.program.files[file].file_name().unwrap_or_default().display();
        Err(format!("the compiled program panics elsewhere, at {name}:{}:{}", position.line, position.column))
    }
}

fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
