//! Writing to standard output, where a failure matters: unwritten mail has to stay unread.

use std::io::{self, Write};

use super::reply::terminal_safe;
use crate::team::error::{Context, Result};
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
