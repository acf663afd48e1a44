//! The search for failing runs. This crate is internal: it has no stable interface.
//!
//! A plan is a short program of calls to the public API. Workers generate and mutate plans, run them on the
//! interpreter, and keep in a corpus those that show something new. Every plan passes a borrow checker first, so that
//! it would compile. One that fails is shrunk and printed as Rust.

mod aim;
mod borrows;
mod campaign;
mod catalogue;
mod corpus;
mod dictionary;
mod feedback;
mod generate;
mod hash_order;
mod mutate;
mod plan;
mod print;
mod run;
mod sample;
mod shrink;
mod symbolic;
mod worker;

use aplomb_ir::{CheckId, EntryId, Program, SiteId};
use aplomb_smt::Z3;
use aplomb_work::Allowance;
use catalogue::Catalogue;
use rayon::prelude::*;
use std::collections::BTreeSet;
use symbolic::Symbolic;

pub use symbolic::Depth;

/// A run that the interpreter took to a failure, without meeting an outside effect.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Counterexample {
    pub check: CheckId,
    /// The entry whose call fails.
    pub entry: EntryId,
    /// The check's site, and then those of the calls that lead to it.
    pub sites: Vec<SiteId>,
    /// A whole Rust 2021 program that makes the run. `None` if outside code cannot make it: it calls a private entry
    /// or a binary's `main`, or it chooses the result of a function.
    pub program: Option<String>,
    /// The values chosen, for people to read.
    pub inputs: Vec<String>,
    /// Whether the run chose the result of a function, so that the compiled code need not fail.
    pub chooses_results: bool,
    /// Whether the run may rest on addresses or capacities, so that only the compiled code can confirm it.
    pub chooses_layout: bool,
    /// Whether the run may rest on the random keys of a hash table. `program` then repeats its calls.
    pub depends_on_hashes: bool,
}

/// Looks for one failing run for each of the `wanted` checks, until it stops making progress.
///
/// It uses rayon's current pool. The result is the same for any pool, unless the deadline ends the search.
pub fn search(program: &Program, wanted: &BTreeSet<CheckId>, allowance: &Allowance) -> Vec<Counterexample> {
    find(program, wanted, None, allowance)
}

/// For the checks that [`search`] leaves open: a shorter search of that kind, which takes turns with a symbolic one.
///
/// A solver that fails only makes it find less.
pub fn solve(
    program: &Program,
    wanted: &BTreeSet<CheckId>,
    z3: &Z3,
    depth: Depth,
    allowance: &Allowance,
) -> Vec<Counterexample> {
    find(program, wanted, Some((z3, depth)), allowance)
}

fn find(
    program: &Program,
    wanted: &BTreeSet<CheckId>,
    solver: Option<(&Z3, Depth)>,
    allowance: &Allowance,
) -> Vec<Counterexample> {
    let deadline = allowance.deadline;
    if wanted.is_empty() || deadline.has_passed() {
        return Vec::new();
    }
    let catalogue = Catalogue::new(program);
    let symbolic = solver.map(|(z3, depth)| Symbolic::new(&catalogue, z3, depth, allowance));
    let failures = campaign::explore(&catalogue, wanted, symbolic, allowance);
    let counterexamples = failures.into_par_iter().filter_map(|(check, (plan, cost))| {
        let shrink::Shrunk { plan, chooses_layout, sites } = shrink::shrink(&catalogue, check, plan, cost, deadline);
        let entry = plan.steps.iter().rev().find_map(|step| catalogue.callable(step.callable()?).entry)?;
        let rounds = hash_order::rounds(&catalogue, &plan, cost);
        let (program, inputs) = print::print(&catalogue, &plan, rounds);
        Some(Counterexample {
            check,
            entry,
            sites,
            program,
            inputs,
            chooses_results: !plan.choices.is_empty(),
            chooses_layout,
            depends_on_hashes: rounds.is_some(),
        })
    });
    counterexamples.collect()
}
