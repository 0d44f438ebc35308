//! The list of a review's files, beside the one that is open.

use ratatui::layout::Rect;
use unicode_segmentation::UnicodeSegmentation;

use super::ShownReview;
use super::summary::NAMED;
use super::tree::{self, Entry};
use crate::console::requests::queue::Part;
use crate::console::state::Target;
use crate::console::theme::Role;
use crate::console::views::{Canvas, Item, near_selection};
use crate::console::widgets::{Row, justify, row_width};
use crate::team::work::review::{FileKind, ReviewFile};
use crate::text::{first_few, width};

/// The cells of a panel's borders and margins, and those of its top edge that are not its title or its note.
const FRAME: usize = 4;
const TOP_EDGE: usize = 7;
const MARK: usize = 2;
const INDENT: usize = 2;
/// Deeper folders are indented no further, so that names keep their room.
const DEEPEST: usize = 5;

pub struct FileList<'a> {
    shown: ShownReview<'a>,
    entries: Vec<Entry<'a>>,
    title: String,
}

impl<'a> FileList<'a> {
    pub fn of(shown: ShownReview<'a>) -> Self {
        let title = shown.since().map_or_else(|| "Files".to_owned(), |round| format!("Since round {}", round.number));
        Self { shown, entries: tree::entries(shown.files()), title }
    }

    /// The columns that it needs, which do not change as it is read.
    pub fn width(&self, canvas: &Canvas<'_>, most: u16) -> u16 {
        let mut needed = TOP_EDGE + width(&self.title) + format!("{0}/{0} viewed", self.shown.file_count()).len();
        for entry in &self.entries {
            if needed >= most.into() {
                break;
            }
            needed = needed.max(match *entry {
                Entry::Heading(_) => 0,
                Entry::Folder { depth, name } => FRAME + MARK + indent(depth).len() + width(name),
                Entry::File { depth, name, index } => {
                    let note = row_width(&note(canvas, &self.shown.files()[index]));
                    FRAME + MARK + indent(depth).len() + width(name) + 1 + note
                }
            });
        }
        u16::try_from(needed).unwrap_or(most).min(most)
    }

    pub fn draw(self, canvas: &mut Canvas<'_>, area: Rect) {
        let viewed = canvas.span(Role::Dim, progress(self.shown));
        let inside = canvas.panel(area, vec![canvas.span(Role::Title, &self.title)], vec![viewed], false);

        let open = self.shown.file().map(|(index, _)| index);
        let is_open = |entry: &Entry<'_>| matches!(entry, Entry::File { index, .. } if Some(*index) == open);
        let near = near_selection(self.entries.iter().position(is_open).unwrap_or(0), inside);
        let summary = near.contains(&0).then(|| Item {
            rows: vec![vec![canvas.span(Role::Text, "  Summary")]],
            target: Some(Target::ReviewFile(None)),
            selected: canvas.state.queue.reading.part == Part::Text,
        });
        let entries = self.entries.iter().take(near.end() + 1).skip(*near.start());
        let items =
            entries.map(|entry| Item { selected: is_open(entry), ..self.item(canvas, *entry, inside.width.into()) });
        let items = summary.into_iter().chain(items).collect();
        canvas.list(inside, items, false);
    }

    fn item(&self, canvas: &Canvas<'_>, entry: Entry<'_>, cells: usize) -> Item {
        match entry {
            Entry::Heading(heading) => Item::plain(vec![vec![canvas.span(Role::Title, heading)]]),
            Entry::Folder { depth, name } => {
                let margin = " ".repeat(MARK) + &indent(depth);
                let mut name = canvas.span(Role::Dim, name);
                name.content = tail(&name.content, cells.saturating_sub(margin.len())).into();
                Item::plain(vec![vec![canvas.span(Role::Text, margin), name]])
            }
            Entry::File { depth, name, index } => {
                let row = named_row(canvas, self.shown, &self.shown.files()[index], (depth, name), cells);
                Item { rows: vec![row], target: Some(Target::ReviewFile(Some(index))), selected: false }
            }
        }
    }
}

/// Such as `2/3 viewed`.
pub fn progress(shown: ShownReview<'_>) -> String {
    let all = shown.file_count();
    format!("{}/{all} viewed", all - shown.unviewed())
}

/// What follows the last file.
pub fn unviewed_rows(canvas: &Canvas<'_>, shown: ShownReview<'_>, cells: usize) -> Vec<Row> {
    let changes = &shown.detail.review.changes;
    let unviewed = changes.authors_files().filter(|file| !shown.is_marked_viewed(file));
    let mut left = Vec::from_iter(unviewed.map(|file| file.path.clone()));
    left.extend((changes.unlisted > 0).then(|| format!("{} not listed", changes.unlisted)));
    if left.is_empty() {
        return canvas.wrapped(Role::Success, "✓ That was the last. You have viewed every file", cells);
    }
    canvas.wrapped(Role::Warning, &format!("! That was the last. Not viewed: {}", first_few(&left, NAMED)), cells)
}

fn indent(depth: usize) -> String {
    " ".repeat(INDENT * depth.min(DEEPEST))
}

pub fn file_row(canvas: &Canvas<'_>, shown: ShownReview<'_>, file: &ReviewFile, cells: usize) -> Row {
    named_row(canvas, shown, file, (0, &file.path), cells)
}

fn named_row(
    canvas: &Canvas<'_>,
    shown: ShownReview<'_>,
    file: &ReviewFile,
    (depth, name): (usize, &str),
    cells: usize,
) -> Row {
    let is_stray = file.is_authors() && !file.in_plan;
    let mark = match (shown.is_viewed(file), is_stray) {
        (true, _) => canvas.span(Role::Success, "✓ "),
        (false, true) => canvas.span(Role::Warning, "! "),
        (false, false) => canvas.span(Role::Text, "  "),
    };
    let (indent, note) = (indent(depth), note(canvas, file));
    let mut name = canvas.span(if is_stray { Role::Warning } else { Role::Text }, name);
    name.content = tail(&name.content, cells.saturating_sub(MARK + indent.len() + 1 + row_width(&note))).into();
    justify(vec![mark, canvas.span(Role::Text, indent), name], note, cells)
}

fn note(canvas: &Canvas<'_>, file: &ReviewFile) -> Row {
    match (&file.belongs_to, file.kind) {
        (Some(owner), _) => vec![canvas.span(Role::Dim, owner)],
        (None, FileKind::Generated) => line_counts(canvas, file),
        (None, _) => size(canvas, file),
    }
}

pub fn size(canvas: &Canvas<'_>, file: &ReviewFile) -> Row {
    if file.kind != FileKind::Text {
        return vec![canvas.span(Role::Dim, file.kind.word())];
    }
    line_counts(canvas, file)
}

fn line_counts(canvas: &Canvas<'_>, file: &ReviewFile) -> Row {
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
