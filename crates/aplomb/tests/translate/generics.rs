//! Traits, closures, trait objects and constants.

use std::fmt::{self, Debug, Display};

pub trait Shape {
    const CORNERS: u8;
    type Unit: Into<u32>;
    fn area(&self) -> Self::Unit;
    fn grow(&mut self, by: u8);
    fn doubled(&self) -> u32 {
        2 * self.area().into()
    }
}

struct Square(u8);

impl Shape for Square {
    const CORNERS: u8 = 4;
    type Unit = u16;
    fn area(&self) -> u16 {
        u16::from(self.0) * u16::from(self.0)
    }
    fn grow(&mut self, by: u8) {
        self.0 += by
    }
}

impl<S: Shape> Shape for [S; 2] {
    const CORNERS: u8 = 2 * S::CORNERS;
    type Unit = u32;
    fn area(&self) -> u32 {
        self[0].area().into() + self[1].area().into()
    }
    fn grow(&mut self, by: u8) {
        self[1].grow(by)
    }
    fn doubled(&self) -> u32 {
        1
    }
}

fn measure<S: Shape>(shape: &mut S) -> u32 {
    //~ lean: structure Shape (Self Self_Unit : Type) where
    //~ lean: def measure {S S_Unit : Type}
    shape.grow(S::CORNERS);
    shape.doubled() + shape.area().into()
}

pub fn check_records(a: u8, b: u8, c: u8) -> u32 {
    measure(&mut Square(a)) + measure(&mut [Square(b), Square(c)])
}

fn twice<T>(value: T, mut step: impl FnMut(T) -> T) -> T {
    let once = step(value);
    step(once)
}

fn counter(total: &mut u8) -> impl FnMut(u8) -> u8 + '_ {
    move |by| {
        *total += by;
        *total
    }
}

fn visit<T>(items: &mut [T], visitor: impl Fn(&mut T)) {
    items.iter_mut().for_each(visitor)
}

pub fn check_closures(mut a: u8, mut b: u8, c: u8) -> u32 {
    let plain = twice(c, |x| x / 2 + 1);
    let counted = twice(c, counter(&mut a));
    *twice(&mut b, |x| {
        *x += 1;
        a += 1;
        x
    }) += 1;
    let mut items = [a, b, plain, counted];
    visit(&mut items, |item| *item ^= c);
    mix(&items)
}

trait Lender {
    type Item<'a>
    where
        Self: 'a;
    fn lend(&mut self) -> Self::Item<'_>;
}

impl Lender for Square {
    type Item<'a> = &'a mut u8;
    fn lend(&mut self) -> &mut u8 {
        &mut self.0
    }
}

fn borrowed<L: Lender>(lender: &mut L) -> L::Item<'_> {
    lender.lend()
}

pub fn check_generic_associated_type(a: u8, b: u8, _: u8) -> u32 {
    let mut square = Square(a);
    *borrowed(&mut square) += b;
    square.0.into()
}

trait Named {
    fn name(&self) -> u8;
}

trait Account: Named {
    fn deposit(&mut self, amount: u8, log: &mut Vec<u8>) -> bool;
}

impl Named for Square {
    fn name(&self) -> u8 {
        self.0
    }
}

impl Account for Square {
    fn deposit(&mut self, amount: u8, log: &mut Vec<u8>) -> bool {
        log.push(self.0);
        self.0 += amount;
        self.0 > 5
    }
}

pub fn check_objects(a: u8, b: u8, c: u8) -> u32 {
    let (mut square, mut log) = (Square(a), Vec::new());
    let account: &mut dyn Account = &mut square;
    if !account.deposit(b, &mut log) {
        account.deposit(c, &mut log);
    }
    let named: &dyn Named = account;
    log.push(named.name());
    let mut total = 0;
    let mut steps: Vec<Box<dyn FnMut(u8) -> u8>> = vec![Box::new(move |x| x ^ c), Box::new(move |x| { total += x; total })];
    let pointer: fn(u8) -> u8 = if a > b { u8::reverse_bits } else { |x| x / 3 };
    for _ in 0..2 {
        log.extend(steps.iter_mut().map(|step| pointer(step(b))));
    }
    mix(&log) + u32::from(square.0)
}

fn is_even(n: u8) -> bool {
    n == 0 || is_odd(n - 1)
}

fn is_odd(n: u8) -> bool {
    n != 0 && is_even(n - 1)
}

const PRIMES: [u8; 4] = [2, 3, 5, 7];
static LIMIT: u8 = PRIMES[3] * 2;

fn padded<const N: usize>(first: u8) -> [u8; N] {
    //~ lean: def padded (N : Usize) (first : U8) : Result (List U8)
    let mut all = [LIMIT; N];
    all[0] = first;
    all
}

pub fn check_constants(a: u8, b: u8, _: u8) -> u32 {
    //~ lean: def PRIMES : List U8
    mix(&padded::<3>(PRIMES[usize::from(a)])) + u32::from(is_even(b))
}

#[derive(Clone, Debug, PartialEq, PartialOrd)]
enum Tree {
    Leaf,
    Fork(Vec<Tree>, u8),
}

impl Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Tree::Leaf => f.write_str("·"),
            Tree::Fork(children, key) => children.iter().try_for_each(|child| write!(f, "({child} {key:02x})")),
        }
    }
}

pub fn check_recursion_through_objects(a: u8, b: u8, c: u8) -> u32 {
    let tree = |key| Tree::Fork(vec![Tree::Leaf, Tree::Fork(vec![Tree::Leaf], key)], c);
    let text = format!("{} {:?} {}", tree(a), tree(b).clone(), tree(a) < tree(b));
    mix(text.as_bytes())
}

struct Guard<'a>(&'a mut u8);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        *self.0 = self.0.wrapping_mul(3);
    }
}

fn consume<T>(_: T) {}

pub fn check_destructors(mut a: u8, mut b: u8, c: u8) -> u32 {
    {
        let (first, late);
        first = Guard(&mut a);
        if c > 2 {
            consume(first);
            late = Guard(&mut b);
            *late.0 += 1;
        }
    }
    mix(&[a, b])
}

fn mix(items: &[u8]) -> u32 {
    items.iter().fold(1u32, |sum, &item| sum.wrapping_mul(257).wrapping_add(item.into()))
}

trait Counting: Iterator {
    fn count_where(self, mut test: impl FnMut(&Self::Item) -> bool) -> u32
    where
        Self: Sized,
    {
        self.fold(0, |count, item| count + u32::from(test(&item)))
    }
}

impl<I: Iterator> Counting for I {}

pub fn check_associated_type_of_a_supertrait(a: u8, b: u8, c: u8) -> u32 {
    (a..b).count_where(|item| item % c == 0)
}

trait Source {
    fn items(&self) -> impl Iterator<Item = u8> + Clone;
}

impl Source for Vec<u8> {
    fn items(&self) -> impl Iterator<Item = u8> + Clone {
        let own = self.clone();
        (0..3).map(move |at| own[at])
    }
}

fn doubled(source: &impl Source) -> u8 {
    let items = source.items();
    items.clone().chain(items).sum()
}

pub fn check_hidden_type_in_a_trait(a: u8, b: u8, c: u8) -> u32 {
    doubled(&vec![a, b, c]).into()
}
