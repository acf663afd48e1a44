//! What every proof of a run takes for granted.

use crate::cli::{CheckArgs, CommonArgs, ImpArgs};
use crate::front_end::{self, Input, Subject};
use aplomb_imp::AliasMode;
use aplomb_ir::Overflow;

const RUNS_FOR_EVER: &str = "non-termination, stack overflow and running out of memory are not failures";

pub fn list(args: &CheckArgs) -> Vec<String> {
    let common = &args.common;
    let language = if common.imp_file().is_some() { of_imp(&common.imp) } else { of_rust(common) };
    let entries = (!args.entries.is_empty()).then(|| format!("runs start only at `{}`", args.entries.join("`, `")));
    let any = args.any.iter().map(|name| format!("`{name}` returns any value, and does nothing else"));
    language.into_iter().map(String::from).chain(entries).chain(any).collect()
}

pub fn of_subject(args: &CheckArgs, subject: &Subject) -> Vec<String> {
    [build(&args.common, subject), starts(args, subject)].into_iter().flatten().collect()
}

/// What the profile makes of a package, if the user names one.
fn build(args: &CommonArgs, subject: &Subject) -> Option<String> {
    let (profile, package) = (args.profile()?, subject.package.as_ref()?);
    let checks = package.checks()?;
    let built = format!("`{}` and its callers are built with the profile `{profile}`", subject.name);
    if !args.profile_decides_checks() {
        return Some(format!("{built}, but with the overflow checks and debug assertions of --overflow"));
    }
    let [overflow, assertions] =
        [checks.overflow, checks.debug_assertions].map(|is_on| if is_on { "on" } else { "off" });
    Some(format!("{built}: overflow checks are {overflow}, and debug assertions are {assertions}"))
}

/// Where runs start, if the command line does not say.
fn starts(args: &CheckArgs, Subject { name, names, .. }: &Subject) -> Option<String> {
    match args.common.kani {
        _ if !args.entries.is_empty() || names.entries.is_empty() => None,
        true if !args.harnesses.is_empty() => {
            Some(format!("runs start only at the harnesses that match `{}`", args.harnesses.join("`, `")))
        }
        true => Some("runs start only at the `#[kani::proof]` harnesses".to_owned()),
        false => Some(format!("runs of `{name}` start only at `{}`", names.entries.join("`, `"))),
    }
}

fn of_rust(args: &CommonArgs) -> Vec<&'static str> {
    let always = [
        "a run ends at its first panic: unwinding and what follows `catch_unwind` are not covered",
        "a panic in the caller's own code, or in a value that it made to panic, is not the package's",
        "there is no undefined behaviour",
        RUNS_FOR_EVER,
        "printing to standard output and standard error does not fail",
        "rustc and aplomb's models of the standard library are right",
    ];
    let is_package = matches!(front_end::input(args), Ok(Input::Cargo(_)));
    let mode = match args.overflow() {
        _ if is_package && args.profile_decides_checks() => None,
        Overflow::Check => None,
        Overflow::Wrap => Some("arithmetic wraps and debug assertions are off, as in a release build"),
        Overflow::Unbounded => Some("integers, unsigned ones too, are mathematical and never overflow"),
    };
    always.into_iter().chain(mode).collect()
}

fn of_imp(args: &ImpArgs) -> Vec<&'static str> {
    let alias = match args.alias.unwrap_or_default() {
        AliasMode::Check => None,
        AliasMode::Trust => Some("an `alias` that does not hold ends the run, and is no failure"),
        AliasMode::Ignore => Some("`alias` statements do nothing"),
    };
    let null = (!args.check_null).then_some("a use of `null` ends the run, and is no failure; see --check-null");
    [RUNS_FOR_EVER].into_iter().chain(alias).chain(null).collect()
}
