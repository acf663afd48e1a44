//! Checked with `--engines dataflow --proofs`. `//~ lean` marks a line with a check that Lean proves, and `//~ open: TEXT` one
//! with a check that stays unknown, for a reason with that text. Where `Proofs.lean` has no theorem, `steps` is tried.

/// Dataflow cannot tell that the result is below 2.
macro_rules! small {
    ($n:expr) => {
        ($n as usize % 4) * ($n as usize % 4) % 4
    };
}

const PAIR: [u8; 2] = [1, 2];

pub fn by_hand(n: u8) -> u8 {
    PAIR[small!(n)] //~ lean
}

pub fn as_released(n: u8, bytes: &[u8]) -> usize {
    usize::from(PAIR[small!(n)]).max(bytes.len()) //~ lean
}

pub fn by_compiled_code(n: u8) -> u8 {
    PAIR[small!(n)] //~ lean
}

pub fn with_sorry(n: u8) -> u8 {
    PAIR[n as usize] //~ open: `cases.with_sorry.never_fails` has a `sorry`
}

pub fn with_hidden_sorry(n: u8) -> u8 {
    PAIR[n as usize] //~ open: rests on `anything`, which has a `sorry`
}

pub fn with_error(n: u8) -> u8 {
    PAIR[n as usize] //~ open: has an error
}

pub fn with_axiom(n: u8) -> u8 {
    PAIR[n as usize] //~ open: rests on the axiom `wishful`
}

pub fn with_forged_evaluation(n: u8) -> u8 {
    PAIR[n as usize] //~ open: rests on the axiom `forged._native.native_decide.ax_1`
}

pub fn with_hypothesis(n: u8) -> u8 {
    PAIR[n as usize] //~ open: weaker or another statement
}

pub fn with_shadowed_name(n: u8) -> u8 {
    PAIR[n as usize] //~ open: weaker or another statement
}

pub fn with_other_notation(n: u8) -> u8 {
    PAIR[n as usize] //~ open: weaker or another statement
}

pub fn without_theorem(n: u8) -> u8 {
    PAIR[n as usize] //~ open: there is no theorem
}

/// The goal of the index assumes the other checks, of which one is false.
pub fn beside_a_panic(n: u8, m: Option<u8>) -> u8 {
    // aplomb: accept(unwrap) the caller sees to it
    let m = m.unwrap();
    PAIR[small!(n)] ^ m //~ lean
}

/// Only the goal of the callee answers for its check.
pub fn above_a_panic(n: u8) -> u8 {
    PAIR[small!(n)] ^ without_theorem(n) //~ lean
}

fn needs_its_callers(at: usize) -> u8 {
    PAIR[at] //~ lean
}

pub fn careful(n: u8) -> u8 {
    needs_its_callers(small!(n))
}

fn has_a_careless_caller(at: usize) -> u8 {
    PAIR[at] //~ open: cases.careless.never_fails
}

pub fn also_careful(n: u8) -> u8 {
    has_a_careless_caller(small!(n))
}

pub fn careless(n: u8) -> u8 {
    has_a_careless_caller(n as usize % 3)
}

/// Each recursive call is assumed to pass, and yet the goal is false.
pub fn recursive(n: u8) -> u8 {
    if n < 3 { PAIR[n as usize] } else { recursive(n / 2) } //~ open: there is no theorem
}

pub fn lets_a_closure_out() -> impl Fn(usize) -> u8 {
    |at| PAIR[at] //~ open: can be run from outside
}

pub fn asks_twice(ask: impl Fn() -> u8) {
    assert!(ask() == ask()); //~ open: takes code from its caller
}

pub fn sorts_as_std_likes(mut pairs: [(u8, u8); 2]) {
    pairs = [(0, 1), (0, 2)];
    pairs.sort_unstable_by_key(|pair| pair.0);
    assert!(pairs[0].1 == 1); //~ open: std has a choice
}

/// The models of these have choices, but none that matters here.
pub fn has_idle_choices(n: u8, bytes: &[u8]) -> Vec<u8> {
    // aplomb: accept(assert) the caller sees to it
    assert!(n != 7, "{n} is unlucky");
    let first = PAIR[small!(n)]; //~ lean
    bytes.iter().map(|byte| byte ^ first).collect()
}

pub fn reads_a_nan(x: f32) {
    assert!((x + x).to_bits() == (x + x).to_bits()); //~ open: the bits of a float
}

pub fn uses_an_external(c: char) {
    assert!(c.is_alphabetic() || c != 'a'); //~ open: no definition in Lean
}

pub fn zero_sized<T>(items: &[T]) -> usize {
    items.len() + items.len() //~ open: there is no theorem
}

pub struct Guard(usize);

impl Drop for Guard {
    fn drop(&mut self) {
        let _ = PAIR[self.0]; //~ open: not proved in Lean
    }
}

pub fn consume<T>(_: T) {}

pub fn drops_through_generic_code(at: usize) {
    consume(Guard(at))
}

struct FieldGuard(usize);

impl Drop for FieldGuard {
    fn drop(&mut self) {
        let _ = PAIR[self.0]; //~ open: not proved in Lean
    }
}

trait Kind {
    type Held;
}

impl Kind for u8 {
    type Held = FieldGuard;
}

struct Holder<T: Kind>(T::Held);

fn release<T: Kind>(_: Holder<T>) {}

pub fn drops_an_associated_type(at: usize) {
    release::<u8>(Holder(FieldGuard(at)))
}

/// Dataflow infers that `width` is 1 to 3.
pub struct Inferred {
    width: u8,
}

impl Inferred {
    pub fn new(width: u8) -> Option<Inferred> {
        (1..4).contains(&width).then_some(Inferred { width })
    }

    pub fn share(&self) -> u8 {
        6 / (self.width * self.width % 5) //~ lean
    }

    pub fn part(&self) -> u8 {
        6 / self.width //~ open: cases.Inferred.meanwhile.never_fails
    }

    pub fn meanwhile(&mut self) -> u8 {
        let width = std::mem::replace(&mut self.width, 0);
        let part = self.part();
        self.width = width;
        part
    }
}

/// The user's invariant is that the fields are each other's complement.
pub struct Kept {
    bits: u8,
    inverse: u8,
}

impl Kept {
    pub fn new() -> Kept {
        Kept { bits: 0, inverse: 255 }
    }

    pub fn swap(&mut self) {
        *self = Kept { bits: self.inverse, inverse: self.bits };
    }

    pub fn test(&self) {
        assert!(self.bits ^ self.inverse == 255); //~ lean
    }
}

pub struct Broken(u8);

impl Broken {
    pub fn new(n: u8) -> Broken {
        Broken(n)
    }

    pub fn test(&self) -> u8 {
        6 / self.0 //~ open: assumes an invariant, but there is no theorem `cases.Broken.new.keeps_invariant`
    }
}

pub struct Preset(u8);

impl Preset {
    pub const ZERO: Preset = Preset(0);

    pub fn test(&self) -> u8 {
        6 / self.0 //~ open: cases.Preset.ZERO.keeps_invariant
    }
}

/// Dataflow infers that each link is below the length.
pub struct Linked(Vec<usize>);

impl Linked {
    pub fn new() -> Linked {
        Linked(vec![0])
    }

    pub fn add(&mut self) {
        self.0.push(self.0.len() - 1);
    }

    pub fn follow(&self, n: u8) -> usize {
        self.0[if small!(n) < 2 { self.0[0] } else { usize::MAX }] //~ lean
    }
}

pub struct Leaky(u8);

impl Leaky {
    pub fn new() -> Leaky {
        Leaky(1)
    }

    pub fn leak(&mut self) -> &mut u8 {
        &mut self.0
    }

    pub fn test(&self) -> u8 {
        6 / self.0 //~ open: weaker or another statement
    }
}

pub struct Erased(u8);

impl Erased {
    pub fn boxed() -> Box<dyn std::any::Any> {
        Box::new(Erased(0))
    }

    pub fn test(&self) -> u8 {
        6 / self.0 //~ open: weaker or another statement
    }
}

#[derive(Clone, Copy)]
pub struct Stored(u8);

static STORED: std::sync::Mutex<Stored> = std::sync::Mutex::new(Stored(0));

impl Stored {
    pub fn get() -> Option<Stored> {
        STORED.lock().ok().map(|stored| *stored)
    }

    pub fn test(&self) -> u8 {
        6 / self.0 //~ open: weaker or another statement
    }
}
