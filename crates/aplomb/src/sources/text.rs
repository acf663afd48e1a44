//! A file's text with an index of its lines, since a report may quote each of many thousands.

use aplomb_ir::Position;
use std::ops::Range;

#[derive(Default)]
pub struct Text {
    text: String,
    line_starts: Vec<usize>,
}

impl Text {
    pub fn new(text: String) -> Text {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect();
        Text { text, line_starts }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// In bytes. Lines count from 1, and one that is not there starts at the end.
    pub fn line_start(&self, line: u32) -> usize {
        self.line_starts.get(line.saturating_sub(1) as usize).copied().unwrap_or(self.text.len())
    }

    pub fn lines_from(&self, line: u32) -> std::str::Lines<'_> {
        if line == 0 { "".lines() } else { self.text[self.line_start(line)..].lines() }
    }

    /// The whole lines from `start` to `end`, and the bytes between the two within them.
    pub fn between(&self, start: Position, end: Position) -> Option<(String, Range<usize>)> {
        let lines = self.lines_from(start.line);
        let lines: Vec<_> = lines.take(end.line.checked_sub(start.line)? as usize + 1).collect();
        let offset = |line: &str, column: u32| {
            line.char_indices().nth(column.saturating_sub(1) as usize).map_or(line.len(), |(offset, _)| offset)
        };
        let (first, last, quoted) = (lines.first()?, lines.last()?, lines.join("\n"));
        let span = offset(first, start.column)..quoted.len() - last.len() + offset(last, end.column);
        (span.start <= span.end).then_some((quoted, span))
    }
}
