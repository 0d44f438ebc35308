//! What follows the author's summary: whether the work merges, where it left its plan, and what its author ran.

use super::{ShownReview, files, landing};
use crate::console::keymap::Action;
use crate::console::theme::Role;
use crate::console::views::Canvas;
use crate::console::widgets::{Row, wrap_indented};
use crate::team::work::review::{MOST_FILES, MOST_LINES, Review, ReviewState, ReviewStatus};
use crate::text::{counted, first_few, truncate};

/// How many paths a line names before it only counts the rest.
pub const NAMED: usize = 10;
/// How much of the output of a `verify` run shows.
const OUTPUT_LINES: usize = 4;

/// `lists_files` is for when there is no room for their column.
pub fn facts(canvas: &Canvas<'_>, shown: ShownReview<'_>, lists_files: bool, width: usize) -> Vec<Row> {
    let mut facts = vec![landing::status(shown)];
    facts.extend(landing::pull_request(shown));
    facts.extend(staleness(shown).map(|warning| (Role::Warning, warning)));
    facts.extend(coverage_warnings(shown));
    facts.extend(super::test_changes::facts(shown));
    facts.extend(scope(shown));
    facts.extend(notes_on_files(canvas, shown));
    let indent = [canvas.span(Role::Text, "  ")];
    let mut rows = vec![Vec::new()];
    for (role, fact) in facts {
        rows.extend(wrap_indented(&[], &indent, &[canvas.span(role, fact)], width));
    }
    rows.extend(verify_rows(canvas, &shown.detail.review, width));
    rows.extend(landing::message_rows(canvas, shown, width));
    rows.push(Vec::new());
    let all = shown.files();
    if lists_files {
        rows.extend(all.iter().take(NAMED).map(|file| files::file_row(canvas, shown, file, width.min(80))));
    }
    if !all.is_empty() {
        let since = shown.since().map(|round| format!(" changed since round {}, or not viewed", round.number));
        let label = format!("read the {}{}", counted(all.len(), "file"), since.unwrap_or_default());
        rows.extend(wrap_indented(&[], &indent, &canvas.hint(Action::NextFile, &label), width));
    }
    rows
}

/// Warnings that the diff leaves out some of the author's work, or has more than that.
fn coverage_warnings(shown: ShownReview<'_>) -> Vec<(Role, String)> {
    let changes = &shown.detail.review.changes;
    let label = if changes.needs_landing { "Not shown, and does not land" } else { "Not shown" };
    let mut facts: Vec<_> = changes.unshown.iter().map(|sign| (Role::Warning, format!("! {label}: {sign}"))).collect();
    if changes.is_from_base {
        let base = shown.base();
        facts.push((Role::Warning, format!("! It starts from {base}, and not from the earlier work in its checkout")));
    }
    facts
}

pub fn staleness(shown: ShownReview<'_>) -> Option<String> {
    match shown.status()? {
        Ok(ReviewStatus { is_stale: Some(true), .. }) if shown.detail.review.state == ReviewState::Pending => {
            Some("! The work has moved on since this round. Your answer covers only what is shown".to_owned())
        }
        _ => None,
    }
}

fn scope(shown: ShownReview<'_>) -> Vec<(Role, String)> {
    let changes = &shown.detail.review.changes;
    let stray: Vec<&str> =
        changes.authors_files().filter(|file| !file.in_plan).map(|file| file.path.as_str()).collect();
    let mut facts = Vec::new();
    if !stray.is_empty() {
        facts.push((
            Role::Warning,
            format!("! {} outside the plan: {}", counted(stray.len(), "file"), first_few(&stray, NAMED)),
        ));
    } else if shown.detail.plan.as_ref().is_some_and(|plan| !plan.scope.paths.is_empty()) {
        facts.push((Role::Success, "✓ Every file is in the plan".to_owned()));
    }
    if !changes.untouched.is_empty() {
        facts.push((Role::Warning, format!("! Planned but untouched: {}", first_few(&changes.untouched, NAMED))));
    }
    facts
}

/// The author chose the command, and so what its exit code means. None of them gets a tick.
fn verify_rows(canvas: &Canvas<'_>, review: &Review, width: usize) -> Vec<Row> {
    if review.checks.is_empty() {
        return canvas.wrapped(Role::Dim, &format!("- {} ran nothing with verify", review.author), width);
    }
    let mut rows = canvas.wrapped(Role::Dim, &format!("- {}'s own claim, from verify:", review.author), width);
    let [indent, deeper] = ["  ", "    "].map(|spaces| [canvas.span(Role::Text, spaces)]);
    for check in &review.checks {
        let role = match (check.passed(), check.on_this_tree) {
            (true, true) => Role::Text,
            (false, true) => Role::Blocker,
            (_, false) => Role::Warning,
        };
        let mut lines = check.command.lines().map(|line| canvas.span(Role::Code, line));
        let outcome = canvas.span(role, format!("{}: ", check.outcome()));
        rows.extend(wrap_indented(&indent, &deeper, &Row::from_iter([outcome].into_iter().chain(lines.next())), width));
        rows.extend(lines.flat_map(|line| wrap_indented(&deeper, &deeper, &[line], width)));
        let margin = [canvas.span(Role::Dim, "    │ ")];
        for line in check.last_lines(OUTPUT_LINES) {
            rows.extend(wrap_indented(&margin, &margin, &[canvas.span(Role::Dim, truncate(line, 2 * width))], width));
        }
    }
    rows
}

/// Why the list of files is not simply the author's changes.
fn notes_on_files(canvas: &Canvas<'_>, shown: ShownReview<'_>) -> Vec<(Role, String)> {
    let [all, pager] = [Action::ToggleDiff, Action::GitPager].map(|action| canvas.state.key(action));
    let changes = &shown.detail.review.changes;
    let mut notes = Vec::new();
    if let others @ 1.. = changes.files.len() - changes.authors_files().count() {
        notes.push((Role::Dim, format!("- Set apart as other members' work: {}", counted(others, "file"))));
    }
    if changes.is_past_limit() {
        let limit = format!("{MOST_FILES} files or {MOST_LINES} lines");
        notes.push((Role::Warning, format!("! Over {limit}, so the files are only listed. {pager} opens git's pager")));
    }
    match (shown.since(), shown.files_since()) {
        (Some(round), Some(Ok(since))) if since.files.is_empty() => {
            notes.push((Role::Warning, format!("! Nothing changed since round {}. {all} shows all", round.number)));
        }
        (Some(_), Some(Ok(since))) => {
            let resolved = since.files.iter().filter(|file| file.resolves_conflict);
            let paths: Vec<&str> = resolved.map(|file| file.path.as_str()).collect();
            if !paths.is_empty() {
                notes.push((
                    Role::Warning,
                    format!("! Resolves a conflict with {} in {}", shown.base(), first_few(&paths, NAMED)),
                ));
            }
        }
        (Some(round), Some(Err(error))) => {
            let cause = &error.message;
            notes.push((
                Role::Blocker,
                format!("✗ Cannot compare with round {}: {cause}. {all} shows all", round.number),
            ));
        }
        (None, _) | (_, None) => {}
    }
    notes
}
