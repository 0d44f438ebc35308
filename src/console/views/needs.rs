//! Needs you: the queue of requests, and the selected one in full.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::{Canvas, Item, height_of};
use super::footer::Hint;
use crate::console::keymap::Action;
use crate::console::labels::Labels;
use crate::console::state::{Pane, State, Target};
use crate::console::theme::Role;
use crate::console::widgets::{Row, hang, spread};
use crate::console::workers::Detail;
use crate::team::id::MemberId;
use crate::team::plan::{Checklist, EarlierRevision, PlanState};
use crate::team::request::Answer;
use crate::team::request::{Request, RequestKind, RequestState, Verdict};

const SIDE_BY_SIDE: u16 = 72;

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let state = canvas.state;
    if state.snapshot.requests.is_empty() {
        let inside = canvas.titled(area, "Needs you", false);
        let help = "Plans, questions and emergency requests will wait here.";
        return canvas.placeholder(
            inside,
            vec![vec![canvas.span(Role::Strong, "Nothing needs you")], vec![canvas.span(Role::Dim, help)]],
        );
    }
    let list_width = if area.width >= SIDE_BY_SIDE { (area.width / 3).min(48) } else { 0 };
    let [list, main] = area.layout(&Layout::horizontal([Constraint::Length(list_width), Constraint::Fill(1)]));
    if !list.is_empty() {
        queue(canvas, list);
    }
    canvas.target(main, Target::Pane(Pane::Main));
    match selected(state) {
        Some(detail) => request(canvas, main, detail),
        None => drop(canvas.titled(main, "", false)),
    }
}

fn selected(state: &State) -> Option<&Detail> {
    state.snapshot.detail.as_ref().filter(|detail| Some(detail.request.id) == state.queue.selected)
}

pub fn hints(state: &State) -> Vec<Hint> {
    let mut hints = Vec::new();
    match selected(state) {
        Some(Detail { request, .. }) if request.is_overrulable() => {
            if request.verdict() != Some(Verdict::Approved) {
                hints.push((Action::Approve, "overrule: approve"));
            }
            hints.extend([(Action::RequestChanges, "overrule: changes"), (Action::Reject, "overrule: reject")]);
        }
        Some(Detail { request, earlier, .. }) if request.is_open() => {
            let labels = Labels::of(request);
            hints.push((Action::Approve, labels.approve));
            if !request.choices.is_empty() {
                hints.push((Action::Right, "next option"));
            }
            hints.extend([(Action::RequestChanges, labels.reply), (Action::Reject, "reject")]);
            if earlier.is_some() {
                hints.push((Action::Diff, if state.queue.whole { "changes" } else { "whole plan" }));
            }
            if request.kind() == RequestKind::Plan {
                hints.push((Action::ApproveWithNote, "approve with a note"));
            }
        }
        _ => {
            if state.snapshot.waiting().next().is_some() {
                hints.push((Action::Approve, "next request"));
            }
            hints.push((Action::Back, "back"));
        }
    }
    hints
}

fn queue(canvas: &mut Canvas<'_>, area: Rect) {
    let state = canvas.state;
    let focused = state.pane == Pane::List;
    canvas.target(area, Target::Pane(Pane::List));
    let inside = canvas.titled(area, "Needs you", focused);
    let mut items = Vec::new();
    let mut heading_due = true;
    for request in &state.snapshot.requests {
        if !request.is_open() && std::mem::take(&mut heading_due) {
            let gap =
                if items.is_empty() { vec![vec![canvas.span(Role::Dim, "Nothing waits for you")]] } else { Vec::new() };
            items.push(Item::plain([gap, vec![Vec::new(), vec![canvas.span(Role::Title, "Earlier")]]].concat()));
        }
        items.push(item(canvas, request, inside.width.into(), Some(request.id) == state.queue.selected));
    }
    canvas.list(inside, items, focused);
}

pub fn item(canvas: &Canvas<'_>, request: &Request, width: usize, selected: bool) -> Item {
    let (role, mark) = match (request.state, request.verdict(), request.kind()) {
        (RequestState::Open, _, RequestKind::Emergency) => (Role::Emergency, "!"),
        (RequestState::Open, _, RequestKind::Plan) => (Role::Request, "◆"),
        (RequestState::Open, ..) => (Role::Request, "?"),
        (_, Some(Verdict::Approved), _) => (Role::Success, "✓"),
        (_, Some(Verdict::Rejected), _) => (Role::Blocker, "✗"),
        (_, Some(Verdict::Replied), _) => (Role::Dim, "↳"),
        (_, None, _) => (Role::Dim, "-"),
    };
    let text = if request.is_open() { Role::Text } else { Role::Dim };
    let left = vec![
        canvas.span(role, mark),
        canvas.span(text, format!(" {} ", Labels::of(request).name)),
        canvas.theme.name(&request.author),
    ];
    let age = vec![canvas.span(Role::Dim, canvas.age(request.closed_at.unwrap_or(request.asked_at)))];
    let rows = vec![spread(left, age, width), vec![canvas.span(text, format!("  {}", request.title))]];
    Item { rows, target: Some(Target::Request(request.id)), selected }
}

fn request(canvas: &mut Canvas<'_>, area: Rect, detail: &Detail) {
    let state = canvas.state;
    let request = &detail.request;
    let title =
        vec![canvas.span(Role::Title, format!("{} · ", Labels::of(request).name)), canvas.theme.name(&request.author)];
    let place = state.snapshot.waiting().position(|each| each.id == request.id);
    let note =
        place.map(|place| canvas.span(Role::Dim, format!("{} of {}", place + 1, state.snapshot.waiting().count())));
    let inside = canvas.panel(area, title, note.into_iter().collect(), state.pane == Pane::Main);
    let width = usize::from(inside.width).min(110);
    let choices = options(canvas, request, width);
    // The row under a page says when there is more of it, so the options start below that.
    let parts = Layout::vertical([Constraint::Min(1), height_of(&choices)]).spacing(u16::from(!choices.is_empty()));
    let [page, choices_area] = inside.layout(&parts);
    let head = head(canvas, detail, width);
    let body = match diff_base(state, detail) {
        Some(earlier) => canvas.layout_cache.diff(&earlier.text, &request.text, width, canvas.theme),
        None => canvas.layout_cache.markdown(&request.text, width, canvas.theme),
    };
    let body: Vec<Row> = body.iter().map(|line| line.row.clone()).collect();
    canvas.page(page, &[&head, &body], state.queue.scroll);
    canvas.rows(choices_area, choices);
    // In a window too small to show any of it, it cannot be answered.
    canvas.drawn.request = (page.height >= 3 && page.width >= 20).then(|| request.revision());
}

/// The revision to show the changes from, when changes show in place of the text.
fn diff_base<'a>(state: &State, detail: &'a Detail) -> Option<&'a EarlierRevision> {
    if state.queue.whole {
        return None;
    }
    detail.earlier.as_ref().filter(|earlier| earlier.text.trim_end() != detail.request.text.trim_end())
}

fn checks(canvas: &Canvas<'_>, checklist: &Checklist, width: usize) -> Vec<Row> {
    let listed = |mentioned: bool| {
        let topics = checklist.topics.iter().filter(|(_, named)| *named == mentioned);
        topics.map(|(topic, _)| *topic).collect::<Vec<_>>().join(", ")
    };
    let parts = [(Role::Dim, "Check", listed(true)), (Role::Warning, "Not mentioned", listed(false))];
    let given = parts.iter().filter(|(.., topics)| !topics.is_empty());
    let topics: Row = given.map(|(role, label, topics)| canvas.span(*role, format!("{label}: {topics}. "))).collect();
    let overlaps = checklist.overlaps.iter().take(5).flat_map(|claim| {
        canvas.wrapped(Role::Blocker, &format!("▲ Overlaps {}, claimed by {}", claim.path, claim.member), width)
    });
    hang(&[], &[], &topics, width).into_iter().chain(overlaps).collect()
}

fn head(canvas: &Canvas<'_>, detail: &Detail, width: usize) -> Vec<Row> {
    let request = &detail.request;
    let mut rows = Vec::new();
    if request.title != crate::text::headline(&request.text) {
        rows.extend(canvas.wrapped(Role::Strong, &request.title, width));
    }
    rows.extend(hang(&[], &[], &standing(canvas, detail), width));
    rows.extend(detail.checklist.iter().flat_map(|checklist| checks(canvas, checklist, width)));
    rows.extend(
        detail
            .conflict
            .iter()
            .flat_map(|conflict| canvas.wrapped(Role::Blocker, &format!("▲ Conflict: {}", conflict.message), width)),
    );
    let mut quote = |label: String, text: &str| {
        let bar = [canvas.span(Role::Warning, "▎ ")];
        let text = crate::text::clip_bytes(text, 2000);
        rows.extend(hang(&bar, &bar, &[canvas.span(Role::Dim, label), canvas.span(Role::Text, text)], width));
    };
    if let Some(EarlierRevision { number, feedback: Some(feedback), .. }) = &detail.earlier {
        quote(format!("Feedback on r{number}: "), feedback);
    }
    if let Some(answer) = request.answer.as_ref().and_then(Answer::words) {
        quote("Answer: ".to_owned(), &answer);
    }
    rows.push(Vec::new());
    if let Some(earlier) = diff_base(canvas.state, detail) {
        rows.push(vec![canvas.span(Role::Heading, format!("Changes since r{}", earlier.number))]);
    }
    rows
}

/// Who is held up and for how long, or how the request ended.
fn standing(canvas: &Canvas<'_>, Detail { request, plan_state, .. }: &Detail) -> Row {
    if request.is_open() {
        let author = canvas.state.snapshot.member(request.author.id);
        let presence = author
            .filter(|author| !author.presence.online)
            .map(|author| format!(", and is now {}", author.presence.state));
        let whom = canvas.theme.name(&request.addressee).content;
        let waited = format!(
            "{} has waited {} for {whom}{}",
            request.author,
            canvas.age(request.asked_at),
            presence.unwrap_or_default()
        );
        return vec![canvas.span(Role::Request, waited)];
    }
    let word = plan_state.map(PlanState::word).or(request.verdict().map(Verdict::word)).unwrap_or(request.state.word());
    let by = request
        .answered_by()
        .map(|by| format!(" · answered by {}", if by.id == MemberId::PERSON { "you" } else { &by.name }));
    let when = canvas.local(request.closed_at.unwrap_or(request.asked_at)).strftime(" · %-d %b %H:%M").to_string();
    let is_approved =
        plan_state.map_or(request.verdict() == Some(Verdict::Approved), |state| state == PlanState::Approved);
    let role = if is_approved { Role::Success } else { Role::Strong };
    vec![canvas.span(role, word.replace('_', " ")), canvas.span(Role::Dim, by.unwrap_or_default() + &when)]
}

fn options(canvas: &Canvas<'_>, request: &Request, width: usize) -> Vec<Row> {
    const SHOWN: usize = 6;
    if !request.is_open() {
        return Vec::new();
    }
    let marked = canvas.state.queue.option;
    let offered = request.choices.iter().enumerate().skip((marked + 1).saturating_sub(SHOWN));
    let rows = offered.take(SHOWN).flat_map(|(index, option)| {
        let (mark, role) = if index == marked { ("(●) ", Role::Key) } else { ("( ) ", Role::Text) };
        hang(&[canvas.span(role, mark)], &[canvas.span(role, "    ")], &[canvas.span(role, &option.label)], width)
    });
    rows.collect()
}
