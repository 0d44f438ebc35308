//! Carries a host's permission and plan dialogs to the console, and the answer back.
//!
//! Printing nothing leaves the host's own dialog to decide, so nothing is allowed by default.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Hook;

use crate::agent::hosts::{Approval, DIALOG_SECONDS, PlanDialog, for_event};
use crate::agent::sleeper::Sleeper;
use crate::agent::stdio::print_line;
use crate::system::process;
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::message::Kind;
use crate::team::request::{Answer, Choice, ChoiceKey, Dialog, Permission, RequestKind, Verdict};
use crate::team::session::SessionState;
use crate::team::shutdown::TeamState;
use crate::text::{defuse, fingerprint, headline};

const ONCE: &str = "Allow once";
const KEEP_ASKING: &str = "Approve, and keep asking before edits";
const ACCEPT_EDITS: &str = "Approve, and accept edits for this session";

pub fn forward(hook: &Hook<'_>) -> Result<()> {
    if !hook.agent.is_console_open() {
        return Ok(());
    }
    let sleeper = Sleeper::new(&hook.agent, None);
    let (asked, waiting) = hook.agent.open_dialog(hook.session.id, &describe(hook))?;
    // Ends a little before the host would kill it.
    let deadline = Instant::now() + Duration::from_secs(DIALOG_SECONDS - 30);
    loop {
        let (request, answers) = hook.agent.read_transaction(|| {
            Ok((hook.agent.request(asked.request)?, hook.agent.unread_about(asked.request, Kind::Answer)?))
        })?;
        let in_emergency =
            hook.agent.stop_order(hook.agent.id())?.is_some_and(|order| order.state == TeamState::Emergency);
        let host_is_gone = hook.session.process.and_then(process::is_running) == Some(false);
        let decision = match &request.answer {
            _ if in_emergency => Some(deny("EMERGENCY STOP. Change nothing.")),
            // It was revised, or answered in the host's own dialog.
            _ if request.revision() != asked => None,
            Some(answer) if answer.by.id == MemberId::TELEPATHY => None,
            Some(answer) => Some(decision(hook, request.kind(), answer)),
            None if request.is_open() && hook.agent.is_console_open() && Instant::now() < deadline && !host_is_gone => {
                sleeper.sleep(Duration::MAX);
                continue;
            }
            None => None,
        };
        if let Some(decision) = decision {
            print_line(&for_event(hook.event_name, json!({"decision": decision})).to_string())?;
            hook.show(SessionState::Working);
            // A refusal carries the words of the newest answer, unless an emergency took their place.
            if !in_emergency
                && request.verdict() != Some(Verdict::Approved)
                && let Some(printed) = answers.last()
            {
                hook.agent.mark_messages_read(&[printed.id])?;
            }
        }
        drop(waiting);
        return hook.agent.upkeep().run_due_timers();
    }
}

/// A tool call has run, so any dialog about it was answered in the host.
pub fn completed(hook: &Hook<'_>) -> Result<()> {
    if let Some(dialog) = plan_dialog(hook)
        && let Some(plan) = hook.input.raw.pointer(dialog.approved_at).and_then(Value::as_str)
        && !hook.input.is_subagent()
    {
        return hook.agent.approved_in_host(hook.session.id, plan);
    }
    hook.agent.upkeep().close_dialogs(hook.session.id, Some(&call_key(hook)))
}

/// The host's plan dialog, if this tool call is it.
fn plan_dialog(hook: &Hook<'_>) -> Option<&'static PlanDialog> {
    hook.host.quirks.plan_dialog.as_ref().filter(|dialog| dialog.tool == hook.input.tool_name)
}

/// Tells the tool call from the session's others.
fn call_key(hook: &Hook<'_>) -> String {
    if let Some(dialog) = plan_dialog(hook) {
        return dialog.tool.to_owned();
    }
    // The command alone, since a host may describe it differently when it asks.
    let content = hook.input.argument("command").map_or_else(|| hook.input.tool_input.to_string(), str::to_owned);
    format!("{} {:016x}", hook.input.tool_name, fingerprint(&content))
}

fn describe(hook: &Hook<'_>) -> Dialog {
    let input = hook.input;
    let call = call_key(hook);
    let choices = |once| vec![Choice::new(ChoiceKey::Once, once), Choice::new(ChoiceKey::AcceptEdits, ACCEPT_EDITS)];
    if let Some(dialog) = plan_dialog(hook)
        && let Some(plan) = input.argument(dialog.argument)
    {
        let choices = choices(KEEP_ASKING);
        return Dialog { call, is_plan: true, title: headline(plan), text: plan.to_owned(), choices };
    }
    let reason = (hook.host.quirks.reason_for_asking)(&input.raw, &input.tool_input);
    let permission = Permission {
        tool: &input.tool_name,
        arguments: &input.tool_input,
        folder: &input.cwd,
        reason: reason.as_deref(),
    };
    let choices = if (hook.host.quirks.offers_accept_edits)(&input.raw) { choices(ONCE) } else { Vec::new() };
    Dialog { call, is_plan: false, title: permission.title(), text: permission.text(), choices }
}

fn decision(hook: &Hook<'_>, kind: RequestKind, answer: &Answer) -> Value {
    let note = defuse(answer.note.as_deref().unwrap_or_default());
    let by = if answer.is_the_persons() { "The person" } else { "The lead agent" };
    match answer.verdict {
        Verdict::Approved => (hook.host.quirks.approve)(Approval {
            is_plan: kind == RequestKind::Plan,
            accepts_edits: answer.is_the_persons() && answer.key() == Some(ChoiceKey::AcceptEdits),
            tool_input: &hook.input.tool_input,
        }),
        Verdict::Replied => deny(&format!("{by} asks for changes: {note}")),
        Verdict::Rejected => deny(format!("{by} rejected this. {note}").trim_end()),
    }
}

fn deny(message: &str) -> Value {
    json!({"behavior": "deny", "message": message})
}
