//! Times aplomb against a cold `cargo check` of the same code, in one run. It reads `/proc`, so it needs Linux.

use crate::{Outcome, cargo, root, run};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const CRATES: &str = "adler2@2.0.1 base64@0.22.1 bitreader@0.3.11 cobs@0.2.3 csv-core@0.1.12 hex@0.4.3 httpdate@1.0.3 \
                      humantime@2.2.0 ipnet@2.11.0 leb128@0.2.5 semver@1.0.26 strsim@0.11.1";
const SAMPLING: Duration = Duration::from_millis(10);

struct Measure {
    seconds: f64,
    megabytes: u64,
    last_line: String,
}

/// Each argument is a crate as `NAME@VERSION`, a number of functions to generate, or a flag for `aplomb check`.
pub fn bench(args: Vec<String>) -> Outcome {
    let (flags, mut subjects): (Vec<String>, Vec<String>) = args.into_iter().partition(|arg| arg.starts_with('-'));
    if subjects.is_empty() {
        subjects = CRATES.split_whitespace().map(String::from).collect();
    }
    run(cargo().args(["build", "--release", "--locked", "--bin=aplomb"]))?;
    let aplomb = || Command::new(root().join("target/release/aplomb"));
    run(aplomb().arg("setup"))?;
    run(aplomb().arg("check").arg(root().join("examples/hex.rs")).stdout(Stdio::null()))?;
    let mut ratios = Vec::new();
    for subject in &subjects {
        let (folder, name) = project(subject).map_err(|error| format!("cannot write a package: {error}"))?;
        run(cargo().current_dir(&folder).args(["fetch", "--quiet"]))?;
        let baseline =
            measure(cargo().current_dir(&folder).args(["check", "--quiet", "--target-dir=baseline", "-p", name]))?;
        let ours = measure(aplomb().current_dir(&folder).args(["check", "--timeout=60", "-p", name]).args(&flags))?;
        let ratio = ours.seconds / baseline.seconds;
        println!("{subject:22} {:6.1} s {ratio:6.1} times {:5} MB  {}", ours.seconds, ours.megabytes, ours.last_line);
        ratios.push(ratio);
    }
    ratios.sort_by(f64::total_cmp);
    println!("median: {:.1} times cargo check", ratios[ratios.len() / 2].midpoint(ratios[(ratios.len() - 1) / 2]));
    Ok(())
}

/// A new package, and the name of the one to check.
fn project(subject: &str) -> std::io::Result<(PathBuf, &str)> {
    let folder = root().join("target/bench");
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(folder.join("src"))?;
    let (name, dependency) = subject
        .split_once('@')
        .map_or(("probe", String::new()), |(name, version)| (name, format!("{name} = '={version}'")));
    let function = |number| {
        format!(
            "pub fn f{number}(items: &[u8]) -> u64 {{ let (mut i, mut last) = (0, {number}); while i < items.len() {{ last = u64::from(items[i]) + {number}; i += 1 }} last }}\n"
        )
    };
    fs::write(folder.join("src/lib.rs"), String::from_iter((0..subject.parse().unwrap_or(0)).map(function)))?;
    let manifest = format!("[package]\nname = 'probe'\nedition = '2021'\n[workspace]\n[dependencies]\n{dependency}\n");
    fs::write(folder.join("Cargo.toml"), manifest).map(|()| (folder, name))
}

fn measure(command: &mut Command) -> Result<Measure, String> {
    let (start, mut pages) = (Instant::now(), 0);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(|error| error.to_string())?;
    let process = Path::new("/proc").join(child.id().to_string());
    let waiting = std::thread::spawn(move || child.wait_with_output().map(|output| (output, start.elapsed())));
    while !waiting.is_finished() {
        pages = pages.max(resident_pages(&process));
        std::thread::sleep(SAMPLING);
    }
    let (output, elapsed) = waiting.join().expect("waiting does not panic").map_err(|error| error.to_string())?;
    let said = String::from_utf8_lossy(if output.stdout.is_empty() { &output.stderr } else { &output.stdout });
    Ok(Measure {
        seconds: elapsed.as_secs_f64(),
        megabytes: pages / 256,
        last_line: said.lines().last().unwrap_or_default().to_owned(),
    })
}

/// Of a process and all its descendants, in pages of 4 KiB.
fn resident_pages(process: &Path) -> u64 {
    let read = |path: PathBuf| fs::read_to_string(path).unwrap_or_default();
    let own = read(process.join("statm")).split(' ').nth(1).and_then(|pages| pages.parse().ok()).unwrap_or(0);
    let children: String = fs::read_dir(process.join("task"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|task| read(task.path().join("children")))
        .collect();
    own + children.split_whitespace().map(|child| resident_pages(&process.with_file_name(child))).sum::<u64>()
}
