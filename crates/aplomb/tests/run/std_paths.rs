#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use sample::{Random, all, both_ends};
use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::ffi::{CStr, CString, OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{self, Component, Path, PathBuf};
use std::rc::Rc;

const PIECES: [&str; 9] = ["/", "/", "/", ".", ".", "..", "a", "bé", "c.d"];

fn parts(path: &Path) {
    show!(path, path.parent(), path.file_name(), path.file_stem(), path.extension(), path.is_absolute());
    show!(all(path.components()), all(path.iter().rev()), both_ends(path.components()), all(path.ancestors()));
    let (mut front, mut back) = (path.components(), path.iter());
    show!(front.as_path(), front.next(), front.as_path(), front.next(), front.as_path(), front.size_hint());
    show!(back.next_back(), back.as_path(), back.next(), back.as_path(), back.next_back(), back.as_path());
    for extension in ["", "x", "y.z"] {
        let mut renamed = path.to_path_buf();
        show!(path.with_extension(extension), renamed.set_extension(extension), renamed);
    }
}

fn pairs(left: &Path, right: &Path) {
    show!(left == right, left.cmp(right), left.join(right), left.with_file_name(right));
    show!(left.strip_prefix(right), left.starts_with(right), left.ends_with(right));
    let mut joined = left.join(right);
    show!(joined.strip_prefix(left), joined.ends_with(right), joined.pop(), joined, joined == left);
    show!(left.components().collect::<PathBuf>(), HashSet::from([left, right]).len(), BTreeSet::from([left, right]));
}

fn conversions() {
    let owned = PathBuf::from("a/b");
    let (boxed, counted): (Box<Path>, Rc<Path>) = (owned.clone().into(), owned.as_path().into());
    show!(boxed.clone(), counted.parent(), PathBuf::from(boxed), Cow::from(&owned).into_owned(), owned.to_str());
    show!("x/".parse::<PathBuf>(), PathBuf::default(), all(owned.into_iter()), Component::RootDir.as_os_str());
    show!(owned.display().to_string(), owned.into_os_string(), "a/b".split(path::is_separator).count());
    show!(path::MAIN_SEPARATOR, path::MAIN_SEPARATOR_STR, Path::new("a").strip_prefix("b").unwrap_err().to_string());
}

fn os_strings() {
    let mut text = OsString::from("Añ");
    text.push("b");
    show!(text, text.len(), text == "Añb", text.to_ascii_uppercase(), text.eq_ignore_ascii_case("añB"), text.is_ascii());
    show!(text.as_os_str() < OsStr::new("B"), text.as_encoded_bytes(), text.clone().into_string(), text.into_vec());
    let broken = OsStr::from_bytes(b"a\xffb");
    show!(broken.to_str(), broken.to_string_lossy(), broken.to_owned().into_string().is_err(), broken.as_bytes());
    show!(Path::new(broken).display().to_string(), <&str>::try_from(broken), OsString::from_vec(vec![97]));
}

fn c_strings() {
    for bytes in [&b""[..], b"\0", b"a\n\0", b"a\0b\0", b"ab"] {
        show!(CStr::from_bytes_until_nul(bytes), CStr::from_bytes_with_nul(bytes).ok(), CString::new(bytes));
    }
    let text = CString::new("ab").unwrap();
    show!(text.as_bytes(), text.as_bytes_with_nul(), text.count_bytes(), text.to_str(), text.is_empty());
    show!(text > CString::default(), text.as_c_str().to_owned() == text, text.into_bytes());
    show!(std::io::Error::from(CString::new("\0").unwrap_err()).kind(), CString::new("a\0").unwrap_err().to_string());
}

pub fn main() {
    let mut random = Random(7);
    for _ in 0..300 {
        let (left, right) = (random.text(&PIECES), random.text(&PIECES[2..7]));
        parts(Path::new(&left));
        pairs(Path::new(&left), Path::new(&right));
    }
    conversions();
    os_strings();
    c_strings();
}

//@ impure: no model for `<std::path::Path as std::hash::Hash>::hash
