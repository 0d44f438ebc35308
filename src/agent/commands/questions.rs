//! Asking the leader, and answering as the lead.

use std::time::Duration;

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{MaybeWait, Text};
use super::operation::{Access, Command, Context, Operation, Tool};
use crate::agent::reply::{Outcome, Receipt, Reply};
use crate::agent::session::Call;
use crate::agent::waiting::{Awaited, Output, Wait};
use crate::agent::wording;
use crate::mailbox::Agent;
use crate::team::error::Result;
use crate::team::id::{MemberId, RequestId};
use crate::team::mail::message::Kind;
use crate::team::next_step::{Guidance, NextStep};
use crate::team::requests::{Answer, Question, RequestState, Verdict};

pub const COMMANDS: &[Command] = &[
    Command::new::<Ask>("ask", "Ask the lead agent, or the person if there is none"),
    Command::new::<AnswerQuestion>("answer", "Answer a question that was put to you as the lead"),
];

pub const TOOLS: &[Tool] = &[
    Tool::new::<Ask>("ask", "Ask the lead agent, or the person if there is none."),
    Tool::new::<AnswerQuestion>("answer", "As the lead, answer a question."),
];

#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy ask --option Keep --option Drop --wait 'What about the old column?'")]
struct Ask {
    #[command(flatten)]
    text: Text,
    #[arg(long = "option", value_name = "TEXT", help = "An answer to offer (repeatable)")]
    #[serde(default)]
    options: Vec<String>,
    /// Go straight to the person
    #[arg(long)]
    #[serde(default)]
    escalate: bool,
    #[command(flatten)]
    #[serde(flatten)]
    wait: MaybeWait,
}

impl Operation for Ask {
    const ACCESS: Access = Access::ROUTINE;

    fn run(self, context: &Context) -> Result<Output> {
        let Self { text, options, escalate, wait } = self;
        let question = Question { text: text.read("the question")?, options, escalate };
        ask(context.call()?, &question, wait.timeout())
    }
}

#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy answer req-004 'Keep it for a week'")]
struct AnswerQuestion {
    #[arg(help = "Such as req-004")]
    id: RequestId,
    #[command(flatten)]
    text: Text,
}

impl Operation for AnswerQuestion {
    const ACCESS: Access = Access::ROUTINE;

    fn run(self, context: &Context) -> Result<Output> {
        let Self { id, text } = self;
        let call = context.call()?;
        let text = text.read("the answer")?;
        let question = call.agent()?.answer_question(id, &text)?;
        Ok(Reply::new(format!("Answered {id} from {}.", question.author)).with("question", question).into())
    }
}

fn ask(call: Call<'_>, question: &Question, wait: Option<Duration>) -> Result<Output> {
    let agent = call.agent()?;
    if call.is_unattended()? {
        let (asked, item) = agent.leave_question(question, call.memory_checkout().ok().as_ref())?;
        let kept = item.as_ref().map(|item| format!(" and in memory as {}", item.id)).unwrap_or_default();
        let news = format!(
            "Nobody is here to answer, so {} is left for the person{kept}. Do not wait: go on with other work.",
            asked.id
        );
        // A caller that asked to wait takes exit 0 for an answer.
        let outcome = if wait.is_some() { Outcome::TimedOut } else { Outcome::Done };
        return Ok(Reply::default()
            .notes([news])
            .with("question", asked)
            .with("item", item)
            .with("unattended", true)
            .outcome(outcome)
            .into());
    }
    let id = agent.ask(question)?.id;
    Ok(match wait {
        Some(timeout) => Wait::new(agent, Awaited::Answer(id), timeout).into(),
        None => still_open(agent, id)?.into(),
    })
}

pub fn still_open(agent: Agent<'_>, id: RequestId) -> Result<Reply> {
    let question = agent.question(id)?;
    let to_person = question.addressee.id == MemberId::PERSON;
    let whom = wording::name(&question.addressee);
    let notes = if to_person { wording::no_console(&agent) } else { None };
    Ok(Reply::new(Guidance::new(format!("{id} is with {whom}."), NextStep::WaitForAnswer(id)))
        .with("question", &question)
        .notes(notes))
}

/// `None` while the question is open.
pub fn answered(agent: Agent<'_>, id: RequestId) -> Result<Option<Reply>> {
    let (question, answers) =
        agent.read_transaction(|| Ok((agent.question(id)?, agent.unread_about(id, Kind::Answer)?)))?;
    let by = question.answered_by().map_or("", wording::name);
    let (heading, outcome) = match (question.state, question.verdict()) {
        (RequestState::Open, _) => return Ok(None),
        (_, Some(Verdict::Rejected)) => (format!("{id} was declined by {by}."), Outcome::NotApproved),
        (_, Some(_)) => (format!("{id} was answered by {by}:"), Outcome::Done),
        (state, None) => (format!("{id} is {state}, with no answer."), Outcome::NotApproved),
    };
    let words = question.answer.as_ref().and_then(Answer::words);
    let mut reply = Reply::new(heading).lines(words.as_deref().map(wording::quote)).with("question", &question);
    if question.author.id != agent.id() {
        reply = reply.notes([format!("{id} is {}'s question, not yours.", question.author)]);
    }
    Ok(Some(reply.outcome(outcome).receipt(Receipt::of(agent.id(), &answers))))
}
