//! The pinned wheels, and what we take from one.

use std::env::consts::{ARCH, OS};

/// Its first three numbers are `aplomb_smt::PINNED_VERSION`.
const RELEASE: &str = "5.5.0.0";

pub(crate) struct Wheel<'a> {
    /// The platform, as the wheel's name and pip give it.
    pub tag: &'a str,
    pub uv_platform: &'a str,
    /// What the system must have for the executable to start.
    pub needs: &'a str,
    pub sha256: &'a str,
}

/// A file that belongs in Z3's folder.
pub(crate) struct Part {
    pub name: String,
    pub content: Vec<u8>,
}

impl Wheel<'_> {
    pub fn for_this_platform() -> Option<Wheel<'static>> {
        Some(match (OS, ARCH) {
            ("linux", "x86_64") => Wheel {
                tag: "manylinux_2_27_x86_64",
                uv_platform: "x86_64-manylinux_2_28",
                needs: "glibc 2.27 or later",
                sha256: "fd14a8733748c4e5a6f8aa458ab592753436c97ee0900a17bcfd6f618bc7d060",
            },
            ("linux", "aarch64") => Wheel {
                tag: "manylinux_2_38_aarch64",
                uv_platform: "aarch64-manylinux_2_38",
                needs: "glibc 2.38 or later",
                sha256: "c5b8e9128dc835a341ab603541e8439af2c8643ee90900f77dc37e8edd6442f4",
            },
            ("linux", "riscv64") => Wheel {
                tag: "manylinux_2_38_riscv64",
                uv_platform: "riscv64-unknown-linux",
                needs: "glibc 2.38 or later",
                sha256: "239cde079c115b0ae0cc5fea8c1d4e03c2ed769730080465ee8ae0a94205af1f",
            },
            ("macos", "x86_64") => Wheel {
                tag: "macosx_13_0_x86_64",
                uv_platform: "x86_64-apple-darwin",
                needs: "macOS 13 or later",
                sha256: "a48f023c77cbd15a9b1a91289e72a4cf186670478a06434e1bc77c98c76b2374",
            },
            ("macos", "aarch64") => Wheel {
                tag: "macosx_13_0_arm64",
                uv_platform: "aarch64-apple-darwin",
                needs: "macOS 13 or later",
                sha256: "e891d3a0e31f5899d3beed8345b4565787cb59d9e2bb205ec86a776674096e89",
            },
            ("windows", "x86") => Wheel {
                tag: "win32",
                uv_platform: "i686-pc-windows-msvc",
                needs: "Windows 10 or later",
                sha256: "671188afcc1f551c7ca6001e33be5ba5ffeafe1c99aeb592bda8cb8dd54d989a",
            },
            ("windows", "x86_64") => Wheel {
                tag: "win_amd64",
                uv_platform: "x86_64-pc-windows-msvc",
                needs: "Windows 10 or later",
                sha256: "da263914d924fae7893d4c85a6fcecfe5fd114a6db44919d38ed7b7ff7efef5c",
            },
            ("windows", "aarch64") => Wheel {
                tag: "win_arm64",
                uv_platform: "aarch64-pc-windows-msvc",
                needs: "Windows 10 or later",
                sha256: "bbd26dcdadf3e40f234fa51680298602831746741edb5346a55b6ee898d2834a",
            },
            _ => return None,
        })
    }

    pub fn requirement(&self) -> String {
        format!("z3-solver=={RELEASE} --hash=sha256:{}\n", self.sha256)
    }

    pub fn file_name(&self) -> String {
        format!("z3_solver-{RELEASE}-py3-none-{}.whl", self.tag)
    }

    fn is_for_windows(&self) -> bool {
        self.tag.starts_with("win")
    }

    pub fn executable(&self) -> &'static str {
        if self.is_for_windows() { "z3.exe" } else { "z3" }
    }

    /// Whether we keep the file `name` of a folder called `folder`. The executable has Z3's library linked in, but on
    /// Windows it loads the C++ runtime, which the wheel brings along.
    pub fn keeps(&self, folder: &str, name: &str) -> bool {
        match folder {
            "bin" => name == self.executable(),
            "lib" => self.is_for_windows() && name.ends_with(".dll") && name != "libz3.dll",
            _ => false,
        }
    }

    /// What we keep of `archive`, which is the wheel's file. `None` if it cannot be read.
    pub fn unpack(&self, archive: &[u8]) -> Option<Vec<Part>> {
        let archive = rawzip::ZipArchive::from_slice(archive).ok()?;
        let (mut entries, mut parts) = (archive.entries(), Vec::new());
        while let Some(entry) = entries.next_entry().ok()? {
            let path = String::from_utf8_lossy(entry.file_path().as_ref()).into_owned();
            if let [.., folder, name] = Vec::from_iter(path.split('/'))[..]
                && self.keeps(folder, name)
            {
                let compressed = archive.get_entry(entry.wayfinder()).ok()?.data();
                let content = miniz_oxide::inflate::decompress_to_vec(compressed).ok()?;
                parts.push(Part { name: name.to_owned(), content });
            }
        }
        Some(parts)
    }
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    ring::digest::digest(&ring::digest::SHA256, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}
