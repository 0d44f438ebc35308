//! Writes a confirmed decision to its destination. The destination itself shows whether it has
//! been written, so a repeat adds nothing.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use super::{checkout, files};
use crate::system::gh;
use crate::team::error::{Context, Result};
use crate::team::memory::item::Item;
use crate::team::memory::reference::Reference;

pub fn publish(decision: &Item) -> Result<()> {
    let record = decision.record();
    let marker = record.split_whitespace().nth_back(1).unwrap_or_default();
    match &decision.content.promote_to {
        Some(Reference::Path(path, _)) => append(&checkout::file(&decision.checkout, path)?, &record, marker),
        Some(Reference::Ticket(ticket)) => {
            let folder = checkout::folder(&decision.checkout);
            if gh::has_comment_with(folder, ticket, marker)? { Ok(()) } else { gh::comment(folder, ticket, &record) }
        }
        _ => Ok(()),
    }
}

fn append(path: &Path, record: &str, marker: &str) -> Result<()> {
    let document = match fs::read_to_string(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => String::new(),
        read => read.context(format_args!("read {}", path.display()))?,
    };
    if document.contains(marker) {
        return Ok(());
    }
    let gap = match document.as_bytes() {
        [] => "",
        [.., b'\n'] => "\n",
        _ => "\n\n",
    };
    let addition = format!("{gap}{record}").replace('\n', if document.contains("\r\n") { "\r\n" } else { "\n" });
    files::replace(path, |file| write!(file, "{document}{addition}"))
}
