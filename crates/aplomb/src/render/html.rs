//! The report as one page, in the order of the terminal's. The template escapes all text that it is given. The page has
//! no script: the filters are check boxes and style rules.

use super::{diagnostic, human};
use crate::report::{Check, Place, Report, Section, Status, wording};
use crate::sources::Sources;
use aplomb_ir::Position;
use minijinja::value::Serde;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Serialize)]
struct Page<'r> {
    report: &'r Report,
    style: &'static str,
    counts: String,
    /// How many checks have each status, or are accepted; and how many have each kind.
    statuses: Vec<(&'static str, usize)>,
    kinds: Vec<(&'static str, usize)>,
    groups: Vec<GroupView<'r>>,
    /// With `--verbose`, the checks whose proofs have invariants.
    proofs: Vec<Finding<'r>>,
    entries: Vec<EntryRow<'r>>,
    causes: Vec<(&'static str, &'static str)>,
    files: Vec<File<'r>>,
}

#[derive(Serialize)]
struct GroupView<'r> {
    section: Section,
    is_accepted: bool,
    title: &'r str,
    advice: &'r str,
    findings: Vec<Finding<'r>>,
}

#[derive(Serialize)]
struct Finding<'r> {
    number: usize,
    check: &'r Check,
    title: String,
    details: String,
    link: Link<'r>,
    calls: Vec<Link<'r>>,
    excerpt: Vec<Piece>,
}

#[derive(Serialize)]
struct Link<'r> {
    place: &'r Place,
    path: &'r str,
    /// Its position among the page's files, if it is one of them.
    file: Option<usize>,
}

#[derive(Serialize)]
struct EntryRow<'r> {
    package: &'r str,
    name: &'r str,
    status: Status,
    /// The findings in the function itself, and those that a call of it is known to reach.
    findings: Vec<(usize, &'r Place)>,
}

#[derive(Serialize)]
struct File<'r> {
    path: &'r str,
    checks: usize,
    findings: usize,
    lines: Vec<Vec<Piece>>,
}

/// A part of a line, and the worst check around it.
#[derive(Serialize)]
struct Piece {
    text: String,
    mark: Option<Mark>,
}

#[derive(Serialize)]
struct Mark {
    /// If the page has an article for it.
    number: Option<usize>,
    status: Status,
    kind: &'static str,
    is_accepted: bool,
    title: String,
}

/// A check, and its position in the report.
type Numbered<'r> = (usize, &'r Check);

pub fn page(report: &Report) -> String {
    let page = Page::new(report);
    let page = minijinja::Environment::new().render_named_str("page.html", include_str!("page.html"), Serde(&page));
    page.expect("the template is valid, and uses only fields that a page has")
}

impl<'r> Page<'r> {
    fn new(report: &'r Report) -> Page<'r> {
        let mut sources = Sources::default();
        let mut by_file: BTreeMap<&str, Vec<Numbered>> = BTreeMap::new();
        let mut kinds = BTreeMap::new();
        for (number, check) in report.checks.iter().enumerate() {
            *kinds.entry(check.place.kind.name()).or_default() += 1;
            if !check.is_unread() {
                by_file.entry(&check.place.path).or_default().push((number, check));
            }
        }
        let files = by_file.values().map(|checks| File::new(checks, &mut sources)).collect();
        let paths = Vec::from_iter(by_file.into_keys());
        let mut finding = |number: usize| Finding::new((number, &report.checks[number]), &paths, &mut sources);
        let groups = report.groups.iter().map(|group| GroupView {
            section: group.section,
            is_accepted: group.open(&report.checks).is_empty(),
            title: &group.title,
            advice: &group.advice,
            findings: group.checks.iter().copied().map(&mut finding).collect(),
        });
        let groups = groups.collect();
        let has_invariants = |&number: &usize| {
            report.checks[number].status == Status::Proved && report.checks[number].details().is_some()
        };
        let mut statuses =
            Vec::from([Status::Refuted, Status::Unknown, Status::Proved].map(|it| (it.name(), report.count(it))));
        statuses.push(("accepted", report.checks.iter().filter(|check| check.suppressed.is_some()).count()));
        let causes = report.causes.iter().map(|it| (it.kind.description(), wording::of_cause(it.kind).advice));
        Page {
            report,
            style: include_str!("page.css"),
            counts: human::counts(report),
            statuses,
            kinds: kinds.into_iter().collect(),
            groups,
            proofs: (0..report.checks.len()).filter(has_invariants).map(finding).collect(),
            entries: entries(report),
            causes: causes.collect(),
            files,
        }
    }
}

impl<'r> Finding<'r> {
    fn new((number, check): Numbered<'r>, paths: &[&str], sources: &mut Sources) -> Finding<'r> {
        let link = |place: &'r Place| Link {
            place,
            path: place.short_path(),
            file: paths.binary_search(&place.path.as_str()).ok(),
        };
        let line = diagnostic::line(sources, &check.place).unwrap_or_default();
        Finding {
            number,
            check,
            title: check.title(),
            details: check.details().unwrap_or_default(),
            link: link(&check.place),
            calls: check.counterexample.iter().flat_map(|run| &run.calls).map(link).collect(),
            excerpt: pieces(check.place.line, line, &[(number, check)]),
        }
    }
}

/// The worst first.
fn entries(report: &Report) -> Vec<EntryRow<'_>> {
    let mut findings: BTreeMap<(&str, &str), Vec<(usize, &Place)>> = BTreeMap::new();
    for &number in report.groups.iter().flat_map(|group| &group.checks) {
        let Check { place, counterexample, .. } = &report.checks[number];
        let function = aplomb_ir::enclosing_function(&place.function);
        let caller = counterexample.as_ref().map(|run| run.entry.as_str()).filter(|&entry| entry != function);
        for name in [function].into_iter().chain(caller) {
            findings.entry((&place.package, name)).or_default().push((number, place));
        }
    }
    let mut rows = Vec::new();
    for entry in &report.entries {
        let findings = findings.remove(&(&entry.package, &entry.name)).unwrap_or_default();
        rows.push(EntryRow { package: &entry.package, name: &entry.name, status: entry.status, findings });
    }
    rows.sort_by_key(|row| (Reverse(row.status), row.findings.is_empty(), row.package, row.name));
    rows
}

impl<'r> File<'r> {
    fn new(checks: &[Numbered<'r>], sources: &mut Sources) -> File<'r> {
        let text = checks[0].1.place.source.as_ref().and_then(|path| sources.text(path)).unwrap_or_default();
        File {
            path: checks[0].1.place.short_path(),
            checks: checks.len(),
            findings: checks.iter().filter(|(_, check)| check.status != Status::Proved).count(),
            lines: (1..).zip(text.lines()).map(|(line, text)| pieces(line, text, checks)).collect(),
        }
    }
}

fn pieces(line: u32, text: &str, checks: &[Numbered]) -> Vec<Piece> {
    let here = Vec::from_iter(checks.iter().filter(|(_, it)| (it.place.line..=it.place.end.line).contains(&line)));
    let indent = text.chars().take_while(|character| character.is_whitespace()).count() as u32;
    let worst = |column| {
        let around =
            here.iter().filter(|(_, it)| (it.place.start()..it.place.end).contains(&Position { line, column }));
        around.filter(|_| column > indent).max_by_key(|(_, it)| (it.status, it.place.start()))
    };
    let mark = |&&(number, check): &&Numbered| Mark {
        number: (check.status != Status::Proved || check.details().is_some()).then_some(number),
        status: check.status,
        kind: check.place.kind.name(),
        is_accepted: check.suppressed.is_some(),
        title: check.title(),
    };
    let characters = Vec::from_iter((1..).map(worst).zip(text.chars()));
    let runs = characters.chunk_by(|one, other| one.0.map(|it| it.0) == other.0.map(|it| it.0));
    runs.map(|run| Piece { text: run.iter().map(|it| it.1).collect(), mark: run[0].0.map(mark) }).collect()
}
