//! Types that aplomb takes for one and Rust does not, and the reverse.

use std::any::{Any, TypeId};
use std::fmt::Debug;
use std::marker::PhantomData;

pub fn auto_traits() {
    let value: Box<dyn Debug + Send> = Box::new(1u8);
    assert!((&value as &dyn Any).is::<Box<dyn Debug>>()); //~ panics: auto_traits()
}

pub fn unsafe_pointers() {
    let value: fn() = auto_traits;
    assert!((&value as &dyn Any).is::<unsafe fn()>()); //~ panics: unsafe_pointers()
}

pub fn lifetimes() {
    assert!(TypeId::of::<fn(&u8)>() == TypeId::of::<fn(&'static u8)>()); //~ panics: lifetimes()
}

pub fn phantoms() {
    assert!(TypeId::of::<PhantomData<u8>>() == TypeId::of::<PhantomData<i8>>()); //~ panics: phantoms()
}

pub fn aliases() {
    assert!(TypeId::of::<std::ffi::c_int>() != TypeId::of::<i32>()); //~ panics: aliases()
}

pub fn two_parameters<A: Any, B: Any>() {
    assert!(TypeId::of::<A>() != TypeId::of::<B>()); //~ panics: two_parameters::<u8, u8>()
}

pub fn twins(first: impl Any, second: impl Any) {
    assert!(first.type_id() == second.type_id()); //~ panics: twins(1u8, 1i8)
}

pub fn chosen<T: Any>() {
    assert!(!(&vec![1u8] as &dyn Any).is::<Vec<T>>()); //~ panics: chosen::<u8>()
}

pub fn the_box_itself() {
    let boxed: Box<dyn Any> = Box::new(1u8);
    assert!((&boxed as &dyn Any).is::<u8>()); //~ panics: the_box_itself()
}

pub fn supplied(value: &dyn Any) -> u32 {
    value.downcast_ref::<u32>().map_or(0, |divisor| 8 / divisor) //~ panics: supplied(&0u32)
}

pub fn written_through() -> u8 {
    let mut divisor = 1u8;
    if let Some(inside) = (&mut divisor as &mut dyn Any).downcast_mut::<u8>() {
        *inside = 0;
    }
    8 / divisor //~ panics: written_through()
}

pub fn written_as<T: Any + Default>() -> u8 {
    let mut divisor = 1u8;
    if let Some(inside) = (&mut divisor as &mut dyn Any).downcast_mut::<T>() {
        *inside = T::default();
    }
    8 / divisor //~ panics: written_as::<u8>()
}

pub struct Positive(u8);

impl Positive {
    pub fn one() -> Positive {
        Positive(1)
    }

    pub fn spoil(value: &mut dyn Any) {
        if let Some(positive) = value.downcast_mut::<Positive>() {
            positive.0 = 0;
        }
    }

    pub fn divide(&self) -> u8 {
        8 / self.0 //~ panics: let mut one = Positive::one(); Positive::spoil(&mut one); one.divide()
    }
}

pub fn called(value: Box<dyn Any>) {
    if let Ok(function) = value.downcast::<fn() -> u8>() {
        assert!(function() == 1); //~ panics: called(Box::new((|| 2) as fn() -> u8))
    }
}

pub fn payload() {
    let payload = std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(1u64))).err();
    assert!(!payload.is_some_and(|payload| payload.is::<u64>())); //~ panics: payload()
}
