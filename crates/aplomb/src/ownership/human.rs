//! The source with the shares beside each line, and the conflicts in the style of rustc's diagnostics.

use super::report::{Conflict, Function, Report, Share};
use crate::sources::{Sources, shown};
use annotate_snippets::{Group, Level, Renderer};
use anstyle::{AnsiColor, Style};
use aplomb_ir::Position;

/// The shares start at this column at the latest, unless a line is longer.
const WIDEST: usize = 72;
const HEADING: Style = Style::new().bold();
const SHARES: Style = AnsiColor::Cyan.on_default();

pub fn render(report: &Report) -> String {
    let mut sources = Sources::default();
    let mut sections: Vec<String> = report.functions.iter().map(|it| function(it, &mut sources)).collect();
    sections.extend(report.conflicts.iter().map(|it| conflict(it, &mut sources)));
    for unsupported in &report.unsupported {
        let subject = unsupported.entry.as_ref().map(|entry| format!(" for `{entry}`")).unwrap_or_default();
        let title = format!("no fractions{subject}: {}", unsupported.reason);
        sections.push(Renderer::styled().render(&[Group::with_title(Level::WARNING.primary_title(title))]));
    }
    sections.push(match (report.typed, report.functions.is_empty()) {
        (true, true) => format!("{HEADING}typed{HEADING:#}: no function that a run reaches handles a cell"),
        (true, false) => format!("{HEADING}typed{HEADING:#}: every write has the whole of its cell"),
        (false, _) => format!("{HEADING}not typed{HEADING:#}: `aplomb check` falls back on an explicit heap"),
    });
    sections.join("\n\n") + "\n"
}

fn list(shares: &[Share]) -> String {
    let share = |it: &Share| format!("{}{}: {}", it.name, if it.deep { ".." } else { "" }, it.fraction);
    shares.iter().map(share).collect::<Vec<_>>().join(", ")
}

fn function(function: &Function, sources: &mut Sources) -> String {
    let mut text = format!("{HEADING}{}{HEADING:#}", function.name);
    if !function.calls.is_empty() {
        let calls = function.calls.iter().map(|call| format!("{}:{}", call.file, call.line));
        text += &format!(", as called at {}", calls.collect::<Vec<_>>().join(" and "));
    }
    let signature = &function.signature;
    for (part, shares) in [("entry", &signature.entry), ("exit", &signature.exit), ("result", &signature.result)] {
        if !shares.is_empty() {
            text += &format!("\n  {part:<6}  {SHARES}{}{SHARES:#}", list(shares));
        }
    }
    for lines in function.lines.chunk_by(|one, next| one.at.path == next.at.path && next.at.line - one.at.line < 20) {
        let (path, numbers) = (&lines[0].at.path, lines[0].at.line..=lines[lines.len() - 1].at.line);
        let source = sources.text(path).unwrap_or_default().lines().skip(*numbers.start() as usize - 1);
        let source: Vec<(u32, String)> =
            numbers.zip(source.map(|line| line.trim_end().replace('\t', "    "))).collect();
        let width = source.iter().map(|(_, line)| line.chars().count()).max().unwrap_or(0).min(WIDEST);
        text += &format!("\n  --> {}", shown(path));
        for (number, line) in source {
            text += &match lines.iter().find(|it| it.at.line == number && !it.shares.is_empty()) {
                Some(after) => format!("\n{number:>5} | {line:<width$}  {SHARES}{}{SHARES:#}", list(&after.shares)),
                None => format!("\n{number:>5} | {line}").trim_end().to_owned(),
            };
        }
    }
    text
}

fn conflict(conflict: &Conflict, sources: &mut Sources) -> String {
    let mut group = Group::with_title(Level::WARNING.primary_title("no fractions meet all of these demands"));
    for demand in &conflict.lines {
        let start = Position { line: demand.at.line, column: demand.column };
        group = sources.quote(group, &demand.at.path, (start, demand.end), Some(demand.label.to_owned()));
    }
    let note = conflict.arguments_may_alias.then(|| Level::NOTE.message("two arguments of the entry may be one cell"));
    Renderer::styled().render(&[group.elements(note)])
}
