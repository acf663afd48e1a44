//! What Cargo calls in place of rustc: it notes the call, then makes it. It uses only `std`, so that it can also be
//! compiled by itself.
//!
//! The note lies beside the crate's `.rmeta` file, so it is there whenever Cargo finds that file fresh. It holds only
//! the environment that Cargo added: whatever the user's shell exports never reaches the disk.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs, io};

/// Holds a digest of each variable that Cargo inherits. Its presence makes our binary the wrapper.
pub const INHERITED: &str = "APLOMB_WRAPPER_INHERITED";
pub const USERS_WRAPPER: &str = "APLOMB_WRAPPER_NEXT";
/// What Cargo puts between us and rustc for the members of the workspace. It names this program, and is passed over.
pub const INNER_WRAPPER: &str = "RUSTC_WORKSPACE_WRAPPER";
/// More flags for the crates that do not run at build time.
pub const MORE_FLAGS: &str = "APLOMB_WRAPPER_FLAGS";
/// The [`check_flags`] for those crates. If it is empty, each keeps the checks that Cargo gives it.
pub const FORCED_CHECKS: &str = "APLOMB_WRAPPER_CHECKS";
/// Among [`MORE_FLAGS`] if the crates are built as Kani builds them.
pub const KANI_CFG: &str = "--cfg=kani";
/// Set to 1 for those crates: Kani's compiler is a nightly one, so they may use `#![feature]`.
pub const UNSTABLE_FEATURES: &str = "RUSTC_BOOTSTRAP";
pub const FLAG_SEPARATOR: &str = "\x1f";
/// A note is words, each ended by a zero: the compiler, its folder, its variables as `name=value`, an empty word,
/// and its arguments.
pub const NOTE_EXTENSION: &str = "aplomb-call";
/// An empty file of this kind lies beside each crate that runs at build time.
pub const BUILD_TIME_EXTENSION: &str = "aplomb-build-time";

/// With these a backtrace has every frame and its line, whatever the profile and `RUSTFLAGS` say.
const PLAIN_CODE: [&str; 3] = ["-Copt-level=0", "-Cdebuginfo=1", "-Cstrip=none"];
const OUTPUT_FLAGS: [&str; 6] = ["--emit", "--out-dir", "--error-format", "--json", "--color", "--diagnostic-width"];

pub fn main() -> ExitCode {
    wrap().unwrap_or_else(|error| {
        eprintln!("error: aplomb cannot call rustc: {error}");
        ExitCode::FAILURE
    })
}

fn wrap() -> io::Result<ExitCode> {
    let text =
        |word: OsString| word.into_string().map_err(|word| io::Error::other(format!("{word:?} is not valid UTF-8")));
    let mut args = env::args_os().skip(1).map(text).collect::<io::Result<Vec<String>>>()?.into_iter().peekable();
    args.next_if(|first| env::var(INNER_WRAPPER).is_ok_and(|inner| inner == *first));
    let (rustc, mut args) =
        (args.next().ok_or_else(|| io::Error::other("no compiler is named"))?, Vec::from_iter(args));
    let is_for_kani = flags_in(MORE_FLAGS).iter().any(|flag| flag == KANI_CFG);
    let mut command = compiler(&rustc);
    // Cargo asks which `cfg`s are set, to choose among the `[target]` tables. It calls its empty crate `___`.
    if is_for_kani && value_of(&args, "--crate-name") == Some("___") {
        args.push(KANI_CFG.to_owned());
    }
    // Other calls ask for the compiler's version, or are a build script's experiments.
    if value_of(&args, "--json").is_some() {
        // Spans and backtraces must name the real files.
        args = without(&args, &["--remap-path-prefix", "--remap-path-scope", "--cap-lints"]);
        let links = value_of(&args, "--emit").is_some_and(|outputs| outputs.contains("link"));
        // A replay is built to abort on a panic, which Cargo never asks of a crate that runs at build time.
        let runs_at_build_time = links && !args.iter().any(|arg| arg.ends_with("panic=abort"));
        let mut variables = added_by_cargo();
        if runs_at_build_time {
            fs::write(beside_output(&args, BUILD_TIME_EXTENSION)?, "")?;
        } else {
            // Optimisation decides the checks that no flag names, so they are settled before it is turned off.
            let checks = checks(&rustc, &args)?;
            args.extend(flags_in(MORE_FLAGS));
            args.extend(PLAIN_CODE.map(String::from));
            args.extend(checks);
            if is_for_kani {
                command.env(UNSTABLE_FEATURES, "1");
                variables.push(format!("{UNSTABLE_FEATURES}=1"));
            }
        }
        if !links {
            let (folder, kept) = (text(env::current_dir()?.into())?, without(&args, &OUTPUT_FLAGS));
            let words = [vec![rustc.clone(), folder], variables, vec![String::new()], kept].concat();
            fs::write(beside_output(&args, NOTE_EXTENSION)?, words.join("\0") + "\0")?;
        }
        args.extend(["--cap-lints=allow", "-Cforce-unwind-tables=yes"].map(String::from));
    }
    let status = command.args(args).status()?;
    Ok(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

/// rustc, behind the user's own wrapper if there is one.
fn compiler(rustc: &str) -> Command {
    let Some(wrapper) = named_program(USERS_WRAPPER) else { return Command::new(rustc) };
    let mut command = Command::new(wrapper);
    command.arg(rustc);
    command
}

fn flags_in(variable: &str) -> Vec<String> {
    let flags = env::var(variable).unwrap_or_default();
    flags.split(FLAG_SEPARATOR).filter(|flag| !flag.is_empty()).map(String::from).collect()
}

pub fn check_flags(overflow: bool, debug_assertions: bool) -> [String; 2] {
    let word = |is_on| if is_on { "on" } else { "off" };
    [format!("-Coverflow-checks={}", word(overflow)), format!("-Cdebug-assertions={}", word(debug_assertions))]
}

/// The [`check_flags`] that are forced, or else those that say what `args` come to.
fn checks(rustc: &str, args: &[String]) -> io::Result<Vec<String>> {
    let forced = flags_in(FORCED_CHECKS);
    if !forced.is_empty() {
        return Ok(forced);
    }
    // The flags have many spellings and defaults that depend on each other, so rustc is asked. A stable one tells of
    // `overflow_checks` only with this variable.
    let mut command = compiler(rustc);
    command.args(args).args(["--print=cfg", "--cap-lints=allow"]).env("RUSTC_BOOTSTRAP", "1");
    let output = command.stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(io::Error::other("it stopped when asked for the crate's settings"));
    }
    let settings = String::from_utf8_lossy(&output.stdout);
    let has = |setting| settings.lines().any(|line| line == setting);
    Ok(check_flags(has("overflow_checks"), has("debug_assertions")).into())
}

pub fn value_of<'a>(args: &'a [String], flag: &str) -> Option<&'a str> {
    let joined = args.iter().find_map(|arg| arg.strip_prefix(flag)?.strip_prefix('='));
    joined.or_else(|| args.iter().skip_while(|arg| *arg != flag).nth(1).map(String::as_str))
}

/// Named as the library that the call makes, but for the extension.
fn beside_output(args: &[String], extension: &str) -> io::Result<PathBuf> {
    let value = |flag| value_of(args, flag).ok_or_else(|| io::Error::other(format!("Cargo gives no {flag}")));
    let suffix = args.iter().find_map(|arg| arg.strip_prefix("extra-filename=")).unwrap_or_default();
    Ok(Path::new(value("--out-dir")?).join(format!("lib{}{suffix}.{extension}", value("--crate-name")?)))
}

/// Drops these flags with their values, whether written `--flag=value` or `--flag value`.
pub fn without(args: &[String], flags: &[&str]) -> Vec<String> {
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

fn added_by_cargo() -> Vec<String> {
    // Under `cargo run`, these can be inherited with the very values that Cargo sets again.
    const ALWAYS: [&str; 4] = ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR", "RUSTUP_TOOLCHAIN"];
    // These mean nothing once Cargo has ended.
    const NEVER: [&str; 4] = ["CARGO_MAKEFLAGS", "APLOMB_WRAPPER_", "RUSTC_WRAPPER", INNER_WRAPPER];
    let inherited = env::var(INHERITED).unwrap_or_default();
    let variables = env::vars_os().filter_map(|variable| {
        let is_new = !inherited.contains(&digest(&variable));
        let (name, value) = (variable.0.into_string().ok()?, variable.1.into_string().ok()?);
        let is_among = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        ((is_new || is_among(&ALWAYS)) && !is_among(&NEVER)).then(|| format!("{name}={value}"))
    });
    variables.collect()
}

/// FNV-1a, since `std`'s hash may differ between the compilers of the two programs that compute this.
pub fn digest((name, value): &(OsString, OsString)) -> String {
    let bytes = [name.as_encoded_bytes(), b"=", value.as_encoded_bytes()].concat();
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.iter().fold(0xcbf2_9ce4_8422_2325, step))
}

pub fn named_program(variable: &str) -> Option<PathBuf> {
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
