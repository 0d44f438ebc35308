//! Decides which team, session and member a caller is. Evidence goes in and a decision comes out:
//! nothing here reads the mailbox or writes anything.

use super::evidence::{Caller, Via};
use crate::hosts::{self, HookEvent};
use crate::services::locate::{Location, Team};
use crate::team::id::MemberId;
use crate::team::members::session::{HostName, Parent, Process, Session, SessionSpec};

/// What the team's mailbox has that bears on who a caller is.
#[derive(Clone, Debug, Default)]
pub struct Records {
    /// The open sessions, newest first, and any ended one that the caller names.
    pub sessions: Vec<Session>,
    /// The process in each pane member's pane.
    pub panes: Vec<(Process, MemberId)>,
    /// The member that `--as` names.
    pub named: Option<MemberId>,
    /// The member that `TELEPATHY_NAME` names.
    pub named_in_environment: Option<MemberId>,
    /// The member that has the caller's worktree to itself.
    pub worktree_owner: Option<MemberId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Resolution {
    pub session: Option<Session>,
    pub identity: Identity,
    /// The member from whose shell the caller's host was started.
    pub parent: Option<MemberId>,
    /// The id that the caller gives is its parent's.
    borrows_id: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Identity {
    /// Its session, its pane or its worktree is this member.
    Member(MemberId),
    /// It only gives a name, which may be nobody's yet.
    Named(String),
    /// It runs in this member's pane, and names another.
    WrongName {
        pane: MemberId,
    },
    /// It is an agent that this member started, and has no name of its own.
    Nested {
        parent: MemberId,
    },
    Unknown,
}

/// The team comes first, since its mailbox has the records.
pub fn team(caller: &Caller, flags: &Location) -> Team {
    // A hook's `cwd` follows the agent's `cd`, even out of the repository.
    flags.choose(&caller.environment.location, caller.project_folder.as_ref().unwrap_or(&caller.cwd))
}

pub fn resolve(caller: &Caller, records: &Records) -> Resolution {
    let unhooked_parent = parent_of_unhooked(caller, records);
    let session = if unhooked_parent.is_some() { None } else { session(caller, records) };
    let parent = unhooked_parent.or_else(|| session?.parent).map(|parent| parent.member);
    let identity = match caller.via {
        Via::Shell | Via::Server(_) => identity(caller, records, session, parent),
        Via::Hook { event, .. } => identity_in_hook(caller, event, session),
    };
    let by_id = records.sessions.iter().find(|session| is_named_by(caller, session));
    let borrows_id = resumes_its_parent(caller, by_id) || heir_to_id(caller, records, by_id).is_some();
    Resolution { session: session.cloned(), identity, parent, borrows_id }
}

/// The session from whose shell a hook's host was started. `inherited_ids` are those in that host's environment.
pub fn parent(caller: &Caller, records: &Records, inherited_ids: &[String]) -> Option<Parent> {
    let by_process = above_own_host(caller)
        .iter()
        .flat_map(|process| records.open_sessions().filter(|session| session.own_process() == Some(*process)));
    let is_inherited = |session: &&Session| session.host_id.as_ref().is_some_and(|id| inherited_ids.contains(id));
    by_process.chain(records.open_sessions().filter(is_inherited)).find_map(as_parent)
}

/// A host whose hooks have not run shows only in its id, which no session has.
fn parent_of_unhooked(caller: &Caller, records: &Records) -> Option<Parent> {
    let has_unknown_id = caller.host_id.is_some() && !records.sessions.iter().any(|each| is_named_by(caller, each));
    if !has_unknown_id || !matches!(caller.via, Via::Shell | Via::Server(None)) || caller.shares_a_daemon() {
        return None;
    }
    // An id goes stale, so the host that started this very process is never its parent.
    if running_in(records, caller.ancestry.starter()?.process).is_some() {
        return None;
    }
    let above = nearest_host(caller, records)?;
    if above.host == caller.host { as_parent(above) } else { None }
}

/// An agent that a nested agent starts answers to the same member.
fn as_parent(session: &Session) -> Option<Parent> {
    session.bound_to().map(|member| Parent { session: session.id, member }).or(session.parent)
}

fn session<'r>(caller: &Caller, records: &'r Records) -> Option<&'r Session> {
    let by_id = records.sessions.iter().find(|session| is_named_by(caller, session));
    let id_goes_stale = caller.host.is_some_and(|host| hosts::get(host).quirks.server_id_goes_stale);
    match caller.via {
        Via::Server(Some(joined)) => records.sessions.iter().find(|session| session.id == joined),
        _ if let Some(child) = heir_to_id(caller, records, by_id) => Some(child),
        _ if resumes_its_parent(caller, by_id) => None,
        _ if caller.shares_a_daemon() => by_id,
        // A subagent's own subagent names only the one that started it.
        Via::Hook { .. } if caller.is_subagent => by_id.or_else(|| by_ancestry(caller, records)),
        Via::Hook { event: HookEvent::End, .. } => by_id,
        // Going on to a guest's conversation is no way out of the team.
        Via::Hook { continues: true, .. } if by_id.is_some_and(|session| session.bound_to().is_none()) => {
            predecessor(caller, records, true).filter(|session| session.bound_to().is_some()).or(by_id)
        }
        Via::Hook { continues, .. } => by_id.or_else(|| predecessor(caller, records, continues)),
        Via::Server(None) if id_goes_stale => by_ancestry(caller, records).or(by_id),
        Via::Server(None) | Via::Shell => by_id.or_else(|| by_ancestry(caller, records)),
    }
}

/// A host inside another may give that one's id, from its environment or by resuming its conversation.
/// The caller then belongs to the inner host.
fn heir_to_id<'r>(caller: &Caller, records: &'r Records, by_id: Option<&Session>) -> Option<&'r Session> {
    let outer = as_parent(by_id?)?;
    let is_inside = |session: &&Session| session.parent == Some(outer) && !is_named_by(caller, session);
    records.open_sessions().find(is_inside)?;
    nearest_host(caller, records).filter(is_inside)
}

/// As `claude --continue` does in a member's shell.
fn resumes_its_parent(caller: &Caller, by_id: Option<&Session>) -> bool {
    matches!(caller.via, Via::Hook { event: HookEvent::Start, continues: true })
        && by_id
            .filter(|session| !session.ended)
            .and_then(Session::own_process)
            .is_some_and(|process| above_own_host(caller).contains(&process))
}

/// The processes above the one that started the caller.
fn above_own_host(caller: &Caller) -> &[Process] {
    let ancestors = caller.ancestry.ancestors();
    let own = caller.ancestry.starter().map(|starter| starter.process);
    match ancestors.iter().position(|process| Some(*process) == own) {
        Some(own) => &ancestors[own + 1..],
        None => &[],
    }
}

fn is_named_by(caller: &Caller, session: &Session) -> bool {
    caller.host_id.is_some() && session.host_id == caller.host_id
}

fn by_ancestry<'r>(caller: &Caller, records: &'r Records) -> Option<&'r Session> {
    if caller.via == Via::Shell {
        return nearest_host(caller, records);
    }
    // A server or a hook is started by its own host and no other.
    records.with_own_process().next()?;
    running_in(records, caller.ancestry.starter()?.process)
}

fn nearest_host<'r>(caller: &Caller, records: &'r Records) -> Option<&'r Session> {
    // With no such session, the processes need not be read.
    records.with_own_process().next()?;
    caller.ancestry.ancestors().iter().find_map(|process| running_in(records, *process))
}

/// A process may have several sessions, of which one has joined.
fn running_in(records: &Records, process: Process) -> Option<&Session> {
    let own = records.with_own_process().filter(|session| session.process == Some(process));
    own.min_by_key(|session| session.bound_to().is_none())
}

/// The session that a hook's host had before `/clear`, or joined as before any hook ran.
fn predecessor<'r>(caller: &Caller, records: &'r Records, continues: bool) -> Option<&'r Session> {
    let process = caller.ancestry.starter()?.process;
    records
        .open_sessions()
        .filter(|session| session.process == Some(process))
        .find(|session| session.host_id.is_none() || (continues && session.host == caller.host))
}

/// `--as` comes first, then the session, the pane, `TELEPATHY_NAME` and the worktree.
fn identity(caller: &Caller, records: &Records, session: Option<&Session>, parent: Option<MemberId>) -> Identity {
    let joined = session.and_then(|session| session.member);
    if let Some(parent) = parent
        && joined != Some(parent)
    {
        // It has its parent's variables and pane, and neither makes it the parent.
        let own_name = if records.named_in_environment == Some(parent) { None } else { caller.name_in_environment() };
        if records.named == Some(parent) {
            return Identity::Nested { parent };
        }
        if joined.is_none() && caller.name.is_none() {
            return own_name.map_or(Identity::Nested { parent }, Identity::Named);
        }
    }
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
    if let Some(name) = caller.name_in_environment() {
        return Identity::Named(name);
    }
    // A session that has not joined is a guest, wherever it works.
    let owner = records.worktree_owner.filter(|owner| session.is_none() && fits_owner(caller, records, *owner));
    owner.map_or(Identity::Unknown, Identity::Member)
}

/// Only a command that names neither itself nor a session. A server's or a hook's session has to join.
pub fn may_be_known_by_worktree(caller: &Caller) -> bool {
    caller.via == Via::Shell && caller.name.is_none() && caller.host_id.is_none()
}

/// Whether nothing shows a caller in the worktree of `owner` to be somebody else.
fn fits_owner(caller: &Caller, records: &Records, owner: MemberId) -> bool {
    // A pane's member runs in its pane, and the caller does not.
    if !may_be_known_by_worktree(caller) || records.panes.iter().any(|(_, member)| *member == owner) {
        return false;
    }
    let runs_in =
        |process: &Process| Vec::from_iter(records.open_sessions().filter(|each| each.process == Some(*process)));
    let nearest = caller.ancestry.ancestors().iter().map(runs_in).find(|sessions| !sessions.is_empty());
    let host = caller.host.or_else(|| caller.ancestry.starter()?.host);
    let is_owners = |session: &Session| session.member == Some(owner) && (host.is_none() || session.host == host);
    match (nearest, host) {
        (Some(sessions), _) => sessions.into_iter().all(is_owners),
        // An agent program that runs in no known session's process is a second one.
        (None, Some(_)) => false,
        // At a terminal, with no sign of a host, it is the person.
        (None, None) => !caller.has_terminal,
    }
}

/// `TELEPATHY_NAME` counts only as a conversation begins, so that a session that left stays out.
fn identity_in_hook(caller: &Caller, event: HookEvent, session: Option<&Session>) -> Identity {
    if let Some(member) = session.and_then(|session| session.member) {
        return Identity::Member(member);
    }
    let is_known = session.is_some_and(|session| is_named_by(caller, session));
    let begins = !caller.is_subagent && (event == HookEvent::Start || (!is_known && event != HookEvent::End));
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
    /// Those that a hook has confirmed, and that their process tells from all others.
    fn with_own_process(&self) -> impl Iterator<Item = &Session> {
        self.open_sessions().filter(|session| session.host_id.is_some() && !session.traits.shares_a_daemon)
    }

    fn open_sessions(&self) -> impl Iterator<Item = &Session> {
        self.sessions.iter().filter(|session| !session.ended)
    }
}

impl Resolution {
    /// Whether a hook has something to tell the mailbox about its session. Most have not.
    pub fn needs_recording(&self, caller: &Caller) -> bool {
        match (caller.via, &self.session) {
            (Via::Shell | Via::Server(_) | Via::Hook { event: HookEvent::End, .. }, _) => false,
            _ if caller.is_subagent => false,
            (_, Some(_)) if self.borrows_id => false,
            (Via::Hook { event: HookEvent::Start, .. }, _) | (_, None) => true,
            (_, Some(session)) if session.ended || !is_named_by(caller, session) => true,
            (_, Some(session)) => session.process.is_none() && caller.ancestry.starter().is_some(),
        }
    }

    /// Whether the caller is the session of a member other than `named`. A shell that shows no host may be the person's.
    pub fn is_bound_to_another(&self, caller: &Caller, named: MemberId) -> bool {
        let own = self.session.as_ref().and_then(Session::bound_to).or(self.parent);
        own.is_some_and(|own| own != named)
            && (caller.via != Via::Shell
                || caller.host.is_some()
                || caller.ancestry.starter().is_some_and(|starter| starter.host.is_some()))
    }

    /// The session that a join binds. `member` has the name already, if anyone does. A plain shell has no session.
    pub fn session_to_join(&self, caller: &Caller, member: Option<MemberId>, work_tree: String) -> Option<SessionSpec> {
        if self.borrows_id {
            return self.session.as_ref().map(|session| SessionSpec::known(session.id));
        }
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
        let mut spec = SessionSpec { known, ..describe(caller, caller.host, process, work_tree) };
        if self.borrows_id {
            // No two sessions are recorded under one id.
            spec.host_id = spec.host_id.zip(process).map(|(id, process)| format!("{id}#{}", process.pid));
        }
        spec
    }
}

fn describe(caller: &Caller, host: Option<HostName>, process: Option<Process>, work_tree: String) -> SessionSpec {
    let traits = host.map(|host| hosts::get(host).traits());
    SessionSpec { known: None, host, traits, host_id: caller.host_id.clone(), process, work_tree }
}
