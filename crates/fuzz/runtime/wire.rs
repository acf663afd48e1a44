//! The messages between aplomb and a driver. Each is its length in four bytes, and then its fields in order.

use std::io::{self, Read, Write};

/// The longest text or sequence of bytes in a plan.
pub const MAX_BYTES: usize = 4096;
pub const MAX_MESSAGE: usize = 1 << 20;
/// The counts of an edge fall in this many ranges. A feature is `edge * RANGES + range`.
pub const RANGES: u32 = 8;

/// A plan, as operations on a stack of values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    pub steps: Vec<Step>,
    /// The variables to drop after the last step, in this order.
    pub drops: Vec<u8>,
    /// Whether a call may keep a reference for ever, so that nothing can be freed.
    pub leaks: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// They leave one value.
    pub ops: Vec<Op>,
    pub variable: u8,
    pub times: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    /// Pushes the value of the leaf with this index.
    Leaf(u32),
    /// Calls a function of the driver's table. The operand is a variant, a number of items, or a part of a result.
    Glue { function: u32, operand: u32 },
    /// Pushes a variable's value.
    Use(u8),
    /// Pushes a reference to a variable.
    Borrow(u8),
    /// Replaces a value by a reference to it.
    Refer,
    /// Replaces a box by a reference to its content.
    Lend,
}

/// A part of a plan that can change while its calls stay the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Leaf {
    pub kind: Kind,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An integer or a float, least byte first.
    Number,
    Flag,
    Character,
    /// `[u8; N]`
    Array,
    /// `Box<[u8]>`
    Bytes,
    /// `Box<str>`
    Text,
}

impl Kind {
    const ALL: [Kind; 6] = [Kind::Number, Kind::Flag, Kind::Character, Kind::Array, Kind::Bytes, Kind::Text];

    /// Whether its length can change.
    pub fn is_open(self) -> bool {
        matches!(self, Kind::Bytes | Kind::Text)
    }
}

/// Work is counted in edges taken, and everything else at what it costs in those.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Task {
    pub code: Code,
    pub leaves: Vec<Leaf>,
    /// The most work in one run.
    pub fuel: u64,
    /// The work for mutants.
    pub work: u64,
    pub seed: u64,
    /// Short pieces to insert.
    pub tokens: Vec<Vec<u8>>,
    /// Whole inputs to take parts from.
    pub donors: Vec<Vec<u8>>,
    /// Whole inputs to try first, whatever the work.
    pub trials: Vec<Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// What other drivers have found. It has no reply.
    Learn { features: Vec<u32>, panics: Vec<u64> },
    /// Runs the plan and its mutants. The replies are the finds, and then `Done`.
    Explore(Task),
    /// Runs the plan once. The replies are `Panicked`, if it does, and then `Done`.
    Try { task: Task, wants_report: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    /// A run with features that are new to this driver.
    Covered { run: Run, features: Vec<u32>, new_edges: u32 },
    /// Panics have one signature if they come from one place, after one edge. The report is as `std` prints it.
    Panicked { run: Run, signature: u64, report: Vec<u8> },
    /// With `has_stalled`, a run waited for something that never came.
    Done { work: u64, runs: u64, deaths: u64, has_stalled: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub leaves: Vec<Leaf>,
    /// How many steps were started.
    pub steps: u32,
    pub cost: u64,
}

pub trait Wire: Sized {
    fn put(&self, out: &mut Vec<u8>);
    fn get(input: &mut &[u8]) -> Option<Self>;

    fn put_all(items: &[Self], out: &mut Vec<u8>) {
        items.iter().for_each(|item| item.put(out));
    }

    fn get_all(count: usize, input: &mut &[u8]) -> Option<Vec<Self>> {
        (0..count).map(|_| Self::get(input)).collect()
    }
}

pub fn send(message: &impl Wire, to: &mut impl Write) -> io::Result<()> {
    let mut bytes = vec![0; 4];
    message.put(&mut bytes);
    let length = bytes.len() - 4;
    if length > MAX_MESSAGE {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    bytes[..4].copy_from_slice(&(length as u32).to_le_bytes());
    to.write_all(&bytes)
}

/// The next message, yet to be decoded. It reads no further.
pub fn receive(from: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    from.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_MESSAGE {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut bytes = vec![0; length];
    from.read_exact(&mut bytes)?;
    Ok(bytes)
}

impl Wire for u8 {
    fn put(&self, out: &mut Vec<u8>) {
        out.push(*self);
    }

    fn get(input: &mut &[u8]) -> Option<u8> {
        let (&first, rest) = input.split_first()?;
        *input = rest;
        Some(first)
    }

    fn put_all(items: &[u8], out: &mut Vec<u8>) {
        out.extend_from_slice(items);
    }

    fn get_all(count: usize, input: &mut &[u8]) -> Option<Vec<u8>> {
        let (items, rest) = input.split_at_checked(count)?;
        *input = rest;
        Some(items.to_vec())
    }
}

macro_rules! integers {
    ($($name:ident),*) => {$(
        impl Wire for $name {
            fn put(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            fn get(input: &mut &[u8]) -> Option<$name> {
                let (bytes, rest) = input.split_first_chunk()?;
                *input = rest;
                Some($name::from_le_bytes(*bytes))
            }
        }
    )*};
}

integers!(u32, u64);

impl Wire for bool {
    fn put(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }

    fn get(input: &mut &[u8]) -> Option<bool> {
        Some(u8::get(input)? != 0)
    }
}

impl Wire for Kind {
    fn put(&self, out: &mut Vec<u8>) {
        out.push(*self as u8);
    }

    fn get(input: &mut &[u8]) -> Option<Kind> {
        Kind::ALL.get(usize::from(u8::get(input)?)).copied()
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u32).put(out);
        T::put_all(self, out);
    }

    fn get(input: &mut &[u8]) -> Option<Vec<T>> {
        T::get_all(u32::get(input)? as usize, input)
    }
}

macro_rules! structs {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Wire for $name {
            fn put(&self, out: &mut Vec<u8>) {
                $(self.$field.put(out);)*
            }

            fn get(input: &mut &[u8]) -> Option<$name> {
                Some($name { $($field: Wire::get(input)?),* })
            }
        }
    )*};
}

structs! {
    Code { steps, drops, leaks }
    Step { ops, variable, times }
    Leaf { kind, bytes }
    Task { code, leaves, fuel, work, seed, tokens, donors, trials }
    Run { leaves, steps, cost }
}

/// A variant is its tag, and then its fields. Each is written with braces, as `Leaf { 0: index }`.
macro_rules! enums {
    ($($name:ident { $($tag:literal $variant:ident { $($field:tt: $binding:ident),* })* })*) => {$(
        #[allow(clippy::init_numbered_fields, reason = "one syntax serves every kind of variant")]
        impl Wire for $name {
            fn put(&self, out: &mut Vec<u8>) {
                match self {$(
                    $name::$variant { $($field: $binding),* } => {
                        out.push($tag);
                        $($binding.put(out);)*
                    }
                )*}
            }

            fn get(input: &mut &[u8]) -> Option<$name> {
                match u8::get(input)? {
                    $($tag => Some($name::$variant { $($field: Wire::get(input)?),* }),)*
                    _ => None,
                }
            }
        }
    )*};
}

enums! {
    Op {
        0 Leaf { 0: index }
        1 Glue { function: a, operand: b }
        2 Use { 0: variable }
        3 Borrow { 0: variable }
        4 Refer {}
        5 Lend {}
    }
    Request {
        0 Learn { features: a, panics: b }
        1 Explore { 0: task }
        2 Try { task: a, wants_report: b }
    }
    Reply {
        0 Covered { run: a, features: b, new_edges: c }
        1 Panicked { run: a, signature: b, report: c }
        2 Done { work: a, runs: b, deaths: c, has_stalled: d }
    }
}
