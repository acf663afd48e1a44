//! What `aplomb ownership` finds. These types are the JSON, whose fields may be added to but never changed.

use crate::front_end::Subject;
use aplomb_ir::{FileId, Position};
use aplomb_ownership::{Explanation, Reason};
use serde::Serialize;
use std::path::PathBuf;

#[derive(Default, Serialize)]
pub struct Report {
    pub schema: u32,
    /// Whether there is no conflict and nothing unsupported.
    pub typed: bool,
    pub functions: Vec<Function>,
    pub conflicts: Vec<Conflict>,
    pub unsupported: Vec<Unsupported>,
}

#[derive(Serialize)]
pub struct Function {
    pub package: String,
    pub name: String,
    pub calls: Vec<Line>,
    pub signature: Signature,
    pub lines: Vec<AfterLine>,
}

#[derive(Serialize)]
pub struct Signature {
    pub entry: Vec<Share>,
    pub exit: Vec<Share>,
    pub result: Vec<Share>,
}

#[derive(Serialize)]
pub struct AfterLine {
    #[serde(flatten)]
    pub at: Line,
    pub shares: Vec<Share>,
}

#[derive(Serialize)]
pub struct Line {
    pub file: String,
    pub line: u32,
    #[serde(skip)]
    pub path: PathBuf,
}

#[derive(Serialize)]
pub struct Share {
    pub name: String,
    /// As `1`, `0` or `2/3`.
    pub fraction: String,
    pub deep: bool,
}

#[derive(Serialize)]
pub struct Conflict {
    pub lines: Vec<Demand>,
    pub arguments_may_alias: bool,
}

#[derive(Serialize)]
pub struct Demand {
    #[serde(flatten)]
    pub at: Line,
    pub column: u32,
    pub kind: &'static str,
    #[serde(skip)]
    pub end: Position,
    #[serde(skip)]
    pub label: &'static str,
}

#[derive(Serialize)]
pub struct Unsupported {
    /// Absent if it is about the whole input.
    pub entry: Option<String>,
    pub reason: String,
}

impl Report {
    pub fn add(&mut self, subject: &Subject, explanation: Explanation) {
        let line = |file: FileId, line| Line {
            file: subject.file_name(file),
            line,
            path: subject.program.files[file].clone(),
        };
        let share =
            |it: aplomb_ownership::Share| Share { name: it.name, fraction: it.fraction.to_string(), deep: it.is_deep };
        let shares = |all: Vec<_>| all.into_iter().map(share).collect();
        self.functions.extend(explanation.functions.into_iter().map(|function| {
            Function {
                package: subject.name.clone(),
                name: function.name,
                calls: function.calls.iter().map(|call| line(call.file, call.start.line)).collect(),
                signature: Signature {
                    entry: shares(function.entry),
                    exit: shares(function.exit),
                    result: shares(function.result),
                },
                lines: function
                    .lines
                    .into_iter()
                    .map(|(at, all)| AfterLine { at: line(at.0, at.1), shares: shares(all) })
                    .collect(),
            }
        }));
        let demand = |((file, start, end), reason): ((FileId, Position, Position), Reason)| {
            let (kind, label) = describe(reason);
            Demand { at: line(file, start.line), column: start.column, kind, end, label }
        };
        self.conflicts.extend(explanation.conflicts.into_iter().map(|conflict| Conflict {
            lines: conflict.lines.into_iter().map(demand).collect(),
            arguments_may_alias: conflict.involves_entry,
        }));
        let unsupported = explanation.unsupported.into_iter();
        self.unsupported
            .extend(unsupported.map(|(entry, why)| Unsupported { entry: Some(entry), reason: why.to_string() }));
    }
}

pub fn describe(reason: Reason) -> (&'static str, &'static str) {
    match reason {
        Reason::Write => ("write", "this write needs the whole cell"),
        Reason::Split => ("split", "a name is copied here, and the two divide its share"),
        Reason::Shuffle => ("shuffle", "two names of one cell trade shares here"),
        Reason::Join => ("join", "after this, a name keeps only what it has on every path"),
        Reason::Call | Reason::Entry => ("call", "this call passes on a share"),
        Reason::Return => ("return", "after this, the function gives back its shares"),
    }
}
