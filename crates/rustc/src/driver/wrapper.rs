//! What our binary does when Cargo calls it in place of rustc: it notes the call, then makes it.
//!
//! The note lies beside the crate's `.rmeta` file, so it is there whenever Cargo finds that file fresh. It holds only
//! the environment that Cargo added: whatever the user's shell exports never reaches the disk.

use super::{Error, Invocation, hash};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

/// Holds a digest of each variable that Cargo inherits. Its presence makes our binary the wrapper.
const INHERITED: &str = "APLOMB_WRAPPER_INHERITED";
const USERS_WRAPPER: &str = "APLOMB_WRAPPER_NEXT";
const RECORD_EXTENSION: &str = "aplomb.json";

/// Makes `cargo` call rustc through this binary.
pub(super) fn install(cargo: &mut Command) -> Result<(), Error> {
    let inherited: Vec<_> = env::vars_os().map(|variable| digest(&variable)).collect();
    cargo.env("RUSTC_WRAPPER", env::current_exe().map_err(Error::io("find aplomb's own binary"))?);
    cargo.env("RUSTC_WORKSPACE_WRAPPER", "").env(INHERITED, inherited.join(","));
    cargo.env(USERS_WRAPPER, users_wrapper("RUSTC_WRAPPER").unwrap_or_default());
    Ok(())
}

/// The call that made `metadata_file`.
pub(super) fn recorded(metadata_file: &Path) -> Result<Invocation, Error> {
    let path = metadata_file.with_extension(RECORD_EXTENSION);
    let record = fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    let record = record.map_err(Error::io(format!("read `{}` (remove `target/aplomb`)", path.display())))?;
    Ok(Invocation { wrapper: users_wrapper("RUSTC_WRAPPER"), ..record })
}

/// Stands in for rustc if that is why this process was started. Every binary that uses the driver calls it first.
pub fn act_as_rustc_wrapper() -> Option<ExitCode> {
    let inherited = env::var(INHERITED).ok()?;
    Some(wrap(&inherited).unwrap_or_else(|error| {
        eprintln!("error: aplomb cannot call rustc: {error}");
        ExitCode::FAILURE
    }))
}

fn wrap(inherited: &str) -> io::Result<ExitCode> {
    let words: Result<Vec<_>, _> = env::args_os().skip(1).map(OsString::into_string).collect();
    let words = words.map_err(|word| io::Error::other(format!("`{}` is not valid UTF-8", word.display())))?;
    let (rustc, args) = words.split_first().ok_or_else(|| io::Error::other("no compiler is named"))?;
    let mut call = Invocation {
        wrapper: users_wrapper(USERS_WRAPPER),
        rustc: rustc.into(),
        args: args.to_vec(),
        working_dir: env::current_dir()?,
        env: BTreeMap::new(),
    };
    // Other calls ask for the compiler's version, or are a build script's experiments.
    let compiles_a_crate = call.value_of("--json").is_some();
    if compiles_a_crate {
        // Spans and backtraces must name the real files.
        call.args = without(&call.args, &["--remap-path-prefix", "--remap-path-scope", "--cap-lints"]);
        if let Some(path) = record_path(&call) {
            let args = without(&call.args, &OUTPUT_FLAGS);
            let record = Invocation { args, env: added_by_cargo(inherited), ..call.clone() };
            fs::write(path, serde_json::to_vec(&record)?)?;
        }
        call.args.extend(["--cap-lints=allow", "-Cforce-unwind-tables=yes"].map(String::from));
    }
    let status = call.wrapped_compiler().args(&call.args).status()?;
    Ok(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

const OUTPUT_FLAGS: [&str; 6] = ["--emit", "--out-dir", "--error-format", "--json", "--color", "--diagnostic-width"];

/// `None` unless the call only checks its crate.
fn record_path(call: &Invocation) -> Option<PathBuf> {
    call.value_of("--emit").filter(|outputs| !outputs.contains("link"))?;
    let suffix = call.args.iter().find_map(|arg| arg.strip_prefix("extra-filename=")).unwrap_or_default();
    let name = format!("lib{}{suffix}.{RECORD_EXTENSION}", call.value_of("--crate-name")?);
    Some(Path::new(call.value_of("--out-dir")?).join(name))
}

/// Drops these flags with their values, whether written `--flag=value` or `--flag value`.
fn without(args: &[String], flags: &[&str]) -> Vec<String> {
    let (mut kept, mut args) = (Vec::new(), args.iter());
    while let Some(arg) = args.next() {
        if flags.contains(&arg.as_str()) {
            args.next();
        } else if !arg.split_once('=').is_some_and(|(flag, _)| flags.contains(&flag)) {
            kept.push(arg.clone());
        }
    }
    kept
}

fn added_by_cargo(inherited: &str) -> BTreeMap<String, String> {
    // Under `cargo run`, these can be inherited with the very values that Cargo sets again.
    const ALWAYS: [&str; 4] = ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR", "RUSTUP_TOOLCHAIN"];
    // These mean nothing once Cargo has ended.
    const NEVER: [&str; 3] = ["CARGO_MAKEFLAGS", "APLOMB_WRAPPER_", "RUSTC_WRAPPER"];
    let variables = env::vars_os().filter_map(|variable| {
        let is_new = !inherited.contains(&digest(&variable));
        let (name, value) = (variable.0.into_string().ok()?, variable.1.into_string().ok()?);
        let is_among = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        ((is_new || is_among(&ALWAYS)) && !is_among(&NEVER)).then_some((name, value))
    });
    variables.collect()
}

fn digest(variable: &(OsString, OsString)) -> String {
    format!("{:016x}", hash(variable))
}

fn users_wrapper(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|program| !program.is_empty()).map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_are_dropped_in_both_spellings() {
        let args = ["--emit=metadata", "src/lib.rs", "--out-dir", "out", "--cfg", "feature=\"a\"", "--emitter"];
        let kept = without(&args.map(String::from), &OUTPUT_FLAGS);
        assert_eq!(kept, ["src/lib.rs", "--cfg", "feature=\"a\"", "--emitter"]);
    }
}
