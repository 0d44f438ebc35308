//! Finds a change in a branch's history, however it got there: merged, rebased, picked or squashed.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::Path;

use super::refs::branch_ref;
use super::run::Git;
use super::{Repo, Store, object_format};
use crate::team::error::{Context, Result};
use crate::team::work::oid::Oid;

/// How far back a copy is looked for, among the commits that touch the change's files.
const MOST_CANDIDATES: usize = 20;
/// Any of a change's files leads to its copy, so a command line need not take them all.
const MOST_PATHSPECS: usize = 100;

impl Repo {
    /// Whether merging the change from `from` to `to` into `commit` is clean, and changes nothing at all.
    pub fn provably_has(&self, commit: &Oid, from: &Oid, to: &Oid) -> Result<bool> {
        // A merge driver such as `ours` would say yes to anything, so this merges in a repository that has none.
        let scratch = tempfile::tempdir().context("make a temporary folder")?;
        make_plain_git_dir(scratch.path(), commit).context("make a temporary repository")?;
        let store = self.store.clone().unwrap_or_else(|| Store::open(self.common_dir.join("objects")));
        let plain = Self { git_dir: scratch.path().to_owned(), store: Some(store), ..Self::open(&self.common_dir) };
        let tree = self.tree_of(Some(commit))?;
        Ok(plain.apply(from, to, &tree)? == Some(tree))
    }

    /// Whether a commit in the history of `tip` had the change: the author's own `head`, or one that came after both
    /// that and `looked_at`. It may have been edited, dropped in a merge or reverted since.
    pub fn once_had(
        &self,
        tip: &Oid,
        from: &Oid,
        to: &Oid,
        head: Option<&Oid>,
        looked_at: Option<&Oid>,
    ) -> Result<bool> {
        let known = Vec::from_iter(head.into_iter().chain(looked_at));
        let mut candidates = self.newest_touching(tip, &known, from, to)?;
        if let Some(head) = head
            && self.has_commit(tip, head)?
        {
            candidates.insert(0, head.clone());
        }
        for candidate in candidates.iter().filter(|candidate| *candidate != tip) {
            if self.provably_has(candidate, from, to)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether `commit` has the change from `from` to `to`. An earlier commit will do, since the lines of a squashed
    /// copy may have been edited since.
    pub fn has_change(&self, commit: &Oid, from: &Oid, to: &Oid) -> Result<bool> {
        let earlier = self.newest_touching(commit, &[to], from, to)?;
        Ok(self.first_having(std::iter::once(commit).chain(&earlier), from, to)?.is_some())
    }

    /// The first commit on the way from `fork` to `tip` that has the change from `from` to `to`.
    pub fn first_with_change(&self, fork: &Oid, tip: &Oid, from: &Oid, to: &Oid) -> Result<Option<Oid>> {
        let log = self.git(["rev-list", "--first-parent", "--reverse", &format!("{fork}..{tip}")]);
        self.first_having(self.touching(log, from, to)?.iter().take(MOST_CANDIDATES), from, to)
    }

    fn first_having<'a>(&self, commits: impl Iterator<Item = &'a Oid>, from: &Oid, to: &Oid) -> Result<Option<Oid>> {
        for commit in commits {
            if self.apply(from, to, commit)? == Some(self.tree_of(Some(commit))?) {
                return Ok(Some(commit.clone()));
            }
        }
        Ok(None)
    }

    /// The newest commits that `tip` has and `known` lack, and that touch a file of the change.
    fn newest_touching(&self, tip: &Oid, known: &[&Oid], from: &Oid, to: &Oid) -> Result<Vec<Oid>> {
        let limit = format!("--max-count={MOST_CANDIDATES}");
        let log = self.git(["rev-list", "--full-history", "--ignore-missing", &limit, tip.as_str(), "--not"]);
        self.touching(log.args(known.iter().map(|commit| commit.as_str())), from, to)
    }

    /// Runs `log` for the files of the change.
    fn touching(&self, log: Git<'_>, from: &Oid, to: &Oid) -> Result<Vec<Oid>> {
        let paths = self.differing_paths(from, to)?;
        log.args(["--"]).args(paths.iter().take(MOST_PATHSPECS)).env("GIT_LITERAL_PATHSPECS", "1").oids()
    }

    /// The object at each of `paths` that the branch has.
    pub fn objects_at(&self, branch: &str, paths: &[&str]) -> Result<HashMap<String, Oid>> {
        let list = self.git(["ls-tree", "-z", "--full-tree", &branch_ref(branch), "--"]).args(paths);
        let entries = list.env("GIT_LITERAL_PATHSPECS", "1").fields()?;
        let objects = entries.iter().filter_map(|entry| {
            let (facts, path) = entry.split_once('\t')?;
            Some((path.to_owned(), facts.rsplit(' ').next()?.parse().ok()?))
        });
        Ok(objects.collect())
    }
}

/// With no objects of its own, and every file merged by git's own driver. `id` shows which hash it is to use.
fn make_plain_git_dir(folder: &Path, id: &Oid) -> io::Result<()> {
    let hash = object_format(id);
    fs::create_dir(folder.join("refs"))?;
    fs::create_dir(folder.join("info"))?;
    fs::write(folder.join("HEAD"), "ref: refs/heads/none\n")?;
    fs::write(
        folder.join("config"),
        format!("[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = {hash}\n"),
    )?;
    fs::write(folder.join("info/attributes"), "* merge\n")
}
