//! A file is viewed once each of its changed lines has been on screen.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::{ShownReview, shown};
use crate::console::event::Effect;
use crate::console::state::State;
use crate::console::update::Effects;
use crate::console::widgets::diff::{LineKind, Patch};
use crate::console::workers::Command;
use crate::team::work::review::{Remark, ReviewFile};

/// Languages in which indentation is known to mean nothing. In any other it may.
const FREE_FORM: &[&str] = &[
    "c", "cc", "cpp", "cs", "css", "dart", "go", "h", "hpp", "html", "java", "js", "json", "jsx", "kt", "lua", "mjs",
    "php", "rb", "rs", "scss", "sql", "swift", "toml", "ts", "tsx", "xml", "zig",
];

/// For each file's change, the lines whose first and whose last row have been on screen.
#[derive(Default)]
pub struct SeenLines(HashMap<Vec<(String, String)>, [HashSet<LineKind>; 2]>);

/// Whether folded changes of indentation keep the file from counting as viewed.
pub fn hides_significant_indentation(patch: &Patch) -> bool {
    let extension = Path::new(&patch.language).extension().and_then(|extension| extension.to_str());
    patch.reindented > 0 && !extension.is_some_and(|extension| FREE_FORM.contains(&extension))
}

/// Runs after each frame. It also marks the files that were viewed in an earlier round and have not changed.
pub fn mark_viewed(state: &mut State) -> Effects {
    note_seen_lines(state);
    let Some(shown) = shown(state) else { return Vec::new() };
    let carried_over = shown.files_since().into_iter().flatten().flat_map(|since| &since.carried_over);
    let viewed = carried_over.chain(file_shown_whole(shown)).filter(|file| !shown.is_marked_viewed(file));
    let marks: Vec<_> = viewed.flat_map(ReviewFile::marks).collect();
    let request = shown.detail.review.request;
    state.queue.reading.just_viewed.extend(marks.clone());
    marks.into_iter().map(|(path, version)| Effect::Command(Command::MarkViewed(request, path, version))).collect()
}

fn note_seen_lines(state: &mut State) {
    let Some(shown) = shown(state).filter(|_| state.overlay.is_none()) else { return };
    let (Some((_, file)), Some(Ok(patch))) = (shown.file(), shown.patch()) else { return };
    let on_screen = state.queue.line_edges_on_screen().map(|edges| {
        let lines = edges.into_iter().flat_map(|indexes| patch.lines.get(indexes)).flatten();
        Vec::from_iter(lines.map(|line| line.kind).filter(|kind| kind.is_changed()))
    });
    let change = file.marks().collect();
    for (seen_lines, lines) in state.queue.reading.seen_lines.0.entry(change).or_default().iter_mut().zip(on_screen) {
        seen_lines.extend(lines);
    }
}

fn file_shown_whole(shown: ShownReview<'_>) -> Option<&ReviewFile> {
    let (_, file) = shown.file().filter(|(_, file)| !shown.is_viewed(file))?;
    let is_all_shown = has_shown_every_change(shown, file);
    (is_all_shown && !shown.hides_unviewed_changes(file) && shown.state.overlay.is_none()).then(|| shown.whole(file))
}

fn has_shown_every_change(shown: ShownReview<'_>, file: &ReviewFile) -> bool {
    let seen_lines = shown.state.queue.reading.seen_lines.0.get(&Vec::from_iter(file.marks()));
    let (Some(Ok(patch)), Some(seen_lines)) = (shown.patch(), seen_lines) else { return false };
    // From the end, where an unread line is soonest found.
    let mut changed = patch.lines.iter().rev().filter(|line| line.kind.is_changed());
    let hides_change = hides_significant_indentation(patch) || patch.remarks.iter().any(Remark::hides_change);
    !hides_change && changed.all(|line| seen_lines.iter().all(|edges| edges.contains(&line.kind)))
}
