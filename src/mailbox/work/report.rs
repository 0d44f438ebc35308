//! Reads the report from what was recorded as the work went on.

use crate::mailbox::Mailbox;
use crate::team::error::Result;
use crate::team::id::{MemberId, ReviewId, TaskId};
use crate::team::members::member::Who;
use crate::team::members::usage::Spent;
use crate::team::requests::Request;
use crate::team::time::Time;
use crate::team::work::lifecycle::Stage;
use crate::team::work::report::{Effort, Line, Report, SECTION_LINES};
use crate::team::work::review::Review;
use crate::team::work::task::{Task, TaskState, listed};

impl Mailbox {
    /// What has ended `since` then, and all that is unfinished.
    pub fn work_report(&self, since: Time) -> Result<Report> {
        self.read_transaction(|| {
            let requests = self.request_queue()?;
            let mut report = Report { since, ..Report::default() };
            let ended: Vec<TaskId> = self.values(
                "SELECT id FROM tasks WHERE state IN ('done', 'dropped') AND since >= ? ORDER BY since DESC, id DESC",
                [since],
            )?;
            for id in ended {
                let task = self.task(id)?;
                let line = self.task_line(&task, &requests)?;
                if task.state == TaskState::Done {
                    report.done.push(line);
                } else if line.effort.is_some() {
                    report.dropped.push(line);
                }
            }
            for (review, began, ended) in self.reviews_with_no_task(since)? {
                let line = self.review_line(&self.review(review)?, began, ended)?;
                if ended.is_some() { report.done.push(line) } else { report.waiting.push(line) }
            }
            let counts = self.task_counts()?;
            for state in
                [TaskState::Accepted, TaskState::InReview, TaskState::Doing, TaskState::Ready, TaskState::Blocked]
            {
                let count = counts.get(&state).copied().unwrap_or(0);
                let limit = if state.is_unstarted() { count.min(SECTION_LINES) } else { count };
                for task in self.tasks_in(state, limit)? {
                    report.waiting.push(self.task_line(&task, &requests)?);
                }
                report.more_waiting += count - limit;
            }
            Ok(report)
        })
    }

    /// The reviews of plans and reverts, each with when it began and when it was done.
    fn reviews_with_no_task(&self, since: Time) -> Result<Vec<(ReviewId, Time, Option<Time>)>> {
        self.rows(
            "SELECT a.review, began_at, iif(stage = 'done', coalesce(l.landed_at, r.closed_at), NULL) AS ended
             FROM attempts a JOIN reviews v ON v.id = a.review JOIN requests r ON r.id = v.request
             JOIN rounds n ON n.review = v.id AND n.number = r.revision LEFT JOIN landings l ON l.round = n.id
             WHERE v.task IS NULL AND (ended >= ? OR stage NOT IN ('done', 'dropped', 'released', 'rejected'))
             ORDER BY ended DESC, v.id",
            [since],
            |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)),
        )
    }

    fn review_line(&self, review: &Review, began: Time, ended: Option<Time>) -> Result<Line> {
        let seconds = ended.unwrap_or_else(|| self.now()).since(began).as_secs();
        Ok(Line {
            task: None,
            review: Some(review.id),
            request: Some(review.request),
            title: review.title.clone(),
            owner: Some(review.author.clone()),
            accepted_by: accepted_by(review).cloned(),
            status: review_status(review),
            effort: Some(Effort {
                seconds: Some(seconds),
                rounds: self.value("SELECT count(*) FROM rounds WHERE review = ?", [review.id])?,
                spent: Spent::default(),
            }),
        })
    }

    fn task_line(&self, task: &Task, requests: &[Request]) -> Result<Line> {
        let review = task.review.map(|review| self.review(review)).transpose()?;
        let began: Option<Time> = self.value("SELECT min(began_at) FROM attempts WHERE task = ?", [task.id])?;
        let ended = if task.state.is_finished() { task.since } else { self.now() };
        let effort = Effort {
            seconds: began.map(|began| ended.since(began).as_secs()),
            rounds: self
                .value("SELECT count(*) FROM reviews v JOIN rounds n ON n.review = v.id WHERE v.task = ?", [task.id])?,
            spent: self.spent_on(task.id)?,
        };
        // A task that is only assigned has an attempt too.
        let is_begun = match task.state {
            TaskState::Ready | TaskState::Blocked => effort.rounds > 0 || effort.spent.tokens.is_some(),
            TaskState::Dropped => began.is_some(),
            _ => true,
        };
        let request = requests.iter().find(|request| request.blocked_tasks.contains(&task.id));
        Ok(Line {
            task: Some(task.id),
            review: task.review,
            request: review.as_ref().map(|review| review.request),
            title: task.title.clone(),
            owner: task.owner.clone(),
            accepted_by: review.as_ref().and_then(accepted_by).cloned(),
            status: task_status(task, review.as_ref(), request),
            effort: is_begun.then_some(effort),
        })
    }
}

fn accepted_by(review: &Review) -> Option<&Who> {
    let is_accepted = matches!(review.stage.task_state(), TaskState::Accepted | TaskState::Done);
    review.answered_by.as_ref().filter(|_| is_accepted)
}

fn task_status(task: &Task, review: Option<&Review>, request: Option<&Request>) -> String {
    match (task.state, review, request, &task.owner) {
        (TaskState::InReview | TaskState::Accepted | TaskState::Done, Some(review), ..) => review_status(review),
        (TaskState::Done, ..) => "done with no review".to_owned(),
        (TaskState::Dropped, ..) => "dropped".to_owned(),
        (_, _, Some(request), _) => format!("waits for an answer: {} {}", request.kind(), request.label()),
        (TaskState::Blocked, ..) => format!("waits for {}", listed(&task.waits_for)),
        (TaskState::Ready, _, _, Some(owner)) => format!("waits for {owner} to take it"),
        (_, Some(review), _, Some(_)) => review_status(review),
        (.., Some(owner)) => format!("{owner} has not handed it in"),
        (.., None) => task.role.as_ref().map_or_else(
            || "waits for a member to take it".to_owned(),
            |role| format!("waits for a member with the role {role}"),
        ),
    }
}

fn review_status(review: &Review) -> String {
    let acceptance = match accepted_by(review) {
        Some(who) if who.id == MemberId::PERSON => "accepted by the person".to_owned(),
        Some(who) if who.id.is_agent() => format!("accepted by {who}"),
        Some(_) => "accepted automatically".to_owned(),
        None => "not reviewed".to_owned(),
    };
    let landing = review.landing.as_ref();
    let obstacle = landing.and_then(|landing| landing.obstacle.as_ref());
    let wait = landing.and_then(|landing| landing.wait.as_ref());
    match review.stage {
        Stage::Done if landing.is_some() => format!("landed, {acceptance}"),
        Stage::Done => acceptance,
        Stage::Checking => "waits for its check".to_owned(),
        Stage::InReview => "waits for a review".to_owned(),
        Stage::Accepted if let Some(obstacle) = obstacle => format!("cannot land: {obstacle}"),
        Stage::Accepted => "waits for the word to land".to_owned(),
        Stage::Queued | Stage::Landing => wait.map_or_else(|| "is queued to land".to_owned(), ToString::to_string),
        Stage::PullRequest => {
            let summary = review.pull_request.as_ref().map(|pull_request| pull_request.summary());
            format!("waits for its pull request {}", summary.unwrap_or_default())
        }
        Stage::SentBack => format!("was sent back to {}", review.author),
        Stage::Rejected => "was rejected".to_owned(),
        Stage::Working | Stage::Released | Stage::Dropped => format!("{} has not handed it in", review.author),
    }
}
