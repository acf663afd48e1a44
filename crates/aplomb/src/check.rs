//! `aplomb check`

mod harnesses;

use crate::baseline::{Accepted, Baseline};
use crate::cache::Cache;
use crate::certify::Certifier;
use crate::cli::{CheckArgs, Format};
use crate::front_end::{self, Names, Subject};
use crate::report::{self, Place, Report};
use crate::schedule::{self, Finding, Task};
use crate::session::{Failure, Session};
use crate::settings::Settings;
use crate::written;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

/// Of the time that is left after reading, what the engines may use if their proofs are to be certified.
const ENGINES_SHARE: f64 = 0.7;

pub fn check(words: Vec<OsString>) -> Result<ExitCode, Failure> {
    let start = Instant::now();
    let (args, settings) = configured(words)?;
    if args.emit_ir {
        return emit_ir(&args, &names(&args, &settings));
    }
    let report = report(&args, &settings)?;
    match args.common.format {
        Format::Human if args.causes => {
            written(anstream::stdout().write_all(report::render_causes(&report, start.elapsed()).as_bytes()))?;
        }
        format => report::print(&report, format, Some(start.elapsed()))?,
    }
    if let Some(folder) = &args.write_tests {
        report::write_tests(&report, &args.common, folder)?;
    }
    Ok(report.exit_code())
}

/// The words after `aplomb check`, with what the manifests add.
pub fn configured(words: Vec<OsString>) -> Result<(CheckArgs, Settings), Failure> {
    let parse = |words| CheckArgs::parse(words).map_err(|error| Failure::Rejected(error.render().to_string()));
    let settings = Settings::read(&parse(words.clone())?)?;
    Ok((parse(settings.flags.iter().map(OsString::from).chain(words).collect())?, settings))
}

fn names(args: &CheckArgs, settings: &Settings) -> Names {
    let harnesses = front_end::kani::Filter { patterns: args.harnesses.clone(), is_exact: args.exact };
    Names { entries: args.entries.clone(), harnesses, any: args.any.clone(), configured: settings.entries() }
}

pub fn report(args: &CheckArgs, settings: &Settings) -> Result<Report, Failure> {
    let baseline = baseline(args, settings)?;
    let certifier = args.certify.then(|| Certifier::new(args)).transpose()?;
    let mut report = Session::with(&args.common, |session| {
        let (subjects, unread) = front_end::read(session, &names(args, settings))?;
        let outcomes = decide(session, args, settings, &harnesses::with_probes(&subjects));
        let mut outcomes = harnesses::settle(&subjects, outcomes);
        certifier.iter().try_for_each(|certifier| certifier.certify(session, &subjects, &mut outcomes))?;
        Ok(Report::new(args, settings, subjects.iter().zip(outcomes), unread, session.z3_usage()))
    })?;
    if args.common.kani {
        harnesses::drop_repeated(&mut report.checks);
    }
    if let Some(mut baseline) = baseline {
        let packages: Vec<String> = report.packages.iter().map(|package| package.name.clone()).collect();
        let is_narrowed = !args.entries.is_empty() || args.common.kani;
        let covers = |it: &Accepted| {
            !is_narrowed
                && packages.contains(&it.package)
                && args.ci.shard.is_none_or(|shard| shard.holds(&it.package, &it.function))
        };
        if args.ci.update_baseline {
            // A run from a few entries does not show that another finding is gone.
            let is_found = |it: &Accepted| {
                report.checks.iter().any(|check| check.is_open() && check.fingerprint == it.fingerprint)
            };
            baseline.update(&report, |it| covers(it) || is_found(it))?;
        }
        baseline.apply(&mut report, covers);
    }
    report.judge(|package| args.ci.fail_on.or(settings.fail_on(package)).unwrap_or_default());
    report.conclude();
    Ok(report)
}

fn baseline(args: &CheckArgs, settings: &Settings) -> Result<Option<Baseline>, Failure> {
    let ci = &args.ci;
    match ci.baseline.clone().map(|path| (path, true)).or(settings.baseline.clone()) {
        _ if ci.no_baseline => Ok(None),
        Some((path, is_named)) => Baseline::open(path, is_named && !ci.update_baseline).map(Some),
        None if ci.update_baseline => {
            Err(Failure::BadInput("for a single file, --update-baseline needs --baseline FILE".to_owned()))
        }
        None => Ok(None),
    }
}

fn decide(
    session: &Arc<Session>,
    args: &CheckArgs,
    settings: &Settings,
    subjects: &[Subject],
) -> Vec<schedule::Outcome> {
    let deadline = session.deadline().portion(if args.certify { ENGINES_SHARE } else { 1.0 });
    let mut tasks: Vec<Task> = subjects.iter().map(Task::new).collect();
    for task in &mut tasks {
        let Subject { name, program, harness, .. } = task.subject;
        let holds = |site: aplomb_ir::SiteId| {
            args.ci.shard.is_none_or(|shard| shard.holds(name, &program.sites[site].function))
        };
        task.checks.retain(|check| holds(harness.as_ref().map_or(check.site, |harness| harness.site)));
        task.is_thorough = args.thorough
            || !task.subject.names.entries.is_empty()
            || task.subject.package.as_ref().is_none_or(|it| it.id().is_none());
        let is_excluded = |&id: &_| harness.is_none() && settings.exclusion(&Place::new(task.subject, id)).is_some();
        task.excluded = task.checks.iter().copied().filter(is_excluded).collect();
    }
    let caches: Vec<Option<Cache>> = tasks.iter_mut().map(|task| Cache::open(session, args, task, deadline)).collect();
    let start = Instant::now();
    let mut outcomes = schedule::decide(session, args.engines, tasks, deadline);
    for (cache, outcome) in caches.into_iter().zip(&mut outcomes) {
        if let Some(cache) = cache {
            cache.save(session, outcome, start.elapsed());
        }
        if outcome.findings.values().any(Finding::needed_replay) {
            outcome.warnings.extend(session.native_runs.warning());
        }
    }
    outcomes
}

fn emit_ir(args: &CheckArgs, names: &Names) -> Result<ExitCode, Failure> {
    let (subjects, unread) = Session::with(&args.common, |session| front_end::read(session, names))?;
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    written(
        subjects.iter().try_for_each(|subject| write!(stdout, "{}", subject.program)).and_then(|()| stdout.flush()),
    )?;
    unread.into_iter().next().map_or(Ok(ExitCode::SUCCESS), |unread| Err(Failure::Unfinished(unread.reason)))
}
