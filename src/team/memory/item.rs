//! Memory: what a later session cannot read back from files, git or issues.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::condition::{Condition, ConditionState};
use super::reference::Reference;
use crate::team::error::{Code, Error, Result};
use crate::team::id::{ItemId, MemberId};
use crate::team::limits;
use crate::team::members::member::Who;
use crate::team::next_step::NextStep;
use crate::team::time::Time;
use crate::team::work::checkout::Checkout;
use crate::team::work::oid::Oid;
use crate::text::{fingerprint, prefixed};

const MAX_EVIDENCE: usize = 5;
/// Clocks differ a little, and a quote cannot be from later than that.
const QUOTE_LEEWAY: Duration = Duration::from_mins(5);

word_enum! {
    ItemKind {
        Now = "now",
        Waiting = "waiting",
        Next = "next",
        External = "external",
        Decision = "decision",
        Note = "note",
    }
}

word_enum! {
    ItemState {
        Open = "open",
        /// A decision that the person confirmed, and that the source of truth does not have yet.
        Recorded = "recorded",
        Promoted = "promoted",
        Closed = "closed",
    }
}

word_enum! {
    Mode {
        On = "on",
        /// Briefs show only what the mailbox knows anyway, and nothing is written.
        Derived = "derived",
        Off = "off",
    }
}

/// What one kind of item may be, and how many of them one author may keep on a branch.
pub struct KindRules {
    conditions: &'static [&'static str],
    /// Whether a condition has to be given.
    needs_condition: bool,
    max_chars: usize,
    pub warn_at: usize,
    pub max_open: usize,
    fresh_days: u64,
}

impl ItemKind {
    pub const fn rules(self) -> KindRules {
        match self {
            Self::Now => KindRules {
                conditions: &["replaced", "issue", "pr", "branch", "session", "plan", "reply", "at"],
                needs_condition: false,
                max_chars: 100,
                warn_at: usize::MAX,
                max_open: usize::MAX,
                fresh_days: 1,
            },
            Self::Waiting => KindRules {
                conditions: &["issue", "pr", "branch", "session", "plan", "reply", "at"],
                needs_condition: true,
                max_chars: 1000,
                warn_at: 10,
                max_open: 30,
                fresh_days: u64::MAX,
            },
            Self::Next => KindRules {
                conditions: &["manual", "issue", "pr", "branch", "session", "plan", "reply", "at"],
                needs_condition: true,
                max_chars: 1000,
                warn_at: 10,
                max_open: 30,
                fresh_days: 7,
            },
            Self::External => KindRules {
                conditions: &["manual", "issue", "pr", "branch", "at"],
                needs_condition: true,
                max_chars: 1000,
                warn_at: 10,
                max_open: 30,
                fresh_days: 14,
            },
            Self::Decision => KindRules {
                conditions: &["issue", "pr", "branch", "at"],
                needs_condition: false,
                max_chars: 1000,
                warn_at: 20,
                max_open: usize::MAX,
                fresh_days: 14,
            },
            Self::Note => KindRules {
                conditions: &["manual", "at"],
                needs_condition: false,
                max_chars: 1000,
                warn_at: 20,
                max_open: 50,
                fresh_days: 30,
            },
        }
    }
}

/// What an item says. As a change, each part that is given replaces the old one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Content {
    pub text: String,
    pub close_when: Option<Condition>,
    pub evidence: Vec<Reference>,
    /// The person's own words, as an agent heard them.
    pub quote: Option<String>,
    pub quote_at: Option<Time>,
    pub promote_to: Option<Reference>,
}

impl Content {
    pub fn saying(text: impl Into<String>, close_when: Option<Condition>) -> Self {
        Self { text: text.into(), close_when, ..Self::default() }
    }

    /// The defaults for a new item.
    pub fn blank(kind: ItemKind) -> Self {
        let close_when = match kind {
            ItemKind::Now => Some(Condition::Replaced),
            ItemKind::Note => Some(Condition::Manual),
            _ => None,
        };
        Self { close_when, ..Self::default() }
    }

    pub fn laid_over(self, earlier: Self) -> Self {
        Self {
            text: if self.text.is_empty() { earlier.text } else { self.text },
            close_when: self.close_when.or(earlier.close_when),
            evidence: if self.evidence.is_empty() { earlier.evidence } else { self.evidence },
            quote: self.quote.or(earlier.quote),
            quote_at: self.quote_at.or(earlier.quote_at),
            promote_to: self.promote_to.or(earlier.promote_to),
        }
    }

    pub fn check(&self, kind: ItemKind, now: Time) -> Result<()> {
        let rules = kind.rules();
        let bad = |message: String, hint: &str| Err(Code::BadInput.error(message, hint));
        check_words("the text", &self.text, rules.max_chars)?;
        if let Some(quote) = &self.quote {
            check_words("the quote", quote, 500)?;
        }
        if let Some(destination) = &self.promote_to {
            destination.check_as_destination()?;
        }
        let allowed = format!("It closes when one of these holds: {}.", rules.conditions.join(", "));
        if self.close_when.is_none() && rules.needs_condition {
            return bad(format!("a {kind} item needs a condition"), &allowed);
        }
        if let Some(given) = &self.close_when
            && !rules.conditions.contains(&given.word())
        {
            return bad(format!("a {kind} item cannot close on {given}"), &allowed);
        }
        if self.evidence.len() > MAX_EVIDENCE {
            return bad(format!("there are more than {MAX_EVIDENCE} references"), "Give fewer.");
        }
        if self.quote.is_some() != self.quote_at.is_some() {
            return Err(Code::BadInput.with_step("a quote and its time come together", NextStep::GiveQuoteTime));
        }
        if self.quote_at.is_some_and(|at| at > now + QUOTE_LEEWAY) {
            return bad("the quote's time is in the future".into(), "Check its offset.");
        }
        if kind != ItemKind::Decision && (self.quote.is_some() || self.promote_to.is_some()) {
            return bad(
                "only a decision has a quote or a destination".into(),
                "Leave them out, or make it a decision.",
            );
        }
        Ok(())
    }

    /// Each filled-in part beside the text, with its label.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let evidence = self.evidence.iter().map(|reference| ("evidence", reference.to_string()));
        let closes = self.close_when.iter().map(|condition| ("close-when", condition.to_string()));
        closes.chain(evidence).chain(self.promote_to.iter().map(|target| ("promote-to", target.to_string()))).collect()
    }
}

pub fn check_words(what: &str, text: &str, max_chars: usize) -> Result<()> {
    limits::chars(what, text, max_chars)?;
    limits::no_secret(what, text)
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub id: ItemId,
    pub kind: ItemKind,
    pub state: ItemState,
    pub version: u32,
    pub author: Who,
    #[serde(flatten)]
    pub content: Content,
    #[serde(flatten)]
    pub checkout: Checkout,
    pub key: Option<String>,
    /// Of an automatic condition, when it was last looked at.
    pub condition: Option<ConditionState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown_because: Option<String>,
    pub stale: bool,
    pub created_at: Time,
    pub updated_at: Time,
    pub closed_reason: Option<String>,
    /// It was closed because a newer one took its place.
    #[serde(skip)]
    pub is_replaced: bool,
    #[serde(skip)]
    pub checked_at: Option<Time>,
    /// A commit that the awaited branch had while it was not merged.
    #[serde(skip)]
    pub unmerged_tip: Option<Oid>,
    /// A fingerprint of the refs when git was last asked about the condition.
    #[serde(skip)]
    pub refs_stamp: Option<String>,
    /// The state that a confirmed decision takes, once it has been written to its destination.
    #[serde(skip)]
    pub confirmed_as: Option<ItemState>,
}

impl Item {
    /// How its condition stands, and why that is not known.
    pub fn condition_in_words(&self) -> Option<String> {
        let state = self.condition?;
        Some(self.unknown_because.as_ref().map_or_else(|| state.to_string(), |reason| format!("{state} ({reason})")))
    }

    pub fn is_stale(&self, now: Time) -> bool {
        match (&self.content.close_when, self.state) {
            (_, ItemState::Closed) => false,
            (Some(Condition::At(review)), _) => now >= *review,
            (Some(condition), _) if condition.is_automatic() => false,
            (_, ItemState::Promoted) => false,
            _ => now.since(self.updated_at).as_secs() / 86_400 >= self.kind.rules().fresh_days,
        }
    }

    /// The condition that would close it if it were met now.
    pub fn awaited(&self) -> Option<&Condition> {
        let closes_from = if self.kind == ItemKind::Decision { ItemState::Promoted } else { ItemState::Open };
        if self.state != closes_from {
            return None;
        }
        self.content.close_when.as_ref().filter(|condition| condition.is_automatic())
    }

    /// A decision that the person has confirmed, or made.
    pub fn is_the_persons(&self) -> bool {
        matches!(self.state, ItemState::Recorded | ItemState::Promoted)
    }

    /// Checks that `by` may change this very version, in the order that callers rely on.
    pub fn check_changeable(&self, by: MemberId, version: Option<u32>) -> Result<()> {
        let Self { id, author, state, .. } = self;
        if by.is_agent() && by != author.id {
            return Err(
                Code::NotAllowed.error(format!("{id} is {author}'s item"), "Only its author or the person changes it.")
            );
        }
        if *state == ItemState::Closed || self.confirmed_as.is_some() || (by.is_agent() && self.is_the_persons()) {
            let state = if self.confirmed_as.is_some() { "confirmed" } else { state.word() };
            return Err(Code::WrongState
                .error(format!("{id} is {state}"), "Nothing changed. Only the person moves a confirmed decision."));
        }
        if let Some(seen) = version
            && seen != self.version
        {
            let message =
                format!("{id} is at version {}, not {seen}. It now says: {}", self.version, self.content.text);
            let conflict = Code::VersionConflict
                .error(message, "If the change is still needed, make it once more on that version.");
            return Err(Error { item: Some(self.clone().into()), ..conflict });
        }
        Ok(())
    }

    /// Exactly what confirming a decision adds to its destination. The last line is how a retry finds it there.
    pub fn record(&self) -> String {
        let Content { text, quote, quote_at, evidence, .. } = &self.content;
        let mut record = format!("### Decision {} ({})\n\n{}\n", self.id, self.created_at, text.trim_end());
        if let Some((quote, at)) = quote.as_ref().zip(*quote_at) {
            record += &format!("\nAs it was said at {at}:\n\n{}", prefixed("> ", quote));
        }
        record.extend(evidence.iter().map(|reference| format!("\nSee {reference}\n")));
        format!("{record}\n<!-- telepathy:{}:{:016x} -->\n", self.id, fingerprint(&record))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "camelCase")]
pub enum Change {
    Add { kind: ItemKind, content: Content, key: Option<String> },
    Update { id: ItemId, version: Option<u32>, content: Content },
    Close { id: ItemId, version: Option<u32>, reason: Option<String> },
}

impl Change {
    pub const fn add(kind: ItemKind, content: Content) -> Self {
        Self::Add { kind, content, key: None }
    }

    pub const fn content(&self) -> Option<&Content> {
        match self {
            Self::Add { content, .. } | Self::Update { content, .. } => Some(content),
            Self::Close { .. } => None,
        }
    }

    pub const fn item(&self) -> Option<ItemId> {
        match self {
            Self::Add { .. } => None,
            Self::Update { id, .. } | Self::Close { id, .. } => Some(*id),
        }
    }
}

/// `feat/auth`, or the one scope outside git.
pub fn scope_name(branch: Option<&str>) -> &str {
    branch.unwrap_or("no branch")
}

/// A numbered run of `telepathy verify`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verification {
    pub number: u32,
    pub member: Who,
    pub command: String,
    pub exit_code: Option<u8>,
    pub at: Time,
}

impl Verification {
    pub fn summary(&self) -> String {
        let result = match self.exit_code {
            Some(0) => "passed".to_owned(),
            Some(code) => format!("failed with exit {code}"),
            None => "has no result".to_owned(),
        };
        format!("verify run {} {result}: {}", self.number, self.command)
    }
}
