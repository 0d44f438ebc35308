//! What a call knows about where it comes from. Nothing here decides anything.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value};

use crate::hosts::{self, HookEvent, Host};
use crate::services::locate::{self, Location};
use crate::services::panes;
use crate::system::{env, process};
use crate::team::members::session::{HostName, Process, SessionId};
use crate::team::panes::pane::PaneAddress;

#[derive(Clone, Debug, Default)]
pub struct Caller {
    /// From `--as`.
    pub name: Option<String>,
    /// From `--branch`: the branch whose memory is meant.
    pub branch: Option<String>,
    pub cwd: PathBuf,
    pub via: Via,
    pub host: Option<HostName>,
    /// The host's own id for the session.
    pub host_id: Option<String>,
    /// Where the session was started, if its host says.
    pub project_folder: Option<PathBuf>,
    /// A hook's event comes from a subagent of the session.
    pub is_subagent: bool,
    /// A command has a terminal, which hosts do not usually give theirs.
    pub has_terminal: bool,
    pub environment: Environment,
    pub ancestry: Ancestry,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Via {
    #[default]
    Shell,
    /// An MCP server, with the session that it joined as, if it has.
    Server(Option<SessionId>),
    Hook {
        event: HookEvent,
        /// The conversation follows another in the same session, as after `/clear`.
        continues: bool,
    },
}

/// The `TELEPATHY_*` variables.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub location: Location,
    pub name: Option<String>,
    pub role: Option<String>,
    pub unattended: bool,
}

/// The processes above this one. Most calls never ask, so each part is read on first use.
#[derive(Clone, Debug, Default)]
pub struct Ancestry {
    starter: Arc<OnceLock<Option<ParentProgram>>>,
    ancestors: Arc<OnceLock<Vec<Process>>>,
}

/// The program that started this one, looking past shells.
#[derive(Clone, Copy, Debug)]
pub struct ParentProgram {
    pub process: Process,
    /// The host that its name shows it to be.
    pub host: Option<HostName>,
}

impl Caller {
    /// A command, or an MCP server as it starts.
    pub fn here(name: Option<String>) -> Self {
        let (host, host_id) = host_in_environment();
        let has_terminal = io::stdin().is_terminal() || io::stderr().is_terminal();
        Self {
            name,
            cwd: locate::cwd(),
            host,
            host_id,
            has_terminal,
            environment: Environment::read(),
            ..Self::default()
        }
    }

    /// One call to this MCP server. Some hosts name the session in the call's `meta`.
    pub fn for_server(&self, meta: &Map<String, Value>, joined: Option<SessionId>) -> Self {
        // The folder may have been moved since the server started.
        let server = Self { cwd: std::env::current_dir().unwrap_or_else(|_| self.cwd.clone()), ..self.clone() };
        for host in hosts::ALL {
            if let Some(field) = host.quirks.session_meta_field
                && let Some(id) = meta.get(field).and_then(Value::as_str)
            {
                let host_id = Some(id.to_owned());
                return Self { via: Via::Server(None), host: Some(host.name), host_id, ..server };
            }
        }
        Self { via: Via::Server(joined), ..server }
    }

    pub fn for_hook(host: HostName, host_id: &str, cwd: PathBuf, event: HookEvent, continues: bool) -> Self {
        let project_folder = if hosts::get(host).quirks.shares_a_daemon {
            None
        } else {
            // Hosts set each other's variable, so any will do.
            hosts::ALL.iter().find_map(|host| env(host.quirks.project_variable?))
        };
        Self {
            cwd,
            via: Via::Hook { event, continues },
            host: Some(host),
            host_id: Some(host_id.to_owned()),
            project_folder: project_folder.map(PathBuf::from),
            environment: Environment::read(),
            ..Self::default()
        }
    }

    /// `TELEPATHY_NAME`, except where it may be another session's.
    pub fn name_in_environment(&self) -> Option<String> {
        if self.shares_a_daemon() { None } else { self.environment.name.clone() }
    }

    /// The pane that the caller runs in, except where it may be another session's.
    pub fn terminal(&self) -> Option<PaneAddress> {
        if self.shares_a_daemon() { None } else { panes::own_address() }
    }

    /// The ids of other sessions that the caller's host was started with. They show whose shell started it,
    /// even once that shell has gone.
    pub(super) fn inherited_ids(&self) -> Vec<String> {
        let (Via::Hook { .. }, Some(starter)) = (self.via, self.ancestry.starter()) else { return Vec::new() };
        // A daemon has the variables of whoever happened to start it, which is never one of its own sessions.
        let counts = |host: &&Host| !self.shares_a_daemon() || Some(host.name) == self.host;
        let variables: Vec<&str> =
            hosts::ALL.into_iter().filter(counts).filter_map(|host| host.session_variable).collect();
        let mut inherited = process::environment(starter.process);
        inherited.retain(|(name, id)| variables.contains(&name.as_str()) && Some(id) != self.host_id.as_ref());
        inherited.into_iter().map(|(_, id)| id).collect()
    }

    pub(super) fn shares_a_daemon(&self) -> bool {
        self.host.is_some_and(|host| hosts::get(host).quirks.shares_a_daemon)
    }
}

impl Environment {
    fn read() -> Self {
        Self {
            location: Location::in_environment(),
            name: env("TELEPATHY_NAME"),
            role: env("TELEPATHY_ROLE"),
            unattended: env("TELEPATHY_UNATTENDED").is_some_and(|value| value != "0"),
        }
    }
}

impl Ancestry {
    #[cfg(test)]
    pub fn given(starter: Option<ParentProgram>, ancestors: Vec<Process>) -> Self {
        Self { starter: Arc::new(starter.into()), ancestors: Arc::new(ancestors.into()) }
    }

    pub fn starter(&self) -> Option<ParentProgram> {
        *self.starter.get_or_init(|| {
            let starter = process::starter()?;
            let host = hosts::ALL.iter().find(|host| host.quirks.process_name == Some(starter.name.as_str()));
            Some(ParentProgram { process: starter.process, host: host.map(|host| host.name) })
        })
    }

    /// Nearest first.
    pub fn ancestors(&self) -> &[Process] {
        self.ancestors.get_or_init(|| process::ancestors().map(|ancestor| ancestor.process).collect())
    }
}

/// The host whose variables are set, and its id for the session. One that gives an id comes first.
fn host_in_environment() -> (Option<HostName>, Option<String>) {
    for host in hosts::ALL {
        if let Some(id) = host.session_variable.and_then(env) {
            return (Some(host.name), Some(id));
        }
    }
    let is_marked = |host: &&Host| host.quirks.marker_variable.and_then(env).is_some();
    (hosts::ALL.into_iter().find(is_marked).map(|host| host.name), None)
}
