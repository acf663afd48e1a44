//! The baseline's file. What one release wrote, every later one must read.

use super::code::Identity;
use super::route::Route;
use crate::digest::Digest;
use crate::failure::Failure;
use crate::output::write_atomically;
use crate::report::{Accepted, Status};
use crate::sources::{parse_versioned, read_text};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

const FORMAT: u64 = 2;

/// Format 1 is this without `functions`, and with entries that have neither an identity nor ways.
#[derive(Default, Serialize, Deserialize)]
pub struct File {
    format: u64,
    pub findings: Vec<Entry>,
    /// By package, the shape of each function that an entry names, by which it is known under another name.
    #[serde(default)]
    pub functions: BTreeMap<String, BTreeMap<String, Digest>>,
}

/// It has no line, so that it changes only when the finding does. Two findings may have equal entries.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    #[serde(flatten)]
    pub accepted: Accepted,
    /// Without one, it is matched by its fingerprint, and excuses every way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<Identity>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub documented: bool,
    #[serde(default)]
    pub ways: BTreeMap<WayStatus, Vec<Route>>,
}

/// In the order of how much an entry with it excuses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WayStatus {
    Unknown,
    Refuted,
    Untried,
}

impl WayStatus {
    pub fn of(status: Option<Status>) -> WayStatus {
        match status {
            None => WayStatus::Untried,
            Some(Status::Refuted) => WayStatus::Refuted,
            Some(Status::Unknown | Status::Proved) => WayStatus::Unknown,
        }
    }
}

impl File {
    /// Only one that `is_to_be_updated` may have the markers of a merge conflict. It then has both sides' entries.
    pub fn read(path: &Path, is_to_be_updated: bool) -> Result<File, Failure> {
        let parse = |text: &str| parse_versioned::<File>((path, text), "a baseline", ("format", 1..=FORMAT));
        let text = read_text(path)?;
        if is_to_be_updated && text.trim().is_empty() {
            return Ok(File::default());
        }
        let Some([ours, theirs]) = sides_of_conflict(&text) else { return parse(&text) };
        if !is_to_be_updated {
            let problem = "has the markers of a merge conflict; --update-baseline resolves it";
            return Err(Failure::BadInput(format!("`{}` {problem}", path.display())));
        }
        match (parse(&ours), parse(&theirs)) {
            (Ok(ours), Ok(theirs)) => Ok(ours.joined(theirs)),
            // Git pairs lines, not entries, so a side need not be JSON.
            (Ok(file), Err(_)) | (Err(_), Ok(file)) => Ok(file),
            (Err(failure), Err(_)) => Err(failure),
        }
    }

    fn joined(mut self, other: File) -> File {
        let mut unpaired = self.findings.clone();
        for entry in other.findings {
            match unpaired.iter().position(|known| *known == entry) {
                Some(position) => drop(unpaired.remove(position)),
                None => self.findings.push(entry),
            }
        }
        for (package, shapes) in other.functions {
            self.functions.entry(package).or_default().extend(shapes);
        }
        self
    }

    pub fn write(&mut self, path: &Path) -> Result<(), Failure> {
        self.format = FORMAT;
        self.findings.sort();
        let mut named: BTreeMap<String, BTreeMap<String, Digest>> = BTreeMap::new();
        for entry in &self.findings {
            let package = &entry.accepted.package;
            for function in entry.functions() {
                if let Some(shape) = self.functions.get(package).and_then(|shapes| shapes.get(function)) {
                    named.entry(package.clone()).or_default().insert(function.to_owned(), shape.clone());
                }
            }
        }
        self.functions = named;
        let json = serde_json::to_string_pretty(self).expect("every key is a string");
        write_atomically(path, (json + "\n").as_bytes())
    }
}

impl Entry {
    pub fn function(&self) -> &str {
        aplomb_ir::enclosing_function(&self.accepted.function)
    }

    pub fn routes(&self) -> impl Iterator<Item = (WayStatus, &Route)> {
        self.ways.iter().flat_map(|(&status, routes)| routes.iter().map(move |route| (status, route)))
    }

    /// Its own, and those on its ways.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        self.routes().flat_map(|(_, route)| route.steps()).map(|step| &*step.function).chain([self.function()])
    }
}

/// The text as each side would have it, if it has conflict markers.
fn sides_of_conflict(text: &str) -> Option<[String; 2]> {
    let (mut sides, mut belongs_to, mut has_markers) = ([String::new(), String::new()], [true, true], false);
    for line in text.lines() {
        belongs_to = match line.get(..7) {
            Some("<<<<<<<") => [true, false],
            Some("|||||||") => [false, false],
            Some("=======") => [false, true],
            Some(">>>>>>>") => [true, true],
            _ => {
                for (side, _) in sides.iter_mut().zip(belongs_to).filter(|(_, belongs)| *belongs) {
                    *side += line;
                    side.push('\n');
                }
                continue;
            }
        };
        has_markers = true;
    }
    has_markers.then_some(sides)
}
