//! What is kept on disk between runs. An entry is one file, written and read whole, so runs may share a folder without
//! locks.

use super::{Error, hash};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cmp::Reverse;
use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The folder, within the user's cache, that holds nothing but our entries.
const FOLDER: &str = "units";
const LIMIT_VARIABLE: &str = "APLOMB_CACHE_LIMIT";
const DEFAULT_MEGABYTES: u64 = 1000;

/// The place of one entry.
pub(super) struct Slot {
    path: PathBuf,
    /// A digest of all that the entry depends on.
    key: u64,
    /// The most bytes that its folder may hold.
    limit: Option<u64>,
}

impl Slot {
    /// In the user's cache, where the entries that were used least recently make room. `None` for a user without a home.
    pub(super) fn of_user(name: &str, key: impl Hash) -> Option<Slot> {
        let key = hash(key);
        let path = user_folder()?.join(format!("{name}-{key:016x}"));
        Some(Slot { path, key, limit: cache_limit().ok() })
    }

    /// A file that holds only the latest entry.
    pub(super) fn at(path: PathBuf, key: impl Hash) -> Slot {
        Slot { path, key: hash(key), limit: None }
    }

    /// `None` if the entry is missing, damaged, or for another key.
    pub(super) fn load<T: DeserializeOwned>(&self) -> Option<T> {
        let bytes = fs::read(&self.path).ok()?;
        let (_, payload) =
            bytes.split_first_chunk().filter(|(checksum, payload)| **checksum == self.checksum(payload))?;
        // In a read-only cache the entry merely looks older than it is.
        let _ = File::options().append(true).open(&self.path).and_then(|file| file.set_modified(SystemTime::now()));
        postcard::from_bytes(payload).ok()
    }

    /// A cache that cannot be written only costs time.
    pub(super) fn store(&self, value: &impl Serialize) {
        if let Err(error) = self.try_store(value) {
            tracing::warn!(%error, "cannot keep `{}`", self.path.display());
        }
    }

    fn try_store(&self, value: &impl Serialize) -> io::Result<()> {
        let (payload, folder) = (postcard::to_stdvec(value).map_err(io::Error::other)?, self.path.with_file_name(""));
        fs::create_dir_all(&folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        file.write_all(&self.checksum(&payload))?;
        file.write_all(&payload)?;
        file.persist(&self.path)?;
        self.limit.map_or(Ok(()), |limit| prune(&folder, limit).map(drop))
    }

    fn checksum(&self, payload: &[u8]) -> [u8; 8] {
        hash((self.key, payload)).to_le_bytes()
    }
}

fn user_folder() -> Option<PathBuf> {
    Some(aplomb_process::cache_folder()?.join(FOLDER))
}

/// How many bytes the units in the user's cache may take.
pub(super) fn cache_limit() -> Result<u64, Error> {
    let megabytes = match std::env::var_os(LIMIT_VARIABLE).filter(|text| !text.is_empty()) {
        Some(text) => text.to_str().and_then(|text| text.parse().ok()).ok_or_else(|| {
            Error::BadInput(format!("{LIMIT_VARIABLE} must be a number of megabytes, and is `{}`", text.display()))
        })?,
        None => DEFAULT_MEGABYTES,
    };
    Ok(u64::saturating_mul(megabytes, 1_000_000))
}

/// What [`clean_cache`] has removed.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Removed {
    pub files: usize,
    pub bytes: u64,
}

/// Removes the units and the prepared models from the user's cache.
pub fn clean_cache() -> Result<Removed, Error> {
    match user_folder().filter(|folder| folder.exists()) {
        Some(folder) => prune(&folder, 0).map_err(Error::io(format!("empty `{}`", folder.display()))),
        None => Ok(Removed::default()),
    }
}

/// Keeps the most recently used files, as far as they fit.
fn prune(folder: &Path, limit: u64) -> io::Result<Removed> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)?.flatten() {
        // Another run may have removed it since.
        if let Some(metadata) = entry.metadata().ok().filter(fs::Metadata::is_file) {
            entries.push((Reverse(metadata.modified()?), metadata.len(), entry.path()));
        }
    }
    entries.sort();
    let (mut total, mut removed) = (0, Removed::default());
    for (_, size, path) in entries {
        total += size.max(1);
        if total > limit {
            match fs::remove_file(path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => removed = Removed { files: removed.files + 1, bytes: removed.bytes + size },
            }
        }
    }
    Ok(removed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn any_damage_is_a_miss() {
        let home = tempfile::tempdir().unwrap();
        let slot = Slot::at(home.path().join("cache/entry"), "key");
        slot.store(&"value");
        assert_eq!(slot.load::<String>().as_deref(), Some("value"));
        assert_eq!(Slot::at(slot.path.clone(), "other").load::<String>(), None);
        let intact = fs::read(&slot.path).unwrap();
        for position in 0..intact.len() {
            let mut flipped = intact.clone();
            flipped[position] ^= 1;
            for damaged in [&flipped[..], &intact[..position]] {
                fs::write(&slot.path, damaged).unwrap();
                assert_eq!(slot.load::<String>(), None);
            }
        }
    }

    #[test]
    fn the_least_recently_used_entry_makes_room() {
        let home = tempfile::tempdir().unwrap();
        // Each entry takes 9 bytes.
        let slot = |key: u8| Slot { limit: Some(40), ..Slot::at(home.path().join(key.to_string()), key) };
        for key in 0..4 {
            slot(key).store(&key);
            let written = SystemTime::UNIX_EPOCH + Duration::from_secs(key.into());
            File::options().append(true).open(slot(key).path).unwrap().set_modified(written).unwrap();
        }
        assert_eq!(slot(0).load(), Some(0u8));
        slot(4).store(&4u8);
        let missing: Vec<_> = (0..=4).filter(|&key| slot(key).load::<u8>().is_none()).collect();
        assert_eq!(missing, [1]);
        assert_eq!(prune(home.path(), 0).unwrap(), Removed { files: 4, bytes: 36 });
    }
}
