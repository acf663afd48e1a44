//! MIR prints the name of a function that returns a function pointer where the pointer's own would be.

type Step = fn(u8) -> u8;

fn next(x: u8) -> u8 {
    x + 1 //~ refuted overflow
}

fn halve(x: u8) -> u8 {
    x / 2 //~ proved divide
}

fn pick(n: u8) -> Step {
    if 8 / n > 1 { next } else { halve } //~ refuted divide
}

fn picker() -> fn(u8) -> Step {
    pick
}

fn same<T>(value: T) -> T {
    value
}

pub fn run(n: u8, x: u8) -> u8 {
    same(picker)()(n)(x)
}

#[derive(Clone)]
struct Table([Option<Step>; 2]);

pub fn looked_up(at: bool) -> u8 {
    let table = Table([Some(halve), None]).clone();
    table.0[at as usize].unwrap()(1) //~ refuted unwrap
}
