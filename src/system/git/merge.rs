//! Merging trees, apart from any work tree or index.

use super::Repo;
use super::refs::branch_ref;
use super::snapshot::ScratchIndex;
use crate::team::error::{Code, Result};
use crate::team::work::oid::Oid;

/// Fixed, so that asking again adds no object and needs no configured identity.
const TRIAL_IDENTITY: [(&str, &str); 3] =
    [("NAME", "telepathy"), ("EMAIL", "telepathy@localhost"), ("DATE", "2000-01-01T00:00:00Z")];

/// What the markers of a conflict call its sides. The name of what was merged follows the second.
const OUR_LABEL: &str = "your files";
const THEIR_LABEL: &str = "incoming from";

pub struct Merged {
    /// With conflict markers, if there are any.
    pub tree: Oid,
    /// The files that conflict. A conflict may name none, so this cannot tell that there is none.
    pub conflicts: Vec<String>,
    pub is_clean: bool,
    /// The commits after which git has named our side and theirs in the markers.
    sides: Option<[Oid; 2]>,
}

impl Repo {
    /// A three-way merge, as `git merge` makes it. Each is a tree or a commit. Attributes come from this work tree.
    pub fn merge_trees(&self, base: &Oid, ours: &Oid, theirs: &Oid) -> Result<Merged> {
        if base == ours || base == theirs || ours == theirs {
            let tree = self.tree_of(Some(if base == ours { theirs } else { ours }))?;
            return Ok(Merged { tree, conflicts: Vec::new(), is_clean: true, sides: None });
        }
        // git 2.39 takes no merge base but the one that it finds.
        let base = self.trial_commit(base, None)?;
        let sides = [self.trial_commit(ours, Some(&base))?, self.trial_commit(theirs, Some(&base))?];
        let merge = self.git(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"]);
        let output = merge.config("merge.conflictStyle=merge").args(sides.iter().map(Oid::as_str)).output(&[0, 1])?;
        let listing = String::from_utf8_lossy(&output.stdout);
        let mut fields = listing.split('\0').filter(|field| !field.is_empty());
        let tree = fields.next().unwrap_or_default().parse()?;
        let conflicts = fields.map(str::to_owned).collect();
        Ok(Merged { tree, conflicts, is_clean: output.status.success(), sides: Some(sides) })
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

    /// `tree` with some files as they are in `other`.
    pub fn with_files_of<'a>(&self, tree: &Oid, other: &Oid, paths: impl IntoIterator<Item = &'a str>) -> Result<Oid> {
        let paths: String = paths.into_iter().map(|path| format!(":(literal){path}\0")).collect();
        if paths.is_empty() {
            return Ok(tree.clone());
        }
        let index = ScratchIndex::new(self, self.scratch_folder())?;
        index.git(["read-tree", tree.as_str()]).run()?;
        let reset = index.git(["reset", "--quiet", "--no-refresh", other.as_str()]);
        reset.args(["--pathspec-from-file=-", "--pathspec-file-nul"]).input(paths.as_bytes()).run()?;
        index.git(["write-tree"]).oid()
    }

    /// Merges `theirs`, which is called `name`, into the work tree, whose snapshot is `files`. It writes nothing to the
    /// git folder. Returns the files that it has left conflict markers in.
    pub fn merge_into_files(&self, base: &Oid, files: &Oid, theirs: &Oid, name: &str) -> Result<Vec<String>> {
        if let Some(operation) = self.operation_under_way() {
            return Err(Code::WrongState.error(format!("a {operation} is under way"), "Finish or abort it first."));
        }
        let merged = self.merge_trees(base, files, theirs)?;
        let tree = self.with_labels(&merged, [OUR_LABEL, &format!("{THEIR_LABEL} {name}")])?;
        self.write_files(files, &tree)?;
        Ok(merged.conflicts)
    }

    /// The files that differ between two trees in a conflict marker of [`Self::merge_into_files`].
    pub fn with_new_markers(&self, from: &Oid, to: &Oid) -> Result<Vec<String>> {
        // A file whose name is not UTF-8 keeps git's labels.
        let marker = format!("-G^(<{{7}}|>{{7}}) ({OUR_LABEL}|{THEIR_LABEL} |[0-9a-f]{{40}})");
        self.git(["diff-tree", "-r", "-z", "--name-only", &marker, from.as_str(), to.as_str()]).fields()
    }

    /// The merged tree with `labels` in its conflict markers. `git merge-tree` has no option for them.
    fn with_labels(&self, merged: &Merged, labels: [&str; 2]) -> Result<Oid> {
        let Merged { tree, conflicts, is_clean: false, sides: Some(sides) } = merged else {
            return Ok(merged.tree.clone());
        };
        let index = ScratchIndex::new(self, self.scratch_folder())?;
        index.git(["read-tree", tree.as_str()]).run()?;
        for path in conflicts {
            let Some((mode, content)) = self.file_in(tree, path)? else { continue };
            let content = relabelled(&content, sides, labels);
            let blob = self.git(["hash-object", "-w", "--stdin"]).input(&content).oid()?;
            index.git(["update-index", "--cacheinfo", &mode, blob.as_str(), path]).run()?;
        }
        index.git(["write-tree"]).oid()
    }

    /// Merges a branch into the one that is checked out.
    pub fn merge_branch(&self, branch: &str) -> Result<()> {
        self.git_write(["merge", "--quiet", "--ff", "--no-edit", &branch_ref(branch)]).run()
    }
}

/// Only a marker can have the id of a side, since that is made from the content.
fn relabelled(content: &[u8], [ours, theirs]: &[Oid; 2], [our_label, their_label]: [&str; 2]) -> Vec<u8> {
    let relabel = |line: &[u8]| match str::from_utf8(line) {
        Ok(text) => text.replace(ours.as_str(), our_label).replace(theirs.as_str(), their_label).into_bytes(),
        Err(_) => line.to_vec(),
    };
    content.split_inclusive(|byte| *byte == b'\n').flat_map(relabel).collect()
}
