//! Finds the plans whose outcome may depend on the random keys of a hash table.
//!
//! The interpreter keeps a table in the order of insertion. Compiled code draws another order for each new table, so
//! the program for such a plan repeats its calls until it meets an order that fails.

use crate::catalogue::{Catalogue, is_std};
use crate::plan::{Form, Plan};
use aplomb_ir::{Function, Origin, Program, Ty};

/// In steps of the interpreter, all the rounds together. Once the bug is fixed, a test runs them all.
const WORK: u64 = 200_000_000;
const FEWEST_ROUNDS: u64 = 100;
const MOST_ROUNDS: u64 = 100_000;

/// How often to repeat a plan of which one run takes `cost` steps; `None` if once is enough.
pub(crate) fn rounds(catalogue: &Catalogue, plan: &Plan, cost: u64) -> Option<u64> {
    let (program, mut called) = (catalogue.program, Vec::new());
    for root in plan.roots(0) {
        root.walk(&mut |expr| {
            if let Form::Call(callable) = expr.form {
                called.push(catalogue.callable(callable).function);
            }
        });
    }
    let reached = program.reachable_from(&called);
    let functions = || reached.iter().map(|&id| &program.functions[id]);
    let is_exposed =
        functions().any(|it| holds_random_keys(program, it)) && functions().any(|it| shows_hashes(program, it));
    is_exposed.then(|| 10u64.pow((WORK / cost.max(1)).clamp(FEWEST_ROUNDS, MOST_ROUNDS).ilog10()))
}

fn holds_random_keys(program: &Program, function: &Function) -> bool {
    let is_random = |ty| program.adt(ty).is_some_and(|adt| is_std(adt, "std::hash::RandomState"));
    function.body.locals.iter().any(|local| is_random(local.ty))
}

/// Whether it goes through a table in its order, or is code outside std that computes hashes itself.
fn shows_hashes(program: &Program, function: &Function) -> bool {
    if function.origin != Origin::Std {
        return holds_random_keys(program, function);
    }
    let name = |ty: Ty| program.adt(program.types.pointee(ty).unwrap_or(ty)).map_or("", |adt| adt.name.as_str());
    let is_table = |ty| matches!(name(ty), "std::collections::HashMap" | "std::collections::HashSet");
    // Besides the entries, these modules hold only iterators.
    let is_iterator = |ty| name(ty).starts_with("std::collections::hash_") && !name(ty).ends_with("Entry");
    function.body.inputs().first().is_some_and(|&receiver| is_table(receiver))
        && (is_iterator(function.body.output()) || function.name.contains("::retain"))
}
