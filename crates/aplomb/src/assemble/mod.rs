//! Makes the [report](crate::report) from what the front end has read and the engines have found.

mod assumptions;
mod check;
mod dependencies;
mod entries;
mod fingerprint;
mod operands;
mod triage;

use entries::entry_statuses;

use crate::digest::Digest;
use crate::excuses::Excuses;
use crate::finding::{Finding, Outcome};
use crate::front_end::{Subject, Unread};
use crate::options::CheckOptions;
use crate::report::{CauseKind, Check, Entry, Package, Report, SCHEMA, Status, TypeInvariant, add_new};
use crate::session::Session;
use crate::settings::Settings;
use crate::shard::Part;
use crate::sources::{Sources, file_name};
use aplomb_ir::enclosing_function;

const WITH_STD_SOURCES: &str = "some functions of std that have no model may be read from their source, once it is \
    installed: `rustup component add rust-src`";

/// Follow it with [`Report::add_findings_at_calls`], [`Report::judge`] and [`Report::conclude`].
pub fn report<'a>(
    options: &CheckOptions,
    settings: &Settings,
    decided: impl Iterator<Item = (&'a Excuses<'a>, Outcome)>,
    unread: Vec<Unread>,
    session: &Session,
) -> Report {
    let (z3, deadline) = (session.z3_usage(), session.deadline());
    let mut report = Report {
        schema: SCHEMA,
        complete: true,
        assumptions: assumptions::list(options),
        warnings: z3.warning.into_iter().chain(settings.warnings.clone()).collect(),
        type_invariants: options.shows_invariants.then(Vec::new),
        ..Report::default()
    };
    let mut run =
        vec![Digest::of([env!("CARGO_PKG_VERSION").to_owned(), format!("{:?}", (options.engines, options.certify))])];
    // These differ from shard to shard, as the use of Z3 does.
    let mut of_lean = Vec::new();
    for (position, (excuses, outcome)) in decided.enumerate() {
        let subject = excuses.subject;
        let mut sources = Sources::default();
        run.extend(subject.program.files.iter().map(|file| Digest::of(sources.text(file).unwrap_or_default().lines())));
        run.push(Digest::of([&subject.name, &subject.program.checks.len().to_string()]));
        add_new(&mut of_lean, assumptions::of_lean(&outcome.findings));
        add(&mut report, options, (position, excuses), outcome, &mut sources);
    }
    report.shard = options
        .shard
        .map(|shard| Part { shard, run: Digest::of(run.into_iter().chain([Digest::of(&report.assumptions)])) });
    report.checks.extend(unread.into_iter().map(|unread| check::of_unread(options, unread, deadline.limit())));
    report.sort_checks();
    report.assumptions.extend(z3.version.iter().map(|version| format!("Z3 {version} is right")));
    report.assumptions.extend(of_lean);
    if deadline.has_cut() {
        report.mark_cut_short(deadline.limit());
    }
    Report { z3: z3.version, certified: options.certify.then_some(0), ..report }
}

fn add(
    report: &mut Report,
    options: &CheckOptions,
    (position, excuses): (usize, &Excuses),
    outcome: Outcome,
    sources: &mut Sources,
) {
    let subject = excuses.subject;
    let Subject { name: package, program, functions, .. } = subject;
    (report.functions.total, report.functions.read) =
        (report.functions.total + functions.total, report.functions.read + functions.read);
    report.base = subject.base();
    let id = subject.package.as_ref().and_then(|package| package.id()).map(str::to_owned);
    let library = subject.package.as_ref().and_then(|package| package.built_library());
    add_new(
        &mut report.packages,
        [Package { name: package.clone(), id, path: file_name(&report.base, &subject.root), library }],
    );
    add_new(&mut report.assumptions, assumptions::of_subject(options, subject));
    add_new(&mut report.warnings, subject.warnings.iter().chain(&outcome.warnings).cloned());
    if subject.lacks_std_sources && outcome.findings.values().any(may_need_std_sources) {
        add_new(&mut report.warnings, [WITH_STD_SOURCES.to_owned()]);
    }
    if let Some(known) = &mut report.type_invariants {
        let found = outcome.invariants.iter().cloned();
        add_new(known, found.map(|it| TypeInvariant { package: package.clone(), name: it.name, facts: it.facts }));
    }
    let mut statuses: Box<dyn Fn(Status) -> Vec<Status>> =
        Box::new(|elsewhere| entry_statuses(program, &outcome.findings, elsewhere));
    if let Some(harness) = &subject.harness {
        let is_ours = options.shard.is_none_or(|shard| shard.holds(package, &program.sites[harness.site].function));
        let check = is_ours.then(|| check::of_harness(options, subject, harness, &outcome, sources));
        let status = check.as_ref().map(|check| check.status);
        statuses = Box::new(move |elsewhere| vec![status.unwrap_or(elsewhere); program.entries.len()]);
        let id = aplomb_ir::CheckId { site: harness.site, kind: aplomb_ir::CheckKind::Panic };
        report.checks.extend(check.map(|check| check::placed(check, (position, id), excuses)));
    } else {
        let reached = aplomb_ir::Blame::new(program).checks_from(&program.roots);
        for (&id, finding) in &outcome.findings {
            let check = check::of_finding(options, subject, (id, finding), outcome.certified.contains(&id), sources);
            let reached = check.status != Status::Proved || reached.contains(&id) || !check.assumes.is_empty();
            let ways = outcome.ways.open.get(&id).into_iter().flatten();
            let ways = ways.map(|way| check::way_in(options, excuses, way, sources)).collect();
            let documented = match check.status {
                Status::Proved => subject.documented.get(enclosing_function(&check.place.function)).is_some(),
                _ => outcome.ways.documented.contains(&id),
            };
            let condition = outcome.conditions.get(&id).filter(|_| check.status != Status::Proved).cloned();
            let check = Check { reached, documented, ways, condition, ..check };
            report.checks.push(check::placed(check, (position, id), excuses));
        }
    }
    let mut within_shard = options.shard.into_iter().flat_map(|_| statuses(Status::Proved));
    let chosen = program.entries.iter().zip(statuses(Status::Unknown)).filter(|(entry, _)| !entry.is_support);
    report.entries.extend(chosen.map(|(entry, status)| Entry {
        package: package.clone(),
        name: entry.name.clone(),
        status,
        within_shard: within_shard.next(),
    }));
}

fn may_need_std_sources(finding: &Finding) -> bool {
    let Finding::Unknown(unknown) = finding else { return false };
    unknown.cause.kind == CauseKind::NoModel
        && unknown.cause.subject.as_deref().is_some_and(aplomb_rustc::may_be_in_overlay)
}
