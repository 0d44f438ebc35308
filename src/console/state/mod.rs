//! All that the console knows. `update` changes it, and the views only read it.

mod address;
mod attention;
mod board;
mod composer;
mod field;
mod launch;
mod motion;
mod overlay;
mod picker;
mod timeline;
mod view;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use jiff::tz::TimeZone;
use ratatui::layout::{Position, Rect};

pub use address::Names;
pub use attention::{Absence, Attention, DigestKey, DigestLine, DigestSection, IDLE};
pub use board::BoardRow;
pub use composer::Composer;
pub use field::Field;
pub use launch::{LaunchForm, LaunchLine};
pub use motion::Motion;
pub use overlay::{Choice, Overlay, PagerContent, Prompt, PromptKind};
pub use picker::Picker;
pub use timeline::{Anchor, Timeline};
pub use view::View;

use super::config::Preferences;
use super::keymap::{Action, Context};
use super::palette::{self, Suggestion};
use super::requests::review::LoadedDiffs;
use super::requests::{HeldKey, Page, Queue, form};
use super::widgets::diff::Colours;
use super::workers::{CodeOnScreen, Hit, PaneScreen, SearchResult, Snapshot, SnapshotQuery, TaskLimits, TeamSummary};
use crate::team::error::Error;
use crate::team::id::{MemberId, MessageId, RequestId};
use crate::team::mail::search::Place;
use crate::team::members::member::Member;
use crate::team::members::session::{Session, SessionId};
use crate::team::memory::item::Item;
use crate::team::requests::{Request, Revision};
use crate::team::time::Time;
use crate::team::work::landing::QueueEntry;

/// More than Home's sidebar has room for.
const NEWEST_DECISIONS: usize = 15;

pub struct State {
    /// The repository's or the team's name.
    pub name: String,
    pub mailbox: PathBuf,
    /// All the user's teams, including this one.
    pub teams: Vec<TeamSummary>,
    pub now: Time,
    /// Monotonic, for timing what is on screen; `now` can jump.
    pub uptime: Duration,
    pub zone: TimeZone,
    pub preferences: Preferences,

    pub snapshot: Snapshot,
    /// Why the snapshot is out of date.
    pub load_error: Option<Error>,
    pub drawn: Drawn,
    pub attention: Attention,
    /// The requests that the delayed alert has gone out for, with their mailboxes.
    pub overdue: HashSet<(PathBuf, Revision)>,
    /// When each team last raised an alert.
    pub alerted: HashMap<String, Duration>,

    pub view: View,
    pub pane: Pane,
    pub timeline: Timeline,
    /// A guest that the roster's cursor is on, below the members.
    pub guest: Option<SessionId>,
    pub queue: Queue,
    pub held_key: HeldKey,
    pub diffs: LoadedDiffs,
    /// Syntax colours of the code on screen, by its patch's fingerprint.
    pub colours: HashMap<u64, Arc<Colours>>,
    /// For the views that keep no position of their own, as `timeline` and `queue` do.
    pub selection: Selection,
    pub task_limits: TaskLimits,
    /// How many decisions the Board shows beyond the newest few.
    pub older_decisions: usize,
    pub composer: Composer,
    pub overlay: Option<Overlay>,
    /// The last prompt or command line that was sent, to open again if it is refused.
    pub submitted: Option<Overlay>,
    /// The last search, whose term stays highlighted after a jump.
    pub search_result: Option<SearchResult>,
    /// What `:panes` found, a pane to a line.
    pub panes: String,
    /// What `:auto` last said.
    pub autopilot_page: String,
    /// The Team view shows the selected member's pane, and not its tool calls.
    pub watches_pane: bool,
    pub pane_screen: Option<PaneScreen>,
    /// The banner offers `:up`, until nobody is left to relaunch or the person dismisses it.
    pub suggests_relaunch: bool,
    pub toast: Option<Toast>,
}

/// Each view has a list on the left and what it selects on the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    List,
    Main,
}

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub row: usize,
    pub scroll: usize,
    /// What to select when it has loaded.
    pub pending_jump: Option<Place>,
}

pub struct Toast {
    pub text: String,
    pub is_error: bool,
    pub until: Duration,
}

/// What the last frame really showed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawn {
    pub caret: Option<Position>,
    /// Messages shown from their first row, top to bottom.
    pub messages: Vec<MessageId>,
    /// The open request.
    pub page: Option<Page>,
    /// Whether the room for that page would take a diff side by side.
    pub fits_two_columns: Option<bool>,
    pub code: CodeOnScreen,
    /// The window had no room for any of it.
    pub is_too_small: bool,
    /// How far the page on screen can scroll.
    pub scroll: ScrollBounds,
    /// One for each list that was scrolled.
    pub list_anchors: Vec<ListAnchor>,
    /// What a click means where. Later entries lie on top.
    pub targets: Vec<(Rect, Target)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScrollBounds {
    pub visible: usize,
    pub max_offset: usize,
}

/// The list that began at `origin` had `selection` this many lines from its top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListAnchor {
    pub origin: Position,
    pub selection: Target,
    pub line: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    View(View),
    Pane(Pane),
    Member(Option<MemberId>),
    Guest(SessionId),
    Message(MessageId),
    Request(RequestId),
    Row(usize),
    /// A row of the open request.
    PageRow(usize),
    DigestLine(usize),
    ReportLine(usize),
    /// A file of the review on screen, or its summary.
    ReviewFile(Option<usize>),
    Composer,
}

impl State {
    pub fn new(name: String, zone: TimeZone, draft: &str) -> Self {
        Self {
            name,
            now: Time::default(),
            uptime: Duration::ZERO,
            zone,
            preferences: Preferences::default(),
            snapshot: Snapshot::default(),
            load_error: None,
            drawn: Drawn::default(),
            attention: Attention::default(),
            overdue: HashSet::new(),
            alerted: HashMap::new(),
            mailbox: PathBuf::new(),
            teams: Vec::new(),
            search_result: None,
            view: View::Home,
            pane: Pane::Main,
            timeline: Timeline::default(),
            guest: None,
            queue: Queue::default(),
            held_key: HeldKey::default(),
            diffs: LoadedDiffs::default(),
            colours: HashMap::new(),
            selection: Selection::default(),
            task_limits: TaskLimits::default(),
            older_decisions: 0,
            composer: Composer::new(draft),
            overlay: None,
            submitted: None,
            panes: String::new(),
            autopilot_page: String::new(),
            watches_pane: false,
            pane_screen: None,
            suggests_relaunch: true,
            toast: None,
        }
    }

    pub fn query(&self) -> SnapshotQuery {
        let pager = if let Some(Overlay::Pager { content, .. }) = self.overlay { Some(content) } else { None };
        SnapshotQuery {
            message: if let Some(PagerContent::Message(id)) = pager { Some(id) } else { None },
            steps: if let Some(PagerContent::Steps(task)) = pager { Some(task) } else { None },
            check: if let Some(PagerContent::CheckOutput(review)) = pager { Some(review) } else { None },
            member: self.member_in_team_view(),
            verified_commands: matches!(self.overlay, Some(Overlay::Palette { .. })),
            window: self.timeline.window(),
            request: self.queue.selected,
            to_relaunch: self.suggests_relaunch,
            tasks: self.task_limits.clone(),
            decisions: NEWEST_DECISIONS + self.older_decisions,
            memory: self.view == View::Memory,
            digest_since: self.attention.absence.map(|absence| absence.since),
            report_since: if let Some(Overlay::Report { since, .. }) = self.overlay { Some(since) } else { None },
        }
    }

    pub fn watched_pane(&self) -> Option<MemberId> {
        self.member_in_team_view().filter(|_| self.watches_pane)
    }

    fn member_in_team_view(&self) -> Option<MemberId> {
        if self.view == View::Team { self.selected_member().map(|member| member.id) } else { None }
    }

    /// Whether a dialog or the composer has the keys. Nothing opens by itself then, since it would take keys that were
    /// meant for that.
    pub const fn is_busy(&self) -> bool {
        self.overlay.is_some() || self.composer.active
    }

    /// What to show as an action's key.
    pub fn key(&self, action: Action) -> String {
        self.preferences.keymap.key(action)
    }

    /// The uptime at which the screen will change by itself.
    pub fn next_change(&self) -> Option<Duration> {
        self.toast.iter().map(|toast| toast.until).chain(self.held_key.due_at()).min()
    }

    /// Which keys apply now, in the order to try them.
    pub fn contexts(&self) -> Vec<Context> {
        match &self.overlay {
            Some(
                Overlay::Prompt(_)
                | Overlay::Palette { .. }
                | Overlay::Search { .. }
                | Overlay::HelpSearch { .. }
                | Overlay::Launch(_),
            ) => {
                vec![Context::Field]
            }
            Some(Overlay::Shutdown) => vec![Context::Shutdown, Context::Anywhere],
            Some(Overlay::Teams(_) | Overlay::Digest(_) | Overlay::Report { .. }) => vec![Context::Anywhere],
            Some(Overlay::Confirm { .. } | Overlay::Choose { .. } | Overlay::ConfirmQuit(_)) => vec![Context::Confirm],
            Some(Overlay::Pick(_)) => vec![Context::Picker, Context::Confirm],
            Some(Overlay::Pager { .. }) => vec![Context::Pager, Context::Anywhere],
            None if self.composer.active => vec![Context::Field],
            None => self.view_contexts(),
        }
    }

    /// The keys of the view itself, whatever is open over it.
    pub fn view_contexts(&self) -> Vec<Context> {
        form::open(self).map(|_| Context::Form).into_iter().chain(self.view.contexts()).collect()
    }

    /// The field that typing goes to.
    pub fn field_mut(&mut self) -> Option<&mut Field> {
        match &mut self.overlay {
            Some(
                Overlay::Prompt(Prompt { field, .. })
                | Overlay::Palette { field, .. }
                | Overlay::Search { field, .. }
                | Overlay::HelpSearch { field, .. },
            ) => Some(field),
            Some(Overlay::Launch(form)) => form.focused_field(),
            None if self.composer.active => Some(&mut self.composer.field),
            _ => None,
        }
    }

    /// What the palette offers, while it is open.
    pub fn suggestions(&self) -> Vec<Suggestion> {
        let Some(Overlay::Palette { field, .. }) = &self.overlay else { return Vec::new() };
        let typed = field.text();
        let mut all = palette::suggestions(&typed, &self.preferences.keymap, &self.view.contexts());
        // The first stands for what is typed, which Enter runs.
        let place = all.len().min(1);
        all.splice(place..place, palette::checks_to_offer(&typed, &self.snapshot.verified_commands));
        all
    }

    /// The names that the composer could complete.
    pub fn completions(&self) -> Vec<&str> {
        let members = self.snapshot.members.iter().map(|member| member.name.as_str());
        let groups = self.snapshot.groups.iter().map(|group| group.name.as_str());
        self.composer.completions(members.chain(groups).chain(["all", "leader"]))
    }

    /// The one under the cursor of the list of teams, which starts on the other team that needs the person most.
    pub fn selected_team(&self) -> Option<&TeamSummary> {
        let Some(Overlay::Teams(selected)) = &self.overlay else { return None };
        let need = |summary: &&TeamSummary| {
            Reverse(summary.activity().map(|activity| (activity.waiting.len(), activity.online)))
        };
        let chosen = self.teams.iter().find(|summary| Some(&summary.team.mailbox) == selected.as_ref());
        chosen.or_else(|| self.other_teams().min_by_key(need)).or(self.teams.first())
    }

    /// The guest that a key would enlist: the selected one, or the only one.
    pub fn selected_guest(&self) -> Option<&Session> {
        let guests = &self.snapshot.guests;
        guests.iter().find(|guest| Some(guest.id) == self.guest || guests.len() == 1)
    }

    /// The member under the Team view's cursor, or else the one whose messages the timeline is narrowed to.
    pub fn selected_member(&self) -> Option<&Member> {
        if self.view == View::Team {
            return self.snapshot.members.get(self.selection.row);
        }
        self.snapshot.member(self.timeline.member?)
    }

    /// The work that is being checked or landed, of the Board's selected row or the Team view's selected member.
    pub fn selected_queue_entry(&self) -> Option<&QueueEntry> {
        let tasks = &self.snapshot.tasks;
        match self.selected_board_row() {
            Some(BoardRow::Queued(entry)) => Some(entry),
            Some(BoardRow::Task(task)) => tasks.queue_entry_of(task),
            None if self.view == View::Team => tasks.queue_entry_by(self.selected_member()?.id),
            _ => None,
        }
    }

    /// What Needs you lists. A round that is still being checked is there only while the person has it open.
    pub fn listed_requests(&self) -> impl Iterator<Item = &Request> {
        let is_listed = |request: &&Request| !request.awaits_check() || Some(request.id) == self.queue.selected;
        self.snapshot.requests.iter().filter(is_listed)
    }

    /// What the roster's cursor is on.
    pub fn roster_row(&self) -> Target {
        match self.guest {
            Some(id) if self.snapshot.guests.iter().any(|guest| guest.id == id) => Target::Guest(id),
            _ => Target::Member(self.timeline.member),
        }
    }

    pub fn select_in_roster(&mut self, row: Target) {
        let (member, guest) = match row {
            Target::Member(member) => (member, None),
            Target::Guest(guest) => (None, Some(guest)),
            _ => return,
        };
        self.timeline.filter(member);
        self.guest = guest;
    }

    pub fn selected_item(&self) -> Option<&Item> {
        if self.view != View::Memory {
            return None;
        }
        self.snapshot.items.get(self.selection.row)
    }

    /// How many rows `selection` can select in the open view.
    pub fn row_count(&self) -> usize {
        match self.view {
            View::Home | View::Needs => 0,
            View::Board => self.board_rows().len(),
            View::Memory => self.snapshot.items.len(),
            View::Health => self.snapshot.findings.len(),
            View::Team => self.snapshot.members.len(),
        }
    }

    /// The hits for what is in the search field now.
    pub fn hits(&self) -> &[Hit] {
        if let Some(Overlay::Search { field, .. }) = &self.overlay
            && let Some(SearchResult { typed, hits: Ok(hits), .. }) = &self.search_result
            && *typed == field.text()
        {
            return hits;
        }
        &[]
    }

    pub fn other_teams(&self) -> impl Iterator<Item = &TeamSummary> {
        self.teams.iter().filter(|summary| summary.team.mailbox != self.mailbox)
    }

    pub fn waiting_elsewhere(&self) -> usize {
        self.other_teams().filter_map(TeamSummary::activity).map(|activity| activity.waiting.len()).sum()
    }

    pub fn window_title(&self) -> String {
        let count =
            self.snapshot.waiting().count() + self.snapshot.unseen_total().for_person + self.waiting_elsewhere();
        let count = if count > 0 { format!("({count}) ") } else { String::new() };
        format!("{count}telepathy: {}", crate::text::one_line(&self.name))
    }

    pub fn toast_info(&mut self, text: impl Into<String>) {
        self.toast = Some(Toast { text: text.into(), is_error: false, until: self.uptime + Duration::from_secs(4) });
    }

    pub fn toast_error(&mut self, text: impl Into<String>) {
        self.toast = Some(Toast { text: text.into(), is_error: true, until: self.uptime + Duration::from_secs(12) });
    }
}
