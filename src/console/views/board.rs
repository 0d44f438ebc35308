//! Board: the landing queue, tasks, blockers, decisions and claims, beside the project and everyone's work.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::{Canvas, Item, TWO_COLUMNS, near_selection};
use super::footer::Hint;
use super::{checks, member_card, roster, tasks};
use crate::console::keymap::Action;
use crate::console::state::{BoardRow, Pane, State, Target};
use crate::console::theme::Role;
use crate::console::widgets::{Row, wrap_indented, wrap_row};
use crate::team::members::member::Member;
use crate::team::memory::item;
use crate::team::work::board::{Blocker, Decision, Project};
use crate::team::work::task::Task;
use crate::text::headline;

const NARROWEST_DETAILS: u16 = 36;

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let focused = canvas.state.pane == Pane::List;
    if !has_details(canvas.state) {
        list_panel(canvas, area, true);
    } else if area.width >= TWO_COLUMNS {
        let details_width = Constraint::Length((area.width / 5 * 2).max(NARROWEST_DETAILS));
        let [list, details] = area.layout(&Layout::horizontal([Constraint::Fill(1), details_width]));
        list_panel(canvas, list, focused);
        details_panel(canvas, details);
    } else if focused {
        list_panel(canvas, area, true);
    } else {
        details_panel(canvas, area);
    }
}

fn has_details(state: &State) -> bool {
    matches!(state.selected_board_row(), Some(BoardRow::Queued(_) | BoardRow::Task(_)))
        || project_facts(state).next().is_some()
        || state.snapshot.members.iter().any(|member| !unlisted_work(state, member).is_empty())
}

pub fn hints(state: &State) -> Vec<Hint> {
    let mut hints = match state.selected_board_row() {
        Some(BoardRow::Queued(_)) => vec![(Action::Open, "open its review")],
        Some(BoardRow::Task(task)) if task.state.is_finished() => Vec::new(),
        Some(BoardRow::Task(task)) => {
            let mut hints = vec![
                (Action::EditRow, "edit"),
                (Action::AssignTask, "assign"),
                (Action::DropTask, "drop"),
                (Action::TaskEarlier, "up"),
                (Action::TaskLater, "down"),
            ];
            if state.snapshot.request_blocking(task).is_some() {
                hints.insert(0, (Action::Open, "open its request"));
            }
            hints
        }
        Some(BoardRow::MoreTasks(_) | BoardRow::OlderDecisions) => vec![(Action::Open, "show more")],
        Some(BoardRow::Blocker(_)) => vec![(Action::EditRow, "clear with a reply")],
        Some(BoardRow::Remembered(_)) => vec![(Action::EditRow, "open")],
        Some(BoardRow::Decision(_)) => vec![(Action::EditRow, "overrule")],
        Some(BoardRow::Claim(_)) => vec![(Action::EditRow, "reassign")],
        None => Vec::new(),
    };
    hints.insert(hints.len().min(1), (Action::AddTask, "add a task"));
    if state.selected_queue_entry().is_some() {
        hints.insert(1, (Action::CheckOutput, "output"));
    }
    hints.push((Action::Decide, "decide"));
    hints.extend(has_details(state).then_some((Action::NextPane, "switch pane")));
    hints
}

fn list_panel(canvas: &mut Canvas<'_>, area: Rect, focused: bool) {
    let state = canvas.state;
    canvas.target(area, Target::Pane(Pane::List));
    let inside = canvas.titled(area, "Board", focused);
    let mut sections: Vec<(String, Vec<Item>)> = Vec::new();
    if state.snapshot.tasks.groups.is_empty() {
        let hint = Item::plain(vec![canvas.hint(Action::AddTask, "adds one")]);
        sections.push(("Tasks".to_owned(), vec![hint]));
    }
    let near = near_selection(state.selection.row, inside);
    for (index, row) in state.board_rows().into_iter().enumerate().filter(|(index, _)| near.contains(index)) {
        let rows = entry_rows(canvas, row, inside.width.into());
        let item = Item { rows, target: Some(Target::Row(index)), selected: index == state.selection.row };
        let heading = heading(state, row);
        match sections.last_mut() {
            Some((last, items)) if *last == heading => items.push(item),
            _ => sections.push((heading, vec![item])),
        }
    }
    let mut items = Vec::new();
    for (heading, section) in sections {
        if !items.is_empty() {
            items.push(Item::plain(vec![Vec::new()]));
        }
        items.push(Item::plain(vec![vec![canvas.span(Role::Heading, heading)]]));
        items.extend(section);
    }
    canvas.list(inside, items, focused);
}

fn heading(state: &State, row: BoardRow<'_>) -> String {
    let of_tasks = |wanted| {
        let group = state.snapshot.tasks.groups.iter().find(|group| group.state == wanted);
        format!("{} ({})", tasks::heading(wanted), group.map_or(0, |group| group.count))
    };
    match row {
        BoardRow::Queued(_) => format!("Checks and landings ({})", state.snapshot.tasks.landing_queue.len()),
        BoardRow::Task(task) => of_tasks(task.state),
        BoardRow::MoreTasks(group) => of_tasks(group.state),
        BoardRow::Blocker(_) => "Blockers (outside causes)".to_owned(),
        BoardRow::Remembered(_) => "Your decisions (from Memory)".to_owned(),
        BoardRow::Decision(_) | BoardRow::OlderDecisions => "Team decisions".to_owned(),
        BoardRow::Claim(_) => "Claims".to_owned(),
    }
}

/// An entry, with a dim note under it.
fn entry_rows(canvas: &Canvas<'_>, row: BoardRow<'_>, width: usize) -> Vec<Row> {
    let (mut rows, note) = match row {
        BoardRow::Queued(entry) => return checks::entry_rows(canvas, entry, width),
        BoardRow::Task(task) => return tasks::rows(canvas, task, width),
        BoardRow::MoreTasks(group) => {
            return vec![vec![canvas.span(Role::Dim, format!("… {} more", group.count - group.tasks.len()))]];
        }
        BoardRow::OlderDecisions => return vec![vec![canvas.span(Role::Dim, "… older decisions")]],
        BoardRow::Blocker(blocker) => {
            (blocker_rows(canvas, blocker, width), format!("for {}", canvas.age(blocker.since)))
        }
        BoardRow::Remembered(item) => {
            (remembered_rows(canvas, item, width), format!("{} · {}", item.id, super::memory::state_label(item)))
        }
        BoardRow::Decision(decision) => (decision_rows(canvas, decision, width), decision_note(canvas, decision)),
        BoardRow::Claim(claim) => {
            let row = vec![canvas.theme.name(&claim.member), canvas.span(Role::Code, format!(" {}", claim.path))];
            (vec![row], note([claim.checkout.branch.clone(), claim.issue.clone(), Some(canvas.age(claim.since))]))
        }
    };
    let indent = [canvas.span(Role::Text, "  ")];
    rows.extend(wrap_indented(&indent, &indent, &[canvas.span(Role::Dim, note)], width));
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

fn details_panel(canvas: &mut Canvas<'_>, area: Rect) {
    let state = canvas.state;
    let focused = state.pane == Pane::Main;
    canvas.target(area, Target::Pane(Pane::Main));
    if let Some(BoardRow::Queued(entry)) = state.selected_board_row() {
        let inside = canvas.titled(area, &entry.review.to_string(), focused);
        let mut rows = canvas.wrapped(Role::Strong, &entry.title, inside.width.into());
        rows.extend(wrap_row(&[checks::status(canvas, entry)], inside.width.into()));
        rows.extend(checks::output_so_far(canvas, entry));
        return canvas.page(inside, &rows, state.selection.scroll);
    }
    let task = state.selected_task();
    let has_project = project_facts(state).next().is_some();
    let title =
        task.map_or_else(|| if has_project { "Project" } else { "Members" }.to_owned(), |task| task.id.to_string());
    let inside = canvas.titled(area, &title, focused);
    let width = usize::from(inside.width);
    let mut sections = Vec::from_iter(task.map(|task| tasks::details(canvas, task, width)));
    if has_project {
        let heading = task.map(|_| vec![canvas.span(Role::Heading, "Project")]);
        let facts = project_facts(state).flat_map(|(label, text)| canvas.fact(label, Role::Text, text, width));
        sections.push(heading.into_iter().chain(facts).collect());
    }
    for member in &state.snapshot.members {
        let work = unlisted_work(state, member);
        if !work.is_empty() {
            let facts = work.iter().flat_map(|(label, role, text)| canvas.fact(label, *role, text, width));
            sections.push([roster::name_row(canvas, member)].into_iter().chain(facts).collect());
        }
    }
    canvas.page(inside, &sections.join(&Row::new()), state.selection.scroll);
}

fn project_facts(state: &State) -> impl Iterator<Item = (&'static str, &str)> {
    let board = &state.snapshot.board;
    board.project.iter().flat_map(Project::facts).chain(board.milestone.as_deref().map(|text| ("milestone", text)))
}

/// A member's status and plans, without the task that the list shows as its own, or that task's plan.
fn unlisted_work(state: &State, member: &Member) -> Vec<(&'static str, Role, String)> {
    let tasks = state.snapshot.tasks.groups.iter().flat_map(|group| &group.tasks);
    let listed = Vec::from_iter(tasks.filter(|task| task.owner_id() == Some(member.id)).map(Task::label));
    let mut facts = member_card::work_facts(state, member);
    facts.retain(|(.., text)| !listed.iter().any(|label| text.ends_with(label)));
    facts
}

pub fn blocker_rows(canvas: &Canvas<'_>, blocker: &Blocker, width: usize) -> Vec<Row> {
    let body = [canvas.theme.name(&blocker.member), canvas.span(Role::Text, format!(" {}", blocker.text))];
    wrap_indented(&[canvas.span(Role::Blocker, "▲ ")], &[canvas.span(Role::Text, "  ")], &body, width)
}

pub fn decision_rows(canvas: &Canvas<'_>, decision: &Decision, width: usize) -> Vec<Row> {
    let body = [
        canvas.span(Role::Text, format!("{} = ", decision.what)),
        canvas.span(Role::Strong, &decision.value),
        canvas.span(Role::Dim, "  by "),
        canvas.theme.name(&decision.by),
    ];
    wrap_indented(&[], &[canvas.span(Role::Text, "  ")], &body, width)
}

pub fn remembered_rows(canvas: &Canvas<'_>, item: &item::Item, width: usize) -> Vec<Row> {
    let whose = if item.is_the_persons() {
        canvas.span(Role::Person, "yours: ")
    } else {
        canvas.span(Role::Warning, format!("unverified, from {}: ", item.author))
    };
    let body = [whose, canvas.span(Role::Text, headline(&item.content.text))];
    wrap_indented(&[], &[canvas.span(Role::Text, "  ")], &body, width)
}
