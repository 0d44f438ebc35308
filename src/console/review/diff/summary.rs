//! What follows the author's summary: where the work left its plan, its checks, and whether it merges.

use super::{Shown, files};
use crate::console::keymap::Action;
use crate::console::theme::Role;
use crate::console::views::Canvas;
use crate::console::widgets::{Row, hang};
use crate::team::review::{Check, MOST_FILES, MOST_LINES, Merge, ReviewState, ReviewStatus};
use crate::text::{counted, first_few};

/// How many paths a line names before it only counts the rest.
const NAMED: usize = 10;

/// `lists_files` is for when there is no room for their column.
pub fn facts(canvas: &Canvas<'_>, shown: Shown<'_>, lists_files: bool, width: usize) -> Vec<Row> {
    let mut facts = Vec::from_iter(moved_on(shown).map(|warning| (Role::Warning, warning)));
    facts.extend(scope(shown));
    facts.extend(checks(&shown.detail.review.checks));
    facts.push(merge(shown));
    facts.extend(notes_on_files(canvas, shown));
    let mut rows = vec![Vec::new()];
    for (role, fact) in facts {
        rows.extend(hang(&[], &[], &[canvas.span(role, fact)], width));
    }
    rows.push(Vec::new());
    let all = shown.files();
    if lists_files {
        rows.extend(all.iter().take(NAMED).map(|file| files::file_row(canvas, shown, file, width.min(80))));
    }
    if !all.is_empty() {
        let since = shown.since().map(|round| format!(" changed since round {}", round.number)).unwrap_or_default();
        rows.push(canvas.hint(Action::NextFile, &format!("read the {}{since}", counted(all.len(), "file"))));
    }
    rows
}

pub fn moved_on(shown: Shown<'_>) -> Option<String> {
    match shown.status()? {
        Ok(ReviewStatus { moved_on: Some(true), .. }) if shown.detail.review.state == ReviewState::Pending => {
            Some("! The work has moved on since this round. Your answer covers only what is shown".to_owned())
        }
        _ => None,
    }
}

fn scope(shown: Shown<'_>) -> Vec<(Role, String)> {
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

fn checks(checks: &[Check]) -> Vec<(Role, String)> {
    if checks.is_empty() {
        return vec![(Role::Dim, "- No check was run with verify".to_owned())];
    }
    let fact = |check: &Check| {
        let (role, mark) = match (check.passed(), check.on_this_tree) {
            (true, true) => (Role::Success, '✓'),
            (false, true) => (Role::Blocker, '✗'),
            (_, false) => (Role::Warning, '!'),
        };
        (role, format!("{mark} {} {}", check.command, check.outcome()))
    };
    checks.iter().map(fact).collect()
}

fn merge(shown: Shown<'_>) -> (Role, String) {
    let Some(base) = &shown.detail.review.changes.base_branch else {
        return (Role::Warning, "? It began on no branch, so where it should be merged is unknown".to_owned());
    };
    let unknown = |reason: &str| (Role::Warning, format!("? Whether it merges is unknown: {reason}"));
    match shown.status().map(|status| status.as_ref().map(|status| &status.merge)) {
        None => (Role::Dim, "- Checking whether it merges…".to_owned()),
        Some(Ok(Merge::NotNeeded)) => (Role::Dim, format!("- Made on {base}, so there is nothing to merge")),
        Some(Ok(Merge::Clean)) => (Role::Success, format!("✓ Merges cleanly into {base}")),
        Some(Ok(Merge::Conflicts(paths))) => {
            (Role::Blocker, format!("✗ Conflicts with {base} in {}", first_few(paths, NAMED)))
        }
        Some(Ok(Merge::Unknown(reason))) => unknown(reason),
        Some(Err(error)) => unknown(&error.message),
    }
}

/// Why the list of files is not simply the author's changes.
fn notes_on_files(canvas: &Canvas<'_>, shown: Shown<'_>) -> Vec<(Role, String)> {
    let [all, pager] = [Action::Diff, Action::GitPager].map(|action| canvas.state.preferences.keymap.key(action));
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
        (Some(round), Some(Ok(files))) if files.is_empty() => {
            notes.push((Role::Warning, format!("! Nothing changed since round {}. {all} shows all", round.number)));
        }
        (Some(round), Some(Err(error))) => {
            let cause = &error.message;
            notes.push((
                Role::Blocker,
                format!("✗ Cannot compare with round {}: {cause}. {all} shows all", round.number),
            ));
        }
        _ => {}
    }
    notes
}
