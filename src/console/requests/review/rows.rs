//! One file of a review as a page: what happened to it, and its numbered lines.

use std::rc::Rc;

use super::{ShownReview, can_unfold, files, summary, viewed};
use crate::console::keymap::Action;
use crate::console::theme::Role;
use crate::console::views::Canvas;
use crate::console::widgets::diff::Folds;
use crate::console::widgets::{Line, Row, wrap_row};
use crate::team::work::review::{Remark, ReviewFile};
use crate::text::counted;

/// The heading, and the lines under it.
pub fn file_page(
    canvas: &mut Canvas<'_>,
    shown: ShownReview<'_>,
    folds: &Folds,
    width: usize,
) -> (Vec<Row>, Rc<[Line]>) {
    let Some((index, file)) = shown.file() else { return Default::default() };
    let mut heading = heading(canvas, shown, index, file, width);
    let (role, instead) = match shown.patch() {
        Some(Ok(patch)) if patch.lines.is_empty() && !patch.remarks.is_empty() => return (heading, Rc::default()),
        Some(Ok(patch)) if patch.lines.is_empty() => (Role::Dim, "No line changed.".to_owned()),
        Some(Ok(patch)) => {
            heading.push(Vec::new());
            return (heading, canvas.layout_cache.file(patch, folds, width, canvas.theme));
        }
        Some(Err(error)) => (Role::Blocker, format!("✗ Its changes cannot be shown: {}", error.message)),
        None => (Role::Dim, why_no_lines(canvas, shown, file)),
    };
    heading.extend(canvas.wrapped(role, &instead, width));
    (heading, Rc::default())
}

fn heading(canvas: &Canvas<'_>, shown: ShownReview<'_>, index: usize, file: &ReviewFile, width: usize) -> Vec<Row> {
    let mut facts = vec![format!("file {} of {}", index + 1, shown.files().len())];
    let is_whole = shown.detail.review.changes.files.iter().any(|whole| whole.marks().eq(file.marks()));
    facts.extend(
        shown
            .since()
            .map(|round| if is_whole { "all its changes".to_owned() } else { format!("since round {}", round.number) }),
    );
    match (&file.old_path, &file.old_blob, &file.blob) {
        (Some(old_path), ..) => facts.push(format!("renamed from {old_path}")),
        (_, None, _) => facts.push("new".to_owned()),
        (_, _, None) => facts.push("deleted".to_owned()),
        _ => {}
    }
    facts.extend(file.mode_change.clone());
    let patch = shown.patch().and_then(|patch| patch.as_ref().ok());
    if let Some(count @ 1..) = patch.map(|patch| patch.reindented) {
        facts.push(format!("{} folded", counted(count, "re-indented line")));
    }
    let mut title = vec![canvas.span(Role::Strong, format!("{} ", file.path))];
    title.extend(files::size(canvas, file));
    title.push(canvas.span(Role::Dim, format!(" · {}", facts.join(" · "))));

    let mut warnings = Vec::from_iter(summary::staleness(shown));
    match &file.belongs_to {
        Some(owner) => warnings.push(format!("! This is {owner}'s work, and no part of this review")),
        None if !file.in_plan => warnings.push("! Outside the plan".to_owned()),
        None => {}
    }
    if file.resolves_conflict {
        let base = shown.base();
        warnings.push(format!("! This resolves a conflict with {base}. Check that {base}'s side is kept"));
    }
    if shown.hides_unviewed_changes(file) && !shown.is_viewed(file) {
        let key = canvas.state.key(Action::ToggleDiff);
        warnings.push(format!("! You have not viewed its earlier changes. {key} shows them all"));
    }
    if patch.is_some_and(|patch| viewed::hides_significant_indentation(patch)) && !shown.is_viewed(file) {
        let key = canvas.state.key(Action::FoldIndentation);
        warnings
            .push(format!("! Indentation may have meaning here, so it is not viewed until {key} shows those lines"));
    }
    let mut rows = wrap_row(&title, width);
    rows.extend(warnings.iter().flat_map(|warning| canvas.wrapped(Role::Warning, warning, width)));
    for remark in patch.iter().flat_map(|patch| &patch.remarks) {
        let (role, words) = explain(remark);
        let consequence = if remark.hides_change() { ". It does not count as viewed" } else { "" };
        rows.extend(canvas.wrapped(role, &format!("{words}{consequence}"), width));
    }
    rows
}

fn explain(remark: &Remark) -> (Role, String) {
    let warning = match remark {
        Remark::Converted(command) => return (Role::Dim, format!("As its textconv shows it: {command}")),
        Remark::ReadAs(encoding) => return (Role::Dim, format!("Read as {encoding}")),
        Remark::Binary => "A binary file, which has no lines to show",
        Remark::LfsPointer => "This is a pointer of Git LFS, and not the file's content",
        Remark::TextconvFailed(reason) => &format!("Its textconv failed: {reason}"),
        Remark::Undecoded => {
            r"Bytes that do not decode show as \xNN. Give it the attribute encoding=NAME in .git/info/attributes"
        }
        Remark::SameText => "Its bytes changed, but its text did not",
        Remark::CommitsMissing { from, to } => {
            &format!("No checkout here has this submodule's commits, from {from} to {to}")
        }
        Remark::Unpushed => "The base could not fetch this commit: no remote branch has it. Ask the author to push it",
        Remark::MoreThanCommits => "More than this submodule's commit has changed",
    };
    (Role::Warning, format!("! {warning}"))
}

fn why_no_lines(canvas: &Canvas<'_>, shown: ShownReview<'_>, file: &ReviewFile) -> String {
    let [unfold, pager] = [Action::Open, Action::GitPager].map(|action| canvas.state.key(action));
    let size = format!("+{} -{}", file.added, file.removed);
    if shown.is_unfolded(file) {
        "Reading…".to_owned()
    } else if shown.detail.review.changes.is_past_limit() {
        format!("This review is too large for the console. {pager} opens it in git's pager.")
    } else if can_unfold(file) {
        format!("A generated file ({size}), folded. {unfold} unfolds it.")
    } else {
        format!("A huge file ({size}), folded. {pager} opens the review in git's pager.")
    }
}
