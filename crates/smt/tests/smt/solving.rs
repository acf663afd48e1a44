//! With the real Z3.

use crate::{int, start, z3};
use aplomb_ir::Deadline;
use aplomb_smt::*;
use std::time::Duration;

fn is_valid(script: &Script, formula: &Term) -> bool {
    let mut solver = start(script.clone());
    solver.script.assert(&formula.not());
    solver.check().unwrap() == Answer::Unsat
}

/// To factor a product of two large primes.
fn hard_problem() -> Term {
    let [left, right] = ["p", "q"].map(|name| Var::new(name, Sort::BitVec(64)).term().under(Op::ZeroExtend(64)));
    left.with(Op::BvMul, &right).equals(&Term::bit_vec(0xd0e1_2c5f_9a3b_7e05 * 0xb7a3_91c4_5d2e_8f4b, 128))
}

#[test]
fn the_pinned_version_is_the_one_installed() {
    assert_eq!(z3().version(Deadline::NEVER).unwrap(), PINNED_VERSION);
}

#[test]
fn any_text_is_a_name_of_its_own() {
    let names = ["", "and", "a b", "a%20b", "|) (assert false) (|", "é\n\\", "\"", "?0", "x@1", "end-of-reply"];
    let vars: Vec<_> = names.into_iter().map(int).chain([Fresh::default().var("x", Sort::Int).term()]).collect();
    let values: Vec<_> = (-5..).take(vars.len()).map(Term::int).collect();
    let mut solver = start(Script::default());
    solver.script.comment("one\n(assert false)\r(assert false)");
    vars.iter().zip(&values).for_each(|(var, value)| solver.script.assert(&var.equals(value)));
    assert_eq!(solver.check(), Ok(Answer::Sat));
    assert_eq!(solver.values(&vars), Ok(values));
}

#[test]
fn pop_takes_back_assertions_and_declarations() {
    let mut solver = start(Script::default());
    solver.script.push();
    solver.script.assert(&int("x").lt(&int("x")));
    assert_eq!(solver.check(), Ok(Answer::Unsat));
    solver.script.pop();
    solver.script.assert(&Var::new("x", Sort::Bool).term());
    assert_eq!(solver.check(), Ok(Answer::Sat));
}

#[test]
fn a_solution_of_horn_clauses_can_be_checked_again() {
    let [counted, doubled] =
        ["counted", "doubled"].map(|name| Function::predicate(Symbol::new(name), [Sort::Int, Sort::Int]));
    let (i, sum, other) = (int("i"), int("sum"), int("other"));
    let so_far = counted.apply([i.clone(), sum.clone()]);
    let clauses = [
        counted.apply([Term::int(0), Term::int(0)]),
        so_far.implies(&counted.apply([i.plus(&Term::int(1)), sum.plus(&Term::int(2))])),
        // Z3 inlines this predicate, and so defines it with a quantifier.
        so_far.and(&other.gt(&sum.plus(&i))).implies(&doubled.apply([i.clone(), other.plus(&other)])),
        doubled.apply([i.clone(), sum.clone()]).and(&sum.lt(&i)).implies(&Term::bool(false)),
    ];
    let mut solver = start(Script::horn());
    clauses.iter().for_each(|clause| solver.script.assert(&clause.closed()));
    assert_eq!(solver.check(), Ok(Answer::Sat));
    let solution = solver.model().unwrap();
    assert!(clauses.iter().all(|clause| is_valid(&Script::default(), &solution.expand(clause))));
    assert!(!is_valid(&Script::default(), &solution.expand(&so_far)));
}

#[test]
fn arrays_and_bit_vectors_come_back_as_terms() {
    let table = Var::new("table", Sort::array(Sort::Int, Sort::BitVec(8))).term();
    let mut solver = start(Script::default());
    solver.script.assert(&table.select(&Term::int(2)).equals(&Term::bit_vec(200, 8)));
    assert_eq!(solver.check(), Ok(Answer::Sat));
    assert_eq!(solver.values(&[table]).unwrap()[0].select(&Term::int(2)), Term::bit_vec(200, 8));
}

#[test]
fn nothing_counts_after_a_rejected_command() {
    let no_bits = Var::new("x", Sort::array(Sort::Int, Sort::BitVec(0))).term();
    let mut solver = start(Script::default());
    solver.script.assert(&Function::predicate(Symbol::new("p"), [no_bits.sort().clone()]).apply([no_bits]));
    assert!(matches!(solver.check(), Err(Error::Rejected(_))));
    assert!(matches!(solver.check(), Err(Error::Rejected(_))));
}

#[test]
fn a_check_that_runs_out_of_steps_does_so_at_the_same_count_and_leaves_the_solver_usable() {
    let spent = [(); 2].map(|()| {
        let mut solver = start(Script::default());
        solver.script.push();
        solver.script.assert(&hard_problem());
        assert!(matches!(solver.check_within(50_000), Ok(Answer::Unknown(_))));
        let spent = solver.spent();
        solver.script.pop();
        assert_eq!(solver.check(), Ok(Answer::Sat));
        spent
    });
    assert_eq!(spent[0], spent[1]);
}

#[test]
fn memory_is_limited() {
    let limits = Limits { memory_mib: 20, ..Limits::until(Deadline::after(Duration::from_secs(60))) };
    let mut solver = z3().start("test", Script::default(), &[], &limits).unwrap();
    solver.script.assert(&hard_problem());
    assert_eq!(solver.check(), Err(Error::Memory));
}

#[test]
fn a_saved_query_gives_the_same_answer_on_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let z3 = z3().saving_queries_in(Some(folder.path().to_owned()));
    let mut solver = z3.start("test", Script::default(), &[], &Limits::until(Deadline::NEVER)).unwrap();
    solver.script.assert(&int("x").lt(&int("x")));
    assert_eq!(solver.check(), Ok(Answer::Unsat));
    let output = std::process::Command::new(z3.path()).arg(folder.path().join("0001-test.smt2")).output().unwrap();
    assert!(output.stdout.starts_with(b"unsat\n"));
}
