//! A type parameter, a trait object or an associated type that looks like the caller's, and is not.
//@ since: 1.86

use std::iter::Sum;
use std::marker::PhantomData;
use std::ops::{Add, AddAssign, Index, Neg, RangeFrom, Rem, Shl};
use std::slice::SliceIndex;

pub fn total<T: Add<Output = T>>(left: T, right: T) -> T {
    left + right //~ panics: total(255u8, 1)
}

pub fn bump<T: AddAssign<u8>>(value: &mut T) {
    *value += 1; //~ panics: bump(&mut 255u8)
}

pub fn opposite(value: impl Neg) {
    let _ = -value; //~ panics: opposite(i8::MIN)
}

pub fn shifted<T: Shl<u32>>(value: T) {
    let _ = value << 9; //~ panics: shifted(1u8)
}

pub fn rest<T>(left: &T, right: &T)
where
    for<'a> &'a T: Rem,
{
    let _ = left % right; //~ panics: rest::<u8>(&1, &0)
}

pub fn doubled<T: Sum + Copy>(value: T) -> T {
    T::sum([value, value].into_iter()) //~ panics: doubled(200u8)
}

pub fn third<C: Index<usize> + ?Sized>(items: &C) -> &C::Output {
    &items[2] //~ panics: third(&[1u8][..])
}

pub fn third_of_object(items: &dyn Index<usize, Output = u8>) -> u8 {
    items[2] //~ panics: third_of_object(&vec![1u8])
}

pub fn part<I: SliceIndex<[u8]>>(items: &[u8], index: I) -> &I::Output {
    &items[index] //~ panics: part(&[1], 0..2)
}

pub fn many<C: FromIterator<u64>>(count: u64) -> C {
    C::from_iter(0..count) //~ panics: many::<Vec<u64>>(u64::MAX)
}

pub fn skip_header(input: &mut impl std::io::BufRead) {
    input.consume(4); //~ panics: skip_header(&mut &b"ab"[..])
}

pub fn write_far<W: std::io::Write + std::io::Seek>(mut output: W) {
    let _ = output.seek(std::io::SeekFrom::Start(u64::MAX - 1));
    let _ = output.write(&[0]); //~ panics: write_far(std::io::Cursor::new(Vec::new()))
}

pub trait Counter: Iterator + Sized {
    fn second(mut self) -> Option<Self::Item> {
        self.next(); //~ panics: (255u8..).second()
        self.next()
    }
}

impl Counter for RangeFrom<u8> {}

pub struct Labels<I>(I);

impl<I: Iterator> Labels<I> {
    pub fn take(&mut self) -> Option<I::Item> {
        self.0.next() //~ panics: numbered(255).take()
    }
}

pub fn skip_label<I: Iterator>(labels: &mut Labels<I>) {
    labels.0.next(); //~ panics: skip_label(&mut numbered(255))
}

pub fn numbered(first: u8) -> Labels<RangeFrom<u8>> {
    Labels(first..)
}

trait Format {
    type Header: for<'a> TryFrom<&'a [u8]>;
    type Numbers: Iterator;
    fn numbers() -> Self::Numbers;
}

struct Magic;

impl TryFrom<&[u8]> for Magic {
    type Error = ();

    fn try_from(bytes: &[u8]) -> Result<Magic, ()> {
        (bytes[0] == 7).then_some(Magic).ok_or(()) //~ panics: is_valid::<Option<u8>>(&[])
    }
}

impl<T> Format for Option<T> {
    type Header = Magic;
    type Numbers = RangeFrom<u8>;

    fn numbers() -> RangeFrom<u8> {
        255..
    }
}

pub fn is_sample_valid() -> bool {
    Magic::try_from(&[7u8][..]).is_ok()
}

#[allow(private_bounds)]
pub fn is_valid<F: Format>(bytes: &[u8]) -> bool {
    F::Header::try_from(bytes).is_ok()
}

#[allow(private_bounds)]
pub fn first_number<F: Format>() {
    F::numbers().next(); //~ panics: first_number::<Option<u8>>()
}

pub trait Cursor {
    /// # Safety
    /// None.
    unsafe fn advance(&mut self, count: u8);

    fn skip_word(&mut self) {
        unsafe { self.advance(4) }
    }
}

pub struct Remaining(pub u8);

impl Cursor for Remaining {
    unsafe fn advance(&mut self, count: u8) {
        self.0 -= count; //~ panics: Remaining(3).skip_word()
    }
}

pub fn stay(cursor: &mut Remaining) {
    unsafe { cursor.advance(0) }
}

mod seal {
    pub trait Sealed {}
    impl Sealed for u8 {}
    impl Sealed for i8 {}
}

pub trait Signed: seal::Sealed {
    fn is_signed(&self) -> bool;
}

impl Signed for u8 {
    fn is_signed(&self) -> bool {
        false
    }
}

impl Signed for i8 {
    fn is_signed(&self) -> bool {
        true
    }
}

pub trait Alike: Signed {
    fn expect_alike(&self, other: &Self) {
        assert!(self.is_signed() == other.is_signed()); //~ panics: <dyn Signed>::expect_alike(&1u8, &1i8)
    }
}

impl<T: Signed + ?Sized> Alike for T {}

/// # Safety
/// Zeros are a value of the type.
pub unsafe trait Plain {}

pub fn blank<T: Plain>() -> T {
    unsafe { std::mem::zeroed() }
}

struct Stride(u8);

pub struct Layout([Stride; 1]);

unsafe impl Plain for [Layout; 1] {}

impl Layout {
    pub fn narrow() -> Layout {
        Layout([Stride(1)])
    }

    pub fn count(&self) -> u8 {
        64 / self.0[0].0 //~ panics: blank::<[Layout; 1]>()[0].count()
    }
}

trait Scale<T> {
    fn factor(&self) -> u8;
}

trait Tool<T>: Scale<T> {}

impl<T> Scale<T> for u8 {
    fn factor(&self) -> u8 {
        *self
    }
}

impl<T> Tool<T> for u8 {}

pub struct Kit<T>(Box<dyn Tool<T>>, PhantomData<T>);

impl<T> Kit<T> {
    pub fn of(factor: u8) -> Kit<T> {
        Kit(Box::new(factor), PhantomData)
    }

    pub fn share(&self) -> u8 {
        let scale: &dyn Scale<T> = &*self.0;
        8 / scale.factor() //~ panics: Kit::<()>::of(0).share()
    }
}

pub trait Source {
    fn items(&self) -> impl Iterator<Item = u8> {
        std::iter::empty()
    }
}

pub fn expect_empty(source: impl Source) {
    assert!(source.items().next().is_none()); //~ panics: struct M; impl Source for M { fn items(&self) -> impl Iterator<Item = u8> { 0..1 } } expect_empty(M)
}

pub fn swap_beside<T>(first: &std::cell::Cell<u8>, second: &std::cell::Cell<T>, value: T) -> T {
    first.set(1);
    let old = second.replace(value);
    let _ = 8 / first.get(); //~ panics: let cell = std::cell::Cell::new(1); swap_beside(&cell, &cell, 0)
    old
}

pub fn append(items: &mut impl Extend<()>) {
    items.extend([()]); //~ panics: append(&mut vec![(); usize::MAX])
}

pub trait Supply {
    type Items: Iterator;
    fn items(&mut self) -> &mut Self::Items;
}

impl<I: Iterator> Supply for Labels<I> {
    type Items = I;

    fn items(&mut self) -> &mut I {
        &mut self.0
    }
}

pub fn discard(supply: &mut impl Supply) {
    supply.items().next(); //~ panics: discard(&mut numbered(255))
}

pub struct Late;

impl IntoIterator for Late {
    type Item = u8;
    type IntoIter = RangeFrom<u8>;

    fn into_iter(self) -> RangeFrom<u8> {
        255..
    }
}

pub struct Queue<S>(S);

impl<S: IntoIterator> Queue<S> {
    pub fn front(self) -> Option<S::Item> {
        self.0.into_iter().next() //~ panics: late().front()
    }
}

pub fn late() -> Queue<Late> {
    Queue(Late)
}

pub struct Deferred<F>(F);

impl<I: Iterator, F: Fn() -> I> Deferred<F> {
    pub fn front(&self) -> Option<I::Item> {
        self.0().next() //~ panics: deferred().front()
    }
}

pub fn deferred() -> Deferred<impl Fn() -> RangeFrom<u8>> {
    Deferred(|| 255..)
}

pub fn starts_at_zero(items: impl Iterator) {
    assert!(items.enumerate().next().is_none_or(|(index, _)| index == 0)); //~ panics: #[derive(Default)] struct M; impl Iterator for M { type Item = (); fn next(&mut self) -> Option<()> { Some(()) } fn enumerate(self) -> std::iter::Enumerate<M> { let mut all = std::iter::Enumerate::default(); all.next(); all } } starts_at_zero(M)
}
