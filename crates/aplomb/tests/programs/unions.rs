use std::mem::ManuallyDrop;

pub union Word {
    pub whole: u16,
    pub halves: [u8; 2],
}

pub fn last_written(x: u8) -> u16 {
    let mut word = Word { halves: [x, 0] };
    word.whole = 1;
    unsafe { word.whole += 1 }; //~ proved overflow
    8 / unsafe { word.whole } //~ proved divide
}

pub fn punned(x: u8) -> u16 {
    8 / unsafe { Word { halves: [x, 0] }.whole } //~ refuted divide
}

pub fn given(word: Word) -> u8 {
    8 / unsafe { word.halves[1] } //~ refuted divide, proved index
}

union Slot {
    empty: (),
    code: ManuallyDrop<Box<dyn Fn(i8) -> i8>>,
}

pub fn stored_code(x: i8) -> i8 {
    let mut slot = Slot { empty: () };
    slot.code = ManuallyDrop::new(Box::new(|x| x));
    let result = unsafe { (slot.code)(x) };
    unsafe { ManuallyDrop::drop(&mut slot.code) };
    result
}
