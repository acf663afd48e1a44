//! Paths as text. What asks the file system has no model.
//!
//! The interpreter takes paths apart by the rules of Unix, and stops on other platforms. Provers see any pieces.

mod buffer;
mod components;

use crate::borrow::Cow;
use crate::common::*;
use crate::convert::AsRef;
use crate::ffi::{byte_string, equal_as, OsStr, OsString};
use crate::fmt;
pub use buffer::PathBuf;
pub use components::{Ancestors, Component, Components, Iter, Prefix, PrefixComponent};

#[cfg(not(not_unix))]
pub const MAIN_SEPARATOR: char = '/';
#[cfg(not(not_unix))]
pub const MAIN_SEPARATOR_STR: &str = "/";

pub fn is_separator(c: char) -> bool {
    c == '/' || (cfg!(not_unix) && c == '\\' && any())
}

/// Whether to take a path apart, rather than say that the result may be anything.
fn parsing() -> bool {
    !cfg!(not_unix) && executing()
}

pub struct Path {
    bytes: [u8],
}

byte_string!(Path, PathBuf);
fixed_error!(StripPrefixError, "prefix not found");

impl Path {
    pub fn new<S: AsRef<OsStr> + ?Sized>(text: &S) -> &Path {
        Path::around(&OsStr::new(text).bytes)
    }

    pub fn as_os_str(&self) -> &OsStr {
        OsStr::around(&self.bytes)
    }

    pub fn to_str(&self) -> Option<&str> {
        self.as_os_str().to_str()
    }

    pub fn to_string_lossy(&self) -> Cow<'_, str> {
        self.as_os_str().to_string_lossy()
    }

    pub fn to_path_buf(&self) -> PathBuf {
        self.copied()
    }

    pub fn display(&self) -> Display<'_> {
        Display(self)
    }

    pub fn has_root(&self) -> bool {
        if parsing() {
            matches!(self.bytes, [b'/', ..])
        } else {
            any()
        }
    }

    pub fn is_absolute(&self) -> bool {
        self.has_root()
    }

    pub fn is_relative(&self) -> bool {
        !self.has_root()
    }

    pub fn components(&self) -> Components<'_> {
        Components::new(&self.bytes)
    }

    pub fn iter(&self) -> Iter<'_> {
        Iter(self.components())
    }

    pub fn ancestors(&self) -> Ancestors<'_> {
        Ancestors(Some(self))
    }

    pub fn parent(&self) -> Option<&Path> {
        let mut components = self.components();
        if let Component::Prefix(_) | Component::RootDir = components.next_back()? {
            return None;
        }
        let parent = components.as_path();
        assume(len(&parent.bytes) < len(&self.bytes));
        Some(parent)
    }

    pub fn file_name(&self) -> Option<&OsStr> {
        let last @ Component::Normal(_) = self.components().next_back()? else { return None };
        let name = last.as_os_str();
        assume(!name.is_empty());
        assume(name.len() <= len(&self.bytes));
        Some(name)
    }

    /// The file name up to its last dot, and what follows that. A dot at the start does not count.
    fn stem_and_extension(&self) -> Option<(&OsStr, Option<&OsStr>)> {
        let name = &self.file_name()?.bytes;
        let dot: Option<usize> = if executing() { name.iter().rposition(|&byte| byte == b'.') } else { any() };
        let Some(dot @ 1..) = dot else { return Some((OsStr::around(name), None)) };
        assume(dot < len(name));
        Some((OsStr::around(subslice(name, 0, dot)), Some(OsStr::around(split_at(name, dot + 1).1))))
    }

    pub fn file_stem(&self) -> Option<&OsStr> {
        Some(self.stem_and_extension()?.0)
    }

    pub fn extension(&self) -> Option<&OsStr> {
        self.stem_and_extension()?.1
    }

    pub fn strip_prefix<P: AsRef<Path>>(&self, base: P) -> Result<&Path, StripPrefixError> {
        let (mut rest, mut base) = (self.components(), P::as_ref(&base).components());
        if !parsing() {
            return any();
        }
        if base.all(|wanted| rest.next() == Some(wanted)) {
            Ok(rest.as_path())
        } else {
            Err(StripPrefixError(()))
        }
    }

    pub fn starts_with<P: AsRef<Path>>(&self, base: P) -> bool {
        self.strip_prefix(base).is_ok()
    }

    pub fn ends_with<P: AsRef<Path>>(&self, child: P) -> bool {
        let (mut rest, child) = (self.components(), P::as_ref(&child).components());
        if parsing() {
            child.rev().all(|wanted| rest.next_back() == Some(wanted))
        } else {
            any()
        }
    }

    pub fn join<P: AsRef<Path>>(&self, path: P) -> PathBuf {
        let mut joined = self.copied();
        joined.push(path);
        joined
    }

    pub fn with_file_name<S: AsRef<OsStr>>(&self, name: S) -> PathBuf {
        let mut renamed = self.copied();
        renamed.set_file_name(name);
        renamed
    }

    pub fn with_extension<S: AsRef<OsStr>>(&self, extension: S) -> PathBuf {
        // The old one goes first, and that leaves `..x` without a file name.
        let mut renamed = self.copied();
        renamed.bytes.truncate(len(&self.bytes) - self.extension().map_or(0, OsStr::len));
        renamed.set_extension(extension);
        renamed
    }

    pub fn with_added_extension<S: AsRef<OsStr>>(&self, extension: S) -> PathBuf {
        let mut renamed = self.copied();
        renamed.add_extension(extension);
        renamed
    }

    fn equals(&self, other: &Path) -> bool {
        self.order(other).is_eq()
    }

    fn order(&self, other: &Path) -> Ordering {
        self.components().order(&other.components())
    }

    /// std leaves open what the hasher gets.
    fn feed<H: std::hash::Hasher>(&self, state: &mut H) {
        if parsing() {
            self.iter().for_each(|piece| state.write(&piece.bytes));
            return state.write_usize(0);
        }
        while any() {
            match any::<u8>() {
                0 if cfg!(not_unix) => state.write_isize(any()),
                1 if cfg!(not_unix) => state.write_u8(any()),
                2 => state.write_usize(any()),
                _ => state.write(any()),
            }
        }
    }
}

pub struct Display<'a>(&'a Path);

fmt::builtin! {
    [] Debug for Path, |this, f| fmt::Debug::fmt(this.as_os_str(), f);
    [] Debug for Display<'_>, |this, f| fmt::Debug::fmt(this.0, f);
    [] Display for Display<'_>, |this, f| f.pad(&this.0.to_string_lossy());
}

/// Implements `AsRef`, one type to a line.
macro_rules! seen_as {
    ($($ty:ty => $target:ident, |$this:ident| $bytes:expr;)*) => {$(
        impl AsRef<$target> for $ty {
            fn as_ref(&self) -> &$target {
                let $this = self;
                $target::around($bytes)
            }
        }
    )*};
}
seen_as! {
    str => Path, |this| this.as_bytes();
    String => Path, |this| this.as_bytes();
    OsStr => Path, |this| &this.bytes;
    OsString => Path, |this| &this.bytes;
    Cow<'_, OsStr> => Path, |this| &this.bytes;
    Component<'_> => Path, |this| &this.as_os_str().bytes;
    Components<'_> => Path, |this| &this.as_path().bytes;
    Iter<'_> => Path, |this| &this.as_path().bytes;
    Path => OsStr, |this| &this.bytes;
    PathBuf => OsStr, |this| &this.bytes;
    Component<'_> => OsStr, |this| &this.as_os_str().bytes;
    Components<'_> => OsStr, |this| &this.as_path().bytes;
    Iter<'_> => OsStr, |this| &this.as_path().bytes;
}

equal_as! {
    Path:
    PathBuf, Path;
    PathBuf, &Path;
    Path, OsStr;
    Path, str;
    PathBuf, str;
}

crate::iter::into_iterator! {
    ['a] &'a Path => Iter<'a>, |path| path.iter();
    ['a] &'a PathBuf => Iter<'a>, |path| path.iter();
}
