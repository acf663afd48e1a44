//! Each function of strings and formatting that can panic, then the same call under its guard.

use std::io::BufRead;

pub fn slice(s: &str, i: usize) {
    let _ = &s[i..]; //~ refuted range
}

pub fn guarded_slice(s: &str, i: usize) {
    if i == s.len() {
        let _ = &s[i..]; //~ proved range
    }
}

pub fn split_at(s: &str, i: usize) {
    let _ = s.split_at(i); //~ refuted range
}

pub fn guarded_split_at(s: &str, i: usize) {
    if i == 0 {
        let _ = s.split_at(i); //~ proved range
    }
}

pub fn first_char(s: &str) {
    let _ = s.chars().next().unwrap(); //~ refuted unwrap
}

pub fn guarded_first_char(s: &str) {
    if !s.is_empty() {
        let _ = s.chars().next().unwrap(); //~ proved unwrap
    }
}

pub fn truncate(s: &mut String, i: usize) {
    let _ = s.truncate(i); //~ refuted range
}

pub fn guarded_truncate(s: &mut String, i: usize) {
    if i >= s.len() {
        let _ = s.truncate(i); //~ proved range
    }
}

pub fn insert(s: &mut String, i: usize) {
    let _ = s.insert(i, 'a'); //~ refuted range
}

pub fn guarded_insert(s: &mut String, i: usize) {
    if i == 0 {
        let _ = s.insert(i, 'a'); //~ proved range
    }
}

pub fn remove(s: &mut String) {
    let _ = s.remove(0); //~ refuted range
}

pub fn guarded_remove(s: &mut String) {
    if !s.is_empty() {
        let _ = s.remove(0); //~ proved range
    }
}

pub fn pop(s: &mut String) {
    let _ = s.pop().unwrap(); //~ refuted unwrap
}

pub fn guarded_pop(s: &mut String) {
    if !s.is_empty() {
        let _ = s.pop().unwrap(); //~ proved unwrap
    }
}

pub fn repeat(n: usize) {
    let _ = "ab".repeat(n); //~ refuted call
}

pub fn guarded_repeat(n: usize) {
    if n < 1000 {
        let _ = "ab".repeat(n); //~ proved call
    }
}

pub fn encode(c: char) {
    let _ = c.encode_utf8(&mut [0; 1]).len(); //~ refuted call
}

pub fn guarded_encode(c: char) {
    if c.is_ascii() {
        let _ = c.encode_utf8(&mut [0; 1]).len(); //~ proved call
    }
}

pub fn from_utf8(byte: u8) {
    let _ = std::str::from_utf8(&[byte]).unwrap().len(); //~ refuted unwrap
}

pub fn guarded_from_utf8(byte: u8) {
    if byte < 128 {
        let _ = std::str::from_utf8(&[byte]).unwrap().len(); //~ proved unwrap
    }
}

pub fn width(n: usize) {
    let _ = format!("{:n$}", 1); //~ refuted call
}

pub fn guarded_width(n: usize) {
    if n < 1000 {
        let _ = format!("{:n$}", 1); //~ proved call
    }
}

pub fn consume(mut a: &[u8], n: usize) {
    let _ = a.consume(n); //~ refuted range
}

pub fn guarded_consume(mut a: &[u8], n: usize) {
    if n <= a.len() {
        let _ = a.consume(n); //~ proved range
    }
}
