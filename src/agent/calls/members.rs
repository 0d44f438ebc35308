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
    let joining = Joining { place: call.workplace(), ..joining };
    let Joined { agent, returning } = call.mailbox.join(&joining, None)?;
    let (me, members) = (agent.me()?, agent.roster()?);
    let recent = Query { kind: Some(Kind::Chat), limit: RECENT_MESSAGES, ..Query::default() };
    let recent = agent.history(&recent, Some(me.id))?;
    let stop = agent.stop_order(me.id)?;
    let (leader, phase) = (agent.who(agent.leader()?)?, agent.phase()?);
    let guidance = stop.is_none().then(|| phase.guidance(me.is_lead()).to_owned());
    let next = match &stop {
        Some(order) => wording::stop_order(order),
        None if me.unread > 0 => {
            format!("{} waited for you. Next: `telepathy read --as {}`.", counted(me.unread, "message"), me.name)
        }
        None => format!("Next: `telepathy wait --as {0}`. Setting TELEPATHY_NAME={0} saves the --as.", me.name),
    };
    Ok(Reply::new(format!("{} as {} ({}).", if returning { "Joined again" } else { "Joined" }, me.name, me.role))
        .lines(wording::profile(&me))
        .line(wording::leader(&leader, me.id))
        .lines(wording::roster(&members, agent.now()))
        .lines(agent.board()?.project.map(|project| format!("Project: {}", one_line(&project.summary()))))
        .line(wording::section("Decisions", agent.board()?.decisions.iter().take(10).map(wording::decision)))
        .line(wording::section("Your plans", agent.live_plans(me.id)?.iter().map(wording::plan)))
        .line(wording::section("Your claims", agent.claims_of(me.id)?.iter().map(wording::claim)))
        .line(wording::section("Recent messages", wording::messages(&recent, Some(me.id), RECENT_BYTES)))
        .notes(guidance.into_iter().chain([next]))
        .with("leader", leader)
        .with("phase", phase)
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
        .with("leader", call.mailbox.who(call.mailbox.leader()?)?)
        .with("consoleOpen", console))
}

pub fn whoami(call: Call<'_>) -> Result<Reply> {
    let agent = call.agent()?;
    let me = agent.me()?;
    Ok(Reply::new(wording::member(&me, agent.now()).trim_start_matches("- "))
        .lines(wording::profile(&me))
        .line(format!("Mailbox: {}", agent.path().display()))
        .with("name", &me.name)
        .with("member", me)
        .with("mailbox", agent.path().to_string_lossy()))
}

/// No members removes the group.
pub fn set_group(call: Call<'_>, name: &str, members: &[String]) -> Result<Reply> {
    call.agent()?.set_group(name, members)?;
    groups(call)
}

pub fn groups(call: Call<'_>) -> Result<Reply> {
    call.reader()?;
    let groups = call.mailbox.groups()?;
    let names = |group: &Group| group.members.iter().map(Who::to_string).collect::<Vec<_>>().join(", ");
    Ok(Reply::new(if groups.is_empty() { "There are no groups." } else { "" })
        .lines(groups.iter().map(|group| format!("- {}: {}", group.name, names(group))))
        .with("groups", groups))
}
