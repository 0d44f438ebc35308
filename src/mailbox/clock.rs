//! The one place that asks what time it is.

use crate::team::Time;

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub(super) skew_millis: i64,
}

impl Clock {
    /// The system's clock, moved by `TELEPATHY_CLOCK_SKEW` seconds so that tests need not wait.
    pub fn from_env() -> Self {
        let skew = std::env::var("TELEPATHY_CLOCK_SKEW").ok().and_then(|seconds| seconds.parse::<i32>().ok());
        Self { skew_millis: i64::from(skew.unwrap_or(0)) * 1000 }
    }

    pub fn now(self) -> Time {
        Time(jiff::Timestamp::now().as_millisecond() + self.skew_millis)
    }
}
