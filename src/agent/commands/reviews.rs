//! Handing work in for review, hearing the verdict, and giving one as the lead.

use std::time::Duration;

use clap::{Args, Subcommand};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::{Text, Timeout};
use super::operation::{Access, Command, Context, Operation, Tool};
use super::review_text::{self, Format};
use crate::agent::reply::{Outcome, Receipt, Reply};
use crate::agent::session::Call;
use crate::agent::waiting::{Awaited, Output, Wait};
use crate::agent::{advice, wording};
use crate::mailbox::{Agent, Mailbox};
use crate::services::work::{self, Submitted};
use crate::team::error::Result;
use crate::team::id::ReviewId;
use crate::team::mail::message::Kind;
use crate::team::next_step::{Guidance, NextStep};
use crate::team::requests::{NewAnswer, Verdict};
use crate::team::work::attempt::Work;
use crate::team::work::lifecycle::Stage;
use crate::team::work::review::{Review, ReviewState};

const LISTED: usize = 50;

pub const DONE_HELP: &str = "\
If files have changed, this opens a review of them. With --wait, it exits 0 if they are accepted, 4 if not, 3 on a
timeout and 5 after a shutdown.";

pub const COMMANDS: &[Command] = &[Command::group::<ReviewCommand>("review", "See the reviews of finished work")];

pub const TOOLS: &[Tool] =
    &[Tool::new::<ReviewCommand>("review", "Reviews of finished work. accept and request-changes are for the lead.")];

#[derive(Subcommand, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy review show rev-001")]
#[serde(tag = "action", rename_all = "kebab-case")]
enum ReviewCommand {
    /// List the team's reviews
    #[command(after_help = "Example:\n  telepathy review list")]
    List,
    /// Print a review with its files, checks and feedback
    #[command(after_help = "Example:\n  telepathy review show rev-001 --format markdown")]
    Show {
        #[arg(help = "Such as rev-001")]
        id: ReviewId,
        #[arg(long, value_name = "text|diff|markdown")]
        #[arg(help = "diff adds the changes themselves; markdown is for a pull request's body")]
        format: Option<Format>,
    },
    /// Wait for a review's verdict
    #[command(after_help = "Example:\n  telepathy review wait rev-001")]
    Wait {
        #[arg(help = "Such as rev-001")]
        id: ReviewId,
        #[command(flatten)]
        #[serde(default)]
        timeout: Timeout,
    },
    /// As the lead, if the person allows it: accept another member's work
    #[command(after_help = "Example:\n  telepathy review accept rev-001 --round 2")]
    Accept(Answer),
    /// As the lead, if the person allows it: send work back
    #[command(after_help = "Example:\n  telepathy review request-changes rev-001 'Allow for clock skew'")]
    RequestChanges(Answer),
}

#[derive(Args, Deserialize, JsonSchema)]
struct Answer {
    #[arg(help = "Such as rev-001")]
    id: ReviewId,
    #[arg(long, value_name = "N", help = "The round that you read; exits 51 if there is a newer one")]
    round: Option<u32>,
    #[command(flatten)]
    #[serde(default)]
    text: Text,
}

impl Operation for ReviewCommand {
    const ACCESS: Access = Access::ROUTINE;

    fn run(self, context: &Context) -> Result<Output> {
        let reply = match self {
            Self::List => list(context.call()?)?,
            Self::Show { id, format } => show(context.call()?, id, format.unwrap_or(Format::Text))?,
            Self::Wait { id, timeout } => {
                return Ok(Wait::new(context.call()?.agent()?, Awaited::Review(id), timeout.or_default()).into());
            }
            Self::Accept(answer) => answer.give(context, Verdict::Approved)?,
            Self::RequestChanges(answer) => answer.give(context, Verdict::Replied)?,
        };
        Ok(reply.into())
    }
}

impl Answer {
    fn give(self, context: &Context, verdict: Verdict) -> Result<Reply> {
        let answer = NewAnswer::new(verdict, &self.text.read_if_given("the feedback")?.unwrap_or_default());
        let agent = context.call()?.agent()?;
        summary(&agent, &agent.answer_review(self.id, self.round, &answer)?)
    }
}

/// `task done` and `plan done`.
pub fn finish(call: Call<'_>, work: Work, text: Option<&str>, wait: Option<Duration>) -> Result<Output> {
    let agent = call.agent()?;
    let review = match work::submit(agent, work, &call.checkout()?, text)? {
        Submitted::Review(review) => review,
        Submitted::Done(unchanged) => {
            let note =
                unchanged.map(|folder| format!("No file of yours has changed in {folder}, so no review opened."));
            return Ok(finished(&agent, work)?
                .with("review", ())
                .notes(note)
                .notes([advice::after_finishing(agent)?])
                .into());
        }
    };
    Ok(match wait {
        Some(timeout) => Wait::new(agent, Awaited::Review(review.id), timeout).into(),
        // A conflict is found at once.
        None if review.state == ReviewState::ChangesRequested => {
            let returned = verdict(agent, review.id)?.unwrap_or_default();
            finished(&agent, work)?.and(returned).outcome(Outcome::Done).into()
        }
        None => finished(&agent, work)?.and(standing(agent, &review)?).into(),
    })
}

fn finished(mailbox: &Mailbox, work: Work) -> Result<Reply> {
    Ok(match work {
        Work::Task(task) => super::tasks::summary(mailbox.task(task)?),
        Work::Plan(plan) => super::plans::summary(mailbox.plan(plan)?),
    })
}

/// The review as it stands, with what its reader should do next.
pub fn standing(agent: Agent<'_>, review: &Review) -> Result<Reply> {
    Ok(describe(agent, review)?.notes([next_step(agent, review)?]))
}

fn next_step(agent: Agent<'_>, review: &Review) -> Result<Guidance> {
    let Review { id, author, state, .. } = review;
    Ok(match (state, review.work()) {
        _ if author.id != agent.id() => format!("{id} is {author}'s work, not yours.").into(),
        (ReviewState::Pending, _) if advice::has_one_task(agent)? => {
            format!("Leave its files as they are. {}", advice::ONE_TASK).into()
        }
        (ReviewState::Pending, _) => {
            let awaited = if review.stage == Stage::Checking { "its check" } else { "its review" };
            let text = format!("It still waits for {awaited}. Leave its files as they are.");
            Guidance::new(text, NextStep::WaitForReview(*id))
        }
        (ReviewState::Accepted, _) if !review.stage.is_finished() => {
            advice::after_finishing(agent)?.prefaced("It has yet to land, and comes back by mail if it cannot.")
        }
        (ReviewState::Accepted, _) => advice::after_finishing(agent)?,
        (ReviewState::ChangesRequested, Some(Work::Task(task))) => {
            Guidance::new("Make the changes.", NextStep::FinishTask(task))
        }
        (ReviewState::ChangesRequested, Some(Work::Plan(plan))) => {
            Guidance::new("Make the changes.", NextStep::FinishPlan(plan))
        }
        (ReviewState::Rejected, _) => "Do not go on with it unless you are told to.".into(),
        (ReviewState::Withdrawn, _) => advice::with_no_task(agent)?.prefaced("This review is over."),
        (ReviewState::ChangesRequested, None) => Guidance::default(),
    })
}

fn describe(agent: Agent<'_>, review: &Review) -> Result<Reply> {
    let unseen = match review.stage {
        Stage::Checking | Stage::Queued | Stage::Landing if !agent.is_console_open() => {
            Some("No console is open, and this work waits for one. Ask the person to run telepathy-tui.")
        }
        Stage::InReview if !agent.lead_reviews(review.author.id)? => wording::no_console(&agent),
        _ => None,
    };
    let mut reply = summary(&agent, review)?.line(review_text::exceptions(review));
    if let Some(task) = review.task {
        reply = reply.with("task", agent.task(task)?);
    }
    if let Some(plan) = review.plan {
        reply = reply.with("plan", agent.plan(plan)?);
    }
    Ok(reply.notes(unseen))
}

/// `None` while the review is pending.
pub fn verdict(agent: Agent<'_>, id: ReviewId) -> Result<Option<Reply>> {
    agent.read_transaction(|| {
        if agent.is_review_pending(id)? {
            return Ok(None);
        }
        let review = agent.review(id)?;
        let answers = agent.unread_about(review.request, Kind::Answer)?;
        // A send-back's mail also says what became of the plans, so it is given as it is.
        let is_accepted = review.state == ReviewState::Accepted;
        let mut reply = Reply::after_answers(agent.id(), &answers, is_accepted).and(describe(agent, &review)?);
        if is_accepted || answers.is_empty() {
            reply = reply.line(review_text::feedback(&review));
        }
        // The step of a send-back's mail may have more to it, such as catching up first.
        if is_accepted || answers.last().is_none_or(|answer| answer.next.is_none()) {
            reply = reply.notes([next_step(agent, &review)?]);
        }
        Ok(Some(reply.outcome(if is_accepted { Outcome::Done } else { Outcome::NotApproved })))
    })
}

fn list(call: Call<'_>) -> Result<Reply> {
    call.reader()?;
    let reviews = call.mailbox.reviews(LISTED)?;
    let in_json = reviews.iter().map(|review| as_json(call.mailbox, review)).collect::<Result<Vec<_>>>()?;
    let reply = Reply::new(if reviews.is_empty() { "No reviews yet." } else { "" });
    Ok(reply.lines(reviews.iter().map(review_text::line)).with("reviews", in_json))
}

fn show(call: Call<'_>, id: ReviewId, format: Format) -> Result<Reply> {
    let mailbox = call.mailbox;
    let reader = call.reader()?;
    let (review, announcements) = mailbox.read_transaction(|| {
        let review = mailbox.review(id)?;
        let unread = reader.map(|reader| mailbox.agent(reader)?.unread_about(review.request, Kind::Review));
        Ok((review, unread.transpose()?.unwrap_or_default()))
    })?;
    let mut reply = Reply::default().with("review", as_json(mailbox, &review)?);
    if format == Format::Markdown {
        let markdown = work::review_markdown(mailbox, &review)?;
        return Ok(reply.with("markdown", &markdown).line(markdown).document());
    }
    let status = work::status(mailbox, &review);
    reply = reply.lines(review_text::in_full(&review, &status)).with_all(status);
    if format == Format::Diff {
        let diff = review_text::diff(mailbox, &review)?;
        reply = reply.with("diff", &diff).line(diff);
    }
    // A reviewer who is shown a round has heard that it was handed in.
    reply.receipt = reader.map(|reader| Receipt::of(reader, &announcements));
    Ok(reply)
}

fn summary(mailbox: &Mailbox, review: &Review) -> Result<Reply> {
    Ok(Reply::new(review_text::line(review)).with("review", as_json(mailbox, review)?))
}

/// With the comments that went with its verdict, or else with the one before.
pub fn as_json(mailbox: &Mailbox, review: &Review) -> Result<serde_json::Value> {
    let round = match &review.previous {
        Some(previous) if review.answered_by.is_none() => previous.number,
        _ => review.round,
    };
    let comments = mailbox.sent_comments(review.request, Some(round))?;
    // Colleagues' comments reach an agent only in the feedback, where they are labelled.
    let comments = comments.iter().filter(|comment| comment.colleague.is_none()).map(|comment| {
        json!({"path": comment.path, "line": comment.line(), "removed": comment.removed, "text": comment.text})
    });
    let mut fields = json!(review);
    fields["comments"] = comments.collect();
    Ok(fields)
}
