//! A child that answers requests on its standard streams. Threads do the reading and writing, so that no behaviour
//! of the child can block us beyond a deadline.

use crate::Error;
use aplomb_ir::Deadline;
use aplomb_process::Children;
use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

/// We have the solver echo this after each reply.
const END_OF_REPLY: &str = "end-of-reply";
const MAX_REPLY_BYTES: u64 = 32 << 20;
/// Z3's exit codes for its own limits.
const OUT_OF_MEMORY: i32 = 101;
const OUT_OF_TIME: i32 = 102;

/// Z3 keeps its own limit in milliseconds, in 32 bits.
const MAX_SECONDS: u64 = 4_000_000;

/// The solver processes of one run. Clones share them.
#[derive(Clone, Debug)]
pub(crate) struct Processes {
    children: Children,
    state: Arc<Mutex<State>>,
}

#[derive(Debug, Default)]
struct State {
    running: BTreeSet<u32>,
    has_fault: bool,
}

impl Processes {
    pub fn new(children: Children) -> Processes {
        Processes { children, state: Arc::default() }
    }

    pub fn running(&self) -> Vec<u32> {
        self.state().running.iter().copied().collect()
    }

    pub fn note_fault(&self) {
        self.state().has_fault = true;
    }

    pub fn has_fault(&self) -> bool {
        self.state().has_fault
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// How to start one.
pub(crate) struct Launch {
    pub path: PathBuf,
    pub options: Vec<String>,
    pub processes: Processes,
}

enum Event {
    Reply(String),
    TooLong,
    /// The child closed its output, after these last words.
    Closed(String),
}

/// Dropping it kills the child.
pub(crate) struct Process {
    child: Child,
    processes: Processes,
    requests: Sender<String>,
    events: Receiver<Event>,
}

impl Process {
    pub fn start(Launch { path, options, processes }: &Launch, deadline: Deadline) -> Result<Process, Error> {
        if deadline.has_passed() {
            return Err(Error::Timeout);
        }
        // We kill it at the deadline. Its own time limit is for when we are killed first.
        let seconds = deadline.remaining().as_secs().min(MAX_SECONDS) + 2;
        let mut command = Command::new(path);
        command.args(["-smt2", "-in", &format!("-T:{seconds}")]).args(options);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let cannot_start = |cause: std::io::Error| Error::Start(cause.to_string());
        let mut child = processes.children.spawn(command).map_err(cannot_start)?.ok_or(Error::Cancelled)?;
        processes.state().running.insert(child.id());

        let ((requests, to_write), (sender, events)) = (mpsc::channel::<String>(), mpsc::channel());
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let process = Process { child, processes: processes.clone(), requests, events };
        let write = move || to_write.iter().try_for_each(|request| input.write_all(request.as_bytes()));
        thread::Builder::new().spawn(write).map_err(cannot_start)?;
        thread::Builder::new().spawn(move || read_replies(output, &sender)).map_err(cannot_start)?;
        Ok(process)
    }

    /// Sends commands, and gives all that the child prints for them. After an error it must not be asked again.
    pub fn ask(&mut self, commands: String, deadline: Deadline) -> Result<String, Error> {
        // If the writer has gone then so has the child, and the reader tells how.
        let _ = self.requests.send(format!("{commands}(echo \"{END_OF_REPLY}\")\n"));
        match self.events.recv_timeout(deadline.remaining()) {
            Ok(Event::Reply(reply)) => Ok(reply),
            Ok(Event::TooLong) => Err(Error::Nonsense("a reply without end".to_owned())),
            Ok(Event::Closed(last_words)) => Err(self.cause_of_death(&last_words)),
            Err(_) => Err(Error::Timeout),
        }
    }

    fn cause_of_death(&mut self, last_words: &str) -> Error {
        self.processes.children.kill(self.child.id());
        match self.child.wait() {
            _ if self.processes.children.is_stopped() => Error::Cancelled,
            Ok(status) if status.code() == Some(OUT_OF_MEMORY) => Error::Memory,
            Ok(status) if status.code() == Some(OUT_OF_TIME) || last_words.trim() == "timeout" => Error::Timeout,
            Ok(status) => Error::Crashed(status.to_string()),
            Err(cause) => Error::Crashed(cause.to_string()),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.processes.state().running.remove(&self.child.id());
        self.processes.children.kill(self.child.id());
        let _ = self.child.wait();
    }
}

fn read_replies(output: ChildStdout, events: &Sender<Event>) {
    // The limit is for all replies together, since a child may also print replies that no one asked for.
    let mut output = BufReader::new(output).take(MAX_REPLY_BYTES);
    let (mut reply, mut line) = (String::new(), Vec::new());
    while output.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        if line.trim_ascii() != END_OF_REPLY.as_bytes() {
            reply += &String::from_utf8_lossy(&line);
        } else if events.send(Event::Reply(std::mem::take(&mut reply))).is_err() {
            return;
        }
        line.clear();
    }
    let _ = events.send(if output.limit() == 0 { Event::TooLong } else { Event::Closed(reply) });
}
