//! Runs translated functions on the pure evaluator, so that tests can compare them with compiled Rust.

use super::package::Translated;
use aplomb_pure::Failure;
use aplomb_pure::evaluate::{Evaluator, Stop, Value};
use serde::Serialize;

const FUEL: u64 = 200_000_000;

#[derive(Serialize)]
pub struct Run {
    printed: String,
    /// `ok` and any number that it returned, `panics`, or what else stopped it.
    outcome: String,
}

/// Each line of `calls` is the name of a function and its arguments, which are unsigned numbers.
pub(super) fn evaluate(Translated { source, translation, .. }: &Translated, calls: &str) -> Vec<Run> {
    let obstacle_of = |id| translation.outcomes[translation.exported.iter().position(|&it| it == id)?].as_ref().err();
    let run = |call: &str| {
        let mut words = call.split_whitespace();
        let name = words.next().unwrap_or_default();
        let args: Option<Vec<Value>> = words.map(|word| word.parse().ok().map(Value::Scalar)).collect();
        let found = source.exports.iter().zip(&translation.outcomes).find(|(export, _)| export.name == name);
        let mut evaluator = Evaluator::new(&translation.module, FUEL);
        let outcome = match (found, args) {
            (Some((_, Err(obstacle))), _) => format!("skipped: {}", obstacle.reason),
            (Some((_, Ok(id))), Some(args)) => match evaluator.call(*id, args) {
                Ok(Value::Scalar(number)) => format!("ok {number}"),
                Ok(_) => "ok".to_owned(),
                Err(Stop::Fails(Failure::Panic(_))) => "panics".to_owned(),
                Err(Stop::External(id)) if let Some(obstacle) = obstacle_of(id) => {
                    format!("skipped: {}", obstacle.reason)
                }
                Err(stop) => format!("{stop:?}"),
            },
            _ => format!("cannot call `{call}`"),
        };
        Run { printed: String::from_utf8_lossy(&evaluator.printed).into_owned(), outcome }
    };
    calls.lines().map(run).collect()
}
