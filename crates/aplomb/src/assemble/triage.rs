//! Works out the [`Triage`] of an unknown check.

use super::operands;
use crate::doubts::{Doubt, Unknown};
use crate::front_end::Subject;
use crate::options::Assume;
use crate::report::{CauseKind, Derive, Needs, Place, Premise, Triage};
use crate::sources::{Operation, Sources};
use aplomb_dataflow::Missing;
use aplomb_ir::{CheckId, CheckKind, Expansion, Program, Site, Span};

/// The largest constant that counts as one step of a counter.
const COUNTER_STEP: u64 = 1000;

pub fn of_unknown(
    subject: &Subject,
    (id, place): (CheckId, &Place),
    unknown: &Unknown,
    sources: &mut Sources,
) -> Triage {
    let site = &subject.program.sites[id.site];
    // A failure that is charged to an outlet, or that a macro wrote, is not that of the operation at its span.
    let is_outlet = subject.program.outlets.contains_key(&id.site);
    let is_written_here = !is_outlet && site.expansion.as_ref().is_none_or(|expansion| !expansion.is_macros_own);
    let source = place.source.as_ref().filter(|_| is_written_here);
    let operation = source.and_then(|path| sources.operations(path).at(place.start(), place.end));
    let expansion = if is_outlet { expansion_at(&subject.program, site.span) } else { site.expansion.as_ref() };
    let derive = expansion.filter(|it| it.is_derive && !it.crates.is_empty());
    let is_run_by_macro =
        matches!(operation, Some(Operation::Macro { .. })) && !matches!(id.kind, CheckKind::Assert | CheckKind::Panic);
    let dependency = dependency(subject, site, operation, unknown);
    let is_trusted = |name: &String| subject.granted.trust.iter().any(|it| it.replace('-', "_") == *name);
    let trusted = match derive {
        Some(derive) => derive.crates.iter().all(is_trusted),
        None => dependency.as_ref().is_some_and(is_trusted) || subject.program.trusted_calls.contains_key(&id.site),
    };
    let needs = match guess_needs(id.kind, operation, unknown) {
        // What that assumption has left open is no counter in its sense.
        Needs::WrappedCounter if subject.granted.assume.contains(&Assume::Counters) => Needs::ExtremeValue,
        needs => needs,
    };
    Triage {
        group: None,
        needs: Some(needs),
        summary: Some(unknown.summary(|missing| operands::claim(id.kind, operation, missing))),
        derive: derive.map(|it| Derive { name: it.name.clone(), crates: it.crates.clone(), line: it.call.start.line }),
        dependency,
        trusted,
        outside: is_outlet || is_run_by_macro,
        premise: unknown.premise.clone().map(|it| Premise { of: it.of, condition: it.condition }),
    }
}

/// For an outlet, which has no expansion of its own: that of the other sites there.
fn expansion_at(program: &Program, span: Span) -> Option<&Expansion> {
    let starts_here = |other: Span| (other.file, other.start) == (span.file, span.start);
    program.sites.iter().find_map(|site| site.expansion.as_ref().filter(|it| starts_here(it.call) || site.span == span))
}

fn dependency(subject: &Subject, site: &Site, operation: Option<&Operation>, unknown: &Unknown) -> Option<String> {
    if let Some(expansion) = site.expansion.as_ref().filter(|expansion| expansion.is_macros_own) {
        return expansion.crates.first().cloned();
    }
    if let Doubt::Lacks { .. } = unknown.doubt {
        // An index or an operator is the package's to get right, whoever implements it.
        let is_operator = matches!(operation, Some(Operation::Index { .. } | Operation::Binary { .. }));
        return site.callee_crate.clone().filter(|_| !is_operator);
    }
    // A drop, or generic code of std, may lead to a dependency that the site does not name.
    site.callee_crate.clone().or_else(|| {
        let (unseen, package) = (unknown.cause.subject.as_ref()?, subject.package.as_ref()?);
        let paths = unseen.split(|it: char| !(it.is_alphanumeric() || it == '_' || it == ':'));
        let mut roots = paths.filter_map(|path| Some(path.split_once("::")?.0));
        roots.find(|root| unknown.cause.kind == CauseKind::NoModel && package.depends_on(root)).map(str::to_owned)
    })
}

/// A check is more likely a bug if a small value fails it, or a value from outside that nothing has tested. It is less
/// likely one if it rests on a field, of which the author tends to know more than we have inferred.
fn guess_needs(kind: CheckKind, operation: Option<&Operation>, unknown: &Unknown) -> Needs {
    let Doubt::Lacks { missing, .. } = &unknown.doubt else {
        return if unknown.cause.kind == CauseKind::NotReplayed { Needs::OrdinaryInput } else { Needs::Unclear };
    };
    let is_from_outside = matches!(unknown.cause.kind, CauseKind::NoModel | CauseKind::CallerCode);
    let rests_on_field = match operation {
        Some(Operation::Binary { left: main, .. } | Operation::Index { base: main, .. })
        | Some(Operation::Method { receiver: main, .. }) => main.text.starts_with("self."),
        Some(Operation::Macro { .. }) | None => false,
    };
    match (kind, missing) {
        (CheckKind::Overflow, Missing::Bound(harmful))
            if harmful.low >= i64::MAX - COUNTER_STEP as i64 && operation.is_some_and(is_small_step) =>
        {
            Needs::WrappedCounter
        }
        (_, Missing::Bound(harmful)) if !harmful.is_modest() => Needs::ExtremeValue,
        _ if rests_on_field => Needs::Unclear,
        (_, Missing::Bound(_)) => Needs::OrdinaryInput,
        (CheckKind::Divide | CheckKind::Index | CheckKind::Range | CheckKind::Unwrap, _) if is_from_outside => {
            Needs::OrdinaryInput
        }
        _ => Needs::Unclear,
    }
}

fn is_small_step(operation: &Operation) -> bool {
    let Operation::Binary { operator, right, .. } = operation else { return false };
    operator == "+=" && right.text.parse().is_ok_and(|step: u64| step <= COUNTER_STEP)
}
