//! Commands that look after the data, and shell completions.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;

use super::progress::Meter;
use super::{Cli, Run, print_line};
use crate::agent::commands::maintenance::{self, ExportFormat};
use crate::agent::reply::Reply;
use crate::mailbox::Mailbox;
use crate::services::{files, when};
use crate::team::error::{Code, Context, Result};
use crate::team::limits;
use crate::text::{counted, decode};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Write all messages as JSON Lines, or a Markdown report with the plans, answers and decisions
    #[command(
        after_help = "Example:\n  telepathy export > team.jsonl\n  telepathy export --format markdown --output report.md"
    )]
    Export {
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
    },
    /// Load exported JSON Lines into an empty mailbox, all or nothing
    #[command(after_help = "Example:\n  telepathy import team.jsonl --team archive")]
    Import {
        /// The file, or - for standard input
        file: PathBuf,
    },
    /// Copy the whole mailbox to one file, while the team runs
    #[command(after_help = "Example:\n  telepathy backup ~/backups/shop.db")]
    Backup {
        /// The file to make
        file: PathBuf,
        /// Replace the file if it exists
        #[arg(long)]
        force: bool,
    },
    /// Delete old messages; unread mail, open requests, plans, decisions and memory stay
    #[command(after_help = "Example:\n  telepathy prune --before 90d\n  telepathy prune --before 2026-10-01 --yes")]
    Prune {
        /// Such as 90d, 2026-10-01 or an ISO 8601 time
        #[arg(long, value_name = "DATE")]
        before: String,
        /// Delete them; without this it only previews
        #[arg(long)]
        yes: bool,
    },
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  telepathy completions bash > ~/.local/share/bash-completion/completions/telepathy"
    )]
    Completions {
        /// The shell
        shell: Shell,
    },
}

impl Command {
    pub fn run(self, run: &Run) -> Result<ExitCode> {
        let reply = match self {
            Self::Export { format, markdown, output, force } => {
                let (mailbox, format) = (run.call()?.mailbox, if markdown { ExportFormat::Markdown } else { format });
                let Some(file) = output else {
                    return export(mailbox, format, io::stdout().lock()).map(|_| ExitCode::SUCCESS);
                };
                maintenance::check_target(mailbox, &file, force)?;
                let mut count = 0;
                files::replace(&file, |out| {
                    export(mailbox, format, out).map(|all| count = all).map_err(io::Error::other)
                })?;
                Reply::new(format!("Exported {} to {}.", counted(count, "message"), file.display()))
                    .with("exported", count)
            }
            Self::Import { file } => {
                let ((source, size), mut meter) = (open_text(&file)?, Meter::new("Importing"));
                maintenance::import(run.call_creating()?.mailbox, source, size, &mut |done, total| {
                    meter.show(done, total)
                })?
            }
            Self::Backup { file, force } => {
                let mut meter = Meter::new("Copying");
                maintenance::backup(run.call()?.mailbox, &file, force, &mut |done, total| meter.show(done, total))?
            }
            Self::Prune { before, yes } => {
                let (mailbox, mut meter) = (run.call()?.mailbox, Meter::new("Pruning"));
                maintenance::prune(mailbox, when::parse(&before, mailbox.now())?, yes, &mut |done, total| {
                    meter.show(done, total)
                })?
            }
            Self::Completions { shell } => {
                // Into memory first, since the generator panics on a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut <Cli>::command(), "telepathy", &mut script);
                return print_line(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS);
            }
        };
        run.finish(reply)
    }
}

fn export(mailbox: &Mailbox, format: ExportFormat, out: impl Write) -> Result<usize> {
    let (mut out, mut meter) = (BufWriter::new(out), Meter::new("Exporting"));
    let count = maintenance::export(mailbox, format, &mut out, &mut |done, total| meter.show(done, total))?;
    out.flush().context("write the export").map(|()| count)
}

/// A file as UTF-8, and its size if that is known. UTF-16, which is rare, is converted in memory.
fn open_text(file: &Path) -> Result<(Box<dyn BufRead>, usize)> {
    let unreadable = |cause: io::Error| {
        Code::BadInput
            .error(format!("could not read {}: {cause}", file.display()), "Name a file that `telepathy export` wrote.")
    };
    let (source, size): (Box<dyn Read>, u64) = if file == Path::new("-") {
        (Box::new(io::stdin()), 0)
    } else {
        File::open(file)
            .and_then(|file| file.metadata().map(|facts| (Box::new(file) as _, facts.len())))
            .map_err(unreadable)?
    };
    let mut source = BufReader::new(source);
    if !matches!(
        source.fill_buf().map_err(unreadable)?,
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [b'{', 0, ..] | [0, b'{', ..]
    ) {
        return Ok((Box::new(source), size as usize));
    }
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes).map_err(unreadable)?;
    let text = decode(&bytes).ok_or_else(|| limits::binary(&file.display().to_string()))?;
    let size = text.len();
    Ok((Box::new(Cursor::new(text)), size))
}
