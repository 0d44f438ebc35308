//! The person's own text editor.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use super::env;
use crate::team::error::{Code, Context, Result};
use crate::team::limits;
use crate::text::decode;

/// A shell's code for a program that Ctrl+C ended.
const INTERRUPTED: i32 = 130;

pub fn edit(text: &str) -> Result<String> {
    let file =
        tempfile::Builder::new().prefix("telepathy-").suffix(".md").tempfile().context("make a temporary file")?;
    fs::write(file.path(), text).context("write a temporary file")?;
    run(&chosen(), &[file.path().into()], Path::new("."), "The draft is unchanged.")?;
    decode(&fs::read(file.path()).context("read the edited text")?).ok_or_else(|| limits::binary("the edited text"))
}

/// Opens a file in `folder`. `line` counts from 1.
pub fn view(folder: &Path, path: &str, line: usize) -> Result<()> {
    let editor = chosen();
    run(&editor, &at_line(&editor, &folder.join(path), line), folder, "The review is unchanged.")
}

fn chosen() -> String {
    env("VISUAL").or_else(|| env("EDITOR")).unwrap_or_else(|| "vi".to_owned())
}

/// Most editors take vi's `+LINE`.
fn at_line(editor: &str, file: &Path, line: usize) -> Vec<OsString> {
    let programs = editor.split_whitespace().filter_map(|word| word.trim_matches(['"', '\'']).rsplit('/').next());
    let is_among = |names: &[&str]| programs.clone().any(|program| names.contains(&program));
    let mut position = OsString::from(file);
    position.push(format!(":{line}"));
    if is_among(&["code", "code-insiders", "codium", "cursor", "windsurf"]) {
        vec!["--goto".into(), position]
    } else if is_among(&["subl", "zed"]) {
        vec![position]
    } else if is_among(&["idea", "goland", "pycharm", "rustrover", "webstorm", "kate", "mate"]) {
        vec!["--line".into(), line.to_string().into(), file.into()]
    } else {
        vec![format!("+{line}").into(), file.into()]
    }
}

/// `outcome` is what to tell the person if it fails.
fn run(editor: &str, arguments: &[OsString], folder: &Path, outcome: &str) -> Result<()> {
    // `editor` may hold arguments, so the shell splits it. Ours are never read as code.
    // The trap keeps the shell there for an editor that takes Ctrl+C for itself.
    let script = r#"trap : INT; editor=$1; shift; eval "$editor" '"$@"'"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, "sh", editor]).args(arguments).current_dir(folder);
    let status = shell.status().context("start the editor")?;
    match status.code() {
        Some(0) => Ok(()),
        Some(INTERRUPTED) => Err(Code::WrongState.error("the editor was interrupted", outcome)),
        _ => Err(Code::System.error(format!("the editor failed ({status})"), format!("{outcome} Check $EDITOR."))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_editor_is_told_the_line_in_its_own_way() {
        for (editor, arguments) in [
            ("nvim -R", "+7 /a.rs"),
            ("'/Visual Studio/bin/code' --wait", "--goto /a.rs:7"),
            ("zed -w", "/a.rs:7"),
            ("idea", "--line 7 /a.rs"),
        ] {
            assert_eq!(at_line(editor, Path::new("/a.rs"), 7).join(" ".as_ref()), arguments);
        }
    }
}
