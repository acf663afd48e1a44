//! The search for failing runs. This crate is internal: it has no stable interface.
//!
//! A plan is a short program of calls to the public API. Workers generate and mutate plans, run them on the
//! interpreter, and keep in a corpus those that show something new. Every plan passes a borrow checker first, so that
//! it would compile. One that fails is shrunk and printed as Rust.

mod aim;
mod borrows;
mod campaign;
mod catalogue;
mod compiled;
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

pub use compiled::{DRIVER_FILE, Host, Quest, search_compiled};
pub use symbolic::Depth;

/// A run that fails, on the interpreter or in a driver.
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
    /// Whether the interpreter has not seen it fail, so that only a backtrace tells the check.
    pub is_from_backtrace: bool,
}

/// The plans that a search kept, from which another can start.
#[derive(Clone, Debug, Default, Hash, serde::Serialize, serde::Deserialize)]
pub struct Plans(Vec<plan::Plan>);

/// What a search on the interpreter has found.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Searched {
    pub counterexamples: Vec<Counterexample>,
    pub plans: Plans,
    /// The wanted checks that it did not refute, although some call leads to them.
    pub left: BTreeSet<CheckId>,
    /// Whether it might have got further: it often met code that it cannot run, or was too slow for a parser.
    pub was_held_back: bool,
}

/// Looks for one failing run for each of the `wanted` checks, until it stops making progress.
///
/// It uses rayon's current pool. The result is the same for any pool, unless the deadline ends the search.
pub fn search(program: &Program, wanted: &BTreeSet<CheckId>, allowance: &Allowance) -> Searched {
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
    find(program, wanted, Some((z3, depth)), allowance).counterexamples
}

fn find(
    program: &Program,
    wanted: &BTreeSet<CheckId>,
    solver: Option<(&Z3, Depth)>,
    allowance: &Allowance,
) -> Searched {
    let deadline = allowance.deadline;
    if wanted.is_empty() || deadline.has_passed() {
        return Searched::default();
    }
    let catalogue = Catalogue::new(program);
    let symbolic = solver.map(|(z3, depth)| Symbolic::new(&catalogue, z3, depth, allowance));
    let (failures, searched) = campaign::explore(&catalogue, wanted, symbolic, allowance);
    let counterexamples = failures.into_par_iter().filter_map(|(check, (plan, cost))| {
        counterexample(&catalogue, check, shrink::shrink(&catalogue, check, plan, cost, deadline), cost)
    });
    Searched { counterexamples: counterexamples.collect(), ..searched }
}

/// One run of the plan takes `cost` steps.
fn counterexample(catalogue: &Catalogue, check: CheckId, shrunk: shrink::Shrunk, cost: u64) -> Option<Counterexample> {
    let shrink::Shrunk { plan, chooses_layout, sites } = shrunk;
    let entry = plan.steps.iter().rev().find_map(|step| catalogue.callable(step.callable()?).entry)?;
    let rounds = hash_order::rounds(catalogue, &plan, cost);
    let (program, inputs) = print::print(catalogue, &plan, rounds);
    Some(Counterexample {
        check,
        entry,
        sites,
        program,
        inputs,
        chooses_results: !plan.choices.is_empty(),
        chooses_layout,
        depends_on_hashes: rounds.is_some(),
        is_from_backtrace: false,
    })
}
