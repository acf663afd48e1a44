//@ flags: --engines dataflow
use std::cell::Cell;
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
