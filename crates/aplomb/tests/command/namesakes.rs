//! Different things that rustc prints alike.

use crate::{Folder, UNREAD, manifest, support};

/// The package `demo`, which knows the package `name` as `dep`.
fn with_dependency(source: &str, name: &str, dependency: &str) -> Folder {
    let uses =
        format!("[dependencies]\ndep = {{ package = \"{name}\", path = \"dep\" }}\n[workspace]\nexclude = [\"dep\"]");
    let folder = Folder::package(source, &uses);
    folder.write("dep/Cargo.toml", &manifest(name, "").replace("1.2.3", "0.1.0"));
    folder.write("dep/src/lib.rs", dependency);
    folder
}

fn lines(folder: &Folder) -> Vec<String> {
    let mut doubts = folder.doubts(&[]);
    doubts.dedup();
    doubts.iter().map(|doubt| doubt.trim_start_matches("demo src/").to_owned()).collect()
}

#[test]
fn namesakes_in_an_unread_crate_select_no_impl() {
    let dependency = "pub mod a { pub trait Go { fn go(&self); } pub struct Error; }
        pub mod b { pub trait Go { fn go(&self) { panic!() } } impl<T> Go for T {} pub struct Error; }
        impl From<a::Error> for b::Error { fn from(_: a::Error) -> b::Error { panic!() } }
        mod inner { pub trait Only { fn only(&self); } } pub use inner::Only;";
    let source = "pub struct S; mod quiet { impl dep::a::Go for crate::S { fn go(&self) {} } } use dep::b::*;
        pub fn by_trait() { S.go() }
        pub fn by_type(error: dep::a::Error) { std::mem::forget(Error::from(error)) }
        impl dep::Only for S { fn only(&self) {} }
        pub fn by_a_known_path() { dep::Only::only(&S) }";
    // The impls on lines 1 and 4 may inherit any method.
    let open = lines(&with_dependency(source, "dep", &format!("{dependency} {UNREAD}")));
    assert_eq!(open, ["lib.rs:1", "lib.rs:2", "lib.rs:3", "lib.rs:4"]);
}

#[test]
fn another_version_of_the_package_is_not_the_package() {
    let folder = with_dependency("pub fn check() {}", "demo", "pub fn check() { panic!() }");
    folder.write("src/main.rs", "fn main() { dep::check() }");
    assert_eq!(lines(&folder), ["main.rs:1"]);
}

#[test]
fn a_dependency_called_core_is_not_the_standard_library() {
    let dependency = "pub mod cmp { pub fn max<T>(_: T, _: T) -> T { panic!() } }";
    let folder = with_dependency("pub fn larger() -> u8 { dep::cmp::max(1, 2) }", "core", dependency);
    folder.expect(&["check", "--engines=dataflow"], 3, "the dependency `core`");
}

#[test]
fn a_module_with_the_name_of_a_crate_does_not_stand_in_for_it() {
    let dependency = "pub struct Gauge; impl Gauge { pub fn read(&self) { panic!() } } pub fn make() -> Gauge { Gauge }
        pub fn quiet() {}";
    let source = "mod meter { pub struct Gauge; impl Gauge { pub fn read(&self) {} } pub fn quiet() {} }
        pub fn foreign() { dep::make().read() }
        pub fn local() { meter::quiet() }";
    let open = lines(&with_dependency(source, "meter", dependency));
    assert!(open.contains(&"lib.rs:2".to_owned()) && !open.contains(&"lib.rs:3".to_owned()), "{open:?}");
}

#[test]
fn an_import_from_elsewhere_hides_a_globs_item_in_a_dependency() {
    let dependency = "mod own { pub fn abort() {} } pub use own::*; pub use inner::fail as abort;";
    let folder = with_dependency("pub fn stop() { dep::abort() }", "dep", dependency);
    folder.write("dep/Cargo.toml", &manifest("dep", "[dependencies]\ninner = { path = \"inner\" }"));
    folder.write("dep/inner/Cargo.toml", &manifest("inner", ""));
    folder.write("dep/inner/src/lib.rs", &format!("pub fn fail() {{ panic!() }} {UNREAD}"));
    assert_eq!(lines(&folder), ["lib.rs:1"]);
}

#[test]
fn a_binary_may_import_its_main_by_a_glob() {
    let folder = Folder::package("", "");
    folder.write("src/main.rs", "use app::*;\nmod app { pub(crate) fn main() { panic!() } }");
    assert_eq!(crate::refutations(&folder.check(&[])), ["src/main.rs:2:34 native"]);
}

/// The script does to the dumps what a file system that ignores case would.
#[cfg(unix)]
#[test]
fn a_dump_that_another_has_overwritten_is_not_read() {
    let source = "pub mod step { pub fn go() { panic!() } }\npub trait Step { fn go() {} }";
    let folder = Folder::with(&[("a.rs", source)]);
    let overwrite = r#"rustc "$@" || exit; for arg; do case "$arg" in
        -Zdump-mir-dir=*/mir) cd "${arg#*=}" && mv a.Step-go.*built.after.mir a.step-go.*built.after.mir;; esac; done"#;
    let mut command = folder.aplomb(&["check", "a.rs", "--engines=dataflow"]);
    let report = support::report(command.env("RUSTC", folder.script("rustc", overwrite)));
    assert_eq!(crate::doubts(&report), ["a a.rs:1", "a a.rs:2"]);
}
