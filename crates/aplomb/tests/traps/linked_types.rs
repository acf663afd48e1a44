//! A type that an impl of the package names reaches generic code under another name.

use std::ops::RangeFrom;

pub struct Tickets;

pub trait Office {
    type Queue: IntoIterator;
    fn queue(&self) -> Self::Queue;
}

impl Office for Tickets {
    type Queue = RangeFrom<u8>;

    fn queue(&self) -> RangeFrom<u8> {
        255..
    }
}

pub fn by_std_s_associated_type(office: &impl Office) {
    office.queue().into_iter().next(); //~ panics: by_std_s_associated_type(&Tickets)
}

pub fn by_binding<I: Iterator>(office: &impl Office<Queue = I>) {
    office.queue().next(); //~ panics: by_binding(&Tickets)
}

pub fn by_object<I: Iterator>(office: &dyn Office<Queue = I>) {
    office.queue().next(); //~ panics: by_object(&Tickets)
}

pub trait Gives<T> {
    fn give(&self) -> T;
}

impl Gives<(RangeFrom<u8>,)> for Tickets {
    fn give(&self) -> (RangeFrom<u8>,) {
        (255..,)
    }
}

pub fn by_argument<I: Iterator>(giver: &impl Gives<(I,)>) {
    giver.give().0.next(); //~ panics: by_argument(&Tickets)
}

pub trait Raw {}
impl Raw for RangeFrom<u16> {}

pub trait Cooked: Iterator {}
impl<T: Raw + Iterator> Cooked for T {}

pub fn by_blanket_impl(mut items: impl Cooked) {
    items.next(); //~ panics: by_blanket_impl(u16::MAX..)
}

pub trait Hosts: Iterator {}
impl Hosts for RangeFrom<std::net::Ipv4Addr> {}

pub fn without_a_model(mut hosts: impl Hosts) {
    hosts.next(); //~ panics: without_a_model(std::net::Ipv4Addr::BROADCAST..)
}

pub fn by_where_clause<T>(first: T)
where
    RangeFrom<T>: IntoIterator,
{
    (first..).into_iter().next(); //~ panics: by_where_clause(255u8)
}

pub fn by_own_borrow<T>(cell: std::cell::RefCell<T>)
where
    std::cell::RefCell<T>: Clone,
{
    let _guard = cell.try_borrow_mut();
    let _ = cell.clone(); //~ panics: by_own_borrow(std::cell::RefCell::new(1))
}

pub trait Advance {
    fn advance(&mut self);
}

impl<I: Iterator> Advance for I {
    fn advance(&mut self) {
        self.next(); //~ panics: hidden().advance()
    }
}

pub fn hidden() -> impl Advance {
    u32::MAX..
}
