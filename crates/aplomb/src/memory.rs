//! How much memory a run uses.

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// The resident bytes of this process and of `children`. A system that does not tell has none.
pub fn resident(children: &[u32]) -> u64 {
    let ids = Vec::from_iter(children.iter().copied().chain([std::process::id()]).map(Pid::from_u32));
    let (mut system, memory) = (System::new(), ProcessRefreshKind::nothing().without_tasks().with_memory());
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&ids), false, memory);
    ids.iter().filter_map(|&id| system.process(id)).map(|process| process.memory()).sum()
}
