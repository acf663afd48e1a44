//! Quotes the user's files in messages.

mod operations;
mod text;

pub use operations::{Operand, Operation};
pub use text::Text;

use crate::failure::Failure;
use annotate_snippets::{AnnotationKind, Group, Origin, Snippet};
use aplomb_ir::Position;
use operations::Operations;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Sources {
    /// The files that have been quoted; `None` for one that can no longer be read.
    texts: BTreeMap<PathBuf, Option<Text>>,
    operations: BTreeMap<PathBuf, Operations>,
}

impl Sources {
    pub fn text(&mut self, path: &Path) -> Option<&str> {
        self.indexed(path).map(Text::as_str)
    }

    pub fn indexed(&mut self, path: &Path) -> Option<&Text> {
        self.texts.entry(path.to_owned()).or_insert_with(|| read_text(path).ok().map(Text::new)).as_ref()
    }

    /// Lines count from 1.
    pub fn line(&mut self, path: &Path, line: u32) -> Option<&str> {
        self.indexed(path)?.lines_from(line).next()
    }

    pub fn operations(&mut self, path: &Path) -> &Operations {
        if !self.operations.contains_key(path) {
            let operations = Operations::parse(self.text(path).unwrap_or_default());
            self.operations.insert(path.to_owned(), operations);
        }
        &self.operations[path]
    }

    /// Adds the lines from `start` to `end` to a message, with the part between the two underlined.
    pub fn quote<'a>(
        &mut self,
        group: Group<'a>,
        path: &Path,
        (start, end): (Position, Position),
        label: Option<String>,
    ) -> Group<'a> {
        match self.indexed(path).and_then(|text| text.between(start, end)) {
            Some((lines, span)) => {
                let snippet = Snippet::source(lines).line_start(start.line as usize).path(shown(path));
                group.element(snippet.annotation(AnnotationKind::Primary.span(span).label(label)))
            }
            None => {
                group.element(Origin::path(shown(path)).line(start.line as usize).char_column(start.column as usize))
            }
        }
    }
}

/// The path from `root`, as reports give it.
pub fn file_name(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Without a byte order mark.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    let text = std::fs::read_to_string(path);
    let text = text.map_err(|error| Failure::BadInput(format!("cannot read `{}`: {error}", path.display())))?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}

/// Reads JSON of ours that has its version in a field.
pub fn read_versioned<T: DeserializeOwned>(path: &Path, what: &str, (field, known): (&str, u64)) -> Result<T, Failure> {
    parse_versioned((path, &read_text(path)?), what, (field, known..=known))
}

pub fn parse_versioned<T: DeserializeOwned>(
    (path, text): (&Path, &str),
    what: &str,
    (field, known): (&str, std::ops::RangeInclusive<u64>),
) -> Result<T, Failure> {
    let damaged = |error| Failure::BadInput(format!("`{}` is not {what}, or is damaged: {error}", path.display()));
    let json: serde_json::Value = serde_json::from_str(text).map_err(damaged)?;
    if let Some(version) = json[field].as_u64().filter(|version| !known.contains(version)) {
        let problem = format!("has {field} {version}, and this release reads {field} {}", known.end());
        return Err(Failure::BadInput(format!("`{}` {problem}; use a newer aplomb", path.display())));
    }
    T::deserialize(json).map_err(damaged)
}

/// A path that the user's terminal can follow.
pub fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn underlined(text: &Text, start: (u32, u32), end: (u32, u32)) -> Option<String> {
        let position = |(line, column)| Position { line, column };
        text.between(position(start), position(end)).map(|(lines, span)| lines[span].to_owned())
    }

    #[test]
    fn columns_count_characters_whatever_the_file_s_encoding_marks() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "\u{feff}é + ü\r\nf(a,\r\n  b);\r\n").unwrap();
        let mut sources = Sources::default();
        let text = sources.indexed(file.path()).unwrap();
        assert_eq!(underlined(text, (1, 1), (1, 6)).unwrap(), "é + ü");
        assert_eq!(underlined(text, (1, 5), (1, 6)).unwrap(), "ü");
        assert_eq!(underlined(text, (2, 1), (3, 5)).unwrap(), "f(a,\n  b)");
    }

    #[test]
    fn a_file_that_has_changed_since_it_was_read_is_not_quoted() {
        assert_eq!(underlined(&Text::new("short".to_owned()), (4, 1), (4, 9)), None);
    }
}
