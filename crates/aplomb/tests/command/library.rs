//! The `aplomb` crate, in a program that is not aplomb.

use crate::{Folder, OVERFLOWS, SAFE};
use aplomb::{Checker, Status};

#[test]
fn the_library_gives_a_typed_report() {
    let folder = Folder::package(&format!("{OVERFLOWS}{SAFE}"), "");
    let report = Checker::new(folder.path("")).run().unwrap();
    assert_eq!((report.verdict, report.passes), (Status::Refuted, false));
    let check = &report.checks[0];
    assert_eq!((&*check.file, check.line, check.column, check.kind), ("src/lib.rs", 1, 28, "overflow"));
    assert!(check.counterexample.as_ref().unwrap().program.as_ref().unwrap().contains("demo::fail(255)"));

    assert!(Checker::new(folder.path("src/lib.rs")).entry("safe").run().unwrap().passes);
    assert!(Checker::new(folder.path("absent")).run().unwrap_err().to_string().contains("cannot be opened"));
    assert!(Checker::new(folder.path("")).flag("--magic").run().unwrap_err().to_string().contains("--magic"));
}
