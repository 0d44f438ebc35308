//! The footer: the keys that work now, under any toast.

use super::canvas::Canvas;
use super::chrome::notice;
use super::{board, health, home, memory, team};
use crate::console::keymap::Action;
use crate::console::requests;
use crate::console::state::{Overlay, PagerContent, Prompt, PromptKind, State, View};
use crate::console::theme::Role;
use crate::console::widgets::{Row, row_width};

/// An action, and what the footer calls it.
pub type Hint = (Action, &'static str);

const IN_EVERY_VIEW: [Hint; 4] = [
    (Action::Search, "search"),
    (Action::ShutdownDialog, "shutdown"),
    (Action::Palette, "commands"),
    (Action::Help, "help"),
];

pub fn rows(canvas: &Canvas<'_>, width: u16) -> Vec<Row> {
    let mut rows = match &canvas.state.toast {
        Some(toast) if toast.is_error => notice(canvas, Role::Blocker, &format!("✗ {}", toast.text), width),
        Some(toast) => notice(canvas, Role::Success, &toast.text, width),
        None => Vec::new(),
    };
    rows.push(hint_row(canvas, width.into()));
    rows
}

/// As many hints as fit. The last is the way out or to help, and always stays.
fn hint_row(canvas: &Canvas<'_>, width: usize) -> Row {
    let mut shown: Vec<Row> =
        hints(canvas.state).into_iter().map(|(action, label)| canvas.hint(action, label)).collect();
    while shown.len() > 1 && shown.iter().map(|hint| row_width(hint)).sum::<usize>() >= width {
        shown.remove(shown.len() - 2);
    }
    let mut row = vec![canvas.span(Role::Text, " ")];
    row.extend(shown.concat());
    row
}

fn hints(state: &State) -> Vec<Hint> {
    if let Some(overlay) = &state.overlay {
        return overlay_hints(overlay);
    }
    if state.composer.active {
        return composer_hints(state);
    }
    let mut hints = match state.view {
        View::Home => home::hints(state),
        View::Needs => requests::hints(state),
        View::Board => board::hints(state),
        View::Memory => memory::hints(state),
        View::Health => health::hints(state),
        View::Team => team::hints(state),
    };
    let reading = requests::on_screen(state).map(|detail| detail.request.id);
    if state.waiting_elsewhere() > 0 || state.snapshot.waiting().any(|request| Some(request.id) != reading) {
        // Away from Home, the view's main keys come first.
        let place = if state.view == View::Home { 0 } else { hints.len().min(3) };
        hints.insert(place, (Action::NextRequest, "next request"));
    }
    let is_reachable = |(action, _): &Hint| *action != Action::Search || requests::review::shown(state).is_none();
    hints.extend(IN_EVERY_VIEW.into_iter().filter(is_reachable));
    hints
}

fn overlay_hints(overlay: &Overlay) -> Vec<Hint> {
    let cancel = (Action::Leave, "cancel");
    match overlay {
        Overlay::Prompt(Prompt { kind: PromptKind::Comment(..) | PromptKind::CommitMessage(_), .. }) => {
            vec![(Action::Submit, "save"), (Action::NewLine, "new line"), cancel]
        }
        Overlay::Prompt(Prompt { kind: PromptKind::SearchReview, .. }) => vec![(Action::Submit, "search"), cancel],
        Overlay::Prompt(_) => vec![(Action::Submit, "send"), (Action::NewLine, "new line"), cancel],
        Overlay::Palette { .. } => vec![(Action::Submit, "run"), (Action::Complete, "complete"), cancel],
        Overlay::Search { .. } => vec![(Action::Submit, "go to it"), (Action::Next, "next"), cancel],
        Overlay::Launch(_) => vec![(Action::Submit, "launch"), (Action::Complete, "next line"), cancel],
        Overlay::Teams(_) => {
            vec![(Action::Open, "go to it"), (Action::Down, "down"), (Action::Up, "up"), (Action::Back, "stay here")]
        }
        Overlay::Digest(_) | Overlay::Report { .. } => {
            vec![(Action::Open, "go to it"), (Action::Down, "down"), (Action::Up, "up"), (Action::Back, "close")]
        }
        Overlay::HelpSearch { .. } => {
            vec![(Action::Next, "scroll"), (Action::Leave, "all keys")]
        }
        Overlay::Pager { content: PagerContent::Help, .. } => vec![
            (Action::Search, "search the keys"),
            (Action::Down, "down"),
            (Action::PageDown, "page"),
            (Action::Close, "close"),
        ],
        Overlay::Shutdown => vec![(Action::Close, "close")],
        Overlay::Confirm { .. } | Overlay::ConfirmQuit(_) => vec![(Action::Yes, "yes"), (Action::Close, "no")],
        Overlay::Pick(_) => vec![
            (Action::Yes, "yes, those picked"),
            (Action::Pick, "drop or pick"),
            (Action::PickAll, "all or none"),
            (Action::Down, "down"),
            (Action::Up, "up"),
            (Action::Close, "no"),
        ],
        Overlay::Choose { .. } => {
            vec![(Action::Yes, "yes, as marked"), (Action::Down, "down"), (Action::Up, "up"), (Action::Close, "no")]
        }
        Overlay::Pager { .. } => {
            vec![(Action::Down, "down"), (Action::Up, "up"), (Action::PageDown, "page"), (Action::Close, "close")]
        }
    }
}

fn composer_hints(state: &State) -> Vec<Hint> {
    let mut hints = vec![(Action::Submit, "send")];
    if !state.completions().is_empty() {
        hints.push((Action::Complete, "complete"));
    }
    hints.extend([(Action::NewLine, "new line"), (Action::Editor, "editor"), (Action::Leave, "leave")]);
    hints
}
