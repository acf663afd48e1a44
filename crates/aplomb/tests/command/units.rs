//! Which crates are dumped, when, and where their units are kept.

use crate::support::{self, field};
use crate::{Folder, OVERFLOWS, SAFE, UNREAD, doubts, finding, manifest, refutations};
use serde_json::Value;
use std::process::Command;

fn add_library(folder: &Folder, name: &str, source: &str, rest: &str) {
    folder.write(&format!("{name}/Cargo.toml"), &manifest(name, rest));
    folder.write(&format!("{name}/src/lib.rs"), source);
}

/// A compiler that notes its calls in the file `calls` beside it.
fn spy(folder: &Folder) {
    folder.script("rustc", r#"echo "$@" >> "$(dirname "$0")/calls"; exec rustc "$@""#);
}

/// The report, and each call of the compiler.
fn watched(folder: &Folder, command: &mut Command) -> (Value, Vec<String>) {
    folder.write("calls", "");
    let report = support::report(command.env("RUSTC", folder.path("rustc")));
    (report, folder.read("calls").lines().map(String::from).collect())
}

/// The crates whose bodies were printed, other than aplomb's own.
fn dumped(calls: &[String]) -> Vec<&str> {
    let dumps = calls.iter().filter(|call| call.contains("-Zdump-mir=") && call.contains("-Zverbose-internals"));
    let mut names = Vec::from_iter(dumps.filter_map(|call| call.split("--crate-name ").nth(1)?.split(' ').next()));
    names.retain(|name| !name.starts_with("aplomb_") && !["core", "alloc"].contains(name));
    names.sort();
    names
}

#[test]
fn each_member_of_a_workspace_is_dumped_once_until_it_changes() {
    let folder = Folder::with(&[("Cargo.toml", "[workspace]\nresolver = '2'\nmembers = ['a', 'b', 'c']")]);
    add_library(&folder, "a", "pub fn f(x: u8) -> u8 { x / 2 }", "");
    add_library(&folder, "b", "pub fn f(x: u8) -> u8 { a::f(x) + 1 }", "[dependencies]\na.path = '../a'");
    add_library(&folder, "c", "pub fn f(x: u8) -> u8 { b::f(x) + 128 }", "[dependencies]\nb.path = '../b'");
    spy(&folder);
    let check = |args: &[&str]| watched(&folder, folder.aplomb(&["check", "--workspace"]).args(args));

    let (cold, calls) = check(&[]);
    assert_eq!((dumped(&calls), doubts(&cold)), (vec!["a", "b", "c"], vec!["c src/lib.rs:1".to_owned()]));
    let (warm, calls) = check(&[]);
    assert_eq!((calls, refutations(&warm)), (vec![], refutations(&cold)));

    folder.write("b/src/lib.rs", "pub fn f(x: u8) -> u8 { a::f(x) }");
    let (edited, calls) = check(&[]);
    assert_eq!((dumped(&calls), doubts(&edited)), (vec!["b", "c"], vec![]));
    assert_eq!(dumped(&check(&["--no-cache", "--exclude=b", "--exclude=c"]).1), ["a"]);
}

#[test]
fn an_edit_that_cargo_misses_is_seen() {
    let folder = Folder::package("mod inner; pub use inner::*;", "");
    folder.write("src/inner.rs", SAFE);
    let date = folder.path("src/inner.rs").metadata().unwrap().modified().unwrap();
    assert_eq!(folder.doubts(&[]), [""; 0]);
    folder.write("src/inner.rs", OVERFLOWS);
    std::fs::File::options().append(true).open(folder.path("src/inner.rs")).unwrap().set_modified(date).unwrap();
    assert_eq!(folder.doubts(&[]), ["demo src/inner.rs:1"]);

    // Cargo does not even learn of this file.
    folder.write("src/more.rs", SAFE);
    folder.write("src/inner.rs", "#[path = \"more.rs\"] pub mod more;");
    std::fs::File::options().append(true).open(folder.path("src/inner.rs")).unwrap().set_modified(date).unwrap();
    assert_eq!(folder.doubts(&[]), [""; 0]);
    folder.write("src/more.rs", OVERFLOWS);
    assert_eq!(folder.doubts(&[]), ["demo src/more.rs:1"]);
}

#[test]
fn a_dependency_of_any_size_is_read_but_only_if_live_code_needs_it() {
    let source = "pub fn half(x: u8) -> u8 { large::open(2).divide(x) }
        pub fn split(x: u8, parts: u8) -> u8 { large::open(parts).divide(x) }";
    let large = "pub static BULK: [u8; 900_000] = [1; 900_000];
        pub struct File(u8); pub fn open(parts: u8) -> File { File(parts) }
        impl File { pub fn divide(&self, x: u8) -> u8 { used::divide(x, self.0) } pub fn sync(&self) { idle::sync() } }";
    let folder = Folder::package(source, "[dependencies]\nlarge.path = 'large'");
    add_library(&folder, "large", large, "[dependencies]\nused.path = '../used'\nidle.path = '../idle'");
    add_library(&folder, "used", "pub fn divide(x: u8, y: u8) -> u8 { x / y }", "");
    add_library(&folder, "idle", "pub fn sync() {}", "");
    spy(&folder);
    let (report, calls) = watched(&folder, &mut folder.aplomb(&["check"]));
    assert_eq!(dumped(&calls), ["demo", "large", "used"]);
    assert_eq!(["function", "status"].map(|name| field(finding(&report), name)), ["split", "refuted"]);
}

#[test]
fn bodies_that_no_code_names_are_found() {
    let kit = "pub mod prelude { pub use crate::hidden::Halve as _; pub use base::Double; }
        mod hidden { pub trait Halve: Into<u8> { fn halve(self) -> u8 { self.into() / 2 } } impl<T: Into<u8>> Halve for T {} }
        pub enum Dial { Low, High } pub use Dial::*;
        pub type Knob = Dial;
        impl Knob { pub const STEP: u8 = 3; pub fn level(&self) -> Level { Level(Self::STEP) } }
        pub struct Level(u8);
        impl std::ops::Deref for Level { type Target = u8; fn deref(&self) -> &u8 { &self.0 } }
        impl Drop for Level { fn drop(&mut self) { assert!(self.0 < 4) } }
        pub fn steps() -> impl Iterator<Item = u8> { (0..2).map(|step| step + 1) }";
    let source = "use kit::prelude::*;
        pub fn by_a_trait(x: u8) -> u8 { x.halve().double() + 1 }
        pub fn by_a_variant() -> u8 { *kit::High.level() + 250 }
        pub fn by_a_hidden_type() -> u8 { kit::steps().next().unwrap_or(0) + 250 }";
    let folder = Folder::package(source, "[dependencies]\nkit.path = 'kit'");
    add_library(&folder, "kit", kit, "[dependencies]\nbase.path = '../base'");
    let base = "pub trait Double { fn double(self) -> u8; } impl Double for u8 { fn double(self) -> u8 { self * 2 } }";
    add_library(&folder, "base", base, "");
    assert_eq!(folder.doubts(&[]), [""; 0]);
}

#[test]
fn a_dependency_s_buffer_answers_only_for_the_call_that_fills_it() {
    let kit = "pub struct Buffer(pub [u8; 4], pub usize);
        impl std::fmt::Write for Buffer {
            fn write_str(&mut self, text: &str) -> std::fmt::Result { self.0[self.1] = text.len() as u8; self.1 += 1; Ok(()) }
        }
        pub fn show(x: u8) { use std::fmt::Write; let _ = write!(Buffer([0; 4], 0), \"{x}a{x}b{x}c\"); }";
    let source = "pub fn show(x: u8) { kit::show(x) }
        pub fn name(f: &mut std::fmt::Formatter) -> std::fmt::Result { f.write_str(\"name\") }";
    let folder = Folder::package(source, "[dependencies]\nkit.path = 'kit'");
    add_library(&folder, "kit", kit, "");
    let report = folder.check(&[]);
    assert!(doubts(&report).iter().all(|doubt| doubt == "demo src/lib.rs:1"), "{report:#}");
    assert_eq!(refutations(&report), ["src/lib.rs:1:22 native"]);
}

#[test]
fn traits_that_hand_each_other_new_types_are_followed_only_so_far() {
    let kit =
        "pub trait Source { fn give<S: Sink>(self, sink: S); } pub trait Sink { fn take<S: Source>(self, source: S); }
        pub struct Wrap<T>(pub T);
        impl<T: Source> Sink for Wrap<T> { fn take<S: Source>(self, source: S) { source.give(Wrap(Wrap(self))) } }
        impl<T: Sink> Source for Wrap<T> { fn give<S: Sink>(self, sink: S) { sink.take(Wrap(Wrap(self))) } }";
    let source = "pub fn pour<A: kit::Source, B: kit::Source>(a: A, b: B) { a.give(kit::Wrap(b)) }\npub fn safe(x: u8) -> u8 { x / 2 }";
    let folder = Folder::package(source, "[dependencies]\nkit.path = 'kit'");
    add_library(&folder, "kit", kit, "");
    let report = folder.check(&["--engines=dataflow"]);
    assert!(
        support::checks(&report).iter().any(|check| check["line"] == 2 && check["status"] == "proved"),
        "{report:#}"
    );
}

#[test]
fn a_dependency_that_cannot_be_read_costs_only_the_calls_into_it() {
    let source = "pub fn one() -> u8 { good::one() + 1 }\npub fn two() { bad::quiet() }";
    let folder = Folder::package(source, "[dependencies]\ngood.path = 'good'\nbad.path = 'bad'");
    add_library(&folder, "good", "pub fn one() -> u8 { 1 }", "");
    add_library(&folder, "bad", &format!("pub fn quiet() {{}} {UNREAD}"), "");
    assert_eq!(folder.doubts(&[]), ["demo src/lib.rs:2"]);
    folder.expect(&["check", "--engines=dataflow"], 3, "the dependency `bad` is unread");
}

/// `ring` in two versions. Only the old one's functions panic.
fn with_two_versions(source: &str, dependencies: &str) -> Folder {
    let folder =
        Folder::package(source, &format!("[dependencies]\n{dependencies}\n[workspace]\nexclude = ['old', 'new']"));
    for (name, version, step) in [("old", "1.0.0", "panic!()"), ("new", "2.0.0", "")] {
        let source = format!(
            "pub struct Ring; pub fn make() -> Ring {{ Ring }} impl Ring {{ pub fn turn(&self) {{ {step} }} }}
            pub trait Spin {{ fn spin(&self) {{ {step} }} }} impl Spin for u8 {{}}"
        );
        folder.write(&format!("{name}/Cargo.toml"), &manifest("ring", "").replace("1.2.3", version));
        folder.write(&format!("{name}/src/lib.rs"), &source);
    }
    folder
}

const BOTH: &str = "old = { package = 'ring', path = 'old' }\nnew = { package = 'ring', path = 'new' }";

#[test]
fn two_versions_of_a_crate_are_both_read() {
    let source = "pub fn a() { old::make().turn() }
        pub fn b() { new::make().turn() }
        pub mod c { use old::Spin; pub fn c() { 1u8.spin() } }
        pub mod d { use new::Spin; pub fn d() { 1u8.spin() } }
        pub struct Held(old::Ring); impl Held { fn get(&self) -> &old::Ring { &self.0 } }
        pub fn e() { Held(old::Ring).get().turn() }";
    let report = with_two_versions(source, BOTH).check(&[]);
    assert_eq!(doubts(&report), [1, 3, 6].map(|line| format!("demo src/lib.rs:{line}")));
    assert_eq!(refutations(&report).len(), 3);
}

#[test]
fn a_version_that_a_dependency_keeps_to_itself_is_told_apart() {
    let source = "pub fn a() { new::make().turn(); user::quiet() }\npub fn b() { new::make().turn(); user::turn() }";
    let folder = with_two_versions(source, "new = { package = 'ring', path = 'new' }\nuser.path = 'user'");
    let user = "pub fn quiet() { ring::make(); } pub fn turn() { ring::make().turn() }";
    add_library(&folder, "user", user, "[dependencies]\nring.path = '../old'");
    assert_eq!(folder.doubts(&[]), ["demo src/lib.rs:2"]);
}

#[test]
fn a_version_that_gets_in_unnamed_is_not_taken_for_the_other() {
    let source = "pub struct Shelf; impl Shelf { fn take(&self) -> old::Ring { old::Ring } }
        pub fn both() { new::make(); Shelf.take()
            .turn() }";
    let folder = with_two_versions(source, BOTH);
    assert!(folder.doubts(&[]).contains(&"demo src/lib.rs:3".to_owned()));
    folder.expect(&["check", "--engines=dataflow"], 3, "may use two versions of it");
}

#[test]
fn a_version_that_rustc_infers_is_not_taken_for_the_other() {
    let source = "pub fn both() { new::make().turn(); user::Holder::fill().0\n.turn() }";
    let folder = with_two_versions(source, "new = { package = 'ring', path = 'new' }\nuser.path = 'user'");
    let user = "pub struct Holder<T>(pub T); impl Holder<ring::Ring> { pub fn fill() -> Self { Holder(ring::Ring) } }";
    add_library(&folder, "user", user, "[dependencies]\nring.path = '../old'");
    assert!(folder.doubts(&[]).contains(&"demo src/lib.rs:2".to_owned()));
}

#[test]
fn without_the_sources_of_std_one_line_says_that_they_may_help() {
    let folder = Folder::with(&[("a.rs", "pub fn f(x: u8) -> u8 { (x / 2).strict_add(1) }"), ("b.rs", OVERFLOWS)]);
    folder.expect(&["check", "a.rs"], 3, "rustup component add rust-src");
    assert!(!folder.outcome(&["check", "b.rs"]).1.contains("rust-src"));
}

#[test]
fn sources_of_std_that_do_not_compile_cost_only_a_warning_and_one_try() {
    let folder = Folder::with(&[("a.rs", SAFE), ("library/core/src/lib.rs", "not Rust")]);
    for is_first_run in [true, false] {
        let output = support::run(folder.aplomb(&["check", "a.rs"]).env("RUST_SRC_PATH", "library"));
        let said = support::text(&[output.stdout, output.stderr].concat());
        assert!(output.status.success() && said.contains("the sources of std are unread"), "{said}");
        assert_eq!(said.contains("Preparing"), is_first_run, "{said}");
    }
}

#[test]
fn a_published_crate_is_dumped_once_for_all_projects_until_the_cache_is_cleaned() {
    let folder = Folder::with(&[]);
    add_library(&folder, "kit", "pub fn one() -> u8 { 1 }", "");
    for args in [&["init"][..], &["add", "."], &["-c", "user.name=a", "-c", "user.email=a@b", "commit", "-m", "a"]] {
        assert!(support::run(Command::new("git").args(args).current_dir(folder.path("kit"))).status.success());
    }
    let address = format!("file://{}", folder.path("kit").display()).replace(' ', "%20").replace('é', "%C3%A9");
    for name in ["first", "second", "third"] {
        add_library(
            &folder,
            name,
            "pub fn two() -> u8 { kit::one() + 1 }",
            &format!("[dependencies]\nkit.git = '{address}'"),
        );
    }
    spy(&folder);
    let aplomb = |args: &[&str]| {
        let mut command = folder.aplomb(args);
        command.env("APLOMB_CACHE", folder.path("cache")).env("CARGO_HOME", folder.path("cargo"));
        command
    };
    let check = |name: &str| {
        let (report, calls) = watched(&folder, &mut aplomb(&["check", name, "--engines=dataflow", "--timeout=600"]));
        assert_eq!(doubts(&report), [""; 0]);
        dumped(&calls).join(" ")
    };
    assert_eq!((check("first"), check("second")), ("first kit".to_owned(), "second".to_owned()));

    let said = support::text(&support::run(&mut aplomb(&["clean"])).stderr);
    assert!(said.contains("Removed 2 files"), "{said}");
    assert_eq!(std::fs::read_dir(folder.path("cache/units")).unwrap().count(), 0);

    let said = support::text(&support::run(aplomb(&["check", "third"]).env("APLOMB_CACHE_LIMIT", "1 GB")).stderr);
    assert!(said.contains("APLOMB_CACHE_LIMIT must be a number of megabytes"), "{said}");
}
