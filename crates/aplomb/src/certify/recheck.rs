//! `aplomb recheck`

use super::stored::{FORMAT, Options, Stored};
use super::{checker, rule};
use crate::cli::{Format, RecheckArgs};
use crate::front_end::{self, Names};
use crate::report::{Place, SCHEMA};
use crate::session::{Failure, Session};
use crate::sources::read_versioned;
use crate::{print_json, written};
use aplomb_certify::Ruling;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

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
    checks: Vec<Place>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Accepted,
    Rejected,
    Stale,
}

pub fn recheck(mut args: RecheckArgs) -> Result<ExitCode, Failure> {
    let (stored, claims) = open(&args.certificate)?;
    let (checker, compared) = (checker()?, args.common.path.is_some());
    (args.common.overflow, args.common.kani) = (stored.options.overflow, stored.options.kani);
    let (verdict, reason, checks) = Session::with(&args.common, |session| {
        // The checker gets what was read here, so that no file can mean one thing to it and another to us.
        match rule(session, &checker, &stored, session.deadline())?.0 {
            Ruling::Accepted => {}
            Ruling::Rejected(objection) => return Ok((Verdict::Rejected, Some(objection), Vec::new())),
            Ruling::Unreadable(problem) => return Err(damaged(&args.certificate, problem)),
            Ruling::Died(how) => return Err(Failure::Unfinished(how)),
        }
        Ok(
            match if compared {
                places_in_source(session, &stored, &claims)?
            } else {
                Some(stored_places(&stored, &claims))
            } {
                Some(places) => (Verdict::Accepted, None, places),
                None => (Verdict::Stale, Some(why_stale(&stored)), Vec::new()),
            },
        )
    })?;
    let Stored { package, options, .. } = stored;
    let report = Report { schema: SCHEMA, verdict, reason, package, options, compared, checks };
    match args.common.format {
        Format::Json => print_json(&report)?,
        _ => written(writeln!(io::stdout(), "{}", report.summary()))?,
    }
    Ok(if verdict == Verdict::Accepted { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn damaged(path: &Path, problem: impl std::fmt::Display) -> Failure {
    Failure::BadInput(format!("`{}` is not a certificate, or is damaged: {problem}", path.display()))
}

fn open(path: &Path) -> Result<(Opened, Claims), Failure> {
    let stored: Opened = read_versioned(path, "a certificate", ("format", FORMAT))?;
    let claims = Claims::deserialize(&stored.certificate["claims"]).map_err(|error| damaged(path, error))?;
    Ok((stored, claims))
}

fn stored_places(stored: &Opened, claims: &Claims) -> Vec<Place> {
    let is_claimed = |site, kind| claims.contains(&aplomb_certify::Failure { site: Some(site), kind });
    stored.checks.iter().filter(|it| is_claimed(it.site, it.place.kind)).map(|it| it.place.clone()).collect()
}

/// Where the claimed checks are now; `None` if the source does not lower to the certificate's program.
fn places_in_source(session: &Arc<Session>, stored: &Opened, claims: &Claims) -> Result<Option<Vec<Place>>, Failure> {
    let names = Names { entries: stored.options.entries.clone(), any: stored.options.any.clone(), ..Names::default() };
    let (subjects, unread) = front_end::read(session, &names)?;
    for subject in &subjects {
        let (program, plan) = (subject.program.clone(), stored.plan.clone());
        let lowered =
            session.stage("lowering", session.deadline(), move |_| Ok(aplomb_certify::lower(&program, &plan)))?;
        if serde_json::to_value(lowered).is_ok_and(|lowered| lowered == stored.program) {
            let checks = subject.program.checks.iter().filter(|&&id| claims.contains(&id.into()));
            return Ok(Some(checks.map(|&id| Place::new(subject, id)).collect()));
        }
    }
    unread.into_iter().next().map_or(Ok(None), |unread| Err(Failure::Unfinished(unread.reason)))
}

fn why_stale(stored: &Opened) -> String {
    let cause = match stored.aplomb == env!("CARGO_PKG_VERSION") {
        true => "the code, its flags or the compiler have changed".to_owned(),
        false => format!("aplomb {} wrote it, and may have read the code differently", stored.aplomb),
    };
    format!("the certificate is sound, but about other IR: {cause}; certify again")
}

impl Report {
    fn summary(&self) -> String {
        let (count, reason) = (self.checks.len(), self.reason.as_deref().unwrap_or_default());
        let claim = format!("{count} check{} of `{}` cannot fail", if count == 1 { "" } else { "s" }, self.package);
        match self.verdict {
            Verdict::Accepted if self.compared => format!("accepted: {claim}"),
            Verdict::Accepted => {
                format!("accepted: {claim} in the IR that it holds; add PATH to compare that with the source")
            }
            Verdict::Rejected => format!("rejected: {reason}"),
            Verdict::Stale => format!("stale: {reason}"),
        }
    }
}
