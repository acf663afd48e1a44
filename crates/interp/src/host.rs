//! What a run asks of the world, and what it lets an observer see.

use crate::scalar::Numeric;
use aplomb_ir::{BinaryOp, FunctionId, SiteId, Ty, Value};

/// A point in the code, as reached from one call in the package.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    /// A hash of the point and the call, the same in every machine for one program.
    pub id: u32,
    /// The site that a failure here would belong to.
    pub site: Option<SiteId>,
}

#[allow(unused_variables)]
pub trait Host {
    /// Answers an `Intrinsic::Any` or `Withdraw` in `function`. With `None` the run is stuck.
    fn any(&mut self, ty: Ty, function: FunctionId) -> Option<Value> {
        None
    }

    fn print(&mut self, bytes: &[u8]) {}

    /// A branch went its `arm`th way.
    #[inline]
    fn branched(&mut self, probe: Probe, arm: usize) {}

    /// A comparison or a test for overflow was evaluated.
    #[inline]
    fn compared(&mut self, probe: Probe, op: BinaryOp, numeric: Numeric, left: u128, right: u128) {}

    /// An integer or a `char` was matched against these cases.
    #[inline]
    fn matched(&mut self, probe: Probe, value: u128, cases: &[u128]) {}
}

/// Discards output and chooses no values.
pub struct Silent;

impl Host for Silent {}
