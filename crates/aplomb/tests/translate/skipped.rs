//! What is outside the subset is skipped with its line and reason, and the rest is still written.

use std::cell::Cell;
use std::collections::HashMap;

pub fn through_a_pointer(pointer: *const u8) -> u8 {
    unsafe { *pointer } //~ skipped: through a raw pointer
}

pub fn calls_it(flag: bool) -> u8 {
    if flag {
        return 1;
    }
    through_a_pointer(std::ptr::null()) //~ skipped: by way of `through_a_pointer`
}

fn second(items: &[u8; 2]) -> u8 {
    //~ lean: opaque second (items : List U8) : Result U8
    unsafe { *items.as_ptr().add(1) } //~ skipped: through a raw pointer
}

fn first_mut(items: &mut [u8]) -> &mut u8 {
    //~ lean: opaque first_mut (items : List U8) : Result (U8 × (U8 → List U8))
    unsafe { &mut *items.as_mut_ptr() } //~ skipped: through a raw pointer
}

/// Its helpers get all that they read as arguments, so it is translated without them.
pub fn above_unsafe_code(mut items: [u8; 2]) -> u8 {
    *first_mut(&mut items) = 1;
    second(&items)
}

pub struct Raw(*const u8);

fn behind(raw: &Raw) -> u8 {
    unsafe { *raw.0 } //~ skipped: through a raw pointer
}

pub fn reads_what_it_is_not_given(raw: &Raw) -> u8 {
    behind(raw) //~ skipped: by way of `behind`
}

fn counted(items: &[u8; 2]) -> u8 {
    unsafe { *items.as_ptr() + TOTAL } //~ skipped: through a raw pointer
}

pub fn depends_on_a_static(items: &[u8; 2]) -> bool {
    counted(items) == counted(items) //~ skipped: by way of `counted`
}

pub fn shared(cell: &Cell<u8>) { cell.set(1) } //~ skipped: mutation behind `&`

static mut TOTAL: u8 = 0;

pub fn global() -> u8 {
    unsafe { TOTAL } //~ skipped: a static that can change
}

pub fn clock() -> bool {
    std::env::var("HOME").is_ok() //~ skipped: std::env::var
}

pub fn first_key(map: &HashMap<u8, u8>) -> Option<&u8> {
    map.keys().next() //~ skipped: the order of a hash table
}

pub fn thins_out(mut map: HashMap<u8, u8>) {
    map.retain(|key, _| 1 / *key > 0) //~ skipped: the order of a hash table
}

pub fn is_letter(c: char) -> bool {
    //~ lean: opaque std.char.is_alphabetic
    c.is_alphabetic()
}

pub fn check_lookups(a: u8, b: u8, c: u8) -> u32 {
    let mut map = HashMap::new();
    for key in [a, b, c, a] {
        *map.entry(key).or_insert(0) += 1;
    }
    map.remove(&b);
    map[&a] + map.len() as u32
}

pub fn counts_calls(a: &[u8], b: &[u8]) -> u32 {
    let mut calls = 0;
    for _ in a.iter().map(|_| calls += 1).zip(b) {} //~ skipped: how many items std takes
    calls
}

pub fn rest_after_zip(a: &[u8]) -> usize {
    let mut items = a.iter();
    items.by_ref().zip(0..1u8).count(); //~ skipped: how many items std takes
    items.len()
}

fn pairs<I: Iterator>(items: I, other: &[u8]) -> usize {
    items.zip(other).count()
}

pub fn through_generic_code(a: &[u8], b: &[u8]) -> usize {
    pairs(a.iter().map(|x| 1 / x), b) //~ skipped: how many items std takes
}

pub fn counts_comparisons(items: &mut [u8]) -> u32 {
    let mut calls = 0;
    items.sort_by_key(|item| { calls += 1; *item }); //~ skipped: which elements std compares
    calls
}

pub fn is_there(path: &std::path::Path) -> bool {
    path.exists() //~ skipped: exists
}

extern "C" {
    fn close(descriptor: i32) -> i32;
}

pub fn closes(descriptor: i32) -> i32 {
    unsafe { close(descriptor) } //~ skipped: close
}

pub fn check_plain_zips(a: u8, b: u8, c: u8) -> u32 {
    let (long, short) = ([a, b, c], [c, a]);
    let products = long.iter().cloned().zip(short).map(|(x, y)| x as u32 * y as u32);
    products.sum::<u32>() + pairs(long.iter(), &short) as u32
}
