//! What the team shares beside mail: milestone, blockers and decisions.

use serde::Serialize;

use super::{Time, Who};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Board {
    pub milestone: Option<String>,
    pub blockers: Vec<Blocker>,
    /// Those in force, newest first.
    pub decisions: Vec<Decision>,
}

/// An outside cause that stops a member.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Blocker {
    #[serde(skip)]
    pub id: i64,
    pub member: Who,
    pub text: String,
    pub since: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Decision {
    pub what: String,
    pub value: String,
    pub why: Option<String>,
    pub by: Who,
    pub at: Time,
    /// The value that this one took the place of.
    pub replaced: Option<String>,
}

/// A decision before it is recorded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Deciding {
    pub what: String,
    pub value: String,
    pub why: Option<String>,
}

/// Changes to the board and to one's own status. They land together or not at all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub status: Option<super::StatusChange>,
    /// Replaces the member's whole list.
    pub blockers: Option<Vec<String>>,
    pub decisions: Vec<Deciding>,
    pub milestone: Option<String>,
}
