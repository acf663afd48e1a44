//! `size_hint` before and after every step, from either end.

#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use sample::Random;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, VecDeque};
use std::iter;

/// More than any finite iterator here needs to end.
const STEPS: usize = 12;

macro_rules! forwards {
    ($($iter:expr),* $(,)?) => {$({
        print!("{}:", stringify!($iter));
        let mut iter = $iter;
        for _ in 0..STEPS {
            print!(" {:?}", iter.size_hint());
            if iter.next().is_none() {
                break;
            }
        }
        println!(" {:?}", iter.size_hint());
    })*};
}

macro_rules! from_both_ends {
    ($($iter:expr),* $(,)?) => {$({
        forwards!($iter);
        let mut iter = $iter;
        for step in 0..STEPS {
            let found = if step % 2 == 0 { iter.next_back().is_some() } else { iter.next().is_some() };
            print!(" {:?}", iter.size_hint());
            if !found {
                break;
            }
        }
        println!();
    })*};
}

fn adaptors(a: &[u8], b: &[u8], n: usize) {
    from_both_ends!(a.iter().skip(n), a.iter().take(n), a.iter().step_by(n + 1), a.iter().chain(b), a.iter().zip(b));
    from_both_ends!(a.iter().filter(|x| **x > 2), a.iter().filter_map(|x| x.checked_sub(2)), a.iter().fuse());
    from_both_ends!(a.iter().map(|x| x / 2), a.iter().cloned(), a.iter().enumerate().rev(), a.iter().peekable());
    from_both_ends!(a.iter().flat_map(|x| 0..*x), a.iter().flat_map(|x| [x, x]), a.iter().flat_map(|x| x.checked_sub(2)));
    from_both_ends!([a, b].into_iter().flatten(), 1..n, 1..=n, (0..9).step_by(n + 1), iter::once(n), 'x'..='z');
    forwards!(a.iter().skip_while(|x| **x < 3), a.iter().take_while(|x| **x < 4), a.iter().cycle(), (n..).take(3));
    forwards!(a.iter().map_while(|x| x.checked_sub(1)), a.iter().scan(0, |_, x| Some(x)), iter::repeat_n(1, n));
    forwards!(iter::successors(Some(n), |x| x.checked_sub(1)), iter::from_fn(|| None::<u8>).take(n), iter::repeat(1));
}

fn sequences(a: &[u8], n: usize) {
    from_both_ends!(a.chunks(n + 1), a.chunks_exact(n + 1), a.rchunks(n + 1), a.rchunks_exact(n + 1), a.windows(n + 1));
    from_both_ends!(a.split(|x| *x == 1), a.to_vec().into_iter(), a.first().into_iter(), [n; 3].into_iter());
    forwards!(a.rsplit(|x| *x == 1), a.splitn(n, |x| *x == 1), a.rsplitn(n, |x| *x == 1), a.chunk_by(|x, y| x < y));
    forwards!(a.split_inclusive(|x| *x == 1), (n as u8 * 9).escape_ascii());
    let set: BTreeSet<u8> = a.iter().copied().collect();
    let map: BTreeMap<u8, u8> = a.iter().map(|x| (*x, 0)).collect();
    from_both_ends!(set.iter(), set.range(1..4), map.keys(), map.values(), map.range(2..), map.clone().into_keys());
    from_both_ends!(VecDeque::from(a.to_vec()).into_iter(), BinaryHeap::from(a.to_vec()).into_iter());
    let units = a.iter().map(|x| [0xd800, 0xdc00, 65][*x as usize % 3]);
    forwards!(char::decode_utf16(units));
}

fn texts(text: &str) {
    from_both_ends!(text.chars(), text.char_indices(), text.bytes(), text.split(' '), text.lines(), text.matches('a'));
    from_both_ends!(text.split_whitespace(), text.split_ascii_whitespace(), text.split_terminator(' '));
    forwards!(text.encode_utf16(), text.splitn(2, ' '), text.split_inclusive(' '), text.escape_default());
    forwards!('\n'.escape_default(), 'é'.escape_unicode());
}

pub fn main() {
    let mut random = Random(17);
    for _ in 0..8 {
        let n = random.below(4);
        adaptors(&random.numbers(), &random.numbers(), n);
        sequences(&random.numbers(), n);
        texts(&random.text(&["a", " ", "\n", "é", "😀"]));
    }
}
