//! Another platform than the host, with a compiler that says so.

use crate::{Folder, doubts, support};

#[test]
fn the_models_follow_the_platform() {
    let source = "pub fn widest() { assert!(usize::MAX as u64 == 0xffff_ffff && isize::MIN as i64 == -0x8000_0000) }\n\
                  pub fn host() { assert!(usize::BITS == 64) }\n\
                  pub fn fits(x: u64) { assert!(usize::try_from(x).is_ok()) }\n\
                  pub fn order() { assert!(1u16.to_be() == 1) }\n\
                  pub fn clock() { std::time::Instant::now(); }\n";
    let folder = Folder::with(&[("a.rs", source)]);
    let cfg = r#"target_pointer_width=\"32\" target_endian=\"big\" target_family=\"wasm\" target_os=\"unknown\""#;
    let script = format!(r#"if [ "$1" = --print=cfg ]; then printf '%s\n' {cfg}; else exec rustc "$@"; fi"#);
    let mut command = folder.aplomb(&["check", "a.rs", "--engines=dataflow"]);
    let report = support::report(command.env("RUSTC", folder.script("rustc", &script)));
    assert_eq!(doubts(&report), ["a a.rs:2", "a a.rs:3", "a a.rs:5"]);
}
