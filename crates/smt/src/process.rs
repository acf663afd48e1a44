//! A child that answers requests on its standard streams. Threads do the reading and writing, so that no behaviour
//! of the child can block us beyond a deadline.

use crate::Error;
use aplomb_ir::Deadline;
use aplomb_process::Children;
use std::io::{BufRead, BufReader, Read, Write};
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

/// Lets one thread end the solvers that others wait for. Clones share their state.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Mutex<Listeners>>);

#[derive(Debug, Default)]
struct Listeners {
    senders: Vec<Sender<Event>>,
    is_cancelled: bool,
}

impl Cancel {
    /// Each solver that was or will be started with this fails with [`Error::Cancelled`].
    pub fn cancel(&self) {
        let mut listeners = self.listeners();
        listeners.is_cancelled = true;
        listeners.senders.drain(..).for_each(|sender| drop(sender.send(Event::Cancelled)));
    }

    pub fn is_cancelled(&self) -> bool {
        self.listeners().is_cancelled
    }

    fn listen(&self, sender: Sender<Event>) -> Result<(), Error> {
        let mut listeners = self.listeners();
        listeners.senders.push(sender);
        if listeners.is_cancelled { Err(Error::Cancelled) } else { Ok(()) }
    }

    fn listeners(&self) -> MutexGuard<'_, Listeners> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

enum Event {
    Reply(String),
    TooLong,
    /// The child closed its output, after these last words.
    Closed(String),
    Cancelled,
}

pub(crate) struct Process {
    child: Child,
    children: Children,
    requests: Sender<String>,
    events: Receiver<Event>,
    /// Once set, the child is gone.
    failure: Option<Error>,
}

impl Process {
    pub(crate) fn start(mut command: Command, children: &Children, cancel: &Cancel) -> Result<Process, Error> {
        let ((requests, to_write), (sender, events)) = (mpsc::channel::<String>(), mpsc::channel());
        cancel.listen(sender.clone())?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let cannot_start = |cause: std::io::Error| Error::Start(cause.to_string());
        let mut child = children.spawn(command).map_err(cannot_start)?.ok_or(Error::Cancelled)?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let process = Process { child, children: children.clone(), requests, events, failure: None };
        let write = move || to_write.iter().try_for_each(|request| input.write_all(request.as_bytes()));
        thread::Builder::new().spawn(write).map_err(cannot_start)?;
        thread::Builder::new().spawn(move || read_replies(output, &sender)).map_err(cannot_start)?;
        Ok(process)
    }

    /// Sends commands, and gives all that the child prints for them.
    pub(crate) fn ask(&mut self, commands: String, deadline: Deadline) -> Result<String, Error> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        // If the writer has gone then so has the child, and the reader tells how.
        let _ = self.requests.send(format!("{commands}(echo \"{END_OF_REPLY}\")\n"));
        let failure = match self.events.recv_timeout(deadline.remaining()) {
            Ok(Event::Reply(reply)) => return Ok(reply),
            Ok(Event::TooLong) => Error::Nonsense("a reply without end".to_owned()),
            Ok(Event::Closed(last_words)) => self.cause_of_death(&last_words),
            Ok(Event::Cancelled) => Error::Cancelled,
            Err(_) => Error::Timeout,
        };
        Err(self.fail(failure))
    }

    /// Ends the child. Each later request fails in the same way.
    pub(crate) fn fail(&mut self, failure: Error) -> Error {
        self.children.kill(self.child.id());
        self.failure.get_or_insert(failure).clone()
    }

    fn cause_of_death(&mut self, last_words: &str) -> Error {
        self.children.kill(self.child.id());
        match self.child.wait() {
            _ if self.children.is_stopped() => Error::Cancelled,
            Ok(status) if status.code() == Some(OUT_OF_MEMORY) => Error::Memory,
            Ok(status) if status.code() == Some(OUT_OF_TIME) || last_words.trim() == "timeout" => Error::Timeout,
            Ok(status) => Error::Crashed(status.to_string()),
            Err(cause) => Error::Crashed(cause.to_string()),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.children.kill(self.child.id());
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
