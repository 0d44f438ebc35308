//! Reads a point in time as people type it.

use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Timestamp, civil};

use crate::team::error::{Code, Result};
use crate::team::time::Time;

/// An ISO 8601 time, a local date or time, or a length of time before `now` such as `2h`.
pub fn parse(text: &str, now: Time) -> Result<Time> {
    let ago = || {
        let duration = text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
        Some(now - duration.unsigned_abs())
    };
    let local = || TimeZone::system().to_timestamp(text.parse::<civil::DateTime>().ok()?).ok();
    text.parse::<Timestamp>().ok().or_else(local).map(Time::from).or_else(ago).ok_or_else(|| {
        Code::BadInput.error(
            format!("\"{}\" is not a time", crate::text::truncate(text, 40)),
            "Write it like 30m, 2h, 7d, 2026-12-25 or 2026-12-25T09:00:00+09:00.",
        )
    })
}
