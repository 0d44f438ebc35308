//! Decides when the person is alerted, and keeps track of how long they have been away.

use std::time::Duration;

use super::Effects;
use crate::console::event::Effect;
use crate::console::state::{LastActivity, State};
use crate::console::workers::Snapshot;
use crate::team::id::MessageId;
use crate::team::message::Message;
use crate::team::request::Request;

/// What arrives within this time of an alert for the same team belongs to the same burst.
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
    let mail = next.latest_for_person.as_ref().filter(|message| message.id > newest);
    let Some(text) = news(&before.requests, &next.requests, mail) else { return Vec::new() };
    alert(state, &state.name.clone(), &text)
}

/// A request that has begun to wait for the person, or else their new `mail`.
pub fn news(before: &[Request], now: &[Request], mail: Option<&Message>) -> Option<String> {
    let has_waited =
        |request: &Request| before.iter().any(|known| known.needs_person() && known.revision() == request.revision());
    match now.iter().find(|request| request.needs_person() && request.policy().alerts && !has_waited(request)) {
        Some(request) => Some(format!("From {}, {}: {}", request.author, request.kind(), request.title)),
        None => mail.map(|message| format!("From {}: {}", message.from, message.text)),
    }
}

pub fn alert(state: &mut State, team: &str, text: &str) -> Effects {
    if state.alerted.get(team).is_some_and(|&alerted| state.uptime < alerted + BURST) {
        return Vec::new();
    }
    state.alerted.insert(team.to_owned(), state.uptime);
    vec![Effect::Alert(format!("[{team}] {text}"))]
}

/// A key or a click shows that the person is here.
pub fn record_activity(state: &mut State) {
    state.window_focused = true;
    state.timeline.caught_up = true;
    state.last_activity = state.snapshot.newest.map(|newest| LastActivity { at: state.now, newest });
}
