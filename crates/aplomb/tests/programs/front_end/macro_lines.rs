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
    item.unwrap() + 1 //~ proved unwrap, proved overflow
}
