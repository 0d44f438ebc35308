//! Getting the person's attention: the bell, a desktop notification, or a command of theirs.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use super::config::Alerts;
use crate::services::locate::env;
use crate::text::{one_line, truncate};

const TITLE: &str = "telepathy";

pub fn raise(alerts: &Alerts, text: &str) -> io::Result<()> {
    let text = truncate(&one_line(text), 160).into_owned();
    if let [program, arguments @ ..] = alerts.command.as_slice() {
        let mut command = Command::new(program);
        command.args(arguments).args([TITLE, &text]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        return std::thread::Builder::new().spawn(move || child.wait()).map(drop);
    }
    let bell = if alerts.bell { "\x07" } else { "" };
    let desktop = if alerts.desktop { through_tmux(notification(&text)) } else { String::new() };
    let mut out = io::stdout().lock();
    write!(out, "{bell}{desktop}").and_then(|()| out.flush())
}

/// Terminals differ in which sequence they know, and one that knows two would show both.
fn notification(text: &str) -> String {
    let term = env("TERM").unwrap_or_default();
    if env("KITTY_WINDOW_ID").is_some() {
        format!("\x1b]99;;{TITLE}: {text}\x1b\\")
    } else if env("VTE_VERSION").is_some() || term.starts_with("foot") || term.starts_with("rxvt") {
        format!("\x1b]777;notify;{TITLE};{text}\x1b\\")
    } else {
        format!("\x1b]9;{TITLE}: {text}\x1b\\")
    }
}

fn through_tmux(sequence: String) -> String {
    if env("TMUX").is_some() { format!("\x1bPtmux;{}\x1b\\", sequence.replace('\x1b', "\x1b\x1b")) } else { sequence }
}
