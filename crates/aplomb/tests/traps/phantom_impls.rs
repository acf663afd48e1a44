// Two impls for `PhantomData` differ only in its argument.

use std::marker::PhantomData;

trait Loud {}
impl Loud for u16 {}

trait Speak {
    fn speak(self, x: u8) -> u8;
}

impl Speak for PhantomData<u8> {
    fn speak(self, _: u8) -> u8 {
        0
    }
}

impl<T: Loud> Speak for PhantomData<T> {
    fn speak(self, x: u8) -> u8 {
        x
    }
}

pub fn louder(x: u8) -> u8 {
    PhantomData::<u16>.speak(x) + 1 //~ panics: louder(255)
}
