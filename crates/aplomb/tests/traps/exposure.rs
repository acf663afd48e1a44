//! Ways in that no plain path shows. Each function is also called harmlessly, so that it is not a root for being unused.

mod shadowed {
    pub struct Marker(pub u8);

    impl Marker {
        pub fn share(&self) -> u8 {
            8 / self.0 //~ panics: Marker(0).share()
        }
    }

    pub fn swap(x: u8) -> u8 {
        8 / x //~ panics: swap(0)
    }
}

// Each hides a name in the namespace of types alone.
pub use shadowed::*;
use std::{marker::Send as Marker, mem as swap};

mod modes {
    pub enum Mode {
        Fast(u8),
    }

    impl Mode {
        pub fn share(&self) -> u8 {
            let Mode::Fast(x) = self;
            8 / *x //~ panics: Fast(0).share()
        }
    }
}

pub use modes::Mode::Fast;

trait Platform {
    type Size;
    type Handle;
}

struct Here;

impl Platform for Here {
    type Size = u8;
    type Handle = handles::Handle;
}

pub struct Count(pub u8);

impl From<<Here as Platform>::Size> for Count {
    fn from(x: u8) -> Count {
        Count(8 / x) //~ panics: let _ = Count::from(0u8)
    }
}

mod handles {
    pub struct Handle;

    impl Handle {
        pub fn share(&self, x: u8) -> u8 {
            8 / x //~ panics: Count(0).as_ref().share(0)
        }
    }

    pub struct Key;

    impl Key {
        pub fn share(&self, x: u8) -> u8 {
            8 / x //~ panics: Pick::pick("").share(0)
        }
    }
}

impl AsRef<<Here as Platform>::Handle> for Count {
    fn as_ref(&self) -> &handles::Handle {
        &handles::Handle
    }
}

pub trait Pick<K> {
    fn pick(&self) -> K;
}

impl Pick<handles::Key> for str {
    fn pick(&self) -> handles::Key {
        handles::Key
    }
}

pub struct First;
pub struct Second;

macro_rules! public_share {
    ($name:ident) => {
        impl $name {
            pub fn share(x: u8) -> u8 {
                8 / x //~ panics: First::share(0)
            }
        }
    };
}

// rustc numbers the second impl first.
public_share!(First);

impl Second {
    fn share(x: u8) -> u8 {
        x
    }
}

pub struct Third;

fn holder() {
    impl Third {
        #[cfg_attr(all(), allow(
            unused,
        ))]
        pub
        fn share(x: u8) -> u8 {
            8 / x //~ panics: Third::share(0)
        }
    }
}

#[cfg_attr(all(), unsafe(export_name = "by_cfg_attr"))]
#[allow(
    unused,
)]
fn linked(x: u8) -> u8 {
    8 / x //~ panics: extern "Rust" { fn by_cfg_attr(x: u8) -> u8; } unsafe { by_cfg_attr(0) }
}

pub fn harmless() {
    shadowed::Marker(1).share();
    shadowed::swap(1);
    Fast(1).share();
    let _ = Count::from(1);
    handles::Handle.share(1);
    handles::Key.share(1);
    First::share(1);
    Third::share(1);
    linked(1);
}
