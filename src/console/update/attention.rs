//! Notices the person leaving and coming back, and leads them from the digest to each thing in it.

use std::time::Duration;

use super::{Effects, navigation};
use crate::console::event::Effect;
use crate::console::state::{Absence, Attention, DigestLine, IDLE, Motion, Overlay, State};
use crate::team::mail::search::Place;

/// How long after a return the banner goes on offering the digest.
const DIGEST_OFFERED_FOR: Duration = Duration::from_mins(1);
/// A shorter look at another window is no absence.
const SHORTEST_ABSENCE: Duration = Duration::from_mins(1);

/// Opening the console shows that the person is here. They have been away since they last had one open, or if they
/// never had, since the oldest thing that waits for them.
pub fn begin(state: &mut State) {
    state.attention.last_input = Some(state.now);
    let unread = state.snapshot.oldest_unseen.map(|(_, at)| at);
    let oldest = unread.into_iter().chain(state.snapshot.waiting().map(|request| request.asked_at)).min();
    let left_at = oldest.map(|oldest| state.snapshot.last_other_console.unwrap_or(oldest));
    if let Some(since) = left_at.filter(|since| state.now.since(*since) >= IDLE) {
        state.attention.absence = Some(Absence { since, until: None });
    }
}

/// Before each event: starts an absence, or lets the last one be forgotten.
pub fn track_absence(state: &mut State) {
    let is_reading = matches!(state.overlay, Some(Overlay::Digest(_)));
    let (now, is_away, is_idle) = (state.now, state.is_away(), state.is_idle());
    let Attention { absence, left_at, last_input, offered_at, .. } = &mut state.attention;
    absence.take_if(|absence| !is_reading && absence.until.is_some() && now.since(*offered_at) > DIGEST_OFFERED_FOR);
    if is_away {
        let since = *left_at.get_or_insert(last_input.filter(|_| is_idle).unwrap_or(now));
        let counts = state.snapshot.rules.away || now.since(since) >= SHORTEST_ABSENCE;
        if counts && absence.is_none_or(|last| last.until.is_some()) {
            *absence = Some(Absence { since, until: None });
        }
    }
}

/// A key or a click. Says whether the person has just come back to something that they missed.
pub fn note_input(state: &mut State) -> bool {
    state.attention.is_unfocused = false;
    state.attention.last_input = Some(state.now);
    state.timeline.caught_up = true;
    end_absence(state)
}

pub fn focus(state: &mut State, is_focused: bool) {
    if !is_focused {
        state.attention.is_unfocused = true;
        return track_absence(state);
    }
    if note_input(state) {
        suggest_digest(state);
    }
}

/// `:away` has been turned on or off.
pub fn away_changed(state: &mut State) {
    track_absence(state);
    if end_absence(state) {
        suggest_digest(state);
    }
}

/// Opens it, unless the person is in the middle of something. Says whether it did.
pub fn suggest_digest(state: &mut State) -> bool {
    let is_free = !state.is_busy();
    if is_free {
        state.overlay = Some(Overlay::Digest(None));
    }
    is_free
}

pub fn move_in_digest(state: &mut State, motion: Motion) {
    let lines = state.digest();
    let indexes = Vec::from_iter(0..lines.len());
    if let Some(index) = motion.through(&indexes, state.digest_row(&lines)) {
        state.overlay = Some(Overlay::Digest(Some(lines[index].key())));
    }
}

/// Goes where the line at `index` leads, or else the selected one.
pub fn follow(state: &mut State, index: Option<usize>) -> Effects {
    let lines = state.digest();
    let line = index.or_else(|| state.digest_row(&lines)).and_then(|index| lines.get(index));
    state.overlay = None;
    // It stays on offer for the lines that are left.
    state.attention.offered_at = state.now;
    let Some(DigestLine { entry, team, .. }) = line else { return Vec::new() };
    if let (Place::Request(request), Some(team)) = (&entry.place, team) {
        return vec![Effect::SwitchTeam(team.clone(), Some(*request))];
    }
    navigation::go_to(state, entry.place.clone());
    Vec::new()
}

/// The person has read it, and needs no reminder.
pub fn dismiss(state: &mut State) {
    state.attention.absence.take_if(|absence| absence.until.is_some());
}

fn end_absence(state: &mut State) -> bool {
    if state.is_away() {
        return false;
    }
    state.attention.left_at = None;
    match &mut state.attention.absence {
        Some(Absence { until: until @ None, .. }) => *until = Some(state.now),
        _ => return false,
    }
    state.attention.offered_at = state.now;
    let has_missed = state.has_missed_something();
    if !has_missed {
        state.attention.absence = None;
    }
    has_missed
}
