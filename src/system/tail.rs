//! The end of a program's output, kept as plain text with its secrets masked.

use crate::text::{Masked, defuse};

pub(super) const MOST_BYTES: usize = 32 * 1024;
/// More than is kept, since escape codes are yet to go and a secret may begin before the cut.
const MOST_RAW_BYTES: usize = 4 * MOST_BYTES;

#[derive(Default)]
pub struct Tail {
    bytes: Vec<u8>,
    /// Kept until more comes, since masking is slow.
    masked: Option<Masked>,
}

impl Tail {
    pub fn push(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.masked = None;
        }
        self.bytes.extend_from_slice(bytes);
        if self.bytes.len() > 2 * MOST_RAW_BYTES {
            let cut = self.bytes.len() - MOST_RAW_BYTES;
            // Half a secret would not be recognised.
            let rest_of_word = self.bytes[cut..].iter().take(MOST_BYTES).position(u8::is_ascii_whitespace);
            self.bytes.drain(..cut + rest_of_word.unwrap_or_default());
        }
    }

    pub fn masked(&mut self) -> &Masked {
        self.masked.get_or_insert_with(|| Masked::tail(&plain(&self.bytes), MOST_BYTES))
    }
}

/// Without escape codes. Line by line, so that one that never ends hides no more than its line.
fn plain(output: &[u8]) -> String {
    let output = String::from_utf8_lossy(output);
    let lines = output.split('\n').flat_map(|line| line.trim_matches('\r').split('\r'));
    let lines: Vec<_> = lines.map(|line| anstream::adapter::strip_str(line).to_string()).collect();
    defuse(&lines.join("\n")).into_owned()
}
