//! Plans and their revisions. An author has at most one in force.

use rusqlite::Row;

use super::queue::{NewRequest, read_answer};
use crate::mailbox::mail::post::Post;
use crate::mailbox::store::sql::{Json, json};
use crate::mailbox::work::claims::case_in;
use crate::mailbox::{Agent, Mailbox, Person, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, PlanId, RequestId};
use crate::team::limits;
use crate::team::mail::message::Kind;
use crate::team::members::member::Who;
use crate::team::next_step::NextStep;
use crate::team::requests::plan::{EarlierRevision, NewPlan, Plan, PlanState};
use crate::team::requests::{Answer, NewAnswer, Request, RequestState, Revision, Subject, Verdict};
use crate::team::work::checkout::{Case, Checkout};
use crate::team::work::scope::{Overlap, Scope};
use crate::team::work::task::Task;
use crate::text::title_of;

const PLAN: &str = "
    SELECT p.id, revision, title, text, p.author, a.name AS author_name, p.state, asked_at, request,
        p.paths, coalesce(repository, '') AS repository, coalesce(work_tree, '') AS work_tree, p.branch,
        verdict, choice, note, answered_by, b.name AS answered_by_name
    FROM plans p JOIN requests r ON r.id = request JOIN members a ON a.id = p.author
    LEFT JOIN members b ON b.id = answered_by LEFT JOIN checkouts c ON c.id = p.checkout";

const EARLIER: &str = "
    SELECT revision, text, paths, state, feedback, answered_by, (SELECT name FROM members WHERE id = answered_by) AS name
    FROM earlier_revisions WHERE plan = ?";

const LIVE: &str = "p.state IN ('pending', 'approved', 'changes_requested')";

impl Mailbox {
    pub fn plan(&self, id: PlanId) -> Result<Plan> {
        self.row(&format!("{PLAN} WHERE p.id = ?"), [id], read_plan)?
            .ok_or_else(|| Code::NoSuchItem.with_step(format!("there is no plan {id}"), NextStep::ListPlans))
    }

    /// The newest plans, oldest first.
    pub fn plans(&self, limit: usize) -> Result<Vec<Plan>> {
        let mut plans = self.rows(&format!("{PLAN} ORDER BY p.id DESC LIMIT ?"), [limit], read_plan)?;
        plans.reverse();
        Ok(plans)
    }

    /// An author's plans that are in force, or on their way to it.
    pub fn live_plans(&self, author: MemberId) -> Result<Vec<Plan>> {
        self.rows(&format!("{PLAN} WHERE p.author = ? AND {LIVE} ORDER BY p.id"), [author], read_plan)
    }

    /// Everyone's plans that are in force or on their way to it, without their text.
    pub fn plan_outlines(&self) -> Result<Vec<Plan>> {
        self.rows(
            &format!("{} WHERE {LIVE} ORDER BY p.id", PLAN.replace("title, text", "title, '' AS text")),
            (),
            read_plan,
        )
    }

    pub(in crate::mailbox) fn own_plan(&self, author: MemberId, id: PlanId) -> Result<Plan> {
        let plan = self.plan(id)?;
        if plan.author.id != author {
            return Err(
                Code::NotAllowed.error(format!("{id} is {}'s plan", plan.author), "Only its author changes it.")
            );
        }
        Ok(plan)
    }

    pub fn plan_in_force(&self, author: MemberId) -> Result<Option<PlanId>> {
        self.maybe("SELECT id FROM plans WHERE author = ? AND state = 'approved'", [author])
    }

    pub fn last_revision(&self, plan: PlanId) -> Result<Option<EarlierRevision>> {
        self.row(&format!("{EARLIER} ORDER BY revision DESC LIMIT 1"), [plan], read_earlier)
    }

    /// The newest few, oldest first.
    pub fn earlier_revisions(&self, plan: PlanId, limit: usize) -> Result<Vec<EarlierRevision>> {
        let mut revisions =
            self.rows(&format!("{EARLIER} ORDER BY revision DESC LIMIT ?"), (plan, limit), read_earlier)?;
        revisions.reverse();
        Ok(revisions)
    }

    /// The plan as it was at any of its revisions.
    pub fn plan_at(&self, id: PlanId, revision: u32) -> Result<Plan> {
        let plan = self.plan(id)?;
        if revision == plan.revision {
            return Ok(plan);
        }
        match self.row(&format!("{EARLIER} AND revision = ?"), (id, revision), read_earlier)? {
            Some(earlier) => Ok(plan.at(earlier)),
            None => Err(Code::NoSuchItem
                .error(format!("{id} has no revision {revision}"), format!("Its newest is {}.", plan.revision))),
        }
    }

    pub fn last_revision_answered_by(&self, plan: PlanId, by: MemberId) -> Result<Option<EarlierRevision>> {
        self.row(&format!("{EARLIER} AND answered_by = ? ORDER BY revision DESC LIMIT 1"), (plan, by), read_earlier)
    }
}

impl Agent<'_> {
    pub fn submit_plan(&self, submission: &NewPlan) -> Result<Plan> {
        self.write(|tx| {
            let plan = tx.submit_plan(self.id, submission)?;
            if let Some(task) = submission.task {
                tx.link_task_plan(task, self.id, plan.id, submission.checkout.as_ref())?;
            }
            Ok(plan)
        })
    }

    pub fn withdraw_plan(&self, id: PlanId) -> Result<Plan> {
        use PlanState::{Approved, ChangesRequested, Pending, Withdrawn};
        self.write(|tx| {
            let plan = tx.own_plan(self.id, id)?;
            if plan.state != Withdrawn {
                plan.check_state("withdrawn", &[Pending, Approved, ChangesRequested])?;
                tx.end_own_plan(&plan, Withdrawn)?;
            }
            tx.plan(id)
        })
    }

    /// The lead's answer, where the person allows one. `revision` is the one that it has read.
    pub fn review_plan(&self, id: PlanId, revision: Option<u32>, answer: &NewAnswer) -> Result<Plan> {
        self.write(|tx| {
            let plan = tx.plan(id)?;
            self.check_own_powers()?;
            tx.check_may_review(self.id, plan.author.id, "plan")?;
            let number = revision.map_or_else(|| tx.revision_known_to(self.id, plan.request), Ok)?;
            tx.answer(self.id, Revision { request: plan.request, number }, answer)?;
            tx.plan(id)
        })
    }
}

impl Person<'_> {
    pub fn revoke_plan(&self, id: PlanId) -> Result<()> {
        self.write(|tx| {
            let plan = tx.plan(id)?;
            plan.check_state("revoked", &[PlanState::Approved])?;
            tx.end_plan(&plan, PlanState::Revoked)?;
            tx.tell_lead(plan.author.id, &format!("The person revoked the approval of {}'s {id}.", plan.author), true)?;
            let text = format!("The approval of {id} is revoked. Stop carrying it out.");
            tx.post(
                Post::direct(Kind::Answer, MemberId::PERSON, plan.author.id, &text)
                    .done_as(format!("revoked the approval of {}'s {id}", plan.author), None)
                    .about(plan.request),
            )
            .map(drop)
        })
    }
}

impl Tx<'_> {
    /// Marks a plan in force as done, and leaves any other as it is.
    pub fn finish_plan(&self, plan: &Plan) -> Result<()> {
        if plan.state == PlanState::Approved { self.end_own_plan(plan, PlanState::Done) } else { Ok(()) }
    }

    fn end_own_plan(&self, plan: &Plan, state: PlanState) -> Result<()> {
        self.end_plan(plan, state)?;
        self.account_for_work(plan.author.id)?;
        let text = format!("{} {state}: {}", plan.id, plan.title);
        let task = self.task_of_plan(plan.id)?;
        self.post(Post::status(plan.author.id, &text).step_of(task.filter(|_| state == PlanState::Done))).map(drop)
    }

    pub fn submit_plan(&self, author: MemberId, submission: &NewPlan) -> Result<Plan> {
        limits::body("the plan", &submission.text)?;
        if let Some(title) = &submission.title {
            limits::line("the title", title)?;
        }
        self.check_not_stopped(author, "new plans are refused")?;
        let earlier = submission.revises.map(|id| self.own_plan(author, id)).transpose()?;
        let title = submission.title.as_deref().or(earlier.as_ref().and_then(Plan::given_title));
        let task = submission.task.map(|task| self.task(task)).transpose()?;
        let task_label = task.as_ref().map(Task::label);
        let title = title.or(task_label.as_deref()).map_or_else(|| title_of(&submission.text), str::to_owned);
        let id = match &earlier {
            Some(plan) => plan.id,
            None => self.value("SELECT coalesce(max(id), 0) + 1 FROM plans", ())?,
        };
        let request = NewRequest::for_person(Subject::Plan(id), author, &title, &submission.text);
        match &earlier {
            Some(plan) => self.revise_plan(plan, &request)?,
            None => self.add_plan(id, &request)?,
        }
        if let Some(scope) = &submission.scope {
            self.set_scope(id, scope)?;
        }
        let plan = self.plan(id)?;
        let text = format!("submitted {id} r{}: {title}", plan.revision);
        let post = Post::new(Kind::Plan, author, self.reviewers(author)?, &text).about(plan.request);
        self.post(match task.filter(|task| task.label() == title) {
            Some(task) => post.done_as(format!("submitted {id} r{} for {}", plan.revision, task.id), None),
            None => post,
        })?;
        self.tell_lead_of_submission(author, &format!("{id} r{}, {title}", plan.revision))?;
        self.account_for_work(author)?;
        Ok(plan)
    }

    fn add_plan(&self, id: PlanId, new_request: &NewRequest<'_>) -> Result<()> {
        let request = self.ask(new_request)?;
        self.run(
            "INSERT INTO plans (id, request, author, state) VALUES (?, ?, ?, 'pending')",
            (id, request, new_request.author),
        )?;
        Ok(())
    }

    fn revise_plan(&self, plan: &Plan, new_request: &NewRequest<'_>) -> Result<()> {
        use PlanState::{Approved, ChangesRequested, Pending, Rejected, Revoked, Withdrawn};
        plan.check_state("revised", &[Pending, Approved, ChangesRequested, Rejected, Withdrawn, Revoked])?;
        let Plan { id, revision, feedback, text, scope, state, answered_by, .. } = plan;
        self.run(
            "INSERT INTO earlier_revisions (plan, revision, feedback, text, paths, state, answered_by)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
            (id, revision, feedback, text, Json(&scope.paths), state, answered_by.as_ref().map(|by| by.id)),
        )?;
        self.mark_approval_read(plan)?;
        self.forget_displaced_plans(plan.author.id, Some(plan.id))?;
        self.ask_again(plan.request, new_request)?;
        self.set_plan_state(plan.id, Pending)
    }

    /// Carries out the answer that a plan's request was just given.
    pub fn apply_plan_answer(&self, id: PlanId, request: &Request, answer: &Answer) -> Result<()> {
        if answer.verdict == Verdict::Approved {
            self.set_work_begun(true)?;
            if let Some(earlier) = self.plan_in_force(request.author.id)? {
                self.end_plan(&self.plan(earlier)?, PlanState::Done)?;
            }
        }
        // The person may be overruling an approval that its author has yet to read.
        self.mark_approval_read(&self.plan(id)?)?;
        self.set_plan_state(id, answer.verdict.into())?;
        let (verb, verdict) = match answer.verdict {
            Verdict::Approved => ("approved", "is approved. Go ahead."),
            Verdict::Replied => ("asked for changes to", "needs changes."),
            Verdict::Rejected => ("rejected", "is rejected. Do not carry it out."),
        };
        let did = format!("{verb} {}'s {id} r{}", request.author, request.revision);
        let mut heading = format!("{id} r{} {verdict}", request.revision);
        if answer.verdict == Verdict::Approved {
            let plan = self.plan(id)?;
            self.begin_plan(&plan)?;
            let overlaps = self.overlaps(&plan)?;
            heading.extend(plan.scope.rule_for_other_paths(self.rules()?.gate).map(|rule| format!(" {rule}")));
            heading.extend(overlaps.iter().map(|overlap| format!(" It overlaps {overlap}.")));
            heading.extend(Overlap::advice(&overlaps).iter().map(|advice| format!(" {advice}")));
        }
        let next = match answer.verdict {
            Verdict::Approved => Some(self.task_of_plan(id)?.map_or(NextStep::FinishPlan(id), NextStep::FinishTask)),
            Verdict::Replied => Some(NextStep::RevisePlan(id)),
            Verdict::Rejected => None,
        };
        self.tell_lead_of_verdict(&request.author, &format!("{id} r{}", request.revision), answer)?;
        let text = answer.appended_to(&heading);
        self.post(
            Post::direct(Kind::Answer, answer.by.id, request.author.id, &text)
                .done_as(did, answer.note.as_deref())
                .about(request.id)
                .then(next),
        )
        .map(drop)
    }

    /// Nothing of this author's stays approved, or can still become so.
    pub fn end_plans_of(&self, author: MemberId) -> Result<()> {
        self.forget_displaced_plans(author, None)?;
        let plans = self.live_plans(author)?.into_iter().filter(|plan| plan.state != PlanState::ChangesRequested);
        plans.map(|plan| plan.id).try_for_each(|plan| self.withdraw_if_live(plan))
    }

    pub fn withdraw_if_live(&self, id: PlanId) -> Result<()> {
        let plan = self.plan(id)?;
        match plan.state {
            PlanState::Approved => self.end_plan(&plan, PlanState::Revoked),
            PlanState::Pending | PlanState::ChangesRequested => self.end_plan(&plan, PlanState::Withdrawn),
            _ => Ok(()),
        }
    }

    fn end_plan(&self, plan: &Plan, state: PlanState) -> Result<()> {
        self.close_request(plan.request, RequestState::Withdrawn)?;
        self.mark_approval_read(plan)?;
        self.set_plan_state(plan.id, state)
    }

    /// An unread "go ahead" must not reach the author after it has stopped being true.
    fn mark_approval_read(&self, plan: &Plan) -> Result<()> {
        if plan.state == PlanState::Approved { self.mark_answers_read(plan.author.id, plan.request) } else { Ok(()) }
    }

    pub fn mark_answers_read(&self, member: MemberId, request: RequestId) -> Result<()> {
        let answers = self.values("SELECT id FROM messages WHERE request = ? AND kind = 'answer'", [request])?;
        answers.into_iter().try_for_each(|message| self.mark_read(member, message))
    }

    pub fn set_plan_state(&self, id: PlanId, state: PlanState) -> Result<()> {
        self.run("UPDATE plans SET state = ?, since = ? WHERE id = ?", (state, self.now, id))?;
        match state {
            PlanState::Approved => self.claim_scope(&self.plan(id)?),
            // Its author is still at it, and keeps what the last approval claimed.
            PlanState::Pending | PlanState::ChangesRequested => Ok(()),
            PlanState::Rejected | PlanState::Withdrawn | PlanState::Revoked | PlanState::Done => self.release_scope(id),
        }
    }
}

fn read_earlier(row: &Row<'_>) -> rusqlite::Result<EarlierRevision> {
    let answered_by = match row.get("answered_by")? {
        Some(id) => Some(Who { id, name: row.get("name")? }),
        None => None,
    };
    Ok(EarlierRevision {
        number: row.get("revision")?,
        text: row.get("text")?,
        paths: json(row, "paths")?,
        state: row.get("state")?,
        feedback: row.get("feedback")?,
        answered_by,
    })
}

fn read_plan(row: &Row<'_>) -> rusqlite::Result<Plan> {
    let answer = read_answer(row)?;
    let paths: Vec<String> = json(row, "paths")?;
    let checkout =
        Checkout { repository: row.get("repository")?, work_tree: row.get("work_tree")?, branch: row.get("branch")? };
    let case = if paths.is_empty() { Case::default() } else { case_in(&checkout) };
    Ok(Plan {
        id: row.get("id")?,
        revision: row.get("revision")?,
        title: row.get("title")?,
        text: row.get("text")?,
        scope: Scope { paths, checkout, case },
        author: Who { id: row.get("author")?, name: row.get("author_name")? },
        state: row.get("state")?,
        feedback: answer.as_ref().and_then(Answer::words),
        answered_by: answer.map(|answer| answer.by),
        submitted_at: row.get("asked_at")?,
        request: row.get("request")?,
    })
}
