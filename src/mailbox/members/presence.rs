//! Signs of life, kept in files so that showing one needs no write to the database.
//!
//! `ID.seen` is touched by each command, and holds what the member's last hook saw.
//! A long-lived process locks a file `ID.HOLDING.UNIQUE`
//! and removes it when it ends well, so a file that is there but unlocked is a holder that died.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, SystemTime};

use crate::mailbox::store::folder::{open_small, read_record, write_record};
use crate::mailbox::store::lock::Lock;
use crate::mailbox::{Agent, Clock, Mailbox, Person};
use crate::system::process;
use crate::team::{Activity, Doing, MemberId, Result, Signs, Stance, Time, words};

const SEEN: &str = "seen";

words! {
    /// What a long-lived process is doing for its member.
    Holding {
        Waiting = "waiting",
        Attending = "attending",
        /// A waker. It says nothing about whether its session is still there.
        Waking = "waking",
    }
}

/// Shows a member as present until it is dropped or its process dies.
pub struct Hold {
    file: File,
    path: PathBuf,
    seen: PathBuf,
    holding: Holding,
    clock: Clock,
}

impl Hold {
    /// Keeps the last-seen time close to the truth, should this process be killed.
    pub fn refresh(&self) {
        stamp(&self.file, self.clock.now());
    }

    /// Ends as a death would, so that the member is offline at once.
    pub fn abandon(mut self) {
        self.path.clear();
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        if self.holding != Holding::Waking {
            touch(&self.seen, self.clock.now());
        }
        let _ = fs::remove_file(&self.path);
    }
}

impl Agent<'_> {
    /// Notes that the member ran a command, which outdates any holder that died before it.
    pub fn show_life(&self) {
        if let Ok(file) = open_small(&self.seen_file(self.id)) {
            if read_record(&file).is_some_and(|activity| is_over(&activity)) {
                let _ = file.set_len(0);
            }
            stamp(&file, self.now());
        }
        self.sweep_dead_holders(self.id);
    }

    pub fn activity(&self) -> Option<Activity> {
        read_record(&File::open(self.seen_file(self.id)).ok()?)
    }

    pub fn show_activity(&self, activity: &Activity) {
        if let Ok(file) = open_small(&self.seen_file(self.id)) {
            let _ = write_record(&file, activity);
            stamp(&file, self.now());
        }
        self.sweep_dead_holders(self.id);
    }

    /// What another session did says nothing about the one that has joined in its place.
    pub(in crate::mailbox) fn forget_activity(&self) {
        let _ = fs::remove_file(self.seen_file(self.id));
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

    pub(in crate::mailbox) fn signs_of(&self, member: MemberId) -> Signs {
        self.signs(Some(member)).remove(&member).unwrap_or_default()
    }

    /// The signs of one member, or of all.
    pub(in crate::mailbox) fn signs(&self, only: Option<MemberId>) -> HashMap<MemberId, Signs> {
        let mut all = HashMap::<MemberId, Signs>::new();
        for (member, holding, path) in self.presence_files(only) {
            let Ok(file) = File::open(&path) else { continue };
            let signs = all.entry(member).or_default();
            match holding {
                Some(Holding::Waking) => signs.has_waker |= Lock::is_held(&path),
                Some(holding) if Lock::is_held(&path) => {
                    signs.held = true;
                    signs.waiting |= holding == Holding::Waiting;
                }
                Some(_) => {
                    signs.last_seen = signs.last_seen.max(stamp_of(&file));
                    // A holder that ends well removes its file before it lets go.
                    signs.died |= path.exists();
                }
                None => {
                    signs.last_seen = signs.last_seen.max(stamp_of(&file));
                    signs.activity = read_record(&file);
                    let over = signs.activity.as_ref().is_some_and(is_over);
                    let host = signs.activity.as_ref().and_then(|activity| activity.process).filter(|_| !over);
                    signs.died |= over;
                    signs.held |= host.and_then(process::is_running) == Some(true);
                }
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
        Ok(Hold {
            file: locked.doing("record presence")?,
            path,
            seen: self.seen_file(member),
            holding,
            clock: self.clock,
        })
    }

    fn sweep_dead_holders(&self, member: MemberId) {
        for (_, holding, path) in self.presence_files(Some(member)) {
            if holding.is_some() && !Lock::is_held(&path) {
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

fn is_over(activity: &Activity) -> bool {
    activity.stance == Stance::Ended || activity.process.and_then(process::is_running) == Some(false)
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
