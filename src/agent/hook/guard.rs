//! Puts a host's tool call to the team's guard, and words the ruling.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Hook, shell};
use crate::agent::commands;
use crate::agent::hosts::{self, Response};
use crate::mailbox::Agent;
use crate::services::workplace;
use crate::team::claim::Claim;
use crate::team::error::Result;
use crate::team::guard::{Denial, EditedFile, Rules, Ruling, ToolCall};
use crate::text::{headline, one_line};

pub fn before_tool(hook: &Hook<'_>) -> Result<()> {
    let call = tool_call(hook);
    let mut rules = if matches!(call, ToolCall::Edit(_)) { rules_for_edits(hook.agent)? } else { Rules::default() };
    rules.stop_order = hook.agent.stop_order(hook.agent.id())?;
    match rules.judge(&call, hook.agent.now()) {
        Ruling::Allow => Ok(()),
        Ruling::Warn(claim) => hook.respond(Response::Warn(&warning(claim))).map(drop),
        Ruling::Deny(denial) => hook.respond(Response::Deny(&refusal(denial))).map(drop),
    }
}

/// Notes an edit as work, and returns a warning if another work tree has claimed the file.
pub fn after_tool(hook: &Hook<'_>) -> Result<Option<String>> {
    let Some(paths) = hook.input.edited_files(hook.host) else { return Ok(None) };
    if let Some(name) = paths.iter().find(|path| !is_plan_file(path)).and_then(|path| path.file_name()) {
        hook.agent.note_edit(&name.to_string_lossy())?;
    }
    let files: Vec<EditedFile> = paths.iter().map(|path| edited_file(path, &hook.input.cwd)).collect();
    Ok(rules_for_edits(hook.agent)?.claim_in_another_tree(&files, hook.agent.now()).map(warning))
}

fn tool_call(hook: &Hook<'_>) -> ToolCall {
    match hook.input.edited_files(hook.host) {
        Some(paths) => ToolCall::Edit(paths.iter().map(|path| edited_file(path, &hook.input.cwd)).collect()),
        None if is_essential(hook) => ToolCall::Essential,
        None => ToolCall::Other,
    }
}

fn is_essential(hook: &Hook<'_>) -> bool {
    let tool = hook.input.tool_name.as_str();
    if let Some(command) = hook.input.shell_command(hook.host) {
        return shell::lone_telepathy_command(command).is_some_and(|name| commands::allowed_in_emergency(&name));
    }
    match tool.rsplit_once("telepathy_") {
        Some((_, name)) => commands::tool_allowed_in_emergency(name),
        // Hosts borrow each other's name for it.
        None => hosts::ALL.iter().any(|host| host.quirks.tool_search == Some(tool)),
    }
}

fn edited_file(path: &Path, cwd: &Path) -> EditedFile {
    let file = workplace::resolved(path);
    let mut place = workplace::around(&file);
    if place.repository.is_empty() {
        place = workplace::around(cwd);
    }
    let path = workplace::inside(&place, cwd, &file.to_string_lossy()).ok();
    EditedFile { place, path, is_plan: is_plan_file(&file) }
}

fn is_plan_file(path: &Path) -> bool {
    let file = workplace::resolved(path);
    let name = file.to_string_lossy();
    let is_a_hosts = || hosts::ALL.iter().any(|host| (host.quirks.keeps_plans_at)(&file));
    name.ends_with(".plan.md") || (name.ends_with(".md") && is_a_hosts())
}

/// The gate and the claims, which no other call has to read.
fn rules_for_edits(agent: Agent<'_>) -> Result<Rules> {
    let mut rules = Rules { gate: agent.rules()?.gate, others_claims: agent.claims()?, ..Rules::default() };
    rules.has_plan_in_force = agent.plan_in_force(agent.id())?.is_some();
    rules.others_claims.retain(|claim| claim.member.id != agent.id());
    let holders: BTreeSet<_> = rules.others_claims.iter().map(|claim| claim.member.id).collect();
    for holder in holders {
        if let Some(since) = agent.member(holder)?.presence.offline_since {
            rules.offline_since.insert(holder, since);
        }
    }
    Ok(rules)
}

fn refusal(denial: Denial<'_>) -> String {
    let text = match denial {
        Denial::Emergency(order) => format!(
            "EMERGENCY STOP: {}. Only mail and shutdown calls work. Run `telepathy shutdown confirm` and end your turn.",
            headline(order.reason.as_deref().unwrap_or_default())
        ),
        Denial::Claimed(Claim { member, path, .. }) => format!(
            "{member} has claimed {path} in this work tree. \
             Work elsewhere, or ask {member} or the leader with `telepathy send`."
        ),
        Denial::NoPlan => "the person requires an approved plan before any edit, and you have none in force. \
             Submit one with `telepathy plan submit --wait -` or the telepathy_plan tool. A draft may go in NAME.plan.md."
            .to_owned(),
    };
    one_line(&format!("Denied by telepathy: {text}"))
}

fn warning(Claim { member, path, .. }: &Claim) -> String {
    one_line(&format!(
        "telepathy warning: {member} has claimed {path} in another work tree. Agree with them, or the merge will conflict."
    ))
}
