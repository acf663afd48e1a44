//! Runs the programs of `programs.rs`, as the front end has read them, and compares their answers with the known ones.

use aplomb_interp::{Limits, Silent, Stop, Stuck};
use aplomb_ir::generic::{Exposure, Library};
use aplomb_ir::{Deadline, Origin, Program};
use aplomb_rustc::{KnownAnswers, WrongAnswer};

const SOURCE: &str = include_str!("programs.rs");
pub const ALL: KnownAnswers = KnownAnswers { source: SOURCE, wrong_answers };
const PANICS: &str = "a panic";

/// One call of a module's `run`.
struct Case {
    module: &'static str,
    arguments: Vec<String>,
    answer: &'static str,
}

/// A module follows its cases, as in `// Known: 1 2 => 3; 255 1 => a panic`.
fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (line, next) in SOURCE.lines().zip(SOURCE.lines().skip(1)) {
        let Some(known) = line.strip_prefix("// Known: ") else { continue };
        let module = next.split_whitespace().nth(2).unwrap_or_default();
        for (arguments, answer) in known.split("; ").filter_map(|case| case.split_once("=> ")) {
            cases.push(Case { module, arguments: arguments.split_whitespace().map(String::from).collect(), answer });
        }
    }
    cases
}

fn wrong_answers(library: &Library) -> Vec<WrongAnswer> {
    let in_general = |description: String| vec![WrongAnswer { module: String::new(), is_operator: false, description }];
    if let Some(mistake) = misread_declaration(library) {
        return in_general(mistake.to_owned());
    }
    // The result is kept for every later run, so it must not depend on this run's time.
    let program = match aplomb_mono::instantiate(library.clone(), &Default::default(), Deadline::NEVER) {
        Ok(program) => program,
        Err(error) => return in_general(format!("its test programs cannot be instantiated: {error}")),
    };
    let mut wrong = Vec::new();
    for case in cases() {
        if let Some(found) = outcome(&program, &case).filter(|found| found != case.answer) {
            let Case { module, arguments, answer } = case;
            let description = format!("its test `{module}({})` gives {found}, not {answer}", arguments.join(", "));
            let is_operator = module.starts_with("operator_");
            wrong.push(WrongAnswer { module: module.to_owned(), is_operator, description });
        }
    }
    wrong
}

/// What no run can show.
fn misread_declaration(library: &Library) -> Option<&'static str> {
    let item = |name: &str| library.items.iter().find(|it| it.origin == Origin::Package && it.name == name);
    if item("declarations::exported").is_none_or(|it| it.exposure == Exposure::Private) {
        Some("a `#[no_mangle]` function in its tests looks private")
    } else if item("declarations::with_unsafe_block").is_none_or(|it| !it.may_use_unsafe) {
        Some("an `unsafe` block in its tests goes unnoticed")
    } else {
        None
    }
}

/// `None` if the run meets code that was not read, which gets no proofs in any case.
fn outcome(program: &Program, case: &Case) -> Option<String> {
    let name = format!("{}::run", case.module);
    let entry = program.entries.iter().find(|entry| entry.name == name);
    let Some(&function) = entry.and_then(|entry| entry.functions.first()) else {
        return Some("no public function".to_owned());
    };
    let limits = Limits { fuel: 100_000, ..Limits::default() };
    Some(match aplomb_interp::run_with_text(program, function, &case.arguments, limits, &mut Silent) {
        Ok(Ok(value)) => value,
        Ok(Err(Stop::Failed(failure))) if failure.check().is_some() => PANICS.to_owned(),
        Ok(Err(Stop::Failed(_))) => "a panic that has no place".to_owned(),
        Ok(Err(Stop::Stuck(Stuck::External(external)))) => {
            tracing::warn!(test = case.module, reason = external.reason(), "a known answer cannot be checked");
            return None;
        }
        Ok(Err(Stop::Stuck(stuck))) => format!("no answer ({stuck})"),
        Err(error) => format!("no answer ({error})"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_program_has_an_answer() {
        let mut answered = Vec::from_iter(cases().iter().map(|case| case.module));
        answered.dedup();
        let modules = SOURCE.lines().filter_map(|line| line.strip_prefix("pub mod ")?.split_whitespace().next());
        assert_eq!(answered, Vec::from_iter(modules));
    }
}
