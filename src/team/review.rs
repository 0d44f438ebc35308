//! The review of finished work: a frozen tree, and what changed in it since the work began.

use serde::{Deserialize, Serialize};

use super::claim::Workplace;
use super::error::{Code, Result};
use super::id::{PlanId, RequestId, ReviewId, TaskId};
use super::member::Who;
use super::request::{RequestState, Verdict};
use super::scope::Scope;
use super::time::Time;

/// With more files or changed lines than these, a review lists the files and leaves the diffs to the pager.
pub const MOST_FILES: usize = 2000;
pub const MOST_LINES: u64 = 200_000;
/// Files beyond this many are only counted.
pub const MOST_LISTED: usize = 10_000;
/// A file with more changed lines or bytes than these is folded.
pub const HUGE_LINES: u64 = 10_000;
pub const HUGE_BYTES: u64 = 1 << 20;

const LOCK_FILES: &[&str] = &["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum"];
const GENERATED_ENDINGS: &[&str] = &[".lock", ".min.js", ".min.css", ".js.map", ".css.map", ".pb.go", "_pb2.py"];

/// What a member can finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    Task(TaskId),
    Plan(PlanId),
}

impl std::fmt::Display for Work {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Task(task) => task.fmt(f),
            Self::Plan(plan) => plan.fmt(f),
        }
    }
}

/// A work tree as it was when some work began.
#[derive(Clone, Debug, PartialEq)]
pub struct Start {
    pub place: Workplace,
    /// The branch that the work is meant to end up in.
    pub base_branch: Option<String>,
    /// `None` before the first commit.
    pub head: Option<String>,
    pub tree: String,
    pub at: Time,
}

words! {
    ReviewState {
        Pending = "pending",
        Accepted = "accepted",
        ChangesRequested = "changes_requested",
        Rejected = "rejected",
        Withdrawn = "withdrawn",
    }
}

impl ReviewState {
    pub const fn of(state: RequestState, verdict: Option<Verdict>) -> Self {
        match (state, verdict) {
            (RequestState::Open, _) => Self::Pending,
            (RequestState::Withdrawn, _) | (_, None) => Self::Withdrawn,
            (_, Some(Verdict::Approved)) => Self::Accepted,
            (_, Some(Verdict::Replied)) => Self::ChangesRequested,
            (_, Some(Verdict::Rejected)) => Self::Rejected,
        }
    }
}

words! {
    /// All but text are named and folded.
    FileKind {
        Text = "text",
        Binary = "binary",
        Generated = "generated",
        Huge = "huge",
        Submodule = "submodule",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReviewFile {
    pub path: String,
    /// Set if it was renamed.
    pub old_path: Option<String>,
    pub added: u64,
    pub removed: u64,
    /// Also true where there is no plan, or it lists no paths.
    pub in_plan: bool,
    /// The member whose work it is, if that is not the author.
    pub belongs_to: Option<String>,
    pub kind: FileKind,
    /// `None` for a new file.
    pub old_blob: Option<String>,
    /// `None` for a deleted file.
    pub blob: Option<String>,
    /// What the lines do not show, such as `now executable`.
    pub mode_change: Option<String>,
}

impl ReviewFile {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path.as_str()).chain(self.old_path.as_deref())
    }

    /// What has to have been seen of it: its content, which is empty once deleted, and any change of mode.
    pub fn versions(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.blob.as_deref().unwrap_or_default()).chain(self.mode_change.as_deref())
    }

    pub const fn is_authors(&self) -> bool {
        self.belongs_to.is_none()
    }

    pub fn has_generated_name(&self) -> bool {
        let name = self.path.rsplit('/').next().unwrap_or_default();
        LOCK_FILES.contains(&name) || GENERATED_ENDINGS.iter().any(|ending| name.ends_with(ending))
    }
}

/// What one round froze. The trees are git's, and live in the mailbox's own object store.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    #[serde(flatten)]
    pub place: Workplace,
    pub base_branch: Option<String>,
    /// The commit that was checked out.
    pub head: Option<String>,
    /// The tree that the changes are from.
    pub base: String,
    pub tree: String,
    /// The author's first, then those that are set apart.
    pub files: Vec<ReviewFile>,
    /// How many more files changed than are listed.
    pub unlisted: usize,
    /// The plan's paths in which nothing changed.
    pub untouched: Vec<String>,
}

impl Changes {
    pub fn authors_files(&self) -> impl Iterator<Item = &ReviewFile> {
        self.files.iter().filter(|file| file.is_authors())
    }

    /// The lines that the author added and removed.
    pub fn lines(&self) -> (u64, u64) {
        self.authors_files().fold((0, 0), |(added, removed), file| (added + file.added, removed + file.removed))
    }

    /// Such as `3 files +84 -12`.
    pub fn size(&self) -> String {
        let (added, removed) = self.lines();
        format!("{} +{added} -{removed}", crate::text::counted(self.authors_files().count() + self.unlisted, "file"))
    }

    /// Whether only the pager can show its diffs. Folded files cost nothing.
    pub fn is_past_limit(&self) -> bool {
        let unfolded = self.files.iter().filter(|file| file.kind == FileKind::Text);
        self.files.len() > MOST_FILES || unfolded.map(|file| file.added + file.removed).sum::<u64>() > MOST_LINES
    }

    /// The branch that it is meant for, if it was made somewhere else.
    pub fn lands_in(&self) -> Option<&str> {
        if self.base_branch == self.place.branch { None } else { self.base_branch.as_deref() }
    }

    /// Compares the files with a plan's paths. A rename is in the plan only if both its names are.
    pub fn judge_scope(&mut self, scope: &Scope) {
        let is_planned = |path: &str| scope.paths.is_empty() || scope.covers(path);
        for file in &mut self.files {
            let in_plan = file.paths().all(is_planned);
            file.in_plan = in_plan;
        }
        let is_touched =
            |folder: &str| self.authors_files().flat_map(ReviewFile::paths).any(|path| scope.case.covers(folder, path));
        self.untouched = scope.paths.iter().filter(|folder| !is_touched(folder)).cloned().collect();
    }
}

/// A run of `verify` by the author.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    pub command: String,
    /// `None` while it runs, or if it was killed.
    pub exit_code: Option<u8>,
    /// It began on exactly the tree that is under review.
    pub on_this_tree: bool,
}

impl Check {
    pub fn passed(&self) -> bool {
        self.exit_code == Some(0)
    }

    /// Such as `passed on this code`.
    pub fn outcome(&self) -> String {
        let result = match self.exit_code {
            Some(0) => "passed".to_owned(),
            Some(code) => format!("failed with exit {code}"),
            None => "gave no result".to_owned(),
        };
        format!("{result} on {}", if self.on_this_tree { "this code" } else { "other code" })
    }
}

/// A review at its newest round.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    pub id: ReviewId,
    pub round: u32,
    pub state: ReviewState,
    pub author: Who,
    pub title: String,
    pub summary: String,
    pub plan: Option<PlanId>,
    pub task: Option<TaskId>,
    #[serde(flatten)]
    pub changes: Changes,
    /// Its code is in the base branch.
    pub landed: bool,
    /// Oldest first.
    pub checks: Vec<Check>,
    pub feedback: Option<String>,
    pub answered_by: Option<Who>,
    /// The last earlier round that the person answered.
    #[serde(skip)]
    pub previous: Option<EarlierRound>,
    #[serde(skip)]
    pub request: RequestId,
}

impl Review {
    /// The branch that it waits to be merged into, or why it does not wait for that.
    pub fn landing_branch(&self) -> Result<&str> {
        let Self { id, state, changes, .. } = self;
        let (message, hint) = match changes.lands_in() {
            _ if *state != ReviewState::Accepted => (format!("{id} is {state}"), "Only accepted work lands."),
            Some(base) if self.landed => (format!("{id} has already landed in {base}"), "Nothing changed."),
            Some(base) => return Ok(base),
            None => (format!("{id} was made on the branch that it is for"), "It needs no landing."),
        };
        Err(Code::WrongState.error(message, hint))
    }

    /// Accepted, and where it is meant to be.
    pub fn is_over(&self) -> bool {
        self.state == ReviewState::Accepted && (self.landed || self.changes.lands_in().is_none())
    }

    /// Whether handing this in again would put nothing new before the reviewer. Work that was sent back may come
    /// again unchanged, with its author's reasons.
    pub fn is_same_round(&self, changes: &Changes, summary: Option<&str>) -> bool {
        let Changes { base, tree, place, .. } = &self.changes;
        let is_same_code = (base, tree, place) == (&changes.base, &changes.tree, &changes.place);
        match self.state {
            ReviewState::Pending => is_same_code && summary.is_none_or(|summary| summary == self.summary),
            ReviewState::Accepted | ReviewState::Rejected => is_same_code,
            ReviewState::ChangesRequested | ReviewState::Withdrawn => false,
        }
    }

    /// What is finished when it is accepted.
    pub fn work(&self) -> Option<Work> {
        self.task.map(Work::Task).or(self.plan.map(Work::Plan))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct EarlierRound {
    pub number: u32,
    pub tree: String,
    pub feedback: Option<String>,
}

/// Whether a review's code would go into its base branch as that is now.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Merge {
    /// It was made on that branch.
    NotNeeded,
    Clean,
    Conflicts(Vec<String>),
    /// With the reason.
    Unknown(String),
}

/// What git says about a review now.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReviewStatus {
    pub merge: Merge,
    /// The author's files have changed since this round. `None` if its work tree is gone or cannot be read.
    pub moved_on: Option<bool>,
}
