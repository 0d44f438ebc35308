//! Watches the user's other teams, all on one thread.
//!
//! A quiet team costs two file look-ups a second. Its mailbox is opened only to read what changed.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::{Duration, Instant, SystemTime};

use tokio::sync::mpsc::UnboundedSender;

use super::{Command, background};
use crate::console::event::Event;
use crate::mailbox::{Mailbox, PresenceGuard, Stamp, StampedFiles};
use crate::services::known;
use crate::services::teams::{self, KnownTeam};
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::message::Message;
use crate::team::request::Request;
use crate::team::shutdown::TeamState;

const INTERVAL: Duration = Duration::from_secs(1);
/// A prompt ends when its hook dies, and a member goes offline, with nothing written.
const PROMPT_CHECK: Duration = Duration::from_secs(2);
const PRESENCE_CHECK: Duration = Duration::from_mins(5);

#[derive(Clone, Debug, PartialEq)]
pub struct TeamSummary {
    pub team: KnownTeam,
    /// `None` for the team on screen, and while watching is off.
    pub activity: Option<Result<TeamActivity>>,
}

impl TeamSummary {
    pub fn activity(&self) -> Option<&TeamActivity> {
        self.activity.as_ref()?.as_ref().ok()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TeamActivity {
    pub online: usize,
    /// In the order to take them, without their text.
    pub waiting: Vec<Request>,
    pub latest_for_person: Option<Message>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TeamsQuery {
    /// The mailbox on screen, which has a reader of its own.
    pub current: PathBuf,
    pub watch: bool,
    /// In the team on screen, which closes them itself until it is left.
    pub closing_windows: Vec<MemberId>,
}

struct Team {
    summary: TeamSummary,
    files: StampedFiles,
    stamp: Stamp,
    next_survey: Instant,
    /// Held for the team on screen too, so that switching never leaves a team without a console.
    attending: Option<PresenceGuard>,
    /// Runs only while it has pane members, or a launch under way.
    stand_in: Option<SyncSender<()>>,
    /// The members whose windows the person asked to have closed, before they went to another team.
    closing_windows: Vec<MemberId>,
}

pub fn watch_teams(query: TeamsQuery, events: UnboundedSender<Event>) -> Result<Sender<TeamsQuery>> {
    let (queries, inbox) = mpsc::channel();
    super::spawn("teams", move || run(query, &inbox, &events))?;
    Ok(queries)
}

pub fn survey(mailbox: &Mailbox) -> Result<TeamActivity> {
    let person = mailbox.as_person();
    person.read_transaction(|| {
        let abandoned = person.abandoned_dialogs()?;
        let mut waiting = person.queue()?;
        waiting.retain(|request| request.needs_person() && !abandoned.contains(&request.id));
        let online = person.roster()?.iter().filter(|member| member.presence.online).count();
        Ok(TeamActivity { online, waiting, latest_for_person: person.latest_for_person()? })
    })
}

fn run(mut query: TeamsQuery, inbox: &Receiver<TeamsQuery>, events: &UnboundedSender<Event>) {
    let mut teams: Vec<Team> = Vec::new();
    let mut listed_at: Option<SystemTime> = None;
    let mut has_changed = false;
    loop {
        // As with a stamp, a change is looked at once more, in case another came within the same tick.
        let changed_at = known::teams_changed_at();
        let is_new = std::mem::replace(&mut listed_at, changed_at) != changed_at;
        let mut is_news = false;
        if std::mem::replace(&mut has_changed, is_new) || is_new {
            teams = relisted(teams);
            is_news = true;
        }
        for team in &mut teams {
            is_news |= team.check(&query, events);
        }
        if is_news {
            let _ = events.send(Event::TeamsRead(teams.iter().map(|team| team.summary.clone()).collect()));
        }
        match inbox.recv_timeout(INTERVAL) {
            Ok(next) => {
                for team in &mut teams {
                    team.next_survey = Instant::now();
                    if team.summary.team.mailbox == query.current {
                        team.closing_windows.clone_from(&query.closing_windows);
                    }
                }
                query = next;
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

fn relisted(mut before: Vec<Team>) -> Vec<Team> {
    let keep_or_add = |known: KnownTeam| match before.iter().position(|team| team.summary.team.mailbox == known.mailbox)
    {
        Some(index) => {
            let mut team = before.swap_remove(index);
            team.summary.team = known;
            team
        }
        None => Team::new(known),
    };
    teams::known().into_iter().map(keep_or_add).collect()
}

impl Team {
    fn new(team: KnownTeam) -> Self {
        Self {
            files: StampedFiles::of(&team.mailbox),
            summary: TeamSummary { team, activity: None },
            stamp: Stamp::default(),
            next_survey: Instant::now(),
            attending: None,
            stand_in: None,
            closing_windows: Vec::new(),
        }
    }

    /// Says whether its summary has changed.
    fn check(&mut self, query: &TeamsQuery, events: &UnboundedSender<Event>) -> bool {
        if !query.watch {
            self.attending = None;
            self.stand_in = None;
            return self.summary.activity.take().is_some();
        }
        let is_current = self.summary.team.mailbox == query.current;
        let stamp = self.files.stamp();
        let before = std::mem::replace(&mut self.stamp, stamp);
        if !stamp.is_of_same_database(before) {
            self.attending = None;
        } else if (stamp == before || is_current) && Instant::now() < self.next_survey {
            return false;
        }
        let activity = self.look(is_current, events).transpose();
        let wait = match &activity {
            _ if stamp != before => Duration::ZERO,
            Some(Ok(activity)) if activity.waiting.iter().any(Request::is_host_dialog) => PROMPT_CHECK,
            _ => PRESENCE_CHECK,
        };
        self.next_survey = Instant::now() + wait;
        if matches!(activity, Some(Err(_))) {
            self.attending = None;
            self.stand_in = None;
        }
        let activity = if is_current { None } else { activity };
        let is_news = activity != self.summary.activity;
        self.summary.activity = activity;
        is_news
    }

    fn look(&mut self, is_current: bool, events: &UnboundedSender<Event>) -> Result<Option<TeamActivity>> {
        let mailbox = Mailbox::open(&self.summary.team.mailbox)?;
        let activity = if is_current { None } else { Some(survey(&mailbox)?) };
        if self.attending.is_none() {
            self.attending = Some(mailbox.as_person().attend()?);
        }
        if !is_current && !self.closing_windows.is_empty() {
            self.close_windows(&mailbox)?;
        }
        if is_current || (mailbox.pane_members()?.is_empty() && mailbox.unreported_launches()?.is_empty()) {
            self.stand_in = None;
        } else {
            let job = self.stand_in.take().map_or_else(|| background::stand_in(&mailbox, events), Ok)?;
            let _ = job.try_send(());
            self.stand_in = Some(job);
        }
        Ok(activity)
    }

    fn close_windows(&mut self, mailbox: &Mailbox) -> Result<()> {
        let shutdown = mailbox.as_person().shutdown_to_watch()?;
        if shutdown.state == TeamState::Running {
            self.closing_windows.clear();
        }
        for member in self.closing_windows.extract_if(.., |member| shutdown.is_over_for(*member)) {
            // A window that will not close says nothing about the mailbox, and the person sees it still open.
            let _ = Command::CloseWindow(member).execute(mailbox.as_person());
        }
        Ok(())
    }
}
