//! The memory that outlasts a process that dies in a run: what has been found, and how far its request had come.

use crate::wire::{MAX_MESSAGE, RANGES};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, AtomicUsize};

pub const MAX_EDGES: usize = 1 << 24;
const MAX_PANICS: usize = 1 << 13;
const MET_BITS: u32 = 17;

/// All zeros are a valid start.
pub struct Shared {
    /// aplomb has closed its end.
    pub is_finished: AtomicBool,
    /// The request's own plan has come to its end, so that only mutants can be to blame for a death.
    pub has_run_plan: AtomicBool,
    pub has_stalled: AtomicBool,
    pub work: AtomicU64,
    /// What the finds have added to the request's work.
    pub bonus: AtomicU64,
    pub runs: AtomicU64,
    pub deaths: AtomicU64,
    /// How many of the request's trials have been started.
    pub trials: AtomicUsize,
    /// Zero between requests.
    request_length: AtomicUsize,
    request: [AtomicU8; MAX_MESSAGE],
    /// A hash set with linear probing.
    panics: [AtomicU64; MAX_PANICS],
    met: [AtomicBool; 1 << MET_BITS],
    /// For each edge, a bit for each range of counts.
    seen: [AtomicU8; MAX_EDGES],
}

pub fn get() -> &'static Shared {
    static SHARED: OnceLock<&Shared> = OnceLock::new();
    // SAFETY: the memory is zeroed, aligned to a page and never unmapped.
    SHARED.get_or_init(|| unsafe { &*crate::system::map_shared(size_of::<Shared>()).cast() })
}

impl Shared {
    pub fn begin(&self, request: &[u8]) {
        self.request.iter().zip(request).for_each(|(slot, &byte)| slot.store(byte, Relaxed));
        self.request_length.store(request.len(), Relaxed);
        [&self.work, &self.bonus, &self.runs, &self.deaths].iter().for_each(|count| count.store(0, Relaxed));
        [&self.has_run_plan, &self.has_stalled].iter().for_each(|flag| flag.store(false, Relaxed));
        self.trials.store(0, Relaxed);
    }

    pub fn end(&self) {
        self.request_length.store(0, Relaxed);
    }

    /// The request during which the last process died.
    pub fn unfinished(&self) -> Option<Vec<u8>> {
        let bytes = &self.request[..self.request_length.load(Relaxed)];
        (!bytes.is_empty()).then(|| bytes.iter().map(|byte| byte.load(Relaxed)).collect())
    }

    pub fn charge(&self, work: u64) {
        self.work.fetch_add(work, Relaxed);
    }

    fn ranges(&self, feature: u32) -> &AtomicU8 {
        &self.seen[(feature / RANGES) as usize % MAX_EDGES]
    }

    pub fn has_seen(&self, feature: u32) -> bool {
        self.ranges(feature).load(Relaxed) >> (feature % RANGES) & 1 == 1
    }

    /// With any count.
    pub fn has_seen_edge_of(&self, feature: u32) -> bool {
        self.ranges(feature).load(Relaxed) != 0
    }

    pub fn see(&self, feature: u32) {
        self.ranges(feature).fetch_or(1 << (feature % RANGES), Relaxed);
    }

    /// Whether the signature, which is not zero, is new and there is room for it.
    pub fn add_panic(&self, signature: u64) -> bool {
        for probe in 0..MAX_PANICS {
            let slot = &self.panics[((signature >> 32) as usize + probe) % MAX_PANICS];
            match slot.compare_exchange(0, signature, Relaxed, Relaxed) {
                Ok(_) => return true,
                Err(known) if known == signature => return false,
                Err(_) => {}
            }
        }
        false
    }

    /// Whether a run has had equal operands at a comparison. Keys may collide.
    pub fn met(&self, key: u64) -> &AtomicBool {
        &self.met[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - MET_BITS)) as usize]
    }
}
