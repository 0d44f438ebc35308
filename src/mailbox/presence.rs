//! Signs of life, kept in files so that showing one needs no write to the database.
//!
//! `ID.seen` is touched by each command. A long-lived process locks a file `ID.HOLDING.UNIQUE`
//! and removes it when it ends well, so a file that is there but unlocked is a holder that died.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, SystemTime};

use super::folder::open_small;
use super::{Agent, Clock, Mailbox, Person};
use crate::team::{Doing, MemberId, Result, Signs, Time, words};

const SEEN: &str = "seen";

words! {
    /// What a long-lived process is doing for its member.
    Holding {
        Waiting = "waiting",
        Attending = "attending",
    }
}

/// Shows a member as present until it is dropped or its process dies.
pub struct Hold {
    file: File,
    path: PathBuf,
    seen: PathBuf,
    clock: Clock,
}

impl Hold {
    /// Keeps the last-seen time close to the truth, should this process be killed.
    pub fn refresh(&self) {
        stamp(&self.file, self.clock.now());
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        touch(&self.seen, self.clock.now());
        let _ = fs::remove_file(&self.path);
    }
}

impl Agent<'_> {
    /// Notes that the member ran a command, which outdates any holder that died before it.
    pub fn show_life(&self) {
        touch(&self.seen_file(self.id), self.now());
        self.sweep_dead_holders(self.id);
    }

    pub fn hold(&self, holding: Holding) -> Result<Hold> {
        self.hold_for(self.id, holding)
    }
}

impl Person<'_> {
    pub fn attend(&self) -> Result<Hold> {
        self.sweep_dead_holders(MemberId::PERSON);
        self.hold_for(MemberId::PERSON, Holding::Attending)
    }
}

impl Mailbox {
    pub fn is_console_open(&self) -> bool {
        self.signs_of(MemberId::PERSON).held
    }

    pub(super) fn signs_of(&self, member: MemberId) -> Signs {
        self.signs(Some(member)).remove(&member).unwrap_or_default()
    }

    /// The signs of one member, or of all.
    pub(super) fn signs(&self, only: Option<MemberId>) -> HashMap<MemberId, Signs> {
        let mut all = HashMap::<MemberId, Signs>::new();
        for (member, holding, path) in self.presence_files(only) {
            let Ok(file) = File::open(&path) else { continue };
            let signs = all.entry(member).or_default();
            if let Some(holding) = holding.filter(|_| is_locked(&file)) {
                signs.held = true;
                signs.waiting |= holding == Holding::Waiting;
            } else {
                signs.last_seen = signs.last_seen.max(stamp_of(&file));
                // A holder that ends well removes its file before it lets go.
                signs.died |= holding.is_some() && path.exists();
            }
        }
        all
    }

    fn seen_file(&self, member: MemberId) -> PathBuf {
        self.folder.presence().join(format!("{}.{SEEN}", member.0))
    }

    fn hold_for(&self, member: MemberId, holding: Holding) -> Result<Hold> {
        static SERIAL: AtomicU32 = AtomicU32::new(0);
        // Sandboxes hide process ids from each other, so the time is part of what makes it unique.
        let unique = format!("{}-{}-{}", std::process::id(), self.now().0, SERIAL.fetch_add(1, Ordering::Relaxed));
        let path = self.folder.presence().join(format!("{}.{holding}.{unique}", member.0));
        // Locked before it has its name, or it would look like a dead holder for a moment.
        let unnamed = self.folder.presence().join(format!("new.{unique}"));
        let locked = open_small(&unnamed).and_then(|file| {
            file.lock()?;
            stamp(&file, self.now());
            fs::rename(&unnamed, &path).map(|()| file)
        });
        Ok(Hold { file: locked.doing("record presence")?, path, seen: self.seen_file(member), clock: self.clock })
    }

    fn sweep_dead_holders(&self, member: MemberId) {
        for (_, holding, path) in self.presence_files(Some(member)) {
            if holding.is_some() && File::open(&path).is_ok_and(|file| !is_locked(&file)) {
                let _ = fs::remove_file(path);
            }
        }
    }

    fn presence_files(&self, only: Option<MemberId>) -> impl Iterator<Item = (MemberId, Option<Holding>, PathBuf)> {
        fs::read_dir(self.folder.presence()).into_iter().flatten().flatten().filter_map(move |entry| {
            let name = entry.file_name();
            let mut parts = name.to_str()?.split('.');
            let member = MemberId(parts.next()?.parse().ok()?);
            only.is_none_or(|only| only == member).then_some(())?;
            let holding = match parts.next()? {
                SEEN => None,
                word => Some(word.parse().ok()?),
            };
            Some((member, holding, entry.path()))
        })
    }
}

/// Probes with a shared lock, so that two probes never take each other for the holder.
fn is_locked(file: &File) -> bool {
    file.try_lock_shared().is_err()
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
