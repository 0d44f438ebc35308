//! Follows the hosts' transcripts, each from where it was last left. The console and `list` do this; hooks never do.

mod formats;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

use crate::mailbox::Mailbox;
use crate::team::error::{Code, Result};
use crate::team::id::MemberId;
use crate::team::transcript::{Reading, Source, Transcript};
use crate::team::usage::{ContextUse, NEARLY_FULL_PERCENT};
use crate::text::mend_surrogates;

/// A longer line holds a file or an image, and is passed over.
const LONGEST_LINE: u64 = 8 << 20;

/// Brings every member's usage up to date.
pub fn follow_all(mailbox: &Mailbox) -> Result<()> {
    let members = mailbox.followed_members();
    if members.is_empty() {
        return Ok(());
    }
    let _lock = mailbox.lock_readings()?;
    for member in members {
        match mailbox.agent(member) {
            Err(removed) if removed.code == Code::NoSuchMember => mailbox.forget_usage(member),
            _ => follow(mailbox, member)?,
        }
    }
    Ok(())
}

fn follow(mailbox: &Mailbox, member: MemberId) -> Result<()> {
    let Some(source) = mailbox.source(member) else { return Ok(()) };
    let before = mailbox.reading(member).unwrap_or_default();
    let mut reading = if before.conversation == source.conversation {
        before.clone()
    } else {
        Reading { conversation: source.conversation.clone(), ..Reading::default() }
    };
    update(&mut reading, &source);

    if source.ended_turn.is_some()
        && source.ended_turn != reading.reported_turn
        && let Some(words) = take_words(&mut reading, &source)
    {
        mailbox.upkeep().record_last_words(member, &words, true)?;
        reading.reported_turn = source.ended_turn;
    }
    if reading != before {
        mailbox.upkeep().set_reading(member, &reading)?;
    }
    // An offer lasts only while the stored reading bears it out, so that comes first.
    if let Some(percent @ NEARLY_FULL_PERCENT..) = reading.usage.context_percent()
        && !reading.offered_handoff
        && mailbox.upkeep().offer_handoff(member, percent)?
    {
        mailbox.upkeep().set_reading(member, &Reading { offered_handoff: true, ..reading })?;
    }
    Ok(())
}

fn update(reading: &mut Reading, source: &Source) {
    if let Some(usage) = &source.reported {
        reading.usage = usage.clone();
    }
    if let Some(transcript) = &source.transcript
        && read_on(transcript, reading).is_err()
    {
        start_over(reading);
    }
    if let Some(context) = reading.usage.context {
        reading.usage.context = ContextUse::new(context.tokens, source.window.or(context.window));
    }
}

fn start_over(reading: &mut Reading) {
    let Reading { conversation, reported_turn, offered_handoff, .. } = std::mem::take(reading);
    *reading = Reading { conversation, reported_turn, offered_handoff, ..Reading::default() };
}

/// Takes in the whole lines that have been added. The last may still be being written.
fn read_on(transcript: &Transcript, reading: &mut Reading) -> io::Result<()> {
    let metadata = transcript.path.metadata()?;
    if !metadata.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    if metadata.len() < reading.offset {
        start_over(reading);
    }
    if metadata.len() == reading.offset {
        return Ok(());
    }
    let mut lines = open_at(&transcript.path, reading.offset)?;
    loop {
        let line = next_line(&mut lines)?;
        let is_too_long = line.len() as u64 == LONGEST_LINE;
        if !line.ends_with(b"\n") && !is_too_long {
            return Ok(());
        }
        // The pieces of a line that is too long are not JSON.
        let text = String::from_utf8_lossy(&line);
        if formats::keywords(transcript.format).iter().any(|keyword| text.contains(keyword))
            && let Some(record) = parse(&line)
        {
            formats::count(transcript.format, &record, reading);
            if formats::words(transcript.format, &record).is_some() {
                reading.words_at = Some(reading.offset);
            }
        }
        reading.offset += line.len() as u64;
    }
}

fn take_words(reading: &mut Reading, source: &Source) -> Option<String> {
    let transcript = source.transcript.as_ref()?;
    let line = next_line(&mut open_at(&transcript.path, reading.words_at.take()?).ok()?).ok()?;
    formats::words(transcript.format, &parse(&line)?)
}

fn open_at(path: &Path, offset: u64) -> io::Result<BufReader<File>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    Ok(BufReader::new(file))
}

fn next_line(lines: &mut BufReader<File>) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    lines.take(LONGEST_LINE).read_until(b'\n', &mut line)?;
    Ok(line)
}

fn parse(line: &[u8]) -> Option<Value> {
    serde_json::from_slice(&mend_surrogates(line)).ok()
}
