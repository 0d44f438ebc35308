//! What the console says about the person's settings for work, and what it asks before it sets a check.

use super::state::{Choice, Overlay};
use super::workers::Command;
use crate::team::work::settings::{CheckTiming, LandingMode, SettingChange, WorkSettings};
use crate::text::truncate;

/// So that a pasted script leaves room for the options under it.
const MOST_CELLS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Check,
    Prepare,
    TimeLimit,
    Landing,
}

impl Setting {
    pub const fn of(change: &SettingChange) -> Self {
        match change {
            SettingChange::Check(..) | SettingChange::CheckOff => Self::Check,
            SettingChange::Prepare(_) => Self::Prepare,
            SettingChange::TimeLimit(_) => Self::TimeLimit,
            SettingChange::Landing(..) => Self::Landing,
        }
    }

    /// Its value, as a sentence.
    pub fn describe(self, settings: &WorkSettings) -> String {
        match self {
            Self::Check => match (&settings.check, settings.timing) {
                (None, _) => "The check is off".to_owned(),
                (Some(line), CheckTiming::BeforeReview) => format!("The check runs before your review: {line}"),
                (Some(line), CheckTiming::AfterAccepting) => format!("The check runs only after you accept: {line}"),
            },
            Self::Prepare => match &settings.prepare {
                None => "Preparing worktrees is off".to_owned(),
                Some(line) => format!("Worktrees are prepared with: {line}"),
            },
            Self::TimeLimit => {
                let limit = jiff::SignedDuration::try_from(settings.time_limit).unwrap_or_default();
                format!("A check may take {limit:#}")
            }
            Self::Landing => match (settings.landing, settings.lands_all) {
                (None, _) => "Landing is not set: the first landing will ask",
                (Some(LandingMode::Ask), _) => "Landing is ask: accepted work waits for your word",
                (Some(LandingMode::PullRequest), _) => {
                    "Landing is pr: the work that you accept is pushed to a pull request"
                }
                (Some(LandingMode::Merge), false) => "Landing is merge: the work that you accept lands at once",
                (Some(LandingMode::Merge), true) => {
                    "Landing is merge all: work lands once it passes the check, even if you did not accept it yourself"
                }
            }
            .to_owned(),
        }
    }
}

pub fn ask_when_to_check(line: &str) -> Overlay {
    let question = format!(
        "$ {}\n\nThis runs the agents' code as you, outside their sandboxes.\nWhen should it run?",
        truncate(&line.replace('\n', "␊"), MOST_CELLS)
    );
    let choice =
        |label, timing| Choice { label, command: Command::ChangeSetting(SettingChange::Check(line.into(), timing)) };
    let choices = vec![
        choice("Before the review, so that failures go back to their authors", CheckTiming::BeforeReview),
        choice("Only after accepting, so that no unread code runs", CheckTiming::AfterAccepting),
    ];
    Overlay::Choose { title: "Set the check", question, choices, marked: 0 }
}
