//! `aplomb ownership`

mod human;
mod report;

use crate::failure::Failure;
use crate::front_end::{self, Names};
use crate::options::{CommonOptions, Format};
use crate::output::{print_json, written};
use crate::report::{SCHEMA, Status};
use crate::session::Session;
use report::{Report, Unsupported};
use std::io::Write;
use std::process::ExitCode;

pub fn ownership(entries: Vec<String>, format: Format, options: &CommonOptions) -> Result<ExitCode, Failure> {
    let mut report = Report { schema: SCHEMA, ..Report::default() };
    Session::with(options, |session| {
        let (subjects, unread) = front_end::read(session, &Names { entries, ..Names::default() })?;
        report.unsupported.extend(unread.into_iter().map(|unread| Unsupported { entry: None, reason: unread.reason }));
        for subject in subjects {
            session.progress.step("Inferring", &subject.name);
            let (program, deadline) = (subject.program.clone(), session.deadline());
            let explain = move |_: &Session| {
                aplomb_ownership::explain(&program, deadline).map_err(|error| Failure::Unfinished(error.to_string()))
            };
            match session.stage("the inference of ownership", deadline, explain) {
                Ok(explanation) => report.add(&subject, explanation),
                Err(failure) => report.unsupported.push(Unsupported { entry: None, reason: failure.reason() }),
            }
        }
        Ok(())
    })?;
    report.typed = report.conflicts.is_empty() && report.unsupported.is_empty();
    match format {
        Format::Json => print_json(&report)?,
        _ => written(anstream::stdout().write_all(human::render(&report).as_bytes()))?,
    }
    Ok(if report.typed { Status::Proved } else { Status::Unknown }.exit_code())
}
