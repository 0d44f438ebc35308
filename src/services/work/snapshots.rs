//! Care of the snapshots: carrying them in a backup, removing those that nothing needs, and saying so when one is gone.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::repo;
use crate::mailbox::{Mailbox, NeededTrees};
use crate::system::git::{IdleStore, Repo, Store, kept_since};
use crate::team::error::{Code, Context, Error, Result};
use crate::team::time::Time;
use crate::team::work::oid::Oid;
use crate::team::work::review::Review;

/// How long the diff of a finished review can still be read.
const KEPT_FOR: Duration = Duration::from_hours(14 * 24);
/// What is newer than this stays, since whoever made it may be about to record it in the mailbox.
const GRACE: Duration = Duration::from_hours(1);
/// How long pruning waits for a moment when nobody uses the store, and how often it goes on to pack what is new.
const IDLE_TIMEOUT: Duration = Duration::from_secs(3);
const MOST_PASSES: usize = 5;

/// Fills the empty file at `target` with the mailbox, and the snapshots of its unfinished work.
pub fn back_up(mailbox: &Mailbox, target: &Path, progress: impl FnMut(usize, usize)) -> Result<()> {
    let store = Store::open(mailbox.objects());
    let scratch = tempfile::tempdir_in(&*store).context("make a temporary folder")?;
    mailbox.read_transaction(|| {
        let NeededTrees { trees, repositories } = mailbox.trees_of_unfinished_work()?;
        let repositories = Vec::from_iter(repositories);
        take_lfs_content(mailbox, &repositories)?;
        let packs = store.pack(&Vec::from_iter(trees), &[], &repositories, scratch.path())?;
        mailbox.copy_to(target, &packs, progress)
    })
}

/// If the store is in use, tomorrow will do.
pub fn prune_daily(mailbox: &Mailbox) -> Result<()> {
    prune(mailbox, mailbox.now() - KEPT_FOR).map(drop)
}

/// Removes all but what unfinished work and the reviews since `before` need. Says `false` if the store was in use.
///
/// What is needed goes into a new pack first, which holds up nobody. The old files are deleted at a moment when nobody
/// uses the store, and only if nothing else has come to be needed meanwhile.
pub fn prune(mailbox: &Mailbox, before: Time) -> Result<bool> {
    let folder = mailbox.objects();
    if !folder.is_dir() {
        return Ok(true);
    }
    let Some(_lock) = mailbox.lock_pruning()? else { return Ok(false) };
    let recently = (mailbox.now() - GRACE).into();
    let needed = || {
        let mut needed = mailbox.needed_trees(before)?;
        needed.trees.extend(kept_since(&folder, recently));
        Ok::<_, Error>(needed)
    };
    let mut old_packs = Store::open(folder.clone()).pack_files();
    let mut packed = HashSet::new();
    for _ in 0..MOST_PASSES {
        let new_packs = pack(mailbox, needed()?, &mut packed)?;
        // A pack is named after its content, so a new one may be one of the old.
        old_packs.retain(|file| !new_packs.contains(file));
        let Some(idle) = IdleStore::wait(&folder, IDLE_TIMEOUT)? else { break };
        if needed()?.trees.is_subset(&packed) {
            return idle.delete(&old_packs, recently, &packed).map(|()| true);
        }
    }
    Ok(false)
}

/// Adds to `packed` the trees that it lacks, and returns the files that they went into.
fn pack(mailbox: &Mailbox, needed: NeededTrees, packed: &mut HashSet<Oid>) -> Result<Vec<PathBuf>> {
    let store = Store::open(mailbox.objects());
    let repositories = Vec::from_iter(needed.repositories);
    take_lfs_content(mailbox, &repositories)?;
    let new = Vec::from_iter(needed.trees.difference(packed).cloned());
    let files = store.pack(&new, &Vec::from_iter(packed.iter().cloned()), &repositories, &store.pack_folder())?;
    packed.extend(new);
    Ok(files)
}

/// A pack has only the pointers, so what they point to must not stay in the store.
fn take_lfs_content(mailbox: &Mailbox, repositories: &[PathBuf]) -> Result<()> {
    repositories.iter().try_for_each(|path| Repo::open(path).with_store(mailbox.objects()).take_lfs_content())
}

/// Puts plain words in place of git's, if it failed because the review's snapshots are gone.
pub(super) fn explain_loss(mailbox: &Mailbox, review: &Review, error: Error) -> Error {
    check_kept(mailbox, review).err().unwrap_or(error)
}

/// Fails only if git says that a part of the review's snapshots is gone.
pub(super) fn check_kept(mailbox: &Mailbox, review: &Review) -> Result<()> {
    let Review { id, changes, stage, .. } = review;
    if !repo(mailbox, &changes.checkout).has_lost(&[&changes.start, &changes.tree]).unwrap_or(false) {
        return Ok(());
    }
    let hint = if stage.is_finished() {
        "Those of finished work are removed after a time, and a backup leaves them out. Its list of files stays."
    } else {
        "Restore a backup, or send the work back to be handed in again."
    };
    Err(Code::NoSuchItem.error(format!("the snapshots of {id} are gone, and its diff with them"), hint))
}
