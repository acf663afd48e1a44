//@ flags: --engines dataflow
const STEPS: [u8; 11] = [0, 1, 2, 4, 8, 16, 32, 64, 128, 192, 255];

pub fn clamped(level: f32) -> u8 {
    STEPS[(level.clamp(0.0, 1.0) * 10.0) as usize] //~ proved index
}

pub fn too_wide(level: f32) -> u8 {
    STEPS[(level.clamp(0.0, 1.1) * 10.0) as usize] //~ unknown index
}

/// A NaN passes both tests, and becomes 0.
pub fn tested(level: f64) -> u8 {
    if level < 0.0 || level > 100.0 {
        return 0;
    }
    STEPS[(level / 10.0).round() as usize] //~ proved index
}

pub fn by_size(offset: f64) -> i8 {
    if offset.abs() < 100.0 { offset as i8 + 20 } else { 0 } //~ proved overflow
}

pub fn from_integers(count: u32, parts: u8) -> u64 {
    let share = f64::from(count) / (f64::from(parts) + 1.0);
    share.sqrt().ceil() as u64 * 1000 //~ proved overflow
}

pub fn ordered(a: u32, b: f64) -> bool {
    b.is_finite() && f64::from(a).partial_cmp(&b).unwrap().is_lt() //~ proved unwrap
}

pub fn unordered(a: u32, b: f64) -> bool {
    f64::from(a).partial_cmp(&b).unwrap().is_lt() //~ unknown unwrap
}

pub fn limited(level: f32) -> u8 {
    STEPS[level.max(0.0).min(10.0) as usize] //~ proved index
}
