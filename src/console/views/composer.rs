//! The composer under the timeline. It always says who will receive the message.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::{Canvas, cells, inner_width};
use crate::console::keymap::Action;
use crate::console::state::Target;
use crate::console::theme::Role;
use crate::console::widgets::{FieldRows, Row};
use crate::team::members::name::{self, Reserved};
use crate::text::normalize;

/// Draws at the foot of `area`, and returns what is left above.
pub fn draw(canvas: &mut Canvas<'_>, area: Rect) -> Rect {
    let composer = &canvas.state.composer;
    let unused = !composer.active && composer.field.is_empty();
    if unused && area.height < 16 {
        return area;
    }
    let max_rows = if composer.active { usize::from(area.height / 3) } else { 1 };
    let layout = FieldRows::new(&composer.field, inner_width(area.width), max_rows);
    let [above, own] =
        area.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(cells(layout.rows.len() + 2))]));
    let completions = if composer.active { canvas.state.completions() } else { Vec::new() };
    let note = completions.iter().take(5).map(|name| canvas.span(Role::Dim, format!(" @{name}"))).collect();
    let inside = canvas.panel(own, recipients(canvas), note, composer.active);
    canvas.target(own, Target::Composer);
    if unused {
        canvas.row(inside, canvas.hint(Action::Write, "to write; start with @name for a direct message"));
    } else {
        canvas.field(inside, &layout, composer.active && canvas.state.overlay.is_none());
    }
    above
}

fn recipients(canvas: &Canvas<'_>) -> Row {
    let snapshot = &canvas.state.snapshot;
    let draft = canvas.state.composer.draft();
    let everyone = || canvas.span(Role::Title, format!("everyone ({})", snapshot.members.len()));
    let recipient = |typed: &String| {
        if let Some(group) = snapshot.groups.iter().find(|group| normalize(&group.name) == normalize(typed)) {
            let names: Vec<&str> = group.members.iter().map(|who| who.name.as_str()).collect();
            return canvas.span(Role::Title, format!("{} ({})", group.name, names.join(", ")));
        }
        let member = match name::reserved(typed) {
            Some(Reserved::Everyone) => return everyone(),
            Some(Reserved::Leader) => snapshot.members.iter().find(|member| member.is_lead()),
            _ => snapshot.members.iter().find(|member| normalize(&member.name) == normalize(typed)),
        };
        match member {
            Some(member) => canvas.theme.name(&member.who()),
            None => canvas.span(Role::Warning, format!("{typed}?")),
        }
    };
    let mut row = vec![canvas.span(Role::Dim, "To ")];
    if draft.to.is_empty() {
        row.push(everyone());
    } else {
        row.extend(canvas.join(draft.to.iter().take(20).map(recipient), ", "));
    }
    if let Some(parent) = draft.reply_to {
        row.push(canvas.span(Role::Dim, format!(" · reply to {parent}")));
    }
    row
}
