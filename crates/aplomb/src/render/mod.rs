//! Shows a [report](crate::report): on a terminal, to other tools, as a page, and as tests.

mod binary_test;
mod cargo;
mod diagnostic;
mod html;
mod human;
mod overview;
mod sarif;
mod test_files;

pub use diagnostic::of_failure as failure;
pub use human::causes;
pub use test_files::write_tests;

use crate::failure::Failure;
use crate::options::Format;
use crate::output::{print_json, written};
use crate::report::Report;
use std::io::{self, Write};
use std::time::Duration;

/// With `all`, the terminal shows each finding by itself.
pub fn print(report: &Report, format: Format, all: bool, elapsed: Option<Duration>) -> Result<(), Failure> {
    match format {
        Format::Json => print_json(report),
        Format::Sarif => print_json(&sarif::log(report)),
        Format::Html => written(io::stdout().write_all(html::page(report).as_bytes())),
        Format::Cargo => written(io::stdout().write_all(cargo::messages(report).as_bytes())),
        _ => written(anstream::stdout().write_all(human::render(report, all, elapsed).as_bytes())),
    }
}
