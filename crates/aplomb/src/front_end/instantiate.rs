//! From a package's library to its program.

use super::subject::{Names, Subject};
use crate::failure::Failure;
use crate::session::Session;
use aplomb_ir::Program;
use aplomb_ir::generic::{Library, StandaloneType};
use aplomb_mono::Options;

/// Unless it `is_alone`, a name that the library lacks may be another's, and we try again without it.
pub fn instantiate(
    session: &Session,
    subject: &Subject,
    mut library: Library,
    mut names: Names,
    is_alone: bool,
) -> Result<Option<(Program, Names)>, Failure> {
    let _stage = tracing::info_span!("instantiate").entered();
    let driver = session.driver();
    let overflow = subject.package.as_ref().map_or(driver.overflow, |package| driver.overflow_in(package));
    let measure = |ty: &StandaloneType| driver.measure(subject.package.as_ref()?, ty);
    let mut program = loop {
        let options = Options {
            overflow,
            entries: names.entries.clone(),
            any: names.any.clone(),
            has_harnesses: session.options.kani,
            compiler: Some(&measure),
        };
        let attempt = if is_alone { std::mem::take(&mut library) } else { library.clone() };
        match aplomb_mono::instantiate(attempt, &options, session.deadline()) {
            Ok(program) => break program,
            Err(aplomb_mono::Error::Timeout) => return Err(Failure::timeout("the front end")),
            Err(aplomb_mono::Error::UnknownEntry(name)) if is_alone => return Err(no_such_function("--entry", &name)),
            Err(aplomb_mono::Error::UnknownFunction(name)) if is_alone => return Err(no_such_function("--any", &name)),
            Err(aplomb_mono::Error::UnknownEntry(name)) => {
                names.entries.retain(|entry| *entry != name);
                if names.entries.is_empty() {
                    return Ok(None);
                }
            }
            Err(aplomb_mono::Error::UnknownFunction(name)) => names.any.retain(|function| *function != name),
        }
    };
    confirm(&program)?;
    subject.granted.apply_assumptions(session, &mut program);
    Ok(Some((program, names)))
}

/// Makes sure that the program is well-formed, and has lost no failure.
pub fn confirm(program: &Program) -> Result<(), Failure> {
    if cfg!(debug_assertions)
        && let Err(invalid) = aplomb_ir::validate(program)
    {
        return Err(Failure::Unfinished(format!("internal error: invalid IR: {invalid}")));
    }
    aplomb_ir::audit(program).map_err(|fault| Failure::Unfinished(format!("internal error: {fault}")))
}

pub fn no_such_function(flag: &str, name: &str) -> Failure {
    Failure::BadInput(format!("{flag}: there is no function named `{name}`"))
}
