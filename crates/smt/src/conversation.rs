//! Requests to one solver and its replies, which are remembered.
//!
//! Z3's limits count steps, so a reply depends only on all that it was sent before. While that is what an earlier
//! solver was sent, the reply comes from the memo and no process runs. At the first new request one is started, and
//! is brought to the same state by being sent everything again.

use crate::Error;
use crate::process::{Launch, Process};
use aplomb_work::{Allowance, Key};

pub(crate) struct Conversation {
    launch: Launch,
    allowance: Allowance,
    /// Of the options and all the requests so far.
    key: Key,
    /// The requests that the memo has answered.
    unsent: Vec<String>,
    process: Option<Process>,
    /// Once set, the process is gone.
    failure: Option<Error>,
}

impl Conversation {
    pub fn new(launch: Launch, allowance: Allowance) -> Conversation {
        let key = Key::of(("z3", &launch.options));
        Conversation { launch, allowance, key, unsent: Vec::new(), process: None, failure: None }
    }

    /// All that the solver prints for `commands`.
    pub fn ask(&mut self, commands: String) -> Result<String, Error> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        self.key = Key::of((self.key, &commands));
        if self.process.is_none()
            && let Some(reply) = self.allowance.memo.get(self.key)
        {
            self.unsent.push(commands);
            return Ok(reply);
        }
        self.ask_process(commands).map_err(|error| self.fail(error))
    }

    /// Keeps the last reply, which has been found to make sense.
    pub fn remember(&self, reply: &str) {
        if self.process.is_some() {
            self.allowance.memo.put(self.key, &reply);
        }
    }

    fn ask_process(&mut self, commands: String) -> Result<String, Error> {
        let deadline = self.allowance.deadline;
        let process = match &mut self.process {
            Some(process) => process,
            none => none.insert(Process::start(&self.launch, deadline)?),
        };
        for earlier in self.unsent.drain(..) {
            // After an error Z3 is in some other state than the one that the later replies are about.
            let reply = process.ask(earlier, deadline)?;
            if reply.contains("(error") {
                return Err(Error::nonsense(reply));
            }
        }
        process.ask(commands, deadline)
    }

    /// Ends the process. Each later request fails in the same way.
    pub fn fail(&mut self, failure: Error) -> Error {
        match failure {
            Error::Steps | Error::Memory => {}
            Error::Timeout => self.allowance.deadline.note_cut(),
            _ => self.launch.processes.note_fault(),
        }
        self.process = None;
        self.failure.get_or_insert(failure).clone()
    }
}
