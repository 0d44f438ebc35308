//! Decides when the person is alerted.

use std::time::Duration;

use super::Effects;
use crate::console::event::Effect;
use crate::console::event_text;
use crate::console::state::State;
use crate::console::workers::Snapshot;
use crate::team::mail::message::Message;
use crate::team::requests::Request;

/// What arrives within this time of an alert for the same team belongs to the same burst.
const BURST: Duration = Duration::from_secs(3);

/// Compares the snapshot on screen with the one about to replace it.
pub fn alert_on_arrival(state: &mut State, next: &Snapshot) -> Effects {
    let before = &state.snapshot;
    // What was already waiting is not news.
    let Some(newest) = before.newest else { return Vec::new() };
    let mail = next.latest_for_person.as_ref().filter(|message| message.id > newest);
    let Some(text) = alert_text(&before.requests, &next.requests, mail) else { return Vec::new() };
    alert(state, &state.name.clone(), &text)
}

/// A request that has begun to wait for the person, or else their new `mail`.
pub fn alert_text(before: &[Request], now: &[Request], mail: Option<&Message>) -> Option<String> {
    let has_waited =
        |request: &Request| before.iter().any(|known| known.needs_person() && known.revision() == request.revision());
    match now.iter().find(|request| request.needs_person() && request.policy().alerts && !has_waited(request)) {
        Some(request) => Some(describe(request)),
        None => mail.map(|message| format!("From {}: {}", message.from, event_text::text_of(message))),
    }
}

pub fn alert(state: &mut State, team: &str, text: &str) -> Effects {
    if state.alerted.get(team).is_some_and(|&alerted| state.uptime < alerted + BURST) {
        return Vec::new();
    }
    state.alerted.insert(team.to_owned(), state.uptime);
    vec![Effect::Alert(format!("[{team}] {text}"))]
}

/// One alert for the requests, in any team, that have just passed the configured delay.
pub fn overdue(state: &mut State) -> Option<Effect> {
    let delay = state.preferences.alerts.delay()?;
    let here = state.snapshot.waiting().map(|request| (&state.name, &state.mailbox, request));
    let elsewhere = state.other_teams().flat_map(|summary| {
        let waiting = summary.activity().into_iter().flat_map(|activity| &activity.waiting);
        waiting.map(|request| (&summary.team.name, &summary.team.mailbox, request))
    });
    let mut due = Vec::new();
    for (team, mailbox, request) in here.chain(elsewhere) {
        let key = (mailbox.clone(), request.revision());
        if request.policy().alerts && state.now.since(request.asked_at) >= delay && !state.overdue.contains(&key) {
            let waited = state.now.age_of(request.asked_at);
            due.push((key, team.clone(), format!("Waiting {waited}. {}", describe(request))));
        }
    }
    let (_, team, text) = due.first()?;
    let more = if due.len() > 1 { format!("(and {} more) ", due.len() - 1) } else { String::new() };
    let alert = Effect::DelayedAlert(format!("[{team}] {more}{text}"));
    state.overdue.extend(due.into_iter().map(|(key, ..)| key));
    Some(alert)
}

fn describe(request: &Request) -> String {
    format!("From {}, {}: {}", request.author, request.kind(), request.title)
}
