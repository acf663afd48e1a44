//! `[package.metadata.aplomb]` and `[workspace.metadata.aplomb]`

use crate::{Folder, OVERFLOWS, manifest};

const SOURCE: &str = "/// # Panics\n/// At 255.\npub fn next(x: u8) -> u8 { x + 1 }\n\
                      pub fn first(items: &[u8]) -> u8 { items[0] }\n\
                      pub fn home() -> usize { std::env::args().len() - 1 }\n";

fn with_table(folder: &Folder, table: &str) {
    let text = manifest("demo", &format!("[package.metadata.aplomb]\n{table}"));
    folder.write("Cargo.toml", &format!("\u{feff}{}", text.replace('\n', "\r\n")));
}

#[test]
fn settings_choose_what_fails_and_flags_win() {
    let folder = Folder::package(SOURCE, "");
    let excluded = r#"exclude = [{ function = "fir*", kind = "index", reason = "vérifié by callers" }]"#;
    with_table(&folder, &format!("fail-on = 'undocumented'\n{excluded}"));
    folder.expect(&["check"], 0, "passed: 1 excluded, ");
    folder.expect(&["check", "--format=json"], 0, "vérifié by callers");
    folder.expect(&["check", "--fail-on=refuted"], 1, "failed: 1 finding");

    with_table(&folder, "entries = ['next']\noverflow = 'wrap'\ntimeout = 100\nengines = ['dataflow']");
    folder.expect(&["check"], 0, "runs of `demo` start only at `next`");
    folder.expect(&["check", "--overflow=check"], 3, "cannot rule out an arithmetic overflow");
}

#[test]
fn the_workspace_s_table_applies_to_its_members() {
    let workspace = "[workspace]\nmembers = ['a', 'b']\nresolver = '2'\n[workspace.metadata.aplomb]\nengines = ['dataflow']\n\
                     exclude = [{ file = 'a/src', reason = 'old' }]\n";
    let lenient = manifest("b", "[package.metadata.aplomb]\nfail-on = 'refuted'\ntimeout = 90");
    let files = [("Cargo.toml", workspace), ("a/Cargo.toml", &manifest("a", "")), ("b/Cargo.toml", &lenient)];
    let folder = Folder::with(&[&files[..], &[("a/src/lib.rs", OVERFLOWS), ("b/src/lib.rs", OVERFLOWS)]].concat());
    folder.expect(&["check", "--workspace"], 0, "passed: 1 excluded, 1 allowed by fail-on");
    folder.expect(&["check", "--workspace"], 0, "from the workspace's table, not from `b`");
}

#[test]
fn a_mistake_in_the_settings_is_named() {
    let folder = Folder::package(SOURCE, "");
    for (table, words) in [
        ("fail_on = 'refuted'", "unknown key `fail_on`; the nearest is `fail-on`"),
        ("exclude = [{ funtion = 'a', reason = 'b' }]", "unknown key `funtion`; the nearest is `function`"),
        ("exclude = [{ function = 'a' }]", "each needs a `reason`"),
        ("fail-on = 'never'", "`fail-on`: unknown variant `never`"),
        ("timeout = -1", "`timeout`: expected a positive number"),
        ("engines = ['magic']", "there is no engine `magic`"),
        ("entries = ['absent']", "no function named `absent`"),
    ] {
        with_table(&folder, table);
        folder.expect(&["check"], 2, words);
    }
}
