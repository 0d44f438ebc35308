//! Signs of life, kept in files so that showing one needs no write to the database.
//!
//! `ID.seen` is touched by each command, and contains what the member's last hook saw.
//! A long-lived process locks a file `ID.KIND.UNIQUE` and removes it when it ends well, so a file that is
//! there but unlocked means that its process died.
//!
//! A retired member's files move to `retired/ID`, so that listing the folder costs no more as members come and go.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, SystemTime};

use crate::mailbox::store::folder::{open_small, read_record, write_record};
use crate::mailbox::store::lock::Lock;
use crate::mailbox::{Agent, Clock, Mailbox, Person};
use crate::system::private;
use crate::system::process;
use crate::team::error::{Context, Result};
use crate::team::id::MemberId;
use crate::team::members::presence::PresenceSignals;
use crate::team::members::session::{Activity, SessionState};
use crate::team::time::Time;
use crate::team::word_enum;

const SEEN: &str = "seen";
const RETIRED: &str = "retired";

word_enum! {
    /// What a long-lived process is doing for its member.
    PresenceKind {
        Waiting = "waiting",
        Attending = "attending",
        /// A waker. It says nothing about whether its session is still there.
        Waking = "waking",
    }
}

/// One member's files. `ID.seen` has no kind.
pub(super) type PresenceFiles = Vec<(Option<PresenceKind>, PathBuf)>;

/// Shows a member as present until it is dropped or its process dies.
pub struct PresenceGuard {
    file: File,
    path: PathBuf,
    seen: PathBuf,
    kind: PresenceKind,
    clock: Clock,
}

impl PresenceGuard {
    /// Keeps the last-seen time close to the truth, should this process be killed.
    pub fn refresh(&self) {
        stamp(&self.file, self.clock.now());
    }

    /// Ends as a death would, so that the member is offline at once.
    pub fn abandon(mut self) {
        self.path.clear();
    }
}

impl Drop for PresenceGuard {
    fn drop(&mut self) {
        if self.kind != PresenceKind::Waking {
            touch(&self.seen, self.clock.now());
        }
        let _ = fs::remove_file(&self.path);
    }
}

impl Agent<'_> {
    /// Notes that the member ran a command, which outdates any process that died before it.
    pub fn show_life(&self) {
        if let Ok(file) = open_small(&self.seen_file(self.id)) {
            if read_record(&file).is_some_and(|activity| is_running(&activity) == Some(false)) {
                let _ = file.set_len(0);
            }
            stamp(&file, self.now());
        }
        self.remove_dead_locks(self.id);
    }

    pub fn activity(&self) -> Option<Activity> {
        read_record(&File::open(self.seen_file(self.id)).ok()?)
    }

    pub fn show_activity(&self, activity: &Activity) {
        if let Ok(file) = open_small(&self.seen_file(self.id)) {
            let _ = write_record(&file, activity);
            stamp(&file, self.now());
        }
        self.remove_dead_locks(self.id);
    }

    /// What another session did says nothing about the one that has joined in its place.
    pub(in crate::mailbox) fn forget_activity(&self) {
        let _ = fs::remove_file(self.seen_file(self.id));
    }

    pub fn lock_presence(&self, kind: PresenceKind) -> Result<PresenceGuard> {
        self.lock_presence_of(self.id, kind)
    }
}

impl Person<'_> {
    pub fn mark_console_open(&self) -> Result<PresenceGuard> {
        // A console that was killed has left its time only in its lock.
        if let Some(at) = self.last_other_console() {
            touch(&self.seen_file(MemberId::PERSON), at);
        }
        self.remove_dead_locks(MemberId::PERSON);
        let guard = self.lock_presence_of(MemberId::PERSON, PresenceKind::Attending)?;
        write_record(&guard.file, &process::own()).context("record presence")?;
        guard.refresh();
        Ok(guard)
    }

    /// When a console was last open, apart from the one that this process still has.
    pub fn last_other_console(&self) -> Option<Time> {
        let own = format!("{}-", std::process::id());
        let is_own = |path: &PathBuf| {
            path.extension().is_some_and(|unique| unique.to_string_lossy().starts_with(&own)) && Lock::is_held(path)
        };
        let paths = files_in(&self.folder.presence(), Some(MemberId::PERSON)).map(|(.., path)| path);
        paths.filter(|path| !is_own(path)).flat_map(File::open).map(|file| stamp_of(&file)).max()
    }
}

impl Mailbox {
    /// A console that is suspended shows nothing and takes no keys, so it counts as closed.
    pub fn is_console_open(&self) -> bool {
        let files = files_in(&self.folder.presence(), Some(MemberId::PERSON));
        files.filter(|(_, kind, path)| kind.is_some() && Lock::is_held(path)).any(|(.., path)| {
            let console = File::open(path).ok().and_then(|file| read_record(&file));
            !console.is_some_and(process::is_suspended)
        })
    }

    pub(in crate::mailbox) fn signals_of(&self, member: MemberId) -> PresenceSignals {
        let files = files_in(&self.folder.presence(), Some(member));
        self.signals(member, files.map(|(_, kind, path)| (kind, path)).collect())
    }

    /// The files of every member that has shown life since it last retired.
    pub(super) fn presence_files(&self) -> HashMap<MemberId, PresenceFiles> {
        let mut all = HashMap::<MemberId, PresenceFiles>::new();
        for (member, kind, path) in files_in(&self.folder.presence(), None) {
            all.entry(member).or_default().push((kind, path));
        }
        all
    }

    pub(super) fn signals(&self, member: MemberId, mut files: PresenceFiles) -> PresenceSignals {
        if files.is_empty() {
            files.extend(files_in(&self.retired_folder(member), None).map(|(_, kind, path)| (kind, path)));
        }
        let mut signals = PresenceSignals::default();
        for (kind, path) in files {
            let Ok(file) = File::open(&path) else { continue };
            match kind {
                Some(PresenceKind::Waking) => signals.has_waker |= Lock::is_held(&path),
                Some(kind) if Lock::is_held(&path) => {
                    signals.is_alive = true;
                    signals.waiting |= kind == PresenceKind::Waiting;
                }
                Some(_) => {
                    signals.last_seen = signals.last_seen.max(stamp_of(&file));
                    // A process that exits normally removes its file before it unlocks it.
                    signals.died |= path.exists();
                }
                None => {
                    signals.last_seen = signals.last_seen.max(stamp_of(&file));
                    signals.activity = read_record(&file);
                    let Some(activity) = &signals.activity else { continue };
                    if activity.tool.is_some() {
                        signals.call = self.last_tool_call(member);
                    }
                    let is_running = is_running(activity);
                    signals.died |= is_running == Some(false);
                    if activity.process.is_some() {
                        signals.is_alive |= is_running == Some(true);
                        signals.host_is_hidden = is_running.is_none();
                    }
                }
            }
        }
        signals
    }

    /// Takes the files of a retired member out of the way. Its next sign of life makes new ones.
    pub(in crate::mailbox) fn put_files_away(&self, member: MemberId) {
        let folder = self.retired_folder(member);
        // One level at a time, so that a deleted mailbox stays deleted.
        for level in [&self.folder.presence().join(RETIRED), &folder] {
            let _ = private::create_dir(level);
        }
        for (_, _, path) in files_in(&self.folder.presence(), Some(member)) {
            let _ = fs::rename(&path, folder.join(path.file_name().unwrap_or_default()));
        }
        self.forget_activity(member);
    }

    /// For a removed member, whose id is never used again. Its log of edits stays for whoever takes its work over.
    pub(in crate::mailbox) fn delete_files_of(&self, member: MemberId) {
        let _ = fs::remove_dir_all(self.retired_folder(member));
        let presence = files_in(&self.folder.presence(), Some(member)).map(|(_, _, path)| path);
        for path in presence.chain([Agent::new(self, member).mail_lock()]) {
            let _ = fs::remove_file(path);
        }
        self.forget_activity(member);
    }

    fn forget_activity(&self, member: MemberId) {
        let _ = fs::remove_file(self.calls_file(member));
        let _ = fs::remove_file(self.wake_state_file(member));
        self.forget_usage(member);
    }

    fn retired_folder(&self, member: MemberId) -> PathBuf {
        self.folder.presence().join(RETIRED).join(member.0.to_string())
    }

    fn seen_file(&self, member: MemberId) -> PathBuf {
        self.folder.presence().join(format!("{}.{SEEN}", member.0))
    }

    fn lock_presence_of(&self, member: MemberId, kind: PresenceKind) -> Result<PresenceGuard> {
        static SERIAL: AtomicU32 = AtomicU32::new(0);
        // Sandboxes hide process ids from each other, so the time is part of what makes it unique.
        let unique = format!("{}-{}-{}", std::process::id(), self.now().0, SERIAL.fetch_add(1, Ordering::Relaxed));
        let path = self.folder.presence().join(format!("{}.{kind}.{unique}", member.0));
        // Locked before it has its name, or it would look like a dead process's for a moment.
        let unnamed = self.folder.presence().join(format!("new.{unique}"));
        let locked = open_small(&unnamed).and_then(|file| {
            file.lock()?;
            stamp(&file, self.now());
            fs::rename(&unnamed, &path).map(|()| file)
        });
        Ok(PresenceGuard {
            file: locked.context("record presence")?,
            path,
            seen: self.seen_file(member),
            kind,
            clock: self.clock,
        })
    }

    fn remove_dead_locks(&self, member: MemberId) {
        for (_, kind, path) in files_in(&self.folder.presence(), Some(member)) {
            if kind.is_some() && !Lock::is_held(&path) {
                let _ = fs::remove_file(path);
            }
        }
    }
}

fn files_in(
    folder: &Path,
    only: Option<MemberId>,
) -> impl Iterator<Item = (MemberId, Option<PresenceKind>, PathBuf)> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(move |entry| {
        let name = entry.file_name();
        let mut parts = name.to_str()?.split('.');
        let member = MemberId(parts.next()?.parse().ok()?);
        if only.is_some_and(|only| only != member) {
            return None;
        }
        let kind = match parts.next()? {
            SEEN => None,
            word => Some(word.parse().ok()?),
        };
        Some((member, kind, entry.path()))
    })
}

/// Whether the session goes on. `None` if no process that can be seen from here tells.
fn is_running(activity: &Activity) -> Option<bool> {
    if activity.state == SessionState::Ended {
        return Some(false);
    }
    activity.process.or(activity.daemon).and_then(process::is_running)
}

fn touch(path: &Path, now: Time) {
    if let Ok(file) = open_small(path) {
        stamp(&file, now);
    }
}

fn stamp(file: &File, now: Time) {
    let _ = file.set_modified(SystemTime::UNIX_EPOCH + now.since(Time(0)));
}

fn stamp_of(file: &File) -> Time {
    let modified = file.metadata().and_then(|metadata| metadata.modified()).ok();
    Time(0) + modified.and_then(|at| at.duration_since(SystemTime::UNIX_EPOCH).ok()).unwrap_or(Duration::ZERO)
}
