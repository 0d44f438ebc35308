//! Puts an event through the lifecycle, and carries out what follows. No other code changes an attempt's stage.

use crate::mailbox::Tx;
use crate::mailbox::mail::post::{Audience, Post};
use crate::team::error::{Code, Error, Result};
use crate::team::id::{MemberId, PlanId};
use crate::team::mail::message::Kind;
use crate::team::next_step::NextStep;
use crate::team::requests::plan::PlanState;
use crate::team::requests::{Answer, RequestState, Verdict};
use crate::team::work::attempt::Attempt;
use crate::team::work::lifecycle::{self, Effect, Event, Stage, WorkState};
use crate::team::work::review::Review;
use crate::team::work::update::{RoundFacts, WorkUpdate};

/// One event on its way through the mailbox.
struct Change<'a> {
    attempt: &'a Attempt,
    review: Option<Review>,
    by: MemberId,
    /// The stage that the event has led to.
    stage: Stage,
    news: WorkUpdate,
}

impl Tx<'_> {
    /// `note` is what `by` said with it.
    pub(super) fn apply(&self, attempt: &Attempt, by: MemberId, event: Event, note: Option<&str>) -> Result<()> {
        let review = attempt.review.map(|review| self.review(review)).transpose()?;
        let state = WorkState {
            stage: attempt.stage,
            needs_landing: review.as_ref().is_some_and(|review| review.changes.needs_landing),
            has_owner: attempt.owner.is_agent() && self.member(attempt.owner).is_ok(),
            lands_at_once: review.as_ref().is_some_and(|review| review.changes.base_branch.is_some())
                && self.work_settings()?.lands_at_once(by == MemberId::PERSON),
        };
        let title = self.title_of(attempt)?;
        let name = attempt.review.map_or_else(|| title.clone(), |review| review.to_string());
        let transition = lifecycle::step(state, &event).ok_or_else(|| refusal(&name, attempt.stage))?;
        self.run("UPDATE attempts SET stage = ? WHERE id = ?", (transition.stage, attempt.id))?;
        // The surroundings list every branch and worktree, so they go once the work can no longer be sent back.
        if transition.stage.is_finished() && (state.needs_landing || review.is_none()) {
            self.run("UPDATE attempts SET start = json_set(start, '$.surroundings', NULL) WHERE id = ?", [attempt.id])?;
        }

        review.iter().try_for_each(|review| self.set_wait(review, None))?;

        let finished = attempt.task.filter(|_| transition.stage == Stage::Done);
        let news = WorkUpdate {
            event,
            task: attempt.task,
            title,
            author: self.who(attempt.owner)?.name,
            round: review.as_ref().map(|review| round_facts(review, transition.stage)),
            restored_plan: None,
            freed: finished.map_or(Ok(Vec::new()), |task| self.freed_by(task))?,
            note: note.map(str::to_owned),
        };
        let mut change = Change { attempt, review, by, stage: transition.stage, news };
        transition.effects.into_iter().try_for_each(|effect| self.carry_out(effect, &mut change))
    }

    fn carry_out(&self, effect: Effect, change: &mut Change<'_>) -> Result<()> {
        let Change { attempt, review, by, stage, news } = change;
        let of_review = |step: &dyn Fn(&Review) -> Result<()>| review.as_ref().map_or(Ok(()), step);
        match effect {
            Effect::QueueCheck => of_review(&|review| self.queue_check(review)),
            Effect::AskForReview => of_review(&|review| self.ask_for_review(review)),
            Effect::RecordVerdict(verdict) => of_review(&|review| self.record_verdict(review, *by, verdict, news)),
            Effect::WithdrawReview => of_review(&|review| self.withdraw_review(review)),
            Effect::EndPlan => self.end_plan_of(attempt),
            Effect::RestorePlan => {
                self.restore_plan_of(attempt, review.as_ref()).map(|plans| news.restored_plan = plans)
            }
            Effect::AskToLand => of_review(&|review| self.ask_to_land(review.id, &news.event)),
            Effect::AskAboutPullRequest => of_review(&|review| self.ask_about_pull_request(review)),
            Effect::CloseLandingRequest => of_review(&|review| self.close_landing_request(review.id, *by, &news.event)),
            Effect::QueueLanding => of_review(&|review| self.queue_landing(review, *by)),
            Effect::RecordLanding => of_review(&|review| self.record_landing(review, &news.event)),
            Effect::Announce => self.announce_work(change),
            Effect::UpdateTask => attempt.task.map_or(Ok(()), |task| self.set_task_state(task, stage.task_state())),
            Effect::ReleaseTask => match attempt.task {
                Some(task) => self.release_task(*by, task),
                // With no task, nobody can take it up.
                None if *stage == Stage::Released => self.apply(&self.attempt(attempt.id)?, *by, Event::Dropped, None),
                None => Ok(()),
            },
            Effect::WakeQueue => self.wake_queue(),
        }
    }

    pub(super) fn title_of(&self, attempt: &Attempt) -> Result<String> {
        match (attempt.task, attempt.plan) {
            (Some(task), _) => Ok(self.task(task)?.label()),
            (None, Some(plan)) => Ok(format!("{plan} {}", self.plan(plan)?.title)),
            (None, None) => {
                let reverted = attempt.reverts.map(|reverted| self.last_review_of(reverted)).transpose()?.flatten();
                Ok(reverted.map(|review| format!("revert {}", review.title)).unwrap_or_default())
            }
        }
    }

    fn record_verdict(&self, review: &Review, by: MemberId, verdict: Verdict, news: &WorkUpdate) -> Result<()> {
        let (by, note) = match news.event {
            Event::HandedInUnreviewed | Event::CarriedOver => (MemberId::TELEPATHY, None),
            _ => (by, news.note.clone()),
        };
        let insert = "INSERT INTO verdicts (round, member, verdict, at, note) VALUES (?, ?, ?, ?, ?)";
        self.run(insert, (review.round_id, by, verdict, self.now, &note))?;
        if verdict != Verdict::Approved {
            self.forget_unfinished_check(review)?;
        } else if by == MemberId::PERSON && review.acceptance_waives_check() {
            // They were shown the failure, and their answer binds.
            self.run("UPDATE rounds SET skips_check = 1 WHERE id = ?", [review.round_id])?;
        }
        // This may overrule a verdict that the author has yet to read.
        self.mark_answers_read(review.author.id, review.request)?;
        self.record_answer(review.request, &Answer { verdict, choice: None, note, by: self.who(by)? })
    }

    /// While it was being checked, the request was addressed to telepathy, which kept it out of Needs you.
    fn ask_for_review(&self, review: &Review) -> Result<()> {
        self.run("UPDATE requests SET addressee = ? WHERE id = ?", (MemberId::PERSON, review.request)).map(drop)
    }

    fn withdraw_review(&self, review: &Review) -> Result<()> {
        self.forget_unfinished_check(review)?;
        self.mark_request_mail_read(MemberId::PERSON, review.request)?;
        self.mark_answers_read(review.author.id, review.request)?;
        self.close_request(review.request, RequestState::Withdrawn)?;
        // Its verdict, if it had one, no longer says anything about the work.
        self.run("UPDATE requests SET state = 'withdrawn' WHERE id = ?", [review.request])?;
        self.run("UPDATE attempts SET review = NULL WHERE review = ?", [review.id]).map(drop)
    }

    fn end_plan_of(&self, attempt: &Attempt) -> Result<()> {
        if let Some(plan) = attempt.plan {
            self.finish_plan(&self.plan(plan)?)?;
        }
        let query = "SELECT displaced_plan FROM reviews WHERE id = ? AND displaced_plan NOT NULL";
        let Some(displaced) = self.maybe(query, [attempt.review])? else { return Ok(()) };
        self.run("UPDATE reviews SET displaced_plan = NULL WHERE id = ?", [attempt.review])?;
        if self.plan(displaced)?.state == PlanState::Revoked && self.plan_in_force(attempt.owner)?.is_none() {
            self.set_plan_state(displaced, PlanState::Approved)?;
        }
        Ok(())
    }

    /// Returns the plan that is in force again, and a later one that had to make way, since an author has only one.
    fn restore_plan_of(&self, attempt: &Attempt, review: Option<&Review>) -> Result<Option<(PlanId, Option<PlanId>)>> {
        let Some(plan) = attempt.plan.or(review.and_then(|review| review.plan)) else { return Ok(None) };
        if self.member(attempt.owner)?.restrictions.has_team_stop() || self.plan(plan)?.state != PlanState::Done {
            return Ok(None);
        }
        let later = self.plan_in_force(attempt.owner)?;
        if let Some(later) = later {
            self.set_plan_state(later, PlanState::Revoked)?;
        }
        self.run("UPDATE reviews SET displaced_plan = ? WHERE id = ?", (later, attempt.review))?;
        // A plan that covered several tasks is in force for this one alone now, and ends with it.
        self.run("UPDATE attempts SET plan = ? WHERE id = ?", (plan, attempt.id))?;
        self.set_plan_state(plan, PlanState::Approved)?;
        Ok(Some((plan, later)))
    }

    /// An approval that was set aside does not outlast a shutdown or a revision, any more than one in force.
    pub(in crate::mailbox) fn forget_displaced_plans(&self, author: MemberId, only: Option<PlanId>) -> Result<()> {
        let update = "UPDATE reviews SET displaced_plan = NULL
                      WHERE displaced_plan IN (SELECT id FROM plans WHERE author = ? AND id = coalesce(?, id))";
        self.run(update, (author, only)).map(drop)
    }

    fn announce_work(&self, Change { attempt, review, by, news, .. }: &Change<'_>) -> Result<()> {
        let text = news.to_string();
        let author = attempt.owner;
        let post = |kind, to| Post { work: Some(news), task: attempt.task, ..Post::new(kind, *by, to, &text) };
        let about_review = |post| Post { request: review.as_ref().map(|review| review.request), ..post };
        let to_author = || Audience::Only([author].into());
        let round = news.round.as_ref().map(|round| format!("{} round {}", round.review, round.number));
        let round = round.unwrap_or_default();
        let post = match &news.event {
            Event::HandedIn => {
                self.tell_lead_of_submission(author, &format!("{round}, {}", news.title))?;
                about_review(post(Kind::Review, self.reviewers(author)?))
            }
            Event::Finished(_) if attempt.task.is_none() && news.note.is_none() => return Ok(()),
            Event::Finished(_) | Event::HandedInUnreviewed => {
                // The lead is woken only for words.
                let lead = Some(self.leader()?).filter(|lead| *lead != author && news.note.is_some());
                let readers = lead.into_iter().chain([MemberId::PERSON]);
                post(Kind::Notice, Audience::Only(readers.collect()))
            }
            Event::Answered(verdict) => {
                let answer = Answer { verdict: *verdict, choice: None, note: news.note.clone(), by: self.who(*by)? };
                self.tell_lead_of_verdict(&self.who(author)?, &round, &answer)?;
                let next = match verdict {
                    Verdict::Approved => self.step_after_work(author)?,
                    Verdict::Replied => self.after_others_commits(attempt, hand_in_again(attempt))?,
                    Verdict::Rejected => None,
                };
                about_review(post(Kind::Answer, to_author()).then(next))
            }
            Event::Returned(_) => {
                let next = hand_in_again(attempt).map(|hand_in| NextStep::Repair(hand_in.into()));
                let next = self.after_others_commits(attempt, next)?;
                let returned = self.post(about_review(post(Kind::Answer, to_author()).then(next)))?;
                // It is the author's to mend, and nothing for the person to read.
                return self.mark_seen(returned);
            }
            Event::Unrepaired(_) => about_review(post(Kind::Review, Audience::Only([MemberId::PERSON].into()))),
            Event::Commented(_) => post(Kind::Notice, Audience::Only([MemberId::PERSON].into())),
            Event::EarlierRoundMerged => post(Kind::Notice, Audience::Only([author, MemberId::PERSON].into())),
            Event::Submitted => about_review(post(Kind::Status, Audience::Nobody)).step_of(attempt.task),
            Event::Reverted => post(Kind::Notice, to_author()),
            Event::LandingAsked if news.note.is_none() => return Ok(()),
            Event::LandingDeclined if news.note.is_none() && attempt.stage == Stage::PullRequest => return Ok(()),
            Event::LandingAsked | Event::LandingDeclined => post(Kind::Notice, to_author()),
            Event::Landed(_) | Event::Merged | Event::MergedOnGitHub(_) => {
                self.tell_lead(author, &text, true)?;
                let landed = self.post(Post { quiet: news.note.is_none(), ..post(Kind::Notice, to_author()) })?;
                return self.mark_seen(landed);
            }
            Event::Resumed | Event::LandingBegan | Event::LandingRetried => {
                post(Kind::Status, Audience::Nobody).step_of(attempt.task)
            }
            Event::CarriedOver
            | Event::RevertAsked
            | Event::Obstructed(_)
            | Event::Published(_)
            | Event::Released
            | Event::Dropped => post(Kind::Status, Audience::Nobody),
        };
        self.post(post).map(drop)
    }

    /// Puts merging what others have pushed to the pull request before `next`.
    fn after_others_commits(&self, attempt: &Attempt, next: Option<NextStep>) -> Result<Option<NextStep>> {
        let has_any =
            self.pull_request(attempt.id)?.is_some_and(|pull_request| pull_request.others_commits().is_some());
        Ok(next.map(|next| if has_any { NextStep::TakeCommits(next.into()) } else { next }))
    }
}

fn hand_in_again(attempt: &Attempt) -> Option<NextStep> {
    attempt.task.map(NextStep::FinishTask).or(attempt.plan.map(NextStep::FinishPlan))
}

fn round_facts(review: &Review, stage: Stage) -> RoundFacts {
    RoundFacts {
        review: review.id,
        number: review.round,
        size: review.changes.size(),
        base_branch: review.changes.base_branch.clone(),
        needs_landing: review.changes.needs_landing,
        is_queued: stage == Stage::Queued,
    }
}

fn refusal(name: &str, stage: Stage) -> Error {
    let (state, hint) = match stage {
        Stage::Working | Stage::Checking | Stage::InReview | Stage::SentBack | Stage::Rejected => {
            ("is not accepted", "Only accepted work lands.")
        }
        Stage::Accepted | Stage::Queued => ("is accepted and has yet to land", "It is done once it has landed."),
        Stage::PullRequest => ("is in a pull request", "It is done once that is merged."),
        Stage::Landing => ("is landing right now", "Nothing changed. Look again in a moment."),
        Stage::Done => ("is done, and in its base branch", "Nothing changed."),
        Stage::Released | Stage::Dropped => ("is withdrawn", "Nothing changed."),
    };
    Code::WrongState.error(format!("{name} {state}"), hint)
}
