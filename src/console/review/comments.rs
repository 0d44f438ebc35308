//! Writing comments on the lines of the request on screen.

use super::on_screen;
use super::page::Content;
use crate::console::keymap::Action;
use crate::console::state::{Pane, PromptKind, State};
use crate::console::update::prompt;
use crate::console::workers::{Command, Detail};
use crate::team::id::RequestId;
use crate::team::request::{Comment, Request};

/// The rows to keep free under a line for its new comment.
const ROOM: usize = 3;

pub fn can_comment(request: &Request) -> bool {
    request.policy().takes_comments && (request.is_open() || request.is_overrulable())
}

/// How many comments would go with an answer to `request`.
pub fn unsent(state: &State, request: RequestId) -> usize {
    let detail = state.snapshot.detail.iter().filter(|detail| detail.request.id == request);
    let loaded = detail.flat_map(|detail| &detail.comments).filter(|comment| !comment.sent).count();
    loaded.max(usize::from(state.queue.last_commented == Some(request)))
}

/// Starts a range at the cursor, or drops the one that was started.
pub fn toggle_range(state: &mut State) {
    state.pane = Pane::Main;
    state.queue.reading.range_start = match (&state.queue.reading.range_start, state.queue.under_cursor()) {
        (None, Some(Content::Lines(lines))) => Some(lines.clone()),
        _ => None,
    };
}

/// Opens the field for a new comment, or for the unsent one at the cursor.
pub fn write(state: &mut State) {
    let Some(detail) = on_screen(state) else { return };
    let request = detail.request.id;
    if !can_comment(&detail.request) {
        return state.toast_info("This request takes no comments");
    }
    let Some(comment) = at_cursor(state, detail) else {
        state.pane = Pane::Main;
        let key = state.preferences.keymap.key(Action::Down);
        return state.toast_info(format!("Move to a line of the text first, with {key}"));
    };
    let drafts = &mut state.queue.comment_drafts;
    let draft = drafts.extract_if(.., |(id, draft)| *id == request && draft.quote == comment.quote).last();
    let typed = draft.map_or_else(|| comment.text.clone(), |(_, draft)| draft.text);
    let title = match comment.id {
        Some(_) => format!("Comment on {} · empty it to delete it", comment.place()),
        None => format!("Comment on {}", comment.place()),
    };
    state.pane = Pane::Main;
    state.queue.move_cursor(|page, at| page.reveal(at, ROOM));
    prompt(state, &title, &typed, PromptKind::Comment(request, comment));
}

fn at_cursor(state: &State, Detail { request, comments, .. }: &Detail) -> Option<Comment> {
    let content = state.queue.under_cursor()?;
    let mut unsent = comments.iter().filter(|comment| !comment.sent);
    let Some(lines) = state.queue.reading.marked_lines(content) else {
        return unsent.find(|comment| comment.id.map(Content::Comment).as_ref() == Some(content)).cloned();
    };
    let written = unsent.find(|comment| comment.find_in(&request.text).as_ref() == Some(&lines));
    Some(written.cloned().unwrap_or_else(|| Comment::on(&request.text, request.revision, lines)))
}

pub fn save(state: &mut State, request: RequestId, comment: Comment) -> Command {
    state.queue.reading.range_start = None;
    state.queue.last_commented = (!comment.text.trim().is_empty()).then_some(request);
    Command::SaveComment(request, comment)
}
