//! Filling in a host's own questions. Nothing is picked until the person picks it.

mod rows;

pub use rows::rows;

use super::page::{Content, Position};
use super::{answers, on_screen};
use crate::console::keymap::Action;
use crate::console::state::{Motion, Pane, PromptKind, State};
use crate::console::update::{Effects, prompt};
use crate::console::views::Hint;
use crate::team::requests::{Form, FormQuestion, FormReply, NewAnswer, Revision, Verdict};

/// The form on screen, while it waits for its answers.
pub fn open(state: &State) -> Option<(Revision, &Form)> {
    let detail = on_screen(state).filter(|detail| detail.request.is_open())?;
    Some((detail.request.revision(), detail.form.as_ref()?))
}

pub fn hints(state: &State) -> Vec<Hint> {
    let mut hints = vec![(Action::Pick, "pick"), (Action::RequestChanges, "own words"), (Action::Reject, "decline")];
    if first_unanswered(state).is_none() {
        hints.insert(0, (Action::Approve, "send"));
    }
    hints.push((Action::Down, "move"));
    hints
}

/// Picks the option under the cursor. From a question's own line, goes to its options.
pub fn pick(state: &mut State) {
    if let Some(Content::Question(_)) = state.queue.under_cursor() {
        state.pane = Pane::Main;
        return state.queue.navigate(Motion::By(1));
    }
    let Some((index, option)) = at_cursor(state) else { return };
    let (Some(option), Some((question, reply))) = (option, reply_to(state, index)) else { return ask_for_words(state) };
    reply.pick(&question, option);
    state.pane = Pane::Main;
    if !question.multiple {
        go_to_unanswered(state);
    }
}

/// Goes to the question's next or previous option, which marks it if only one can be picked.
pub fn step(state: &mut State, by: isize) {
    let Some((index, option)) = at_cursor(state) else { return };
    let Some((question, reply)) = reply_to(state, index) else { return };
    let Some(last) = question.options.len().checked_sub(1) else { return };
    let option = option.map_or(0, |option| option.saturating_add_signed(by).min(last));
    if !question.multiple {
        reply.pick(&question, option);
    }
    go_to(state, &Content::Option { question: index, option });
}

pub fn ask_for_words(state: &mut State) {
    let (Some((revision, _)), Some((index, _))) = (open(state), at_cursor(state)) else { return };
    let Some((question, reply)) = reply_to(state, index) else { return };
    let typed = reply.words.clone();
    prompt(state, &format!("In your own words · {}", question.text), &typed, PromptKind::FormWords(revision, index));
}

pub fn keep_words(state: &mut State, revision: Revision, index: usize, words: &str) {
    if open(state).is_some_and(|(shown, _)| shown == revision)
        && let Some((question, reply)) = reply_to(state, index)
    {
        reply.write(&question, words);
    }
}

/// Words for a lone question with a single choice are the whole answer, and go at once.
pub fn submit_words(state: &mut State, revision: Revision, index: usize, words: &str) -> Effects {
    let Some((_, form)) = open(state).filter(|(shown, _)| *shown == revision) else {
        // The field stays open, so that what was typed can be copied.
        state.toast_error("That question no longer waits. Leave with Esc.");
        return Vec::new();
    };
    let is_whole_answer = matches!(form.0.as_slice(), [only] if !only.multiple) && !words.trim().is_empty();
    state.overlay = None;
    keep_words(state, revision, index, words);
    if is_whole_answer {
        return answers::send(state, revision, filled_in(state, revision));
    }
    go_to_unanswered(state);
    Vec::new()
}

/// The answer to send, or else takes the cursor to the question that lacks one.
pub fn answer(state: &mut State, revision: Revision) -> Option<NewAnswer> {
    let Some(index) = first_unanswered(state) else { return Some(filled_in(state, revision)) };
    go_to(state, &Content::Question(index));
    let [down, pick, words] = [Action::Down, Action::Pick, Action::RequestChanges].map(|action| state.key(action));
    state.toast_info(format!(
        "Question {} has no answer yet: {down} moves, {pick} picks, {words} takes words",
        index + 1
    ));
    None
}

fn filled_in(state: &State, revision: Revision) -> NewAnswer {
    let replies = state.queue.form_replies.get(&revision.request).cloned().unwrap_or_default();
    NewAnswer { replies, ..NewAnswer::new(Verdict::Approved, "") }
}

fn first_unanswered(state: &State) -> Option<usize> {
    let (revision, form) = open(state)?;
    let replies = state.queue.form_replies.get(&revision.request).map_or(&[][..], Vec::as_slice);
    (0..form.0.len()).find(|&index| replies.get(index).is_none_or(FormReply::is_empty))
}

/// The question, and the option if the cursor is on one.
fn at_cursor(state: &State) -> Option<(usize, Option<usize>)> {
    answers::answerable(state)?;
    match *state.queue.under_cursor()? {
        Content::Question(question) | Content::OwnWords(question) => Some((question, None)),
        Content::Option { question, option } => Some((question, Some(option))),
        _ => Some((first_unanswered(state)?, None)),
    }
}

fn reply_to(state: &mut State, index: usize) -> Option<(FormQuestion, &mut FormReply)> {
    let (revision, form) = open(state)?;
    let question = form.0.get(index)?.clone();
    let blank = vec![FormReply::default(); form.0.len()];
    Some((question, state.queue.form_replies.entry(revision.request).or_insert(blank).get_mut(index)?))
}

fn go_to_unanswered(state: &mut State) {
    if let Some(index) = first_unanswered(state) {
        // Its last row first, so that the options come into view with it.
        go_to(state, &Content::OwnWords(index));
        go_to(state, &Content::Question(index));
    }
}

fn go_to(state: &mut State, content: &Content) {
    state.pane = Pane::Main;
    state.queue.move_cursor(|page, at| page.find(content).map_or(at, |row| page.reveal(Position { row, ..at }, 0)));
}
