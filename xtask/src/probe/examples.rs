//! Merges a package's doc examples into one test program, since linking each by itself takes far longer.

use super::{list, output, text};
use serde_json::Value;
use std::process::Command;

/// Macros can write thousands that differ only in a type.
const MOST: usize = 400;

pub struct Example {
    /// As rustdoc names it, such as `src/lib.rs - parse (line 9)`.
    pub name: String,
    /// A module with one test.
    pub code: String,
}

/// Those that `cargo test` would run. `cargo` is set to work on the package.
pub fn extract(mut cargo: Command, library: &str) -> Result<Vec<Example>, String> {
    cargo.args(["rustdoc", "--lib", "--", "--cap-lints=allow", "-Zunstable-options", "--output-format=doctest"]);
    // With the crate's name, this unlocks the flag and changes nothing for build scripts or dependencies.
    let said = output(cargo.env("RUSTC_BOOTSTRAP", library))?;
    let all: Value = serde_json::from_str(&said).map_err(|error| format!("cannot read rustdoc's examples: {error}"))?;
    if all["format_version"] != 2 {
        return Err(format!("rustdoc lists examples in format {}, and only 2 is known", all["format_version"]));
    }
    let examples = Vec::from_iter(list(&all["doctests"]).iter().filter(|it| is_run(it)));
    Ok(examples.iter().step_by(examples.len().div_ceil(MOST).max(1)).map(|it| as_module(it)).collect())
}

fn is_run(example: &Value) -> bool {
    let attributes = &example["doctest_attributes"];
    attributes["ignore"] == "None"
        && ["no_run", "compile_fail", "test_harness"].iter().all(|it| attributes[it] == false)
}

fn as_module(example: &Value) -> Example {
    let parts = &example["doctest_code"];
    // Only a crate's root may have this attribute on an `extern crate`.
    let imports = text(&parts["crate_level"]).replace("#[macro_use]", "");
    let (before, code, after) = (&parts["wrapper"]["before"], &parts["code"], &parts["wrapper"]["after"]);
    let main = [before, code, after].map(text).join("\n");
    Example {
        name: text(&example["name"]).to_owned(),
        code: format!("{imports}\n{main}\n#[test]\nfn example() {{\n    let _ = main();\n}}\n"),
    }
}

/// The root of the program, given the names of the examples' modules.
pub fn root<'a>(library: &str, modules: impl Iterator<Item = &'a String>) -> String {
    let modules = String::from_iter(modules.map(|it| format!("mod {it};\n")));
    format!("#[macro_use]\nextern crate {library};\n{modules}")
}
