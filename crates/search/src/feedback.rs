//! What a run shows: the features that make it worth keeping, and hints on how to change its inputs.
//!
//! A feature is a branch taken about so many times, as in AFL, or one side of a comparison, scored by how near its
//! operands came, as in libFuzzer's value profile. A test for overflow scores how near the result came to the limit.

use aplomb_interp::Probe;
use aplomb_interp::scalar::Numeric;
use aplomb_ir::{BinaryOp, SiteId};
use rustc_hash::FxHashMap;

/// Branches hash to this many slots, and comparisons to as many more.
const SLOTS: u32 = 1 << 17;
/// The counts of a branch fall in this many ranges.
const RANGES: u32 = 8;
pub(crate) const FEATURES: usize = (SLOTS * RANGES + SLOTS) as usize;
/// Above any [`magnitude`].
const TOP: u16 = 130 * 4;
const HINTS_PER_PROBE: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Feature {
    pub id: u32,
    /// Higher is better.
    pub score: u16,
    pub site: Option<SiteId>,
}

/// Whether the feature with this id is a comparison's rather than a branch's.
pub(crate) fn is_comparison(feature: u32) -> bool {
    feature >= SLOTS * RANGES
}

impl Feature {
    /// The features of the same branch, whatever its count; none for a comparison.
    pub fn siblings(self) -> std::ops::Range<usize> {
        let first = (self.id / RANGES * RANGES) as usize;
        if is_comparison(self.id) { 0..0 } else { first..first + RANGES as usize }
    }
}

/// Had `seen` been `wanted`, the run might have gone another way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hint {
    pub seen: u128,
    pub wanted: u128,
    pub site: Option<SiteId>,
    /// The feature that a run with the two equal would have.
    pub feature: u32,
}

pub(crate) struct Observer {
    /// For each slot, a count or a score. Empty if nothing is observed.
    slots: Vec<u16>,
    touched: Vec<(u32, Option<SiteId>)>,
    /// By probe, if they are asked for.
    hints: Option<FxHashMap<u32, Vec<Hint>>>,
}

/// Four times the logarithm of `value`, roughly.
#[inline]
fn magnitude(value: u128) -> u16 {
    let bits = 128 - value.leading_zeros();
    if bits <= 3 { value as u16 } else { (bits * 4 - 8) as u16 + ((value >> (bits - 3)) & 3) as u16 }
}

#[inline]
fn slot_of(probe: Probe, arm: usize) -> u32 {
    probe.id.wrapping_add((arm as u32).wrapping_mul(0x3c6e_f372)).wrapping_mul(0x9e37_79b1) >> (32 - SLOTS.ilog2())
}

impl Observer {
    pub fn new() -> Observer {
        Observer { slots: vec![0; 2 * SLOTS as usize], ..Observer::blind() }
    }

    pub fn blind() -> Observer {
        Observer { slots: Vec::new(), touched: Vec::new(), hints: None }
    }

    pub fn clear(&mut self) {
        self.touched.drain(..).for_each(|(slot, _)| self.slots[slot as usize] = 0);
    }

    pub fn touched(&self) -> usize {
        self.touched.len()
    }

    pub fn features(&self) -> impl Iterator<Item = Feature> {
        self.touched.iter().map(|&(slot, site)| match self.slots[slot as usize] {
            count if slot < SLOTS => {
                let range = [1, 2, 3, 7, 15, 63, 255].iter().filter(|&&most| count > most).count() as u32;
                Feature { id: slot * RANGES + range, score: 1, site }
            }
            score => Feature { id: SLOTS * (RANGES - 1) + slot, score, site },
        })
    }

    pub fn ask_for_hints(&mut self) {
        self.hints = Some(FxHashMap::default());
    }

    pub fn take_hints(&mut self) -> Vec<Hint> {
        self.hints.take().into_iter().flat_map(FxHashMap::into_values).flatten().collect()
    }

    #[inline]
    fn update(&mut self, slot: u32, site: Option<SiteId>, new: impl Fn(u16) -> u16) {
        let Some(value) = self.slots.get_mut(slot as usize) else { return };
        if *value == 0 {
            self.touched.push((slot, site));
        }
        *value = new(*value);
    }

    #[inline]
    pub fn branched(&mut self, probe: Probe, arm: usize) {
        self.update(slot_of(probe, arm), probe.site, |count| count.saturating_add(1));
    }

    #[inline]
    pub fn compared(&mut self, probe: Probe, op: BinaryOp, numeric: Numeric, left: u128, right: u128) {
        if numeric.is_float() {
            return;
        }
        let (side, score) = if op.is_comparison() {
            let is_less = if numeric.is_signed() { (left as i128) < right as i128 } else { left < right };
            let distance = if is_less { right.wrapping_sub(left) } else { left.wrapping_sub(right) };
            (is_less, TOP - magnitude(distance))
        } else {
            nearness_to_overflow(op, numeric, left, right)
        };
        self.update(SLOTS + slot_of(probe, side.into()), probe.site, |best| best.max(score));
        if self.hints.is_some() {
            self.hint_at_comparison(probe, op, numeric, left, right);
        }
    }

    #[inline]
    pub fn matched(&mut self, probe: Probe, value: u128, cases: &[u128]) {
        if let Some(hints) = &mut self.hints {
            let hints = hints.entry(probe.id).or_default();
            hints.truncate(cases.len());
            hints.extend(cases.iter().enumerate().filter(|&(_, &case)| case != value).map(|(arm, &wanted)| Hint {
                seen: value,
                wanted,
                site: probe.site,
                feature: slot_of(probe, arm) * RANGES,
            }));
        }
    }

    /// Keeps the first few of a probe, and its last, which is where a loop over an input gave up.
    #[cold]
    fn hint_at_comparison(&mut self, probe: Probe, op: BinaryOp, numeric: Numeric, left: u128, right: u128) {
        let (least, most) = (numeric.min(), numeric.max());
        let [for_left, for_right] = match op {
            BinaryOp::AddOverflows => [right, left].map(|other| most.wrapping_sub(other.saturating_sub(1))),
            BinaryOp::SubOverflows => [least.wrapping_add(right), left.wrapping_sub(least)],
            BinaryOp::MulOverflows => [right, left].map(|other| most / other.max(1)),
            _ => [right, left],
        };
        let Some(hints) = &mut self.hints else { return };
        let hints = hints.entry(probe.id).or_default();
        hints.truncate(2 * (HINTS_PER_PROBE - 1));
        for (seen, wanted) in [(left, for_left), (right, for_right)] {
            let hint = Hint { seen, wanted, site: probe.site, feature: SLOTS * RANGES + slot_of(probe, 0) };
            if !hints.contains(&hint) {
                hints.push(hint);
            }
        }
    }
}

impl Hint {
    /// Whether no run has yet made the two equal, going by the best `score` of each feature.
    pub fn is_unmet(&self, score: impl Fn(u32) -> u16) -> bool {
        score(self.feature) < if is_comparison(self.feature) { TOP } else { 1 }
    }
}

/// Whether the result heads for the lower limit, and a score that grows both far from that limit and near it.
#[inline]
fn nearness_to_overflow(op: BinaryOp, numeric: Numeric, left: u128, right: u128) -> (bool, u16) {
    let (is_down, size) = match op {
        _ if numeric.is_signed() => {
            let (left, right) = (left as i128, right as i128);
            let result = match op {
                BinaryOp::AddOverflows => left.saturating_add(right),
                BinaryOp::SubOverflows => left.saturating_sub(right),
                _ => left.saturating_mul(right),
            };
            (result < 0, result.unsigned_abs())
        }
        BinaryOp::SubOverflows => return (true, TOP - magnitude(left.saturating_sub(right))),
        BinaryOp::AddOverflows => (false, left.saturating_add(right)),
        // A zero factor must not hide that the other one grows.
        _ => (false, left.max(1).saturating_mul(right.max(1))),
    };
    let most = numeric.max();
    (is_down, TOP / 2 + magnitude(size.min(most)) / 4 - magnitude(most.saturating_sub(size)) / 4)
}
