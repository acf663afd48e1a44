//! Parameters that are written alike, and so are printed alike in MIR.

fn ratio(a: impl Into<u32>, b: impl Into<u32>) -> u32 {
    a.into() / (b.into() | 1) //~ proved divide
}

pub fn passed_on(a: impl Into<u32>, b: impl Into<u32>) -> u32 {
    100 / ratio(b, a) //~ refuted divide
}
