//! What happened to a piece of work, as the timeline keeps it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::lifecycle::{Event, Finish};
use super::task::listed;
use crate::team::id::{PlanId, ReviewId, TaskId};
use crate::team::requests::Verdict;
use crate::text::counted;

/// The front ends word it. Its JSON is part of the mailbox's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkUpdate {
    pub event: Event,
    pub task: Option<TaskId>,
    /// With the task's or the plan's id in front.
    pub title: String,
    pub author: String,
    pub round: Option<RoundFacts>,
    /// The plan that is in force again, and any later one that is set aside for it.
    pub restored_plan: Option<(PlanId, Option<PlanId>)>,
    /// The tasks that waited only for this work, and are ready now that it is done.
    #[serde(default)]
    pub freed: Vec<TaskId>,
    /// The sender's own words.
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoundFacts {
    pub review: ReviewId,
    pub number: u32,
    pub size: String,
    pub base_branch: Option<String>,
    pub needs_landing: bool,
    /// The event has put it in the queue.
    pub is_queued: bool,
}

impl RoundFacts {
    pub fn base(&self) -> &str {
        self.base_branch.as_deref().unwrap_or("its base branch")
    }
}

/// The bare facts, which history, search and exports have as the message's text.
impl fmt::Display for WorkUpdate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let title = &self.title;
        match (&self.event, &self.round) {
            (Event::Finished(Finish::Unchanged), _) => write!(f, "finished {title}, with no change to review")?,
            (Event::EarlierRoundMerged, _) => write!(
                f,
                "The pull request of {title} has been merged, so that is done. What was changed since its last push has not landed, and is still in its work tree."
            )?,
            (Event::Finished(_), _) | (_, None) => write!(f, "finished {title}")?,
            (event, Some(round)) => write_round_event(f, event, round, title)?,
        }
        if let Some((plan, displaced)) = self.restored_plan {
            write!(f, " {plan} is in force again.")?;
            displaced.iter().try_for_each(|later| write!(f, " {later} is set aside until then."))?;
        }
        if !self.freed.is_empty() {
            write!(f, "\nThat frees {}.", listed(&self.freed))?;
        }
        self.note.iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}

fn write_round_event(f: &mut fmt::Formatter<'_>, event: &Event, round: &RoundFacts, title: &str) -> fmt::Result {
    let RoundFacts { review, number, size, .. } = round;
    let base = round.base();
    match event {
        Event::HandedIn => write!(f, "handed in {review}, round {number} ({size}): {title}"),
        Event::Submitted => write!(f, "handed in {review}, round {number} ({size}), to be checked: {title}"),
        Event::HandedInUnreviewed => write!(f, "handed in {review} to land with no review ({size}): {title}"),
        Event::Answered(Verdict::Approved) if round.is_queued => {
            write!(f, "{review} round {number} is accepted, and is queued to land in {base}.")
        }
        Event::Answered(Verdict::Approved) if round.needs_landing => {
            write!(f, "{review} round {number} is accepted. The person can land it in {base}.")
        }
        Event::Answered(Verdict::Approved) => write!(f, "{review} round {number} is accepted."),
        Event::Answered(Verdict::Replied) => write!(f, "{review} round {number} needs changes."),
        Event::Answered(Verdict::Rejected) => {
            write!(f, "{review} round {number} is rejected. Do not go on with this work unless you are told to.")
        }
        Event::CarriedOver => write!(
            f,
            "{review} round {number} only resolves a conflict in prose, so it stays accepted, and is queued to land in {base}."
        ),
        Event::RevertAsked => write!(f, "asked to {title}"),
        Event::Unrepaired(_) => {
            write!(f, "{review} round {number} is not fit for {base}, and is put to the person: {title}")
        }
        Event::Reverted => write!(f, "{review} is reverted, and so taken back out of {base}: {title}"),
        Event::LandingAsked => write!(f, "{review} is to land in {base}."),
        Event::LandingDeclined => write!(f, "{review} stays accepted, but is not being landed now."),
        Event::Returned(_) => write!(f, "{review} round {number} cannot go into {base} as it is, and needs changes."),
        Event::Landed(commit) | Event::MergedOnGitHub(Some(commit)) => {
            write!(f, "{review} has landed in {base}: {title} ({commit:.7})")
        }
        Event::Merged | Event::MergedOnGitHub(None) => write!(f, "{review} has landed in {base}: {title}"),
        Event::Published(pull_request) => {
            write!(f, "{review} round {number} is in pull request #{pull_request}: {title}")
        }
        Event::Commented(count) => {
            write!(f, "{review} has {} on GitHub: {title}", counted(*count, "comment"))
        }
        Event::Resumed
        | Event::Finished(_)
        | Event::EarlierRoundMerged
        | Event::Obstructed(_)
        | Event::LandingBegan
        | Event::LandingRetried
        | Event::Released
        | Event::Dropped => write!(f, "{review}: {title}"),
    }
}
