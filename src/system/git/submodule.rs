//! The commits that a change to a submodule brings in, or takes out.

use std::path::Path;

use super::Repo;
use crate::team::error::Result;
use crate::team::work::review::{FileDiff, Remark, ReviewFile};

impl Repo {
    /// A line for each commit, as if it were added or removed. A submodule that comes or goes has its newest.
    pub(super) fn submodule_commits(&self, file: &ReviewFile) -> Result<FileDiff> {
        let (old, new) = (file.old_blob.as_deref(), file.blob.as_deref());
        let has_both = |repo: &Self| {
            let has = |commit| repo.git(["cat-file", "-e", &format!("{commit}^{{commit}}")]).run().is_ok();
            old.into_iter().chain(new).all(has)
        };
        let checkouts = [self.work_tree.as_deref(), self.common_dir.parent()];
        let mut copies = checkouts.into_iter().flatten().filter_map(|root: &Path| Self::at(&root.join(&file.path)));
        let Some(submodule) = copies.find(has_both) else {
            let [from, to] = [old, new].map(|commit| commit.unwrap_or("nothing").to_owned());
            return Ok(FileDiff { remarks: vec![Remark::CommitsMissing { from, to }], ..FileDiff::default() });
        };
        let mut hunks = String::new();
        for (sign, tip, other) in [('-', old, new), ('+', new, old)] {
            let Some(tip) = tip else { continue };
            let limit = other.map_or_else(|| "--max-count=1".to_owned(), |other| format!("^{other}"));
            let list =
                submodule.git(["rev-list", "--no-commit-header", "--format=%h %s", "--reverse", &limit, tip, "--"]);
            hunks.extend(list.text()?.split_terminator('\n').map(|commit| format!("{sign}{commit}\n")));
        }
        let mut remarks = Vec::new();
        if let Some(new) = new.filter(|new| Some(*new) != old)
            && !submodule.git(["rev-list", "--max-count=1", new, "--not", "--remotes", "--"]).bytes()?.is_empty()
        {
            remarks.push(Remark::Unpushed);
        }
        if file.mode_change.is_some() {
            remarks.push(Remark::MoreThanCommits);
        }
        if !hunks.is_empty() {
            hunks.insert_str(0, "@@ -1 +1 @@\n");
        }
        Ok(FileDiff { hunks, remarks })
    }
}
