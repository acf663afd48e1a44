//! Code that outsiders can reach although it does not look public.

mod hidden {
    pub fn renamed(x: u8) -> u8 {
        x + 1 //~ panics: other_name(255)
    }

    pub mod deep {
        pub fn by_glob(x: u8) -> u8 {
            x + 1 //~ panics: by_glob(255)
        }
    }

    pub mod whole {
        pub fn inside(x: u8) -> u8 {
            x + 1 //~ panics: module::inside(255)
        }
    }

    pub struct Unnameable;

    impl Unnameable {
        pub fn method(&self, x: u8) -> u8 {
            x + 1 //~ panics: unnameable().method(255)
        }
    }

    pub struct Aliased;

    impl Aliased {
        pub fn function(x: u8) -> u8 {
            x + 1 //~ panics: Alias::function(255)
        }
    }

    pub struct InField;

    impl InField {
        pub fn method(&self, x: u8) -> u8 {
            x + 1 //~ panics: HOLDER.field.method(255)
        }
    }

    pub struct Associated;

    impl Associated {
        pub fn function(x: u8) -> u8 {
            x + 1 //~ panics: <Holder as Names>::Type::function(255)
        }
    }

    pub trait Anonymous {
        fn extension(&self) -> u8;
    }

    impl Anonymous for u8 {
        fn extension(&self) -> u8 {
            *self + 1 //~ panics: 255u8.extension()
        }
    }

    pub trait Super {
        fn inherited(&self, x: u8) -> u8 {
            x + 1 //~ panics: fn go<T: Sub>(t: T) { t.inherited(255); } go(())
        }
    }

    impl Super for () {}
}

pub use hidden::deep::*;
pub use hidden::{renamed as other_name, whole as module, Anonymous as _};
pub type Alias = hidden::Aliased;

pub fn unnameable() -> hidden::Unnameable {
    hidden::Unnameable
}

pub struct Holder {
    pub field: hidden::InField,
}

pub const HOLDER: Holder = Holder { field: hidden::InField };

pub trait Names {
    type Type;
}

impl Names for Holder {
    type Type = hidden::Associated;
}

pub trait Sub: hidden::Super {}
impl Sub for () {}

fn behind_a_constant(x: u8) -> u8 {
    x + 1 //~ panics: POINTER(255)
}

fn behind_a_static(x: u8) -> u8 {
    x + 1 //~ panics: TABLE[0](255)
}

fn behind_an_associated_constant(x: u8) -> u8 {
    x + 1 //~ panics: (Holder::POINTER)(255)
}

pub const POINTER: fn(u8) -> u8 = behind_a_constant;
pub static TABLE: [fn(u8) -> u8; 1] = [behind_a_static];
pub const CLOSURE: fn(u8) -> u8 = |x| x + 1; //~ panics: CLOSURE(255)

impl Holder {
    pub const POINTER: fn(u8) -> u8 = behind_an_associated_constant;
}

const _: () = {
    impl Holder {
        pub fn in_a_constant(x: u8) -> u8 {
            x + 1 //~ panics: Holder::in_a_constant(255)
        }
    }
};

fn _never_called() {
    impl Holder {
        pub fn in_a_function(x: u8) -> u8 {
            x + 1 //~ panics: Holder::in_a_function(255)
        }
    }
}

#[doc(hidden)]
pub fn __for_macros(x: u8) -> u8 {
    x + 1 //~ panics: __for_macros(255)
}

macro_rules! define {
    ($visibility:vis $name:ident) => {
        $visibility fn $name(x: u8) -> u8 {
            x + 1 //~ panics: with_given_visibility(255)
        }
    };
}
define!(pub with_given_visibility);

pub /* comment */ const fn constant_function(x: u8) -> u8 {
    x + 1 //~ panics: constant_function(255)
}

pub trait Provided {
    fn without_any_impl(&self, x: u8) -> u8 {
        x + 1 //~ panics: struct Mine; impl Provided for Mine {} Mine.without_any_impl(255)
    }
}

pub trait Overridden {
    fn size(&self) -> u8 {
        1
    }

    fn ratio(&self) -> u8 {
        8 / self.size() //~ panics: struct Mine; impl Overridden for Mine { fn size(&self) -> u8 { 0 } } Mine.ratio()
    }
}

impl Overridden for u8 {}

impl From<Holder> for u64 {
    fn from(_: Holder) -> u64 {
        unimplemented!() //~ panics: u64::from(HOLDER)
    }
}

impl std::ops::Add<Holder> for u8 {
    type Output = u8;

    fn add(self, _: Holder) -> u8 {
        self + 1u8 //~ panics: 255u8 + HOLDER
    }
}
