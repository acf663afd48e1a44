//! What `aplomb translate` says. These types are the JSON, whose fields may be added to but never changed.

use super::package::Translated;
use crate::report::SCHEMA;
use aplomb_ir::Span;
use aplomb_pure::lean::{Goal, PROOFS, Printer};
use serde::Serialize;
use std::path::{Path, PathBuf};

#[derive(Serialize)]
pub struct Report {
    schema: u32,
    module: String,
    functions: Vec<Item>,
    constants: Vec<Item>,
    goals: Vec<String>,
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
    status: Status,
    reason: Option<String>,
    #[serde(flatten)]
    at: Line,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Translated,
    External,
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
    pub(super) fn new(translated: &Translated, printer: &Printer, goals: &[Goal], folder: &Path) -> Report {
        let Translated { package, source, translation } = translated;
        let line = |span: Option<Span>| Line {
            file: span.map(|span| crate::sources::file_name(&package.root, &source.program.files[span.file])),
            line: span.map(|span| span.start.line),
        };
        let (mut functions, mut constants) = (Vec::new(), Vec::new());
        for (export, outcome) in source.exports.iter().zip(&translation.outcomes) {
            let obstacle = outcome.as_ref().err();
            if export.is_constant { &mut constants } else { &mut functions }.push(Item {
                name: export.name.clone(),
                lean: outcome.as_ref().ok().map(|&id| printer.full_name(id)),
                status: if obstacle.is_some() { Status::Skipped } else { Status::Translated },
                reason: obstacle.map(|obstacle| obstacle.reason.clone()),
                at: line(obstacle.and_then(|obstacle| obstacle.span).or(export.span)),
            });
        }
        functions.extend(printer.externals().map(|id| Item {
            name: translation.externals[&id].name.clone(),
            lean: Some(printer.full_name(id)),
            status: Status::External,
            reason: Some(translation.externals[&id].reason()),
            at: Line::default(),
        }));
        let loops = translation.loop_heads.iter().map(|head| Loop {
            function: head.function.clone(),
            at: line(head.span),
            state: head.state.lines().map(str::to_owned).collect(),
        });
        let goals = goals.iter().map(|goal| printer.goal_name(goal.function)).collect();
        let (module, folder) = (printer.name.clone(), folder.to_owned());
        Report { schema: SCHEMA, module, functions, constants, goals, loops: loops.collect(), runs: None, folder }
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
        for Item { name, status, reason, at, .. } in self.functions.iter().chain(&self.constants) {
            match status {
                Status::Translated => {}
                Status::External => lines.push(format!("external `{name}`: taken to be a function of its arguments")),
                Status::Skipped => {
                    lines.push(format!("skipped `{name}`{at}: {}", reason.as_deref().unwrap_or_default()))
                }
            }
        }
        lines.extend(self.goals.iter().map(|goal| format!("goal `{goal}` ({PROOFS})")));
        let [translated, skipped] =
            [Status::Translated, Status::Skipped].map(|status| self.with_status(status).count());
        let file = self.folder.join(format!("{}.lean", self.module));
        lines.push(format!("{translated} translated, {skipped} skipped; written to {}", file.display()));
        lines.join("\n") + "\n"
    }
}
