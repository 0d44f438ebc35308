//! Everything about one member.

use ratatui::layout::Rect;

use super::canvas::{Canvas, inner_width};
use super::roster;
use crate::console::next_step;
use crate::console::state::State;
use crate::console::theme::Role;
use crate::console::widgets::Row;
use crate::team::id::MemberId;
use crate::team::members::member::{Member, Status};
use crate::team::members::session::HostName;
use crate::team::members::tool_call::ToolCall;
use crate::team::members::usage::Usage;
use crate::team::next_step::{Guidance, NextStep};
use crate::team::panes::pane::{BlockReason, PaneSummary};

const WIDTH: u16 = 84;

pub fn draw(canvas: &mut Canvas<'_>, area: Rect, member: MemberId, scroll: usize) {
    let snapshot = &canvas.state.snapshot;
    let Some(member) = snapshot.member(member) else { return };
    let width = inner_width(area.width.min(WIDTH));
    let presence = &member.presence;
    let mut facts = vec![
        ("state", roster::state(canvas, member).content.into_owned()),
        ("last active", format!("{} ago", canvas.age(presence.last_seen))),
        match &member.pane {
            Some(PaneSummary { id, kind, block_reason }) => {
                ("pane", format!("{id}, {kind} profile; {}", block_reason.map_or("at its prompt", BlockReason::reason)))
            }
            None => {
                ("host", presence.host.map_or("none known: it hears mail only when it asks", HostName::word).to_owned())
            }
        },
        ("action", presence.action.as_ref().map(ToolCall::label).unwrap_or_default()),
        ("usage", member.usage.as_ref().map(Usage::facts).unwrap_or_default().join(" · ")),
        ("no wake", presence.cannot_be_woken.map(no_wake).unwrap_or_default()),
        ("unread mail", member.unread.to_string()),
        ("branch", member.checkout.branch.clone().unwrap_or_default()),
        ("work tree", member.checkout.work_tree.clone()),
    ];
    let claims = snapshot.claims.iter().filter(|claim| claim.member.id == member.id);
    facts.push(("claims", claims.map(|claim| claim.path.as_str()).collect::<Vec<_>>().join(", ")));
    facts.extend(member.profile.facts());
    facts.push(("skills", member.preferred_skills.join(", ")));
    let mut rows = vec![roster::name_row(canvas, member)];
    if let Some(gap) = &presence.unenforced {
        let text = format!("not enforced: {}. {}", gap.cause, next_step::guidance(&gap.remedy()));
        rows.extend(canvas.fact("rules", Role::Blocker, &text, width));
    }
    rows.extend(work(canvas, member, width));
    rows.push(Vec::new());
    let filled = facts.iter().filter(|(_, text)| !text.is_empty());
    rows.extend(filled.flat_map(|(label, text)| canvas.fact(&label.to_lowercase(), Role::Text, text, width)));
    canvas.popup_page(area, "Member", WIDTH, &rows, scroll);
}

fn no_wake(reason: &str) -> String {
    next_step::guidance(&Guidance::new(format!("{reason}."), NextStep::Diagnose))
}

/// A member's status and plans.
pub fn work(canvas: &Canvas<'_>, member: &Member, width: usize) -> Vec<Row> {
    let facts = work_facts(canvas.state, member);
    facts.iter().flat_map(|(label, role, text)| canvas.fact(label, *role, text, width)).collect()
}

pub fn work_facts(state: &State, member: &Member) -> Vec<(&'static str, Role, String)> {
    let Status { current, assignment, stuck, next, done } = &member.status;
    let tasks = [("assignment", assignment), ("now", current), ("next", next)];
    let mut facts: Vec<_> =
        tasks.into_iter().filter_map(|(label, text)| Some((label, Role::Text, text.clone()?))).collect();
    facts.extend(stuck.iter().map(|text| ("stuck", Role::Warning, format!("{text} (wants help)"))));
    if *done {
        facts.push(("status", Role::Success, "done".to_owned()));
    }
    let plans = state.snapshot.plans.iter().filter(|plan| plan.author.id == member.id);
    facts.extend(plans.map(|plan| ("plan", Role::Text, format!("{} {}: {}", plan.id, plan.state, plan.title))));
    facts
}
