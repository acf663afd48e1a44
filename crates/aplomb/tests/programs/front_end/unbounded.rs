//@ flags: --overflow unbounded --engines dataflow,search

pub fn grows(level: u8) -> u8 {
    let more = level + 200 + 200;
    assert!(more > level); //~ proved assert
    assert!(more != 200 + 200); //~ refuted assert
    more
}

pub fn goes_below_zero(items: [u8; 4], at: usize) -> u8 {
    if at < 4 { items[at - 1] } else { 0 } //~ refuted index
}

pub fn goes_below_zero_in_a_model(items: Vec<u8>) -> u8 {
    items[items.len() - 1] //~ refuted index
}

pub fn stays_in_bounds(items: [u8; 4], at: usize) -> u8 {
    if 0 < at && at < 5 { items[at - 1] } else { 0 } //~ proved index
}
