//! The team: who is there, what each is doing, and what the person has not read from them.

use ratatui::text::Span;

use super::canvas::{Canvas, Item};
use crate::console::labels;
use crate::console::state::Target;
use crate::console::theme::Role;
use crate::console::widgets::{Row, row_width, spread};
use crate::mailbox::Unseen;
use crate::team::members::member::{LEAD_ROLE, MEMBER_ROLE, Member};
use crate::team::members::presence::PresenceState;
use crate::team::members::state::MemberState;
use crate::text::normalize;

/// Names are lined up, unless one is wider than this.
const NAME_CELLS: usize = 10;
const NOT_ENFORCED: &str = "▲ rules not enforced";

/// A member's name, and under it what it is doing.
pub fn items(canvas: &Canvas<'_>, width: usize) -> Vec<Item> {
    list(canvas, width, |member, badges| {
        let mut rows = vec![
            spread(name_row(canvas, member), badges, width),
            vec![canvas.span(Role::Text, "  "), activity(canvas, member)],
        ];
        if let Some(call) = &member.presence.action {
            rows.push(vec![canvas.span(Role::Dim, format!("  ↳ {}", call.label()))]);
        }
        if member.presence.unenforced.is_some() {
            rows.push(vec![canvas.span(Role::Blocker, format!("  {NOT_ENFORCED}"))]);
        }
        rows
    })
}

/// A line to each member.
pub fn compact_items(canvas: &Canvas<'_>, width: usize) -> Vec<Item> {
    let names = canvas.state.snapshot.members.iter().map(|member| row_width(&marked_name(canvas, member)));
    let column = names.max().unwrap_or(0).min(NAME_CELLS);
    list(canvas, width, |member, badges| {
        let mut row = marked_name(canvas, member);
        row.push(Span::raw(" ".repeat(column.saturating_sub(row_width(&row)) + 1)));
        row.push(match (concern(canvas, member), &member.presence.action) {
            _ if member.presence.unenforced.is_some() => canvas.span(Role::Blocker, NOT_ENFORCED),
            (Some(concern), _) => concern,
            (None, Some(call)) => canvas.span(Role::Text, call.label()),
            (None, None) => activity(canvas, member),
        });
        vec![spread(row, badges, width)]
    })
}

/// Only the marks and names, in at most two rows.
pub fn strip(canvas: &Canvas<'_>, width: usize) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for member in &canvas.state.snapshot.members {
        let name = [vec![Span::raw(" ")], marked_name(canvas, member)].concat();
        let is_last_row = rows.len() == 2;
        match rows.last_mut() {
            Some(row) if is_last_row || row_width(row) + row_width(&name) <= width => row.extend(name),
            _ => rows.push(name),
        }
    }
    rows
}

/// Everyone, the members and the guests. `member_rows` is given each member's badges.
fn list(canvas: &Canvas<'_>, width: usize, member_rows: impl Fn(&Member, Row) -> Vec<Row>) -> Vec<Item> {
    let snapshot = &canvas.state.snapshot;
    let selected = canvas.state.roster_row();
    let item = |rows, target| Item { rows, target: Some(target), selected: target == selected };
    let everyone = spread(vec![canvas.span(Role::Strong, "Everyone")], badges(canvas, snapshot.unseen_total()), width);
    let mut items = vec![item(vec![everyone], Target::Member(None))];
    for member in &snapshot.members {
        let unseen = snapshot.unseen.get(&member.id).copied().unwrap_or_default();
        items.push(item(member_rows(member, badges(canvas, unseen)), Target::Member(Some(member.id))));
    }
    for guest in &snapshot.guests {
        let folder = guest.work_tree.rsplit('/').next().unwrap_or_default();
        let rows = match &guest.former_member {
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

const fn mark(state: PresenceState) -> (Role, &'static str) {
    match state {
        PresenceState::Working | PresenceState::Waiting => (Role::Online, "● "),
        PresenceState::Idle => (Role::Online, "◉ "),
        PresenceState::Prompting => (Role::Warning, "◆ "),
        PresenceState::Failed => (Role::Blocker, "✗ "),
        PresenceState::Starting => (Role::Dim, "◐ "),
        PresenceState::NoSign | PresenceState::Away => (Role::Warning, "◐ "),
        PresenceState::Offline => (Role::Dim, "○ "),
    }
}

fn marked_name(canvas: &Canvas<'_>, member: &Member) -> Row {
    let (role, mark) = mark(member.presence.state);
    vec![canvas.span(role, mark), canvas.theme.name(&member.who())]
}

pub fn name_row(canvas: &Canvas<'_>, member: &Member) -> Row {
    let role = if member.role == LEAD_ROLE { "lead" } else { &member.role };
    let mut row = marked_name(canvas, member);
    if role != MEMBER_ROLE && normalize(role) != normalize(&member.name) {
        row.push(canvas.span(Role::Dim, format!(" {role}")));
    }
    row
}

pub fn state(canvas: &Canvas<'_>, member: &Member) -> Span<'static> {
    let (role, words) = labels::member_state(member.state());
    canvas.span(role, words)
}

/// The one thing most worth knowing about a member just now.
pub fn activity(canvas: &Canvas<'_>, member: &Member) -> Span<'static> {
    concern(canvas, member).unwrap_or_else(|| routine(canvas, member))
}

/// Whatever is out of the ordinary.
fn concern(canvas: &Canvas<'_>, member: &Member) -> Option<Span<'static>> {
    use MemberState::*;

    let Member { presence, status, .. } = member;
    let state = member.state();
    let (role, words) = labels::member_state(state);
    let age = canvas.age(presence.last_seen);
    let warning = |text: String| Some(canvas.span(Role::Warning, text));
    match state {
        Starting => Some(canvas.span(role, format!("{words} · {age}"))),
        Offline | NoSign(_) if !presence.online => {
            let stuck = if status.stuck.is_empty() { "" } else { " · stuck" };
            Some(canvas.span(Role::Dim, format!("{words} · seen {age} ago{stuck}")))
        }
        Stopped(_) | Stopping | Offline | Failed(_) | Interrupted | Prompting | NoSign(_) => {
            Some(canvas.span(role, labels::member_state_in_full(state, canvas.state.now)))
        }
        _ if let Some(why) = why_mail_waits(member) => warning(why),
        AwaitingAnswer(_) | Blocked | AwaitingTask => Some(canvas.span(role, words)),
        _ if !status.stuck.is_empty() => warning(format!("stuck: {}", status.stuck.join("; "))),
        Done => Some(canvas.span(role, words)),
        Idle | WaitingForMail | Working | Online => None,
    }
}

fn why_mail_waits(member: &Member) -> Option<String> {
    match member.pane.as_ref().and_then(|pane| pane.block_reason) {
        _ if member.unread == 0 => None,
        Some(block_reason) => Some(format!("mail waits: {}", block_reason.word().replace('_', " "))),
        None => member.presence.cannot_be_woken.map(|_| "idle, cannot be woken".to_owned()),
    }
}

fn routine(canvas: &Canvas<'_>, member: &Member) -> Span<'static> {
    let task = member.status.current.as_deref().or(member.status.assignment.as_deref());
    let (_, label) = labels::member_state(member.state());
    let mut parts = Vec::new();
    if task.is_none() || member.state() == MemberState::Idle {
        parts.push(label.as_str());
    }
    parts.extend(task);

    let pane = member.pane.as_ref().map(|pane| format!("pane {}", pane.id));
    parts.extend(pane.as_deref());
    canvas.span(if task.is_some() { Role::Text } else { Role::Dim }, parts.join(" · "))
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
