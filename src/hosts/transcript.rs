//! How to read a host's transcript, and the counting that hosts have in common.
//!
//! A record that should have a figure and does not makes that figure unknown.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

use crate::team::members::transcript::Reading;
use crate::team::members::usage::{ContextUse, Tokens};

/// The records of one reply are close together.
const REPLIES_REMEMBERED: usize = 8;
/// A turn's last records are well within this of the transcript's end.
const TAIL_BYTES: u64 = 64 << 10;

/// Every transcript has one JSON record on a line.
pub struct TranscriptFormat {
    /// A line with none of these is not worth parsing.
    pub keywords: &'static [&'static str],
    /// Adds what a record says about usage.
    pub count: fn(record: &Value, reading: &mut Reading),
    /// What the model said in a record, for the hosts that do not tell their hooks.
    pub words: fn(record: &Value) -> Option<String>,
}

impl TranscriptFormat {
    pub fn words_in(&self, record: &Value) -> Option<String> {
        (self.words)(record).filter(|words| !words.trim().is_empty())
    }
}

/// Newest first, and empty if the transcript cannot be read.
pub fn last_records(transcript: &Path) -> Vec<Value> {
    let read = || {
        let length = transcript.metadata().ok().filter(|metadata| metadata.is_file())?.len();
        let mut file = File::open(transcript).ok()?;
        file.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES))).ok()?;
        let mut tail = Vec::new();
        file.read_to_end(&mut tail).ok().map(|_| tail)
    };
    read().unwrap_or_default().rsplit(|byte| *byte == b'\n').flat_map(serde_json::from_slice).collect()
}

pub(super) fn tokens(input: &Value, output: &Value) -> Option<Tokens> {
    Some(Tokens { input: input.as_u64()?, output: output.as_u64()? })
}

/// Counts a reply once, at the largest size that any of its records gives. One that `is_side_call`, such as a
/// subagent's, costs tokens but is not in the member's context.
pub(super) fn add_reply(
    reading: &mut Reading,
    id: &Value,
    tokens: Option<Tokens>,
    is_side_call: bool,
    window: Option<u64>,
) {
    let Some(tokens) = tokens else {
        reading.usage.context = None;
        reading.usage.tokens = None;
        return;
    };
    // An error that the host words as a reply.
    if tokens.total() == 0 {
        return;
    }
    let known = reading.counted.iter().position(|(counted, _)| id == counted);
    let before = known.map_or_else(Tokens::default, |at| reading.counted.remove(at).1);
    let largest = Tokens { input: tokens.input.max(before.input), output: tokens.output.max(before.output) };
    reading.counted.splice(..0, id.as_str().map(|id| (id.to_owned(), largest)));
    reading.counted.truncate(REPLIES_REMEMBERED);

    let total = reading.usage.tokens.get_or_insert_default();
    total.input = total.input.saturating_add(largest.input - before.input);
    total.output = total.output.saturating_add(largest.output - before.output);
    if !is_side_call {
        reading.usage.context = ContextUse::new(largest.total(), window);
    }
}
