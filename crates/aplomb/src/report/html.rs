//! The report as one page. It has no script: the filters are check boxes and style rules.

use super::{Check, Place, Report, Status, Suppression, human};
use crate::explain;
use crate::sources::Sources;
use aplomb_ir::Position;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Display, Formatter, Result};

const STATUSES: [Status; 3] = [Status::Refuted, Status::Unknown, Status::Proved];

/// Text that stays text.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        out.write_str(&self.0.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"))
    }
}

/// The same, with what is between backticks set as code.
struct Prose<'a>(&'a str);

impl Display for Prose<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        self.0.split('`').map(Text).enumerate().try_for_each(|(index, part)| match index % 2 {
            0 => write!(out, "{part}"),
            _ => write!(out, "<code>{part}</code>"),
        })
    }
}

struct Page<'r> {
    report: &'r Report,
    /// By path: each file's checks, with their numbers.
    files: BTreeMap<&'r str, Vec<(usize, &'r Check)>>,
}

pub fn page(report: &Report) -> String {
    let mut files: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for (number, check) in report.checks.iter().enumerate().filter(|(_, check)| !check.is_unread()) {
        files.entry(&check.place.path).or_default().push((number, check));
    }
    Page { report, files }.to_string()
}

fn classes(check: &Check) -> String {
    format!(
        "{} kind-{}{}",
        check.status.name(),
        check.place.kind.name(),
        if check.suppressed.is_some() { " accepted" } else { "" }
    )
}

impl Display for Page<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let (report, verdict) = (self.report, self.report.verdict.name());
        let names = Vec::from_iter(report.packages.iter().map(|package| &*package.name)).join(", ");
        let (names, style) = (Text(&names), include_str!("page.css"));
        writeln!(out, r#"<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>aplomb: {names}</title>"#)?;
        writeln!(out, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#)?;
        writeln!(
            out,
            r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"#
        )?;
        writeln!(out, r#"<style>{style}</style><h1 class="{verdict}">{names}: <span>{verdict}</span></h1>"#)?;
        writeln!(out, "<p>{}</p>", human::counts(report))?;
        report
            .warnings
            .iter()
            .try_for_each(|it| writeln!(out, r#"<p class="unknown badge">warning: {}</p>"#, Prose(it)))?;
        self.filters(out)?;
        self.causes(out)?;
        self.findings(out)?;
        self.invariants(out)?;
        writeln!(out, "<h2>Source</h2>")?;
        self.files.values().enumerate().try_for_each(|(index, checks)| source(out, index, checks))?;
        writeln!(out, "<h2>The proofs assume that</h2><ul>")?;
        report.assumptions.iter().try_for_each(|assumption| writeln!(out, "<li>{}</li>", Prose(assumption)))?;
        writeln!(out, "</ul></html>")
    }
}

impl Page<'_> {
    fn filters(&self, out: &mut Formatter) -> Result {
        let checks = &self.report.checks;
        let kinds: BTreeSet<&str> = checks.iter().map(|check| check.place.kind.name()).collect();
        let accepted = checks.iter().any(|check| check.suppressed.is_some()).then(|| "accepted".to_owned());
        let first = STATUSES.iter().map(|status| status.name().to_owned()).chain(accepted).collect();
        writeln!(out, "<form>")?;
        for row in [first, Vec::from_iter(kinds.iter().map(|kind| format!("kind-{kind}")))] {
            write!(out, "<div>")?;
            for class in row {
                let count = checks.iter().filter(|check| classes(check).split(' ').any(|it| it == class)).count();
                let (off, name) = (format!("body:has(#{class}:not(:checked))"), class.trim_start_matches("kind-"));
                write!(
                    out,
                    r#"<label class="{class}"><input type="checkbox" id="{class}" checked> {name} ({count})</label>"#
                )?;
                writeln!(
                    out,
                    "<style>{off} article.{class} {{ display: none }} {off} .mark.{class} {{ all: unset }}</style>"
                )?;
            }
            write!(out, "</div>")?;
        }
        writeln!(out, "</form>")
    }

    fn causes(&self, out: &mut Formatter) -> Result {
        if !self.report.causes.is_empty() {
            writeln!(out, "<h2>Why checks are unknown</h2>")?;
        }
        for tally in &self.report.causes {
            write!(out, "<details><summary><b>{}</b> {}</summary>", tally.checks, Prose(tally.kind.description()))?;
            write!(out, "<p>{}</p><ul>", Prose(explain::of_cause(tally.kind).advice))?;
            tally
                .parts
                .iter()
                .try_for_each(|it| write!(out, "<li><b>{}</b> <code>{}</code></li>", it.checks, Text(&it.name)))?;
            writeln!(out, "</ul></details>")?;
        }
        Ok(())
    }

    fn link(&self, place: &Place) -> String {
        let name = format!("{}:{}", Text(&place.path), place.line);
        let file = self.files.keys().position(|&path| path == place.path);
        file.map_or(name.clone(), |file| format!(r##"<a href="#f{file}-{}">{name}</a>"##, place.line))
    }

    fn findings(&self, out: &mut Formatter) -> Result {
        let mut shown: Vec<_> =
            self.report.checks.iter().enumerate().filter(|(_, check)| check.details().is_some()).collect();
        shown.sort_by_key(|(_, check)| (check.suppressed.is_some(), std::cmp::Reverse(check.status), check.documented));
        writeln!(out, "<h2>Findings</h2>{}", if shown.is_empty() { "<p>There are none.</p>" } else { "" })?;
        for (number, check) in shown {
            write!(out, r#"<article id="c{number}" class="{}"><h3>{}</h3>"#, classes(check), Prose(&check.title()))?;
            write!(out, "<p>{} <code>{}</code></p>", self.link(&check.place), Text(&check.code))?;
            match &check.suppressed {
                Some(Suppression::Baseline) => write!(out, "<p><small>It is in the baseline.</small></p>")?,
                Some(Suppression::Exclusion { reason }) => {
                    write!(out, "<p><small>Excluded: {}</small></p>", Text(reason))?
                }
                Some(Suppression::Comment { reason }) => {
                    write!(out, "<p><small>Accepted: {}</small></p>", Text(reason))?
                }
                None => {}
            }
            let details = check.details().unwrap_or_default();
            let Some(run) = &check.counterexample else {
                writeln!(out, "<p>{}</p></article>", Prose(&details))?;
                continue;
            };
            run.message.iter().try_for_each(|message| write!(out, r#"<p class="badge">{}</p>"#, Text(message)))?;
            let call =
                |call: &Place| write!(out, "<p>through <code>{}</code>, {}</p>", Text(&call.function), self.link(call));
            run.calls.iter().try_for_each(call)?;
            let (how, code) = details.split_once('\n').unwrap_or((&details, ""));
            writeln!(out, "<p>{}</p><pre>{}</pre></article>", Prose(how), Text(code))?;
        }
        Ok(())
    }

    fn invariants(&self, out: &mut Formatter) -> Result {
        let invariants = self.report.type_invariants.as_deref().unwrap_or_default();
        if !invariants.is_empty() {
            writeln!(out, "<h2>Invariants</h2>")?;
        }
        invariants.iter().try_for_each(|it| {
            writeln!(out, "<p>In every <code>{}</code>:</p><pre>{}</pre>", Text(&it.name), Text(&it.facts.join("\n")))
        })
    }
}

/// Each character has the colour of the worst check around it.
fn source(out: &mut Formatter, file: usize, checks: &[(usize, &Check)]) -> Result {
    let (place, mut sources) = (&checks[0].1.place, Sources::default());
    let open = checks.iter().filter(|(_, check)| check.status != Status::Proved).count();
    write!(
        out,
        "<details open><summary><b>{}</b> <small>{open} of {} not proved</small></summary>",
        Text(&place.path),
        checks.len()
    )?;
    write!(out, r#"<div class="source">"#)?;
    for (line, text) in (1..).zip(place.source.as_ref().and_then(|path| sources.text(path)).unwrap_or_default().lines())
    {
        let here = Vec::from_iter(
            checks.iter().filter(|(_, check)| (check.place.line..=check.place.end.line).contains(&line)),
        );
        let indent = text.chars().take_while(|character| character.is_whitespace()).count() as u32;
        let worst = |column| {
            let around =
                here.iter().filter(|(_, it)| (it.place.start()..it.place.end).contains(&Position { line, column }));
            around.filter(|_| column > indent).max_by_key(|(_, it)| (it.status, it.place.start()))
        };
        let characters = Vec::from_iter((1..).map(worst).zip(text.chars()));
        write!(out, r#"<div class="line" id="f{file}-{line}" data-number="{line}">"#)?;
        for run in characters.chunk_by(|one, other| one.0.map(|it| it.0) == other.0.map(|it| it.0)) {
            let text: String = run.iter().map(|it| it.1).collect();
            let Some((number, check)) = run[0].0 else {
                write!(out, "{}", Text(&text))?;
                continue;
            };
            let link = if check.details().is_some() { format!(r##" href="#c{number}""##) } else { String::new() };
            write!(
                out,
                r#"<a class="mark {}"{link} title="{}">{}</a>"#,
                classes(check),
                Text(&check.title()),
                Text(&text)
            )?;
        }
        writeln!(out, "</div>")?;
    }
    writeln!(out, "</div></details>")
}
