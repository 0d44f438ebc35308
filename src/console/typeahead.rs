//! Keys that come before the page that they are meant for. Those that move wait for it, and any after them wait their
//! turn. One that answers is dropped, since the person cannot have read what it would answer.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::event::Event;
use super::keymap::Action;
use super::requests::{on_screen, review};
use super::state::{Pane, State, View};

/// After this the keys go ahead, so that a page that never comes does not lock the console.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Typeahead {
    kept: VecDeque<(Event, Instant)>,
    has_loaded: bool,
}

impl Typeahead {
    /// Returns the event, unless it has to wait.
    pub fn admit(&mut self, state: &State, event: Event) -> Option<Event> {
        self.has_loaded |= matches!(event, Event::Loaded(_) | Event::LoadFailed(_));
        if matches!(event, Event::Key(_) | Event::Paste(_)) && (!self.kept.is_empty() || self.is_early(state, &event)) {
            self.kept.push_back((event, Instant::now() + LONGEST_WAIT));
            return None;
        }
        Some(event)
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.kept.front().map(|(_, deadline)| *deadline)
    }

    /// The oldest key, once it need wait no longer.
    pub fn release(&mut self, state: &State) -> Option<Event> {
        loop {
            let (event, deadline) = self.kept.front()?;
            if self.is_early(state, event) && Instant::now() < *deadline {
                return None;
            }
            let (event, _) = self.kept.pop_front()?;
            let answers = matches!(
                action_of(state, &event),
                Some(Action::Approve | Action::ApproveWithNote | Action::RequestChanges | Action::Reject)
            );
            if !answers {
                return Some(event);
            }
        }
    }

    fn is_early(&self, state: &State, event: &Event) -> bool {
        let moves_in_page = || match action_of(state, event) {
            Some(Action::Up | Action::Down) => state.pane == Pane::Main,
            Some(Action::PageUp | Action::PageDown | Action::Top | Action::Bottom) => true,
            Some(Action::NextFile | Action::PreviousFile | Action::NextHunk | Action::PreviousHunk) => true,
            action => action == Some(Action::NextTestChange),
        };
        !self.has_loaded || (is_opening(state) && moves_in_page())
    }
}

fn action_of(state: &State, event: &Event) -> Option<Action> {
    let Event::Key(key) = event else { return None };
    state.preferences.keymap.action(&state.contexts(), (*key).into())
}

fn is_opening(state: &State) -> bool {
    let has_room = state.overlay.is_none() && !state.drawn.is_too_small;
    let is_wanted = state.view == View::Needs && state.queue.selected.is_some() && has_room;
    let is_undrawn = state.pane == Pane::Main && !state.queue.is_drawn();
    is_wanted
        && (on_screen(state).is_none()
            || is_undrawn
            || review::shown(state).is_some_and(review::ShownReview::awaits_files))
}
