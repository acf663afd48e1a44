//! Runs a plan's code on a stack of values whose types only the glue knows.
//!
//! The glue takes references with any lifetime that it likes. That is sound because aplomb has checked the plan's types
//! and borrows, as rustc would check those of the printed program.

use crate::wire::{Code, Kind, Leaf, Op};
use std::alloc::{self, Layout};

/// Takes its arguments from the machine, the last first, and gives it one value.
pub type Glue = unsafe fn(&mut Machine, u32);

type Destructor = unsafe fn(*mut u8);

/// The alignment of any scalar.
const SCALAR_ALIGNMENT: usize = 16;

#[derive(Clone, Copy)]
struct Value {
    at: *mut u8,
    destructor: Option<Destructor>,
}

pub struct Machine {
    glue: &'static [Glue],
    stack: Vec<Value>,
    variables: [Option<Value>; 256],
    /// What the plan refers to, but has no variable for.
    temporaries: Vec<Value>,
    memory: Vec<(*mut u8, Layout)>,
    leaks: bool,
    has_stopped: bool,
    /// How many steps the last run started.
    pub(crate) steps: u32,
}

unsafe fn destroy<T>(at: *mut u8) {
    // SAFETY: `give` pairs this function with a `T`, and the machine calls it at most once.
    unsafe { at.cast::<T>().drop_in_place() }
}

impl Value {
    /// # Safety
    /// Nothing has taken the value, and nothing will use it.
    unsafe fn destroy(self) {
        if let Some(destructor) = self.destructor {
            // SAFETY: as the caller promises.
            unsafe { destructor(self.at) }
        }
    }
}

/// What the glue calls.
impl Machine {
    /// # Safety
    /// The value on top is a `T`.
    #[inline]
    pub unsafe fn take<T>(&mut self) -> T {
        // SAFETY: as the caller promises.
        unsafe { self.pop().at.cast::<T>().read() }
    }

    #[inline]
    pub fn give<T>(&mut self, value: T) {
        let destructor = if std::mem::needs_drop::<T>() { Some(destroy::<T> as Destructor) } else { None };
        let at = self.push_new(Layout::new::<T>(), destructor);
        // SAFETY: the memory is new, and has the layout of a `T`.
        unsafe { at.cast::<T>().write(value) }
    }

    /// Gives a `Box<[T]>`.
    ///
    /// # Safety
    /// The `count` values on top are of type `T`.
    pub unsafe fn gather<T>(&mut self, count: u32) {
        let items = self.pop_items(Layout::new::<T>(), count as usize);
        // SAFETY: the memory holds `count` items, and was allocated as a box allocates them.
        self.give(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(items.cast::<T>(), count as usize)) });
    }

    /// Gives a `[T; N]`.
    ///
    /// # Safety
    /// The `N` values on top are of type `T`.
    pub unsafe fn array<T, const N: usize>(&mut self) {
        let items = self.pop_items(Layout::new::<T>(), N);
        // SAFETY: as in `gather`.
        self.give(*unsafe { Box::from_raw(items.cast::<[T; N]>()) });
    }

    /// Ends the run, since a result is not of the variant that the plan takes apart.
    pub fn stop(&mut self) {
        self.has_stopped = true;
    }

    #[inline(never)]
    fn pop(&mut self) -> Value {
        self.stack.pop().unwrap_or_else(|| crate::system::die())
    }

    #[inline(never)]
    fn push_new(&mut self, layout: Layout, destructor: Option<Destructor>) -> *mut u8 {
        let at = allocate(layout);
        self.memory.push((at, layout));
        self.stack.push(Value { at, destructor });
        at
    }

    #[inline(never)]
    fn pop_items(&mut self, item: Layout, count: usize) -> *mut u8 {
        let items = allocate(layout(item.size() * count, item.align()));
        for index in (0..count).rev() {
            // SAFETY: the value has the item's size, and the new memory has room for `count` of them.
            unsafe { items.add(index * item.size()).copy_from_nonoverlapping(self.pop().at, item.size()) }
        }
        items
    }
}

fn layout(size: usize, alignment: usize) -> Layout {
    Layout::from_size_align(size, alignment).unwrap_or_else(|_| crate::system::die())
}

fn allocate(layout: Layout) -> *mut u8 {
    if layout.size() == 0 {
        return std::ptr::without_provenance_mut(layout.align());
    }
    // SAFETY: the size is not zero.
    let memory = unsafe { alloc::alloc(layout) };
    if memory.is_null() { crate::system::die() } else { memory }
}

impl Machine {
    pub(crate) fn new(glue: &'static [Glue]) -> Machine {
        let (stack, temporaries, memory) = Default::default();
        Machine { glue, stack, variables: [None; 256], temporaries, memory, leaks: false, has_stopped: false, steps: 0 }
    }

    /// # Safety
    /// The code is that of a plan which passes aplomb's checks, for this machine's glue. Each leaf is valid for its kind.
    pub(crate) unsafe fn run(&mut self, code: &Code, leaves: &[Leaf]) {
        (self.steps, self.has_stopped, self.leaks) = (0, false, code.leaks);
        for step in &code.steps {
            self.steps += 1;
            for _ in 0..step.times {
                for &op in &step.ops {
                    // SAFETY: as the caller promises.
                    unsafe { self.perform(op, leaves) };
                }
                if self.has_stopped {
                    return;
                }
                let value = self.pop();
                if step.times == 1 {
                    self.variables[usize::from(step.variable)] = Some(value);
                } else {
                    // SAFETY: the result of a loop's body is not used.
                    unsafe { value.destroy() };
                }
            }
        }
        for &variable in &code.drops {
            // SAFETY: these are the variables that are still alive.
            unsafe { self.variable(variable).destroy() };
        }
    }

    fn variable(&self, variable: u8) -> Value {
        self.variables[usize::from(variable)].unwrap_or_else(|| crate::system::die())
    }

    unsafe fn perform(&mut self, op: Op, leaves: &[Leaf]) {
        match op {
            Op::Leaf(index) => self.push_leaf(&leaves[index as usize]),
            // SAFETY: the operations before it have pushed its arguments.
            Op::Glue { function, operand } => unsafe { self.glue[function as usize](self, operand) },
            Op::Use(variable) => self.stack.push(self.variable(variable)),
            Op::Borrow(variable) => self.give(self.variable(variable).at),
            Op::Refer => {
                let value = self.pop();
                self.temporaries.push(value);
                self.give(value.at);
            }
            // A box has the layout of a reference.
            Op::Lend => {
                let value = self.pop();
                self.temporaries.push(value);
                self.stack.push(Value { destructor: None, ..value });
            }
        }
    }

    fn push_leaf(&mut self, Leaf { kind, bytes }: &Leaf) {
        match kind {
            Kind::Bytes => self.give(Box::<[u8]>::from(&bytes[..])),
            Kind::Text => self.give(Box::<str>::from(std::str::from_utf8(bytes).unwrap_or_default())),
            Kind::Number | Kind::Flag | Kind::Character | Kind::Array => {
                let at = self.push_new(layout(bytes.len(), SCALAR_ALIGNMENT), None);
                // SAFETY: the memory is new, and has that size.
                unsafe { at.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
            }
        }
    }

    /// Frees what the last run left. The variables of one that did not come to its end are forgotten.
    pub(crate) fn clear(&mut self) {
        self.stack.clear();
        if self.leaks {
            self.temporaries.clear();
            self.memory.clear();
        }
        while let Some(temporary) = self.temporaries.pop() {
            // SAFETY: whatever referred to it has been dropped or forgotten.
            unsafe { temporary.destroy() };
        }
        for (at, layout) in self.memory.drain(..).filter(|(_, layout)| layout.size() > 0) {
            // SAFETY: `push_new` allocated it so.
            unsafe { alloc::dealloc(at, layout) };
        }
    }
}
