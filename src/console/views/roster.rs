//! The team: who is there, what each is doing, and what the person has not read from them.

use ratatui::text::Span;

use super::canvas::{Canvas, Item};
use crate::console::state::Target;
use crate::console::theme::Role;
use crate::console::widgets::{Row, spread};
use crate::mailbox::Unseen;
use crate::team::member::{LEAD_ROLE, MEMBER_ROLE, Member};
use crate::team::presence::MemberState;
use crate::team::request::Subject;

pub fn items(canvas: &Canvas<'_>, width: usize) -> Vec<Item> {
    let snapshot = &canvas.state.snapshot;
    let selected = canvas.state.roster_row();
    let item = |rows, target| Item { rows, target: Some(target), selected: target == selected };
    let everyone = spread(vec![canvas.span(Role::Strong, "Everyone")], badges(canvas, snapshot.unseen_total()), width);
    let mut items = vec![item(vec![everyone], Target::Member(None))];
    for member in &snapshot.members {
        let unseen = snapshot.unseen.get(&member.id).copied().unwrap_or_default();
        let mut rows = vec![
            spread(name_row(canvas, member), badges(canvas, unseen), width),
            vec![canvas.span(Role::Text, "  "), activity(canvas, member)],
        ];
        if let Some(call) = &member.presence.action {
            rows.push(vec![canvas.span(Role::Dim, format!("  ↳ {}", call.label()))]);
        }
        if member.presence.unenforced.is_some() {
            rows.push(vec![canvas.span(Role::Blocker, "  ▲ rules not enforced")]);
        }
        items.push(item(rows, Target::Member(Some(member.id))));
    }
    for guest in &snapshot.guests {
        let folder = guest.work_tree.rsplit('/').next().unwrap_or_default();
        let rows = match &guest.held_as {
            Some(was) => vec![
                vec![canvas.span(Role::Warning, format!("◌ {} was {was}", guest.label()))],
                vec![canvas.span(Role::Dim, "  still bound; see :free")],
            ],
            None => vec![vec![canvas.span(Role::Dim, format!("◌ {} guest in {folder}", guest.label()))]],
        };
        items.push(item(rows, Target::Guest(guest.id)));
    }
    if snapshot.retired > 0 {
        items.push(Item::plain(vec![vec![canvas.span(Role::Dim, format!("+{} offline for days", snapshot.retired))]]));
    }
    items
}

pub const fn mark(state: MemberState) -> (Role, &'static str) {
    match state {
        MemberState::Working | MemberState::Waiting => (Role::Online, "● "),
        MemberState::Idle => (Role::Online, "◉ "),
        MemberState::Prompting => (Role::Warning, "◆ "),
        MemberState::Failed => (Role::Blocker, "✗ "),
        MemberState::Starting => (Role::Dim, "◐ "),
        MemberState::NoSign | MemberState::Away => (Role::Warning, "◐ "),
        MemberState::Offline => (Role::Dim, "○ "),
    }
}

pub fn name_row(canvas: &Canvas<'_>, member: &Member) -> Row {
    let (role, mark) = mark(member.presence.state);
    let title = match member.role.as_str() {
        MEMBER_ROLE => String::new(),
        LEAD_ROLE => " lead".to_owned(),
        other => format!(" {other}"),
    };
    vec![canvas.span(role, mark), canvas.theme.name(&member.who()), canvas.span(Role::Dim, title)]
}

/// The one thing most worth knowing about a member just now.
pub fn activity(canvas: &Canvas<'_>, member: &Member) -> Span<'static> {
    let Member { presence, status, .. } = member;
    let waits_for_person = canvas
        .state
        .snapshot
        .waiting()
        .any(|request| request.author.id == member.id && request.subject != Subject::Terminal);
    let task = status.current.as_deref().or(status.assignment.as_deref());
    if let Some(halt) = &member.halt {
        let reason = halt.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        canvas.span(Role::Warning, format!("stopped by you{reason}"))
    } else if presence.state == MemberState::Starting {
        canvas.span(Role::Dim, format!("starting · {}", canvas.age(presence.last_seen)))
    } else if !presence.online {
        let stuck = if status.stuck.is_empty() { "" } else { " · stuck" };
        canvas.span(Role::Dim, format!("{} · seen {} ago{stuck}", presence.state, canvas.age(presence.last_seen)))
    } else if member.stopped {
        canvas.span(Role::Warning, "stopped")
    } else if presence.state == MemberState::Failed {
        canvas.span(Role::Blocker, presence.label(canvas.state.now))
    } else if presence.state == MemberState::NoSign || presence.interrupted {
        canvas.span(Role::Warning, presence.label(canvas.state.now))
    } else if presence.state == MemberState::Prompting && !waits_for_person {
        canvas.span(Role::Warning, "at a prompt in its terminal")
    } else if member.unread > 0
        && let Some(pane) = &member.pane
        && let Some(block_reason) = pane.block_reason
    {
        canvas.span(Role::Warning, format!("mail waits: {}", block_reason.word().replace('_', " ")))
    } else if presence.cannot_be_woken.is_some() && member.unread > 0 {
        canvas.span(Role::Warning, "idle, cannot be woken")
    } else if !status.stuck.is_empty() {
        canvas.span(Role::Warning, format!("stuck: {}", status.stuck.join("; ")))
    } else if waits_for_person {
        canvas.span(Role::Request, "waiting for you")
    } else if status.done {
        canvas.span(Role::Success, "done")
    } else {
        let mut parts = Vec::new();
        if task.is_none() || presence.state == MemberState::Idle {
            parts.push(presence.state.word());
        }
        parts.extend(task);

        let pane = member.pane.as_ref().map(|pane| format!("pane {}", pane.id));
        parts.extend(pane.as_deref());
        canvas.span(if task.is_some() { Role::Text } else { Role::Dim }, parts.join(" · "))
    }
}

/// Mail to the person, marked `@`, apart from the agents' talk.
fn badges(canvas: &Canvas<'_>, unseen: Unseen) -> Row {
    let mut row = Vec::new();
    if unseen.for_person > 0 {
        row.push(canvas.span(Role::ForYou, format!("@{}", unseen.for_person)));
    }
    if unseen.talk > 0 {
        row.push(canvas.span(Role::Unread, format!(" {}", unseen.talk)));
    }
    row
}
