//! Turns an event into a new state and a list of effects. There is no I/O here, and no clock.

mod actions;
mod alerts;
mod attention;
mod board;
mod checks;
mod clean;
mod health;
mod jobs;
mod launch;
mod members;
mod memory;
mod mouse;
mod navigation;
mod report;
mod tasks;
pub mod teams;
mod typing;

use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::event::{Effect, Event};
use super::keymap::Action;
use super::next_step;
use super::requests::{answers, review, selection};
use super::state::{Drawn, Names, Overlay, PagerContent, Pane, State, Target, View};
use super::workers::{Command, CommandOutput, Snapshot, TaskChange};
use crate::team::error::{Error, Result};

pub use actions::prompt;
pub use navigation::show_request;

pub type Effects = Vec<Effect>;

pub fn update(state: &mut State, event: Event) -> Effects {
    state.toast.take_if(|toast| toast.until <= state.uptime);
    attention::track_absence(state);
    match event {
        Event::Key(key) if key.kind == KeyEventKind::Release => {}
        Event::Key(key) => {
            let delayed = state.held_key.press(key.into(), state.uptime);
            let mut effects =
                delayed.map(|(revision, answer)| answers::send(state, revision, answer)).unwrap_or_default();
            effects.extend(press(state, key));
            return effects;
        }
        Event::Mouse(mouse) => return mouse::handle(state, mouse),
        Event::Drawn(drawn) => return was_drawn(state, drawn),
        Event::Paste(text) => return typing::paste(state, &text),
        Event::Searched(found) => return typing::searched(state, found),
        Event::ImportPreviewed(backlog) => tasks::preview_import(state, backlog),
        Event::PaneRead(screen) => state.pane_screen = screen,
        Event::ReviewStatusRead(status) => state.diffs.status = status,
        Event::FilesSinceRead(files) => state.diffs.files_since = files,
        Event::PatchRead(patch) => {
            state.diffs.patch = patch;
            review::seek(state, None);
            review::search::resume(state);
        }
        Event::ReviewSearched(counts) => {
            state.diffs.match_counts = counts;
            review::search::resume(state);
        }
        Event::Highlighted(colours) => state.colours = colours,
        Event::TeamsRead(summaries) => return teams::summaries_read(state, summaries),
        Event::FinishedFound(found) => clean::show(state, found),
        Event::Configured(preferences) => state.preferences = *preferences,
        Event::Edited(text) => {
            if let Some(field) = state.field_mut() {
                field.replace(text.trim_end_matches('\n'));
            }
        }
        Event::Failed(error) => fail(state, &error),
        Event::WindowFocus(focused) => attention::focus(state, focused),
        Event::Tick => return answers::send_delayed(state).into_iter().chain(alerts::overdue(state)).collect(),
        Event::Loaded(snapshot) => return loaded(state, *snapshot),
        Event::LoadFailed(error) => state.load_error = Some(error),
        Event::CommandFinished(command, outcome) => command_finished(state, command, outcome),
    }
    Vec::new()
}

pub fn command(command: Command) -> Effects {
    vec![Effect::Command(command)]
}

fn press(state: &mut State, key: KeyEvent) -> Effects {
    let is_back = attention::note_input(state);
    state.toast.take_if(|toast| toast.is_error);
    let action = state.preferences.keymap.action(&state.contexts(), key.into());
    // On a return, only a key with no clear purpose opens the digest. Any other does its own job.
    let only_wakes = matches!(action, None | Some(Action::Open | Action::Back | Action::Up | Action::Down));
    if is_back && only_wakes && attention::suggest_digest(state) {
        return Vec::new();
    }
    match (action, key.code) {
        // Esc and a quick key after it arrive as Alt and that key. Fields keep Alt for word motions.
        (None, KeyCode::Char(c)) if key.modifiers.contains(KeyModifiers::ALT) && !"bfd".contains(c) => {
            let mut effects = press(state, KeyCode::Esc.into());
            effects.extend(press(state, KeyEvent { modifiers: key.modifiers - KeyModifiers::ALT, ..key }));
            effects
        }
        _ if matches!(state.overlay, Some(Overlay::Launch(_))) => launch::press(state, action, key),
        _ if state.field_mut().is_some() => typing::press(state, action, key),
        (Some(action), _) => actions::act(state, action),
        (None, KeyCode::Char(c)) if !c.is_ascii() => {
            // Input methods make wide characters, and half-width kana.
            state.toast_info(if crate::text::width(&c.to_string()) > 1 || ('｡'..='ﾟ').contains(&c) {
                "Your input method is on. Switch to direct input for keys (半角/英数)."
            } else {
                "Keys are Latin letters. Switch your keyboard layout to use them."
            });
            Vec::new()
        }
        (None, KeyCode::Char(c)) if c.is_ascii_uppercase() => {
            let lower = c.to_ascii_lowercase();
            let meant = KeyEvent { code: KeyCode::Char(lower), ..key };
            if state.preferences.keymap.action(&state.contexts(), meant.into()).is_some() {
                state.toast_info(format!("{c} does nothing here, but {lower} does. Is Caps Lock on?"));
            }
            Vec::new()
        }
        (None, _) => Vec::new(),
    }
}

fn was_drawn(state: &mut State, mut drawn: Drawn) -> Effects {
    // A request that had been read when the palette opened over it can be answered from there.
    let from_palette = matches!(state.overlay, Some(Overlay::Palette { .. })) && state.queue.was_read(state.uptime);
    if !from_palette {
        state.queue.drawn(drawn.page.take(), state.uptime);
        if let Some(fits_two_columns) = drawn.fits_two_columns.take()
            && fits_two_columns != state.queue.fits_two_columns
        {
            review::rearrange(state, |state| state.queue.fits_two_columns = fits_two_columns);
        }
    }
    // The Board leaves out a right pane that would be empty, so the keys belong to its list.
    let has_main_pane = drawn.targets.iter().any(|(_, target)| *target == Target::Pane(Pane::Main));
    if state.view == View::Board && state.overlay.is_none() && !has_main_pane {
        state.pane = Pane::List;
    }
    let watching = !state.is_away() && state.overlay.is_none();
    let seen = if watching { state.timeline.newly_seen(&state.snapshot.timeline, &drawn.messages) } else { Vec::new() };
    state.drawn = drawn;
    let mut effects = review::mark_viewed(state);
    if !seen.is_empty() {
        effects.push(Effect::Command(Command::MarkSeen(seen)));
    }
    effects
}

fn loaded(state: &mut State, snapshot: Snapshot) -> Effects {
    let revision = |snapshot: &Snapshot| snapshot.detail.as_ref().map(|detail| detail.request.revision());
    if revision(&snapshot) != revision(&state.snapshot) {
        state.queue.restart_reading();
    }
    let mut effects = alerts::alert_on_arrival(state, &snapshot);
    state.timeline.loaded(&snapshot.timeline);
    let selected = navigation::selected_row_in(state, &snapshot);
    state.selection.row = selected.unwrap_or(state.selection.row);
    jobs::report_ended(state, &snapshot);
    state.suggests_relaunch &= !snapshot.to_relaunch.is_empty();
    state.composer.names = Names::of(&snapshot.members, &snapshot.groups);
    let before = std::mem::replace(&mut state.snapshot, snapshot);
    if before.newest.is_none() {
        attention::begin(state);
    }
    if before.rules.away != state.snapshot.rules.away {
        attention::away_changed(state);
    }
    effects.extend(alerts::overdue(state));
    state.load_error = None;
    navigation::finish_jump(state);
    selection::finish_jump(state);
    if state.timeline.member.is_some_and(|member| state.snapshot.member(member).is_none()) {
        state.timeline.filter(None);
    }
    if state.view == View::Needs && state.queue.selected.is_none() {
        selection::select_first(state);
    }
    selection::follow_prompts(state);
    selection::drop_stale_toast(state);
    state.selection.row = state.selection.row.min(state.row_count().saturating_sub(1));
    effects
}

fn command_finished(state: &mut State, command: Command, outcome: Result<CommandOutput>) {
    match command {
        Command::Send(draft) => state.composer.finish_send(&draft, outcome.is_ok()),
        Command::Answer(revision, _) if let Ok(news) = &outcome => {
            return answers::stored(state, revision, news.text());
        }
        Command::Answer(..) => answers::refused(state),
        Command::ListPanes(_) if let Ok(CommandOutput::Page(listing)) = &outcome => {
            state.panes.clone_from(listing);
            return actions::open_pager(state, PagerContent::Panes);
        }
        Command::PreviewRevert(id) if let Ok(CommandOutput::Line(question)) = &outcome => {
            return confirm(state, question, Command::Revert(id));
        }
        Command::PreviewKill(name) if let Ok(CommandOutput::Line(question)) = &outcome => {
            return confirm(state, question, Command::Kill(name));
        }
        Command::StartAutopilot(_) | Command::ShowAutopilot
            if let Ok(CommandOutput::Page(page)) = &outcome
                && !state.is_busy() =>
        {
            state.autopilot_page.clone_from(page);
            return actions::open_pager(state, PagerContent::Autopilot);
        }
        // A refused prompt opens again, so that what was typed can be corrected.
        Command::Task(TaskChange::Add(..) | TaskChange::Import(_) | TaskChange::Edit(..) | TaskChange::Assign(..))
        | Command::Launch(_)
        | Command::StartAutopilot(_)
        | Command::ChangeMemory(..)
        | Command::SaveComment(..)
        | Command::SetCommitMessage(..)
            if outcome.is_err() && state.overlay.is_none() =>
        {
            state.overlay = state.submitted.take()
        }
        _ => {}
    }
    match outcome {
        Ok(news) if news.text().is_empty() => {}
        Ok(news) => state.toast_info(news.text()),
        Err(error) => fail(state, &error),
    }
}

fn confirm(state: &mut State, question: &str, command: Command) {
    if !state.is_busy() {
        state.overlay = Some(Overlay::Confirm { question: question.to_owned(), command });
    }
}

fn fail(state: &mut State, error: &Error) {
    state.toast_error(next_step::explain(error));
}
