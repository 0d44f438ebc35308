//! Memory: each branch's items by kind and member, and the selected one in full.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::{self, Canvas, TWO_COLUMNS};
use super::footer::Hint;
use crate::console::keymap::Action;
use crate::console::state::{Pane, State, Target};
use crate::console::theme::Role;
use crate::console::widgets::{Row, justify};
use crate::team::memory::condition::{Condition, ConditionState};
use crate::team::memory::handoff::Handoff;
use crate::team::memory::item::{Item, ItemKind, ItemState, Mode, scope_name};

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    match (canvas.state.selected_item(), canvas.state.pane) {
        (Some(item), _) if area.width >= TWO_COLUMNS => {
            let [left, right] = area.layout(&Layout::horizontal([Constraint::Fill(1); 2]));
            list(canvas, left);
            detail_panel(canvas, right, item);
        }
        (Some(item), Pane::Main) => detail_panel(canvas, area, item),
        _ => list(canvas, area),
    }
}

pub fn hints(state: &State) -> Vec<Hint> {
    let add = (Action::AddItem, "add");
    let Some(item) = state.selected_item() else { return vec![add] };
    let mut hints = Vec::new();
    if item.state == ItemState::Recorded {
        hints.push((Action::Promote, "the spec has it"));
    }
    hints.extend([
        add,
        (Action::EditItem, "edit"),
        (Action::CloseItem, "close"),
        (Action::HandOver, "hand over"),
        (Action::PurgeItem, "purge"),
    ]);
    hints
}

/// Who has yet to finish a handoff.
pub fn handoffs(canvas: &Canvas<'_>) -> Vec<Row> {
    let row = |handoff: &Handoff| {
        let until = canvas.local(handoff.deadline).strftime(" is writing a handoff, until %H:%M").to_string();
        vec![canvas.span(Role::Warning, "… "), canvas.theme.name(&handoff.member), canvas.span(Role::Warning, until)]
    };
    canvas.state.snapshot.handoffs.iter().map(row).collect()
}

pub fn state_label(item: &Item) -> &'static str {
    match (item.kind, item.state) {
        _ if item.confirmed_as.is_some() => "confirmed, being written out",
        (_, ItemState::Recorded) => "recorded, not in the spec yet",
        (ItemKind::Decision, ItemState::Open) => "open, waits for you to confirm",
        (_, state) => state.word(),
    }
}

fn list(canvas: &mut Canvas<'_>, area: Rect) {
    let state = canvas.state;
    let focused = state.pane == Pane::List;
    canvas.target(area, Target::Pane(Pane::List));
    let inside = canvas.titled(area, "Memory", focused);
    let mut entries = vec![canvas::Item::plain(handoffs(canvas))];
    let items = &state.snapshot.items;
    let near = canvas::near_selection(state.selection.row, inside);
    for (branch, mode) in &state.snapshot.modes {
        let first = items.partition_point(|item| item.checkout.branch < *branch);
        let end = items.partition_point(|item| item.checkout.branch <= *branch);
        if end < *near.start() || first > *near.end() || (first == end && *mode == Mode::On) {
            continue;
        }
        let mode = canvas.span(if *mode == Mode::On { Role::Dim } else { Role::Warning }, format!(" · memory {mode}"));
        entries.push(canvas::Item::plain(vec![vec![canvas.span(Role::Heading, scope_name(branch.as_deref())), mode]]));
        let on_branch = (first..end).filter(|index| near.contains(index));
        entries.extend(on_branch.map(|index| canvas::Item {
            rows: summary(canvas, &items[index], inside.width.into()),
            target: Some(Target::Row(index)),
            selected: index == state.selection.row,
        }));
        entries.push(canvas::Item::plain(vec![Vec::new()]));
    }
    if state.snapshot.items.is_empty() {
        let help = "Nothing is remembered yet. Agents keep their intent, next moves, traps and your decisions here, for the next session.";
        entries.push(canvas::Item::plain(canvas.wrapped(Role::Dim, help, inside.width.into())));
    }
    canvas.list(inside, entries, focused);
}

fn summary(canvas: &Canvas<'_>, item: &Item, width: usize) -> Vec<Row> {
    let detail = match &item.content.close_when {
        _ if item.kind == ItemKind::Decision => Some(item.state.to_string()),
        None | Some(Condition::Manual | Condition::Replaced) => None,
        Some(condition) => Some(condition.to_string()),
    };
    let mut left = vec![canvas.span(Role::Strong, format!("{:9}", item.kind)), canvas.theme.name(&item.author)];
    if let Some(detail) = detail {
        left.push(canvas.span(Role::Dim, format!(" · {detail}")));
    }
    let flag = if item.stale {
        "stale "
    } else if item.condition == Some(ConditionState::Unknown) {
        "unknown "
    } else {
        ""
    };
    let right = vec![canvas.span(Role::Warning, flag), canvas.span(Role::Dim, canvas.age(item.updated_at))];
    vec![justify(left, right, width), vec![canvas.span(Role::Text, format!("  {}", item.content.text))]]
}

fn detail_panel(canvas: &mut Canvas<'_>, area: Rect, item: &Item) {
    canvas.target(area, Target::Pane(Pane::Main));
    let inside =
        canvas.titled(area, &format!("{} v{} · {}", item.id, item.version, item.kind), canvas.state.pane == Pane::Main);
    let width = usize::from(inside.width);
    let mut rows = canvas.wrapped_lines(Role::Text, &item.content.text, width);
    rows.push(Vec::new());
    if let Some(quote) = &item.content.quote {
        let (label, role) =
            if item.is_the_persons() { ("your words", Role::Text) } else { ("unverified", Role::Warning) };
        rows.extend(canvas.fact(label, role, &format!("\"{quote}\""), width));
    }
    let mut facts = vec![
        ("state", state_label(item).to_owned()),
        ("author", canvas.theme.name(&item.author).content.into_owned()),
        ("branch", scope_name(item.checkout.branch.as_deref()).to_owned()),
        ("updated", format!("{} ago{}", canvas.age(item.updated_at), if item.stale { ", due for review" } else { "" })),
    ];
    facts.extend(item.content.facts());
    if let Some(condition) = item.condition_in_words() {
        facts.push(("condition", condition.replace("not_met", "not met")));
    }
    rows.extend(facts.iter().flat_map(|(label, text)| canvas.fact(label, Role::Text, text, width)));
    canvas.page(inside, &rows, canvas.state.selection.scroll);
}
