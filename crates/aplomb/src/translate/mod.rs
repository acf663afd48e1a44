//! `aplomb translate`

mod evaluate;
pub mod goals;
mod package;
pub mod project;
mod report;
pub mod stored;

use crate::failure::Failure;
use crate::front_end;
use crate::options::{CommonOptions, Engines, Format};
use crate::output::{print_json, written};
use crate::report::Status;
use crate::session::Session;
use aplomb_ir::Overflow;
use aplomb_pure::lean::Printer;
use aplomb_rustc::Package;
pub use package::Selection;
use package::{STAGE, Translated};
use report::Report;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

pub struct TranslateOptions {
    pub out: PathBuf,
    pub selection: Selection,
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
        let packages = translate_packages(session, front_end::packages(session)?, &options)?;
        let state = |engines| goals::after_check(session, engines, &options.selection, &options.out);
        let goals = options.goals.map(state).transpose()?;
        let (out, calls) = (options.out.clone(), options.evaluate.as_deref().map(stored::read).transpose()?.flatten());
        // Nothing is written until all is printed, so a run that is cut short leaves the project as it was.
        let (changes, report) = session.stage("the printer", session.deadline(), move |_| {
            let printers: Vec<Printer> = packages.iter().map(Translated::printer).collect();
            let changes = project::changes(&out, &printers, goals.as_deref())?;
            let mut report = Report::new(&out, goals.as_deref().unwrap_or_default());
            for (translated, printer) in packages.iter().zip(&printers) {
                let externals = stored::read(&out.join(printer.externals_path()))?;
                report.add(translated, printer, externals.as_deref());
            }
            report.runs = calls.zip(packages.first()).map(|(calls, first)| evaluate::evaluate(first, &calls));
            Ok((changes, report))
        })?;
        changes.apply()?;
        Ok(report)
    })?;
    match options.format {
        Format::Json => print_json(&report)?,
        _ => written(anstream::stdout().write_all(report.render().as_bytes()))?,
    }
    Ok(if report.is_whole() { Status::Proved } else { Status::Unknown }.exit_code())
}

/// Leaves out the packages in which no entry is.
fn translate_packages(
    session: &Arc<Session>,
    packages: Vec<Package>,
    options: &TranslateOptions,
) -> Result<Vec<Translated>, Failure> {
    let (mut all, Selection { entries, opaque }) = (Vec::new(), &options.selection);
    for package in packages {
        session.progress.step("Translating", &package.name);
        let (selection, explains_loops) = (options.selection.clone(), options.explain_loops);
        let run = move |it: &Session| package::run(it, package.into(), &selection, explains_loops);
        all.push(session.stage(STAGE, session.deadline(), run)?);
    }
    if let Some(name) = entries.iter().find(|name| !all.iter().any(|it| it.found.entries.contains(name))) {
        return Err(front_end::no_such_function("--entry", name));
    }
    if let Some(name) = opaque.iter().find(|name| !all.iter().any(|it| it.found.opaque.contains(name))) {
        return Err(front_end::no_such_function("--opaque", name));
    }
    all.retain(|it| entries.is_empty() || !it.found.entries.is_empty());
    Ok(all)
}
