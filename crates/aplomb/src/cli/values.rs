//! The words that flags take, and their help.

use crate::options::{Analysis, Assume, FailOn, Format};
use aplomb_imp::AliasMode;
use aplomb_ir::Overflow;
use aplomb_setup::Tool;
use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use std::num::NonZeroUsize;

#[derive(Clone, Copy, ValueEnum)]
pub enum Prover {
    Lean,
}

impl ValueEnum for FailOn {
    fn value_variants<'a>() -> &'a [FailOn] {
        &[FailOn::Undocumented, FailOn::Unexpected, FailOn::Refuted, FailOn::Unproved]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let (name, help) = match self {
            FailOn::Undocumented => ("undocumented", "A panic that no `# Panics` section announces"),
            FailOn::Unexpected => {
                ("unexpected", "Any check that is not proved, unless a `# Panics` section announces it")
            }
            FailOn::Refuted => ("refuted", "Any panic that was found"),
            FailOn::Unproved => ("unproved", "Any check that is not proved"),
        };
        Some(PossibleValue::new(name).help(help))
    }
}

impl ValueEnum for Assume {
    fn value_variants<'a>() -> &'a [Assume] {
        &[Assume::Counters]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let (name, help) = match self {
            Assume::Counters => ("counters", "A 64-bit value that grows by small constant steps does not wrap"),
        };
        Some(PossibleValue::new(name).help(help))
    }
}

impl ValueEnum for Analysis {
    fn value_variants<'a>() -> &'a [Analysis] {
        &[Analysis::Sign, Analysis::Constants, Analysis::Intervals, Analysis::Relations, Analysis::Liveness]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Analysis::Sign => "sign",
            Analysis::Constants => "constants",
            Analysis::Intervals => "intervals",
            Analysis::Relations => "relations",
            Analysis::Liveness => "liveness",
        }))
    }
}

/// Each command has some of the formats.
pub(super) fn format(names: &[&'static str]) -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(names).map(|name| match &*name {
        "json" => Format::Json,
        "dot" => Format::Dot,
        "sarif" => Format::Sarif,
        "html" => Format::Html,
        "cargo" => Format::Cargo,
        _ => Format::Human,
    })
}

pub(super) fn overflow() -> impl TypedValueParser<Value = Overflow> {
    PossibleValuesParser::new(["check", "wrap", "unbounded"]).map(|mode| match &*mode {
        "wrap" => Overflow::Wrap,
        "unbounded" => Overflow::Unbounded,
        _ => Overflow::Check,
    })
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

pub(super) fn jobs(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= 1024).ok_or("expected a number from 1 to 1024")
}
