//! Carries a host's permission and plan dialogs to the console, and the answer back.
//!
//! Printing nothing leaves the host's own dialog to decide, so nothing is allowed by default.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Hook;
use super::input::Input;
use crate::agent::hosts::{DIALOG_SECONDS, for_event};
use crate::agent::sleeper::Sleeper;
use crate::agent::stdio::print_line;
use crate::system::process;
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::request::Answer;
use crate::team::request::Choice;
use crate::team::request::ChoiceKey;
use crate::team::request::Dialog;
use crate::team::request::{RequestKind, Verdict};
use crate::team::session::SessionState;
use crate::team::shutdown::TeamState;
use crate::text::{defuse, fenced, fingerprint, headline, prefixed};

const PLAN_TOOL: &str = "ExitPlanMode";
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
        let request = hook.agent.request(asked.request)?;
        let order = hook.agent.stop_order(hook.agent.id())?.filter(|order| order.state == TeamState::Emergency);
        let host_is_gone = hook.session.process.and_then(process::is_running) == Some(false);
        let decision = match &request.answer {
            _ if order.is_some() => Some(json!({"behavior": "deny", "message": "EMERGENCY STOP. Change nothing."})),
            // It was revised, or answered in the host's own dialog.
            _ if request.revision() != asked => None,
            Some(answer) if answer.by.id == MemberId::TELEPATHY => None,
            Some(answer) => Some(decision(hook.input, request.kind(), answer)),
            None if request.is_open() && hook.agent.is_console_open() && Instant::now() < deadline && !host_is_gone => {
                sleeper.sleep(Duration::MAX);
                continue;
            }
            None => None,
        };
        if let Some(decision) = decision {
            print_line(&for_event(hook.event_name, json!({"decision": decision})).to_string())?;
            hook.show(SessionState::Working);
            if request.verdict() != Some(Verdict::Approved) {
                hook.agent.mark_answer_read(request.id)?;
            }
        }
        drop(waiting);
        return hook.agent.upkeep().run_due_timers();
    }
}

/// A tool call has run, so any dialog about it was answered in the host.
pub fn completed(hook: &Hook<'_>) -> Result<()> {
    let plan = hook.input.raw["tool_response"]["plan"].as_str().filter(|_| hook.input.tool_name == PLAN_TOOL);
    match plan.filter(|_| !hook.input.is_subagent()) {
        Some(plan) => hook.agent.approved_in_host(hook.session.id, plan),
        None => hook.agent.upkeep().close_dialogs(hook.session.id, Some(&call(hook.input))),
    }
}

fn call(input: &Input) -> String {
    if input.tool_name == PLAN_TOOL {
        return PLAN_TOOL.to_owned();
    }
    // The command alone, since a host may describe it differently when it asks.
    let content = input.argument("command").map_or_else(|| input.tool_input.to_string(), str::to_owned);
    format!("{} {:016x}", input.tool_name, fingerprint(&content))
}

fn describe(hook: &Hook<'_>) -> Dialog {
    let (input, call) = (hook.input, call(hook.input));
    if let Some(plan) = input.argument("plan").filter(|_| input.tool_name == PLAN_TOOL) {
        let choices =
            vec![Choice::new(ChoiceKey::Once, KEEP_ASKING), Choice::new(ChoiceKey::AcceptEdits, ACCEPT_EDITS)];
        return Dialog { call, is_plan: true, title: headline(plan), text: plan.to_owned(), choices };
    }
    let marked = |mark: &str, name: &str| prefixed(mark, input.argument(name).unwrap_or_default());
    let (subject, language, body) = match (input.argument("command"), input.argument("file_path")) {
        (Some(command), _) => {
            (command, if input.tool_name == hook.host.shell_tool { "sh" } else { "diff" }, command.to_owned())
        }
        (_, Some(file)) if input.argument("content").or(input.argument("new_string")).is_some() => (
            file,
            "diff",
            format!("{file}\n{}{}{}", marked("-", "old_string"), marked("+", "new_string"), marked("+", "content")),
        ),
        _ => ("", "json", format!("{:#}", input.tool_input)),
    };
    let mut text = fenced(language, &body);
    // Whatever else the call carries changes what it does, such as `replace_all`.
    let mut rest = input.tool_input.as_object().filter(|_| !subject.is_empty()).cloned().unwrap_or_default();
    rest.retain(|name, value| {
        *value != false && !["command", "file_path", "content", "old_string", "new_string"].contains(&name.as_str())
    });
    if !rest.is_empty() {
        text += &fenced("json", &format!("{:#}", Value::Object(rest)));
    }
    let suggestions = input.raw["permission_suggestions"].as_array();
    let can_widen = suggestions.is_some_and(|all| all.iter().any(|suggestion| suggestion["mode"] == "acceptEdits"));
    let choices = if can_widen {
        vec![Choice::new(ChoiceKey::Once, ONCE), Choice::new(ChoiceKey::AcceptEdits, ACCEPT_EDITS)]
    } else {
        Vec::new()
    };
    Dialog { call, is_plan: false, title: headline(&format!("{} {subject}", input.tool_name)), text, choices }
}

fn decision(input: &Input, kind: RequestKind, answer: &Answer) -> Value {
    let words = defuse(answer.note.as_deref().unwrap_or_default());
    let by_person = answer.is_the_persons();
    let by = if by_person { "The person" } else { "The lead agent" };
    let set_mode = |mode: &str| json!([{"type": "setMode", "mode": mode, "destination": "session"}]);
    let widens = by_person && answer.key() == Some(ChoiceKey::AcceptEdits);
    match (answer.verdict, kind) {
        // A bare allow is ignored for a plan, and leaving plan mode takes a mode to go to.
        (Verdict::Approved, RequestKind::Plan) => {
            let mode = set_mode(if widens { "acceptEdits" } else { "default" });
            json!({"behavior": "allow", "updatedInput": input.tool_input, "updatedPermissions": mode})
        }
        (Verdict::Approved, _) if widens => json!({"behavior": "allow", "updatedPermissions": set_mode("acceptEdits")}),
        (Verdict::Approved, _) => json!({"behavior": "allow"}),
        (Verdict::Replied, _) => json!({"behavior": "deny", "message": format!("{by} asks for changes: {words}")}),
        (Verdict::Rejected, _) => {
            json!({"behavior": "deny", "message": format!("{by} rejected this. {words}").trim_end()})
        }
    }
}
