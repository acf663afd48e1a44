//@ impure: a result that the arguments do not decide
#![allow(dead_code)]
use std::collections::HashMap;
use std::marker::PhantomData;
use std::mem::{align_of, size_of};
use std::rc::Rc;

struct Reordered(u8, u32, u8);
struct Pinned<T: ?Sized>(u8, u32, T);
struct Free<T>(u8, u32, T);
struct Nested<T: ?Sized>(u8, u32, std::cell::Cell<T>);
#[repr(C, packed(2))]
struct Packed(u8, u64);
#[repr(align(32))]
struct Aligned(u8);
struct Borrowing<'a, T>(std::str::Chars<'a>, PhantomData<T>, bool, &'a Pinned<[u8]>);

enum Token<'a> {
    End,
    Word(&'a str),
    Number(u64, u8),
}

enum Niche {
    A,
    B(bool),
    C,
}

#[repr(u8)]
enum Tagged {
    A = 3,
    B(bool) = 200,
}

#[repr(C, u8)]
enum LikeC {
    A(u8, u32),
    B(u16),
}

enum Wide {
    Low = -1,
    High = 70_000,
}

enum Tree {
    Leaf,
    Node(Box<Tree>, Vec<Tree>, HashMap<u8, Tree>),
}

enum Never {}

union Either {
    small: u8,
    large: [u16; 3],
}

macro_rules! layouts {
    ($($ty:ty),*) => { $(println!("{} {} {}", stringify!($ty), size_of::<$ty>(), align_of::<$ty>());)* };
}

const BUFFER: [u8; size_of::<Token>()] = [0; size_of::<Token>()];

pub fn main() {
    layouts!(Reordered, Pinned<u8>, Free<u8>, Nested<u8>, Packed, Aligned, Borrowing<u64>, (u8, u32, u8));
    layouts!(Token, Niche, Option<Niche>, Tagged, LikeC, Wide, Tree, Result<u32, Never>, Either, Option<Either>);
    layouts!(Option<String>, Rc<Pinned<dyn Send>>, std::time::Duration, u128);
    println!("{}", BUFFER.len());
}
