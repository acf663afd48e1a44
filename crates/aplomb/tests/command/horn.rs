use crate::Folder;
use crate::support::{checks, field, run, text};

const IN_STEP: &str = "
pub fn pairs(items: &[u8]) {
    let (mut seen, mut left) = (0, items.len());
    while left > 0 {
        let _ = items[seen];
        (seen, left) = (seen + 1, left - 1);
    }
}
";

#[test]
fn verbose_shows_the_invariant_in_the_source_s_names() {
    let folder = Folder::with(&[("a.rs", IN_STEP)]);
    let report = folder.check(&["a.rs", "--engines=horn"]);
    assert!(checks(&report).iter().all(|check| field(check, "engine") == "horn"), "{report:#}");
    assert!(checks(&report).iter().all(|check| check.get("invariants").is_none()), "{report:#}");

    let shown = text(&run(&mut folder.aplomb(&["check", "a.rs", "--engines=horn", "-v"])).stdout);
    assert!(shown.contains("ruled out an index out of bounds in `pairs`"), "{shown}");
    assert!(shown.contains("in the loop at line 4 of `pairs`"), "{shown}");
    assert!(shown.contains("left + seen"), "{shown}");
}

#[cfg(unix)]
#[test]
fn a_wrong_solution_proves_nothing_and_costs_only_its_own_check() {
    let source = "
pub fn fails(n: u8) { let mut i = 0; while i < n { i += 1 } assert!(i != 3) }
pub fn safe(x: u8) -> u8 { x / 2 + 1 }
";
    let folder = Folder::with(&[("a.rs", source)]);
    // Spacer never sees the clause that forbids the failure, so it solves the others.
    let careless = folder.script("z3", r#"grep --line-buffered -v '(not (and (\$cut' | "$REAL_Z3" "$@""#);
    let mut command = folder.aplomb(&["check", "a.rs", "--engines=horn"]);
    let real = aplomb_smt::Z3::installed().expect("`cargo xtask test` installs Z3");
    let report = crate::support::report(command.env("APLOMB_Z3", careless).env("REAL_Z3", real.path()));
    assert_eq!(field(crate::finding(&report), "reason"), "Z3 gave an invariant that could not be confirmed");
}
