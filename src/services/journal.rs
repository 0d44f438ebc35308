//! When each host's hooks last fired, and their last error. Hooks are silent, so `doctor` asks here.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::mailbox::{FailureNote, Mailbox};
use crate::services::locate::state_file;
use crate::team::enforcement::Lapse;
use crate::team::error::Result;
use crate::team::session::HostName;

/// For an error from before the host was known.
pub const UNKNOWN_HOST: &str = "hook";

pub fn fired(host: HostName) {
    let Some(path) = file(host.word(), "fired") else { return };
    let touch = || fs::File::options().append(true).create(true).open(&path)?.set_modified(SystemTime::now());
    let _ = touch().or_else(|_| path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| touch()));
}

pub fn failed(host: &str, error: &str) {
    let Some(path) = file(host, "error") else { return };
    let _ = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, error));
}

/// How long ago.
pub fn last_fired(host: HostName) -> Option<Duration> {
    age(&file(host.word(), "fired")?)
}

pub fn last_error(host: &str) -> Option<(String, Duration)> {
    let path = file(host, "error")?;
    Some((fs::read_to_string(&path).ok()?, age(&path)?))
}

/// The hooks of the first release leave no note in a mailbox that is too new for them, only an error here.
pub fn note_outdated_hooks(mailbox: &Mailbox) -> Result<()> {
    let complaint = format!("the mailbox at {} is from a newer telepathy", mailbox.path().display());
    for &host in HostName::ALL {
        let Some((_, age)) = last_error(host.word()).filter(|(error, _)| error.contains(&complaint)) else { continue };
        for session in mailbox.open_sessions()? {
            if session.host == Some(host)
                && let (Some(member), Some(host_id)) = (session.member, &session.host_id)
                && mailbox.member(member)?.presence.last_seen <= mailbox.now() - age
            {
                FailureNote::for_session(mailbox.path(), host_id).write(&Lapse::outdated(host));
            }
        }
    }
    Ok(())
}

fn age(path: &Path) -> Option<Duration> {
    Some(fs::metadata(path).ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

fn file(host: &str, kind: &str) -> Option<PathBuf> {
    state_file(&format!("{host}.{kind}"))
}
