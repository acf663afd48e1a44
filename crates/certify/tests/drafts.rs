//! What the search claims of small programs. `crates/aplomb/tests` has those that need rustc or Lean.

use aplomb_certify::{Draft, draft, lower};
use aplomb_ir::{Deadline, Program};
use std::time::Duration;

fn search(text: &str, deadline: Deadline) -> (Program, Draft) {
    let program = aplomb_imp::compile("a.imp".as_ref(), text, &Default::default()).unwrap();
    let found = draft(&program, &program.checks, &[], deadline);
    (program, found)
}

/// The lines of the checks that are not claimed.
fn open_lines(text: &str, deadline: Deadline) -> Vec<u32> {
    let (program, found) = search(text, deadline);
    let open = program.checks.iter().filter(|&&check| !found.certificate.claims.contains(&check.into()));
    open.map(|check| program.sites[check.site].span.start.line).collect()
}

const COUNT: &str = "count(n) if n <= 0 then 0 else { let rest = count((n - 1)) in rest + 1 }
    { let n = _ in let c = count(n) in {
        assert(c >= 0);
        assert(c >= 1) } }";

#[test]
fn a_summary_bounds_what_a_recursion_returns() {
    assert_eq!(open_lines(COUNT, Deadline::NEVER), [4]);
}

#[test]
fn a_precondition_is_what_the_callers_pass_weakened_by_the_recursion() {
    let climb = |bound: u32| {
        format!("climb(n) {{ assert(n <= {bound});\n if n = 30 then 0 else climb((n + 1)) }}\n {{ climb(0) }}")
    };
    assert_eq!(open_lines(&climb(30), Deadline::NEVER), [0; 0]);
    assert_eq!(open_lines(&climb(29), Deadline::NEVER), [1]);
}

#[test]
fn a_precondition_allows_every_caller() {
    let text = "down(n) { assert(n <= 5); if n <= 0 then 0 else down((n - 1)) }\n { { down(5); down(6) } }";
    assert_eq!(open_lines(text, Deadline::NEVER), [1]);
    assert_eq!(open_lines(&text.replace("down(6)", "down(2)"), Deadline::NEVER), [0; 0]);
}

#[test]
fn a_search_that_is_cut_short_claims_nothing_that_it_has_not_seen() {
    assert_eq!(open_lines(COUNT, Deadline::after(Duration::ZERO)), [3, 4]);
}

#[test]
fn the_plan_lowers_to_the_program_that_was_searched() {
    for deadline in [Deadline::NEVER, Deadline::after(Duration::ZERO)] {
        let (program, found) = search(COUNT, deadline);
        assert_eq!(lower(&program, &found.plan), found.program);
    }
}
