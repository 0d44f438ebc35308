//! What the team shares beside mail: project, milestone, blockers and decisions.

use serde::{Deserialize, Serialize};

use super::checkout::Checkout;
use crate::team::members::member::{StatusChange, Who};
use crate::team::time::Time;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Board {
    pub project: Option<Project>,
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
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct NewDecision {
    pub what: String,
    pub value: String,
    pub why: Option<String>,
}

/// Changes to the board and to one's own status. They are stored together or not at all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BoardUpdate {
    pub status: Option<StatusChange>,
    /// Replaces the member's whole list.
    pub blockers: Option<Vec<String>>,
    pub decisions: Vec<NewDecision>,
    /// The place and text of a `waiting` memory item, which a reply to the accompanying message closes.
    pub awaiting: Option<(Checkout, String)>,
    pub milestone: Option<String>,
}

word_enum! {
    ProjectStatus {
        Planning = "planning",
        Investigation = "investigation",
        Implementation = "implementation",
        Review = "review",
        Retrospective = "retrospective",
        Blocked = "blocked",
        OnHold = "on-hold",
        Completed = "completed",
    }
}

/// As a change to the project, each field that is given replaces the old one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Project {
    pub name: Option<String>,
    pub branch: Option<String>,
    pub pr: Option<String>,
    pub repository: Option<String>,
    pub status: Option<ProjectStatus>,
}

impl Project {
    pub fn laid_over(self, earlier: Self) -> Self {
        Self {
            name: self.name.or(earlier.name),
            branch: self.branch.or(earlier.branch),
            pr: self.pr.or(earlier.pr),
            repository: self.repository.or(earlier.repository),
            status: self.status.or(earlier.status),
        }
    }

    /// The filled-in fields, each with its label.
    pub fn facts(&self) -> Vec<(&'static str, &str)> {
        let fields =
            [("name", &self.name), ("branch", &self.branch), ("PR", &self.pr), ("repository", &self.repository)];
        let given = fields.into_iter().filter_map(|(label, text)| Some((label, text.as_deref()?)));
        given.chain(self.status.map(|status| ("status", status.word()))).collect()
    }

    pub fn summary(&self) -> String {
        self.facts().iter().map(|(label, text)| format!("{label} {text}")).collect::<Vec<_>>().join(" · ")
    }
}
