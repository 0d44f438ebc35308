//! The person's place in Needs you, and the record of what they have seen.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::page::{Content, Cursor, Page, Position};
use super::review::{JumpTarget, Search, SeenLines};
use crate::console::state::Motion;
use crate::console::widgets::diff::Folds;
use crate::team::id::{PlanId, RequestId};
use crate::team::mail::search::Passage;
use crate::team::requests::plan::Plan;
use crate::team::requests::{Comment, FormReply, Revision};

/// A key pressed sooner than this after a request appeared was meant for something else.
const TIME_TO_SEE: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Queue {
    /// Only the person's own keys move this off a request that waits.
    pub selected: Option<RequestId>,
    pub reading: Reading,
    /// What a search found, until its request has loaded.
    pub pending_jump: Option<(RequestId, Passage)>,
    /// The person has answered a permission prompt, so the next one opens by itself.
    pub follows_prompts: bool,
    /// An answer that is on its way to the mailbox.
    pub answering: Option<Revision>,
    /// The last answer, if it approved a plan.
    pub last_approval: Option<(PlanId, Revision)>,
    /// Replies that were typed but not sent.
    pub notes: HashMap<RequestId, String>,
    /// Comments whose field was left before they were saved.
    pub comment_drafts: Vec<(RequestId, Comment)>,
    /// What has been picked in forms that are not sent yet.
    pub form_replies: HashMap<RequestId, Vec<FormReply>>,
    /// The request that a comment was last saved on, since the snapshot may not have that comment yet.
    pub last_commented: Option<RequestId>,
    /// As of the last page that was drawn.
    pub fits_two_columns: bool,
    /// The page on screen, and since when its revision has been.
    shown: Option<(Page, Duration)>,
    read_to_end: HashSet<Revision>,
}

/// How one revision is being read. Another revision starts afresh.
#[derive(Default)]
pub struct Reading {
    pub part: Part,
    pub cursor: Option<Cursor>,
    /// The lines at which a range starts. It ends at the cursor.
    pub range_start: Option<Range<usize>>,
    /// The option that the person has marked.
    pub option: Option<usize>,
    /// Identical prompts that the answer is to go to as well.
    pub together: Vec<Revision>,
    /// The whole text shows instead of its changes.
    pub shows_whole: bool,
    /// The text shows as it was written, with no formatting.
    pub shows_source: bool,
    /// The open file shows its lines although it is generated.
    pub unfolded: bool,
    /// The change to tests that was last gone to.
    pub test_change: Option<usize>,
    /// The cursor goes there once the diff has been read.
    pub pending_jump: Option<JumpTarget>,
    pub folds: Folds,
    pub ignores_indentation: bool,
    pub search: Option<Search>,
    pub seen_lines: SeenLines,
    /// Files that a snapshot may not have as viewed yet, each as its path and a version.
    pub just_viewed: HashSet<(String, String)>,
}

/// A review has files and a plan, and a plan may have earlier revisions.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Part {
    #[default]
    Text,
    File(String),
    Plan,
    Earlier(Arc<Plan>),
}

impl Reading {
    pub fn open(&mut self, part: Part) {
        self.part = part;
        self.cursor = None;
        self.range_start = None;
        self.unfolded = false;
        self.pending_jump = None;
        self.folds.opened.clear();
    }

    /// The lines that a comment would be on, with the cursor at `content`.
    pub fn marked_lines(&self, content: &Content) -> Option<Range<usize>> {
        match (self.range_start.clone(), content) {
            (Some(start), Content::Lines(lines)) => Some(start.start.min(lines.start)..start.end.max(lines.end)),
            (None, Content::Lines(lines)) => Some(lines.clone()),
            (start, _) => start,
        }
    }
}

impl Queue {
    pub fn select(&mut self, request: Option<RequestId>) {
        if request != self.selected {
            self.selected = request;
            self.reading = Reading::default();
            self.follows_prompts = false;
            self.shown = None;
        }
    }

    pub fn drawn(&mut self, page: Option<Page>, uptime: Duration) {
        let before = self.shown.take();
        let Some(page) = page else { return };
        if page.part == Part::Text && !page.hides_unread && page.shows_end(page.position(self.reading.cursor.as_ref()))
        {
            self.read_to_end.insert(page.revision);
        }
        let since = match before {
            Some((before, since)) if before.revision == page.revision => since,
            _ => uptime,
        };
        self.shown = Some((page, since));
    }

    pub const fn is_drawn(&self) -> bool {
        self.shown.is_some()
    }

    pub fn was_read(&self, uptime: Duration) -> bool {
        self.shown.as_ref().is_some_and(|(_, since)| uptime >= *since + TIME_TO_SEE)
    }

    pub fn has_seen(&self, revision: Revision, uptime: Duration) -> bool {
        self.was_read(uptime) && self.shown.as_ref().is_some_and(|(page, _)| page.revision == revision)
    }

    pub fn has_seen_end(&self, revision: Revision) -> bool {
        self.read_to_end.contains(&revision)
    }

    /// A revision has replaced the one on screen, so keys have no page to act on until the next frame.
    pub fn restart_reading(&mut self) {
        self.reading = Reading::default();
        self.shown = None;
    }

    pub fn under_cursor(&self) -> Option<&Content> {
        let page = self.page()?;
        Some(page.content(page.position(self.reading.cursor.as_ref()).row))
    }

    /// The line under the cursor, or else the nearest above it.
    pub fn line_at_cursor(&self) -> Option<usize> {
        self.lines_at_cursor().map(|lines| lines.start)
    }

    /// A row may show two lines side by side. A gap counts as the place before its first.
    pub fn lines_at_cursor(&self) -> Option<Range<usize>> {
        let page = self.page()?;
        let above = page.rows.iter().take(page.position(self.reading.cursor.as_ref()).row + 1);
        above.rev().find_map(|content| match content {
            Content::Lines(lines) => Some(lines.clone()),
            Content::Gap(lines) => Some(lines.start..lines.start),
            _ => None,
        })
    }

    pub fn has_lines(&self) -> bool {
        let is_text = |content: &Content| matches!(content, Content::Lines(_) | Content::Gap(_));
        self.page().is_some_and(|page| page.rows.iter().any(is_text))
    }

    pub fn shows_line(&self, line: usize) -> bool {
        let has_it = |content: &Content| matches!(content, Content::Lines(lines) if lines.contains(&line));
        self.page().is_some_and(|page| page.rows.iter().any(has_it))
    }

    /// The lines whose first row is on screen, and those whose last row is.
    pub fn line_edges_on_screen(&self) -> [Vec<Range<usize>>; 2] {
        let Some(page) = self.page() else { return Default::default() };
        let top = page.position(self.reading.cursor.as_ref()).top;
        [-1, 1].map(|step| {
            let edges = (top..top + page.visible).filter_map(|row| match page.content(row) {
                content @ Content::Lines(lines) if content != page.content(row.wrapping_add_signed(step)) => {
                    Some(lines.clone())
                }
                _ => None,
            });
            edges.collect()
        })
    }

    pub fn hides_unread(&self) -> bool {
        self.page().is_some_and(|page| page.hides_unread)
    }

    pub fn is_at_end(&self) -> bool {
        self.page().is_some_and(|page| page.shows_end(page.position(self.reading.cursor.as_ref())))
    }

    pub fn navigate(&mut self, motion: Motion) {
        self.move_cursor(|page, from| page.moved(from, motion));
    }

    pub fn move_cursor(&mut self, to: impl FnOnce(&Page, Position) -> Position) {
        if let Some(page) = self.page() {
            self.reading.cursor = Some(page.cursor(to(page, page.position(self.reading.cursor.as_ref()))));
        }
    }

    /// `None` after a key has opened another part, until that is drawn.
    fn page(&self) -> Option<&Page> {
        self.shown.as_ref().map(|(page, _)| page).filter(|page| page.part == self.reading.part)
    }
}
