// Generic code runs the default of a provided method, but some of std's types do otherwise.
use std::io::Read;
use std::iter::repeat_n;

pub struct Ticket(u8);

impl Clone for Ticket {
    fn clone(&self) -> Ticket {
        Ticket(self.0 - 1)
    }
}

pub fn total<I: Iterator>(items: I) -> u32 {
    items.count() as u32
}

pub fn passed_on<J: Iterator>(items: J) -> u32 {
    total(items)
}

pub fn pick<I: Iterator<Item = Ticket>>(mut items: I, n: u8) -> u32 {
    items.nth(n as usize).map_or(999, |it| it.0 as u32)
}

pub fn pick_erased(items: &mut dyn Iterator<Item = Ticket>, n: u8) -> u32 {
    items.nth(n as usize).map_or(999, |it| it.0 as u32)
}

pub fn first_of_three<R: Read>(mut reader: R) -> u32 {
    let mut bytes = [0; 3];
    let _ = reader.read_exact(&mut bytes);
    bytes[0] as u32
}

pub fn check_count(a: u8, b: u8, _: u8) -> u32 {
    total(repeat_n(Ticket(a), b as usize))
}

pub fn check_through_a_caller(a: u8, b: u8, _: u8) -> u32 {
    passed_on(repeat_n(Ticket(a), b as usize))
}

pub fn check_inside_an_adaptor(a: u8, b: u8, c: u8) -> u32 {
    pick(repeat_n(Ticket(a), b as usize).skip(1), c)
}

pub fn check_object(a: u8, b: u8, c: u8) -> u32 {
    pick_erased(&mut repeat_n(Ticket(a), b as usize), c)
}

pub fn check_short_read(a: u8, b: u8, c: u8) -> u32 {
    first_of_three(&[a, b, a, b][..c as usize % 5])
}

pub fn check_no_copy(a: u8, b: u8, c: u8) -> u32 {
    total([a, b, c].iter()) + total(a..b)
}
