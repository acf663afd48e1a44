//! Counterexamples as integration tests.

use super::Report;
use crate::session::Failure;
use crate::{create_folder, progress};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

const NAME_LIMIT: usize = 60;

/// A finding always gets the same name, so a second run adds only the new ones.
pub fn write_tests(report: &Report, folder: &Path) -> Result<(), Failure> {
    let mut seen = BTreeMap::new();
    for (check, run) in report.checks.iter().filter_map(|check| Some((check, check.counterexample.as_ref()?))) {
        let place = &check.place;
        let Some(program) = &run.program else {
            progress::announce(
                "Skipping",
                &format!("{}:{}, which no program outside the package reaches", place.path, place.line),
            );
            continue;
        };
        let words = place.function.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let function: String = Vec::from_iter(words).join("_").to_lowercase().chars().take(NAME_LIMIT).collect();
        let occurrence = seen.entry(&check.fingerprint).and_modify(|count| *count += 1).or_insert(0);
        let digest = String::from_iter(check.fingerprint.0.chars().take(6));
        let name = format!("aplomb_{function}_{}_{digest}{occurrence}", place.kind.name());
        let text = format!(
            "// aplomb {}. This test fails until that is fixed.\n#![allow(warnings)]\n\n\
             #[test]\nfn {name}() {{\n    let _ = main();\n}}\n\n{}\n",
            check.title().replace(char::is_control, " "),
            program.trim_end()
        );
        create_folder(folder)?;
        let path = folder.join(name).with_extension("rs");
        match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
            Ok(()) => progress::announce("Wrote", &path.display().to_string()),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                progress::announce("Keeping", &path.display().to_string())
            }
            Err(error) => return Err(Failure::BadInput(format!("cannot write {}: {error}", path.display()))),
        }
    }
    Ok(())
}
