//! Care of the data: export, import, backup and prune. Each reports how far it has got.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use super::export_markdown;
use super::operation::{Access, Command, Context, Operation};
use super::progress::ProgressBar;
use crate::agent::reply::{Reply, terminal_safe};
use crate::agent::waiting::Output;
use crate::agent::wording;
use crate::mailbox::Mailbox;
use crate::services::work::snapshots;
use crate::services::{files, when};
use crate::system::disk::resolved;
use crate::system::program::shell_word;
use crate::team::error::{Code, Context as _, Error, Result};
use crate::team::id::MessageId;
use crate::team::mail::archive::{Archived, LINE_BYTES};
use crate::team::members::member::Who;
use crate::team::time::Time;
use crate::team::{limits, word_enum};
use crate::text::{counted, decode_stream};

pub const COMMANDS: &[Command] = &[
    Command::new::<Export>(
        "export",
        "Write all messages as JSON Lines, or a Markdown report with the plans, answers and decisions",
    ),
    Command::new::<Import>("import", "Load exported JSON Lines into an empty mailbox, all or nothing"),
    Command::new::<Backup>("backup", "Copy the whole mailbox to one file, while the team runs"),
    Command::new::<Prune>(
        "prune",
        "Delete old messages and diffs; unread mail, open requests, plans, decisions and memory stay",
    ),
];

#[derive(Args)]
#[command(
    after_help = "Example:\n  telepathy export > team.jsonl\n  telepathy export --format markdown --output report.md"
)]
struct Export {
    /// jsonl or markdown
    #[arg(long, default_value = "jsonl")]
    format: ExportFormat,
    /// Short for --format markdown
    #[arg(long, conflicts_with = "format")]
    markdown: bool,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "output")]
    force: bool,
}

impl Operation for Export {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Output> {
        let mailbox = context.call()?.mailbox;
        let format = if self.markdown { ExportFormat::Markdown } else { self.format };
        let Some(file) = self.output else {
            export(mailbox, format, io::stdout().lock())?;
            return Ok(Output::Exit(ExitCode::SUCCESS));
        };
        check_target(mailbox, &file, self.force)?;
        let count = files::replace_privately(&file, |out| export(mailbox, format, out))?;
        let news = format!("Exported {} to {}.", counted(count, "message"), file.display());
        Ok(Reply::new(news).with("exported", count).into())
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy import team.jsonl --team archive")]
struct Import {
    /// The file, or - for standard input
    file: PathBuf,
}

impl Operation for Import {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Output> {
        let (source, size) = open_text(&self.file)?;
        import(context.call_creating()?.mailbox, source, size).map(Output::from)
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy backup ~/backups/shop.db")]
struct Backup {
    /// The file to make
    file: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

impl Operation for Backup {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Output> {
        backup(context.call()?.mailbox, &self.file, self.force).map(Output::from)
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy prune --before 90d\n  telepathy prune --before 2026-10-01 --yes")]
struct Prune {
    /// Such as 90d, 2026-10-01 or an ISO 8601 time
    #[arg(long, value_name = "DATE")]
    before: String,
    /// Delete them; without this it only previews
    #[arg(long)]
    yes: bool,
}

impl Operation for Prune {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Output> {
        let mailbox = context.call()?.mailbox;
        let before = when::parse(&self.before, mailbox.now())?;
        prune(mailbox, before, self.yes).map(Output::from)
    }
}

word_enum! {
    ExportFormat {
        Jsonl = "jsonl",
        Markdown = "markdown",
    }
}

/// Writes every message, direct ones too, as they all were at one moment. Returns how many.
fn export(mailbox: &Mailbox, format: ExportFormat, out: impl Write) -> Result<usize> {
    let mut out = BufWriter::new(out);
    let mut progress = ProgressBar::new("Exporting");
    let mut write = |text: String| writeln!(out, "{text}").context("write the export");
    let count = mailbox.read_transaction(|| {
        if format == ExportFormat::Markdown {
            write(export_markdown::opening(mailbox)?)?;
        }
        let newest = mailbox.newest_message()?;
        let mut last = MessageId(0);
        let mut count = 0;
        while last < newest {
            for message in mailbox.messages_after(last)? {
                write(match format {
                    ExportFormat::Jsonl => terminal_safe(&serde_json::to_string(&message).unwrap_or_default()),
                    ExportFormat::Markdown => export_markdown::message(&message),
                })?;
                last = message.id;
                count += 1;
            }
            progress.show(last.0.unsigned_abs() as usize, newest.0.unsigned_abs() as usize);
        }
        Ok(count)
    })?;
    out.flush().context("write the export").map(|()| count)
}

/// `size` is the source's length in bytes, or 0 if that is not known.
fn import(mailbox: &Mailbox, mut source: impl BufRead, size: usize) -> Result<Reply> {
    let mut progress = ProgressBar::new("Importing");
    let mut bytes = Vec::new();
    let mut done = 0;
    let mut next_line = || {
        bytes.clear();
        done += source.by_ref().take(LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes).context("read the file")?;
        progress.show(done, size);
        if bytes.starts_with(b"SQLite format") {
            let hint =
                "To restore a backup, put it in an empty folder as mailbox.db, and name that folder with --mailbox.";
            return Err(Code::BadInput.error("this is a backup, not an export", hint));
        }
        if bytes.len() > LINE_BYTES {
            return Err(Code::TooLarge.error("it is over 16 MiB", "Each line is one message."));
        }
        if bytes.is_empty() {
            return Ok(None);
        }
        let line = match str::from_utf8(&bytes) {
            // Exports that were joined with cat may each begin with a byte order mark.
            Ok(line) if !line.contains('\0') => line.trim_start_matches('\u{feff}').trim(),
            _ => return Err(limits::binary("it")),
        };
        if line.is_empty() {
            return Ok(Some(None));
        }
        Ok(Some(Some(Archived::parse(line)?)))
    };
    let lines = (1..).map_while(|number: usize| {
        let named = |error: Error| {
            Error { hint: format!("Nothing was imported. {}", error.hint), ..error }.at(&format!("line {number}"))
        };
        next_line().map_err(named).transpose()
    });
    let (messages, members) = mailbox.as_system().import(lines.filter_map(Result::transpose))?;
    let news = format!(
        "Imported {} and {}. They count as read, and bind nobody.",
        counted(messages, "message"),
        counted(members, "member")
    );
    Ok(Reply::new(news).with("imported", messages).with("members", members))
}

/// The copy appears under its name only once it is whole.
fn backup(mailbox: &Mailbox, file: &Path, force: bool) -> Result<Reply> {
    check_target(mailbox, file, force)?;
    let mut progress = ProgressBar::new("Copying");
    files::replace_privately(file, |copy| {
        snapshots::back_up(mailbox, copy.path(), &mut |done, total| progress.show(done, total))
    })?;
    Ok(Reply::new(format!("Copied the mailbox to {}.", file.display()))
        .line("To restore it, put it in an empty folder as mailbox.db, and name that folder with --mailbox.")
        .with("file", file.to_string_lossy()))
}

/// Refuses to write over a file by mistake, and ever to write among the mailbox's own.
fn check_target(mailbox: &Mailbox, file: &Path, force: bool) -> Result<()> {
    let target = files::target(file);
    let is_database = target.file_name().is_some_and(|name| name.to_string_lossy().starts_with("mailbox.db"));
    let (fault, hint) = if is_database && target.parent() == Some(&resolved(mailbox.path())) {
        ("is part of the mailbox", "Name a file elsewhere.")
    } else if file.to_string_lossy().ends_with('/') || (target.exists() && !target.is_file()) {
        ("is not a plain file", "Name a file.")
    } else if target.exists() && !force {
        ("exists", "Name a new file, or add --force to replace it.")
    } else {
        return Ok(());
    };
    Err(Code::BadInput.error(format!("{} {fault}", file.display()), hint))
}

fn prune(mailbox: &Mailbox, before: Time, confirmed: bool) -> Result<Reply> {
    let mut progress = ProgressBar::new("Pruning");
    let (prunable, kept) = mailbox.prunable(before)?;
    let pruned = if confirmed { mailbox.as_system().prune(before, |done| progress.show(done, prunable))? } else { 0 };
    let is_store_busy = confirmed && !snapshots::prune(mailbox, before)?;
    let unread = mailbox.unread_before(before)?;
    let kept_for: Vec<_> = unread.iter().map(|(member, count)| json!({"name": member, "unread": count})).collect();
    let (verb, count) = if confirmed { ("Deleted", pruned) } else { ("Would delete", prunable) };
    Ok(Reply::new(format!(
        "{verb} {} from before {before}, keeping {kept} as unread or still needed.",
        counted(count, "message")
    ))
    .lines(kept_for_whom(mailbox, &unread)?)
    .with("keptFor", kept_for)
    .line(if is_store_busy { "Snapshots are in use, so none was removed. Run it again for those." } else { "" })
    .line(if confirmed || count == 0 {
        ""
    } else {
        "Add --yes to delete them. `telepathy backup FILE` makes a copy first."
    })
    .with("before", before)
    .with("prunable", prunable)
    .with("kept", kept)
    .with("pruned", pruned)
    .with("prunedSnapshots", confirmed && !is_store_busy))
}

fn kept_for_whom(mailbox: &Mailbox, unread: &[(Who, usize)]) -> Result<Vec<String>> {
    const NAMED: usize = 10;
    let mut lines = Vec::new();
    for (who, count) in unread.iter().take(NAMED) {
        if !who.id.is_agent() {
            lines.push(format!("- {count} unread by the person. Marking them as read in the console lets them go."));
            continue;
        }
        let member = mailbox.member(who.id)?;
        let name = shell_word(&who.name);
        let discard = format!("telepathy read --discard all --as {name}");
        let (state, command) = if member.left {
            // Reading as a member brings it back.
            ("left".to_owned(), format!("{discard} && telepathy leave --as {name}"))
        } else {
            (wording::state(member.state(), mailbox.now()), discard)
        };
        lines.push(format!(
            "- {count} unread by {who} ({state}). To let them go: `{command}`, or `:remove {who}` in the console."
        ));
    }
    if unread.len() > NAMED {
        lines.push(format!("- and those of {} more, which --json lists.", unread.len() - NAMED));
    }
    Ok(lines)
}

/// A file as UTF-8, and its size in bytes, or 0 if that is not known.
fn open_text(path: &Path) -> Result<(impl BufRead, usize)> {
    let unreadable = |cause: io::Error| {
        Code::BadInput
            .error(format!("could not read {}: {cause}", path.display()), "Name a file that `telepathy export` wrote.")
    };
    let (source, size): (Box<dyn Read>, u64) = if path == Path::new("-") {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        (Box::new(file), size)
    };
    let mut source = BufReader::new(decode_stream(source));
    // A folder opens, and fails only when it is read.
    source.fill_buf().map_err(unreadable)?;
    Ok((source, size as usize))
}
