//! Points in time have the range that they have on Unix. Elsewhere, provers see that any step may leave the range.

mod duration;

use crate::common::*;
use duration::{expected, operators, BILLION};
pub use duration::{Duration, TryFromFloatSecsError};
use std::fmt;
use std::ops::{Add, AddAssign, Sub, SubAssign};

fn in_range(point: Option<Duration>) -> Option<Duration> {
    if !cfg!(not_unix) || executing() {
        return point;
    }
    // Windows also rounds to a tenth of a microsecond.
    point.and(any())
}

/// Declares a point in time, as the duration since the earliest one.
macro_rules! points {
    ($($name:ident)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(Duration);

        impl $name {
            pub fn now() -> $name {
                check::call(!IS_BARE_WASM);
                // No clock is thousands of years off.
                $name(Duration { secs: EPOCH - (1 << 40) + any::<u64>() % (1 << 41), nanos: any::<u32>() % BILLION })
            }

            pub fn checked_add(&self, duration: Duration) -> Option<$name> {
                in_range(self.0.checked_add(duration)).map($name)
            }

            pub fn checked_sub(&self, duration: Duration) -> Option<$name> {
                in_range(self.0.checked_sub(duration)).map($name)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let secs = (self.0.secs ^ EPOCH) as i64;
                f.debug_struct(stringify!($name)).field("tv_sec", &secs).field("tv_nsec", &self.0.nanos).finish()
            }
        }

        operators! {
            $name: Add add AddAssign add_assign Duration => checked_add;
            $name: Sub sub SubAssign sub_assign Duration => checked_sub;
        }
    )*};
}
points!(SystemTime Instant);

/// The seconds from the earliest time to the start of 1970.
const EPOCH: u64 = 1 << 63;

pub const UNIX_EPOCH: SystemTime = SystemTime(Duration { secs: EPOCH, nanos: 0 });

impl SystemTime {
    pub const UNIX_EPOCH: SystemTime = UNIX_EPOCH;

    pub fn duration_since(&self, earlier: SystemTime) -> Result<Duration, SystemTimeError> {
        self.0.checked_sub(earlier.0).ok_or_else(|| SystemTimeError(earlier.0.saturating_sub(self.0)))
    }

    pub fn elapsed(&self) -> Result<Duration, SystemTimeError> {
        SystemTime::now().duration_since(*self)
    }
}

impl Instant {
    pub fn checked_duration_since(&self, earlier: Instant) -> Option<Duration> {
        self.0.checked_sub(earlier.0)
    }

    pub fn saturating_duration_since(&self, earlier: Instant) -> Duration {
        self.0.saturating_sub(earlier.0)
    }

    pub fn duration_since(&self, earlier: Instant) -> Duration {
        self.0.saturating_sub(earlier.0)
    }

    pub fn elapsed(&self) -> Duration {
        Instant::now().duration_since(*self)
    }
}

impl Sub for Instant {
    type Output = Duration;
    fn sub(self, earlier: Instant) -> Duration {
        self.duration_since(earlier)
    }
}

#[derive(Clone, Debug)]
pub struct SystemTimeError(Duration);

impl SystemTimeError {
    pub fn duration(&self) -> Duration {
        self.0
    }
}

error_message!(SystemTimeError, "second time provided was later than self");
