//! Text as people and agents really write it: any script, control codes and all.

mod decode;
mod defuse;
mod json;
mod markdown;
mod measure;
mod normalize;
mod phrases;
mod reveal;
mod secrets;
mod surrogates;
mod title;

pub use decode::{Decoded, decode, decode_stream, escape_invalid};
pub use defuse::{defuse, one_line};
pub use json::parse_bounded;
pub use markdown::{code_span, escape_markdown, fenced};
pub use measure::{clip_bytes, last_bytes, truncate, width, wrap};
pub use normalize::{find_normalized, normalize};
pub use phrases::{age, byte_size, counted, first_few};
pub use reveal::reveal;
pub use secrets::{MASK, Masked, mask_arguments, mask_secrets, secret_in};
pub use surrogates::mend_surrogates;
pub use title::{headline, title_of};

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
