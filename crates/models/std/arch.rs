use crate::common::*;

/// Not in std: instantiation calls it for each test of `is_x86_feature_detected!` and its kin that the target does not
/// settle. The interpreter's processor has no optional features, so it takes the portable path.
#[allow(dead_code, reason = "instantiation finds it by its name")]
fn is_feature_detected() -> bool {
    perhaps()
}
