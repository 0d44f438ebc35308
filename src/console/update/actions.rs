//! What each action does outside a text field.

use super::navigation::{navigate, show, show_message, show_request};
use super::{Effects, attention, board, checks, command, health, jobs, launch, members, memory, report, tasks, teams};
use crate::console::event::Effect;
use crate::console::keymap::Action;
use crate::console::requests::{self, Part, answers, comments, context, form, review, selection};
use crate::console::state::{Field, Motion, Overlay, PagerContent, Pane, Prompt, PromptKind, State, View};
use crate::console::widgets::diff::Folds;
use crate::console::workers::Command;
use crate::mailbox::TimelineEntry;
use crate::team::mail::message::Message;
use crate::team::members::shutdown::Announcement;
use crate::team::requests::Verdict;

pub fn act(state: &mut State, action: Action) -> Effects {
    if let Some(motion) = motion_of(action) {
        navigate(state, state.pane, motion);
        return Vec::new();
    }
    match action {
        Action::Open if matches!(state.overlay, Some(Overlay::Teams(_))) => return teams::open_selected(state),
        Action::Open if matches!(state.overlay, Some(Overlay::Digest(_))) => return attention::follow(state, None),
        Action::Open if let Some(Overlay::Report { selected, .. }) = state.overlay => {
            return report::follow(state, selected);
        }
        Action::Back | Action::Quit | Action::Digest if matches!(state.overlay, Some(Overlay::Digest(_))) => {
            state.overlay = None;
            attention::dismiss(state);
            return Vec::new();
        }
        Action::Search if matches!(state.overlay, Some(Overlay::Pager { content: PagerContent::Help, .. })) => {
            state.overlay = Some(Overlay::HelpSearch { field: Box::default(), scroll: 0 });
            return Vec::new();
        }
        Action::SearchReview | Action::NextMatch | Action::PreviousMatch
            if let (None, Some(usual)) = (review::shown(state), action.shadows()) =>
        {
            return act(state, usual);
        }
        Action::Pick if let Some(Overlay::Pick(picker)) = &mut state.overlay => {
            picker.toggle();
            return Vec::new();
        }
        Action::PickAll if let Some(Overlay::Pick(picker)) = &mut state.overlay => {
            picker.toggle_all();
            return Vec::new();
        }
        Action::Copy => return copy(state),
        Action::Suspend => return vec![Effect::Suspend],
        _ => {}
    }
    // Any other key that works under a dialog or a pager closes it first.
    let overlay = state.overlay.take();
    if let Some(view) = View::shown_by(action) {
        show(state, view);
        return Vec::new();
    }
    match action {
        Action::Quit if matches!(overlay, Some(Overlay::Teams(_) | Overlay::Report { .. })) => {}
        Action::Yes if matches!(overlay, Some(Overlay::ConfirmQuit(_))) => return vec![Effect::Quit],
        Action::Quit => return jobs::quit(state),
        Action::Approve | Action::ApproveWithNote | Action::RequestChanges | Action::Reject
            if state.drawn.is_too_small =>
        {
            state.toast_info("The window is too small to show it");
        }
        Action::Approve => return answers::approve(state),
        Action::TakeBack => return answers::take_back(state),
        Action::FinalCheck => return announce(state, Announcement::FinalCheck, None),
        Action::ShutDown => return announce(state, Announcement::ShutDown, None),
        Action::Enlist => {
            if let Some(guest) = state.selected_guest() {
                return command(Command::Enlist(guest.label(), guest.label()));
            }
        }
        Action::GoToPane if state.view == View::Needs => return answers::go_to_author(state),
        Action::GoToPane => return jump(state),
        Action::Stop => return members::stop_or_resume(state),
        Action::AddTask | Action::AssignTask | Action::DropTask | Action::TaskEarlier | Action::TaskLater => {
            return tasks::act(state, action);
        }
        Action::Launch => launch::open_form(state),
        Action::CloseWindows => return launch::toggle_closing(state),
        Action::Pause => return health::toggle_pause(state),
        Action::AddItem
        | Action::EditItem
        | Action::CloseItem
        | Action::PurgeItem
        | Action::Promote
        | Action::HandOver => return memory::act(state, action),
        Action::HandoffAll => {
            state.overlay = overlay;
            return command(Command::Handoff(None));
        }
        Action::Resume => return command(Command::Resume),
        Action::MarkAllRead => {
            if let Some(newest) = state.snapshot.newest {
                return command(Command::MarkAllSeen(newest));
            }
        }
        Action::Yes => match overlay {
            Some(Overlay::Confirm { command: Command::Answer(revision, answer), question }) => {
                return answers::confirmed(state, revision, answer, &question);
            }
            Some(Overlay::Pick(picker)) if picker.picked_count() > 0 => {
                let picked = picker.command();
                state.submitted = Some(Overlay::Pick(picker));
                return command(picked);
            }
            Some(Overlay::Choose { mut choices, marked, .. }) => return command(choices.swap_remove(marked).command),
            Some(Overlay::Confirm { command: confirmed, .. }) => return command(confirmed),
            _ => {}
        },
        Action::ViewInEditor => return review::open_in_editor(state),
        Action::GitPager => return review::open_pager(state),
        Action::SideBySide => return review::toggle_side_by_side(state),

        Action::EditRow => board::change(state),
        Action::Decide => board::decide(state, ""),
        Action::FirstRequest | Action::NextRequest => return selection::open_next(state),
        Action::Comment => comments::write(state),
        Action::NextFile => review::next_file(state, 1),
        Action::PreviousFile => review::next_file(state, -1),
        Action::NextHunk => review::next_hunk(state, 1),
        Action::PreviousHunk => review::next_hunk(state, -1),
        Action::NextTestChange => review::next_test_change(state),
        Action::MoreContext => context::change(state, Folds::widen),
        Action::LessContext => context::change(state, Folds::narrow),
        Action::WholeFile => context::change(state, |folds| folds.shows_all ^= true),
        Action::FoldIndentation => review::toggle_indentation(state),
        Action::SearchReview => review::search::ask(state),
        Action::NextMatch => review::search::step(state, true),
        Action::PreviousMatch => review::search::step(state, false),
        Action::ShowPlan => review::show_plan(state),
        Action::CommitMessage => review::edit_message(state),
        Action::CheckOutput => checks::show_output(state),
        Action::OpenWork => checks::open_review(state),
        Action::Pick => form::pick(state),
        Action::AnswerTogether => answers::toggle_together(state),
        Action::MarkRange => comments::toggle_range(state),
        Action::ToggleSource => state.queue.reading.shows_source = !state.queue.reading.shows_source,
        Action::NextPane => state.pane = if state.pane == Pane::List { Pane::Main } else { Pane::List },
        Action::Left => move_sideways(state, Pane::List, -1),
        Action::Right => move_sideways(state, Pane::Main, 1),
        Action::Open if overlay.is_none() && state.view == View::Health => return health::open_finding(state),
        Action::Open if overlay.is_none() => open(state),
        Action::Back if overlay.is_none() => back(state),
        Action::NextUnread => next_unread(state),
        Action::Write | Action::WriteTo => write(state),
        Action::WatchPane => state.watches_pane = !state.watches_pane,
        Action::Reply => reply(state),
        Action::ApproveWithNote => answers::ask_for_words(state, Verdict::Approved),
        Action::RequestChanges => answers::ask_for_words(state, Verdict::Replied),
        Action::Reject => answers::ask_for_words(state, Verdict::Rejected),
        Action::ShutdownDialog => {
            state.overlay = Some(Overlay::Shutdown);
            state.selection.scroll = 0;
        }
        Action::Emergency => prompt(state, "Emergency stop: give the reason", "", PromptKind::Emergency),
        Action::Palette => state.overlay = Some(Overlay::Palette { field: Box::default(), selected: 0 }),
        Action::Search => {
            state.overlay = Some(Overlay::Search { field: Box::default(), selected: 0, is_submitted: false })
        }
        Action::ToggleDiff if matches!(state.queue.reading.part, Part::Earlier(_)) => state.queue.restart_reading(),
        Action::ToggleDiff if review::shown(state).is_some() => review::toggle_since(state),
        Action::ToggleDiff => {
            let reading = &mut state.queue.reading;
            reading.shows_whole = !(reading.shows_whole || reading.shows_source);
            reading.shows_source = false;
        }
        Action::Digest => state.overlay = Some(Overlay::Digest(None)),
        Action::Help => open_pager(state, PagerContent::Help),
        _ => {}
    }
    Vec::new()
}

const fn motion_of(action: Action) -> Option<Motion> {
    Some(match action {
        Action::Up => Motion::By(-1),
        Action::Down => Motion::By(1),
        Action::PageUp => Motion::Pages(-1),
        Action::PageDown => Motion::Pages(1),
        Action::Top => Motion::Top,
        Action::Bottom => Motion::Bottom,
        _ => return None,
    })
}

fn move_sideways(state: &mut State, pane: Pane, step: isize) {
    if form::open(state).is_some() {
        return form::step(state, step);
    }
    if !requests::options::step(state, step) {
        state.pane = pane;
    }
}

fn open(state: &mut State) {
    match state.view {
        View::Home if state.pane == Pane::Main => open_selected_message(state),
        View::Home | View::Team => match state.selected_member() {
            Some(member) => open_pager(state, PagerContent::Member(member.id)),
            None => state.pane = Pane::Main,
        },
        View::Needs if state.pane == Pane::Main => context::open(state),
        View::Needs | View::Memory => state.pane = Pane::Main,
        View::Board if state.selected_task().is_some() => tasks::open(state),
        View::Board => board::change(state),
        View::Health => {}
    }
}

fn open_selected_message(state: &mut State) {
    let Some(TimelineEntry { message, task, steps, .. }) = selected_entry(state) else { return };
    match (task.filter(|_| steps.is_some()), message.request) {
        (Some(task), _) => open_pager(state, PagerContent::Steps(task)),
        (None, Some(request)) => show_request(state, request),
        (None, None) => open_pager(state, PagerContent::Message(message.id)),
    }
}

/// Of the review on screen, or of the work that is selected on the Board.
fn pull_request_url(state: &State) -> Option<&String> {
    let pull_request = match review::shown(state) {
        Some(shown) => &shown.detail.review.pull_request,
        None => &state.selected_queue_entry()?.pull_request,
    };
    pull_request.as_ref()?.url.as_ref()
}

fn copy(state: &mut State) -> Effects {
    let entry = if state.view == View::Home { selected_entry(state) } else { None };
    let text = match (&state.overlay, entry) {
        (Some(Overlay::Pager { content: PagerContent::Message(_), .. }), _) => {
            state.snapshot.message.as_ref().map(|message| &message.text)
        }
        (Some(Overlay::Pager { content: PagerContent::CheckOutput(_), .. }), _) => {
            state.snapshot.check.as_ref().and_then(|(_, check)| Some(&check.as_ref()?.output))
        }
        (_, Some(entry)) if entry.clipped => {
            open_pager(state, PagerContent::Message(entry.message.id));
            state.toast_info("This one is long. Copy again to take it whole.");
            return Vec::new();
        }
        (_, Some(entry)) => Some(&entry.message.text),
        (_, None) => pull_request_url(state).or_else(|| requests::on_screen(state).map(|detail| &detail.request.text)),
    };
    // The clipboard may well be pasted into a terminal.
    let Some(text) = text.map(|text| crate::text::defuse(text).into_owned()) else { return Vec::new() };
    state.toast_info("Copied");
    vec![Effect::Copy(text)]
}

/// Goes to the pane of the member on the roster, or else of the selected message's sender.
fn jump(state: &mut State) -> Effects {
    let member = state.selected_member().map(|member| member.id).or_else(|| Some(selected_message(state)?.from.id));
    match member.and_then(|member| state.snapshot.member(member)) {
        Some(member) => command(Command::Jump(member.name.clone())),
        None => {
            state.toast_info("Select a member first");
            Vec::new()
        }
    }
}

fn back(state: &mut State) {
    state.search_result = None;
    match (state.view, state.pane) {
        (View::Home, _) if state.timeline.cursor.is_some() => state.timeline.follow(),
        (View::Home, _) => {
            state.timeline.filter(None);
            state.pane = Pane::Main;
            state.suggests_relaunch = false;
        }
        (View::Needs, _) if state.queue.reading.range_start.is_some() => state.queue.reading.range_start = None,
        (View::Needs, _) if state.queue.reading.search.is_some() => state.queue.reading.search = None,
        (View::Needs, Pane::Main) if state.queue.reading.part != Part::Text => state.queue.reading.open(Part::Text),
        (_, Pane::Main) => state.pane = Pane::List,
        (_, Pane::List) => show(state, View::Home),
    }
}

fn next_unread(state: &mut State) {
    match state.snapshot.oldest_unseen {
        Some((message, _)) => show_message(state, message),
        None if state.timeline.member.is_some() => state.timeline.filter(None),
        None => state.toast_info("Nothing is unread"),
    }
}

pub fn write(state: &mut State) {
    if state.view != View::Team {
        show(state, View::Home);
    }
    if let Some(member) = state.selected_member() {
        let name = member.name.clone();
        state.composer.address(Some(&name));
    }
    state.composer.active = true;
}

fn reply(state: &mut State) {
    let Some(Message { id, from, to, .. }) = selected_message(state).cloned() else { return };
    let other = if from.id.is_agent() { Some(&from) } else { to.iter().find(|who| who.id.is_agent()) };
    state.composer.address(other.map(|who| who.name.as_str()));
    state.composer.reply_to = Some(id);
    state.composer.active = true;
}

/// The message under the cursor, or the newest while following.
fn selected_entry(state: &State) -> Option<&TimelineEntry> {
    let entries = &state.snapshot.timeline.entries;
    match state.timeline.cursor {
        Some(cursor) => entries.iter().find(|entry| entry.message.id == cursor),
        None => entries.last(),
    }
}

fn selected_message(state: &State) -> Option<&Message> {
    selected_entry(state).map(|entry| &entry.message)
}

pub fn announce(state: &mut State, announcement: Announcement, reason: Option<String>) -> Effects {
    state.overlay = Some(Overlay::Shutdown);
    command(Command::Announce(announcement, reason))
}

pub fn prompt(state: &mut State, title: &str, text: &str, kind: PromptKind) {
    state.overlay = Some(Overlay::Prompt(Prompt { title: title.to_owned(), field: Field::with(text).into(), kind }));
}

pub fn open_pager(state: &mut State, content: PagerContent) {
    state.overlay = Some(Overlay::Pager { content, scroll: 0 });
}
