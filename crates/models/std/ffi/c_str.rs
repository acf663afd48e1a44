//! The bytes of these end in their only NUL. What takes or gives a `c_char` has no model, since platforms differ in its sign.

use super::{byte_string, bytewise};
use crate::borrow::Cow;
use crate::common::*;
use crate::convert::conversions;
use crate::fmt::{self, Write};
use crate::str::{from_utf8, Utf8Error};

pub struct CStr {
    bytes: [u8],
}

pub struct CString {
    bytes: Vec<u8>,
}

byte_string!(CStr, CString);

fn first_nul(bytes: &[u8]) -> Option<usize> {
    let position = if executing() { bytes.iter().position(|&byte| byte == 0) } else { any() }?;
    assume(position < len(bytes));
    assume(bytes[position] == 0);
    Some(position)
}

impl CStr {
    bytewise!();

    pub fn from_bytes_with_nul_unchecked(bytes: &[u8]) -> &CStr {
        CStr::around(bytes)
    }

    pub fn from_bytes_until_nul(bytes: &[u8]) -> Result<&CStr, FromBytesUntilNulError> {
        let end = first_nul(bytes).ok_or(FromBytesUntilNulError(()))?;
        Ok(CStr::around(subslice(bytes, 0, end + 1)))
    }

    pub fn from_bytes_with_nul(bytes: &[u8]) -> Result<&CStr, FromBytesWithNulError> {
        match first_nul(bytes) {
            Some(end) if end + 1 == len(bytes) => Ok(CStr::around(bytes)),
            Some(position) => Err(FromBytesWithNulError::InteriorNul { position }),
            None => Err(FromBytesWithNulError::NotNulTerminated),
        }
    }

    pub fn to_bytes_with_nul(&self) -> &[u8] {
        assume(len(&self.bytes) > 0);
        &self.bytes
    }

    pub fn count_bytes(&self) -> usize {
        len(self.to_bytes_with_nul()) - 1
    }

    pub fn is_empty(&self) -> bool {
        self.count_bytes() == 0
    }

    pub fn to_bytes(&self) -> &[u8] {
        subslice(&self.bytes, 0, self.count_bytes())
    }

    pub fn to_str(&self) -> Result<&str, Utf8Error> {
        from_utf8(self.to_bytes())
    }

    pub fn to_string_lossy(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.to_bytes())
    }

    fn write_quoted(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for &byte in self.to_bytes() {
            fmt::Display::fmt(&crate::ascii::escape_default(byte), f)?;
        }
        f.write_char('"')
    }
}

impl CString {
    pub fn new<T: Into<Vec<u8>>>(bytes: T) -> Result<CString, NulError> {
        let bytes = bytes.into();
        match first_nul(&bytes) {
            Some(position) => Err(NulError(position, bytes)),
            None => Ok(CString::from_vec_unchecked(bytes)),
        }
    }

    pub fn from_vec_unchecked(mut bytes: Vec<u8>) -> CString {
        bytes.put(0);
        CString { bytes }
    }

    pub fn as_c_str(&self) -> &CStr {
        self
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.to_bytes()
    }

    pub fn as_bytes_with_nul(&self) -> &[u8] {
        self.to_bytes_with_nul()
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        self.bytes.pop();
        self.bytes
    }

    pub fn into_bytes_with_nul(self) -> Vec<u8> {
        self.bytes
    }

    pub fn into_boxed_c_str(self) -> Box<CStr> {
        self.boxed()
    }
}

impl Default for CString {
    fn default() -> CString {
        CString::from_vec_unchecked(Vec::new())
    }
}

conversions! {
    [] &CStr => CString, |text| text.copied();
    [] CString => Vec<u8>, |text| text.into_bytes();
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FromBytesUntilNulError(());
error_message!(FromBytesUntilNulError, "data provided does not contain a nul");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FromBytesWithNulError {
    InteriorNul { position: usize },
    NotNulTerminated,
}
error_message!(FromBytesWithNulError, "data provided does not end in its only nul");

#[derive(Clone)]
pub struct NulError(usize, Vec<u8>);

impl NulError {
    pub fn nul_position(&self) -> usize {
        self.0
    }

    pub fn into_vec(self) -> Vec<u8> {
        self.1
    }
}

impl PartialEq for NulError {
    fn eq(&self, other: &NulError) -> bool {
        self.0 == other.0 && *self.1 == *other.1
    }
}

impl Eq for NulError {}

impl std::fmt::Debug for NulError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("NulError").field(&self.0).field(&self.1.as_slice()).finish()
    }
}

impl std::fmt::Display for NulError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "nul byte found in provided data at position: {}", self.0)
    }
}

impl std::error::Error for NulError {}

fmt::builtin! {
    [] Debug for CStr, |this, f| this.write_quoted(f);
}
