//! Branches and remotes. A ref that is missing is `None`, and a failure of git is an error.

use std::collections::BTreeMap;
use std::fs;

use super::Repo;
use super::run::SHORT_TIMEOUT;
use crate::team::error::Result;
use crate::team::work::oid::Oid;

pub(super) const HEADS: &str = "refs/heads/";

/// A branch's full name, which no tag or remote can shadow.
pub(super) fn branch_ref(branch: &str) -> String {
    format!("{HEADS}{branch}")
}

pub struct Tip {
    pub commit: Oid,
    pub tree: Oid,
}

impl Repo {
    /// The branch that is checked out or being rebased. `None` on a detached head.
    pub fn branch(&self) -> Option<String> {
        let named = ["rebase-merge/head-name", "rebase-apply/head-name", "HEAD"].iter().find_map(|file| {
            let head = fs::read_to_string(self.git_dir.join(file)).ok()?;
            Some(head.trim().trim_start_matches("ref: ").strip_prefix(HEADS)?.to_owned())
        });
        // With reftable storage, HEAD holds only this placeholder.
        match named.as_deref() {
            Some(".invalid") => self.head_branch().ok()?,
            _ => named,
        }
    }

    /// The branch that `HEAD` is on, which is none during a rebase.
    fn head_branch(&self) -> Result<Option<String>> {
        let name = self.git(["symbolic-ref", "--quiet", "HEAD"]).timeout(SHORT_TIMEOUT).found()?;
        Ok(name.and_then(|name| name.strip_prefix(HEADS).map(str::to_owned)))
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Result<Option<Oid>> {
        self.resolve("HEAD")
    }

    /// The commit that a user means by `revision`, by git's own rules.
    pub fn resolve(&self, revision: &str) -> Result<Option<Oid>> {
        self.git(["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")])
            .found_oid()
    }

    pub fn branch_tip(&self, branch: &str) -> Result<Option<Oid>> {
        self.tip(&branch_ref(branch))
    }

    pub fn tip_with_tree(&self, branch: &str) -> Result<Option<Tip>> {
        let ids = self.ref_fields(&branch_ref(branch), "%(objectname) %(tree)")?;
        let ids = ids.as_deref().and_then(|ids| ids.split_once(' '));
        ids.map(|(commit, tree)| Ok(Tip { commit: commit.parse()?, tree: tree.parse()? })).transpose()
    }

    /// As it was last fetched.
    pub fn remote_tip(&self, remote: &str, branch: &str) -> Result<Option<Oid>> {
        self.tip(&format!("refs/remotes/{remote}/{branch}"))
    }

    /// The tip of what a branch pulls from.
    pub fn upstream_tip(&self, branch: &str) -> Result<Option<Oid>> {
        let upstream = self.ref_fields(&branch_ref(branch), "%(upstream)")?.filter(|name| !name.is_empty());
        upstream.map_or(Ok(None), |name| self.tip(&name))
    }

    /// `origin`, or else the first.
    pub fn default_remote(&self) -> Result<Option<String>> {
        let remotes = self.git(["remote"]).text()?;
        Ok(remotes.lines().find(|name| *name == "origin").or(remotes.lines().next()).map(str::to_owned))
    }

    pub fn branch_tips(&self) -> Result<BTreeMap<String, Oid>> {
        let listed = self.git(["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", HEADS]).text()?;
        listed
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(name, tip)| Ok((name.to_owned(), tip.parse()?)))
            .collect()
    }

    /// The branch that the remote calls its default, or else `main` or `master`.
    pub fn default_branch(&self) -> Result<Option<String>> {
        let named = self.ref_fields("refs/remotes/origin/HEAD", "%(symref:lstrip=3)")?.filter(|name| !name.is_empty());
        let tips = self.branch_tips()?;
        Ok(named.into_iter().chain(["main", "master"].map(str::to_owned)).find(|name| tips.contains_key(name)))
    }

    pub fn is_branch_name(&self, name: &str) -> bool {
        // git also expands names such as @{-1} here.
        self.git(["check-ref-format", "--branch", name]).text().is_ok_and(|expanded| expanded.trim_end() == name)
    }

    fn tip(&self, full_name: &str) -> Result<Option<Oid>> {
        self.ref_fields(full_name, "%(objectname)")?.as_deref().map(str::parse).transpose()
    }

    /// Of exactly this ref. `rev-parse` would go on to others whose names end the same way.
    pub(super) fn ref_fields(&self, full_name: &str, format: &str) -> Result<Option<String>> {
        let listed = self.git(["for-each-ref", &format!("--format=%(refname) {format}"), full_name]).text()?;
        Ok(listed.lines().find_map(|line| line.strip_prefix(full_name)?.strip_prefix(' ')).map(str::to_owned))
    }
}
