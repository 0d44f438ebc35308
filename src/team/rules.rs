//! The rules that the person sets for the team, and the phases of its work.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::team::members::member::{Member, Who};
use crate::team::next_step::{Guidance, NextStep};

/// A lead that has been offline for this long no longer leads, and the person is asked who does.
pub const LEAD_GRACE: Duration = Duration::from_mins(1);
/// A question that the lead leaves for this long goes on to the person.
pub const QUESTION_GRACE: Duration = Duration::from_mins(5);
/// Claims end once their owner has been offline for this long.
pub const CLAIM_GRACE: Duration = Duration::from_mins(30);
/// Every this many timeouts in a row, a member asks the leader for instructions.
const CHECK_IN_EVERY: u32 = 3;

word_enum! {
    /// Who may answer plans beside the person.
    Approvals {
        Person = "user",
        Leader = "leader",
    }
}

/// Only the person changes these.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Rules {
    pub approvals: Approvals,
    /// Work needs a plan in force.
    pub gate: bool,
    /// Agents are asked to plan first. See [`Rules::asks_for_plans`].
    pub plans: bool,
    /// Finished work is reviewed.
    pub reviews: bool,
    /// The person is away, so the whole team is unattended.
    pub away: bool,
    pub wait_timeouts: u32,
    pub wait_minutes: u32,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            approvals: Approvals::Person,
            gate: false,
            plans: true,
            reviews: true,
            away: false,
            wait_timeouts: 60,
            wait_minutes: 60,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleChange {
    Approvals(Approvals),
    Gate(bool),
    Plans(bool),
    Reviews(bool),
    Away(bool),
    Patience { timeouts: u32, minutes: u32 },
}

impl RuleChange {
    pub fn apply(self, rules: &mut Rules) {
        match self {
            Self::Approvals(approvals) => rules.approvals = approvals,
            Self::Gate(gate) => rules.gate = gate,
            Self::Plans(plans) => rules.plans = plans,
            Self::Reviews(reviews) => rules.reviews = reviews,
            Self::Away(away) => rules.away = away,
            Self::Patience { timeouts, minutes } => (rules.wait_timeouts, rules.wait_minutes) = (timeouts, minutes),
        }
    }

    /// What the person did, to follow their name in the timeline.
    pub fn event(self) -> String {
        let turned = |what: &str, is_on: bool| format!("turned {what} {}", if is_on { "on" } else { "off" });
        match self {
            Self::Approvals(Approvals::Person) => "stopped the lead agent from answering plans and reviews".into(),
            Self::Approvals(Approvals::Leader) => "let the lead agent answer plans and accept reviews too".into(),
            Self::Gate(is_on) => turned("the gate", is_on),
            Self::Plans(is_on) => turned("plans", is_on),
            Self::Reviews(is_on) => turned("reviews", is_on),
            Self::Away(true) => "went away, so questions are left for later".into(),
            Self::Away(false) => "came back, so questions wait for their answers".into(),
            Self::Patience { timeouts, minutes } => {
                format!("set waits to escalate after {timeouts} timeouts or {minutes} minutes")
            }
        }
    }

    /// Describes the setting in `rules`, after this change.
    pub fn news(self, rules: Rules) -> String {
        match self {
            Self::Approvals(Approvals::Person) => "Only the person answers plans and reviews".into(),
            Self::Approvals(Approvals::Leader) => "The lead agent may answer plans and accept reviews too".into(),
            Self::Gate(true) => "Gate on: edits need an approved plan".into(),
            Self::Gate(false) => "Gate off: edits need no plan".into(),
            Self::Plans(_) => rules.describe_plans().into(),
            Self::Reviews(true) => "Reviews on: finished work waits for a review of its changes".into(),
            Self::Reviews(false) => "Reviews off: finished work is simply done".into(),
            Self::Away(true) => "Away on: questions are left for later, and nobody blocks on them".into(),
            Self::Away(false) => "Away off: questions wait for their answers".into(),
            Self::Patience { timeouts, minutes } => {
                format!("Waits escalate after {timeouts} timeouts or {minutes} minutes")
            }
        }
    }
}

/// What follows from one more wait for mail that brought none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterTimeout {
    WaitAgain,
    CheckIn,
    Escalate,
}

impl Rules {
    /// The gate denies edits without a plan, so it implies plans.
    pub const fn asks_for_plans(self) -> bool {
        self.plans || self.gate
    }

    pub const fn describe_plans(self) -> &'static str {
        match (self.plans, self.gate) {
            (true, _) => "Plans on: agents get a plan approved first",
            (false, true) => "Plans stay on until the gate is off",
            (false, false) => "Plans off: agents go ahead without a plan",
        }
    }

    pub fn after_timeout(self, in_a_row: u32, in_all: Duration) -> AfterTimeout {
        if in_a_row >= self.wait_timeouts || in_all >= Duration::from_mins(self.wait_minutes.into()) {
            AfterTimeout::Escalate
        } else if in_a_row.is_multiple_of(CHECK_IN_EVERY) {
            AfterTimeout::CheckIn
        } else {
            AfterTimeout::WaitAgain
        }
    }
}

word_enum! {
    Phase {
        Before = "before_work",
        During = "during_work",
        After = "after_work",
    }
}

impl Phase {
    /// `begun` is whether there has been an assignment or an approved plan.
    pub fn of(roster: &[Member], begun: bool, ended: bool, has_owned_tasks: bool) -> Self {
        let mut workers =
            roster.iter().filter(|member| !member.is_lead() && !member.left && !member.is_shut_down()).peekable();
        if ended || (!has_owned_tasks && workers.peek().is_some() && workers.all(|member| member.status.done)) {
            Self::After
        } else if begun {
            Self::During
        } else {
            Self::Before
        }
    }

    pub fn guidance(self, leads: bool) -> Guidance {
        match (self, leads) {
            (Self::Before, true) => "Before work: attend to the person. Take the job, and split it into tasks.".into(),
            (Self::During, true) => "During work: attend to mail. Coordinate, and do not do what you delegated.".into(),
            (Self::After, true) => {
                Guidance::new("After work: attend to the person. Report the result.", NextStep::FinalCheck)
            }
            (Self::Before, false) => "Before work: yours comes as a task, or as mail.".into(),
            (Self::During, false) => {
                Guidance::new("During work: finish one task before you take the next.", NextStep::ReportDone)
            }
            (Self::After, false) => {
                "After work: every member has reported done. A final check or more work may come, so stay reachable."
                    .into()
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Group {
    pub name: String,
    pub members: Vec<Who>,
}
