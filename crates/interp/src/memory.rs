//! Words at addresses. Long repetitions are not stored: they get addresses far beyond the stored words, where a
//! read falls back on the repeated pattern.

use crate::Stuck;
use rustc_hash::FxHashMap;

pub(crate) type Address = u64;

/// One word: an address, and the length of a slice or the concrete type behind a trait object or function pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pointer {
    pub address: Address,
    pub extra: u64,
}

impl From<u128> for Pointer {
    #[inline]
    fn from(word: u128) -> Pointer {
        Pointer { address: word as u64, extra: (word >> 64) as u64 }
    }
}

impl Pointer {
    #[inline]
    pub fn thin(address: Address) -> Pointer {
        Pointer { address, extra: 0 }
    }

    #[inline]
    pub fn word(self) -> u128 {
        u128::from(self.extra) << 64 | u128::from(self.address)
    }

    #[inline]
    pub fn at(self, offset: u64) -> Address {
        self.address.wrapping_add(offset)
    }
}

const FIRST_REPETITION: Address = 1 << 62;
/// Set in the address of a pointer whose type does not describe the words there, so that it leads nowhere.
pub(crate) const PUNNED: Address = 1 << 63;
/// A repetition with more words than this is not stored.
const LONG: u64 = 1 << 13;

#[derive(Clone)]
struct Repetition {
    start: Address,
    end: Address,
    pattern: Vec<u128>,
}

#[derive(Clone, Default)]
pub(crate) struct Memory {
    /// Those from `top` on are left over from earlier runs.
    pub words: Vec<u128>,
    pub top: Address,
    repetitions: Vec<Repetition>,
    overwritten: FxHashMap<Address, u128>,
    pub word_limit: u64,
    pub repeated_word_limit: u64,
    /// Work done on many words at once, in steps, that the machine has yet to count.
    pub effort: u64,
}

impl Memory {
    pub fn new() -> Memory {
        // Address 0 is the null pointer.
        Memory { words: vec![0], top: 1, ..Memory::default() }
    }

    /// Frees everything from `top` on.
    pub fn truncate(&mut self, top: Address) {
        self.top = top;
        self.repetitions.clear();
        self.overwritten.clear();
    }

    /// A copy without the words below `floor`, for `restore`.
    pub fn above(&self, floor: Address) -> Memory {
        let words = self.words[floor as usize..self.top as usize].to_vec();
        Memory { words, repetitions: self.repetitions.clone(), overwritten: self.overwritten.clone(), ..*self }
    }

    pub fn restore(&mut self, saved: &Memory) {
        self.top = saved.top;
        self.words[saved.top as usize - saved.words.len()..saved.top as usize].copy_from_slice(&saved.words);
        self.repetitions.clone_from(&saved.repetitions);
        self.overwritten.clone_from(&saved.overwritten);
    }

    pub fn allocate(&mut self, words: u64) -> Result<Address, Stuck> {
        let end = self.top.checked_add(words).filter(|&end| end <= self.word_limit).ok_or(Stuck::OutOfMemory)?;
        if end as usize > self.words.len() {
            self.words.resize(end as usize, 0);
        }
        Ok(std::mem::replace(&mut self.top, end))
    }

    /// Room for the content of a box. The word before it tells where the room ends, so that a sequence can grow.
    pub fn allocate_box(&mut self, words: u64) -> Result<Address, Stuck> {
        let header = self.allocate(words.saturating_add(1))?;
        self.words[header as usize] = self.top.into();
        Ok(header + 1)
    }

    /// The content of a new box: `count` copies of the `stride` words at `from`.
    pub fn allocate_repeated(&mut self, from: Address, stride: u64, count: u64) -> Result<Address, Stuck> {
        let words = stride.saturating_mul(count);
        if words <= LONG {
            let address = self.allocate_box(words)?;
            self.fill(address, from, stride, count)?;
            return Ok(address);
        }
        let start = self.repetitions.last().map_or(FIRST_REPETITION, |last| last.end) + 1;
        let end = start.saturating_add(words);
        if end - FIRST_REPETITION > self.repeated_word_limit.min(FIRST_REPETITION) {
            return Err(Stuck::OutOfMemory);
        }
        let pattern = (0..stride).map(|offset| self.read(from.wrapping_add(offset))).collect::<Result<_, _>>()?;
        self.repetitions.push(Repetition { start, end, pattern });
        self.write(start - 1, end.into())?;
        Ok(start)
    }

    #[inline]
    pub fn read(&self, address: Address) -> Result<u128, Stuck> {
        match self.words.get(address as usize) {
            Some(&word) => Ok(word),
            None => self.read_repeated(address).ok_or(Stuck::WildPointer),
        }
    }

    #[cold]
    fn read_repeated(&self, address: Address) -> Option<u128> {
        self.overwritten.get(&address).copied().or_else(|| {
            let found = self.repetitions.get(self.repetitions.partition_point(|it| it.end <= address))?;
            Some(found.pattern[(address.checked_sub(found.start)? % found.pattern.len() as u64) as usize])
        })
    }

    #[inline]
    pub fn write(&mut self, address: Address, word: u128) -> Result<(), Stuck> {
        match self.words.get_mut(address as usize) {
            Some(place) => *place = word,
            None => self.write_repeated(address, word)?,
        }
        Ok(())
    }

    #[cold]
    fn write_repeated(&mut self, address: Address, word: u128) -> Result<(), Stuck> {
        if !(FIRST_REPETITION..PUNNED).contains(&address) {
            return Err(Stuck::WildPointer);
        }
        self.overwritten.insert(address, word);
        if self.overwritten.len() as u64 > self.word_limit / 4 { Err(Stuck::OutOfMemory) } else { Ok(()) }
    }

    /// The two ranges may overlap.
    #[inline]
    pub fn copy(&mut self, to: Address, from: Address, words: u64) -> Result<(), Stuck> {
        if to.max(from).saturating_add(words) > self.words.len() as u64 {
            return self.copy_repeated(to, from, words);
        }
        self.effort += words / 4;
        self.words.copy_within(from as usize..(from + words) as usize, to as usize);
        Ok(())
    }

    #[cold]
    fn copy_repeated(&mut self, to: Address, from: Address, words: u64) -> Result<(), Stuck> {
        if words > self.word_limit / 4 {
            return Err(Stuck::OutOfMemory);
        }
        self.effort += words * 4;
        for step in 0..words {
            let offset = if to <= from { step } else { words - 1 - step };
            self.write(to.wrapping_add(offset), self.read(from.wrapping_add(offset))?)?;
        }
        Ok(())
    }

    /// Writes `count` copies of the `stride` words at `from`.
    pub fn fill(&mut self, to: Address, from: Address, stride: u64, count: u64) -> Result<(), Stuck> {
        let words = stride.saturating_mul(count);
        let mut done = stride.min(words);
        self.copy(to, from, done)?;
        while done < words {
            let more = done.min(words - done);
            self.copy(to.wrapping_add(done), to, more)?;
            done += more;
        }
        Ok(())
    }
}
