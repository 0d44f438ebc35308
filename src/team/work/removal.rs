//! What `:clean` removes, and the records that show that it may.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::oid::Oid;

/// A worktree or a branch, as it was when the person saw it listed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Removal {
    /// `files` is a fingerprint of what is in it.
    Worktree {
        folder: String,
        files: String,
    },
    Branch {
        repository: String,
        name: String,
        tip: Oid,
    },
}

impl fmt::Display for Removal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Worktree { folder, .. } => write!(f, "worktree {folder}"),
            Self::Branch { name, .. } => write!(f, "branch {name}"),
        }
    }
}

/// A round of a review that has landed.
pub struct LandedRound {
    pub work_tree: String,
    pub branch: Option<String>,
    pub base: String,
    /// The author's commit, if the round had all the work that was there.
    pub head: Option<Oid>,
    /// The tree that the work began on.
    pub start: Oid,
    /// The base before and after. Work that was merged by hand has neither.
    pub old_tip: Option<Oid>,
    pub new_tip: Option<Oid>,
}
