//! Fixed points, and every way out of a loop.

pub struct Node {
    key: u8,
    next: Option<Box<Node>>,
}

fn list(keys: &[u8]) -> Node {
    Node { key: keys[0], next: (keys.len() > 1).then(|| Box::new(list(&keys[1..]))) }
}

fn keys(mut node: &Node) -> u32 {
    let mut all = vec![node.key];
    while let Some(next) = &node.next {
        all.push(next.key);
        node = next;
    }
    mix(&all)
}

pub fn last_key(mut node: &mut Node) -> &mut u8 {
    //~ lean: def last_key.loop (node : Node) : Result (U8 × (U8 → Node))
    while let Some(rest) = &mut node.next { //~ abstractions: 1
        node = rest;
    }
    &mut node.key
}

fn two_lifetimes<'a, 'b>(mut x: &'a mut Node, mut y: &'b mut Node, steps: u8) -> (&'a mut u8, &'b mut u8) {
    for _ in 0..steps { //~ abstractions: 2
        x = x.next.as_mut().unwrap();
        y = y.next.as_mut().unwrap();
    }
    (&mut x.key, &mut y.key)
}

fn one_lifetime<'a>(mut x: &'a mut Node, mut y: &'a mut Node, steps: u8) -> (&'a mut u8, &'a mut u8) {
    for _ in 0..steps { //~ abstractions: 1
        x = x.next.as_mut().unwrap();
        y = y.next.as_mut().unwrap();
    }
    (&mut x.key, &mut y.key)
}

/// One cursor is still in use when the other's list is read, so they must not be merged.
fn released_apart<'a>(first: &'a mut Node, second: &'a mut Node, steps: u8) {
    let (mut x, mut y) = (&mut *first, &mut *second);
    for _ in 0..steps { //~ abstractions: 2
        x = x.next.as_mut().unwrap();
        y = y.next.as_mut().unwrap();
    }
    x.key += 1;
    y.key += first.key;
}

pub fn check_cursors(a: u8, b: u8, c: u8) -> u32 {
    let (mut one, mut other) = (list(&[a, b, c]), list(&[c, 1, 2, a]));
    *last_key(&mut one) += 1;
    let (x, y) = two_lifetimes(&mut one, &mut other, a % 4);
    *x += 2;
    *y += one.key;
    let (x, y) = one_lifetime(&mut one, &mut other, b % 3);
    std::mem::swap(x, y);
    released_apart(&mut one, &mut other, c % 3);
    keys(&one) ^ keys(&other)
}

fn insert_sorted(mut slot: &mut Option<Box<Node>>, key: u8) {
    while slot.as_ref().is_some_and(|node| node.key < key) {
        slot = &mut slot.as_mut().unwrap().next;
    }
    *slot = Some(Box::new(Node { key, next: slot.take() }));
}

fn reversed(mut rest: Option<Box<Node>>) -> Option<Box<Node>> {
    let mut done = None;
    while let Some(mut node) = rest {
        rest = std::mem::replace(&mut node.next, done);
        done = Some(node);
    }
    done
}

pub fn check_lists(a: u8, b: u8, c: u8) -> u32 {
    let mut head = None;
    for key in [a, b, 3, c] {
        insert_sorted(&mut head, key);
    }
    keys(&reversed(head).unwrap())
}

fn find(grid: &mut [[u8; 3]], wanted: u8) -> Option<&mut u8> {
    for row in grid {
        for cell in row {
            if *cell == wanted {
                return Some(cell);
            }
            *cell += 1;
        }
    }
    None
}

pub fn check_return_from_inner_loop(a: u8, b: u8, c: u8) -> u32 {
    let mut grid = [[1, a, 2], [b, 3, 4]];
    if let Some(cell) = find(&mut grid, c) {
        *cell = 99;
    }
    mix(&grid[0]) ^ mix(&grid[1])
}

pub fn check_labels(mut a: u8, mut b: u8, c: u8) -> u32 {
    let mut cursor = &mut a;
    let mut other = &mut b;
    let found = 'outer: loop {
        'middle: for i in 0..c % 5 {
            for j in 0..4 {
                *cursor += j + 1;
                match (*cursor + i) % 7 {
                    0 => continue 'outer,
                    1 => break 'outer i,
                    2 => continue 'middle,
                    3 => break 'middle,
                    4 => return 4,
                    _ => std::mem::swap(&mut cursor, &mut other),
                }
            }
            *other += 1;
        }
        *cursor += 1;
        if *cursor > 20 {
            break 9;
        }
    };
    *other += found;
    mix(&[a, b])
}

pub fn endless(count: &mut u8) -> ! {
    loop {
        *count += 1;
    }
}

pub fn check_endless(mut a: u8, b: u8, _: u8) -> u32 {
    if b > 3 {
        endless(&mut a)
    }
    a.into()
}

pub fn check_best(a: u8, b: u8, c: u8) -> u32 {
    let mut items = [a, 2, b, c];
    let (mut best, rest) = items.split_first_mut().unwrap();
    let mut previous: Option<&mut u8> = None;
    for item in rest {
        if *item > *best {
            previous = Some(std::mem::replace(&mut best, item));
        }
    }
    *best -= previous.map_or(1, std::mem::take);
    mix(&items)
}

pub fn check_adaptors(a: u8, b: u8, c: u8) -> u32 {
    let mut items = vec![a, b, c, 7, 0, 3];
    for (chunk, step) in items.chunks_mut(usize::from(a % 4)).zip(1..) {
        chunk[0] += step;
    }
    items.iter_mut().rev().skip(1).filter(|item| **item % 2 == 0).enumerate().for_each(|(at, item)| *item += at as u8);
    items.retain(|&item| item != b);
    items.sort();
    mix(&items)
}

fn mix(items: &[u8]) -> u32 {
    items.iter().fold(1u32, |sum, &item| sum.wrapping_mul(257).wrapping_add(item.into()))
}
