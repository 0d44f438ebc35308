//! Where a base branch stands. With pull requests that is the remote's branch, so that the person's unpushed commits
//! are in nobody's way, and in nobody's work.

use crate::mailbox::Mailbox;
use crate::system::gh;
use crate::system::git::{Repo, Tip, Upstream};
use crate::team::error::{Code, Result};
use crate::team::work::oid::Oid;
use crate::team::work::pull_request::{RemoteBase, repository_at};
use crate::text::{headline, mask_secrets};

/// As it was last fetched.
pub fn base_tip(mailbox: &Mailbox, repo: &Repo, base: &str) -> Result<Option<Oid>> {
    remote_tip(mailbox, repo, base)?.map_or_else(|| repo.branch_tip(base), |tip| Ok(Some(tip)))
}

pub(super) fn tip_with_tree(mailbox: &Mailbox, repo: &Repo, base: &str) -> Result<Option<Tip>> {
    remote_tip(mailbox, repo, base)?.map_or_else(|| repo.tip_with_tree(base), |tip| with_tree(repo, tip).map(Some))
}

pub(super) fn with_tree(repo: &Repo, commit: Oid) -> Result<Tip> {
    Ok(Tip { tree: repo.tree_of(Some(&commit))?, commit })
}

/// `None` unless work lands through pull requests.
pub(super) fn remote_tip(mailbox: &Mailbox, repo: &Repo, base: &str) -> Result<Option<Oid>> {
    if mailbox.work_settings()?.opens_pull_requests() { repo.upstream_tip(base) } else { Ok(None) }
}

/// For work that is about to begin. Returns where it starts, unless that is the local branch. Work can begin offline.
pub fn fetch_base(mailbox: &Mailbox, repo: &Repo, base: &str) -> Result<Option<Oid>> {
    if mailbox.work_settings()?.opens_pull_requests()
        && let Some(Upstream { remote, branch }) = repo.upstream(base)?
        && let Err(error) = repo.fetch(&remote, &branch)
    {
        let cause = headline(&mask_secrets(&error.message));
        let note = format!("could not fetch {remote}/{branch}, so work starts from its last fetch: {cause}");
        mailbox.as_system().post_note(&note)?;
    }
    remote_tip(mailbox, repo, base)
}

/// Any host will do, since the person has asked for pull requests, and gh knows whether it is GitHub.
pub(super) fn target(repo: &Repo, base: &str) -> Result<RemoteBase> {
    let Some(Upstream { remote, branch }) = repo.upstream(base)? else {
        let hint = format!("Push it with `git push -u origin {base}`, or set another way of landing.");
        return Err(Code::WrongState.error(format!("{base} tracks no remote branch"), hint));
    };
    let Some(repository) = repository_of(repo, &remote)? else {
        let hint = "Correct its address with `git remote set-url`, or set another way of landing.";
        return Err(Code::WrongState.error(format!("the remote {remote} is no repository on GitHub"), hint));
    };
    Ok(RemoteBase { remote, repository, base: branch })
}

/// As `HOST/OWNER/NAME`.
pub(super) fn repository_of(repo: &Repo, remote: &str) -> Result<Option<String>> {
    Ok(repo.remote_urls(remote)?.iter().find_map(|url| repository_at(url)))
}

/// Such as `origin/main`, if work for `base` goes by pull request, or may once the person has been asked.
pub(super) fn upstream_on_github(mailbox: &Mailbox, repo: &Repo, base: &str) -> Result<Option<String>> {
    let settings = mailbox.work_settings()?;
    if settings.landing.is_some() && !settings.opens_pull_requests() {
        return Ok(None);
    }
    let is_wanted = |target: &RemoteBase| settings.opens_pull_requests() || gh::is_github(&target.repository);
    Ok(target(repo, base).ok().filter(is_wanted).map(|target| format!("{}/{}", target.remote, target.base)))
}
