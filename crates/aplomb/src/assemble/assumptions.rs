//! What every proof of a run takes for granted.

use crate::finding::{Finding, Findings, Proof};
use crate::front_end::{self, Input, Subject};
use crate::options::{Assume, CheckOptions, CommonOptions, ImpOptions};
use aplomb_imp::AliasMode;
use aplomb_ir::{Assumption, CheckId, CheckKind, Overflow, Program};
use std::collections::BTreeSet;

const RUNS_FOR_EVER: &str = "non-termination, stack overflow and running out of memory are not failures";

pub fn list(options: &CheckOptions) -> Vec<String> {
    let common = &options.common;
    let language = if common.imp_file().is_some() { of_imp(&common.imp) } else { of_rust(common) };
    let entries =
        (!options.entries.is_empty()).then(|| format!("runs start only at `{}`", options.entries.join("`, `")));
    let any = options.any.iter().map(|name| format!("`{name}` returns any value, and does nothing else"));
    language.into_iter().map(String::from).chain(entries).chain(any).collect()
}

pub fn of_subject(options: &CheckOptions, subject: &Subject) -> Vec<String> {
    let stated = [build(&options.common, subject), starts(options, subject), support(subject)].into_iter().flatten();
    stated.chain(granted(subject)).collect()
}

/// What the proof of one check takes from `trust` and `assume`.
pub fn of_check(program: &Program, id: CheckId, finding: &Finding) -> Vec<String> {
    let Finding::Proved(proof) = finding else { return Vec::new() };
    let of_calls = program.trusted_calls.get(&id.site).filter(|_| id.kind == CheckKind::Call);
    let of_grant = program.granted.get(&id).filter(|_| matches!(proof, Proof::Granted));
    let all: BTreeSet<&Assumption> = of_calls.into_iter().chain(of_grant).flatten().collect();
    let of_lean = matches!(proof, Proof::Lean { trusts_compiler: true }).then(|| "lean-compiler".to_owned());
    all.into_iter().map(ToString::to_string).chain(of_lean).collect()
}

/// What the proofs in Lean among these findings take for granted.
pub fn of_lean(findings: &Findings) -> Vec<String> {
    let proofs = Vec::from_iter(findings.values().filter_map(|finding| match finding {
        Finding::Proved(Proof::Lean { trusts_compiler }) => Some(*trusts_compiler),
        _ => None,
    }));
    let version = aplomb_pure::lean::VERSION;
    let kernel =
        (!proofs.is_empty()).then(|| format!("the kernel of Lean {version} and aplomb's translation are right"));
    let compiler = "Lean's compiler is right, since a proof uses `bv_decide` or `native_decide`";
    kernel.into_iter().chain(proofs.contains(&true).then(|| compiler.to_owned())).collect()
}

fn granted(Subject { granted, .. }: &Subject) -> impl Iterator<Item = String> {
    let trusted = granted.trust.iter().map(|name| {
        let promise = "it panics only where its docs say so, and fails to format only if the writer fails";
        format!("`{name}` is trusted, with its macros and what it re-exports: {promise}")
    });
    let assumed = granted.assume.iter().map(|assumed| match assumed {
        Assume::Counters => "64-bit counters, which grow by small constant steps, do not wrap".to_owned(),
    });
    trusted.chain(assumed)
}

fn support(Subject { name, program, .. }: &Subject) -> Option<String> {
    let has_support = program.entries.iter().any(|entry| entry.is_support);
    has_support.then(|| {
        format!(
            "the entries' arguments are built through the public API of `{name}`, whose other functions are not checked"
        )
    })
}

/// What the profile makes of a package, if the user names one.
fn build(options: &CommonOptions, subject: &Subject) -> Option<String> {
    let (profile, package) = (options.profile()?, subject.package.as_ref()?);
    let checks = package.checks()?;
    let built = format!("`{}` and its callers are built with the profile `{profile}`", subject.name);
    if !options.profile_decides_checks() {
        return Some(format!("{built}, but with the overflow checks and debug assertions of --overflow"));
    }
    let [overflow, assertions] =
        [checks.overflow, checks.debug_assertions].map(|is_on| if is_on { "on" } else { "off" });
    Some(format!("{built}: overflow checks are {overflow}, and debug assertions are {assertions}"))
}

/// Where runs start, if the command line does not say.
fn starts(options: &CheckOptions, Subject { name, names, .. }: &Subject) -> Option<String> {
    match options.common.kani {
        _ if !options.entries.is_empty() || names.entries.is_empty() => None,
        true if !options.harnesses.is_empty() => {
            Some(format!("runs start only at the harnesses that match `{}`", options.harnesses.join("`, `")))
        }
        true => Some("runs start only at the `#[kani::proof]` harnesses".to_owned()),
        false => Some(format!("runs of `{name}` start only at `{}`", names.entries.join("`, `"))),
    }
}

fn of_rust(options: &CommonOptions) -> Vec<&'static str> {
    let always = [
        "a run ends at its first panic: unwinding and what follows `catch_unwind` are not covered",
        "a panic in the caller's own code, or in a value that it made to panic, is not the package's",
        "there is no undefined behaviour",
        RUNS_FOR_EVER,
        "printing to standard output and standard error does not fail",
        "rustc and aplomb's models of the standard library are right",
    ];
    let is_package = matches!(front_end::input(options), Ok(Input::Cargo(_)));
    let mode = match options.overflow() {
        _ if is_package && options.profile_decides_checks() => None,
        Overflow::Check => None,
        Overflow::Wrap => Some("arithmetic wraps and debug assertions are off, as in a release build"),
        Overflow::Unbounded => Some("integers, unsigned ones too, are mathematical and never overflow"),
    };
    always.into_iter().chain(mode).collect()
}

fn of_imp(options: &ImpOptions) -> Vec<&'static str> {
    let alias = match options.alias.unwrap_or_default() {
        AliasMode::Check => None,
        AliasMode::Trust => Some("an `alias` that does not hold ends the run, and is no failure"),
        AliasMode::Ignore => Some("`alias` statements do nothing"),
    };
    let null = (!options.check_null).then_some("a use of `null` ends the run, and is no failure; see --check-null");
    [RUNS_FOR_EVER].into_iter().chain(alias).chain(null).collect()
}
