//! The other teams: in the header, and as a list.

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::canvas::{Canvas, Item, inner_width};
use crate::console::next_step;
use crate::console::theme::Role;
use crate::console::widgets::{Row, row_width, wrap_indented};
use crate::console::workers::TeamSummary;
use crate::team::error::{Code, Error};
use crate::text::truncate;

const NAME_CELLS: usize = 20;
const LIST_WIDTH: u16 = 100;

/// Those that need the person, then those in trouble, then those at work: as many as fit in `cells`.
pub fn in_header(canvas: &Canvas<'_>, cells: usize) -> Vec<Span<'static>> {
    let mut entries = Vec::new();
    for summary in canvas.state.other_teams() {
        let name = truncate(&summary.team.name, NAME_CELLS);
        entries.push(match &summary.activity {
            Some(Ok(activity)) if !activity.waiting.is_empty() => {
                (0, activity.waiting.len(), canvas.span(Role::Request, format!("{name} {}", activity.waiting.len())))
            }
            Some(Err(error)) => (1, 0, canvas.span(Role::Warning, format!("{name} {}", trouble(error)))),
            Some(Ok(activity)) if activity.online > 0 => (2, 0, canvas.span(Role::Dim, format!("{name} 0"))),
            _ => continue,
        });
    }
    entries.sort_by_key(|(rank, ..)| *rank);
    let first = |count: usize| {
        let (named, rest) = entries.split_at(count);
        let mut spans: Vec<_> = named.iter().map(|(.., span)| span.clone()).collect();
        match rest.iter().map(|(_, waiting, _)| waiting).sum() {
            _ if rest.is_empty() => {}
            0 => spans.push(canvas.span(Role::Dim, format!("+{}", crate::text::counted(rest.len(), "team")))),
            waiting @ 1_usize.. => spans.push(canvas.span(Role::Request, format!("{waiting} elsewhere"))),
        }
        spans
    };
    let fits = |spans: &Vec<Span<'static>>| row_width(&canvas.join(spans.clone(), " · ")) <= cells;
    (1..=entries.len()).rev().map(first).find(fits).unwrap_or_else(|| first(0))
}

pub fn list(canvas: &mut Canvas<'_>, area: Rect) {
    let width = inner_width(area.width.min(LIST_WIDTH));
    let selected = canvas.state.selected_team();
    let item =
        |summary| Item { rows: entry(canvas, summary, width), target: None, selected: Some(summary) == selected };
    let mut items: Vec<Item> = canvas.state.teams.iter().map(item).collect();
    let help = match canvas.state.teams.len() {
        0 => "No other team is known here.",
        _ => ":team NAME goes to one, and :forget NAME takes it off this list.",
    };
    items.push(Item::plain([vec![Vec::new()], canvas.wrapped(Role::Dim, help, width)].concat()));
    canvas.popup_list(area, "Teams", LIST_WIDTH, items);
}

fn entry(canvas: &Canvas<'_>, summary: &TeamSummary, width: usize) -> Vec<Row> {
    let mut about = summary.team.mailbox.display().to_string();
    let (role, status) = match &summary.activity {
        _ if summary.team.mailbox == canvas.state.mailbox => (Role::Success, "on screen".to_owned()),
        None => (Role::Dim, "not watched".to_owned()),
        Some(Ok(activity)) if activity.waiting.is_empty() => (Role::Dim, format!("{} online", activity.online)),
        Some(Ok(activity)) => {
            (Role::Request, format!("{} online · {} waiting", activity.online, activity.waiting.len()))
        }
        Some(Err(error)) => {
            about = next_step::explain(error);
            (Role::Warning, trouble(error).to_owned())
        }
    };
    let indent = [canvas.span(Role::Text, "  ")];
    let title = [canvas.span(Role::Strong, format!("{}  ", summary.team.name)), canvas.span(role, status)];
    [
        wrap_indented(&[], &indent, &title, width),
        wrap_indented(&indent, &indent, &[canvas.span(Role::Dim, about)], width),
    ]
    .concat()
}

const fn trouble(error: &Error) -> &'static str {
    match error.code {
        Code::NoMailbox | Code::MailboxReplaced => "deleted",
        Code::MailboxDamaged => "damaged",
        Code::MailboxTooNew => "too new",
        _ => "unreadable",
    }
}
