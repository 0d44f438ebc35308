//! Who is working on which files.

use serde::Serialize;

use crate::team::members::member::Who;
use crate::team::time::Time;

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

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Claim {
    /// From the work tree's root, with `/` between its parts.
    pub path: String,
    pub member: Who,
    #[serde(flatten)]
    pub place: Checkout,
    pub issue: Option<String>,
    pub since: Time,
    #[serde(skip)]
    pub case: Case,
}

impl Claim {
    pub fn overlaps(&self, repository: &str, path: &str) -> bool {
        self.place.repository == repository
            && (self.case.covers(&self.path, path) || self.case.covers(path, &self.path))
    }
}

/// What an agent is to do about paths that `others` have too. Hooks deny an edit only in the checkout of a claim.
pub fn overlap_advice(others: &str, shares_checkout: bool) -> String {
    if shares_checkout {
        format!("You share a checkout with {others}: agree with them before you edit what overlaps.")
    } else {
        format!("The overlap with {others} is between work trees, so it only means a merge later.")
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

    pub fn is_same(self, one: &str, other: &str) -> bool {
        self.covers(one, other) && self.covers(other, one)
    }
}

/// Whether `path` is `folder` or lies in it.
fn covers(folder: &str, path: &str) -> bool {
    folder == WHOLE_TREE || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

#[derive(Clone, Debug, Default)]
pub struct NewClaim {
    pub paths: Vec<String>,
    pub place: Checkout,
    pub issue: Option<String>,
    /// The leader claims for someone else, taking the paths from whoever has them.
    pub for_member: Option<String>,
}
