//! Declarations come from a skeleton of the crate, and from the crate itself if no skeleton can stand for it.

use crate::support::{self, field};
use crate::{Folder, manifest};

const FALLBACK: &str = "is read without a skeleton: ";

/// Each check that is not proved, as `kind line:column`, and why each crate that had no skeleton had none.
fn read(folder: &Folder, args: &[&str]) -> (Vec<String>, Vec<String>) {
    let mut command = folder.aplomb(&["check", "--engines=dataflow", "--format=json"]);
    let output = support::run(command.args(args).env("APLOMB_LOG", "aplomb_rustc::driver=debug"));
    let (report, log) = (serde_json::from_slice(&output.stdout), support::text(&output.stderr));
    let report = report.unwrap_or_else(|_| panic!("{log}"));
    let open = support::checks(&report).iter().filter(|check| check["status"] != "proved");
    let open = open.map(|check| format!("{} {}:{}", field(check, "kind"), check["line"], check["column"]));
    (open.collect(), log.lines().filter_map(|line| Some(line.split_once(FALLBACK)?.1.to_owned())).collect())
}

#[test]
fn a_skeleton_stands_for_every_kind_of_item_and_expression() {
    let source = "\u{feff}#!/usr/bin/env run\r
pub fn r#fn(x: u8) -> u8 { x + 1 }\r
use std::{cmp::max, mem::{self, offset_of}};
#[derive(Clone, Debug, Default, PartialEq, Hash)] pub struct Row<const N: usize = 2>(pub u8);
impl<const N: usize> Row<N> { pub const N: usize = N; }
#[derive(PartialEq)] pub enum Two { A(u8), B { b: [u8; 1 + 1] } }
const _: [(); 0] = [(); { const OK: bool = true; !OK as usize }];
thread_local!(static SEEN: u8 = 1);
extern \"C\" { pub fn abs(x: i32) -> i32; }
pub trait Get { type Out<'a>; fn get(&self) -> impl Sized {} }
pub async fn later() { struct In; let _ = async || { struct In; }; }
pub fn wide<const N: usize>(_: [u8; 3], Row(str): Row<{ N }>) -> usize where [u8; N]: Sized {
    let max = max(str, 1) as u16; /* 7 */
    let (drop, _): (Option<&str>, _) = (None, [0; mem::size_of::<u8>()]);
    if let Two::B { b: all @ [0, ..] } = (Two::B { b: [const { 0 }; 2] }) { let _ = (all, drop); }
    'a: while max < 1 << 3 && <u8 as Clone>::clone(&str) <= 2 { break 'a; }
    offset_of!(Row, 0)
}";
    let (open, fallbacks) = read(&Folder::with(&[("a.rs", source)]), &["a.rs"]);
    assert_eq!(fallbacks, [""; 0]);
    assert!(open.contains(&"overflow 2:28".to_owned()), "{open:?}");
}

#[test]
fn an_impl_in_one_of_several_constants_needs_the_crate_itself() {
    let source = "trait Value { fn get() -> u8; }
        macro_rules! late { () => {{ impl Value for u16 { fn get() -> u8 { 1 } } 1 }} }
        pub fn hold() { let _: [u8; late!()]; let _: [u8; { impl Value for u8 { fn get() -> u8 { 0 } } 1 }]; }
pub fn share() -> u8 { 8 / u8::get() }";
    let (open, fallbacks) = read(&Folder::with(&[("a.rs", source)]), &["a.rs"]);
    assert_eq!((open, fallbacks.len()), (vec!["divide 4:24".to_owned()], 1));
}

#[test]
fn several_constants_in_a_declaration_need_the_crate_itself() {
    let plain = "#[derive(Clone)] pub struct Grid { pub cells: [[u8; 2]; 3] }
        macro_rules! ranged { ($name:ident) => {
            #[derive(PartialEq)] pub struct $name<const LOW: u8, const HIGH: u8>;
            impl<const LOW: u8, const HIGH: u8> Eq for $name<LOW, HIGH> {}
        } }
        ranged!(Small);";
    let by_macros = "macro_rules! row { () => { [u8; 2] } } macro_rules! three { () => { 3 } }
        #[derive(Clone)] pub struct Grid { pub cells: [row!(); three!()] }";
    let folder = Folder::with(&[("a.rs", plain), ("b.rs", by_macros)]);
    assert_eq!(["a.rs", "b.rs"].map(|file| read(&folder, &[file]).1.len()), [1, 1]);
}

#[test]
fn a_module_may_have_the_name_of_the_crate_that_rustc_adds() {
    let source = "pub mod std { pub fn f(x: u8) -> u8 { x + 1 } }";
    assert_eq!(read(&Folder::with(&[("a.rs", source)]), &["a.rs"]), (vec!["overflow 1:39".to_owned()], vec![]));
}

#[test]
fn paths_of_edition_2015_start_at_the_root() {
    let source = "mod a { pub fn try() -> u8 { 0 } }
mod b { mod a { pub fn try() -> u8 { 1 } } use a::try; pub fn get() -> u8 { try() } }
#[derive(Debug)] pub struct S(Box<dyn(::std::fmt::Debug)>);
pub fn f(x: u8) -> u8 { x / ::b::get() }";
    let (open, fallbacks) = read(&Folder::with(&[("a.rs", source)]), &["a.rs", "--edition=2015"]);
    assert_eq!(fallbacks, [""; 0]);
    assert!(open.contains(&"divide 4:25".to_owned()), "{open:?}");
}

/// A package whose dependency `outer` hands on a macro of `inner`. `rest` ends its manifest.
fn with_macro_of_inner(rest: &str) -> Folder {
    let source = "pub struct Mine;\nouter::zero!(Mine);\npub fn f(x: u8) -> u8 { x / outer::of::<Mine>() }";
    let folder = Folder::package(source, &format!("[dependencies]\nouter.path = 'outer'\n{rest}"));
    let inner = "pub trait Number { const N: u8; }
        pub fn of<T: Number>() -> u8 { T::N }
        #[macro_export] macro_rules! zero { ($t:ty) => { impl $crate::Number for $t { const N: u8 = 0; } } }";
    for (name, source, rest) in [
        ("inner", inner, ""),
        ("other", "pub trait Number { const N: u8; }", ""),
        ("outer", "pub use inner::{of, zero};", "[dependencies]\ninner.path = '../inner'"),
    ] {
        folder.write(&format!("{name}/Cargo.toml"), &manifest(name, rest));
        folder.write(&format!("{name}/src/lib.rs"), source);
    }
    folder
}

#[test]
fn a_macro_may_lead_into_a_crate_that_the_package_cannot_name() {
    assert_eq!(read(&with_macro_of_inner(""), &[]), (vec!["divide 3:25".to_owned()], vec![]));
}

#[test]
fn a_crate_has_no_skeleton_if_it_gives_that_name_to_another() {
    let (open, fallbacks) = read(&with_macro_of_inner("inner = { path = 'other', package = 'other' }"), &[]);
    assert_eq!((open, fallbacks), (vec!["divide 3:25".into()], vec!["`::inner` may mean several things".into()]));
}

#[test]
fn a_crate_has_no_skeleton_if_the_order_of_constants_is_in_doubt() {
    let source = "macro_rules! short { () => { [u8; 1] } }
pub fn f(a: short!(), b: [u8; 2], at: bool) -> u8 {
    b[at as usize] ^ a[at as usize]
}";
    let (open, fallbacks) = read(&Folder::with(&[("a.rs", source)]), &["a.rs"]);
    assert_eq!(open, ["index 3:22"]);
    assert_eq!(fallbacks, ["a macro makes one of several constants in a declaration"]);
}

#[test]
fn what_has_no_body_is_found_in_its_file() {
    let macros = "#[cfg(any())]\nmacro_rules! add { ($a:expr) => { $a } }
#[cfg(all())] #[macro_export]\n  macro_rules! add { ($a:expr) => { $a + 1 } }";
    let folder = Folder::package("mod macros;", "");
    folder.write("src/macros/mod.rs", macros);
    assert_eq!(folder.doubts(&[]), ["demo src/macros/mod.rs:4"]);
}
