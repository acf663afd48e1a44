//! The findings as SARIF 2.1.0, for code scanning. GitHub opens an alert for every result, whatever its
//! `suppressions` say, so the results are only the findings that fail the run.

use crate::report::{Check, Place, Report, Status, wording};
use aplomb_ir::CheckKind;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn log(report: &Report) -> Value {
    let (mut seen, mut results, mut excused) = (BTreeMap::new(), Vec::new(), 0);
    for check in report.checks.iter().filter(|check| check.status != Status::Proved) {
        // Excused findings count too, so that excusing one does not rename its twin's alert.
        let occurrence = seen.entry(&check.fingerprint).and_modify(|count| *count += 1).or_insert(1);
        if check.fails {
            results.push(result(check, *occurrence));
        } else {
            excused += 1;
        }
    }
    let notifications =
        report.warnings.iter().map(|warning| json!({ "level": "warning", "message": message(warning) }));
    let mut run = json!({
        "tool": { "driver": { "name": "aplomb", "version": env!("CARGO_PKG_VERSION"), "rules": CheckKind::ALL.map(rule) } },
        "columnKind": "unicodeCodePoints",
        "invocations": [{
            "executionSuccessful": !report.checks.iter().any(Check::is_unread),
            "toolExecutionNotifications": Vec::from_iter(notifications),
        }],
        "results": results,
        "properties": {
            "verdict": report.verdict,
            "proved": report.count(Status::Proved),
            "excused": excused,
            "assumptions": report.assumptions,
        },
    });
    if report.base.is_absolute() {
        run["originalUriBaseIds"] = json!({ "SRCROOT": { "uri": file_uri(&report.base.join("")) } });
    }
    json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run] })
}

fn rule(kind: CheckKind) -> Value {
    json!({
        "id": kind.name(),
        "shortDescription": { "text": format!("The code may panic: {}", wording::failure(kind)) },
        "fullDescription": { "text": wording::of_kind(kind).meaning },
        "help": { "text": wording::of_kind(kind).advice },
    })
}

/// In SARIF's plain text, brackets make links and braces make placeholders.
fn message(text: &str) -> Value {
    let text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}");
    json!({ "text": text })
}

fn result(check: &Check, occurrence: usize) -> Value {
    let panic = check.counterexample.as_ref().and_then(|run| run.message.clone());
    let text = Vec::from_iter([check.title()].into_iter().chain(panic).chain(check.details())).join("\n\n");
    let mut result = json!({
        "ruleId": check.place.kind.name(),
        "ruleIndex": CheckKind::ALL.iter().position(|&kind| kind == check.place.kind),
        "level": if check.status == Status::Refuted { "error" } else { "warning" },
        "message": message(&text),
        "locations": [location(&check.place)],
        "partialFingerprints": { "aplomb/v1": format!("{}:{occurrence}", check.fingerprint.0) },
        "properties": { "status": check.status, "documented": check.documented },
    });
    if let Some(run) = &check.counterexample {
        let step = |(depth, place)| json!({ "nestingLevel": depth, "location": location(place) });
        let places = run.calls.iter().chain([&check.place]).chain(&check.leads_to);
        let steps = Vec::from_iter(places.enumerate().map(step));
        result["codeFlows"] = json!([{ "threadFlows": [{ "locations": steps }] }]);
    }
    if let Some(failing) = &check.leads_to {
        result["relatedLocations"] = json!([location(failing)]);
    }
    result
}

fn location(place: &Place) -> Value {
    let artifact = match Path::new(&place.path) {
        path if path.is_absolute() => json!({ "uri": file_uri(path) }),
        _ => json!({ "uri": utf8_percent_encode(&place.path, ESCAPED).to_string(), "uriBaseId": "SRCROOT" }),
    };
    let end = place.end.max(place.start());
    let region =
        json!({ "startLine": place.line, "startColumn": place.column, "endLine": end.line, "endColumn": end.column });
    json!({
        "physicalLocation": { "artifactLocation": artifact, "region": region },
        "logicalLocations": [{ "fullyQualifiedName": place.function, "kind": "function" }],
        "message": message(&format!("in `{}`", place.function)),
    })
}

fn file_uri(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
}
