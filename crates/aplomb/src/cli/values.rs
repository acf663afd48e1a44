//! The values of options and settings, and their parsers.

use aplomb_imp::AliasMode;
use aplomb_ir::Overflow;
use aplomb_setup::Tool;
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::num::NonZeroUsize;
use std::time::Duration;

#[derive(Clone, Copy, Default, PartialEq, ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    /// A panic that no `# Panics` section announces
    Undocumented,
    /// Any check that is not proved, unless a `# Panics` section announces it
    Unexpected,
    /// Any panic that was found
    Refuted,
    /// Any check that is not proved
    #[default]
    Unproved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Assume {
    /// A 64-bit value that grows by small constant steps does not wrap
    Counters,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Analysis {
    Sign,
    Constants,
    Intervals,
    Relations,
    Liveness,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Prover {
    Lean,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Human,
    Json,
    Dot,
    Sarif,
    Html,
    Cargo,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Engines {
    pub dataflow: bool,
    pub search: bool,
    pub horn: bool,
}

pub fn engines(list: &str) -> Result<Engines, String> {
    list.split(',').try_fold(Engines::default(), |engines, name| match name.trim() {
        "dataflow" => Ok(Engines { dataflow: true, ..engines }),
        "search" => Ok(Engines { search: true, ..engines }),
        "horn" => Ok(Engines { horn: true, ..engines }),
        other => Err(format!("there is no engine `{other}`; there are `dataflow`, `search` and `horn`")),
    })
}

/// Each command has some of the formats.
pub(super) fn format(names: &[&'static str]) -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(names).try_map(|name| Format::from_str(&name, false))
}

pub(super) fn overflow() -> impl TypedValueParser<Value = Overflow> {
    PossibleValuesParser::new(["check", "wrap", "unbounded"]).map(|mode| match &*mode {
        "wrap" => Overflow::Wrap,
        "unbounded" => Overflow::Unbounded,
        _ => Overflow::Check,
    })
}

pub fn profile(name: &str) -> Result<String, &'static str> {
    let is_allowed = |character: char| character.is_alphanumeric() || matches!(character, '-' | '_');
    if name.is_empty() || !name.chars().all(is_allowed) {
        return Err("expected a name of letters, digits, `-` and `_`");
    }
    Ok(name.to_owned())
}

pub(super) fn alias() -> impl TypedValueParser<Value = AliasMode> {
    PossibleValuesParser::new(["check", "trust", "ignore"]).map(|mode| match &*mode {
        "trust" => AliasMode::Trust,
        "ignore" => AliasMode::Ignore,
        _ => AliasMode::Check,
    })
}

pub(super) fn tool() -> impl TypedValueParser<Value = Tool> {
    PossibleValuesParser::new(["pip", "uv"]).map(|name| if name == "uv" { Tool::Uv } else { Tool::Pip })
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}

pub(super) fn jobs(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= 1024).ok_or("expected a number from 1 to 1024")
}
