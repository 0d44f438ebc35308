//! Commands for programs in tmux or herdr panes.

use std::process::ExitCode;

use clap::{Args, Subcommand};

use super::Run;
use super::input::{Text, Timeout};
use crate::agent::commands::{mail, panes};
use crate::services::panes::{ProfileChoice, attach, own_scope, start};
use crate::team::board::Report;
use crate::team::error::{Code, Result};
use crate::team::member::JoinParams;
use crate::team::message::Draft;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Talk to any program in a tmux or herdr pane
    #[command(
        subcommand,
        after_help = "Example:\n  telepathy pane start helper -- copilot\n  telepathy pane ask helper 'Review src/cart.rs'"
    )]
    Pane(Pane),
}

#[derive(Subcommand)]
pub enum Pane {
    /// Show the panes of your own session or workspace
    #[command(after_help = "Example:\n  telepathy pane list")]
    List,
    /// Make a running program a member
    #[command(after_help = "Example:\n  telepathy pane attach bot %3 --prompt '^bot> ' --marker '^Bot: '")]
    Attach {
        #[command(flatten)]
        newcomer: Newcomer,
        /// Its id, as `pane list` shows it
        pane: String,
        /// Take the name even from a live member
        #[arg(long)]
        takeover: bool,
    },
    /// Take a pane off the team, and leave its program running
    #[command(after_help = "Example:\n  telepathy pane detach bot")]
    Detach {
        /// The member
        name: String,
    },
    /// Run a program in a new split, and attach it
    #[command(after_help = "Example:\n  telepathy pane start quorum -- copilot-quorum --no-quorum")]
    Start {
        #[command(flatten)]
        newcomer: Newcomer,
        /// The program and its arguments
        #[arg(last = true, required = true, value_name = "COMMAND")]
        argv: Vec<String>,
    },
    /// Type a message to a pane member; the same as `send --to`
    #[command(after_help = "Example:\n  telepathy pane send bot 'The build is green'")]
    Send {
        /// The member
        name: String,
        #[command(flatten)]
        text: Text,
    },
    /// Type a question, and print the reply
    #[command(after_help = "Exits 3 on a timeout, and 4 when it was not typed, was held or was interrupted.\n\n\
        Example:\n  telepathy pane ask quorum --discuss --timeout 300 'LRU or TTL?'")]
    Ask {
        /// The member
        name: String,
        #[command(flatten)]
        text: Text,
        /// Send it with the profile's command for a discussion: /discuss for quorum
        #[arg(long)]
        discuss: bool,
        #[command(flatten)]
        timeout: Timeout,
    },
    /// Print a pane's screen
    #[command(after_help = "Example:\n  telepathy pane read bot --lines 200")]
    Read {
        /// A pane member, or a pane's id
        name: String,
        /// How many lines, counting up from the last
        #[arg(long, value_name = "N", default_value_t = 80)]
        lines: usize,
    },
    /// End a pane member's program in its own way
    #[command(after_help = "Example:\n  telepathy pane close bot")]
    Close {
        /// The member
        name: String,
        /// Kill the pane, whatever it is doing
        #[arg(long)]
        force: bool,
    },
}

#[derive(Args)]
pub struct Newcomer {
    /// The name that it is to have on the team
    name: String,
    /// Any word, such as reviewer
    #[arg(long)]
    role: Option<String>,
    #[command(flatten)]
    choice: ProfileChoice,
}

impl Newcomer {
    fn params(&self) -> JoinParams {
        JoinParams { name: self.name.clone(), role: self.role.clone(), ..JoinParams::default() }
    }
}

impl Command {
    pub fn run(self, run: &Run) -> Result<ExitCode> {
        let Self::Pane(command) = self;
        run.finish(match command {
            Pane::List => match run.call() {
                Err(error) if error.code == Code::NoMailbox => panes::list(None)?,
                call => panes::list(Some(call?.mailbox))?,
            },
            Pane::Attach { newcomer, pane, takeover } => {
                let (call, params) = (run.call()?, JoinParams { takeover, ..newcomer.params() });
                panes::attached(call, attach(call.mailbox, &[own_scope()?], &pane, params, &newcomer.choice)?)?
            }
            Pane::Start { newcomer, argv } => {
                let (call, scope) = (run.call()?, own_scope()?);
                panes::attached(
                    call,
                    start(call.mailbox, &scope, &run.caller.cwd, &argv, newcomer.params(), &newcomer.choice)?,
                )?
            }
            Pane::Detach { name } => panes::detach(run.call()?, &name)?,
            Pane::Send { name, text } => {
                let text = text.read("the message")?;
                let to = vec![run.call()?.mailbox.pane_named(&name)?.member.name];
                mail::send(run.call()?, &Draft { to, text, ..Draft::default() }, Report::default(), None)?
            }
            Pane::Ask { name, text, discuss, timeout } => {
                let text = text.read("the question")?;
                panes::ask(run.call()?, &name, text, discuss, timeout.or_default())?
            }
            Pane::Read { name, lines } => panes::read(run.call()?, &name, lines)?,
            Pane::Close { name, force } => panes::close(run.call()?, &name, force)?,
        })
    }
}
