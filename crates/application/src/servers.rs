//! The running copies of the instrumented binary. A run's trace depends only on its inputs, so any copy can make it.

use crate::inputs::{Inputs, SHELL_VARIABLES, USUAL_VARIABLES};
use crate::trace::Trace;
use crate::wire::{MAX_REQUEST, Order};
use aplomb_ir::{Deadline, EntryId};
use aplomb_process::{Children, NativeRun};
use std::io::{self, Read, Write};
use std::process::Child;
use std::sync::{Mutex, MutexGuard, PoisonError};

const MAX_REPLY: usize = 4 << 20;

/// A binary that is linked to the runtime.
pub struct Binary<'a> {
    pub name: &'a str,
    /// Its `main`.
    pub entry: EntryId,
    pub children: &'a Children,
    /// Describes a start of it in a new folder, with its standard input piped.
    pub new_run: &'a (dyn Fn() -> io::Result<NativeRun> + Sync),
    pub deadline: Deadline,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Plain,
    WithComparisons,
    /// With another order of threads, and other random numbers.
    OtherChances,
}

pub(crate) struct Servers<'a> {
    pub binary: &'a Binary<'a>,
    idle: Mutex<Vec<Child>>,
}

impl<'a> Servers<'a> {
    pub fn new(binary: &'a Binary<'a>) -> Servers<'a> {
        Servers { binary, idle: Mutex::default() }
    }

    pub fn run(&self, inputs: &Inputs, mode: Mode) -> io::Result<Trace> {
        let request = self.request(inputs, mode);
        if request.len() > MAX_REQUEST {
            return Ok(Trace::unfit());
        }
        let idle = self.idle().pop();
        let mut server = match idle {
            Some(server) => server,
            None => self.binary.children.spawn_native(&(self.binary.new_run)()?)?.ok_or(io::ErrorKind::Interrupted)?,
        };
        let reply = exchange(&mut server, &request);
        if reply.is_ok() {
            self.idle().push(server);
        } else {
            self.end(server);
        }
        Ok(Trace::of(&reply?))
    }

    fn request(&self, inputs: &Inputs, mode: Mode) -> Vec<u8> {
        let mut request = Vec::new();
        let mut put = |order: Order, bytes: &[u8]| {
            request.push(order as u8);
            request.extend((bytes.len() as u32).to_le_bytes());
            request.extend(bytes);
        };
        put(Order::Argument, self.binary.name.as_bytes());
        for arg in &inputs.args {
            put(Order::Argument, arg.as_bytes());
        }
        let own = inputs.env.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        for (name, value) in USUAL_VARIABLES.into_iter().chain(SHELL_VARIABLES).chain(own) {
            put(Order::Name, name.as_bytes());
            put(Order::Variable, value.as_bytes());
        }
        for (path, contents) in &inputs.files {
            put(Order::Name, path.as_bytes());
            put(Order::File, contents);
        }
        put(Order::Stdin, &inputs.stdin);
        match mode {
            Mode::Plain => {}
            Mode::WithComparisons => put(Order::NoteComparisons, &[]),
            Mode::OtherChances => put(Order::OtherChances, &[]),
        }
        request
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Child>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn end(&self, mut server: Child) {
        self.binary.children.kill(server.id());
        // This fails only in a program that has its children reaped for it.
        let _ = server.wait();
    }
}

impl Drop for Servers<'_> {
    fn drop(&mut self) {
        for server in std::mem::take(&mut *self.idle()) {
            self.end(server);
        }
    }
}

fn exchange(server: &mut Child, request: &[u8]) -> io::Result<Vec<u8>> {
    let (Some(to), Some(from)) = (&mut server.stdin, &mut server.stdout) else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    to.write_all(&[&(request.len() as u32).to_le_bytes(), request].concat())?;
    let mut length = [0; 4];
    from.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_REPLY {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut reply = vec![0; length];
    from.read_exact(&mut reply)?;
    Ok(reply)
}
