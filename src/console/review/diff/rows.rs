//! One file of a review as a page: what happened to it, and its numbered lines.

use std::rc::Rc;

use similar::ChangeTag;

use super::patch::{LineKind, Patch};
use super::{Shown, can_unfold, files, summary};
use crate::console::keymap::Action;
use crate::console::theme::{Role, Theme};
use crate::console::views::Canvas;
use crate::console::widgets::diff::changed_rows;
use crate::console::widgets::{Line, Row, hang};
use crate::team::review::{FileKind, ReviewFile};

/// The heading, and the lines under it.
pub fn file_page(canvas: &mut Canvas<'_>, shown: Shown<'_>, width: usize) -> (Vec<Row>, Rc<[Line]>) {
    let Some((index, file)) = shown.file() else { return Default::default() };
    let mut heading = heading(canvas, shown, index, file, width);
    let theme = canvas.theme;
    let (role, instead) = match shown.patch() {
        Some(Ok(patch)) if patch.lines.is_empty() => (Role::Dim, "No line changed.".to_owned()),
        Some(Ok(patch)) => {
            let inputs = ("patch", patch.fingerprint, width, theme);
            return (heading, canvas.layout_cache.cached(inputs, || lines(patch, width, theme)));
        }
        Some(Err(error)) => (Role::Blocker, format!("✗ Its changes cannot be shown: {}", error.message)),
        None => (Role::Dim, why_no_lines(canvas, shown, file)),
    };
    heading.extend(canvas.wrapped(role, &instead, width));
    (heading, Rc::default())
}

fn heading(canvas: &Canvas<'_>, shown: Shown<'_>, index: usize, file: &ReviewFile, width: usize) -> Vec<Row> {
    let mut facts = vec![format!("file {} of {}", index + 1, shown.files().len())];
    facts.extend(shown.since().map(|round| format!("since round {}", round.number)));
    match (&file.old_path, &file.old_blob, &file.blob) {
        (Some(old_path), ..) => facts.push(format!("renamed from {old_path}")),
        (_, None, _) => facts.push("new".to_owned()),
        (_, _, None) => facts.push("deleted".to_owned()),
        _ => {}
    }
    facts.extend(file.mode_change.clone());
    let mut title = vec![canvas.span(Role::Strong, format!("{} ", file.path))];
    title.extend(files::size(canvas, file));
    title.push(canvas.span(Role::Dim, format!(" · {}", facts.join(" · "))));

    let mut warnings = Vec::from_iter(summary::moved_on(shown));
    match &file.belongs_to {
        Some(owner) => warnings.push(format!("! This is {owner}'s work, and no part of this review")),
        None if !file.in_plan => warnings.push("! Outside the plan".to_owned()),
        None => {}
    }
    if shown.hides_unviewed_changes(file) && !shown.is_viewed(file) {
        let key = canvas.state.preferences.keymap.key(Action::Diff);
        warnings.push(format!("! You have not viewed its earlier changes. {key} shows them all"));
    }
    let mut rows = hang(&[], &[], &title, width);
    rows.extend(warnings.iter().flat_map(|warning| canvas.wrapped(Role::Warning, warning, width)));
    rows
}

fn why_no_lines(canvas: &Canvas<'_>, shown: Shown<'_>, file: &ReviewFile) -> String {
    let [unfold, pager] = [Action::Open, Action::GitPager].map(|action| canvas.state.preferences.keymap.key(action));
    let size = format!("+{} -{}", file.added, file.removed);
    match file.kind {
        _ if shown.is_unfolded(file) => "Reading…".to_owned(),
        FileKind::Binary => "A binary file, which has no lines to show.".to_owned(),
        FileKind::Submodule => {
            let [from, to] = [&file.old_blob, &file.blob].map(|commit| commit.as_deref().unwrap_or("nothing"));
            format!("A submodule, from {from} to {to}.")
        }
        _ if shown.detail.review.changes.is_past_limit() => {
            format!("This review is too large for the console. {pager} opens it in git's pager.")
        }
        _ if can_unfold(file) => format!("A generated file ({size}), folded. {unfold} unfolds it."),
        _ => format!("A huge file ({size}), folded. {pager} opens the review in git's pager."),
    }
}

/// Each row's source is the index of its line in the patch.
fn lines(patch: &Patch, width: usize, theme: &Theme) -> Vec<Line> {
    let tag = |kind| match kind {
        LineKind::Added { .. } => ChangeTag::Insert,
        LineKind::Removed { .. } => ChangeTag::Delete,
        _ => ChangeTag::Equal,
    };
    let tagged: Vec<_> = patch.lines.iter().map(|line| (tag(line.kind), line.text.as_str())).collect();
    let number = |kind: LineKind| kind.number(false).or(kind.number(true)).map(|number| number + 1);
    let digits = patch.lines.iter().filter_map(|line| number(line.kind)).max().unwrap_or(0).to_string().len();
    let mut laid_out = Vec::new();
    for (index, (line, body)) in patch.lines.iter().zip(changed_rows(&tagged, theme)).enumerate() {
        let (role, sign) = match line.kind {
            LineKind::Added { .. } => (Role::Added, " + "),
            LineKind::Removed { .. } => (Role::Removed, " - "),
            _ => (Role::Dim, "   "),
        };
        let rows = match number(line.kind) {
            Some(number) => {
                let margin =
                    |number: &str| [theme.span(Role::Dim, format!("{number:>digits$}")), theme.span(role, sign)];
                hang(&margin(&number.to_string()), &margin(""), &body, width)
            }
            None => hang(&[], &[], &[theme.span(Role::Dim, &line.text)], width),
        };
        if line.kind == LineKind::HunkStart {
            laid_out.push(Line::decoration(Vec::new()));
        }
        laid_out.extend(rows.into_iter().map(|row| Line::of(index, row)));
    }
    laid_out
}
