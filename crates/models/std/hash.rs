use crate::common::*;
use std::hash as real;

pub trait Hash {
    fn hash<H: real::Hasher>(&self, state: &mut H);

    fn hash_slice<H: real::Hasher>(data: &[Self], state: &mut H)
    where
        Self: Sized,
    {
        for item in data {
            Self::hash(item, state);
        }
    }
}

macro_rules! hasher {
    ($($unsigned:ident $write_unsigned:ident $signed:ident $write_signed:ident;)*) => {
        pub trait Hasher {
            fn finish(&self) -> u64;
            fn write(&mut self, bytes: &[u8]);
            $(
                fn $write_unsigned(&mut self, value: $unsigned) {
                    self.write(&value.to_ne_bytes())
                }

                fn $write_signed(&mut self, value: $signed) {
                    self.$write_unsigned(value as $unsigned)
                }
            )*
        }

        impl<H: Hasher + ?Sized> Hasher for &mut H {
            fn finish(&self) -> u64 {
                H::finish(self)
            }

            fn write(&mut self, bytes: &[u8]) {
                H::write(self, bytes)
            }
            $(
                fn $write_unsigned(&mut self, value: $unsigned) {
                    H::$write_unsigned(self, value)
                }

                fn $write_signed(&mut self, value: $signed) {
                    H::$write_signed(self, value)
                }
            )*
        }

        $(hasher!($unsigned $write_unsigned); hasher!($signed $write_signed);)*
    };
    ($ty:ident $write:ident) => {
        impl Hash for $ty {
            fn hash<H: real::Hasher>(&self, state: &mut H) {
                state.$write(*self)
            }

            fn hash_slice<H: real::Hasher>(data: &[$ty], state: &mut H) {
                state.write(&memory_of(data))
            }
        }
    };
}
hasher! {
    u8 write_u8 i8 write_i8;
    u16 write_u16 i16 write_i16;
    u32 write_u32 i32 write_i32;
    u64 write_u64 i64 write_i64;
    u128 write_u128 i128 write_i128;
    usize write_usize isize write_isize;
}

/// A slice of integers reaches the hasher as one run of bytes.
fn memory_of<T: Int>(data: &[T]) -> Box<[u8]> {
    if !executing() {
        return any();
    }
    let mut bytes = Vec::new();
    for &item in data {
        let item = if cfg!(big_endian) { swap_bytes(item) } else { item };
        for byte in 0..T::BITS / 8 {
            bytes.put(cast(shr(item, 8 * byte)));
        }
    }
    bytes.items
}

impl Hash for bool {
    fn hash<H: real::Hasher>(&self, state: &mut H) {
        state.write_u8(*self as u8)
    }
}

impl Hash for char {
    fn hash<H: real::Hasher>(&self, state: &mut H) {
        state.write_u32(*self as u32)
    }
}

impl Hash for () {
    fn hash<H: real::Hasher>(&self, _: &mut H) {}
}

impl Hash for str {
    fn hash<H: real::Hasher>(&self, state: &mut H) {
        state.write(cast_pointer(self));
        state.write_u8(0xff);
    }
}

impl<T: real::Hash> Hash for [T] {
    fn hash<H: real::Hasher>(&self, state: &mut H) {
        state.write_usize(len(self));
        T::hash_slice(self, state);
    }
}

impl<T: real::Hash + ?Sized> Hash for &T {
    fn hash<H: real::Hasher>(&self, state: &mut H) {
        T::hash(self, state)
    }
}

impl<T: real::Hash + ?Sized> Hash for &mut T {
    fn hash<H: real::Hasher>(&self, state: &mut H) {
        T::hash(self, state)
    }
}

pub trait BuildHasher {
    type Hasher: real::Hasher;

    fn build_hasher(&self) -> Self::Hasher;

    fn hash_one<T: real::Hash>(&self, value: T) -> u64
    where
        Self: Sized,
    {
        let mut hasher = self.build_hasher();
        value.hash(&mut hasher);
        real::Hasher::finish(&hasher)
    }
}

/// std leaves its algorithm open, so provers may assume nothing about a hash. The interpreter uses FNV-1a.
#[derive(Clone, Debug, Default)]
pub struct DefaultHasher(u64);

impl DefaultHasher {
    pub fn new() -> DefaultHasher {
        DefaultHasher(0)
    }
}

impl real::Hasher for DefaultHasher {
    fn finish(&self) -> u64 {
        if executing() {
            self.0
        } else {
            any()
        }
    }

    fn write(&mut self, bytes: &[u8]) {
        if executing() {
            for &byte in bytes {
                self.0 = wrapping_mul(self.0 ^ byte as u64, 0x100_0000_01b3);
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct RandomState(());

impl RandomState {
    pub fn new() -> RandomState {
        RandomState(())
    }
}

impl real::BuildHasher for RandomState {
    type Hasher = DefaultHasher;

    fn build_hasher(&self) -> DefaultHasher {
        DefaultHasher(0)
    }
}

pub struct BuildHasherDefault<H>(std::marker::PhantomData<H>);

impl<H> BuildHasherDefault<H> {
    pub fn new() -> Self {
        BuildHasherDefault(std::marker::PhantomData)
    }
}

impl<H> Default for BuildHasherDefault<H> {
    fn default() -> Self {
        BuildHasherDefault(std::marker::PhantomData)
    }
}

impl<H> Clone for BuildHasherDefault<H> {
    fn clone(&self) -> Self {
        BuildHasherDefault(std::marker::PhantomData)
    }
}

impl<H: Default + real::Hasher> real::BuildHasher for BuildHasherDefault<H> {
    type Hasher = H;

    fn build_hasher(&self) -> H {
        H::default()
    }
}
