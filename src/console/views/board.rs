//! Board: the project and everyone's work, beside the blockers, decisions and claims.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::{Canvas, Item};
use super::footer::Hint;
use super::{card, home, roster};
use crate::console::keymap::Action;
use crate::console::state::{BoardRow, Pane, State, Target};
use crate::console::theme::Role;
use crate::console::widgets::{Row, hang};
use crate::team::board::{Decision, Project};

const SIDE_BY_SIDE: u16 = 72;
pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    if area.width >= SIDE_BY_SIDE {
        let [list, project] = area.layout(&Layout::horizontal([Constraint::Fill(1); 2]));
        list_panel(canvas, list);
        project_panel(canvas, project);
    } else if canvas.state.pane == Pane::List {
        list_panel(canvas, area);
    } else {
        project_panel(canvas, area);
    }
}

pub fn hints(state: &State) -> Vec<Hint> {
    let mut hints = Vec::new();
    if let Some(row) = state.board_rows().get(state.selection.row) {
        let label = match row {
            BoardRow::Blocker(_) => "clear with a reply",
            BoardRow::Remembered(_) => "open",
            BoardRow::Decision(_) => "overrule",
            BoardRow::Claim(_) => "reassign",
        };
        hints.push((Action::Change, label));
    }
    hints.extend([(Action::Decide, "decide"), (Action::NextPane, "switch pane")]);
    hints
}

fn list_panel(canvas: &mut Canvas<'_>, area: Rect) {
    let state = canvas.state;
    let focused = state.pane == Pane::List;
    canvas.target(area, Target::Pane(Pane::List));
    let inside = canvas.titled(area, "Board", focused);
    let mut blockers = Vec::new();
    let mut decisions = Vec::new();
    let mut claims = Vec::new();
    for (index, row) in state.board_rows().into_iter().enumerate() {
        let section = match row {
            BoardRow::Blocker(_) => &mut blockers,
            BoardRow::Remembered(_) | BoardRow::Decision(_) => &mut decisions,
            BoardRow::Claim(_) => &mut claims,
        };
        let rows = entry_rows(canvas, row, inside.width.into());
        section.push(Item { rows, target: Some(Target::Row(index)), selected: index == state.selection.row });
    }
    let mut items = Vec::new();
    for (title, section) in [("Blocked (outside causes)", blockers), ("Decisions", decisions), ("Claims", claims)] {
        let mut heading = vec![vec![canvas.span(Role::Heading, title)]];
        if section.is_empty() {
            heading.push(vec![canvas.span(Role::Dim, "None")]);
        }
        items.push(Item::plain(heading));
        items.extend(section);
        items.push(Item::plain(vec![Vec::new()]));
    }
    canvas.list(inside, items, focused);
}

/// A blocker, decision or claim, with a dim note under it.
fn entry_rows(canvas: &Canvas<'_>, row: BoardRow<'_>, width: usize) -> Vec<Row> {
    let (mut rows, note) = match row {
        BoardRow::Blocker(blocker) => {
            (home::blocker(canvas, blocker, width), format!("for {}", canvas.age(blocker.since)))
        }
        BoardRow::Remembered(item) => {
            (home::remembered(canvas, item, width), format!("{} · {}", item.id, super::memory::state_label(item)))
        }
        BoardRow::Decision(decision) => (home::decision(canvas, decision, width), decision_note(canvas, decision)),
        BoardRow::Claim(claim) => {
            let row = vec![canvas.theme.name(&claim.member), canvas.span(Role::Code, format!(" {}", claim.path))];
            (vec![row], note([claim.place.branch.clone(), claim.issue.clone(), Some(canvas.age(claim.since))]))
        }
    };
    let indent = [canvas.span(Role::Text, "  ")];
    rows.extend(hang(&indent, &indent, &[canvas.span(Role::Dim, note)], width));
    rows
}

fn decision_note(canvas: &Canvas<'_>, decision: &Decision) -> String {
    let replaced = decision.replaced.as_ref().map(|old| format!("was {old}"));
    note([decision.why.clone(), replaced, Some(format!("{} ago", canvas.age(decision.at)))])
}

fn note(parts: impl IntoIterator<Item = Option<String>>) -> String {
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    parts.join(" · ")
}

fn project_panel(canvas: &mut Canvas<'_>, area: Rect) {
    let state = canvas.state;
    canvas.target(area, Target::Pane(Pane::Main));
    let inside = canvas.titled(area, "Project", state.pane == Pane::Main);
    let board = &state.snapshot.board;
    let width = usize::from(inside.width);
    let facts =
        board.project.iter().flat_map(Project::facts).chain(board.milestone.as_deref().map(|text| ("milestone", text)));
    let mut rows: Vec<Row> = facts.flat_map(|(label, text)| canvas.fact(label, Role::Text, text, width)).collect();
    if rows.is_empty() {
        rows = canvas.wrapped(Role::Dim, "No project yet. An agent starts one with `telepathy project init`.", width);
    }
    for member in &state.snapshot.members {
        rows.extend([Vec::new(), roster::name_row(canvas, member)]);
        rows.extend(card::work(canvas, member, width));
    }
    canvas.page(inside, &[&rows], state.selection.scroll);
}
