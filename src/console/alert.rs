//! Getting the person's attention: the bell, a desktop notification, or a command of theirs.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use crate::services::alerts::Alerts;
use crate::system::notifications::Terminal;
use crate::text::{Masked, one_line, truncate};

const TITLE: &str = "telepathy";

pub fn raise(alerts: &Alerts, text: &str) -> io::Result<()> {
    if !alerts.uses_terminal() {
        return run_command(alerts, text);
    }
    let mut written = String::from(if alerts.bell { "\x07" } else { "" });
    if alerts.desktop {
        written += &Terminal::of_this_process().notification(alerts.sequence, TITLE, &shortened(text));
    }
    let mut out = io::stdout().lock();
    out.write_all(written.as_bytes()).and_then(|()| out.flush())
}

pub fn run_command(alerts: &Alerts, text: &str) -> io::Result<()> {
    let [program, arguments @ ..] = alerts.command.as_slice() else { return Ok(()) };
    let mut command = Command::new(program);
    command.args(arguments).args([TITLE, &shortened(text)]);
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    std::thread::Builder::new().spawn(move || child.wait()).map(drop)
}

/// Masked even if it is mail, since a notification centre or the command may keep it or send it on.
fn shortened(text: &str) -> String {
    truncate(&one_line(&Masked::head(text, 1000)), 160).into_owned()
}
