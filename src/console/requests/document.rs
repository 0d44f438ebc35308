//! Puts together the rows of a page: a heading, a text, and the comments between its lines.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::page::Content;
use super::queue::Part;
use super::{comments, form, heading, hints, review};
use crate::console::state::State;
use crate::console::theme::Role;
use crate::console::views::Canvas;
use crate::console::widgets::diff::Folds;
use crate::console::widgets::{Line, Row, wrap_indented};
use crate::console::workers::RequestDetail;
use crate::team::id::MemberId;
use crate::team::requests::plan::{EarlierRevision, Plan, PlanState};
use crate::team::requests::{Comment, Form, Request, Revision};
use crate::team::work::review::Review;
use crate::text::truncate;

#[derive(Default)]
pub struct Document {
    /// Laid out once, and shared between frames.
    text: Rc<[Line]>,
    /// The other rows, by the index of the text's row that they come before.
    insertions: BTreeMap<usize, Vec<(Line, Content)>>,
}

impl Document {
    /// `lists_files` is for a review whose files have no column of their own.
    pub fn of(canvas: &mut Canvas<'_>, detail: &RequestDetail, lists_files: bool, width: usize) -> Self {
        let state = canvas.state;
        let review = review::shown(state);
        if let Some(form) = &detail.form
            && !state.queue.reading.shows_source
        {
            return Self::of_form(canvas, detail, form, width);
        }
        match (&state.queue.reading.part, review) {
            (Part::File(_), Some(review)) => {
                let (heading, text) = review::file_page(canvas, review, &folds(state, detail), width);
                let mut document = Self::commented(canvas, detail, heading, text, width);
                let is_last = review.file().is_some_and(|(index, _)| index + 1 == review.files().len());
                if is_last && detail.request.is_open() {
                    document.append(
                        closing_rows(canvas, review, width).into_iter().map(|row| (row, Content::Other)).collect(),
                    );
                }
                document
            }
            (Part::Earlier(plan), _) => Self::of_earlier(canvas, plan, width),
            (Part::Plan, Some(review)) if let Some(plan) = &review.detail.plan => Self::of_plan(canvas, plan, width),
            _ => {
                let mut document = Self::of_text(canvas, detail, width);
                if let Some(review) = review {
                    let mut rows = authors_summary(canvas, &detail.request, &review.detail.review, width);
                    rows.extend(review::facts(canvas, review, lists_files, width));
                    document.insert(document.text.len(), rows, &Content::Other);
                }
                document
            }
        }
    }

    /// Adds rows at the end, after a gap.
    pub fn append(&mut self, rows: Vec<(Row, Content)>) {
        self.insert(self.text.len(), vec![Vec::new()], &Content::Other);
        self.insert_each(self.text.len(), rows);
    }

    pub fn height(&self) -> usize {
        self.text.len() + self.insertions.values().map(Vec::len).sum::<usize>()
    }

    /// Every row, and what each one shows.
    pub fn rows<'a>(&'a self) -> (Vec<&'a Line>, Vec<Content>) {
        let of_text = |line: &'a Line| match line.source.clone() {
            lines if lines.is_empty() => (line, Content::Other),
            lines if line.is_gap => (line, Content::Gap(lines)),
            lines => (line, Content::Lines(lines)),
        };
        let mut merged = (Vec::new(), Vec::new());
        let mut done = 0;
        for (&before, inserted) in &self.insertions {
            merged.extend(self.text[done..before].iter().map(of_text));
            merged.extend(inserted.iter().map(|(row, content)| (row, content.clone())));
            done = before;
        }
        merged.extend(self.text[done..].iter().map(of_text));
        merged
    }

    fn of_text(canvas: &mut Canvas<'_>, detail: &RequestDetail, width: usize) -> Self {
        let base = diff_base(canvas.state, detail);
        let text = match base {
            Some(base) => canvas.layout_cache.revision(
                &base.text,
                &detail.request.text,
                &folds(canvas.state, detail),
                width,
                canvas.theme,
            ),
            None => formatted(canvas, &detail.request.text, width),
        };
        let mut document = Self::commented(canvas, detail, heading::rows(canvas, detail, width), text, width);
        let mut gap = vec![Vec::new()];
        gap.extend(base.map(|base| vec![canvas.span(Role::Heading, format!("Changes since r{}", base.number))]));
        document.insert(0, gap, &Content::Other);
        document
    }

    /// A form takes the place of the request's text.
    fn of_form(canvas: &Canvas<'_>, detail: &RequestDetail, form: &Form, width: usize) -> Self {
        let replies = match canvas.state.queue.form_replies.get(&detail.request.id) {
            Some(unsent) if detail.request.is_open() => unsent,
            _ => &detail.replies,
        };
        let mut document = Self::default();
        document.insert(0, heading::rows(canvas, detail, width), &Content::Other);
        let questions = form::rows(canvas, form, replies, width);
        document.insert_each(0, questions);
        document
    }

    /// The plan behind a review.
    fn of_plan(canvas: &mut Canvas<'_>, plan: &Plan, width: usize) -> Self {
        let mut heading =
            canvas.wrapped(Role::Strong, &format!("{} r{}: {}", plan.id, plan.revision, plan.title), width);
        if !plan.scope.paths.is_empty() {
            heading.extend(canvas.wrapped(Role::Dim, &format!("Paths: {}", plan.scope.paths.join(", ")), width));
        }
        heading.push(Vec::new());
        let mut document = Self { text: formatted(canvas, &plan.text, width), ..Self::default() };
        document.insert(0, heading, &Content::Other);
        document
    }

    fn of_earlier(canvas: &mut Canvas<'_>, plan: &Plan, width: usize) -> Self {
        let mut document = Self::of_plan(canvas, plan, width);
        if let Some(feedback) = &plan.feedback {
            let rows = canvas.wrapped_lines(Role::Text, feedback, width);
            let heading = [vec![canvas.span(Role::Heading, "Feedback")]];
            document.append(heading.into_iter().chain(rows).map(|row| (row, Content::Other)).collect());
        }
        document
    }

    /// Each comment goes under its last line. One whose lines are not there joins the heading.
    fn commented(
        canvas: &Canvas<'_>,
        detail: &RequestDetail,
        heading: Vec<Row>,
        text: Rc<[Line]>,
        width: usize,
    ) -> Self {
        let mut document = Self { text, ..Self::default() };
        document.insert(0, heading, &Content::Other);
        for comment in detail.comments.iter().filter(|comment| comments::is_on_page(canvas.state, comment)) {
            let last_row = comments::lines_on_page(canvas.state, detail, comment).and_then(|lines| {
                document.text.iter().rposition(|line| !line.source.is_empty() && line.source.start < lines.end)
            });
            let rows = comment_rows(canvas, &detail.request, comment, last_row.is_none(), width);
            document.insert(
                last_row.map_or(0, |row| row + 1),
                rows,
                &comment.id.map_or(Content::Other, Content::Comment),
            );
        }
        document
    }

    fn insert(&mut self, before: usize, rows: Vec<Row>, content: &Content) {
        self.insert_each(before, rows.into_iter().map(|row| (row, content.clone())));
    }

    fn insert_each(&mut self, before: usize, rows: impl IntoIterator<Item = (Row, Content)>) {
        let lines = rows.into_iter().map(|(row, content)| (Line::decoration(row), content));
        self.insertions.entry(before).or_default().extend(lines);
    }

    /// An answer covers the unchanged lines too, so folding them is enough only if they were read before.
    pub fn hides_unread(&self, state: &State, detail: &RequestDetail) -> bool {
        let was_read = |base: &EarlierRevision| {
            let was_approved = base.state == PlanState::Approved
                && base.answered_by.as_ref().is_some_and(|by| by.id == MemberId::PERSON);
            was_approved || state.queue.has_seen_end(Revision { request: detail.request.id, number: base.number })
        };
        diff_base(state, detail).is_some_and(|base| !was_read(base) && self.text.iter().any(|line| line.is_gap))
    }
}

/// Leads from a review's last file to its answer.
fn closing_rows(canvas: &Canvas<'_>, review: review::ShownReview<'_>, width: usize) -> Vec<Row> {
    [review::unviewed_rows(canvas, review, width), hints::answer_rows(canvas, width)].concat()
}

/// A line that has a comment is never folded.
fn folds(state: &State, detail: &RequestDetail) -> Folds {
    let on_page = detail.comments.iter().filter(|comment| comments::is_on_page(state, comment));
    let mut folds = state.queue.reading.folds.clone();
    folds.opened.extend(on_page.filter_map(|comment| comments::lines_on_page(state, detail, comment)));
    folds
}

/// Only in an offer to land work that someone else accepted, whose summary the person may never have read.
fn authors_summary(canvas: &mut Canvas<'_>, request: &Request, review: &Review, width: usize) -> Vec<Row> {
    let is_known =
        request.id == review.request || review.answered_by.as_ref().is_some_and(|by| by.id == MemberId::PERSON);
    if is_known {
        return Vec::new();
    }
    let mut rows = vec![Vec::new(), vec![canvas.theme.name(&review.author), canvas.span(Role::Dim, " says:")]];
    let bar = canvas.span(Role::Dim, "▎ ");
    let summary = formatted(canvas, &review.summary, width.saturating_sub(2));
    rows.extend(summary.iter().map(|line| [vec![bar.clone()], line.row.clone()].concat()));
    rows
}

fn formatted(canvas: &mut Canvas<'_>, text: &str, width: usize) -> Rc<[Line]> {
    if canvas.state.queue.reading.shows_source {
        canvas.layout_cache.source(text, width, canvas.theme)
    } else {
        canvas.layout_cache.markdown(text, width, canvas.theme)
    }
}

/// The revision to show the changes from, when changes show in place of the text.
pub fn diff_base<'a>(state: &State, detail: &'a RequestDetail) -> Option<&'a EarlierRevision> {
    if state.queue.reading.shows_whole || state.queue.reading.shows_source {
        return None;
    }
    detail.base.as_ref().filter(|base| base.text.trim_end() != detail.request.text.trim_end())
}

fn comment_rows(canvas: &Canvas<'_>, request: &Request, comment: &Comment, quoted: bool, width: usize) -> Vec<Row> {
    let bar = [canvas.span(if comment.sent { Role::Dim } else { Role::Warning }, "▎ ")];
    let mut label =
        comment.colleague.as_ref().map_or_else(|| "you".to_owned(), |name| format!("{name} on GitHub, outside data"));
    if comment.revision != request.revision && comment.colleague.is_none() {
        label += &format!(" on r{}", comment.revision);
    }
    if quoted && let Some(path) = &comment.path {
        label += &format!(", {path}, {}", comment.place());
    } else if comment.lines.len() > 1 {
        label += &format!(", {}", comment.place());
    }
    label += if comment.sent { ": " } else { " (unsent): " };
    let mut rows = Vec::new();
    if quoted && !comment.lines.is_empty() {
        let quote = canvas.span(Role::Dim, format!("> {}", truncate(&comment.quote, 2 * width)));
        rows.extend(wrap_indented(&bar, &bar, &[quote], width));
    }
    let mut spans = vec![canvas.span(if comment.colleague.is_some() { Role::Warning } else { Role::Person }, label)];
    for line in comment.text.lines() {
        spans.push(canvas.span(Role::Text, line));
        rows.extend(wrap_indented(&bar, &bar, &std::mem::take(&mut spans), width));
    }
    rows
}
