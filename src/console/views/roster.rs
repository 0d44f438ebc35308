//! The team: who is there, what each is doing, and what the person has not read from them.

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::canvas::{Canvas, Item, near_selection};
use crate::console::labels;
use crate::console::state::Target;
use crate::console::theme::Role;
use crate::console::widgets::{Row, justify, row_width};
use crate::console::workers::Snapshot;
use crate::mailbox::UnseenCounts;
use crate::team::members::member::{LEAD_ROLE, MEMBER_ROLE, Member};
use crate::team::members::presence::PresenceState;
use crate::team::members::session::Session;
use crate::team::members::state::MemberState;
use crate::text::{self, normalize};

/// Names are lined up, unless one is wider than this.
const NAME_CELLS: usize = 10;
const MARK_CELLS: usize = 2;
pub const NOT_ENFORCED: &str = "▲ rules not enforced";

#[derive(Clone, Copy)]
pub enum Density {
    /// A member's name, and under it what it is doing.
    Full,
    /// A line to each member.
    Compact,
}

/// The rows that the whole list would take. Home needs that to pick its columns, before it lays out any.
pub fn height(snapshot: &Snapshot, density: Density) -> usize {
    let of_member = |Member { presence, .. }: &Member| match density {
        Density::Full => 2 + usize::from(presence.action.is_some()) + usize::from(presence.unenforced.is_some()),
        Density::Compact => 1,
    };
    let members: usize = snapshot.members.iter().map(of_member).sum();
    let guests: usize = snapshot.guests.iter().map(|guest| 1 + usize::from(guest.former_member.is_some())).sum();
    1 + members + guests + usize::from(snapshot.long_offline > 0)
}

/// Everyone, the members and the guests. Of the members, only those that could show in `area`.
pub fn items(canvas: &Canvas<'_>, area: Rect, density: Density) -> Vec<Item> {
    let snapshot = &canvas.state.snapshot;
    let width = usize::from(area.width);
    let selected = canvas.state.roster_row();
    let item = |rows, target| Item { rows, target: Some(target), selected: target == selected };
    let everyone = justify(vec![canvas.span(Role::Strong, "Everyone")], badges(canvas, snapshot.unseen_total()), width);
    let mut items = vec![item(vec![everyone], Target::Member(None))];

    let selected_index = match selected {
        Target::Member(id) => snapshot.members.iter().position(|member| Some(member.id) == id).unwrap_or(0),
        _ => snapshot.members.len(),
    };
    let near = near_selection(selected_index, area);
    let widest_name = snapshot.members.iter().map(|member| text::width(&member.name)).max().unwrap_or(0);
    let name_column = (MARK_CELLS + widest_name).min(NAME_CELLS);
    for member in snapshot.members.iter().take(near.end() + 1).skip(*near.start()) {
        let badges = badges(canvas, snapshot.unseen.get(&member.id).copied().unwrap_or_default());
        let rows = match density {
            Density::Full => full_rows(canvas, member, badges, width),
            Density::Compact => vec![justify(compact_row(canvas, member, name_column), badges, width)],
        };
        items.push(item(rows, Target::Member(Some(member.id))));
    }

    items.extend(snapshot.guests.iter().map(|guest| item(guest_rows(canvas, guest), Target::Guest(guest.id))));
    if snapshot.long_offline > 0 {
        items.push(Item::plain(vec![vec![
            canvas.span(Role::Dim, format!("+{} offline for days", snapshot.long_offline)),
        ]]));
    }
    items
}

fn full_rows(canvas: &Canvas<'_>, member: &Member, badges: Row, width: usize) -> Vec<Row> {
    let mut rows = vec![
        justify(name_row(canvas, member), badges, width),
        vec![canvas.span(Role::Text, "  "), activity(canvas, member)],
    ];
    if let Some(call) = &member.presence.action {
        rows.push(vec![canvas.span(Role::Dim, format!("  ↳ {}", call.label()))]);
    }
    if member.presence.unenforced.is_some() {
        rows.push(vec![canvas.span(Role::Blocker, format!("  {NOT_ENFORCED}"))]);
    }
    rows
}

fn compact_row(canvas: &Canvas<'_>, member: &Member, name_column: usize) -> Row {
    let mut row = marked_name(canvas, member);
    row.push(Span::raw(" ".repeat(name_column.saturating_sub(row_width(&row)) + 1)));
    row.push(match (unusual_activity(canvas, member), &member.presence.action) {
        _ if member.presence.unenforced.is_some() => canvas.span(Role::Blocker, NOT_ENFORCED),
        (Some(unusual_activity), _) => unusual_activity,
        (None, Some(call)) => canvas.span(Role::Text, call.label()),
        (None, None) => usual_activity(canvas, member),
    });
    row
}

fn guest_rows(canvas: &Canvas<'_>, guest: &Session) -> Vec<Row> {
    let folder = guest.work_tree.rsplit('/').next().unwrap_or_default();
    match &guest.former_member {
        Some(was) => vec![
            vec![canvas.span(Role::Warning, format!("◌ {} was {was}", guest.label()))],
            vec![canvas.span(Role::Dim, "  still bound; see :free")],
        ],
        None => vec![vec![canvas.span(Role::Dim, format!("◌ {} guest in {folder}", guest.label()))]],
    }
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
fn activity(canvas: &Canvas<'_>, member: &Member) -> Span<'static> {
    unusual_activity(canvas, member).unwrap_or_else(|| usual_activity(canvas, member))
}

/// Whatever is out of the ordinary.
fn unusual_activity(canvas: &Canvas<'_>, member: &Member) -> Option<Span<'static>> {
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

fn usual_activity(canvas: &Canvas<'_>, member: &Member) -> Span<'static> {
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
fn badges(canvas: &Canvas<'_>, unseen: UnseenCounts) -> Row {
    let mut row = Vec::new();
    if unseen.for_person > 0 {
        row.push(canvas.span(Role::ForYou, format!("@{}", unseen.for_person)));
    }
    if unseen.talk > 0 {
        row.push(canvas.span(Role::Unread, format!(" {}", unseen.talk)));
    }
    row
}
