//! `aplomb check`

use crate::certify::Certifier;
use crate::cli::{CheckArgs, Format};
use crate::front_end::{self, Names};
use crate::report::{self, Report};
use crate::session::{Failure, Session};
use crate::{print_json, schedule, written};
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

/// Of the time that is left after reading, what the engines may use if their proofs are to be certified.
const ENGINES_SHARE: f64 = 0.7;

pub fn check(args: CheckArgs) -> Result<ExitCode, Failure> {
    let start = Instant::now();
    let names = Names { entries: args.entries.clone(), any: args.any.clone() };
    if args.emit_ir {
        return emit_ir(&args, &names);
    }
    let certifier = args.certify.then(|| Certifier::new(&args)).transpose()?;
    let report = Session::with(&args.common, |session| {
        let (subjects, unread) = front_end::read(session, &names)?;
        let deadline = session.deadline().portion(if args.certify { ENGINES_SHARE } else { 1.0 });
        let mut outcomes = schedule::decide(session, args.engines, &subjects, deadline);
        certifier.iter().try_for_each(|certifier| certifier.certify(session, &subjects, &mut outcomes))?;
        Ok(Report::new(&args, subjects.iter().zip(outcomes), unread, session.z3_usage()))
    })?;
    match args.common.format {
        Format::Json => print_json(&report)?,
        _ => {
            let render = if args.causes { report::render_causes } else { report::render };
            written(anstream::stdout().write_all(render(&report, start.elapsed()).as_bytes()))?;
        }
    }
    Ok(report.verdict.exit_code())
}

fn emit_ir(args: &CheckArgs, names: &Names) -> Result<ExitCode, Failure> {
    let (subjects, unread) = Session::with(&args.common, |session| front_end::read(session, names))?;
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    written(
        subjects.iter().try_for_each(|subject| write!(stdout, "{}", subject.program)).and_then(|()| stdout.flush()),
    )?;
    unread.into_iter().next().map_or(Ok(ExitCode::SUCCESS), |unread| Err(Failure::Unfinished(unread.reason)))
}
