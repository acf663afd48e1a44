//! Paths are equal by their components, and a joined one may be shorter than what it started from.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

pub fn equal_with_other_lengths(left: &Path, right: &Path) {
    assert!(left != right || left.as_os_str().len() == right.as_os_str().len()); //~ panics: equal_with_other_lengths("a/".as_ref(), "a".as_ref())
}

pub fn joined(base: &Path, rest: &str) -> usize {
    base.join(rest).as_os_str().len() - base.as_os_str().len() //~ panics: joined("long".as_ref(), "/")
}

pub fn empty_parent(path: &Path) -> Option<usize> {
    Some(8 / path.parent()?.as_os_str().len()) //~ panics: empty_parent("a".as_ref())
}

pub fn empty_extension(path: &Path) -> Option<usize> {
    Some(8 / path.extension()?.len()) //~ panics: empty_extension("a.".as_ref())
}

pub fn separator_in_the_middle() -> bool {
    PathBuf::new().set_extension("a/b") //~ panics: separator_in_the_middle()
}

pub fn extension_from_a_path(extension: &Path) -> PathBuf {
    Path::new("a").with_extension(extension) //~ panics: extension_from_a_path("/".as_ref())
}

struct Picky;

impl Hasher for Picky {
    fn write(&mut self, bytes: &[u8]) {
        assert!(bytes.len() != 3); //~ panics: hashed()
    }

    fn finish(&self) -> u64 {
        0
    }
}

pub fn hashed() {
    Path::new("abc/d").hash(&mut Picky)
}

pub fn written_through_cells() -> u8 {
    let mut divisors = [1u8];
    std::cell::Cell::from_mut(&mut divisors[..]).as_slice_of_cells()[0].set(0);
    8 / divisors[0] //~ panics: written_through_cells()
}
