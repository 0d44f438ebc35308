//! Moves a branch by compare-and-set, and its checkout with it.
//!
//! The checkout's `index.lock` is ours throughout, which stops `commit` and `switch` there even after a kill. The files
//! change first, then the index, and the ref last. Until the ref has moved, [`undo`](super::undo) takes it all back.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::LockedRepo;
use crate::system::git::Repo;
use crate::system::git::refs::branch_ref;
use crate::system::git::run::Git;
use crate::system::git::snapshot::copy_index;
use crate::system::private;
use crate::team::error::{Context, Result};
use crate::team::work::landing::Obstacle;
use crate::team::work::oid::Oid;

/// What our `index.lock` holds, which tells it from git's.
const LOCK_TEXT: &str = "telepathy is landing work here. If it was cut off, its console finishes or undoes that.\n";
/// An editor or a prompt may have the index locked for a moment.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);

pub enum Moved {
    Done,
    /// The branch was not where it was expected, or no longer checked out there. Nothing has changed.
    Overtaken,
    Obstructed(Obstacle),
}

impl LockedRepo<'_> {
    /// `reason` goes in the reflog.
    pub fn move_branch(&self, branch: &str, old: &Oid, new: &Oid, reason: &str) -> Result<Moved> {
        let update_ref = |repo: &Repo| {
            let update = self.git(repo, ["update-ref", "-m", reason, &branch_ref(branch), new.as_str(), old.as_str()]);
            let Err(error) = update.with_hooks().run() else { return Ok(Moved::Done) };
            match repo.branch_tip(branch)? {
                Some(tip) if tip == *old => Err(error),
                Some(tip) if tip == *new => Ok(Moved::Done),
                _ => Ok(Moved::Overtaken),
            }
        };
        let Some(checkout) = self.repo.checkout_of(branch, &self.known_folders)? else { return update_ref(self.repo) };
        let index = Index { locked: self, checkout: &checkout };
        if !index.lock()? {
            return Ok(Moved::Obstructed(checkout.busy_with("git command that holds index.lock")));
        }
        let moved = index.go_forward(branch, old, new).and_then(|moved| match moved {
            Moved::Done => update_ref(&checkout),
            Moved::Overtaken | Moved::Obstructed(_) => Ok(moved),
        });
        // `git switch -c` ignores the lock, and leaves HEAD at the old commit.
        if matches!(moved, Ok(Moved::Done)) && checkout.branch().as_deref() == Some(branch) {
            index.unlock()?;
        } else {
            index.recover()?;
        }
        moved
    }

    /// Finishes or undoes whatever a landing that was cut off has left in a checkout, whichever team's it was.
    pub fn recover(&self) -> Result<()> {
        let checkouts = self.repo.checkouts(&self.known_folders);
        checkouts.iter().try_for_each(|checkout| Index { locked: self, checkout }.recover())
    }
}

/// A checkout's index, and the files that a landing keeps beside it.
pub(super) struct Index<'a> {
    pub locked: &'a LockedRepo<'a>,
    pub checkout: &'a Repo,
}

impl<'a> Index<'a> {
    fn go_forward(&self, branch: &str, old: &Oid, new: &Oid) -> Result<Moved> {
        let Self { checkout, .. } = self;
        self.start_draft()?;
        let is_at_old = checkout.branch_stamp(branch).trim() == old.as_str() || checkout.head()?.as_ref() == Some(old);
        if !is_at_old || checkout.branch().as_deref() != Some(branch) {
            return Ok(Moved::Overtaken);
        }
        // This also refreshes the draft, without which read-tree takes a file that was only touched for an edited one.
        if let Some(obstacle) =
            checkout.obstacle_by(self.on_draft(&["status"]).env("GIT_OPTIONAL_LOCKS", "1"), old, new)?
        {
            return Ok(Moved::Obstructed(obstacle));
        }
        private::write(&self.journal(), format!("{old} {new}")).context("record the landing")?;
        self.on_draft(&["read-tree", "-m", "-u", old.as_str(), new.as_str()]).run()?;
        self.install_draft().map(|()| Moved::Done)
    }

    /// Has the old and the new commit, from just before the first file is written.
    pub fn journal(&self) -> PathBuf {
        self.file("telepathy-landing")
    }

    /// Says `false` if another git kept the lock.
    pub fn lock(&self) -> Result<bool> {
        let attempt = || -> io::Result<()> {
            let mut lock = NamedTempFile::new_in(&self.checkout.git_dir)?;
            lock.write_all(LOCK_TEXT.as_bytes())?;
            lock.persist_noclobber(self.file("index.lock"))?;
            Ok(())
        };
        let began = Instant::now();
        loop {
            match attempt() {
                Err(cause) if cause.kind() != ErrorKind::AlreadyExists => {
                    return Err(cause).context("lock git's index");
                }
                Err(_) if began.elapsed() < LOCK_PATIENCE => std::thread::sleep(LOCK_PATIENCE / 100),
                outcome => return Ok(outcome.is_ok()),
            }
        }
    }

    pub fn is_locked_by_us(&self) -> bool {
        let lock = self.file("index.lock");
        // git's own is as large as the index.
        lock.metadata().is_ok_and(|found| found.len() == LOCK_TEXT.len() as u64)
            && fs::read(lock).is_ok_and(|text| text == LOCK_TEXT.as_bytes())
    }

    /// Also forgets the landing.
    pub fn unlock(&self) -> Result<()> {
        self.discard_draft()?;
        remove(self.journal())?;
        if self.is_locked_by_us() { remove(self.file("index.lock")) } else { Ok(()) }
    }

    /// git cannot change the index while we have its lock, so it works on a copy.
    pub fn start_draft(&self) -> Result<()> {
        self.discard_draft()?;
        copy_index(&self.file("index"), &self.draft()).context("copy git's index")
    }

    pub fn on_draft(&self, arguments: &[&str]) -> Git<'a> {
        self.locked.git(self.checkout, arguments).env("GIT_INDEX_FILE", self.draft())
    }

    pub fn install_draft(&self) -> Result<()> {
        fs::rename(self.draft(), self.file("index")).context("replace git's index")
    }

    fn discard_draft(&self) -> Result<()> {
        remove(self.draft().with_extension("lock"))?;
        remove(self.draft())
    }

    fn draft(&self) -> PathBuf {
        self.file("telepathy-index")
    }

    fn file(&self, name: &str) -> PathBuf {
        self.checkout.git_dir.join(name)
    }
}

fn remove(file: PathBuf) -> Result<()> {
    match fs::remove_file(&file) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome.context(format_args!("remove {}", file.display())),
    }
}
