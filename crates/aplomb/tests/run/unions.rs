//@ impure: a union
use std::mem::{ManuallyDrop, MaybeUninit};

#[derive(Clone, Copy)]
#[repr(C)]
union Word {
    whole: u32,
    bytes: [u8; 4],
    real: f32,
    low: u8,
    signed: i32,
    same: u32,
}

const ONE: Word = Word { real: 1.0 };

fn bytes_of(word: &Word) -> &[u8; 4] {
    unsafe { &word.bytes }
}

fn numbers() {
    let mut word = Word { bytes: [1, 2, 3, 0xff] };
    unsafe {
        println!("{} {} {} {:?}", word.whole, word.low, word.signed, bytes_of(&word));
        word.same = 7;
        word.whole += 1;
        word.bytes[1] = 9;
        println!("{} {:x}", word.same, ONE.whole);
        match word {
            Word { low: 0 } => println!("zero"),
            Word { whole } => println!("{whole}"),
        }
        let pointer = &raw mut word.whole;
        *pointer = 0x4000_0000;
        println!("{}", word.real);
    }
}

struct Loud(u8);

impl Drop for Loud {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}

union Slot<T> {
    empty: (),
    next: usize,
    value: ManuallyDrop<T>,
}

fn slots() {
    let mut slot = Slot { next: 3 };
    println!("{}", unsafe { slot.next });
    slot.value = ManuallyDrop::new(Loud(1));
    // It writes no byte.
    slot.empty = ();
    unsafe { ManuallyDrop::drop(&mut slot.value) };
    slot.value = ManuallyDrop::new(Loud(2));
    drop(ManuallyDrop::into_inner(unsafe { slot.value }));
    let _never_dropped = Slot { value: ManuallyDrop::new(Loud(3)) };

    let mut late: Slot<String> = Slot { empty: () };
    unsafe { (&raw mut late.value).write(ManuallyDrop::new("late".to_owned())) };
    println!("{}", unsafe { ManuallyDrop::take(&mut late.value) });
}

union Storage {
    inline: ManuallyDrop<[MaybeUninit<u16>; 2]>,
    heap: ManuallyDrop<Vec<u16>>,
}

struct Small {
    len: usize,
    storage: Storage,
}

impl Small {
    fn push(&mut self, item: u16) {
        unsafe {
            match self.len {
                0 | 1 => _ = (*self.storage.inline)[self.len].write(item),
                2 => self.storage = Storage { heap: ManuallyDrop::new(vec![self.get(0), self.get(1), item]) },
                _ => (*self.storage.heap).push(item),
            }
        }
        self.len += 1;
    }

    fn get(&self, index: usize) -> u16 {
        unsafe { if self.len > 2 { self.storage.heap[index] } else { self.storage.inline[index].assume_init() } }
    }
}

impl Drop for Small {
    fn drop(&mut self) {
        if self.len > 2 {
            unsafe { ManuallyDrop::drop(&mut self.storage.heap) }
        }
    }
}

union Guarded {
    number: u8,
}

impl Drop for Guarded {
    fn drop(&mut self) {
        println!("guard {}", unsafe { self.number });
    }
}

pub fn main() {
    numbers();
    slots();
    let mut small = Small { len: 0, storage: Storage { inline: ManuallyDrop::new([MaybeUninit::uninit(); 2]) } };
    for item in 0..5 {
        small.push(item * 10);
        println!("{}", small.get(item as usize / 2));
    }
    let mut guarded = Guarded { number: 1 };
    guarded.number = 2;
}
