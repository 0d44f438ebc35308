//! Commands that say how the work is going.

use std::process::ExitCode;

use clap::{Args, Subcommand};

use super::Run;
use crate::agent::commands::board;
use crate::team::board::{NewDecision, Project, ProjectStatus, Report};
use crate::team::error::Result;
use crate::team::member::StatusChange;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Say what you are doing; an empty text clears a field
    #[command(after_help = "Example:\n  telepathy status --current 'Rotating tokens' --next 'Run the tests'")]
    Status {
        /// What you are doing now
        #[arg(long, value_name = "TEXT")]
        current: Option<String>,
        /// What you were given to do
        #[arg(long, value_name = "TEXT")]
        assignment: Option<String>,
        /// Something you want help with (repeatable; replaces the list)
        #[arg(long, value_name = "TEXT")]
        stuck: Option<Vec<String>>,
        /// What you will do next
        #[arg(long, value_name = "TEXT")]
        next: Option<String>,
        /// Your assignment is finished
        #[arg(long)]
        done: bool,
    },
    /// Replace your list of outside causes that stop you
    #[command(after_help = "Example:\n  telepathy blockers 'staging is down' 'PR 41 awaits review'")]
    Blockers {
        /// The whole list; give none to see it
        #[arg(value_name = "TEXT")]
        texts: Vec<String>,
        /// Nothing blocks you any more
        #[arg(long, conflicts_with = "texts")]
        clear: bool,
    },
    /// Record a decision, replacing any earlier one on the same subject
    #[command(after_help = "Example:\n  telepathy decide zod 4.1.8 --why 'the API client needs it'")]
    Decide {
        /// The subject
        what: String,
        /// What was decided
        #[arg(allow_negative_numbers = true)]
        value: String,
        /// The reason
        #[arg(long, value_name = "TEXT")]
        why: Option<String>,
    },
    /// Set the team's next milestone
    #[command(after_help = "Example:\n  telepathy milestone 'PR 41 merged'")]
    Milestone {
        /// The milestone
        text: String,
    },
    /// The project that the team is working on
    #[command(subcommand, after_help = "Example:\n  telepathy project status")]
    Project(ProjectCommand),
}

#[derive(Subcommand)]
pub enum ProjectCommand {
    /// Start a project, in place of any earlier one
    #[command(after_help = "Example:\n  telepathy project init --branch feat/auth --name 'Refresh tokens'")]
    #[command(mut_arg("branch", |branch| branch.required(true)))]
    Init(ProjectFields),
    /// Change the fields that are given
    #[command(after_help = "Example:\n  telepathy project update --status review --pr 41")]
    Update(ProjectFields),
    /// Show the project, milestone, blockers and decisions
    #[command(after_help = "Example:\n  telepathy project status")]
    Status,
}

#[derive(Args)]
pub struct ProjectFields {
    /// The branch that the work goes to
    #[arg(long)]
    branch: Option<String>,
    /// What to call the project
    #[arg(long)]
    name: Option<String>,
    /// The pull request's number or URL
    #[arg(long)]
    pr: Option<String>,
    /// Such as owner/name
    #[arg(long, alias = "repo")]
    repository: Option<String>,
    /// planning, investigation, implementation, review, retrospective, blocked, on-hold or completed
    #[arg(long)]
    status: Option<ProjectStatus>,
}

impl From<ProjectFields> for Project {
    fn from(ProjectFields { branch, name, pr, repository, status }: ProjectFields) -> Self {
        Self { name, branch, pr, repository, status }
    }
}

impl Command {
    pub fn run(self, run: &Run) -> Result<ExitCode> {
        let call = run.call()?;
        run.finish(match self {
            Self::Status { current, assignment, stuck, next, done } => {
                let status = Some(StatusChange { current, assignment, stuck, next, done });
                board::report(call, &Report { status, ..Report::default() })?
            }
            Self::Blockers { texts, clear } => board::blockers(call, (clear || !texts.is_empty()).then_some(texts))?,
            Self::Decide { what, value, why } => board::decide(call, NewDecision { what, value, why })?,
            Self::Project(ProjectCommand::Init(fields)) => board::init_project(call, fields.into())?,
            Self::Project(ProjectCommand::Update(fields)) => board::update_project(call, fields.into())?,
            Self::Project(ProjectCommand::Status) => board::project_status(call)?,
            Self::Milestone { text } => board::milestone(call, &text)?,
        })
    }
}
