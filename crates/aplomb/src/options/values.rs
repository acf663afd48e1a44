//! The values of options and settings, and the parsers that flags and settings share.

use aplomb_work::Effort;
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

#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Engines {
    pub dataflow: bool,
    pub search: bool,
    pub horn: bool,
    pub exhaustion: bool,
}

pub fn engines(list: &str) -> Result<Engines, String> {
    list.split(',').try_fold(Engines::default(), |engines, name| match name.trim() {
        "dataflow" => Ok(Engines { dataflow: true, ..engines }),
        "search" => Ok(Engines { search: true, ..engines }),
        "horn" => Ok(Engines { horn: true, ..engines }),
        "exhaustion" => Ok(Engines { exhaustion: true, ..engines }),
        other => Err(format!("there is no engine `{other}`; there are `dataflow`, `search`, `horn` and `exhaustion`")),
    })
}

pub fn profile(name: &str) -> Result<String, &'static str> {
    let is_allowed = |character: char| character.is_alphanumeric() || matches!(character, '-' | '_');
    if name.is_empty() || !name.chars().all(is_allowed) {
        return Err("expected a name of letters, digits, `-` and `_`");
    }
    Ok(name.to_owned())
}

/// Such as `800M` or `1.5G`.
pub fn bytes(text: &str) -> Result<u64, &'static str> {
    let text = text.to_ascii_uppercase();
    let size = |(suffix, unit): (char, u64)| {
        let count: f64 = text.strip_suffix('B').unwrap_or(&text).strip_suffix(suffix)?.trim().parse().ok()?;
        Some((count * unit as f64) as u64).filter(|&bytes| bytes > 0)
    };
    [('M', 1_000_000), ('G', 1_000_000_000)].into_iter().find_map(size).ok_or("expected a size, as in 800M or 4G")
}

pub fn effort(text: &str) -> Result<Effort, &'static str> {
    let factor = text.parse().ok().filter(|factor| (0.01..=1000.0).contains(factor));
    factor.map(Effort).ok_or("expected a factor from 0.01 to 1000")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}
