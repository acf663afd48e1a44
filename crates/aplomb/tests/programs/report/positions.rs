//! A refuted check is reported where the compiled code's backtrace puts it.

macro_rules! double {
    ($value:expr) => {
        $value * 2 //~ refuted overflow
    };
}

macro_rules! require {
    ($condition:expr) => {
        if !$condition {
            panic!("required"); //~ refuted panic
        }
    };
}

macro_rules! define_getter {
    ($name:ident) => {
        pub fn $name(items: &[u8]) -> u8 {
            items[3] //~ refuted index
        }
    };
}

define_getter!(fourth);

pub fn in_a_macro_body(value: u8) -> u8 {
    double!(value)
}

pub fn in_a_macro_that_panics(value: u8) {
    require!(value != 7);
}

pub fn at_the_end_of_a_chain(items: &[u8]) -> u8 {
    items
        .first()
        .copied()
        .map(|item| item / 2) //~ proved divide
        .filter(|item| *item > 1)
        .unwrap() //~ refuted unwrap
}

#[track_caller]
fn tracked(value: Option<u8>) -> u8 {
    value.unwrap() //~ refuted unwrap
}

pub fn through_a_function_that_blames_its_caller(value: Option<u8>) -> u8 {
    tracked(value)
}

#[inline(always)]
fn inlined(left: u32, right: u32) -> u32 {
    left % right //~ refuted divide
}

pub fn through_an_inlined_function(value: u32) -> u32 {
    inlined(9, value)
}

pub fn in_a_closure(value: Option<u8>) -> Option<u8> {
    value.map(|inner| {
        inner - 1 //~ refuted overflow
    })
}

pub fn in_a_long_assertion(left: u8, right: u8) {
    assert_eq!( //~ refuted assert
        left,
        right,
        "{} and {} differ",
        left,
        right,
    );
}
