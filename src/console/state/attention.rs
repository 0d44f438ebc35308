//! Whether the person is here, and what to tell them when they come back.

use std::time::Duration;

use super::{Overlay, State};
use crate::console::labels::RequestLabels;
use crate::services::teams::KnownTeam;
use crate::team::mail::digest::DigestEntry;
use crate::team::mail::search::Place;
use crate::team::requests::{Request, RequestKind};
use crate::team::time::Time;

/// With no key for this long, the person is taken to be away. Many terminals never report focus.
pub const IDLE: Duration = Duration::from_mins(3);

#[derive(Default)]
pub struct Attention {
    /// The last key or click. `None` until the first snapshot.
    pub last_input: Option<Time>,
    /// The terminal says that its window is not in front.
    pub is_unfocused: bool,
    /// When the person left, while they are gone. It is an absence only once it has lasted.
    pub left_at: Option<Time>,
    /// The current absence, or the last one while the banner still offers its digest.
    pub absence: Option<Absence>,
    /// When the person came back, or last followed a line of the digest.
    pub offered_at: Time,
}

#[derive(Clone, Copy, Debug)]
pub struct Absence {
    pub since: Time,
    pub until: Option<Time>,
}

impl Absence {
    pub fn length(self, now: Time) -> Duration {
        self.until.unwrap_or(now).since(self.since)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DigestSection {
    Waiting,
    Wrote,
    Finished,
    Failed,
}

#[derive(Clone, Debug)]
pub struct DigestLine {
    pub section: DigestSection,
    pub entry: DigestEntry,
    /// Set if it is in another team than the one on screen.
    pub team: Option<KnownTeam>,
}

impl DigestLine {
    pub fn key(&self) -> DigestKey {
        (self.section, self.entry.place.clone(), self.team.clone())
    }
}

/// Identifies a line, so that the selection stays on it when new lines arrive.
pub type DigestKey = (DigestSection, Place, Option<KnownTeam>);

impl State {
    pub fn is_away(&self) -> bool {
        self.snapshot.rules.away || self.attention.is_unfocused || self.is_idle()
    }

    pub fn is_idle(&self) -> bool {
        self.attention.last_input.is_some_and(|at| self.now.since(at) >= IDLE)
    }

    /// Every request that waits, and then what else happened in the last absence.
    pub fn digest(&self) -> Vec<DigestLine> {
        let mut lines: Vec<_> = self.snapshot.waiting().map(|request| waiting(request, None)).collect();
        for summary in self.other_teams() {
            let requests = summary.activity().into_iter().flat_map(|activity| &activity.waiting);
            lines.extend(requests.map(|request| waiting(request, Some(summary.team.clone()))));
        }
        let (mut lines, failures): (Vec<_>, Vec<_>) =
            lines.into_iter().partition(|line| line.section == DigestSection::Waiting);
        let digest = &self.snapshot.digest;
        let in_section = |section, entries: &[DigestEntry]| {
            Vec::from_iter(entries.iter().map(|entry| DigestLine { section, entry: entry.clone(), team: None }))
        };
        lines.extend(in_section(DigestSection::Wrote, &digest.wrote));
        lines.extend(in_section(DigestSection::Finished, &digest.finished));
        lines.extend(failures);
        lines.extend(in_section(DigestSection::Failed, &digest.failed));
        lines
    }

    /// Which of `lines` is selected.
    pub fn digest_row(&self, lines: &[DigestLine]) -> Option<usize> {
        let Some(Overlay::Digest(key)) = &self.overlay else { return None };
        let moved_to = lines.iter().position(|line| Some(line.key()) == *key);
        moved_to.or((!lines.is_empty()).then_some(0))
    }

    /// Whether anything in the digest came while the person was away.
    pub fn has_missed_something(&self) -> bool {
        let Some(Absence { since, until }) = self.attention.absence else { return false };
        let was_missed = |at: Time| at >= since && until.is_none_or(|until| at <= until);
        self.digest().iter().any(|line| was_missed(line.entry.at))
    }
}

fn waiting(request: &Request, team: Option<KnownTeam>) -> DigestLine {
    let section = if request.kind() == RequestKind::Failure { DigestSection::Failed } else { DigestSection::Waiting };
    let text = format!("{}: {}", RequestLabels::of(request).name, request.title);
    let entry = DigestEntry {
        who: Some(request.author.clone()),
        text,
        at: request.asked_at,
        place: Place::Request(request.id),
    };
    DigestLine { section, entry, team }
}
