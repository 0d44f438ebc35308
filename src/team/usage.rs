//! What a member's conversation has used, as its host reports it. What it does not report is `None`, never 0.

use serde::{Deserialize, Serialize};

use super::time::Time;

/// With its context this full, a member is offered a handoff.
pub const NEARLY_FULL_PERCENT: u64 = 85;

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
    pub fn context_percent(&self) -> Option<u64> {
        self.context?.percent
    }

    /// What is known, in a few words each.
    pub fn facts(&self) -> Vec<String> {
        let context = self.context.map(|context| match context.window {
            Some(window) => format!("context {} of {}", rounded(context.tokens), rounded(window)),
            None => format!("context {}", rounded(context.tokens)),
        });
        let tokens = self.tokens.map(|tokens| format!("{} in, {} out", rounded(tokens.input), rounded(tokens.output)));
        let cost = self.cost.map(|cost| format!("${cost:.2}"));
        let quota = self.quota.iter().map(|quota| match quota.window_minutes {
            Some(minutes) if minutes % (24 * 60) == 0 => {
                format!("{:.0}% of {}d quota", quota.percent, minutes / (24 * 60))
            }
            Some(minutes) if minutes % 60 == 0 => format!("{:.0}% of {}h quota", quota.percent, minutes / 60),
            _ => format!("{:.0}% of quota", quota.percent),
        });
        [context, tokens, cost].into_iter().flatten().chain(quota).collect()
    }
}

/// `950`, `41k`, `1.2M`.
fn rounded(count: u64) -> String {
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
}

impl ContextUse {
    /// Hosts write 0 for what they do not know.
    pub fn new(tokens: u64, window: Option<u64>) -> Option<Self> {
        let window = window.filter(|&window| window > 0);
        let percent = window.map(|window| (tokens.saturating_mul(100) / window).min(100));
        (tokens > 0).then_some(Self { tokens, window, percent })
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

/// How much of one of the account's limits is used.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Quota {
    pub percent: f64,
    pub window_minutes: Option<u64>,
    pub resets_at: Option<Time>,
}
