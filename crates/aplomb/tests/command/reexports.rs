//! Items that rustc prints by a dependency's re-export of them.

use crate::{Folder, manifest};

/// The package `demo`, which knows the package `facade` as `dep`.
fn with_facade(source: &str, facade: &str, more_dependencies: &str) -> Folder {
    let uses = format!("[dependencies]\ndep = {{ package = \"facade\", path = \"dep\" }}\n{more_dependencies}");
    let folder = Folder::package(source, &format!("{uses}\n[workspace]\nexclude = [\"dep\", \"old\"]"));
    folder.write("dep/Cargo.toml", &manifest("facade", ""));
    folder.write("dep/src/lib.rs", facade);
    folder
}

/// Only the lines that end in `// open` may have an open check, and each must.
#[track_caller]
fn expect_marked_lines(folder: &Folder) {
    let source = folder.read("src/lib.rs");
    let marked = (1..).zip(source.lines()).filter(|(_, line)| line.ends_with("// open"));
    let mut open = folder.doubts(&[]);
    open.dedup();
    assert_eq!(open, Vec::from_iter(marked.map(|(number, _)| format!("demo src/lib.rs:{number}"))));
}

#[test]
fn the_standard_library_is_known_under_any_path() {
    let facade = "#[doc(hidden)] pub mod private { pub use core; }
        pub use core::cmp::Ordering::Less as Greater; pub use core::{iter::once, num::Wrapping, ops::Neg};
        pub use std::vec::Vec as List; pub fn nothing() {}";
    let source = "pub fn by_crate(x: u8) { dep::nothing(); assert!(x / 2 < 128) }
        pub fn by_crate_failing(x: u8) { assert!(x < 128) } // open
        pub fn by_type() -> u8 { let mut list = Vec::new(); list.push(1); list[0] }
        pub fn by_function() -> u8 { std::iter::once(1).next().unwrap() }
        pub fn by_trait() -> i8 { std::ops::Neg::neg(1i8) }
        pub fn by_constructor() -> u8 { std::num::Wrapping(1u8).0 + 1 }
        pub fn by_variant() { if let std::cmp::Ordering::Greater = dep::Greater { panic!() } }
        pub fn by_variant_failing() { if let std::cmp::Ordering::Less = dep::Greater { panic!() } } // open";
    let folder = with_facade(source, facade, "");
    expect_marked_lines(&folder);
    folder.write("src/lib.rs", &format!("mod inner {{ extern crate dep as renamed; }} {source}"));
    expect_marked_lines(&folder);
}

#[test]
fn a_renamed_function_is_not_the_one_whose_name_it_had() {
    let facade = "mod strict { pub fn parse() { panic!() } } pub use strict::parse as parse_strictly; pub fn parse() {}
        pub use core::cmp::max as larger; pub fn max<T>(first: T, _: T) -> T { first }
        pub mod a { pub fn go() {} } pub mod b { pub fn go() {} }";
    let source = "pub fn strict() { dep::parse_strictly() } // open
        pub fn lax() { dep::parse() }
        pub fn both() { dep::parse(); dep::parse_strictly() } // open
        pub fn of_std() -> u8 { std::cmp::max(0u8, 255) + 1 } // open
        pub fn spelled_apart() { dep::a::go(); dep::b::go() }";
    expect_marked_lines(&with_facade(source, facade, ""));
}

#[test]
fn two_versions_of_a_crate_are_both_asked() {
    let source = "pub fn agreed(x: u8) { let _ = dep::ONE; assert!(x / 2 < 128) }
        pub fn disputed(list: &old::List<u8>) -> usize { list.len() } // open";
    let facade = "pub mod private { pub use core; } pub use std::vec::Vec as List; pub const ONE: u8 = 1;";
    let folder = with_facade(source, facade, "old = { package = \"facade\", path = \"old\" }");
    folder.write("old/Cargo.toml", &manifest("facade", "").replace("1.2.3", "0.1.0"));
    folder
        .write("old/src/lib.rs", "pub struct List<T>(T); impl<T> List<T> { pub fn len(&self) -> usize { panic!() } }");
    expect_marked_lines(&folder);
}
