//! Splitting a check among machines.

use crate::digest::Digest;
use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// `index` counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u16,
    pub count: u16,
}

/// What a shard's report says of itself.
#[derive(Serialize, Deserialize)]
pub struct Part {
    #[serde(flatten)]
    pub shard: Shard,
    /// The same in all the shards of one run.
    pub run: Digest,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard =
            numbers.map(|(index, count)| Shard { index, count }).filter(|it| (1..=it.count).contains(&it.index));
        shard.ok_or("expected I/N with I from 1 to N, as in 2/4")
    }
}

impl Shard {
    /// A function's shard depends on its name alone, and its closures go with it.
    pub fn holds(self, package: &str, function: &str) -> bool {
        let Digest(digits) = Digest::of([package, aplomb_ir::enclosing_function(function)]);
        u32::from_str_radix(&digits[..8], 16)
            .is_ok_and(|number| number % u32::from(self.count) + 1 == u32::from(self.index))
    }
}
