//! What makes the person's word bind: emergency stops, claims and the gate.

use std::path::{Path, PathBuf};

use super::{Hook, shell};
use crate::agent::hosts::Response;
use crate::services::locate::env;
use crate::services::workplace;
use crate::team::claim::Claim;
use crate::team::error::Result;
use crate::team::protocol::CLAIM_GRACE;
use crate::team::shutdown::TeamState;
use crate::text::{headline, one_line};

/// The calls that still work in an emergency, as commands and as MCP tools.
const MAIL_AND_SHUTDOWN: &[&str] =
    &["send", "send_to", "wait", "read", "unread", "ack", "show", "history", "list", "shutdown"];

pub fn before_tool(hook: &Hook<'_>) -> Result<()> {
    let order = hook.agent.stop_order(hook.agent.id())?;
    if let Some(order) = order.filter(|order| order.state == TeamState::Emergency && !is_mail_or_shutdown(hook)) {
        let why = format!("EMERGENCY STOP: {}", headline(order.reason.as_deref().unwrap_or_default()));
        return deny(
            hook,
            &why,
            "Only mail and shutdown calls work. Run `telepathy shutdown confirm` and end your turn.",
        );
    }
    let Some(files) = hook.input.edited_files(hook.host) else { return Ok(()) };
    let claimed = others_claims(hook, &files)?;
    if let Some((claim, _)) = claimed.iter().find(|(_, same_tree)| *same_tree) {
        let why = format!("{} has claimed {} in this work tree", claim.member, claim.path);
        return deny(
            hook,
            &why,
            &format!("Work elsewhere, or ask {} or the leader with `telepathy send`.", claim.member),
        );
    }
    let only_planning = !files.is_empty() && files.iter().all(|file| is_plan_file(file));
    if hook.agent.rules()?.gate && !only_planning && hook.agent.plan_in_force(hook.agent.id())?.is_none() {
        let step = "Submit one with `telepathy plan submit --wait -` or the telepathy_plan tool. A draft may go in NAME.plan.md.";
        return deny(hook, "the person requires an approved plan before any edit, and you have none in force", step);
    }
    warning(&claimed).map_or(Ok(()), |warning| hook.respond(Response::Warn(&warning)).map(drop))
}

/// Notes an edit as work, and returns a warning if another work tree has claimed the file.
pub fn after_tool(hook: &Hook<'_>) -> Result<Option<String>> {
    let Some(files) = hook.input.edited_files(hook.host) else { return Ok(None) };
    if let Some(name) = files.iter().find(|file| !is_plan_file(file)).and_then(|file| file.file_name()) {
        hook.agent.note_edit(&name.to_string_lossy())?;
    }
    Ok(warning(&others_claims(hook, &files)?))
}

fn deny(hook: &Hook<'_>, why: &str, step: &str) -> Result<()> {
    hook.respond(Response::Deny(&one_line(&format!("Denied by telepathy: {why}. {step}")))).map(drop)
}

fn is_mail_or_shutdown(hook: &Hook<'_>) -> bool {
    let tool = hook.input.tool_name.as_str();
    let called = match hook.input.shell_command(hook.host) {
        Some(command) => shell::lone_telepathy_command(command),
        None => tool.rsplit_once("telepathy_").map(|(_, name)| name.to_owned()),
    };
    // Some hosts hide MCP tools until they are searched for.
    called.is_some_and(|name| MAIL_AND_SHUTDOWN.contains(&name.as_str()))
        || matches!(tool, "ToolSearch" | "tool_search")
}

/// Others' claims on `files`, each with whether it is in the same work tree.
fn others_claims(hook: &Hook<'_>, files: &[PathBuf]) -> Result<Vec<(Claim, bool)>> {
    let mut claims = hook.agent.claims()?;
    claims.retain(|claim| claim.member.id != hook.agent.id());
    let mut found = Vec::new();
    for file in files.iter().filter(|_| !claims.is_empty()).map(|file| workplace::resolved(file)) {
        let in_git = Some(workplace::around(&file)).filter(|place| !place.repository.is_empty());
        let place = in_git.unwrap_or_else(|| workplace::around(&hook.input.cwd));
        let Ok(path) = workplace::inside(&place, &hook.input.cwd, &file.to_string_lossy()) else { continue };
        for claim in claims.iter().filter(|claim| claim.overlaps(&place.repository, &path)) {
            if !hook.agent.member(claim.member.id)?.presence.offline_for(CLAIM_GRACE, hook.agent.now()) {
                found.push((claim.clone(), claim.place.work_tree == place.work_tree));
            }
        }
    }
    Ok(found)
}

fn warning(claimed: &[(Claim, bool)]) -> Option<String> {
    let (Claim { member, path, .. }, _) = claimed.iter().find(|(_, same_tree)| !same_tree)?;
    Some(one_line(&format!(
        "telepathy warning: {member} has claimed {path} in another work tree. Agree with them, or the merge will conflict."
    )))
}

fn is_plan_file(file: &Path) -> bool {
    let file = workplace::resolved(file);
    let in_claudes = file.parent().is_some_and(|folder| folder.ends_with(".claude/plans"));
    let named = [env("GEMINI_PLANS_DIR"), env("CLAUDE_CONFIG_DIR").map(|folder| format!("{folder}/plans"))];
    let in_named = named.into_iter().flatten().any(|folder| file.starts_with(workplace::resolved(folder.as_ref())));
    let name = file.to_string_lossy();
    name.ends_with(".plan.md") || (name.ends_with(".md") && (in_claudes || in_named))
}
