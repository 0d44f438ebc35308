//! Reads issues from the repository that work is pushed to, for importing them.

use std::path::Path;

use super::base::repository_of;
use crate::mailbox::Mailbox;
use crate::system::gh::GitHub;
use crate::system::git::Repo;
use crate::team::error::{Code, Result};
use crate::team::work::import::{ImportEntry, ImportOrigin, ImportPreview};
use crate::team::work::issue::MOST_ISSUES;

/// The open issues that have every label, oldest first.
pub fn preview_issues(mailbox: &Mailbox, folder: &Path, labels: &[String]) -> Result<ImportPreview> {
    let repository = repository_around(folder)?;
    // gh does not say that it has stopped, so one more is asked for.
    let mut entries = GitHub { folder, repository: &repository }.open_issues(labels, MOST_ISSUES + 1)?;
    let is_cut_short = entries.len() > MOST_ISSUES;
    entries.truncate(MOST_ISSUES);
    entries.reverse();
    mailbox.preview_import(ImportOrigin::Issues { has_labels: !labels.is_empty(), is_cut_short }, entries)
}

pub fn read_issue(folder: &Path, number: u64) -> Result<ImportEntry> {
    GitHub { folder, repository: &repository_around(folder)? }.open_issue(number)
}

/// The main checkout decides, so that a number means the same issue in every worktree.
fn repository_around(folder: &Path) -> Result<String> {
    let missing = |message: String, hint| Code::WrongState.error(message, hint);
    let Some(repo) = Repo::discover(folder) else {
        let message = format!("{} is in no git repository", folder.display());
        return Err(missing(message, "Start in a clone of the repository that has the issues."));
    };
    let upstream = Repo::open(&repo.common_dir).branch().map(|branch| repo.upstream(&branch)).transpose()?.flatten();
    let Some(remote) = upstream.map(|upstream| upstream.remote).or(repo.default_remote()?) else {
        return Err(missing("this repository has no remote".into(), "Add it with `git remote add origin URL`."));
    };
    repository_of(&repo, &remote)?.ok_or_else(|| {
        let message = format!("the remote {remote} is no repository on GitHub");
        missing(message, "Correct its address with `git remote set-url`.")
    })
}
