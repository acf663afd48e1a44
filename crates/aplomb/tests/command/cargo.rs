mod profiles;
mod written_tests;

use crate::support::{self, checks, field};
use crate::{Folder, OVERFLOWS, SAFE, doubts, finding, manifest, refutations};
use std::process::Command;
use walkdir::WalkDir;

fn files(folder: &Folder) -> Vec<(String, Vec<u8>)> {
    let entries = WalkDir::new(folder.path("")).sort_by_file_name().into_iter().map(Result::unwrap);
    let read = |entry: walkdir::DirEntry| {
        let name = entry.path().strip_prefix(folder.path("")).unwrap().display().to_string();
        (name, std::fs::read(entry.path()).unwrap())
    };
    entries.filter(|entry| entry.file_type().is_file()).map(read).collect()
}

#[test]
fn only_our_own_target_folder_changes_and_it_holds_no_secret() {
    let lock = "# in an old format\n[[package]]\nname = \"demo\"\nversion = \"1.2.3\"\n";
    let folder = Folder::with(&[
        ("Cargo.toml", &manifest("demo", "")),
        ("Cargo.lock", lock),
        ("src/lib.rs", OVERFLOWS),
        ("target/debug/mine", "kept"),
    ]);
    let before = files(&folder);
    let report = support::report(folder.aplomb(&["check"]).env("SOME_TOKEN", "hunter2"));
    assert_eq!(refutations(&report), ["src/lib.rs:1:28 native"]);
    let (ours, theirs): (Vec<_>, _) = files(&folder).into_iter().partition(|(name, _)| name.contains("aplomb"));
    assert_eq!(theirs, before);
    assert!(ours.iter().all(|(_, bytes)| !support::text(bytes).contains("hunter2")));
}

#[test]
fn a_second_run_sees_the_same_checks_and_a_third_sees_an_edit() {
    let folder = Folder::with(&[("Cargo.toml", &manifest("demo", "")), ("src/lib.rs", OVERFLOWS)]);
    assert_eq!(folder.doubts(&[]), ["demo src/lib.rs:1"]);
    let mut subcommand = Command::new(env!("CARGO_BIN_EXE_cargo-aplomb"));
    subcommand.envs(support::aplomb().get_envs().filter_map(|(name, value)| Some((name, value?))));
    subcommand.current_dir(folder.path("src")).args(["aplomb", "--engines=dataflow"]);
    assert_eq!(doubts(&support::report(&mut subcommand)), ["demo src/lib.rs:1"]);
    folder.write("src/lib.rs", &format!("{SAFE}{OVERFLOWS}"));
    assert_eq!(folder.doubts(&["Cargo.toml"]), ["demo src/lib.rs:2"]);
}

#[test]
fn a_project_that_has_moved_with_its_build_is_read_where_it_is_now() {
    let folder = Folder::with(&[("old/Cargo.toml", &manifest("demo", "")), ("old/src/lib.rs", OVERFLOWS)]);
    assert_eq!(folder.doubts(&["old"]), ["demo src/lib.rs:1"]);
    std::fs::rename(folder.path("old"), folder.path("new")).unwrap();
    folder.write("old/src/lib.rs", SAFE);
    assert_eq!(folder.doubts(&["new"]), ["demo src/lib.rs:1"]);
}

#[test]
fn members_and_dependencies_are_selected_as_cargo_selects_them() {
    let root = "[workspace]\nmembers = [\"one\", \"two\"]\ndefault-members = [\"one\"]\nexclude = [\"outside\"]\n";
    let dependencies = "[dependencies]\nalias = { package = \"out-side\", path = \"../outside\" }";
    let folder = Folder::with(&[
        ("Cargo.toml", root),
        ("one/Cargo.toml", &manifest("one", dependencies)),
        ("one/src/lib.rs", OVERFLOWS),
        ("two/Cargo.toml", &manifest("two", "")),
        ("two/src/lib.rs", &OVERFLOWS.replace("fail", "other")),
        ("outside/Cargo.toml", &manifest("out-side", "[lib]\nname = \"renamed\"\npath = \"code.rs\"")),
        ("outside/code.rs", OVERFLOWS),
    ]);
    assert_eq!(folder.doubts(&[]), ["one src/lib.rs:1"]);
    assert_eq!(folder.doubts(&["two"]), ["two src/lib.rs:1"]);
    assert_eq!(folder.doubts(&["--workspace"]), ["one src/lib.rs:1", "two src/lib.rs:1"]);
    assert_eq!(folder.doubts(&["--workspace", "--exclude=one"]), ["two src/lib.rs:1"]);
    assert_eq!(folder.doubts(&["--workspace", "--entry=other"]), ["two src/lib.rs:1"]);

    let report = folder.check(&["-p", "out-side@1.2.3"]);
    assert_eq!(refutations(&report), ["code.rs:1:28 native"]);
    assert!(field(&finding(&report)["counterexample"], "program").contains("renamed::fail("));
}

#[test]
fn a_glob_selects_members_with_their_settings_and_never_a_dependency() {
    let excused = "[package.metadata.aplomb]\nfail-on = 'refuted'\n[dependencies]\nnet-lib = { path = '../outside' }";
    let folder = Folder::with(&[
        ("Cargo.toml", "[workspace]\nmembers = ['a', 'b', 'c']\nexclude = ['outside']\n"),
        ("a/Cargo.toml", &manifest("net-a", excused)),
        ("b/Cargo.toml", &manifest("net-b", "")),
        ("c/Cargo.toml", &manifest("tool", "[package.metadata.aplomb]\nmisspelt = true")),
        ("outside/Cargo.toml", &manifest("net-lib", "")),
    ]);
    for name in ["a", "b", "c", "outside"] {
        folder.write(&format!("{name}/src/lib.rs"), OVERFLOWS);
    }
    let both = ["net-a src/lib.rs:1", "net-b src/lib.rs:1"];
    assert_eq!(folder.doubts(&["-p", "net-*"]), both);
    assert_eq!(folder.doubts(&["--workspace", "--exclude=t??l"]), both);
    assert_eq!(folder.outcome(&["check", "--engines=dataflow", "-p", "net-[!b]"]).0, 0);
    folder.expect(&["check", "-p", "t*"], 2, "unknown key `misspelt`");
    folder.expect(&["check", "-p", "web-*"], 2, "`web-*` not found in workspace");
    folder.expect(&["check", "-p", "net-["], 2, "net-[");
}

#[test]
fn with_a_manifest_path_the_configuration_is_still_that_of_the_current_folder() {
    let folder = Folder::with(&[
        (".cargo/config.toml", "build.rustflags = ['--cfg=outer']"),
        ("in ner/.cargo/config.toml", "build.rustflags = ['--cfg=inner']"),
        ("in ner/Cargo.toml", &manifest("demo", "")),
        ("in ner/src/lib.rs", &format!("#[cfg(all(outer, not(inner)))]\n{OVERFLOWS}")),
    ]);
    let flag = "--manifest-path=in ner/Cargo.toml";
    assert_eq!(refutations(&folder.check(&[flag])), ["src/lib.rs:2:28 native"]);
    folder.expect(&["check", flag, "--engines=dataflow", "--update-baseline"], 0, "");
    assert!(folder.read("in ner/aplomb-baseline.json").contains("overflow"));
    folder.expect(&["check", flag, "in ner"], 2, "cannot be used with");
    folder.expect(&["check", "--manifest-path=absent/Cargo.toml"], 2, "does not exist");
}

#[test]
fn features_choose_the_code() {
    let source = "#[cfg(feature = \"usual\")] pub fn a(x: u8) -> u8 { x + 1 }\n\
                  #[cfg(feature = \"extra\")] pub fn b(x: u8) -> u8 { x + 1 }\n";
    let features = "[features]\ndefault = [\"usual\"]\nusual = []\nextra = []";
    let folder = Folder::with(&[("Cargo.toml", &manifest("demo", features)), ("src/lib.rs", source)]);
    assert_eq!(folder.doubts(&[]), ["demo src/lib.rs:1"]);
    assert_eq!(folder.doubts(&["--all-features"]), ["demo src/lib.rs:1", "demo src/lib.rs:2"]);
    assert_eq!(refutations(&folder.check(&["--no-default-features", "-F", "extra"])), ["src/lib.rs:2:51 native"]);
}

#[test]
fn build_scripts_and_procedural_macros_run() {
    let script = r#"fn main() {
        let path = std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join("limit.rs");
        std::fs::write(path, "const LIMIT: u8 = 100;").unwrap();
        println!("cargo::rustc-cfg=scripted");
        println!("cargo::rustc-env=GREETING=hello");
    }"#;
    let macros = r#"#[proc_macro]
    pub fn step(_: proc_macro::TokenStream) -> proc_macro::TokenStream { "155".parse().unwrap() }"#;
    let source = r#"include!(concat!(env!("OUT_DIR"), "/limit.rs"));
        pub const GREETING: &str = env!("GREETING");
        #[cfg(scripted)] pub fn fits(x: u8) -> u8 { if x <= LIMIT { x + macros::step!() } else { 0 } }
        #[cfg(scripted)] pub fn spills(x: u8) -> u8 { if x <= LIMIT + 1 { x + macros::step!() } else { 0 } }"#;
    let folder = Folder::with(&[
        ("Cargo.toml", &manifest("demo", "[dependencies]\nmacros = { path = \"macros\" }")),
        ("build.rs", script),
        ("src/lib.rs", source),
        ("macros/Cargo.toml", &manifest("macros", "[lib]\nproc-macro = true")),
        ("macros/src/lib.rs", macros),
    ]);
    let report = folder.check(&[]);
    assert_eq!([field(finding(&report), "function"), field(finding(&report), "status")], ["spills", "refuted"]);
    assert!(checks(&report).iter().any(|check| check["function"] == "fits"));
}

#[test]
fn a_library_without_std_from_2015() {
    let source = "#![no_std]\nmod async { pub fn at(bytes: &[u8]) -> u8 { bytes[::FIRST] } }\n\
                  const FIRST: usize = 0;\npub use async::at;\n";
    let folder = Folder::with(&[("Cargo.toml", &manifest("demo", "").replace("2021", "2015")), ("src/lib.rs", source)]);
    assert_eq!(refutations(&folder.check(&[])), ["src/lib.rs:2:45 native"]);
}

#[test]
fn binaries_are_checked_with_their_library_and_replayed_by_running_them() {
    let folder = Folder::with(&[
        ("Cargo.toml", &manifest("demo", "").replace("2021", "2024")),
        ("src/lib.rs", SAFE),
        ("src/main.rs", "fn main() { let _ = demo::safe(255) + 127; }\npub fn unused(x: u8) -> u8 { x + 1 }\n"),
        ("src/bin/second-one.rs", "fn main() { let _ = demo::safe(255) + 128; }\n"),
    ]);
    let report = folder.check(&[]);
    assert_eq!(refutations(&report), ["src/bin/second-one.rs:1:21 native"]);
    assert!(finding(&report)["counterexample"]["program"].is_null());
    assert_eq!(folder.check(&["--bin=demo"])["verdict"], "proved");
}

#[test]
fn the_user_s_profile_does_not_change_what_is_checked() {
    let profile = "[profile.dev]\noverflow-checks = false\nopt-level = 3\ndebug = false\nstrip = true\npanic = \"abort\"\n\
                   [profile.dev.package.demo]\noverflow-checks = false";
    let source = format!("#![deny(warnings)] fn unused() {{}}\n{OVERFLOWS}");
    let folder = Folder::with(&[("Cargo.toml", &manifest("demo", profile)), ("src/lib.rs", &source)]);
    assert_eq!(refutations(&folder.check(&[])), ["src/lib.rs:2:28 native"]);
    assert_eq!(folder.check(&["--overflow=wrap"])["verdict"], "proved");
}

#[cfg(unix)]
#[test]
fn the_user_s_flags_and_wrapper_apply() {
    let source = format!("#[cfg(all(flagged, wrapped))]\n{OVERFLOWS}");
    let folder = Folder::with(&[("Cargo.toml", &manifest("demo", "")), ("src/lib.rs", &source)]);
    let mut command = folder.aplomb(&["check"]);
    command.env("RUSTC_WRAPPER", folder.script("wrapper", r#"exec "$@" --cfg wrapped"#));
    command.env("RUSTFLAGS", "--cfg flagged --remap-path-prefix=src=elsewhere");
    assert_eq!(refutations(&support::report(&mut command)), ["src/lib.rs:2:28 native"]);
}

#[test]
fn a_library_that_rust_cannot_link_to_is_replayed_on_the_interpreter() {
    let folder = Folder::with(&[
        ("Cargo.toml", &manifest("demo", "[lib]\ncrate-type = [\"cdylib\"]")),
        ("src/lib.rs", OVERFLOWS),
    ]);
    assert_eq!(refutations(&folder.check(&[])), ["src/lib.rs:1:28 interpreter"]);
}

#[test]
fn a_failure_in_a_dependency_belongs_to_the_call_that_leads_there() {
    let inner = "pub fn ratio(total: u8, parts: u8) -> u8 { total / parts }\n";
    let outer = "mod hidden { pub struct Share(pub u8); }\npub use hidden::Share as Part;\n\
        impl Part { pub fn of(&self, total: u8) -> u8 { inner::ratio(total, self.0) } }\n";
    let user = "pub fn half(total: u8) -> u8 { outer::Part(2).of(total) }\n\
        pub fn split(total: u8, parts: u8) -> u8 { outer::Part(parts).of(total) }\n";
    let folder = Folder::with(&[
        ("Cargo.toml", &manifest("demo", "[dependencies]\nouter = { path = \"outer\" }")),
        ("src/lib.rs", user),
        ("outer/Cargo.toml", &manifest("outer", "[dependencies]\ninner = { path = \"../inner\" }")),
        ("outer/src/lib.rs", outer),
        ("inner/Cargo.toml", &manifest("inner", "")),
        ("inner/src/lib.rs", inner),
    ]);
    let report = folder.check(&[]);
    assert_eq!(refutations(&report), ["src/lib.rs:2:63 native"]);
    assert_eq!(field(finding(&report), "kind"), "divide");
}

#[test]
fn a_dependency_that_is_not_read_may_run_the_package_s_impls_and_its_own() {
    let large = format!(
        "{}
        pub trait Step {{ fn step(x: u8) -> u8; }}
        pub struct Table<T>(T);
        impl<T: Step> Table<T> {{ pub const STEP: fn(u8) -> u8 = T::step; }}
        pub mod old {{ pub trait Share {{ fn share(x: u8) -> u8; }} }}
        pub mod new {{
            pub trait Share {{ fn share(x: u8) -> u8; }}
            impl<T> Share for T {{ fn share(x: u8) -> u8 {{ 8 / x }} }}
        }}",
        crate::UNREAD
    );
    let source = "struct Next;\npub struct Whole;\n\
        impl large::Step for Next { fn step(x: u8) -> u8 { x + 1 } }\n\
        pub fn step() -> fn(u8) -> u8 { large::Table::<Next>::STEP }\n\
        impl large::old::Share for Whole { fn share(x: u8) -> u8 { x } }\n\
        pub fn share(x: u8) -> u8 { <Whole as large::new::Share>::share(x) }\n";
    let folder = Folder::with(&[
        ("Cargo.toml", &manifest("demo", "[dependencies]\nlarge = { path = \"large\" }")),
        ("src/lib.rs", source),
        ("large/Cargo.toml", &manifest("large", "")),
        ("large/src/lib.rs", &large),
    ]);
    assert_eq!(folder.doubts(&[]), [3, 3, 4, 5, 6].map(|line| format!("demo src/lib.rs:{line}")));
}

#[test]
fn main_runs_once_and_alone() {
    let library = "use std::sync::atomic::{AtomicU8, Ordering::SeqCst};\n\
                   static COUNT: AtomicU8 = AtomicU8::new(0);\n\
                   pub fn count() -> u8 { COUNT.fetch_add(1, SeqCst) }\n";
    let folder = Folder::package(library, "");
    folder.write("src/main.rs", "fn main() { assert!(demo::count() == 0) }");
    let report = folder.check(&[]);
    assert!(checks(&report).iter().all(|it| it["status"] != "refuted" && it["cause"]["kind"] != "not-replayed"));
}

#[test]
fn a_counterexample_builds_the_types_of_a_dependency_and_lists_it() {
    let units = "pub struct Metres(u8);\n\
                 impl From<u8> for Metres { fn from(n: u8) -> Metres { Metres(n) } }\n\
                 impl Metres { pub fn get(&self) -> u8 { self.0 } }";
    let folder = Folder::with(&[
        ("Cargo.toml", &manifest("demo", "[dependencies]\nsi-units = { path = 'units' }")),
        ("src/lib.rs", "pub fn pace(length: &si_units::Metres) -> u8 { 60 / length.get() }"),
        ("units/Cargo.toml", &manifest("si-units", "")),
        ("units/src/lib.rs", units),
    ]);
    let report = folder.check(&[]);
    assert_eq!(refutations(&report), ["src/lib.rs:1:48 native"]);
    assert_eq!(finding(&report)["counterexample"]["dependencies"], serde_json::json!(["si-units@1.2.3"]));
}
