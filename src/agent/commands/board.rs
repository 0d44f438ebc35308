//! One's own status, and what the team shares on the board.

use clap::{Args, Subcommand};
use schemars::JsonSchema;
use serde::Deserialize;

use super::operation::{Access, Command, Context, Operation, Tool};
use crate::agent::reply::Reply;
use crate::agent::session::Call;
use crate::agent::waiting::Output;
use crate::agent::{advice, wording};
use crate::team::error::Result;
use crate::team::members::member::StatusChange;
use crate::team::next_step::{Guidance, NextStep};
use crate::team::work::board::{BoardUpdate, NewDecision, Project, ProjectStatus};
use crate::text::one_line;

pub const COMMANDS: &[Command] = &[
    Command::new::<Status>("status", "Say what you are doing; an empty text clears a field"),
    Command::new::<Blockers>("blockers", "Replace your list of outside causes that stop you"),
    Command::new::<Decide>("decide", "Record a decision, replacing any earlier one on the same subject"),
    Command::new::<Milestone>("milestone", "Set the team's next milestone"),
    Command::group::<ProjectCommand>("project", "The project that the team is working on"),
];

pub const TOOLS: &[Tool] = &[
    Tool::new::<Update>("status", "Update your status or the board without sending mail."),
    Tool::new::<InitProject>("project_init", "Start the team's project."),
    Tool::new::<UpdateProject>("project_update", "Change the given fields of the project."),
    Tool::new::<ShowProject>("project_status", "The project, milestone, blockers and decisions."),
];

#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy status --current 'Rotating tokens' --next 'Run the tests'")]
struct Status {
    #[arg(long, value_name = "TEXT", help = "What you are doing now")]
    current: Option<String>,
    #[arg(long, value_name = "TEXT", help = "What you were given to do")]
    assignment: Option<String>,
    #[arg(long, value_name = "TEXT", help = "Something you want help with (repeatable; replaces the list)")]
    stuck: Option<Vec<String>>,
    #[arg(long, value_name = "TEXT", help = "What you will do next")]
    #[serde(rename = "nextTask")]
    next: Option<String>,
    #[arg(long, help = "Your assignment is finished")]
    #[serde(default)]
    done: bool,
}

impl Operation for Status {
    const ACCESS: Access = Access::ROUTINE;

    fn run(self, context: &Context) -> Result<Output> {
        Update { my_status: Some(self), ..Update::default() }.run(context)
    }
}

// Several changes in one call, alone or along with a message.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Update {
    my_status: Option<Status>,
    team_update: TeamUpdate,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct TeamUpdate {
    decisions: Vec<Decide>,
    /// Outside causes; replaces your list
    blockers: Option<Vec<String>>,
    next_milestone: Option<String>,
}

impl From<Update> for BoardUpdate {
    fn from(Update { my_status, team_update }: Update) -> Self {
        let status = my_status.map(|Status { current, assignment, stuck, next, done }| StatusChange {
            current,
            assignment,
            stuck,
            next,
            done,
        });
        let TeamUpdate { decisions, blockers, next_milestone } = team_update;
        let decisions = decisions.into_iter().map(NewDecision::from).collect();
        Self { status, blockers, decisions, milestone: next_milestone, awaiting: None }
    }
}

impl Operation for Update {
    const ACCESS: Access = Access::ROUTINE;

    fn run(self, context: &Context) -> Result<Output> {
        report(context.call()?, &self.into()).map(Output::from)
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy blockers 'staging is down' 'PR 41 awaits review'")]
struct Blockers {
    /// The whole list; give none to see it
    #[arg(value_name = "TEXT")]
    texts: Vec<String>,
    /// Nothing blocks you any more
    #[arg(long, conflicts_with = "texts")]
    clear: bool,
}

impl Operation for Blockers {
    const ACCESS: Access = Access::ROUTINE;

    fn run(self, context: &Context) -> Result<Output> {
        let only_looking = self.texts.is_empty() && !self.clear;
        let texts = if only_looking { None } else { Some(self.texts) };
        let agent = context.call()?.agent()?;
        agent.report(&BoardUpdate { blockers: texts, ..BoardUpdate::default() })?;
        let mut blockers = agent.blockers()?;
        blockers.retain(|blocker| blocker.member.id == agent.id());
        let next =
            if blockers.is_empty() { Guidance::from("You have no blockers.") } else { NextStep::ClearBlockers.into() };
        let listed = blockers.iter().map(|blocker| format!("- {}", one_line(&blocker.text)));
        Ok(Reply::new(wording::section("Your blockers", listed)).line(next).with("blockers", blockers).into())
    }
}

#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy decide zod 4.1.8 --why 'the API client needs it'")]
struct Decide {
    #[arg(help = "The subject")]
    what: String,
    #[arg(allow_negative_numbers = true, help = "What was decided")]
    value: String,
    #[arg(long, value_name = "TEXT", help = "The reason")]
    why: Option<String>,
}

impl From<Decide> for NewDecision {
    fn from(Decide { what, value, why }: Decide) -> Self {
        Self { what, value, why }
    }
}

impl Operation for Decide {
    const ACCESS: Access = Access::ROUTINE;

    fn run(self, context: &Context) -> Result<Output> {
        let agent = context.call()?.agent()?;
        let what = self.what.clone();
        agent.report(&BoardUpdate { decisions: vec![self.into()], ..BoardUpdate::default() })?;
        let decision = agent.decision_on(&what)?;
        Ok(Reply::new(wording::section("Decided", decision.iter().map(wording::decision)))
            .with("decision", decision)
            .into())
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy milestone 'PR 41 merged'")]
struct Milestone {
    /// The milestone
    text: String,
}

impl Operation for Milestone {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Output> {
        let milestone = self.text.as_str();
        context
            .call()?
            .agent()?
            .report(&BoardUpdate { milestone: Some(milestone.to_owned()), ..BoardUpdate::default() })?;
        Ok(Reply::new(format!("Next milestone: {}", one_line(milestone))).with("milestone", milestone).into())
    }
}

#[derive(Subcommand)]
#[command(after_help = "Example:\n  telepathy project status")]
enum ProjectCommand {
    /// Start a project, in place of any earlier one
    #[command(after_help = "Example:\n  telepathy project init --branch feat/auth --name 'Refresh tokens'")]
    #[command(mut_arg("branch", |branch| branch.required(true)))]
    Init(InitProject),
    /// Change the fields that are given
    #[command(after_help = "Example:\n  telepathy project update --status review --pr 41")]
    Update(UpdateProject),
    /// Show the project, milestone, blockers and decisions
    #[command(after_help = "Example:\n  telepathy project status")]
    Status(ShowProject),
}

impl Operation for ProjectCommand {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Output> {
        match self {
            Self::Init(init) => init.run(context),
            Self::Update(update) => update.run(context),
            Self::Status(show) => show.run(context),
        }
    }
}

#[derive(Args, Deserialize, JsonSchema)]
#[schemars(extend("required" = ["branch"]))]
struct InitProject {
    #[command(flatten)]
    #[serde(flatten)]
    fields: UpdateProject,
}

impl Operation for InitProject {
    const ACCESS: Access = ProjectCommand::ACCESS;

    fn run(self, context: &Context) -> Result<Output> {
        let call = context.call()?;
        call.agent()?.init_project(self.fields.into())?;
        project_status(call).map(Output::from)
    }
}

#[derive(Args, Deserialize, JsonSchema)]
struct UpdateProject {
    #[arg(long, help = "The branch that the work goes to")]
    branch: Option<String>,
    #[arg(long, help = "What to call the project")]
    name: Option<String>,
    #[arg(long, help = "The pull request's number or URL")]
    pr: Option<String>,
    #[arg(long, alias = "repo", help = "Such as owner/name")]
    repository: Option<String>,
    #[arg(
        long,
        help = "planning, investigation, implementation, review, retrospective, blocked, on-hold or completed"
    )]
    status: Option<ProjectStatus>,
}

impl From<UpdateProject> for Project {
    fn from(UpdateProject { branch, name, pr, repository, status }: UpdateProject) -> Self {
        Self { name, branch, pr, repository, status }
    }
}

impl Operation for UpdateProject {
    const ACCESS: Access = ProjectCommand::ACCESS;

    fn run(self, context: &Context) -> Result<Output> {
        let call = context.call()?;
        call.agent()?.update_project(self.into())?;
        project_status(call).map(Output::from)
    }
}

#[derive(Args, Deserialize, JsonSchema)]
struct ShowProject {}

impl Operation for ShowProject {
    const ACCESS: Access = ProjectCommand::ACCESS.read_only().for_subagents();

    fn run(self, context: &Context) -> Result<Output> {
        project_status(context.call()?).map(Output::from)
    }
}

/// Makes the changes, if any, and answers with the caller's status.
fn report(call: Call<'_>, report: &BoardUpdate) -> Result<Reply> {
    let agent = call.agent()?;
    agent.report(report)?;
    let status = agent.me()?.status;
    let summary = one_line(&status.summary());
    let text = if summary.is_empty() {
        Guidance::new("Status: none.", NextStep::SetStatus)
    } else {
        format!("Status: {summary}").into()
    };
    let is_done = report.status.as_ref().is_some_and(|change| change.done);
    let next = is_done.then(|| advice::when_idle(agent, NextStep::Wait));
    Ok(Reply::new(text).with("status", status).notes(next).hinted(agent))
}

fn project_status(call: Call<'_>) -> Result<Reply> {
    call.reader()?;
    let board = call.mailbox.board()?;
    let now = call.mailbox.now();
    let project = match &board.project {
        Some(project) => format!("Project: {}", one_line(&project.summary())).into(),
        None => Guidance::new("Project: none.", NextStep::StartProject),
    };
    let blockers = board
        .blockers
        .iter()
        .map(|each| format!("- {} ({}): {}", each.member, now.age_of(each.since), one_line(&each.text)));
    Ok(Reply::new(project)
        .lines(board.milestone.as_deref().map(|milestone| format!("Next milestone: {}", one_line(milestone))))
        .line(wording::section("Blockers", blockers))
        .line(wording::section("Decisions", board.decisions.iter().map(wording::decision)))
        .with_all(&board)
        .with("phase", call.mailbox.phase()?))
}
