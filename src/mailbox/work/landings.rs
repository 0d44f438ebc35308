//! Accepted work on its way into its base branch: the person's word for it, and what the job that lands it reports.

use crate::mailbox::requests::queue::NewRequest;
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Mailbox, Person, System, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, ReviewId};
use crate::team::job::Job;
use crate::team::requests::{Answer, Choice, ChoiceKey, RequestState, Subject, Verdict};
use crate::team::work::landing::{Defect, Obstacle};
use crate::team::work::lifecycle::{Event, Stage};
use crate::team::work::oid::Oid;
use crate::team::work::review::Review;
use crate::team::work::settings::{LandingMode, SettingChange};
use crate::text::fenced;

/// How the work that a review is built on stands.
pub enum ParentState {
    /// There is none, or it has landed.
    InBase,
    /// With its title.
    Unlanded(String),
    Dropped(Option<ReviewId>),
}

impl Mailbox {
    pub fn parent_of(&self, review: &Review) -> Result<ParentState> {
        let Some(parent) = self.attempt(review.attempt)?.parent else { return Ok(ParentState::InBase) };
        let its_review = self.last_review_of(parent)?;
        let parent = self.attempt(parent)?;
        Ok(if self.has_landed(&parent)? {
            ParentState::InBase
        } else if parent.stage.is_over() {
            ParentState::Dropped(its_review.map(|review| review.id))
        } else {
            ParentState::Unlanded(its_review.map(|review| review.title).unwrap_or_default())
        })
    }

    /// The unlanded work that a review is built on, oldest first.
    pub fn unlanded_parents(&self, review: &Review) -> Result<Vec<Review>> {
        let mut parents = Vec::new();
        for parent in self.ancestors(review.attempt)? {
            if self.attempt(parent)?.stage.is_finished() {
                break;
            }
            parents.splice(0..0, self.last_review_of(parent)?);
        }
        Ok(parents)
    }
}

impl Person<'_> {
    pub fn land(&self, id: ReviewId) -> Result<()> {
        self.write(|tx| {
            let Review { changes, stage, .. } = tx.review(id)?;
            if !changes.needs_landing {
                let message = format!("{id} was made on the branch that it is for");
                return Err(Code::WrongState.error(message, "It needs no landing."));
            }
            if changes.base_branch.is_none() && stage == Stage::Accepted {
                return tx.apply_to_review(id, MemberId::PERSON, Event::Obstructed(Obstacle::UnknownBase), None);
            }
            tx.apply_to_review(id, MemberId::PERSON, Event::LandingAsked, None)
        })
    }
}

impl System<'_> {
    /// Reports what became of the landing of `review`, as that was read. Says whether it still counted, which it does
    /// not once the work has been handed in again, answered again or given another message.
    pub fn report_landing(&self, review: &Review, event: Event) -> Result<bool> {
        self.write(|tx| tx.report_landing(review, event))
    }

    /// The same for what only the author can mend.
    pub fn report_defect(&self, review: &Review, defect: Defect) -> Result<bool> {
        self.write(|tx| {
            if tx.is_still_current(review)? { tx.report_defect(review, defect).map(|()| true) } else { Ok(false) }
        })
    }

    /// Records the move of the base branch before it is made. From here on, the landing is finished or undone.
    pub fn begin_landing(&self, review: &Review, old_tip: &Oid, new_tip: &Oid) -> Result<Option<Review>> {
        self.write(|tx| {
            if !tx.report_landing(review, Event::LandingBegan)? {
                return Ok(None);
            }
            let update = "UPDATE landings SET old_tip = ?, new_tip = ?, obstacle = NULL WHERE round = ?";
            tx.run(update, (old_tip, new_tip, review.round_id))?;
            tx.review(review.id).map(Some)
        })
    }

    /// Records that the base branch lacks this work at `tip`, so that git is not asked again until that moves.
    pub fn record_unmerged_at(&self, review: &Review, tip: &Oid) -> Result<()> {
        self.write(|tx| tx.run("UPDATE landings SET looked_at = ? WHERE round = ?", (tip, review.round_id)).map(drop))
    }
}

impl Tx<'_> {
    /// Whether the review is still as a job read it, so that the job's result counts. If not, this queues the job again
    /// where the work still needs it.
    pub(super) fn is_still_current(&self, seen: &Review) -> Result<bool> {
        let now = self.review(seen.id)?;
        if (now.round, now.stage, &now.changes.message) == (seen.round, seen.stage, &seen.changes.message) {
            return Ok(true);
        }
        match now.stage {
            Stage::Checking => self.queue_job(&Job::Check(now.id))?,
            Stage::Queued => self.queue_job(&Job::Land(now.id))?,
            _ => {}
        }
        Ok(false)
    }

    pub(super) fn report_landing(&self, seen: &Review, event: Event) -> Result<bool> {
        if !self.is_still_current(seen)? {
            return Ok(false);
        }
        self.apply_to_review(seen.id, MemberId::TELEPATHY, event, None).map(|()| true)
    }

    pub fn apply_landing_answer(&self, id: ReviewId, answer: &Answer) -> Result<()> {
        let review = self.review(id)?;
        let is_revert = review.is_revert();
        let event = match (answer.verdict, answer.key()) {
            (Verdict::Approved, Some(ChoiceKey::KeepWaiting)) => {
                self.drop_colleagues_comments(review.request)?;
                Event::LandingDeclined
            }
            (Verdict::Rejected, _) if review.stage == Stage::PullRequest => Event::LandingDeclined,
            (Verdict::Approved, Some(ChoiceKey::SendComments)) if answer.note.is_none() => {
                return Err(Code::EmptyText.error("no comment is left to send", "Pick the other option, or reply."));
            }
            (Verdict::Approved, Some(ChoiceKey::SendComments)) => Event::Answered(Verdict::Replied),
            (Verdict::Approved, Some(ChoiceKey::DropTasks)) => match review.task {
                Some(task) => return self.drop_task(MemberId::PERSON, &self.task(task)?),
                None => Event::Dropped,
            },
            // It has no author to go back to, so that ends it.
            (Verdict::Approved, Some(ChoiceKey::CancelRevert)) | (Verdict::Rejected, _) if is_revert => {
                Event::Answered(Verdict::Replied)
            }
            (Verdict::Approved, Some(ChoiceKey::AlreadyLanded)) => Event::Merged,
            (Verdict::Approved, Some(ChoiceKey::Option(index))) => {
                self.choose_base(id, index)?;
                Event::LandingAsked
            }
            (Verdict::Approved, Some(ChoiceKey::LandUnchecked)) => {
                self.run("UPDATE rounds SET skips_check = 1 WHERE id = ?", [review.round_id])?;
                Event::LandingAsked
            }
            (Verdict::Approved, Some(choice)) => {
                // An offer may have been waiting while the setting changed, and its words are what the person chose.
                let settings = self.work_settings()?;
                let mode = match choice {
                    ChoiceKey::PullRequestAlways | ChoiceKey::OpenPullRequest => LandingMode::PullRequest,
                    ChoiceKey::MergeAlways => LandingMode::Merge,
                    _ => LandingMode::Ask,
                };
                let is_push = mode == LandingMode::PullRequest;
                if !is_revert && is_push != self.goes_by_pull_request(review.attempt)? && settings.landing.is_some() {
                    let obstacle = Obstacle::Failed("the way of landing has changed since you were asked".to_owned());
                    return self.apply_to_review(id, MemberId::TELEPATHY, Event::Obstructed(obstacle), None);
                }
                if !is_revert && settings.landing.is_none() {
                    self.change_setting(&SettingChange::Landing(mode, false))?;
                }
                Event::LandingAsked
            }
            (Verdict::Approved, None) => {
                return Err(Code::BadInput.error("this takes one of its options", "Pick one, or reject it."));
            }
            (Verdict::Replied, _) => Event::Answered(Verdict::Replied),
            (Verdict::Rejected, _) => Event::LandingDeclined,
        };
        self.apply_to_review(id, answer.by.id, event, answer.note.as_deref())
    }

    fn choose_base(&self, id: ReviewId, index: usize) -> Result<()> {
        let review = self.review(id)?;
        let Some(base) = review.changes.base_choices.get(index) else { return Ok(()) };
        self.run("UPDATE rounds SET base_branch = ? WHERE id = ?", (base, review.round_id))?;
        let update = "UPDATE attempts SET start = json_set(start, '$.base_branch', ?) WHERE id = ?";
        self.run(update, (base, review.attempt))?;
        self.remember_base_branch(&review.changes.checkout, base)
    }

    pub(super) fn ask_to_land(&self, id: ReviewId, event: &Event) -> Result<()> {
        let review = self.review(id)?;
        let obstacle = if let Event::Obstructed(obstacle) = event { Some(obstacle) } else { None };
        self.run(
            "INSERT INTO landings (round, obstacle) VALUES (?, ?)
             ON CONFLICT DO UPDATE SET obstacle = excluded.obstacle, old_tip = NULL, new_tip = NULL",
            (review.round_id, obstacle.map(Json)),
        )?;
        if review.is_revert() {
            return self.ask_about_revert(&review, event);
        }
        let is_pushed = self.goes_by_pull_request(review.attempt)?;
        let (landing, way) = if is_pushed {
            (ChoiceKey::OpenPullRequest, "Push it to a pull request for")
        } else {
            (ChoiceKey::Merge, "Land it in")
        };
        let land_in = |base: &str| format!("{way} {base}");
        let mut choices = match &review.changes.base_branch {
            Some(base) if matches!(event, Event::Unrepaired(Defect::CheckFailed { .. })) => vec![
                Choice::new(landing, format!("Check it again, and {} {base} if that passes", way.to_lowercase())),
                Choice::new(ChoiceKey::LandUnchecked, format!("{} although its check fails", land_in(base))),
            ],
            Some(_) if matches!(obstacle, Some(Obstacle::Closed(_))) => vec![
                Choice::new(landing, "Open a new pull request, unless that one is open again"),
                Choice::new(ChoiceKey::DropTasks, "Drop the work"),
            ],
            Some(base) if self.work_settings()?.landing.is_none() => vec![
                Choice::new(ChoiceKey::MergeAlways, format!("{}, and from now on whatever I accept", land_in(base))),
                Choice::new(ChoiceKey::Merge, format!("{}, and ask each time", land_in(base))),
            ],
            Some(base) => vec![Choice::new(landing, land_in(base))],
            None => Choice::numbered(&Vec::from_iter(review.changes.base_choices.iter().map(|base| land_in(base)))),
        };
        if let (Some(upstream), None) = (&review.upstream, self.work_settings()?.landing) {
            let label = format!("Open a pull request for {upstream}, and from now on for whatever I accept");
            choices.push(Choice::new(ChoiceKey::PullRequestAlways, label));
        }
        choices.push(Choice::new(ChoiceKey::AlreadyLanded, "Merge nothing: I have landed it myself"));
        let text = offer_text(&review, event, is_pushed);
        let offer = NewRequest::for_person(Subject::Landing(id), review.author.id, &review.title, &text);
        self.ask(&NewRequest { choices: &choices, ..offer }).map(drop)
    }

    /// An event that lands the work answers the offer, and any other withdraws it.
    pub(super) fn close_landing_request(&self, review: ReviewId, by: MemberId, event: &Event) -> Result<()> {
        for offer in self.requests_about(Subject::Landing(review))?.iter().filter(|offer| offer.is_open()) {
            if matches!(event, Event::LandingAsked | Event::Merged) {
                let answer = Answer { verdict: Verdict::Approved, choice: None, note: None, by: self.who(by)? };
                self.record_answer(offer.id, &answer)?;
                self.close_items_awaiting(offer.id)?;
            } else {
                self.close_request(offer.id, RequestState::Withdrawn)?;
            }
        }
        Ok(())
    }

    pub(super) fn record_landing(&self, review: &Review, event: &Event) -> Result<()> {
        let commit = match event {
            Event::Landed(commit) | Event::MergedOnGitHub(Some(commit)) => Some(commit),
            _ => None,
        };
        let update = "UPDATE landings SET landed_at = ?, new_tip = ?, obstacle = NULL WHERE round = ?";
        self.run(update, (self.now, commit, review.round_id))?;
        if let Some(reverted) = self.attempt(review.attempt)?.reverts {
            let reverted = self.attempt(reverted)?;
            // Autopilot would do the same work again, and might land it unread.
            self.run("UPDATE tasks SET is_endorsed = 0 WHERE id = ?", [reverted.task])?;
            self.apply(&reverted, MemberId::PERSON, Event::Reverted, None)?;
        }
        self.check_on_moved_base()?;
        self.queue_job(&Job::AfterLanding(review.id))
    }
}

fn offer_text(review: &Review, event: &Event, is_pushed: bool) -> String {
    let acceptance = match &review.answered_by {
        Some(by) if by.id == MemberId::PERSON => "You accepted this work.".to_owned(),
        Some(by) if by.id.is_agent() => format!("The lead agent {by} accepted this work, and you have not."),
        _ if review.round > 1 && review.previous.is_some() => {
            "Your acceptance of an earlier round carried over.".to_owned()
        }
        Some(_) | None => "Nobody has reviewed this work, since reviews are off.".to_owned(),
    };
    let obstacle = match event {
        Event::Obstructed(obstacle) => {
            Some(format!("It has not been landed:\n\n{}\n", fenced("", &obstacle.to_string())))
        }
        Event::Unrepaired(defect) => {
            let why = review.why_unrepaired();
            let defect = defect.explain(review.changes.base_branch.as_deref().unwrap_or_default());
            Some(format!("It has not been landed, and {why}:\n\n{}\n", fenced("", &defect)))
        }
        _ => None,
    };
    let effect = if is_pushed {
        "Landing pushes exactly this change to a branch of its own, as one commit."
    } else {
        "Landing applies exactly this change to its base branch, as one commit."
    };
    format!("{}{acceptance} {effect}", obstacle.unwrap_or_default())
}
