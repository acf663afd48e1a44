use crate::common::*;
use crate::fmt::{format, Arguments};

pub fn _print(args: Arguments<'_>) {
    print(&format(args))
}
pub fn _eprint(args: Arguments<'_>) {
    format(args);
}
