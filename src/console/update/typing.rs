//! Keys while a text field has them: the composer, a prompt or the palette.

use crossterm::event::KeyEvent;

use super::{Effects, actions, command, fail, members, navigation, report, tasks, teams};
use crate::console::event::Effect;
use crate::console::keymap::Action;
use crate::console::palette::{self, Intent, Suggestion, SuggestionKind};
use crate::console::requests::{answers, comments, form, review, selection};
use crate::console::settings;
use crate::console::state::{Field, Motion, Overlay, PagerContent, Prompt, PromptKind, State, View};
use crate::console::workers::{Command, Hit, ImportSource, SearchResult, TaskChange};
use crate::team::error::{Code, Result};
use crate::team::limits;
use crate::team::mail::search::{Place, SearchRecord};
use crate::team::members::member::Member;
use crate::team::members::name::AT_SIGNS;
use crate::team::members::shutdown::Announcement;
use crate::team::memory::item::Change;
use crate::team::requests::{Comment, NewAnswer, Verdict};
use crate::team::work::checklist;
use crate::team::work::settings::SettingChange;
use crate::text::normalize;

pub fn press(state: &mut State, action: Option<Action>, key: KeyEvent) -> Effects {
    match action {
        Some(Action::Submit) => return submit(state),
        Some(Action::Suspend) => return vec![Effect::Suspend],
        Some(Action::Editor) => {
            if let Some(field) = state.field_mut() {
                return vec![Effect::Edit(field.text())];
            }
        }
        Some(Action::Leave) => leave(state),
        Some(Action::Complete) => complete(state),
        Some(Action::Previous) => step(state, false),
        Some(Action::Next) => step(state, true),
        Some(Action::NewLine) => return edit(state, |field| field.paste("\n")),
        Some(Action::Undo) => return edit(state, Field::undo),
        Some(Action::Redo) => return edit(state, Field::redo),
        _ => return edit(state, |field| field.key(key)),
    }
    Vec::new()
}

/// A paste outside a field starts a message, or on the Board an import if it has an unchecked `- [ ]` item. It is never taken for keys.
pub fn paste(state: &mut State, text: &str) -> Effects {
    if text.len() > limits::BODY_BYTES {
        fail(state, &limits::too_large("the pasted text"));
        return Vec::new();
    }
    if !state.is_busy() {
        if state.view == View::Board && !checklist::parse(text).is_ok_and(|entries| entries.is_empty()) {
            return vec![Effect::PreviewImport(ImportSource::Pasted(text.to_owned()))];
        }
        actions::write(state);
    }
    edit(state, |field| field.paste(text))
}

fn edit(state: &mut State, change: impl FnOnce(&mut Field)) -> Effects {
    if let Some(field) = state.field_mut() {
        change(field);
    }
    if let Some(Overlay::Palette { selected, .. } | Overlay::Search { selected, .. }) = &mut state.overlay {
        *selected = 0;
    }
    if let Some(Overlay::HelpSearch { scroll, .. }) = &mut state.overlay {
        *scroll = 0;
    }
    match &mut state.overlay {
        Some(Overlay::Search { field, is_submitted, .. }) if !field.is_empty() => {
            *is_submitted = false;
            vec![Effect::Search(field.text())]
        }
        _ => Vec::new(),
    }
}

fn leave(state: &mut State) {
    match state.overlay.take() {
        Some(Overlay::Prompt(Prompt { field, kind: PromptKind::Answer(revision, ..), .. })) => {
            state.queue.notes.insert(revision.request, field.text());
        }
        Some(Overlay::Prompt(Prompt { field, kind: PromptKind::Comment(request, comment), .. })) => {
            state.queue.comment_drafts.push((request, Comment { text: field.text(), ..comment }));
        }
        Some(Overlay::Prompt(Prompt { field, kind: PromptKind::FormWords(revision, question), .. })) => {
            form::keep_words(state, revision, question, &field.text());
        }
        Some(Overlay::Search { .. }) => state.search_result = None,
        Some(Overlay::HelpSearch { .. }) => actions::open_pager(state, PagerContent::Help),
        Some(_) => {}
        None => {
            state.composer.active = false;
            if state.composer.has_only_recipients() {
                state.composer.address(None);
                state.composer.reply_to = None;
            }
        }
    }
}

fn step(state: &mut State, down: bool) {
    if matches!(state.overlay, Some(Overlay::HelpSearch { .. })) {
        return navigation::navigate(state, state.pane, Motion::By(if down { 1 } else { -1 }));
    }
    let count = state.suggestions().len().max(state.hits().len());
    let moved = state.field_mut().is_some_and(|field| field.move_line(down));
    match &mut state.overlay {
        Some(Overlay::Palette { selected, .. } | Overlay::Search { selected, .. }) if count > 0 => {
            *selected = (*selected + if down { 1 } else { count - 1 }) % count;
        }
        None if !moved => state.composer.recall(down),
        _ => {}
    }
}

fn complete(state: &mut State) {
    let suggestions = state.suggestions();
    let name = state.completions().first().map(|name| (*name).to_owned());
    match &mut state.overlay {
        Some(Overlay::Palette { field, selected }) => {
            match suggestions.get(*selected) {
                Some(Suggestion { kind: SuggestionKind::Line, name, .. }) => field.replace(name),
                Some(Suggestion { name, .. }) if !field.text().contains(char::is_whitespace) => {
                    field.replace(&format!("{} ", name.split(' ').next().unwrap_or_default()));
                }
                _ => return,
            }
            *selected = 0;
        }
        None => {
            if let Some(name) = name {
                state.composer.complete(&name);
            }
        }
        Some(_) => {}
    }
}

/// An Enter that came ahead of the result opens its first hit.
pub fn searched(state: &mut State, result: SearchResult) -> Effects {
    state.search_result = Some(result);
    if matches!(state.overlay, Some(Overlay::Search { is_submitted: true, .. })) { submit(state) } else { Vec::new() }
}

fn submit(state: &mut State) -> Effects {
    if let Some(Overlay::Search { is_submitted, .. }) = &mut state.overlay {
        *is_submitted = true;
    }
    match &state.overlay {
        Some(Overlay::Prompt(prompt)) => answer_prompt(state, prompt.kind.clone(), prompt.field.text()),
        Some(Overlay::Palette { field, selected }) => run_command(state, &field.text(), *selected),
        Some(Overlay::Search { selected, .. }) => {
            if let Some(hit) = state.hits().get(*selected).cloned() {
                open_hit(state, hit);
            }
            Vec::new()
        }
        Some(_) => Vec::new(),
        None => send_message(state),
    }
}

fn open_hit(state: &mut State, hit: Hit) {
    state.overlay = None;
    match hit {
        Hit::Message(message) => navigation::go_to(state, Place::Message(message.id)),
        Hit::Record(SearchRecord { place, passage, .. }) => {
            if let Place::Request(request) = place {
                state.queue.pending_jump = Some((request, passage));
            }
            navigation::go_to(state, place);
            selection::finish_jump(state);
        }
    }
}

fn answer_prompt(state: &mut State, kind: PromptKind, text: String) -> Effects {
    let may_be_empty = match kind {
        PromptKind::Answer(revision, Verdict::Replied, _) => {
            comments::unsent(state, revision.request, Verdict::Replied) > 0
        }
        PromptKind::Answer(..)
        | PromptKind::Comment(..)
        | PromptKind::CommitMessage(_)
        | PromptKind::SearchReview
        | PromptKind::Stop(_)
        | PromptKind::FormWords(..)
        | PromptKind::ClearBlocker(_)
        | PromptKind::Reassign(_)
        | PromptKind::AssignTask(_)
        | PromptKind::CloseItem(..) => true,
        _ => false,
    };
    if text.trim().is_empty() && !may_be_empty {
        state.toast_error("Write something first, or leave with Esc.");
        return Vec::new();
    }
    let words = palette::non_empty(text.trim());
    let remember = |change: Change| {
        Command::ChangeMemory(change.into(), state.selected_item().and_then(|item| item.checkout.branch.clone()))
    };
    let submitted = match kind {
        PromptKind::Answer(revision, verdict, choice) => {
            leave(state);
            return answers::send_or_confirm(state, revision, NewAnswer { choice, ..NewAnswer::new(verdict, &text) });
        }
        PromptKind::Comment(request, comment) => Ok(comments::save(state, request, Comment { text, ..comment })),
        PromptKind::CommitMessage(review) => Ok(Command::SetCommitMessage(review, text)),
        PromptKind::SearchReview => {
            leave(state);
            review::search::start(state, &text);
            return Vec::new();
        }
        PromptKind::Stop(name) => Ok(Command::Stop(name, words)),
        PromptKind::FormWords(revision, question) => return form::submit_words(state, revision, question, &text),
        PromptKind::Emergency => return actions::announce(state, Announcement::Emergency, Some(text)),
        PromptKind::ClearBlocker(id) => Ok(Command::ClearBlocker(id, text)),
        PromptKind::Decide => palette::parse_decision(&text).map(Command::Decide),
        PromptKind::Reassign(path) => Ok(Command::ReassignClaim(path, words)),
        PromptKind::AddTask => palette::parse_task(&text),
        PromptKind::EditTask(id) => tasks::edited(id, &text),
        PromptKind::AssignTask(id) => {
            Ok(Command::Task(TaskChange::Assign(id, palette::non_empty(text.trim().trim_start_matches(AT_SIGNS)))))
        }
        PromptKind::AddItem => palette::parse_item(&text).map(remember),
        PromptKind::EditItem(id, version) => palette::parse_content(&text)
            .map(|content| remember(Change::Update { id, version: Some(version), content })),
        PromptKind::CloseItem(id, version) => Ok(remember(Change::Close { id, version: Some(version), reason: words })),
        PromptKind::HandOver(item) => Ok(Command::ReassignItems(item, words.unwrap_or_default())),
    };
    apply_intent(state, submitted.map(Intent::Command))
}

fn run_command(state: &mut State, line: &str, selected: usize) -> Effects {
    let typed_in_full = if selected == 0 { palette::parse(line) } else { None };
    let intent = match (typed_in_full, state.suggestions().get(selected)) {
        (Some(intent), _) => intent,
        (None, Some(Suggestion { kind: SuggestionKind::Line, name, .. }))
            if let Some(intent) = palette::parse(name) =>
        {
            intent
        }
        (None, Some(Suggestion { kind: SuggestionKind::Action(action), is_named: true, .. })) => {
            Ok(Intent::Action(*action))
        }
        // A fuzzy match of a command, or a match in an action's help, may not be what the person meant. So it is only
        // completed, and runs at the next Enter.
        (None, Some(_)) if !line.contains(char::is_whitespace) => {
            complete(state);
            return Vec::new();
        }
        (None, _) => {
            Err(Code::BadInput.error(format!("there is no command :{line}"), "Clear the line to see them all."))
        }
    };
    apply_intent(state, intent)
}

/// Closes the field and acts, or leaves it open to be corrected.
pub fn apply_intent(state: &mut State, intent: Result<Intent>) -> Effects {
    let mut field = state.overlay.take();
    match intent.and_then(|intent| carry_out(state, intent, &mut field)) {
        Ok(effects) => effects,
        Err(error) => {
            state.overlay = field;
            fail(state, &error);
            Vec::new()
        }
    }
}

/// A command takes the `field` that it came from, which opens again if the mailbox refuses it.
fn carry_out(state: &mut State, intent: Intent, field: &mut Option<Overlay>) -> Result<Effects> {
    match intent {
        Intent::Command(Command::Remove(name)) => {
            let question = members::removal_question(state, &name);
            state.overlay = Some(Overlay::Confirm { question, command: Command::Remove(name) });
        }
        Intent::Command(Command::ChangeSetting(SettingChange::Check(line, _))) => {
            state.overlay = Some(settings::ask_when_to_check(&line));
        }
        Intent::Report(since) => report::open(state, since.as_deref())?,
        Intent::Team(None) => state.overlay = Some(Overlay::Teams(None)),
        Intent::Command(Command::Revert(id)) => return Ok(command(Command::PreviewRevert(id))),
        Intent::Command(Command::Kill(name)) => return Ok(command(Command::PreviewKill(name))),
        Intent::Command(submitted) => {
            state.submitted = field.take();
            return Ok(command(submitted));
        }
        Intent::Import(source) => {
            if matches!(source, ImportSource::Issues(_)) {
                state.toast_info("Asking GitHub for open issues");
            }
            return Ok(vec![Effect::PreviewImport(source)]);
        }
        Intent::Clean => {
            state.toast_info("Looking for finished worktrees and branches");
            return Ok(vec![Effect::FindFinished]);
        }
        Intent::Team(Some(name)) => return teams::switch(state, &name),
        Intent::ForgetTeam(name) => return teams::forget(state, &name),
        Intent::KeepTheme(name) => return Ok(vec![Effect::KeepTheme(name)]),
        Intent::Theme(name) => return Ok(vec![Effect::UseTheme(name)]),
        Intent::Action(action) => return Ok(actions::act(state, action)),
    }
    Ok(Vec::new())
}

fn send_message(state: &mut State) -> Effects {
    if state.composer.draft().text.trim().is_empty() {
        if !state.composer.field.is_empty() {
            state.toast_error("There is no text after the name. Put a space between the two.");
        }
        return Vec::new();
    }
    let draft = state.composer.send();
    state.timeline.follow();
    state.timeline.new_entries.clear();
    let selected = state.timeline.member.and_then(|member| state.snapshot.member(member));
    state.composer.address(selected.map(|member| member.name.as_str()));
    let is_recipient = |member: &&Member| {
        draft.to.is_empty() || draft.to.iter().any(|name| normalize(name) == normalize(&member.name))
    };
    let recipients: Vec<&Member> = state.snapshot.members.iter().filter(is_recipient).collect();
    let stopped: Vec<&str> =
        recipients.iter().filter(|member| member.is_shut_down()).map(|member| member.name.as_str()).collect();
    // A broadcast asks only when everyone is stopped, since members of earlier sessions stay stopped.
    if !stopped.is_empty() && (!draft.to.is_empty() || stopped.len() == recipients.len()) {
        let question = format!(
            "Resume the team? Until then, these are stopped and will not act on your message: {}",
            stopped.join(", ")
        );
        state.composer.active = false;
        state.overlay = Some(Overlay::Confirm { question, command: Command::Resume });
    }
    command(Command::Send(draft))
}
