//! The report in the style of rustc's diagnostics.

use super::diagnostic::{self, plural};
use super::overview;
use crate::report::{Check, Report, Status, Suppression, Tally, TypeInvariant};
use crate::sources::Sources;
use annotate_snippets::renderer::{DEFAULT_ERROR_STYLE, DEFAULT_NOTE_STYLE, DEFAULT_WARNING_STYLE};
use annotate_snippets::{Group, Level, Renderer, normalize_untrusted_str as printable};
use std::time::Duration;

/// With colours, which the stream removes where they are not wanted. With `all`, no findings are shown as a group.
pub fn render(report: &Report, all: bool, elapsed: Option<Duration>) -> String {
    let mut sources = Sources::default();
    let (first, later) = report.warnings.split_at(usize::from(!report.complete).min(report.warnings.len()));
    let mut sections = Vec::from_iter(first.iter().map(|text| warning(text)));
    sections.extend(report.type_invariants.iter().flatten().map(type_invariant));
    let with_invariants = report.checks.iter().filter(|check| check.invariants.is_some());
    sections.extend(with_invariants.map(|check| diagnostic::of_check(&mut sources, check, None, None)));
    sections.extend(overview::findings(report, all, &mut sources));
    if report.entries.is_empty() && report.verdict == Status::Proved {
        let title = Level::WARNING.primary_title("nothing here is public, so no run reaches any check");
        let help = Level::HELP.message("name a private function with --entry, as in `--entry parse`");
        sections.push(Renderer::styled().render(&[title.element(help)]));
    }
    if !report.stale.is_empty() {
        let entries = report
            .stale
            .iter()
            .map(|it| format!("\n  - {} in `{}`: {}", it.kind.name(), it.function, printable(&it.code)));
        sections.push(note(&format!(
            "the baseline has entries that are stale; --update-baseline drops them{}",
            String::from_iter(entries)
        )));
    }
    sections.extend(later.iter().map(|text| warning(text)));
    if report.checks.iter().any(|check| check.status == Status::Proved) {
        let list: String = report.assumptions.iter().map(|assumption| format!("\n  - {assumption}")).collect();
        sections.push(note(&format!("the proofs assume that{list}")));
    }
    sections.push(summary(report, elapsed));
    sections.join("\n\n") + "\n"
}

/// Only why checks are unknown, and the summary.
pub fn causes(report: &Report, elapsed: Duration) -> String {
    let table = table(&report.causes);
    let title = if table.is_empty() { "no check is unknown" } else { "why checks are unknown" };
    format!("{}\n\n{}\n", note(&format!("{title}{table}")), summary(report, Some(elapsed)))
}

/// One line for each cause, and one more for each of its parts.
fn table(tallies: &[Tally]) -> String {
    let mut table = String::new();
    for tally in tallies {
        table += &format!("\n{:>6}  {} [{}]", tally.checks, tally.kind.description(), tally.kind.name());
        for part in &tally.parts {
            table += &format!("\n{:>12}  `{}`, as at {}", part.checks, part.name, part.first);
        }
    }
    table
}

fn warning(text: &str) -> String {
    Renderer::styled().render(&[Group::with_title(Level::WARNING.primary_title(text))])
}

fn note(text: &str) -> String {
    format!("{DEFAULT_NOTE_STYLE}note{DEFAULT_NOTE_STYLE:#}: {text}")
}

fn type_invariant(invariant: &TypeInvariant) -> String {
    let facts: String = invariant.facts.iter().map(|fact| format!("\n  - {fact}")).collect();
    note(&format!("in every `{}` that the API can produce{facts}", invariant.name))
}

fn summary(report: &Report, elapsed: Option<Duration>) -> String {
    let style = match report.verdict {
        Status::Proved => DEFAULT_NOTE_STYLE,
        Status::Unknown => DEFAULT_WARNING_STYLE,
        Status::Refuted => DEFAULT_ERROR_STYLE,
    };
    let time = elapsed.map(|elapsed| format!("; {:.1} s", elapsed.as_secs_f64())).unwrap_or_default();
    let time = if report.complete { time } else { format!("{time}; cut short") };
    format!("{style}{}{style:#}: {}{time}{}", report.verdict.name(), counts(report), excuses(report))
}

pub(super) fn counts(report: &Report) -> String {
    let documented = report.checks.iter().filter(|check| check.status == Status::Refuted && check.documented).count();
    let unreached_count = report.checks.iter().filter(|check| !check.reached).count();
    let unreached = if unreached_count == 0 { String::new() } else { format!(", {unreached_count} never reached") };
    let is_certified = |check: &&Check| check.reached && check.certified == Some(true);
    let certified = report.certified.map(|_| report.checks.iter().filter(is_certified).count());
    let among = |count: Option<usize>, word| count.map(|count| format!(" of which {count} {word}")).unwrap_or_default();
    format!(
        "{} ({} proved{}{unreached}, {} refuted{}, {} unknown); read {} of {}",
        plural(report.checks.len(), "check"),
        report.count(Status::Proved) - unreached_count,
        among(certified, "certified"),
        report.count(Status::Refuted),
        among(Some(documented).filter(|&count| count > 0), "documented"),
        report.count(Status::Unknown),
        report.functions.read,
        plural(report.functions.total, "function"),
    )
}

/// Another line, if some findings do not count for the exit status.
fn excuses(report: &Report) -> String {
    let count = |test: fn(&Check) -> bool| report.checks.iter().filter(|check| test(check)).count();
    let excused = [
        (count(|it| matches!(it.suppressed, Some(Suppression::Baseline))), "in the baseline"),
        (count(|it| matches!(it.suppressed, Some(Suppression::Exclusion { .. }))), "excluded"),
        (count(|it| matches!(it.suppressed, Some(Suppression::Comment { .. }))), "accepted in the source"),
        (count(|it| it.is_open() && !it.fails), "allowed by fail-on"),
    ];
    let excused =
        Vec::from_iter(excused.iter().filter(|it| it.0 > 0).map(|(count, how)| format!("{count} {how}"))).join(", ");
    match count(|it| it.fails) {
        _ if excused.is_empty() => String::new(),
        0 => format!(
            "
{DEFAULT_NOTE_STYLE}passed{DEFAULT_NOTE_STYLE:#}: {excused}"
        ),
        failing => format!(
            "
{DEFAULT_ERROR_STYLE}failed{DEFAULT_ERROR_STYLE:#}: {}, besides {excused}",
            plural(failing, "finding")
        ),
    }
}
