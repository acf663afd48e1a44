//! What `aplomb translate` says. These types are the JSON, whose fields may be added to but never changed.

use super::goals::Goals;
use super::package::Translated;
use crate::report::SCHEMA;
use aplomb_borrows::{Obstacle, Unknown};
use aplomb_ir::{External, Span};
use aplomb_pure::FunctionId;
use aplomb_pure::lean::{PROOFS, Printer};
use serde::Serialize;
use std::path::{Path, PathBuf};

#[derive(Default, Serialize)]
pub struct Report {
    schema: u32,
    /// The first of `modules`.
    module: String,
    /// One for each package.
    modules: Vec<String>,
    functions: Vec<Item>,
    constants: Vec<Item>,
    goals: Vec<String>,
    warnings: Vec<String>,
    loops: Vec<Loop>,
    /// Only for the tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<Vec<super::evaluate::Run>>,
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Serialize)]
struct Item {
    name: String,
    /// Absent if it is skipped.
    lean: Option<String>,
    module: String,
    status: Status,
    reason: Option<String>,
    /// The Lean names of the functions without a body that it reaches.
    rests_on: Vec<String>,
    /// Whether the user's file of externals defines it.
    #[serde(skip)]
    is_defined: bool,
    #[serde(flatten)]
    at: Line,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Translated,
    External,
    Opaque,
    Skipped,
}

#[derive(Default, Serialize)]
struct Line {
    file: Option<String>,
    line: Option<u32>,
}

#[derive(Serialize)]
struct Loop {
    function: String,
    #[serde(flatten)]
    at: Line,
    state: Vec<String>,
}

impl std::fmt::Display for Line {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.file.as_ref().zip(self.line).map_or(Ok(()), |(file, line)| write!(f, " ({file}:{line})"))
    }
}

impl Report {
    pub(super) fn new(folder: &Path, goals: &[Goals]) -> Report {
        let warnings = goals.iter().flat_map(|goals| goals.warnings.clone()).collect();
        let goals = goals.iter().flat_map(Goals::names).collect();
        Report { schema: SCHEMA, goals, warnings, folder: folder.to_owned(), ..Report::default() }
    }

    /// `externals` is the user's file of them.
    pub(super) fn add(&mut self, translated: &Translated, printer: &Printer, externals: Option<&str>) {
        let Translated { package, source, translation, .. } = translated;
        let line = |span: Option<Span>| Line {
            file: span.map(|span| crate::sources::file_name(&package.root, &source.program.files[span.file])),
            line: span.map(|span| span.start.line),
        };
        let item = |name: &str, id: FunctionId, at: Line| {
            let (status, reason) = match translation.unknowns.get(&id) {
                Some(Unknown::External(external)) => (Status::External, Some(external.reason())),
                Some(_) => (Status::Opaque, None),
                None => (Status::Translated, None),
            };
            let unknowns = translation.rests_on(id).into_iter().filter(|&(unknown, _)| unknown != id);
            let rests_on = unknowns.map(|(unknown, _)| printer.full_name(unknown)).collect();
            let is_defined = status != Status::Translated && externals.is_some_and(|it| printer.is_defined_in(it, id));
            let reason = if is_defined { Some(format!("defined in {}", printer.externals_path())) } else { reason };
            let (lean, module) = (Some(printer.full_name(id)), printer.name.clone());
            Item { name: name.to_owned(), lean, module, status, reason, rests_on, is_defined, at }
        };
        let skipped = |name: &str, obstacle: &Obstacle, span: Option<Span>| Item {
            name: name.to_owned(),
            lean: None,
            module: printer.name.clone(),
            status: Status::Skipped,
            reason: Some(obstacle.reason.clone()),
            rests_on: Vec::new(),
            is_defined: false,
            at: line(obstacle.span.or(span)),
        };
        for (export, outcome) in source.exports.iter().zip(&translation.outcomes).filter(|(it, _)| !it.is_left_out) {
            if export.is_constant { &mut self.constants } else { &mut self.functions }.push(match outcome {
                Ok(id) => item(&export.name, *id, line(export.span)),
                Err(obstacle) => skipped(&export.name, obstacle, export.span),
            });
        }
        for id in printer.externals().filter(|id| !translation.exported.contains(id)) {
            self.functions.extend(translation.unknowns.get(&id).map(|unknown| match unknown {
                Unknown::External(External { name, .. }) | Unknown::Opaque(name) => item(name, id, Line::default()),
                // A copy of a generic function.
                Unknown::Skipped { name, obstacle } => skipped(name, obstacle, None),
            }));
        }
        self.loops.extend(translation.loop_heads.iter().map(|head| Loop {
            function: head.function.clone(),
            at: line(head.span),
            state: head.state.lines().map(str::to_owned).collect(),
        }));
        self.modules.push(printer.name.clone());
        self.module = self.modules[0].clone();
    }

    fn with_status(&self, status: Status) -> impl Iterator<Item = &Item> {
        self.functions.iter().filter(move |function| function.status == status)
    }

    pub fn is_whole(&self) -> bool {
        self.with_status(Status::Skipped).next().is_none()
    }

    pub fn render(&self) -> String {
        let mut lines = Vec::new();
        for Loop { function, at, state } in &self.loops {
            lines.push(format!(
                "loop in `{function}`{at}:{}",
                if state.is_empty() { " nothing is borrowed" } else { "" }
            ));
            lines.extend(state.iter().map(|line| format!("    {line}")));
        }
        for Item { name, status, reason, is_defined, at, .. } in self.functions.iter().chain(&self.constants) {
            let reason = reason.as_deref().unwrap_or_default();
            let meaning = if *is_defined { reason } else { "taken to be a function of its arguments" };
            match status {
                Status::Translated => {}
                Status::External => lines.push(format!("external `{name}`: {meaning}")),
                Status::Opaque => lines.push(format!("opaque `{name}`: {meaning}")),
                Status::Skipped => lines.push(format!("skipped `{name}`{at}: {reason}")),
            }
        }
        lines.extend(self.goals.iter().map(|goal| format!("goal `{goal}` ({PROOFS})")));
        lines.extend(self.warnings.iter().map(|warning| format!("warning: {warning}")));
        let [translated, skipped] =
            [Status::Translated, Status::Skipped].map(|status| self.with_status(status).count());
        let resting = match self.with_status(Status::Translated).filter(|it| !it.rests_on.is_empty()).count() {
            0 => String::new(),
            count => format!(" ({count} with calls of functions that have no body)"),
        };
        let files = self.modules.iter().map(|module| self.folder.join(format!("{module}.lean")).display().to_string());
        lines.push(format!(
            "{translated} translated{resting}, {skipped} skipped; written to {}",
            Vec::from_iter(files).join(", ")
        ));
        lines.join("\n") + "\n"
    }
}
