//! Compiled search: plans run as machine code, in a driver that is generated from the catalogue.
//!
//! The interpreter stops at every call that it cannot read. Compiled code does not, and is far faster. The work is
//! split by what is cheap where. We choose and change the calls of a plan, as for the interpreter. The driver then
//! changes its numbers and bytes, hundreds of times for each message, and answers only with what is new.

mod campaign;
mod driver;
mod encode;
mod glue;
mod pool;
mod proximity;
mod selection;
mod triage;
mod worker;

use crate::aim::Aim;
use crate::catalogue::Catalogue;
use crate::{Counterexample, Plans};
use aplomb_ir::{CheckId, Program};
use aplomb_work::Allowance;
use driver::Driver;
use glue::Glue;
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, ChildStdout};

pub use glue::DRIVER_FILE;
pub(crate) use selection::is_parser;

/// What compiled search needs of the user's compiler and system.
pub trait Host: Sync {
    /// Compiles a [`DRIVER_FILE`] against the instrumented package and the runtime. The error has rustc's messages.
    fn compile(&self, source: &str) -> Result<PathBuf, String>;

    /// Starts a driver, confined. It ends when its input is closed.
    fn start(&self, executable: &Path) -> io::Result<(ChildStdin, ChildStdout)>;

    /// The check at which a run failed, going by what `std` prints of its panic. `None` if that leaves any doubt.
    fn blame(&self, report: &str) -> Option<CheckId>;
}

/// What to look for, and where to start.
#[derive(Hash)]
pub struct Quest {
    pub wanted: BTreeSet<CheckId>,
    /// Checks that are proved. They get no effort, but a run that fails at one is reported.
    pub audited: BTreeSet<CheckId>,
    /// Those that the interpreter's search kept.
    pub plans: Plans,
    /// Inputs that the package's parsers are likely to accept.
    pub seeds: Vec<Vec<u8>>,
}

/// Looks for one failing run for each check, until it stops making progress. The error says why there is no driver.
///
/// It uses rayon's current pool. The result is the same for any pool, unless the deadline ends the search.
pub fn search_compiled(
    program: &Program,
    quest: &Quest,
    host: &dyn Host,
    allowance: &Allowance,
) -> Result<Vec<Counterexample>, String> {
    let mut catalogue = Catalogue::new(program);
    let selected = selection::select(&catalogue, &Aim::new(&catalogue, &quest.wanted), allowance.effort);
    if selected.is_empty() {
        return Ok(Vec::new());
    }
    catalogue.keep_only(|callable| selected.contains(&callable));
    let (glue, executable) = Glue::compile(&catalogue, &selected, host)?;
    let is_usable = |&callable: &usize| glue.calls(callable) || glue::makes_closure(&catalogue, callable);
    let usable = BTreeSet::from_iter(selected.into_iter().filter(is_usable));
    catalogue.keep_only(|callable| usable.contains(&callable));

    let start = || Driver::start(host, &executable).map_err(|error| format!("the driver does not start: {error}"));
    let drivers = (0..campaign::WORKERS).map(|_| start()).collect::<Result<_, _>>()?;
    let mut triage = triage::Triage::new(&catalogue, &glue, quest, host, start()?, allowance.deadline);
    let drivers = campaign::explore(&catalogue, &glue, quest, drivers, &mut triage, allowance)?;
    Ok(triage.counterexamples(drivers))
}
