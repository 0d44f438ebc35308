//! Which worktrees and branches have nothing that is in use or has yet to land.
//!
//! A landing is a new commit on the base, so git never sees its branch as merged. The mailbox's records tell.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::BRANCH_PREFIX;
use crate::mailbox::Mailbox;
use crate::services::{checkout, work};
use crate::system::git::{Repo, WorktreeEntry};
use crate::system::{disk, folder_summary, process};
use crate::team::error::{Code, Context, Error, Result};
use crate::team::work::checkout::Checkout;
use crate::team::work::oid::Oid;
use crate::team::work::removal::{LandedRound, Removal};
use crate::text::{byte_size, counted, one_line};

#[derive(Serialize)]
pub struct Finished {
    pub removal: Removal,
    pub size: String,
    /// What is in no commit, and would be deleted for good.
    pub ignored: Vec<String>,
}

/// Worktrees come before their branches, which cannot be removed sooner. This reads every file's size.
pub fn finished(mailbox: &Mailbox) -> Result<Vec<Finished>> {
    let mut found = Vec::new();
    for repository in mailbox.known_repositories()?.iter().filter(|folder| Path::new(folder).is_dir()) {
        let state = RepoState::of(mailbox, repository)?;
        let mut checked_out = BTreeSet::new();
        for listed in state.repo.worktrees()? {
            match state.worktree(&listed) {
                Ok(worktree) => found.push(worktree),
                Err(_) => checked_out.extend(listed.branch),
            }
        }
        let branches = state.repo.branch_tips()?.into_iter().filter(|(name, _)| !checked_out.contains(name));
        found.extend(branches.filter_map(|(name, tip)| state.branch(&name, &tip).ok()));
    }
    Ok(found)
}

/// What is known of one repository. Its errors say why something has to stay.
pub(super) struct RepoState<'a> {
    mailbox: &'a Mailbox,
    pub repo: Repo,
    /// The repository, with no work tree.
    checkout: Checkout,
    landed: Vec<LandedRound>,
    /// The bases, and the branches of unfinished work.
    needed_branches: Vec<String>,
    working_folders: Vec<PathBuf>,
}

impl<'a> RepoState<'a> {
    pub fn of(mailbox: &'a Mailbox, repository: &str) -> Result<Self> {
        let checkout = Checkout { repository: repository.to_owned(), ..Checkout::default() };
        let repo = work::repo(mailbox, &checkout);
        let mut needed_branches = mailbox.needed_branches(repository)?;
        needed_branches.extend(repo.default_branch()?);
        let landed = mailbox.landed_rounds(repository)?;
        Ok(Self { mailbox, repo, checkout, landed, needed_branches, working_folders: process::working_folders() })
    }

    pub fn worktree(&self, listed: &WorktreeEntry) -> Result<Finished> {
        let checkout = checkout::discover(&listed.folder);
        let folder = Path::new(&checkout.work_tree);
        let repo = Repo::of(&checkout);
        let rounds: Vec<_> = self.landed.iter().filter(|round| round.work_tree == checkout.work_tree).collect();
        let is_known = !rounds.is_empty() || self.mailbox.is_our_worktree(&checkout)?;
        if !is_known || !repo.is_worktree() || folder != disk::resolved(&listed.folder) {
            return Err(kept("it is not a worktree of the team's"));
        }
        if listed.is_locked {
            return Err(kept("it is locked"));
        }
        self.check_unused(&checkout)?;
        if let Some(operation) = repo.operation_under_way() {
            return Err(kept(format!("a {operation} is under way there")));
        }
        // The stamp comes first, so that a change while git reads the files shows when they are removed.
        let all = folder_summary::of(folder).context(format_args!("read {}", folder.display()))?;
        let uncommitted = repo.uncommitted()?;
        if let Some(first) = uncommitted.files.first() {
            let count = counted(uncommitted.files.len(), "uncommitted file");
            return Err(kept(format!("it has {count}, such as {first}")));
        }
        if let Some(inner) = uncommitted.repositories.first() {
            return Err(kept(format!("{inner} in it is a repository or a worktree of its own")));
        }
        let head = repo.head()?.ok_or_else(|| kept("it has no commit"))?;
        self.check_landed(&head, self.mailbox.base_branch(&checkout)?, &rounds)?;

        let describe = |path: &String| {
            let entry = folder_summary::of(&folder.join(path)).context(format_args!("read {path}"))?;
            let files = if path.ends_with('/') { format!("{}, ", counted(entry.files, "file")) } else { String::new() };
            Ok(one_line(&format!("{path} ({files}{})", byte_size(entry.bytes))))
        };
        let ignored = uncommitted.ignored.iter().map(describe).collect::<Result<_>>()?;
        let removal = Removal::Worktree { folder: checkout.work_tree.clone(), files: format!("{:016x}", all.stamp) };
        Ok(Finished { removal, size: byte_size(all.bytes), ignored })
    }

    pub fn branch(&self, name: &str, tip: &Oid) -> Result<Finished> {
        let rounds: Vec<_> = self.landed.iter().filter(|round| round.branch.as_deref() == Some(name)).collect();
        if rounds.is_empty() && !name.starts_with(BRANCH_PREFIX) {
            return Err(kept("it is not a branch of the team's"));
        }
        if self.needed_branches.iter().any(|needed| needed == name) {
            return Err(kept("other work needs it"));
        }
        let base = self.mailbox.base_branch(&Checkout { branch: Some(name.to_owned()), ..self.checkout.clone() })?;
        let fork = self.check_landed(tip, base, &rounds)?;
        let size = counted(self.repo.count_commits(&fork, tip)?, "commit");
        let removal =
            Removal::Branch { repository: self.checkout.repository.clone(), name: name.to_owned(), tip: tip.clone() };
        Ok(Finished { removal, size, ignored: Vec::new() })
    }

    fn check_unused(&self, checkout: &Checkout) -> Result<()> {
        if disk::resolved(self.mailbox.path()).starts_with(&checkout.work_tree) {
            return Err(kept("the mailbox is in it"));
        }
        if let Some(name) = self.mailbox.running_in(&checkout.work_tree)? {
            return Err(kept(format!("{name} is running there")));
        }
        if self.working_folders.iter().any(|folder| folder.starts_with(&checkout.work_tree)) {
            return Err(kept("a process is running there"));
        }
        if self.mailbox.has_work_in(&checkout.work_tree)? {
            return Err(kept("work there is under way"));
        }
        Ok(())
    }

    /// Returns the last commit that `tip` shares with its base.
    fn check_landed(&self, tip: &Oid, base: Option<String>, rounds: &[&LandedRound]) -> Result<Oid> {
        let unlanded = || kept("it has commits that have not landed");
        let base = rounds.first().map(|round| round.base.clone()).or(base).ok_or_else(unlanded)?;
        let base = work::base_tip(self.mailbox, &self.repo, &base)?.ok_or_else(unlanded)?;
        let fork = self.repo.merge_base(&base, &[tip])?.ok_or_else(unlanded)?;
        let has_landed = fork == *tip
            || (!rounds.is_empty() && self.repo.has_change(&base, &fork, tip)?)
            // A round whose trees have been pruned proves nothing.
            || rounds.iter().any(|round| self.landed_in(round, &base, &fork, tip).unwrap_or(false));
        if has_landed { Ok(fork) } else { Err(unlanded()) }
    }

    /// Whether everything from `fork` to `tip` had landed with `round`, whatever the base has done since.
    fn landed_in(&self, round: &LandedRound, base: &Oid, fork: &Oid, tip: &Oid) -> Result<bool> {
        let (Some(before), Some(after)) = (&round.old_tip, &round.new_tip) else { return Ok(false) };
        if !self.repo.has_commit(base, after)? {
            return Ok(false);
        }
        // Edits that were never committed may have replaced what the commits say.
        Ok(self.repo.has_change(after, fork, tip)?
            || (round.head.as_ref() == Some(tip) && self.repo.has_change(before, fork, &round.start)?))
    }
}

pub(super) fn kept(cause: impl Into<String>) -> Error {
    Code::WrongState.error(cause.into(), "Run :clean to see what can go now.")
}
