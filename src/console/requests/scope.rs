//! A plan's paths, above its text: what the person's approval will claim, and with the gate on, allow.

use crate::console::theme::Role;
use crate::console::views::Canvas;
use crate::console::widgets::{Row, wrap_indented};
use crate::console::workers::RequestDetail;
use crate::team::work::scope::Overlap;
use crate::text::{self, counted, first_few};

/// Every path is shown, however many there are, since the approval covers them all.
pub fn rows(canvas: &Canvas<'_>, detail: &RequestDetail, width: usize) -> Vec<Row> {
    let answered = detail.base.as_ref().map(|base| &base.paths);
    let mut paths = Row::new();
    for path in &detail.paths {
        if !paths.is_empty() {
            paths.push(canvas.span(Role::Dim, ", "));
        }
        let shown = if path == crate::team::work::checkout::WHOLE_TREE { "the whole work tree" } else { path };
        if answered.is_some_and(|answered| !answered.contains(path)) {
            paths.push(canvas.span(Role::Warning, format!("{shown} (new)")));
        } else {
            paths.push(canvas.span(Role::Strong, shown));
        }
    }
    let mut rows = Vec::new();
    if !paths.is_empty() {
        rows.extend(wrap_indented(
            &[canvas.span(Role::Dim, "Paths: ")],
            &[canvas.span(Role::Dim, "       ")],
            &paths,
            width,
        ));
    }
    let dropped = answered.into_iter().flatten().filter(|path| !detail.paths.contains(path));
    let dropped: Vec<&str> = dropped.map(String::as_str).collect();
    if !dropped.is_empty() {
        rows.extend(canvas.wrapped(Role::Dim, &format!("No longer: {}", dropped.join(", ")), width));
    }
    let mut overlaps = Vec::from_iter(&detail.overlaps);
    let group = |overlap: &&Overlap| (!overlap.shares_checkout, overlap.member.id);
    overlaps.sort_by_key(group);
    rows.extend(overlaps.chunk_by(|one, next| group(one) == group(next)).map(|all| overlap_row(canvas, all, width)));
    rows
}

/// One member's overlaps in one line, with as many of the paths as fit.
fn overlap_row(canvas: &Canvas<'_>, overlaps: &[&Overlap], width: usize) -> Row {
    let (role, label) = match overlaps {
        [Overlap { member, shares_checkout: true, .. }, ..] => {
            (Role::Blocker, format!("▲ Overlaps {member} in the same checkout"))
        }
        [Overlap { member, .. }, ..] => (Role::Dim, format!("Overlaps {member}, only a merge later")),
        [] => return Row::new(),
    };
    let line = |named| format!("{label}: {}", first_few(overlaps.iter().map(|overlap| &overlap.path), named));
    let fitting = (1..=overlaps.len().min(width)).rev().map(line).find(|line| text::width(line) <= width);
    vec![canvas.span(role, fitting.unwrap_or_else(|| format!("{label}: {}", counted(overlaps.len(), "path"))))]
}
