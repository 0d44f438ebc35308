//! What goes into `update`, and what comes out.

use std::sync::Arc;

use crossterm::event::{KeyEvent, MouseEvent};

use super::config::Preferences;
use super::review::diff::{Patch, Round};
use super::state::Drawn;
use super::workers::{Command, PaneScreen, SearchResult, Snapshot, TeamSummary, Watched};
use crate::services::teams::KnownTeam;
use crate::team::error::{Error, Result};
use crate::team::id::{RequestId, ReviewId};
use crate::team::review::{Review, ReviewFile, ReviewStatus};

pub enum Event {
    Key(KeyEvent),
    Paste(String),
    Mouse(MouseEvent),
    /// The terminal's window gained or lost the focus.
    WindowFocus(bool),
    /// Time has passed, or the window has a new size.
    Tick,
    Drawn(Drawn),
    Loaded(Box<Snapshot>),
    LoadFailed(Error),
    Searched(SearchResult),
    /// What is watched has changed, or is no longer watched.
    PaneRead(Option<PaneScreen>),
    ReviewStatusRead(Option<Watched<Round, ReviewStatus>>),
    FilesSinceRead(Option<Watched<Round, Vec<ReviewFile>>>),
    PatchRead(Option<Watched<(ReviewId, ReviewFile), Arc<Patch>>>),
    TeamsRead(Vec<TeamSummary>),
    Configured(Box<Preferences>),
    /// The text that the person's editor left.
    Edited(String),
    /// An effect could not be carried out.
    Failed(Error),
    /// A command's outcome: what to tell the person, if anything.
    CommandFinished(Command, Result<String>),
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    Command(Command),
    Search(String),
    Alert(String),
    /// For requests that have waited as long as the config says.
    DelayedAlert(String),
    Copy(String),
    Edit(String),
    /// A review's changes from this tree on.
    GitPager(Box<Review>, String),
    UseTheme(String),
    KeepTheme(Option<String>),
    /// To where the person was in that team, or to one of its requests.
    SwitchTeam(KnownTeam, Option<RequestId>),
    ForgetTeam(KnownTeam),
    Suspend,
    Quit,
}
