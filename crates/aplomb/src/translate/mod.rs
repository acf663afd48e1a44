//! `aplomb translate`

mod evaluate;
mod goals;
mod package;
mod project;
mod report;

use crate::failure::Failure;
use crate::front_end;
use crate::options::{CommonOptions, Engines, Format};
use crate::output::{print_json, written};
use crate::report::Status;
use crate::session::Session;
use aplomb_ir::Overflow;
use aplomb_pure::lean::Printer;
use aplomb_rustc::Package;
use package::{STAGE, Translated};
use report::Report;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

pub struct TranslateOptions {
    pub out: PathBuf,
    /// The engines that look for unknown checks, if those are to become theorems.
    pub goals: Option<Engines>,
    pub explain_loops: bool,
    /// A file of calls to run on the pure evaluator.
    pub evaluate: Option<PathBuf>,
    pub format: Format,
    pub common: CommonOptions,
}

pub fn translate(options: TranslateOptions) -> Result<ExitCode, Failure> {
    let bad_input = |problem: &str| Err(Failure::BadInput(problem.to_owned()));
    if options.common.imp_file().is_some() || options.common.imp != Default::default() {
        return bad_input("only Rust can be translated, so .imp files and their options do not apply");
    }
    if options.common.overflow() == Overflow::Unbounded {
        return bad_input("the translation has machine integers, so --overflow must be `check` or `wrap`");
    }
    let report = Session::with(&options.common, |session| {
        let Ok([package]) = <[Package; 1]>::try_from(front_end::packages(session)?) else {
            return Err(Failure::BadInput("one package is translated at a time; choose it with --package".to_owned()));
        };
        session.progress.step("Translating", &package.name);
        let explains_loops = options.explain_loops;
        let translated =
            session.stage(STAGE, session.deadline(), move |it| package::run(it, package.into(), explains_loops))?;
        let open = options.goals.map(|engines| goals::open_entries(session, engines)).transpose()?;
        let (out, calls) = (options.out.clone(), options.evaluate.as_deref().map(project::read).transpose()?.flatten());
        session.stage("the printer", aplomb_ir::Deadline::NEVER, move |_| {
            let Translated { package, translation, .. } = &translated;
            let whole: Vec<_> = translation.outcomes.iter().flatten().copied().collect();
            let printer = Printer::new(&translation.module, &package.name, &translation.exported, &whole);
            let goals = open.map(|open| goals::goals(&translated, &open));
            project::write(&out, &printer, goals.as_deref())?;
            let mut report = Report::new(&translated, &printer, &goals.unwrap_or_default(), &out);
            report.runs = calls.map(|calls| evaluate::evaluate(&translated, &calls));
            Ok(report)
        })
    })?;
    match options.format {
        Format::Json => print_json(&report)?,
        _ => written(anstream::stdout().write_all(report.render().as_bytes()))?,
    }
    Ok(if report.is_whole() { Status::Proved } else { Status::Unknown }.exit_code())
}
