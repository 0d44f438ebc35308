//! Needs you: the queue of requests, beside the one that `review` shows.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;

use super::canvas::{Canvas, Item};
use crate::console::labels::Labels;
use crate::console::review;
use crate::console::state::{Pane, Target};
use crate::console::theme::Role;
use crate::console::widgets::spread;
use crate::team::request::{Request, RequestKind, RequestState, Verdict};
use crate::text::counted;

const SIDE_BY_SIDE: u16 = 72;

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let state = canvas.state;
    if state.snapshot.requests.is_empty() {
        let inside = canvas.titled(area, "Needs you", false);
        let help = "Plans, questions and emergency requests will wait here.";
        return canvas.placeholder(
            inside,
            vec![vec![canvas.span(Role::Strong, "Nothing needs you")], vec![canvas.span(Role::Dim, help)]],
        );
    }
    let list_width = if area.width >= SIDE_BY_SIDE { (area.width / 3).min(48) } else { 0 };
    let [list, main] = area.layout(&Layout::horizontal([Constraint::Length(list_width), Constraint::Fill(1)]));
    // While a review is read, its files take the place of the queue.
    let files = if state.pane == Pane::Main && !list.is_empty() { review::diff::shown(state) } else { None };
    match files {
        Some(shown) => review::diff::column(canvas, list, shown),
        None if list.is_empty() => {}
        None => queue(canvas, list),
    }
    canvas.target(main, Target::Pane(Pane::Main));
    review::draw(canvas, main, files.is_none());
}

fn queue(canvas: &mut Canvas<'_>, area: Rect) {
    let state = canvas.state;
    let focused = state.pane == Pane::List;
    canvas.target(area, Target::Pane(Pane::List));
    let inside = canvas.titled(area, "Needs you", focused);
    let mut items = Vec::new();
    let mut heading_due = true;
    for request in &state.snapshot.requests {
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
    let (role, mark) = match (request.state, request.verdict(), request.kind()) {
        (RequestState::Open, _, RequestKind::Emergency) => (Role::Emergency, "!"),
        (RequestState::Open, _, RequestKind::Plan) => (Role::Request, "◆"),
        (RequestState::Open, ..) => (Role::Request, "?"),
        (_, Some(Verdict::Approved), _) => (Role::Success, "✓"),
        (_, Some(Verdict::Rejected), _) => (Role::Blocker, "✗"),
        (_, Some(Verdict::Replied), _) => (Role::Dim, "↳"),
        (_, None, _) => (Role::Dim, "-"),
    };
    canvas.span(role, mark)
}

/// In one line.
pub fn compact_item(canvas: &Canvas<'_>, request: &Request, width: usize) -> Item {
    let left = vec![
        mark(canvas, request),
        Span::raw(" "),
        canvas.theme.name(&request.author),
        canvas.span(Role::Text, format!(" {}", request.title)),
    ];
    let rows = vec![spread(left, vec![canvas.span(Role::Dim, canvas.age(request.asked_at))], width)];
    Item { rows, target: Some(Target::Request(request.id)), selected: false }
}

pub fn item(canvas: &Canvas<'_>, request: &Request, width: usize, selected: bool) -> Item {
    let text = if request.is_open() { Role::Text } else { Role::Dim };
    let left = vec![
        mark(canvas, request),
        canvas.span(text, format!(" {} ", Labels::of(request).name)),
        canvas.theme.name(&request.author),
    ];
    let age = vec![canvas.span(Role::Dim, canvas.age(request.closed_at.unwrap_or(request.asked_at)))];
    let mut rows = vec![spread(left, age, width), vec![canvas.span(text, format!("  {}", request.title))]];
    if request.holds > 0 {
        rows.push(vec![canvas.span(Role::Warning, format!("  holds {}", counted(request.holds, "task")))]);
    }
    Item { rows, target: Some(Target::Request(request.id)), selected }
}
