//! The keys of the launch form, and closing the windows that launches opened.

use crossterm::event::{KeyCode, KeyEvent};

use super::{Effects, command, typing};
use crate::console::keymap::Action;
use crate::console::palette::Intent;
use crate::console::state::{LaunchForm, Overlay, State};
use crate::console::workers::Command;
use crate::team::members::session::HostName;

pub fn open_form(state: &mut State) {
    let last_used = state.snapshot.members.iter().rev().find_map(|member| member.presence.host);
    state.overlay = Some(Overlay::Launch(LaunchForm::new(last_used.unwrap_or(HostName::Claude)).into()));
}

pub fn press(state: &mut State, action: Option<Action>, key: KeyEvent) -> Effects {
    let Some(Overlay::Launch(form)) = &mut state.overlay else { return Vec::new() };
    let is_choice = form.focused_field().is_none();
    match (action, key.code) {
        (Some(Action::Submit), _) => {
            let intent = form.spec().map(|spec| Intent::Command(Command::Launch(spec)));
            return typing::apply_intent(state, intent);
        }
        (Some(Action::Next | Action::Complete), _) => form.move_focus(1),
        (Some(Action::Previous), _) | (None, KeyCode::BackTab) => form.move_focus(-1),
        (Some(Action::NewLine), _) => {}
        (None, KeyCode::Left) if is_choice => form.pick(-1),
        (None, KeyCode::Right | KeyCode::Char(' ')) if is_choice => form.pick(1),
        _ => return typing::press(state, action, key),
    }
    Vec::new()
}

/// Asks for the windows to be closed as their members confirm, or takes that back.
pub fn toggle_closing(state: &mut State) -> Effects {
    state.overlay = Some(Overlay::Shutdown);
    let snapshot = &state.snapshot;
    command(Command::SetClosingWindows((!snapshot.is_closing_windows).then(|| snapshot.windows.clone())))
}
