//! What the person missed: in one line of the banner, and as a list that leads to each thing.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Item, inner_width};
use crate::console::keymap::Action;
use crate::console::state::{DigestLine, DigestSection, Overlay, Target};
use crate::console::theme::Role;
use crate::console::widgets::{Row, justify};
use crate::text::counted;

const WIDTH: u16 = 100;

pub fn banner(canvas: &Canvas<'_>, width: u16) -> Option<Row> {
    let state = canvas.state;
    if !state.has_missed_something() || matches!(state.overlay, Some(Overlay::Digest(_))) {
        return None;
    }
    let count = |lines: &[DigestLine]| match lines[0].section {
        DigestSection::Waiting => format!("{} waiting", counted(lines.len(), "request")),
        DigestSection::Wrote => {
            let senders = lines.iter().filter_map(|line| line.entry.who.as_ref());
            format!("{} wrote", senders.map(|who| canvas.theme.name(who).content).collect::<Vec<_>>().join(", "))
        }
        DigestSection::Finished => format!("{} finished", lines.len()),
        DigestSection::Failed => format!("{} failed", lines.len()),
    };
    let counts: Vec<String> = state.digest().chunk_by(|one, next| one.section == next.section).map(count).collect();
    let left = vec![canvas.span(Role::Unread, format!(" {}: {}", title(canvas), counts.join(" · ")))];
    Some(justify(left, canvas.hint(Action::Digest, "digest"), width.into()))
}

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let width = inner_width(area.width.min(WIDTH));
    let lines = canvas.state.digest();
    let selected = canvas.state.digest_row(&lines);
    let mut items = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if index == 0 || lines[index - 1].section != line.section {
            let gap = if index > 0 { vec![Vec::new()] } else { Vec::new() };
            items.push(Item::plain([gap, vec![heading(canvas, line.section)]].concat()));
        }
        let rows = vec![row(canvas, line, width)];
        items.push(Item { rows, target: Some(Target::DigestLine(index)), selected: selected == Some(index) });
    }
    if items.is_empty() {
        items.push(Item::plain(vec![vec![canvas.span(Role::Dim, "Nothing waits, and you have missed nothing")]]));
    }
    canvas.popup_list(area, &title(canvas), WIDTH, items);
}

fn title(canvas: &Canvas<'_>) -> String {
    match canvas.state.attention.absence {
        Some(absence) => format!("While you were away ({})", canvas.duration(absence.length(canvas.state.now))),
        None => "Digest".to_owned(),
    }
}

fn heading(canvas: &Canvas<'_>, section: DigestSection) -> Row {
    let (role, text) = match section {
        DigestSection::Waiting => (Role::Request, "Needs you"),
        DigestSection::Wrote => (Role::Unread, "Wrote to you"),
        DigestSection::Finished => (Role::Success, "Finished"),
        DigestSection::Failed => (Role::Blocker, "Failed"),
    };
    vec![canvas.span(role, text)]
}

fn row(canvas: &Canvas<'_>, DigestLine { entry, team, .. }: &DigestLine, width: usize) -> Row {
    let team = team.iter().map(|team| canvas.span(Role::Strong, format!("[{}]", team.name)));
    let who = entry.who.iter().map(|who| canvas.theme.name(who));
    let left = canvas.join(team.chain(who).chain([canvas.span(Role::Text, &entry.text)]), " ");
    justify(left, vec![canvas.span(Role::Dim, canvas.age(entry.at))], width)
}
