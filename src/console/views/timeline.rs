//! Fills the timeline's panel with entries, outwards from the one it is anchored to.

use std::collections::VecDeque;

use ratatui::layout::Rect;

use super::canvas::Canvas;
use super::entry::{self, Block, TaskName};
use crate::console::keymap::Action;
use crate::console::state::{Anchor, Pane, Target};
use crate::console::theme::Role;
use crate::console::widgets::Row;
use crate::team::id::MessageId;

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let state = canvas.state;
    let mut title = vec![canvas.span(Role::Title, "Timeline")];
    if let Some(member) = state.selected_member() {
        title.extend([canvas.span(Role::Dim, " · "), canvas.theme.name(&member.who())]);
    }
    canvas.target(area, Target::Pane(Pane::Main));
    let inside = canvas.panel(area, title, Vec::new(), state.pane == Pane::Main && !state.composer.active);
    let page = &state.snapshot.timeline;
    if page.entries.is_empty() {
        return canvas.placeholder(inside, welcome(canvas));
    }
    if inside.is_empty() {
        return;
    }
    let mut rows = lay_out(canvas, inside, state.timeline.anchor);
    // After a resize the anchor may no longer bring the cursor into view.
    if let Some(cursor) = state.timeline.cursor
        && !rows.fully_shown.contains(&cursor)
    {
        rows = lay_out(canvas, inside, Anchor::Top(cursor));
    }
    let newest = page.entries.last().map(|entry| entry.message.id);
    if page.has_newer || rows.fully_shown.last().copied() != newest {
        canvas.more_below(inside, &format!("▾ newer · {}", state.key(Action::Bottom)));
    }
    for (line, (message, row)) in inside.rows().zip(rows.visible) {
        if let Some(message) = message {
            canvas.target(line, Target::Message(message));
            if state.timeline.cursor == Some(message) {
                canvas.row(Rect { x: line.x - 1, width: 1, ..line }, vec![canvas.span(Role::Key, "▌")]);
            }
        }
        canvas.row(line, row);
    }
    // Until the page for a new filter has loaded, the old page is on screen, and must not count as read.
    if page.window.member == state.timeline.member {
        canvas.drawn.messages = rows.fully_shown;
    }
}

struct TimelineLayout {
    /// Each row, with the message that it is part of.
    visible: Vec<(Option<MessageId>, Row)>,
    /// The messages that show in full, or as fully as the panel allows.
    fully_shown: Vec<MessageId>,
}

fn lay_out(canvas: &mut Canvas<'_>, area: Rect, anchor: Anchor) -> TimelineLayout {
    let entries = &canvas.state.snapshot.timeline.entries;
    let height = usize::from(area.height);
    let last = entries.len() - 1;
    let index_of = |id| entries.partition_point(|entry| entry.message.id < id).min(last);
    let (start, downwards_first) = match anchor {
        Anchor::Newest => (last, false),
        Anchor::Bottom(id) => (index_of(id), false),
        Anchor::Top(id) => (index_of(id), true),
    };
    let mut block = |index, task_name| entry::block(canvas, index, task_name, area.width.into(), height);
    let mut blocks = VecDeque::from([block(start, TaskName::WithTitle)]);
    let mut above = (0..start).rev();
    let mut below = start + 1..=last;
    let mut hidden_above = 0;
    for downwards in [downwards_first, !downwards_first] {
        while blocks.iter().map(Block::height).sum::<usize>() < height {
            let Some(index) = (if downwards { below.next() } else { above.next() }) else { break };
            let task = entries[index].task;
            let same_task = blocks.iter_mut().find(|other| task.is_some() && entries[other.index].task == task);
            if downwards {
                let task_name = if same_task.is_some() { TaskName::IdOnly } else { TaskName::WithTitle };
                blocks.push_back(block(index, task_name));
            } else {
                if let Some(later) = same_task {
                    *later = block(later.index, TaskName::IdOnly);
                }
                blocks.push_front(block(index, TaskName::WithTitle));
                hidden_above = blocks.iter().map(Block::height).sum::<usize>().saturating_sub(height);
            }
        }
    }
    if blocks.len() == 1
        && let Some(only) = blocks.front()
    {
        hidden_above = only.height().saturating_sub(height).min(only.dividers.len());
    }
    let mut layout = TimelineLayout { visible: Vec::new(), fully_shown: Vec::new() };
    let mut top = 0;
    for Block { message, dividers, rows, .. } in blocks {
        let first = top + dividers.len();
        let end = first + rows.len();
        if first >= hidden_above && (end <= hidden_above + height || first == hidden_above) {
            layout.fully_shown.push(message);
        }
        layout.visible.extend(dividers.into_iter().map(|row| (None, row)));
        layout.visible.extend(rows.into_iter().map(|row| (Some(message), row)));
        top = end;
    }
    layout.visible.drain(..hidden_above);
    layout
}

fn welcome(canvas: &Canvas<'_>) -> Vec<Row> {
    let line = |role, text: &str| vec![canvas.span(role, text)];
    if canvas.state.snapshot.newest.is_none() {
        return Vec::new();
    }
    if !canvas.state.snapshot.members.is_empty() {
        return vec![line(Role::Dim, "No messages yet")];
    }
    vec![
        line(Role::Strong, "No agents yet"),
        Vec::new(),
        line(Role::Text, "Once, in another terminal:"),
        line(Role::Code, "  telepathy setup"),
        canvas.hint(Action::Launch, "launches an agent"),
        vec![canvas.span(Role::Key, ":import FILE"), canvas.span(Role::Dim, " adds a list of tasks")],
        vec![canvas.span(Role::Key, ":auto HOST"), canvas.span(Role::Dim, " starts agents for them")],
        line(Role::Text, "Or have any agent or script run:"),
        line(Role::Code, "  telepathy join NAME"),
        Vec::new(),
        line(Role::Text, "To look around first, with a scripted team:"),
        line(Role::Code, "  telepathy-tui --demo"),
    ]
}
