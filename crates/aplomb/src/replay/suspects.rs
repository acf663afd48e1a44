//! Which checks a panic of compiled code may be at, going by its innermost frame in the package and its message.
//!
//! A line often has several checks. In `a[i] + f(b).unwrap()` the index and the sum both start at `a`, and their messages
//! tell them apart. A frame at `f` or at `unwrap` lies in several calls' spans, and is in the narrowest.

use aplomb_ir::{CheckId, CheckKind, FileId, Position, Program, SiteId, Span};
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// How the messages of the compiler's own checks start.
const BUILT_IN: [(&str, CheckKind); 4] = [
    ("attempt to divide by zero", CheckKind::Divide),
    ("attempt to calculate the remainder with a divisor of zero", CheckKind::Divide),
    ("attempt to ", CheckKind::Overflow),
    ("index out of bounds", CheckKind::Index),
];
const OF_STD: [(&str, CheckKind); 8] = [
    ("called `", CheckKind::Unwrap),
    ("assertion ", CheckKind::Assert),
    ("internal error: entered unreachable code", CheckKind::Panic),
    ("RefCell already", CheckKind::Borrow),
    ("range ", CheckKind::Range),
    ("slice index ", CheckKind::Range),
    ("byte index ", CheckKind::Range),
    ("begin <= end", CheckKind::Range),
];
/// Undefined behaviour, which std detects in a debug build. No check is about that.
const UNDEFINED: [&str; 4] = [
    "unsafe precondition",
    "misaligned pointer dereference",
    "null pointer dereference",
    "trying to construct an enum",
];

/// With `is_named`, the message names this very position, so no function that was called from there has panicked.
pub fn suspects(program: &Program, file: FileId, position: Position, message: &str, is_named: bool) -> Vec<CheckId> {
    if UNDEFINED.iter().any(|start| message.starts_with(start)) {
        return Vec::new();
    }
    let kind_in = |table: &[(&str, CheckKind)]| table.iter().find(|it| message.starts_with(it.0)).map(|it| it.1);
    let checks_where = |test: &dyn Fn(Span, CheckKind) -> bool| {
        Vec::from_iter(program.checks.iter().copied().filter(|check| test(program.sites[check.site].span, check.kind)))
    };
    if let Some(kind) = kind_in(&BUILT_IN).filter(|_| is_named) {
        let starting_here = checks_where(&|span, own| span.file == file && span.start == position && own == kind);
        if !starting_here.is_empty() {
            return starting_here;
        }
    }
    let Some(narrowest) = site_at(program, file, position).map(|site| program.sites[site].span) else {
        return Vec::new();
    };
    let mut checks = checks_where(&|span, _| span == narrowest);
    // Unseen code can say anything.
    if let Some(kind) = kind_in(&BUILT_IN).or(kind_in(&OF_STD))
        && checks.iter().any(|check| [kind, CheckKind::Call].contains(&check.kind))
    {
        checks.retain(|check| [kind, CheckKind::Call].contains(&check.kind));
    }
    checks
}

/// A proved check is blamed only if no other could be, and a call of unseen code only if no other open one could.
pub fn likeliest(suspects: Vec<CheckId>, proved: &BTreeSet<CheckId>) -> Option<CheckId> {
    let rank = |check: &CheckId| (proved.contains(check), check.kind == CheckKind::Call);
    let best = suspects.iter().map(rank).min()?;
    let [only] = Vec::from_iter(suspects.into_iter().filter(|check| rank(check) == best))[..] else { return None };
    Some(only)
}

/// One with the narrowest span around the position.
pub fn site_at(program: &Program, file: FileId, position: Position) -> Option<SiteId> {
    let spans = program.sites.iter_enumerated().map(|(id, site)| (id, site.span));
    let around = spans.filter(|(_, span)| span.file == file && (span.start..span.end).contains(&position));
    around.max_by_key(|(_, span)| (span.start, Reverse(span.end))).map(|(id, _)| id)
}
