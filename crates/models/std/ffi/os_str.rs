use super::{buffer_methods, byte_string, bytewise, equal_as};
use crate::borrow::Cow;
use crate::common::*;
use crate::convert::{conversions, AsRef};
use crate::str::from_utf8;
use crate::{fmt, str};

pub struct OsStr {
    pub(crate) bytes: [u8],
}

pub struct OsString {
    pub(crate) bytes: Vec<u8>,
}

byte_string!(OsStr, OsString);

impl OsStr {
    bytewise!();

    pub fn new<S: AsRef<OsStr> + ?Sized>(text: &S) -> &OsStr {
        S::as_ref(text)
    }

    pub fn from_encoded_bytes_unchecked(bytes: &[u8]) -> &OsStr {
        OsStr::around(bytes)
    }

    pub fn as_encoded_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn len(&self) -> usize {
        len(&self.bytes)
    }

    pub fn is_empty(&self) -> bool {
        len(&self.bytes) == 0
    }

    pub fn to_str(&self) -> Option<&str> {
        from_utf8(&self.bytes).ok()
    }

    pub fn to_string_lossy(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    pub fn to_os_string(&self) -> OsString {
        self.copied()
    }

    pub fn is_ascii(&self) -> bool {
        self.bytes.is_ascii()
    }

    pub fn eq_ignore_ascii_case<S: AsRef<OsStr>>(&self, other: S) -> bool {
        self.bytes.eq_ignore_ascii_case(&OsStr::new(&other).bytes)
    }

    pub fn to_ascii_lowercase(&self) -> OsString {
        let mut copy = self.copied();
        copy.bytes.make_ascii_lowercase();
        copy
    }

    pub fn to_ascii_uppercase(&self) -> OsString {
        let mut copy = self.copied();
        copy.bytes.make_ascii_uppercase();
        copy
    }

    pub fn display(&self) -> Display<'_> {
        Display(self)
    }
}

impl OsString {
    buffer_methods!();

    pub fn from_encoded_bytes_unchecked(bytes: Vec<u8>) -> OsString {
        OsString { bytes }
    }

    pub fn into_encoded_bytes(self) -> Vec<u8> {
        self.bytes
    }

    pub fn as_os_str(&self) -> &OsStr {
        self
    }

    pub fn into_boxed_os_str(self) -> Box<OsStr> {
        self.boxed()
    }

    pub fn into_string(self) -> Result<String, OsString> {
        String::from_utf8(self.bytes).map_err(|error| OsString { bytes: error.into_bytes() })
    }

    pub fn push<S: AsRef<OsStr>>(&mut self, text: S) {
        self.append(&OsStr::new(&text).bytes)
    }

    fn append(&mut self, bytes: &[u8]) {
        seq_append(&mut self.bytes.items, seq_copy(bytes));
        // Windows joins the halves of a surrogate pair.
        if cfg!(not_unix) && !executing() {
            self.bytes = any();
        }
    }
}

pub struct Display<'a>(&'a OsStr);

fmt::builtin! {
    [] Debug for OsStr, |this, f| fmt::Debug::fmt(this.to_str().unwrap_or_else(escaped_as_the_platform_likes), f);
    [] Debug for Display<'_>, |this, f| fmt::Debug::fmt(this.0, f);
    [] Display for Display<'_>, |this, f| f.pad(&this.0.to_string_lossy());
}

/// It stops the interpreter.
fn escaped_as_the_platform_likes<'a>() -> &'a str {
    any()
}

macro_rules! texts {
    ($($ty:ty)*) => {$(
        impl AsRef<OsStr> for $ty {
            fn as_ref(&self) -> &OsStr {
                OsStr::around(str::bytes(self))
            }

            fn model_as_text(&self) -> Option<&str> {
                Some(self)
            }
        }
    )*};
}
texts!(str String);

conversions! {
    [] String => OsString, |text| OsString { bytes: text.bytes };
    [S: AsRef<OsStr> + ?Sized] &S => OsString, |text| OsStr::new(text).copied();
}

equal_as! {
    OsStr:
    OsStr, str;
    OsString, str;
    OsString, &str;
    OsString, OsStr;
    OsString, &OsStr;
}

impl Default for OsString {
    fn default() -> OsString {
        OsString::new()
    }
}

impl Default for &OsStr {
    fn default() -> Self {
        OsStr::around(&[])
    }
}

impl str::FromStr for OsString {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<OsString, Self::Err> {
        Ok(OsString { bytes: String::copied_from(text).bytes })
    }
}

impl<'a> crate::convert::TryFrom<&'a OsStr> for &'a str {
    type Error = str::Utf8Error;

    fn try_from(text: &'a OsStr) -> Result<&'a str, str::Utf8Error> {
        from_utf8(&text.bytes)
    }
}

impl fmt::Write for OsString {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.append(str::bytes(text));
        Ok(())
    }
}
