//! Our end of a running driver.

use super::Host;
use super::encode::Encoded;
use aplomb_fuzz::wire::{self, Reply, Request, Run, Task, Wire};
use std::io::{self, BufReader};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout};

/// The most work in a run that is to show whether a plan panics.
pub(super) const AMPLE_FUEL: u64 = 20_000_000;

pub(super) struct Driver {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// Once a message is lost, nothing more is asked of it.
    pub is_broken: bool,
}

pub(super) struct Panic {
    pub run: Run,
    pub signature: u64,
    pub report: String,
}

impl Driver {
    pub fn start(host: &dyn Host, executable: &Path) -> io::Result<Driver> {
        let (input, output) = host.start(executable)?;
        Ok(Driver { input, output: BufReader::new(output), is_broken: false })
    }

    /// Whether it was sent. One that is too long is not.
    pub fn send(&mut self, request: &Request) -> bool {
        if self.is_broken {
            return false;
        }
        let sent = wire::send(request, &mut self.input);
        self.is_broken = sent.as_ref().is_err_and(|error| error.kind() != io::ErrorKind::InvalidInput);
        sent.is_ok()
    }

    /// The replies, of which the last is `Done` unless something has gone wrong.
    pub fn ask(&mut self, request: &Request) -> Vec<Reply> {
        let mut replies = Vec::new();
        if !self.send(request) {
            return replies;
        }
        while !self.is_broken && !matches!(replies.last(), Some(Reply::Done { .. })) {
            match wire::receive(&mut self.output).ok().and_then(|bytes| Reply::get(&mut &bytes[..])) {
                Some(reply) => replies.push(reply),
                None => self.is_broken = true,
            }
        }
        replies
    }

    /// Runs a plan once. Also gives the work of that.
    pub fn try_once(&mut self, encoded: &Encoded, fuel: u64, wants_report: bool) -> (Option<Panic>, u64) {
        let task = Task { code: encoded.code.clone(), leaves: encoded.leaves.clone(), fuel, ..Task::default() };
        let (mut panic, mut spent) = (None, 0);
        for reply in self.ask(&Request::Try { task, wants_report }) {
            match reply {
                Reply::Panicked { run, signature, report } => {
                    panic = Some(Panic { run, signature, report: String::from_utf8_lossy(&report).into_owned() });
                }
                Reply::Done { work, has_stalled, .. } => spent = if has_stalled { u32::MAX.into() } else { work },
                Reply::Covered { .. } => {}
            }
        }
        (panic, spent)
    }
}
