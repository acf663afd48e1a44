//! The search, on small `.imp` programs.

use aplomb_ir::{Deadline, Program, TyKind};
use aplomb_search::Counterexample;
use std::path::Path;

fn search(program: &Program, threads: usize) -> Vec<Counterexample> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| aplomb_search::search(program, &program.checks, &aplomb_work::Allowance::until(Deadline::NEVER)))
        .counterexamples
}

fn compile(text: &str, entries: &[&str]) -> Program {
    let entries = entries.iter().map(|&name| name.to_owned()).collect();
    aplomb_imp::compile(Path::new("/a.imp"), text, &aplomb_imp::Options { entries, ..Default::default() }).unwrap()
}

/// The numbers in a counterexample's inputs.
fn numbers(found: &Counterexample) -> Vec<i64> {
    let words = found.inputs.iter().flat_map(|input| input.split(|it: char| !it.is_alphanumeric() && it != '-'));
    words.filter_map(|word| word.parse().ok()).collect()
}

#[test]
fn comparisons_lead_to_a_value_that_is_no_constant_of_the_program() {
    let found = search(&compile("f(x) let y = x * 3 in assert(y != 370371)\n{ f(0) }", &["f"]), 2);
    assert_eq!(found.len(), 1);
    assert!(numbers(&found[0]).contains(&123_457), "{found:?}");
    assert!(!found[0].chooses_results);
}

#[test]
fn a_counterexample_is_shrunk_and_names_the_calls_that_lead_to_its_check() {
    let program = compile("inner(x) assert(x < 1000)\nouter(x) inner(x)\n{ let n = _ in outer(n) }", &[]);
    let [found] = &search(&program, 2)[..] else { panic!("there is one check, which fails") };
    assert!(numbers(found).contains(&1000), "{found:?}");
    assert_eq!(program.sites[found.check.site].function, "inner");
    assert_eq!(found.sites[0], found.check.site);
    assert!(found.chooses_results && found.program.is_none());
}

#[test]
fn a_check_that_holds_is_not_refuted_and_the_search_ends() {
    let program = compile("{ let n = (_ : ~ > 0) in { assert(n > 0);\nassert(n != 7) } }", &[]);
    let lines = Vec::from_iter(search(&program, 2).iter().map(|it| program.sites[it.check.site].span.start.line));
    assert_eq!(lines, [2]);
}

#[test]
fn the_result_does_not_depend_on_the_number_of_threads() {
    let program =
        compile("{ let a = _ in let b = _ in { assert(a != 41); if a > b then assert(b < 90) else () } }", &[]);
    let found = search(&program, 1);
    assert_eq!(found.len(), 2);
    assert_eq!(found, search(&program, 3));
}

#[test]
fn an_argument_is_built_unless_its_type_doubles_beyond_all_measure() {
    for (depth, refuted) in [(3, 1), (16, 0)] {
        let mut program = compile("f(x) fail\n{ f(0) }", &["f"]);
        let body = &mut program.functions[program.api.callables[0].function].body;
        let parameter = body.params().next().unwrap();
        for _ in 0..depth {
            let half = body.locals[parameter].ty;
            body.locals[parameter].ty = program.types.intern(TyKind::Tuple(vec![half, half]));
        }
        assert_eq!(search(&program, 2).len(), refuted);
    }
}
