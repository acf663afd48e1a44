//! The values of options and settings, and the parsers that flags and settings share.

use std::time::Duration;

#[derive(Clone, Copy, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    Undocumented,
    Unexpected,
    Refuted,
    #[default]
    Unproved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Assume {
    Counters,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Analysis {
    Sign,
    Constants,
    Intervals,
    Relations,
    Liveness,
}

#[derive(Clone, Copy, PartialEq)]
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

pub fn profile(name: &str) -> Result<String, &'static str> {
    let is_allowed = |character: char| character.is_alphanumeric() || matches!(character, '-' | '_');
    if name.is_empty() || !name.chars().all(is_allowed) {
        return Err("expected a name of letters, digits, `-` and `_`");
    }
    Ok(name.to_owned())
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}
