//@ flags: --engines dataflow
//! Outside code expands an exported macro with its own arguments.

pub fn half(x: u8) -> u8 {
    x / 2
}

#[macro_export]
macro_rules! forwards {
    ($($x:expr),*) => { [$($crate::half($x)),*] };
}

#[macro_export]
macro_rules! forwards_twice {
    ($x:expr) => { $crate::forwards!($x, $crate::half($x)) };
}

#[macro_export]
macro_rules! first { //~ unknown call
    ($items:expr) => { $items[0] };
}

#[macro_export]
macro_rules! by_another { //~ unknown call
    ($items:expr) => { $crate::half($crate::first!($items)) };
}

macro_rules! not_exported {
    ($items:expr) => { $items[0] };
}

macro_rules! make {
    ($name:ident) => {
        #[macro_export]
        macro_rules! $name { () => { None::<u8>.unwrap() }; } //~ unknown call
    };
}

make!(made);
