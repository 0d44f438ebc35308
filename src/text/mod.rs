//! Text as people and agents really write it: any script, control codes and all.

mod decode;
mod defuse;
mod json;
mod measure;
mod normalize;
mod reveal;
mod secrets;
mod surrogates;
mod title;

pub use decode::{decode, decode_stream};
pub use defuse::{defuse, one_line};
pub use json::parse_bounded;
pub use measure::{clip_bytes, truncate, width, wrap};
pub use normalize::{find_normalized, normalize};
pub use reveal::reveal;
pub use secrets::{mask_secrets, secret_in};
pub use surrogates::mend_surrogates;
pub use title::title_of;

/// `1 plan`, `2 plans`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first line with words on it, short enough for a heading.
pub fn headline(text: &str) -> String {
    let mut lines = text.lines().map(|line| line.trim_start_matches(['#', ' ', '\t']).trim());
    truncate(clip_bytes(lines.find(|line| !line.is_empty()).unwrap_or_default(), 1000), 80).into_owned()
}

/// A Markdown block whose fence is longer than any run of backticks in it, so that it shows exactly as it is.
pub fn fenced(language: &str, body: &str) -> String {
    let longest = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", defuse(body.trim_end()))
}

/// Puts `prefix` before each line.
pub fn prefixed(prefix: &str, text: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}\n")).collect()
}

/// FNV-1a. Unlike the standard hasher it is the same in every release, so it can name files.
pub fn fingerprint(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

/// Without white space, so that text compares alike however a screen has wrapped it.
pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}
