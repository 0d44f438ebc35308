//! The team: who is there, what each is doing, and what the person has not read from them.

use ratatui::text::Span;

use super::canvas::{Canvas, Item};
use crate::console::state::Target;
use crate::console::theme::Role;
use crate::console::widgets::{Row, spread};
use crate::mailbox::Unseen;
use crate::team::*;

pub fn items(canvas: &Canvas<'_>, width: usize) -> Vec<Item> {
    let (snapshot, selected) = (&canvas.state.snapshot, canvas.state.timeline.member);
    let everyone = spread(vec![canvas.ink(Role::Strong, "Everyone")], badges(canvas, snapshot.unseen_total()), width);
    let mut items =
        vec![Item { rows: vec![everyone], target: Some(Target::Member(None)), selected: selected.is_none() }];
    for member in &snapshot.members {
        let unseen = snapshot.unseen.get(&member.id).copied().unwrap_or_default();
        let rows = vec![
            spread(name_row(canvas, member), badges(canvas, unseen), width),
            vec![canvas.ink(Role::Text, "  "), doing(canvas, member)],
        ];
        items.push(Item { rows, target: Some(Target::Member(Some(member.id))), selected: selected == Some(member.id) });
    }
    if snapshot.folded > 0 {
        items.push(Item::plain(vec![vec![canvas.ink(Role::Dim, format!("+{} offline for days", snapshot.folded))]]));
    }
    items
}

pub fn name_row(canvas: &Canvas<'_>, member: &Member) -> Row {
    let (role, mark) = match member.presence.state {
        MemberState::Working | MemberState::Waiting => (Role::Online, "● "),
        MemberState::Idle => (Role::Online, "◉ "),
        MemberState::Prompting => (Role::Warning, "◆ "),
        MemberState::Away => (Role::Warning, "◐ "),
        MemberState::Offline => (Role::Dim, "○ "),
    };
    let title = match member.role.as_str() {
        MEMBER_ROLE => String::new(),
        LEAD_ROLE => " lead".to_owned(),
        other => format!(" {other}"),
    };
    vec![canvas.ink(role, mark), canvas.theme.name(&member.who()), canvas.ink(Role::Dim, title)]
}

/// The one thing most worth knowing about a member just now.
pub fn doing(canvas: &Canvas<'_>, member: &Member) -> Span<'static> {
    let Member { presence, status, .. } = member;
    let waits_for_person = canvas.state.snapshot.waiting().any(|request| request.author.id == member.id);
    let task = status.current.as_deref().or(status.assignment.as_deref());
    if !presence.online {
        let stuck = if status.stuck.is_empty() { "" } else { " · stuck" };
        canvas.ink(Role::Dim, format!("{} · seen {} ago{stuck}", presence.state, canvas.age(presence.last_seen)))
    } else if member.stopped {
        canvas.ink(Role::Warning, "stopped")
    } else if !status.stuck.is_empty() {
        canvas.ink(Role::Warning, format!("stuck: {}", status.stuck.join("; ")))
    } else if waits_for_person {
        canvas.ink(Role::Request, "waiting for you")
    } else if status.done {
        canvas.ink(Role::Success, "done")
    } else if let Some(task) = task {
        canvas.ink(Role::Text, task)
    } else {
        canvas.ink(Role::Dim, presence.state.word())
    }
}

/// Mail to the person, marked `@`, apart from the agents' talk.
fn badges(canvas: &Canvas<'_>, unseen: Unseen) -> Row {
    let for_person = (unseen.for_person > 0).then(|| canvas.ink(Role::ForYou, format!("@{}", unseen.for_person)));
    let talk = (unseen.talk > 0).then(|| canvas.ink(Role::Unread, format!(" {}", unseen.talk)));
    for_person.into_iter().chain(talk).collect()
}
