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

pub fn by_replaced_closure(items: &mut [(u8, u8)]) {
    fn constant(key: u8) -> impl Fn() -> u8 {
        move || key
    }
    let mut last = constant(0);
    let compare = move |a: &(u8, u8), b: &(u8, u8)| {
        let left = std::mem::replace(&mut last, constant(a.0))();
        left.cmp(&std::mem::replace(&mut last, constant(b.0))())
    };
    items.sort_by(compare) //~ panics: by_replaced_closure(&mut noise())
}

#[derive(PartialEq, Eq)]
struct NeverGreater(u8);

impl Ord for NeverGreater {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        if self.0 < other.0 { Less } else { std::cmp::Ordering::Equal }
    }
}

impl PartialOrd for NeverGreater {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

pub fn with_false_ties(items: &mut [(u8, u8)]) {
    items.sort_by_cached_key(|it| NeverGreater(it.0)) //~ panics: with_false_ties(&mut noise())
}
