//! Writing comments on the lines of the request on screen.

use std::ops::Range;

use super::page::Content;
use super::queue::Part;
use super::{on_screen, review};
use crate::console::keymap::Action;
use crate::console::state::{Pane, PromptKind, State};
use crate::console::update::prompt;
use crate::console::widgets::diff::Patch;
use crate::console::workers::{Command, RequestDetail};
use crate::team::id::RequestId;
use crate::team::requests::{Comment, Request, Verdict};

/// The rows to keep free under a line for its new comment.
const ROOM: usize = 3;

pub fn can_comment(request: &Request) -> bool {
    request.policy().takes_comments && (request.is_open() || request.is_overrulable())
}

/// How many comments would go with an answer to `request`.
pub fn unsent(state: &State, request: RequestId, verdict: Verdict) -> usize {
    let detail = state.snapshot.detail.iter().filter(|detail| detail.request.id == request);
    let goes = |comment: &&Comment| !comment.sent && (comment.colleague.is_none() || verdict == Verdict::Replied);
    let loaded = detail.flat_map(|detail| &detail.comments).filter(goes).count();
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
        let key = state.key(Action::Down);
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
    let files = review::shown(state).map_or(&[][..], review::ShownReview::files);
    let file = comment.path.as_deref().and_then(|path| files.iter().find(|file| file.paths().any(|name| name == path)));
    state.queue.reading.part == file.map_or(Part::Text, |file| Part::File(file.path.clone()))
}

/// The lines of the page that a comment on it quotes, if they are still there.
pub fn lines_on_page(state: &State, detail: &RequestDetail, comment: &Comment) -> Option<Range<usize>> {
    match comment.path {
        Some(_) => find_in_patch(review::shown(state)?.patch()?.as_ref().ok()?, comment),
        None => comment.find_in(&detail.request.text),
    }
}

fn at_cursor(state: &State, detail: &RequestDetail) -> Option<Comment> {
    let content = state.queue.under_cursor()?;
    let mut unsent = detail.comments.iter().filter(|comment| !comment.sent && is_on_page(state, comment));
    let Some(lines) = state.queue.reading.marked_lines(content) else {
        return unsent.find(|comment| comment.id.map(Content::Comment).as_ref() == Some(content)).cloned();
    };
    let request = &detail.request;
    let new = match &state.queue.reading.part {
        Part::Text => Some(Comment::on(&request.text, request.revision, lines)),
        Part::File(path) => on_patch(review::shown(state)?.patch()?.as_ref().ok()?, path, request.revision, lines),
        Part::Plan | Part::Earlier(_) => None,
    }?;
    let place = lines_on_page(state, detail, &new);
    Some(
        unsent
            .find(|comment| comment.colleague.is_none() && lines_on_page(state, detail, comment) == place)
            .cloned()
            .unwrap_or(new),
    )
}

/// An empty comment on the lines at `indexes`: on those that the file has now, or else on the removed ones.
fn on_patch(patch: &Patch, path: &str, revision: u32, indexes: Range<usize>) -> Option<Comment> {
    [false, true].into_iter().find_map(|removed| {
        let (all, lines) = side(patch, removed);
        let marked =
            all.partition_point(|index| *index < indexes.start)..all.partition_point(|index| *index < indexes.end);
        let path = Some(path.to_owned());
        (!marked.is_empty()).then(|| Comment { path, removed, ..Comment::among(&lines, revision, marked) })
    })
}

/// The indexes of the lines that a comment quotes. A later round may have removed them.
fn find_in_patch(patch: &Patch, comment: &Comment) -> Option<Range<usize>> {
    // `max_by_key` takes the last of a tie, so the comment's own side comes last.
    let found = [!comment.removed, comment.removed].into_iter().filter_map(|before| {
        let (indexes, lines) = side(patch, before);
        let (score, place) = comment.find_among(&lines)?;
        Some((score, indexes[place.start]..indexes[place.end - 1] + 1))
    });
    found.max_by_key(|(score, _)| *score).map(|(_, indexes)| indexes)
}

/// Every line of the file as it was or as it is, and their indexes in the patch.
fn side(patch: &Patch, before: bool) -> (Vec<usize>, Vec<&str>) {
    patch.side(before).map(|(index, (_, line))| (index, line)).unzip()
}

pub fn save(state: &mut State, request: RequestId, comment: Comment) -> Command {
    state.queue.reading.range_start = None;
    state.queue.last_commented = (comment.colleague.is_none() && !comment.text.trim().is_empty()).then_some(request);
    Command::SaveComment(request, comment)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_is_found_again_on_either_side() {
        let first = Patch::of_block("", " keep\n-old\n+new\n", true);
        let on_removed = on_patch(&first, "a", 1, 1..2).unwrap();
        assert_eq!((on_removed.place().as_str(), find_in_patch(&first, &on_removed)), ("removed line 2", Some(1..2)));
        let on_range = on_patch(&first, "a", 1, 0..3).unwrap();
        assert_eq!((on_range.place().as_str(), on_range.quote.as_str()), ("lines 1-2", "keep\nnew"));
        let second = Patch::of_block("", " keep\n-new\n+newer\n", true);
        assert_eq!((find_in_patch(&second, &on_range), find_in_patch(&second, &on_removed)), (Some(0..2), None));
    }
}
