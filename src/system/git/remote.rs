//! Fetching and pushing one branch at a time. No local branch moves, and no push is forced.

use std::time::Duration;

use super::Repo;
use super::refs::{HEADS, branch_ref};
use crate::team::error::Result;
use crate::team::work::oid::Oid;

const LIST_TIMEOUT: Duration = Duration::from_mins(1);
/// A `pre-push` hook may run a whole test suite.
const PUSH_TIMEOUT: Duration = Duration::from_mins(30);

/// The remote's branch that a local one tracks.
pub struct Upstream {
    pub remote: String,
    pub branch: String,
}

impl Repo {
    pub fn upstream(&self, branch: &str) -> Result<Option<Upstream>> {
        let fields = self.ref_fields(&branch_ref(branch), "%(upstream:remotename) %(upstream:remoteref)")?;
        Ok(fields.and_then(|fields| {
            let (remote, name) = fields.split_once(' ').filter(|(remote, _)| *remote != ".")?;
            Some(Upstream { remote: remote.to_owned(), branch: name.strip_prefix(HEADS)?.to_owned() })
        }))
    }

    /// As it is configured, and as `insteadOf` rewrites that.
    pub fn remote_urls(&self, remote: &str) -> Result<Vec<String>> {
        let Some(configured) = self.git(["config", "--get", &format!("remote.{remote}.url")]).found()? else {
            return Ok(Vec::new());
        };
        Ok(vec![configured, self.git(["remote", "get-url", "--", remote]).text()?.trim_end().to_owned()])
    }

    /// Returns the tip of the remote's branch, or `None` if it has no such branch.
    pub fn fetch(&self, remote: &str, branch: &str) -> Result<Option<Oid>> {
        let name = branch_ref(branch);
        let listed = self.git_write(["ls-remote", "--", remote, &name]).timeout(LIST_TIMEOUT).text()?;
        let tip = listed.lines().find_map(|line| line.strip_suffix(&name)?.strip_suffix('\t'));
        let Some(tip) = tip.map(str::parse).transpose()? else { return Ok(None) };
        if self.remote_tip(remote, branch)?.as_ref() == Some(&tip) {
            return Ok(Some(tip));
        }
        let options = ["--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc", "--refmap="];
        let refspec = format!("+{name}:refs/remotes/{remote}/{branch}");
        let fetch = || self.git_write(["fetch", "--quiet"]).args(options).args(["--", remote, &refspec]).run();
        // Of two fetches at once, one cannot lock the ref.
        fetch().or_else(|_| fetch())?;
        self.remote_tip(remote, branch)
    }

    /// The remote refuses it unless its branch only moves forward. `pre-push` runs, since Git LFS uploads from there.
    pub fn push(&self, remote: &str, commit: &Oid, branch: &str) -> Result<()> {
        let push = self.git_write(["push", "--quiet", "--no-follow-tags", "--no-recurse-submodules", "--", remote]);
        push.args([format!("{commit}:{}", branch_ref(branch))]).with_hooks().timeout(PUSH_TIMEOUT).run()
    }
}
