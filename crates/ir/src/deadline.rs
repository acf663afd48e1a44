use std::time::{Duration, Instant};

/// The moment at which a stage must stop and hand back what it has.
#[derive(Clone, Copy, Debug)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    pub const NEVER: Deadline = Deadline(None);

    pub fn after(duration: Duration) -> Deadline {
        Deadline(Instant::now().checked_add(duration))
    }

    pub fn remaining(self) -> Duration {
        self.0.map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()))
    }

    pub fn has_passed(self) -> bool {
        self.remaining().is_zero()
    }

    /// An earlier deadline that takes `share` (0 to 1) of the time left.
    pub fn portion(self, share: f64) -> Deadline {
        if self.0.is_some() { Deadline::after(self.remaining().mul_f64(share)) } else { self }
    }
}
