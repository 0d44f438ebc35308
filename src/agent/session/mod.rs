//! Works out which member is calling, so that a session's hooks, MCP server and shell are one.

use std::path::PathBuf;

use super::hosts::{self, Host};
use crate::mailbox::{Agent, Mailbox};
use crate::services::locate::env;
use crate::services::workplace;
use crate::system::process;
use crate::team::claim::Workplace;
use crate::team::error::{Code, Error, Result};
use crate::team::id::MemberId;
use crate::team::pane::PaneAddress;
use crate::team::session::{HostName, Session, SessionId, SessionSpec};

/// Everything a call knows about where it comes from.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    /// From `--as`.
    pub name: Option<String>,
    pub cwd: PathBuf,
    pub host: Option<HostName>,
    /// The host's own id for the session.
    pub host_id: Option<String>,
    pub via: Via,
    /// From `--branch`: the branch whose memory is meant.
    pub branch: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Via {
    #[default]
    Shell,
    /// An MCP server, with the session that it joined as, if it has.
    Server(Option<SessionId>),
}

impl Caller {
    /// A caller as its environment shows it.
    pub fn here(name: Option<String>) -> Self {
        let marked = |host: &&Host| host.markers.iter().any(|marker| env(marker).is_some());
        let with_id = hosts::ALL.iter().find_map(|host| Some((host.name, env(host.session_variable?)?)));
        let host = with_id
            .as_ref()
            .map(|(host, _)| *host)
            .or_else(|| hosts::ALL.iter().copied().find(marked).map(|host| host.name));
        Self {
            name,
            cwd: crate::services::locate::cwd(),
            host,
            host_id: with_id.map(|(_, id)| id),
            via: Via::Shell,
            branch: None,
        }
    }

    /// `TELEPATHY_NAME`, except where it may be another session's.
    pub fn name_in_environment(&self) -> Option<String> {
        env("TELEPATHY_NAME").filter(|_| !self.shares_a_daemon())
    }

    pub fn terminal(&self) -> Option<PaneAddress> {
        crate::services::panes::own_address().filter(|_| !self.shares_a_daemon())
    }

    fn shares_a_daemon(&self) -> bool {
        self.host.is_some_and(HostName::shares_a_daemon)
    }
}

/// A caller at an open mailbox.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub mailbox: &'a Mailbox,
    pub caller: &'a Caller,
}

impl<'a> Call<'a> {
    /// The calling member, which this call shows to be alive.
    pub fn agent(self) -> Result<Agent<'a>> {
        let agent = self.identify()?;
        agent.show_life();
        Ok(agent)
    }

    pub fn identify(self) -> Result<Agent<'a>> {
        let joined = || Ok::<_, Error>(self.session()?.and_then(|session| session.member));
        if let Some(name) = &self.caller.name {
            let named = self.mailbox.agent_named(name)?;
            return match self.mailbox.agent_in_pane()? {
                Some(own) if own.id() != named.id() && joined()? != Some(named.id()) => {
                    let message = format!("this pane is {}, and speaks only as itself", own.me()?.name);
                    Err(Code::NotAllowed.error(message, "Leave out --as."))
                }
                _ => Ok(named),
            };
        }
        if let Some(member) = joined()? {
            return self.mailbox.agent(member);
        }
        if let Some(agent) = self.mailbox.agent_in_pane()? {
            return Ok(agent);
        }
        let hint = match self.caller.via {
            Via::Shell => "Add --as NAME or set TELEPATHY_NAME. New here? `telepathy join NAME` comes first.",
            Via::Server(_) => "Call telepathy_start with a name first.",
        };
        let name = self.caller.name_in_environment();
        self.mailbox
            .agent_named(&name.ok_or_else(|| Code::NoIdentity.error("telepathy does not know who you are", hint))?)
    }

    /// For looking, which needs no identity. A name given with `--as` still has to be right.
    pub fn reader(self) -> Result<Option<MemberId>> {
        match self.agent() {
            Ok(agent) => Ok(Some(agent.id())),
            Err(error) if self.caller.name.is_some() || error.code.exit() == 1 => Err(error),
            Err(_) => Ok(None),
        }
    }

    pub fn workplace(self) -> Workplace {
        workplace::around(&self.caller.cwd)
    }

    pub fn on_branch<T>(self, branch: Option<String>, make: impl FnOnce(Call<'_>) -> Result<T>) -> Result<T> {
        make(Call { caller: &Caller { branch, ..self.caller.clone() }, ..self })
    }

    pub fn memory_place(self) -> Result<Workplace> {
        workplace::for_memory(&self.caller.cwd, self.caller.branch.as_deref())
    }

    /// Whether nobody is there to answer this caller.
    pub fn is_unattended(self) -> Result<bool> {
        Ok(env("TELEPATHY_UNATTENDED").is_some_and(|value| value != "0") || self.mailbox.rules()?.away)
    }

    pub fn session(self) -> Result<Option<Session>> {
        if let Via::Server(Some(own)) = self.caller.via {
            return self.mailbox.session(own);
        }
        let by_id = self.caller.host_id.as_deref().map(|id| self.mailbox.session_called(id)).transpose()?.flatten();
        match self.caller.via {
            _ if self.caller.shares_a_daemon() => Ok(by_id),
            // Claude's server keeps the id that it started with, even after /clear.
            Via::Server(_) if self.caller.host == Some(HostName::Claude) => Ok(self.by_ancestry()?.or(by_id)),
            _ if by_id.is_some() => Ok(by_id),
            _ => self.by_ancestry(),
        }
    }

    /// The session of the nearest host process. A server is started by its own host and no other.
    fn by_ancestry(self) -> Result<Option<Session>> {
        let mut sessions = self.mailbox.open_sessions()?;
        sessions.retain(|session| session.host_id.is_some() && !session.host.is_some_and(HostName::shares_a_daemon));
        if sessions.is_empty() {
            return Ok(None);
        }
        let of = |ancestor: process::Ancestor| {
            let mut own = sessions.iter().filter(|session| session.process == Some(ancestor.process));
            // OpenCode has several sessions to a process, and only one of them may have joined.
            own.clone().find(|session| session.member.is_some()).or_else(|| own.next()).cloned()
        };
        Ok(if self.caller.via == Via::Shell {
            process::ancestors().find_map(of)
        } else {
            process::starter().and_then(of)
        })
    }

    /// The session that joining as `name` binds. A plain shell has none.
    pub fn session_spec(self, name: &str) -> Result<Option<SessionSpec>> {
        let Caller { host, host_id, via, .. } = self.caller;
        let spec = SessionSpec { host: *host, work_tree: self.workplace().work_tree, ..SessionSpec::default() };
        if *via == Via::Shell && host_id.is_some() {
            // A sandbox hides the host's process; the session's next hook records it.
            return Ok(Some(SessionSpec { host_id: host_id.clone(), ..spec }));
        }
        let starter = process::starter();
        let host = host.or_else(|| starter.as_ref().filter(|starter| starter.name == "droid").map(|_| HostName::Droid));
        if *via == Via::Shell && host.is_none() {
            return Ok(None);
        }
        // An unknown client may share its parent with a session that is somebody else.
        let is_own = |session: &Session| {
            host.is_some()
                || *via == Via::Server(Some(session.id))
                || session.member.is_none_or(|member| self.mailbox.find_agent(name) == Ok(member))
        };
        Ok(Some(match self.session()?.filter(is_own) {
            Some(session) => SessionSpec { known: Some(session.id), ..SessionSpec::default() },
            None => {
                SessionSpec { host, host_id: host_id.clone(), process: starter.map(|starter| starter.process), ..spec }
            }
        }))
    }
}
