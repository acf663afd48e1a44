//! Results, each under a digest of all that it depends on.

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};
use xxhash_rust::xxh3::Xxh3Default;

/// A result that this many saves in a row had no use for is dropped.
const MOST_IDLE_SAVES: u8 = 3;

/// A digest of 128 bits. It means something only to the build of aplomb that made it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key([u8; 16]);

impl Key {
    pub fn of(value: impl Hash) -> Key {
        let mut hasher = Xxh3Default::new();
        value.hash(&mut hasher);
        Key(hasher.digest128().to_le_bytes())
    }
}

#[derive(Debug, Default)]
pub struct Memo(Mutex<Table>);

#[derive(Debug, Default)]
struct Table {
    entries: FxHashMap<Key, Entry>,
    has_news: bool,
}

#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    result: Vec<u8>,
    idle_saves: u8,
}

impl Memo {
    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let result = self.table().entries.get_mut(&key).map(|entry| {
            entry.idle_saves = 0;
            entry.result.clone()
        })?;
        postcard::from_bytes(&result).ok()
    }

    pub fn put(&self, key: Key, result: &impl Serialize) {
        let result = postcard::to_stdvec(result).expect("results are plain data");
        let mut table = self.table();
        table.entries.insert(key, Entry { result, idle_saves: 0 });
        table.has_news = true;
    }

    /// What [`Memo::save`] gave. Damaged bytes give an empty memo.
    pub fn load(bytes: &[u8]) -> Memo {
        let whole = bytes.split_first_chunk().filter(|(digest, rest)| Key(**digest) == Key::of(rest));
        let entries = whole.and_then(|(_, rest)| postcard::from_bytes(rest).ok()).unwrap_or_default();
        Memo(Mutex::new(Table { entries, has_news: false }))
    }

    /// `None` if nothing has been added since it was loaded.
    pub fn save(&self) -> Option<Vec<u8>> {
        let mut table = self.table();
        if !std::mem::take(&mut table.has_news) {
            return None;
        }
        table.entries.retain(|_, entry| {
            entry.idle_saves += 1;
            entry.idle_saves <= MOST_IDLE_SAVES
        });
        let entries = postcard::to_stdvec(&table.entries).expect("entries are plain data");
        Some([&Key::of(&entries[..]).0[..], &entries].concat())
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[test]
fn a_saved_memo_keeps_what_is_used_and_forgets_what_is_damaged() {
    let (used, idle) = (Key::of("used"), Key::of("idle"));
    let mut memo = Memo::default();
    memo.put(used, &1u8);
    memo.put(idle, &2u8);
    let mut bytes = Vec::new();
    for round in 0..=MOST_IDLE_SAVES {
        assert_eq!(memo.get(used), Some(1u8));
        memo.put(Key::of(round), &());
        bytes = memo.save().unwrap();
        memo = Memo::load(&bytes);
    }
    assert_eq!((memo.get(used), memo.get::<u8>(idle), memo.save()), (Some(1u8), None, None));

    *bytes.last_mut().unwrap() ^= 1;
    assert_eq!(Memo::load(&bytes).get::<u8>(used), None);
}
