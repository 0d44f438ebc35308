//! How the person wants work to be checked and to land.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::team::error::{Code, Result};
use crate::team::limits;

const LONGEST_LIMIT: Duration = Duration::from_hours(24);
const COMMAND_CHARS: usize = 4000;

word_enum! {
    CheckTiming {
        /// And again before it lands.
        BeforeReview = "before_review",
        AfterAccepting = "after_accepting",
    }
}

word_enum! {
    LandingMode {
        Ask = "ask",
        Merge = "merge",
        PullRequest = "pr",
    }
}

/// Only the person changes these, and only the mailbox has them, so no file in a repository makes telepathy run anything.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkSettings {
    pub check: Option<String>,
    pub timing: CheckTiming,
    pub prepare: Option<String>,
    /// For one run of either command.
    pub time_limit: Duration,
    /// `None` until the first landing has asked.
    pub landing: Option<LandingMode>,
    /// Work that the person did not accept themselves lands without asking too.
    pub lands_all: bool,
}

impl Default for WorkSettings {
    fn default() -> Self {
        Self {
            check: None,
            timing: CheckTiming::BeforeReview,
            prepare: None,
            time_limit: Duration::from_mins(30),
            landing: None,
            lands_all: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum SettingChange {
    Check(String, CheckTiming),
    CheckOff,
    Prepare(Option<String>),
    TimeLimit(Duration),
    /// With whether that holds for all work.
    Landing(LandingMode, bool),
}

impl WorkSettings {
    pub fn changed(mut self, change: &SettingChange) -> Result<Self> {
        match change {
            SettingChange::Check(command, timing) => {
                limits::chars("the check", command, COMMAND_CHARS)?;
                (self.check, self.timing) = (Some(command.clone()), *timing);
            }
            SettingChange::CheckOff => (self.check, self.lands_all) = (None, false),
            SettingChange::Prepare(command) => {
                command.iter().try_for_each(|command| limits::chars("the command", command, COMMAND_CHARS))?;
                self.prepare.clone_from(command);
            }
            SettingChange::TimeLimit(limit) if (Duration::from_secs(1)..=LONGEST_LIMIT).contains(limit) => {
                self.time_limit = *limit;
            }
            SettingChange::TimeLimit(_) => {
                return Err(
                    Code::BadInput.error("the time limit is from 1 second to 24 hours", "Give one such as 30m.")
                );
            }
            SettingChange::Landing(LandingMode::Ask, true) => {
                return Err(Code::BadInput.error("\"all\" goes with merging, and not with asking", "Leave it out."));
            }
            SettingChange::Landing(LandingMode::PullRequest, true) => {
                return Err(Code::BadInput.error("only what you accept yourself is ever pushed", "Leave out \"all\"."));
            }
            SettingChange::Landing(_, true) if self.check.is_none() => {
                let message = "work that you have not accepted lands by itself only past a check";
                return Err(Code::WrongState.error(message, "Set a check first."));
            }
            SettingChange::Landing(mode, all) => (self.landing, self.lands_all) = (Some(*mode), *all),
        }
        Ok(self)
    }

    pub fn check_before_review(&self) -> Option<&str> {
        self.check.as_deref().filter(|_| self.timing == CheckTiming::BeforeReview)
    }

    /// Whether accepting work also queues it.
    pub fn lands_at_once(&self, is_accepted_by_person: bool) -> bool {
        self.landing.is_some_and(|mode| mode != LandingMode::Ask) && (is_accepted_by_person || self.lands_all)
    }

    pub fn opens_pull_requests(&self) -> bool {
        self.landing == Some(LandingMode::PullRequest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_work_lands_by_itself_only_while_there_is_a_check() {
        let all = SettingChange::Landing(LandingMode::Merge, true);
        assert!(WorkSettings::default().changed(&all).is_err());
        let check = SettingChange::Check("make".into(), CheckTiming::AfterAccepting);
        let settings = WorkSettings::default().changed(&check).unwrap().changed(&all).unwrap();
        assert!(settings.lands_at_once(false));
        let settings = settings.changed(&SettingChange::CheckOff).unwrap();
        assert_eq!([true, false].map(|by_person| settings.lands_at_once(by_person)), [true, false]);
    }
}
