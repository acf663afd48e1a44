//! Ends a run's children if aplomb is killed before it can do so itself, as by SIGKILL or for want of memory.
//!
//! A shell reads from a pipe that only aplomb holds, and is told of the children's process groups whenever they change.
//! However aplomb ends, the system closes the pipe, and the shell kills the groups of which it heard last.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

const SCRIPT: &str = "
    while read -r line; do last=$line; done
    for group in $last; do kill -s KILL -- -$group; done";

#[derive(Debug)]
pub struct Watchdog(Child);

impl Watchdog {
    pub fn start() -> io::Result<Watchdog> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT]).env_clear().current_dir("/");
        // In a group of its own, it survives a signal to all of aplomb's.
        shell.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        shell.spawn().map(Watchdog)
    }

    pub fn watch(&mut self, groups: impl Iterator<Item = u32>) {
        let line = Vec::from_iter(groups.map(|group| group.to_string())).join(" ") + "\n";
        if let Some(pipe) = &mut self.0.stdin {
            // This fails only if someone has killed the shell, which is no reason to end the run.
            let _ = pipe.write_all(line.as_bytes());
        }
    }
}

/// It is killed before its pipe closes, and so kills nothing.
impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
