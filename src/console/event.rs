//! What goes into `update`, and what comes out.

use std::collections::HashMap;
use std::sync::Arc;

use crossterm::event::{KeyEvent, MouseEvent};

use super::config::Preferences;
use super::requests::review::{MatchCounts, PatchQuery, Round, SearchQuery};
use super::state::Drawn;
use super::widgets::diff::{Colours, Patch};
use super::workers::{Command, CommandOutput, ImportSource, PaneScreen, SearchResult, Snapshot, TeamSummary, Watched};
use crate::services::teams::KnownTeam;
use crate::services::worktrees::Finished;
use crate::team::error::{Error, Result};
use crate::team::id::RequestId;
use crate::team::work::import::ImportPreview;
use crate::team::work::review::{EarlierRound, Review, ReviewStatus, SinceRound};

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
    ImportPreviewed(ImportPreview),
    /// What is watched has changed, or is no longer watched.
    PaneRead(Option<PaneScreen>),
    ReviewStatusRead(Option<Watched<Round, ReviewStatus>>),
    FilesSinceRead(Option<Watched<Round, SinceRound>>),
    PatchRead(Option<Watched<PatchQuery, Arc<Patch>>>),
    ReviewSearched(Option<Watched<SearchQuery, MatchCounts>>),
    Highlighted(HashMap<u64, Arc<Colours>>),
    TeamsRead(Vec<TeamSummary>),
    FinishedFound(Vec<Finished>),
    Configured(Box<Preferences>),
    /// The text that the person's editor left.
    Edited(String),
    /// An effect could not be carried out.
    Failed(Error),
    /// A command's outcome: what to tell the person, if anything.
    CommandFinished(Command, Result<CommandOutput>),
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    Command(Command),
    Search(String),
    PreviewImport(ImportSource),
    Alert(String),
    /// For requests that have waited as long as the config says.
    DelayedAlert(String),
    Copy(String),
    Edit(String),
    /// A file of the reviewed tree, at a line that counts from 1.
    ViewInEditor {
        review: Box<Review>,
        path: String,
        line: usize,
    },
    /// A review's changes, whole or since a round.
    GitPager(Box<Review>, Option<EarlierRound>),
    UseTheme(String),
    KeepTheme(Option<String>),
    SaveSideBySide(bool),
    /// To where the person was in that team, or to one of its requests.
    SwitchTeam(KnownTeam, Option<RequestId>),
    ForgetTeam(KnownTeam),
    /// Looks for what `:clean` can remove.
    FindFinished,
    Suspend,
    Quit,
}
