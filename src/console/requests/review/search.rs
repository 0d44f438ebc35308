//! Searching all of a review's files.

use super::{JumpTarget, ShownReview, go_to_line, open_file, seek, shown};
use crate::console::keymap::Action;
use crate::console::requests::queue::Part;
use crate::console::state::{PromptKind, State};
use crate::console::update::prompt;
use crate::console::widgets::diff::Patch;
use crate::text::{counted, normalize};

pub struct Search {
    typed: String,
    /// Normalized.
    pub term: String,
    waiting: Option<PendingStep>,
}

/// A step to the next match, which waits until git has answered.
#[derive(Clone, Copy)]
struct PendingStep {
    is_forward: bool,
    /// The open file has not been looked through yet.
    tries_open_file: bool,
}

/// The indexes of the lines that have `term`.
pub fn matches<'a>(patch: &'a Patch, term: &'a str) -> impl DoubleEndedIterator<Item = usize> + 'a {
    patch
        .lines
        .iter()
        .enumerate()
        .filter(move |(_, line)| normalize(line.shown()).contains(term))
        .map(|(index, _)| index)
}

pub fn ask(state: &mut State) {
    prompt(state, "Search this review's files", "", PromptKind::SearchReview);
}

/// Searching for nothing takes the marks away.
pub fn start(state: &mut State, typed: &str) {
    let typed = typed.trim_matches('\n');
    state.queue.reading.search =
        (!typed.is_empty()).then(|| Search { typed: typed.to_owned(), term: normalize(typed), waiting: None });
    if state.queue.reading.search.is_some() {
        let from = state.queue.line_at_cursor().unwrap_or(0);
        go(state, true, |index| index >= from);
    }
}

pub fn step(state: &mut State, is_forward: bool) {
    let Some(at) = state.queue.lines_at_cursor() else { return go(state, is_forward, |_| is_forward) };
    go(state, is_forward, |index| if is_forward { index >= at.end } else { index < at.start });
}

/// Takes the step that waited for git.
pub fn resume(state: &mut State) {
    if let Some(step) = state.queue.reading.search.as_mut().and_then(|search| search.waiting.take()) {
        go(state, step.is_forward, |_| step.tries_open_file);
    }
}

/// `is_ahead` says which lines of the open file have yet to be passed.
fn go(state: &mut State, is_forward: bool, is_ahead: impl Fn(usize) -> bool) {
    let (Some(shown), Some(search)) = (shown(state), &state.queue.reading.search) else {
        let key = state.key(Action::SearchReview);
        return state.toast_info(format!("Search this review first, with {key}"));
    };
    let in_this_file = shown.patch().and_then(|patch| {
        let mut ahead = matches(patch.as_ref().ok()?, &search.term).filter(|index| is_ahead(*index));
        if is_forward { ahead.next() } else { ahead.next_back() }
    });
    if let Some(index) = in_this_file {
        return go_to_match(state, index);
    }
    let is_loading = shown.wanted_patch().is_some() && shown.patch().is_none();
    let counts = match shown.match_counts().filter(|_| !is_loading) {
        Some(Ok(counts)) => counts,
        Some(Err(error)) => return state.toast_error(format!("The files could not be searched: {}", error.message)),
        None => {
            let step = PendingStep { is_forward, tries_open_file: is_loading };
            if let Some(search) = &mut state.queue.reading.search {
                search.waiting = Some(step);
            }
            return state.toast_info("Searching…");
        }
    };
    let Some(next) = next_file_with(shown, is_forward, |path| counts.contains_key(path)) else {
        return state.toast_info(format!("No line of this review has \"{}\"", search.typed));
    };
    open_file(state, Some(next));
    state.queue.reading.unfolded = true;
    seek(state, Some(if is_forward { JumpTarget::FirstMatch } else { JumpTarget::LastMatch }));
}

/// After the last file comes the first.
fn next_file_with(shown: ShownReview<'_>, is_forward: bool, has_match: impl Fn(&str) -> bool) -> Option<usize> {
    let files = shown.files();
    let first = shown.file().map_or(0, |(index, _)| index + usize::from(is_forward));
    let mut round = (first..files.len()).chain(0..first).filter(|index| has_match(&files[*index].path));
    if is_forward { round.next() } else { round.next_back() }
}

pub(super) fn go_to_match(state: &mut State, index: usize) {
    let place = shown(state).and_then(|shown| {
        let (counts, patch) = (shown.match_counts()?.as_ref().ok()?, shown.patch()?.as_ref().ok()?);
        let is_earlier = |file: &&_| state.queue.reading.part != Part::File(String::clone(file));
        let earlier = shown.files().iter().map(|file| &file.path).take_while(is_earlier);
        let here = matches(patch, &state.queue.reading.search.as_ref()?.term).take_while(|each| *each <= index).count();
        let number = earlier.filter_map(|path| counts.get(path)).sum::<usize>() + here;
        let all = counts.values().sum::<usize>().max(number);
        Some(format!("Match {number} of {all}, in {}", counted(counts.len(), "file")))
    });
    state.toast = None;
    if let Some(place) = place {
        state.toast_info(place);
    }
    go_to_line(state, index);
}
