//! The state of a run.

mod bytes;
mod execute;
mod intrinsics;
mod objects;
mod raw;
mod room;
mod values;

use crate::code::{Code, Label, Routine};
use crate::layout::Layouts;
use crate::memory::{Address, Memory};
use crate::{Host, Stop, Stuck, decode};
use aplomb_ir::{Deadline, FunctionId, Program, SiteId, StaticId};
pub use objects::Object;
use rustc_hash::FxHashMap;

/// What may be spent between two resets.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Steps, each about one statement.
    pub fuel: u64,
    /// Words of 16 bytes; each scalar and each pointer takes one.
    pub words: u64,
    /// The words of long repetitions, which take no memory here but would in the compiled program.
    pub repeated_words: u64,
    /// Nested calls.
    pub depth: usize,
    pub deadline: Deadline,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { fuel: u64::MAX, words: 1 << 26, repeated_words: 1 << 40, depth: 200_000, deadline: Deadline::NEVER }
    }
}

/// What a call suspends.
#[derive(Clone, Copy)]
struct Frame {
    /// The operation after the call.
    resume: Label,
    base: usize,
    context: Option<SiteId>,
    /// Where the callee's result goes.
    result: Address,
    result_words: u32,
}

/// Runs the functions of one program, one after the other, on the same memory and statics.
pub struct Machine<'p> {
    program: &'p Program,
    layouts: Layouts<'p>,
    code: Code,
    memory: Memory,
    /// Below it lie the constants, which outlast a reset.
    floor: Address,
    /// Where each of the code's constants is, or 0.
    constants: Vec<Address>,
    /// Those that lie above the floor.
    new_constants: Vec<u32>,
    statics: FxHashMap<StaticId, Address>,
    frames: Vec<Frame>,
    /// The start and size of the words that frames at each depth use in turn.
    frame_rooms: Vec<(usize, u32)>,
    limits: Limits,
    fuel_used: u64,
    /// [`Program::observes_layout`], once it has mattered.
    observes_layout: Option<bool>,
    /// Ever. Rust leaves the sign and the payload of such a NaN open.
    pub(crate) has_computed_nan: bool,
    has_chosen_layout: bool,
}

/// The state of a machine between two calls. It is good until that machine's next reset.
pub struct Snapshot {
    memory: Memory,
    new_constants: usize,
    statics: FxHashMap<StaticId, Address>,
    frame_rooms: Vec<(usize, u32)>,
    fuel_used: u64,
    has_chosen_layout: bool,
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program, limits: Limits) -> Machine<'p> {
        let memory = Memory::new();
        let mut machine = Machine {
            program,
            layouts: Layouts::new(program),
            code: Code::default(),
            floor: memory.top,
            memory,
            constants: Vec::new(),
            new_constants: Vec::new(),
            statics: FxHashMap::default(),
            frames: Vec::new(),
            frame_rooms: Vec::new(),
            limits,
            fuel_used: 0,
            observes_layout: None,
            has_computed_nan: false,
            has_chosen_layout: false,
        };
        machine.set_limits(limits);
        machine
    }

    /// One that stops where std or the compiler has a choice. See also [`Machine::was_exact`].
    pub fn strict(program: &'p Program, limits: Limits) -> Machine<'p> {
        let mut machine = Machine::new(program, limits);
        machine.code.is_strict = true;
        machine
    }

    /// Whether the run since the last reset has seen no address, no capacity and no NaN of the interpreter's choosing.
    pub fn was_exact(&self) -> bool {
        !self.has_chosen_layout && !self.has_computed_nan
    }

    pub fn set_limits(&mut self, limits: Limits) {
        self.limits = limits;
        self.memory.word_limit = limits.words.saturating_add(self.floor);
        self.memory.repeated_word_limit = limits.repeated_words;
    }

    /// Starts the program afresh, which ends every [`Object`]. Decoded code and constants are kept.
    pub fn reset(&mut self) {
        self.memory.truncate(self.floor);
        for index in std::mem::take(&mut self.new_constants) {
            self.constants[index as usize] = self.place_constant(index).unwrap_or(0);
        }
        self.floor = self.memory.top;
        self.statics.clear();
        self.frame_rooms.clear();
        self.memory.effort = 0;
        self.fuel_used = 0;
        self.has_chosen_layout = false;
        self.set_limits(self.limits);
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            memory: self.memory.above(self.floor),
            new_constants: self.new_constants.len(),
            statics: self.statics.clone(),
            frame_rooms: self.frame_rooms.clone(),
            fuel_used: self.fuel_used,
            has_chosen_layout: self.has_chosen_layout,
        }
    }

    /// Goes back to a snapshot, and so revives the objects of that time.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.memory.restore(&snapshot.memory);
        for index in self.new_constants.drain(snapshot.new_constants..) {
            self.constants[index as usize] = 0;
        }
        self.statics.clone_from(&snapshot.statics);
        self.frame_rooms.clone_from(&snapshot.frame_rooms);
        self.memory.effort = 0;
        self.fuel_used = snapshot.fuel_used;
        self.has_chosen_layout = snapshot.has_chosen_layout;
    }

    /// Since the last reset.
    pub fn fuel_used(&self) -> u64 {
        self.fuel_used + self.memory.effort
    }

    /// Since the last reset.
    pub fn has_used_statics(&self) -> bool {
        !self.statics.is_empty()
    }

    /// Whether the run has used addresses or capacities since the last reset. Compiled code may choose other ones.
    pub fn has_chosen_layout(&self) -> bool {
        self.has_chosen_layout
    }

    /// Runs `function` on copies of `args`, which must have its parameters' types.
    pub fn call(&mut self, function: FunctionId, args: &[Object], host: &mut impl Host) -> Result<Object, Stop> {
        let body = &self.program.functions[function].body;
        if !args.iter().map(|arg| arg.ty).eq(body.params().map(|param| body.locals[param].ty)) {
            return Err(Stuck::Malformed.into());
        }
        let result = self.allocate(body.output())?;
        let routine = self.routine_of(function);
        self.frames.clear();
        let base = self.frame_room(routine)?;
        let mut next = base as u64 + u64::from(routine.result_words);
        for arg in args {
            let words = self.layouts.words(arg.ty);
            self.memory.copy(next, arg.address(), words)?;
            next += words;
        }
        self.execute(routine.start, base, host)?;
        self.memory.copy(result.address(), base as u64, routine.result_words.into())?;
        Ok(result)
    }

    fn routine_of(&mut self, function: FunctionId) -> Routine {
        let index = self.code.routine(function);
        self.routine(index)
    }

    #[inline]
    fn routine(&mut self, index: u32) -> Routine {
        let (function, known) = self.code.routines[index as usize];
        known.unwrap_or_else(|| {
            let routine = decode::decode(self.program, &mut self.layouts, &mut self.code, function);
            self.code.routines[index as usize].1 = Some(routine);
            self.constants.resize(self.code.constants.len(), 0);
            routine
        })
    }

    /// The base of a frame for `routine`, on top of the suspended ones.
    #[inline]
    fn frame_room(&mut self, routine: Routine) -> Result<usize, Stuck> {
        let depth = self.frames.len();
        match self.frame_rooms.get(depth) {
            Some(&(base, words)) if words >= routine.frame_words => Ok(base),
            _ if depth >= self.limits.depth => Err(Stuck::TooDeep),
            _ => {
                let words = routine.frame_words.next_power_of_two();
                let room = (self.memory.allocate(words.into())? as usize, words);
                self.frame_rooms.resize(self.frame_rooms.len().max(depth + 1), room);
                self.frame_rooms[depth] = room;
                Ok(room.0)
            }
        }
    }

    #[inline]
    fn constant(&mut self, index: u32) -> Result<Address, Stuck> {
        if self.constants[index as usize] == 0 {
            self.constants[index as usize] = self.place_constant(index)?;
            self.new_constants.push(index);
        }
        Ok(self.constants[index as usize])
    }

    /// Costs no fuel, so that a run's cost does not depend on the runs before it.
    fn place_constant(&mut self, index: u32) -> Result<Address, Stuck> {
        let (ty, value) = self.code.constants[index as usize].clone();
        Ok(self.import(ty, &value)?.address())
    }
}
