//! The one place that asks what time it is.

use crate::team::time::Time;

#[derive(Clone, Copy, Debug)]
pub enum Clock {
    System {
        skew_millis: i64,
    },
    #[cfg(test)]
    Frozen(Time),
}

impl Clock {
    /// The system's clock, moved by `TELEPATHY_CLOCK_SKEW` seconds so that tests need not wait.
    pub fn from_env() -> Self {
        let skew = std::env::var("TELEPATHY_CLOCK_SKEW").ok().and_then(|seconds| seconds.parse::<i32>().ok());
        Self::System { skew_millis: i64::from(skew.unwrap_or(0)) * 1000 }
    }

    pub fn now(self) -> Time {
        match self {
            Self::System { skew_millis } => Time(jiff::Timestamp::now().as_millisecond() + skew_millis),
            #[cfg(test)]
            Self::Frozen(time) => time,
        }
    }
}

#[cfg(test)]
impl crate::mailbox::Mailbox {
    pub const fn freeze_clock(&mut self, time: Time) {
        self.clock = Clock::Frozen(time);
    }
}
