//! When each host's hooks last fired, and their last error. Hooks are silent, so `doctor` asks here.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::services::locate::state_file;
use crate::system::private;
use crate::team::members::session::HostName;
use crate::text::Masked;

/// For an error from before the host was known.
pub const UNKNOWN_HOST: &str = "hook";
const ERROR_BYTES: usize = 4000;

pub fn fired(host: HostName) {
    let Some(path) = file(host.word(), "fired") else { return };
    let touch = || private::file().append(true).open(&path)?.set_modified(SystemTime::now());
    let _ = touch().or_else(|_| private::write_with_folders(&path, ""));
}

pub fn failed(host: &str, error: &str) {
    let Some(path) = file(host, "error") else { return };
    let _ = private::write_with_folders(&path, &*Masked::head(error, ERROR_BYTES));
}

/// How long ago.
pub fn last_fired(host: HostName) -> Option<Duration> {
    age(&file(host.word(), "fired")?)
}

pub fn last_error(host: &str) -> Option<(String, Duration)> {
    let path = file(host, "error")?;
    Some((fs::read_to_string(&path).ok()?, age(&path)?))
}

fn age(path: &Path) -> Option<Duration> {
    Some(fs::metadata(path).ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

fn file(host: &str, kind: &str) -> Option<PathBuf> {
    state_file(&format!("{host}.{kind}"))
}
