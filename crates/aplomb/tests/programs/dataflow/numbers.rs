//@ flags: --engines dataflow

pub fn halves(a: u128, b: u128) -> u128 {
    a / 2 + b / 2 + 1 //~ proved overflow
}

pub fn halves_and_two(a: u128, b: u128) -> u128 {
    a / 2 + b / 2 + 2 //~ unknown overflow
}

pub fn masked(table: &[u8; 21], key: u32) -> u8 {
    table[(key & 0b10100) as usize] //~ proved index
}

pub fn ring(slots: &[u8], turn: usize) -> u8 {
    if slots.is_empty() { 0 } else { slots[turn % slots.len()] } //~ proved index
}

pub fn triples(data: &[u8]) -> u8 {
    let (end, mut at, mut mix) = (data.len() - data.len() % 3, 0, 0);
    while at < end {
        mix ^= data[at + 2]; //~ proved index
        at += 3;
    }
    mix
}

pub fn ragged_triples(data: &[u8]) -> u8 {
    let (mut at, mut mix) = (0, 0);
    while at < data.len() {
        mix ^= data[at + 2]; //~ unknown index
        at += 3;
    }
    mix
}

pub fn widen(from: &[u8], to: &mut [u8]) {
    if to.len() / 2 < from.len() {
        return;
    }
    let mut written = 0;
    for &byte in from {
        to[written + 1] = byte; //~ proved index
        written += 2;
    }
}

pub fn total(samples: &[u8; 1000]) -> u32 {
    let mut sum = 0;
    for &sample in samples {
        sum += u32::from(sample); //~ proved overflow
    }
    sum
}

pub fn narrow_total(samples: &[u8; 258]) -> u16 {
    let mut sum = 0;
    for &sample in samples {
        sum += u16::from(sample); //~ unknown overflow
    }
    sum
}

pub fn trailer(data: &[u8]) -> u8 {
    let body = data.len().saturating_sub(9);
    if body > 0 { data[body + 8] } else { 0 } //~ proved index
}

pub fn septets(mut value: u32) -> [u8; 5] {
    let (mut out, mut count) = ([0; 5], 0);
    while value != 0 {
        out[count] = value as u8 & 0x7f; //~ proved index
        count += 1;
        value >>= 7;
    }
    out
}

pub fn triangle(rows: &mut [u8]) {
    for row in 0..rows.len() {
        for column in 0..=row {
            rows[row - column] ^= 1; //~ proved index, proved overflow
        }
    }
}

const WIDTHS: [u8; 5] = [1, 4, 2, 7, 3];

pub fn by_table(kind: usize) -> u8 {
    1 << WIDTHS[kind % 5] //~ proved overflow
}

fn depth(level: u32) -> u32 {
    if level < 10 { depth(level + 1) } else { 100 / level } //~ proved divide
}

pub fn recursion() -> u32 {
    200 - depth(0) //~ proved overflow
}

pub fn cell_of(grid: &[u8], [rows, width]: [u16; 2], [row, column]: [usize; 2]) -> u8 {
    let (rows, width) = (usize::from(rows), usize::from(width));
    if row >= rows || column > width || grid.len() != rows * width {
        0
    } else if column < width {
        grid[row * width + column] //~ proved index
    } else {
        grid[row * width + column] //~ unknown index
    }
}

pub fn checked_twice(value: i32) -> u8 {
    if (0..256).contains(&value) { u8::try_from(value).unwrap() } else { 0 } //~ proved unwrap
}
