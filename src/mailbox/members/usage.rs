//! What members have used, kept in files so that a hook writes no SQL. Only each task's share is in the database.
//!
//! A member's hooks write `ID.source`. Whoever follows transcripts writes `ID.reading`.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::mailbox::store::folder::open_small;
use crate::mailbox::{Agent, Lock, Mailbox, System};
use crate::team::error::{Context, Result};
use crate::team::id::MemberId;
use crate::team::members::transcript::{Reading, Source};
use crate::team::members::usage::Usage;

const SOURCE: &str = "source";
const READING: &str = "reading";

impl Mailbox {
    /// The members that have a source.
    pub fn followed_members(&self) -> Vec<MemberId> {
        let files = fs::read_dir(self.folder.usage()).into_iter().flatten().flatten().map(|entry| entry.path());
        let sources = files.filter(|path| path.extension().is_some_and(|extension| extension == SOURCE));
        sources.filter_map(|path| Some(MemberId(path.file_stem()?.to_str()?.parse().ok()?))).collect()
    }

    pub fn source(&self, member: MemberId) -> Option<Source> {
        load(&self.usage_file(member, SOURCE))
    }

    pub fn reading(&self, member: MemberId) -> Option<Reading> {
        load(&self.usage_file(member, READING))
    }

    pub(in crate::mailbox) fn usage(&self, member: MemberId) -> Option<Usage> {
        let mut usage = self.reading(member)?.usage;
        usage.quota.retain(|quota| quota.resets_at.is_none_or(|at| at > self.now()));
        if usage == Usage::default() { None } else { Some(usage) }
    }

    /// Keeps two processes from following transcripts at once.
    pub fn lock_readings(&self) -> Result<Lock> {
        Lock::wait(&self.folder.lock_file("readings"), "reading transcripts")
    }

    /// What one session used says nothing about the next, and a member that is gone needs no following.
    pub fn forget_usage(&self, member: MemberId) {
        for kind in [SOURCE, READING] {
            let _ = fs::remove_file(self.usage_file(member, kind));
        }
    }

    fn usage_file(&self, member: MemberId, kind: &str) -> PathBuf {
        self.folder.usage().join(format!("{}.{kind}", member.0))
    }
}

impl Agent<'_> {
    pub fn set_source(&self, source: &Source) -> Result<()> {
        save(&self.usage_file(self.id, SOURCE), source)
    }
}

impl System<'_> {
    pub fn set_reading(&self, member: MemberId, reading: &Reading) -> Result<()> {
        save(&self.usage_file(member, READING), reading)
    }
}

fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Replaces the file whole, so that a reader needs no lock.
fn save(path: &Path, record: &impl Serialize) -> Result<()> {
    let unfinished = path.with_extension(std::process::id().to_string());
    let write = || {
        open_small(&unfinished)?;
        fs::write(&unfinished, serde_json::to_vec(record)?)?;
        fs::rename(&unfinished, path)
    };
    write().context("record usage")
}
