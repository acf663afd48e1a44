//! Makes one check of a report, and the ways into it.

use super::{assumptions, dependencies, fingerprint, triage};
use crate::doubts::Unknown;
use crate::excuses::Excuses;
use crate::finding::{BinaryRun, Finding, OpenWay, Outcome, Proof, Refutation};
use crate::front_end::kani::{Claim, Harness};
use crate::front_end::{Subject, Unread};
use crate::options::CheckOptions;
use crate::report::{Bytes, CauseKind, Check, Counterexample, Novelty, Place, Run, Standing, Status, Triage, WayIn};
use crate::sources::Sources;
use aplomb_application::shell_command;
use aplomb_ir::{CheckId, CheckKind, Limit, Position};

/// A recursion may be far deeper.
const MOST_CALLS: usize = 32;
const UNTRIED: &str = "more calls lead to findings than the engines can take one by one";

fn blank(options: &CheckOptions, place: Place, sources: &mut Sources) -> Check {
    let (code, fingerprint) = fingerprint::of(&place, sources);
    Check {
        place,
        code,
        fingerprint,
        status: Status::Unknown,
        engine: None,
        reached: true,
        assumes: Vec::new(),
        certified: options.certify.then_some(false),
        reason: None,
        cause: None,
        condition: None,
        triage: Triage::default(),
        documented: false,
        suppressed: None,
        fails: false,
        counterexample: None,
        invariants: None,
        leads_to: None,
        origin: None,
        ways: Vec::new(),
    }
}

pub fn of_finding(
    options: &CheckOptions,
    subject: &Subject,
    (id, finding): (CheckId, &Finding),
    is_certified: bool,
    sources: &mut Sources,
) -> Check {
    let mut check = blank(options, subject.place(id), sources);
    check.certified = check.certified.map(|_| is_certified);
    check.assumes = assumptions::of_check(&subject.program, id, finding);
    match finding.clone() {
        Finding::Proved(Proof::Horn(invariants)) => Check {
            invariants: options.shows_invariants.then_some(invariants),
            ..decided(check, Status::Proved, "horn")
        },
        Finding::Proved(proof) => decided(check, Status::Proved, proof.engine()),
        Finding::Unknown(unknown) => {
            check.triage = triage::of_unknown(subject, (id, &check.place), &unknown, sources);
            let reason = unknown.reason_after(check.triage.summary.as_deref().unwrap_or_default());
            let reason = match subject.program.outlets.get(&id.site) {
                Some(functions) => {
                    let functions = Vec::from_iter(functions.iter().map(String::as_str)).join("`, `");
                    format!("this lets outside code run `{functions}`, where it may panic: {reason}")
                }
                None => reason,
            };
            Check { reason: Some(reason), cause: Some(unknown.cause), ..check }
        }
        Finding::Refuted(Refutation { entry, sites, replayed, program, inputs, run, message, .. }) => {
            let entry = subject.program.entries[entry].name.clone();
            let call = |&site| subject.place(CheckId { site, kind: CheckKind::Call });
            let calls = sites.iter().skip(1).take(MOST_CALLS).rev().map(call).collect();
            let dependencies =
                program.as_deref().map_or(Vec::new(), |program| dependencies::named_in(program, subject));
            let takes_inputs = |run: &&BinaryRun| run.inputs != Default::default();
            let command = run.as_ref().filter(takes_inputs).map(|run| shell_command(&run.binary, &run.inputs));
            let run = run.map(reported);
            check.counterexample =
                Some(Counterexample { entry, replayed, program, dependencies, run, command, inputs, message, calls });
            decided(check, Status::Refuted, "search")
        }
    }
}

fn reported(BinaryRun { binary, inputs }: BinaryRun) -> Run {
    let files = inputs.files.into_iter().map(|(path, contents)| (path, Bytes(contents))).collect();
    Run { binary, args: inputs.args, env: inputs.env, stdin: Bytes(inputs.stdin), files }
}

/// With what it stands for, and what excuses it.
pub fn placed(check: Check, origin: (usize, CheckId), excuses: &Excuses) -> Check {
    let suppressed = if check.status == Status::Proved { None } else { excuses.of(origin.1) };
    Check { origin: Some(origin), suppressed, ..check }
}

fn decided(check: Check, status: Status, engine: &str) -> Check {
    Check { status, engine: Some(engine.to_owned()), ..check }
}

/// One check for the claim of a harness, in place of all that it reaches.
pub fn of_harness(
    options: &CheckOptions,
    subject: &Subject,
    harness: &Harness,
    outcome: &Outcome,
    sources: &mut Sources,
) -> Check {
    let place = subject.place(CheckId { site: harness.site, kind: CheckKind::Panic });
    let check = blank(options, place, sources);
    let doubt =
        outcome.findings.values().find_map(|it| if let Finding::Unknown(doubt) = it { Some(doubt) } else { None });
    let (reason, cause) = match (&harness.claim, doubt) {
        (Claim::Unsupported(reason), _) => (reason.clone(), CauseKind::Unsupported.of("a feature of Kani")),
        _ if outcome.findings.values().any(|it| matches!(it, Finding::Refuted(_))) => {
            return decided(check, Status::Proved, "search");
        }
        (_, Some(doubt)) => {
            (format!("it should panic, and no panic was found: {}", doubt.reason()), doubt.cause.clone())
        }
        (_, None) => {
            let by_horn = outcome.findings.values().any(|it| matches!(it, Finding::Proved(Proof::Horn(_))));
            let reason = Some("it has `#[kani::should_panic]`, and is proved not to panic".to_owned());
            return Check { reason, ..decided(check, Status::Refuted, if by_horn { "horn" } else { "dataflow" }) };
        }
    };
    Check { reason: Some(reason), cause: Some(cause), ..check }
}

/// One check that stands for all those which the front end did not get to list.
pub fn of_unread(options: &CheckOptions, unread: Unread, limit: Limit) -> Check {
    let package = unread.package.map(|package| package.name.clone()).unwrap_or_default();
    let single_file = options.common.path.as_ref().filter(|path| path.is_file()).and_then(|path| path.file_name());
    let file = single_file.map_or("Cargo.toml".into(), |name| name.to_string_lossy()).into_owned();
    let (function, path, end) = (package.clone(), file.clone(), Position::default());
    let place = Place { package, function, kind: CheckKind::Call, file, line: 1, column: 1, end, path, source: None };
    let blank = blank(options, place, &mut Sources::default());
    let cause = if limit == Limit::Memory { CauseKind::Budget } else { CauseKind::Unread };
    Check { reason: Some(unread.reason), cause: Some(cause.alone()), ..blank }
}

pub fn way_in(options: &CheckOptions, excuses: &Excuses, open: &OpenWay, sources: &mut Sources) -> WayIn {
    let OpenWay { way, finding, stands_alone } = open;
    let subject = excuses.subject;
    let mut finding_at = |site| {
        let untried = Finding::Unknown(Unknown::new(UNTRIED.to_owned(), CauseKind::Budget.alone()));
        let id = CheckId { site, kind: way.check.kind };
        let mut check = of_finding(options, subject, (id, finding.as_ref().unwrap_or(&untried)), false, sources);
        let target = subject.place(way.check);
        let what = match way.standing {
            Standing::AgainstDocs => "a documented panic",
            Standing::AgainstExcusedGuard => "an excused guard",
            Standing::Announced | Standing::Plain => "a finding",
        };
        let Place { function, path, line, .. } = &target;
        let lead = format!("this call leads to {what} in `{function}` ({path}:{line})");
        check.reason = check.reason.map(|reason| format!("{lead}: {reason}"));
        if let Some(run) = &mut check.counterexample {
            let is_this_call = |call: &Place| call.start() == check.place.start() && call.file == check.place.file;
            run.calls.truncate(run.calls.iter().position(is_this_call).unwrap_or(0));
        }
        let documented = way.standing == Standing::Announced;
        Check { leads_to: Some(target), documented, suppressed: excuses.of(id), ..check }
    };
    let (at_call, at_last_call) = (way.call.map(&mut finding_at), way.last_call.map(&mut finding_at));
    let status = finding.as_ref().map(Finding::status);
    WayIn { way: way.clone(), status, at_call, at_last_call, stands_alone: *stands_alone, novelty: Novelty::New }
}
