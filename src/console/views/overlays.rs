//! What opens over a view: prompts, the palette, confirmations and pagers.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::{Canvas, Item, cells, inner_width};
use super::{checks, digest, entry, help, launch, member_card, other_teams, picker, report, search, shutdown, steps};
use crate::console::keymap::{Action, Context};
use crate::console::requests::options;
use crate::console::state::{Choice, Field, Overlay, PagerContent, Prompt};
use crate::console::theme::Role;
use crate::console::widgets::{FieldRows, justify, wrap_row};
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
        Some(Overlay::Teams(_)) => other_teams::list(canvas, area),
        Some(Overlay::HelpSearch { field, scroll }) => help::draw(canvas, area, Some(field), *scroll),
        Some(Overlay::Report { selected, .. }) => report::draw(canvas, area, *selected),
        Some(Overlay::Pick(picker)) => picker::draw(canvas, area, picker),
        Some(Overlay::Digest(_)) => digest::draw(canvas, area),
        &Some(Overlay::Pager { content, scroll }) => match content {
            PagerContent::Help => help::draw(canvas, area, None, scroll),
            PagerContent::Message(_) => message(canvas, area, scroll),
            PagerContent::Member(member) => member_card::draw(canvas, area, member, scroll),
            PagerContent::Steps(_) => steps::page(canvas, area, scroll),
            PagerContent::Panes => panes(canvas, area, scroll),
            PagerContent::Autopilot => autopilot(canvas, area, scroll),
            PagerContent::CheckOutput(review) => checks::output(canvas, area, review, scroll),
        },
    }
}

/// Draws at the foot of `area`, and returns what is left above.
pub fn prompt(canvas: &mut Canvas<'_>, area: Rect, prompt: &Prompt) -> Rect {
    let layout = FieldRows::new(&prompt.field, inner_width(area.width), (area.height / 3).into());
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
            rows: vec![justify(left, vec![canvas.span(Role::Key, each.key)], list.width.into())],
            target: None,
            selected: index == selected,
        }
    });
    canvas.list(list, items.collect(), true);
}

fn confirm(canvas: &mut Canvas<'_>, area: Rect, title: &str, question: &str, choices: &[Choice], marked: usize) {
    let outer = if choices.is_empty() { 64 } else { 72 };
    let width = inner_width(area.width.min(outer));
    let mut rows = canvas.wrapped_lines(Role::Text, question, width);
    for (index, choice) in choices.iter().enumerate() {
        rows.extend(options::option(canvas, choice.label, index == marked, width));
    }
    let no = canvas.state.preferences.keymap.key_in(Context::Confirm, Action::Close);
    let mut keys = canvas.hint(Action::Yes, "yes");
    keys.extend([canvas.span(Role::Key, no), canvas.span(Role::Dim, " no")]);
    rows.extend([Vec::new(), keys]);
    let inside = canvas.popup(area, title, outer, rows.len());
    canvas.rows(inside, rows);
}

fn panes(canvas: &mut Canvas<'_>, area: Rect, scroll: usize) {
    const WIDTH: u16 = 100;
    let width = inner_width(area.width.min(WIDTH));
    let mut rows = canvas.wrapped_lines(Role::Text, &canvas.state.panes, width);
    rows.extend([Vec::new(), vec![canvas.span(Role::Dim, ":attach NAME PANE [KIND] makes one a member")]]);
    canvas.popup_page(area, "Panes", WIDTH, &rows, scroll);
}

fn autopilot(canvas: &mut Canvas<'_>, area: Rect, scroll: usize) {
    let width = inner_width(area.width.min(PAGER_WIDTH));
    let rows = canvas.wrapped_lines(Role::Text, &canvas.state.autopilot_page, width);
    canvas.popup_page(area, "Autopilot", PAGER_WIDTH, &rows, scroll);
}

fn message(canvas: &mut Canvas<'_>, area: Rect, scroll: usize) {
    let Some(message) = &canvas.state.snapshot.message else { return };
    let width = inner_width(area.width.min(PAGER_WIDTH));
    let receipts: Vec<String> = message
        .deliveries
        .iter()
        .map(|each| format!("{} {}", canvas.theme.name(&each.to).content, each.state))
        .collect();
    let mut rows = wrap_row(&entry::heading(canvas, message), width);
    if !receipts.is_empty() {
        rows.extend(canvas.wrapped(Role::Dim, &receipts.join(" · "), width));
    }
    rows.push(Vec::new());
    rows.extend(canvas.layout_cache.markdown(&message.text, width, canvas.theme).iter().map(|line| line.row.clone()));
    let thread = &canvas.state.snapshot.thread;
    if thread.len() > 1 {
        rows.extend([Vec::new(), vec![canvas.span(Role::Heading, "Thread")]]);
        for reply in thread {
            let role = if reply.id == message.id { Role::Strong } else { Role::Text };
            let mut row = entry::heading(canvas, reply);
            row.push(canvas.span(role, format!("  {}", headline(&reply.text))));
            rows.push(row);
        }
    }
    canvas.popup_page(area, &format!("Message {}", message.id), PAGER_WIDTH, &rows, scroll);
}
