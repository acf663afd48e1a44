//! The systems on which we cannot confine a process.

use crate::Started;
use std::io;
use std::path::Path;
use std::process::Command;

const REASON: &str = "that needs Linux on x86-64 or AArch64";

/// The error says why this system cannot confine a run.
pub fn can_confine() -> io::Result<()> {
    Err(io::Error::other(REASON))
}

pub fn spawn(_: Command, _: &Path) -> io::Result<Started> {
    Err(io::Error::other(REASON))
}
