//! Borrows behind borrows.

use std::mem;

fn peel<'a, T>(x: &'a mut &mut T) -> &'a mut T {
    //~ lean: def peel {T : Type} (x : T) : Result (T × (T → T))
    x
}

fn same<'a, 'b>(x: &'a mut &'b mut u8) -> &'a mut &'b mut u8 {
    x
}

fn exchange<'a>(x: &mut &'a mut u8, y: &mut &'a mut u8) {
    mem::swap(x, y)
}

fn advance<'a>(rest: &mut &'a mut [u8]) -> Option<&'a mut u8> {
    let (first, others) = mem::take(rest).split_first_mut()?;
    *rest = others;
    Some(first)
}

fn retarget<'a, 'b>(x: &'a mut &'b mut u8, new: &'b mut u8) -> &'a mut u8 {
    **x += 1;
    *x = new;
    x
}

pub fn check_pinned(mut a: u8, b: u8, _: u8) -> u32 {
    let mut reference = &mut a;
    *peel(&mut reference) += b;
    **same(&mut reference) += 1;
    *reference /= 2;
    a.into()
}

pub fn check_moved(mut a: u8, mut b: u8, mut c: u8) -> u32 {
    let swaps = c % 2 == 0;
    let (mut x, mut y) = (&mut a, &mut b);
    if swaps {
        exchange(&mut x, &mut y);
    }
    *x += 10;
    *retarget(&mut y, &mut c) += 20;
    *y += 1;
    mix(&[a, b, c])
}

pub fn check_replaced_through_a_result(mut a: u8, mut b: u8, c: u8) -> u32 {
    let mut reference = &mut a;
    if c > 2 {
        *same(&mut reference) = &mut b;
    }
    *reference += 1;
    mix(&[a, b])
}

pub fn check_cursor(a: u8, b: u8, c: u8) -> u32 {
    let mut items = [a, b, c, 4];
    let mut rest = &mut items[usize::from(a % 6)..];
    let first = advance(&mut rest);
    while let Some(item) = advance(&mut rest) {
        *item += 1;
        if *item == 3 {
            break;
        }
    }
    rest.fill(9);
    if let Some(first) = first {
        *first = 0;
    }
    mix(&items)
}

pub fn check_options(mut a: u8, mut b: u8, mut c: u8) -> u32 {
    let (first, second) = (a % 2 == 0, b % 2 == 0);
    let mut slot = None;
    if first {
        slot = Some(&mut a);
    }
    **slot.get_or_insert(&mut b) += 1;
    let old = if second { slot.replace(&mut c) } else { slot.take() };
    slot.into_iter().chain(old).for_each(|item| *item += 5);
    mix(&[a, b, c])
}

struct Writer<'a> {
    buffer: &'a mut [u8],
    written: usize,
}

impl Writer<'_> {
    fn put(&mut self, byte: u8) -> &mut Self {
        self.buffer[self.written] = byte;
        self.written += 1;
        self
    }
}

pub fn check_writers(a: u8, b: u8, c: u8) -> u32 {
    use std::io::Write;
    let mut buffer = [0; 6];
    let mut writer = Writer { buffer: &mut buffer[usize::from(a % 5)..], written: 0 };
    writer.put(b).put(c);
    let mut rest = &mut writer.buffer[writer.written..];
    let fits = rest.write_all(b.to_string().as_bytes()).is_ok();
    mix(&buffer) ^ u32::from(fits)
}

pub fn check_by_ref(a: u8, b: u8, c: u8) -> u32 {
    let mut items = [a, b, c, 1, 2];
    let mut iter = items.iter_mut();
    for item in iter.by_ref().take(usize::from(a % 4)) {
        *item += 1;
    }
    if let Some(last) = iter.next_back() {
        for item in &mut iter {
            mem::swap(item, last);
        }
    }
    mix(&items)
}

fn mix(items: &[u8]) -> u32 {
    items.iter().fold(1u32, |sum, &item| sum.wrapping_mul(257).wrapping_add(item.into()))
}

struct Muted<'a> {
    out: Option<&'a mut u8>,
}

impl Muted<'_> {
    fn twice(&mut self, action: impl Fn(&mut Self)) {
        action(self);
        action(self);
    }

    fn quietly(&mut self) {
        let out = self.out.take();
        self.out = out.map(|out| {
            *out += 1;
            out
        });
    }
}

pub fn check_closure_that_moves_a_borrow(mut a: u8, b: u8, c: u8) -> u32 {
    Muted { out: (b > c).then_some(&mut a) }.twice(|muted| muted.quietly());
    let mut items = [a, b, c];
    if let [rest @ .., last] = &mut items[usize::from(b % 4)..] {
        *last ^= rest.iter_mut().map(std::mem::take).fold(0, u8::wrapping_add);
    }
    mix(&items)
}

fn store<'a>(all: &mut [&'a mut u8], at: usize, new: &'a mut u8) -> &'a mut u8 {
    mem::replace(&mut all[at], new)
}

pub fn check_borrows_that_move_within_a_list(mut a: u8, mut b: u8, mut c: u8) -> u32 {
    let (i, j, mut spare) = (usize::from(a % 4), usize::from(b % 3), 9);
    let mut all: Vec<&mut u8> = [&mut a, &mut b, &mut c].into_iter().collect();
    all.swap(i, j);
    let old = store(&mut all, j, &mut spare);
    *old += 1;
    *all[0] += 2;
    all[i] = old;
    for (step, item) in (1..).zip(&mut all) {
        **item += 10 * step;
    }
    mix(&[a, b, c, spare])
}
