//! `aplomb translate`

mod evaluate;
mod goals;
mod project;
mod report;

use crate::cli::{Format, Prover, TranslateArgs};
use crate::failure::Failure;
use crate::front_end;
use crate::output::{print_json, written};
use crate::report::Status;
use crate::session::Session;
use aplomb_borrows::Translation;
use aplomb_ir::Overflow;
use aplomb_ir::parametric::Parametric;
use aplomb_pure::lean::Printer;
use aplomb_rustc::Package;
use report::Report;
use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

const STAGE: &str = "the translation";

struct Translated {
    package: Arc<Package>,
    source: Parametric,
    translation: Translation,
}

pub fn translate(args: TranslateArgs) -> Result<ExitCode, Failure> {
    let Prover::Lean = args.to;
    let bad_input = |problem: &str| Err(Failure::BadInput(problem.to_owned()));
    if args.common.imp_file().is_some() || args.common.imp != Default::default() {
        return bad_input("only Rust can be translated, so .imp files and their options do not apply");
    }
    if args.common.overflow() == Overflow::Unbounded {
        return bad_input("the translation has machine integers, so --overflow must be `check` or `wrap`");
    }
    let report = Session::with(&args.common, |session| {
        let Ok([package]) = <[Package; 1]>::try_from(front_end::packages(session)?) else {
            return Err(Failure::BadInput("one package is translated at a time; choose it with --package".to_owned()));
        };
        session.progress.step("Translating", &package.name);
        let explains_loops = args.explain_loops;
        let translated = session.stage(STAGE, session.deadline(), move |it| run(it, package.into(), explains_loops))?;
        let open = if args.goals { Some(goals::open_entries(session, args.engines)?) } else { None };
        let (out, calls) = (args.out.clone(), args.evaluate.as_deref().map(project::read).transpose()?.flatten());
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
    match args.common.format {
        Format::Json => print_json(&report)?,
        _ => written(anstream::stdout().write_all(report.render().as_bytes()))?,
    }
    Ok(if report.is_whole() { Status::Proved } else { Status::Unknown }.exit_code())
}

fn run(session: &Session, package: Arc<Package>, describes_loops: bool) -> Result<Translated, Failure> {
    // The generated names must not depend on whether std's sources are installed.
    let library = front_end::link(session, session.driver(), &package, Vec::new())?.library;
    let (docs, deadline) = (crate::docs::by_name(&library), session.deadline());
    let (overflow, measure) = (session.driver().overflow_in(&package), |ty: &_| session.driver().measure(&package, ty));
    let options = aplomb_mono::Options { overflow, compiler: Some(&measure), ..Default::default() };
    let source = aplomb_mono::parametrize(library, &options, deadline).map_err(|_| Failure::timeout(STAGE))?;
    // The rest of the time is for simplifying what has been translated by then.
    let deadline = aplomb_ir::Deadline::after(deadline.remaining() / 2);
    let options =
        aplomb_borrows::Options { docs, describes_loops, checks_invariants: cfg!(debug_assertions), deadline };
    let translation = aplomb_borrows::translate(&source, &options);
    Ok(Translated { package, source, translation })
}
