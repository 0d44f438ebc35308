//! Judges from a member's signs of life whether it is there.

use std::time::Duration;

use serde::{Serialize, Serializer};

use super::enforcement::EnforcementGap;
use super::session::{Activity, HostName, SessionState};
use super::tool_call::ToolCall;
use crate::team::time::Time;

/// With no lock held, a command this recent still means online.
const ONLINE_FOR: Duration = Duration::from_mins(2);
/// Silent for longer than this, a member is offline and no longer just away.
const AWAY_FOR: Duration = Duration::from_mins(30);
/// Silent for this long, a member that was working may as well have been interrupted or be stuck.
const NO_SIGN_AFTER: Duration = Duration::from_mins(5);
/// Offline for this long, a member drops out of the roster, roll calls and broadcasts.
const RETIRES_AFTER: Duration = Duration::from_hours(24);
/// A member that is silent for longer than this has retired, unless a process shows it to be there.
pub const LONGEST_SILENCE: Duration = AWAY_FOR.saturating_add(RETIRES_AFTER);

word_enum! {
    /// What the signs of life show, and `state` in JSON. [`super::state::MemberState`] is what people are shown.
    PresenceState {
        /// Its host was launched, and has yet to join.
        Starting = "starting",
        Working = "working",
        Waiting = "waiting",
        Idle = "idle",
        Prompting = "prompting",
        /// The model's API refused its last turn.
        Failed = "failed",
        /// It was working, and nothing has been heard since.
        NoSign = "no_sign",
        Away = "away",
        Offline = "offline",
    }
}

/// What the presence folder shows of one member.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PresenceSignals {
    pub last_seen: Time,
    /// A living process holds a lock for the member, or its host is running.
    pub is_alive: bool,
    pub waiting: bool,
    /// A process died with its lock, and no command has come since.
    pub died: bool,
    pub has_waker: bool,
    /// Its host is in another pid namespace, and may be running for all that is known here.
    pub host_is_hidden: bool,
    /// Its pane shows an empty prompt.
    pub at_prompt: bool,
    /// Its pane is watched, which tells how it is without any other sign.
    pub in_pane: bool,
    /// From its hooks, if it has any.
    pub activity: Option<Activity>,
    /// The last tool call that its hooks recorded.
    pub call: Option<ToolCall>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Presence {
    pub online: bool,
    pub state: PresenceState,
    /// When the state began, if that is known.
    pub since: Option<Time>,
    /// It is idle because someone stopped its turn, so only the person's mail wakes it.
    pub interrupted: bool,
    /// The kind of error that it failed with, such as "rate limit".
    pub failure: Option<String>,
    pub last_seen: Time,
    pub host: Option<HostName>,
    pub last_tool: Option<String>,
    /// The latest tool call of the turn that is going on.
    #[serde(serialize_with = "as_label")]
    pub action: Option<ToolCall>,
    /// A shell command of its turn has begun, and has not ended.
    #[serde(skip)]
    pub runs_command: bool,
    /// Why mail will not reach it until someone prompts it.
    pub cannot_be_woken: Option<&'static str>,
    /// Why hooks cannot enforce the rules for it. Filled in only when the whole roster is loaded.
    pub unenforced: Option<EnforcementGap>,
    /// Some process of the member is known to be running.
    #[serde(skip)]
    pub live: bool,
    #[serde(skip)]
    pub offline_since: Option<Time>,
}

fn as_label<S: Serializer>(call: &Option<ToolCall>, serializer: S) -> Result<S::Ok, S::Error> {
    call.as_ref().map(ToolCall::label).serialize(serializer)
}

impl PresenceSignals {
    /// Whether only a new sign of life could change what these say.
    pub fn are_final(&self, now: Time) -> bool {
        !self.is_alive && !self.has_waker && !self.host_is_hidden && now.since(self.last_seen) >= RETIRES_AFTER
    }
}

impl Presence {
    pub fn judge(signals: &PresenceSignals, left_at: Option<Time>, now: Time) -> Self {
        let silence = now.since(signals.last_seen);
        let activity = signals.activity.as_ref();
        // A daemon's session has no process of its own, but its waker runs for as long as it can be woken.
        let wakes_in_daemon = signals.has_waker && !signals.died && activity.is_some_and(|each| each.daemon.is_some());
        let is_alive = signals.is_alive || wakes_in_daemon;
        let offline_since = match left_at {
            Some(at) => Some(at),
            None if is_alive => None,
            None if signals.died => Some(signals.last_seen),
            None if silence > AWAY_FOR => Some(signals.last_seen + AWAY_FOR),
            None => None,
        };
        let reported = activity.map(|activity| activity.state);
        let at_rest = reported.is_some_and(SessionState::is_at_rest);
        let state = match offline_since {
            Some(_) => PresenceState::Offline,
            None if activity.is_some_and(Activity::is_prompting) => PresenceState::Prompting,
            None if reported == Some(SessionState::Failed) => PresenceState::Failed,
            None if signals.waiting => PresenceState::Waiting,
            None if !is_alive && silence > ONLINE_FOR => PresenceState::Away,
            None if at_rest || signals.at_prompt => PresenceState::Idle,
            None if silence >= NO_SIGN_AFTER && !signals.in_pane => PresenceState::NoSign,
            None => PresenceState::Working,
        };
        let since = match state {
            PresenceState::Offline => offline_since,
            PresenceState::Away | PresenceState::NoSign | PresenceState::Waiting => Some(signals.last_seen),
            _ => activity.and_then(|activity| activity.since),
        };
        let online = !matches!(state, PresenceState::Away | PresenceState::Offline);
        let host = activity.map(|activity| activity.host);
        let is_listening = signals.has_waker || signals.waiting;
        let cannot_be_woken = match activity {
            Some(activity) if at_rest && !is_listening => Some(activity.wake.why_not()),
            _ => None,
        };
        let last_tool = activity.and_then(|activity| activity.tool.clone());
        let is_in_a_turn = last_tool.is_some() && matches!(state, PresenceState::Working | PresenceState::Prompting);
        let action = if is_in_a_turn { signals.call.clone() } else { None };
        Self {
            action,
            runs_command: online && activity.is_some_and(|activity| activity.command.is_some()),
            online,
            state,
            since,
            failure: match activity {
                Some(activity) if state == PresenceState::Failed => activity.failure.clone(),
                _ => None,
            },
            interrupted: state == PresenceState::Idle && reported == Some(SessionState::Interrupted),
            host,
            last_tool,
            cannot_be_woken,
            unenforced: None,
            last_seen: signals.last_seen,
            live: is_alive && left_at.is_none(),
            offline_since,
        }
    }

    /// For a member whose launch has yet to join. What its earlier sessions left says nothing about that one.
    pub fn of_launch(host: HostName, launched_at: Time, is_running: bool, now: Time) -> Self {
        let signals = PresenceSignals { last_seen: launched_at, died: true, ..PresenceSignals::default() };
        let offline = Self { host: Some(host), ..Self::judge(&signals, None, now) };
        if is_running { Self { state: PresenceState::Starting, offline_since: None, ..offline } } else { offline }
    }

    pub fn offline_for(&self, at_least: Duration, now: Time) -> bool {
        self.offline_since.is_some_and(|since| now.since(since) >= at_least)
    }

    pub fn is_retired(&self, now: Time) -> bool {
        self.offline_for(RETIRES_AFTER, now)
    }
}
