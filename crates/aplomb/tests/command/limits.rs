//! Budgets are counts, and a run that a limit cuts short says so.

use crate::Folder;
use crate::support::{self, checks, field, text};

#[test]
fn effort_scales_the_budgets() {
    let steps = "a = (a + b) & 255; b = (a ^ b) + 1; if a > b { b = a - b } ".repeat(20);
    let calls = "a = mix(a & 255, a & 7) & 255; ".repeat(2);
    let source =
        format!("fn mix(mut a: u32, mut b: u32) -> u32 {{ {steps} a }} pub fn f(mut a: u32) -> u32 {{ {calls} a }}");
    let folder = Folder::with(&[("a.rs", &source)]);
    let with = |effort| folder.check(&["a.rs", "--engines=dataflow", effort]);
    let least = with("--effort=0.01");
    assert!(least["complete"] == true && checks(&least).iter().any(|check| check["cause"]["kind"] == "budget"));
    assert_eq!(with("--effort=1")["verdict"], "proved");
    for wrong in ["--effort=0", "--effort=much", "--memory=12", "--memory=0G"] {
        assert_eq!(support::run(&mut folder.aplomb(&["check", "a.rs", wrong])).status.code(), Some(2), "{wrong}");
    }
}

#[cfg(unix)]
#[test]
fn a_run_that_is_cut_short_says_so_first_and_keeps_no_unknown_and_no_baseline() {
    let source = "
fn double(n: u32) -> u32 { if n == 0 { 0 } else { double(n - 1).wrapping_add(2) } }
pub fn check(n: u32) { assert!(n > 255 || double(n) == 2 * n) }
";
    let folder = Folder::package(source, "");
    // The same solver each time, as far as the cache can tell; but while the file `slow` exists, it answers no check.
    let script =
        r#"if [ -e slow ]; then sed -u '/set-option :rlimit/,$d' | "$REAL_Z3" "$@"; else exec "$REAL_Z3" "$@"; fi"#;
    let (z3, real) =
        (folder.script("z3", script), aplomb_smt::Z3::installed().expect("`cargo xtask test` installs Z3"));
    let command = |flags: &[&str]| {
        let mut command = folder.aplomb(&["check"]);
        command.args(flags).env("APLOMB_Z3", &z3).env("REAL_Z3", real.path());
        command
    };
    folder.check(&["--engines=dataflow"]);
    folder.write("slow", "");
    let cut = support::run(&mut command(&["--timeout=4"]));
    assert!(text(&cut.stdout).starts_with("warning: --timeout cut this run short"), "{}", text(&cut.stdout));
    let update = support::run(&mut command(&["--timeout=2", "--update-baseline"]));
    assert_eq!((cut.status.code(), update.status.code()), (Some(3), Some(2)));
    assert!(!folder.path("aplomb-baseline.json").exists());

    std::fs::remove_file(folder.path("slow")).unwrap();
    let whole = support::report(&mut command(&[]));
    assert_eq!((whole["complete"].as_bool(), &*field(&whole, "verdict")), (Some(true), "proved"));
}

#[cfg(target_os = "linux")]
#[test]
fn past_the_limit_on_memory_what_is_left_is_unknown() {
    let folder = Folder::with(&[("a.rs", crate::OVERFLOWS)]);
    let report = folder.check(&["a.rs", "--memory=1M"]);
    assert_eq!((report["complete"].as_bool(), &*field(&report, "verdict")), (Some(false), "unknown"));
    assert!(report["warnings"][0].as_str().unwrap().starts_with("--memory cut this run short"));
    for check in checks(&report) {
        assert!(field(check, "reason").contains("did not finish within --memory"), "{check}");
        assert_eq!(check["cause"]["kind"], "budget");
    }
}
