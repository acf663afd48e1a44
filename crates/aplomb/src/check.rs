//! `aplomb check`

mod decide;
mod harnesses;

use crate::baseline::{Baseline, Code};
use crate::certify::Certifier;
use crate::excuses::Excuses;
use crate::failure::Failure;
use crate::front_end::{self, Granted, Names};
use crate::options::{CheckOptions, CheckOutput, Format};
use crate::output::written;
use crate::proofs::Proofs;
use crate::report::{Accepted, Report};
use crate::session::Session;
use crate::settings::Settings;
use crate::{assemble, render};
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

/// `start` is when the command began.
pub fn check(
    options: &CheckOptions,
    settings: &Settings,
    output: &CheckOutput,
    start: Instant,
) -> Result<ExitCode, Failure> {
    if output.emit_ir {
        return emit_ir(options, &names(options, settings));
    }
    let report = report(options, settings)?;
    match output.format {
        Format::Human if output.causes => {
            written(anstream::stdout().write_all(render::causes(&report, start.elapsed()).as_bytes()))?;
        }
        format => render::print(&report, format, output.all, Some(start.elapsed()))?,
    }
    if let Some(folder) = &output.write_tests {
        render::write_tests(&report, &options.common, folder)?;
    }
    Ok(report.exit_code())
}

fn names(options: &CheckOptions, settings: &Settings) -> Names {
    let harnesses = front_end::kani::Filter { patterns: options.harnesses.clone(), is_exact: options.exact };
    let mut names = Names { entries: options.entries.clone(), harnesses, any: options.any.clone(), ..settings.names() };
    let (trust, assume) = (options.trust.iter().cloned().collect(), options.assume.iter().copied().collect());
    names.granted.add(&Granted { trust, assume });
    names
}

pub fn report(options: &CheckOptions, settings: &Settings) -> Result<Report, Failure> {
    let mut baseline = baseline(options, settings)?;
    let certifier = options.certify.then(|| Certifier::new(options)).transpose()?;
    let proofs = Proofs::new(options, settings)?;
    let (mut report, subjects) = Session::with(&options.common, |session| {
        let (subjects, mut unread) = front_end::read(session, &names(options, settings))?;
        let with_probes = harnesses::with_probes(&subjects);
        let excuses = Vec::from_iter(with_probes.iter().map(|subject| Excuses::new(subject, settings)));
        let baseline = baseline.as_ref().filter(|it| it.knows_ways());
        let run = decide::Run { session, options, baseline, proofs: proofs.as_ref() };
        let mut outcomes = harnesses::settle(&subjects, run.decide(&excuses, subjects.len(), &mut unread));
        if let Some(certifier) = &certifier {
            certifier.certify(session, &subjects, &mut outcomes)?;
        }
        let report = assemble::report(options, settings, excuses.iter().zip(outcomes), unread, session);
        Ok((report, subjects))
    })?;
    if options.common.kani {
        harnesses::drop_repeated(&mut report.checks);
    }
    if let Some(baseline) = &mut baseline {
        let codes = Vec::from_iter(subjects.iter().map(Code::new));
        let is_complete = report.complete;
        let covers = |it: &Accepted| {
            is_complete
                && !options.is_narrowed()
                && subjects.iter().any(|subject| subject.name == it.package)
                && options.shard.is_none_or(|shard| shard.holds(&it.package, &it.function))
        };
        if options.update_baseline {
            baseline.update(&report, &codes, covers)?;
        }
        baseline.apply(&mut report, &codes, covers);
    }
    report.add_findings_at_calls();
    report.judge(|package| options.fail_on.or(settings.fail_on(package)).unwrap_or_default());
    report.conclude();
    Ok(report)
}

fn baseline(options: &CheckOptions, settings: &Settings) -> Result<Option<Baseline>, Failure> {
    match options.baseline.clone().map(|path| (path, true)).or(settings.baseline.clone()) {
        _ if options.no_baseline => Ok(None),
        Some((path, is_named)) => Baseline::open(path, is_named && !options.update_baseline, options.update_baseline),
        None if options.update_baseline => {
            Err(Failure::BadInput("for a single file, --update-baseline needs --baseline FILE".to_owned()))
        }
        None => Ok(None),
    }
}

fn emit_ir(options: &CheckOptions, names: &Names) -> Result<ExitCode, Failure> {
    let (subjects, unread) = Session::with(&options.common, |session| front_end::read(session, names))?;
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    written(
        subjects.iter().try_for_each(|subject| write!(stdout, "{}", subject.program)).and_then(|()| stdout.flush()),
    )?;
    unread.into_iter().next().map_or(Ok(ExitCode::SUCCESS), |unread| Err(Failure::Unfinished(unread.reason)))
}
