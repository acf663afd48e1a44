use crate::common::*;

/// Not in std: instantiation calls it for each test of `is_x86_feature_detected!` and its kin that the target does not
/// settle. The interpreter's processor has no optional features, so it takes the portable path.
#[allow(dead_code, reason = "instantiation finds it by its name")]
fn is_feature_detected() -> bool {
    perhaps()
}

/// The few instructions whose results matter to arithmetic. The others cannot panic, and give any value.
pub mod x86_64 {
    macro_rules! carries {
        ($($name:ident $ty:ident $step:ident;)*) => {$(
            pub fn $name(carry: u8, a: $ty, b: $ty, out: &mut $ty) -> u8 {
                let (partial, first) = a.$step(b);
                let (whole, second) = partial.$step((carry != 0) as $ty);
                *out = whole;
                (first || second) as u8
            }
        )*};
    }
    carries! {
        _addcarry_u32 u32 overflowing_add;
        _addcarry_u64 u64 overflowing_add;
        _subborrow_u32 u32 overflowing_sub;
        _subborrow_u64 u64 overflowing_sub;
    }

    /// One bit for each of 16 lanes. Only a compiler for this processor has the type.
    #[cfg(target_arch = "x86_64")]
    pub fn _mm_movemask_epi8(_: std::arch::x86_64::__m128i) -> i32 {
        crate::intrinsics::any::<u16>() as i32
    }
}
