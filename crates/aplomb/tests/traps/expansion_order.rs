// rustc numbers namesakes as it expands macros, and the text has them in another order.

trait Divisor {
    fn get() -> u8;
}
macro_rules! divisor {
    ($t:ty, $n:expr) => {
        impl Divisor for $t {
            fn get() -> u8 { $n }
        }
    };
}
divisor!(bool, 0);
impl Divisor for char {
    fn get() -> u8 { 1 }
}

pub fn by_an_impl_from_a_macro(x: u8) -> u8 {
    x / char::get() / bool::get() //~ panics: by_an_impl_from_a_macro(1)
}

macro_rules! with_zero {
    ($x:expr) => {{
        fn get() -> u8 { 0 }
        $x + get()
    }};
}

pub fn by_a_namesake_from_a_macro(x: u8) -> u8 {
    let zero = with_zero!(0);
    let one = {
        fn get() -> u8 { 1 }
        get()
    };
    x / one / zero //~ panics: by_a_namesake_from_a_macro(1)
}

macro_rules! closure_of {
    ($n:expr) => {
        || {
            const N: u8 = $n;
            N
        }
    };
}

pub fn by_a_closure_from_a_macro(x: u8) -> u8 {
    let empty = || ();
    let zero = closure_of!(0);
    let one = || {
        const N: u8 = 1;
        N
    };
    empty();
    x / one() / zero() //~ panics: by_a_closure_from_a_macro(1)
}

// A variable hides no function from a macro.
mod std {
    pub mod cmp {
        pub fn max(_: u8, _: u8) -> u8 { 0 }
    }
}
use self::std::cmp::max;
macro_rules! larger {
    () => { max(1, 2) };
}

pub fn by_a_function_that_a_variable_seems_to_hide(max: u8) -> u8 {
    max / larger!() //~ panics: by_a_function_that_a_variable_seems_to_hide(1)
}
