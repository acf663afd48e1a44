//! The findings as the terminal shows them: the refutations in full, then the package's own unknown arithmetic,
//! indexing and unwraps in brief, then one line for each other group.

use super::diagnostic::{self, plural};
use crate::report::{Check, Group, Place, Report, Section, Status, accept_comment, wording};
use crate::sources::Sources;
use annotate_snippets::normalize_untrusted_str as printable;
use annotate_snippets::renderer::{DEFAULT_HELP_STYLE, DEFAULT_LINE_NUM_STYLE, DEFAULT_WARNING_STYLE};
use std::collections::BTreeSet;

/// So few unknown checks are each shown in full.
const FEW_UNKNOWN: usize = 3;
/// How many more places of a group one line names.
const MOST_PLACES: usize = 5;
/// A quoted line is cut to this many characters.
const LONGEST_LINE: usize = 110;

/// A group, and its findings that nothing excuses. There is at least one.
type Open<'r> = (&'r Group, Vec<&'r Check>);

/// The paragraphs. With `all`, each finding has one of its own.
pub fn findings(report: &Report, all: bool, sources: &mut Sources) -> Vec<String> {
    let open = report.groups.iter().map(|group| (group, group.open(&report.checks)));
    let open: Vec<Open> = open.filter(|(_, checks)| !checks.is_empty()).collect();
    let unknown = report.checks.iter().filter(|check| check.is_open() && check.status == Status::Unknown).count();
    let (mut paragraphs, mut own, mut other) = (Vec::new(), Vec::new(), Vec::new());
    for (group, checks) in open {
        let is_unknown = group.section != Section::Refuted;
        if all || checks[0].is_unread() || is_unknown && unknown <= FEW_UNKNOWN {
            paragraphs
                .extend(checks.iter().map(|check| diagnostic::of_check(sources, check, None, Some(&group.advice))));
            continue;
        }
        match group.section {
            Section::Refuted => {
                paragraphs.push(diagnostic::of_check(sources, checks[0], symptoms(group, &checks), Some(&group.advice)))
            }
            Section::OwnCode => own.push((group, checks)),
            Section::Other => other.push((group, checks)),
        }
    }
    if !own.is_empty() {
        paragraphs.push(own_code(&own, sources));
    }
    if !other.is_empty() {
        paragraphs.push(other_groups(&other));
    }
    if !own.is_empty() || !other.is_empty() {
        paragraphs.push(format!(
            "{DEFAULT_HELP_STYLE}help{DEFAULT_HELP_STYLE:#}: --all shows each finding in full, and --causes counts the \
             unknown ones by cause\n      --update-baseline accepts today's findings, so that only new ones fail"
        ));
    }
    paragraphs
}

/// The refutations of a group after the first.
fn symptoms(group: &Group, checks: &[&Check]) -> Option<String> {
    let rest = checks.get(1..).filter(|rest| !rest.is_empty())?;
    let mut text = format!("{} {}, probably for the same cause:", plural(rest.len(), "more panic"), group.title);
    for Check { place, .. } in rest {
        text += &format!("\n{}: {} in `{}`", position(place), wording::failure(place.kind), place.function);
    }
    Some(text)
}

fn own_code(groups: &[Open], sources: &mut Sources) -> String {
    let mut text = heading(groups, "in the package's own code, the likeliest to fail first");
    let style = DEFAULT_LINE_NUM_STYLE;
    for (_, checks) in groups {
        let Check { place, triage, reason, leads_to, .. } = checks[0];
        let summary = triage.summary.as_ref().or(reason.as_ref()).map_or("", String::as_str);
        let callee = leads_to.as_ref().map_or(String::new(), |it| format!(" `{}`, called in", it.function));
        let about = format!("{} in{callee} `{}`: {summary}", place.kind.name(), place.function);
        text += &format!("\n {style}-->{style:#} {}: {}", printable(&position(place)), printable(&about));
        if let Some(line) = diagnostic::line(sources, place) {
            text += &format!("\n     {style}|{style:#} {}", printable(&shortened(line.trim())));
        }
        if checks.len() > 1 {
            text += &format!("\n     {style}={style:#} also {}", printable(&others(place, &checks[1..])));
        }
    }
    let help = format!("{DEFAULT_HELP_STYLE}help{DEFAULT_HELP_STYLE:#}");
    for kind in BTreeSet::from_iter(groups.iter().map(|(_, checks)| checks[0].place.kind)) {
        text += &format!("\n  {style}={style:#} {help}: {}: {}", kind.name(), wording::fix(kind));
    }
    let accept = accept_comment("KIND");
    text + &format!(
        "\n  {style}={style:#} {help}: if one is meant, or cannot happen: document it under `# Panics`, or add {accept}"
    )
}

fn other_groups(groups: &[Open]) -> String {
    let mut text = heading(groups, "by cause, each with its way out");
    for (group, checks) in groups {
        let line = format!("{}, as at {}: {}", group.title, position(&checks[0].place), group.advice);
        text += &format!("\n{:>6} {}", checks.len(), printable(&line));
    }
    text
}

fn heading(groups: &[Open], which: &str) -> String {
    let count = groups.iter().map(|(_, checks)| checks.len()).sum();
    format!("{DEFAULT_WARNING_STYLE}warning{DEFAULT_WARNING_STYLE:#}: {} {which}", plural(count, "unknown check"))
}

fn position(place: &Place) -> String {
    format!("{}:{}:{}", place.short_path(), place.line, place.column)
}

/// The rest of a group whose first check is at `first`.
fn others(first: &Place, rest: &[&Check]) -> String {
    let describe = |check: &&Check| {
        let place = &check.place;
        if place.start() == first.start() && place.file == first.file {
            format!("{} here", place.kind.name())
        } else {
            format!("at {}:{}", place.file, place.line)
        }
    };
    let mut named = Vec::from_iter(rest.iter().take(MOST_PLACES).map(describe));
    named.dedup();
    let named = named.join(", ");
    if rest.len() > MOST_PLACES { format!("{named} and {} more", rest.len() - MOST_PLACES) } else { named }
}

fn shortened(line: &str) -> String {
    line.char_indices().nth(LONGEST_LINE).map_or(line.to_owned(), |(end, _)| format!("{}…", &line[..end]))
}
