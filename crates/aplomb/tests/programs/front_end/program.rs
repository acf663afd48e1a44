//@ flags: --engines dataflow
//! A file with a `main` is a program, and its public functions are entries still.

fn share(parts: u8) -> u8 {
    8 / parts //~ unknown divide
}

fn main() {
    share(0);
}

pub fn next(x: u8) -> u8 {
    share(1);
    x + 1 //~ unknown overflow
}
