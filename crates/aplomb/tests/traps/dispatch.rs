//! Calls whose target is not the one that a first look suggests.

use std::any::Any;
use std::marker::PhantomData;
use std::ops::{Deref, Index};

mod sealed {
    pub trait Sealed {}
    impl Sealed for u8 {}

    pub trait Leaky {}
    impl<T: Copy> Leaky for T {}

    pub trait Exported {}
    impl Exported for u8 {}
}

pub trait Closed: sealed::Sealed {
    fn divisor(&self) -> u8;
}

impl Closed for u8 {
    fn divisor(&self) -> u8 {
        *self - 1 //~ panics: by_closed(0u8)
    }
}

pub fn by_closed(value: impl Closed) -> u8 {
    value.divisor()
}

pub trait Blanket: sealed::Leaky {
    fn divisor(&self) -> u8 {
        1
    }
}

impl Blanket for u8 {}

pub fn by_blanket(value: &impl Blanket) -> u8 {
    8 / value.divisor() //~ panics: #[derive(Clone, Copy)] struct M; impl Blanket for M { fn divisor(&self) -> u8 { 0 } } by_blanket(&M)
}

pub use sealed::Exported as Key;

pub trait Unlocked: sealed::Exported {
    fn divisor(&self) -> u8 {
        1
    }
}

impl Unlocked for u8 {}

pub fn by_object(value: &dyn Unlocked) -> u8 {
    8 / value.divisor() //~ panics: struct M; impl Key for M {} impl Unlocked for M { fn divisor(&self) -> u8 { 0 } } by_object(&M)
}

trait Private {
    fn get(&self) -> u8;
}

impl<T: Fn() -> u8> Private for T {
    fn get(&self) -> u8 {
        self()
    }
}

pub fn by_private_object(source: impl Fn() -> u8) -> u8 {
    let one = || 1;
    let objects: [&dyn Private; 2] = [&one, &source];
    8 / objects[1].get() //~ panics: by_private_object(|| 0)
}

pub fn by_pointer(source: Option<fn() -> u8>) -> u8 {
    8 / source.unwrap_or(|| 1)() //~ panics: by_pointer(Some(|| 0))
}

trait Width {
    const BITS: u8;
}

impl Width for u8 {
    const BITS: u8 = 8;
}

impl Width for () {
    const BITS: u8 = 0;
}

fn per<T: Width>() -> u8 {
    64 / T::BITS //~ panics: both_instances()
}

pub fn both_instances() -> u8 {
    per::<u8>() ^ per::<()>()
}

pub struct Tagged<T>(pub PhantomData<T>);

impl Tagged<u8> {
    fn value() -> u8 {
        1
    }
}

impl Tagged<u16> {
    fn value() -> u8 {
        0
    }
}

pub fn by_argument() -> u8 {
    let first = 8 / Tagged::<u8>::value();
    first / Tagged::<u16>::value() //~ panics: by_argument()
}

trait Named {
    fn value(&self) -> u8 {
        1
    }
}

struct Both;

impl Named for Both {}

impl Named for &Both {
    fn value(&self) -> u8 {
        0
    }
}

pub fn by_autoref() -> u8 {
    8 / (&&Both).value() //~ panics: by_autoref()
}

struct Smart(u8);

impl Deref for Smart {
    type Target = u8;

    fn deref(&self) -> &u8 {
        assert!(self.0 != 1); //~ panics: by_deref(1)
        &self.0
    }
}

pub fn by_deref(x: u8) -> u8 {
    Smart(x).wrapping_add(1)
}

struct Position(u8);

impl Index<Position> for [u8] {
    type Output = u8;

    fn index(&self, position: Position) -> &u8 {
        assert!(position.0 != 1); //~ panics: by_own_index(1)
        &0
    }
}

pub fn by_own_index(x: u8) -> u8 {
    [0u8; 2][Position(x)]
}

struct Endless;

impl Iterator for Endless {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        None
    }

    fn nth(&mut self, _: usize) -> Option<u8> {
        panic!() //~ panics: by_overridden_method()
    }
}

pub fn by_overridden_method() -> Option<u8> {
    Endless.skip(1).next()
}

struct Hinted(u8);

impl Iterator for Hinted {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        self.0.checked_sub(1).inspect(|less| self.0 = *less)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::from(self.0 - 1), None) //~ panics: by_size_hint()
    }
}

pub fn by_size_hint() -> Vec<u8> {
    Hinted(1).collect()
}

struct Folded;

impl Iterator for Folded {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        None
    }

    fn fold<B, F>(self, _: B, _: F) -> B {
        panic!() //~ panics: by_fold()
    }
}

pub fn by_fold() -> u8 {
    Folded.map(|byte| byte / 2).sum()
}

struct Odd;

impl PartialEq for Odd {
    fn eq(&self, _: &Odd) -> bool {
        true
    }

    fn ne(&self, _: &Odd) -> bool {
        panic!() //~ panics: by_ne()
    }
}

pub fn by_ne() -> bool {
    (&Odd, 1) != (&Odd, 1)
}

pub fn lawless<T: Ord>(left: T, right: T) {
    if left < right {
        assert!(!(right < left)); //~ panics: lawless(Always, Always)
    }
}

#[derive(PartialEq, Eq, Ord)]
pub struct Always;

impl PartialOrd for Always {
    fn partial_cmp(&self, _: &Always) -> Option<std::cmp::Ordering> {
        Some(std::cmp::Ordering::Less)
    }
}

pub fn by_type_test<T: Any>(value: T) {
    assert!(!(&value as &dyn Any).is::<u8>()); //~ panics: by_type_test(1u8)
}

struct Tail<T: ?Sized>(T);

pub fn by_unsized_tail(index: usize) -> u8 {
    let tail: &Tail<[u8]> = &Tail([1, 2]);
    tail.0[index] //~ panics: by_unsized_tail(2)
}

#[no_mangle]
fn linked_by_name(x: u8) -> u8 {
    x + 1 //~ panics: extern "Rust" { fn linked_by_name(x: u8) -> u8; } unsafe { linked_by_name(255) }
}

static LAZY: std::sync::LazyLock<u8> = std::sync::LazyLock::new(|| "x".parse().unwrap()); //~ panics: by_lazy_static()

pub fn by_lazy_static() -> u8 {
    *LAZY
}

pub fn by_std_function_as_a_value(values: [Option<u8>; 1]) -> [u8; 1] {
    values.map(Option::unwrap) //~ panics: by_std_function_as_a_value([None])
}

pub fn by_std_function_as_a_pointer(x: i8) -> i8 {
    let pointer: fn(i8) -> i8 = i8::abs;
    pointer(x) //~ panics: by_std_function_as_a_pointer(-128)
}

fn growing<T>(depth: u8, value: T) -> u8 {
    let _ = value;
    depth + 1 //~ panics: by_nested_instance(255)
}

pub fn by_nested_instance(x: u8) -> u8 {
    growing(0, ()) ^ growing(x, ((), [x]))
}

pub trait Source {
    type Item<'a>: Into<u8>
    where
        Self: 'a;
    fn item(&self) -> Self::Item<'_>;
}

pub fn by_associated_type<S: Source>(source: S) -> u8 {
    8 / source.item().into() //~ panics: struct M; impl Source for M { type Item<'a> = u8; fn item(&self) -> u8 { 0 } } by_associated_type(M)
}

pub fn by_bound_binding(mut items: impl Iterator<Item = u8>) -> u8 {
    8 / items.next().unwrap_or(1) //~ panics: by_bound_binding(0..1)
}

struct Given(u8);

impl Iterator for Given {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        Some(self.0 + 1) //~ panics: by_caller_s_collection::<std::collections::BTreeSet<u8>>(255)
    }
}

pub fn by_caller_s_collection<C: FromIterator<u8>>(x: u8) -> C {
    Given(x).take(1).collect()
}

struct Sink(u8);

impl std::fmt::Write for Sink {
    fn write_str(&mut self, _: &str) -> std::fmt::Result {
        self.0 += 1; //~ panics: by_caller_s_display("a")
        Ok(())
    }
}

pub fn by_caller_s_display(value: impl std::fmt::Display) {
    let _ = std::fmt::Write::write_fmt(&mut Sink(255), format_args!("{value}"));
}

mod listed {
    pub trait Sealed {}
    impl Sealed for u8 {}
    impl Sealed for u32 {}
}

pub trait Span: listed::Sealed {
    fn width(&self) -> u8;
}

impl Span for u8 {
    fn width(&self) -> u8 {
        1
    }
}

impl Span for u32 {
    fn width(&self) -> u8 {
        4
    }
}

pub fn two_widths(first: &impl Span, second: &impl Span) -> u8 {
    first.width() - second.width() //~ panics: two_widths(&0u8, &0u32)
}

pub trait SpanFor<T>: listed::Sealed {
    fn width_for(&self) -> u8 {
        1
    }
}

impl SpanFor<u8> for u8 {}

pub fn by_own_argument<T, W: SpanFor<T>>(value: W) -> u8 {
    8 / value.width_for() //~ panics: struct M; impl SpanFor<M> for u32 { fn width_for(&self) -> u8 { 0 } } by_own_argument::<M, u32>(0)
}

pub fn by_own_argument_of_object<T>(value: &dyn SpanFor<T>) -> u8 {
    8 / value.width_for() //~ panics: struct M; impl SpanFor<M> for u32 { fn width_for(&self) -> u8 { 0 } } by_own_argument_of_object::<M>(&0u32)
}
