//! Accepting old findings.

use crate::{Folder, OVERFLOWS, SAFE};

/// Written by the first release of each format, about `OLD`. They must excuse those findings for ever.
const FORMAT_1: &str = include_str!("baseline-1.json");
const RELEASED: &str = include_str!("baseline-2.json");
const OLD: &str = "pub fn pick(items: &[u8], at: u8) -> u8 { items[usize::from(at)] }\n\
                   pub fn twice(x: u8) -> u8 { [x].map(|x| x + x)[0] }\n";

#[test]
fn only_new_findings_fail() {
    let folder = Folder::package(OLD, "");
    folder.expect(&["check", "--update-baseline"], 0, "passed: 2 in the baseline");
    assert_eq!(folder.read("aplomb-baseline.json"), RELEASED);

    let reformatted = "\u{feff}// é\r\npub fn twice(x: u8) -> u8 {\r\n\tlet _ = || 0;\r\n\t[x].map(|x| {\r\n\t\tx /* again */\r\n+ x })[0]\r\n}\r\n\
                       pub fn pick(items: &[u8], at: u8) -> u8 {\r\n\titems[usize::from(\r\n\t\tat,\r\n\t)]\r\n}\r\n";
    folder.write("src/lib.rs", reformatted);
    folder.write("aplomb-baseline.json", &format!("\u{feff}{}", RELEASED.replace('\n', "\r\n")));
    folder.expect(&["check"], 0, "passed: 2 in the baseline");
    folder.expect(&["check", "--no-baseline"], 1, "2 refuted");

    let again = OLD.replace(
        "{ items[usize::from(at)] }",
        "{ if at > 5 { items[usize::from(at)] } else { items[usize::from(at)] } }",
    );
    folder.write("src/lib.rs", &again);
    folder.expect(&["check"], 1, "failed: 1 finding, besides 2 in the baseline");

    folder.write("src/lib.rs", SAFE);
    folder.expect(&["check"], 0, "stale; --update-baseline drops them\n  - index in `pick`: items[usize::from(at)]");
    folder.expect(&["check", "--update-baseline"], 0, "proved");
    assert!(folder.read("aplomb-baseline.json").contains("\"findings\": []"));
}

#[test]
fn format_1_excuses_what_it_did_until_it_is_updated() {
    let folder = Folder::package(&format!("{OLD}pub fn caller() -> u8 {{ pick(&[], 0) }}\n"), "");
    folder.write("aplomb-baseline.json", FORMAT_1);
    folder.expect(&["check"], 0, "--update-baseline narrows them");

    // A run of another package's keeps its entries as they are.
    folder.write("other.rs", OVERFLOWS);
    folder.expect(
        &["check", "other.rs", "--baseline=aplomb-baseline.json", "--update-baseline"],
        0,
        "1 in the baseline",
    );
    folder.expect(&["check"], 0, "passed: 2 in the baseline");

    folder.write("aplomb-baseline.json", FORMAT_1);
    folder.write("src/lib.rs", OLD);
    folder.expect(&["check", "--update-baseline"], 0, "passed: 2 in the baseline");
    assert_eq!(folder.read("aplomb-baseline.json"), RELEASED);
}

#[test]
fn an_update_resolves_a_merge_conflict() {
    let folder = Folder::with(&[("ours.rs", OVERFLOWS), ("theirs.rs", OVERFLOWS), ("own.rs", OVERFLOWS)]);
    let check =
        |file, more: &[&'static str]| [&["check", file, "--engines=dataflow", "--baseline=b.json"], more].concat();
    let side = |file| {
        folder.write("b.json", r#"{"format": 2, "findings": []}"#);
        folder.expect(&check(file, &["--update-baseline"]), 0, "1 in the baseline");
        folder.read("b.json").split_once('\n').unwrap().1.to_owned()
    };
    let (ours, theirs) = (side("ours.rs"), side("theirs.rs"));
    folder.write("b.json", &format!("{{\n<<<<<<< HEAD\n{ours}||||||| base\n}}\n=======\r\n{theirs}>>>>>>> topic\n"));
    folder.expect(&check("own.rs", &[]), 2, "merge conflict; --update-baseline resolves it");
    folder.expect(&check("own.rs", &["--update-baseline"]), 0, "1 in the baseline");
    folder.expect(&check("ours.rs", &[]), 0, "1 in the baseline");
    folder.expect(&check("theirs.rs", &[]), 0, "1 in the baseline");
}

#[test]
fn an_accepted_doubt_does_not_excuse_a_panic() {
    let folder = Folder::with(&[("a.rs", OVERFLOWS)]);
    folder.expect(
        &["check", "a.rs", "--engines=dataflow", "--baseline=b.json", "--update-baseline"],
        0,
        "1 in the baseline",
    );
    folder.expect(&["check", "a.rs", "--baseline=b.json"], 1, "found an arithmetic overflow");
}

#[test]
fn a_baseline_that_cannot_be_read_is_named_and_left_alone() {
    let folder = Folder::with(&[("a.rs", OVERFLOWS), ("half.json", &RELEASED[..40]), ("new.json", r#"{"format": 3}"#)]);
    for (file, words) in [("half.json", "is not a baseline, or is damaged"), ("new.json", "use a newer aplomb")] {
        let before = folder.read(file);
        folder.expect(&["check", "a.rs", "--update-baseline", "--baseline", file], 2, words);
        assert_eq!(folder.read(file), before);
    }
    folder.expect(&["check", "a.rs", "--baseline=absent.json"], 2, "cannot read `absent.json`");
    folder.write("good.json", RELEASED);
    folder.expect(
        &["check", "a.rs", "--update-baseline", "--baseline=good.json", "--timeout=0.001"],
        2,
        "left as it was",
    );
}
