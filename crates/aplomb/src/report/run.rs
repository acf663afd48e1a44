//! The inputs with which a binary panics.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub binary: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub stdin: Bytes,
    /// By their paths from the folder in which it runs.
    pub files: BTreeMap<String, Bytes>,
}

/// In JSON, as Base64.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Bytes(pub Vec<u8>);

impl From<Bytes> for String {
    fn from(bytes: Bytes) -> String {
        data_encoding::BASE64.encode(&bytes.0)
    }
}

impl TryFrom<String> for Bytes {
    type Error = data_encoding::DecodeError;

    fn try_from(text: String) -> Result<Bytes, Self::Error> {
        data_encoding::BASE64.decode(text.as_bytes()).map(Bytes)
    }
}
