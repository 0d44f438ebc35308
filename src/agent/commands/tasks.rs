//! Adding tasks, and taking them.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{MaybeWait, Text};
use super::operation::{Access, Command, Context, Operation, Tool};
use super::reviews;
use crate::agent::reply::{Outcome, Receipt, Reply};
use crate::agent::session::Call;
use crate::agent::waiting::{Awaited, Output, Wait};
use crate::agent::{advice, wording};
use crate::mailbox::Agent;
use crate::services::files::read_text;
use crate::services::work::{self, CaughtUp, detect_merges};
use crate::services::{checkout, usage};
use crate::team::error::{Code, Result};
use crate::team::id::TaskId;
use crate::team::limits;
use crate::team::members::member::role_key;
use crate::team::next_step::{Guidance, NextStep};
use crate::team::work::attempt::Work;
use crate::team::work::checklist;
use crate::team::work::checkout::Checkout;
use crate::team::work::import::{ImportEntry, ImportOrigin};
use crate::team::work::task::{Task, TaskSpec, TaskState, listed};
use crate::text::{first_few, normalize, one_line, truncate};

/// JSON lists every task, but text is kept short for an agent's context.
const LISTED: usize = 100;
const OWN_LISTED: usize = 10;

const NEXT_HELP: &str = "\
Exits 3 if no task is ready for you, and 5 after a shutdown.

Example:
  telepathy task next --wait";

pub const COMMANDS: &[Command] = &[Command::group::<TaskCommand>("task", "Add, take and finish the team's tasks")];

pub const TOOLS: &[Tool] = &[Tool::new::<TaskCommand>(
    "task",
    "The team's tasks. next takes the first that is ready for you; done hands it in. import adds the open boxes of a Markdown text.",
)];

#[derive(Subcommand, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy task next --wait")]
#[serde(tag = "action", rename_all = "kebab-case")]
enum TaskCommand {
    /// Add a task
    #[command(
        after_help = "Example:\n  telepathy task add 'Rotate keys' --for mika --after tsk-001\n  telepathy task add --issue 12"
    )]
    Add(Add),
    /// Add a task for each open box of a Markdown checklist, or none if a line is wrong
    #[command(after_help = "Example:\n  telepathy task import TODO.md")]
    Import(Import),
    /// List the unfinished tasks, in the queue's order
    #[command(after_help = "Example:\n  telepathy task list")]
    List {
        #[arg(long, help = "Also those that are done or dropped")]
        #[serde(default)]
        all: bool,
    },
    /// Print a task with its details
    #[command(after_help = "Example:\n  telepathy task show tsk-001")]
    Show(TaskArgument),
    /// Take the first ready task that suits you
    #[command(after_help = NEXT_HELP, mut_arg("wait", |wait| wait.help("Block until there is one")))]
    Next(MaybeWait),
    /// Take a task; exits 54 if someone else has it, and 55 if it is blocked
    #[command(after_help = "Example:\n  telepathy task take tsk-001")]
    Take(TaskArgument),
    /// Put your task back in the queue
    #[command(after_help = "Example:\n  telepathy task release tsk-001")]
    Release(TaskArgument),
    /// Merge the base branch into your files, with no commit
    #[command(
        after_help = "It writes nothing to .git, so it works in a sandbox.\n\nExample:\n  telepathy task catch-up"
    )]
    CatchUp,
    /// Hand your task in
    #[command(after_help = format!("{}\n\nExample:\n  telepathy task done tsk-001 --wait 'Keys now rotate daily'", reviews::DONE_HELP))]
    Done {
        #[command(flatten)]
        #[serde(flatten)]
        task: TaskArgument,
        #[command(flatten)]
        #[serde(flatten)]
        wait: MaybeWait,
        #[command(flatten)]
        #[serde(default)]
        text: Text,
    },
    /// Give a task up as not to be done
    #[command(after_help = "Example:\n  telepathy task drop tsk-001")]
    Drop(TaskArgument),
}

#[derive(Args, Deserialize, JsonSchema)]
struct Add {
    #[arg(required_unless_present = "issue", help = "What is to be done, in one line")]
    title: Option<String>,
    /// A GitHub issue's number, in place of title and details
    #[arg(long, value_name = "N", value_parser = issue_number)]
    issue: Option<u64>,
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
struct Import {
    #[arg(required = true, help = "The checklist, or - for standard input")]
    #[serde(skip)]
    file: Option<PathBuf>,
    // A tool gives the text, since its server reads files from outside the agent's sandbox.
    #[arg(skip)]
    text: String,
}

#[derive(Args, Deserialize, JsonSchema)]
struct TaskArgument {
    #[arg(help = "Such as tsk-001")]
    id: TaskId,
}

impl Operation for TaskCommand {
    const ACCESS: Access = Access::ROUTINE;

    fn run(self, context: &Context) -> Result<Output> {
        let call = context.call()?;
        if !matches!(self, Self::List { .. } | Self::Show(_)) {
            usage::book_so_far(call.mailbox);
        }
        // With no console open, nothing else would notice a merge by hand.
        detect_merges(call.mailbox)?;
        let reply = match self {
            Self::Add(new) => add(call, new)?,
            Self::Import(source) => import(call.agent()?, source)?,
            Self::List { all } => list(call, all)?,
            Self::Show(task) => {
                call.reader()?;
                in_full(call.mailbox.task(task.id)?)
            }
            Self::Next(wait) => {
                let awaited = Awaited::Task { work_tree: call.checkout()?.work_tree };
                return Ok(Wait::new(call.agent()?, awaited, wait.timeout().unwrap_or_default()).into());
            }
            Self::Take(task) => {
                let agent = call.agent()?;
                let checkout = call.checkout()?;
                taken(agent, agent.take_task(task.id, &checkout)?, &checkout)?
            }
            Self::Release(task) => summary(call.agent()?.release_task(task.id)?),
            Self::CatchUp => {
                let agent = call.agent()?;
                caught_up(work::merge_into_files(agent, &call.checkout()?)?).notes(advice::work_at_hand(agent)?)
            }
            Self::Done { task, wait, text } => {
                let text = text.read_if_given("the result")?;
                return reviews::finish(call, Work::Task(task.id), text.as_deref(), wait.timeout());
            }
            Self::Drop(task) => summary(call.agent()?.drop_task(task.id)?),
        };
        Ok(reply.into())
    }
}

fn issue_number(typed: &str) -> Result<u64, &'static str> {
    normalize(typed).trim().trim_start_matches('#').parse().map_err(|_| "give the issue's number, such as 12")
}

fn add(call: Call<'_>, Add { title, issue, details, owner, role, after }: Add) -> Result<Reply> {
    let agent = call.agent()?;
    let task = match (title, details, issue) {
        (Some(title), details, None) => {
            agent.add_task(&TaskSpec { title, details: details.unwrap_or_default(), role, after }, owner.as_deref())?
        }
        (None, None, Some(number)) => {
            let entry = work::read_issue(checkout::folder(&call.checkout()?), number)?;
            let spec = TaskSpec { role, after, ..entry.spec };
            spec.check()?;
            let origin = ImportOrigin::Issues { has_labels: false, is_cut_short: false };
            let entry = ImportEntry { spec, owner, ..entry };
            let added = agent.import_tasks(&agent.preview_import(origin, vec![entry.clone()])?)?;
            let task = agent.imported_task(&entry)?;
            if added.is_empty() {
                return Ok(summary(task).notes([format!("Issue #{number} was imported before, so nothing changed.")]));
            }
            task
        }
        _ => {
            let message = "a task takes either a title with its details, or an issue";
            return Err(Code::BadInput.error(message, "Give one of the two."));
        }
    };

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

fn import(agent: Agent<'_>, Import { file, text }: Import) -> Result<Reply> {
    let text = match file {
        Some(path) if path == Path::new("-") => read_text(Ok(io::stdin().lock()), "standard input")?,
        Some(path) => read_text(File::open(&path), &path.display().to_string())?,
        None => text,
    };
    limits::body("the checklist", &text)?;
    let preview = agent.preview_import(ImportOrigin::Checklist, checklist::parse(&text)?)?;
    let added = agent.import_tasks(&preview)?;
    Ok(Reply::new(format!("{}.", preview.outcome(&added)))
        .with("added", added)
        .with("importedBefore", preview.imported))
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
    detect_merges(&agent)?;
    let checkout = checkout::discover(Path::new(work_tree));
    agent.take_next_task(&checkout)?.map(|task| taken(agent, task, &checkout)).transpose()
}

pub fn none_ready(agent: Agent<'_>) -> Result<Reply> {
    let counts = agent.task_counts()?;
    let unfinished = counts.iter().filter(|(state, _)| !state.is_finished());
    let others: Vec<String> = unfinished.map(|(state, count)| format!("{count} {}", state.label())).collect();
    let others = if others.is_empty() { String::new() } else { format!(" The team's tasks: {}.", others.join(", ")) };
    let next = advice::with_no_task(agent)?;
    let reply = Reply::new(format!("No task is ready for you.{others}")).line(own(agent)?);
    Ok(reply.with("task", ()).notes([next]).outcome(Outcome::TimedOut))
}

fn taken(agent: Agent<'_>, task: Task, checkout: &Checkout) -> Result<Reply> {
    let id = task.id;
    let in_hand = agent.tasks_of(agent.id(), OWN_LISTED)?.into_iter();
    let also: Vec<TaskId> =
        in_hand.filter(|other| other.id != id && other.state == TaskState::Doing).map(|other| other.id).collect();
    // The task is taken, so a failure of git must not hide that.
    let mut notes = Vec::from_iter(work::catch_up(&agent, checkout, &task).ok().flatten());
    work::record_starts(&agent)?;
    for attempt in agent.attempts_on(id)? {
        if attempt.checkout.work_tree == checkout.work_tree {
            let is_unknown = attempt.start.is_none() && !checkout.repository.is_empty();
            notes.extend(is_unknown.then(|| {
                "The work tree could not be recorded, so the review will also have what is dirty now.".into()
            }));
        } else if let Some(review) = agent.last_review_of(attempt.id)? {
            notes.push(
                one_line(&format!(
                    "Earlier work on it is in {}, and {} shows it.",
                    attempt.checkout.work_tree, review.id
                ))
                .into(),
            );
        }
    }
    if !also.is_empty() {
        notes.push(format!("You are still doing {} too.", listed(&also)).into());
    }
    if !agent.rules()?.asks_for_plans() {
        notes.push(wording::PLANS_OFF.into());
    }
    notes.push(advice::for_task(agent, &task)?);
    // Mail that asks the member to take this task is now out of date.
    let offers = agent.unread_calls_to_take(id)?;
    Ok(in_full(task).notes(notes).receipt(Receipt::of(agent.id(), &offers)))
}

fn caught_up(CaughtUp { base, pull_requests, conflicts }: CaughtUp) -> Reply {
    let of_base = base.iter().map(|base| {
        format!(
            "Merged {base} into your files. git shows that as uncommitted, but your review shows only your own work."
        )
    });
    let of_others = pull_requests.iter().map(|pull_request| {
        format!("Merged what others have pushed to {pull_request} into your files. It is part of your next round.")
    });
    let merged = Vec::from_iter(of_base.chain(of_others));
    let to_resolve = (!conflicts.is_empty()).then(|| {
        let paths = one_line(&first_few(&conflicts, LISTED));
        format!("Resolve the conflicts in {paths}. Between the markers, your lines come first.")
    });
    Reply::new(if merged.is_empty() { "Your work tree is not behind a base branch." } else { "" })
        .lines(merged)
        .line(if base.is_some() { "What has landed may break code that merged cleanly, so test again." } else { "" })
        .notes(to_resolve)
        .with("merged", base)
        .with("conflicts", conflicts)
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
    let heading = match &task.issue {
        Some(issue) => format!("Details, with the text of issue #{}", issue.number),
        None => format!("Details from {}", wording::name(&task.author)),
    };
    let details = wording::section(&heading, details);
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
