use std::cell::Cell;
use std::mem::ManuallyDrop;

#[derive(Clone, Copy)]
pub union Word {
    pub whole: u16,
    pub halves: [u8; 2],
    pub low: u8,
    pub same: u16,
    pub nothing: (),
}

// MIR prints the first field's name here.
pub fn made_by_another_field() -> u16 {
    8 / unsafe { Word { halves: [0, 0] }.whole } //~ panics: made_by_another_field()
}

pub fn changed_in_part() -> u16 {
    let mut word = Word { whole: 0x0101 };
    unsafe { word.halves[0] = 0 };
    unsafe { word.halves[1] = 0 };
    8 / unsafe { word.whole } //~ panics: changed_in_part()
}

pub fn under_a_twin() -> u16 {
    let mut word = Word { whole: 1 };
    unsafe { word.same -= 1 };
    8 / unsafe { word.whole } //~ panics: under_a_twin()
}

pub fn after_a_write_of_nothing() -> u16 {
    let mut word = Word { whole: 0 };
    word.nothing = ();
    8 / unsafe { word.whole } //~ panics: after_a_write_of_nothing()
}

pub fn through_an_older_pointer() -> u8 {
    let mut word = Word { whole: 1 };
    let all = &raw mut word;
    unsafe {
        let whole = &raw mut (*all).whole;
        (*all).low = 1;
        *whole = 0;
    }
    8 / unsafe { word.low } //~ panics: through_an_older_pointer()
}

pub fn through_a_pointer_to_a_local() -> u8 {
    let mut word = Word { whole: 1 };
    let whole = &raw mut word.whole;
    word.low = 1;
    unsafe { *whole = 0 };
    8 / unsafe { word.low } //~ panics: through_a_pointer_to_a_local()
}

pub fn from_the_caller(word: Word) -> u8 {
    if unsafe { word.whole } == 0 { 1 } else { 8 / unsafe { word.low } } //~ panics: from_the_caller(Word { halves: [0, 1] })
}

union Cells {
    unsigned: ManuallyDrop<Cell<u8>>,
    signed: ManuallyDrop<Cell<i8>>,
}

pub fn through_a_shared_reference() -> u8 {
    let cells = Cells { unsigned: ManuallyDrop::new(Cell::new(1)) };
    let signed = unsafe { &cells.signed };
    unsafe { cells.unsigned.set(1) };
    signed.set(0);
    8 / unsafe { cells.unsigned.get() } //~ panics: through_a_shared_reference()
}

union Borrows<'a> {
    unsigned: &'a mut u8,
    signed: &'a mut i8,
}

pub fn through_a_stored_borrow() -> u8 {
    let mut number = 1;
    let borrows = Borrows { unsigned: &mut number };
    unsafe { *borrows.unsigned = 0 };
    8 / number //~ panics: through_a_stored_borrow()
}

pub fn through_a_punned_borrow() -> u8 {
    let mut number = 1;
    let borrows = Borrows { unsigned: &mut number };
    let signed = unsafe { borrows.signed };
    *signed = 0;
    8 / number //~ panics: through_a_punned_borrow()
}

union Pair {
    parts: (u8, u8),
    _whole: u16,
}

pub fn beside_a_borrow() -> u8 {
    let mut pair = Pair { parts: (1, 1) };
    let (first, second) = unsafe { (&mut pair.parts.0, &mut pair.parts.1) };
    (*second, *first) = (1, 0);
    8 / unsafe { pair.parts.0 } //~ panics: beside_a_borrow()
}

#[derive(Clone, Copy)]
pub struct Positive(u8);

impl Positive {
    pub fn one() -> Positive {
        Positive(1)
    }

    pub fn forged() -> Positive {
        union Forge {
            raw: u8,
            made: Positive,
        }
        unsafe { Forge { raw: 0 }.made }
    }

    pub fn divide(self) -> u8 {
        8 / self.0 //~ panics: Positive::forged().divide()
    }
}

union Code {
    unsigned: fn(u8) -> u8,
    wrapped: fn(std::num::Wrapping<u8>) -> u8,
}

fn inverse(x: u8) -> u8 {
    8 / x //~ panics: call_under_another_type()
}

pub fn call_under_another_type() -> u8 {
    let harmless: fn(std::num::Wrapping<u8>) -> u8 = |x| x.0;
    harmless(std::num::Wrapping(inverse(1))) / 2 + unsafe { (Code { unsigned: inverse }.wrapped)(std::num::Wrapping(0)) } / 2
}

pub union Open {
    pub code: fn(u16) -> u16,
}

pub fn hands_out() -> Open {
    Open { code: |x| 8 / x } //~ panics: unsafe { (hands_out().code)(0) }
}

union Guard {
    number: u8,
}

impl Drop for Guard {
    fn drop(&mut self) {
        let _ = 8 / unsafe { self.number }; //~ panics: guarded(0)
    }
}

pub fn guarded(number: u8) {
    let _guard = Guard { number };
}
