//! What opens over a view: prompts, the palette, confirmations and pagers.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::{Canvas, Item, cells};
use super::{card, checks, entry, launch, search, shutdown};
use crate::console::keymap::Action;
use crate::console::requests::options;
use crate::console::state::{Choice, Field, Overlay, PagerContent, Prompt};
use crate::console::theme::Role;
use crate::console::widgets::{FieldRows, Row, hang, spread};
use crate::text::headline;

pub const PAGER_WIDTH: u16 = 110;

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    match &canvas.state.overlay {
        None | Some(Overlay::Prompt(_)) => {}
        Some(Overlay::Launch(form)) => launch::form(canvas, area, form),
        Some(Overlay::Shutdown) => shutdown::dialog(canvas, area),
        Some(Overlay::Palette { field, selected }) => palette(canvas, area, field, *selected),
        Some(Overlay::Search { field, selected, .. }) => search::draw(canvas, area, field, *selected),
        Some(Overlay::Confirm { question, .. } | Overlay::ConfirmQuit(question)) => {
            confirm(canvas, area, "Confirm", question, &[], 0)
        }
        Some(Overlay::Choose { title, question, choices, marked }) => {
            confirm(canvas, area, title, question, choices, *marked)
        }
        Some(Overlay::Pager { content: PagerContent::CheckOutput(review), scroll }) => {
            checks::output(canvas, area, *review, *scroll)
        }
        Some(Overlay::Pager { content: PagerContent::Member(member), scroll }) => {
            card::draw(canvas, area, *member, *scroll)
        }
        Some(Overlay::Pager { content: PagerContent::Steps(_), scroll }) => super::steps::page(canvas, area, *scroll),
        Some(Overlay::Pager { content: PagerContent::Panes, scroll }) => panes(canvas, area, *scroll),
        Some(Overlay::Pager { content: PagerContent::Autopilot, scroll }) => autopilot(canvas, area, *scroll),
        Some(Overlay::Teams(_)) => super::teams::list(canvas, area),
        Some(Overlay::Pager { content: PagerContent::Help, scroll }) => super::help::draw(canvas, area, None, *scroll),
        Some(Overlay::HelpSearch { field, scroll }) => super::help::draw(canvas, area, Some(field), *scroll),
        Some(Overlay::Report { selected, .. }) => super::report::draw(canvas, area, *selected),
        Some(Overlay::Pick(picker)) => super::picker::draw(canvas, area, picker),
        Some(Overlay::Digest(_)) => super::digest::draw(canvas, area),
        Some(Overlay::Pager { content: PagerContent::Message(_), scroll }) => message(canvas, area, *scroll),
    }
}

/// Draws at the foot of `area`, and returns what is left above.
pub fn prompt(canvas: &mut Canvas<'_>, area: Rect, prompt: &Prompt) -> Rect {
    let layout = FieldRows::new(&prompt.field, area.width.saturating_sub(4).into(), (area.height / 3).into());
    let [above, own] =
        area.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(cells(layout.rows.len() + 2))]));
    let inside = canvas.titled(own, &prompt.title, true);
    canvas.field(inside, &layout, true);
    above
}

fn palette(canvas: &mut Canvas<'_>, area: Rect, field: &Field, selected: usize) {
    let inside = canvas.popup(area, "Commands", 90, 14);
    let [line, list] = inside.layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]));
    canvas.command_line(line, ":", field);
    let items = canvas.state.suggestions().into_iter().enumerate().map(|(index, each)| {
        let left = vec![canvas.span(Role::Strong, format!("{:26} ", each.name)), canvas.span(Role::Dim, each.help)];
        Item {
            rows: vec![spread(left, vec![canvas.span(Role::Key, each.key)], list.width.into())],
            target: None,
            selected: index == selected,
        }
    });
    canvas.list(list, items.collect(), true);
}

fn confirm(canvas: &mut Canvas<'_>, area: Rect, title: &str, question: &str, choices: &[Choice], marked: usize) {
    let outer = if choices.is_empty() { 64 } else { 72 };
    let width = usize::from(area.width.min(outer).saturating_sub(4));
    let mut rows: Vec<Row> = question.lines().flat_map(|line| canvas.wrapped(Role::Text, line, width)).collect();
    for (index, choice) in choices.iter().enumerate() {
        rows.extend(options::option(canvas, choice.label, index == marked, width));
    }
    rows.extend([
        Vec::new(),
        [canvas.hint(Action::Yes, "yes"), vec![canvas.span(Role::Key, "n"), canvas.span(Role::Dim, " no")]].concat(),
    ]);
    let inside = canvas.popup(area, title, outer, rows.len());
    canvas.rows(inside, rows);
}

fn panes(canvas: &mut Canvas<'_>, area: Rect, scroll: usize) {
    const WIDTH: u16 = 100;
    let width = usize::from(area.width.min(WIDTH).saturating_sub(4));
    let mut rows: Vec<Row> =
        canvas.state.panes.lines().flat_map(|pane| canvas.wrapped(Role::Text, pane, width)).collect();
    rows.extend([Vec::new(), vec![canvas.span(Role::Dim, ":attach NAME PANE [KIND] makes one a member")]]);
    let inside = canvas.popup(area, "Panes", WIDTH, rows.len());
    canvas.page(inside, &[&rows], scroll);
}

fn autopilot(canvas: &mut Canvas<'_>, area: Rect, scroll: usize) {
    let width = usize::from(area.width.min(PAGER_WIDTH).saturating_sub(4));
    let lines = canvas.state.autopilot_page.lines();
    let rows: Vec<Row> = lines.flat_map(|line| canvas.wrapped(Role::Text, line, width)).collect();
    let inside = canvas.popup(area, "Autopilot", PAGER_WIDTH, rows.len());
    canvas.page(inside, &[&rows], scroll);
}

fn message(canvas: &mut Canvas<'_>, area: Rect, scroll: usize) {
    let Some(message) = &canvas.state.snapshot.message else { return };
    let width = usize::from(area.width.min(PAGER_WIDTH).saturating_sub(4));
    let receipts: Vec<String> = message
        .deliveries
        .iter()
        .map(|each| format!("{} {}", canvas.theme.name(&each.to).content, each.state))
        .collect();
    let mut head = hang(&[], &[], &entry::heading(canvas, message), width);
    if !receipts.is_empty() {
        head.extend(canvas.wrapped(Role::Dim, &receipts.join(" · "), width));
    }
    head.push(Vec::new());
    let mut thread = Vec::new();
    let replies = &canvas.state.snapshot.thread;
    if replies.len() > 1 {
        thread.extend([Vec::new(), vec![canvas.span(Role::Heading, "Thread")]]);
        for reply in replies {
            let role = if reply.id == message.id { Role::Strong } else { Role::Text };
            let mut row = entry::heading(canvas, reply);
            row.push(canvas.span(role, format!("  {}", headline(&reply.text))));
            thread.push(row);
        }
    }
    let body = canvas.layout_cache.markdown(&message.text, width, canvas.theme);
    let body: Vec<Row> = body.iter().map(|line| line.row.clone()).collect();
    let inside =
        canvas.popup(area, &format!("Message {}", message.id), PAGER_WIDTH, head.len() + body.len() + thread.len());
    canvas.page(inside, &[&head, &body, &thread], scroll);
}
