//! Commands for the roster and its groups.

use std::process::ExitCode;

use clap::{Args, Subcommand};

use super::Run;
use crate::agent::commands::members;
use crate::agent::reply::Reply;
use crate::team::error::{Code, Result};
use crate::team::member::{Behavior, JoinParams, Profile};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Join the team, or take over the member that had this name
    #[command(after_help = "Example:\n  telepathy join mika --role reviewer --competence Rust")]
    Join(Box<Join>),
    /// Leave the team; mail is kept for your return
    #[command(after_help = "Example:\n  telepathy leave --as mika")]
    Leave,
    /// Show who is on the team and what they are doing
    #[command(after_help = "Example:\n  telepathy list")]
    List {
        /// One short line for a tmux or shell status line; empty where there is no mailbox
        #[arg(long)]
        oneline: bool,
    },
    /// Show which member and mailbox your commands use
    #[command(after_help = "Example:\n  telepathy whoami")]
    Whoami,
    /// Named groups to send to; the lead defines them
    #[command(subcommand, after_help = "Example:\n  telepathy group set backend mika ren")]
    Group(Group),
}

#[derive(Subcommand)]
pub enum Group {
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

#[derive(Args)]
pub struct Join {
    /// 1 to 32 characters in any script, without spaces
    name: String,
    /// leader, member or any word [default: as last time, else member]
    #[arg(long)]
    role: Option<String>,
    /// Take the name even from a live session
    #[arg(long)]
    takeover: bool,
    /// A skill that you prefer to use (repeatable)
    #[arg(long = "skill", value_name = "NAME", help_heading = "Profile")]
    skills: Vec<String>,
    /// Something you can get done (repeatable)
    #[arg(long, value_name = "TEXT", help_heading = "Profile")]
    competence: Vec<String>,
    /// Your character
    #[arg(long, value_name = "TEXT", help_heading = "Profile")]
    personality: Option<String>,
    /// Something you are good at (repeatable)
    #[arg(long = "strength", value_name = "TEXT", help_heading = "Profile")]
    strengths: Vec<String>,
    /// How you work, such as proactive or reactive
    #[arg(long, alias = "behavior", value_name = "TEXT", help_heading = "Profile")]
    behaviour: Option<String>,
}

impl From<Join> for JoinParams {
    fn from(join: Join) -> Self {
        let Join { name, role, takeover, skills, competence, personality, strengths, behaviour } = join;
        let behavior = Behavior { style: behaviour, ..Behavior::default() };
        let profile = Profile { competence, personality, strengths, behavior };
        Self { name, role, takeover, preferred_skills: skills, profile, ..Self::default() }
    }
}

impl Command {
    pub fn run(self, run: &Run) -> Result<ExitCode> {
        run.finish(match self {
            Self::Join(join) => {
                let params = JoinParams::from(*join);
                // A refused join must not leave a new mailbox behind.
                params.check()?;
                members::join(run.call_creating()?, params)?.0
            }
            Self::Group(Group::Set { name, members }) => members::set_group(run.call()?, &name, &members)?,
            Self::Group(Group::Remove { name }) => members::set_group(run.call()?, &name, &[])?,
            Self::Group(Group::List) => members::groups(run.call()?)?,
            Self::Leave => members::leave(run.call()?)?,
            Self::List { oneline: false } => members::list(run.call()?)?,
            Self::List { oneline: true } => match run.call() {
                Err(error) if error.code == Code::NoMailbox => Reply::default(),
                call => members::one_line_summary(call?)?,
            },
            Self::Whoami => members::whoami(run.call()?)?,
        })
    }
}
