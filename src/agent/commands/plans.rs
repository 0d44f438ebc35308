//! Submitting plans and hearing the verdict.

use std::time::Duration;

use crate::agent::reply::{Outcome, Receipt, Reply};
use crate::agent::session::Call;
use crate::agent::waiting::{Awaited, Step, Wait};
use crate::agent::wording;
use crate::mailbox::Agent;
use crate::team::error::Result;
use crate::team::id::{MemberId, PlanId};
use crate::team::plan::{Plan, PlanState, Submission};
use crate::team::protocol::Approvals;
use crate::team::request::NewAnswer;

const LISTED: usize = 200;

pub fn submit(call: Call<'_>, submission: &Submission, wait: Option<Duration>) -> Result<Step> {
    let agent = call.agent()?;
    let plan = agent.submit_plan(submission)?;
    Ok(match wait {
        Some(timeout) => Wait::new(agent, Awaited::Verdict(plan.id), timeout).into(),
        None => still_pending(agent, plan.id)?.into(),
    })
}

pub fn wait(call: Call<'_>, id: PlanId, timeout: Duration) -> Result<Wait> {
    Ok(Wait::new(call.agent()?, Awaited::Verdict(id), timeout))
}

pub fn still_pending(agent: Agent<'_>, id: PlanId) -> Result<Reply> {
    let console = agent.is_console_open();
    let next = format!("Do not start until it is approved. `telepathy plan wait {id}` waits for the answer.");
    let with_lead =
        agent.rules()?.approvals == Approvals::Leader && ![MemberId::PERSON, agent.id()].contains(&agent.leader()?);
    let notes = (!console && !with_lead).then(|| wording::NO_CONSOLE.to_owned()).into_iter().chain([next]);
    Ok(summary(agent.plan(id)?).with("consoleOpen", console).notes(notes))
}

/// `None` while the plan is pending.
pub fn verdict(agent: Agent<'_>, id: PlanId) -> Result<Option<Reply>> {
    let plan = agent.plan(id)?;
    let next = match plan.state {
        PlanState::Pending => return Ok(None),
        PlanState::Approved => format!("Go ahead. When it is finished: `telepathy plan done {id}`."),
        PlanState::ChangesRequested => format!("Revise it: `telepathy plan submit --revises {id} --wait -`."),
        PlanState::Rejected => "Do not carry it out.".to_owned(),
        PlanState::Withdrawn | PlanState::Revoked | PlanState::Done => "It is not in force. Submit a new plan.".into(),
    };
    let outcome = if plan.state == PlanState::Approved { Outcome::Done } else { Outcome::NotApproved };
    let receipt = Receipt::Answer(agent.id(), plan.request);
    let feedback = feedback(&plan);
    Ok(Some(summary(plan).line(feedback).line(next).outcome(outcome).receipt(receipt)))
}

pub fn show(call: Call<'_>, id: PlanId) -> Result<Reply> {
    let (reader, plan) = (call.reader()?, call.mailbox.plan(id)?);
    let mut reply = summary(plan.clone()).lines([wording::quote(&plan.text), feedback(&plan)]);
    reply.receipt = reader.map(|reader| Receipt::Plan(reader, plan.into()));
    Ok(reply)
}

pub fn list(call: Call<'_>) -> Result<Reply> {
    call.reader()?;
    let plans = call.mailbox.plans(LISTED)?;
    Ok(Reply::new(if plans.is_empty() { "No plans yet. `telepathy plan submit` submits one." } else { "" })
        .lines(plans.iter().map(wording::plan))
        .with("plans", plans))
}

pub fn withdraw(call: Call<'_>, id: PlanId) -> Result<Reply> {
    call.agent()?.withdraw_plan(id).map(summary)
}

pub fn done(call: Call<'_>, id: PlanId) -> Result<Reply> {
    call.agent()?.finish_plan(id).map(summary)
}

pub fn review(call: Call<'_>, id: PlanId, revision: Option<u32>, answer: &NewAnswer) -> Result<Reply> {
    call.agent()?.review_plan(id, revision, answer).map(summary)
}

fn summary(plan: Plan) -> Reply {
    Reply::new(wording::plan(&plan)).with("plan", plan)
}

fn feedback(plan: &Plan) -> String {
    let by = plan.answered_by.as_ref().map_or("the reviewer", |by| &by.name);
    wording::section(&format!("From {by}"), plan.feedback.as_deref().map(wording::quote))
}
