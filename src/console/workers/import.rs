//! Finds the tasks that the person wants to import.

use std::path::PathBuf;

use crate::mailbox::Mailbox;
use crate::services::{files, locate, work};
use crate::team::error::{Code, Result};
use crate::team::work::checklist;
use crate::team::work::import::{ImportOrigin, ImportPreview};
use crate::text::normalize;

#[derive(Clone, Debug, PartialEq)]
pub enum ImportSource {
    /// As it was typed.
    File(String),
    Pasted(String),
    /// The open ones that have all of these labels.
    Issues(Vec<String>),
}

impl ImportSource {
    /// From the argument of `:import`.
    pub fn typed(argument: &str) -> Result<Self> {
        let (first, labels) = argument.split_once(char::is_whitespace).unwrap_or((argument, ""));
        if normalize(first) != "issues" {
            return Ok(Self::File(argument.to_owned()));
        }
        let unclosed = |_| Code::BadInput.error("a quote is not closed", "Write a label like \"won't fix\".");
        let labels = labels.replace('　', " ").replace(['“', '”'], "\"");
        shell_words::split(&labels).map(Self::Issues).map_err(unclosed)
    }

    pub fn preview(&self, mailbox: &Mailbox) -> Result<ImportPreview> {
        let entries = match self {
            Self::File(typed) => checklist::parse(&read(typed)?)?,
            Self::Pasted(text) => checklist::parse(text)?,
            Self::Issues(labels) => return work::preview_issues(mailbox, &locate::cwd(), labels),
        };
        mailbox.preview_import(ImportOrigin::Checklist, entries)
    }
}

/// No shell has seen the path, and a terminal quotes that of a file which is dropped on it.
fn read(typed: &str) -> Result<String> {
    let unquoted =
        ['\'', '"'].iter().find_map(|&quote| typed.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(typed);
    let in_home = unquoted.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    let path = in_home.unwrap_or_else(|| PathBuf::from(unquoted));
    // A pipe or a terminal would never end.
    if !path.is_file() {
        let hint = "Give its path from the folder that the console was started in.";
        return Err(Code::BadInput.error(format!("there is no file {unquoted}"), hint));
    }
    files::read_text(std::fs::File::open(&path), unquoted)
}
