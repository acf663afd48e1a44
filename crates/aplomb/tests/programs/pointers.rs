//! Pointer code blinds neither the proofs nor the search.

use std::mem::MaybeUninit;

pub fn halves(words: &[u16]) -> u8 {
    let bytes = unsafe { std::slice::from_raw_parts(words.as_ptr().cast::<u8>(), words.len() * 2) };
    if words.is_empty() {
        return 0;
    }
    let high = bytes[1]; //~ proved index
    high + bytes[0] //~ refuted overflow, proved index
}

pub fn bits(value: f32) -> u32 {
    #[allow(unnecessary_transmutes)]
    let bits: u32 = unsafe { std::mem::transmute(value) };
    1 / (bits >> 31 ^ 1) //~ refuted divide
}

pub struct Stack {
    slots: [MaybeUninit<u8>; 2],
    len: usize,
}

impl Stack {
    pub fn new() -> Stack {
        Stack { slots: [MaybeUninit::uninit(); 2], len: 0 }
    }

    pub fn push(&mut self, item: u8) {
        assert!(self.len < 2); //~ refuted assert
        unsafe { self.slots.as_mut_ptr().add(self.len).write(MaybeUninit::new(item)) };
        self.len += 1; //~ proved overflow
    }
}

#[repr(C)]
pub struct Header(u8, u32, u16);

pub fn header(bytes: &[u8; 12]) -> u8 {
    bytes[size_of::<Header>() - 1] //~ proved index
}

pub fn items_in<T>(bytes: usize) -> usize {
    if size_of::<T>() == 0 { 0 } else { bytes / size_of::<T>() } //~ proved divide
}
