//! Answering. Any answer needs time to have seen the request, and approving needs its end to have been on screen.

use super::queue::Part;
use super::{comments, form, on_screen, options, review, selection};
use crate::console::event::Effect;
use crate::console::keymap::Action;
use crate::console::labels::RequestLabels;
use crate::console::state::{Motion, Overlay, PromptKind, State};
use crate::console::update::{Effects, command, prompt};
use crate::console::workers::{Command, RequestDetail};
use crate::team::requests::{ChoiceKey, NewAnswer, Request, Revision, Subject, Verdict};
use crate::text::counted;

pub(super) fn answerable(state: &State) -> Option<&Request> {
    let request = &on_screen(state)?.request;
    let revision = request.revision();
    let is_ready = state.queue.has_seen(revision, state.uptime) && state.queue.answering != Some(revision);
    (is_ready && (request.is_open() || request.is_overrulable())).then_some(request)
}

fn marked_choice(state: &State, request: &Request) -> Option<ChoiceKey> {
    if request.is_open() {
        request.choices.get(options::marked(state, request)?).map(|choice| choice.key)
    } else {
        None
    }
}

/// Goes to the pane of whoever made the request on screen.
pub fn go_to_author(state: &State) -> Effects {
    on_screen(state).map_or_else(Vec::new, |detail| command(Command::Jump(detail.request.author.name.clone())))
}

/// An answer goes to the latest revision, so this switches to it. Says whether an earlier one was on screen.
fn leave_earlier_revision(state: &mut State) -> bool {
    let shows_earlier = matches!(state.queue.reading.part, Part::Earlier(_));
    if shows_earlier {
        state.queue.restart_reading();
        state.toast_info("That was an earlier revision. This is the latest");
    }
    shows_earlier
}

pub fn approve(state: &mut State) -> Effects {
    if leave_earlier_revision(state) {
        return Vec::new();
    }
    if on_screen(state).is_some_and(|detail| detail.request.is_open() && detail.request.subject == Subject::Terminal) {
        return if state.held_key.is_repeat() { Vec::new() } else { go_to_author(state) };
    }
    if on_screen(state).is_some_and(|detail| !detail.request.can_approve()) {
        if state.toast.is_none() && state.snapshot.waiting().next().is_some() {
            let key = state.key(Action::NextRequest);
            state.toast_info(format!("This one no longer waits. {key} opens the next"));
        }
        return Vec::new();
    }
    let Some(request) = answerable(state) else { return Vec::new() };
    let revision = request.revision();
    let choice = marked_choice(state, request);
    if request.is_open() && options::marked(state, request).is_none() {
        state.toast_info("Mark one of its options first");
        return Vec::new();
    }
    let needs_words = request.verdict_of_yes(choice) == Verdict::Replied;
    let answer = if request.subject == Subject::Form {
        form::answer(state, revision)
    } else {
        Some(NewAnswer::approval(choice))
    };
    let Some(answer) = answer else { return Vec::new() };
    if !state.queue.has_seen_end(revision) {
        turn_page(state);
    } else if state.held_key.is_repeat() {
        // Turning the pages with a held key must not run on into approving.
    } else if needs_words || comments::unsent(state, revision.request, Verdict::Approved) > 0 {
        ask_for_words(state, Verdict::Approved);
    } else if review::confirmation(state, revision).is_some() {
        return send_or_confirm(state, revision, answer);
    } else if let Some((revision, answer)) = state.held_key.answer(revision, answer) {
        return send(state, revision, answer);
    }
    Vec::new()
}

fn turn_page(state: &mut State) {
    if state.queue.reading.part != Part::Text {
        state.queue.reading.open(Part::Text);
        return state.toast_info("Read the summary to its end before you accept");
    }
    if state.queue.hides_unread() {
        state.queue.reading.open(Part::Text);
        state.queue.reading.folds.shows_all = true;
        return state.toast_info("An approval covers the unchanged lines too, so they now show");
    }
    state.queue.navigate(Motion::Pages(1));
    let next = if state.queue.is_at_end() {
        format!("This is the end, so {} now approves", state.key(Action::Approve))
    } else {
        format!("Read to the end before you approve; {} goes there", state.key(Action::Bottom))
    };
    state.toast_info(format!("Turned the page. {next}"));
}

/// Opens the field for the words that go with a verdict.
pub fn ask_for_words(state: &mut State, verdict: Verdict) {
    if leave_earlier_revision(state) {
        return;
    }
    let Some(request) = answerable(state) else { return };
    if request.subject == Subject::Form && verdict != Verdict::Rejected {
        return form::ask_for_words(state);
    }
    let choice = if verdict == Verdict::Approved { marked_choice(state, request) } else { None };
    let verdict = if verdict == Verdict::Approved { request.verdict_of_yes(choice) } else { verdict };
    if verdict == Verdict::Approved && !state.queue.has_seen_end(request.revision()) {
        return turn_page(state);
    }
    let labels = RequestLabels::of(request);
    let doing = match verdict {
        Verdict::Approved => labels.approve_title,
        Verdict::Replied => labels.reply_title,
        Verdict::Rejected => labels.reject_title,
    };
    let mut title = format!("{doing} · {} from {}", labels.name, request.author);
    if let count @ 1.. = comments::unsent(state, request.id, verdict) {
        title += &format!(" · sends {}", counted(count, "comment"));
    }
    let typed = state.queue.notes.get(&request.id).cloned().unwrap_or_default();
    prompt(state, &title, &typed, PromptKind::Answer(request.revision(), verdict, choice));
}

/// Accepting a review takes a second key if its check has not passed, or some change was never on screen.
pub fn send_or_confirm(state: &mut State, revision: Revision, answer: NewAnswer) -> Effects {
    match review::confirmation(state, revision) {
        Some(question) if answer.verdict == Verdict::Approved => {
            state.overlay = Some(Overlay::Confirm { question, command: Command::Answer(revision, answer) });
            Vec::new()
        }
        _ => send(state, revision, answer),
    }
}

/// The person has said yes to `question`. If there is another to ask by now, as when a check has ended, that is asked.
pub fn confirmed(state: &mut State, revision: Revision, answer: NewAnswer, question: &str) -> Effects {
    if review::confirmation(state, revision).is_some_and(|now| now == question) {
        send(state, revision, answer)
    } else {
        send_or_confirm(state, revision, answer)
    }
}

pub fn send(state: &mut State, revision: Revision, answer: NewAnswer) -> Effects {
    let request = state.snapshot.requests.iter().find(|request| request.id == revision.request);
    let subject = request.map(|request| request.subject);
    state.queue.answering = Some(revision);
    state.queue.follows_prompts =
        subject == Some(Subject::Permission) && state.queue.selected == Some(revision.request);
    state.queue.last_approval =
        request.and_then(|request| request.plan_approved_by(answer.verdict)).map(|plan| (plan, revision));
    let others =
        on_screen(state).filter(|detail| detail.request.revision() == revision).map(|detail| together(state, detail));
    let revisions = others.into_iter().flatten().map(Request::revision).chain([revision]);
    revisions.map(|revision| Effect::Command(Command::Answer(revision, answer.clone()))).collect()
}

/// Has the next answer go to the identical prompts that are listed now, and not to any that come later.
pub fn toggle_together(state: &mut State) {
    let Some(detail) = on_screen(state) else { return };
    if detail.identical.is_empty() {
        return state.toast_info("No identical prompt waits");
    }
    let is_on = !together(state, detail).is_empty();
    state.queue.reading.together =
        if is_on { Vec::new() } else { detail.identical.iter().map(Request::revision).collect() };
}

pub fn together<'a>(state: &State, detail: &'a RequestDetail) -> Vec<&'a Request> {
    detail.identical.iter().filter(|request| state.queue.reading.together.contains(&request.revision())).collect()
}

/// Sends the answer that was held back, once no repeat of its key has followed.
pub fn send_delayed(state: &mut State) -> Effects {
    match state.held_key.take_due(state.uptime) {
        Some((revision, answer)) => send(state, revision, answer),
        None => Vec::new(),
    }
}

/// The mailbox has stored the answer.
pub fn stored(state: &mut State, revision: Revision, news: &str) {
    state.queue.answering = None;
    state.queue.last_commented = None;
    state.queue.notes.remove(&revision.request);
    state.queue.form_replies.remove(&revision.request);
    if state.queue.last_approval.is_some_and(|(_, approved)| approved == revision) {
        let key = state.key(Action::TakeBack);
        state.toast_info(format!("{news} · {key} takes it back"));
    } else {
        state.toast_info(news);
    }
    selection::follow_prompts(state);
}

pub const fn refused(state: &mut State) {
    state.queue.answering = None;
    state.queue.last_approval = None;
}

pub fn take_back(state: &mut State) -> Effects {
    let was_replaced = |approved: Revision| {
        state.snapshot.requests.iter().any(|request| request.id == approved.request && request.revision() != approved)
    };
    match state.queue.last_approval {
        Some((plan, approved)) if !was_replaced(approved) => {
            state.queue.last_approval = None;
            command(Command::Revoke(plan))
        }
        _ => {
            state.toast_info("No plan was just approved. :revoke ID takes back an earlier approval");
            Vec::new()
        }
    }
}
