//! What a member should look at again in its own memory.

use serde::Serialize;

use super::condition::ConditionState;
use super::item::{Item, ItemKind, ItemState};
use crate::team::id::ItemId;
use crate::team::next_step::NextStep;

word_enum! {
    SuggestionCode {
        NowMissing = "now_missing",
        NowStale = "now_stale",
        NowConditionMet = "now_condition_met",
        DecisionUnreflected = "decision_unreflected",
        DecisionNoDestination = "decision_no_destination",
        ManualStale = "manual_stale",
        OpenCount = "open_count",
        RefUnknown = "ref_unknown",
        EvidenceMissing = "evidence_missing",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Suggestion {
    pub code: SuggestionCode,
    pub item: Option<ItemId>,
    pub message: String,
}

impl Suggestion {
    pub fn next_step(&self) -> Option<NextStep> {
        match self.code {
            SuggestionCode::NowMissing => Some(NextStep::SetNow),
            SuggestionCode::DecisionNoDestination => Some(NextStep::SetDestination),
            _ => None,
        }
    }
}

/// `own` is one member's live items on a branch, and `last_now` its newest `now` in any state.
pub fn suggestions(own: &[Item], last_now: Option<&Item>, has_evidence: impl Fn(&Item) -> bool) -> Vec<Suggestion> {
    let general = |code, message: String| Suggestion { code, item: None, message };
    let about = |item: &Item, code, what: &str| Suggestion {
        code,
        item: Some(item.id),
        message: format!("{} {what}", item.id),
    };
    let mut found = Vec::new();
    match last_now {
        Some(now) if now.state == ItemState::Open => {}
        Some(now) if now.condition == Some(ConditionState::Met) => {
            found.push(about(now, SuggestionCode::NowConditionMet, "has ended; say what you do now."))
        }
        _ => found.push(general(SuggestionCode::NowMissing, "You have no now item.".into())),
    }
    for item in own {
        let mut advise = |code, what| found.push(about(item, code, what));
        if item.stale && item.kind == ItemKind::Now {
            advise(SuggestionCode::NowStale, "is old; replace it if you have moved on.");
        }
        if item.state == ItemState::Recorded {
            advise(
                SuggestionCode::DecisionUnreflected,
                "is not in the source of truth yet; pause work that depends on it.",
            );
        }
        if item.kind == ItemKind::Decision && item.state == ItemState::Open && item.content.promote_to.is_none() {
            advise(SuggestionCode::DecisionNoDestination, "has no destination to be promoted to.");
        }
        if item.stale && item.kind != ItemKind::Now {
            advise(SuggestionCode::ManualStale, "is due for review; update or close it.");
        }
        if item.condition == Some(ConditionState::Unknown) {
            advise(SuggestionCode::RefUnknown, "has a condition that could not be checked.");
        }
        if !has_evidence(item) {
            advise(SuggestionCode::EvidenceMissing, "points to a file that is gone.");
        }
    }
    for kind in ItemKind::ALL {
        let open = own.iter().filter(|item| item.kind == *kind && item.state != ItemState::Promoted).count();
        if open >= kind.rules().warn_at {
            found.push(general(
                SuggestionCode::OpenCount,
                format!("You have many open {kind} items; close those that are done."),
            ));
        }
    }
    found
}
