//! Forward and backward functions, and borrows inside data.

/// Picks one. A comment may hold -/ and /- too.
pub fn choose<'a, T>(first: bool, x: &'a mut T, y: &'a mut T) -> &'a mut T {
    //~ lean: /-- Picks one. A comment may hold -\/ and /\- too. -/
    //~ lean: def choose {T : Type} (first : Bool) (x : T) (y : T) : Result (T × (T → T × T))
    if first { x } else { y }
}

fn reset(count: &mut u8) {
    //~ lean: def reset (count : U8) : Result U8
    *count = 0
}

fn both<'a, 'b>(x: &'a mut u8, y: &'b mut u32) -> (&'a mut u8, &'b mut u32) {
    //~ lean: Result ((U8 × U32) × (U8 → U8) × (U32 → U32))
    (x, y)
}

fn keeps_first<'a>(x: &'a mut u8, y: &'a mut u8) -> &'a mut u8 {
    //~ lean: def keeps_first (x : U8) (y : U8) : Result (U8 × (U8 → U8 × U8))
    *y ^= 1;
    x
}

fn shorter<'a: 'b, 'b>(first: bool, x: &'a mut (u8, u8), y: &'b mut u8) -> (&'a mut u8, &'b mut u8) {
    (&mut x.0, if first { &mut x.1 } else { y })
}

pub fn check_choose(mut a: u8, mut b: u8, mut c: u8) -> u32 {
    *choose(c % 2 == 0, &mut a, &mut b) += 100;
    *keeps_first(&mut b, &mut c) /= 2;
    reset(choose(a > 110, &mut a, &mut c));
    mix(&[a, b, c])
}

pub fn check_lifetimes(mut a: u8, b: u8, mut c: u8) -> u32 {
    let mut wide = 7;
    let (x, y) = both(&mut a, &mut wide);
    *x -= 1;
    let seen = a;
    *y += u32::from(seen);
    let mut pair = (a, b);
    let (long, short) = shorter(b < 3, &mut pair, &mut c);
    *short += 1;
    *long += c;
    wide + mix(&[pair.0, pair.1, c])
}

struct Pair<'a, 'b> {
    left: &'a mut u8,
    step: u8,
    right: Option<&'b mut u8>,
}

impl<'a, 'b> Pair<'a, 'b> {
    fn bump(&mut self) {
        //~ lean: def Pair.bump (self : Pair) : Result Pair
        *self.left += self.step;
        self.step += 1;
        if let Some(right) = &mut self.right {
            **right ^= *self.left;
        }
    }

    fn into_right(self) -> Option<&'b mut u8> {
        *self.left += 1;
        self.right
    }

    fn left(&mut self) -> &mut u8 {
        self.left
    }
}

pub fn check_struct(mut a: u8, mut b: u8, c: u8) -> u32 {
    let mut pair = Pair { left: &mut a, step: c, right: if c > 1 { Some(&mut b) } else { None } };
    pair.bump();
    *pair.left() /= 2;
    pair.bump();
    let right = pair.into_right();
    let left = a;
    if let Some(right) = right {
        *right += left;
    }
    mix(&[a, b])
}

enum Slot<'a> {
    Empty,
    Owned(u8),
    One(&'a mut u8),
    Two { first: &'a mut u8, rest: Box<Slot<'a>> },
}

fn fill(slot: Slot, value: u8) -> u8 {
    match slot {
        Slot::Empty => 0,
        Slot::Owned(own) => own,
        Slot::One(only) => std::mem::replace(only, value),
        Slot::Two { first, rest } => {
            *first = fill(*rest, value + 1);
            value
        }
    }
}

pub fn check_enum(mut a: u8, mut b: u8, c: u8) -> u32 {
    let rest = match c % 3 {
        0 => Slot::Empty,
        1 => Slot::Owned(c),
        _ => Slot::One(&mut b),
    };
    let old = fill(Slot::Two { first: &mut a, rest: Box::new(rest) }, c);
    mix(&[a, b, old])
}

pub fn check_sequences(mut a: u8, mut b: u8, mut c: u8) -> u32 {
    let at = usize::from(a % 4);
    let mut array = [&mut a, &mut b];
    *array[at % 2] += 1;
    let [first, second] = array;
    let mut all = vec![second, first];
    all.push(&mut c);
    *all[at] += 2;
    let removed = all.remove(at % 2);
    for (step, item) in (1..).zip(all) {
        *item += step;
        *removed ^= *item;
    }
    mix(&[a, b, c])
}

pub fn check_slices(a: u8, b: u8, c: u8) -> u32 {
    let mut items = [1, 2, 3, 4, 5, c];
    let (front, back) = items.split_at_mut(usize::from(a));
    if let ([first, .., last], [next, rest @ ..]) = (front, back) {
        std::mem::swap(first, next);
        *last += rest.len() as u8;
        rest[usize::from(b)..].reverse();
    }
    items[1..4].rotate_left(1);
    items.swap(0, usize::from(b));
    mix(&items)
}

fn mix(items: &[u8]) -> u32 {
    items.iter().fold(1u32, |sum, &item| sum.wrapping_mul(257).wrapping_add(item.into()))
}
