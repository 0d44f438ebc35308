//! Writing to standard output, where a failure matters: unwritten mail has to stay unread.

use std::io::{self, Write};

use super::reply::terminal_safe;
use crate::team::error::{Context, Result};
use crate::team::mail::message::UnreadCount;
use crate::text::defuse;

pub fn print_line(text: &str) -> Result<()> {
    if text.is_empty() {
        return Ok(());
    }
    let mut out = io::stdout().lock();
    out.write_all(format!("{text}\n").as_bytes()).and_then(|()| out.flush()).context("write the output")
}

/// Unlike `eprintln!`, survives a closed standard error.
pub fn warn(text: &str) {
    let _ = writeln!(io::stderr(), "{}", defuse(text));
}

pub fn print_json(json: &str) -> Result<()> {
    print_line(&terminal_safe(json))
}

/// Prints a reply that is a list, an item at a time.
pub fn print_json_list(
    field: &str,
    unread: Option<UnreadCount>,
    items: impl Iterator<Item = Result<impl serde::Serialize>>,
) -> Result<()> {
    let unread = unread.map(|unread| format!("\n  \"unread\": {},", unread.messages)).unwrap_or_default();
    print_line(&format!("{{\n  \"ok\": true,{unread}\n  \"{field}\": ["))?;
    let mut items = items.peekable();
    while let Some(item) = items.next() {
        let json = serde_json::to_string_pretty(&item?).unwrap_or_default().replace('\n', "\n    ");
        print_json(&format!("    {json}{}", if items.peek().is_some() { "," } else { "" }))?;
    }
    print_line("  ]\n}")
}
