//! What the findings of one group have in common, and what the user can do about it.

use super::scenario::{Culprit, Scenario};
use super::triage::{Derive, Needs, Premise};
use super::{Cause, CauseKind, Check, Status, wording};
use aplomb_ir::{CheckKind, Position};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    /// One place in the source, which may fail in several ways or be expanded into several functions.
    Site {
        path: String,
        start: Position,
    },
    /// Refutations that follow the same call.
    Culprit(Culprit),
    LyingStream,
    AbsurdCapacity,
    /// Unknown checks of one function, or on the fields of one type, that lack the same fact.
    Doubt {
        scope: String,
        summary: String,
    },
    Premise(Premise),
    /// Unknown checks on what this method of the caller's returns.
    Law(String),
    /// The unknown assertions and explicit panics of one function.
    Assertions {
        function: String,
    },
    Counters,
    Derive {
        path: String,
        derive: Derive,
    },
    Dependency(String),
    /// Code of std or of some dependency, which no call names.
    Outside,
    /// Checks of which nothing is known but why no engine got to them.
    Cause(Cause),
}

impl Topic {
    pub fn of_refuted(check: &Check, scenario: Option<Scenario>) -> Topic {
        match scenario {
            // Each careless caller is a bug of its own.
            _ if check.leads_to.is_some() => Topic::site(check),
            Some(Scenario { needs: Needs::LyingStream, .. }) => Topic::LyingStream,
            Some(Scenario { needs: Needs::AbsurdCapacity, .. }) => Topic::AbsurdCapacity,
            // A panic that is meant is no symptom of an earlier call.
            Some(Scenario { culprit: Some(culprit), .. }) if !check.documented => Topic::Culprit(culprit),
            _ => Topic::site(check),
        }
    }

    /// The one fact that it rests on, if that is known. It makes a group only if others share it.
    pub fn of_fact(check: &Check) -> Option<Topic> {
        let (triage, cause) = (&check.triage, check.cause.as_ref()?);
        let is_own =
            check.leads_to.is_none() && triage.derive.is_none() && triage.dependency.is_none() && !triage.outside;
        match (&triage.premise, &cause.subject) {
            _ if !is_own || triage.needs == Some(Needs::WrappedCounter) => None,
            (Some(premise), _) => Some(Topic::Premise(premise.clone())),
            (None, Some(method)) if cause.kind == CauseKind::CallerCode && check.place.kind != CheckKind::Call => {
                Some(Topic::Law(method.clone()))
            }
            _ => None,
        }
    }

    pub fn of_unknown(check: &Check) -> Topic {
        let (place, triage) = (&check.place, &check.triage);
        let (Some(cause), Some(summary)) = (&check.cause, &triage.summary) else { return Topic::site(check) };
        let function = aplomb_ir::enclosing_function(&place.function);
        if cause.kind == CauseKind::NotReplayed || check.leads_to.is_some() {
            return Topic::site(check);
        } else if let Some(derive) = &triage.derive {
            return Topic::Derive { path: place.short_path().to_owned(), derive: derive.clone() };
        } else if triage.trusted {
            // What is left is a precondition that the package must meet.
            return Topic::site(check);
        } else if let Some(dependency) = &triage.dependency {
            return Topic::Dependency(dependency.clone());
        }
        match (cause.kind, place.kind) {
            (CauseKind::Budget | CauseKind::Internal, _) => Topic::Cause(cause.clone()),
            (CauseKind::Unfinished | CauseKind::NoProver | CauseKind::Excluded, _)
            | (CauseKind::NoModel | CauseKind::Unread | CauseKind::Unsupported, CheckKind::Call) => {
                Topic::Cause(cause.kind.alone())
            }
            _ if triage.outside => Topic::Outside,
            _ if triage.needs == Some(Needs::WrappedCounter) => Topic::Counters,
            (_, CheckKind::Assert | CheckKind::Panic) => Topic::Assertions { function: function.to_owned() },
            // A summary that names no operand says too little to tell that two checks are alike.
            _ if !summary.starts_with('`') => Topic::site(check),
            _ => {
                let owner = function.rsplit_once("::").filter(|_| summary.starts_with("`self."));
                Topic::Doubt { scope: owner.map_or(function, |it| it.0).to_owned(), summary: summary.clone() }
            }
        }
    }

    fn site(check: &Check) -> Topic {
        Topic::Site { path: check.place.short_path().to_owned(), start: check.place.start() }
    }

    /// Whether its unknown checks are the package's own arithmetic, indexing and unwraps, which a report lists one by one.
    pub fn is_own_code(&self) -> bool {
        matches!(self, Topic::Site { .. } | Topic::Doubt { .. })
    }

    /// No two topics have the same.
    pub fn key(&self) -> String {
        match self {
            Topic::Site { path, start } => format!("site:{path}:{}:{}", start.line, start.column),
            Topic::Culprit(Culprit::Forgotten(call)) => format!("forget:{call}"),
            Topic::Culprit(Culprit::Breaks(call)) => format!("after:{call}"),
            Topic::LyingStream => "lying-stream".to_owned(),
            Topic::AbsurdCapacity => "absurd-capacity".to_owned(),
            Topic::Doubt { scope, summary } => format!("doubt:{scope}:{summary}"),
            Topic::Premise(Premise { of, condition }) => format!("premise:{of}:{condition}"),
            Topic::Law(method) => format!("law:{method}"),
            Topic::Assertions { function } => format!("assertions:{function}"),
            Topic::Outside => "outside".to_owned(),
            Topic::Counters => "counters".to_owned(),
            Topic::Derive { path, derive } => format!("derive:{}:{path}:{}", derive.name, derive.line),
            Topic::Dependency(name) => format!("dependency:{name}"),
            Topic::Cause(Cause { kind, subject: Some(subject) }) => format!("{}:{subject}", kind.name()),
            Topic::Cause(Cause { kind, subject: None }) => kind.name(),
        }
    }

    /// What its checks are, to follow their number.
    pub fn title(&self) -> String {
        match self {
            Topic::Site { path, start } => format!("at {path}:{}", start.line),
            Topic::Culprit(Culprit::Forgotten(call)) => format!("after `mem::forget` of what `{call}` returns"),
            Topic::Culprit(Culprit::Breaks(call)) => format!("after `{call}`"),
            Topic::LyingStream => "with a `Read` or `Write` that claims more bytes than it was given".to_owned(),
            Topic::AbsurdCapacity => "with a capacity that no machine has".to_owned(),
            Topic::Doubt { summary, .. } => format!("where {summary}"),
            Topic::Premise(Premise { of, condition }) => {
                format!("that would be proved if every `{of}` had `{condition}`")
            }
            Topic::Law(method) => format!("that rest on what the caller's `{method}` returns"),
            Topic::Assertions { function } => format!("in the assertions and panics of `{function}`"),
            Topic::Outside => {
                "in other crates' code that the package hands out, or that its macro calls run".to_owned()
            }
            Topic::Counters => "in 64-bit counters that grow by small steps".to_owned(),
            Topic::Derive { derive, .. } => format!("in the code of `derive({})`", derive.name),
            Topic::Dependency(name) => format!("in calls into `{name}`"),
            Topic::Cause(Cause { kind: CauseKind::NoModel, .. }) => "in calls of functions without a model".to_owned(),
            Topic::Cause(Cause { kind, subject: Some(subject) }) => {
                format!("where {}: `{subject}`", kind.description())
            }
            Topic::Cause(Cause { kind, subject: None }) => format!("where {}", kind.description()),
        }
    }

    /// The way out, given the group's first check.
    pub fn advice(&self, first: &Check) -> String {
        let accept = accept_comment(first.place.kind.name());
        match self {
            Topic::Culprit(Culprit::Forgotten(_)) => {
                format!("keep the value valid while it is lent out, or accept it with {accept}")
            }
            Topic::LyingStream => format!("test the count that the stream returns, or accept it with {accept}"),
            Topic::AbsurdCapacity => {
                format!("use `try_reserve`, document it under `# Panics`, or accept it with {accept}")
            }
            Topic::Premise(Premise { condition, .. }) => {
                format!("call one function that has `assert!({condition})` before each, and accept that check")
            }
            Topic::Law(_) => {
                "call it through one function that asserts what its trait promises, and accept that check".to_owned()
            }
            Topic::Assertions { .. } => format!("document it under `# Panics`, or add {accept}"),
            Topic::Outside => format!("`--trust` for the crate that has that code, or {}", accept_comment("KIND")),
            Topic::Counters => "`--assume counters`".to_owned(),
            Topic::Derive { .. } if first.triage.trusted => format!("{accept}, as its crate is trusted already"),
            Topic::Derive { derive, .. } => {
                Vec::from_iter(derive.crates.iter().map(|name| format!("`--trust {name}`"))).join(" and ")
            }
            Topic::Dependency(name) => format!("`--trust {name}`"),
            Topic::Cause(cause) => wording::way_out(cause.kind).to_owned(),
            Topic::Site { .. } | Topic::Culprit(Culprit::Breaks(_)) | Topic::Doubt { .. } => own_advice(first),
        }
    }
}

pub fn accept_comment(kind: &str) -> String {
    format!("`// aplomb: accept({kind}) REASON`")
}

fn own_advice(check: &Check) -> String {
    let (fix, accept) = (wording::fix(check.place.kind), accept_comment(check.place.kind.name()));
    match &check.cause {
        Some(cause) if check.is_unread() => wording::way_out(cause.kind).to_owned(),
        _ if check.status == Status::Refuted && check.counterexample.is_none() => {
            "make the harness panic, or remove the attribute".to_owned()
        }
        _ if let Some(callee) = &check.leads_to => {
            format!(
                "give `{}` what it needs; or, if it is meant, document it under `# Panics` or add {accept}",
                callee.function
            )
        }
        _ if check.documented && check.fails => "`--fail-on unexpected` lets a documented panic pass".to_owned(),
        _ if check.documented => "none is needed, as the panic is documented".to_owned(),
        _ => format!("{fix}; or, if it is meant, document it under `# Panics` or add {accept}"),
    }
}
