//! The user's cache. An entry is one file, written and read whole, so runs may share the folder without locks.

use super::hash;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cmp::Reverse;
use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

/// How many of the most recently used entries are kept: room for several toolchains and versions of aplomb.
const CAPACITY: usize = 16;
const PREFIX: &str = "models-";

pub(super) struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// `None` for a user without a home.
    pub(super) fn of_user() -> Option<Cache> {
        aplomb_process::cache_folder().map(|folder| Cache { folder })
    }

    /// `None` if the entry is missing or damaged.
    pub(super) fn load<T: DeserializeOwned>(&self, key: impl Hash) -> Option<T> {
        let path = self.path(key);
        let bytes = fs::read(&path).ok()?;
        let (_, payload) =
            bytes.split_first_chunk().filter(|(checksum, payload)| **checksum == hash(payload).to_le_bytes())?;
        // In a read-only cache the entry merely looks older than it is.
        let _ = File::options().append(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        postcard::from_bytes(payload).ok()
    }

    pub(super) fn store(&self, key: impl Hash, value: &impl Serialize) -> io::Result<()> {
        let payload = postcard::to_stdvec(value).map_err(io::Error::other)?;
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::with_prefix_in(PREFIX, &self.folder)?;
        file.write_all(&hash(&payload[..]).to_le_bytes())?;
        file.write_all(&payload)?;
        file.persist(self.path(key))?;
        self.prune()
    }

    fn prune(&self) -> io::Result<()> {
        let mut entries: Vec<_> = (fs::read_dir(&self.folder)?.flatten())
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX))
            .filter_map(|entry| Some((Reverse(entry.metadata().ok()?.modified().ok()?), entry.path())))
            .collect();
        entries.sort();
        entries.iter().skip(CAPACITY).try_for_each(|(_, path)| fs::remove_file(path))
    }

    fn path(&self, key: impl Hash) -> PathBuf {
        self.folder.join(format!("{PREFIX}{:016x}", hash(key)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    fn empty_cache() -> (tempfile::TempDir, Cache) {
        let home = tempfile::tempdir().unwrap();
        let cache = Cache { folder: home.path().join("cache") };
        (home, cache)
    }

    #[test]
    fn any_damage_is_a_miss() {
        let (_home, cache) = empty_cache();
        cache.store("key", &"value").unwrap();
        assert_eq!(cache.load::<String>("key").as_deref(), Some("value"));
        assert_eq!(cache.load::<String>("other"), None);
        let intact = fs::read(cache.path("key")).unwrap();
        for position in 0..intact.len() {
            let mut flipped = intact.clone();
            flipped[position] ^= 1;
            for damaged in [&flipped[..], &intact[..position]] {
                fs::write(cache.path("key"), damaged).unwrap();
                assert_eq!(cache.load::<String>("key"), None);
            }
        }
    }

    #[test]
    fn the_least_recently_used_entry_is_pruned() {
        let (_home, cache) = empty_cache();
        for key in 0..CAPACITY {
            cache.store(key, &key).unwrap();
            let written = SystemTime::UNIX_EPOCH + Duration::from_secs(key as u64);
            File::options().append(true).open(cache.path(key)).unwrap().set_modified(written).unwrap();
        }
        fs::write(cache.folder.join("unrelated"), "").unwrap();
        assert_eq!(cache.load(0usize), Some(0usize));
        cache.store(CAPACITY, &CAPACITY).unwrap();
        let missing: Vec<_> = (0..=CAPACITY).filter(|key| cache.load::<usize>(key).is_none()).collect();
        assert_eq!(missing, [1]);
        assert!(cache.folder.join("unrelated").exists());
    }
}
