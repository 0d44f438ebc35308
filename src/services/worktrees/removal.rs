//! Removing a worktree or a branch that the person has picked. Everything is checked again first.

use std::path::Path;
use std::time::Duration;

use super::finished::{RepoState, kept};
use crate::mailbox::Mailbox;
use crate::services::checkout;
use crate::system::disk;
use crate::team::error::{Error, Result};
use crate::team::work::oid::Oid;
use crate::team::work::removal::Removal;

const LOCK_TIMEOUT: Duration = Duration::from_mins(1);

/// Returns what to tell the person.
pub fn remove(mailbox: &Mailbox, removal: &Removal) -> Result<String> {
    let refusal = |error: Error| Error { message: format!("the {removal} was kept: {}", error.message), ..error };
    match removal {
        Removal::Worktree { folder, .. } => {
            if Path::new(folder).exists() {
                remove_worktree(mailbox, Path::new(folder), removal).map_err(refusal)?;
            }
            mailbox.as_system().record_removal(folder)?;
            Ok(format!("Removed the {removal}"))
        }
        Removal::Branch { repository, name, tip } => {
            remove_branch(mailbox, repository, name, tip).map_err(refusal)?;
            Ok(format!("Removed the {removal}, which was at {tip:.12}"))
        }
    }
}

fn remove_worktree(mailbox: &Mailbox, folder: &Path, picked: &Removal) -> Result<()> {
    let checkout = checkout::discover(folder);
    let gone = || kept("it is no longer a worktree");
    if checkout.repository.is_empty() {
        return Err(gone());
    }
    let _lock = mailbox.lock_checkout(&checkout, LOCK_TIMEOUT)?.ok_or_else(|| kept("it is being moved"))?;
    let state = RepoState::of(mailbox, &checkout.repository)?;
    let listed = state.repo.worktrees()?.into_iter().find(|each| disk::resolved(&each.folder) == folder);
    if state.worktree(&listed.ok_or_else(gone)?)?.removal != *picked {
        return Err(kept("its files have changed since they were listed"));
    }
    state.repo.remove_worktree(folder)
}

fn remove_branch(mailbox: &Mailbox, repository: &str, name: &str, picked: &Oid) -> Result<()> {
    let state = RepoState::of(mailbox, repository)?;
    state.branch(name, picked)?;
    if state.repo.worktrees()?.iter().any(|each| each.branch.as_deref() == Some(name)) {
        return Err(kept("a worktree has it checked out"));
    }
    match state.repo.branch_tip(name)? {
        None => Ok(()),
        Some(tip) if tip == *picked => state.repo.delete_branch(name),
        Some(_) => Err(kept("it has moved since it was listed")),
    }
}
