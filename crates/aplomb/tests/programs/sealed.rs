//! A trait that outside code cannot implement has only the impls that the package gives it.

mod private {
    pub trait Sealed {}
    impl Sealed for u8 {}
    impl Sealed for u32 {}
}

pub trait Word: private::Sealed {
    const BYTES: usize;
    fn bytes(&self) -> usize;

    fn words_in(length: usize) -> usize
    where
        Self: Sized,
    {
        length / Self::BYTES //~ proved divide
    }
}

impl Word for u8 {
    const BYTES: usize = 1;
    fn bytes(&self) -> usize {
        1
    }
}

impl Word for u32 {
    const BYTES: usize = 4;
    fn bytes(&self) -> usize {
        4
    }
}

pub fn last_byte<W: Word>(bytes: [u8; 4]) -> u8 {
    bytes[W::BYTES - 1] //~ proved index, proved overflow
}

pub fn past_the_end<W: Word>(bytes: [u8; 4]) -> u8 {
    bytes[W::BYTES] //~ refuted index
}

pub fn ratio<A: Word, B: Word>(first: &A, second: &B) -> usize {
    8 / (first.bytes() / second.bytes()) //~ refuted divide, proved divide
}

mod object {
    pub trait Sealed {}
    impl Sealed for u16 {}
}

pub trait Step: object::Sealed {
    fn step(&self) -> u8;
}

impl Step for u16 {
    fn step(&self) -> u8 {
        2
    }
}

pub fn steps(object: &dyn Step) -> u8 {
    200 / object.step() //~ proved divide
}
