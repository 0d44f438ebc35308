//! `plan` and its subcommands.

use std::process::ExitCode;

use clap::{Args, Subcommand};

use super::Run;
use super::input::{MaybeWait, Text, Timeout};
use crate::agent::commands::plans;
use crate::team::error::Result;
use crate::team::id::PlanId;
use crate::team::plan::Submission;
use crate::team::request::{NewAnswer, Verdict};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Get a plan approved before you carry it out
    #[command(subcommand, after_help = "Example:\n  telepathy plan submit --wait --file plan.md")]
    Plan(Plan),
}

#[derive(Subcommand)]
pub enum Plan {
    /// Submit a plan, or a new revision of one
    #[command(after_help = SUBMIT_HELP)]
    Submit {
        /// [default: the plan's first line]
        #[arg(long)]
        title: Option<String>,
        /// Make this the next revision of that plan
        #[arg(long, value_name = "ID")]
        revises: Option<PlanId>,
        #[command(flatten)]
        wait: MaybeWait,
        #[command(flatten)]
        text: Text,
    },
    /// Wait for a plan's verdict
    #[command(after_help = "Example:\n  telepathy plan wait pln-001")]
    Wait {
        #[command(flatten)]
        plan: Which,
        #[command(flatten)]
        timeout: Timeout,
    },
    /// Print a plan with its state and feedback
    #[command(after_help = "Example:\n  telepathy plan show pln-001")]
    Show(Which),
    /// List the team's plans
    #[command(after_help = "Example:\n  telepathy plan list")]
    List,
    /// Take back your plan
    #[command(after_help = "Example:\n  telepathy plan withdraw pln-001")]
    Withdraw(Which),
    /// Mark your approved plan as carried out
    #[command(after_help = "Example:\n  telepathy plan done pln-001")]
    Done(Which),
    /// As the lead, if the person allows it: approve a plan
    #[command(after_help = "Example:\n  telepathy plan approve pln-001 --revision 2")]
    Approve(Review),
    /// As the lead, if the person allows it: ask for changes
    #[command(after_help = "Example:\n  telepathy plan request-changes pln-001 'Add a rollback step'")]
    RequestChanges(Review),
}

#[derive(Args)]
pub struct Review {
    /// Such as pln-001
    id: PlanId,
    /// The revision that you read; exits 51 if there is a newer one
    #[arg(long, value_name = "N")]
    revision: Option<u32>,
    #[command(flatten)]
    text: Text,
}

impl Review {
    fn give(self, run: &Run, verdict: Verdict) -> Result<ExitCode> {
        let answer = NewAnswer { verdict, choice: None, note: self.text.read_if_given("the feedback")? };
        run.finish(plans::review(run.call()?, self.id, self.revision, &answer)?)
    }
}

const SUBMIT_HELP: &str = "\
With --wait, exits 0 if approved, 4 if not, 3 on a timeout and 5 after a shutdown.

Example:
  telepathy plan submit --title 'Rotate refresh tokens' --wait --file plan.md";

#[derive(Args)]
pub struct Which {
    /// Such as pln-001
    id: PlanId,
}

impl Command {
    pub fn run(self, run: &Run) -> Result<ExitCode> {
        let Self::Plan(command) = self;
        match command {
            Plan::Submit { title, revises, wait, text } => {
                let submission = Submission { title, revises, text: text.read("the plan")? };
                run.finish(plans::submit(run.call()?, &submission, wait.timeout())?)
            }
            Plan::Wait { plan, timeout } => run.finish(plans::wait(run.call()?, plan.id, timeout.or_default())?),
            Plan::Show(plan) => run.finish(plans::show(run.call()?, plan.id)?),
            Plan::Approve(review) => review.give(run, Verdict::Approved),
            Plan::RequestChanges(review) => review.give(run, Verdict::Replied),
            Plan::List => run.finish(plans::list(run.call()?)?),
            Plan::Withdraw(plan) => run.finish(plans::withdraw(run.call()?, plan.id)?),
            Plan::Done(plan) => run.finish(plans::done(run.call()?, plan.id)?),
        }
    }
}
