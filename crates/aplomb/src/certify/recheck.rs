//! `aplomb recheck`

use super::checker::{checker, rule};
use super::held;
use super::stored::{Claim, Options, Stored};
use crate::failure::Failure;
use crate::front_end::{self, Names, Subject};
use crate::options::{CommonOptions, Format};
use crate::output::{print_json, written};
use crate::report::SCHEMA;
use crate::session::Session;
use crate::sources::{parse_versioned, read_text};
use aplomb_certify::{FORMAT, Ruling};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

/// The fields of the report that only the source can bear out.
const LABELS: [&str; 9] = [
    "package",
    "options",
    "checks[].package",
    "checks[].function",
    "checks[].file",
    "checks[].path",
    "checks[].line",
    "checks[].column",
    "checks[].end",
];

type Opened = Stored<Value, Value>;
type Claims = BTreeSet<aplomb_certify::Failure>;

#[derive(Serialize)]
struct Report {
    schema: u32,
    verdict: Verdict,
    reason: Option<String>,
    package: String,
    options: Options,
    /// Whether the certificate's program was compared with the source.
    compared: bool,
    /// What is certified: nothing, unless it is accepted.
    checks: Vec<Claim>,
    /// How many more checks the file claims, which are not in its program.
    omitted: usize,
    /// The fields that are only copied from the file.
    unverified: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Accepted,
    Rejected,
    Stale,
}

pub fn recheck(certificate: &Path, format: Format, mut common: CommonOptions) -> Result<ExitCode, Failure> {
    let (stored, claims) = open(certificate)?;
    take_options(&mut common, &stored.options)?;
    let (checker, compared) = (checker()?, common.names_code());
    let blank = Report {
        schema: SCHEMA,
        verdict: Verdict::Accepted,
        reason: None,
        package: stored.package.clone(),
        options: stored.options.clone(),
        compared,
        checks: Vec::new(),
        omitted: 0,
        unverified: &LABELS,
    };
    let report = Session::with(&common, |session| {
        // The checker gets what was read here, so that no file can mean one thing to it and another to us.
        let objection = match rule(session, &checker, &stored, session.deadline())?.0 {
            Ruling::Accepted => objection_to_labels(&stored, &claims),
            Ruling::Rejected(objection) => Some(objection),
            Ruling::Unreadable(problem) => return Err(damaged(certificate, problem)),
            Ruling::Died(how) => return Err(Failure::Unfinished(how)),
        };
        if objection.is_some() {
            return Ok(Report { verdict: Verdict::Rejected, reason: objection, ..blank });
        }
        if !compared {
            let program = held::Program::deserialize(&stored.program).map_err(|it| damaged(certificate, it))?;
            let held = program.failures();
            let checks: Vec<Claim> = stored.checks.iter().filter(|it| held.contains(&it.failure())).cloned().collect();
            return Ok(Report { omitted: stored.checks.len() - checks.len(), checks, ..blank });
        }
        let Some(subject) = same_in_source(session, &stored)? else {
            return Ok(Report { verdict: Verdict::Stale, reason: Some(why_stale(&stored)), ..blank });
        };
        let claimed = subject.program.checks.iter().filter(|&&id| claims.contains(&id.into()));
        let checks = claimed.map(|&id| Claim::new(&subject, id)).collect();
        Ok(Report { package: subject.name.clone(), checks, unverified: &[], ..blank })
    })?;
    match format {
        Format::Json => print_json(&report)?,
        _ => written(writeln!(io::stdout(), "{}", report.summary()))?,
    }
    Ok(if report.verdict == Verdict::Accepted { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn damaged(path: &Path, problem: impl std::fmt::Display) -> Failure {
    Failure::BadInput(format!("`{}` is not a certificate, or is damaged: {problem}", path.display()))
}

fn open(path: &Path) -> Result<(Opened, Claims), Failure> {
    let stored: Opened = parse_versioned((path, &read_text(path)?), "a certificate", ("format", 1..=FORMAT))?;
    let claims = Claims::deserialize(&stored.certificate["claims"]).map_err(|error| damaged(path, error))?;
    Ok((stored, claims))
}

/// Has the source read as it was for the certificate.
fn take_options(common: &mut CommonOptions, options: &Options) -> Result<(), Failure> {
    if let Some(asked) = common.profile().filter(|&asked| Some(asked) != options.profile.as_deref()) {
        return Err(Failure::BadInput(format!("the certificate was not made with the profile `{asked}`")));
    }
    let profile = options.profile.as_deref().map(crate::options::profile).transpose();
    common.profile = profile.map_err(|problem| Failure::BadInput(format!("the certificate's profile: {problem}")))?;
    (common.overflow, common.kani) = (options.overflow, options.kani);
    Ok(())
}

/// The checker does not read `checks`, which must name each claim at most once, and nothing else.
fn objection_to_labels(stored: &Opened, claims: &Claims) -> Option<String> {
    let mut unnamed = claims.clone();
    for check in &stored.checks {
        if !unnamed.remove(&check.failure()) || check.place.package != stored.package {
            let (kind, file, line) = (check.place.kind.name(), check.place.file.escape_debug(), check.place.line);
            return Some(format!("the certificate has no claim of its own for the `{kind}` check at {file}:{line}"));
        }
    }
    let is_edited = stored.digest.as_ref().is_some_and(|digest| *digest != stored.digest_of_labels());
    is_edited.then(|| "its `package`, `options` or `checks` have been changed since it was written".to_owned())
}

/// The package at PATH that lowers to the certificate's program.
fn same_in_source(session: &Arc<Session>, stored: &Opened) -> Result<Option<Subject>, Failure> {
    let granted = front_end::Granted { trust: stored.options.trust.clone(), ..Default::default() };
    let names =
        Names { entries: stored.options.entries.clone(), any: stored.options.any.clone(), granted, ..Names::default() };
    let (mut subjects, unread) = front_end::read(session, &names)?;
    // Two members of a workspace may lower to the same program.
    subjects.sort_by_key(|subject| subject.name != stored.package);
    for subject in subjects {
        let (program, plan) = (subject.program.clone(), stored.plan.clone());
        let lowered =
            session.stage("lowering", session.deadline(), move |_| Ok(aplomb_certify::lower(&program, &plan)))?;
        if serde_json::to_value(lowered).is_ok_and(|lowered| lowered == stored.program) {
            return Ok(Some(subject));
        }
    }
    unread.into_iter().next().map_or(Ok(None), |unread| Err(Failure::Unfinished(unread.reason)))
}

fn why_stale(stored: &Opened) -> String {
    let cause = match stored.aplomb == env!("CARGO_PKG_VERSION") && stored.format == FORMAT {
        true => "the code, its flags or the compiler have changed".to_owned(),
        false => format!("aplomb {} wrote it, and may have read the code differently", stored.aplomb),
    };
    format!("the certificate is sound, but about other IR: {cause}; certify again")
}

impl Report {
    fn summary(&self) -> String {
        let (count, reason) = (self.checks.len(), self.reason.as_deref().unwrap_or_default());
        let mut claim = format!("{count} check{} of `{}` cannot fail", if count == 1 { "" } else { "s" }, self.package);
        let flags = self.options.flags();
        if !flags.is_empty() {
            claim += &format!(" under {}", flags.join(" "));
        }
        match self.verdict {
            Verdict::Accepted if self.compared => format!("accepted: {claim}"),
            Verdict::Accepted => {
                let omitted = match self.omitted {
                    0 => String::new(),
                    count => format!(", which lacks {count} more that it claims"),
                };
                let advice = "add PATH to compare that, and the checks' names and places, with the source";
                format!("accepted: {claim} in the IR that it holds{omitted}; {advice}")
            }
            Verdict::Rejected => format!("rejected: {reason}"),
            Verdict::Stale => format!("stale: {reason}"),
        }
    }
}
