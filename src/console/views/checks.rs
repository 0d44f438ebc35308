//! The work that telepathy is checking or landing: its entries on the Board and in Team, and a check's output.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;

use super::canvas::{Canvas, cells};
use crate::console::requests::review;
use crate::console::theme::Role;
use crate::console::widgets::{Row, justify, wrap_indented};
use crate::team::id::ReviewId;
use crate::team::work::landing::QueueEntry;
use crate::team::work::lifecycle::Stage;
use crate::team::work::pull_request::{CiOutcome, PullRequest, ReviewDecision};

const OUTPUT_WIDTH: u16 = 160;
const MOST_HEADING_ROWS: usize = 5;
/// How much of a running check's output the Board and Team show.
const LAST_LINES: usize = 12;

pub fn entry_rows(canvas: &Canvas<'_>, entry: &QueueEntry, width: usize) -> Vec<Row> {
    let left = vec![canvas.span(Role::Dim, format!("{} ", entry.review)), canvas.span(Role::Text, &entry.title)];
    let mut rows = vec![justify(left, vec![canvas.theme.name(&entry.author)], width)];
    let [first, rest] = ["  ↳ ", "    "].map(|margin| [canvas.span(Role::Dim, margin)]);
    rows.extend(wrap_indented(&first, &rest, &[status(canvas, entry)], width));
    rows
}

/// What is being done with it, or what it waits for.
pub fn status(canvas: &Canvas<'_>, entry: &QueueEntry) -> Span<'static> {
    if let Some(pull_request) = &entry.pull_request {
        return canvas.span(pull_request_role(pull_request), pull_request.summary());
    }
    let queue = &canvas.state.snapshot.tasks.landing_queue;
    let ahead = queue.iter().take_while(|other| other.review != entry.review).last();
    let is_handed_in = entry.stage == Stage::Checking;
    let words = match (&entry.wait, &entry.check_output, ahead) {
        (Some(wait), ..) => return canvas.span(Role::Warning, wait.to_string()),
        _ if entry.stage == Stage::Landing => "landing now".to_owned(),
        (_, Some(_), _) if is_handed_in => "being checked, before its review".to_owned(),
        (_, Some(_), _) => "being checked, before it lands".to_owned(),
        (.., Some(ahead)) if is_handed_in => format!("queued for its check, behind {}", ahead.review),
        (.., Some(ahead)) => format!("queued to land, behind {}", ahead.review),
        _ if is_handed_in => "queued for its check".to_owned(),
        _ => "queued to land".to_owned(),
    };
    canvas.span(Role::Dim, words)
}

pub fn pull_request_role(pull_request: &PullRequest) -> Role {
    let status = &pull_request.status;
    if status.has_conflict || status.checks() == Some(CiOutcome::Failed) {
        Role::Blocker
    } else if pull_request.last_poll_failed || status.decision == Some(ReviewDecision::ChangesRequested) {
        Role::Warning
    } else {
        Role::Dim
    }
}

/// The end of what its check has printed, while that runs.
pub fn output_so_far(canvas: &Canvas<'_>, entry: &QueueEntry) -> Vec<Row> {
    let Some(output) = &entry.check_output else { return Vec::new() };
    let lines = output.trim_end().lines().rev().take(LAST_LINES);
    let mut rows: Vec<Row> =
        lines.map(|line| vec![canvas.span(Role::Dim, "▎ "), canvas.span(Role::Text, line)]).collect();
    let title = if rows.is_empty() { "has printed nothing yet" } else { "so far" };
    rows.extend([vec![canvas.span(Role::Heading, format!("The check of {} {title}", entry.review))], Vec::new()]);
    rows.reverse();
    rows
}

/// All that is kept of a check's output, over the view.
pub fn output(canvas: &mut Canvas<'_>, area: Rect, review: ReviewId, scroll: usize) {
    let inside = canvas.popup(area, &format!("The check of {review}"), OUTPUT_WIDTH, area.height.into());
    let width = usize::from(inside.width);
    let check = match &canvas.state.snapshot.check {
        Some((id, Some(check))) if *id == review => check,
        Some((id, None)) if *id == review => {
            return canvas.placeholder(inside, vec![vec![canvas.span(Role::Dim, "This round has no check's output")]]);
        }
        _ => return,
    };
    let (role, mark) = review::check::mark(check);
    let mut heading = canvas.wrapped(Role::Code, &format!("$ {}", check.last_command()), width);
    heading.truncate(MOST_HEADING_ROWS);
    heading.extend(canvas.wrapped(role, &format!("{mark} It {}", check.outcome()), width));
    if check.is_flaky {
        heading.extend(canvas.wrapped(Role::Dim, "This is the output of the run that failed", width));
    }
    let parts = Layout::vertical([Constraint::Length(cells(heading.len() + 1)), Constraint::Fill(1)]);
    let [above, page] = inside.layout(&parts);
    canvas.rows(above, heading);
    if check.output.trim().is_empty() {
        let note = if check.has_ended() { "It printed nothing" } else { "It has printed nothing yet" };
        return canvas.row(page, vec![canvas.span(Role::Dim, note)]);
    }
    let lines = canvas.layout_cache.source(&check.output, width, canvas.theme);
    canvas.page(page, lines.iter().map(|line| &line.row), scroll);
}
