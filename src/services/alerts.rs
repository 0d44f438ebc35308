//! How the person wants to be alerted: the `[alerts]` table of their config.

use std::time::Duration;

use serde::Deserialize;

use super::locate::config_folder;
use crate::system::notifications::Sequence;
use crate::text::decode;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Alerts {
    pub bell: bool,
    pub desktop: bool,
    /// In place of the one that the terminal is known for.
    pub sequence: Option<Sequence>,
    /// Gets a title and a text as its last arguments. With no delay, it runs instead of the other two.
    pub command: Vec<String>,
    delay_minutes: u16,
}

impl Default for Alerts {
    fn default() -> Self {
        Self { bell: true, desktop: true, sequence: None, command: Vec::new(), delay_minutes: 0 }
    }
}

impl Alerts {
    /// For a program that reads nothing else of the config. The console is the one to report its mistakes.
    pub fn configured() -> Self {
        let read = || {
            let text = decode(&std::fs::read(config_folder().join("config.toml")).ok()?)?;
            toml::from_str::<toml::Table>(&text).ok()?.remove("alerts")?.try_into().ok()
        };
        read().unwrap_or_default()
    }

    /// How long a request waits before the command runs, if it does not run at once.
    pub fn delay(&self) -> Option<Duration> {
        (self.delay_minutes > 0 && !self.command.is_empty()).then(|| Duration::from_mins(self.delay_minutes.into()))
    }

    pub fn uses_terminal(&self) -> bool {
        self.command.is_empty() || self.delay().is_some()
    }
}
