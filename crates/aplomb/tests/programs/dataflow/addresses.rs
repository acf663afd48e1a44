//@ flags: --engines dataflow
use std::marker::PhantomData;
use std::ptr::NonNull;

pub struct Words<'a> {
    start: *const u32,
    at: *const u32,
    end: *const u32,
    life: PhantomData<&'a [u32]>,
}

impl<'a> Words<'a> {
    pub fn new(words: &'a [u32]) -> Self {
        let range = words.as_ptr_range();
        Words { start: range.start, at: range.start, end: range.end, life: PhantomData }
    }

    pub fn take(&mut self) -> Option<u32> {
        if self.bytes_left() < 4 {
            return None;
        }
        let word = unsafe { *self.at };
        self.at = unsafe { self.at.add(1) };
        assert!(self.at <= self.end); //~ proved assert
        Some(word)
    }

    pub fn bytes_left(&self) -> usize {
        self.end as usize - self.at as usize //~ proved overflow
    }

    pub fn taken(&self) -> usize {
        usize::try_from(unsafe { self.at.offset_from(self.start) }).unwrap() //~ proved unwrap
    }

    pub fn backwards(&self) -> usize {
        self.at as usize - self.end as usize //~ unknown overflow
    }
}

pub fn aligned(bytes: &[u8]) {
    if bytes.len() >= 16 {
        let start = bytes.as_ptr();
        let next = unsafe { start.add(16 - (start as usize & 15)) };
        assert!(next > start); //~ proved assert
        assert_eq!(next as usize % 16, 0); //~ proved assert
    }
}

pub fn not_null(value: &mut u8) -> NonNull<u8> {
    NonNull::new(value).unwrap() //~ proved unwrap
}

pub fn still_not_null(pointer: NonNull<u8>) -> usize {
    pointer.as_ptr() as usize - 1 //~ proved overflow
}

pub fn position_of_rest(text: &[u8]) -> usize {
    let [_, _, rest @ ..] = text else { return 0 };
    if text.len() > 2 { text[2..].as_ptr() as usize - text.as_ptr() as usize } else { rest.len() } //~ proved overflow
}
