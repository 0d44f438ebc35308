//! Talking to programs in panes.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use clap::{Args, Subcommand};
use serde_json::json;

use super::arguments::{Text, Timeout};
use super::mail;
use super::operation::{Access, Command, Context, Operation};
use crate::agent::reply::{Outcome, Receipt, Reply};
use crate::agent::session::Call;
use crate::agent::waiting::Output;
use crate::agent::wording;
use crate::mailbox::{Mailbox, PresenceKind};
use crate::services::panes::{self, Asked, ProfileChoice, Undelivered};
use crate::services::phrasing::Phrasing;
use crate::team::error::{Code, Result};
use crate::team::mail::message::Draft;
use crate::team::members::member::JoinParams;
use crate::team::panes::pane::{Attachment, PaneMember, ask_key, token_from};
use crate::team::work::board::BoardUpdate;

pub const COMMANDS: &[Command] = &[Command::group::<Pane>("pane", "Talk to any program in a tmux or herdr pane")];

#[derive(Subcommand)]
#[command(
    after_help = "Example:\n  telepathy pane start helper -- copilot\n  telepathy pane ask helper 'Review src/cart.rs'"
)]
enum Pane {
    /// Show the panes of your own session or workspace
    #[command(after_help = "Example:\n  telepathy pane list")]
    List,
    /// Make a running program a member
    #[command(after_help = "Example:\n  telepathy pane attach bot %3 --prompt '^bot> ' --marker '^Bot: '")]
    Attach {
        #[command(flatten)]
        newcomer: NewPaneMember,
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
        newcomer: NewPaneMember,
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
struct NewPaneMember {
    /// The name that it is to have on the team
    name: String,
    /// Any word, such as reviewer
    #[arg(long)]
    role: Option<String>,
    #[command(flatten)]
    choice: ProfileChoice,
}

impl NewPaneMember {
    fn params(&self) -> JoinParams {
        JoinParams { name: self.name.clone(), role: self.role.clone(), ..JoinParams::default() }
    }
}

impl Operation for Pane {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Output> {
        let reply = match self {
            Self::List => match context.call() {
                Err(error) if error.code == Code::NoMailbox => list(None)?,
                call => list(Some(call?.mailbox))?,
            },
            Self::Attach { newcomer, pane, takeover } => {
                let call = context.call()?;
                let params = JoinParams { takeover, ..newcomer.params() };
                attached(call, panes::attach(call.mailbox, &[panes::own_scope()?], &pane, params, &newcomer.choice)?)?
            }
            Self::Start { newcomer, argv } => {
                let call = context.call()?;
                let scope = panes::own_scope()?;
                attached(
                    call,
                    panes::start(
                        call.mailbox,
                        &scope,
                        &context.caller.cwd,
                        &argv,
                        newcomer.params(),
                        &newcomer.choice,
                    )?,
                )?
            }
            Self::Detach { name } => detach(context.call()?, &name)?,
            Self::Send { name, text } => {
                let text = text.read("the message")?;
                let to = vec![context.call()?.mailbox.pane_named(&name)?.member.name];
                mail::send(context.call()?, &Draft { to, text, ..Draft::default() }, BoardUpdate::default(), None)?
            }
            Self::Ask { name, text, discuss, timeout } => {
                let text = text.read("the question")?;
                ask(context.call()?, &name, text, discuss, timeout.or_default())?
            }
            Self::Read { name, lines } => read(context.call()?, &name, lines)?,
            Self::Close { name, force } => close(context.call()?, &name, force)?,
        };
        Ok(reply.into())
    }
}

fn list(mailbox: Option<&Mailbox>) -> Result<Reply> {
    let listed = panes::list(mailbox, &panes::own_scope()?)?;
    Ok(Reply::default()
        .lines(listed.iter().map(|pane| format!("- {pane}")))
        .line("`telepathy pane attach NAME PANE` makes one a member.")
        .with("panes", listed))
}

fn attached(call: Call<'_>, pane: PaneMember) -> Result<Reply> {
    let (name, Attachment { address, kind, .. }) = (&pane.member, &pane.attachment);
    let member = call.mailbox.member(name.id)?;
    let next = match pane.block_reason {
        Some(block_reason) => {
            format!("Mail will wait, because {}. `telepathy pane read {name}` shows it.", block_reason.reason())
        }
        None => format!("Next: `telepathy pane ask {name} TEXT`, or `telepathy send --to {name} TEXT`."),
    };
    Ok(Reply::new(format!("Attached pane {} as {name}, with the {kind} profile.", address.id))
        .with("pane", &member.pane)
        .with("member", member)
        .notes([next]))
}

fn detach(call: Call<'_>, name: &str) -> Result<Reply> {
    let PaneMember { member, .. } = call.mailbox.pane_named(name)?;
    call.mailbox.as_system().detach(member.id)?;
    Ok(Reply::new(format!("Detached {member}. Its program runs on, and its mail is kept."))
        .with("member", call.mailbox.member(member.id)?))
}

fn close(call: Call<'_>, name: &str, force: bool) -> Result<Reply> {
    let pane = call.mailbox.pane_named(name)?;
    panes::close(call.mailbox, &pane, force)?;
    Ok(Reply::new(format!("Closed {}.", pane.member)).with("member", call.mailbox.member(pane.member.id)?))
}

fn read(call: Call<'_>, name: &str, lines: usize) -> Result<Reply> {
    let (id, screen) = panes::read(call.mailbox, name, lines)?;
    Ok(Reply::new(wording::quote(&screen)).with("pane", id).with("screen", screen))
}

/// Says which panes did not get a message, and why.
pub fn undelivered(undelivered: &[Undelivered]) -> Reply {
    let note = |Undelivered { member, reason, .. }: &Undelivered| {
        format!(
            "Nothing was typed to {member}: {reason}. The message is kept; an open console or the next send retries."
        )
    };
    let fields = undelivered
        .iter()
        .map(|each| json!({"name": each.member, "hindrance": each.block_reason, "reason": each.reason}));
    Reply::default().notes(undelivered.iter().map(note)).with("notTyped", fields.collect::<Vec<_>>())
}

fn ask(call: Call<'_>, name: &str, text: String, discuss: bool, timeout: Duration) -> Result<Reply> {
    let agent = call.agent()?;
    let PaneMember { member, attachment, .. } = call.mailbox.pane_named(name)?;
    if discuss && attachment.profile.discuss.is_none() {
        let message = format!("the {} profile has no command for a discussion", attachment.kind);
        return Err(Code::BadInput.error(message, "Ask without --discuss."));
    }
    let key = Some(ask_key(&token_from(RandomState::new().hash_one(&text) as u32), discuss));
    let question = agent.send(&Draft { to: vec![member.name.clone()], text, key, ..Draft::default() })?.message;
    let _waiting = agent.lock_presence(PresenceKind::Waiting)?;
    let asked = panes::ask(agent, member.id, question.id, timeout)?;
    let later = "An open console or the next send records a later reply, which then comes as mail.";
    let (result, outcome, note) = match &asked {
        Asked::Replied(_) => ("replied", Outcome::Done, String::new()),
        Asked::Held => {
            let note =
                format!("You and {member} are past three round trips. Mail is held until the person lets it continue.");
            ("held", Outcome::NotApproved, note)
        }
        Asked::NotTyped(block_reason) => (
            "not_typed",
            Outcome::NotApproved,
            format!("Nothing was typed to {member}: {}. The question stays queued.", block_reason.reason()),
        ),
        Asked::Interrupted => (
            "interrupted",
            Outcome::NotApproved,
            format!("Interrupted: someone typed in the pane of {member}. The user comes first; ask again later."),
        ),
        Asked::Lost(block_reason) => {
            ("lost", Outcome::NotApproved, format!("{member} did not reply: {}.", block_reason.reason()))
        }
        Asked::Stopped => {
            let guidance = agent.restriction(agent.id())?.as_ref().map(wording::restriction).unwrap_or_default();
            ("stopped", Outcome::Stop, Phrasing::Commands.guidance(&guidance))
        }
        Asked::TimedOut { typed: true } => {
            ("timed_out", Outcome::TimedOut, format!("No reply from {member} in {} s. {later}", timeout.as_secs()))
        }
        Asked::TimedOut { typed: false } => (
            "timed_out",
            Outcome::TimedOut,
            format!("{member} showed no empty prompt in {} s. The question stays queued.", timeout.as_secs()),
        ),
    };
    let reply = match asked {
        Asked::Replied(reply) => Reply::default()
            .messages(std::slice::from_ref(&reply), Some(agent.id()), usize::MAX)
            .receipt(Receipt::of(agent.id(), std::slice::from_ref(&reply)))
            .with("reply", reply),
        _ => Reply::default().with("reply", ()),
    };
    Ok(reply
        .with("message", question)
        .with("result", result)
        .with("timedOut", outcome == Outcome::TimedOut)
        .notes([note])
        .outcome(outcome))
}
