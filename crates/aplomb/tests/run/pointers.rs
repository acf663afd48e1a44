use std::alloc::{self, Layout};
use std::mem::{self, MaybeUninit, align_of, size_of};
use std::ptr::{self, NonNull};
use std::slice;

#[allow(dead_code)]
mod shapes {
    #[repr(C)]
    pub struct Padded(u8, u32, u16);
    pub struct Tight(u32, u16, u16);
    pub struct Wrapper([u16; 3]);
    #[repr(u16)]
    pub enum Wide {
        A,
        B,
    }
    #[derive(Clone, Copy)]
    pub enum Narrow {
        A = -1,
        B = 100,
    }
}

macro_rules! layouts {
    ($($ty:ty),*) => { $(println!("{} {} {}", stringify!($ty), size_of::<$ty>(), align_of::<$ty>());)* };
}

fn arithmetic() {
    let mut items = [1u32, 2, 3, 4, 5];
    let start = items.as_mut_ptr();
    unsafe {
        let end = start.add(5);
        println!("{} {} {}", *end.sub(2), end.offset_from(start), end as usize - start as usize);
        println!("{} {} {}", start < end, start.wrapping_add(5) == end, start.is_null());
        ptr::copy(start, start.add(1), 3);
        ptr::swap_nonoverlapping(start, start.add(3), 2);
        start.add(2).write_bytes(1, 1);
        println!("{:?}", slice::from_raw_parts(start, 5));
        slice::from_raw_parts_mut(start.offset(1), 2).reverse();
    }
    println!("{items:?} {:?}", unsafe { ptr::null::<u8>().as_ref() });
}

#[allow(unnecessary_transmutes)]
fn punning() {
    let mut bytes = [1u8, 2, 3, 0x84, 5, 6, 7, 8];
    unsafe {
        println!("{}", bytes.as_ptr().add(2).cast::<i16>().read_unaligned());
        bytes.as_mut_ptr().add(3).cast::<u32>().write_unaligned(0xdead_beef);
        let words: [u16; 4] = mem::transmute(bytes);
        println!("{words:?} {:?}", slice::from_raw_parts(words.as_ptr().cast::<u8>().add(1), 5));
        println!("{} {}", mem::transmute::<f32, i32>(-1.5), *words.as_ptr().byte_add(4));
        println!("{:?}", mem::zeroed::<(u8, [i64; 2])>());
    }
}

fn spare_room() {
    let mut items: Vec<u16> = Vec::with_capacity(4);
    unsafe {
        ptr::copy_nonoverlapping([7, 8, 9].as_ptr(), items.as_mut_ptr(), 3);
        items.set_len(3);
        items.reserve(20);
        items.as_mut_ptr().add(3).write(10);
        items.set_len(4);
        let mut items = mem::ManuallyDrop::new(items);
        let mut again = Vec::from_raw_parts(items.as_mut_ptr(), 2, items.capacity());
        again.push(1);
        println!("{again:?} {}", again.capacity() >= 23);

        let mut slots = MaybeUninit::<[String; 2]>::uninit();
        let first = slots.as_mut_ptr() as *mut String;
        first.write("a".into());
        first.add(1).write("é".into());
        println!("{:?}", slots.assume_init());
    }
}

fn by_hand() {
    let layout = Layout::array::<(u32, u32)>(2).unwrap();
    unsafe {
        let pairs = NonNull::new(alloc::alloc(layout)).unwrap().cast::<(u32, u32)>();
        pairs.write((1, 2));
        pairs.add(1).write((3, 4));
        let pairs = alloc::realloc(pairs.as_ptr().cast(), layout, 24).cast::<(u32, u32)>();
        pairs.add(2).write((5, 6));
        println!("{:?} {}", slice::from_raw_parts(pairs, 3), layout.size());
        println!("{:?}", slice::from_raw_parts(NonNull::<u64>::dangling().as_ptr(), 0));
        let boxed = Box::into_raw(Box::new(vec![1]));
        (*boxed).push(2);
        println!("{:?}", Box::from_raw(boxed));
    }
    println!("{} {}", Layout::from_size_align(1, 3).is_err(), Layout::array::<u16>(usize::MAX / 2).is_err());
    let parts = |layout: Layout| (layout.size(), layout.align());
    for (size, align) in [(0, 1), (5, 4), (8, 8), (isize::MAX as usize - 1, 2)] {
        let layout = Layout::from_size_align(size, align).unwrap();
        let extended = layout.extend(Layout::new::<u32>()).ok().map(|(whole, offset)| (parts(whole), offset));
        let aligned = [2, 3, 16].map(|align| layout.align_to(align).ok().map(parts));
        println!("{:?} {extended:?} {aligned:?}", parts(layout.pad_to_align()));
    }
    println!("{}", unsafe { 200u8.unchecked_sub(190).unchecked_mul(25).unchecked_add(5) });
}

pub fn main() {
    use shapes::*;
    layouts!(Padded, Tight, Wrapper, Wide, Narrow, Option<u32>, Option<char>, Option<&u8>, &str, String, (u8, u16));
    arithmetic();
    punning();
    spare_room();
    by_hand();
}

//@ impure: a result that the arguments do not decide
//@ since: 1.89
