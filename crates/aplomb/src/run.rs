//! `aplomb run`

use crate::failure::Failure;
use crate::front_end::{self, Names, Subject};
use crate::options::{CommonOptions, Format};
use crate::output::{print_json, written};
use crate::render;
use crate::report::{Place, SCHEMA, Status};
use crate::session::Session;
use annotate_snippets::renderer::DEFAULT_WARNING_STYLE;
use aplomb_interp::{Host, Limits, Stop, Stuck};
use aplomb_ir::{FunctionId, Language, Ty, Value};
use serde::Serialize;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

/// Under `--format json`, what a run prints beyond this many bytes is dropped.
const KEPT_OUTPUT: usize = 64 << 20;

#[derive(Serialize)]
struct Run {
    schema: u32,
    #[serde(flatten)]
    outcome: Outcome,
    stdout: String,
}

#[derive(Serialize)]
#[serde(tag = "outcome", rename_all = "lowercase")]
enum Outcome {
    Returned { value: String },
    Panicked { check: Option<Place> },
    Unknown { reason: String },
}

/// Where the program's standard output goes.
enum Output {
    Shown,
    Kept(Vec<u8>),
}

struct World {
    output: Output,
    /// For each `_` of an `.imp` program.
    choices: std::vec::IntoIter<i128>,
}

impl Host for World {
    fn any(&mut self, _: Ty, _: FunctionId) -> Option<Value> {
        self.choices.next().map(|choice| Value::Scalar(choice as u128))
    }

    fn print(&mut self, bytes: &[u8]) {
        match &mut self.output {
            Output::Shown => drop(io::stdout().write_all(bytes)),
            Output::Kept(kept) => kept.extend(bytes.iter().take(KEPT_OUTPUT - kept.len())),
        }
    }
}

pub fn run(entry: &str, arguments: Vec<String>, format: Format, options: &CommonOptions) -> Result<ExitCode, Failure> {
    let run = match Session::with(options, |session| interpret(session, entry, arguments, format)) {
        Err(Failure::Unfinished(reason)) => {
            Run { schema: SCHEMA, outcome: Outcome::Unknown { reason }, stdout: String::new() }
        }
        run => run?,
    };
    match (format, &run.outcome) {
        (Format::Json, _) => print_json(&run)?,
        (_, Outcome::Returned { value }) if value == "()" => {}
        (_, Outcome::Returned { value }) => written(writeln!(io::stdout(), "{value}"))?,
        (_, Outcome::Panicked { check }) => {
            let _ = writeln!(anstream::stderr(), "{}", render::failure(check.as_ref()));
        }
        (_, Outcome::Unknown { reason }) => {
            let style = DEFAULT_WARNING_STYLE;
            let _ = writeln!(anstream::stderr(), "{style}unknown{style:#}: the run cannot go on: {reason}");
        }
    }
    let status = match run.outcome {
        Outcome::Returned { .. } => Status::Proved,
        Outcome::Panicked { .. } => Status::Refuted,
        Outcome::Unknown { .. } => Status::Unknown,
    };
    Ok(status.exit_code())
}

fn interpret(session: &Arc<Session>, entry: &str, mut arguments: Vec<String>, format: Format) -> Result<Run, Failure> {
    let subject = only_subject(session, entry)?;
    session.progress.clear();
    let output = if format == Format::Json { Output::Kept(Vec::new()) } else { Output::Shown };
    let function = subject.program.entries[0].functions[0];
    let is_imp = subject.program.language == Language::Imp;
    let params = if is_imp { subject.program.functions[function].body.param_count } else { usize::MAX };
    let number = |text: String| text.parse().map_err(|_| Failure::BadInput(format!("`{text}` is not an integer")));
    let choices = arguments.split_off(params.min(arguments.len())).into_iter().map(number);
    let mut world = World { output, choices: choices.collect::<Result<Vec<_>, _>>()?.into_iter() };
    session.stage("the run", session.deadline(), move |session| {
        let (program, limits) = (&subject.program, Limits { deadline: session.deadline(), ..Limits::default() });
        let ended = aplomb_interp::run_with_text(program, function, &arguments, limits, &mut world);
        let outcome = match ended.map_err(|error| Failure::BadInput(error.to_string()))? {
            Ok(value) => Outcome::Returned { value },
            Err(Stop::Failed(failure)) => Outcome::Panicked { check: failure.check().map(|id| subject.place(id)) },
            Err(Stop::Stuck(Stuck::NoValue { function })) if is_imp => Outcome::Unknown {
                reason: format!("a `_` in `{function}` needs a value; list one for each after `--`"),
            },
            Err(Stop::Stuck(Stuck::BrokenPromise { function, .. })) if is_imp => {
                let causes = "a choice outside its bounds, a use of `null` or a trusted `alias` that does not hold";
                Outcome::Unknown { reason: format!("it ends in `{function}`, at {causes}") }
            }
            Err(Stop::Stuck(stuck)) => Outcome::Unknown { reason: stuck.to_string() },
        };
        let stdout = match world.output {
            Output::Shown => String::new(),
            Output::Kept(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        };
        Ok(Run { schema: SCHEMA, outcome, stdout })
    })
}

/// The package whose one entry is the function to run.
fn only_subject(session: &Arc<Session>, entry: &str) -> Result<Subject, Failure> {
    let (mut subjects, unread) =
        front_end::read(session, &Names { entries: vec![entry.to_owned()], ..Names::default() })?;
    if let Some(unread) = unread.into_iter().next() {
        return Err(Failure::Unfinished(unread.reason));
    }
    let count = subjects.iter().flat_map(|subject| &subject.program.entries).filter(|it| !it.is_support).count();
    subjects.pop().filter(|_| count == 1).ok_or_else(|| {
        Failure::BadInput(format!("`{entry}` names {count} functions; choose one with its path, --package or --bin"))
    })
}
