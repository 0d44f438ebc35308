//! Answering requests. An answer goes only to a revision that the person has had time to see.

use super::{Effects, actions, command};
use crate::console::state::{PromptKind, State, View};
use crate::console::workers::Command;
use crate::team::request::{Answer, Request, RequestKind, Revision, Verdict};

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
    let can_overrule = |request: &Request| request.is_overrulable() && request.verdict != Some(Verdict::Approved);
    if on_screen(state).is_some_and(|request| !request.is_open() && !can_overrule(request)) {
        select_next(state);
        return Vec::new();
    }
    let Some(request) = answerable(state) else { return Vec::new() };
    let option = request.options.get(state.queue.option).cloned();
    if request.kind == RequestKind::Question && option.is_none() {
        ask_for_words(state, Verdict::Replied);
        return Vec::new();
    }
    send(state, request.revision(), Answer { verdict: Verdict::Approved, text: option })
}

/// Opens the field for the words that go with a verdict.
pub fn ask_for_words(state: &mut State, verdict: Verdict) {
    let Some(request) = answerable(state) else { return };
    // Only words answer a question, whichever key asked for them.
    let takes_words = matches!(request.kind, RequestKind::Question | RequestKind::Lead);
    let verdict = if takes_words && verdict == Verdict::Approved { Verdict::Replied } else { verdict };
    let doing = match (verdict, request.kind) {
        (Verdict::Replied, RequestKind::Lead) => "Name the new lead",
        (Verdict::Approved, _) => "Approve with a note",
        (Verdict::Replied, RequestKind::Plan) => "Request changes",
        (Verdict::Replied, _) => "Reply",
        (Verdict::Rejected, _) => "Reject, with a reason if you like",
    };
    let title = format!("{doing} · {} r{}", request.label(), request.revision);
    let typed = state.queue.notes.get(&request.id).cloned().unwrap_or_default();
    actions::prompt(state, &title, &typed, PromptKind::Answer(request.revision(), verdict));
}

pub fn send(state: &mut State, revision: Revision, answer: Answer) -> Effects {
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
