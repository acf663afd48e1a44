//@ flags: --engines dataflow
use std::cell::Cell;
use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::cmp::Reverse;

pub fn by_score(rows: &mut [(String, Option<u64>)], ranks: &[u8; 2]) {
    rows.sort_by_key(|row| (Reverse(row.1), ranks[row.0.len() % 2])); //~ proved call
}

pub fn by_turn(items: &mut [u8]) {
    let mut turn = 0u8;
    items.sort_by_key(move |item| { //~ unknown call
        turn = turn.wrapping_add(1);
        item ^ turn
    });
}

pub fn by_cell(items: &mut [Cell<u8>]) {
    items.sort_unstable_by_key(|item| item.replace(!item.get())); //~ unknown call
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    rank: Rank,
    name: String,
    tags: Vec<(u8, Option<i32>)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    None,
    Numbered(u8),
    Placed { x: i32, y: i32 },
}

pub fn by_derived_order(rows: &mut [Row]) {
    rows.sort(); //~ proved call
    rows.sort_unstable_by_key(|row| Reverse(row.rank)); //~ proved call
    rows.sort_by_key(|row| row.name.clone()); //~ proved call
}

pub fn by_comparison(rows: &mut [(u8, String, f64)], is_descending: bool) {
    rows.sort_by(|a, b| b.1.cmp(&a.1)); //~ proved call
    rows.sort_by(|a, b| a.0.cmp(&b.0).reverse().then_with(|| a.1.len().cmp(&b.1.len()))); //~ proved call
    rows.sort_by(|a, b| a.2.total_cmp(&b.2)); //~ proved call
    rows.sort_by(|a, b| if is_descending { b.0.cmp(&a.0) } else { a.0.cmp(&b.0) }); //~ proved call
    rows.sort_by(|a, b| a.2.partial_cmp(&b.2).unwrap()); //~ proved call, unknown unwrap
}

pub fn by_difference(items: &mut [(u8, u8)]) {
    items.sort_by(|a, b| (a.0.wrapping_sub(b.0) as i8).cmp(&0)) //~ unknown call
}

pub fn with_nan(items: &mut [(u8, u8)]) {
    let key = |it: &(u8, u8)| (f32::from(it.0) - 80.0).sqrt();
    items.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(Equal)) //~ unknown call
}

#[derive(PartialEq, Eq)]
pub enum Hand {
    Rock(u8),
    Paper,
    Scissors,
}

impl Ord for Hand {
    fn cmp(&self, other: &Hand) -> Ordering {
        use Hand::*;
        match (self, other) {
            (Rock(_), Paper) | (Paper, Scissors) | (Scissors, Rock(_)) => Less,
            (Paper, Rock(_)) | (Scissors, Paper) | (Rock(_), Scissors) => Greater,
            _ => Equal,
        }
    }
}

impl PartialOrd for Hand {
    fn partial_cmp(&self, other: &Hand) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

pub fn in_a_circle(hands: &mut [Hand]) {
    hands.sort() //~ unknown call
}
