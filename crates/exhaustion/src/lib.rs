//! Proof by exhaustion. This crate is internal: it has no stable interface.
//!
//! A root with few inputs is run on all of them. If each run is *exact*, that is, compiled code could do nothing else,
//! then the root fails only where those runs did. A check is proved once that rules it out for every root that reaches it.
//!
//! ```text
//! pub fn cycle(start: u8) { .. assert_eq!(value, start) }      256 runs, none fails: proved
//! pub fn half(x: u8) { 100 / x; assert!(x < 255) }             one run fails at each: both stay open
//! pub fn first(s: &[u8]) { s[0] }                              too many inputs: stays open
//! ```

mod inputs;

use aplomb_interp::{Limits, Machine, Silent, Stop};
use aplomb_ir::{Blame, CheckId, FunctionId, Program};
use aplomb_work::Allowance;
use inputs::Inputs;
use std::collections::BTreeSet;

/// The most inputs of one root.
const MOST_INPUTS: usize = 1 << 16;
/// In the interpreter's steps: for one root, and for all.
const ROOT_WORK: usize = 30_000_000;
const MOST_WORK: usize = 100_000_000;
/// What a run costs besides its steps.
const OVERHEAD: u64 = 50;

/// Those of `wanted` that it proves.
pub fn prove(program: &Program, wanted: &BTreeSet<CheckId>, allowance: &Allowance) -> BTreeSet<CheckId> {
    let (mut small, mut others) = (Vec::new(), Vec::new());
    for &root in &program.roots {
        match Inputs::of(program, &program.functions[root].body.inputs(), allowance.effort.scale(MOST_INPUTS)) {
            Some(inputs) => small.push((root, inputs)),
            None => others.push(root),
        }
    }
    let blame = Blame::new(program);
    let mut hopeful = wanted - &blame.checks_from(&others);
    small.sort_by_key(|(root, inputs)| (inputs.count(), *root));
    let mut left = allowance.effort.scale(MOST_WORK) as u64;
    for (root, inputs) in small {
        if hopeful.is_empty() {
            break;
        }
        let at_stake = &hopeful & &blame.checks_from(&[root]);
        let mut fuel = left.min(allowance.effort.scale(ROOT_WORK) as u64);
        let before = fuel;
        let passed = passed_checks(program, root, &inputs, at_stake.clone(), &mut fuel, allowance).unwrap_or_default();
        tracing::debug!(name = program.functions[root].name, work = before - fuel, passed = passed.len(), "exhausted");
        hopeful.retain(|check| !at_stake.contains(check) || passed.contains(check));
        left -= before - fuel;
    }
    hopeful
}

/// Those of `checks` at which no run fails. `None` if some run is not exact, or does not end within the `fuel`.
fn passed_checks(
    program: &Program,
    root: FunctionId,
    inputs: &Inputs,
    mut checks: BTreeSet<CheckId>,
    fuel: &mut u64,
    allowance: &Allowance,
) -> Option<BTreeSet<CheckId>> {
    let limits = Limits { words: 1 << 22, depth: 10_000, deadline: allowance.deadline, ..Limits::default() };
    let (mut machine, types) = (Machine::strict(program, limits), program.functions[root].body.inputs());
    for number in 0..inputs.count() {
        if checks.is_empty() {
            break;
        }
        *fuel = fuel.checked_sub(OVERHEAD)?;
        machine.reset();
        machine.set_limits(Limits { fuel: *fuel, ..limits });
        let values = types.iter().zip(inputs.nth(number));
        let arguments = values.map(|(&ty, value)| machine.import(ty, &value).ok()).collect::<Option<Vec<_>>>()?;
        let outcome = machine.call(root, &arguments, &mut Silent);
        *fuel = fuel.saturating_sub(machine.fuel_used());
        if !machine.was_exact() || (machine.has_used_statics() && !starts_afresh(program)) {
            return None;
        }
        match outcome {
            Ok(_) => {}
            Err(Stop::Failed(failure)) => _ = checks.remove(&failure.check()?),
            Err(Stop::Stuck(stuck)) => {
                tracing::debug!(number, "{stuck}");
                return None;
            }
        }
    }
    Some(checks)
}

/// Whether every run finds the statics as they start: no other call can come before it.
fn starts_afresh(program: &Program) -> bool {
    let is_whole_run = |root| program.entries.iter().any(|entry| entry.is_whole_run && entry.functions.contains(root));
    program.roots.iter().all(is_whole_run)
}
