//! Reads a point in time as people type it.

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, civil};
use unicode_normalization::UnicodeNormalization;

use crate::team::error::{Code, Result};
use crate::team::time::Time;

const DATES: [&str; 3] = ["%Y/%m/%d", "%Y-%m-%d", "%Y年%m月%d日"];
const TIMES: [&str; 2] = ["%H:%M:%S", "%H:%M"];

/// An ISO 8601 time, a local date with or without a time, or a length of time before `now` such as `2h` or `3mo`.
pub fn parse(typed: &str, now: Time) -> Result<Time> {
    let text: String = typed.trim().nfkc().collect();
    let shown = crate::text::truncate(typed, 40);
    if time_of_day(&text).is_some() {
        let message = format!("\"{shown}\" is ambiguous: it may be a time of day or a length of time");
        return Err(Code::BadInput.error(message, "Add a date, as in 2026-12-25T09:00, or write a length like 9h."));
    }
    let found = text.parse::<Timestamp>().ok().or_else(|| local(&text)).map(Time::from).or_else(|| ago(&text, now));
    found.ok_or_else(|| {
        let hint = "Write it like 30m, 2h, 7d, 3mo, 1y, 2026-12-25 or 2026-12-25T09:00:00+09:00.";
        Code::BadInput.error(format!("\"{shown}\" is not a time"), hint)
    })
}

fn local(text: &str) -> Option<Timestamp> {
    let as_people_write = || {
        let (date, time) = text.split_once([' ', 'T']).unwrap_or((text, "0:00"));
        // In 12/01/26, nothing says which part is the year.
        let date = DATES
            .iter()
            .find_map(|format| civil::Date::strptime(format, date).ok().filter(|date| date.year() > 999))?;
        Some(date.to_datetime(time_of_day(time)?))
    };
    TimeZone::system().to_timestamp(text.parse().ok().or_else(as_people_write)?).ok()
}

fn time_of_day(text: &str) -> Option<civil::Time> {
    TIMES.iter().find_map(|format| civil::Time::strptime(format, text).ok())
}

/// Months and years go by the calendar.
fn ago(text: &str, now: Time) -> Option<Time> {
    // jiff would take the `09:00:00` of `1d 09:00:00` for nine hours.
    let span: Span = if text.contains(':') { return None } else { text.parse().ok()? };
    let now = Timestamp::from_millisecond(now.0).ok()?.to_zoned_datetime(TimeZone::UTC);
    Some(now.checked_sub(span.abs()).ok()?.timestamp().into())
}
