//! Real results of functions whose models show provers less than they compute.

use std::collections::{BinaryHeap, HashMap, VecDeque};
use std::hint::black_box;

fn sorted(mut items: [u8; 2]) -> [u8; 2] {
    items.sort();
    items
}

fn wrapped_around() -> VecDeque<u8> {
    let mut deque = VecDeque::with_capacity(4);
    deque.push_back(1);
    deque.push_front(0);
    deque
}

pub fn numbers(case: u8) {
    match case {
        0 if 10u8.checked_pow(2) == Some(100) => panic!(), //~ panics: numbers(0)
        1 if 10u64.checked_pow(20).is_none() => panic!(), //~ panics: numbers(1)
        2 if 3u8.pow(5) == 243 => panic!(), //~ panics: numbers(2)
        3 if 0u8.pow(0) == 1 && 0u8.pow(3) == 0 => panic!(), //~ panics: numbers(3)
        4 if 15i16.pow(3) == 3375 => panic!(), //~ panics: numbers(4)
        5 if (-2i8).pow(7) == i8::MIN => panic!(), //~ panics: numbers(5)
        6 if 2i8.wrapping_pow(7) == i8::MIN => panic!(), //~ panics: numbers(6)
        7 if u64::MAX.ilog10() == 19 && u8::MAX.ilog(2) == 7 => panic!(), //~ panics: numbers(7)
        8 if u8::MAX.isqrt() == 15 && 1u8.isqrt() == 1 => panic!(), //~ panics: numbers(8)
        9 if 129u16.next_power_of_two() == 256 && 0u8.next_power_of_two() == 1 => panic!(), //~ panics: numbers(9)
        10 if 0u8.div_ceil(3) == 0 && 255u8.div_ceil(1) == 255 => panic!(), //~ panics: numbers(10)
        11 if (-7i8).rem_euclid(-128) == 121 => panic!(), //~ panics: numbers(11)
        12 if i8::MIN.abs_diff(i8::MAX) == 255 => panic!(), //~ panics: numbers(12)
        13 if 255u8.midpoint(252) == 253 => panic!(), //~ panics: numbers(13)
        14 if u16::from_be_bytes([1, 2]) == 258 && 258u16.to_le_bytes()[0] == 2 => panic!(), //~ panics: numbers(14)
        15 if "-128".parse() == Ok(i8::MIN) => panic!(), //~ panics: numbers(15)
        16 if "nan".parse::<f32>().is_ok_and(f32::is_nan) => panic!(), //~ panics: numbers(16)
        _ => {}
    }
}

pub fn text(case: u8) {
    match case {
        0 if "é🍀".chars().map(char::len_utf8).eq([2, 4]) => panic!(), //~ panics: text(0)
        1 if "é🍀".char_indices().next_back() == Some((2, '🍀')) => panic!(), //~ panics: text(1)
        2 if "🍀".chars().count() == 1 && "".chars().count() == 0 => panic!(), //~ panics: text(2)
        3 if "aé".find('é') == Some(1) && "aé".rfind("") == Some(3) => panic!(), //~ panics: text(3)
        4 if "aé".find(|c: char| c > 'a') == Some(1) => panic!(), //~ panics: text(4)
        5 if "a".split("").eq(["", "a", ""]) => panic!(), //~ panics: text(5)
        6 if "a,,".rsplit_terminator(',').eq(["", "a"]) => panic!(), //~ panics: text(6)
        7 if "a\r\n\nb".lines().eq(["a", "", "b"]) => panic!(), //~ panics: text(7)
        8 if " a ".split_whitespace().eq(["a"]) => panic!(), //~ panics: text(8)
        9 if "  ".trim().is_empty() && "a".trim() == "a" => panic!(), //~ panics: text(9)
        10 if "aba".trim_matches(|c| c == 'a') == "b" => panic!(), //~ panics: text(10)
        11 if "é".strip_suffix('é') == Some("") => panic!(), //~ panics: text(11)
        12 if "ß".to_uppercase() == "SS" && "İ".to_lowercase().len() == 3 => panic!(), //~ panics: text(12)
        13 if 'ΐ'.to_uppercase().count() == 3 => panic!(), //~ panics: text(13)
        14 if '\u{10ffff}'.escape_unicode().count() == 10 => panic!(), //~ panics: text(14)
        15 if 'ª'.is_lowercase() && '²'.is_numeric() && 'Ⓐ'.is_alphabetic() => panic!(), //~ panics: text(15)
        16 if std::str::from_utf8(&black_box([0xf0, 0x90, 0x80, 0x41])).is_err_and(|error| error.error_len() == Some(3)) => panic!(), //~ panics: text(16)
        17 if String::from_utf8_lossy(&[0xff]).len() == 3 => panic!(), //~ panics: text(17)
        18 if !"aé".is_ascii() && "a" < "b" => panic!(), //~ panics: text(18)
        19 if format!("{:3}", 1) == "  1" && 12.to_string().len() == 2 => panic!(), //~ panics: text(19)
        _ => {}
    }
}

pub fn sequences(case: u8) {
    match case {
        0 if [1, 1, 1].binary_search(&1).is_ok() && [1].binary_search(&2) == Err(1) => panic!(), //~ panics: sequences(0)
        1 if sorted([2, 1])[0] == 1 => panic!(), //~ panics: sequences(1)
        2 if [1, 2, 3].chunks(2).next_back() == Some(&[3][..]) => panic!(), //~ panics: sequences(2)
        3 if [1, 2, 3].rchunks_exact(2).remainder() == [1] => panic!(), //~ panics: sequences(3)
        4 if [1, 2].windows(3).len() == 0 => panic!(), //~ panics: sequences(4)
        5 if [0, 0].split(|&x| x == 0).count() == 3 => panic!(), //~ panics: sequences(5)
        6 if [7].repeat(0).is_empty() && [7, 8].repeat(2).len() == 4 => panic!(), //~ panics: sequences(6)
        7 if (0..3).flat_map(|n| 0..n).collect::<Vec<_>>().len() == 3 => panic!(), //~ panics: sequences(7)
        8 if (0..3).cycle().take(5).collect::<Vec<_>>().len() == 5 => panic!(), //~ panics: sequences(8)
        9 if (0..5).step_by(2).skip(1).count() == 2 => panic!(), //~ panics: sequences(9)
        10 if (250..=255u8).step_by(5).last() == Some(255) => panic!(), //~ panics: sequences(10)
        11 if (-128..127i8).nth(254) == Some(126) => panic!(), //~ panics: sequences(11)
        12 if [[1, 2]].iter().flatten().size_hint() == (2, Some(2)) => panic!(), //~ panics: sequences(12)
        13 if Vec::<u8>::with_capacity(9).capacity() == 9 => panic!(), //~ panics: sequences(13)
        14 if HashMap::from([(1, 2), (3, 4)]).get(&3) == Some(&4) => panic!(), //~ panics: sequences(14)
        15 if BinaryHeap::from(vec![3, 1]).pop() == Some(3) => panic!(), //~ panics: sequences(15)
        16 if !wrapped_around().as_slices().1.is_empty() => panic!(), //~ panics: sequences(16)
        _ => {}
    }
}

pub fn numbered_to_the_end(n: usize) {
    (0..=usize::MAX).enumerate().nth(n); //~ panics: numbered_to_the_end(usize::MAX)
}

pub fn counted_twice(units: &[()]) -> usize {
    units.iter().chain(units).count() //~ panics: counted_twice(&[(); usize::MAX])
}

pub fn widened<T>(items: &[T]) -> Vec<u8> {
    items.iter().map(|_| 0).collect() //~ panics: widened(&[(); usize::MAX])
}

pub fn pushed<T>(mut items: Vec<T>, item: T) {
    items.push(item) //~ panics: pushed(Vec::from([(); usize::MAX]), ())
}

pub fn flattened(n: usize) -> Vec<usize> {
    (0..1).flat_map(|_| 0..n).collect() //~ panics: flattened(usize::MAX)
}

pub fn table(n: usize) -> HashMap<u8, u8> {
    HashMap::with_capacity(n) //~ panics: table(usize::MAX / 4)
}

pub fn paired(n: usize) -> Vec<u8> {
    (0..n).flat_map(|_| [0, 1]).collect() //~ panics: paired(usize::MAX / 3)
}

pub fn inside_a_character(s: &str) -> &str {
    if s.starts_with('é') { &s[1..] } else { s } //~ panics: inside_a_character("é")
}

pub fn last_word(s: &str) -> &str {
    let mut words = s.split_whitespace();
    words.next_back();
    words.collect::<Vec<_>>()[0] //~ panics: last_word("a ")
}

pub fn dropped_by_constant() {
    const NEEDS_DROP: bool = std::mem::needs_drop::<std::time::Duration>();
    assert!(NEEDS_DROP); //~ panics: dropped_by_constant()
}
