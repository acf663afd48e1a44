//! The findings as `cargo check --message-format=json` would print them, for editors.

use super::diagnostic;
use crate::report::{Check, Place, Report, Status};
use crate::sources::{Sources, Text};
use aplomb_ir::Position;
use serde_json::{Value, json};

pub fn messages(report: &Report) -> String {
    let mut sources = Sources::default();
    let findings =
        report.checks.iter().filter(|check| check.is_open()).map(|check| message(report, check, &mut sources));
    let end = json!({ "reason": "build-finished", "success": report.outcome() == Status::Proved });
    findings.chain([end]).map(|message| format!("{message}\n")).collect()
}

fn message(report: &Report, check: &Check, sources: &mut Sources) -> Value {
    let package = report.packages.iter().find(|package| package.name == check.place.package);
    let root = report.base.join(package.map_or("", |package| &package.path));
    let (run, source) = (check.counterexample.as_ref(), root.join(&check.place.file));
    let mut spans = vec![span(&check.place, true, run.and_then(|run| run.message.as_deref()), sources)];
    spans.extend(
        run.iter().flat_map(|run| &run.calls).map(|call| span(call, false, Some("through this call"), sources)),
    );
    let notes = check.details().map(
        |note| json!({ "message": note, "code": null, "level": "note", "spans": [], "children": [], "rendered": null }),
    );
    let rendered = diagnostic::of_check(sources, check, None, None);
    json!({
        "reason": "compiler-message",
        "package_id": package.and_then(|package| package.id.as_ref()).unwrap_or(&check.place.package),
        "manifest_path": root.join("Cargo.toml").to_string_lossy(),
        "target": {
            "name": check.place.package, "kind": ["lib"], "crate_types": ["lib"],
            "src_path": source.to_string_lossy(), "edition": "2021",
        },
        "message": {
            "$message_type": "diagnostic",
            "message": check.title(),
            "code": { "code": format!("aplomb::{}", check.place.kind.name()), "explanation": null },
            "level": if check.status == Status::Refuted && check.fails { "error" } else { "warning" },
            "spans": spans,
            "children": Vec::from_iter(notes),
            "rendered": format!("{}\n", anstream::adapter::strip_str(&rendered)),
        },
    })
}

fn span(place: &Place, is_primary: bool, label: Option<&str>, sources: &mut Sources) -> Value {
    let (start, end) = (place.start(), place.end.max(place.start()));
    let empty = Text::default();
    let text = place.source.as_ref().and_then(|path| sources.indexed(path)).unwrap_or(&empty);
    let offset = |Position { line, column }| {
        let before = text.line_start(line);
        let characters = text.as_str()[before..].chars().take((column as usize).saturating_sub(1));
        before + characters.map(char::len_utf8).sum::<usize>()
    };
    let lines = (start.line..=end.line).zip(text.lines_from(start.line)).map(|(number, line)| {
        let first = if number == start.line { start.column } else { 1 };
        let last = if number == end.line { end.column as usize } else { line.chars().count() + 1 };
        json!({ "text": line, "highlight_start": first, "highlight_end": last })
    });
    json!({
        "file_name": place.source.as_ref().map_or(place.path.as_str().into(), |path| path.to_string_lossy()),
        "byte_start": offset(start), "byte_end": offset(end),
        "line_start": start.line, "line_end": end.line, "column_start": start.column, "column_end": end.column,
        "is_primary": is_primary, "label": label, "text": Vec::from_iter(lines),
        "suggested_replacement": null, "suggestion_applicability": null, "expansion": null,
    })
}
