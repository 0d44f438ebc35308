//! The team: who is there, what each is doing, and what the person has not read from them.

use ratatui::text::Span;

use super::canvas::{Canvas, Item};
use crate::console::state::Target;
use crate::console::theme::Role;
use crate::console::widgets::{Row, row_width, spread};
use crate::mailbox::Unseen;
use crate::team::id::MemberId;
use crate::team::member::{HoldUp, LEAD_ROLE, MEMBER_ROLE, Member};
use crate::team::presence::MemberState;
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

/// The member's state in a word or three, with no time.
pub fn state(canvas: &Canvas<'_>, member: &Member) -> Span<'static> {
    let presence = &member.presence;
    if presence.online && member.is_told_to_stop() {
        return canvas.span(Role::Warning, "stopped");
    }
    if let Some(hold_up) = member.held_up_by() {
        return held_up(canvas, hold_up);
    }
    let label = match presence.state {
        _ if presence.interrupted => "interrupted".to_owned(),
        _ if is_done(member) => return canvas.span(Role::Success, "done"),
        MemberState::Working => member.state_label(canvas.state.now),
        state => state.label().to_owned(),
    };
    canvas.span(mark(presence.state).0, label)
}

fn held_up(canvas: &Canvas<'_>, hold_up: &HoldUp) -> Span<'static> {
    let role = match hold_up {
        HoldUp::Answer(from) if from.id == MemberId::PERSON => Role::Request,
        HoldUp::Answer(_) | HoldUp::EarlierTask => Role::Dim,
        HoldUp::Blocker => Role::Blocker,
    };
    canvas.span(role, hold_up.label("you"))
}

/// Silence is no news from a member that has finished.
const fn is_done(member: &Member) -> bool {
    let has_other_news = matches!(
        member.presence.state,
        MemberState::Starting | MemberState::Offline | MemberState::Failed | MemberState::Prompting
    );
    member.status.done && !has_other_news
}

/// The one thing most worth knowing about a member just now.
pub fn activity(canvas: &Canvas<'_>, member: &Member) -> Span<'static> {
    concern(canvas, member).unwrap_or_else(|| routine(canvas, member))
}

/// Whatever is out of the ordinary.
fn concern(canvas: &Canvas<'_>, member: &Member) -> Option<Span<'static>> {
    let Member { presence, status, .. } = member;
    let hold_up = member.held_up_by();
    let is_silence_expected = hold_up.is_some() || is_done(member);
    Some(if let Some(halt) = &member.halt {
        let reason = halt.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        canvas.span(Role::Warning, format!("stopped by you{reason}"))
    } else if presence.state == MemberState::Starting {
        canvas.span(Role::Dim, format!("starting · {}", canvas.age(presence.last_seen)))
    } else if !presence.online && !is_silence_expected {
        let stuck = if status.stuck.is_empty() { "" } else { " · stuck" };
        canvas
            .span(Role::Dim, format!("{} · seen {} ago{stuck}", presence.state.label(), canvas.age(presence.last_seen)))
    } else if member.stopped {
        canvas.span(Role::Warning, "stopped")
    } else if presence.state == MemberState::Failed {
        canvas.span(Role::Blocker, presence.label(canvas.state.now))
    } else if (presence.state == MemberState::NoSign && !is_silence_expected) || presence.interrupted {
        canvas.span(Role::Warning, presence.label(canvas.state.now))
    } else if presence.state == MemberState::Prompting && hold_up.is_none() {
        canvas.span(Role::Warning, "at a prompt in its terminal")
    } else if member.unread > 0
        && let Some(pane) = &member.pane
        && let Some(block_reason) = pane.block_reason
    {
        canvas.span(Role::Warning, format!("mail waits: {}", block_reason.word().replace('_', " ")))
    } else if presence.cannot_be_woken.is_some() && member.unread > 0 {
        canvas.span(Role::Warning, "idle, cannot be woken")
    } else if let Some(hold_up) = hold_up {
        held_up(canvas, hold_up)
    } else if !status.stuck.is_empty() {
        canvas.span(Role::Warning, format!("stuck: {}", status.stuck.join("; ")))
    } else if status.done {
        canvas.span(Role::Success, "done")
    } else {
        return None;
    })
}

fn routine(canvas: &Canvas<'_>, member: &Member) -> Span<'static> {
    let Member { presence, status, .. } = member;
    let task = status.current.as_deref().or(status.assignment.as_deref());
    let label = member.state_label(canvas.state.now);
    let mut parts = Vec::new();
    if task.is_none() || presence.state == MemberState::Idle {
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
