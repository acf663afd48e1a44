//! What Unix adds to the portable types.

pub mod unix {
    pub mod ffi {
        use crate::common::*;
        use crate::ffi::{OsStr, OsString};

        pub trait OsStrExt {
            fn from_bytes(bytes: &[u8]) -> &Self;
            fn as_bytes(&self) -> &[u8];
        }

        impl OsStrExt for OsStr {
            fn from_bytes(bytes: &[u8]) -> &OsStr {
                OsStr::around(bytes)
            }

            fn as_bytes(&self) -> &[u8] {
                &self.bytes
            }
        }

        pub trait OsStringExt {
            fn from_vec(bytes: Vec<u8>) -> Self;
            fn into_vec(self) -> Vec<u8>;
        }

        impl OsStringExt for OsString {
            fn from_vec(bytes: Vec<u8>) -> OsString {
                OsString { bytes }
            }

            fn into_vec(self) -> Vec<u8> {
                self.bytes
            }
        }
    }
}
