pub fn field(text: &str) -> &str {
    let position = text
        .find('=') // The first one.
        .unwrap();
    let _port: u16 = text.parse().unwrap_or(0);
    &text[..position]
}

pub fn careless_caller() -> usize {
    field("no sign").len() //~ fails
}

pub fn careless_through_helper() -> u32 {
    helper(1 << 20) //~ fails
}

fn helper(side: u32) -> u32 {
    area(side, side)
}

pub fn careful_caller(side: u8) -> u32 {
    helper(side.into())
}

pub fn area(width: u32, h: u32) -> u32 {
    width * h
}

pub fn gap(high: u8, low: u8) -> u8 {
    low - high //~ fails
}

pub fn swapped_names(b: u16, a: u16) -> u16 {
    b - a
}

pub fn last(items: &[u8]) -> u8 {
    let _unrelated = items.first();
    let len = items.len();
    items[len.wrapping_sub(1)]
}

pub fn pick(list: &[u8], index: usize) -> u8 {
    assert!(index != 7, "not {index}");
    list[index]
}

pub fn uses_the_renamed(items: &[u8]) -> u8 {
    pick(items, 0) + 1
}

pub mod texts {
    pub fn to_be_moved(text: &str) -> &str {
        let _also_edited = text.len();
        &text[1..]
    }
}

pub fn unrelated(items: &[u16], twice: bool) -> u32 {
    u32::from(items[0]) << u32::from(twice) //~ fails
}

pub fn port(text: &str) -> usize {
    let found = text.parse().ok();
    found.unwrap() //~ fails
}

pub fn sign(x: i8) -> u8 {
    if x < 0 {
        unreachable!() //~ fails
    }
    1
}

pub fn turns_careless(side: u16) -> u32 {
    area(side.into(), 1 << 20) //~ fails
}

pub fn stays_careless(side: u32) -> u32 {
    area(2, side)
}

pub fn gets_more_careless(side: u32) -> u32 {
    let first = area(side, 3);
    area(first, 5) //~ fails
}

pub fn third(items: &[u32]) -> u32 {
    items[2] //~ fails
}

pub fn third_of_two(items: [u32; 2]) -> u32 {
    third(&items)
}

#[macro_export]
macro_rules! edited_macro { //~ fails
    ($x:expr) => {
        $x / 0
    };
}

#[macro_export]
macro_rules! kept_macro {
    ($x:expr) => { $x + 1 };
}

pub struct Rows {
    pub names: Vec<u8>,
    pub sizes: Vec<u8>,
    pub sum: u8,
}

pub fn lookup(rows: &Rows, at: usize) -> u8 {
    rows.sizes[at] //~ fails
}

impl Rows {
    pub fn to_be_method(&self, more: u8) -> u8 {
        self.sum.checked_add(more).expect("it fits")
    }
}

pub fn small(x: u8) -> u8 {
    if x < 2 { x } else { panic!() } //~ fails
}

fn digit(at: usize) -> u8 {
    b"012"[at]
}

fn work(at: usize) -> u8 {
    if at == 50 {
        return digit(7); //~ fails
    }
    digit(at % 4)
}

pub fn start(at: usize) -> u8 {
    work(at)
}

pub fn loses_its_docs(items: &[i8]) -> i8 {
    items[5] //~ fails
}
