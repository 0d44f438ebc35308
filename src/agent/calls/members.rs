//! Joining, leaving and the roster.

use crate::agent::identity::Call;
use crate::agent::reply::Reply;
use crate::agent::wording;
use crate::mailbox::Joined;
use crate::team::*;
use crate::text::{counted, one_line};

const RECENT_MESSAGES: usize = 8;
const RECENT_BYTES: usize = 400;

pub fn join(call: Call<'_>, joining: Joining) -> Result<Reply> {
    let joining = Joining { branch: call.repository().and_then(|repository| repository.branch()), ..joining };
    let Joined { agent, returning } = call.mailbox.join(&joining, None)?;
    let (me, members) = (agent.me()?, agent.roster()?);
    let recent = Query { kind: Some(Kind::Chat), limit: RECENT_MESSAGES, ..Query::default() };
    let recent = agent.history(&recent, Some(me.id))?;
    let stop = agent.stop_order(me.id)?;
    let next = match &stop {
        Some(order) => wording::stop_order(order),
        None if me.unread > 0 => {
            format!("{} waited for you. Next: `telepathy read --as {}`.", counted(me.unread, "message"), me.name)
        }
        None => format!("Next: `telepathy wait --as {0}`. Setting TELEPATHY_NAME={0} saves the --as.", me.name),
    };
    Ok(Reply::new(format!("{} as {} ({}).", if returning { "Joined again" } else { "Joined" }, me.name, me.role))
        .lines(wording::roster(&members, agent.now()))
        .line(wording::section("Decisions", agent.board()?.decisions.iter().take(10).map(wording::decision)))
        .line(wording::section("Your plans", agent.live_plans(me.id)?.iter().map(wording::plan)))
        .line(wording::section("Recent messages", wording::messages(&recent, Some(me.id), RECENT_BYTES)))
        .notes(vec![next])
        .with("member", &me)
        .with("returning", returning)
        .with("members", members)
        .with("recent", recent)
        .with("state", agent.shutdown(Some(me.id))?.state))
}

pub fn leave(call: Call<'_>) -> Result<Reply> {
    let agent = call.agent()?;
    agent.leave()?;
    let me = agent.me()?;
    Ok(Reply::new(format!("{0} left. Mail is kept until `telepathy join {0}`.", me.name)).with("member", me))
}

pub fn list(call: Call<'_>) -> Result<Reply> {
    call.reader()?;
    let (members, console) = (call.mailbox.roster()?, call.mailbox.is_console_open());
    Ok(Reply::default()
        .lines(wording::roster(&members, call.mailbox.now()))
        .line(if console { "The person's console is open." } else { "No console is open." })
        .with("members", members)
        .with("consoleOpen", console))
}

pub fn whoami(call: Call<'_>) -> Result<Reply> {
    let agent = call.agent()?;
    let me = agent.me()?;
    Ok(Reply::new(wording::member(&me, agent.now()).trim_start_matches("- "))
        .lines(me.profile.facts().iter().map(|(label, text)| one_line(&format!("{label}: {text}"))))
        .line(format!("Mailbox: {}", agent.path().display()))
        .with("name", &me.name)
        .with("member", me)
        .with("mailbox", agent.path().to_string_lossy()))
}
