//! Merging trees, apart from any work tree or index.

use super::Repo;
use super::refs::branch_ref;
use crate::team::error::{Context, Result};
use crate::team::work::oid::Oid;

/// How far back a squashed copy is looked for, among the commits that touch the change's files.
const MOST_CANDIDATES: &str = "--max-count=20";
/// Any of a change's files leads to its squashed copy, so a command line need not take them all.
const MOST_PATHSPECS: usize = 100;

/// Fixed, so that asking again adds no object and needs no configured identity.
const TRIAL_IDENTITY: [(&str, &str); 3] =
    [("NAME", "telepathy"), ("EMAIL", "telepathy@localhost"), ("DATE", "2000-01-01T00:00:00Z")];

pub struct Merged {
    /// With conflict markers, if there are any.
    pub tree: Oid,
    /// The files that conflict. A conflict may name none, so this cannot tell that there is none.
    pub conflicts: Vec<String>,
    pub is_clean: bool,
}

impl Repo {
    /// A three-way merge, as `git merge` makes it. Each is a tree or a commit. Attributes come from this work tree.
    pub fn merge_trees(&self, base: &Oid, ours: &Oid, theirs: &Oid) -> Result<Merged> {
        if base == ours || base == theirs || ours == theirs {
            let tree = self.tree_of(Some(if base == ours { theirs } else { ours }))?;
            return Ok(Merged { tree, conflicts: Vec::new(), is_clean: true });
        }
        // git 2.39 takes no merge base but the one that it finds.
        let base = self.trial_commit(base, None)?;
        let sides = [self.trial_commit(ours, Some(&base))?, self.trial_commit(theirs, Some(&base))?];
        let merge = self.git(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"]);
        let output = merge.config("merge.conflictStyle=merge").args(sides.iter().map(Oid::as_str)).output(&[0, 1])?;
        let listing = String::from_utf8_lossy(&output.stdout);
        let mut fields = listing.split('\0').filter(|field| !field.is_empty());
        let tree = fields.next().unwrap_or_default().parse()?;
        Ok(Merged { tree, conflicts: fields.map(str::to_owned).collect(), is_clean: output.status.success() })
    }

    /// The files that differ between two trees in a conflict marker of [`Self::merge_trees`].
    pub fn with_new_markers(&self, from: &Oid, to: &Oid) -> Result<Vec<String>> {
        let diff = self.git(["diff-tree", "-r", "-z", "--name-only", "-G^(<{7}|>{7}) [0-9a-f]{40}"]);
        diff.args([from.as_str(), to.as_str()]).fields()
    }

    /// `onto` with the change from `from` to `to`. `None` if they conflict.
    pub fn apply(&self, from: &Oid, to: &Oid, onto: &Oid) -> Result<Option<Oid>> {
        let merged = self.merge_trees(from, onto, to)?;
        Ok(merged.is_clean.then_some(merged.tree))
    }

    pub(super) fn trial_commit(&self, tree: &Oid, parent: Option<&Oid>) -> Result<Oid> {
        let mut commit = self.git(["commit-tree", "--no-gpg-sign", "-m", "trial", &format!("{tree}^{{tree}}")]);
        commit = commit.args(parent.into_iter().flat_map(|parent| ["-p", parent.as_str()]));
        for (field, value) in TRIAL_IDENTITY {
            commit = commit.env(&format!("GIT_AUTHOR_{field}"), value).env(&format!("GIT_COMMITTER_{field}"), value);
        }
        commit.oid()
    }

    /// Whether `commit` has the change from `from` to `to`, however it got there: merged, rebased, picked or squashed.
    /// An earlier commit will do, since the lines of a squashed copy may have been edited since.
    pub fn has_change(&self, commit: &Oid, from: &Oid, to: &Oid) -> Result<bool> {
        let paths = self.differing_paths(from, to)?;
        let log =
            self.git(["rev-list", "--full-history", MOST_CANDIDATES, commit.as_str(), "--not", to.as_str(), "--"]);
        let earlier = log.args(paths.iter().take(MOST_PATHSPECS)).env("GIT_LITERAL_PATHSPECS", "1").oids()?;
        for candidate in std::iter::once(commit).chain(&earlier) {
            if self.apply(from, to, candidate)? == Some(self.tree_of(Some(candidate))?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `tree` with some files as they are in `other`.
    pub fn with_files_of<'a>(&self, tree: &Oid, other: &Oid, paths: impl IntoIterator<Item = &'a str>) -> Result<Oid> {
        let paths: String = paths.into_iter().map(|path| format!(":(literal){path}\0")).collect();
        if paths.is_empty() {
            return Ok(tree.clone());
        }
        let scratch = tempfile::tempdir_in(self.store.as_deref().unwrap_or(&self.common_dir))
            .context("make a temporary index")?;
        let on_scratch = |arguments: &[&str]| {
            self.git(arguments).config("core.splitIndex=false").env("GIT_INDEX_FILE", scratch.path().join("index"))
        };
        on_scratch(&["read-tree", tree.as_str()]).run()?;
        let reset = on_scratch(&[
            "reset",
            "--quiet",
            "--no-refresh",
            other.as_str(),
            "--pathspec-from-file=-",
            "--pathspec-file-nul",
        ]);
        reset.input(paths.as_bytes()).run()?;
        on_scratch(&["write-tree"]).oid()
    }

    /// Merges a branch into the one that is checked out.
    pub fn merge_branch(&self, branch: &str) -> Result<()> {
        self.git_write(["merge", "--quiet", "--ff", "--no-edit", &branch_ref(branch)]).run()
    }
}
