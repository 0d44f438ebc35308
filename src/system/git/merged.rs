//! Whether a branch has a change that telepathy did not land there.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::Path;

use super::refs::branch_ref;
use super::{Repo, Store};
use crate::team::error::{Context, Result};
use crate::team::work::oid::Oid;

/// How far back a copy is looked for, among the commits that touch the change's files.
const MOST_CANDIDATES: &str = "--max-count=20";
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
        let log = self.git(["rev-list", "--full-history", "--ignore-missing", MOST_CANDIDATES, tip.as_str(), "--not"]);
        let log =
            log.args(head.into_iter().chain(looked_at).map(Oid::as_str)).args(["--"]).env("GIT_LITERAL_PATHSPECS", "1");
        let mut candidates = log.args(self.differing_paths(from, to)?.iter().take(MOST_PATHSPECS)).oids()?;
        if let Some(head) = head
            && self.resolve(head.as_str())?.is_some()
            && self.is_ancestor(head, tip)?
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
    let hash = if id.as_str().len() == 64 { "sha256" } else { "sha1" };
    fs::create_dir(folder.join("refs"))?;
    fs::create_dir(folder.join("info"))?;
    fs::write(folder.join("HEAD"), "ref: refs/heads/none\n")?;
    fs::write(
        folder.join("config"),
        format!("[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = {hash}\n"),
    )?;
    fs::write(folder.join("info/attributes"), "* merge\n")
}
