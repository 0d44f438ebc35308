//! Tasks: pieces of work with one owner each, in the order that they depend on each other.

use std::time::Duration;

use serde::Serialize;

use super::issue::Issue;
use crate::team::error::{Code, Error, Result};
use crate::team::id::{MemberId, PlanId, ReviewId, TaskId};
use crate::team::limits;
use crate::team::members::member::{Member, Who, role_key};
use crate::team::members::presence::PresenceState;
use crate::team::next_step::NextStep;
use crate::team::time::Time;
use crate::text::first_few;

/// The person is asked about the tasks of an owner that has been offline for this long.
pub const OWNER_GRACE: Duration = Duration::from_mins(1);
/// A ready task that one idle member has not taken in this time is offered to another.
pub const OFFER_GRACE: Duration = Duration::from_mins(2);
const DETAILS_CHARS: usize = 20_000;

word_enum! {
    TaskState {
        Blocked = "blocked",
        Ready = "ready",
        Doing = "doing",
        InReview = "in_review",
        /// Its code is accepted, and not yet in the branch that it started from.
        Accepted = "accepted",
        Done = "done",
        Dropped = "dropped",
    }
}

impl TaskState {
    pub const fn is_finished(self) -> bool {
        matches!(self, Self::Done | Self::Dropped)
    }

    /// Nobody has begun it, so its dependencies decide its state.
    pub const fn is_unstarted(self) -> bool {
        matches!(self, Self::Blocked | Self::Ready)
    }

    pub const fn label(self) -> &'static str {
        match self {
            Self::InReview => "in review",
            other => other.word(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub id: TaskId,
    pub title: String,
    pub details: String,
    pub state: TaskState,
    /// A task that is not begun has one if it was assigned.
    pub owner: Option<Who>,
    pub role: Option<String>,
    pub after: Vec<TaskId>,
    /// Those of `after` that are not done.
    pub waits_for: Vec<TaskId>,
    pub plan: Option<PlanId>,
    pub review: Option<ReviewId>,
    pub author: Who,
    /// The GitHub issue that it was imported from.
    pub issue: Option<Issue>,
    /// When it got its state or its owner.
    pub since: Time,
}

impl Task {
    /// Such as `tsk-002 Rotate keys`.
    pub fn label(&self) -> String {
        format!("{} {}", self.id, self.title)
    }

    /// Without the label of an issue's title. It is for the person and for commits, and not for agents.
    pub fn plain_title(&self) -> String {
        self.issue.as_ref().and_then(|issue| issue.unquoted(&self.title)).unwrap_or_else(|| self.title.clone())
    }

    pub fn owner_id(&self) -> Option<MemberId> {
        self.owner.as_ref().map(|owner| owner.id)
    }

    pub fn check_takeable(&self, member: &Member) -> Result<()> {
        self.check_unfinished()?;
        self.check_not_anothers(member.id)?;
        if self.state == TaskState::Blocked {
            return Err(self.blocked());
        }
        if !matches!(self.state, TaskState::Ready | TaskState::Doing) {
            return Err(self.wrong_state());
        }
        match &self.role {
            Some(role) if self.owner.is_none() && *role != role_key(&member.role) => {
                let message = format!("{} is for the role {role}, and yours is {}", self.id, member.role);
                Err(Code::NotAllowed.with_step(message, NextStep::NextTask))
            }
            _ => Ok(()),
        }
    }

    /// An assigned task counts as begun even if its owner never took it.
    pub fn check_finishable(&self, member: MemberId) -> Result<()> {
        self.check_unfinished()?;
        self.check_owned_by(member)?;
        if self.state == TaskState::Blocked { Err(self.blocked()) } else { Ok(()) }
    }

    pub fn check_owned_by(&self, member: MemberId) -> Result<()> {
        self.check_not_anothers(member)?;
        if self.owner.is_none() {
            return Err(Code::WrongState.with_step(format!("{} is not yours", self.id), NextStep::TakeTask(self.id)));
        }
        Ok(())
    }

    pub fn check_not_anothers(&self, member: MemberId) -> Result<()> {
        match &self.owner {
            Some(owner) if owner.id != member => {
                Err(Code::TaskTaken.with_step(format!("{} belongs to {owner}", self.id), NextStep::NextTask))
            }
            _ => Ok(()),
        }
    }

    pub fn check_unfinished(&self) -> Result<()> {
        if self.state.is_finished() { Err(self.wrong_state()) } else { Ok(()) }
    }

    /// Work that has been handed in stays with its author.
    pub fn check_may_change_hands(&self) -> Result<()> {
        if self.state.is_unstarted() || self.state == TaskState::Doing { Ok(()) } else { Err(self.wrong_state()) }
    }

    fn blocked(&self) -> Error {
        Code::WrongState.with_step(format!("{} is blocked by {}", self.id, listed(&self.waits_for)), NextStep::NextTask)
    }

    fn wrong_state(&self) -> Error {
        Code::WrongState.error(format!("{} is {}", self.id, self.state.label()), "Nothing changed.")
    }
}

/// The first few ids, and how many more there are.
pub fn listed(tasks: &[TaskId]) -> String {
    first_few(tasks, 5)
}

/// What a task is, as it is added or edited.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TaskSpec {
    pub title: String,
    pub details: String,
    pub role: Option<String>,
    pub after: Vec<TaskId>,
}

impl TaskSpec {
    pub fn check(&self) -> Result<()> {
        limits::line("the title", &self.title)?;
        if !self.details.trim().is_empty() {
            limits::chars("the text of the details", &self.details, DETAILS_CHARS)?;
        }
        if let Some(role) = &self.role {
            limits::chars("the role", role, limits::ROLE_CHARS)?;
        }
        if self.after.len() > limits::LIST_ENTRIES {
            let message = format!("a task can come after at most {} others", limits::LIST_ENTRIES);
            return Err(Code::TooLarge.error(message, "Give fewer."));
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Earlier,
    Later,
}

/// Whether the member would hear of a ready task at once, and may take it.
pub fn is_free_for_work(member: &Member) -> bool {
    let presence = &member.presence;
    let is_listening = match presence.state {
        PresenceState::Waiting => true,
        // Whoever interrupted it meant it to stop.
        PresenceState::Idle => presence.cannot_be_woken.is_none() && !presence.interrupted,
        _ => false,
    };
    is_listening && !member.is_restricted()
}
