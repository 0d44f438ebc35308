//! Writing comments on the lines of the request on screen.

use std::ops::Range;

use super::page::Content;
use super::queue::Part;
use super::{diff, on_screen};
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
    if matches!(state.queue.reading.part, Part::Earlier(_)) {
        return state.toast_info("Comments go on the latest revision");
    }
    if state.queue.reading.part == Part::Plan {
        return state.toast_info("Comments go on the summary or on a file");
    }
    let Some(comment) = at_cursor(state, detail) else {
        state.pane = Pane::Main;
        let key = state.preferences.keymap.key(Action::Down);
        return state.toast_info(format!("Move to a line of the text first, with {key}"));
    };
    let drafts = &mut state.queue.comment_drafts;
    let draft = drafts
        .extract_if(.., |(id, draft)| *id == request && draft.path == comment.path && draft.quote == comment.quote)
        .last();
    let typed = draft.map_or_else(|| comment.text.clone(), |(_, draft)| draft.text);
    let title = match comment.id {
        Some(_) => format!("Comment on {} · empty it to delete it", comment.place()),
        None => format!("Comment on {}", comment.place()),
    };
    state.pane = Pane::Main;
    state.queue.move_cursor(|page, at| page.reveal(at, ROOM));
    prompt(state, &title, &typed, PromptKind::Comment(request, comment));
}

/// A comment shows with its file. One whose file is not listed shows with the request's text.
pub fn is_on_page(state: &State, comment: &Comment) -> bool {
    let files = diff::shown(state).map_or(&[][..], diff::Shown::files);
    let file = comment.path.as_deref().and_then(|path| files.iter().find(|file| file.paths().any(|name| name == path)));
    state.queue.reading.part == file.map_or(Part::Text, |file| Part::File(file.path.clone()))
}

/// The lines of the page that a comment on it quotes, if they are still there.
pub fn lines_on_page(state: &State, detail: &Detail, comment: &Comment) -> Option<Range<usize>> {
    match comment.path {
        Some(_) => diff::shown(state)?.patch()?.as_ref().ok()?.find(comment),
        None => comment.find_in(&detail.request.text),
    }
}

fn at_cursor(state: &State, detail: &Detail) -> Option<Comment> {
    let content = state.queue.under_cursor()?;
    let mut unsent = detail.comments.iter().filter(|comment| !comment.sent && is_on_page(state, comment));
    let Some(lines) = state.queue.reading.marked_lines(content) else {
        return unsent.find(|comment| comment.id.map(Content::Comment).as_ref() == Some(content)).cloned();
    };
    if let Some(written) = unsent.find(|comment| lines_on_page(state, detail, comment).as_ref() == Some(&lines)) {
        return Some(written.clone());
    }
    let request = &detail.request;
    match &state.queue.reading.part {
        Part::Text => Some(Comment::on(&request.text, request.revision, lines)),
        Part::File(path) => diff::shown(state)?.patch()?.as_ref().ok()?.comment(path, request.revision, lines),
        Part::Plan | Part::Earlier(_) => None,
    }
}

pub fn save(state: &mut State, request: RequestId, comment: Comment) -> Command {
    state.queue.reading.range_start = None;
    state.queue.last_commented = (!comment.text.trim().is_empty()).then_some(request);
    Command::SaveComment(request, comment)
}
