//! Compiled into a generated library, to call it at random and print what its probes saw and where it panicked.

#[path = "../../support/sample.rs"]
pub mod sample;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

/// For each probe, how often it was reached and one of the states that it saw.
static STATES: Mutex<BTreeMap<u32, (u64, Vec<i128>)>> = Mutex::new(BTreeMap::new());
static PANICS: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());

/// Odd lines keep the state with the largest values, which is the likeliest to be cut off; even lines keep any.
pub fn see(line: u32, values: &[i128]) {
    let size = |values: &[i128]| values.iter().map(|value| 128 - value.unsigned_abs().leading_zeros()).sum::<u32>();
    let mut states = STATES.lock().unwrap();
    let (count, kept) = states.entry(line).or_insert((0, values.to_vec()));
    *count += 1;
    if if line % 2 == 1 { size(values) > size(kept) } else { count.is_power_of_two() } {
        *kept = values.to_vec();
    }
}

pub fn note_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let own = panic.location().filter(|location| location.file() == "subject.rs");
        PANICS.lock().unwrap().extend(own.map(|location| location.line()));
    }));
}

macro_rules! exercise {
    ($unit:ident) => {
        driver::note_panics();
        for seed in 1..1500u64 {
            let _ = std::panic::catch_unwind(|| {
                let mut random = driver::sample::Random(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
                let mut unit = $unit::new(random.bits() as _, random.below(6));
                for _ in 0..8 {
                    let data: Vec<u8> = (0..random.below(10)).map(|_| random.bits() as u8).collect();
                    let count = if random.below(4) == 0 { random.bits() as usize } else { random.below(10) };
                    let method = [$unit::first, $unit::second][random.below(2)];
                    method(&mut unit, 0, random.bits() as _, count, &data);
                }
            });
        }
    };
}

pub fn report() {
    PANICS.lock().unwrap().iter().for_each(|line| println!("panic {line}"));
    for (line, (_, values)) in STATES.lock().unwrap().iter() {
        println!("state {line}{}", values.iter().map(|value| format!(" {value}")).collect::<String>());
    }
}
