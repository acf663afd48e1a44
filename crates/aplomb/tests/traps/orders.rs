use std::cmp::Ordering::{Greater, Less};

/// Enough for std's sorts to notice an order that is not total.
pub fn noise() -> Vec<(u8, u8)> {
    let scramble = |it: u32| (it ^ it >> 15).wrapping_mul(2_654_435_761);
    (0..9000).map(|it| scramble(scramble(it))).map(|it| ((it >> 24) as u8, (it >> 13) as u8)).collect()
}

pub fn crossed(items: &mut [(u8, u8)]) {
    items.sort_by(|a, b| a.0.cmp(&b.1)) //~ panics: crossed(&mut noise())
}

pub fn either(items: &mut [(u8, u8)]) {
    items.sort_by(|a, b| if a.0 < b.0 || a.1 < b.1 { Less } else { Greater }) //~ panics: either(&mut noise())
}
