//! std's macros carry no position of ours, so each line here is recovered from the source's tokens.

pub fn arms(kind: u8) -> u8 {
    match kind {
        0 => unreachable!(), //~ refuted panic
        1 => 5,
        2 => todo!(), //~ refuted panic
        3 => unreachable!(), //~ refuted panic
        4 => panic!("four"), //~ refuted panic
        5 => panic!("{kind}"), //~ refuted panic
        _ => unimplemented!(), //~ refuted panic
    }
}

pub fn comparisons(left: u8, right: u8) {
    assert_eq!(left, left); //~ proved assert
    assert_ne!(left, right); //~ refuted assert
    debug_assert!(left > 3, "too small"); //~ refuted assert
    assert_eq!(left, 9, "not {}", 9); //~ refuted assert
}

pub fn closures(level: u8) {
    let first = || if level == 1 { unreachable!() }; //~ refuted panic
    if level == 2 {
        unreachable!() //~ refuted panic
    }
    first();
}

macro_rules! refuse {
    ($level:expr, $bad:expr) => {
        if $level == $bad {
            unreachable!() //~ refuted panic
        }
    };
}

pub fn own_macro(level: u8) {
    refuse!(level, 1);
    refuse!(level, 2);
    if level == 3 {
        unreachable!() //~ refuted panic
    }
}

pub fn sized(count: usize) -> Vec<u32> {
    let filler = 7;
    vec![filler; count] //~ refuted call
}

#[allow(dead_code)]
fn never_called(item: Option<u8>) -> u8 {
    item.unwrap() + 1 //~ unreached unwrap, unreached overflow
}

macro_rules! require {
    ($condition:expr) => {
        debug_assert!($condition) //~ refuted assert
    };
}

macro_rules! out_of_range {
    ($name:expr, $level:expr) => {
        panic!(concat!($name, ": {}"), $level) //~ refuted panic
    };
}

macro_rules! give_up {
    () => {
        todo!() //~ refuted panic
    };
}

pub fn macros_without_code_of_their_own(level: u8) {
    require!(level != 2);
    if level > 9 {
        out_of_range!("level", level)
    }
    match level {
        3 => give_up!(),
        4 => todo!(), //~ refuted panic
        _ => debug_assert!(level != 5), //~ refuted assert
    }
}

use std::debug_assert as promise;

pub fn renamed(level: u8) {
    assert!(level != 1); //~ refuted assert
    promise!(level != 2); //~ refuted assert
}
