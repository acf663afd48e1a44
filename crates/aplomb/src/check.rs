//! `aplomb check`

mod decide;
mod harnesses;

use crate::baseline::{Baseline, Code};
use crate::certify::Certifier;
use crate::cli::{CheckArgs, Format};
use crate::excuses::Excuses;
use crate::failure::Failure;
use crate::front_end::{self, Granted, Names};
use crate::output::written;
use crate::report::{self, Accepted, Report};
use crate::session::Session;
use crate::settings::Settings;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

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
        format => report::print(&report, format, args.all, Some(start.elapsed()))?,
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
    let mut granted =
        Granted { trust: args.trust.iter().cloned().collect(), assume: args.assume.iter().copied().collect() };
    granted.add(settings.granted());
    Names {
        entries: args.entries.clone(),
        harnesses,
        any: args.any.clone(),
        configured: settings.entries(),
        granted,
        granted_by_package: settings.granted_by_package(),
    }
}

pub fn report(args: &CheckArgs, settings: &Settings) -> Result<Report, Failure> {
    let mut baseline = baseline(args, settings)?;
    let certifier = args.certify.then(|| Certifier::new(args)).transpose()?;
    let (mut report, subjects) = Session::with(&args.common, |session| {
        let (subjects, mut unread) = front_end::read(session, &names(args, settings))?;
        let with_probes = harnesses::with_probes(&subjects);
        let excuses = Vec::from_iter(with_probes.iter().map(|subject| Excuses::new(subject, settings)));
        let run = decide::Run { session, args, baseline: baseline.as_ref().filter(|it| it.knows_ways()) };
        let mut outcomes = harnesses::settle(&subjects, run.decide(&excuses, subjects.len(), &mut unread));
        if let Some(certifier) = &certifier {
            certifier.certify(session, &subjects, &mut outcomes)?;
        }
        let report = Report::new(args, settings, excuses.iter().zip(outcomes), unread, session.z3_usage());
        Ok((report, subjects))
    })?;
    if args.common.kani {
        harnesses::drop_repeated(&mut report.checks);
    }
    if let Some(baseline) = &mut baseline {
        let codes = Vec::from_iter(subjects.iter().map(Code::new));
        let covers = |it: &Accepted| {
            !args.is_narrowed()
                && subjects.iter().any(|subject| subject.name == it.package)
                && args.ci.shard.is_none_or(|shard| shard.holds(&it.package, &it.function))
        };
        if args.ci.update_baseline {
            baseline.update(&report, &codes, covers)?;
        }
        baseline.apply(&mut report, &codes, covers);
    }
    report.add_findings_at_calls();
    report.judge(|package| args.ci.fail_on.or(settings.fail_on(package)).unwrap_or_default());
    report.conclude();
    Ok(report)
}

impl CheckArgs {
    /// Whether the run starts from only some of the package's entries.
    fn is_narrowed(&self) -> bool {
        !self.entries.is_empty() || self.common.kani
    }
}

fn baseline(args: &CheckArgs, settings: &Settings) -> Result<Option<Baseline>, Failure> {
    let ci = &args.ci;
    match ci.baseline.clone().map(|path| (path, true)).or(settings.baseline.clone()) {
        _ if ci.no_baseline => Ok(None),
        Some((path, is_named)) => Baseline::open(path, is_named && !ci.update_baseline, ci.update_baseline),
        None if ci.update_baseline => {
            Err(Failure::BadInput("for a single file, --update-baseline needs --baseline FILE".to_owned()))
        }
        None => Ok(None),
    }
}

fn emit_ir(args: &CheckArgs, names: &Names) -> Result<ExitCode, Failure> {
    let (subjects, unread) = Session::with(&args.common, |session| front_end::read(session, names))?;
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    written(
        subjects.iter().try_for_each(|subject| write!(stdout, "{}", subject.program)).and_then(|()| stdout.flush()),
    )?;
    unread.into_iter().next().map_or(Ok(ExitCode::SUCCESS), |unread| Err(Failure::Unfinished(unread.reason)))
}
