//! Draws the selected request: its frame, its page with the cursor, and its options.

use ratatui::layout::{Constraint, Layout, Rect};

use super::document::Document;
use super::page::{Content, Page, Position};
use super::queue::Part;
use super::{hints, on_screen, options, review};
use crate::console::labels::RequestLabels;
use crate::console::state::{Pane, Target};
use crate::console::theme::Role;
use crate::console::views::{Canvas, height_of};
use crate::team::requests::Request;
use crate::text::counted;

const WIDEST: usize = 110;
const NARROWEST_TWO_COLUMNS: u16 = 100;
/// With less than this for its code, a file takes the place of the list too.
const NARROWEST_BESIDE_FILES: u16 = 60;
/// The columns of a panel's borders and margins.
const FRAME: u16 = 4;

/// A review's files may take up to `files_width` of `area`.
pub fn draw(canvas: &mut Canvas<'_>, area: Rect, files_width: u16) {
    let state = canvas.state;
    let fits_two_columns = area.width >= NARROWEST_TWO_COLUMNS + FRAME;
    let files = review::shown(state).filter(|_| files_width > 0);
    let lists_files = files.is_none();
    let whole = area;
    let area = files.map_or(area, |shown| beside_files(canvas, area, shown, files_width, fits_two_columns));
    canvas.target(area, Target::Pane(Pane::Main));
    let Some(detail) = on_screen(state) else {
        canvas.titled(area, "", false);
        return;
    };
    let request = &detail.request;
    let inside = frame(canvas, area, request, files.filter(|_| area == whole).map(review::progress));
    // Prose is hard to read in long lines, and code when it is wrapped.
    let widest = if matches!(state.queue.reading.part, Part::File(_)) { usize::MAX } else { WIDEST };
    let width = usize::from(inside.width).min(widest);
    let mut document = Document::of(canvas, detail, lists_files, width);
    let options = options::rows(canvas, request, width);
    let spare_rows = usize::from(inside.height).saturating_sub(document.height() + 1);
    let mut choices = if options.len() <= spare_rows.max(usize::from(inside.height / 2)) {
        options.into_iter().map(|(row, _)| row).collect()
    } else {
        document.append(options);
        vec![options::reminder(canvas, request, width)]
    };
    // Under a short request its answers follow at once, with their keys. A review has those after its last file.
    if request.is_open() && detail.review.is_none() && state.overlay.is_none() {
        let gap = Vec::from_iter((!choices.is_empty()).then(Vec::new));
        let keys = [gap, hints::answer_rows(canvas, width)].concat();
        if document.height() + 1 + choices.len() + keys.len() <= inside.height.into() {
            choices.extend(keys);
        }
    }
    let needed = u16::try_from(document.height() + 1 + choices.len()).unwrap_or(u16::MAX);
    let inside = if choices.is_empty() { inside } else { Rect { height: inside.height.min(needed), ..inside } };
    // The row under a page says when there is more of it, so the options start below that.
    let parts = Layout::vertical([Constraint::Min(1), height_of(&choices)]).spacing(u16::from(!choices.is_empty()));
    let [page_area, choices_area] = inside.layout(&parts);
    canvas.rows(choices_area, choices);

    let (rows, contents) = document.rows();
    let part = state.queue.reading.part.clone();
    let page = Page {
        revision: request.revision(),
        part,
        rows: contents,
        visible: page_area.height.into(),
        hides_unread: document.hides_unread(state, detail),
    };
    let position = page.position(state.queue.reading.cursor.as_ref());
    let term = state.queue.reading.search.as_ref().map(|search| search.term.as_str());
    let visible = rows.iter().skip(position.top).take(page.visible);
    let painted = Vec::from_iter(visible.map(|line| canvas.painted(line, term)));
    canvas.window(page_area, painted, rows.len(), position.top);
    gutter(canvas, page_area, &page, position);
    // In a window too small to show any of it, it cannot be answered.
    canvas.drawn.is_too_small = page_area.height == 0 || page_area.width < 20;
    if !canvas.drawn.is_too_small {
        canvas.drawn.page = Some(page);
        canvas.drawn.fits_two_columns = Some(fits_two_columns);
    }
}

/// Draws the list of files, unless the open one needs its room. Returns the rest of `area`.
fn beside_files(
    canvas: &mut Canvas<'_>,
    area: Rect,
    shown: review::ShownReview<'_>,
    most: u16,
    fits_two_columns: bool,
) -> Rect {
    let files = review::FileList::of(shown);
    let [list, rest] =
        area.layout(&Layout::horizontal([Constraint::Length(files.width(canvas, most)), Constraint::Fill(1)]));
    let is_side_by_side = fits_two_columns && canvas.state.preferences.side_by_side;
    let narrowest = if is_side_by_side { NARROWEST_TWO_COLUMNS } else { NARROWEST_BESIDE_FILES };
    if shown.file().is_some() && rest.width < narrowest + FRAME {
        return area;
    }
    files.draw(canvas, list);
    rest
}

/// `progress` is that of a review whose list of files has given way.
fn frame(canvas: &mut Canvas<'_>, area: Rect, request: &Request, progress: Option<String>) -> Rect {
    let state = canvas.state;
    let name = match &state.queue.reading.part {
        Part::Earlier(plan) => format!("{} r{}, replaced", plan.id, plan.revision),
        _ => RequestLabels::of(request).name,
    };
    let name = canvas.span(Role::Title, format!("{name} · "));
    let size = progress.or_else(|| review::shown(state).map(|shown| shown.detail.review.changes.size()));
    let mut notes = Vec::from_iter(size.map(|size| canvas.span(Role::Dim, size)));
    if state.queue.reading.shows_source {
        notes.push(canvas.span(Role::Dim, "source"));
    }
    if let Some((place, waiting)) = state.snapshot.waiting().enumerate().find(|(_, each)| each.id == request.id) {
        if waiting.dependent_count > 0 {
            notes.push(canvas.span(Role::Warning, format!("holds {}", counted(waiting.dependent_count, "task"))));
        }
        notes.push(canvas.span(Role::Dim, format!("{} of {}", place + 1, state.snapshot.waiting().count())));
    }
    let title = vec![name, canvas.theme.name(&request.author)];
    canvas.panel(area, title, canvas.join(notes, " · "), state.pane == Pane::Main)
}

/// Marks the cursor and its range in the margin, and lets a click move it.
fn gutter(canvas: &mut Canvas<'_>, area: Rect, page: &Page, position: Position) {
    let state = canvas.state;
    let marked = state.queue.reading.marked_lines(page.content(position.row)).unwrap_or_default();
    for (line, (row, content)) in area.rows().zip(page.rows.iter().enumerate().skip(position.top)) {
        canvas.target(line, Target::PageRow(row));
        let mark = match content {
            _ if state.pane != Pane::Main => continue,
            _ if row == position.row => "▸",
            Content::Lines(lines) if marked.contains(&lines.start) => "▌",
            _ => continue,
        };
        canvas.row(Rect { x: line.x.saturating_sub(1), width: 1, ..line }, vec![canvas.span(Role::Key, mark)]);
    }
}
