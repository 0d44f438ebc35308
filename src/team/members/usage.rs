//! What a member's conversation has used, as its host reports it. What it does not report is `None`, never 0.

use serde::{Deserialize, Serialize};

use crate::team::time::Time;

/// With its context this full, the person is asked whether the member should hand off.
const NEARLY_FULL_PERCENT: u64 = 85;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    pub context: Option<ContextUse>,
    pub tokens: Option<Tokens>,
    /// In US dollars.
    pub cost: Option<f64>,
    pub quota: Vec<Quota>,
}

impl Usage {
    pub const fn spent(&self) -> Spent {
        Spent { tokens: self.tokens, cost: self.cost }
    }

    pub fn context_percent(&self) -> Option<u64> {
        self.context?.percent
    }

    /// Measured against where the host compacts, if it says so.
    pub fn is_nearly_full(&self) -> bool {
        self.context.is_some_and(|ContextUse { tokens, window, compacts_at, .. }| {
            compacts_at
                .or(window)
                .is_some_and(|room| tokens.saturating_mul(100) >= room.saturating_mul(NEARLY_FULL_PERCENT))
        })
    }

    /// What is known, in a few words each.
    pub fn facts(&self) -> Vec<String> {
        let context = self.context.map(|context| match context.window {
            Some(window) => format!("context {} of {}", rounded(context.tokens), rounded(window)),
            None => format!("context {}", rounded(context.tokens)),
        });
        let tokens = self.tokens.map(|tokens| format!("{} in, {} out", rounded(tokens.input), rounded(tokens.output)));
        let cost = self.cost.map(|cost| format!("${cost:.2}"));
        [context, tokens, cost].into_iter().flatten().chain(self.quota.iter().map(Quota::describe)).collect()
    }
}

/// `950`, `41k`, `1.2M`.
pub fn rounded(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        1000..1_000_000 => format!("{}k", count / 1000),
        _ => format!("{}.{}M", count / 1_000_000, count / 100_000 % 10),
    }
}

/// The size of the model's last request and reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContextUse {
    pub tokens: u64,
    pub window: Option<u64>,
    pub percent: Option<u64>,
    /// The size at which the host compacts the conversation.
    #[serde(rename = "compactsAt", skip_serializing_if = "Option::is_none")]
    pub compacts_at: Option<u64>,
}

impl ContextUse {
    /// Hosts write 0 for what they do not know.
    pub fn new(tokens: u64, window: Option<u64>) -> Option<Self> {
        let window = window.filter(|&window| window > 0);
        let percent = window.map(|window| (tokens.saturating_mul(100) / window).min(100));
        (tokens > 0).then_some(Self { tokens, window, percent, compacts_at: None })
    }
}

/// Input includes what was read from a cache or written to one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

impl Tokens {
    pub const fn total(self) -> u64 {
        self.input.saturating_add(self.output)
    }
}

/// The part of [`Usage`] that adds up. By default it is unknown. Its JSON is part of the mailbox's format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spent {
    pub tokens: Option<Tokens>,
    pub cost: Option<f64>,
}

impl Spent {
    pub const NOTHING: Self = Self { tokens: Some(Tokens { input: 0, output: 0 }), cost: Some(0.0) };

    /// Unknown where either total is, or where it has gone down.
    pub fn since(self, earlier: Self) -> Self {
        let tokens = self.tokens.zip(earlier.tokens).and_then(|(now, then)| {
            Some(Tokens { input: now.input.checked_sub(then.input)?, output: now.output.checked_sub(then.output)? })
        });
        let cost = self.cost.zip(earlier.cost).map(|(now, then)| now - then).filter(|cost| *cost >= 0.0);
        Self { tokens, cost }
    }

    pub fn plus(self, other: Self) -> Self {
        let tokens = self.tokens.zip(other.tokens).map(|(one, other)| Tokens {
            input: one.input.saturating_add(other.input),
            output: one.output.saturating_add(other.output),
        });
        Self { tokens, cost: self.cost.zip(other.cost).map(|(one, other)| one + other) }
    }

    /// Whether it is known to have more tokens than `other`.
    pub fn exceeds(self, other: Self) -> bool {
        self.tokens.zip(other.tokens).is_some_and(|(one, other)| one.total() > other.total())
    }
}

/// How much of one of the account's limits is used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Quota {
    /// The host's name for it. `None` for the account's main one.
    pub limit: Option<String>,
    pub percent: f64,
    pub window_minutes: Option<u64>,
    pub resets_at: Option<Time>,
}

impl Quota {
    fn describe(&self) -> String {
        let window = match self.window_minutes {
            Some(minutes) if minutes % (24 * 60) == 0 => format!("{}d ", minutes / (24 * 60)),
            Some(minutes) if minutes % 60 == 0 => format!("{}h ", minutes / 60),
            _ => String::new(),
        };
        let limit = self.limit.as_ref().map(|limit| format!(" ({limit})")).unwrap_or_default();
        format!("{:.0}% of {window}quota{limit}", self.percent)
    }
}
