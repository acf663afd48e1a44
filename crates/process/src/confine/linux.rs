//! Confinement on Linux. Landlock limits where a process may write; a seccomp filter refuses what Landlock does not
//! cover, such as `chmod`, sockets and other processes; and root loses its capabilities.
//!
//! All three bind the thread that asks for them, and whatever it starts. So a new thread confines itself, starts the
//! child and ends. The rest of our process, which may be someone else's program, stays as it was.

use super::system_calls::{self, Policy};
use crate::Started;
use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetStatus, Scope,
};
use rustix::thread::{CapabilitySet, CapabilitySets, capabilities, set_capabilities};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io, thread};

/// The kinds of writing that are denied, as far as the kernel knows them. The filter makes up for what an older one
/// lacks, back to Linux 5.13.
const WRITES: ABI = ABI::V5;

/// The error says why this system cannot confine a run.
pub fn can_confine() -> io::Result<()> {
    on_own_thread(|| confine_this_thread(None, 0))
}

/// Starts a child that can write only under `folder`.
pub fn spawn(mut command: Command, folder: &Path) -> io::Result<Started> {
    // A process that may found a group may also leave ours, and outlive the run. So another process founds the group,
    // and the filter allows only joining that one. The founder's number stays taken until we wait for it.
    let mut founder = Command::new("/bin/sh").args(["-c", ":"]).stdin(Stdio::null()).process_group(0).spawn()?;
    let group = founder.id();
    let child = on_own_thread(|| {
        confine_this_thread(Some(folder), group)?;
        command.process_group(group.cast_signed()).spawn()
    });
    // This fails only in a program that has its children reaped for it.
    let _ = founder.wait();
    Ok(Started { child: child?, group })
}

fn on_own_thread<T: Send>(work: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn confine_this_thread(writable: Option<&Path>, group: u32) -> io::Result<()> {
    let failed = |what: &str, error: &dyn std::error::Error| io::Error::other(format!("{what}: {error}"));
    let inherited = inherited_descriptors().map_err(|error| failed("the open files cannot be listed", &error))?;
    if restrict_writes(writable).map_err(|error| failed("Landlock fails", &*error))? == RulesetStatus::NotEnforced {
        return Err(io::Error::other("the kernel does not offer Landlock"));
    }
    drop_capabilities().map_err(|error| failed("capabilities cannot be dropped", &error))?;
    let policy = Policy { group, inherited, may_abort: restrict_signals().is_ok() };
    system_calls::restrict(&policy).map_err(|error| failed("seccomp fails", &error))
}

fn restrict_writes(writable: Option<&Path>) -> Result<RulesetStatus, Box<dyn std::error::Error>> {
    let writes = AccessFs::from_write(WRITES);
    let mut rules = Ruleset::default().handle_access(writes)?.create()?;
    rules = rules.add_rule(PathBeneath::new(PathFd::new("/dev/null")?, AccessFs::WriteFile))?;
    if let Some(folder) = writable {
        rules = rules.add_rule(PathBeneath::new(PathFd::new(folder)?, writes))?;
    }
    Ok(rules.restrict_self()?.ruleset)
}

/// Keeps signals among the processes that this thread starts. It fails before Linux 6.12.
fn restrict_signals() -> Result<(), landlock::RulesetError> {
    let rules = Ruleset::default().set_compatibility(CompatLevel::HardRequirement).scope(Scope::Signal)?;
    rules.create()?.restrict_self().map(drop)
}

/// Root may need to read another user's files, and Landlock binds it all the same. Landlock has also set
/// `no_new_privs`, so starting a program does not bring the others back.
fn drop_capabilities() -> rustix::io::Result<()> {
    let kept = capabilities(None)?.effective & (CapabilitySet::DAC_OVERRIDE | CapabilitySet::DAC_READ_SEARCH);
    set_capabilities(None, CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() })
}

/// The open files that a child would get besides its standard streams, such as the 3 of `aplomb check 3>log`. Landlock
/// has no say over a file that is open already.
fn inherited_descriptors() -> io::Result<Vec<u32>> {
    let mut inherited = Vec::new();
    for entry in fs::read_dir("/proc/self/fdinfo")? {
        let entry = entry?;
        let number: u32 = entry.file_name().to_string_lossy().parse().map_err(io::Error::other)?;
        // Another thread may have closed it by now.
        let Ok(details) = fs::read_to_string(entry.path()) else { continue };
        let octal = details.lines().find_map(|line| line.strip_prefix("flags:")).unwrap_or_default();
        let flags = i32::from_str_radix(octal.trim(), 8).map_err(io::Error::other)?;
        if number > 2 && flags & libc::O_CLOEXEC == 0 {
            inherited.push(number);
        }
    }
    Ok(inherited)
}
