//! Health: mistakes in coordination, each with its evidence.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Item};
use super::footer::Hint;
use crate::console::keymap::Action;
use crate::console::next_step;
use crate::console::state::{Pane, State, Target};
use crate::console::theme::Role;
use crate::console::widgets::wrap_indented;
use crate::team::members::health::Symptom;

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let state = canvas.state;
    canvas.target(area, Target::Pane(Pane::List));
    let inside = canvas.titled(area, "Health", true);
    if state.snapshot.findings.is_empty() {
        let help = "Unanswered mail, floods, loops and silent members would show here.";
        return canvas.placeholder(
            inside,
            vec![vec![canvas.span(Role::Success, "✓ The team is healthy")], vec![canvas.span(Role::Dim, help)]],
        );
    }
    let items = state.snapshot.findings.iter().enumerate().map(|(index, finding)| {
        let role = if finding.symptom.is_serious() { Role::Blocker } else { Role::Warning };
        let body = [canvas.span(Role::Text, next_step::guidance(&finding.summary()))];
        let rows = wrap_indented(&[canvas.span(role, "▲ ")], &[canvas.span(role, "  ")], &body, inside.width.into());
        Item { rows, target: Some(Target::Row(index)), selected: index == state.selection.row }
    });
    canvas.list(inside, items.collect(), true);
}

pub fn hints(state: &State) -> Vec<Hint> {
    let Some(finding) = state.snapshot.findings.get(state.selection.row) else { return Vec::new() };
    let mut hints = Vec::from_iter(finding.evidence.map(|_| (Action::Open, "show the evidence")));
    match finding.symptom {
        Symptom::JobFailed => hints.push((Action::Open, "dismiss")),
        Symptom::Looping => hints.push((Action::Pause, "pause them")),
        Symptom::Paused => hints.push((Action::Pause, "let them continue")),
        _ => {}
    }
    hints
}
