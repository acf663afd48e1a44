use std::time::{Duration, Instant};

/// The moment at which a stage must stop and hand back what it has.
#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    end: Option<Instant>,
    limit: Limit,
}

/// What sets a deadline. It prints as the end of a sentence about a stage that the deadline has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The time of the whole run.
    Timeout,
    /// A part of that time, so that some is left for later steps.
    Share,
    /// The few seconds in which a slow step must decide something, unless the run is thorough.
    Trial,
    /// The short time for a check that an earlier run did not prove.
    Retry,
}

impl std::fmt::Display for Limit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Limit::Timeout => "did not finish within --timeout",
            Limit::Share => "used up its share of the run's time (a longer timeout makes that larger)",
            Limit::Trial => "used up its short trial (--thorough gives it longer)",
            Limit::Retry => "used up its short time for a second try (--no-cache tries in full)",
        })
    }
}

impl Deadline {
    pub const NEVER: Deadline = Deadline { end: None, limit: Limit::Timeout };

    pub fn after(duration: Duration) -> Deadline {
        Deadline { end: Instant::now().checked_add(duration), limit: Limit::Timeout }
    }

    pub fn limit(self) -> Limit {
        self.limit
    }

    pub fn remaining(self) -> Duration {
        self.end.map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()))
    }

    pub fn has_passed(self) -> bool {
        self.remaining().is_zero()
    }

    /// An earlier deadline that takes `share` (0 to 1) of the time left.
    pub fn portion(self, share: f64) -> Deadline {
        if self.end.is_none() || share >= 1.0 {
            return self;
        }
        let limit = if self.limit == Limit::Timeout { Limit::Share } else { self.limit };
        self.at_most(self.remaining().mul_f64(share), limit)
    }

    /// The earlier of this deadline and one that `limit` sets after `duration`.
    pub fn at_most(self, duration: Duration, limit: Limit) -> Deadline {
        if duration < self.remaining() { Deadline { limit, ..Deadline::after(duration) } } else { self }
    }
}

#[test]
fn a_deadline_knows_which_limit_comes_first() {
    let (run, second) = (Deadline::after(Duration::from_secs(1000)), Duration::from_secs(1));
    assert_eq!(run.portion(1.0).limit(), Limit::Timeout);
    assert_eq!(run.portion(0.5).at_most(second * 600, Limit::Trial).limit(), Limit::Share);
    assert_eq!(run.portion(0.5).at_most(second * 100, Limit::Trial).portion(0.3).limit(), Limit::Trial);
    assert_eq!(Deadline::after(Duration::ZERO).portion(0.5).at_most(second, Limit::Trial).limit(), Limit::Timeout);
}
