//! The report, as a list that leads to each diff.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Item, inner_width};
use crate::console::state::Target;
use crate::console::theme::Role;
use crate::console::widgets::{Row, justify, row_width, wrap_indented};
use crate::team::work::report::{COLUMNS, Line, aligned};
use crate::text::one_line;

const WIDTH: u16 = 120;

pub fn draw(canvas: &mut Canvas<'_>, area: Rect, selected: usize) {
    let Some(report) = &canvas.state.snapshot.report else { return };
    let width = inner_width(area.width.min(WIDTH));
    let total = match report.sections().next() {
        Some(_) => canvas.wrapped(Role::Strong, &report.total().to_string(), width),
        None => canvas.wrapped(Role::Dim, "Nothing was done, and nothing waits", width),
    };
    let mut items = vec![Item::plain(total)];
    let mut indexes = 0..;
    for section in report.sections() {
        let heading = vec![canvas.span(Role::Heading, &section.heading)];
        items.push(Item::plain(vec![
            Vec::new(),
            justify(heading, vec![canvas.span(Role::Dim, aligned(COLUMNS))], width),
        ]));
        items.extend(section.lines.iter().zip(&mut indexes).map(|(line, index)| Item {
            rows: rows(canvas, line, width),
            target: Some(Target::ReportLine(index)),
            selected: index == selected,
        }));
        if section.more > 0 {
            items.push(Item::plain(vec![vec![canvas.span(Role::Dim, format!("… {} more", section.more))]]));
        }
    }
    let title = format!("Report of the last {}", canvas.age(report.since));
    canvas.popup_list(area, &title, WIDTH, items);
}

/// The status goes under the title where one row would cut either.
fn rows(canvas: &Canvas<'_>, line: &Line, width: usize) -> Vec<Row> {
    let figures = if line.effort.is_some() { aligned(line.figures()) } else { String::new() };
    let figures = vec![canvas.span(Role::Text, figures)];
    let label = canvas.span(Role::Text, one_line(&line.label()));
    let status = canvas.span(Role::Dim, one_line(&line.status));
    let both = canvas.join([label.clone(), status.clone()], "  ");
    if row_width(&both) + row_width(&figures) < width {
        return vec![justify(both, figures, width)];
    }
    let indent = [canvas.span(Role::Text, "  ")];
    [vec![justify(vec![label], figures, width)], wrap_indented(&indent, &indent, &[status], width)].concat()
}
