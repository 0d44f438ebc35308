//! Pointers to a source of truth: an item's evidence, and where a decision is to be written.

use std::fmt;
use std::str::FromStr;

use crate::team::error::{Code, Error, Result};
use crate::team::limits;
use crate::text::truncate;

const MAX_CHARS: usize = 300;
const INSTRUCTION_FILES: &[&str] = &["agents", "claude", "gemini", "skill", "copilot-instructions"];

#[derive(Clone, Debug, PartialEq)]
pub enum Reference {
    /// From the work tree's root, and perhaps a line in it.
    Path(String, Option<u32>),
    Commit(String),
    Ticket(Ticket),
    Url(String),
}

word_enum! {
    TicketKind {
        Issue = "issue",
        Pr = "pr",
    }
}

/// An issue or a pull request.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ticket {
    pub kind: TicketKind,
    /// `[host/]owner/name`, unless it is the work tree's own.
    pub repository: Option<String>,
    pub number: u32,
}

impl Ticket {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (kind, rest) = text.split_once(':')?;
        let (repository, number) = rest.split_once('#')?;
        let is_plain = |part: &str| {
            part.starts_with(|c: char| c != '-') && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let well_formed = matches!(repository.split('/').count(), 2 | 3) && repository.split('/').all(is_plain);
        if !repository.is_empty() && !well_formed {
            return None;
        }
        Some(Self {
            kind: kind.parse().ok()?,
            repository: well_formed.then(|| repository.into()),
            number: positive(number)?,
        })
    }
}

pub(super) fn positive(digits: &str) -> Option<u32> {
    digits.parse().ok().filter(|number| *number > 0 && !digits.starts_with('+'))
}

impl Reference {
    pub fn path(&self) -> Option<&str> {
        if let Self::Path(path, _) = self { Some(path) } else { None }
    }

    /// Refuses instruction files, where confirming a decision would make one agent's words bind all the others.
    pub fn check_as_destination(&self) -> Result<()> {
        let fault = match self {
            Self::Ticket(_) => return Ok(()),
            Self::Path(path, None) if path.ends_with(".md") => {
                let path = path.to_lowercase();
                let name = path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default();
                if !INSTRUCTION_FILES.contains(&name) && !path.split('/').any(|part| part.starts_with('.')) {
                    return Ok(());
                }
                "is an agent instruction file, or in a dot folder"
            }
            _ => "is no place for a decision",
        };
        Err(Code::BadInput
            .error(format!("{self} {fault}"), "Use issue:#N, pr:#N or a document such as path:docs/decisions.md."))
    }
}

fn path(text: &str) -> Result<Reference> {
    let numbered = text.rsplit_once(':').and_then(|(path, line)| Some((path, Some(positive(line)?))));
    let (path, line) = numbered.unwrap_or((text, None));
    let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let is_sensitive = |part: &&str| {
        let part = part.to_lowercase();
        let is_key = [".pem", ".key", ".p12", ".pfx"].iter().any(|ending| part.ends_with(ending));
        is_key
            || [".env", "id_rsa", "id_ed25519"].iter().any(|start| part.starts_with(start))
            || matches!(&*part, ".git" | ".ssh" | ".netrc")
    };
    let fault = if path.starts_with('/') || parts.is_empty() || parts.contains(&"..") {
        "is not a path inside the work tree"
    } else if parts.iter().any(is_sensitive) {
        "may hold secrets"
    } else {
        return Ok(Reference::Path(parts.join("/"), line));
    };
    Err(Code::BadInput
        .error(format!("path:{path} {fault}"), "Name a source file or a document, from the work tree's root."))
}

impl FromStr for Reference {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        limits::chars("a reference", text, MAX_CHARS)?;
        limits::no_secret("a reference", text)?;
        let is_hash = |hex: &str| (4..=64).contains(&hex.len()) && hex.chars().all(|c| c.is_ascii_hexdigit());
        let is_url =
            |url: &str| url.strip_prefix("https://").is_some_and(|rest| !rest.is_empty() && !rest.contains(' '));
        let parts = if text.contains(char::is_control) { None } else { text.split_once(':') };
        match parts {
            Some(("path", rest)) => path(rest),
            Some(("commit", hex)) if is_hash(hex) => Ok(Self::Commit(hex.into())),
            Some(("url", url)) if is_url(url) => Ok(Self::Url(url.into())),
            _ => Ticket::parse(text).map(Self::Ticket).ok_or_else(|| {
                let hint = "Use path:REL[:LINE], commit:HEX, issue:#N, pr:#N or url:https://….";
                Code::BadInput.error(format!("\"{}\" is not a reference", truncate(text, 60)), hint)
            }),
        }
    }
}

impl fmt::Display for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}#{}", self.kind, self.repository.as_deref().unwrap_or_default(), self.number)
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path, None) => write!(f, "path:{path}"),
            Self::Path(path, Some(line)) => write!(f, "path:{path}:{line}"),
            Self::Commit(hex) => write!(f, "commit:{hex}"),
            Self::Ticket(ticket) => ticket.fmt(f),
            Self::Url(url) => write!(f, "url:{url}"),
        }
    }
}

json_as_text!(Reference);
