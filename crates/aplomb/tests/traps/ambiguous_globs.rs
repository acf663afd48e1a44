//! Of two traits that globs offer under one name, outside code may get either.
//@ since: 1.95
//@ until: 1.95

mod sizes {
    pub trait Unit {
        fn size(&self) -> u8;
    }

    impl Unit for u8 {
        fn size(&self) -> u8 {
            1
        }
    }
}

mod markers {
    pub trait Unit {}
}

pub use prelude::*;
pub use sizes::*;

mod prelude {
    pub use crate::markers::Unit;
}

pub fn count(unit: impl sizes::Unit) -> u8 {
    8 / unit.size() //~ panics: struct M; #[allow(warnings, ambiguous_glob_imports)] impl Unit for M { fn size(&self) -> u8 { 0 } } count(M)
}
