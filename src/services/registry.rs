//! What the user's state folder knows beyond any one mailbox: where each team is now, and which team
//! each member's session is in. With these, neither a `cd` nor a moved folder changes a session's team.
//!
//! Writing is best effort, since a sandbox may forbid it. Hooks run outside sandboxes and make up for that.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::locate::state_file;
use crate::system::{disk, private, process};
use crate::team::members::session::{Process, Session};
use crate::text::fingerprint;

const TEAMS: &str = "teams";
/// A session has a record under its host's id for it, and one under its process.
const SESSIONS: &str = "sessions";
const PROCESSES: &str = "processes";
/// A session that is resumed after this long finds its team by its folder, as a new one does.
const KEEP_SESSIONS: Duration = Duration::from_hours(30 * 24);

#[derive(PartialEq, Serialize, Deserialize)]
struct TeamRecord {
    mailbox: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Membership {
    /// The identity of the mailbox's folder, which a move does not change.
    pub team: String,
    pub host_id: Option<String>,
    pub process: Option<Process>,
}

impl Membership {
    pub fn of_session(host_id: &str) -> Option<Self> {
        read(&session_file(host_id)?)
    }

    pub fn of_process(process: Process) -> Option<Self> {
        read(&process_file(process)?)
    }

    /// Whether looking through a caller's processes could find anything.
    pub fn any_process_has_one() -> bool {
        files_in(PROCESSES).next().is_some()
    }

    /// Where the team's mailbox was last seen.
    pub fn mailbox(&self) -> Option<PathBuf> {
        read(&team_file(&self.team)?).map(|team: TeamRecord| team.mailbox)
    }

    fn new(mailbox: &Path, session: &Session) -> Option<Self> {
        Some(Self { team: disk::identity(mailbox)?, host_id: session.host_id.clone(), process: session.own_process() })
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.host_id.as_deref().and_then(session_file).into_iter().chain(self.process.and_then(process_file))
    }
}

/// Notes where a team's mailbox is.
pub fn remember_team(mailbox: &Path) {
    if let Some(file) = disk::identity(mailbox).and_then(|team| team_file(&team))
        && let Ok(mailbox) = mailbox.canonicalize()
    {
        update(&file, &TeamRecord { mailbox });
    }
}

/// Where each known team's mailbox was last seen.
pub fn mailboxes() -> Vec<PathBuf> {
    files_in(TEAMS).filter_map(|file| read(&file)).map(|team: TeamRecord| team.mailbox).collect()
}

pub fn teams_changed_at() -> Option<SystemTime> {
    fs::metadata(state_file(TEAMS)?).and_then(|metadata| metadata.modified()).ok()
}

/// It is known again once somebody joins or opens it.
pub fn forget_team(mailbox: &Path) -> io::Result<()> {
    let is_its = |file: &PathBuf| read(file).is_some_and(|team: TeamRecord| team.mailbox == mailbox);
    files_in(TEAMS).filter(is_its).try_for_each(fs::remove_file)
}

/// Notes that a session belongs to the team with this mailbox.
pub fn remember_session(mailbox: &Path, session: &Session) {
    remember_team(mailbox);
    let Some(membership) = Membership::new(mailbox, session) else { return };
    let mut is_new = false;
    for file in membership.files() {
        is_new |= update(&file, &membership);
    }
    if is_new {
        sweep();
    }
}

/// Lets a session that is no longer bound to this team join another.
pub fn forget_session(mailbox: &Path, session: &Session) {
    let Some(membership) = Membership::new(mailbox, session) else { return };
    for file in membership.files() {
        if read(&file).as_ref() == Some(&membership) {
            let _ = fs::remove_file(file);
        }
    }
}

fn sweep() {
    let has_exited = |file: &PathBuf| {
        read(file).and_then(|known: Membership| known.process).and_then(process::is_running) == Some(false)
    };
    let is_old = |file: &PathBuf| {
        let age = fs::metadata(file).and_then(|metadata| metadata.modified()).map(|written| written.elapsed());
        matches!(age, Ok(Ok(age)) if age > KEEP_SESSIONS)
    };
    for file in files_in(PROCESSES).filter(has_exited).chain(files_in(SESSIONS).filter(is_old)) {
        let _ = fs::remove_file(file);
    }
}

fn team_file(identity: &str) -> Option<PathBuf> {
    Some(state_file(TEAMS)?.join(identity))
}

fn session_file(host_id: &str) -> Option<PathBuf> {
    Some(state_file(SESSIONS)?.join(format!("{:016x}", fingerprint(host_id))))
}

fn process_file(Process { pid, start, namespace }: Process) -> Option<PathBuf> {
    Some(state_file(PROCESSES)?.join(format!("{namespace}-{pid}-{start}")))
}

fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    let entries = state_file(folder).and_then(|folder| fs::read_dir(folder).ok());
    entries.into_iter().flatten().flatten().map(|entry| entry.path())
}

fn read<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

/// Says whether it wrote. Most calls find the record as it should be.
fn update<T: PartialEq + Serialize + DeserializeOwned>(file: &Path, record: &T) -> bool {
    read::<T>(file).as_ref() != Some(record)
        && serde_json::to_vec(record).is_ok_and(|json| private::write_with_folders(file, json).is_ok())
}
