#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use std::cmp::{Ordering, Reverse};

fn halve(value: Option<u8>, other: Result<u8, i8>) -> Result<Option<u8>, i64> {
    let other = other?;
    Ok((|| Some(value? / 2 + other))())
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Derived {
    name: Option<String>,
    pair: (u8, [bool; 2]),
    boxed: Box<[i8]>,
}

pub fn main() {
    for a in [None, Some(1u8), Some(2)] {
        for b in [None, Some(2u8)] {
            let (r, s) = (a.ok_or(-1i8), b.ok_or_else(|| -2i8));
            show!(a.and(b), a.or(b), a.xor(b), a.zip(b), a.zip(b).unzip(), a == b, a.cmp(&b), a < b, halve(a, s));
            show!(r.and(s), r.or(s), r.and_then(|_| s), r.or_else(|_| s), r == s, r.cmp(&s), a.or_else(|| b));
            show!([a, b].into_iter().collect::<Option<Vec<_>>>(), [r, s].into_iter().sum::<Result<u8, _>>());
            let (x, y) = (Derived { pair: (a.unwrap_or(0), [true; 2]), ..Derived::default() }, Derived::default());
            show!(x.clone(), x.cmp(&y), x == y, x >= y, Reverse(a).cmp(&Reverse(b)), (a, b).max((b, a)));
        }
        let r = a.ok_or("none");
        show!(a.is_some(), a.is_some_and(|x| x > 1), a.is_none_or(|x| x > 1), a.filter(|&x| x > 1), a.map(u32::from));
        show!(a.unwrap_or_default(), a.map_or(9, |x| x), a.map_or_else(|| 8, |x| x), a.as_ref().copied());
        show!(Some(a).flatten(), Some(r).transpose(), r.map(Some).transpose(), a.iter().count(), r.iter().next());
        show!(r.is_ok(), r.ok(), r.err(), r.map_err(str::len), r.unwrap_or(7), r.unwrap_or_else(|e| e.len() as u8));
        let mut slot = a;
        show!(slot.take_if(|x| *x > 1), *slot.get_or_insert(5), slot.replace(6), slot.take(), *slot.insert(3), slot);
        show!(a.map(|x| x.to_string()).as_deref(), r.as_ref().cloned(), a.is_some().then(|| 1), a.into_iter().len());
    }
    let (mut a, mut b) = (vec![1], vec![2, 3]);
    std::mem::swap(&mut a, &mut b);
    show!(std::mem::take(&mut a), std::mem::replace(&mut b, vec![4]), a, b, std::mem::size_of_val(&[1u16; 3][..]));
    show!(
        Ordering::Equal.then(Ordering::Less).reverse(),
        std::cmp::max_by_key(-3i8, 2, |x| x.abs()),
        std::cmp::min(1, 2)
    );
    let boxed: Box<dyn FnOnce(u8) -> u8> = Box::new(|x| x + 1);
    show!(boxed(1), (1..4).contains(&4), (1..=4).contains(&4), (2..2).is_empty(), 1..=2, ..3, 4.., ..);
}
