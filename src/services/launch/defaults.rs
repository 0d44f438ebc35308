//! The arguments that every launch of a host gets: the `[hosts]` table of the person's config.
//!
//! They are read as the host starts, so they are never stored, and a relaunch gets today's.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use serde::Deserialize;

use crate::services::locate::config_folder;
use crate::team::error::{Code, Error, Result};
use crate::team::members::session::HostName;
use crate::text::decode;

pub type Hosts = BTreeMap<HostName, HostDefaults>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HostDefaults {
    arguments: Vec<String>,
}

/// The rest of the config is the console's to judge.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    hosts: Hosts,
}

/// A config that cannot be read is an error, since the arguments may be what keeps the host in its sandbox.
pub fn of(host: HostName) -> Result<Vec<String>> {
    let path = config_folder().join("config.toml");
    let refuse = |cause: String| Code::BadInput.error(format!("{} {cause}", path.display()), "Correct it first.");
    let text = match std::fs::read(&path) {
        Ok(bytes) => decode(&bytes).ok_or_else(|| refuse("is not text".to_owned()))?,
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        Err(cause) => return Err(Error::io(format_args!("read {}", path.display()), &cause)),
    };
    let mut config: Config = toml::from_str(&text).map_err(|cause| {
        let line = text.bytes().take(cause.span().unwrap_or_default().start).filter(|byte| *byte == b'\n').count() + 1;
        refuse(format!("line {line}: {}", cause.message()))
    })?;
    Ok(config.hosts.remove(&host).unwrap_or_default().arguments)
}

/// The launch's own arguments, and then the defaults that they do not replace. Some hosts refuse an option twice.
pub(super) fn merged(given: &[String], defaults: &[String]) -> Vec<String> {
    let is_replaced = |default: &[String]| options(given).any(|option| setting(option) == setting(default));
    let kept = options(defaults).filter(|default| !is_replaced(default));
    given.iter().chain(kept.flatten()).cloned().collect()
}

/// Each flag with its values.
pub(super) fn options(arguments: &[String]) -> impl Iterator<Item = &[String]> {
    arguments.chunk_by(|_, next| !next.starts_with('-'))
}

pub(super) fn flag(option: &[String]) -> Option<&str> {
    setting(option).0
}

/// What an option sets: its flag, and for one like `-c model=big` also its key.
fn setting(option: &[String]) -> (Option<&str>, Option<&str>) {
    let mut words = option.iter().flat_map(|word| word.split_inclusive('='));
    (words.next().map(|flag| flag.trim_end_matches('=')), words.next().filter(|key| key.ends_with('=')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_given_option_replaces_its_default() {
        let words = |line: &str| line.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        for (given, defaults, expected) in [
            ("", "--model big -v", "--model big -v"),
            ("-v", "--model big", "-v --model big"),
            ("--model small", "--model big -v", "--model small -v"),
            ("--model=small", "--model big", "--model=small"),
            ("-c a=1", "-c a=2 -c b=3", "-c a=1 -c b=3"),
            ("--config=a=1", "--config a=2 --config b=3", "--config=a=1 --config b=3"),
        ] {
            assert_eq!(merged(&words(given), &words(defaults)).join(" "), expected);
        }
    }
}
