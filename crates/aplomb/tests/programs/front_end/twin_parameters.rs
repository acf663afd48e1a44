//@ flags: --engines dataflow
//! Two `impl Trait` parameters that are written alike are two types.

mod sealed {
    pub trait Width {
        fn bits(&self) -> u8;
    }
}

use sealed::Width;

impl Width for u8 {
    fn bits(&self) -> u8 {
        8
    }
}

impl Width for u16 {
    fn bits(&self) -> u8 {
        16
    }
}

pub fn difference(wide: impl Width, narrow: impl Width) -> u8 {
    wide.bits() - narrow.bits() //~ unknown overflow
}

fn gap(wide: &impl Width, _: impl Width + Copy, narrow: &impl Width) -> u8 {
    wide.bits() - narrow.bits() //~ proved overflow
}

pub fn known_gap() -> u8 {
    gap(&0u16, 0u8, &0u8)
}

fn ratio(a: impl Into<u32>, b: impl Into<u32>) -> u32 {
    a.into() / (b.into() | 1) //~ proved divide
}

pub fn passed_on(a: impl Into<u32>, b: impl Into<u32>) -> u32 {
    100 / (ratio(b, a) | 1) //~ proved divide
}
