#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use sample::{all, both_ends, Random};
use std::iter;

macro_rules! probe {
    ($n:ident: $($iter:expr),* $(,)?) => {$(
        show!($iter.size_hint(), all($iter), $iter.count(), $iter.last(), $iter.nth($n));
    )*};
}

fn adaptors(a: &[u8], b: &[u8], n: usize) {
    let (a, b) = (|| a.iter().copied(), || b.iter().cloned());
    probe!(n: a().skip(n), a().take(n), a().step_by(n + 1), a().chain(b()), a().zip(b()), a().enumerate(), a().rev());
    probe!(n: a().filter(|x| x % 2 == 0), a().skip_while(|&x| x < 3), a().take_while(|&x| x < 4), a().peekable());
    probe!(n: a().filter_map(|x| x.checked_sub(2)), a().map_while(|x| x.checked_sub(1)), a().cycle().take(n),
        a().fuse());
    show!(
        all(a().flat_map(|x| 0..x % 3)),
        all([a(), a()].into_iter().flatten()),
        all(a().scan(0, |s, x| Some(*s + x)))
    );
    show!(both_ends(a().skip(n)), both_ends(a().take(n)), both_ends(a().step_by(n + 1)), both_ends(a().chain(b())));
    show!(both_ends(a().zip(b())), both_ends(a().enumerate()), both_ends(a().flat_map(|x| [x, 9])), a().skip(n).len());
    show!(a().max(), a().min(), a().enumerate().max_by_key(|p| p.1), a().enumerate().min_by_key(|p| p.1));
    show!(a().position(|x| x == 2), a().rposition(|x| x == 2), a().find(|&x| x > 2), a().rfind(|&x| x > 2));
    show!(
        a().all(|x| x < 5),
        a().any(|x| x == 0),
        a().cmp(b()),
        a().eq(b()),
        a().is_sorted(),
        a().reduce(|x, y| x ^ y)
    );
    show!(a().partition::<Vec<_>, _>(|&x| x < 3), a().zip(b()).unzip::<_, _, Vec<_>, Vec<_>>());
    show!(a().try_fold(240u8, u8::checked_add), a().find_map(|x| x.checked_sub(4)), a().rev().nth(n));
    show!(a().chain(b()).enumerate().size_hint(), a().lt(b()), a().enumerate().rev().map(|p| p.0).sum::<usize>());
    show!(
        a().chain(b()).filter(|&x| x > 0).rev().fold(0, |s, x| s * 6 + x as u64),
        a().flat_map(|x| 0..x).rev().last()
    );
    show!(a().flat_map(|x| [x; 3]).skip(1).size_hint(), a().flat_map(|x| 0..x).size_hint());
    let mut ahead = a().peekable();
    show!(ahead.peek(), ahead.next_if(|&x| x < 3), ahead.next_if_eq(&1), ahead.len(), both_ends(ahead));
}

pub fn main() {
    let mut random = Random(3);
    for _ in 0..20 {
        let n = random.below(5);
        adaptors(&random.numbers(), &random.numbers(), n);
        let (low, high) = (120 + random.below(8) as i8, 127 - random.below(3) as i8);
        probe!(n: low..high, low..=high, (-high..=-low).rev(), (low..high).step_by(n + 1), (-high..).take(n));
        show!(both_ends(low..=high), (low..high).nth_back(n), (-high..high).nth(200 + n), (low..=high).nth_back(n));
    }
    show!((0..u128::MAX).size_hint(), (0..=usize::MAX).size_hint(), (i64::MIN..i64::MAX).count());
    show!(all('x'..='z'), all(('\u{d7fe}'..'\u{e001}').map(u32::from)), all(iter::once(1).chain(iter::empty())));
    show!(all(iter::repeat_n(1, 2)), all(iter::successors(Some(1u8), |x| x.checked_mul(7))), iter::repeat(2).nth(9));
    show!(iter::zip(iter::repeat_with(|| 1), 0..2).nth(1), iter::from_fn(|| Some(1)).next());
}
