//! Works out who is calling, so that a session's hooks, MCP server and shell are one member.
//!
//! `evidence` gathers, `resolve` decides, and [`Call`] carries the decision out at a mailbox.

mod evidence;
mod resolve;
mod team;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::path::{Path, PathBuf};

pub use evidence::Caller;
use evidence::Via;
use resolve::{Identity, Records, Resolution};

use crate::mailbox::{Agent, Mailbox};
use crate::services::locate::Location;
use crate::services::{checkout, registry};
use crate::team::error::{Code, Error, Result};
use crate::team::id::MemberId;
use crate::team::members::member::JoinParams;
use crate::team::members::session::{Session, SessionSpec};
use crate::team::next_step::NextStep;
use crate::team::panes::pane::PaneAddress;
use crate::team::work::checkout::Checkout;

impl Caller {
    /// Flags come first, then variables, then the team that the session is in already, then the folder.
    /// A daemon's variables may be another session's, so there the session's team goes before them.
    pub fn mailbox_folder(&self, flags: &Location) -> Result<PathBuf> {
        let is_named = flags.names_a_team() || (self.environment.location.names_a_team() && !self.shares_a_daemon());
        if !is_named && let Some(folder) = team::of_session(self)? {
            return Ok(folder);
        }
        resolve::team(self, flags).folder()
    }

    /// For joining, with which a session whose team is gone starts again where it is.
    pub fn mailbox_folder_to_join(&self, flags: &Location) -> Result<PathBuf> {
        self.mailbox_folder(flags).or_else(|_| resolve::team(self, flags).folder())
    }
}

/// A caller at an open mailbox.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub mailbox: &'a Mailbox,
    pub caller: &'a Caller,
    identified: Option<&'a Cell<Option<MemberId>>>,
}

impl<'a> Call<'a> {
    pub const fn new(mailbox: &'a Mailbox, caller: &'a Caller) -> Self {
        Self { mailbox, caller, identified: None }
    }

    /// So that whoever prints the reply need not work the member out again.
    pub const fn noting_member_in(self, identified: &'a Cell<Option<MemberId>>) -> Self {
        Self { identified: Some(identified), ..self }
    }

    pub fn note_member(self, member: MemberId) {
        self.identified.inspect(|identified| identified.set(Some(member)));
    }

    /// The calling member, which this call shows to be alive.
    pub fn agent(self) -> Result<Agent<'a>> {
        let agent = self.identify()?;
        agent.show_life();
        self.note_member(agent.id());
        Ok(agent)
    }

    pub fn identify(self) -> Result<Agent<'a>> {
        let resolution = self.resolve()?;
        match &resolution.identity {
            Identity::Member(member) => self.mailbox.agent(*member),
            Identity::Named(name) => {
                let agent = self.mailbox.agent_named(name)?;
                Ok(if resolution.is_bound_to_another(self.caller, agent.id()) { agent.borrowed() } else { agent })
            }
            Identity::WrongName { pane } => {
                let message = format!("this pane is {}, and speaks only as itself", self.mailbox.who(*pane)?);
                Err(Code::NotAllowed.error(message, "Leave out --as."))
            }
            Identity::Nested { parent } => Err(self.not_its_parent(*parent)?),
            Identity::Unknown => {
                Err(Code::NoIdentity.with_step("telepathy does not know who you are", NextStep::Identify))
            }
        }
    }

    /// For looking, which needs no identity. A name given with `--as` still has to be right.
    pub fn reader(self) -> Result<Option<MemberId>> {
        match self.agent() {
            Ok(agent) => Ok(Some(agent.id())),
            Err(error) if self.caller.name.is_some() || error.code.is_system_failure() => Err(error),
            Err(_) => Ok(None),
        }
    }

    /// The name that the caller gives, if no member has it yet.
    pub fn newcomer(self) -> Result<Option<String>> {
        let Identity::Named(name) = self.resolve()?.identity else { return Ok(None) };
        match self.mailbox.agent_named(&name) {
            Err(error) if error.code == Code::NoSuchMember => Ok(Some(name)),
            _ => Ok(None),
        }
    }

    /// The member that is there for as long as this MCP server runs. A name alone is not enough,
    /// since the session may yet have to join under it, and a daemon's server outlives its session.
    pub fn present_member(self) -> Result<Option<MemberId>> {
        match self.session()? {
            Some(session) if !session.traits.shares_a_daemon => Ok(session.member),
            _ => Ok(None),
        }
    }

    pub fn session(self) -> Result<Option<Session>> {
        Ok(self.resolve()?.session)
    }

    /// The session that joining as `name` binds. A plain shell has none.
    pub fn session_spec(self, name: &str) -> Result<Option<SessionSpec>> {
        let member = self.mailbox.find_agent(name).ok();
        let resolution = self.resolve()?;
        if let Some(parent) = resolution.parent
            && member == Some(parent)
        {
            return Err(self.not_its_parent(parent)?);
        }
        Ok(resolution.session_to_join(self.caller, member, self.checkout()?.work_tree))
    }

    /// The pane of the session that joins as `name`.
    pub fn terminal(self, name: &str) -> Option<PaneAddress> {
        self.caller.terminal().or_else(|| self.mailbox.running_launch(name).ok()??.terminal)
    }

    fn not_its_parent(self, parent: MemberId) -> Result<Error> {
        let parent = self.mailbox.who(parent)?;
        let message = format!("you were started by {parent}, and its name and mail are not yours");
        let hint = format!("Give {parent} your result, or join under a name of your own.");
        Ok(Code::NotAllowed.error(message, hint).then(NextStep::Join))
    }

    /// Keeps a session in this team wherever it goes, for as long as the team's rules bind it.
    pub fn keep_in_team(self, session: &Session) {
        if session.bound_to().is_some() || session.parent.is_some() {
            registry::remember_session(self.mailbox.path(), session);
        } else {
            registry::forget_session(self.mailbox.path(), session);
        }
    }

    /// A hook's session. A new one is recorded, as a guest or under the name that it was launched with.
    pub fn register_session(self) -> Result<Option<Session>> {
        let Self { mailbox, caller, .. } = self;
        let resolution = self.resolve()?;
        if !resolution.needs_recording(caller) {
            return Ok(resolution.session);
        }
        let _lock = mailbox.as_system().lock_registration()?;
        let checkout = self.checkout()?;
        let spec = resolution.session_to_record(caller, checkout.work_tree.clone());
        let session = self.find_parent(mailbox.as_system().record_session(&spec)?)?;
        // Another hook of the session may have joined meanwhile.
        let (Identity::Named(name), None) = (resolution.identity, session.member) else { return Ok(Some(session)) };
        if session.parent.is_some_and(|parent| mailbox.find_agent(&name).ok() == Some(parent.member)) {
            return Ok(Some(session));
        }
        // Only a fresh start is a join. Anything else must not undo a shutdown.
        if matches!(caller.via, Via::Hook { continues: true, .. }) && mailbox.find_agent(&name).is_ok() {
            mailbox.as_system().rebind(session.id, &name)?;
        } else {
            let role = caller.environment.role.clone();
            let params = JoinParams { name, role, checkout, terminal: caller.terminal(), ..JoinParams::default() };
            mailbox.as_system().join(&params, Some(&SessionSpec::known(session.id)))?;
        }
        mailbox.session(session.id)
    }

    fn find_parent(self, session: Session) -> Result<Session> {
        let parent = resolve::parent(self.caller, &self.records()?, &self.caller.inherited_ids());
        // A host in the background loses its ancestors, and keeps its parent through /clear.
        let keeps_its_own = parent.is_none() && !matches!(self.caller.via, Via::Hook { continues: false, .. });
        if parent == session.parent || keeps_its_own || parent.is_some_and(|parent| parent.session == session.id) {
            return Ok(session);
        }
        self.mailbox.as_system().set_parent(session.id, parent.map(|parent| parent.session))?;
        Ok(Session { parent, ..session })
    }

    /// Where the caller works. Its records follow if the folder has been moved.
    pub fn checkout(self) -> Result<Checkout> {
        let cwd = &self.caller.cwd;
        for checkout in checkout::enclosing(cwd) {
            self.mailbox.as_system().follow_move(&checkout)?;
        }
        let member = self.identify().and_then(|agent| agent.me());
        let checkout = match member.map(|member| member.checkout.work_tree) {
            Ok(home) if !home.is_empty() => checkout::of_member(cwd, Path::new(&home), self.mailbox.path()),
            _ => checkout::discover(cwd),
        };
        self.mailbox.as_system().follow_move(&checkout)?;
        Ok(checkout)
    }

    pub fn on_branch<T>(self, branch: Option<String>, make: impl FnOnce(Call<'_>) -> Result<T>) -> Result<T> {
        make(Call { caller: &Caller { branch, ..self.caller.clone() }, ..self })
    }

    pub fn memory_checkout(self) -> Result<Checkout> {
        checkout::for_memory(&self.caller.cwd, self.caller.branch.as_deref())
    }

    /// Whether nobody is there to answer this caller.
    pub fn is_unattended(self) -> Result<bool> {
        Ok(self.caller.environment.unattended || self.mailbox.rules()?.away)
    }

    fn resolve(self) -> Result<Resolution> {
        Ok(resolve::resolve(self.caller, &self.records()?))
    }

    fn records(self) -> Result<Records> {
        let Self { mailbox, caller, .. } = self;
        let joined = if let Via::Server(joined) = caller.via { joined } else { None };
        let sessions = mailbox.sessions_open_or_named(joined, caller.host_id.as_deref())?;
        let panes = mailbox.panes()?;
        let panes = panes.iter().filter_map(|pane| Some((pane.attachment.occupant.process?, pane.member.id))).collect();
        // A name that is nobody's is reported by whoever needs the member.
        let member_called = |name: &Option<String>| Some(mailbox.agent_named(name.as_deref()?).ok()?.id());
        let named = member_called(&caller.name);
        let named_in_environment = member_called(&caller.environment.name);
        let worktree_owner = if resolve::may_be_known_by_worktree(caller) { self.worktree_owner()? } else { None };
        Ok(Records { sessions, panes, named, named_in_environment, worktree_owner })
    }

    /// The member that has the caller's worktree to itself. The main checkout is the person's too, so it has none.
    pub fn worktree_owner(self) -> Result<Option<MemberId>> {
        checkout::enclosing_worktree(&self.caller.cwd)
            .map_or(Ok(None), |worktree| self.mailbox.sole_member_in(&worktree))
    }
}
