//! The life of a piece of work, as one pure function: where it stands and what happens give where it stands next,
//! and what follows. `mailbox::work` loads, applies and saves.

use serde::{Deserialize, Serialize};

use super::landing::{Defect, Obstacle};
use super::oid::Oid;
use super::task::TaskState;
use crate::team::requests::Verdict;

word_enum! {
    Stage {
        /// Nothing has been handed in since its owner got it.
        Working = "working",
        /// It is handed in, and is being merged with its base and checked before anyone is asked.
        Checking = "checking",
        InReview = "in_review",
        SentBack = "sent_back",
        Rejected = "rejected",
        /// It waits for the person's word to land.
        Accepted = "accepted",
        /// A job is to land it, and it can still be taken back.
        Queued = "queued",
        /// Its base branch is being moved, or its commit pushed. Nothing else may happen to it until that has ended.
        Landing = "landing",
        /// It is in a pull request, and waits for GitHub.
        PullRequest = "pull_request",
        Done = "done",
        /// Its owner no longer has it. Whoever takes it up in the same checkout goes on from there.
        Released = "released",
        Dropped = "dropped",
    }
}

impl Stage {
    pub const fn is_finished(self) -> bool {
        matches!(self, Self::Done | Self::Dropped)
    }

    /// It is finished or rejected, so no other work should wait for it to land.
    pub const fn is_over(self) -> bool {
        self.is_finished() || matches!(self, Self::Rejected)
    }

    /// The state of a task whose work is at this stage.
    pub const fn task_state(self) -> TaskState {
        match self {
            Self::Working | Self::SentBack | Self::Rejected => TaskState::Doing,
            Self::Checking | Self::InReview => TaskState::InReview,
            Self::Accepted | Self::Queued | Self::Landing | Self::PullRequest => TaskState::Accepted,
            Self::Done => TaskState::Done,
            Self::Released => TaskState::Ready,
            Self::Dropped => TaskState::Dropped,
        }
    }
}

/// All that the lifecycle has to know of a piece of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorkState {
    pub stage: Stage,
    /// Its newest round is not in the base branch's own checkout.
    pub needs_landing: bool,
    /// Its owner is still a member.
    pub has_owner: bool,
    /// An acceptance by whoever causes the event also queues it to land.
    pub lands_at_once: bool,
}

/// Its JSON is part of the mailbox's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Resumed,
    /// A new round has been stored, and is to be checked first.
    Submitted,
    /// A round is ready for its review.
    HandedIn,
    /// The same, while reviews are off.
    HandedInUnreviewed,
    /// It is done with no round: nothing changed, or nothing has to be reviewed or landed.
    Finished(Finish),
    Answered(Verdict),
    /// A new round only resolves a conflict in prose, so the last acceptance stands for it.
    CarriedOver,
    /// The round is the reverse of a landing, which the person has asked for.
    RevertAsked,
    LandingAsked,
    LandingDeclined,
    /// Only the person can clear the way.
    Obstructed(Obstacle),
    /// Only the author can mend it.
    Returned(Defect),
    /// The same, but the author is gone or has had its tries, so the person is asked.
    Unrepaired(Defect),
    LandingBegan,
    /// The landing was undone, since the base had moved, and is to be tried on its new tip.
    LandingRetried,
    Landed(Oid),
    /// git has proved that the base has it, or the person has said so.
    Merged,
    /// The round is in the pull request with this number.
    Published(u64),
    /// Its pull request has this many comments that the person has yet to send on or drop.
    Commented(usize),
    /// With the commit that the base got, if that is known.
    MergedOnGitHub(Option<Oid>),
    /// Its pull request was merged without its newest round.
    EarlierRoundMerged,
    /// Its reverse has landed.
    Reverted,
    Released,
    Dropped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    Unchanged,
    OutsideGit,
    ReviewsOff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    QueueCheck,
    AskForReview,
    RecordVerdict(Verdict),
    WithdrawReview,
    EndPlan,
    RestorePlan,
    AskToLand,
    AskAboutPullRequest,
    CloseLandingRequest,
    QueueLanding,
    RecordLanding,
    /// Puts the event on the timeline, and tells whoever it concerns.
    Announce,
    /// Gives the task the state that goes with the new stage.
    UpdateTask,
    /// Back into the queue, with no owner.
    ReleaseTask,
    /// Whatever waits in the queue for this work no longer has to.
    WakeQueue,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Transition {
    pub stage: Stage,
    /// In the order to carry them out.
    pub effects: Vec<Effect>,
}

/// `None` if that cannot happen at this stage. Who may cause an event is the caller's to check.
pub fn step(work: WorkState, event: &Event) -> Option<Transition> {
    use Effect::*;
    let stage = work.stage;
    let AllowedEvents { is_open, takes_verdict, awaits_landing, is_landing } = AllowedEvents::of(work);
    let is_on_github = stage == Stage::PullRequest;
    let can_end = is_open || stage == Stage::Released;
    let (is_allowed, transition) = match event {
        Event::Resumed => (stage == Stage::Released, to(Stage::Working, [])),
        Event::Submitted => {
            (is_open, to(Stage::Checking, [CloseLandingRequest, EndPlan, QueueCheck, Announce, UpdateTask]))
        }
        Event::HandedIn => (is_open, review()),
        Event::HandedInUnreviewed => (is_open, accept(work)),
        Event::Finished(_) => (
            is_open && !awaits_landing && !is_on_github,
            to(Stage::Done, [WithdrawReview, EndPlan, Announce, UpdateTask, WakeQueue]),
        ),
        Event::Answered(Verdict::Approved) => (takes_verdict, accept(work)),
        Event::Answered(verdict @ (Verdict::Replied | Verdict::Rejected)) => (takes_verdict, refuse(work, *verdict)),
        Event::CarriedOver => (is_open, accept(WorkState { needs_landing: true, lands_at_once: true, ..work })),
        Event::RevertAsked => {
            (stage == Stage::Working, accept(WorkState { needs_landing: true, lands_at_once: true, ..work }))
        }
        Event::LandingAsked if is_on_github => (true, to(stage, [CloseLandingRequest, AskAboutPullRequest])),
        Event::LandingAsked => (awaits_landing, to(Stage::Queued, [CloseLandingRequest, QueueLanding, Announce])),
        Event::LandingDeclined => (stage == Stage::Accepted || is_on_github, to(stage, [Announce])),
        Event::Obstructed(_) => (
            awaits_landing || is_landing || is_on_github,
            to(Stage::Accepted, [CloseLandingRequest, AskToLand, WakeQueue]),
        ),
        Event::Returned(_) => {
            (matches!(stage, Stage::Checking | Stage::Queued | Stage::PullRequest), refuse(work, Verdict::Replied))
        }
        Event::Unrepaired(_) if stage == Stage::Checking => (true, review()),
        Event::Unrepaired(_) if is_on_github => (true, ask_about_pull_request()),
        Event::Unrepaired(_) => (stage == Stage::Queued, to(Stage::Accepted, [Announce, AskToLand, WakeQueue])),
        Event::LandingBegan => (stage == Stage::Queued, to(Stage::Landing, [])),
        Event::LandingRetried => (is_landing, to(Stage::Queued, [])),
        Event::Landed(_) => (is_landing, land()),
        Event::Merged => (awaits_landing, land()),
        Event::Published(_) => (is_landing, to(Stage::PullRequest, [Announce, WakeQueue])),
        Event::Commented(_) => (is_on_github, ask_about_pull_request()),
        Event::MergedOnGitHub(_) => {
            // It may have been sent back since it was pushed, which has put its plan in force again.
            let effects = [RecordLanding, CloseLandingRequest, EndPlan, Announce, UpdateTask, WakeQueue];
            (is_open && stage != Stage::Working, to(Stage::Done, effects))
        }
        Event::EarlierRoundMerged => {
            (can_end, to(Stage::Done, [CloseLandingRequest, WithdrawReview, EndPlan, Announce, UpdateTask, WakeQueue]))
        }
        Event::Reverted => (stage == Stage::Done, to(Stage::Dropped, [Announce, ReleaseTask, WakeQueue])),
        Event::Released => (is_open, to(Stage::Released, [CloseLandingRequest, WithdrawReview, WakeQueue])),
        Event::Dropped => (can_end, to(Stage::Dropped, [CloseLandingRequest, WithdrawReview, WakeQueue])),
    };
    is_allowed.then_some(transition)
}

/// What a stage leaves possible.
struct AllowedEvents {
    /// It can be handed in, given up or dropped.
    is_open: bool,
    /// It can get a first verdict, or one that overrules the last.
    takes_verdict: bool,
    awaits_landing: bool,
    is_landing: bool,
}

impl AllowedEvents {
    const fn of(work: WorkState) -> Self {
        const NONE: AllowedEvents =
            AllowedEvents { is_open: false, takes_verdict: false, awaits_landing: false, is_landing: false };
        match work.stage {
            Stage::Working => Self { is_open: true, ..NONE },
            Stage::Checking | Stage::InReview | Stage::SentBack | Stage::Rejected | Stage::PullRequest => {
                Self { is_open: true, takes_verdict: true, ..NONE }
            }
            Stage::Accepted | Stage::Queued => {
                Self { is_open: true, takes_verdict: true, awaits_landing: true, ..NONE }
            }
            Stage::Landing => Self { is_landing: true, ..NONE },
            Stage::Done => Self { takes_verdict: !work.needs_landing, ..NONE },
            Stage::Released | Stage::Dropped => NONE,
        }
    }
}

fn review() -> Transition {
    use Effect::*;
    to(Stage::InReview, [CloseLandingRequest, EndPlan, AskForReview, Announce, UpdateTask])
}

fn accept(work: WorkState) -> Transition {
    use Effect::*;
    let accepted = [RecordVerdict(Verdict::Approved), CloseLandingRequest, EndPlan, Announce, UpdateTask].into_iter();
    match (work.needs_landing, work.lands_at_once) {
        (true, true) => to(Stage::Queued, accepted.chain([QueueLanding])),
        (true, false) => to(Stage::Accepted, accepted.chain([AskToLand, WakeQueue])),
        (false, _) => to(Stage::Done, accepted.chain([WakeQueue])),
    }
}

fn refuse(work: WorkState, verdict: Verdict) -> Transition {
    use Effect::*;
    let refused = [RecordVerdict(verdict), CloseLandingRequest].into_iter();
    if !work.has_owner {
        to(Stage::Released, refused.chain([Announce, ReleaseTask, WakeQueue]))
    } else if verdict == Verdict::Rejected {
        to(Stage::Rejected, refused.chain([Announce, UpdateTask, WakeQueue]))
    } else {
        to(Stage::SentBack, refused.chain([RestorePlan, Announce, UpdateTask]))
    }
}

/// Puts a pull request before the person, while it stays open.
fn ask_about_pull_request() -> Transition {
    use Effect::*;
    to(Stage::PullRequest, [CloseLandingRequest, Announce, AskAboutPullRequest])
}

fn land() -> Transition {
    use Effect::*;
    to(Stage::Done, [RecordLanding, CloseLandingRequest, Announce, UpdateTask, WakeQueue])
}

fn to(stage: Stage, effects: impl IntoIterator<Item = Effect>) -> Transition {
    Transition { stage, effects: effects.into_iter().collect() }
}

#[cfg(test)]
mod tests;
