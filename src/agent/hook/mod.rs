//! `telepathy hook HOST EVENT`: what a host runs at each step of a session.
//!
//! A hook never breaks its host. Whatever goes wrong, it prints nothing, exits 0 and leaves the
//! error for `doctor`.

mod context;
mod dialog;
mod guard;
mod input;
mod session;
mod shell;
mod waker;

use std::process::ExitCode;

use clap::Args;

use super::hosts::{self, HookEvent, Host, Response};
use super::journal;
use super::stdio::print_line;
use crate::mailbox::{Agent, Mailbox};
use crate::services::locate::Location;
use crate::team::error::{Code, Result};
use crate::team::session::{Activity, HostName, Session, SessionState};
use crate::text::{clip_bytes, one_line};
use input::Input;

#[derive(Args)]
pub struct Arguments {
    /// claude, codex, gemini, copilot, droid or opencode
    host: HostName,
    /// The host's own name for the event, such as PreToolUse
    event: String,
    /// Wait until the idle session has mail, then wake it
    #[arg(long)]
    wake: bool,
}

/// One event of a session that is a member.
struct Hook<'a> {
    host: &'static Host,
    event: &'a str,
    input: &'a Input,
    session: Session,
    agent: Agent<'a>,
}

pub fn run(arguments: &Arguments, location: &Location) -> ExitCode {
    let name = arguments.host;
    std::panic::set_hook(Box::new(move |panic| {
        journal::failed(name.word(), &panic.to_string());
        std::process::exit(0);
    }));
    journal::fired(name);
    handle(arguments, location).unwrap_or_else(|error| {
        journal::failed(name.word(), &format!("{}: {error}", arguments.event));
        ExitCode::SUCCESS
    })
}

fn handle(Arguments { host, event, wake }: &Arguments, location: &Location) -> Result<ExitCode> {
    let (host, input) = (hosts::get(*host), Input::read()?);
    let moment = host.moment(event).ok_or_else(|| Code::BadInput.error("no such event", "Run `telepathy setup`."))?;
    if input.is_from_another_host(host.name) {
        return Ok(ExitCode::SUCCESS);
    }
    let mailbox = match Mailbox::open(&location.folder(&input.project_folder())?) {
        Err(error) if error.code == Code::NoMailbox => return Ok(ExitCode::SUCCESS),
        opened => opened?,
    };
    let Some(session) = session::find(&mailbox, host, moment, &input)? else { return Ok(ExitCode::SUCCESS) };
    // /clear and /resume end one conversation and start the next in the same session.
    let ending = moment == HookEvent::End && !matches!(input.reason.as_str(), "clear" | "resume");
    if ending {
        mailbox.upkeep().end_session(session.id)?;
    }
    let Some(member) = session.member else { return Ok(ExitCode::SUCCESS) };
    let hook = Hook { host, event, input: &input, session, agent: mailbox.agent(member)? };
    match moment {
        _ if *wake => return waker::run(&hook),
        HookEvent::End if ending => hook.show(SessionState::Ended),
        moment => hook.handle(moment)?,
    }
    Ok(ExitCode::SUCCESS)
}

impl Hook<'_> {
    fn handle(&self, moment: HookEvent) -> Result<()> {
        match moment {
            HookEvent::Start | HookEvent::Prompt => {
                let at_rest = moment == HookEvent::Start && self.input.source != "compact";
                self.show(if at_rest { SessionState::Idle } else { SessionState::Working });
                self.agent.upkeep().close_dialogs(self.session.id, None)?;
                context::give(self, moment, None)
            }
            HookEvent::BeforeTool => {
                self.show(SessionState::Working);
                guard::before_tool(self)
            }
            HookEvent::AfterTool => {
                self.show(SessionState::Working);
                dialog::completed(self)?;
                context::give(self, moment, guard::after_tool(self)?)
            }
            HookEvent::Dialog => {
                self.show(SessionState::Prompting);
                dialog::forward(self)
            }
            HookEvent::Notification => {
                match self.input.notification_type.to_lowercase() {
                    kind if kind.contains("permission") => self.show(SessionState::Prompting),
                    kind if kind.contains("idle") => self.show(SessionState::Idle),
                    _ => {}
                }
                Ok(())
            }
            HookEvent::Compacting => self.agent.upkeep().set_introduced(self.session.id, false),
            HookEvent::Stop if self.input.is_subagent() => Ok(()),
            HookEvent::Stop => {
                self.agent.upkeep().close_dialogs(self.session.id, None)?;
                if !context::block_stop(self)? {
                    self.show(SessionState::Idle);
                    waker::start_if_ours(self)?;
                }
                Ok(())
            }
            HookEvent::End => Ok(()),
        }
    }

    /// Shows on the roster what the session is doing.
    fn show(&self, state: SessionState) {
        let earlier = self.agent.activity();
        // A subagent in the background says nothing about whether its parent can be woken.
        let parent = earlier
            .as_ref()
            .map(|activity| activity.state)
            .filter(|state| *state == SessionState::Idle && self.input.is_subagent());
        let tool = Some(clip_bytes(&one_line(&self.input.tool_name), 64).to_owned()).filter(|tool| !tool.is_empty());
        self.agent.show_activity(&Activity {
            host: self.host.name,
            state: parent.unwrap_or(state),
            tool: tool.or_else(|| earlier?.tool),
            process: self.session.process.filter(|_| !self.host.name.shares_a_daemon()),
        });
    }

    /// Writes a response out, and says whether the host will heed it.
    fn respond(&self, response: Response<'_>) -> Result<bool> {
        let reply = (self.host.reply)(self.event, response);
        reply.map(|reply| print_line(&reply.to_string())).transpose().map(|written| written.is_some())
    }
}
