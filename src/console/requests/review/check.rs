//! What a review says about the person's check: its result, which leads the summary, and what to ask before accepting.

use super::ShownReview;
use crate::console::keymap::Action;
use crate::console::theme::Role;
use crate::console::views::Canvas;
use crate::console::widgets::{Row, wrap_indented};
use crate::team::work::check::{CheckState, MOST_REPAIRS, MergeCheck};
use crate::team::work::landing::Defect;
use crate::team::work::lifecycle::Stage;
use crate::team::work::review::{Review, ReviewStatus};
use crate::team::work::settings::CheckTiming;
use crate::text::{counted, truncate};

/// The output's page has the command whole.
const COMMAND_CELLS: usize = 60;

pub fn rows(canvas: &Canvas<'_>, shown: ShownReview<'_>, width: usize) -> Vec<Row> {
    let result = match &shown.detail.review.merge_check {
        Some(check) => result(canvas, shown, check),
        None => unchecked(canvas, shown),
    };
    let notes = [base_moved(shown), repairs(shown)].into_iter().flatten();
    let lines = [result].into_iter().chain(notes.map(|(role, note)| vec![canvas.span(role, note)]));
    lines.flat_map(|line| wrap_indented(&[], &[canvas.span(Role::Text, "  ")], &line, width)).collect()
}

/// The colour and the sign of a result.
pub const fn mark(check: &MergeCheck) -> (Role, &'static str) {
    match check.state {
        CheckState::Queued | CheckState::Running => (Role::Dim, "…"),
        CheckState::Passed if check.is_flaky => (Role::Warning, "!"),
        CheckState::Passed => (Role::Success, "✓"),
        CheckState::Failed if check.base_fails || check.failing_parent.is_some() => (Role::Warning, "?"),
        CheckState::Failed => (Role::Blocker, "✗"),
        CheckState::NotRun => (Role::Warning, "?"),
    }
}

fn result(canvas: &Canvas<'_>, shown: ShownReview<'_>, check: &MergeCheck) -> Row {
    let (role, mark) = mark(check);
    let place = if shown.detail.review.changes.needs_landing {
        format!("on {} with this change", shown.base())
    } else {
        "on this work as it was handed in".to_owned()
    };
    let outcome = check.outcome();
    let words = match check.state {
        CheckState::Queued | CheckState::NotRun => outcome,
        CheckState::Failed if !check.blames_author() || check.exit_code.is_none() => outcome,
        CheckState::Running => format!("{outcome} {place}"),
        CheckState::Passed | CheckState::Failed => format!("{outcome} {place}, {}s", check.seconds),
    };
    let mut row = vec![canvas.span(role, format!("{mark} {} {words}", truncate(&check.command, COMMAND_CELLS)))];
    if check.timed_out() {
        row.push(canvas.span(Role::Dim, " · :checktime gives it longer"));
    }
    // The footer of a narrow window has no room for the key.
    if check.state != CheckState::Queued && role != Role::Success {
        let key = canvas.state.key(Action::CheckOutput);
        row.extend([canvas.span(Role::Dim, " · "), canvas.span(Role::Key, key), canvas.span(Role::Dim, " output")]);
    }
    row
}

fn unchecked(canvas: &Canvas<'_>, shown: ShownReview<'_>) -> Row {
    let settings = &canvas.state.snapshot.settings;
    let Review { stage, changes, .. } = &shown.detail.review;
    let why = match settings.check.as_deref().map(|line| truncate(line, COMMAND_CELLS)) {
        None => ". :check COMMAND sets a check".to_owned(),
        Some(_) if stage.is_over() || !changes.needs_landing => String::new(),
        Some(line) if settings.timing == CheckTiming::AfterAccepting => format!(" yet. {line} runs after accepting"),
        Some(line) => format!(" yet. {line} runs before it lands"),
    };
    vec![canvas.span(Role::Dim, format!("- This is not checked{why}"))]
}

fn base_moved(shown: ShownReview<'_>) -> Option<(Role, String)> {
    let Ok(ReviewStatus { base_moved: Some(commits @ 1..), .. }) = shown.status()? else { return None };
    Some((Role::Warning, format!("! {} has moved by {} since", shown.base(), counted(*commits, "commit"))))
}

/// Why a failing round has come to the person and not gone back to its author, or how many repairs a sound one took.
fn repairs(shown: ShownReview<'_>) -> Option<(Role, String)> {
    let Review { stage: Stage::InReview, defect, repairs, author, merge_check, .. } = &shown.detail.review else {
        return None;
    };
    // A failure is over once the check has been run again and passed.
    let is_unrepaired = defect.as_ref().is_some_and(|defect| {
        !matches!(defect, Defect::CheckFailed { .. }) || merge_check.as_ref().is_some_and(MergeCheck::blames_author)
    });
    let count = counted(*repairs as usize, "repair");
    match (is_unrepaired, *repairs) {
        (true, MOST_REPAIRS..) => Some((Role::Blocker, format!("▲ It comes to you because {count} did not mend it"))),
        (true, _) => Some((Role::Blocker, format!("▲ It comes to you because {author} is not there to repair it"))),
        (false, 0) => None,
        (false, _) => Some((Role::Dim, format!("- After {count} that telepathy asked {author} for"))),
    }
}

/// What to know before accepting, unless the check has passed or there is none.
pub fn acceptance_warning(review: &Review) -> Option<String> {
    let check = review.merge_check.as_ref().filter(|check| check.state != CheckState::Passed)?;
    let is_waived = review.acceptance_waives_check() && review.changes.needs_landing;
    Some(match (check.has_ended(), is_waived) {
        (false, _) => "Its check has not ended.".to_owned(),
        (true, false) => format!("Its check {}.", check.outcome()),
        (true, true) => format!("Its check {}, and will not keep it from landing.", check.outcome()),
    })
}
