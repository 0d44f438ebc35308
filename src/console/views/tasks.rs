//! How a task looks on the Board: in the list, and in full.

use ratatui::text::Span;

use super::canvas::Canvas;
use super::checks;
use crate::console::labels::{self, RequestLabels};
use crate::console::theme::Role;
use crate::console::widgets::{Row, justify, wrap_row};
use crate::team::id::TaskId;
use crate::team::members::member::role_key;
use crate::team::members::state::MemberState;
use crate::team::work::task::{Task, TaskState, listed};

pub const fn heading(state: TaskState) -> &'static str {
    match state {
        TaskState::Accepted => "Accepted, to land",
        TaskState::InReview => "In review",
        TaskState::Doing => "Doing",
        TaskState::Ready => "Ready",
        TaskState::Blocked => "Blocked",
        TaskState::Done => "Done",
        TaskState::Dropped => "Dropped",
    }
}

pub fn rows(canvas: &Canvas<'_>, task: &Task, width: usize) -> Vec<Row> {
    let role = if task.state.is_finished() { Role::Dim } else { Role::Text };
    let issue = task.issue.as_ref().map(|issue| format!("#{} ", issue.number)).unwrap_or_default();
    let left = vec![
        canvas.span(Role::Dim, format!("{} ", task.id)),
        canvas.span(role, format!("{issue}{}", task.plain_title())),
    ];
    let mut right = Vec::from_iter(whose(canvas, task));
    right.push(canvas.span(Role::Dim, format!(" {:>3}", canvas.age(task.since))));
    let mut rows = vec![justify(left, right, width)];
    rows.extend(wait_reason(canvas, task).map(|why| vec![canvas.span(Role::Dim, "  ↳ "), why]));
    rows
}

pub fn details(canvas: &mut Canvas<'_>, task: &Task, width: usize) -> Vec<Row> {
    let mut rows = canvas.wrapped(Role::Strong, &task.plain_title(), width);
    rows.extend(wait_reason(canvas, task).into_iter().flat_map(|why| wrap_row(&[why], width)));
    let entry = canvas.state.snapshot.tasks.queue_entry_of(task);
    rows.extend(entry.into_iter().flat_map(|entry| checks::output_so_far(canvas, entry)));
    rows.push(Vec::new());
    let after = |id: &TaskId| format!("{id}{}", if task.waits_for.contains(id) { "" } else { " ✓" });
    let facts = [
        ("state", Some(format!("{} for {}", task.state.label(), canvas.age(task.since)))),
        ("owner", task.owner.as_ref().map(|owner| canvas.theme.name(owner).content.into_owned())),
        ("role", task.role.clone()),
        ("after", (!task.after.is_empty()).then(|| task.after.iter().map(after).collect::<Vec<_>>().join(", "))),
        ("plan", task.plan.map(|plan| plan.to_string())),
        ("review", task.review.map(|review| review.to_string())),
        ("issue", task.issue.as_ref().map(|issue| format!("#{} by {}", issue.number, issue.author))),
        ("added by", Some(canvas.theme.name(&task.author).content.into_owned())),
    ];
    for (label, text) in facts {
        rows.extend(text.iter().flat_map(|text| canvas.fact(label, Role::Text, text, width)));
    }
    if !task.details.is_empty() {
        rows.push(Vec::new());
        rows.extend(
            canvas.layout_cache.markdown(&task.details, width, canvas.theme).iter().map(|line| line.row.clone()),
        );
    }
    rows
}

fn whose(canvas: &Canvas<'_>, task: &Task) -> Option<Span<'static>> {
    match &task.owner {
        Some(owner) => Some(canvas.theme.name(owner)),
        None => task.role.as_ref().map(|role| canvas.span(Role::Dim, format!("any {role}"))),
    }
}

/// Why the task is not moving, if anything says so.
fn wait_reason(canvas: &Canvas<'_>, task: &Task) -> Option<Span<'static>> {
    let snapshot = &canvas.state.snapshot;
    if task.state.is_finished() {
        return None;
    }
    if task.state == TaskState::Blocked {
        let is_dropped = |id: &&TaskId| snapshot.tasks.find(**id).is_some_and(|task| task.state == TaskState::Dropped);
        return Some(match task.waits_for.iter().find(is_dropped) {
            Some(dropped) => canvas.span(Role::Blocker, format!("waits for {dropped}, which was dropped")),
            None => canvas.span(Role::Dim, format!("waits for {}", listed(&task.waits_for))),
        });
    }
    if let Some(entry) = snapshot.tasks.queue_entry_of(task) {
        return Some(checks::status(canvas, entry));
    }
    if let Some(request) = snapshot.request_blocking(task) {
        let role = if request.needs_person() { Role::Request } else { Role::Dim };
        let whom = canvas.theme.name(&request.addressee).content;
        return Some(canvas.span(role, format!("waits for {whom}: {}", RequestLabels::of(request).name)));
    }
    if task.state == TaskState::Accepted {
        return Some(canvas.span(Role::Request, format!("not in its base branch yet; :land {}", task.review?)));
    }
    let Some(owner) = &task.owner else {
        let role = task.role.as_ref()?;
        let is_staffed =
            snapshot.members.iter().any(|member| member.presence.online && role_key(&member.role) == *role);
        return (!is_staffed).then(|| canvas.span(Role::Warning, format!("nobody online has the role {role}")));
    };
    let warning = |text: String| Some(canvas.span(Role::Warning, text));
    let Some(member) = snapshot.member(owner.id) else { return warning(format!("{owner} is offline")) };
    if member.state() == MemberState::Stopping {
        return warning(format!("{owner} is stopping"));
    }
    if member.is_restricted() {
        return warning(format!("{owner} is stopped"));
    }
    if let Some(blocker) = snapshot.board.blockers.iter().find(|blocker| blocker.member.id == owner.id) {
        return Some(canvas.span(Role::Blocker, format!("blocked: {}", blocker.text)));
    }
    if !member.status.stuck.is_empty() {
        return warning(format!("stuck: {}", member.status.stuck.join("; ")));
    }
    let state = member.state();
    let role = match state {
        MemberState::Working | MemberState::Online | MemberState::WaitingForMail => return None,
        MemberState::AwaitingAnswer(_) | MemberState::AwaitingTask | MemberState::Blocked => Role::Dim,
        _ => Role::Warning,
    };
    Some(canvas.span(role, format!("{owner}: {}", labels::member_state_in_full(state, canvas.state.now))))
}
