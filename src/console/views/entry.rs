//! How one message looks in the timeline.

use ratatui::text::Span;

use super::canvas::Canvas;
use super::steps;
use crate::console::event_text;
use crate::console::keymap::Action;
use crate::console::theme::Role;
use crate::console::widgets::{Row, highlight, justify, row_width, wrap_indented};
use crate::mailbox::{PromptLine, TimelineEntry};
use crate::team::id::{MemberId, MessageId};
use crate::team::mail::message::{DeliveryState, Kind, Message, SenderAction};
use crate::team::requests::{RequestState, Verdict};
use crate::text::{clip_bytes, counted, headline, width};

/// A longer body is collapsed, and opens in the pager.
const BODY_ROWS: usize = 10;
const EVENT_ROWS: usize = 3;
const LAST_WORDS_ROWS: usize = 2;
/// Of the words that go with an event. That is more than a collapsed body can show.
const MAX_WORDS_BYTES: usize = 12_000;
const INDENT: &str = "  ";

/// What can become of a permission prompt.
const ALLOWED: (Role, &str) = (Role::Success, "allowed");
const DENIED: (Role, &str) = (Role::Blocker, "denied");
const TOO_LATE: (Role, &str) = (Role::Blocker, "too late");
const IN_THE_HOST: (Role, &str) = (Role::Dim, "left to the host");
const WAITING: (Role, &str) = (Role::Request, "waiting");

/// How an entry names its task. Only the first on screen gives the title.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TaskName {
    WithTitle,
    IdOnly,
}

pub struct Block {
    /// Of its entry in the page.
    pub index: usize,
    pub message: MessageId,
    /// A new day, or the "new" line.
    pub dividers: Vec<Row>,
    pub rows: Vec<Row>,
}

impl Block {
    pub const fn height(&self) -> usize {
        self.dividers.len() + self.rows.len()
    }
}

/// The page's entry at `index`, for a panel of the given size.
pub fn block(canvas: &mut Canvas<'_>, index: usize, task_name: TaskName, cells: usize, height: usize) -> Block {
    let state = canvas.state;
    let entries = &state.snapshot.timeline.entries;
    let entry = &entries[index];
    let message = &entry.message;
    let day = canvas.local(message.at).date();
    let day_before = index.checked_sub(1).map_or(state.now, |before| entries[before].message.at);
    let mut dividers = Vec::new();
    if day != canvas.local(day_before).date() {
        dividers.push(divider(canvas, Role::Dim, &day.strftime("%a %-d %b %Y").to_string(), cells));
    }
    if state.timeline.new_entries.first() == Some(&message.id) {
        dividers.push(divider(canvas, Role::Unread, &format!("{} new", state.timeline.new_entries.len()), cells));
    }
    let most = if message.kind == Kind::LastWords { LAST_WORDS_ROWS } else { BODY_ROWS };
    let max_rows = height.saturating_sub(2).clamp(1, most);
    Block { index, message: message.id, dividers, rows: rows(canvas, entry, task_name, cells, max_rows) }
}

/// With nothing collapsed, for a page that has named the task.
pub fn whole(canvas: &mut Canvas<'_>, entry: &TimelineEntry, cells: usize) -> Vec<Row> {
    rows(canvas, entry, TaskName::IdOnly, cells, usize::MAX)
}

fn rows(
    canvas: &mut Canvas<'_>,
    entry: &TimelineEntry,
    task_name: TaskName,
    cells: usize,
    max_rows: usize,
) -> Vec<Row> {
    let message = &entry.message;
    let brief_event = if task_name == TaskName::IdOnly { event_text::brief_event_of(message) } else { None };
    if let Some(steps) = &entry.steps {
        steps::line(canvas, message, steps, task_name, cells)
    } else if !entry.prompts.is_empty() {
        vec![prompts_row(canvas, entry, cells)]
    } else if let Some(event) = brief_event.or_else(|| event_text::event_of(message)) {
        action_rows(canvas, entry, event, cells, max_rows)
    } else if message.is_worded_for_person() {
        let did = format!("had telepathy tell {}: {}", message.audience(), headline(&message.text));
        action_rows(canvas, entry, SenderAction { did, words: None }, cells, max_rows)
    } else if is_event(entry) {
        event_rows(canvas, message, &message.text, cells)
    } else {
        chat_rows(canvas, entry, cells, max_rows)
    }
}

/// Whether the entry records what a member did, and not what it said.
fn is_event(TimelineEntry { message, receipts, .. }: &TimelineEntry) -> bool {
    if message.imported {
        return false;
    }
    match message.kind {
        Kind::Status | Kind::Plan | Kind::Review => true,
        Kind::Shutdown => message.deliveries.is_empty() && receipts.is_empty() && message.from.id.is_agent(),
        _ => false,
    }
}

fn divider(canvas: &Canvas<'_>, role: Role, label: &str, cells: usize) -> Row {
    let rule = cells.saturating_sub(width(label) + 2);
    vec![canvas.span(role, format!("{} {label} {}", "─".repeat(rule / 2), "─".repeat(rule - rule / 2)))]
}

pub fn clock(canvas: &Canvas<'_>, message: &Message) -> Span<'static> {
    canvas.span(Role::Dim, canvas.local(message.at).strftime("%H:%M ").to_string())
}

/// Something a member did, as a sentence.
fn event_rows(canvas: &Canvas<'_>, message: &Message, did: &str, cells: usize) -> Vec<Row> {
    let (mark, role) = if matches!(message.kind, Kind::Plan | Kind::Review) {
        ("◆ ", Role::Request)
    } else if event_text::is_landing(message) {
        ("✓ ", Role::Success)
    } else if event_text::is_setback(message) {
        ("✗ ", Role::Warning)
    } else if message.work.is_some() && message.delivery_to(MemberId::PERSON).is_some() {
        ("", Role::ForYou)
    } else {
        ("", Role::Dim)
    };
    let body = [canvas.span(role, mark), canvas.theme.name(&message.from), canvas.span(role, format!(" {did}"))];
    let mut rows = wrap_indented(&[clock(canvas, message)], &[canvas.span(Role::Text, "      ")], &body, cells);
    if rows.len() > EVENT_ROWS {
        rows.truncate(EVENT_ROWS - 1);
        rows.push(vec![canvas.span(Role::Dim, format!("      … {} opens", canvas.state.key(Action::Open)))]);
    }
    rows
}

/// What the sender did, and under it their own words. The instructions that agents got with it are left out.
fn action_rows(
    canvas: &mut Canvas<'_>,
    entry: &TimelineEntry,
    event: SenderAction,
    cells: usize,
    max_rows: usize,
) -> Vec<Row> {
    let message = &entry.message;
    let marks = receipt_marks(canvas, entry);
    let mut rows = event_rows(canvas, message, &event.did, cells.saturating_sub(row_width(&marks) + 1));
    if let Some(first) = rows.first_mut() {
        *first = justify(std::mem::take(first), marks, cells);
    }
    if let Some(words) = event.words {
        rows.extend(body_rows(canvas, clip_bytes(&words, MAX_WORDS_BYTES), entry.clipped, cells, max_rows));
    }
    rows
}

/// `? mika, ren: 5 prompts`, with the outcomes at the far end.
fn prompts_row(canvas: &Canvas<'_>, TimelineEntry { message, prompts, .. }: &TimelineEntry, cells: usize) -> Row {
    let mut askers = Vec::new();
    for prompt in prompts {
        if !askers.contains(&&prompt.from) {
            askers.push(&prompt.from);
        }
    }
    let mut left = vec![clock(canvas, message), canvas.span(Role::Request, "? ")];
    left.extend(canvas.join(askers.into_iter().map(|who| canvas.theme.name(who)), ", "));
    let what = match prompts.len() {
        1 => format!(" {}", message.text),
        count => format!(": {count} prompts"),
    };
    left.push(canvas.span(Role::Dim, what));
    let outcomes =
        [ALLOWED, DENIED, TOO_LATE, IN_THE_HOST, WAITING].into_iter().filter_map(|(role, word)| {
            match prompts.iter().filter(|prompt| outcome(prompt).1 == word).count() {
                0 => None,
                _ if prompts.len() == 1 => Some(canvas.span(role, word)),
                count => Some(canvas.span(role, format!("{count} {word}"))),
            }
        });
    justify(left, canvas.join(outcomes, " · "), cells)
}

const fn outcome(prompt: &PromptLine) -> (Role, &'static str) {
    match (prompt.state, prompt.verdict) {
        (RequestState::Open, _) => WAITING,
        (RequestState::TooLate, _) => TOO_LATE,
        (_, Some(Verdict::Approved)) => ALLOWED,
        (_, Some(Verdict::Rejected | Verdict::Replied)) => DENIED,
        (_, None) => IN_THE_HOST,
    }
}

fn chat_rows(canvas: &mut Canvas<'_>, entry: &TimelineEntry, cells: usize, max_rows: usize) -> Vec<Row> {
    let message = &entry.message;
    let indent = canvas.span(Role::Text, INDENT);
    let marks = if message.imported { vec![canvas.span(Role::Dim, "imported")] } else { receipt_marks(canvas, entry) };
    let mut rows = vec![justify(heading(canvas, message), marks, cells)];
    if let Some(parent) = message.reply_to {
        let mut loaded = canvas.state.snapshot.timeline.entries.iter().map(|entry| &entry.message);
        let quoted = match loaded.find(|message| message.id == parent) {
            Some(parent) => format!("{}: {}", canvas.theme.name(&parent.from).content, headline(&parent.text)),
            None => "an earlier message".to_owned(),
        };
        rows.push(vec![indent.clone(), canvas.span(Role::Dim, format!("↳ {quoted}"))]);
    }
    rows.extend(body_rows(canvas, &message.text, entry.clipped, cells, max_rows));
    rows
}

/// `is_clipped` says that `text` is only the head of what was written.
fn body_rows(canvas: &mut Canvas<'_>, text: &str, is_clipped: bool, cells: usize, max_rows: usize) -> Vec<Row> {
    let indent = canvas.span(Role::Text, INDENT);
    let mut rows = Vec::new();
    let body = canvas.layout_cache.markdown(text, cells.saturating_sub(INDENT.len()), canvas.theme);
    // One row too many takes no more room than the note that would replace it.
    let collapsed = is_clipped || body.len().saturating_sub(max_rows) > 1;
    let shown = if collapsed { max_rows.min(body.len()) } else { body.len() };
    let term = canvas.state.search_result.as_ref().map_or("", |found| &found.term);
    for line in &body[..shown] {
        let mut row = vec![indent.clone()];
        row.extend_from_slice(&line.row);
        if !term.is_empty() {
            row = highlight(row, term, canvas.theme.style(Role::Found));
        }
        rows.push(row);
    }
    if collapsed {
        let rest = if is_clipped { "much more".to_owned() } else { counted(body.len() - shown, "more line") };
        rows.push(vec![indent, canvas.span(Role::Dim, format!("… {rest} · {} opens", canvas.state.key(Action::Open)))]);
    }
    rows
}

/// The heading of a search hit: what the sender did, if the message stands for an event.
pub fn hit_heading(canvas: &Canvas<'_>, message: &Message) -> Row {
    let Some(event) = event_text::event_of(message) else { return heading(canvas, message) };
    vec![clock(canvas, message), canvas.theme.name(&message.from), canvas.span(Role::Text, format!(" {}", event.did))]
}

/// `09:14 mika → ren`, marked by kind.
pub fn heading(canvas: &Canvas<'_>, message: &Message) -> Row {
    let mut row = vec![clock(canvas, message)];
    match message.kind {
        Kind::Question => row.push(canvas.span(Role::Request, "? ")),
        Kind::Shutdown => row.push(canvas.span(Role::Warning, "■ ")),
        Kind::LastWords => {
            row.extend([canvas.theme.name(&message.from), canvas.span(Role::Dim, " ended its turn")]);
            if !message.to.is_empty() {
                row.push(canvas.span(Role::ForYou, " with work unfinished"));
            }
            return row;
        }
        _ => {}
    }
    row.extend([
        canvas.theme.name(&message.from),
        canvas.span(Role::Dim, if message.to.is_empty() { " → all" } else { " → " }),
    ]);
    let names = message.to.iter().map(|who| match who.id {
        MemberId::PERSON => canvas.span(Role::ForYou, "you"),
        _ => canvas.theme.name(who),
    });
    row.extend(canvas.join(names, ", "));
    if message.is_worded_for_person() {
        row.push(canvas.span(Role::Dim, " · in telepathy's words"));
    }
    if message.to.is_empty() && message.delivery_to(MemberId::PERSON).is_some() {
        row.extend([canvas.span(Role::Text, " "), canvas.span(Role::ForYou, "@you")]);
    }
    row
}

/// One tick for queued and two for read; a word where there is more to say.
fn receipt_marks(canvas: &Canvas<'_>, TimelineEntry { message, receipts, .. }: &TimelineEntry) -> Row {
    let Some(slowest) = receipts.iter().min() else { return Vec::new() };
    let read = receipts.iter().filter(|state| state.is_read()).count();
    let (role, text) = match slowest {
        DeliveryState::Held => (Role::Warning, "held".to_owned()),
        DeliveryState::Queued if read > 0 => (Role::Dim, format!("✓ {read}/{}", receipts.len())),
        DeliveryState::Queued => (Role::Dim, "✓".to_owned()),
        DeliveryState::Acknowledged if message.wants_ack => (Role::Success, "✓✓ acked".to_owned()),
        DeliveryState::Read if message.wants_ack => (Role::Dim, "✓✓ no ack".to_owned()),
        DeliveryState::Read | DeliveryState::Acknowledged => (Role::Dim, "✓✓".to_owned()),
    };
    vec![canvas.span(role, text)]
}
