//! The review of finished work: a frozen tree, and what changed in it since the work began.

use serde::{Deserialize, Serialize};

use super::attempt::{HiddenWork, Work};
use super::check::{MOST_REPAIRS, MergeCheck};
use super::checkout::Checkout;
use super::landing::{Defect, Landing, Obstacle};
use super::lifecycle::Stage;
use super::oid::Oid;
use super::pull_request::PullRequest;
use super::scope::Scope;
use super::test_changes::TestChange;
use crate::team::id::{AttemptId, MemberId, PlanId, RequestId, ReviewId, TaskId};
use crate::team::members::member::Who;
use crate::team::requests::Verdict;
use crate::text::{Decoded, counted};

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

word_enum! {
    ReviewState {
        Pending = "pending",
        Accepted = "accepted",
        ChangesRequested = "changes_requested",
        Rejected = "rejected",
        Withdrawn = "withdrawn",
    }
}

impl ReviewState {
    pub const fn of(stage: Stage, last_verdict: Option<Verdict>) -> Self {
        match (stage, last_verdict) {
            (Stage::Checking | Stage::InReview, _) => Self::Pending,
            (Stage::Accepted | Stage::Queued | Stage::Landing | Stage::PullRequest | Stage::Done, _) => Self::Accepted,
            (Stage::SentBack, _) | (Stage::Released, Some(Verdict::Replied)) => Self::ChangesRequested,
            (Stage::Rejected, _) | (Stage::Released, Some(Verdict::Rejected)) => Self::Rejected,
            (Stage::Working | Stage::Released | Stage::Dropped, _) => Self::Withdrawn,
        }
    }
}

word_enum! {
    /// Generated and huge files are folded.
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
    /// Among the changes since an earlier round: the base changed the same lines meanwhile.
    #[serde(skip)]
    pub resolves_conflict: bool,
}

impl ReviewFile {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path.as_str()).chain(self.old_path.as_deref())
    }

    /// What is stored to mark it as viewed: its path with its pair of blobs, and with any change of mode.
    /// The old blob counts too, since the same content on a newer base may undo the base's work.
    pub fn marks(&self) -> impl Iterator<Item = (String, String)> {
        let [from, to] = [&self.old_blob, &self.blob].map(|blob| blob.as_deref().unwrap_or_default());
        let versions = std::iter::once(format!("{from}..{to}")).chain(self.mode_change.clone());
        versions.map(|version| (self.path.clone(), version))
    }

    pub const fn is_authors(&self) -> bool {
        self.belongs_to.is_none()
    }

    pub fn has_generated_name(&self) -> bool {
        let name = self.path.rsplit('/').next().unwrap_or_default();
        LOCK_FILES.contains(&name) || GENERATED_ENDINGS.iter().any(|ending| name.ends_with(ending))
    }
}

/// What there is to read of one file's change.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileDiff {
    /// In the unified format, from the first `@@` on. Empty if no line changed.
    pub hunks: String,
    pub remarks: Vec<Remark>,
}

/// What the reader of a file's lines has to know about them.
#[derive(Clone, Debug, PartialEq)]
pub enum Remark {
    Binary,
    LfsPointer,
    /// By this textconv.
    Converted(String),
    TextconvFailed(String),
    /// Such as `UTF-16LE`.
    ReadAs(String),
    Undecoded,
    SameText,
    CommitsMissing {
        from: String,
        to: String,
    },
    Unpushed,
    MoreThanCommits,
}

impl Remark {
    pub fn on_decoding(file: &ReviewFile, old: &Decoded, new: &Decoded) -> impl Iterator<Item = Self> {
        let has_both = file.old_blob.is_some() && file.blob.is_some();
        let encoding = if file.blob.is_some() { new.encoding } else { old.encoding };
        let read_as = if has_both && old.encoding != new.encoding {
            Some(format!("{} before, and {encoding} now", old.encoding))
        } else {
            (encoding != "UTF-8").then(|| encoding.to_owned())
        };
        let undecoded = (old.has_escapes || new.has_escapes).then_some(Self::Undecoded);
        let same = (has_both && old.text == new.text).then_some(Self::SameText);
        [read_as.map(Self::ReadAs), undecoded, same].into_iter().flatten()
    }

    /// Whether part of the change is not in the lines, so that reading them is not viewing it.
    pub const fn hides_change(&self) -> bool {
        matches!(
            self,
            Self::Binary | Self::LfsPointer | Self::SameText | Self::CommitsMissing { .. } | Self::MoreThanCommits
        )
    }
}

/// What one round froze. The trees are git's, and live in the mailbox's own object store.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    #[serde(flatten)]
    pub checkout: Checkout,
    pub base_branch: Option<String>,
    /// The branches to choose from, while the base branch is not known.
    #[serde(skip)]
    pub base_choices: Vec<String>,
    /// The commit that was checked out.
    pub head: Option<Oid>,
    /// The tree that the changes are from.
    #[serde(rename = "base")]
    pub start: Oid,
    pub tree: Oid,
    /// The work tree as it was, which may also have had later work in it.
    #[serde(skip)]
    pub snapshot: Oid,
    /// It was not made in the base branch's own checkout.
    #[serde(skip)]
    pub needs_landing: bool,
    /// It starts at the base, and not at the earlier work that it began on.
    #[serde(skip)]
    pub is_from_base: bool,
    /// What it lands as.
    pub message: String,
    /// The author's first, then those that are set apart.
    pub files: Vec<ReviewFile>,
    /// How many more files changed than are listed.
    pub unlisted: usize,
    /// The plan's paths in which nothing changed.
    pub untouched: Vec<String>,
    /// Signs of work that the diff cannot show.
    pub unshown: Vec<HiddenWork>,
    /// `None` if they were not looked for, as in a revert.
    pub test_changes: Option<Vec<TestChange>>,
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
        format!("{} +{added} -{removed}", counted(self.authors_files().count() + self.unlisted, "file"))
    }

    /// Whether only the pager can show its diffs. Folded files cost nothing.
    pub fn is_past_limit(&self) -> bool {
        let unfolded = self.files.iter().filter(|file| file.kind == FileKind::Text);
        self.files.len() > MOST_FILES || unfolded.map(|file| file.added + file.removed).sum::<u64>() > MOST_LINES
    }

    /// There is no sign that the author has changed anything.
    pub fn is_empty(&self) -> bool {
        self.authors_files().next().is_none() && self.unshown.is_empty()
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

/// The author's latest run of one command with `verify`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct VerifyRun {
    pub command: String,
    /// `None` while it runs, or if it was killed.
    pub exit_code: Option<u8>,
    /// It began on exactly the tree that is under review.
    pub on_this_tree: bool,
    /// The end of its output, with secrets masked.
    pub output: String,
}

impl VerifyRun {
    pub fn passed(&self) -> bool {
        self.exit_code == Some(0)
    }

    /// The last `count` lines of its output that say anything.
    pub fn last_lines(&self, count: usize) -> Vec<&str> {
        let mut lines = Vec::from_iter(self.output.lines().filter(|line| !line.trim().is_empty()));
        lines.split_off(lines.len().saturating_sub(count))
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
    /// From when it is accepted, if it has to land.
    pub landing: Option<Landing>,
    /// Once one has been opened.
    pub pull_request: Option<PullRequest>,
    /// Such as `origin/main`, if a pull request could reach its base when it was handed in.
    #[serde(skip)]
    pub upstream: Option<String>,
    /// `None` if it is not checked.
    pub merge_check: Option<MergeCheck>,
    /// What telepathy has found wrong with this round.
    #[serde(skip)]
    pub defect: Option<Defect>,
    /// How often telepathy has sent it back since the person last answered it.
    #[serde(skip)]
    pub repairs: u32,
    /// The person has said to land it although its check does not pass.
    #[serde(skip)]
    pub skips_check: bool,
    /// The author's own runs, oldest first.
    pub checks: Vec<VerifyRun>,
    pub feedback: Option<String>,
    pub answered_by: Option<Who>,
    /// The last earlier round that the person answered.
    #[serde(skip)]
    pub previous: Option<EarlierRound>,
    #[serde(skip)]
    pub request: RequestId,
    #[serde(skip)]
    pub attempt: AttemptId,
    #[serde(skip)]
    pub round_id: i64,
    #[serde(skip)]
    pub stage: Stage,
}

impl Review {
    /// Whether handing this in again would put nothing new before the reviewer. Work that was sent back may come
    /// again unchanged, with its author's reasons.
    pub fn is_same_round(&self, changes: &Changes, summary: Option<&str>) -> bool {
        let code =
            |changes: &Changes| (changes.start.clone(), changes.tree.clone(), changes.checkout.work_tree.clone());
        let is_same_code = code(&self.changes) == code(changes) && self.changes.unshown == changes.unshown;
        match self.state {
            ReviewState::Pending => is_same_code && summary.is_none_or(|summary| summary == self.summary),
            ReviewState::Accepted | ReviewState::Rejected => is_same_code,
            ReviewState::ChangesRequested | ReviewState::Withdrawn => false,
        }
    }

    /// The person has been asked in spite of a failed check, so their acceptance stands in for a pass.
    pub fn acceptance_waives_check(&self) -> bool {
        self.stage == Stage::InReview && self.merge_check.as_ref().is_some_and(MergeCheck::blames_author)
    }

    /// Why the person is asked about a defect, and not the author.
    pub fn why_unrepaired(&self) -> String {
        if self.repairs >= MOST_REPAIRS {
            format!("its author has had {MOST_REPAIRS} tries")
        } else {
            "its author is not there".to_owned()
        }
    }

    /// Taking a landing back is the only work that is the person's own.
    pub fn is_revert(&self) -> bool {
        self.author.id == MemberId::PERSON
    }

    /// What is finished when it is accepted.
    pub fn work(&self) -> Option<Work> {
        self.task.map(Work::Task).or(self.plan.map(Work::Plan))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct EarlierRound {
    pub number: u32,
    pub start: Oid,
    pub tree: Oid,
    pub feedback: Option<String>,
}

/// What a person who has answered an earlier round has left to read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SinceRound {
    /// The author's changes since then. A file that cannot be compared between rounds has its whole change.
    pub files: Vec<ReviewFile>,
    /// The paths among them that show only a later change, on top of one that was never viewed.
    pub partly_shown: Vec<String>,
    /// Changes that were viewed in the earlier round, and differ now only because the base has moved.
    pub carried_over: Vec<ReviewFile>,
}

/// Whether a review's code would go into its base branch as that is now.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Merge {
    /// It was made on that branch.
    NotNeeded,
    Clean,
    Conflicts(Vec<String>),
    /// The base has all of it already.
    InBase,
    /// It lands only after the work with this title.
    After(String),
    Obstructed(Obstacle),
    /// With the reason.
    Unknown(String),
}

/// What git says about a review now.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReviewStatus {
    pub merge: Merge,
    /// How many commits the base has gained since the round was checked on it.
    pub base_moved: Option<usize>,
    /// The author's files have changed since this round. `None` if its work tree is gone or cannot be read.
    #[serde(rename = "movedOn")]
    pub is_stale: Option<bool>,
}
