//! A compiler that dies or prints something else, a full disk, and input that is too large.

use crate::support::{self, run, text};
use crate::{Folder, OVERFLOWS};
use std::process::Command;

/// The same command, after these settings of the shell.
fn limited(limits: &str, command: Command) -> Command {
    let mut shell = Command::new("sh");
    shell
        .arg("-c")
        .arg(format!(r#"{limits}; exec "$@""#))
        .arg("sh")
        .arg(command.get_program())
        .args(command.get_args());
    shell
        .envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .current_dir(command.get_current_dir().unwrap());
    shell
}

#[test]
fn a_dump_that_is_cut_or_garbled_never_passes_as_safe_code() {
    let folder = Folder::with(&[("a.rs", OVERFLOWS)]);
    let damages = [
        ("mir", r#"rm "$f"; kill -9 $$"#),
        ("mir", r#": > "$f""#),
        ("mir", r#"sed -i '/bb1: {/,$d' "$f""#),
        ("mir", r#"sed -i '/bb0: {/,/^    }/d' "$f""#),
        ("mir", r#"sed -i 's/assert(/insist(/' "$f""#),
        ("mir", r#"mv "$f" "$f.renamed""#),
        ("hir", r#"sed -i '/::fail) => /,$d' "$f""#),
        ("hir", r#"truncate -s -200 "$f"; kill -9 $$"#),
        ("hir", r#"truncate -s -200 "$f""#),
        ("hir", r#"sed -i 's/BodyId/Body/' "$f""#),
        ("hir", r#"sed -i 's/kind: Fn/kind: Function/' "$f""#),
        ("hir", r#"sed -i 's/item_ids/members/; s/ItemId/Member/' "$f""#),
        ("hir", r#"sed -i 's/vis_span: .*/vis_span: elsewhere,/' "$f""#),
    ];
    for (dump, damage) in damages {
        let find = r#"for arg; do case "$arg" in -Zdump-mir-dir=*) mir="${arg#*=}";; */hir) hir="$arg";; esac; done"#;
        let script = format!(
            r#"rustc "$@" || exit; {find}; [ -z "${dump}" ] || for f in $(find "${dump}" -type f); do {damage}; done"#
        );
        let output =
            run(folder.aplomb(&["check", "a.rs", "--engines=dataflow"]).env("RUSTC", folder.script("rustc", &script)));
        let said = text(&[output.stdout, output.stderr].concat());
        assert!(matches!(output.status.code(), Some(2 | 3)) && !said.contains("panicked"), "{damage}:\n{said}");
    }
}

#[test]
fn an_untested_compiler_is_named() {
    let folder = Folder::with(&[("a.rs", OVERFLOWS)]);
    let rustc =
        folder.script("rustc", r#"if [ "$1" = -V ]; then echo 'rustc 1.200.0 (abc)'; else exec rustc "$@"; fi"#);
    let report = support::report(folder.aplomb(&["check", "a.rs", "--engines=dataflow"]).env("RUSTC", rustc));
    assert!(report["warnings"][0].as_str().unwrap().starts_with("rustc 1.200.0 is untested"), "{report:#}");
}

#[test]
fn a_disk_that_takes_nothing_gives_an_error_and_damages_no_file() {
    let folder = Folder::with(&[
        ("a.imp", "{ let x = _ in assert(x = 1) }"),
        ("b.imp", "{ () }"),
        ("a.rs", OVERFLOWS),
        ("file", ""),
    ]);
    let update = |file| ["check", file, "--engines=dataflow", "--baseline=kept/baseline.json", "--update-baseline"];
    std::fs::create_dir(folder.path("kept")).unwrap();
    folder.expect(&update("a.imp"), 0, "1 in the baseline");
    let before = folder.read("kept/baseline.json");
    let fails = |mut command: Command, words: &str| {
        let output = run(&mut command);
        assert!(output.status.code() == Some(2) && text(&output.stderr).contains(words), "{}", text(&output.stderr));
    };
    fails(limited("trap '' XFSZ; ulimit -f 0", folder.aplomb(&update("b.imp"))), "cannot write kept/baseline.json");
    assert_eq!(
        (folder.read("kept/baseline.json"), std::fs::read_dir(folder.path("kept")).unwrap().count()),
        (before, 1)
    );

    fails(limited("trap '' XFSZ; ulimit -f 1", folder.aplomb(&["check", "a.rs"])), "error");
    fails(limited("exec > /dev/full", folder.aplomb(&["check", "b.imp"])), "cannot write to standard output");
    fails(limited("export TMPDIR=file", folder.aplomb(&["check", "a.rs"])), "cannot create a scratch folder");
    fails(folder.aplomb(&["check", "a.rs", "--write-tests=file/tests"]), "cannot create file/tests");
}

#[test]
fn input_beyond_a_limit_is_refused_by_name_within_little_time_and_memory() {
    let doubling: String = (0..45).map(|n| format!("pub struct A{}(A{n}, A{n});", n + 1)).collect();
    let files = [
        (
            "deep.imp",
            format!("{{ let x = {}1{} in () }}", "(".repeat(300_000), ")".repeat(300_000)),
            2,
            "nested more than 5000 deep",
        ),
        ("long.imp", format!("{{ {} () }}", "let x = 1 in ".repeat(300_000)), 2, "nested more than 5000 deep"),
        (
            "deep.rs",
            format!("#![recursion_limit = \"999\"] pub fn f(x: {}u8) -> u8 {{ 1 }}", "&".repeat(250)),
            3,
            "nests too deeply",
        ),
        (
            "wide.rs",
            format!(
                "pub struct A0(u8); {doubling} pub fn f(x: &[A45]) -> Option<&A45> {{ (x.len() > 1).then(|| &x[1]) }}"
            ),
            0,
            "proved",
        ),
    ];
    let folder = Folder::with(&Vec::from_iter(files.iter().map(|(name, source, ..)| (*name, &**source))));
    for (name, _, status, words) in &files {
        let output = run(&mut limited(
            "ulimit -t 60; ulimit -v 6000000",
            folder.aplomb(&["check", name, "--engines=dataflow", "--jobs=1"]),
        ));
        let said = text(&[output.stdout, output.stderr].concat());
        assert!(
            output.status.code() == Some(*status) && said.contains(words),
            "{name}: {}",
            &said[..said.len().min(600)]
        );
    }
}
