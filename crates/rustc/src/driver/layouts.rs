//! Asks the package's compiler how it lays a type out for the package's platform.

use super::{Driver, Error, Invocation, Package, hash};
use aplomb_ir::generic::{Measurement, StandaloneType};
use std::fs;

/// The ways to get at `std`. A bare-metal platform has only the second, and so only the types of `core`.
const PRELUDES: [&str; 2] = ["", "#![no_std] extern crate core as std;"];
/// How `-Zprint-type-sizes` starts the line about the type in question.
const ANSWER: &str = "print-type-size type: `Asked<";

impl Driver<'_> {
    /// `None` if the compiler does not say.
    pub fn measure(self, package: &Package, ty: &StandaloneType) -> Option<Measurement> {
        let _stage = tracing::info_span!("measure").entered();
        let user = &package.crates[0].invocation;
        // With it a type's layout depends on its name.
        if user.args.iter().any(|arg| arg.replace('_', "-").contains("randomize-layout")) {
            return None;
        }
        let version = self.ask(user, &["-vV"]).ok()?;
        let key = format!("{:016x}", hash((version, platform_flags(user), ty)));
        let kept = package.target_dir().map(|folder| folder.join("layouts").join(&key));
        if let Some(answer) = kept.as_ref().and_then(|file| parse(&fs::read_to_string(file).ok()?)) {
            return Some(answer);
        }
        let printed = PRELUDES.iter().find_map(|prelude| self.print_layout(user, prelude, ty).ok())?;
        let line = printed.lines().find(|line| line.starts_with(ANSWER))?;
        if let Some(file) = kept
            && let Err(error) = fs::create_dir_all(file.with_file_name("")).and_then(|()| fs::write(&file, line))
        {
            tracing::warn!(%error, "cannot keep a type's size");
        }
        parse(line)
    }

    fn print_layout(self, user: &Invocation, prelude: &str, ty: &StandaloneType) -> Result<String, Error> {
        let folder = self.supervisor.scratch_folder("layout")?;
        let (file, StandaloneType { definitions, name }) = (folder.join("asked.rs"), ty);
        let source = format!(
            "{prelude}\n{definitions}\npub struct Asked<T>(T);\nconst _: usize = std::mem::size_of::<Asked<{name}>>();"
        );
        fs::write(&file, source).map_err(Error::io("write to a scratch folder"))?;
        let mut command = user.compiler();
        command.env("RUSTC_BOOTSTRAP", "1").args(platform_flags(user)).arg(&file).arg("--out-dir").arg(&folder);
        command.args([
            "--edition=2021",
            "--crate-type=lib",
            "--emit=metadata",
            "--cap-lints=allow",
            "-Zprint-type-sizes",
        ]);
        let output = super::succeeded(self.supervisor.run(command)?);
        let output = output.inspect_err(|error| tracing::debug!(%error, "rustc does not measure `{name}`"))?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

fn platform_flags(user: &Invocation) -> Vec<String> {
    let flag = |name| super::wrapper::value_of(&user.args, name).map(|value| format!("{name}={value}"));
    ["--target", "--sysroot"].into_iter().filter_map(flag).collect()
}

/// Reads ``print-type-size type: `Asked<T0<u8>>`: 16 bytes, alignment: 8 bytes``.
fn parse(line: &str) -> Option<Measurement> {
    let (_, numbers) = line.strip_prefix(ANSWER)?.rsplit_once("`: ")?;
    let (size, alignment) = numbers.strip_suffix(" bytes")?.split_once(" bytes, alignment: ")?;
    Some(Measurement { size: size.parse().ok()?, alignment: alignment.parse().ok()? })
}
