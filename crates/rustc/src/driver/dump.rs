//! Has rustc print a crate's bodies, and beside that its declarations.

use super::declarations::Subject;
use super::{Driver, Error, Invocation, side_by_side, succeeded};
use crate::mir::{self, strings};
use crate::unit::{Packed, Unit, read_bodies};
use crate::{CrateDump, Role, Upstream};
use aplomb_ir::Overflow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

/// The stage of MIR that the readers expect.
const PASS: &str = "built";
const VERBOSE: &[&str] = &["-Zverbose-internals"];

impl Driver<'_> {
    pub(super) fn dump(self, name: &str, invocation: &Invocation, upstream: &Upstream) -> Result<Unit, Error> {
        let _stage = tracing::info_span!("dump", name).entered();
        let folder = self.supervisor.scratch_folder("dump")?;
        let subject = Subject { name, invocation, upstream, folder: &folder };
        let (bodies, draft) = side_by_side(|| self.bodies(invocation, &folder), || self.draft_declarations(subject));
        let bodies = bodies?;
        let declarations = self.declarations(subject, draft?, &bodies)?;
        // Thousands of small files take seconds to remove once they have reached the disk, so they go now.
        thread::spawn(move || fs::remove_dir_all(folder));
        let mut unit = Unit { bodies, declarations, reexports: Default::default() };
        unit.reexports = self.reexports(&unit, upstream, invocation)?;
        Ok(unit)
    }

    /// For a crate of our own, which has no dependencies and must compile.
    pub(super) fn dump_ours(self, name: &str, role: Role, invocation: &Invocation) -> Result<CrateDump, Error> {
        let unit = Driver { overflow: Overflow::Check, ..self }.dump(name, invocation, &Upstream::default());
        let unit = unit.map_err(|error| match error {
            Error::Rejected(message) => Error::Dump { name: name.to_owned(), message },
            other => other,
        })?;
        Ok(CrateDump::new(name, role, unit.into(), invocation.working_dir.clone()))
    }

    fn bodies(self, invocation: &Invocation, folder: &Path) -> Result<BTreeMap<String, Packed>, Error> {
        let mir_dir = folder.join("mir");
        fs::create_dir(&mir_dir).map_err(Error::io("create a scratch folder"))?;
        self.dump_bodies(invocation, &mir_dir, VERBOSE)?;
        if self.version(invocation)?.may_hide_strings() {
            self.restore_strings(invocation, &mir_dir)?;
        }
        read_bodies(&mir_dir).map_err(Error::io("read a dump"))
    }

    fn restore_strings(self, invocation: &Invocation, mir_dir: &Path) -> Result<(), Error> {
        let plain_dir = mir_dir.with_file_name("plain");
        self.dump_bodies(invocation, &plain_dir, &[])?;
        let restore = |file: PathBuf| {
            let verbose = fs::read_to_string(&file)?;
            match fs::read_to_string(plain_dir.join(file.file_name().unwrap_or_default())) {
                Ok(plain) if verbose.contains(strings::HIDDEN) => fs::write(file, strings::restore(&verbose, &plain)),
                _ => Ok(()),
            }
        };
        mir::list(mir_dir)
            .and_then(|files| files.into_values().try_for_each(restore))
            .map_err(Error::io("rewrite a dump"))
    }

    /// Printing can fail on code that compiles. The bodies that are then missing count as unread.
    ///
    /// The known cause is a static that names itself inside a closure: rustc prints the closure, tries to show the
    /// static's value, and stops at the cycle. Another run then prints the other bodies.
    fn dump_bodies(self, invocation: &Invocation, mir_dir: &Path, flags: &[&str]) -> Result<(), Error> {
        let compile = || -> Command {
            let mut command = self.command(invocation);
            command.arg("--emit=metadata").arg("--out-dir").arg(mir_dir.with_file_name(""));
            command
        };
        let mut cyclic = BTreeSet::new();
        loop {
            let mut command = compile();
            command.env("RUSTC_BOOTSTRAP", "1").arg(format!("-Zdump-mir-dir={}", mir_dir.display()));
            command.arg(format!("-Zdump-mir={}", filter(invocation.modules, &cyclic)));
            command.args(["-Zmir-include-spans=on", "-Ztrim-diagnostic-paths=no"]).args(flags);
            let output = self.run(command)?;
            if output.status.success() {
                return Ok(());
            }
            // Errors in the user's code come from this run, whose messages have no internals in them.
            if cyclic.is_empty() {
                succeeded(self.run(compile())?)?;
            }
            let (errors, known) = (String::from_utf8_lossy(&output.stderr), cyclic.len());
            let named = errors.split("building MIR for `").skip(1).filter_map(|rest| rest.split_once('`'));
            cyclic.extend(named.map(|(path, _)| path.to_owned()));
            if cyclic.len() == known {
                return Ok(());
            }
        }
    }
}

fn filter(modules: &[&str], cyclic: &BTreeSet<String>) -> String {
    if modules.is_empty() || !cyclic.is_empty() {
        return filter_without(cyclic);
    }
    Vec::from_iter(modules.iter().map(|module| format!("{PASS}&{module}::"))).join("|")
}

/// rustc's filter can only ask for paths that contain some text. So to leave out `paths`, this asks for each path that
/// contains a character, or a pair of them, which none of those does.
fn filter_without(paths: &BTreeSet<String>) -> String {
    if paths.is_empty() {
        return PASS.to_owned();
    }
    let alphabet = || ('a'..='z').chain('A'..='Z').chain('0'..='9').chain(['_']);
    let is_telling = |text: &String| !PASS.contains(text) && !paths.iter().any(|path| path.contains(text));
    let (singles, common): (Vec<_>, Vec<_>) = alphabet().map(String::from).partition(is_telling);
    let pairs = common.iter().flat_map(|first| common.iter().map(move |second| format!("{first}{second}")));
    let texts = singles.into_iter().chain(pairs.filter(is_telling));
    texts.map(|text| format!("{PASS}&{text}")).collect::<Vec<_>>().join("|")
}
