//! A subagent shares its parent's session, server and shell, so only a hook can tell the two apart.
//! It is held to the parent's rules like any call, and is kept here from the parent's name and mail.

use super::input::Input;
use super::shell;
use crate::agent::commands;
use crate::agent::commands::operation::Tool;
use crate::agent::stdio::print_line;
use crate::hosts::{HookEvent, Host, Response};
use crate::mailbox::Mailbox;
use crate::team::error::Result;
use crate::team::members::session::Session;

/// Denies a subagent's use of telepathy as the member, and counts a subagent that is about to run.
pub fn before_tool(mailbox: &Mailbox, host: &Host, event_name: &str, input: &Input, session: &Session) -> Result<()> {
    let Some(member) = session.member else { return Ok(()) };
    if runs_subagent(host, input) {
        return mailbox.as_system().count_subagents(session.id, 1);
    }
    if !input.is_subagent || !acts_as_member(host, input) {
        return Ok(());
    }
    let name = mailbox.who(member)?;
    let reason = format!(
        "Denied by telepathy: you are a subagent of {name}, and its name and mail are not yours. \
         Put what the team should hear in your result, and {name} will pass it on."
    );
    (host.reply)(event_name, Response::Deny(&reason)).map_or(Ok(()), |reply| print_line(&reply.to_string()))
}

fn acts_as_member(host: &Host, input: &Input) -> bool {
    if let Some(command) = input.shell_command(host) {
        let is_open = |name: String| commands::access_of_command(&name).is_some_and(|access| access.for_subagents);
        return !shell::telepathy_commands(command).all(is_open);
    }
    let Some((_, name)) = input.tool_name.rsplit_once(Tool::PREFIX) else { return false };
    commands::access_of_tool(name).is_some_and(|access| !access.for_subagents)
}

/// For a host that does not mark a subagent's events: they come between the start and the end of
/// the tool call that runs it. Says whether this event is a subagent's.
pub fn is_under_way(
    mailbox: &Mailbox,
    host: &Host,
    event: HookEvent,
    input: &Input,
    session: &Session,
) -> Result<bool> {
    if session.subagents == 0 {
        return Ok(false);
    }
    match event {
        HookEvent::AfterTool if runs_subagent(host, input) => {
            mailbox.as_system().count_subagents(session.id, -1)?;
            Ok(session.subagents > 1)
        }
        // A call that was cancelled has no end of its own.
        _ if event.is_about_the_conversation() => {
            mailbox.as_system().count_subagents(session.id, -session.subagents)?;
            Ok(false)
        }
        _ => Ok(true),
    }
}

fn runs_subagent(host: &Host, input: &Input) -> bool {
    host.quirks.subagent_tool == Some(input.tool_name.as_str())
}
