//! The search field and its hits.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::{Canvas, Item};
use super::entry;
use crate::console::state::Field;
use crate::console::theme::Role;
use crate::console::widgets::{Row, highlight, justify};
use crate::console::workers::{Hit, SearchResult};
use crate::team::mail::search::SearchRecord;
use crate::text::counted;

pub fn draw(canvas: &mut Canvas<'_>, area: Rect, field: &Field, selected: usize) {
    let inside = canvas.popup(area, "Search", 120, area.height.into());
    let [line, status, list] =
        inside.layout(&Layout::vertical([Constraint::Length(1), Constraint::Length(1), Constraint::Fill(1)]));
    canvas.command_line(line, "/", field);
    let found = canvas.state.search_result.as_ref();
    if field.is_empty() {
        canvas.row(
            status,
            vec![canvas.span(
                Role::Dim,
                "Messages, plans, reviews, landings, tasks, decisions. Filters: from: to: kind: since:2h",
            )],
        );
        return;
    }
    let note = match found {
        Some(SearchResult { typed, hits, .. }) if *typed == field.text() => match hits {
            Ok(hits) => canvas.span(Role::Dim, format!("{}, newest first", counted(hits.len(), "hit"))),
            Err(error) => canvas.span(Role::Warning, &error.message),
        },
        _ => canvas.span(Role::Dim, "searching…"),
    };
    canvas.row(status, vec![note]);
    let Some(SearchResult { term, hits: Ok(hits), .. }) = found else { return };
    // Only those that can show, since this runs at every key.
    let items = hits.iter().enumerate().take(selected + usize::from(list.height)).map(|(index, hit)| {
        let day = vec![canvas.span(Role::Dim, canvas.local(hit.at()).strftime("%-d %b").to_string())];
        let (heading, text) = match hit {
            Hit::Message(message) => (entry::hit_heading(canvas, message), &message.text),
            Hit::Record(record) => (record_heading(canvas, record), &record.text),
        };
        let text = highlight(vec![canvas.span(Role::Text, format!("  {text}"))], term, canvas.theme.style(Role::Found));
        Item { rows: vec![justify(heading, day, list.width.into()), text], target: None, selected: index == selected }
    });
    canvas.list(list, items.collect(), true);
}

/// `09:14 plan by mika · pln-001 Rotate keys`.
fn record_heading(canvas: &Canvas<'_>, record: &SearchRecord) -> Row {
    vec![
        canvas.span(Role::Dim, canvas.local(record.at).strftime("%H:%M ").to_string()),
        canvas.span(Role::Request, format!("{} by ", record.kind)),
        canvas.theme.name(&record.author),
        canvas.span(Role::Strong, format!(" · {}", record.title)),
    ]
}
