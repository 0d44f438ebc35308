//! `--close-when`: what ends a memory item.

use std::fmt;
use std::str::FromStr;

use super::reference::{Ticket, TicketKind, positive};
use crate::team::error::{Code, Error, Result};
use crate::team::id::{MessageId, PlanId};
use crate::team::limits;
use crate::team::time::Time;
use crate::text::truncate;

const GRAMMAR: &str = "Use manual, replaced, issue:#N, pr:#N[?state=merged|closed], branch:NAME?merged=REF, \
                       branch:NAME?deleted, session:verify:N, plan:ID, reply:MESSAGE_ID or at:TIME.";

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Manual,
    Replaced,
    /// An issue or a pull request is closed, in any way.
    Closed(Ticket),
    Merged(Ticket),
    Branch(BranchCondition),
    Verify(u32),
    Plan(PlanId),
    Reply(MessageId),
    /// Flags the item for review, and closes nothing.
    At(Time),
}

#[derive(Clone, Debug, PartialEq)]
pub struct BranchCondition {
    pub name: String,
    /// `None` waits for the branch to be deleted.
    pub merged_into: Option<String>,
    pub remote: bool,
}

word_enum! {
    ConditionState {
        Met = "met",
        NotMet = "not_met",
        /// Closes nothing.
        Unknown = "unknown",
    }
}

impl From<Option<bool>> for ConditionState {
    fn from(met: Option<bool>) -> Self {
        match met {
            Some(true) => Self::Met,
            Some(false) => Self::NotMet,
            None => Self::Unknown,
        }
    }
}

impl Condition {
    /// What it starts with.
    pub const fn word(&self) -> &'static str {
        match self {
            Self::Manual => "manual",
            Self::Replaced => "replaced",
            Self::Closed(ticket) | Self::Merged(ticket) => ticket.kind.word(),
            Self::Branch(_) => "branch",
            Self::Verify(_) => "session",
            Self::Plan(_) => "plan",
            Self::Reply(_) => "reply",
            Self::At(_) => "at",
        }
    }

    pub const fn is_automatic(&self) -> bool {
        !matches!(self, Self::Manual | Self::Replaced | Self::At(_))
    }

    fn parse(text: &str) -> Option<Self> {
        let (subject, query) = text.split_once('?').map_or((text, None), |(subject, query)| (subject, Some(query)));
        Some(match (subject.split_once(':').unwrap_or((subject, "")), query) {
            _ if text == "manual" => Self::Manual,
            _ if text == "replaced" => Self::Replaced,
            (("issue", _), None) | (("pr", _), Some("state=closed")) => Self::Closed(Ticket::parse(subject)?),
            (("pr", _), None | Some("state=merged")) => Self::Merged(Ticket::parse(subject)?),
            (("branch", name), Some(query)) => Self::Branch(BranchCondition::parse(name, query)?),
            (("session", run), None) => Self::Verify(positive(run.strip_prefix("verify:")?)?),
            (("plan", id), None) => Self::Plan(id.parse().ok()?),
            (("reply", id), None) => Self::Reply(id.parse().ok()?),
            (("at", time), None) => Self::At(time.parse::<Time>().ok()?.timestamp().into()),
            _ => return None,
        })
    }
}

impl BranchCondition {
    fn parse(name: &str, query: &str) -> Option<Self> {
        let (event, scope) = query.split_once("&scope=").unwrap_or((query, "local"));
        let merged_into = if event == "deleted" { None } else { Some(event.strip_prefix("merged=")?) };
        let remote = match scope {
            "local" => false,
            "remote" => true,
            _ => return None,
        };
        if !is_plain_ref(name) || !merged_into.is_none_or(is_plain_ref) {
            return None;
        }
        Some(Self { name: name.to_owned(), merged_into: merged_into.map(str::to_owned), remote })
    }
}

/// Whether git would read it as a name, and not as an option, a range or a pattern.
fn is_plain_ref(name: &str) -> bool {
    let is_special = |c: char| c.is_whitespace() || c.is_control() || r"~^:?*[\&{".contains(c);
    !name.is_empty() && !name.starts_with('-') && !name.contains("..") && !name.contains(is_special)
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        limits::chars("the condition", text, 300)?;
        limits::no_secret("the condition", text)?;
        Self::parse(text)
            .ok_or_else(|| Code::BadInput.error(format!("\"{}\" is not a condition", truncate(text, 60)), GRAMMAR))
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Manual | Self::Replaced => f.write_str(self.word()),
            Self::Closed(ticket) if ticket.kind == TicketKind::Issue => ticket.fmt(f),
            Self::Closed(ticket) => write!(f, "{ticket}?state=closed"),
            Self::Merged(ticket) => write!(f, "{ticket}?state=merged"),
            Self::Branch(BranchCondition { name, merged_into, remote }) => {
                let event = merged_into.as_ref().map_or_else(|| "deleted".to_owned(), |base| format!("merged={base}"));
                write!(f, "branch:{name}?{event}{}", if *remote { "&scope=remote" } else { "" })
            }
            Self::Verify(run) => write!(f, "session:verify:{run}"),
            Self::Plan(plan) => write!(f, "plan:{plan}"),
            Self::Reply(message) => write!(f, "reply:{}", message.0),
            Self::At(time) => write!(f, "at:{time}"),
        }
    }
}

json_as_text!(Condition);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::team::memory::reference::Reference;

    #[test]
    fn every_form_of_the_grammar_reads_back_as_it_was_written() {
        let forms = "manual replaced issue:#4 issue:git.example/shop/api#4 pr:#5?state=merged pr:shop/api#5?state=closed \
                     branch:feat/認証?merged=main branch:old?deleted&scope=remote session:verify:2 plan:pln-003 reply:7 \
                     at:2027-01-05T00:00:00Z";
        for form in forms.split_whitespace() {
            assert_eq!(form.parse::<Condition>().unwrap().to_string(), form);
        }
    }

    #[test]
    fn near_misses_are_refused() {
        let forms = "issue:4 issue:#0 pr:#5?state=open pr:-x/y#5 branch:a branch:--all?deleted branch:a?merged=b..c \
                     branch:a?deleted&scope=all session:2 at:2027-01-05 at:2027-01-05T00:00:00 manual:x";
        for form in forms.split_whitespace() {
            assert_eq!(form.parse::<Condition>().unwrap_err().code, Code::BadInput, "{form}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        /// What is stored is the printed form, so one that did not parse again would be lost.
        #[test]
        fn whatever_parses_survives_being_stored(
            text in "(issue|pr|branch|plan|reply|at|path|session:verify):(#|/|\\.|:|[0-9]{1,12}|\\?deleted|\\?merged=|&scope=remote|\\PC){0,6}",
        ) {
            if let Ok(condition) = text.parse::<Condition>() {
                prop_assert_eq!(condition.to_string().parse(), Ok(condition));
            }
            if let Ok(reference) = text.parse::<Reference>() {
                prop_assert!(reference.to_string().parse::<Reference>().is_ok());
            }
        }
    }
}
