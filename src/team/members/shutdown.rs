//! Ending the work: what was announced, and who has answered.

use serde::Serialize;

use super::member::Who;
use crate::team::id::MemberId;
use crate::team::next_step::{Guidance, NextStep};
use crate::team::time::Time;

word_enum! {
    TeamState {
        Running = "running",
        FinalCheck = "final_check",
        ShutDown = "shut_down",
        Emergency = "emergency",
    }
}

word_enum! {
    RollAnswer {
        Pending = "pending",
        Seen = "seen",
        Confirmed = "confirmed",
        Refused = "refused",
        Offline = "offline",
    }
}

/// What the leader can announce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Announcement {
    FinalCheck,
    ShutDown,
    Emergency,
    /// A shutdown with nothing to confirm.
    End,
}

impl Announcement {
    pub const fn state(self) -> TeamState {
        match self {
            Self::FinalCheck => TeamState::FinalCheck,
            Self::ShutDown | Self::End => TeamState::ShutDown,
            Self::Emergency => TeamState::Emergency,
        }
    }

    /// The broadcast: what happened, why, and what to do about it.
    pub fn mail(self, reason: Option<&str>) -> Guidance {
        let confirm = Some(NextStep::ConfirmShutdown);
        let (headline, what_to_do, next) = match self {
            Self::FinalCheck => (
                "Final check",
                "Report what is finished and what is not, then answer.",
                Some(NextStep::ConfirmOrRefuse),
            ),
            Self::ShutDown => ("Shutting down", "Start nothing new. Send any last report, then confirm.", confirm),
            Self::Emergency => ("EMERGENCY STOP", "Stop at once and change nothing.", confirm),
            Self::End => ("END", "The work is over and control returns to the person. Leave your wait loop.", None),
        };
        let why = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
        Guidance { text: format!("{headline}{why}\n{what_to_do}"), next }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shutdown {
    pub state: TeamState,
    pub reason: Option<String>,
    pub by: Option<String>,
    pub at: Option<Time>,
    /// END: nobody has to confirm.
    pub end: bool,
    pub roll_call: Vec<RollEntry>,
}

impl Shutdown {
    /// Whether `member` has confirmed that it stopped. A final check does not count, since work goes on after it.
    pub fn is_over_for(&self, member: MemberId) -> bool {
        self.state != TeamState::FinalCheck
            && self.roll_call.iter().any(|entry| entry.member.id == member && entry.answer == RollAnswer::Confirmed)
    }

    /// What whoever announced it did.
    pub const fn event(&self) -> &'static str {
        match self.state {
            _ if self.end => "ended the work",
            TeamState::Running => "resumed the team",
            TeamState::FinalCheck => "called a final check",
            TeamState::ShutDown => "shut the team down",
            TeamState::Emergency => "called an EMERGENCY STOP",
        }
    }

    pub const RUNNING: Self =
        Self { state: TeamState::Running, reason: None, by: None, at: None, end: false, roll_call: Vec::new() };

    pub const fn headline(&self) -> &'static str {
        match self.state {
            TeamState::Running => "running",
            TeamState::FinalCheck => "final check",
            TeamState::ShutDown if self.end => "END",
            TeamState::ShutDown => "shut down",
            TeamState::Emergency => "EMERGENCY STOP",
        }
    }

    pub fn confirmed(&self) -> usize {
        self.roll_call.iter().filter(|entry| entry.answer == RollAnswer::Confirmed).count()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RollEntry {
    #[serde(rename = "name")]
    pub member: Who,
    pub answer: RollAnswer,
    pub reason: Option<String>,
    /// It has reported that its work is done.
    pub finished: bool,
    /// Why it has not read the announcement, if that is known.
    pub cannot_hear: Option<&'static str>,
}

impl RollEntry {
    /// Whether the team can end without hearing more from this member.
    pub const fn is_accounted_for(&self) -> bool {
        matches!(self.answer, RollAnswer::Confirmed | RollAnswer::Offline)
    }

    /// How it stands, such as `pending · finished its work`.
    pub fn summary(&self) -> String {
        let answer = match &self.reason {
            Some(reason) => format!("{}: {reason}", self.answer),
            None => self.answer.to_string(),
        };
        let mut facts = vec![answer];
        if self.finished {
            facts.push("finished its work".to_owned());
        }
        facts.extend(self.cannot_hear.map(|why| format!("cannot hear it: {why}")));
        facts.join(" · ")
    }
}
