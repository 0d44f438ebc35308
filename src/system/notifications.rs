//! Desktop notifications through the terminal. There are three escape sequences, and some terminals know none.

use std::process::Command;
use std::time::Duration;

use super::program;
use crate::team::word_enum;

word_enum! {
    Sequence {
        Osc9 = "osc9",
        Osc99 = "osc99",
        Osc777 = "osc777",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    Known(Sequence),
    /// Worth sending, since a terminal ignores one that it does not know.
    Unsure(Sequence),
    BellOnly,
}

/// A terminal's name, a word by which it announces itself, a variable that only it sets, and what it knows.
const TERMINALS: &[(&str, &str, &str, Support)] = &[
    ("VS Code", "vscode", "VSCODE_INJECTION", Support::Known(Sequence::Osc99)),
    ("kitty", "kitty", "KITTY_WINDOW_ID", Support::Known(Sequence::Osc99)),
    ("iTerm2", "iterm", "ITERM_SESSION_ID", Support::Known(Sequence::Osc9)),
    ("Ghostty", "ghostty", "GHOSTTY_RESOURCES_DIR", Support::Known(Sequence::Osc9)),
    ("WezTerm", "wezterm", "WEZTERM_PANE", Support::Known(Sequence::Osc9)),
    ("foot", "foot", "", Support::Known(Sequence::Osc777)),
    ("Alacritty", "alacritty", "ALACRITTY_WINDOW_ID", Support::BellOnly),
    ("Apple's Terminal", "apple_terminal", "", Support::BellOnly),
    ("Windows Terminal", "windows terminal", "WT_SESSION", Support::BellOnly),
    // These need an extension, a patched build or a recent version.
    ("rxvt", "rxvt", "", Support::Unsure(Sequence::Osc777)),
    ("Konsole", "konsole", "KONSOLE_VERSION", Support::Unsure(Sequence::Osc777)),
    ("a terminal built on VTE", "vte", "VTE_VERSION", Support::Unsure(Sequence::Osc777)),
    ("xterm", "xterm(", "XTERM_VERSION", Support::BellOnly),
    ("the Linux console", "linux", "", Support::BellOnly),
];

const TMUX_TIMEOUT: Duration = Duration::from_millis(300);

pub struct Terminal {
    pub name: &'static str,
    pub support: Support,
    in_tmux: bool,
    pub is_blocked_by_tmux: bool,
}

impl Terminal {
    pub fn of_this_process() -> Self {
        let variable = |name: &str| std::env::var(name).unwrap_or_default();
        let in_tmux = !variable("TMUX").is_empty();
        // tmux's own environment is that of the terminal which started it, and the person may be at another now.
        let format = "#{allow-passthrough}|#{client_termtype} #{client_termname}";
        let ask_tmux = || program::output(Command::new("tmux").args(["display", "-p", format]), "", TMUX_TIMEOUT);
        let from_tmux = if in_tmux { ask_tmux().unwrap_or_default() } else { String::new() };
        let (passthrough, client) = from_tmux.split_once('|').unwrap_or_default();

        let announced = [client.to_owned(), variable("TERM_PROGRAM"), variable("TERM"), variable("LC_TERMINAL")];
        let by_word = announced
            .map(|text| text.to_lowercase())
            .into_iter()
            .find_map(|text| TERMINALS.iter().find(|(_, word, ..)| text.contains(word)));
        let by_variable = || TERMINALS.iter().find(|(_, _, name, _)| !name.is_empty() && !variable(name).is_empty());
        let (name, support) = match by_word.or_else(by_variable) {
            Some(&(name, _, _, support)) => (name, support),
            None => ("this terminal", Support::Unsure(Sequence::Osc9)),
        };
        Self { name, support, in_tmux, is_blocked_by_tmux: passthrough == "off" }
    }

    /// What to write for a notification. `text` has to be free of control codes.
    pub fn notification(&self, chosen: Option<Sequence>, title: &str, text: &str) -> String {
        let sequence = match (chosen, self.support) {
            (Some(sequence), _) | (None, Support::Known(sequence) | Support::Unsure(sequence)) => sequence,
            (None, Support::BellOnly) => return String::new(),
        };
        let written = match sequence {
            Sequence::Osc9 => format!("\x1b]9;{title}: {text}\x1b\\"),
            Sequence::Osc99 => format!("\x1b]99;;{title}: {text}\x1b\\"),
            // A semicolon would end the text.
            Sequence::Osc777 => format!("\x1b]777;notify;{title};{}\x1b\\", text.replace(';', ",")),
        };
        if self.in_tmux { format!("\x1bPtmux;{}\x1b\\", written.replace('\x1b', "\x1b\x1b")) } else { written }
    }
}
