//! `telepathy hook HOST EVENT`: what a host runs at each step of a session.
//!
//! A hook never breaks its host. Whatever goes wrong, it prints nothing, exits 0 and leaves the
//! error for `doctor` and the console.

mod context;
mod daemon;
mod dialog;
mod failure;
mod guard;
mod input;
mod questions;
mod shell;
mod state;
mod subagent;
mod tool_call;
mod transcript;
mod waker;

use std::process::ExitCode;

use clap::Args;

use super::session::{Call, Caller};
use super::stdio::print_line;
use crate::hosts::{self, HookEvent, Host, Response};
use crate::mailbox::{Agent, HookErrorFile, Mailbox};
use crate::services::hook_log;
use crate::services::locate::{self, Location};
use crate::team::error::{Code, Result};
use crate::team::members::session::{HostName, Session, SessionState};

use guard::Outcome;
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
    /// The host's own name for the event.
    event_name: &'a str,
    input: &'a Input,
    session: Session,
    agent: Agent<'a>,
}

pub fn run(arguments: &Arguments, location: &Location) -> ExitCode {
    let name = arguments.host;
    failure::report_panics(name, arguments.event.clone());
    hook_log::fired(name);
    handle(arguments, location).unwrap_or_else(|error| {
        failure::report(name, &arguments.event, &error);
        ExitCode::SUCCESS
    })
}

fn handle(arguments: &Arguments, location: &Location) -> Result<ExitCode> {
    let host = hosts::get(arguments.host);
    let input =
        Input::read(host).inspect_err(|_| failure::tell_team_through(error_file_for_process(host, location)))?;
    let Some(input) = input else { return Ok(ExitCode::SUCCESS) };
    let Some(event) = host.event(&arguments.event) else {
        return Err(Code::BadInput.error("no such event", "Run `telepathy setup`."));
    };
    let caller = Caller::for_hook(host.name, &input.session_id, input.cwd.clone(), event, input.continues());
    let caller = Caller { is_subagent: input.is_subagent, ..caller };
    let folder = caller.mailbox_folder(location)?;
    failure::tell_team_through(Some(HookErrorFile::for_session(&folder, &input.session_id)));
    let mailbox = match Mailbox::open(&folder) {
        Err(error) if error.code == Code::NoMailbox => return Ok(ExitCode::SUCCESS),
        opened => opened?,
    };
    let outcome = handle_in_team(Call::new(&mailbox, &caller), arguments, event, input);
    mailbox.close_for_exit();
    outcome
}

fn handle_in_team(call: Call<'_>, arguments: &Arguments, event: HookEvent, mut input: Input) -> Result<ExitCode> {
    let (mailbox, host) = (call.mailbox, hosts::get(arguments.host));
    let Some(session) = call.register_session()? else { return Ok(ExitCode::SUCCESS) };
    call.keep_in_team(&session);
    input.is_subagent |= subagent::is_under_way(mailbox, host, event, &input, &session)?;
    if event == HookEvent::BeforeTool
        && !arguments.wake
        && check_tool_call(mailbox, host, &arguments.event, &input, &session)? == Outcome::Stopped
    {
        if let Some(member) = session.member {
            let hook =
                Hook { host, event_name: &arguments.event, input: &input, session, agent: mailbox.agent(member)? };
            hook.stopped()?;
        }
        guard::end_turn(host, &input);
        return Ok(ExitCode::SUCCESS);
    }
    // Whatever fails after this, the rules hold.
    failure::tell_team_through(None);
    if input.is_subagent && event.is_about_the_conversation() {
        return Ok(ExitCode::SUCCESS);
    }
    if event == HookEvent::End && !input.will_continue() {
        mailbox.as_system().end_session(session.id)?;
    }
    let Some(member) = session.member else { return Ok(ExitCode::SUCCESS) };
    let hook = Hook { host, event_name: &arguments.event, input: &input, session, agent: mailbox.agent(member)? };
    if arguments.wake {
        return waker::run(&hook, event);
    }
    transcript::note_source(&hook, event);
    hook.handle(event)?;
    if !matches!(event, HookEvent::Start | HookEvent::End) {
        waker::start_if_ours(&hook)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn check_tool_call(
    mailbox: &Mailbox,
    host: &Host,
    event_name: &str,
    input: &Input,
    session: &Session,
) -> Result<Outcome> {
    // An agent that has no name of its own works under the rules, the plan and the claims of the one that started it.
    let parent = match session.parent {
        Some(parent) if session.bound_to().is_none() => mailbox.session(parent.session)?,
        _ => None,
    };
    let outcome = guard::before_tool(mailbox, host, event_name, input, parent.as_ref().unwrap_or(session))?;
    if outcome == Outcome::Allowed {
        subagent::before_tool(mailbox, host, event_name, input, session)?;
    }
    Ok(outcome)
}

/// With no usable input, only the host's process says whose hook this is.
fn error_file_for_process(host: &Host, location: &Location) -> Option<HookErrorFile> {
    let caller = Caller::for_hook(host.name, "", locate::cwd(), HookEvent::BeforeTool, true);
    Some(HookErrorFile::for_process(&caller.mailbox_folder(location).ok()?, caller.ancestry.starter()?.process))
}

impl Hook<'_> {
    fn handle(&self, event: HookEvent) -> Result<()> {
        match event {
            HookEvent::Start | HookEvent::Prompt => {
                let at_rest = event == HookEvent::Start && self.input.source != "compact";
                if at_rest {
                    // Not idle yet, or it would be woken for the mail that this hook is about to give it.
                    self.show_afresh(SessionState::Working);
                    self.agent.as_system().close_dialogs(self.session.id, None)?;
                } else {
                    self.turn_edge(self.activity(SessionState::Working))?;
                }
                self.agent.note_resumed(&self.input.session_id)?;
                let given = context::give(self, event, None);
                if at_rest {
                    self.show_afresh(SessionState::Idle);
                }
                given
            }
            HookEvent::BeforeTool => {
                tool_call::record(self);
                self.show(SessionState::Working);
                self.show_command(event);
                if !self.input.is_subagent {
                    self.agent.recover()?;
                }
                dialog::begins(self)?;
                self.note_dialog_tool()
            }
            HookEvent::AfterTool => {
                self.show(SessionState::Working);
                self.show_command(event);
                dialog::completed(self)?;
                context::give(self, event, guard::after_tool(self)?)
            }
            HookEvent::Dialog => {
                let forwarded = dialog::forward(self);
                self.point_to_call().and(forwarded)
            }
            HookEvent::Notification => self.notified(),
            HookEvent::Interrupt => {
                self.interrupted()?;
                self.agent.forget_failure()
            }
            HookEvent::Failure => self.failed(&self.reported_failure()),
            HookEvent::Compacting => self.agent.as_system().set_introduced(self.session.id, false),

            HookEvent::Stop => {
                self.agent.recover()?;
                let goes_idle = !context::block_stop(self)?;
                self.turn_edge(self.activity(if goes_idle { SessionState::Idle } else { SessionState::Working }))?;
                transcript::record_last_words(self, goes_idle)
            }
            HookEvent::End => {
                if !self.input.will_continue() {
                    self.show_afresh(SessionState::Ended);
                    self.agent.forget_failure()?;
                }
                Ok(())
            }
        }
    }

    /// No event follows a turn that a stop has ended.
    fn stopped(&self) -> Result<()> {
        self.show(SessionState::Interrupted);
        waker::start_if_ours(self)
    }

    /// Writes a response out, and says whether the host will heed it.
    fn respond(&self, response: Response<'_>) -> Result<bool> {
        let Some(reply) = (self.host.reply)(self.event_name, response) else { return Ok(false) };
        print_line(&reply.to_string())?;
        Ok(true)
    }
}
