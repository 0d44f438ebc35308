//! tmux, through its command line.

use std::process::Command;
use std::time::Duration;

use super::program;
use crate::team::{Code, Result};

const PATIENCE: Duration = Duration::from_secs(5);

/// Runs `argv` in a new window of the tmux session that this process is in.
pub fn new_window(name: &str, argv: &[&str]) -> Result<()> {
    if std::env::var_os("TMUX").is_none() {
        let hint = "Open a terminal and run there: telepathy launch HOST NAME";
        return Err(Code::WrongState.error("this console is not inside tmux", hint));
    }
    // A window's name is a format, in which `#(…)` would run a command.
    let name = name.replace('#', "##");
    let arguments = ["new-window", "-d", "-n", &name, "--"].into_iter().chain(argv.iter().copied());
    program::output(Command::new("tmux").args(arguments.map(literal)), "", PATIENCE).map(drop)
}

/// tmux takes an argument that ends in `;` for the end of a command.
fn literal(argument: &str) -> String {
    argument.strip_suffix(';').map_or_else(|| argument.to_owned(), |rest| format!(r"{rest}\;"))
}
