//! Submitting plans and hearing the verdict.

use std::time::Duration;

use clap::{Args, Subcommand};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{MaybeWait, Text, Timeout};
use super::operation::{Access, Command, Context, Operation, Tool};
use super::reviews;
use crate::agent::reply::{Outcome, Receipt, Reply};
use crate::agent::session::Call;
use crate::agent::waiting::{Awaited, Output, Wait};
use crate::agent::{advice, wording};
use crate::mailbox::{Agent, Mailbox};
use crate::services::{checkout, usage};
use crate::team::error::Result;
use crate::team::id::{MemberId, PlanId, TaskId};
use crate::team::mail::message::Kind;
use crate::team::next_step::{Guidance, NextStep};
use crate::team::requests::plan::{NewPlan, Plan, PlanState};
use crate::team::requests::{NewAnswer, Verdict};
use crate::team::work::attempt::Work;
use crate::team::work::scope::{Overlap, Scope};
use crate::team::work::task::TaskState;
use crate::text::one_line;

const LISTED: usize = 200;
const REVISIONS_LISTED: usize = 10;

const SUBMIT_HELP: &str = "\
With --wait, exits 0 if approved, 4 if not, 3 on a timeout and 5 after a shutdown.

Example:
  telepathy plan submit --title 'Rotate refresh tokens' --path src/auth --wait --file plan.md";

pub const COMMANDS: &[Command] =
    &[Command::group::<PlanCommand>("plan", "Get a plan approved before you carry it out")];

pub const TOOLS: &[Tool] = &[Tool::new::<PlanCommand>(
    "plan",
    "Get a plan approved before you carry it out. Submitting with an id revises that plan. \
     approve and request-changes are for the lead.",
)];

#[derive(Subcommand, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy plan submit --wait --file plan.md")]
#[serde(tag = "action", rename_all = "kebab-case")]
enum PlanCommand {
    /// Submit a plan, or a new revision of one
    #[command(after_help = SUBMIT_HELP)]
    Submit {
        #[arg(long, help = "[default: its task's, or else the plan's first line]")]
        title: Option<String>,
        #[arg(long, value_name = "ID", help = "Make this the next revision of that plan")]
        #[serde(rename = "id")]
        revises: Option<PlanId>,
        #[arg(long, value_name = "ID", help = "The task that it is for")]
        task: Option<TaskId>,
        #[arg(
            long = "path",
            value_name = "PATH",
            help = "A file or folder that it will touch (repeatable) [default: as in the last revision]"
        )]
        #[schemars(description = "Files and folders it will touch")]
        #[serde(default)]
        paths: Vec<String>,
        #[command(flatten)]
        #[serde(flatten)]
        wait: MaybeWait,
        #[command(flatten)]
        #[schemars(description = "The plan in Markdown, or feedback")]
        text: Text,
    },
    /// Wait for a plan's verdict
    #[command(after_help = "Example:\n  telepathy plan wait pln-001")]
    Wait {
        #[command(flatten)]
        #[serde(flatten)]
        plan: PlanArgument,
        #[command(flatten)]
        #[serde(default)]
        timeout: Timeout,
    },
    /// Print a plan with its state and feedback
    #[command(after_help = "Example:\n  telepathy plan show pln-001")]
    Show {
        #[command(flatten)]
        #[serde(flatten)]
        plan: PlanArgument,
        #[arg(long, value_name = "N", help = "An earlier revision [default: the newest]")]
        revision: Option<u32>,
    },
    /// List the team's plans
    #[command(after_help = "Example:\n  telepathy plan list")]
    List,
    /// Take back your plan
    #[command(after_help = "Example:\n  telepathy plan withdraw pln-001")]
    Withdraw(PlanArgument),
    /// Mark your approved plan as carried out
    #[command(after_help = format!("{}\n\nExample:\n  telepathy plan done pln-001 'Tokens now rotate'", reviews::DONE_HELP))]
    Done {
        #[command(flatten)]
        #[serde(flatten)]
        plan: PlanArgument,
        #[command(flatten)]
        #[serde(flatten)]
        wait: MaybeWait,
        #[command(flatten)]
        #[serde(default)]
        text: Text,
    },
    /// As the lead, if the person allows it: approve a plan
    #[command(after_help = "Example:\n  telepathy plan approve pln-001 --revision 2")]
    Approve(Answer),
    /// As the lead, if the person allows it: ask for changes
    #[command(after_help = "Example:\n  telepathy plan request-changes pln-001 'Add a rollback step'")]
    RequestChanges(Answer),
}

#[derive(Args, Deserialize, JsonSchema)]
struct Answer {
    #[arg(help = "Such as pln-001")]
    id: PlanId,
    /// The revision that you read; exits 51 if there is a newer one
    #[arg(long, value_name = "N")]
    #[schemars(description = "The one you reviewed, or to show")]
    revision: Option<u32>,
    #[command(flatten)]
    #[serde(default)]
    text: Text,
}

#[derive(Args, Deserialize, JsonSchema)]
struct PlanArgument {
    #[arg(help = "Such as pln-001")]
    id: PlanId,
}

impl Operation for PlanCommand {
    const ACCESS: Access = Access::ROUTINE;

    fn run(self, context: &Context) -> Result<Output> {
        let reply = match self {
            Self::Submit { task, title, revises, paths, wait, text } => {
                let text = text.read("the plan")?;
                let call = context.call()?;
                usage::book_so_far(call.mailbox);
                let scope = scope(call, &paths)?;
                let new = NewPlan { task, title, revises, text, scope, checkout: Some(call.checkout()?) };
                return submit(call, &new, wait.timeout());
            }
            Self::Wait { plan, timeout } => {
                return Ok(Wait::new(context.call()?.agent()?, Awaited::Verdict(plan.id), timeout.or_default()).into());
            }
            Self::Show { plan, revision } => show(context.call()?, plan.id, revision)?,
            Self::List => list(context.call()?)?,
            Self::Withdraw(plan) => summary(context.call()?.agent()?.withdraw_plan(plan.id)?),
            Self::Done { plan, wait, text } => {
                let text = text.read_if_given("the summary")?;
                let call = context.call()?;
                usage::book_so_far(call.mailbox);
                return reviews::finish(call, Work::Plan(plan.id), text.as_deref(), wait.timeout());
            }
            Self::Approve(answer) => answer.give(context, Verdict::Approved)?,
            Self::RequestChanges(answer) => answer.give(context, Verdict::Replied)?,
        };
        Ok(reply.into())
    }
}

impl Answer {
    fn give(self, context: &Context, verdict: Verdict) -> Result<Reply> {
        let answer = NewAnswer::new(verdict, &self.text.read_if_given("the feedback")?.unwrap_or_default());
        let agent = context.call()?.agent()?;
        agent.review_plan(self.id, self.revision, &answer).map(summary)
    }
}

fn scope(call: Call<'_>, paths: &[String]) -> Result<Option<Scope>> {
    if paths.is_empty() {
        return Ok(None);
    }
    let checkout = call.checkout()?;
    Ok(Some(Scope { paths: checkout::paths_inside(&checkout, &call.caller.cwd, paths)?, checkout, ..Scope::default() }))
}

fn submit(call: Call<'_>, new: &NewPlan, wait: Option<Duration>) -> Result<Output> {
    let agent = call.agent()?;
    let plan = agent.submit_plan(new)?;
    Ok(match wait {
        Some(timeout) => Wait::new(agent, Awaited::Verdict(plan.id), timeout).into(),
        None => still_pending(agent, plan.id)?.into(),
    })
}

pub fn still_pending(agent: Agent<'_>, id: PlanId) -> Result<Reply> {
    let plan = agent.plan(id)?;
    let console = agent.is_console_open();
    let advice =
        if plan.author.id == agent.id() { "Do not start until it is approved.".into() } else { not_yours(&plan) };
    let next = Guidance::new(advice, NextStep::WaitForPlan(id));
    let unseen = if agent.lead_reviews(plan.author.id)? { None } else { wording::no_console(&agent) };
    let overlaps = overlaps(&agent, &plan, Some(agent.id()))?;
    Ok(summary(plan).and(overlaps).with("consoleOpen", console).notes(unseen).notes([next]))
}

/// `None` while the plan is pending.
pub fn verdict(agent: Agent<'_>, id: PlanId) -> Result<Option<Reply>> {
    let (plan, answers) = agent.read_transaction(|| {
        let plan = agent.plan(id)?;
        let answers = agent.unread_about(plan.request, Kind::Answer)?;
        Ok((plan, answers))
    })?;
    let (next, is_verdict) = match plan.state {
        PlanState::Pending => return Ok(None),
        PlanState::Approved => {
            let task = agent.task_of_plan(id)?;
            (Guidance::new("Go ahead.", task.map_or(NextStep::FinishPlan(id), NextStep::FinishTask)), true)
        }
        PlanState::ChangesRequested => (NextStep::RevisePlan(id).into(), true),
        PlanState::Rejected => ("Do not carry it out.".into(), true),
        PlanState::Withdrawn | PlanState::Revoked | PlanState::Done => (not_in_force(agent, id)?, false),
    };
    let outcome = if plan.state == PlanState::Approved { Outcome::Done } else { Outcome::NotApproved };
    let feedback = feedback(&plan);
    if plan.author.id != agent.id() {
        let note = not_yours(&plan);
        return Ok(Some(summary(plan).line(feedback).notes([note]).outcome(outcome)));
    }
    let reply = Reply::after_answers(agent.id(), &answers, is_verdict);
    let overlaps = overlaps(&agent, &plan, Some(agent.id()))?;
    let other_paths = plan.scope.rule_for_other_paths(agent.rules()?.gate).filter(|_| outcome == Outcome::Done);
    Ok(Some(reply.and(summary(plan)).and(overlaps).line(feedback).notes(other_paths).notes([next]).outcome(outcome)))
}

fn not_in_force(agent: Agent<'_>, plan: PlanId) -> Result<Guidance> {
    Ok(match agent.task_of_plan(plan)? {
        Some(task) if agent.task(task)?.state == TaskState::Dropped => {
            advice::with_no_task(agent)?.prefaced(&format!("Its task {task} was dropped, so do not carry it out."))
        }
        _ => "It is not in force. Submit a new plan.".into(),
    })
}

fn not_yours(plan: &Plan) -> String {
    format!("{} is {}'s plan, not yours. Its verdict allows you nothing.", plan.id, plan.author)
}

fn show(call: Call<'_>, id: PlanId, revision: Option<u32>) -> Result<Reply> {
    let reader = call.reader()?;
    call.mailbox.read_transaction(|| {
        let newest = call.mailbox.plan(id)?.revision;
        let plan = call.mailbox.plan_at(id, revision.unwrap_or(newest))?;
        let reply = summary(plan.clone()).lines([wording::quote(&plan.text), feedback(&plan)]);
        if plan.revision != newest {
            let note = format!("Revision {newest} has replaced this one, which allows nothing.");
            return Ok(reply.with("newestRevision", newest).notes([note]));
        }
        let reply = reply.and(overlaps(call.mailbox, &plan, reader)?).and(earlier_revisions(call.mailbox, &plan)?);
        let Some(reader) = reader else { return Ok(reply) };
        // A reviewer who is shown the plan has heard that it was submitted.
        let announcements = call.mailbox.agent(reader)?.unread_about(plan.request, Kind::Plan)?;
        Ok(reply.receipt(Receipt::of(reader, &announcements)))
    })
}

fn earlier_revisions(mailbox: &Mailbox, plan: &Plan) -> Result<Reply> {
    let earlier = mailbox.earlier_revisions(plan.id, REVISIONS_LISTED)?;
    let revisions: Vec<Plan> = earlier.into_iter().map(|revision| plan.clone().at(revision)).collect();
    let describe = |revision: &Plan| {
        let how = match &revision.answered_by {
            Some(by) => format!("{}, answered by {}", revision.state, wording::name(by)),
            None => "replaced before anyone answered".to_owned(),
        };
        let feedback = revision.feedback.as_ref().map(|feedback| format!("\n{}", wording::quote(feedback)));
        format!("- r{} {how}{}", revision.revision, feedback.unwrap_or_default())
    };
    let whole = revisions.last().map(|last| NextStep::ShowRevision(plan.id, last.revision));
    Ok(Reply::new(wording::section("Earlier revisions", revisions.iter().map(describe)))
        .lines(whole)
        .with("revisions", revisions))
}

fn list(call: Call<'_>) -> Result<Reply> {
    call.reader()?;
    let plans = call.mailbox.plans(LISTED)?;
    Ok(Reply::new(if plans.is_empty() {
        Guidance::new("No plans yet.", NextStep::SubmitPlan)
    } else {
        Guidance::default()
    })
    .lines(plans.iter().map(wording::plan))
    .with("plans", plans))
}

pub fn summary(plan: Plan) -> Reply {
    let paths = &plan.scope.paths;
    let paths = if paths.is_empty() { String::new() } else { one_line(&format!("Paths: {}", paths.join(", "))) };
    Reply::new(wording::plan(&plan)).line(paths).with("plan", plan)
}

fn overlaps(mailbox: &Mailbox, plan: &Plan, reader: Option<MemberId>) -> Result<Reply> {
    let overlaps = mailbox.overlaps(plan)?;
    let listed = wording::section("It overlaps", overlaps.iter().map(|overlap| one_line(&format!("- {overlap}"))));
    let is_to_be_done =
        reader == Some(plan.author.id) && matches!(plan.state, PlanState::Pending | PlanState::Approved);
    Ok(if is_to_be_done { Reply::new(listed).notes(Overlap::advice(&overlaps)) } else { Reply::new(listed) })
}

fn feedback(plan: &Plan) -> String {
    if let (Some(by), None) = (&plan.answered_by, &plan.feedback) {
        return format!("Answered by {}.", wording::name(by));
    }
    let by = plan.answered_by.as_ref().map_or("the reviewer", wording::name);
    wording::section(&format!("From {by}"), plan.feedback.as_deref().map(wording::quote))
}
