//@ flags: --engines horn

pub fn through_a_raw_pointer() {
    let mut a = 0;
    let pointer = &raw mut a;
    let before = a;
    unsafe { *pointer = 1 };
    assert!(a == before); //~ unknown assert
}

pub fn from_a_borrow() {
    let mut a = 0;
    let pointer = &mut a as *mut i32;
    unsafe { *pointer = 1 };
    assert!(a == 0); //~ unknown assert
}

pub fn copied_borrow() {
    let mut a = 0;
    let original = &mut a;
    let copy = unsafe { std::ptr::read(&original) };
    *copy = 1;
    assert!(a == 0); //~ unknown assert
}

pub fn without_pointers(a: u8) -> u8 {
    a / 2 + 1 //~ proved overflow
}
