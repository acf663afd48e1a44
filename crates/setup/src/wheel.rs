//! The pinned wheels, and what we take from one.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};

/// Its first three numbers are `aplomb_smt::PINNED_VERSION`.
const RELEASE: &str = "5.5.0.0";

/// Rust's names for the system and the processor, the wheel's platform tag, and its SHA-256.
#[rustfmt::skip]
const WHEELS: [(&str, &str, &str, &str); 8] = [
    ("linux", "x86_64", "manylinux_2_27_x86_64", "fd14a8733748c4e5a6f8aa458ab592753436c97ee0900a17bcfd6f618bc7d060"),
    ("linux", "aarch64", "manylinux_2_38_aarch64", "c5b8e9128dc835a341ab603541e8439af2c8643ee90900f77dc37e8edd6442f4"),
    ("linux", "riscv64", "manylinux_2_38_riscv64", "239cde079c115b0ae0cc5fea8c1d4e03c2ed769730080465ee8ae0a94205af1f"),
    ("macos", "x86_64", "macosx_13_0_x86_64", "a48f023c77cbd15a9b1a91289e72a4cf186670478a06434e1bc77c98c76b2374"),
    ("macos", "aarch64", "macosx_13_0_arm64", "e891d3a0e31f5899d3beed8345b4565787cb59d9e2bb205ec86a776674096e89"),
    ("windows", "x86", "win32", "671188afcc1f551c7ca6001e33be5ba5ffeafe1c99aeb592bda8cb8dd54d989a"),
    ("windows", "x86_64", "win_amd64", "da263914d924fae7893d4c85a6fcecfe5fd114a6db44919d38ed7b7ff7efef5c"),
    ("windows", "aarch64", "win_arm64", "bbd26dcdadf3e40f234fa51680298602831746741edb5346a55b6ee898d2834a"),
];

pub(crate) struct Wheel {
    pub file_name: String,
    pub sha256: String,
}

impl Wheel {
    pub fn for_this_platform() -> Option<Wheel> {
        let (.., tag, sha256) = WHEELS.into_iter().find(|&(os, arch, ..)| (os, arch) == (OS, ARCH))?;
        Some(Wheel { file_name: format!("z3_solver-{RELEASE}-py3-none-{tag}.whl"), sha256: sha256.to_owned() })
    }
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    ring::digest::digest(&ring::digest::SHA256, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The stand-alone `z3` in a wheel, which is a zip archive.
pub(crate) fn executable(wheel: &[u8]) -> Option<Vec<u8>> {
    let (archive, suffix) = (rawzip::ZipArchive::from_slice(wheel).ok()?, format!("/bin/z3{EXE_SUFFIX}"));
    let mut entries = archive.entries();
    loop {
        let entry = entries.next_entry().ok()??;
        if entry.file_path().as_ref().ends_with(suffix.as_bytes()) {
            return miniz_oxide::inflate::decompress_to_vec(archive.get_entry(entry.wayfinder()).ok()?.data()).ok();
        }
    }
}
