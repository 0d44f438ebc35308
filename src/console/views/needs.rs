//! Needs you: the queue of requests, beside the one that is open.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;

use super::canvas::{Canvas, Item, TWO_COLUMNS};
use crate::console::labels::RequestLabels;
use crate::console::requests;
use crate::console::state::{Pane, State, Target};
use crate::console::theme::Role;
use crate::console::widgets::justify;
use crate::team::requests::{Request, Verdict};
use crate::text::counted;

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let state = canvas.state;
    if state.listed_requests().next().is_none() {
        let inside = canvas.titled(area, "Needs you", false);
        let help = "Plans, questions and emergency requests will wait here.";
        return canvas.placeholder(
            inside,
            vec![vec![canvas.span(Role::Strong, "Nothing needs you")], vec![canvas.span(Role::Dim, help)]],
        );
    }
    let list_width = if area.width >= TWO_COLUMNS { (area.width / 3).min(48) } else { 0 };
    let [list, main] = area.layout(&Layout::horizontal([Constraint::Length(list_width), Constraint::Fill(1)]));
    // While a review is read, its files take the place of the queue.
    if state.pane == Pane::Main && requests::review::shown(state).is_some() {
        return requests::draw(canvas, area, list.width);
    }
    if !list.is_empty() {
        queue(canvas, list);
    }
    requests::draw(canvas, main, 0);
}

fn queue(canvas: &mut Canvas<'_>, area: Rect) {
    let state = canvas.state;
    let focused = state.pane == Pane::List;
    canvas.target(area, Target::Pane(Pane::List));
    let inside = canvas.titled(area, "Needs you", focused);
    let mut items = Vec::new();
    let mut heading_due = true;
    for request in state.listed_requests() {
        if !request.is_open() && std::mem::take(&mut heading_due) {
            let gap =
                if items.is_empty() { vec![vec![canvas.span(Role::Dim, "Nothing waits for you")]] } else { Vec::new() };
            items.push(Item::plain([gap, vec![Vec::new(), vec![canvas.span(Role::Title, "Earlier")]]].concat()));
        }
        items.push(item(canvas, request, inside.width.into(), Some(request.id) == state.queue.selected));
    }
    canvas.list(inside, items, focused);
}

fn mark(canvas: &Canvas<'_>, request: &Request) -> Span<'static> {
    let (role, mark) = match request.verdict() {
        _ if request.awaits_check() => (Role::Dim, "…"),
        _ if request.is_open() => RequestLabels::of(request).mark,
        Some(Verdict::Approved) => (Role::Success, "✓"),
        Some(Verdict::Rejected) => (Role::Blocker, "✗"),
        Some(Verdict::Replied) => (Role::Dim, "↳"),
        None => (Role::Dim, "-"),
    };
    canvas.span(role, mark)
}

/// Whether its page has the words of its title. Plans and reviews are long, and known by their titles.
fn page_shows_title(state: &State, request: &Request) -> bool {
    requests::on_screen(state).is_some_and(|detail| {
        let is_long = detail.plan_state.is_some() || detail.review.is_some();
        detail.request.id == request.id && !is_long && requests::text_has_title(&detail.request)
    })
}

/// In one line.
pub fn compact_item(canvas: &Canvas<'_>, request: &Request, width: usize) -> Item {
    let left = vec![
        mark(canvas, request),
        Span::raw(" "),
        canvas.theme.name(&request.author),
        canvas.span(Role::Text, format!(" {}", request.title)),
    ];
    let rows = vec![justify(left, vec![canvas.span(Role::Dim, canvas.age(request.asked_at))], width)];
    Item { rows, target: Some(Target::Request(request.id)), selected: false }
}

pub fn item(canvas: &Canvas<'_>, request: &Request, width: usize, selected: bool) -> Item {
    let text = if request.is_open() { Role::Text } else { Role::Dim };
    let left = vec![
        mark(canvas, request),
        canvas.span(text, format!(" {} ", RequestLabels::of(request).name)),
        canvas.theme.name(&request.author),
    ];
    let age = vec![canvas.span(Role::Dim, canvas.age(request.closed_at.unwrap_or(request.asked_at)))];
    let about = if selected && page_shows_title(canvas.state, request) {
        canvas.span(Role::Dim, format!("  {}", request.label()))
    } else {
        canvas.span(text, format!("  {}", request.title))
    };
    let mut rows = vec![justify(left, age, width), vec![about]];
    if request.dependent_count > 0 {
        rows.push(vec![canvas.span(Role::Warning, format!("  holds {}", counted(request.dependent_count, "task")))]);
    }
    Item { rows, target: Some(Target::Request(request.id)), selected }
}
