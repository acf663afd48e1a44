//! What makes the iterators of `system.rs`.

use crate::common::*;

pub fn args() -> std::env::Args {
    check::call(!(cfg!(not_unix) && perhaps()));
    any()
}

pub fn vars() -> std::env::Vars {
    check::call(!(cfg!(not_unix) && perhaps()));
    any()
}
