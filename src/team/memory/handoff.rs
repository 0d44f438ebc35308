//! Before a session ends, the person asks what the next one should know.

use std::time::Duration;

use serde::Serialize;

use super::item::{Change, Content, Item};
use crate::team::error::{Code, Result};
use crate::team::id::{HandoffId, MemberId};
use crate::team::members::member::Who;
use crate::team::time::Time;
use crate::text::{fenced, headline, prefixed};

pub const HANDOFF_TIME: Duration = Duration::from_mins(5);

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Handoff {
    pub id: HandoffId,
    pub member: Who,
    pub deadline: Time,
    /// The member said that it is done, or its time ran out.
    pub ended: bool,
    /// When the session that was asked had joined.
    #[serde(skip)]
    pub session: Time,
}

impl Handoff {
    pub fn mail(&self) -> String {
        let Self { id, deadline, .. } = self;
        format!(
            "[telepathy: handoff before your session ends request={id} deadline={deadline}]\n\
             Propose only what the next session cannot read back from files, git or issues, one call each.\n\
             Nothing changes until the person approves."
        )
    }

    pub fn check_open_to(&self, member: MemberId, session: Time, now: Time) -> Result<()> {
        let Self { id, member: asked, .. } = self;
        let (code, fault) = if member != asked.id {
            (Code::NotAllowed, format!("was put to {asked}"))
        } else if session != self.session {
            (Code::SessionChanged, "was put to an earlier session".to_owned())
        } else if now > self.deadline {
            (Code::RequestClosed, "is past its deadline".to_owned())
        } else if self.ended {
            (Code::RequestClosed, "is already done".to_owned())
        } else {
            return Ok(());
        };
        Err(code.error(format!("{id} {fault}"), "Nothing was stored. Tell the person in one line."))
    }
}

/// A title for a proposed change, and its before and after as a diff.
pub fn describe(change: &Change, before: Option<&Item>) -> (String, String) {
    let lines = |mark: &str, content: &Content| {
        let facts: String = content.facts().iter().map(|(label, text)| format!("{mark}  {label}: {text}\n")).collect();
        prefixed(&format!("{mark} "), &content.text) + &facts
    };
    let old = before.map(|item| item.content.clone()).unwrap_or_default();
    let subject = before.map(|item| format!("{} {}", item.kind, item.id)).unwrap_or_default();
    let (action, new, note) = match change {
        Change::Add { kind, content, .. } => {
            (format!("Add a {kind} item"), Some(content.clone().laid_over(Content::blank(*kind))), None)
        }
        Change::Update { content, .. } => {
            (format!("Update {subject}"), Some(content.clone().laid_over(old.clone())), None)
        }
        Change::Close { reason, .. } => (format!("Close {subject}"), None, reason.as_deref()),
    };
    let mut diff = String::new();
    if before.is_some() {
        diff += &lines("-", &old);
    }
    if let Some(new) = &new {
        diff += &lines("+", new);
    }
    if let Some(reason) = note {
        diff += &prefixed("  because: ", reason);
    }
    let title = format!("{action}: {}", headline(&new.unwrap_or(old).text));
    (title, format!("**{action}**\n{}", fenced("diff", &diff)))
}
