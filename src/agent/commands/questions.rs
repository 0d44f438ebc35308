//! Asking the leader, and answering as the lead.

use std::time::Duration;

use crate::agent::reply::{Outcome, Receipt, Reply};
use crate::agent::session::Call;
use crate::agent::waiting::{Awaited, Step, Wait};
use crate::agent::wording;
use crate::mailbox::Agent;
use crate::team::error::Result;
use crate::team::id::{MemberId, RequestId};
use crate::team::request::Answer;
use crate::team::request::{Question, RequestState, Verdict};

pub fn ask(call: Call<'_>, question: &Question, wait: Option<Duration>) -> Result<Step> {
    let agent = call.agent()?;
    if call.is_unattended()? {
        let (asked, item) = agent.leave_question(question, call.memory_place().ok().as_ref())?;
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
    let whom = if to_person { "the person" } else { &question.addressee.name };
    let notes = (to_person && !agent.is_console_open()).then(|| wording::NO_CONSOLE.to_owned());
    Ok(Reply::new(format!("{id} is with {whom}. The answer comes as mail, or `telepathy wait --for {id}`."))
        .with("question", &question)
        .notes(notes))
}

/// `None` while the question is open.
pub fn answered(agent: Agent<'_>, id: RequestId) -> Result<Option<Reply>> {
    let question = agent.question(id)?;
    let by = question.answered_by().map_or("", |by| &by.name);
    let (heading, outcome) = match (question.state, question.verdict()) {
        (RequestState::Open, _) => return Ok(None),
        (_, Some(Verdict::Rejected)) => (format!("{by} declined to answer {id}."), Outcome::NotApproved),
        (_, Some(_)) => (format!("{by} answered {id}:"), Outcome::Done),
        (state, None) => (format!("{id} is {state}, with no answer."), Outcome::NotApproved),
    };
    let words = question.answer.as_ref().and_then(Answer::words);
    let reply = Reply::new(heading).lines(words.as_deref().map(wording::quote)).with("question", question);
    Ok(Some(reply.outcome(outcome).receipt(Receipt::Answer(agent.id(), id))))
}

pub fn answer(call: Call<'_>, id: RequestId, text: &str) -> Result<Reply> {
    let question = call.agent()?.answer_question(id, text)?;
    Ok(Reply::new(format!("Answered {id} from {}.", question.author)).with("question", question))
}
