//! An accepted round on its way into its base branch, as one commit, and what can keep it out.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::check::{MergeCheck, last_lines};
use super::lifecycle::Stage;
use super::oid::Oid;
use super::pull_request::{PullRequest, outside_data};
use crate::team::id::{RequestId, ReviewId};
use crate::team::members::member::Who;
use crate::text::first_few;

const NAMED: usize = 20;

word_enum! {
    LandingState {
        /// Until the person says to land it.
        Waiting = "waiting",
        Queued = "queued",
        Landing = "landing",
        PullRequest = "pull_request",
        Landed = "landed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Landing {
    pub state: LandingState,
    /// The commit that the branch is being moved to, or was. `None` for work that was merged by hand.
    pub commit: Option<Oid>,
    /// Of its pull request.
    pub url: Option<String>,
    /// Where the branch was before.
    #[serde(skip)]
    pub from: Option<Oid>,
    /// Why the last try changed nothing.
    #[serde(skip)]
    pub obstacle: Option<Obstacle>,
    #[serde(skip)]
    pub wait: Option<QueueWait>,
    /// The base's tip when it was last found to lack the work.
    #[serde(skip)]
    pub looked_at: Option<Oid>,
}

/// Work that telepathy is to check or to land, or that waits for GitHub.
#[derive(Clone, Debug, PartialEq)]
pub struct QueueEntry {
    pub review: ReviewId,
    pub request: RequestId,
    pub title: String,
    pub author: Who,
    pub stage: Stage,
    pub wait: Option<QueueWait>,
    /// The output so far, while its check runs.
    pub check_output: Option<String>,
    /// Set while it waits for GitHub.
    pub pull_request: Option<PullRequest>,
}

/// Why an entry of the queue lets others go ahead. Its JSON is part of the mailbox's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QueueWait {
    /// The title of the unlanded work that it is built on.
    Parent(String),
    /// It conflicts in the same files as this one, whose author resolves that first.
    Repair(ReviewId),
    /// On this tip of the base, the check fails or cannot run.
    BrokenCheck(Oid),
}

impl fmt::Display for QueueWait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Parent(title) => write!(f, "lands after {title}"),
            Self::Repair(review) => write!(f, "waits until {review} has resolved the same conflict"),
            Self::BrokenCheck(_) => f.write_str("waits for a base on which the check passes"),
        }
    }
}

/// What the person has to see to before accepted work can land. Its JSON is part of the mailbox's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    UnknownBase,
    NoBranch(String),
    /// Files that the landing would overwrite in the branch's checkout, and that are in no commit.
    InTheWay {
        folder: String,
        paths: Vec<String>,
    },
    /// A rebase, a merge or another git command is under way in the branch's checkout.
    Busy {
        folder: String,
        operation: String,
    },
    /// The base may have it, but git cannot prove that.
    LooksMerged,
    /// Its pull request, with this number, was closed unmerged.
    Closed(u64),
    /// Landing would push it, and only the person's own acceptance allows that.
    NotYours,
    /// git or the system failed, with these words.
    Failed(String),
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownBase => f.write_str("which branch it is for is not known, so pick one"),
            Self::NoBranch(name) => write!(f, "there is no branch {name}"),
            Self::InTheWay { folder, paths } => {
                write!(f, "it would overwrite uncommitted or ignored files in {folder}: {}", first_few(paths, NAMED))
            }
            Self::Busy { folder, operation } => write!(f, "a {operation} is under way in {folder}"),
            Self::LooksMerged => f.write_str("it looks as if it was merged by hand, but git cannot prove that"),
            Self::Closed(number) => write!(f, "its pull request #{number} was closed without being merged"),
            Self::NotYours => f.write_str("only what you accept yourself is pushed"),
            Self::Failed(words) => f.write_str(words),
        }
    }
}

/// Why accepted work goes back to its author. Its JSON is part of the mailbox's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Defect {
    Conflicts(Vec<String>),
    /// With the hook's output, masked.
    HookRefused(String),
    HookChanged {
        paths: Vec<String>,
        output: String,
    },
    ParentDropped(Option<ReviewId>),
    CheckFailed {
        command: String,
        outcome: String,
        last_lines: String,
    },
    /// The jobs of its pull request that failed, with the ends of their logs, masked.
    CiFailed(String),
    /// The branch of its pull request has commits that the round lacks.
    OthersPushed,
}

impl Defect {
    pub fn of_check(check: &MergeCheck) -> Self {
        Self::CheckFailed {
            command: check.last_command().to_owned(),
            outcome: check.outcome(),
            last_lines: last_lines(&check.output),
        }
    }

    /// What is wrong with landing it in `base`, and what mends that.
    pub fn explain(&self, base: &str) -> String {
        let cause = self.cause(base);
        match self {
            Self::Conflicts(_) => format!("{cause}."),
            Self::CheckFailed { command, last_lines, .. } => format!("{cause}.\n$ {command}\n{last_lines}"),
            Self::CiFailed(jobs) => format!("{cause}. {}", outside_data(jobs)),
            Self::OthersPushed => format!("{cause}, and this round lacks their commits."),
            Self::HookRefused(output) => format!("{cause}:\n{output}"),
            Self::HookChanged { output, .. } => {
                format!("{cause}. Make those changes yourself, so that they are reviewed.\n{output}")
            }
            Self::ParentDropped(_) => {
                format!("{cause}. Take out what you do not need of that: the next round shows the rest.")
            }
        }
    }

    /// In one line, with no advice.
    pub fn cause(&self, base: &str) -> String {
        match self {
            // A conflict over a folder may name no file.
            Self::Conflicts(paths) if paths.is_empty() => format!("It conflicts with {base}"),
            Self::Conflicts(paths) => format!("It conflicts with {base} in {}", first_few(paths, NAMED)),
            Self::CheckFailed { outcome, .. } => format!("Merged with {base}, its check {outcome}"),
            Self::CiFailed(_) => "CI failed on its pull request".to_owned(),
            Self::OthersPushed => "Others have pushed to its pull request".to_owned(),
            Self::HookRefused(_) => "A commit hook of the repository refused it".to_owned(),
            Self::HookChanged { paths, .. } => {
                format!("A commit hook of the repository changed {}", first_few(paths, NAMED))
            }
            Self::ParentDropped(Some(parent)) => format!("It is built on {parent}, which will not land"),
            Self::ParentDropped(None) => "It is built on earlier work, which will not land".to_owned(),
        }
    }
}

/// The author's own message if there was one commit, and else the title over the commits' subjects.
pub fn commit_message(title: &str, messages: &[String]) -> String {
    const MOST_SUBJECTS: usize = 100;
    match messages {
        [only] if !only.trim().is_empty() => only.trim().to_owned(),
        _ => {
            let subjects = messages.iter().filter_map(|message| message.trim().lines().next()).take(MOST_SUBJECTS);
            let list: String = subjects.map(|subject| format!("\n- {subject}")).collect();
            format!("{title}\n{list}").trim_end().to_owned()
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_message_is_the_authors_only_for_one_commit() {
        for (messages, expected) in [
            (&[][..], "Rotate keys"),
            (&["鍵を回す\n\nWhy.\n"], "鍵を回す\n\nWhy."),
            (&[" \n"], "Rotate keys"),
            (&["Add it\n\nWhy.", "Test it"], "Rotate keys\n\n- Add it\n- Test it"),
        ] {
            let messages: Vec<String> = messages.iter().map(|message| (*message).to_owned()).collect();
            assert_eq!(super::commit_message("Rotate keys", &messages), expected);
        }
    }
}
