//! Compiles many counterexamples in one run of rustc, as modules of a program that runs the one it is told to.

use super::executable::{Executable, Outcome};
use aplomb_rustc::{Error, Native, Supervisor};
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

/// A counterexample's number and its source.
type Program<'a> = (usize, &'a str);

/// An outcome for each program; or none at all, if Rust code that runs here cannot link to the library.
pub fn compile(
    supervisor: &Supervisor,
    build: &Native,
    programs: Vec<Program>,
) -> BTreeMap<usize, Outcome<Executable>> {
    let _stage = tracing::info_span!("compile counterexamples", count = programs.len()).entered();
    let (mut outcomes, mut batches) = (BTreeMap::new(), vec![programs]);
    while let Some(mut batch) = batches.pop() {
        if batch.is_empty() {
            continue;
        }
        match attempt(supervisor, build, &batch) {
            Ok(None) => break,
            Ok(Some(path)) => outcomes.extend(batch.iter().map(|&(number, _)| {
                (number, Ok(Executable { path: path.clone(), argument: Some(number.to_string()) }))
            })),
            // Go on without the programs that the errors name. If they name none, halve the batch to find out.
            Err(Error::Rejected(errors)) => {
                let size = batch.len();
                batch.retain(|&(number, _)| {
                    let file = format!("counterexample_{number}.rs:");
                    let mut lines = errors.lines().filter(|line| line.contains("error"));
                    let Some(line) = lines.find(|line| size == 1 || line.contains(&file)) else { return true };
                    let error = line.split_once(": error").map_or(line.to_owned(), |(_, rest)| format!("error{rest}"));
                    outcomes.insert(number, Err(format!("the program does not compile: {error}")));
                    false
                });
                if batch.len() == size {
                    batches.push(batch.split_off(size / 2));
                }
                batches.push(batch);
            }
            Err(error) => outcomes.extend(
                batch.iter().map(|&(number, _)| (number, Err(format!("the program was not compiled: {error}")))),
            ),
        }
    }
    outcomes
}

fn attempt(supervisor: &Supervisor, build: &Native, batch: &[Program]) -> Result<Option<PathBuf>, Error> {
    let folder = supervisor.scratch_folder("replay")?;
    let write = |name: &str, text: String| {
        fs::write(folder.join(name), text).map_err(|cause| Error::Io { action: format!("write `{name}`"), cause })
    };
    let executable = folder.join("counterexample").with_extension(std::env::consts::EXE_EXTENSION);
    let Some(command) = build.compile_client(&folder.join("main.rs"), &executable) else { return Ok(None) };

    let (mut modules, mut arms) = (String::new(), String::new());
    for (number, source) in batch {
        write(
            &format!("counterexample_{number}.rs"),
            format!("{source}\npub fn replay_main() {{ let _ = main(); }}\n"),
        )?;
        modules += &format!("mod counterexample_{number};\n");
        arms += &format!("Some(\"{number}\") => counterexample_{number}::replay_main(),\n");
    }
    write(
        "main.rs",
        format!("{modules}fn main() {{ match std::env::args().nth(1).as_deref() {{\n{arms}_ => {{}} }} }}"),
    )?;
    let output = supervisor.run(command)?;
    if output.status.success() {
        return Ok(Some(executable));
    }
    // The last line gives even a compiler that died in silence something to be blamed with.
    Err(Error::Rejected(format!("{}\nerror: rustc {}", String::from_utf8_lossy(&output.stderr), output.status)))
}
