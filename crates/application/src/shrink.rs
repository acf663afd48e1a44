//! Makes the inputs of a panic small, and sees to it that they rest on no race and on no shell's variables.

use crate::inputs::{Inputs, USUAL_VARIABLES};
use crate::servers::{Mode, Servers};
use crate::trace::{End, Panic};

/// In short runs, for one set of inputs.
const MAX_WORK: u64 = 400;

struct Shrinker<'a> {
    servers: &'a Servers<'a>,
    panic: &'a Panic,
    /// In each of these, the inputs must panic.
    modes: &'a [Mode],
    inputs: Inputs,
    work: u64,
}

/// The first of `tries` that panics whatever the chances, once it is small.
pub(crate) fn settle(servers: &Servers, panic: &Panic, tries: Vec<Inputs>) -> Option<Inputs> {
    const BOTH: &[Mode] = &[Mode::Plain, Mode::OtherChances];
    for inputs in tries {
        // Less input often leaves less to race with. But it may also leave out what made the panic sure.
        for modes in [&[Mode::Plain], BOTH] {
            let mut shrinker = Shrinker { servers, panic, modes, inputs: inputs.clone(), work: 0 };
            if !shrinker.panics(&inputs) {
                break;
            }
            shrinker.shrink();
            shrinker.modes = BOTH;
            if shrinker.panics(&shrinker.inputs.clone()) {
                return shrinker.with_variables();
            }
        }
    }
    None
}

impl Shrinker<'_> {
    fn panics(&mut self, inputs: &Inputs) -> bool {
        self.modes.iter().all(|&mode| {
            let Ok(trace) = self.servers.run(inputs, mode) else { return false };
            self.work += trace.cost;
            matches!(&trace.end, End::Panicked(panic) if panic == self.panic)
        })
    }

    /// Keeps the change if the inputs still panic.
    fn attempt(&mut self, change: impl FnOnce(&mut Inputs)) -> bool {
        let mut changed = self.inputs.clone();
        change(&mut changed);
        let may_go_on = self.work < MAX_WORK && !self.servers.binary.deadline.has_passed();
        let is_better = may_go_on && changed != self.inputs && self.panics(&changed);
        if is_better {
            self.inputs = changed;
        }
        is_better
    }

    fn shrink(&mut self) {
        for width in [2, 1] {
            for at in (0..self.inputs.args.len()).rev() {
                self.attempt(|it| drop(it.args.drain(at.min(it.args.len())..it.args.len().min(at + width))));
            }
        }
        for name in self.inputs.env.clone().keys() {
            self.attempt(|it| drop(it.env.remove(name)));
        }
        for path in self.inputs.files.clone().keys() {
            self.attempt(|it| drop(it.files.remove(path)));
        }
        self.shorten(self.inputs.stdin.clone(), &|it, bytes| it.stdin = bytes);
        for (path, contents) in self.inputs.files.clone() {
            self.shorten(contents, &|it, bytes| drop(it.files.insert(path.clone(), bytes)));
        }
        for (at, arg) in self.inputs.args.clone().into_iter().enumerate().filter(|(_, arg)| !arg.starts_with("--")) {
            self.shorten(arg.into_bytes(), &|it, bytes| it.args[at] = crate::inputs::as_word(&bytes));
        }
    }

    /// Removes pieces of a text: lines, then fields, then ever shorter runs of characters.
    fn shorten(&mut self, mut text: Vec<u8>, put: &dyn Fn(&mut Inputs, Vec<u8>)) {
        for delimiter in [b'\n', b','] {
            let pieces = text.split_inclusive(|&byte| byte == delimiter).map(Vec::from).collect();
            text = self.without_some(pieces, put);
        }
        let mut width = text.len().div_ceil(2);
        while width > 0 {
            let characters = match std::str::from_utf8(&text) {
                Ok(valid) => Vec::from_iter(valid.chars().map(|it| it.to_string().into_bytes())),
                Err(_) => Vec::from_iter(text.iter().map(|&byte| vec![byte])),
            };
            text = self.without_some(characters.chunks(width).map(<[_]>::concat).collect(), put);
            width /= 2;
        }
    }

    fn without_some(&mut self, mut pieces: Vec<Vec<u8>>, put: &dyn Fn(&mut Inputs, Vec<u8>)) -> Vec<u8> {
        for at in (0..pieces.len()).rev() {
            if self.work >= MAX_WORK {
                break;
            }
            let piece = std::mem::take(&mut pieces[at]);
            if !self.attempt(|it| put(it, pieces.concat())) {
                pieces[at] = piece;
            }
        }
        pieces.concat()
    }

    /// A user's shell has variables of its own. So the inputs must name each that the run reads and that makes a difference.
    fn with_variables(mut self) -> Option<Inputs> {
        let asked = self.servers.run(&self.inputs, Mode::Plain).ok()?.asked.variables;
        self.modes = &[Mode::Plain];
        for name in asked.into_iter().filter(|name| !self.inputs.env.contains_key(name)).collect::<Vec<_>>() {
            if let Some((_, usual)) = USUAL_VARIABLES.iter().find(|(known, _)| *known == name) {
                self.inputs.env.insert(name, (*usual).to_owned());
                continue;
            }
            let mut changed = self.inputs.clone();
            changed.env.insert(name.clone(), "1".to_owned());
            if !self.panics(&changed) {
                self.inputs.unset.insert(name);
            }
        }
        Some(self.inputs)
    }
}
