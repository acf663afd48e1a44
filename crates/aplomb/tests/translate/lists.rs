//! What std does to slices, and chains of iterators, become operations on lists. They panic where Rust does.

fn digest(items: &[u8]) -> u32 {
    //~ lean: items.foldl digest.closure_0 7
    items.iter().fold(7u32, |hash, &item| hash.wrapping_mul(31).wrapping_add(item as u32))
}

fn dot(a: &[u8], b: &[u8]) -> u8 {
    //~ lean: def dot.closure_0 (
    //~ lean: (a.zip b).foldlM
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

fn words(bytes: &[u8]) -> Vec<u16> {
    //~ lean: (bytes.chunksExact 2).mapM words.closure_0
    bytes.chunks_exact(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]])).collect()
}

fn is_rising(items: &[u8]) -> bool {
    //~ lean: (items.windows 2).allM is_rising.closure_0
    items.windows(2).all(|pair| pair[0] <= pair[1])
}

fn below(items: &[u8], limit: u8) -> Vec<u8> {
    //~ lean: items.filter (below.closure_0 limit)
    items.iter().copied().filter(|&item| item < limit).collect()
}

fn last_odd(items: &[u8]) -> Option<&u8> {
    //~ lean: items.reverse.find? last_odd.closure_0
    items.iter().rev().find(|&&item| item & 1 == 1)
}

fn is_palindrome(items: &[u8]) -> bool {
    //~ lean: items.reverse
    let mut copy = items.to_vec();
    copy.reverse();
    copy == items
}

fn has<T: PartialEq>(items: &[T], wanted: T) -> bool {
    //~ lean: items.anyM
    items.contains(&wanted)
}

fn total(rows: &[[u8; 2]]) -> u8 {
    //~ lean: rows.foldlM
    //~ lean: def total.closure_0 (row : List U8)
    //~ lean: def total.closure_0.closure_0 (item : U8)
    rows.iter().map(|row| row.iter().map(|item| item / 2).sum::<u8>()).sum()
}

pub fn check_nested_chains(a: u8, b: u8, c: u8) -> u32 {
    total(&[[a, b], [c, a], [b, 250]][..c as usize % 4]) as u32
}

pub fn check_sums(a: u8, b: u8, c: u8) -> u32 {
    let items = [a, b, c, a];
    let weighted: usize = items.iter().enumerate().map(|(at, &item)| at * item as usize).sum();
    dot(&items[..a as usize % 5], &[c, b, 3]) as u32 + weighted as u32 * 256 + (1..=b % 7).product::<u8>() as u32
}

pub fn check_searches(a: u8, b: u8, c: u8) -> u32 {
    let items = &[a, b, c][..1 + c as usize % 3];
    let found = [is_rising(items), is_palindrome(items), has(items, 2), items.iter().any(|&item| 6 / item == 3)];
    let position = items.iter().position(|&item| item == c).unwrap_or(9) + items.iter().rposition(|&it| it == a).unwrap();
    let first = items.iter().find_map(|item| item.checked_sub(3)).unwrap_or(1);
    digest(&found.map(u8::from)) ^ digest(&[position as u8, first, *last_odd(items).unwrap_or(&0)])
}

/// A step after the one that settles the result must not run, and neither must the first panic hide behind a later one.
pub fn check_laziness(a: u8, b: u8, c: u8) -> u32 {
    let items = [a, b, c];
    let all = items.iter().map(|&item| 12 / item).all(|share| share < 5);
    let from_back = items.iter().map(|&item| item - 1).rev().take(a as usize).count();
    let tried = items.iter().try_fold(250u8, |sum, &item| sum.checked_add(7 % (item + 1)));
    all as u32 + 2 * from_back as u32 + 16 * tried.unwrap_or(0) as u32
}

pub fn check_collections(a: u8, b: u8, c: u8) -> u32 {
    let items = [a, b, c, 4, a];
    let mut all = below(&items, b);
    all.extend(words(&items[..c as usize % 6]).into_iter().map(|word| (word % 251) as u8));
    all.extend(items.iter().filter_map(|&item| (item != c).then(|| 200 + item)));
    all.extend(items.chunks(1 + a as usize).map(|run| run.len() as u8));
    all.extend(items.iter().filter(|&&item| item > c).enumerate().map(|(at, item)| at as u8 + item));
    let checked: Option<Vec<u8>> = items.iter().map(|item| item.checked_sub(1)).collect();
    digest(&all) ^ checked.map_or(0, |items| digest(&items))
}

pub fn check_adaptors(a: u8, b: u8, c: u8) -> u32 {
    //~ lean: .stepBy
    let (items, [skipped, taken]) = ([a, b, c, 1, 2, 3, 4], [a as usize, b as usize]);
    let mut all: Vec<u8> = items.iter().copied().skip(skipped).take(taken).collect();
    all.extend((a..b).step_by(c as usize).rev());
    all.extend(items.into_iter().chain(b..=c.min(9)).skip(taken).step_by(2));
    all.extend(items.iter().zip(0..c).enumerate().rev().map(|(at, (item, number))| at as u8 ^ item ^ number));
    all.extend((-(a as i16 % 9)..=b as i16 % 9).rev().map(|number| number as u8));
    all.extend("héllo".bytes().take(skipped).rev());
    digest(&all)
}

/// The list starts where the iterator has got to, and one that is used afterwards keeps its place.
pub fn check_used_iterators(a: u8, b: u8, c: u8) -> u32 {
    let items = [a, b, c, 9, 8, 7, 6];
    let (mut all, mut rest) = (Vec::new(), items.iter());
    rest.any(|&item| item == c);
    all.extend(rest);
    let mut stepping = items.iter().enumerate().step_by(1 + a as usize % 3);
    let mut range = b % 4..=c % 6;
    let mut chain = items[..a as usize % 3].iter().chain(&items).take(2 + b as usize);
    let mut windows = items.windows(1 + c as usize);
    for _ in 0..b % 3 {
        (stepping.next(), range.next(), chain.next(), windows.next());
    }
    if c % 2 == 0 {
        (stepping.next_back(), range.next_back(), windows.next_back());
    }
    all.extend(stepping.map(|(at, item)| at as u8 ^ item));
    all.extend(range);
    all.extend(chain);
    all.extend(windows.map(|window| window[0]));
    digest(&all)
}

pub fn check_closures_with_state(a: u8, b: u8, c: u8) -> u32 {
    let (items, mut calls, mut total) = ([a, b, c], 0u8, 0u8);
    items.iter().for_each(|item| total += item);
    let all = items.iter().all(|&item| {
        calls += 1;
        item != 2
    });
    let (low, high) = items.iter().fold((a, a), |(low, high), &item| (low.min(item), high.max(item)));
    digest(&[calls, total, all as u8, low, high, *items.iter().max().unwrap(), items.iter().filter(|&&it| it > b).count() as u8])
}

#[derive(PartialEq)]
struct Point(u8, f32);

pub fn check_slices(a: u8, b: u8, c: u8) -> u32 {
    //~ lean: .sorted
    let mut signed = [a as i8, -(b as i16) as i8, c as i8, -1];
    signed.sort_unstable();
    let mut items = signed.map(|item| item as u8);
    items.rotate_left(a as usize % 6);
    items[..b as usize % 3].copy_from_slice(&[c, c][..(b | c / 7) as usize % 3]);
    items[1..].reverse();
    let nan = if a == 1 { f32::NAN } else { 0.0 };
    let same = [[Point(a, nan)][..] == [Point(b, nan)][..c as usize % 2], [Some((a, "x"))] != [Some((c, "x"))], items.starts_with(&[a])];
    digest(&items) ^ digest(&same.map(u8::from))
}

pub fn check_bytes(a: u8, b: u8, c: u8) -> u32 {
    //~ lean: fromLeBytes I32 [
    let number = i32::from_be_bytes([!a, b, c, 1]);
    let short = i16::from_le_bytes([a, !b]) / 3;
    digest(&(number / 5).to_be_bytes()) ^ digest(&short.to_le_bytes()) ^ u64::from_ne_bytes([a, b, c, 0, 1, 2, 3, 4]) as u32
}

enum Tree {
    Leaf(u8),
    Node(Vec<Tree>),
}

fn weight(tree: &Tree) -> u8 {
    match tree {
        Tree::Leaf(weight) => *weight,
        Tree::Node(children) => children.iter().map(|child| weight(child)).sum(),
    }
}

pub fn check_recursion(a: u8, b: u8, c: u8) -> u32 {
    weight(&Tree::Node(vec![Tree::Leaf(a), Tree::Node(vec![Tree::Leaf(b), Tree::Leaf(c)])])) as u32
}

struct Packet<T: ?Sized> {
    length: u8,
    bytes: T,
}

pub fn check_unsized_tails(a: u8, b: u8, c: u8) -> u32 {
    let mut packet = Packet { length: a, bytes: [b, c] };
    let any: &mut Packet<[u8]> = &mut packet;
    any.bytes[any.length as usize % 3] = 9;
    digest(&packet.bytes)
}

/// The `let`s are in another order than the names.
pub fn check_order_of_parameters(a: u8, b: u8, c: u8) -> u32 {
    //~ lean: def check_order_of_parameters.loop (c : U8) (far : U8) (near : U8) (high : U8) (low : U8)
    let (near, far) = (a % 4 + 1, b % 4);
    let mut low = a;
    let mut high = b;
    while low < high {
        low += near;
        high = (high - far).min(c);
    }
    low as u32 * 256 + high as u32
}
