//! The analysis as annotated source, and as a Graphviz graph.

use super::report::{Function, Line, Node, Report};
use crate::options::Analysis;
use annotate_snippets::normalize_untrusted_str as printable;
use annotate_snippets::renderer::{DEFAULT_LINE_NUM_STYLE, DEFAULT_NOTE_STYLE, DEFAULT_WARNING_STYLE};
use std::fmt::Write;

fn facts(analysis: Analysis, line: &Line) -> String {
    let variables = line.known.variables.iter().map(|it| match analysis {
        Analysis::Liveness => it.name.clone(),
        _ => format!("{}: {}", it.name, it.value),
    });
    let facts: Vec<String> = variables.chain(line.known.relations.iter().cloned()).collect();
    if line.reachable { facts.join(", ") } else { "unreachable".to_owned() }
}

/// What holds on arrival at a line stands above it.
pub fn source(report: &Report) -> String {
    let (margin, note, warning) = (DEFAULT_LINE_NUM_STYLE, DEFAULT_NOTE_STYLE, DEFAULT_WARNING_STYLE);
    let mut sections = Vec::new();
    for Function { name, lines, reason, .. } in &report.functions {
        let width = lines.iter().map(|line| line.line.to_string().len()).max().unwrap_or(0);
        let mut text = format!("`{name}`, in {}\n", lines[0].file);
        reason.iter().for_each(|reason| _ = writeln!(text, "{warning}unknown{warning:#}: {reason}"));
        for line in lines {
            let (code, facts) = (printable(&line.text), facts(report.analysis, line));
            let indent = &code[..code.len() - code.trim_start().len()];
            if !facts.is_empty() {
                let _ = writeln!(text, "{margin}{:width$} |{margin:#} {indent}{note}// {facts}{note:#}", "");
            }
            let _ = writeln!(text, "{margin}{:width$} |{margin:#} {code}", line.line);
        }
        sections.push(text);
    }
    if report.functions.is_empty() && report.warnings.is_empty() {
        sections.push(format!("{warning}warning{warning:#}: nothing here is public; name a function with --entry\n"));
    }
    sections.extend(report.warnings.iter().map(|it| format!("{warning}warning{warning:#}: {it}\n")));
    sections.join("\n")
}

/// One cluster for each function, and one node for each of its lines.
pub fn graph(report: &Report) -> String {
    let mut text = "digraph aplomb {\n  node [shape=box, fontname=monospace];\n".to_owned();
    for (index, function) in report.functions.iter().enumerate() {
        let node = |node: Node, end: &str| node.map_or(format!("f{index}_{end}"), |line| format!("f{index}_{line}"));
        let title = [&function.name].into_iter().chain(&function.reason).map(|it| escaped(it));
        let _ = writeln!(text, "  subgraph cluster_{index} {{\n    label=\"{}\";", Vec::from_iter(title).join("\\n"));
        ["entry", "exit"]
            .iter()
            .for_each(|end| _ = writeln!(text, "    {} [shape=oval, label={end}];", node(None, end)));
        for (position, line) in function.lines.iter().enumerate() {
            let facts = Some(facts(report.analysis, line)).filter(|it| !it.is_empty()).map(|it| format!("// {it}"));
            let rows = facts.into_iter().chain([format!("{}: {}", line.line, line.text.trim())]);
            let label: String = rows.map(|row| escaped(&row) + "\\l").collect();
            let _ = writeln!(text, "    {} [label=\"{label}\"];", node(Some(position), ""));
        }
        function
            .edges
            .iter()
            .for_each(|&(from, to)| _ = writeln!(text, "    {} -> {};", node(from, "entry"), node(to, "exit")));
        text += "  }\n";
    }
    text + "}\n"
}

/// Graphviz reads both backslashes and HTML entities in a label.
fn escaped(text: &str) -> String {
    printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
