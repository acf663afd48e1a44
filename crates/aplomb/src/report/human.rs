//! The report in the style of rustc's diagnostics.

use super::{Check, Counterexample, Place, Report, Status, TypeInvariant, causes};
use crate::replay::Replayed;
use crate::sources::Sources;
use annotate_snippets::renderer::{DEFAULT_ERROR_STYLE, DEFAULT_NOTE_STYLE, DEFAULT_WARNING_STYLE};
use annotate_snippets::{Group, Level, Renderer};
use aplomb_ir::{CheckKind, Position};
use std::cmp::Reverse;
use std::time::Duration;

/// A panic's message is cut to this many characters beside the source line.
const LABEL_LIMIT: usize = 100;
/// With fewer unknown checks, a ranking of their causes would only repeat them.
const WORTH_RANKING: usize = 5;

/// With colours, which the stream removes where they are not wanted.
pub fn render(report: &Report, elapsed: Duration) -> String {
    let mut sources = Sources::default();
    let mut sections = Vec::from_iter(report.type_invariants.iter().flatten().map(type_invariant));
    sections.extend(report.checks.iter().filter_map(|check| sources.proof(check)));
    let mut open: Vec<&Check> = report.checks.iter().filter(|check| check.status != Status::Proved).collect();
    open.sort_by_key(|check| (Reverse(check.status), check.documented));
    sections.extend(open.iter().map(|check| sources.check(check)));
    if open.iter().filter(|check| check.status == Status::Unknown).count() >= WORTH_RANKING {
        let table = causes::table(&report.causes, false);
        sections.push(note(&format!("why checks are unknown (--causes says more){table}")));
    }
    if report.entries.is_empty() && report.verdict == Status::Proved {
        let title = Level::WARNING.primary_title("nothing here is public, so no run reaches any check");
        let help = Level::HELP.message("name a private function with --entry, as in `--entry main`");
        sections.push(Renderer::styled().render(&[title.element(help)]));
    }
    for warning in &report.warnings {
        sections.push(Renderer::styled().render(&[Group::with_title(Level::WARNING.primary_title(warning))]));
    }
    if report.checks.iter().any(|check| check.status == Status::Proved) {
        let list: String = report.assumptions.iter().map(|assumption| format!("\n  - {assumption}")).collect();
        sections.push(note(&format!("the proofs assume that{list}")));
    }
    sections.push(summary(report, elapsed));
    sections.join("\n\n") + "\n"
}

/// Only why checks are unknown, and the summary.
pub fn render_causes(report: &Report, elapsed: Duration) -> String {
    let table = causes::table(&report.causes, true);
    let title = if table.is_empty() { "no check is unknown" } else { "why checks are unknown" };
    format!("{}\n\n{}\n", note(&format!("{title}{table}")), summary(report, elapsed))
}

fn note(text: &str) -> String {
    format!("{DEFAULT_NOTE_STYLE}note{DEFAULT_NOTE_STYLE:#}: {text}")
}

fn type_invariant(invariant: &TypeInvariant) -> String {
    let facts: String = invariant.facts.iter().map(|fact| format!("\n  - {fact}")).collect();
    note(&format!("in every `{}` that the API can produce{facts}", invariant.name))
}

/// Where a run on the interpreter failed, if that is in the package.
pub fn render_failure(place: Option<&Place>) -> String {
    match place {
        Some(place) => Sources::default().diagnostic(Level::ERROR, failure(place.kind), place, None, None),
        None => Renderer::styled().render(&[Group::with_title(Level::ERROR.primary_title("the run panicked"))]),
    }
}

fn summary(report: &Report, elapsed: Duration) -> String {
    let count = |status| report.checks.iter().filter(|check| check.status == status).count();
    let (word, style) = match report.verdict {
        Status::Proved => ("proved", DEFAULT_NOTE_STYLE),
        Status::Unknown => ("unknown", DEFAULT_WARNING_STYLE),
        Status::Refuted => ("refuted", DEFAULT_ERROR_STYLE),
    };
    let plural = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let documented =
        match report.checks.iter().filter(|check| check.status == Status::Refuted && check.documented).count() {
            0 => String::new(),
            count => format!(" of which {count} documented"),
        };
    let certified = report.certified.map(|count| format!(" of which {count} certified")).unwrap_or_default();
    format!(
        "{style}{word}{style:#}: {} ({} proved{certified}, {} refuted{documented}, {} unknown); read {} of {}; {:.1} s",
        plural(report.checks.len(), "check"),
        count(Status::Proved),
        count(Status::Refuted),
        count(Status::Unknown),
        report.functions.read,
        plural(report.functions.total, "function"),
        elapsed.as_secs_f64()
    )
}

fn failure(kind: CheckKind) -> &'static str {
    match kind {
        CheckKind::Overflow => "an arithmetic overflow",
        CheckKind::Divide => "a division by zero",
        CheckKind::Index => "an index out of bounds",
        CheckKind::Range => "an invalid range",
        CheckKind::Unwrap => "a failed unwrap",
        CheckKind::Assert => "a failed assertion",
        CheckKind::Panic => "an explicit panic",
        CheckKind::Borrow => "a conflicting `RefCell` borrow",
        CheckKind::Call => "a panic inside this call",
        CheckKind::Alias => "an `alias` that does not hold",
        CheckKind::Null => "a use of `null`",
    }
}

fn how_to_fail(run: &Counterexample) -> String {
    let inputs: String = run.inputs.iter().map(|input| format!("\n{input}")).collect();
    match (&run.program, run.replayed) {
        (Some(program), Replayed::Native) => format!("this program panics here:\n{}", program.trim_end()),
        (Some(program), Replayed::Interpreter) => {
            format!("on the interpreter, this program fails here:\n{}", program.trim_end())
        }
        (None, Replayed::Native) => format!("running `{}` panics here", run.entry),
        (None, Replayed::Interpreter) if inputs.is_empty() => format!("on the interpreter, `{}` fails here", run.entry),
        (None, Replayed::Interpreter) => format!("on the interpreter, `{}` fails here, given:{inputs}", run.entry),
    }
}

fn label(message: &str) -> String {
    let line = message.lines().next().unwrap_or_default();
    line.char_indices().nth(LABEL_LIMIT).map_or(line.to_owned(), |(end, _)| format!("{}...", &line[..end]))
}

impl Sources {
    fn proof(&mut self, check: &Check) -> Option<String> {
        let note = Some(check.invariants.as_ref()?.join("\n")).filter(|note| !note.is_empty());
        Some(self.diagnostic(
            Level::NOTE,
            &format!("ruled out {}", failure(check.place.kind)),
            &check.place,
            None,
            note,
        ))
    }

    fn check(&mut self, check: &Check) -> String {
        let failure = failure(check.place.kind);
        if let Some(run) = &check.counterexample {
            let mark = if check.documented { ", documented under `# Panics`," } else { "" };
            let (title, label) = (format!("found {failure}{mark}"), run.message.as_deref().map(label));
            return self.diagnostic(Level::ERROR, &title, &check.place, label, Some(how_to_fail(run)));
        }
        if check.place.source.is_none() {
            let package = Some(&check.place.package).filter(|name| !name.is_empty());
            let title = package.map_or("nothing was checked".to_owned(), |name| format!("`{name}` was not checked"));
            let reason = check.reason.iter().map(|reason| Level::NOTE.message(reason));
            return Renderer::styled().render(&[Level::WARNING.primary_title(title).elements(reason)]);
        }
        self.diagnostic(Level::WARNING, &format!("cannot rule out {failure}"), &check.place, None, check.reason.clone())
    }

    fn diagnostic(
        &mut self,
        level: Level,
        title: &str,
        place: &Place,
        label: Option<String>,
        note: Option<String>,
    ) -> String {
        let title = level.primary_title(format!("{title} in `{}`", place.function)).id(place.kind.name());
        let mut group = Group::with_title(title);
        if let Some((path, end)) = &place.source {
            group = self.quote(group, path, (Position { line: place.line, column: place.column }, *end), label);
        }
        Renderer::styled().render(&[group.elements(note.map(|note| Level::NOTE.message(note)))])
    }
}
