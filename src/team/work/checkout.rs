//! A folder with a work tree, and how paths in one are compared.

use serde::Serialize;

/// The path that stands for a whole work tree.
pub const WHOLE_TREE: &str = ".";

/// Where a member works.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Checkout {
    /// The same for all worktrees of a repository, and empty outside git.
    #[serde(skip)]
    pub repository: String,
    pub work_tree: String,
    pub branch: Option<String>,
}

impl Checkout {
    /// ` on main`, to follow a folder in a sentence. Empty with no branch.
    pub fn on_branch(&self) -> String {
        self.branch.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default()
    }
}

/// Whether the disk that paths are on tells upper from lower case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Case {
    #[default]
    Matters,
    Ignored,
}

impl Case {
    pub fn covers(self, folder: &str, path: &str) -> bool {
        match self {
            Self::Matters => covers(folder, path),
            Self::Ignored => covers(&folder.to_lowercase(), &path.to_lowercase()),
        }
    }

    /// Whether either path is the other or lies in it.
    pub fn overlaps(self, one: &str, other: &str) -> bool {
        self.covers(one, other) || self.covers(other, one)
    }

    pub fn is_same(self, one: &str, other: &str) -> bool {
        self.covers(one, other) && self.covers(other, one)
    }
}

/// Whether `path` is `folder` or lies in it.
fn covers(folder: &str, path: &str) -> bool {
    folder == WHOLE_TREE || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
