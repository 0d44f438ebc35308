//! Puts a host's tool call to the team's guard, and words its decision.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::input::Input;
use super::{Hook, shell};
use crate::agent::commands;
use crate::agent::commands::operation::Tool;
use crate::agent::stdio::print_line;
use crate::hosts::{self, Host, Response, TurnEnd};
use crate::mailbox::Mailbox;
use crate::services::checkout;
use crate::system::disk;
use crate::team::error::Result;
use crate::team::guard::{CallKind, Denial, EditedFile, GuardDecision, MemberFacts};
use crate::team::id::MemberId;
use crate::team::limits;
use crate::team::members::restriction::RestrictionKind;
use crate::team::members::session::Session;
use crate::team::work::claim::Claim;
use crate::text::{headline, one_line, truncate};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Allowed,
    Denied,
    /// Denied by a stop, on a host whose turn can be ended.
    Stopped,
}

/// Judges a call by `session`, which may be a member or only still bound as one.
pub fn before_tool(
    mailbox: &Mailbox,
    host: &Host,
    event_name: &str,
    input: &Input,
    session: &Session,
) -> Result<Outcome> {
    let Some(member) = session.bound_to() else { return Ok(Outcome::Allowed) };
    let is_member = session.member.is_some();
    let call = call_kind(host, input);
    let mut facts = match &call {
        CallKind::Edit(files) => {
            // A failed write is no reason to let the edit through unjudged.
            let _ = files.iter().try_for_each(|file| mailbox.as_system().follow_move(&file.checkout));
            facts_for_edits(mailbox, member)?
        }
        CallKind::HugeEdit | CallKind::Essential | CallKind::Other => MemberFacts::default(),
    };
    // The plan belongs to whoever has the name now.
    if !is_member {
        facts.plan_in_force = None;
    }
    facts.restriction = mailbox.restriction(member)?;
    let (outcome, reply) = match facts.judge(&call, mailbox.now()) {
        GuardDecision::Allow => (Outcome::Allowed, None),
        GuardDecision::Warn(claim) => (Outcome::Allowed, (host.reply)(event_name, Response::Warn(&warning(claim)))),
        GuardDecision::Deny(denial) => deny(host, event_name, denial, is_member),
    };
    if let Some(reply) = reply {
        print_line(&reply.to_string())?;
    }
    mailbox.forget_hook_failures(session);
    Ok(outcome)
}

fn deny(host: &Host, event_name: &str, denial: Denial<'_>, is_member: bool) -> (Outcome, Option<Value>) {
    let reason = refusal(denial, is_member);
    let mut reply = (host.reply)(event_name, Response::Deny(&reason));
    let ends_turn =
        matches!(denial, Denial::Stopped(_)) && reply.as_mut().is_some_and(|reply| add_turn_end(host, reply, &reason));
    (if ends_turn { Outcome::Stopped } else { Outcome::Denied }, reply)
}

/// Says whether the turn will end, through this reply or through [`end_turn`].
pub fn add_turn_end(host: &Host, reply: &mut Value, reason: &str) -> bool {
    if let TurnEnd::ByReply(end_turn) = host.quirks.turn_end {
        end_turn(reply, reason);
    }
    !matches!(host.quirks.turn_end, TurnEnd::Never)
}

/// For a host that has to be asked. It may end this hook too, so this comes last.
pub fn end_turn(host: &Host, input: &Input) {
    if let TurnEnd::ByRequest(request) = host.quirks.turn_end {
        // The call is denied either way, and so is the next.
        let _ = request(&input.raw);
    }
}

/// Notes an edit as work, and returns a warning if another work tree has claimed the file.
pub fn after_tool(hook: &Hook<'_>) -> Result<Option<String>> {
    let Some(paths) = hook.input.edited_files(hook.host) else { return Ok(None) };
    paths.iter().for_each(|path| hook.agent.log_edit(&disk::resolved(path)));
    if let Some(name) = paths.iter().find(|path| !is_plan_file(path, &hook.input.cwd)).and_then(|path| path.file_name())
    {
        hook.agent.note_edit(&name.to_string_lossy())?;
    }
    let files: Vec<EditedFile> = paths.iter().flat_map(|path| edited_files(path, &hook.input.cwd)).collect();
    Ok(facts_for_edits(&hook.agent, hook.agent.id())?.claim_in_another_tree(&files, hook.agent.now()).map(warning))
}

fn call_kind(host: &Host, input: &Input) -> CallKind {
    match input.edited_files(host) {
        Some(paths) if paths.len() > limits::EDITED_FILES => CallKind::HugeEdit,
        Some(paths) => CallKind::Edit(paths.iter().flat_map(|path| edited_files(path, &input.cwd)).collect()),
        None if is_essential(host, input) => CallKind::Essential,
        None => CallKind::Other,
    }
}

fn is_essential(host: &Host, input: &Input) -> bool {
    let tool = input.tool_name.as_str();
    let access = if let Some(command) = input.shell_command(host) {
        shell::lone_telepathy_command(command).and_then(|name| commands::access_of_command(&name))
    } else if let Some((_, name)) = tool.rsplit_once(Tool::PREFIX) {
        commands::access_of_tool(name)
    } else {
        // Hosts borrow each other's name for the tool that finds tools.
        return hosts::ALL.iter().any(|host| host.quirks.tool_search == Some(tool));
    };
    access.is_some_and(|access| access.in_emergency)
}

/// The file as each repository around it knows it, since a claim on a folder covers a submodule in it.
fn edited_files(path: &Path, cwd: &Path) -> Vec<EditedFile> {
    let file = disk::resolved(path);
    let is_plan = is_plan_file(&file, cwd);
    let mut checkouts = checkout::enclosing(&file);
    if checkouts.is_empty() {
        checkouts.push(checkout::discover(cwd));
    }
    let in_checkout = |checkout| {
        let path = checkout::inside(&checkout, cwd, &file.to_string_lossy()).ok();
        EditedFile { absolute: file.clone(), checkout, path, is_plan }
    };
    checkouts.into_iter().map(in_checkout).collect()
}

fn is_plan_file(path: &Path, cwd: &Path) -> bool {
    let file = disk::resolved(path);
    let name = file.to_string_lossy();
    let is_a_hosts = || hosts::ALL.iter().any(|host| (host.quirks.keeps_plans_at)(&file, cwd));
    name.ends_with(".plan.md") || (name.ends_with(".md") && is_a_hosts())
}

/// The gate and the claims, which no other call has to read.
fn facts_for_edits(mailbox: &Mailbox, member: MemberId) -> Result<MemberFacts> {
    let mut facts =
        MemberFacts { gate: mailbox.rules()?.gate, others_claims: mailbox.claims()?, ..MemberFacts::default() };
    if let Some(plan) = mailbox.plan_in_force(member)? {
        facts.plan_in_force = Some((plan, mailbox.plan(plan)?.scope));
    }
    facts.others_claims.retain(|claim| claim.member.id != member);
    let owners: BTreeSet<_> = facts.others_claims.iter().map(|claim| claim.member.id).collect();
    for owner in owners {
        let owner = mailbox.member(owner)?;
        if let Some(since) = owner.presence.offline_since
            && !owner.is_suspended()
        {
            facts.offline_since.insert(owner.id, since);
        }
    }
    Ok(facts)
}

fn refusal(denial: Denial<'_>, is_member: bool) -> String {
    let text = match denial {
        Denial::Stopped(restriction) => {
            let reason = headline(restriction.reason.as_deref().unwrap_or("the person has stopped you"));
            let what_to_do = if !is_member {
                "It binds this session, though it is no longer a member. End your turn."
            } else if restriction.kind == RestrictionKind::Suspended {
                "Only mail works until the person resumes you. End your turn."
            } else {
                "Only mail and shutdown calls work. Run `telepathy shutdown confirm` and end your turn."
            };
            format!("{}: {reason}. {what_to_do}", restriction.headline())
        }
        Denial::TooManyFiles => format!("one call may edit at most {} files. Split the patch.", limits::EDITED_FILES),
        Denial::NoPlan if !is_member => "this session is no longer a member, and the gate binds it until the \
             person frees it. To edit, join again and have a plan approved."
            .to_owned(),
        Denial::OutsidePlan(plan, scope) => format!(
            "this edit is outside the paths of {plan}: {}. To make it, have a revision approved that lists all its paths: \
             `telepathy plan submit --revises {plan} --path … --wait -`, or the telepathy_plan tool.",
            truncate(&scope.paths.join(", "), 400)
        ),
        Denial::Claimed(Claim { member, path, .. }) => format!(
            "{member} has claimed {path} in this work tree. Work elsewhere, or agree with {member} \
             (`telepathy send`) that they release it."
        ),
        Denial::NoPlan => "the person requires an approved plan before any edit, and you have none in force. \
             Submit one with `telepathy plan submit --wait -` or the telepathy_plan tool. A draft may go in NAME.plan.md."
            .to_owned(),
    };
    one_line(&format!("Denied by telepathy: {text}"))
}

fn warning(Claim { member, path, .. }: &Claim) -> String {
    one_line(&format!(
        "telepathy warning: {member} has claimed {path} in another work tree, which only means a merge later."
    ))
}
