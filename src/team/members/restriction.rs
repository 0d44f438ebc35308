//! What stops a member: an emergency, the person's stop for it alone, or a shutdown.

use serde::{Serialize, Serializer};
use serde_json::json;

use super::shutdown::TeamState;
use crate::team::time::Time;

/// In order of strength, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RestrictionKind {
    /// Binds everyone, also those who join later, until the person resumes the team.
    Emergency,
    /// Binds one member until the person resumes it. It keeps its plan, task and claims.
    Suspended,
    /// Binds a member until it joins again or the person resumes the team.
    ShutDown,
    /// A shutdown with nothing to confirm.
    Ended,
}

/// Under any restriction, a member's waits end and it can take up no new work.
#[derive(Clone, Debug, PartialEq)]
pub struct Restriction {
    pub kind: RestrictionKind,
    pub since: Time,
    pub reason: Option<String>,
}

impl Restriction {
    /// Whether hooks deny every tool call but mail. After a shutdown, a member may still finish up.
    pub const fn denies_tools(&self) -> bool {
        match self.kind {
            RestrictionKind::Emergency | RestrictionKind::Suspended => true,
            RestrictionKind::ShutDown | RestrictionKind::Ended => false,
        }
    }

    /// The team's state that restricts a member in the same way.
    pub const fn team_state(&self) -> TeamState {
        if self.denies_tools() { TeamState::Emergency } else { TeamState::ShutDown }
    }

    pub const fn headline(&self) -> &'static str {
        match self.kind {
            RestrictionKind::Emergency => "EMERGENCY STOP",
            RestrictionKind::Suspended => "STOP",
            RestrictionKind::ShutDown => "shut down",
            RestrictionKind::Ended => "END",
        }
    }
}

/// All that bind one member. It can be suspended while the team is stopped, and each is lifted separately.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Restrictions(pub Vec<Restriction>);

impl Restrictions {
    /// The one to obey.
    pub fn strongest(&self) -> Option<&Restriction> {
        self.0.iter().min_by_key(|restriction| restriction.kind)
    }

    pub fn suspension(&self) -> Option<&Restriction> {
        self.0.iter().find(|restriction| restriction.kind == RestrictionKind::Suspended)
    }

    pub fn has_team_stop(&self) -> bool {
        self.0.iter().any(|restriction| restriction.kind != RestrictionKind::Suspended)
    }
}

impl Serialize for Restrictions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let suspension = self.suspension().map(|own| json!({"since": own.since, "reason": own.reason}));
        json!({"stopped": self.has_team_stop(), "halt": suspension}).serialize(serializer)
    }
}
