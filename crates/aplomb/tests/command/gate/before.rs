pub fn field(line: &str) -> &str {
    let at = line.find('=').unwrap();
    &line[..at]
}

pub fn area(w: u32, h: u32) -> u32 {
    w * h
}

pub fn gap(high: u8, low: u8) -> u8 {
    high - low
}

pub fn swapped_names(a: u16, b: u16) -> u16 {
    a - b
}

pub fn last(items: &[u8]) -> u8 {
    let count = items.len();
    items[count.wrapping_sub(1)]
}

pub fn to_be_renamed(items: &[u8], at: usize) -> u8 {
    assert!(at != 7, "not {at}");
    items[at]
}

pub fn uses_the_renamed(items: &[u8]) -> u8 {
    to_be_renamed(items, 0) + 1
}

pub fn to_be_moved(text: &str) -> &str {
    &text[1..]
}

pub fn to_be_deleted(items: &[u16]) -> u16 {
    items[0]
}

pub fn port(text: &str) -> usize {
    let found = text.find(':');
    found.unwrap()
}

pub fn sign(x: i8) -> u8 {
    if x == 0 {
        unreachable!()
    }
    1
}

pub fn turns_careless(side: u16) -> u32 {
    area(side.into(), 2)
}

pub fn stays_careless(side: u32) -> u32 {
    area(side, 2)
}

pub fn gets_more_careless(side: u32) -> u32 {
    area(side, 3)
}

fn third(items: &[u32]) -> u32 {
    items[2]
}

pub fn third_of_two(items: [u32; 2]) -> u32 {
    third(&items)
}

#[macro_export]
macro_rules! edited_macro {
    ($x:expr) => {
        $x + 1
    };
}

#[macro_export]
macro_rules! kept_macro {
    ($x:expr) => {
        $x + 1
    };
}
