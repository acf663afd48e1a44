use crate::support::{run, text};
use crate::{Folder, SAFE, manifest};

#[track_caller]
fn assert_rejected(folder: &Folder, args: &[&str], cause: &str) {
    let output = run(&mut folder.aplomb(args));
    let stderr = text(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{args:?}: {stderr}");
    assert!(stderr.contains(cause), "{args:?} should mention {cause:?}: {stderr}");
    assert!(!stderr.contains('\u{1b}'), "{args:?} writes colours to a pipe: {stderr}");
    assert_eq!(text(&output.stdout), "");
}

#[test]
fn paths() {
    let folder = Folder::with(&[("notes.txt", "text"), ("empty/.keep", "")]);
    assert_rejected(&folder, &["check", "missing.rs"], "`missing.rs` cannot be opened");
    assert_rejected(&folder, &["check", "notes.txt"], "neither a Cargo package nor a .rs file");
    assert_rejected(&folder, &["check", "empty"], "`empty` has no Cargo.toml");
    assert_rejected(&folder, &["check"], "could not find `Cargo.toml`");
}

#[test]
fn flags() {
    let folder = Folder::with(&[("a.rs", SAFE), ("Cargo.toml", &manifest("demo", ""))]);
    assert_rejected(&folder, &["check", "a.rs", "--engines=dataflow,magic"], "no engine `magic`");
    assert_rejected(&folder, &["check", "a.rs", "--format=xml"], "possible values: human, json");
    assert_rejected(&folder, &["check", "a.rs", "--timeout=0"], "positive number of seconds");
    assert_rejected(&folder, &["check", "a.rs", "--timeout=NaN"], "positive number of seconds");
    assert_rejected(&folder, &["check", "a.rs", "--jobs=0"], "a number from 1");
    assert_rejected(&folder, &["check", "a.rs", "-p", "demo"], "Cargo's options do not apply");
    assert_rejected(&folder, &["check", "--edition=2018"], "--edition is for a single file");
}

#[test]
fn names() {
    let folder = Folder::with(&[("src/lib.rs", SAFE), ("Cargo.toml", &manifest("demo", ""))]);
    assert_rejected(
        &folder,
        &["check", "src/lib.rs", "--entry=absent"],
        "--entry: there is no function named `absent`",
    );
    assert_rejected(&folder, &["check", "src/lib.rs", "--any=absent"], "--any: there is no function named `absent`");
    assert_rejected(&folder, &["check", "-p", "absent"], "`absent` did not match any packages");
    assert_rejected(&folder, &["check", "--features=absent"], "absent");
    assert_rejected(&folder, &["run", "src/lib.rs", "--entry=safe", "--", "256"], "`256` is not a value of type `u8`");
}

#[test]
fn code_that_does_not_compile() {
    let folder = Folder::with(&[("src/lib.rs", "pub fn f() -> u8 { true }"), ("Cargo.toml", &manifest("demo", ""))]);
    assert_rejected(&folder, &["check", "src/lib.rs", "--format=json"], "error[E0308]: mismatched types");
    assert_rejected(&folder, &["check"], "error[E0308]: mismatched types");
    folder.write("src/lib.rs", "pub fn f(x: String) -> (String, String) { (x, x) }");
    assert_rejected(&folder, &["check", "src/lib.rs"], "use of moved value");
    folder.write("src/lib.rs", "pub fn f( {");
    assert_rejected(&folder, &["check", "src/lib.rs"], "unclosed delimiter");
    std::fs::write(folder.path("src/lib.rs"), b"// caf\xe9").unwrap();
    assert_rejected(&folder, &["check", "src/lib.rs"], "UTF-8");
    folder.write("Cargo.toml", "[package");
    assert_rejected(&folder, &["check"], "Cargo.toml");
}

#[test]
fn a_lock_file_that_is_out_of_date_is_left_so() {
    let lock = "version = 4\n\n[[package]]\nname = \"demo\"\nversion = \"0.0.1\"\n";
    let folder = Folder::with(&[("src/lib.rs", SAFE), ("Cargo.toml", &manifest("demo", "")), ("Cargo.lock", lock)]);
    assert_rejected(&folder, &["check"], "run `cargo check`");
    assert_eq!(folder.read("Cargo.lock"), lock);
}

#[test]
fn no_compiler() {
    let folder = Folder::with(&[("a.rs", SAFE)]);
    let output = run(folder.aplomb(&["check", "a.rs"]).env("RUSTC", "no-such-rustc"));
    assert_eq!(output.status.code(), Some(2));
    assert!(text(&output.stderr).contains("cannot run `no-such-rustc`"));
}
