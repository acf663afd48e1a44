use crate::common::*;
use crate::{fmt, vec};

#[derive(Clone)]
pub struct EscapeDefault {
    inner: vec::IntoIter<u8>,
}
wrap_iterator!([] EscapeDefault => u8, |byte| byte);
fmt::builtin!([] Display for EscapeDefault, |this, f| f.write_str(cast_pointer(this.inner.as_slice())););

pub fn escape_default(byte: u8) -> EscapeDefault {
    let hex = |digit: u8| b"0123456789abcdef"[digit as usize];
    let bytes = match byte {
        b'\t' => seq_copy(b"\\t"),
        b'\r' => seq_copy(b"\\r"),
        b'\n' => seq_copy(b"\\n"),
        b'\\' | b'\'' | b'"' => seq_copy(&[b'\\', byte]),
        b' '..=b'~' => seq_copy(&[byte]),
        _ => seq_copy(&[b'\\', b'x', hex(byte >> 4), hex(byte & 15)]),
    };
    EscapeDefault { inner: vec::IntoIter::new(bytes) }
}

impl Of<u8> {
    pub fn escape_ascii(self) -> EscapeDefault {
        escape_default(self.0)
    }
}
