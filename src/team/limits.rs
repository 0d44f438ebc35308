//! How much text each field takes, and the checks that refuse more.

use crate::team::error::{Code, Error, Result};

/// A message, plan or question.
pub const BODY_BYTES: usize = 1 << 20;
/// A field shown on one line: a title, status, blocker, decision or option.
pub const LINE_CHARS: usize = 1000;
/// Entries in one list: blockers, options, skills, paths.
pub const LIST_ENTRIES: usize = 100;
/// Files that one tool call edits. A host stops waiting for a hook that checks many more.
pub const EDITED_FILES: usize = 1000;
pub const ROLE_CHARS: usize = 32;
pub const KEY_CHARS: usize = 128;

pub fn body(what: &str, text: &str) -> Result<()> {
    if text.len() > BODY_BYTES {
        return Err(too_large(what));
    }
    if text.contains('\0') {
        return Err(binary(what));
    }
    if text.trim().is_empty() {
        return Err(Code::EmptyText.error(format!("{what} is empty"), "Write something and try again."));
    }
    Ok(())
}

pub fn line(what: &str, text: &str) -> Result<()> {
    chars(what, text, LINE_CHARS)
}

pub fn chars(what: &str, text: &str, max: usize) -> Result<()> {
    if text.chars().nth(max).is_some() {
        return Err(Code::TooLarge.error(format!("{what} is longer than {max} characters"), "Shorten it."));
    }
    body(what, text)
}

/// Like [`line`], for a field that may be absent, or empty in order to clear it.
pub fn optional_line(what: &str, text: Option<&str>) -> Result<()> {
    match text {
        None | Some("") => Ok(()),
        Some(text) => line(what, text),
    }
}

pub fn lines(what: &str, texts: &[String]) -> Result<()> {
    if texts.len() > LIST_ENTRIES {
        return Err(Code::TooLarge.error(format!("{what} is given more than {LIST_ENTRIES} times"), "Give fewer."));
    }
    texts.iter().try_for_each(|text| line(what, text))
}

/// Names the rule and never the value, so that the refusal does not spread it.
pub fn no_secret(what: &str, text: &str) -> Result<()> {
    let Some(rule) = crate::text::secret_in(text) else { return Ok(()) };
    let hint = "Nothing was stored. Say where the secret is kept instead, and do not paste it again.";
    Err(Code::SecretLike.error(format!("{what} seems to hold {rule}"), hint))
}

pub fn too_large(what: &str) -> Error {
    Code::TooLarge.error(format!("{what} is over 1 MiB"), "Put it in a file and send the file's path.")
}

pub fn binary(what: &str) -> Error {
    Code::BinaryData.error(
        format!("{what} is binary data, or text that is neither UTF-8 nor UTF-16 with a byte order mark"),
        "Convert it to UTF-8, or send the file's path.",
    )
}
