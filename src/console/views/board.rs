//! Board: the project and everyone's work, beside the blockers, decisions and claims.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::{Canvas, Item};
use super::{card, home, roster};
use crate::console::keymap::Action;
use crate::console::state::{BoardRow, Pane, State, Target};
use crate::console::theme::Role;
use crate::console::widgets::{Row, hang};
use crate::team::board::{Decision, Project};

const SIDE_BY_SIDE: u16 = 72;
pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let halves = [Constraint::Fill(1); 2];
    match canvas.state.pane {
        _ if area.width >= SIDE_BY_SIDE => {
            let [list, work] = area.layout(&Layout::horizontal(halves));
            list_panel(canvas, list);
            project_panel(canvas, work);
        }
        Pane::List => list_panel(canvas, area),
        Pane::Main => project_panel(canvas, area),
    }
}

pub fn hints(state: &State) -> Vec<Option<(Action, &'static str)>> {
    let change = state.board_rows().get(state.selection.row).map(|row| match row {
        BoardRow::Blocker(_) => "clear with a reply",
        BoardRow::Remembered(_) => "open",
        BoardRow::Decision(_) => "overrule",
        BoardRow::Claim(_) => "reassign",
    });
    vec![
        change.map(|label| (Action::Change, label)),
        Some((Action::Decide, "decide")),
        Some((Action::NextPane, "switch pane")),
    ]
}

fn list_panel(canvas: &mut Canvas<'_>, area: Rect) {
    let (state, focused) = (canvas.state, canvas.state.pane == Pane::List);
    canvas.target(area, Target::Pane(Pane::List));
    let inside = canvas.titled(area, "Board", focused);
    let width = usize::from(inside.width);
    let mut sections = ["Blocked (outside causes)", "Decisions", "Claims"].map(|title| (title, Vec::new()));
    for (index, row) in state.board_rows().into_iter().enumerate() {
        let (section, mut rows, note) = match row {
            BoardRow::Blocker(blocker) => {
                (0, home::blocker(canvas, blocker, width), format!("for {}", canvas.age(blocker.since)))
            }
            BoardRow::Remembered(item) => (
                1,
                home::remembered(canvas, item, width),
                format!("{} · {}", item.id, super::memory::state_label(item)),
            ),
            BoardRow::Decision(decision) => {
                (1, home::decision(canvas, decision, width), decision_note(canvas, decision))
            }
            BoardRow::Claim(claim) => {
                let row = vec![canvas.theme.name(&claim.member), canvas.span(Role::Code, format!(" {}", claim.path))];
                let context = [claim.place.branch.clone(), claim.issue.clone(), Some(canvas.age(claim.since))];
                (2, vec![row], context.into_iter().flatten().collect::<Vec<_>>().join(" · "))
            }
        };
        let indent = [canvas.span(Role::Text, "  ")];
        rows.extend(hang(&indent, &indent, &[canvas.span(Role::Dim, note)], width));
        sections[section].1.push(Item {
            rows,
            target: Some(Target::Row(index)),
            selected: index == state.selection.row,
        });
    }
    let items = sections.into_iter().flat_map(|(title, items)| {
        let none = items.is_empty().then(|| vec![canvas.span(Role::Dim, "None")]);
        let heading = Item::plain([vec![canvas.span(Role::Heading, title)]].into_iter().chain(none).collect());
        [heading].into_iter().chain(items).chain([Item::plain(vec![Vec::new()])])
    });
    let items = items.collect();
    canvas.list(inside, items, focused);
}

fn decision_note(canvas: &Canvas<'_>, decision: &Decision) -> String {
    let replaced = decision.replaced.as_ref().map(|old| format!("was {old}"));
    [decision.why.clone(), replaced, Some(format!("{} ago", canvas.age(decision.at)))]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" · ")
}

fn project_panel(canvas: &mut Canvas<'_>, area: Rect) {
    let state = canvas.state;
    canvas.target(area, Target::Pane(Pane::Main));
    let inside = canvas.titled(area, "Project", state.pane == Pane::Main);
    let (board, width) = (&state.snapshot.board, usize::from(inside.width));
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
