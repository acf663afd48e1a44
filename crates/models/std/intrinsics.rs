//! What the models are built from. The front end replaces each call by an IR statement or intrinsic, whose
//! documentation gives the exact meaning. None drops or clones anything, and positions must be in bounds.

macro_rules! intrinsics {
    ($($(#[$doc:meta])* fn $name:ident $(<$($param:ident $(: ?$sized:ident)?),*>)? ($($input:ty),*) $(-> $output:ty)?;)*) => {$(
        $(#[$doc])*
        #[allow(clippy::borrowed_box, reason = "the room belongs to the box")]
        pub fn $name $(<$($param $(: ?$sized)?),*>)? ($(_: $input),*) $(-> $output)? {
            unreachable!("models are never run natively")
        }
    )*};
}

/// Failures. Each function checks its condition, and fails with the kind that it is named after.
pub mod check {
    intrinsics! {
        fn overflow(bool);
        fn divide(bool);
        fn index(bool);
        fn range(bool);
        fn unwrap(bool);
        fn assert(bool);
        fn panic(bool);
        fn borrow(bool);
        fn call(bool);
    }
}

/// What the interpreter runs. Provers follow only the addresses. `P` and `Q` are pointers of any kind.
pub mod raw {
    intrinsics! {
        fn cast<P, Q>(P) -> Q;
        fn transmute<A, B>(A) -> B;
        fn offset<P>(P, isize) -> P;
        fn distance<T>(*const T, *const T) -> isize;
        fn order<P, Q>(P, Q) -> i128;
        fn address<P>(P) -> usize;
        fn at_address<P>(usize) -> P;
        fn slice<P, Q>(P, usize) -> Q;
        fn read<T>(*const T) -> T;
        fn write<T>(*mut T, T);
        fn copy<T>(*const T, *mut T, usize);
        fn fill<T>(*mut T, u8, usize);
        fn allocate(*mut u8, usize, usize) -> *mut u8;
    }
}

/// True only if cloning a `T` is copying it, with no code to run. rustc may run this body for a constant, so it gives the
/// cautious answer.
pub const fn is_plain<T>() -> bool {
    false
}

intrinsics! {
    /// A promise: provers rely on it, and the interpreter tests it.
    fn assume(bool);
    /// A promise that no run gets here.
    fn unreachable() -> !;
    fn any<T>() -> T;
    /// A new copy of what a cell holds, where other threads may write. Only for provers.
    #[allow(clippy::mut_from_ref, reason = "it leads to a copy")]
    fn observe<T: ?Sized>(&crate::cell::UnsafeCell<T>) -> &mut T;
    /// True on the interpreter and false for provers. Write `if executing() { exact() } else { any() }` and put the
    /// `assume`s and checks after it, so that tests of the exact side also test what provers rely on.
    fn executing() -> bool;
    /// The same, where the interpreter's side is all that any release of std can do. Only through these may a run
    /// count towards a proof by exhaustion.
    fn computing() -> bool;
    fn uninit<T>() -> T;
    fn print(&str);
    /// Code of the caller's, which may call any root. It stops the interpreter.
    fn other_task();

    /// False under `--overflow wrap` and `unbounded`.
    fn overflow_checks() -> bool;
    /// Where the size is not known, any value; the interpreter then stops.
    fn size_of<T>() -> usize;
    /// A lower bound on the size, which is always known.
    fn min_size_of<T>() -> usize;
    /// False only if the size is not 0.
    fn may_be_zero_sized<T>() -> bool;
    /// A loose upper bound on the size, at most `isize::MAX`.
    fn max_size_of<T>() -> usize;
    /// 0 where it is not known.
    fn align_of<T>() -> usize;
    /// False only if `mem::needs_drop` is.
    fn may_need_drop<T: ?Sized>() -> bool;
    /// The value itself, where `A` and `B` are one type once linked.
    fn same<A, B>(A) -> B;

    /// A second copy of the value; the caller sees to it that only one is dropped.
    fn read<T>(&T) -> T;
    /// Overwrites without dropping.
    fn write<T>(&mut T, T);
    /// `write(a, read(b))`, for a value of any size. Only for provers.
    fn overwrite<T: ?Sized>(&mut T, &T);
    fn forget<T>(T);
    fn drop_in_place<T: ?Sized>(&mut T);
    fn discriminant<T>(&T) -> i128;

    // `T` is any integer type. Those from `add` to `neg` and the comparisons also take floats, and the comparisons
    // `bool` and `char`.
    fn add<T>(T, T) -> T;
    fn sub<T>(T, T) -> T;
    fn mul<T>(T, T) -> T;
    fn div<T>(T, T) -> T;
    fn rem<T>(T, T) -> T;
    fn neg<T>(T) -> T;
    fn wrapping_add<T>(T, T) -> T;
    fn wrapping_sub<T>(T, T) -> T;
    fn wrapping_mul<T>(T, T) -> T;
    fn add_overflows<T>(T, T) -> bool;
    fn sub_overflows<T>(T, T) -> bool;
    fn mul_overflows<T>(T, T) -> bool;
    fn not<T>(T) -> T;
    fn and<T>(T, T) -> T;
    fn or<T>(T, T) -> T;
    fn xor<T>(T, T) -> T;
    fn shl<T, U>(T, U) -> T;
    fn shr<T, U>(T, U) -> T;
    fn eq<T>(T, T) -> bool;
    fn ne<T>(T, T) -> bool;
    fn lt<T>(T, T) -> bool;
    fn le<T>(T, T) -> bool;
    fn gt<T>(T, T) -> bool;
    fn ge<T>(T, T) -> bool;
    fn count_ones<T>(T) -> u32;
    fn leading_zeros<T>(T) -> u32;
    fn trailing_zeros<T>(T) -> u32;
    fn swap_bytes<T>(T) -> T;
    fn reverse_bits<T>(T) -> T;
    /// `as` among integers, floats, `bool` and `char`.
    fn cast<T, U>(T) -> U;
    /// Between a float and the unsigned integer of its width.
    fn cast_bits<T, U>(T) -> U;
    /// Among pointers of one sort (references, boxes) to `[T; N]`, `[T]` and `str`. The lengths must agree.
    fn cast_pointer<P, Q>(P) -> Q;

    /// A new cell, which lives for ever.
    fn allocate<T>(T) -> *mut T;
    /// `&*pointer`, where `P` is a raw pointer and `R` a shared or mutable reference.
    fn dereference<P, R>(P) -> R;

    /// Of an array, slice or `str`.
    fn len<S: ?Sized>(&S) -> usize;
    /// From a start and a length; `P` is a shared or mutable reference to a slice or `str`.
    fn subslice<P>(P, usize, usize) -> P;
    fn split_at<P>(P, usize) -> (P, P);
    fn copy_into<T>(&mut [T], &[T]);
    fn box_new<T>(T) -> Box<T>;
    fn seq_new<T>() -> Box<[T]>;
    fn seq_repeat<T>(T, usize) -> Box<[T]>;
    fn seq_copy<T>(&[T]) -> Box<[T]>;
    fn seq_insert<T>(&mut Box<[T]>, usize, T);
    fn seq_remove<T>(&mut Box<[T]>, usize) -> T;
    fn seq_append<T>(&mut Box<[T]>, Box<[T]>);
    fn seq_split_off<T>(&mut Box<[T]>, usize) -> Box<[T]>;
    // Only under `executing()`.
    fn seq_reserve<T>(&mut Box<[T]>, usize);
    fn seq_capacity<T>(&Box<[T]>) -> usize;
    fn seq_set_length<T>(&mut Box<[T]>, usize);

    // `T` is `f32` or `f64`.
    fn abs<T>(T) -> T;
    fn floor<T>(T) -> T;
    fn ceil<T>(T) -> T;
    fn round<T>(T) -> T;
    fn trunc<T>(T) -> T;
    fn sqrt<T>(T) -> T;
    fn exp<T>(T) -> T;
    fn ln<T>(T) -> T;
    fn log2<T>(T) -> T;
    fn log10<T>(T) -> T;
    fn sin<T>(T) -> T;
    fn cos<T>(T) -> T;
    fn tan<T>(T) -> T;
    fn pow<T>(T, T) -> T;
}
