//! The condition on a function's arguments under which a check fails.

use crate::Folder;
use crate::support::{self, checks, text};

/// Each line ends in the condition of its one finding, or in `none`.
const SOURCE: &str = "
pub struct List { pub len: usize, pub strict: bool, pub items: Vec<u8> }
impl List {
    pub fn a(&self, i: usize) { assert!(i < self.len) } // i >= self.len
    pub fn b(&self, i: usize) -> u8 { if self.strict { self.items[i] } else { 0 } } // self.strict && i >= self.items.len()
}
pub fn c(s: &[u8]) -> u8 { s[0] } // s.is_empty()
pub fn d(a: u32, b: u32) -> u32 { a + b } // a.checked_add(b).is_none()
pub fn e(a: u32, b: u32) -> u32 { a - b } // a < b
pub fn f(level: &u8) -> u8 { *level + 1 } // *level == 255
pub fn g(x: Option<u8>) -> u8 { x.unwrap() } // x.is_none()
pub fn h(n: i32) { assert!(n > 1 && n <= 12) } // n < 2 || n > 12
pub fn i(s: &[u8], i: u8) -> u8 { s[i as usize] } // (i as usize) >= s.len()
pub fn j(mut n: u32, d: u32) -> u32 { if n > 5 { n = 5 } n / d } // d == 0
pub fn k(s: &[u8]) { if let [first, ..] = s { assert!(*first != 7) } } // none
pub fn l(s: &[u8], n: usize) { for i in 0..n { let _ = &s[i]; } } // none
pub fn m(mut n: u8) -> u8 { n /= 2; 200 + n } // none
pub fn n(ask: fn() -> bool, d: u8) -> u8 { if ask() { 1 / d } else { 0 } } // none
";

#[test]
fn a_condition_is_exact_or_absent() {
    let report = Folder::with(&[("a.rs", SOURCE)]).check(&["a.rs", "--engines=dataflow"]);
    let open = checks(&report).iter().filter(|check| check["status"] != "proved");
    let found = Vec::from_iter(open.map(|check| check["condition"].as_str().unwrap_or("none")));
    assert_eq!(found, Vec::from_iter(SOURCE.lines().filter_map(|line| Some(line.split_once("// ")?.1))));
}

#[test]
fn the_terminal_shows_it_and_suggests_the_documentation() {
    let folder = Folder::with(&[("a.rs", "pub fn at(s: &[u8], i: usize) -> u8 { s[i] }")]);
    let output = support::run(&mut folder.aplomb(&["check", "a.rs"]));
    let said = text(&output.stdout);
    assert!(
        said.contains("`at` panics when `i >= s.len()`") && said.contains("/// Panics if `i >= s.len()`."),
        "{said}"
    );
}
