//! Adding tasks, and taking them.

use clap::{Args, Subcommand};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{MaybeWait, Text};
use super::operation::{Access, Command, Context, Operation, Tool};
use super::reviews;
use crate::agent::reply::{Outcome, Reply};
use crate::agent::session::Call;
use crate::agent::waiting::{Awaited, Step, Wait};
use crate::agent::{advice, wording};
use crate::mailbox::Agent;
use crate::services::reviews::{lacking, notice_landed};
use crate::team::error::Result;
use crate::team::id::TaskId;
use crate::team::member::role_key;
use crate::team::next_step::{Guidance, NextStep};
use crate::team::review::Work;
use crate::team::task::{Task, TaskSpec, TaskState, listed};
use crate::text::{one_line, truncate};

/// JSON has them all, but words go into an agent's context.
const LISTED: usize = 100;
const OWN_LISTED: usize = 10;

const NEXT_HELP: &str = "\
Exits 3 if no task is ready for you, and 5 after a shutdown.

Example:
  telepathy task next --wait";

pub const COMMANDS: &[Command] = &[Command::group::<TaskCommand>("task", "Add, take and finish the team's tasks")];

pub const TOOLS: &[Tool] = &[Tool::new::<TaskCommand>(
    "task",
    "The team's tasks. next takes the first that is ready for you; done hands it in.",
)];

#[derive(Subcommand, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy task next --wait")]
#[serde(tag = "action", rename_all = "kebab-case")]
enum TaskCommand {
    /// Add a task
    #[command(after_help = "Example:\n  telepathy task add 'Rotate keys' --for mika --after tsk-001")]
    Add(Add),
    /// List the unfinished tasks, in the queue's order
    #[command(after_help = "Example:\n  telepathy task list")]
    List {
        #[arg(long, help = "Also those that are done or dropped")]
        #[serde(default)]
        all: bool,
    },
    /// Print a task with its details
    #[command(after_help = "Example:\n  telepathy task show tsk-001")]
    Show(Which),
    /// Take the first ready task that suits you
    #[command(after_help = NEXT_HELP, mut_arg("wait", |wait| wait.help("Block until there is one")))]
    Next(MaybeWait),
    /// Take a task; exits 54 if someone else has it, and 55 if it is blocked
    #[command(after_help = "Example:\n  telepathy task take tsk-001")]
    Take(Which),
    /// Put your task back in the queue
    #[command(after_help = "Example:\n  telepathy task release tsk-001")]
    Release(Which),
    /// Hand your task in
    #[command(after_help = format!("{}\n\nExample:\n  telepathy task done tsk-001 --wait 'Keys now rotate daily'", reviews::DONE_HELP))]
    Done {
        #[command(flatten)]
        #[serde(flatten)]
        task: Which,
        #[command(flatten)]
        #[serde(flatten)]
        wait: MaybeWait,
        #[command(flatten)]
        #[serde(default)]
        text: Text,
    },
    /// Give a task up as not to be done
    #[command(after_help = "Example:\n  telepathy task drop tsk-001")]
    Drop(Which),
}

#[derive(Args, Deserialize, JsonSchema)]
struct Add {
    #[arg(help = "What is to be done, in one line")]
    title: String,
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help = "What its owner has to know")]
    details: Option<String>,
    /// Assign it to this member
    #[arg(long = "for", value_name = "NAME")]
    #[serde(rename = "for")]
    owner: Option<String>,
    #[arg(long, help = "Only a member with this role may take it")]
    role: Option<String>,
    /// Ids of tasks that have to be done first
    #[arg(long, value_name = "ID", value_delimiter = ',', help = "A task that has to be done first (repeatable)")]
    #[serde(default)]
    after: Vec<TaskId>,
}

#[derive(Args, Deserialize, JsonSchema)]
struct Which {
    #[arg(help = "Such as tsk-001")]
    id: TaskId,
}

impl Operation for TaskCommand {
    const ACCESS: Access = Access::ROUTINE;

    fn run(self, context: &Context) -> Result<Step> {
        let call = context.call()?;
        // With no console open, nothing else would notice a merge by hand.
        notice_landed(call.mailbox)?;
        let reply = match self {
            Self::Add(new) => add(call.agent()?, new)?,
            Self::List { all } => list(call, all)?,
            Self::Show(task) => {
                call.reader()?;
                in_full(call.mailbox.task(task.id)?)
            }
            Self::Next(wait) => {
                let awaited = Awaited::Task { work_tree: call.workplace()?.work_tree };
                return Ok(Wait::new(call.agent()?, awaited, wait.timeout().unwrap_or_default()).into());
            }
            Self::Take(task) => {
                let agent = call.agent()?;
                let work_tree = call.workplace()?.work_tree;
                taken(agent, agent.take_task(task.id)?, &work_tree)?
            }
            Self::Release(task) => summary(call.agent()?.release_task(task.id)?),
            Self::Done { task, wait, text } => {
                let text = text.read_if_given("the result")?;
                return reviews::finish(call, Work::Task(task.id), text.as_deref(), wait.timeout());
            }
            Self::Drop(task) => summary(call.agent()?.drop_task(task.id)?),
        };
        Ok(reply.into())
    }
}

fn add(agent: Agent<'_>, Add { title, details, owner, role, after }: Add) -> Result<Reply> {
    let spec = TaskSpec { title, details: details.unwrap_or_default(), role, after };
    let task = agent.add_task(&spec, owner.as_deref())?;

    let note = match (&task.owner, &task.role) {
        (Some(owner), _) if !agent.member(owner.id)?.presence.online => {
            Some(format!("{owner} is not online, and hears of it on its return."))
        }
        (None, Some(role)) if !agent.roles()?.iter().any(|each| role_key(each) == *role) => {
            Some(format!("No member has the role {role}, so nobody can take it yet."))
        }
        _ => None,
    };
    Ok(summary(task).notes(note))
}

fn list(call: Call<'_>, all: bool) -> Result<Reply> {
    call.reader()?;
    let tasks = call.mailbox.tasks(all)?;
    let mut reply = Reply::default().lines(tasks.iter().take(LISTED).map(line));
    if tasks.is_empty() {
        reply =
            reply.line(Guidance::new(if all { "No tasks yet." } else { "No unfinished tasks." }, NextStep::AddTask));
    } else if tasks.len() > LISTED {
        reply = reply.line(format!("… and {} more.", tasks.len() - LISTED));
    }
    Ok(reply.with("tasks", tasks))
}

/// What ends a wait for a task: taking one.
pub fn next(agent: Agent<'_>, work_tree: &str) -> Result<Option<Reply>> {
    notice_landed(&agent)?;
    agent.take_next_task()?.map(|task| taken(agent, task, work_tree)).transpose()
}

pub fn none_ready(agent: Agent<'_>) -> Result<Reply> {
    let counts = agent.task_counts()?;
    let unfinished = counts.iter().filter(|(state, _)| !state.is_finished());
    let others: Vec<String> = unfinished.map(|(state, count)| format!("{count} {}", state.label())).collect();
    let others = if others.is_empty() { String::new() } else { format!(" The team has {}.", others.join(", ")) };
    let next = if agent.has_mail()? { NextStep::Read.into() } else { advice::when_idle(agent, NextStep::NextTask) };
    let reply = Reply::new(format!("No task is ready for you.{others}")).line(own(agent)?);
    Ok(reply.with("task", ()).notes([next]).outcome(Outcome::TimedOut))
}

fn taken(agent: Agent<'_>, task: Task, work_tree: &str) -> Result<Reply> {
    let id = task.id;
    let in_hand = agent.tasks_of(agent.id(), OWN_LISTED)?.into_iter();
    let also: Vec<TaskId> =
        in_hand.filter(|other| other.id != id && other.state == TaskState::Doing).map(|other| other.id).collect();
    let mut notes = Vec::from_iter(reviews::begin(agent, id, work_tree).map(Guidance::from));
    for review in lacking(&agent, &task, work_tree)? {
        let base = review.changes.base_branch.unwrap_or_default();
        let title = one_line(&review.title);
        notes.push(format!("Update first: your work tree lacks the code of {title}. Merge {base} into it.").into());
    }
    if !also.is_empty() {
        notes.push(format!("You are still doing {} too.", listed(&also)).into());
    }
    if agent.rules()?.gate && task.plan.is_none() {
        notes.push(Guidance::new("The gate is on, so get a plan approved first.", NextStep::PlanTask(id)));
    }
    notes.push(NextStep::FinishTask(id).into());
    Ok(in_full(task).notes(notes))
}

/// The member's unfinished tasks, as a section.
pub fn own(agent: Agent<'_>) -> Result<String> {
    Ok(wording::section("Your tasks", agent.tasks_of(agent.id(), OWN_LISTED)?.iter().map(line)))
}

pub fn summary(task: Task) -> Reply {
    Reply::new(line(&task)).with("task", task)
}

fn in_full(task: Task) -> Reply {
    let details = if task.details.trim().is_empty() { None } else { Some(wording::quote(&task.details)) };
    let details = wording::section(&format!("Details from {}", wording::name(&task.author)), details);
    summary(task).line(details)
}

fn line(task: &Task) -> String {
    let mut facts = vec![task.state.label().to_owned()];
    match (&task.owner, &task.role) {
        (Some(owner), _) => facts.push(owner.to_string()),
        (None, Some(role)) => facts.push(format!("for the role {role}")),
        (None, None) => {}
    }
    if task.state == TaskState::Blocked {
        facts.push(format!("waits for {}", listed(&task.waits_for)));
    }
    facts.extend(task.plan.map(|plan| plan.to_string()));
    facts.extend(task.review.map(|review| review.to_string()));
    one_line(&format!("{} ({}): {}", task.id, facts.join(" · "), truncate(&task.title, 200)))
}
