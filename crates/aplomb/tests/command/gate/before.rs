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

pub struct Rows {
    pub names: Vec<u8>,
    pub sizes: Vec<u8>,
    pub total: u8,
}

pub fn lookup(rows: &Rows, at: usize) -> u8 {
    rows.names[at]
}

pub fn to_be_method(rows: &Rows, more: u8) -> u8 {
    rows.total.checked_add(more).expect("it fist")
}

pub fn small(x: u8) -> u8 {
    if x < 200 { x } else { panic!() }
}

fn digit(at: usize) -> u8 {
    b"012"[at]
}

fn work(at: usize) -> u8 {
    digit(at % 4)
}

pub fn start(at: usize) -> u8 {
    work(at)
}

/// Panics if there is none.
pub fn loses_its_docs(items: &[i8]) -> i8 {
    items[5]
}
