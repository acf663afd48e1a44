//! A type that MIR prints as it does a parameter, in a body that does not name it.

trait Share {
    fn share(x: u8) -> u8;
}

struct Item;

impl Share for Item {
    fn share(x: u8) -> u8 {
        8 / x //~ panics: hidden_by_a_parameter(0)
    }
}

impl Share for u8 {
    fn share(x: u8) -> u8 {
        x
    }
}

type Alias = Item;

fn generic<Item: Share>(x: u8) -> u8 {
    <Alias as Share>::share(x)
}

pub fn hidden_by_a_parameter(x: u8) -> u8 {
    generic::<u8>(x)
}
