//! Decides which team, session and member a caller is. Evidence goes in and a decision comes out:
//! nothing here reads the mailbox or writes anything.

use super::evidence::{Caller, Via};
use crate::agent::hosts::{self, HookEvent};
use crate::services::locate::{Location, Team};
use crate::team::id::MemberId;
use crate::team::session::{HostName, Process, Session, SessionSpec};

/// What the team's mailbox has that bears on who a caller is.
#[derive(Clone, Debug, Default)]
pub struct Records {
    /// The open sessions, newest first, and any ended one that the caller names.
    pub sessions: Vec<Session>,
    /// The process in each pane member's pane.
    pub panes: Vec<(Process, MemberId)>,
    /// The member that `--as` names.
    pub named: Option<MemberId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Resolution {
    pub session: Option<Session>,
    pub identity: Identity,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Identity {
    /// Its session or its pane is this member.
    Member(MemberId),
    /// It only gives a name, which may be nobody's yet.
    Named(String),
    /// It runs in this member's pane, and names another.
    WrongName {
        pane: MemberId,
    },
    Unknown,
}

/// The team comes first, since its mailbox has the records.
pub fn team(caller: &Caller, flags: &Location) -> Team {
    // A hook's `cwd` follows the agent's `cd`, even out of the repository.
    flags.choose(&caller.environment.location, caller.project_folder.as_ref().unwrap_or(&caller.cwd))
}

pub fn resolve(caller: &Caller, records: &Records) -> Resolution {
    let session = session(caller, records);
    let identity = match caller.via {
        Via::Shell | Via::Server(_) => identity(caller, records, session),
        Via::Hook { event, .. } => identity_in_hook(caller, event, session),
    };
    Resolution { session: session.cloned(), identity }
}

fn session<'r>(caller: &Caller, records: &'r Records) -> Option<&'r Session> {
    let by_id = records.sessions.iter().find(|session| is_named_by(caller, session));
    let id_goes_stale = caller.host.is_some_and(|host| hosts::get(host).quirks.server_id_goes_stale);
    match caller.via {
        Via::Server(Some(joined)) => records.sessions.iter().find(|session| session.id == joined),
        _ if caller.shares_a_daemon() => by_id,
        Via::Hook { event: HookEvent::End, .. } => by_id,
        Via::Hook { continues, .. } => by_id.or_else(|| predecessor(caller, records, continues)),
        Via::Server(None) if id_goes_stale => by_ancestry(caller, records).or(by_id),
        Via::Server(None) | Via::Shell => by_id.or_else(|| by_ancestry(caller, records)),
    }
}

fn is_named_by(caller: &Caller, session: &Session) -> bool {
    caller.host_id.is_some() && session.host_id == caller.host_id
}

/// The session of the nearest host process.
fn by_ancestry<'r>(caller: &Caller, records: &'r Records) -> Option<&'r Session> {
    let has_own_process = |session: &&Session| session.host_id.is_some() && !session.traits.shares_a_daemon;
    let candidates: Vec<&Session> = records.open_sessions().filter(has_own_process).collect();
    if candidates.is_empty() {
        return None;
    }
    let running_in = |process: Process| {
        // A process may have several sessions, of which one has joined.
        let own = candidates.iter().copied().filter(|session| session.process == Some(process));
        own.min_by_key(|session| session.member.is_none())
    };
    if caller.via == Via::Shell {
        caller.ancestry.ancestors().iter().copied().find_map(running_in)
    } else {
        // A server is started by its own host and no other.
        running_in(caller.ancestry.starter()?.process)
    }
}

/// The session that a hook's host had before `/clear`, or joined as before any hook ran.
fn predecessor<'r>(caller: &Caller, records: &'r Records, continues: bool) -> Option<&'r Session> {
    let process = caller.ancestry.starter()?.process;
    records
        .open_sessions()
        .filter(|session| session.process == Some(process))
        .find(|session| session.host_id.is_none() || (continues && session.host == caller.host))
}

/// `--as` comes first, then the session, the pane and `TELEPATHY_NAME`.
fn identity(caller: &Caller, records: &Records, session: Option<&Session>) -> Identity {
    let joined = session.and_then(|session| session.member);
    if let Some(name) = &caller.name {
        if let Some(named) = records.named
            && joined != Some(named)
            && let Some(pane) = pane_member(caller, records)
            && pane != named
        {
            return Identity::WrongName { pane };
        }
        return Identity::Named(name.clone());
    }
    if let Some(member) = joined.or_else(|| pane_member(caller, records)) {
        return Identity::Member(member);
    }
    caller.name_in_environment().map_or(Identity::Unknown, Identity::Named)
}

/// `TELEPATHY_NAME` counts only as a conversation begins, so that a session that left stays out.
fn identity_in_hook(caller: &Caller, event: HookEvent, session: Option<&Session>) -> Identity {
    if let Some(member) = session.and_then(|session| session.member) {
        return Identity::Member(member);
    }
    let is_known = session.is_some_and(|session| is_named_by(caller, session));
    let begins = event == HookEvent::Start || (!is_known && event != HookEvent::End);
    match caller.name_in_environment() {
        Some(name) if begins => Identity::Named(name),
        _ => Identity::Unknown,
    }
}

fn pane_member(caller: &Caller, records: &Records) -> Option<MemberId> {
    if records.panes.is_empty() {
        return None;
    }
    let pane_of = |ancestor: &Process| records.panes.iter().find(|(process, _)| process == ancestor);
    caller.ancestry.ancestors().iter().find_map(pane_of).map(|(_, member)| *member)
}

impl Records {
    fn open_sessions(&self) -> impl Iterator<Item = &Session> {
        self.sessions.iter().filter(|session| !session.ended)
    }
}

impl Resolution {
    /// Whether a hook has something to tell the mailbox about its session. Most have not.
    pub fn needs_recording(&self, caller: &Caller) -> bool {
        match (caller.via, &self.session) {
            (Via::Shell | Via::Server(_) | Via::Hook { event: HookEvent::End, .. }, _) => false,
            (Via::Hook { event: HookEvent::Start, .. }, _) | (_, None) => true,
            (_, Some(session)) if session.ended || !is_named_by(caller, session) => true,
            (_, Some(session)) => session.process.is_none() && caller.ancestry.starter().is_some(),
        }
    }

    /// Whether the caller is the session of a member other than `named`. A shell that shows no host may be the person's.
    pub fn is_bound_to_another(&self, caller: &Caller, named: MemberId) -> bool {
        let own = self.session.as_ref().and_then(Session::bound_to);
        own.is_some_and(|own| own != named)
            && (caller.via != Via::Shell
                || caller.host.is_some()
                || caller.ancestry.starter().is_some_and(|starter| starter.host.is_some()))
    }

    /// The session that a join binds. `member` has the name already, if anyone does. A plain shell has no session.
    pub fn session_to_join(&self, caller: &Caller, member: Option<MemberId>, work_tree: String) -> Option<SessionSpec> {
        if caller.via == Via::Shell && caller.host_id.is_some() {
            // A sandbox hides the host's process; the session's next hook records it.
            return Some(describe(caller, caller.host, None, work_tree));
        }
        let starter = caller.ancestry.starter();
        let host = caller.host.or_else(|| starter?.host);
        if caller.via == Via::Shell && host.is_none() {
            return None;
        }
        if let Some(session) = &self.session {
            // An unknown client may share its parent with a session that is somebody else.
            let is_somebody_else = session.member.is_some() && session.member != member;
            if host.is_some() || caller.via == Via::Server(Some(session.id)) || !is_somebody_else {
                return Some(SessionSpec::known(session.id));
            }
        }
        Some(describe(caller, host, starter.map(|starter| starter.process), work_tree))
    }

    /// The session as a hook sees it.
    pub fn session_to_record(&self, caller: &Caller, work_tree: String) -> SessionSpec {
        let known = self.session.as_ref().map(|session| session.id);
        let process = caller.ancestry.starter().map(|starter| starter.process);
        SessionSpec { known, ..describe(caller, caller.host, process, work_tree) }
    }
}

fn describe(caller: &Caller, host: Option<HostName>, process: Option<Process>, work_tree: String) -> SessionSpec {
    let traits = host.map(|host| hosts::get(host).traits());
    SessionSpec { known: None, host, traits, host_id: caller.host_id.clone(), process, work_tree }
}
