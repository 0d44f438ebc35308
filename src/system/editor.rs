//! The person's own text editor.

use std::fs;
use std::process::Command;

use crate::team::error::{Code, Context, Result};
use crate::team::limits;
use crate::text::decode;

/// A shell's code for a program that Ctrl+C ended.
const INTERRUPTED: i32 = 130;

pub fn edit(text: &str) -> Result<String> {
    let file =
        tempfile::Builder::new().prefix("telepathy-").suffix(".md").tempfile().context("make a temporary file")?;
    fs::write(file.path(), text).context("write a temporary file")?;
    // The variable may hold arguments, so the shell splits it. The text is only ever in the file.
    // The trap keeps the shell there for an editor that takes Ctrl+C for itself.
    let script = r#"trap : INT; eval "${VISUAL:-${EDITOR:-vi}}" '"$1"'"#;
    let status = Command::new("sh").args(["-c", script, "sh"]).arg(file.path()).status().context("start the editor")?;
    if status.code() == Some(INTERRUPTED) {
        return Err(Code::WrongState.error("the editor was interrupted", "The draft is unchanged."));
    }
    if !status.success() {
        return Err(
            Code::System.error(format!("the editor failed ({status})"), "The draft is unchanged. Check $EDITOR.")
        );
    }
    decode(&fs::read(file.path()).context("read the edited text")?).ok_or_else(|| limits::binary("the edited text"))
}
