use super::{parsing, Path};
use crate::common::*;
use crate::convert::{conversions, AsRef};
use crate::ffi::{buffer_methods, lacks, OsStr, OsString};

pub struct PathBuf {
    pub(super) bytes: Vec<u8>,
}

/// The bytes of an extension, which must hold no separator.
fn checked_extension<S: AsRef<OsStr>>(extension: &S) -> &[u8] {
    let bytes = extension.model_as_text().map_or(&OsStr::new(extension).bytes, str::as_bytes);
    check::call(lacks(bytes, b'/'));
    if cfg!(not_unix) {
        check::call(lacks(bytes, b'\\') || any());
    }
    bytes
}

impl PathBuf {
    buffer_methods!();

    pub fn as_path(&self) -> &Path {
        self
    }

    pub fn into_os_string(self) -> OsString {
        OsString { bytes: self.bytes }
    }

    pub fn into_boxed_path(self) -> Box<Path> {
        self.boxed()
    }

    fn append(&mut self, bytes: &[u8]) {
        seq_append(&mut self.bytes.items, seq_copy(bytes))
    }

    pub fn push<P: AsRef<Path>>(&mut self, path: P) {
        self.push_path(P::as_ref(&path))
    }

    fn push_path(&mut self, path: &Path) {
        if !parsing() {
            self.bytes = any();
            return;
        }
        if path.has_root() {
            self.bytes.clear();
        } else if self.bytes.last().is_some_and(|&last| last != b'/') {
            self.bytes.put(b'/');
        }
        self.append(&path.bytes)
    }

    pub fn pop(&mut self) -> bool {
        let Some(length) = self.parent().map(|parent| len(&parent.bytes)) else { return false };
        self.bytes.truncate(length);
        true
    }

    pub fn set_file_name<S: AsRef<OsStr>>(&mut self, name: S) {
        let name = Path::new(&name);
        if self.file_name().is_some() {
            self.pop();
        }
        self.push_path(name)
    }

    pub fn set_extension<S: AsRef<OsStr>>(&mut self, extension: S) -> bool {
        let extension = checked_extension(&extension);
        let Some((_, old)) = self.stem_and_extension() else { return false };
        self.replace_ending(old.map_or(0, |old| old.len() + 1), extension);
        true
    }

    pub fn add_extension<S: AsRef<OsStr>>(&mut self, extension: S) -> bool {
        let extension = checked_extension(&extension);
        let has_name = self.file_name().is_some();
        if has_name && len(extension) > 0 {
            self.replace_ending(0, extension);
        }
        has_name
    }

    /// Cuts off `count` bytes of the file name, with any separators after it, and adds the extension.
    fn replace_ending(&mut self, count: usize, extension: &[u8]) {
        if !parsing() {
            self.bytes = any();
            return;
        }
        let end = len(&self.components().as_path().bytes);
        self.bytes.truncate(end - count);
        if len(extension) > 0 {
            self.bytes.put(b'.');
            self.append(extension);
        }
    }
}

impl Default for PathBuf {
    fn default() -> PathBuf {
        PathBuf::new()
    }
}

impl crate::str::FromStr for PathBuf {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<PathBuf, Self::Err> {
        Ok(PathBuf { bytes: String::copied_from(text).bytes })
    }
}

conversions! {
    [] String => PathBuf, |text| PathBuf { bytes: text.bytes };
    [] OsString => PathBuf, |text| PathBuf { bytes: text.bytes };
    [] PathBuf => OsString, |path| path.into_os_string();
    [S: AsRef<OsStr> + ?Sized] &S => PathBuf, |text| Path::new(text).copied();
}

impl<P: AsRef<Path>> Extend<P> for PathBuf {
    fn extend<I: IntoIterator<Item = P>>(&mut self, paths: I) {
        paths.into_iter().for_each(|path| self.push(path))
    }
}

impl<P: AsRef<Path>> FromIterator<P> for PathBuf {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> PathBuf {
        let mut joined = PathBuf::new();
        joined.extend(paths);
        joined
    }
}
