//@ flags: --engines exhaustion
pub fn gray(code: u8) {
    let (mut value, mut rest) = (0, code ^ (code >> 1));
    while rest != 0 {
        value ^= rest;
        rest >>= 1;
    }
    assert_eq!(value, code); //~ proved assert
}

pub enum Side {
    Left(bool),
    Right(Option<i8>),
}

pub fn one_of_two(side: &Side) -> i8 {
    match *side {
        Side::Left(flag) => 100 / (i8::from(flag) + 1), //~ proved divide
        Side::Right(step) => step.unwrap_or(0) - 1,     //~ unknown overflow
    }
}

pub fn closed() {
    let squares = vec![0, 1, 4, 9];
    assert_eq!(squares[3] + "33".parse::<usize>().unwrap(), 42); //~ proved index, proved unwrap, proved assert
}

pub fn open_sign() {
    assert!((-1.0f64).sqrt().is_sign_negative()); //~ unknown assert
}

pub fn too_many(number: u32) {
    assert!(number & 6 <= number); //~ unknown assert
}
