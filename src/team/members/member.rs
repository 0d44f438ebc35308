//! A member of the team, and what it says about itself.

use serde::{Deserialize, Serialize};

use super::name;
use super::presence::{Presence, PresenceState};
use super::restriction::Restrictions;
use super::usage::Usage;
use crate::team::error::Result;
use crate::team::id::{MemberId, MessageId};
use crate::team::limits;
use crate::team::panes::pane::{BlockReason, PaneAddress, PaneSummary};
use crate::team::time::Time;
use crate::team::work::checkout::Checkout;
use crate::text::{normalize, one_line};

pub const LEAD_ROLE: &str = "leader";
pub const MEMBER_ROLE: &str = "member";

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    #[serde(skip)]
    pub id: MemberId,
    pub name: String,
    pub role: String,
    #[serde(flatten)]
    pub presence: Presence,
    /// Filled in only when the whole roster is loaded, as `wait_reason` is.
    pub usage: Option<Usage>,
    #[serde(skip)]
    pub wait_reason: Option<WaitReason>,
    pub unread: usize,
    pub status: Status,
    pub preferred_skills: Vec<String>,
    pub profile: Profile,
    #[serde(flatten)]
    pub checkout: Checkout,
    /// The newest timeline entry that shows it at work.
    #[serde(skip)]
    pub worked: Option<MessageId>,
    #[serde(flatten)]
    pub restrictions: Restrictions,
    /// Set when mail reaches it by being typed into its pane.
    pub pane: Option<PaneSummary>,
    pub left: bool,
    #[serde(skip)]
    pub joined_at: Time,
}

/// What keeps a member from going on with its work.
#[derive(Clone, Debug, PartialEq)]
pub enum WaitReason {
    /// It has an open request, which this member or the person is to answer.
    Answer(Who),
    Blocker,
    /// Each task that it could begin comes after one that is not done.
    EarlierTask,
}

impl Member {
    pub fn is_lead(&self) -> bool {
        self.role == LEAD_ROLE
    }

    pub fn is_restricted(&self) -> bool {
        self.restrictions.strongest().is_some()
    }

    pub fn is_suspended(&self) -> bool {
        self.restrictions.suspension().is_some()
    }

    /// By a shutdown, an END or an emergency.
    pub fn is_shut_down(&self) -> bool {
        self.restrictions.has_team_stop()
    }

    /// Why mail that is sent now would lie unread.
    pub fn why_it_cannot_hear(&self) -> Option<&'static str> {
        let presence = &self.presence;
        if let Some(pane) = &self.pane {
            return pane.block_reason.map(BlockReason::reason);
        }
        match presence.state {
            PresenceState::Waiting => None,
            PresenceState::Starting => Some("it has not joined yet"),
            PresenceState::Offline => Some("it is not running"),
            PresenceState::Failed => Some("its last turn failed, and only the person's mail wakes it"),
            PresenceState::Prompting => Some("its host shows a dialog"),
            PresenceState::Idle if presence.interrupted => {
                Some("it was interrupted, and only the person's mail wakes it")
            }
            _ if presence.host.is_none() => Some("it has no hooks, and is not waiting for mail"),
            _ => presence.cannot_be_woken,
        }
    }

    pub fn who(&self) -> Who {
        Who { id: self.id, name: self.name.clone() }
    }
}

/// Who wrote or received something. The name is today's label for the id.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Who {
    #[serde(skip)]
    pub id: MemberId,
    pub name: String,
}

impl std::fmt::Display for Who {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&self.name)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    pub current: Option<String>,
    pub assignment: Option<String>,
    /// What the member wants help with. Outside causes are blockers.
    pub stuck: Vec<String>,
    pub next: Option<String>,
    pub done: bool,
}

/// An absent field is kept, and an empty one is cleared.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StatusChange {
    pub current: Option<String>,
    pub assignment: Option<String>,
    pub stuck: Option<Vec<String>>,
    pub next: Option<String>,
    pub done: bool,
}

impl Status {
    pub fn changed(&self, change: &StatusChange) -> Result<Self> {
        let field = |what: &str, old: &Option<String>, new: &Option<String>| -> Result<Option<String>> {
            limits::optional_line(what, new.as_deref())?;
            Ok(new.as_ref().or(old.as_ref()).filter(|text| !text.is_empty()).cloned())
        };
        let mut stuck = match &change.stuck {
            Some(stuck) => stuck.clone(),
            None if change.done => Vec::new(),
            None => self.stuck.clone(),
        };
        stuck.retain(|text| !text.is_empty());
        limits::lines("a stuck point", &stuck)?;
        let takes_up_work = [&change.current, &change.assignment].into_iter().flatten().any(|text| !text.is_empty());
        Ok(Self {
            current: field("the current task", if change.done { &None } else { &self.current }, &change.current)?,
            assignment: field("the assignment", &self.assignment, &change.assignment)?,
            next: field("the next task", &self.next, &change.next)?,
            stuck,
            done: change.done || (self.done && !takes_up_work),
        })
    }

    pub fn summary(&self) -> String {
        let mut parts = Vec::new();
        if self.done {
            parts.push("done".to_owned());
        }
        if let Some(current) = &self.current {
            parts.push(format!("now: {current}"));
        }
        if let Some(assignment) = &self.assignment {
            parts.push(format!("assignment: {assignment}"));
        }
        if !self.stuck.is_empty() {
            parts.push(format!("stuck: {}", self.stuck.join("; ")));
        }
        if let Some(next) = &self.next {
            parts.push(format!("next: {next}"));
        }
        parts.join(" · ")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub competence: Vec<String>,
    pub personality: Option<String>,
    pub strengths: Vec<String>,
    pub behavior: Behavior,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Behavior {
    pub style: Option<String>,
    pub communication: Option<String>,
    pub focus: Option<String>,
}

impl Profile {
    /// This profile with its gaps filled from an earlier one.
    pub fn laid_over(self, earlier: Self) -> Self {
        let list = |new: Vec<String>, old| if new.is_empty() { old } else { new };
        Self {
            competence: list(self.competence, earlier.competence),
            personality: self.personality.or(earlier.personality),
            strengths: list(self.strengths, earlier.strengths),
            behavior: Behavior {
                style: self.behavior.style.or(earlier.behavior.style),
                communication: self.behavior.communication.or(earlier.behavior.communication),
                focus: self.behavior.focus.or(earlier.behavior.focus),
            },
        }
    }

    /// The filled-in parts, each with its label.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let Behavior { style, communication, focus } = &self.behavior;
        let behavior: Vec<&str> = [style, communication, focus].into_iter().flatten().map(String::as_str).collect();
        let facts = [
            ("Competence", self.competence.join(", ")),
            ("Personality", self.personality.clone().unwrap_or_default()),
            ("Strengths", self.strengths.join(", ")),
            ("Behaviour", behavior.join(", ")),
        ];
        facts.into_iter().filter(|(_, text)| !text.is_empty()).collect()
    }
}

/// What an agent says when it joins. Whatever it leaves out is restored from last time.
#[derive(Clone, Debug, Default)]
pub struct JoinParams {
    pub name: String,
    pub role: Option<String>,
    pub preferred_skills: Vec<String>,
    pub profile: Profile,
    pub checkout: Checkout,
    pub terminal: Option<PaneAddress>,
    pub takeover: bool,
}

/// A role as it is compared.
pub fn role_key(role: &str) -> String {
    let key = normalize(role.trim());
    if matches!(key.as_str(), "lead" | "tl" | "リーダー") { LEAD_ROLE.to_owned() } else { key }
}

impl JoinParams {
    pub fn check(&self) -> Result<()> {
        name::check(&self.name)?;
        if let Some(role) = &self.role {
            limits::chars("the role", role, limits::ROLE_CHARS)?;
        }
        limits::lines("a preferred skill", &self.preferred_skills)?;
        self.profile.facts().iter().try_for_each(|(label, text)| limits::line(label, text))
    }

    /// The role as stored: every way of saying "leader" is one role.
    pub fn role(&self) -> Option<String> {
        let role = self.role.as_deref()?;
        Some(if role_key(role) == LEAD_ROLE { LEAD_ROLE.to_owned() } else { one_line(role) })
    }
}
