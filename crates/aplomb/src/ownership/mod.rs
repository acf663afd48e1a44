//! `aplomb ownership`. Its types are the JSON, whose fields may be added to but never changed.

use crate::cli::{Format, OwnershipArgs};
use crate::failure::Failure;
use crate::front_end::{self, Names, Subject};
use crate::output::{print_json, written};
use crate::report::{SCHEMA, Status};
use crate::session::Session;
use aplomb_ir::{FileId, Position};
use aplomb_ownership::{Explanation, Reason};
use serde::Serialize;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

mod human;

#[derive(Default, Serialize)]
struct Report {
    schema: u32,
    /// Whether there is no conflict and nothing unsupported.
    typed: bool,
    functions: Vec<Function>,
    conflicts: Vec<Conflict>,
    unsupported: Vec<Unsupported>,
}

#[derive(Serialize)]
struct Function {
    package: String,
    name: String,
    calls: Vec<Line>,
    signature: Signature,
    lines: Vec<AfterLine>,
}

#[derive(Serialize)]
struct Signature {
    entry: Vec<Share>,
    exit: Vec<Share>,
    result: Vec<Share>,
}

#[derive(Serialize)]
struct AfterLine {
    #[serde(flatten)]
    at: Line,
    shares: Vec<Share>,
}

#[derive(Serialize)]
struct Line {
    file: String,
    line: u32,
    #[serde(skip)]
    path: PathBuf,
}

#[derive(Serialize)]
struct Share {
    name: String,
    /// As `1`, `0` or `2/3`.
    fraction: String,
    deep: bool,
}

#[derive(Serialize)]
struct Conflict {
    lines: Vec<Demand>,
    arguments_may_alias: bool,
}

#[derive(Serialize)]
struct Demand {
    #[serde(flatten)]
    at: Line,
    column: u32,
    kind: &'static str,
    #[serde(skip)]
    end: Position,
    #[serde(skip)]
    label: &'static str,
}

#[derive(Serialize)]
struct Unsupported {
    /// Absent if it is about the whole input.
    entry: Option<String>,
    reason: String,
}

pub fn ownership(args: OwnershipArgs) -> Result<ExitCode, Failure> {
    let mut report = Report { schema: SCHEMA, ..Report::default() };
    Session::with(&args.common, |session| {
        let (subjects, unread) =
            front_end::read(session, &Names { entries: args.entries.clone(), ..Names::default() })?;
        report.unsupported.extend(unread.into_iter().map(|unread| Unsupported { entry: None, reason: unread.reason }));
        for subject in subjects {
            session.progress.step("Inferring", &subject.name);
            let (program, deadline) = (subject.program.clone(), session.deadline());
            let explain = move |_: &Session| {
                aplomb_ownership::explain(&program, deadline).map_err(|error| Failure::Unfinished(error.to_string()))
            };
            match session.stage("the inference of ownership", deadline, explain) {
                Ok(explanation) => report.add(&subject, explanation),
                Err(failure) => report.unsupported.push(Unsupported { entry: None, reason: failure.reason() }),
            }
        }
        Ok(())
    })?;
    report.typed = report.conflicts.is_empty() && report.unsupported.is_empty();
    match args.common.format {
        Format::Json => print_json(&report)?,
        _ => written(anstream::stdout().write_all(human::render(&report).as_bytes()))?,
    }
    Ok(if report.typed { Status::Proved } else { Status::Unknown }.exit_code())
}

impl Report {
    fn add(&mut self, subject: &Subject, explanation: Explanation) {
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

fn describe(reason: Reason) -> (&'static str, &'static str) {
    match reason {
        Reason::Write => ("write", "this write needs the whole cell"),
        Reason::Split => ("split", "a name is copied here, and the two divide its share"),
        Reason::Shuffle => ("shuffle", "two names of one cell trade shares here"),
        Reason::Join => ("join", "after this, a name keeps only what it has on every path"),
        Reason::Call | Reason::Entry => ("call", "this call passes on a share"),
        Reason::Return => ("return", "after this, the function gives back its shares"),
    }
}
