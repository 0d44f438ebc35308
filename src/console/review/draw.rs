//! Draws the selected request: its heading, its text with the comments in it, and its options.

use std::collections::BTreeMap;
use std::rc::Rc;

use ratatui::layout::{Constraint, Layout, Rect};

use super::page::{Content, Page, Position};
use super::{answers, comments, form, heading, on_screen};
use crate::console::keymap::Action;
use crate::console::labels::Labels;
use crate::console::state::{Pane, State, Target};
use crate::console::theme::Role;
use crate::console::views::{Canvas, Hint, height_of};
use crate::console::widgets::{Line, Row, hang};
use crate::console::workers::Detail;
use crate::team::plan::EarlierRevision;
use crate::team::request::{Comment, Form, Request, RequestKind};
use crate::text::truncate;

const WIDEST: usize = 110;

/// Rows that are not of the request's text, by the index of the text's row that they come before.
type Insertions = BTreeMap<usize, Vec<(Row, Content)>>;

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let state = canvas.state;
    let Some(detail) = on_screen(state) else {
        canvas.titled(area, "", false);
        return;
    };
    let request = &detail.request;
    let inside = frame(canvas, area, request);
    let width = usize::from(inside.width).min(WIDEST);
    let choices = options(canvas, request, width);
    // The row under a page says when there is more of it, so the options start below that.
    let parts = Layout::vertical([Constraint::Min(1), height_of(&choices)]).spacing(u16::from(!choices.is_empty()));
    let [page_area, choices_area] = inside.layout(&parts);
    canvas.rows(choices_area, choices);

    let (text, insertions) = match &detail.form {
        Some(form) if !state.queue.reading.source => (Rc::default(), form_rows(canvas, detail, form, width)),
        _ => {
            let text = text_rows(canvas, detail, width);
            let insertions = insertions(canvas, detail, &text, width);
            (text, insertions)
        }
    };
    let (rows, contents) = merge(&text, &insertions);
    let page = Page { revision: request.revision(), rows: contents, visible: page_area.height.into() };
    let position = page.position(state.queue.reading.cursor.as_ref());
    canvas.page_of(page_area, rows.into_iter(), page.rows.len(), position.top);
    gutter(canvas, page_area, &page, position);
    // In a window too small to show any of it, it cannot be answered.
    if page_area.height >= 3 && page_area.width >= 20 {
        canvas.drawn.page = Some(page);
    }
}

pub fn hints(state: &State) -> Vec<Hint> {
    let Some(detail) = on_screen(state) else { return vec![(Action::Back, "back")] };
    let request = &detail.request;
    let labels = Labels::of(request);
    let reading = &state.queue.reading;
    let mut hints = Vec::new();
    if form::open(state).is_some() {
        return form::hints(state);
    }
    if reading.range_start.is_some() {
        return vec![(Action::Comment, "comment on these lines"), (Action::Back, "cancel")];
    }
    if request.is_open() && request.kind() == RequestKind::Terminal {
        return vec![(Action::Jump, labels.approve), (Action::Reject, "dismiss")];
    }
    if request.is_overrulable() {
        if answers::can_approve(request) {
            hints.push((Action::Approve, "overrule: approve"));
        }
        hints.extend([(Action::RequestChanges, "overrule: changes"), (Action::Reject, "overrule: reject")]);
    } else if request.is_open() {
        hints.push((Action::Approve, labels.approve));
        if !request.choices.is_empty() {
            hints.push((Action::Right, "next option"));
        }
        let reply = if comments::unsent(state, request.id) > 0 { "send comments" } else { labels.reply };
        hints.extend([(Action::RequestChanges, reply), (Action::Reject, "reject")]);
    } else {
        if state.queue.last_approval.is_some_and(|(_, approved)| approved == request.revision()) {
            hints.push((Action::TakeBack, "take back"));
        }
        hints.push((Action::Back, "back"));
        return hints;
    }
    if !detail.identical.is_empty() {
        hints.push((Action::Together, "together"));
    }
    if detail.base.is_some() {
        hints.push((Action::Diff, if diff_base(state, detail).is_some() { "whole plan" } else { "changes" }));
    }
    if comments::can_comment(request) {
        hints.push((Action::Comment, "comment"));
    }
    hints.push((Action::Source, if reading.source { "formatted" } else { "source" }));
    if request.kind() == RequestKind::Plan {
        hints.push((Action::ApproveWithNote, "approve with a note"));
    }
    hints
}

fn frame(canvas: &mut Canvas<'_>, area: Rect, request: &Request) -> Rect {
    let state = canvas.state;
    let name = canvas.span(Role::Title, format!("{} · ", Labels::of(request).name));
    let mut notes = Vec::new();
    if state.queue.reading.source {
        notes.push(canvas.span(Role::Dim, "source"));
    }
    if let Some(place) = state.snapshot.waiting().position(|each| each.id == request.id) {
        notes.push(canvas.span(Role::Dim, format!("{} of {}", place + 1, state.snapshot.waiting().count())));
    }
    let title = vec![name, canvas.theme.name(&request.author)];
    canvas.panel(area, title, canvas.join(notes, " · "), state.pane == Pane::Main)
}

fn text_rows(canvas: &mut Canvas<'_>, detail: &Detail, width: usize) -> Rc<[Line]> {
    let text = &detail.request.text;
    match diff_base(canvas.state, detail) {
        Some(base) => canvas.layout_cache.diff(&base.text, text, width, canvas.theme),
        None if canvas.state.queue.reading.source => canvas.layout_cache.source(text, width, canvas.theme),
        None => canvas.layout_cache.markdown(text, width, canvas.theme),
    }
}

/// A form takes the place of the request's text.
fn form_rows(canvas: &Canvas<'_>, detail: &Detail, form: &Form, width: usize) -> Insertions {
    let unsent = canvas.state.queue.form_replies.get(&detail.request.id).filter(|_| detail.request.is_open());
    let heading = heading::rows(canvas, detail, width).into_iter().map(|row| (row, Content::Other));
    let questions = form::rows(canvas, form, unsent.unwrap_or(&detail.replies), width);
    Insertions::from([(0, heading.chain(questions).collect())])
}

/// The revision to show the changes from, when changes show in place of the text.
fn diff_base<'a>(state: &State, detail: &'a Detail) -> Option<&'a EarlierRevision> {
    if state.queue.reading.whole || state.queue.reading.source {
        return None;
    }
    detail.base.as_ref().filter(|base| base.text.trim_end() != detail.request.text.trim_end())
}

/// The heading, and each comment under its last line. One whose lines are gone joins the heading.
fn insertions(canvas: &Canvas<'_>, detail: &Detail, text: &[Line], width: usize) -> Insertions {
    let mut insertions = Insertions::new();
    let mut top: Vec<_> = heading::rows(canvas, detail, width).into_iter().map(|row| (row, Content::Other)).collect();
    for comment in &detail.comments {
        let lines = comment.find_in(&detail.request.text);
        let last_row = lines
            .and_then(|lines| text.iter().rposition(|line| !line.source.is_empty() && line.source.start < lines.end));
        let rows = comment_rows(canvas, &detail.request, comment, last_row.is_none(), width);
        let content = comment.id.map_or(Content::Other, Content::Comment);
        let place = match last_row {
            Some(row) => insertions.entry(row + 1).or_default(),
            None => &mut top,
        };
        place.extend(rows.into_iter().map(|row| (row, content.clone())));
    }
    top.push((Vec::new(), Content::Other));
    if let Some(base) = diff_base(canvas.state, detail) {
        top.push((vec![canvas.span(Role::Heading, format!("Changes since r{}", base.number))], Content::Other));
    }
    insertions.insert(0, top);
    insertions
}

fn merge<'a>(text: &'a [Line], insertions: &'a Insertions) -> (Vec<&'a Row>, Vec<Content>) {
    let of_text = |line: &'a Line| {
        (&line.row, if line.source.is_empty() { Content::Other } else { Content::Lines(line.source.clone()) })
    };
    let mut merged = (Vec::new(), Vec::new());
    let mut done = 0;
    for (&before, inserted) in insertions {
        merged.extend(text[done..before].iter().map(of_text));
        merged.extend(inserted.iter().map(|(row, content)| (row, content.clone())));
        done = before;
    }
    merged.extend(text[done..].iter().map(of_text));
    merged
}

fn comment_rows(canvas: &Canvas<'_>, request: &Request, comment: &Comment, quoted: bool, width: usize) -> Vec<Row> {
    let bar = [canvas.span(if comment.sent { Role::Dim } else { Role::Warning }, "▎ ")];
    let mut label = "you".to_owned();
    if comment.revision != request.revision {
        label += &format!(" on r{}", comment.revision);
    }
    if comment.lines.len() > 1 {
        label += &format!(", {}", comment.place());
    }
    label += if comment.sent { ": " } else { " (unsent): " };
    let mut rows = Vec::new();
    if quoted {
        let quote = canvas.span(Role::Dim, format!("> {}", truncate(&comment.quote, 2 * width)));
        rows.extend(hang(&bar, &bar, &[quote], width));
    }
    let mut spans = vec![canvas.span(Role::Person, label)];
    for line in comment.text.lines() {
        spans.push(canvas.span(Role::Text, line));
        rows.extend(hang(&bar, &bar, &std::mem::take(&mut spans), width));
    }
    rows
}

/// Marks the cursor and its range in the margin, and lets a click move it.
fn gutter(canvas: &mut Canvas<'_>, area: Rect, page: &Page, position: Position) {
    let state = canvas.state;
    let marked = state.queue.reading.marked_lines(page.content(position.row)).unwrap_or_default();
    for (line, (row, content)) in area.rows().zip(page.rows.iter().enumerate().skip(position.top)) {
        canvas.target(line, Target::PageRow(row));
        let mark = match content {
            _ if state.pane != Pane::Main => continue,
            _ if row == position.row => "▸",
            Content::Lines(lines) if marked.contains(&lines.start) => "▌",
            _ => continue,
        };
        canvas.row(Rect { x: line.x.saturating_sub(1), width: 1, ..line }, vec![canvas.span(Role::Key, mark)]);
    }
}

fn options(canvas: &Canvas<'_>, request: &Request, width: usize) -> Vec<Row> {
    const SHOWN: usize = 6;
    if !request.is_open() {
        return Vec::new();
    }
    let marked = canvas.state.queue.reading.option;
    let offered = request.choices.iter().enumerate().skip((marked + 1).saturating_sub(SHOWN));
    let rows = offered.take(SHOWN).flat_map(|(index, option)| {
        let (mark, role) = if index == marked { ("(●) ", Role::Key) } else { ("( ) ", Role::Text) };
        hang(&[canvas.span(role, mark)], &[canvas.span(role, "    ")], &[canvas.span(role, &option.label)], width)
    });
    rows.collect()
}
