//! Answering requests. An answer goes only to a revision that the person has had time to see.

use super::{Effects, actions, command};
use crate::console::labels::Labels;
use crate::console::state::{PromptKind, State, View};
use crate::console::workers::Command;
use crate::team::request::NewAnswer;
use crate::team::request::{Request, Revision, Verdict};

/// The selected request, once it has loaded.
pub fn on_screen(state: &State) -> Option<&Request> {
    let request = &state.snapshot.detail.as_ref()?.request;
    (state.view == View::Needs && Some(request.id) == state.queue.selected).then_some(request)
}

fn answerable(state: &State) -> Option<&Request> {
    on_screen(state).filter(|request| {
        let revision = request.revision();
        (request.is_open() || request.is_overrulable())
            && state.queue.has_seen(revision, state.uptime)
            && state.queue.answering != Some(revision)
    })
}

pub fn approve(state: &mut State) -> Effects {
    let can_overrule = |request: &Request| request.is_overrulable() && request.verdict() != Some(Verdict::Approved);
    if on_screen(state).is_some_and(|request| !request.is_open() && !can_overrule(request)) {
        select_next(state);
        return Vec::new();
    }
    let Some(request) = answerable(state) else { return Vec::new() };
    let choice = request.choices.get(state.queue.option).map(|choice| choice.key);
    if request.policy().open_ended && choice.is_none() {
        ask_for_words(state, Verdict::Replied);
        return Vec::new();
    }
    send(state, request.revision(), NewAnswer::approval(choice))
}

/// Opens the field for the words that go with a verdict.
pub fn ask_for_words(state: &mut State, verdict: Verdict) {
    let Some(request) = answerable(state) else { return };
    // Only words answer a question, whichever key asked for them.

    let verdict = if request.policy().open_ended && verdict == Verdict::Approved { Verdict::Replied } else { verdict };
    let doing = match verdict {
        Verdict::Approved => "Approve with a note",
        Verdict::Replied => Labels::of(request).reply_title,
        Verdict::Rejected => "Reject, with a reason if you like",
    };
    let title = format!("{doing} · {} r{}", request.label(), request.revision);
    let typed = state.queue.notes.get(&request.id).cloned().unwrap_or_default();
    actions::prompt(state, &title, &typed, PromptKind::Answer(request.revision(), verdict));
}

pub fn send(state: &mut State, revision: Revision, answer: NewAnswer) -> Effects {
    state.queue.answering = Some(revision);
    command(Command::Answer(revision, answer))
}

pub fn landed(state: &mut State, revision: Revision, counted: bool) {
    state.queue.answering = None;
    if !counted {
        return;
    }
    state.queue.notes.remove(&revision.request);
    if state.queue.selected == Some(revision.request) && state.overlay.is_none() {
        let next = state.snapshot.waiting().find(|request| request.id != revision.request);
        state.queue.select(next.map(|request| request.id).or(state.queue.selected));
    }
}

/// Selects the first request that waits, if there is one.
pub fn select_next(state: &mut State) {
    let waiting = state.snapshot.waiting().next().map(|request| request.id);
    let any = state.snapshot.requests.first().map(|request| request.id);
    state.queue.select(waiting.or(state.queue.selected).or(any));
}
