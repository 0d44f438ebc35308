//! Carries a host's permission, plan and question dialogs to the console, and the answer back.
//!
//! Printing nothing leaves the host's own dialog to decide, so nothing is allowed by default.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Hook, guard, questions};
use crate::agent::sleeper::Sleeper;
use crate::agent::stdio::print_line;
use crate::hosts::{Approval, DIALOG_SECONDS, PlanDialog, for_event};
use crate::services::work;
use crate::system::process;
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::mail::message::Kind;
use crate::team::members::command::letters;
use crate::team::members::session::SessionState;
use crate::team::requests::{Answer, Choice, ChoiceKey, Dialog, DialogKind, Permission, Request, RequestKind, Verdict};
use crate::text::{defuse, fenced, fingerprint, headline};

/// A request outlasts its command's start by this, so that a refusal already on its way still reaches the agent.
const LATE_ANSWER_GRACE: Duration = Duration::from_secs(5);
const ONCE: &str = "Allow once";
const ALWAYS: &str = "Don't ask again this session";
const STOP: &str = "STOP. Change nothing, and end your turn.";
const KEEP_MODE: &str = "Approve, and return to its earlier mode";
const ACCEPT_EDITS: &str = "Approve, and accept edits for this session";

pub fn forward(hook: &Hook<'_>) -> Result<()> {
    if (hook.host.quirks.has_own_reviewer)(&hook.input.raw) {
        return Ok(());
    }
    hook.show(SessionState::Prompting);
    // An answer has to cover every argument.
    if !hook.agent.is_console_open() || hook.input.is_partial {
        return Ok(());
    }
    let Some(dialog) = describe(hook) else { return Ok(()) };
    let sleeper = Sleeper::new(&hook.agent, None);
    let (asked, waiting) = hook.agent.open_dialog(hook.session.id, &dialog, hook.input.subagent_id().is_some())?;
    // Ends a little before the host would kill it.
    let deadline = Instant::now() + Duration::from_secs(DIALOG_SECONDS - 30);
    let mut running_since = None;
    loop {
        let (request, answers) = hook.agent.read_transaction(|| {
            Ok((hook.agent.request(asked.request)?, hook.agent.unread_about(asked.request, Kind::Answer)?))
        })?;
        if !request.is_open() {
            hook.agent.as_system().remove_dialog_lock(request.id);
        }
        if hook.agent.restriction(hook.agent.id())?.is_some_and(|restriction| restriction.denies_tools()) {
            drop(waiting);
            return stop(hook);
        }
        let host_is_gone = hook.session.process.and_then(process::is_running) == Some(false);
        let has_long_run = running_since.is_some_and(|since: Instant| since.elapsed() >= LATE_ANSWER_GRACE);
        let is_pointless = host_is_gone || has_long_run || Instant::now() >= deadline;
        let decision = match &request.answer {
            // It was revised, or answered in the host's own dialog.
            _ if request.revision() != asked => None,
            Some(answer) if answer.by.id == MemberId::TELEPATHY => None,
            Some(answer) => Some(decision(hook, &request, answer)?),
            None if request.is_open() && hook.agent.is_console_open() && !is_pointless => {
                sleeper.sleep(Duration::MAX);
                if running_since.is_none() && is_already_running(hook) {
                    running_since = Some(Instant::now());
                    hook.show(SessionState::Working);
                }
                continue;
            }
            None => None,
        };
        if let Some(decision) = decision {
            if decision["behavior"] == "deny" && is_already_running(hook) {
                hook.agent.as_system().note_call_ran(hook.session.id, &call_key(hook))?;
            }
            print_line(&for_event(hook.event_name, json!({"decision": decision})).to_string())?;
            hook.show(SessionState::Working);
            // A refusal carries the words of the newest answer.
            if request.verdict() != Some(Verdict::Approved)
                && let Some(printed) = answers.last()
            {
                hook.agent.mark_messages_read(&[printed.id])?;
            }
        }
        drop(waiting);
        return hook.agent.as_system().run_due_timers();
    }
}

/// Denies the call, and ends the turn on a host that has a way.
fn stop(hook: &Hook<'_>) -> Result<()> {
    let mut reply = for_event(hook.event_name, json!({"decision": deny(STOP)}));
    let ends_turn = guard::add_turn_end(hook.host, &mut reply, STOP);
    print_line(&reply.to_string())?;
    hook.show(if ends_turn { SessionState::Interrupted } else { SessionState::Working });
    hook.agent.as_system().run_due_timers()?;
    guard::end_turn(hook.host, hook.input);
    Ok(())
}

/// Whether the command was allowed in the host while this hook waited, and has not finished.
fn is_already_running(hook: &Hook<'_>) -> bool {
    let Some(lead_in) = hook.host.quirks.runs_commands_after else { return false };
    let (Some(command), Some(host)) = (hook.input.shell_command(hook.host), hook.session.process) else { return false };
    let wanted = String::from_iter(letters(lead_in).chain(letters(command)));
    process::younger_children(host).iter().any(|words| String::from_iter(letters(&words.concat())).contains(&wanted))
}

/// A tool call is about to be made.
pub fn begins(hook: &Hook<'_>) -> Result<()> {
    hook.agent.as_system().forget_refusal(hook.session.id, &call_key(hook))
}

/// A tool call has run, so any dialog about it was answered in the host.
pub fn completed(hook: &Hook<'_>) -> Result<()> {
    if let Some(dialog) = plan_dialog(hook)
        && let Some(plan) = hook.input.raw.pointer(dialog.approved_at).and_then(Value::as_str)
        && !hook.input.is_subagent
    {
        hook.agent.approved_in_host(hook.session.id, plan)?;
        // The agent waits for this hook, so it has changed nothing yet.
        return work::record_starts(&hook.agent);
    }
    let call = call_key(hook);
    hook.agent.as_system().note_call_ran(hook.session.id, &call)?;
    hook.agent.as_system().close_dialogs(hook.session.id, Some(&call))
}

/// The host's plan dialog, if this tool call is it.
fn plan_dialog(hook: &Hook<'_>) -> Option<&'static PlanDialog> {
    hook.host.quirks.plan_dialog.as_ref().filter(|dialog| dialog.tool == hook.input.tool_name)
}

/// Tells the tool call from the session's others.
fn call_key(hook: &Hook<'_>) -> String {
    match hook.input.subagent_id() {
        Some(subagent) => format!("{} by {subagent}", what_is_called(hook)),
        None => what_is_called(hook),
    }
}

fn what_is_called(hook: &Hook<'_>) -> String {
    if let Some(dialog) = plan_dialog(hook) {
        return dialog.tool.to_owned();
    }
    // Once they are answered, the tool's input has the answers too.
    if let Some(form) = questions::form(hook) {
        return format!("{} {:016x}", hook.input.tool_name, fingerprint(&form.text()));
    }
    // The command alone, since a host may describe it differently when it asks.
    let content = hook.input.argument("command").map_or_else(|| hook.input.tool_input.to_string(), str::to_owned);
    format!("{} {:016x}", hook.input.tool_name, fingerprint(&content))
}

/// `None` for questions that we cannot read: allowing the call would not answer them.
fn describe(hook: &Hook<'_>) -> Option<Dialog> {
    let input = hook.input;
    let call = call_key(hook);
    if questions::dialog(hook).is_some() {
        let form = questions::form(hook)?;
        let text = form.text();
        return Some(Dialog { call, kind: DialogKind::Form(form), title: headline(&text), text, choices: Vec::new() });
    }
    if let Some(dialog) = plan_dialog(hook)
        && let Some(plan) = input.argument(dialog.argument)
    {
        let choices = vec![Choice::new(ChoiceKey::Once, KEEP_MODE), Choice::new(ChoiceKey::AcceptEdits, ACCEPT_EDITS)];
        return Some(Dialog { call, kind: DialogKind::Plan, title: headline(plan), text: plan.to_owned(), choices });
    }
    let reason = (hook.host.quirks.reason_for_asking)(&input.raw, &input.tool_input);
    let permission = Permission {
        tool: &input.tool_name,
        arguments: &input.tool_input,
        folder: &input.cwd,
        reason: reason.as_deref(),
    };
    let mut text = permission.text();
    let mut wider = Vec::new();
    if let Some(rule) = (hook.host.quirks.standing_rule)(&input.raw) {
        wider.push(Choice::new(ChoiceKey::Always, ALWAYS));
        // In the text, since a label is stored as it is and may be cut.
        text += &fenced("", &format!("Not asking again would allow {}", permission.without_subject(&rule)));
    }
    if (hook.host.quirks.can_accept_edits)(&input.raw) {
        wider.push(Choice::new(ChoiceKey::AcceptEdits, ACCEPT_EDITS));
    }
    if !wider.is_empty() {
        wider.insert(0, Choice::new(ChoiceKey::Once, ONCE));
    }
    Some(Dialog { call, kind: DialogKind::Permission, title: permission.title(), text, choices: wider })
}

fn decision(hook: &Hook<'_>, request: &Request, answer: &Answer) -> Result<Value> {
    let note = defuse(answer.note.as_deref().unwrap_or_default());
    let by = if answer.is_the_persons() { "The person" } else { "The lead agent" };
    if let Some(dialog) = questions::dialog(hook)
        && let Some((form, replies)) = hook.agent.form(request.id)?
    {
        if answer.verdict == Verdict::Rejected {
            return Ok(deny(format!("{by} declined to answer. {note}").trim_end()));
        }
        return Ok((dialog.answer)(&hook.input.tool_input, &form.answers(&replies)?));
    }
    Ok(match answer.verdict {
        Verdict::Approved => (hook.host.quirks.approve)(Approval {
            is_plan: request.kind() == RequestKind::Plan,
            choice: if answer.is_the_persons() { answer.key() } else { None },
            input: &hook.input.raw,
            tool_input: &hook.input.tool_input,
        }),
        Verdict::Replied => deny(&format!("{by} asks for changes: {note}")),
        Verdict::Rejected => deny(format!("{by} rejected this. {note}").trim_end()),
    })
}

fn deny(message: &str) -> Value {
    json!({"behavior": "deny", "message": message})
}
