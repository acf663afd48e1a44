//! Runs a package's tests to see which probes they reach, and writes the copy in which those probes are checks.

use super::package::Package;
use super::reach::{Probe, Reach, Visits, Way};
use super::recording::{Build, Program};
use super::source::Source;
use super::{output, write};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// What a test has reached by then still counts.
const TEST_LIMIT: Duration = Duration::from_secs(5);
/// A probe divides by this static. Nothing can be known of its value, and reading it takes no call, branch or `unsafe`
/// block, which might change what aplomb inlines, takes for a root or infers.
const DIVISOR: &str = "\nunsafe extern \"C\" {\n    safe static APLOMB_PROBE: u32;\n}\n";
const BEFORE_CHECK: &str = "let _ = ";

/// The recording copy goes into `scratch`, and the copy for aplomb into `checked`.
pub fn record(package: &Package, scratch: &Path, checked: &Path, target_folder: &Path) -> Result<Reach, String> {
    let mut build = Build::new(package, scratch, target_folder)?;
    let programs = build.compile()?;
    let mut reach = Reach { probes: Vec::new(), ran: 0, left_out: std::mem::take(&mut build.left_out) };

    let (log, mut visits) = (scratch.join("probes.log"), BTreeMap::<usize, Visits>::new());
    for Program { name: program, path } in programs {
        let command = || {
            let mut command = Command::new(&path);
            command.current_dir(scratch).env("CARGO_MANIFEST_DIR", scratch).env("RUST_BACKTRACE", "0");
            command
        };
        // Each test has a process of its own, so that one's panic or `unsafe` block does not discount the others.
        for test in output(command().arg("--list"))?.lines().filter_map(|it| it.strip_suffix(": test")) {
            let example = test.strip_suffix("::example").and_then(|module| build.examples.get(module));
            let name = example.cloned().unwrap_or(format!("{program}::{test}"));
            write(&log, "")?;
            let is_in_time = run_briefly(command().args(["--exact", test]).env("APLOMB_PROBE_LOG", &log));
            if !is_in_time.map_err(|error| format!("cannot run {name}: {error}"))? {
                reach.left_out.push(format!("the rest of {name} takes too long"));
            }
            reach.ran += 1;
            let lines = std::fs::read_to_string(&log).map_err(|error| format!("cannot read the log: {error}"))?;
            for line in lines.lines() {
                let (probe, way) = read_visit(line).ok_or_else(|| format!("{name} logged `{line}`"))?;
                visits.entry(probe).or_default().entry(way).or_insert(name.clone());
            }
        }
    }
    reach.probes = write_checks(package, &build.library, visits, checked)?;
    Ok(reach)
}

fn read_visit(line: &str) -> Option<(usize, Way)> {
    let (probe, way) = line.split_once(' ')?;
    Some((probe.parse().ok()?, Way::named(way)?))
}

/// Whether it ended in time. A test that fails has reached its probes all the same.
fn run_briefly(command: &mut Command) -> std::io::Result<bool> {
    let start = Instant::now();
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    while child.try_wait()?.is_none() {
        if start.elapsed() > TEST_LIMIT {
            child.kill()?;
            child.wait()?;
            return Ok(false);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(true)
}

fn write_checks(
    package: &Package,
    library: &[Source],
    mut visits: BTreeMap<usize, Visits>,
    checked: &Path,
) -> Result<Vec<Probe>, String> {
    package.copy_to(checked)?;
    write(&checked.join("Cargo.toml"), &package.manifest(&[], &BTreeSet::new()))?;
    let mut probes = Vec::new();
    for source in library {
        let mut edited = source.edit(|_, block| {
            format!("{BEFORE_CHECK}1u32 / {}::APLOMB_PROBE;", if block.is_in_macro { "$crate" } else { "crate" })
        });
        if source.path == package.library.path {
            edited.text += DIVISOR;
        }
        write(&checked.join(&source.path), &edited.text)?;
        for (number, statement) in &edited.statements {
            let (line, column) = edited.position(statement.start + BEFORE_CHECK.len());
            let (file, item) = (source.path.to_string_lossy().into_owned(), source.blocks[number].item.clone());
            probes.push(Probe { file, line, column, item, visits: visits.remove(number).unwrap_or_default() });
        }
    }
    Ok(probes)
}
