//! The person's place in the timeline. It is tied to a message, so arrivals do not move it.

use std::collections::BTreeSet;

use super::{Motion, ScrollBounds};
use crate::mailbox::{TimelinePage, TimelineWindow};
use crate::team::id::{MemberId, MessageId};

/// The entries to keep loaded on each side of the cursor.
const MARGIN: usize = 55;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Anchor {
    #[default]
    Newest,
    Top(MessageId),
    Bottom(MessageId),
}

#[derive(Default)]
pub struct Timeline {
    pub member: Option<MemberId>,
    pub anchor: Anchor,
    /// `None` while following the newest.
    pub cursor: Option<MessageId>,
    /// What the page is loaded around. It trails the cursor, so that most keys load nothing.
    around: Option<MessageId>,
    /// Unread when they were loaded. The "new" line goes above the first.
    pub new_entries: BTreeSet<MessageId>,
    /// Reported as seen, so that each is reported once.
    reported: BTreeSet<MessageId>,
    /// A key was pressed since the last arrival, so what is on screen is no longer news.
    pub caught_up: bool,
}

impl Timeline {
    pub const fn window(&self) -> TimelineWindow {
        TimelineWindow { member: self.member, around: self.around }
    }

    pub fn filter(&mut self, member: Option<MemberId>) {
        if member != self.member {
            *self = Self { member, ..Self::default() };
        }
    }

    pub fn follow(&mut self) {
        self.anchor = Anchor::Newest;
        self.cursor = None;
        self.around = None;
    }

    pub fn jump_to(&mut self, message: MessageId) {
        self.anchor = Anchor::Top(message);
        self.cursor = Some(message);
        self.around = Some(message);
    }

    pub fn loaded(&mut self, page: &TimelinePage) {
        if page.window.member != self.member {
            return;
        }
        let unseen: BTreeSet<_> =
            page.entries.iter().filter(|entry| entry.unseen).map(|entry| entry.message.id).collect();
        if !unseen.is_subset(&self.new_entries) && self.caught_up {
            self.caught_up = false;
            self.new_entries.clear();
        }
        self.reported.retain(|id| unseen.contains(id));
        self.new_entries.extend(unseen);
        // A jump may aim at a message that is not there, such as "the very first".
        if let Some(cursor) = self.cursor
            && self.around == Some(cursor)
            && page.window == self.window()
        {
            let mut ids = page.entries.iter().map(|entry| entry.message.id);
            match ids.clone().find(|id| *id >= cursor).or_else(|| ids.next_back()) {
                Some(nearest) if nearest != cursor => self.jump_to(nearest),
                Some(_) => {}
                None => self.follow(),
            }
        }
        self.keep_loaded(page);
    }

    /// Those of `on_screen` that have yet to be marked as seen.
    pub fn newly_seen(&mut self, page: &TimelinePage, on_screen: &[MessageId]) -> Vec<MessageId> {
        let mut seen = Vec::new();
        for entry in page.entries.iter().filter(|entry| entry.unseen) {
            if on_screen.contains(&entry.message.id) && self.reported.insert(entry.message.id) {
                seen.extend(entry.prompts.iter().filter(|prompt| prompt.unseen).map(|prompt| prompt.message));
                seen.push(entry.message.id);
            }
        }
        seen.dedup();
        seen
    }

    pub fn navigate(&mut self, motion: Motion, page: &TimelinePage, on_screen: &[MessageId]) {
        let ids: Vec<MessageId> = page.entries.iter().map(|entry| entry.message.id).collect();
        let index_of = |id: Option<&MessageId>| ids.iter().position(|each| Some(each) == id);
        let bounds = ScrollBounds { visible: 0, max_offset: ids.len().saturating_sub(1) };
        let at_end = !page.has_newer && self.cursor.as_ref().is_none_or(|cursor| Some(cursor) == ids.last());
        let (from, step) = match motion {
            Motion::Top => return self.jump_to(MessageId(0)),
            Motion::Bottom => return self.follow(),
            Motion::By(1..) | Motion::Pages(1..) if at_end => return self.follow(),
            Motion::By(_) if self.cursor.is_none() => (index_of(ids.last()), 0),
            Motion::By(step) => (index_of(self.cursor.as_ref()), step),
            Motion::Pages(1..) => (index_of(on_screen.last()), 1),
            Motion::Pages(_) => (index_of(on_screen.first()), -1),
        };
        let Some(&target) = from.and_then(|from| ids.get(Motion::By(step).apply(from, bounds))) else { return };
        match motion {
            Motion::Pages(1..) => self.jump_to(target),
            Motion::Pages(_) => {
                self.anchor = Anchor::Bottom(target);
                self.cursor = Some(target);
                self.around = Some(target);
            }
            _ => self.select(target, on_screen),
        }
        self.keep_loaded(page);
    }

    /// Asks for another page once the screen around the cursor could reach past this one.
    fn keep_loaded(&mut self, page: &TimelinePage) {
        let Some(cursor) = self.cursor else { return };
        if page.window != self.window() {
            return;
        }
        let older = page.entries.partition_point(|entry| entry.message.id < cursor);
        let newer = page.entries.len() - older;
        if (page.has_older && older < MARGIN) || (page.has_newer && newer < MARGIN) {
            self.around = Some(cursor);
        }
    }

    /// Moves the cursor, scrolling no further than it takes to show it.
    pub fn select(&mut self, target: MessageId, on_screen: &[MessageId]) {
        self.cursor = Some(target);
        self.around.get_or_insert(target);
        self.anchor = match (on_screen.first(), on_screen.last(), self.anchor) {
            (Some(first), ..) if target < *first => Anchor::Top(target),
            (_, Some(last), Anchor::Newest) if target <= *last => Anchor::Bottom(*last),
            (_, Some(last), anchor) if target <= *last => anchor,
            _ => Anchor::Bottom(target),
        };
    }
}
