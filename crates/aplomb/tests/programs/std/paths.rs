//! Paths, the strings of the system, and files.

use std::ffi::{CString, OsStr, OsString};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

pub fn name(path: &Path) -> &OsStr {
    path.file_name().unwrap() //~ refuted unwrap
}

pub fn last_byte_of_name(path: &Path) -> Option<u8> {
    let name = path.file_name()?.as_encoded_bytes();
    Some(name[name.len() - 1]) //~ proved index, proved overflow
}

pub fn below_parent(path: PathBuf) -> Option<usize> {
    Some(path.as_os_str().len() - path.parent()?.as_os_str().len()) //~ proved overflow
}

pub fn renamed(path: impl AsRef<Path>, extension: &str) -> PathBuf {
    path.as_ref().with_extension(extension) //~ refuted call
}

pub fn as_text(path: &Path) -> PathBuf {
    path.with_extension("txt") //~ proved call
}

pub fn roomy(capacity: usize) -> OsString {
    OsString::with_capacity(capacity) //~ refuted call
}

pub fn rebuilt(path: &Path) -> String {
    let mut all: Vec<PathBuf> = path.ancestors().map(|above| above.components().rev().collect()).collect();
    all.sort();
    format!("{all:?} {}", path.display())
}

pub fn for_c(text: &str) -> CString {
    CString::new(text).unwrap() //~ refuted unwrap
}

pub fn sizes(folder: &Path) -> Result<Vec<u64>, Box<dyn std::error::Error>> {
    let mut sizes = Vec::new();
    for path in folder.join(std::env::var("BELOW")?).read_dir()?.map(|entry| entry.map(|entry| entry.path())) {
        let path = path?;
        if path.is_file() {
            sizes.push(std::fs::metadata(&path)?.len());
        }
    }
    Ok(sizes)
}

pub fn numbered(from: &Path, to: &Path) -> std::io::Result<()> {
    let mut output = std::fs::File::create(to)?;
    for line in BufReader::new(std::fs::File::open(from)?).lines() {
        writeln!(output, "> {}", line?)?;
    }
    Ok(())
}

pub fn arguments() -> Vec<String> {
    std::env::args().skip(1).collect() //~ unknown call
}

pub fn raw_arguments() -> Vec<OsString> {
    std::env::args_os().skip(1).collect()
}
