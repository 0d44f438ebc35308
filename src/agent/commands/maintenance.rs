//! Care of the data: export, import, backup and prune. Each reports how far it has got.

use std::io::{BufRead, Read, Write};
use std::path::{Path, PathBuf};

use super::report;
use crate::agent::reply::{Reply, terminal_safe};
use crate::mailbox::Mailbox;
use crate::services::workplace::resolved;
use crate::team::archive::{Archived, LINE_BYTES};
use crate::team::error::{Code, Context, Error, Result};
use crate::team::id::MessageId;
use crate::team::time::Time;
use crate::team::{limits, words};
use crate::text::counted;

words! {
    ExportFormat {
        Jsonl = "jsonl",
        Markdown = "markdown",
    }
}

/// Is told how much is done, and of how much.
pub type Progress<'a> = &'a mut dyn FnMut(usize, usize);

/// Writes every message, direct ones too, as they all were at one moment. Returns how many.
pub fn export(mailbox: &Mailbox, format: ExportFormat, out: &mut dyn Write, progress: Progress<'_>) -> Result<usize> {
    let mut write = |text: String| writeln!(out, "{text}").context("write the export");
    mailbox.read_transaction(|| {
        if format == ExportFormat::Markdown {
            write(report::opening(mailbox)?)?;
        }
        let (newest, mut last, mut count) = (mailbox.newest_message()?, MessageId(0), 0);
        while last < newest {
            for message in mailbox.messages_after(last)? {
                write(match format {
                    ExportFormat::Jsonl => terminal_safe(&serde_json::to_string(&message).unwrap_or_default()),
                    ExportFormat::Markdown => report::message(&message),
                })?;
                (last, count) = (message.id, count + 1);
            }
            progress(last.0.unsigned_abs() as usize, newest.0.unsigned_abs() as usize);
        }
        Ok(count)
    })
}

/// `size` is the source's length in bytes, or 0 if that is not known.
pub fn import(mailbox: &Mailbox, mut source: impl BufRead, size: usize, progress: Progress<'_>) -> Result<Reply> {
    let (mut bytes, mut done) = (Vec::new(), 0);
    let mut next_line = || {
        bytes.clear();
        done += source.by_ref().take(LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes).context("read the file")?;
        progress(done, size);
        if bytes.starts_with(b"SQLite format") {
            let hint =
                "To restore a backup, put it in an empty folder as mailbox.db, and name that folder with --mailbox.";
            return Err(Code::BadInput.error("this is a backup, not an export", hint));
        }
        if bytes.len() > LINE_BYTES {
            return Err(Code::TooLarge.error("it is over 16 MiB", "Each line is one message."));
        }
        let line = str::from_utf8(&bytes).map_err(|_| limits::binary("it"))?.trim_start_matches('\u{feff}').trim();
        let message = (!line.is_empty()).then(|| Archived::parse(line)).transpose()?;
        Ok((!bytes.is_empty()).then_some(message))
    };
    let lines = (1..).map_while(|number: usize| {
        let named = |error: Error| Error {
            message: format!("line {number}: {error}"),
            hint: format!("Nothing was imported. {}", error.hint),
            ..error
        };
        next_line().map_err(named).transpose()
    });
    let (messages, members) = mailbox.upkeep().import(lines.filter_map(Result::transpose))?;
    let news = format!(
        "Imported {} and {}. They count as read, and bind nobody.",
        counted(messages, "message"),
        counted(members, "member")
    );
    Ok(Reply::new(news).with("imported", messages).with("members", members))
}

/// The copy appears under its name only once it is whole.
pub fn backup(mailbox: &Mailbox, file: &Path, force: bool, progress: Progress<'_>) -> Result<Reply> {
    let target = check_target(mailbox, file, force)?;
    let doing = format!("write {}", file.display());
    let folder = target.parent().unwrap_or(&target);
    let fresh = std::fs::create_dir_all(folder)
        .and_then(|()| tempfile::NamedTempFile::new_in(folder))
        .context(&doing)?
        .into_temp_path();
    mailbox.copy_to(&fresh, progress)?;
    fresh
        .persist(&target)
        .map_err(|failure| failure.error)
        .and_then(|()| std::fs::File::open(folder)?.sync_all())
        .context(&doing)?;
    Ok(Reply::new(format!("Copied the mailbox to {}.", file.display()))
        .line("To restore it, put it in an empty folder as mailbox.db, and name that folder with --mailbox.")
        .with("file", file.to_string_lossy()))
}

/// Refuses to write over a file by mistake, and ever to write among the mailbox's own. Returns where it leads.
pub fn check_target(mailbox: &Mailbox, file: &Path, force: bool) -> Result<PathBuf> {
    let target = resolved(&std::path::absolute(file).context("find the working folder")?);
    let is_database = target.file_name().is_some_and(|name| name.to_string_lossy().starts_with("mailbox.db"));
    let (fault, hint) = if is_database && target.parent() == Some(&resolved(mailbox.path())) {
        ("is part of the mailbox", "Name a file elsewhere.")
    } else if target.exists() && !target.is_file() {
        ("is not a plain file", "Name a file.")
    } else if target.exists() && !force {
        ("exists", "Name a new file, or add --force to replace it.")
    } else {
        return Ok(target);
    };
    Err(Code::BadInput.error(format!("{} {fault}", file.display()), hint))
}

pub fn prune(mailbox: &Mailbox, before: Time, confirmed: bool, progress: Progress<'_>) -> Result<Reply> {
    let (prunable, kept) = mailbox.prunable(before)?;
    let pruned = if confirmed { mailbox.upkeep().prune(before, |done| progress(done, prunable))? } else { 0 };
    let (verb, count) = if confirmed { ("Deleted", pruned) } else { ("Would delete", prunable) };
    Ok(Reply::new(format!(
        "{verb} {} from before {before}, keeping {kept} as unread or still needed.",
        counted(count, "message")
    ))
    .line(if confirmed || count == 0 {
        ""
    } else {
        "Add --yes to delete them. `telepathy backup FILE` makes a copy first."
    })
    .with("before", before)
    .with("prunable", prunable)
    .with("kept", kept)
    .with("pruned", pruned))
}
