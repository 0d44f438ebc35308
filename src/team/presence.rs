//! Judges from a member's signs of life whether it is there.

use std::time::Duration;

use serde::Serialize;

use super::enforcement::Lapse;
use super::session::{Activity, HostName, SessionState};
use super::time::Time;

/// With no lock held, a command this recent still means online.
const ONLINE_FOR: Duration = Duration::from_mins(2);
/// Silent for longer than this, a member is offline and no longer just away.
const AWAY_FOR: Duration = Duration::from_mins(30);
/// Offline for this long, a member drops out of the roster, roll calls and broadcasts.
const RETIRES_AFTER: Duration = Duration::from_hours(24);

words! {
    MemberState {
        Working = "working",
        Waiting = "waiting",
        Idle = "idle",
        Prompting = "prompting",
        Away = "away",
        Offline = "offline",
    }
}

/// What the presence folder shows of one member.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PresenceSignals {
    pub last_seen: Time,
    /// A living process holds a lock for the member, or its host is running.
    pub held: bool,
    pub waiting: bool,
    /// A holder died, and no command has come since.
    pub died: bool,
    pub has_waker: bool,
    /// Its pane shows an empty prompt.
    pub at_prompt: bool,
    /// From its hooks, if it has any.
    pub activity: Option<Activity>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Presence {
    pub online: bool,
    pub state: MemberState,
    pub last_seen: Time,
    pub host: Option<HostName>,
    pub last_tool: Option<String>,
    /// Why mail will not reach it until someone prompts it.
    pub cannot_be_woken: Option<&'static str>,
    /// Why hooks cannot hold it to the rules. Only the roster looks into this.
    pub unenforced: Option<Lapse>,
    /// Some process of the member is known to be running.
    #[serde(skip)]
    pub live: bool,
    #[serde(skip)]
    pub offline_since: Option<Time>,
}

impl Presence {
    pub fn judge(signals: &PresenceSignals, left_at: Option<Time>, now: Time) -> Self {
        let silence = now.since(signals.last_seen);
        let offline_since = match left_at {
            Some(at) => Some(at),
            None if signals.held => None,
            None if signals.died => Some(signals.last_seen),
            None if silence > AWAY_FOR => Some(signals.last_seen + AWAY_FOR),
            None => None,
        };
        let reported = signals.activity.as_ref().map(|activity| activity.state);
        let state = match offline_since {
            Some(_) => MemberState::Offline,
            None if signals.waiting => MemberState::Waiting,
            None if !signals.held && silence > ONLINE_FOR => MemberState::Away,
            None if reported == Some(SessionState::Idle) || signals.at_prompt => MemberState::Idle,
            None if reported == Some(SessionState::Prompting) => MemberState::Prompting,
            None => MemberState::Working,
        };
        let online = !matches!(state, MemberState::Away | MemberState::Offline);
        let host = signals.activity.as_ref().map(|activity| activity.host);
        let is_listening = signals.has_waker || signals.waiting;
        let cannot_be_woken = match &signals.activity {
            Some(activity) if activity.state == SessionState::Idle && !is_listening => Some(activity.wake.why_not()),
            _ => None,
        };
        let last_tool = signals.activity.as_ref().and_then(|activity| activity.tool.clone());
        Self {
            online,
            state,
            host,
            last_tool,
            cannot_be_woken,
            unenforced: None,
            last_seen: signals.last_seen,
            live: signals.held && left_at.is_none(),
            offline_since,
        }
    }

    pub fn offline_for(&self, at_least: Duration, now: Time) -> bool {
        self.offline_since.is_some_and(|since| now.since(since) >= at_least)
    }

    pub fn is_retired(&self, now: Time) -> bool {
        self.offline_for(RETIRES_AFTER, now)
    }
}
