//! Decides when the person is alerted, and keeps track of how long they have been away.

use std::time::Duration;

use super::Effects;
use crate::console::event::Effect;
use crate::console::state::{LastActivity, State};
use crate::console::workers::Snapshot;
use crate::team::id::MessageId;
use crate::team::request::Request;

/// What arrives within this time of an alert belongs to the same burst.
const BURST: Duration = Duration::from_secs(3);

/// Compares the snapshot on screen with the one about to replace it.
pub fn alert_on_arrival(state: &mut State, next: &Snapshot) -> Effects {
    let before = &state.snapshot;
    let Some(newest) = before.newest else {
        // What was already waiting is not news, but it is what the person has missed.
        state.last_activity = match next.oldest_unseen {
            Some((id, at)) => Some(LastActivity { at, newest: MessageId(id.0 - 1) }),
            None => next.newest.map(|newest| LastActivity { at: state.now, newest }),
        };
        return Vec::new();
    };
    // A reflection follows from the person's own key.
    let is_new = |request: &&Request| {
        request.policy().alerts && before.waiting().all(|known| known.revision() != request.revision())
    };
    let text = if let Some(request) = next.waiting().find(is_new) {
        format!("From {}, {}: {}", request.author, request.kind(), request.title)
    } else if let Some(message) = &next.latest_for_person
        && message.id > newest
    {
        format!("From {}: {}", message.from, message.text)
    } else {
        return Vec::new();
    };
    if state.alerted_at.is_some_and(|alerted| state.uptime < alerted + BURST) {
        return Vec::new();
    }
    state.alerted_at = Some(state.uptime);
    vec![Effect::Alert(text)]
}

/// A key or a click shows that the person is here.
pub fn record_activity(state: &mut State) {
    state.window_focused = true;
    state.timeline.caught_up = true;
    state.last_activity = state.snapshot.newest.map(|newest| LastActivity { at: state.now, newest });
}
