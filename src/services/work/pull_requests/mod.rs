//! The way of landing that ends on GitHub. `publish` pushes an accepted round, and `watch` follows its pull request.

mod publish;
mod watch;

pub use watch::watch_pull_requests;

use super::repo;
use crate::mailbox::{Agent, Mailbox};
use crate::system::gh::{self, GitHub};
use crate::system::git::Repo;
use crate::team::error::{Code, Result};
use crate::team::work::checkout::Checkout;
use crate::team::work::oid::Oid;
use crate::team::work::pull_request::{PullRequest, RemoteBase};

fn github<'a>(repo: &'a Repo, target: &'a RemoteBase) -> GitHub<'a> {
    GitHub { folder: repo.work_tree.as_deref().unwrap_or(&repo.common_dir), repository: &target.repository }
}

fn fetch(repo: &Repo, target: &RemoteBase, branch: &str) -> Result<Option<Oid>> {
    repo.fetch(&target.remote, branch).map_err(|error| gh::remote_failure(error, "Check that `git fetch` works."))
}

fn fetch_base(repo: &Repo, target: &RemoteBase) -> Result<Oid> {
    let RemoteBase { remote, base, .. } = target;
    let gone = || Code::WrongState.error(format!("{remote} has no branch {base}"), "Push it, or restore it there.");
    fetch(repo, target, base)?.ok_or_else(gone)
}

/// Merges what others have pushed to the member's pull requests into the files of `checkout`. Returns each pull request,
/// with the files that conflict.
pub(super) fn merge_others_commits(agent: Agent<'_>, checkout: &Checkout) -> Result<Vec<(PullRequest, Vec<String>)>> {
    let repo = repo(&agent, checkout);
    let mut taken = Vec::new();
    for attempt in agent.unfinished_in(checkout)?.iter().filter(|attempt| attempt.owner == agent.id()) {
        let Some(pull_request) = agent.pull_request(attempt.id)? else { continue };
        let Some(head) = pull_request.others_commits() else { continue };
        let files = repo.snapshot(agent.path())?.tree;
        let base = without_others_changes(&agent, &repo, &pull_request, head)?;
        let conflicts = repo.merge_into_files(&base, &files, head, &format!("pull request {pull_request}"))?;
        agent.as_system().record_merged_head(attempt.id, head)?;
        taken.push((pull_request, conflicts));
    }
    Ok(taken)
}

/// What `head` would be without the others' own changes. They may have merged the base too, which is not theirs.
fn without_others_changes(mailbox: &Mailbox, repo: &Repo, pull_request: &PullRequest, head: &Oid) -> Result<Oid> {
    let RemoteBase { remote, base, .. } = &pull_request.target;
    let base = repo.remote_tip(remote, base)?;
    let fork_of = |commit: &Oid| base.as_ref().map_or(Ok(None), |base| repo.merge_base(commit, &[base]));
    let known = pull_request
        .merged_head
        .clone()
        .map_or_else(|| mailbox.last_pushed(pull_request.attempt), |known| Ok(Some(known)))?;
    let Some(known) = known else { return repo.tree_of(fork_of(head)?.as_ref()) };
    let (Some(from), Some(to)) = (fork_of(&known)?, fork_of(head)?) else { return Ok(known) };
    Ok(repo.apply(&from, &to, &known)?.unwrap_or(known))
}
