//! Whether hooks can enforce the rules for a member, and if not, why.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::session::{HostName, Session};
use crate::team::next_step::{Guidance, NextStep};

/// A session's first hook after a join comes well within this.
const FIRST_HOOK_WITHIN: Duration = Duration::from_secs(10);

/// Why the gate, claims and stops do not reach a member.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EnforcementGap {
    pub cause: String,
    /// Names no command. That is left to `next`.
    pub fix: String,
    pub next: Option<NextStep>,
}

/// What is known about a member's hooks.
pub struct HookSignals<'a> {
    pub session: Option<&'a Session>,
    /// What a hook that failed left behind.
    pub failure: Option<EnforcementGap>,
    /// A hook has run since the member joined.
    pub has_run: bool,
    pub since_joining: Duration,
    /// The gate is on, or a stop that denies tools.
    pub is_needed: bool,
}

impl EnforcementGap {
    pub fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { cause: cause.into(), fix: fix.into(), next: None }
    }

    pub fn then(self, next: NextStep) -> Self {
        Self { next: Some(next), ..self }
    }

    pub fn remedy(&self) -> Guidance {
        Guidance { text: self.fix.clone(), next: self.next.clone() }
    }

    /// Hooks that are broken are always reported. Having none is a choice, until a rule depends on them.
    pub fn judge(signals: HookSignals<'_>) -> Option<Self> {
        if signals.failure.is_some() {
            return signals.failure;
        }
        if let Some(session) = signals.session
            && let Some(host) = session.host
            && !session.traits.has_no_hooks
        {
            // A daemon's sessions go by id alone.
            if session.process.is_none() && signals.has_run && !session.traits.shares_a_daemon {
                return Some(Self::hidden_process());
            }
            let is_overdue = signals.is_needed || signals.since_joining >= FIRST_HOOK_WITHIN;
            return (is_overdue && !signals.has_run).then(|| Self::silent(host));
        }
        signals.is_needed.then(Self::no_hooks)
    }

    pub fn outdated(host: HostName) -> Self {
        Self::new(
            "its hooks run a telepathy that is older than the mailbox",
            "The new one has to install its hooks again.",
        )
        .then(NextStep::InstallHooks(host))
    }

    fn hidden_process() -> Self {
        Self::new(
            "its hooks cannot inspect processes, so they lose the session when its id changes",
            "Restart its host where processes are visible, outside any sandbox that hides them.",
        )
    }

    pub fn skipped(host: HostName) -> Self {
        Self { cause: "it made a tool call that no hook saw".to_owned(), ..Self::silent(host) }
    }

    fn silent(host: HostName) -> Self {
        Self::new("no hook has recognised its session since it joined", "Its hooks have to be installed and trusted.")
            .then(NextStep::InstallHooks(host))
    }

    fn no_hooks() -> Self {
        Self::new("it has no hooks", "Watch it yourself, or use a host that has hooks.").then(NextStep::Launch)
    }
}
