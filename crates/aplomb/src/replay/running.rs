//! One replay of compiled code, to its panic.

use super::backtrace::Panic;
use super::executable::Outcome;
use crate::session::Session;
use aplomb_process::NativeRun;
use aplomb_rustc::Error;
use std::time::Duration;

pub const TIME_LIMIT: Duration = Duration::from_secs(10);

pub fn unfinished(error: Error) -> String {
    format!("the compiled program did not finish: {error}")
}

pub fn panic_of(session: &Session, run: &NativeRun) -> Outcome<Panic> {
    let output = session.supervisor.run_native(run).map_err(unfinished)?;
    Panic::parse(&String::from_utf8_lossy(&output.stderr))
        .ok_or_else(|| format!("the compiled program ends without a panic ({})", output.status))
}
