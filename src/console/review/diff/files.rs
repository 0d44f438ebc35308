//! The list of a review's files, beside the one that is open.

use ratatui::layout::Rect;
use unicode_segmentation::UnicodeSegmentation;

use super::Shown;
use crate::console::review::queue::Part;
use crate::console::state::Target;
use crate::console::theme::Role;
use crate::console::views::{Canvas, Item};
use crate::console::widgets::{Row, row_width, spread};
use crate::team::review::{FileKind, ReviewFile};
use crate::text::width;

pub fn column(canvas: &mut Canvas<'_>, area: Rect, shown: Shown<'_>) {
    let title = shown.since().map_or_else(|| "Files".to_owned(), |round| format!("Since round {}", round.number));
    let changes = &shown.detail.review.changes;
    let all = changes.authors_files().count() + changes.unlisted;
    let viewed = canvas.span(Role::Dim, format!("{}/{all} viewed", all - shown.unviewed()));
    let inside = canvas.panel(area, vec![canvas.span(Role::Title, title)], vec![viewed], false);

    // Only the files around the open one are laid out, since there may be thousands.
    let open = shown.file().map(|(index, _)| index);
    let height = usize::from(inside.height);
    let first = open.unwrap_or(0).saturating_sub(height / 2).min((shown.files().len() + 2).saturating_sub(height));
    let mut items = Vec::new();
    if first == 0 {
        let rows = vec![vec![canvas.span(Role::Text, "  Summary")]];
        let selected = canvas.state.queue.reading.part == Part::Text;
        items.push(Item { rows, target: Some(Target::ReviewFile(None)), selected });
    }
    let mut heading_due = true;
    for (index, file) in shown.files().iter().enumerate().skip(first).take(height + 1) {
        if !file.is_authors() && std::mem::take(&mut heading_due) {
            items.push(Item::plain(vec![vec![canvas.span(Role::Title, "Others' work")]]));
        }
        let rows = vec![file_row(canvas, shown, file, inside.width.into())];
        items.push(Item { rows, target: Some(Target::ReviewFile(Some(index))), selected: open == Some(index) });
    }
    canvas.list(inside, items, false);
}

pub fn file_row(canvas: &Canvas<'_>, shown: Shown<'_>, file: &ReviewFile, cells: usize) -> Row {
    let is_stray = file.is_authors() && !file.in_plan;
    let mark = match (shown.is_viewed(file), is_stray) {
        (true, _) => canvas.span(Role::Success, "✓ "),
        (false, true) => canvas.span(Role::Warning, "! "),
        (false, false) => canvas.span(Role::Text, "  "),
    };
    let size = match &file.belongs_to {
        Some(owner) => vec![canvas.span(Role::Dim, owner)],
        None => size(canvas, file),
    };
    let mut path = canvas.span(if is_stray { Role::Warning } else { Role::Text }, &file.path);
    path.content = tail(&path.content, cells.saturating_sub(row_width(&size) + 3)).into();
    spread(vec![mark, path], size, cells)
}

pub fn size(canvas: &Canvas<'_>, file: &ReviewFile) -> Row {
    if file.kind != FileKind::Text {
        return vec![canvas.span(Role::Dim, file.kind.word())];
    }
    let counts = [(Role::Added, '+', file.added), (Role::Removed, '-', file.removed)];
    let changed = counts.into_iter().filter(|(.., count)| *count > 0);
    canvas.join(changed.map(|(role, sign, count)| canvas.span(role, format!("{sign}{count}"))), " ")
}

/// At most `cells` of a path, from its end, where the file's name is.
fn tail(path: &str, cells: usize) -> String {
    if width(path) <= cells {
        return path.to_owned();
    }
    let mut ends = path.grapheme_indices(true).map(|(at, _)| &path[at..]);
    format!("…{}", ends.find(|end| width(end) < cells).unwrap_or_default())
}
