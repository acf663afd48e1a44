#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use sample::{all, both_ends, Random};
use std::borrow::Cow;

struct Loud(u8);

impl Drop for Loud {
    fn drop(&mut self) {
        print!("drop {} ", self.0);
    }
}

/// Shows what each change gives, and what it leaves.
macro_rules! changes {
    ($items:ident, $v:ident: $($change:expr),* $(,)?) => {$({
        let mut $v = $items.to_vec();
        show!($change, $v);
    })*};
}

fn reading(a: &[u8], b: &[u8], i: usize, j: usize) {
    show!(a, b, i, j, a.first(), a.last(), a.split_first(), a.split_last(), a.first_chunk::<2>(), a.last_chunk::<2>());
    show!(a.get(i), a.get(i..j), a.get(i..=j), a.get(..j), a.get(..=j), a.get(i..), a.split_at_checked(i));
    show!(
        a.contains(&3),
        a.starts_with(&b[..b.len() / 4]),
        a.strip_suffix(&[1]),
        a == b,
        a.cmp(b),
        a.to_vec() < b.to_vec()
    );
    show!(
        both_ends(a.chunks(i + 1)),
        both_ends(a.chunks_exact(i + 1)),
        both_ends(a.rchunks(i + 1)),
        a.chunks(i + 1).len()
    );
    show!(all(a.rchunks_exact(i + 1)), a.chunks_exact(i + 1).remainder(), both_ends(a.windows(i + 1)));
    show!(both_ends(a.split(|&x| x == 0)), all(a.splitn(i, |&x| x < 2)), all(a.rsplitn(i, |&x| x < 2)));
    show!(all(a.split_inclusive(|&x| x == 0)), [a, b].concat(), [a, b].join(&9), a.repeat(i), <[u8; 3]>::try_from(a));
    let mut sorted = a.to_vec();
    sorted.sort();
    show!(sorted, sorted.binary_search(&(i as u8)), sorted.partition_point(|&x| x < 3), a.is_sorted());
}

fn changing(a: &[u8], b: &[u8], i: usize, j: usize) {
    changes!(a, v: v.reverse(), v.fill(7), v.truncate(i), v.resize(j, 8), v.pop(), v.dedup(), v.retain(|&x| x > 2));
    changes!(a, v: v.extend_from_slice(b), v.extend(b), v.append(&mut b.to_vec()), v.sort_by_key(|x| x % 3));
    changes!(a, v: v.sort_unstable_by(|x, y| y.cmp(x)), v.iter_mut().rev().skip(i).for_each(|x| *x += 1));
    changes!(a, v: v.chunks_mut(i + 1).for_each(<[u8]>::reverse), v.split_last_mut().map(|(x, _)| *x = 9));
    changes!(a, v: v.sort_by_cached_key(|x| x % 3), v.split_mut(|&x| x == 0).for_each(|run| run.fill(run.len() as u8)));
    show!(all(a.chunk_by(|x, y| x <= y)), a.split_last_chunk::<2>());
    if i <= j && j < a.len() {
        changes!(a, v: v.swap(i, j), v.rotate_left(i), v.rotate_right(j), v.copy_within(i..j, 1), v.insert(i, 9));
        changes!(a, v: v.remove(i), v.swap_remove(i), v.split_off(j), v.drain(i..=j).next(),
            v.extend_from_within(i..j));
        changes!(a, v: v[..j - i].copy_from_slice(&a[i..j]), v.split_at_mut(i).1.fill(0), both_ends(v.drain(i..)));
        changes!(a, v: all(v.splice(i..j, b.to_vec())));
        show!(a.to_vec().select_nth_unstable(i).1);
    }
}

pub fn main() {
    let mut random = Random(4);
    for _ in 0..25 {
        let (a, b, i, j) = (random.numbers(), random.numbers(), random.below(4), random.below(7));
        reading(&a, &b, i, j);
        changing(&a, &b, i, j);
    }
    show!([1, 2].map(|x| x * 2), std::array::from_fn::<_, 3, _>(|i| i), <[String; 1]>::default(), vec![vec![1]; 2]);
    let mut cow = Cow::from(&[1, 2][..]);
    cow.to_mut().push(3);
    show!(
        cow,
        Box::<[u8]>::from([1, 2]).into_vec(),
        <[u8; 2]>::try_from(vec![1]),
        vec![1] == [1],
        [1, 2] == &[1, 2][..]
    );
    let mut loud: Vec<_> = (0..8).map(Loud).collect();
    loud.truncate(7);
    loud.retain(|item| item.0 != 1);
    show!(loud.drain(1..3).next().is_some(), loud.into_iter().nth(1).is_some());
}
