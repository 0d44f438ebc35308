//! Follows the hosts' transcripts, each from where it was last left. The console does this, and so do the
//! commands that show usage or change which task it goes to. A hook does so only to save last words.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::hosts;
use crate::hosts::transcript::TranscriptFormat;
use crate::mailbox::{Mailbox, UsageGrowth};
use crate::team::error::{Code, Result};
use crate::team::id::MemberId;
use crate::team::members::transcript::{Reading, Source, SubagentReading, Transcript};
use crate::team::members::usage::{ContextUse, Usage};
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
            _ => follow(mailbox, member, true)?,
        }
    }
    Ok(())
}

/// Before a task is taken or ends, so that what was used until now goes to the right one. The change matters more than
/// the figures, so it goes ahead even if this fails.
pub fn book_so_far(mailbox: &Mailbox) {
    let _ = follow_all(mailbox);
}

/// Records the last words of a turn that nobody has followed, before the next turn hides them.
pub fn save_last_words(mailbox: &Mailbox, member: MemberId, source: &Source) -> Result<()> {
    if source.ended_turn.is_none()
        || mailbox.reading(member).is_some_and(|read| read.reported_turn == source.ended_turn)
    {
        return Ok(());
    }
    let _lock = mailbox.lock_readings()?;
    follow(mailbox, member, false)
}

fn follow(mailbox: &Mailbox, member: MemberId, is_idle: bool) -> Result<()> {
    let Some(source) = mailbox.source(member) else { return Ok(()) };
    let before = mailbox.reading(member).unwrap_or_default();
    let mut reading = if before.conversation == source.conversation {
        before.clone()
    } else {
        Reading { conversation: source.conversation.clone(), ..Reading::default() }
    };
    let spent_before = reading.usage.spent();
    update(&mut reading, &source);
    let spent = reading.usage.spent();
    if spent != spent_before {
        let growth = UsageGrowth { member, conversation: &source.conversation, before: spent_before, after: spent };
        mailbox.as_system().book_usage(&growth)?;
    }

    if source.ended_turn.is_some()
        && source.ended_turn != reading.reported_turn
        && let Some(words) = take_words(&mut reading, &source)
    {
        mailbox.as_system().record_last_words(member, &words, is_idle)?;
        reading.reported_turn = source.ended_turn;
    }
    if reading != before {
        mailbox.as_system().set_reading(member, &reading)?;
    }
    // After the reading is stored, since a timer withdraws the request unless the stored one is nearly full.
    if let Some(percent) = reading.usage.context_percent()
        && reading.usage.is_nearly_full()
        && !reading.offered_handoff
        && mailbox.as_system().ask_for_handoff(member, percent)?
    {
        mailbox.as_system().set_reading(member, &Reading { offered_handoff: true, ..reading })?;
    }
    Ok(())
}

fn update(reading: &mut Reading, source: &Source) {
    if let Some(usage) = &source.reported {
        reading.usage = usage.clone();
    }
    if let Some(transcript) = &source.transcript
        && read_transcript(transcript, reading).is_err()
    {
        start_over(reading);
    }
    if let Some(context) = reading.usage.context {
        let sized = ContextUse::new(context.tokens, source.window.or(context.window));
        reading.usage.context = sized.map(|sized| ContextUse { compacts_at: context.compacts_at, ..sized });
    }
}

fn start_over(reading: &mut Reading) {
    let Reading { conversation, reported_turn, offered_handoff, .. } = std::mem::take(reading);
    *reading = Reading { conversation, reported_turn, offered_handoff, ..Reading::default() };
}

fn read_transcript(transcript: &Transcript, reading: &mut Reading) -> io::Result<()> {
    let format = format_of(transcript).ok_or(io::ErrorKind::Unsupported)?;
    read_new_lines(&transcript.path, format, reading)?;
    if let Some(folder) = (hosts::get(transcript.host).quirks.subagent_transcripts)(&transcript.path) {
        for path in transcripts_under(&folder) {
            let name = path.strip_prefix(&folder).unwrap_or(&path).to_string_lossy().into_owned();
            read_subagent(&path, format, reading.subagents.entry(name).or_default(), &mut reading.usage);
        }
    }
    Ok(())
}

fn transcripts_under(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            found.extend(transcripts_under(&path));
        } else if path.extension().is_some_and(|extension| extension == "jsonl") {
            found.push(path);
        }
    }
    found
}

/// Adds only its tokens: a subagent has a context of its own, and the host's cost already includes it.
fn read_subagent(path: &Path, format: &TranscriptFormat, progress: &mut SubagentReading, usage: &mut Usage) {
    // What was counted stays counted if the file is cut short.
    if !path.metadata().is_ok_and(|metadata| metadata.len() > progress.offset) {
        return;
    }
    let SubagentReading { offset, counted } = std::mem::take(progress);
    let totals = Usage { tokens: usage.tokens, ..Usage::default() };
    let mut reading = Reading { offset, counted, usage: totals, ..Reading::default() };
    // After a failure, the next look goes on from the last whole line.
    let _ = read_new_lines(path, format, &mut reading);
    usage.tokens = reading.usage.tokens;
    *progress = SubagentReading { offset: reading.offset, counted: reading.counted };
}

/// Takes in the whole lines that have been added. The last may still be being written.
fn read_new_lines(path: &Path, format: &TranscriptFormat, reading: &mut Reading) -> io::Result<()> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    if metadata.len() < reading.offset {
        start_over(reading);
    }
    if metadata.len() == reading.offset {
        return Ok(());
    }
    let mut lines = open_at(path, reading.offset)?;
    loop {
        let line = next_line(&mut lines)?;
        let is_too_long = line.len() as u64 == LONGEST_LINE;
        if !line.ends_with(b"\n") && !is_too_long {
            return Ok(());
        }
        // The pieces of a line that is too long are not JSON.
        let text = String::from_utf8_lossy(&line);
        if format.keywords.iter().any(|keyword| text.contains(keyword))
            && let Some(record) = parse(&line)
        {
            (format.count)(&record, reading);
            if format.words_in(&record).is_some() {
                reading.words_at = Some(reading.offset);
            }
        }
        reading.offset += line.len() as u64;
    }
}

fn take_words(reading: &mut Reading, source: &Source) -> Option<String> {
    let transcript = source.transcript.as_ref()?;
    let line = next_line(&mut open_at(&transcript.path, reading.words_at.take()?).ok()?).ok()?;
    format_of(transcript)?.words_in(&parse(&line)?)
}

const fn format_of(transcript: &Transcript) -> Option<&'static TranscriptFormat> {
    hosts::get(transcript.host).quirks.transcript.as_ref()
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
