mod encodings;
#[cfg(unix)]
mod mocks;
mod solving;
mod terms;

use aplomb_ir::Deadline;
use aplomb_smt::{Limits, Script, Solver, Sort, Term, Var, Z3};
use std::time::Duration;

fn z3() -> Z3 {
    Z3::installed().expect("the tests need Z3: run `cargo xtask test` or `aplomb setup`")
}

fn start(script: Script) -> Solver {
    z3().start("test", script, &[], &Limits::until(Deadline::after(Duration::from_secs(120)))).unwrap()
}

fn int(name: &str) -> Term {
    Var::new(name, Sort::Int).term()
}
