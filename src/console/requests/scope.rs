//! A plan's paths, above its text: what the person's approval will claim, and with the gate on, allow.

use crate::console::theme::Role;
use crate::console::views::Canvas;
use crate::console::widgets::{Row, hang};
use crate::console::workers::Detail;

/// Every path is shown, however many there are, since the approval covers them all.
pub fn rows(canvas: &Canvas<'_>, detail: &Detail, width: usize) -> Vec<Row> {
    let answered = detail.base.as_ref().map(|base| &base.paths);
    let mut paths = Row::new();
    for path in &detail.paths {
        if !paths.is_empty() {
            paths.push(canvas.span(Role::Dim, ", "));
        }
        let shown = if path == crate::team::work::claim::WHOLE_TREE { "the whole work tree" } else { path };
        if answered.is_some_and(|answered| !answered.contains(path)) {
            paths.push(canvas.span(Role::Warning, format!("{shown} (new)")));
        } else {
            paths.push(canvas.span(Role::Strong, shown));
        }
    }
    let mut rows = Vec::new();
    if !paths.is_empty() {
        rows.extend(hang(&[canvas.span(Role::Dim, "Paths: ")], &[canvas.span(Role::Dim, "       ")], &paths, width));
    }
    let dropped = answered.into_iter().flatten().filter(|path| !detail.paths.contains(path));
    let dropped: Vec<&str> = dropped.map(String::as_str).collect();
    if !dropped.is_empty() {
        rows.extend(canvas.wrapped(Role::Dim, &format!("No longer: {}", dropped.join(", ")), width));
    }
    for overlap in &detail.overlaps {
        rows.extend(canvas.wrapped(Role::Blocker, &format!("▲ Overlaps {overlap}"), width));
    }
    rows
}
