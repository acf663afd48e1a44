//! SARIF, HTML, Cargo's messages, tests from counterexamples, `explain` and completions.

use crate::Folder;
use crate::support::{self, succeed, text};
use cargo_metadata::Message;
use serde_json::{Value, json};
use std::process::Command;

const SOURCE: &str = "\u{feff}// </div><script>document.title = 'ran'</script> &lt;\r\n\
    fn inner(x: u8) {\r\n\t/* é */ assert!(x != 7, \"<img src=x> [a](b) {{0}}\");\r\n}\r\n\
    pub fn outer(x: u8) { inner(x / 2) }\r\n\
    pub fn doubt() -> usize { std::env::args().len() - 1 }\r\n";

fn printed(folder: &Folder, format: &str) -> String {
    let output = support::run(&mut folder.aplomb(&["check", "--format", format]));
    assert_eq!(output.status.code(), Some(1), "{}", text(&output.stderr));
    text(&output.stdout)
}

fn package() -> Folder {
    let folder = Folder::package("", "[lib]\npath = 'src/my lïb.rs'");
    folder.write("src/my lïb.rs", SOURCE);
    folder
}

#[test]
fn sarif_has_the_place_the_calls_and_a_stable_fingerprint() {
    let folder = package();
    let result = || serde_json::from_str::<Value>(&printed(&folder, "sarif")).unwrap()["runs"][0]["results"][0].take();
    let first = result();
    let place = &first["locations"][0]["physicalLocation"];
    assert_eq!((&first["ruleId"], &first["level"]), (&json!("assert"), &json!("error")));
    assert_eq!(place["artifactLocation"]["uri"], "src/my%20l%C3%AFb.rs");
    assert_eq!((&place["region"]["startLine"], &place["region"]["startColumn"]), (&json!(3), &json!(10)));
    assert!(first["message"]["text"].as_str().unwrap().contains(r"<img src=x> \[a\](b) {{0}}"), "{first:#}");
    let flow = first["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(flow.iter().map(|it| &it["location"]["physicalLocation"]["region"]["startLine"])),
        [5, 3]
    );

    folder.write("src/my lïb.rs", &SOURCE.replace("fn inner", "\n\nfn inner"));
    assert_eq!(result()["partialFingerprints"], first["partialFingerprints"]);
}

#[test]
fn editors_can_read_the_cargo_format() {
    let messages: Vec<Message> = Message::parse_stream(printed(&package(), "cargo").as_bytes()).flatten().collect();
    let [Message::CompilerMessage(first), .., Message::BuildFinished(end)] = &messages[..] else {
        panic!("{messages:?}")
    };
    let span = &first.message.spans[0];
    assert!(!end.success && first.package_id.repr.contains("1.2.3") && span.file_name.ends_with("my lïb.rs"));
    assert!(SOURCE['\u{feff}'.len_utf8()..][span.byte_start as usize..].starts_with("assert!"));
    assert!(first.message.rendered.as_ref().unwrap().starts_with("error[assert]: found a failed assertion in `inner`"));
}

/// Clicks a filter, and writes what a reader sees into the title.
const READER: &str = "<script>
    const shown = () => [...document.querySelectorAll('article.refuted, article.unknown')].filter(it => it.checkVisibility()).length > 1;
    const before = shown();
    document.getElementById('unknown').click();
    const line = document.getElementById('f0-1').textContent === `// </div><` + `script>document.title = 'ran'<` + `/script> &lt;`;
    document.title = [before, shown(), line, document.images.length, document.scripts.length, document.querySelector('.mark.refuted').textContent.slice(0, 7)];
    </script>";

#[test]
fn in_a_browser_the_page_keeps_text_as_text_and_its_filters_work() {
    let folder = package();
    // The page forbids scripts, the reader's too.
    folder.write("page.html", &(printed(&folder, "html").replace("Content-Security-Policy", "") + READER));
    let mut browser = Command::new(std::env::var_os("APLOMB_CHROMIUM").unwrap_or("chromium".into()));
    browser.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    browser.args(["--disable-component-update", "--disable-sync", "--dump-dom"]);
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&folder.path("").metadata().unwrap()) == 0 {
        browser.arg("--no-sandbox");
    }
    let dom = succeed(
        browser.arg(format!("--user-data-dir={}", folder.path("profile").display())).arg(folder.path("page.html")),
    );
    let dom = dom.unwrap();
    assert!(dom.contains("<title>true,false,true,0,1,assert!</title>"), "{}", &dom[..200]);
}

#[test]
fn a_counterexample_becomes_a_failing_test_and_overwrites_nothing() {
    let folder = Folder::package(crate::OVERFLOWS, "");
    folder.expect(&["check", "--write-tests=tests"], 1, "Wrote tests/aplomb_fail_overflow_");
    let mut cargo = Command::new(env!("CARGO"));
    let said =
        succeed(cargo.current_dir(folder.path("")).args(["test", "--tests", "--target-dir=target"])).unwrap_err();
    assert!(said.contains("attempt to add with overflow") && said.contains("1 failed"), "{said}");

    let test = std::fs::read_dir(folder.path("tests")).unwrap().next().unwrap().unwrap().path();
    std::fs::write(&test, "// Mine.").unwrap();
    folder.expect(&["check", "--write-tests=tests"], 1, "Keeping");
    assert_eq!(std::fs::read_to_string(test).unwrap(), "// Mine.");
}

#[test]
fn each_name_in_a_report_is_explained() {
    let folder = Folder::with(&[]);
    let (_, list) = folder.outcome(&["explain"]);
    let names: Vec<&str> = list.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(names.contains(&"overflow") && names.contains(&"no-model"));
    names.iter().for_each(|name| folder.expect(&["explain", name], 0, &format!("{name}: ")));
    folder.expect(&["explain", "no_modle"], 2, "the nearest is `no-model`");
    folder.expect(&["completions", "bash"], 0, "--update-baseline");
    folder.expect(&["check", "--help"], 0, "Examples:");
}
