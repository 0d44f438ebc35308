//! `ask` and `answer`.

use std::process::ExitCode;

use clap::Subcommand;

use super::Run;
use super::input::{MaybeWait, Text};
use crate::agent::commands::questions;
use crate::team::error::Result;
use crate::team::id::RequestId;
use crate::team::request::Question;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Ask the lead agent, or the person if there is none
    #[command(after_help = "Example:\n  telepathy ask --option Keep --option Drop --wait 'What about the old column?'")]
    Ask {
        /// An answer to offer (repeatable)
        #[arg(long = "option", value_name = "TEXT")]
        options: Vec<String>,
        /// Go straight to the person
        #[arg(long)]
        escalate: bool,
        #[command(flatten)]
        wait: MaybeWait,
        #[command(flatten)]
        text: Text,
    },
    /// Answer a question that was put to you as the lead
    #[command(after_help = "Example:\n  telepathy answer req-004 'Keep it for a week'")]
    Answer {
        /// Such as req-004
        id: RequestId,
        #[command(flatten)]
        text: Text,
    },
}

impl Command {
    pub fn run(self, run: &Run) -> Result<ExitCode> {
        match self {
            Self::Ask { options, escalate, wait, text } => {
                let question = Question { text: text.read("the question")?, options, escalate };
                run.finish(questions::ask(run.call()?, &question, wait.timeout())?)
            }
            Self::Answer { id, text } => run.finish(questions::answer(run.call()?, id, &text.read("the answer")?)?),
        }
    }
}
