//! The day's work on a page, as text or as Markdown.

use clap::{Args, ValueEnum};

use super::operation::{Access, Command, Context, Operation};
use crate::agent::reply::Reply;
use crate::agent::waiting::Output;
use crate::services::{usage, when, work};
use crate::team::error::Result;
use crate::team::work::report::{COLUMNS, PERIOD, Report, Section, aligned};
use crate::text::{escape_markdown, one_line, truncate, width};

const LABEL_CELLS: usize = 36;
const STATUS_CELLS: usize = 100;

pub const COMMANDS: &[Command] =
    &[Command::new::<Arguments>("report", "Print what landed, what waits and why, and what each task took")];

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy report --since 12h --format markdown")]
struct Arguments {
    /// Such as 12h, 7d or 2026-12-25 [default: 24h]
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Plain text, or tables to paste
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Markdown,
}

impl Operation for Arguments {
    const ACCESS: Access = Access::RESTRICTED.read_only();

    fn run(self, context: &Context) -> Result<Output> {
        let call = context.call()?;
        call.reader()?;
        let now = call.mailbox.now();
        let since = self.since.map_or(Ok(now - PERIOD), |since| when::parse(&since, now))?;
        // With no console open, nothing else brings these up to date.
        let _ = usage::follow_all(call.mailbox);
        work::detect_merges(call.mailbox)?;

        let report = call.mailbox.work_report(since)?;
        let (mark, section): (_, fn(&Section<'_>) -> String) = match self.format {
            Format::Text => ("", plain),
            Format::Markdown => ("# ", table),
        };
        let page = format!("{mark}Work since {since}\n\n{}", body(&report, section));
        Ok(Reply::new(page).with("total", report.total()).with_all(report).document().into())
    }
}

fn body(report: &Report, words: fn(&Section<'_>) -> String) -> String {
    let mut parts = Vec::new();
    for section in report.sections() {
        let more = if section.more > 0 { format!("\n\n… and {} more.", section.more) } else { String::new() };
        parts.push(words(&section) + &more);
    }
    parts.push(if parts.is_empty() {
        "Nothing was done, and nothing waits.".into()
    } else {
        report.total().to_string()
    });
    parts.join("\n\n")
}

fn plain(section: &Section<'_>) -> String {
    let padded = |text: &str| {
        let text = truncate(text, LABEL_CELLS);
        format!("{text}{}", " ".repeat(LABEL_CELLS.saturating_sub(width(&text))))
    };
    let mut rows = vec![format!("{} {}", padded(&section.heading), aligned(COLUMNS))];
    for line in section.lines {
        let (label, status) = (one_line(&line.label()), one_line(&line.status));
        rows.push(format!("{} {}  {}", padded(&label), aligned(line.figures()), truncate(&status, STATUS_CELLS)));
    }
    rows.join("\n")
}

fn table(section: &Section<'_>) -> String {
    let cell = |text: &str| escape_markdown(text).replace('|', r"\|");
    let mut rows = vec![format!(
        "## {}\n\n| work | status | {} |\n|---|---|--:|--:|--:|--:|",
        section.heading,
        COLUMNS.join(" | ")
    )];
    for line in section.lines {
        rows.push(format!("| {} | {} | {} |", cell(&line.label()), cell(&line.status), line.figures().join(" | ")));
    }
    rows.join("\n")
}
