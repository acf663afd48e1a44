//! SHA-256, for names that must stay the same in every release and on every machine.

use ring::digest::{Context, SHA256};
use serde::{Deserialize, Serialize};

/// The first 128 bits, in hexadecimal.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Digest(pub String);

impl Digest {
    pub fn of<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> Digest {
        let mut context = Context::new(&SHA256);
        for part in parts {
            context.update(&(part.as_ref().len() as u64).to_le_bytes());
            context.update(part.as_ref());
        }
        let bits = context.finish().as_ref().first_chunk().copied().map(u128::from_be_bytes);
        Digest(format!("{:032x}", bits.expect("there are 256 bits")))
    }
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}
