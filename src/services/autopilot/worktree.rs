//! Autopilot's worktrees, `auto-1`, `auto-2` and so on. Each is used for one task after another, so builds stay warm.

use std::path::{Path, PathBuf};

use crate::mailbox::Mailbox;
use crate::services::launch::ports;
use crate::services::{checkout, work, worktrees};
use crate::system::git::Repo;
use crate::system::process;
use crate::team::error::Result;
use crate::team::id::TaskId;
use crate::team::work::autopilot::Autopilot;
use crate::team::work::checkout::Checkout;

const PREFIX: &str = "auto-";

/// The folder in which `task` is to be done. Only one job at a time asks, so no two are given the same.
pub(super) fn for_task(mailbox: &Mailbox, autopilot: &Autopilot, task: TaskId) -> Result<PathBuf> {
    let folder = match begun_in(mailbox, task)? {
        Some(folder) => folder,
        None => {
            let folder = first_free(mailbox, Path::new(&autopilot.folder))?;
            let checkout = checkout::discover(&folder);
            let branch = format!("{}{task}", worktrees::BRANCH_PREFIX);
            if let Some(kept) = work::start_on_new_branch(mailbox, &checkout, &autopilot.base, &branch)? {
                let note = format!("kept what was left in {} on the branch {kept}", checkout.work_tree);
                mailbox.as_system().post_note(&note)?;
            }
            // One that stays does no harm, and `:clean` lists it.
            let _ = delete_if_empty(mailbox, &checkout, &autopilot.base);
            folder
        }
    };
    ports::reserve(Path::new(&checkout::discover(&folder).work_tree))?;
    Ok(folder)
}

/// Deletes the branch that a worktree was on, if it is telepathy's and never had a commit. Each task would leave one.
fn delete_if_empty(mailbox: &Mailbox, before: &Checkout, base: &str) -> Result<()> {
    let repo = Repo::of(before);
    if let Some(branch) = before.branch.as_ref().filter(|name| name.starts_with(worktrees::BRANCH_PREFIX))
        && !repo.may_have_own_commits(branch)?
        && let (Some(tip), Some(base)) = (repo.branch_tip(branch)?, work::base_tip(mailbox, &repo, base)?)
        && repo.is_ancestor(&tip, &base)?
        && !mailbox.needed_branches(&before.repository)?.contains(branch)
    {
        repo.delete_branch(branch)?;
    }
    Ok(())
}

/// A task that was put back in the queue goes on where it was, with whatever has been done.
fn begun_in(mailbox: &Mailbox, task: TaskId) -> Result<Option<PathBuf>> {
    for attempt in mailbox.attempts_on(task)?.into_iter().rev() {
        let checkout = &attempt.checkout;
        let folder = Path::new(&checkout.work_tree);
        if folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX))
            && folder.is_dir()
            && mailbox.is_our_worktree(checkout)?
            && mailbox.running_in(&checkout.work_tree)?.is_none()
        {
            return Ok(Some(folder.to_owned()));
        }
    }
    Ok(None)
}

fn first_free(mailbox: &Mailbox, origin: &Path) -> Result<PathBuf> {
    let listed = Repo::of(&checkout::discover(origin)).worktrees()?;
    let mut number = 0;
    loop {
        number += 1;
        let name = format!("{PREFIX}{number}");
        let existing = listed.iter().find(|each| each.folder.ends_with(&name));
        let is_taken = match existing {
            Some(each) => each.is_locked || !is_free(mailbox, &each.folder)?,
            None => false,
        };
        if !is_taken {
            let folder = worktrees::prepare(mailbox, origin, &name, None)?.folder;
            // The name may have led to another folder than the usual one.
            if is_free(mailbox, &folder)? {
                return Ok(folder);
            }
        }
    }
}

fn is_free(mailbox: &Mailbox, folder: &Path) -> Result<bool> {
    let checkout = checkout::discover(folder);
    Ok(folder.is_dir()
        && mailbox.is_our_worktree(&checkout)?
        && !mailbox.has_work_in(&checkout.work_tree)?
        && mailbox.running_in(&checkout.work_tree)?.is_none()
        && Repo::of(&checkout).operation_under_way().is_none()
        // Such as the person's shell, or a server that still has the folder's ports.
        && !process::working_folders().iter().any(|each| each.starts_with(&checkout.work_tree)))
}
