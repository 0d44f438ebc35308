//! Commits, and how they descend from each other.

use std::collections::{HashMap, HashSet};

use super::Repo;
use super::run::SHORT_TIMEOUT;
use crate::team::error::Result;
use crate::team::work::oid::Oid;

impl Repo {
    /// The tree of a commit, or the empty tree for none.
    pub fn tree_of(&self, commit: Option<&Oid>) -> Result<Oid> {
        match commit {
            Some(commit) => self.git(["rev-parse", &format!("{commit}^{{tree}}")]).oid(),
            None => self.git(["mktree"]).oid(),
        }
    }

    /// The newest commit that `one` shares with any of `others`. `None` if they share no history.
    pub fn merge_base(&self, one: &Oid, others: &[&Oid]) -> Result<Option<Oid>> {
        self.git(["merge-base", one.as_str()]).args(others.iter().map(|other| other.as_str())).found_oid()
    }

    /// How many commits `tip` has that `base` lacks.
    pub fn count_commits(&self, base: &Oid, tip: &Oid) -> Result<usize> {
        Ok(self.git(["rev-list", &format!("{base}..{tip}"), "--"]).oids()?.len())
    }

    pub fn is_ancestor(&self, commit: &Oid, of: &Oid) -> Result<bool> {
        Ok(self.git(["merge-base", "--is-ancestor", commit.as_str(), of.as_str()]).found()?.is_some())
    }

    /// Whether `commit` is in the history of `tip`. Unlike [`Self::is_ancestor`], it says no for a pruned commit.
    pub fn has_commit(&self, tip: &Oid, commit: &Oid) -> Result<bool> {
        Ok(self.resolve(commit.as_str())?.is_some() && self.is_ancestor(commit, tip)?)
    }

    /// The newest commit on the way from `base` to `tip` that has none of `unwanted` in its history.
    pub fn newest_without(&self, base: &Oid, tip: &Oid, unwanted: &HashSet<Oid>) -> Result<Option<Oid>> {
        let listing =
            self.git(["rev-list", "--topo-order", "--reverse", "--parents", &format!("{base}..{tip}"), "--"]).text()?;
        let mut tainted: HashSet<&str> = unwanted.iter().map(Oid::as_str).collect();
        let mut first_parents = HashMap::new();
        for line in listing.lines() {
            let mut ids = line.split(' ');
            let commit = ids.next().unwrap_or_default();
            first_parents.insert(commit, ids.clone().next().unwrap_or_default());
            if ids.any(|parent| tainted.contains(parent)) {
                tainted.insert(commit);
            }
        }
        let way_back = std::iter::successors(Some(tip.as_str()), |commit| first_parents.get(commit).copied());
        let mut new = way_back.take_while(|commit| first_parents.contains_key(commit));
        new.find(|commit| !tainted.contains(commit)).map(str::parse).transpose()
    }

    /// The messages of the commits that `tip` has and `known` lack, oldest first and without merges.
    pub fn messages(&self, tip: Option<&Oid>, known: &[&Oid]) -> Result<Vec<String>> {
        let Some(tip) = tip else { return Ok(Vec::new()) };
        let format = ["log", "-z", "--format=%B", "--encoding=UTF-8", "--no-show-signature"];
        let log = self.git(format).args(["--no-merges", "--reverse", "--ignore-missing", tip.as_str(), "--not"]);
        log.args(known.iter().map(|commit| commit.as_str())).args(["--"]).fields()
    }

    /// The short hash and the subject of the commit that is checked out.
    pub fn last_commit(&self) -> Result<String> {
        let line = self.git(["log", "-1", "--no-show-signature", "--format=%h %s"]).timeout(SHORT_TIMEOUT).text()?;
        Ok(crate::text::headline(&line))
    }

    /// Commits every file of the work tree, ignored or not.
    pub fn commit_all(&self, message: &str) -> Result<()> {
        self.git_write(["add", "--all", "--force"]).run()?;
        self.git_write(["commit", "--quiet", "--allow-empty", "--message", message]).run()
    }
}
