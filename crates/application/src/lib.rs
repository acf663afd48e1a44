//! The search for inputs on which a binary panics. This crate is internal: it has no stable interface.
//!
//! The binary is built with coverage and linked to `runtime/`, which runs it many times, the same way for the same
//! inputs, and tells what each run asked for. The search starts from the usage that the program prints. It supplies the
//! files and variables that runs miss, mutates whatever they read, and keeps the inputs that take new edges.

mod campaign;
mod corpus;
mod documents;
mod help;
mod inputs;
mod mutate;
mod servers;
mod shell;
mod shrink;
mod trace;
mod vocabulary;
#[path = "../runtime/wire.rs"]
mod wire;

use aplomb_ir::Program;
use aplomb_work::Allowance;
use rayon::prelude::*;
use std::collections::BTreeSet;

pub use inputs::Inputs;
pub use servers::Binary;
pub use shell::shell_command;

macro_rules! sources {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("../runtime/", $path)))),*] };
}

/// The path and text of each file of the runtime. The crate's root is the first.
pub const RUNTIME: [(&str, &str); 7] =
    sources!["lib.rs", "coverage.rs", "files.rs", "log.rs", "system.rs", "threads.rs", "wire.rs"];

/// The C functions whose calls the linker must send to the runtime.
pub const WRAPPED: &str = "main memcmp bcmp \
    open open64 openat64 statx realpath opendir chdir mkdir rmdir unlink rename \
    getenv read write writev getrandom dlsym sched_getaffinity \
    socket getaddrinfo fork posix_spawn posix_spawnp execvp chmod fchmod flock futimens inotify_init1 kill linkat symlink \
    pthread_join syscall sem_wait epoll_wait sched_yield nanosleep clock_nanosleep clock_gettime";

pub struct Found {
    /// Small inputs for each distinct panic. Each panics under two orders of threads and two seeds of hash tables.
    pub panics: Vec<Inputs>,
    /// What runs were about to use when they were ended, such as "the network".
    pub refused: BTreeSet<String>,
}

/// `seeds` are texts from the package's tests and fixtures. The error says why the binary could not be run.
///
/// It uses rayon's current pool. The result is the same for any pool, unless the deadline ends the search.
pub fn search(program: &Program, binary: &Binary, seeds: &[Vec<u8>], allowance: &Allowance) -> Result<Found, String> {
    let servers = servers::Servers::new(binary);
    let (panics, refused) = campaign::explore(program, &servers, seeds, allowance)?;
    let panics = panics.into_par_iter().filter_map(|(panic, tries)| shrink::settle(&servers, &panic, tries));
    Ok(Found { panics: panics.collect(), refused })
}
