use crate::support::{run, text};
use crate::{Folder, finding, refutations};
use serde_json::json;

const TWO_CHOICES: &str =
    "/* née */ less(a, b) a - b\n{\n\t/* é */ let x = _ in assert(less(x, (_ : ~ = 2)) != 1232)\n} // no newline";

#[test]
fn a_refutation_lists_its_choices_and_run_repeats_them() {
    let folder = Folder::with(&[("a.imp", TWO_CHOICES)]);
    let report = folder.check(&["a.imp"]);
    let counterexample = &finding(&report)["counterexample"];
    assert_eq!(counterexample["inputs"], json!(["choice 1 = 1234", "choice 2 = 2"]));
    assert!(counterexample["program"].is_null());
    for (choices, code) in [(&["1234", "2"][..], 1), (&["7", "2"], 0), (&["7"], 3)] {
        assert_eq!(run(folder.aplomb(&["run", "a.imp", "--"]).args(choices)).status.code(), Some(code), "{choices:?}");
    }
}

#[test]
fn positions_survive_byte_order_marks_line_endings_tabs_and_accents() {
    let saved = format!("\u{feff}{}", TWO_CHOICES.replace('\n', "\r\n"));
    let folder = Folder::with(&[("clean.imp", TWO_CHOICES), ("my code/día 1.imp", &saved)]);
    assert_eq!(refutations(&folder.check(&["clean.imp"])), ["clean.imp:3:23 interpreter"]);
    assert_eq!(refutations(&folder.check(&["my code/día 1.imp"])), ["día 1.imp:3:23 interpreter"]);
}

#[test]
fn a_function_may_be_the_entry() {
    let folder = Folder::with(&[("a.imp", "half(n) assert((n % 2) = 0)\n{ half(4) }")]);
    assert_eq!(folder.check(&["a.imp"])["verdict"], "proved");
    assert_eq!(refutations(&folder.check(&["a.imp", "--entry=half"])), ["a.imp:1:9 interpreter"]);
}

#[test]
fn syntax_and_type_errors_are_underlined() {
    let nested = format!("{{ {}1{} }}", "(".repeat(100_000), ")".repeat(100_000));
    for (source, position, cause) in [
        ("", "1:1", "found the end of the file"),
        ("{ let x = 1 in }", "1:16", "expected a value"),
        ("{ 1 + 2 + 3 }", "1:9", "needs parentheses"),
        ("{ let x = 1 in x-1 }", "1:17", "subtraction needs a space"),
        ("{ 0 } /* open", "1:7", "never closed"),
        ("{ é }", "1:3", "cannot stand here"),
        ("{ 4611686018427387904 }", "1:3", "does not fit 63 bits"),
        ("{ 4 / 2 }", "1:5", "no operator `/`"),
        ("{ { let x = 1 in x; x } }", "1:21", "no variable `x`"),
        ("{ f(1) }", "1:3", "no function `f`"),
        ("f(a) a\n{ f(1, 2) }", "2:3", "takes 1 argument, not 2"),
        ("f(a) a\nf(b) b\n{ 0 }", "2:1", "already a function"),
        ("f(a, a) a\n{ 0 }", "1:6", "already a parameter"),
        ("{ return 1 }", "1:3", "cannot return"),
        ("{ let p = mkref 1 in p + 1 }", "1:22", "expected `int`, found `ref int`"),
        ("{ let (a, b) = (1, 2, 3) in a }", "1:16", "found `(int, int, int)`"),
        ("f(a) f((a, a))\n{ 0 }", "1:8", "would contain itself"),
        ("{ let p = mkref 1 in alias(p.0 = p) }", "1:28", "no component 0"),
        (&nested, "1:", "nest"),
    ] {
        let output = run(&mut Folder::with(&[("a.imp", source)]).aplomb(&["check", "a.imp"]));
        let stderr = text(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{stderr}");
        assert!([cause, &format!("a.imp:{position}"), "^"].iter().all(|part| stderr.contains(part)), "{stderr}");
    }
}
