//! Builds and runs the checker that is proved in Lean.

use crate::failure::Failure;
use crate::progress;
use crate::session::Session;
use aplomb_certify::{Analysis, Answer, Checker, Questions, Ruling};
use aplomb_ir::Deadline;
use serde::Serialize;
use std::path::Path;
use std::process::{Command, Output};

/// The first build does not count against `--timeout`.
pub fn checker() -> Result<Checker, Failure> {
    let announce = || progress::announce("Building", "the certificate checker (once, about a minute)");
    let no_cache = || Failure::BadInput("the checker needs a cache folder; name one in APLOMB_CACHE".to_owned());
    let cache = aplomb_process::cache_folder().ok_or_else(no_cache)?;
    Checker::find_or_build(&cache, aplomb_pure::lean::VERSION, announce)
        .map_err(|error| Failure::BadInput(error.to_string()))
}

/// Gives the ruling, and the file that it is about.
pub fn rule(
    session: &Session,
    checker: &Checker,
    stored: &impl Serialize,
    deadline: Deadline,
) -> Result<(Ruling, Vec<u8>), Failure> {
    let (output, json) = run(session, stored, |file| checker.command(file), deadline)?;
    Ok((Ruling::of(&output), json))
}

/// The answer to each question; `None` for a function that is too large.
pub fn analyse(
    session: &Session,
    checker: &Checker,
    analysis: Analysis,
    questions: &Questions,
) -> Result<Vec<Option<Answer>>, Failure> {
    let (output, _) = run(session, questions, |file| checker.analysis(analysis, file), session.deadline())?;
    let answers = serde_json::Deserializer::from_slice(&output.stdout).into_iter().collect::<Result<Vec<_>, _>>();
    let answers = answers.ok().filter(|all| output.status.success() && all.len() == questions.count());
    answers
        .ok_or_else(|| Failure::Unfinished(format!("the checker gave no analysis, and ended with {}", output.status)))
}

fn run(
    session: &Session,
    input: &impl Serialize,
    command: impl FnOnce(&Path) -> Command,
    deadline: Deadline,
) -> Result<(Output, Vec<u8>), Failure> {
    let file = session.supervisor.scratch_folder("certificate")?.join("certificate.json");
    let json = serde_json::to_vec(input).expect("every key is a string");
    std::fs::write(&file, &json)
        .map_err(|error| Failure::BadInput(format!("cannot write {}: {error}", file.display())))?;
    let _stage = tracing::info_span!("checker", bytes = json.len()).entered();
    match session.supervisor.run_until(command(&file), deadline) {
        Err(aplomb_rustc::Error::Timeout) => Err(Failure::timeout("the checker")),
        output => Ok((output?, json)),
    }
}
