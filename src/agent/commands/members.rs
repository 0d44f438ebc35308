//! Joining, leaving and the roster.

use clap::{Args, Subcommand};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::operation::{Access, Command, Context, Operation, Tool};
use crate::agent::reply::Reply;
use crate::agent::session::Call;
use crate::agent::waiting::Output;
use crate::agent::{advice, wording};
use crate::hosts;
use crate::mailbox::{Agent, Joined};
use crate::services::{checkout, hook_log, usage};
use crate::team::error::{Code, Result};
use crate::team::mail::message::{Kind, Query};
use crate::team::members::member::{Behavior, JoinParams, Member, Profile, Who};
use crate::team::members::session::{Session, SessionId};
use crate::team::members::shutdown::TeamState;
use crate::team::next_step::{Guidance, NextStep};
use crate::team::rules::Group;
use crate::text::{counted, one_line};

const RECENT_MESSAGES: usize = 8;
const RECENT_DECISIONS: usize = 10;
const RECENT_BYTES: usize = 400;

pub const COMMANDS: &[Command] = &[
    Command::new::<Join>("join", "Join the team, or take over the member that had this name"),
    Command::new::<Leave>("leave", "Leave the team; mail is kept for your return"),
    Command::new::<List>("list", "Show who is on the team and what they are doing"),
    Command::new::<Whoami>("whoami", "Show which member and mailbox your commands use"),
    Command::group::<GroupCommand>("group", "Named groups to send to; the lead defines them"),
];

pub const START_TOOL: &str = "start";
pub const LIST_TOOL: &str = "list";

pub const TOOLS: &[Tool] = &[
    Tool::new::<Join>(
        START_TOOL,
        "Join the team, or take back the member that had this name. Returns the roster and context.",
    ),
    Tool::new::<List>(LIST_TOOL, "Who is on the team and what they are doing. Works before telepathy_start."),
    Tool::new::<GroupTool>("group", "List groups. As the lead, define one; no members removes it."),
];

#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy join mika --role reviewer --competence Rust")]
struct Join {
    #[arg(help = "1 to 32 characters in any script, without spaces")]
    name: String,
    /// leader, member or any word
    #[arg(long, help = "leader, member or any word [default: as last time, else member]")]
    role: Option<String>,
    /// Take the name even from a live session
    #[arg(long)]
    #[serde(default)]
    takeover: bool,
    #[arg(
        long = "skill",
        value_name = "NAME",
        help_heading = "Profile",
        help = "A skill that you prefer to use (repeatable)"
    )]
    #[serde(default, rename = "preferredSkills")]
    skills: Vec<String>,
    #[command(flatten)]
    #[serde(default)]
    profile: ProfileFields,
}

#[derive(Args, Default, Deserialize, JsonSchema)]
#[command(next_help_heading = "Profile")]
#[serde(default)]
struct ProfileFields {
    #[arg(long, value_name = "TEXT", help = "Something you can get done (repeatable)")]
    competence: Vec<String>,
    #[arg(long, value_name = "TEXT", help = "Your character")]
    personality: Option<String>,
    #[arg(long = "strength", value_name = "TEXT", help = "Something you are good at (repeatable)")]
    strengths: Vec<String>,
    #[command(flatten)]
    behavior: BehaviorFields,
}

#[derive(Args, Default, Deserialize, JsonSchema)]
struct BehaviorFields {
    #[arg(
        long = "behaviour",
        alias = "behavior",
        value_name = "TEXT",
        help = "How you work, such as proactive or reactive"
    )]
    style: Option<String>,
    #[arg(skip)]
    communication: Option<String>,
    #[arg(skip)]
    focus: Option<String>,
}

impl Operation for Join {
    const ACCESS: Access = Access::ROUTINE;

    fn run(self, context: &Context) -> Result<Output> {
        let Self { name, role, takeover, skills, profile } = self;
        let ProfileFields { competence, personality, strengths, behavior } = profile;
        let BehaviorFields { style, communication, focus } = behavior;
        let profile =
            Profile { competence, personality, strengths, behavior: Behavior { style, communication, focus } };
        let params = JoinParams { name, role, takeover, preferred_skills: skills, profile, ..JoinParams::default() };
        // A refused join must not leave a new mailbox behind.
        params.check()?;
        let (reply, session) = join(context.call_creating()?, params)?;
        context.joined.set(session);
        Ok(reply.into())
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy leave --as mika")]
struct Leave;

impl Operation for Leave {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Output> {
        leave(context.call()?).map(Output::from)
    }
}

#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy list")]
struct List {
    /// One short line for a tmux or shell status line; empty where there is no mailbox
    #[arg(long)]
    #[serde(skip)]
    oneline: bool,
}

impl Operation for List {
    const ACCESS: Access = Access::ESSENTIAL.read_only().for_subagents();

    fn run(self, context: &Context) -> Result<Output> {
        if !self.oneline {
            return list(context.call()?).map(Output::from);
        }
        match context.call() {
            Err(error) if error.code == Code::NoMailbox => Ok(Reply::default().into()),
            call => one_line_summary(call?).map(Output::from),
        }
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy whoami")]
struct Whoami;

impl Operation for Whoami {
    const ACCESS: Access = Access::ROUTINE.read_only().for_subagents();

    fn run(self, context: &Context) -> Result<Output> {
        let agent = context.call()?.agent()?;
        let mut me = agent.me()?;
        agent.find_wait_reasons(std::slice::from_mut(&mut me))?;
        Ok(Reply::new(wording::member(&me, agent.now()).trim_start_matches("- "))
            .lines(wording::profile(&me))
            .line(format!("Mailbox: {}", agent.path().display()))
            .with("name", &me.name)
            .with("member", me)
            .with("mailbox", agent.path().to_string_lossy())
            .into())
    }
}

#[derive(Subcommand)]
#[command(after_help = "Example:\n  telepathy group set backend mika ren")]
enum GroupCommand {
    /// Define a group, or replace its members
    #[command(after_help = "Example:\n  telepathy group set backend mika ren")]
    Set {
        /// The name to use with --to
        name: String,
        /// Its members
        #[arg(required = true, value_name = "MEMBER", value_delimiter = ',')]
        members: Vec<String>,
    },
    /// Remove a group
    #[command(after_help = "Example:\n  telepathy group remove backend")]
    Remove {
        /// The group's name
        name: String,
    },
    /// List the groups
    #[command(after_help = "Example:\n  telepathy group list")]
    List,
}

impl Operation for GroupCommand {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Output> {
        let call = context.call()?;
        let reply = match self {
            Self::Set { name, members } => set_group(call, &name, &members)?,
            Self::Remove { name } => set_group(call, &name, &[])?,
            Self::List => groups(call)?,
        };
        Ok(reply.into())
    }
}

#[derive(Deserialize, JsonSchema)]
struct GroupTool {
    name: Option<String>,
    #[serde(default)]
    members: Vec<String>,
}

impl Operation for GroupTool {
    const ACCESS: Access = GroupCommand::ACCESS;

    fn run(self, context: &Context) -> Result<Output> {
        let command = match self.name {
            Some(name) => GroupCommand::Set { name, members: self.members },
            None => GroupCommand::List,
        };
        command.run(context)
    }
}

/// Also returns the session that is now the member, if the caller has one.
pub fn join(call: Call<'_>, params: JoinParams) -> Result<(Reply, Option<SessionId>)> {
    let spec = call.session_spec(&params.name)?;
    let Joined { agent, session, returning } = call.mailbox.as_system().join(
        &JoinParams { checkout: call.checkout()?, terminal: call.terminal(&params.name), ..params },
        spec.as_ref(),
    )?;
    if let Some(session) = session
        && let Some(session) = agent.session(session)?
    {
        call.keep_in_team(&session);
    }
    call.note_member(agent.id());
    advice::forget(agent)?;
    let me = agent.me()?;
    let recent = Query { kind: Some(Kind::Chat), limit: RECENT_MESSAGES, ..Query::default() };
    let recent = agent.history(&recent, Some(me.id))?;
    let verb = if returning { "Joined again" } else { "Joined" };
    let mut reply = Reply::new(format!("{verb} as {} ({}).", me.name, me.role))
        .with("member", &me)
        .with("returning", returning)
        .and(orientation(agent)?)
        .line(if recent.is_empty() { "" } else { "Recent messages:" })
        .messages(&recent, Some(me.id), RECENT_BYTES)
        .with("recent", recent);
    if agent.is_memory_in_use(me.checkout.branch.as_deref())? {
        reply = reply.notes([Guidance::new("This branch has memory.", NextStep::ReadBrief)]);
    }
    let notes = match agent.restriction(me.id)? {
        Some(restriction) => vec![wording::restriction(&restriction)],
        None => {
            let has_to_name_itself = session.is_none() && call.worktree_owner()? != Some(me.id);
            let mut notes = vec![advice::for_phase(agent, agent.phase()?)?];
            notes.extend(first_steps(agent, &me, session, has_to_name_itself)?);
            notes
        }
    };
    Ok((reply.notes(notes), session))
}

/// Ends with the one step to take now.
fn first_steps(
    agent: Agent<'_>,
    me: &Member,
    session: Option<SessionId>,
    has_to_name_itself: bool,
) -> Result<Vec<Guidance>> {
    let name = &me.name;
    if me.unread > 0 {
        let read = if has_to_name_itself { NextStep::ReadAs(name.clone()) } else { NextStep::Read };
        return Ok(vec![Guidance::new(format!("{} waited for you.", counted(me.unread, "message")), read)]);
    }
    if let Some(step) = advice::work_at_hand(agent)? {
        let naming =
            has_to_name_itself.then(|| format!("Add --as {name} to each command, or set TELEPATHY_NAME={name}."));
        return Ok(naming.map(Guidance::from).into_iter().chain([step]).collect());
    }
    // Only a host whose hooks are known to fire can be relied on to wake the agent.
    if let Some(session) = session
        && let Some(Session { host: Some(host), host_id: Some(_), .. }) = agent.session(session)?
        && hook_log::last_fired(host).is_some()
    {
        return Ok(vec![hosts::get(host).when_idle()]);
    }
    Ok(vec![if has_to_name_itself { NextStep::WaitAs(name.clone()) } else { NextStep::Wait }.into()])
}

/// What a member has to know about itself and its team, whenever it starts without context.
pub fn orientation(agent: Agent<'_>) -> Result<Reply> {
    let me = agent.me()?;
    let members = agent.roster()?;
    let board = agent.board_with_newest_decisions(RECENT_DECISIONS)?;
    let leader = agent.who(agent.leader()?)?;
    let state = agent.shutdown(Some(me.id))?.state;
    let rules = agent.rules()?;
    Ok(Reply::default()
        .lines(wording::profile(&me))
        .line(wording::leader(&leader, me.id))
        .line(if state == TeamState::FinalCheck {
            Guidance::new("A final check is under way: report, then confirm.", NextStep::ConfirmShutdown)
        } else {
            Guidance::default()
        })
        .line(if rules.gate { "The gate is on: edits need an approved plan." } else { "" })
        .line(if rules.asks_for_plans() { "" } else { wording::PLANS_OFF })
        .line(super::tasks::own(agent)?)
        .line(wording::section("Your plans", agent.live_plans(me.id)?.iter().map(wording::plan)))
        .line(wording::section("Your claims", agent.claims_of(me.id)?.iter().map(wording::claim)))
        .lines(board.project.map(|project| format!("Project: {}", one_line(&project.summary()))))
        .line(wording::section("Decisions", board.decisions.iter().map(wording::decision)))
        .lines(wording::roster(&members, agent.now()))
        .with("leader", leader)
        .with("phase", agent.phase()?)
        .with("members", wording::roster_json(&members))
        .with("state", state))
}

pub fn leave(call: Call<'_>) -> Result<Reply> {
    let agent = call.agent()?;
    agent.leave()?;
    let me = agent.me()?;
    let is_detached = call.session()?.is_some_and(|session| session.former_member.is_some());
    Ok(Reply::new(Guidance::new(format!("{} left. Mail is kept.", me.name), NextStep::Rejoin(me.name.clone())))
        .line(if is_detached { "The team's rules bind this session until the person frees it." } else { "" })
        .with("member", me))
}

fn list(call: Call<'_>) -> Result<Reply> {
    call.reader()?;
    // The roster is worth having with figures that are a little old.
    let _ = usage::follow_all(call.mailbox);
    let mut members = call.mailbox.roster()?;
    checkout::refresh_branches(&mut members);
    let console = call.mailbox.is_console_open();
    let detached = call.mailbox.detached_sessions()?;
    let still_bound = |session: &Session| {
        Some(format!("- {}: was {}, still bound", session.label(), session.former_member.as_ref()?))
    };
    let as_json = |session: &Session| json!({"session": session.label(), "was": session.former_member});
    Ok(Reply::default()
        .lines(wording::roster(&members, call.mailbox.now()))
        .lines(detached.iter().filter_map(still_bound))
        .with("stillBound", detached.iter().map(as_json).collect::<Vec<_>>())
        .line(if console { "The person's console is open." } else { "No console is open." })
        .with("members", wording::roster_json(&members))
        .with("leader", call.mailbox.who(call.mailbox.leader()?)?)
        .with("guests", call.mailbox.guests()?.iter().map(Session::label).collect::<Vec<_>>())
        .with("consoleOpen", console))
}

/// Only counts: a status line may act on what it is given, so nobody's text goes there.
fn one_line_summary(Call { mailbox, .. }: Call<'_>) -> Result<Reply> {
    let online = mailbox.roster()?.iter().filter(|member| member.presence.online).count();
    let waiting = mailbox.open_requests()?.iter().filter(|request| request.needs_person()).count();
    let unread = mailbox.unseen_count()?;
    let shutdown = mailbox.shutdown(None)?;
    let mut parts = Vec::new();
    if shutdown.state != TeamState::Running {
        parts.push(shutdown.headline().to_owned());
    }
    parts.push(format!("{online} online"));
    if waiting > 0 {
        parts.push(format!("{waiting} {} you", if waiting == 1 { "needs" } else { "need" }));
    }
    if unread > 0 {
        parts.push(format!("{unread} unread"));
    }
    Ok(Reply::new(parts.join(" · ")).with("online", online).with("needYou", waiting).with("unread", unread))
}

/// No members removes the group.
fn set_group(call: Call<'_>, name: &str, members: &[String]) -> Result<Reply> {
    call.agent()?.set_group(name, members)?;
    groups(call)
}

fn groups(call: Call<'_>) -> Result<Reply> {
    call.reader()?;
    let groups = call.mailbox.groups()?;
    let names = |group: &Group| group.members.iter().map(Who::to_string).collect::<Vec<_>>().join(", ");
    Ok(Reply::new(if groups.is_empty() { "There are no groups." } else { "" })
        .lines(groups.iter().map(|group| format!("- {}: {}", group.name, names(group))))
        .with("groups", groups))
}
