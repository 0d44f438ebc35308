//! Host sessions, and which member each one is.

use std::cmp::Reverse;
use std::time::Duration;

use rusqlite::Row;

use crate::mailbox::mail::post::Post;
use crate::mailbox::store::sql::{Json, maybe_json};
use crate::mailbox::{Lock, Mailbox, Person, System, Tx};
use crate::system::process;
use crate::team::error::{Code, Result};
use crate::team::id::MemberId;
use crate::team::mail::message::Kind;
use crate::team::members::member::{JoinParams, Member, Who};
use crate::team::members::session::{Activity, Parent, Session, SessionId, SessionSpec, SessionState};
use crate::team::next_step::NextStep;
use crate::team::work::checkout::Checkout;

const SESSION: &str = "
    SELECT id, host, traits, host_id, member, process, introduced, started_at, ended,
        (SELECT work_tree FROM checkouts c WHERE c.id = sessions.checkout) AS work_tree,
        former_member, (SELECT name FROM members WHERE members.id = former_member) AS former_name, subagents,
        parent, (SELECT coalesce(p.member, p.former_member) FROM sessions p WHERE p.id = sessions.parent) AS parent_member
    FROM sessions";
/// A guest whose process says nothing about it is shown for this long.
const GUEST_STAY: Duration = Duration::from_hours(1);

impl Mailbox {
    pub fn session(&self, id: SessionId) -> Result<Option<Session>> {
        self.row(&format!("{SESSION} WHERE id = ?"), [id], read_session)
    }

    pub fn session_called(&self, host_id: &str) -> Result<Option<Session>> {
        self.row(&format!("{SESSION} WHERE host_id = ?"), [host_id], read_session)
    }

    /// Newest first.
    pub fn open_sessions(&self) -> Result<Vec<Session>> {
        self.open_sessions_where("true")
    }

    pub(super) fn open_sessions_where(&self, condition: &str) -> Result<Vec<Session>> {
        self.rows(&format!("{SESSION} WHERE NOT ended AND {condition} ORDER BY id DESC"), (), read_session)
    }

    /// The open sessions, newest first, with those that have either id even if they have ended.
    pub fn sessions_open_or_named(&self, id: Option<SessionId>, host_id: Option<&str>) -> Result<Vec<Session>> {
        let mut sessions = self.open_sessions()?;
        if let Some(id) = id
            && !sessions.iter().any(|session| session.id == id)
        {
            sessions.extend(self.session(id)?);
        }
        if let Some(host_id) = host_id
            && !sessions.iter().any(|session| session.host_id.as_deref() == Some(host_id))
        {
            sessions.extend(self.session_called(host_id)?);
        }
        sessions.sort_by_key(|session| Reverse(session.id));
        Ok(sessions)
    }

    /// With no process to look at, as in a shared daemon, recent activity is what shows a session to be live.
    pub(super) fn is_live(&self, member: &Member) -> Result<bool> {
        Ok(member.presence.live || (member.presence.online && !self.open_sessions_of(member.id)?.is_empty()))
    }

    fn open_sessions_of(&self, member: MemberId) -> Result<Vec<SessionId>> {
        self.values("SELECT id FROM sessions WHERE member = ? AND NOT ended", [member])
    }

    /// Running sessions that have not joined.
    pub fn guests(&self) -> Result<Vec<Session>> {
        let mut guests = self.open_sessions_where("coalesce(member, former_member) IS NULL AND host_id NOT NULL")?;
        guests.retain(|session| {
            let recent = self.now().since(session.started_at) < GUEST_STAY;
            let running = session.process.and_then(process::is_running).unwrap_or(recent);
            // A daemon runs on after its sessions have gone.
            running && (recent || !session.traits.shares_a_daemon)
        });
        guests.reverse();
        Ok(guests)
    }
}

impl System<'_> {
    /// A session's first hooks run side by side, and only one of them may join for it.
    pub fn lock_registration(&self) -> Result<Lock> {
        Lock::wait(&self.folder.lock_file("register"), "recording a session")
    }

    /// Records a session that a hook has heard from. One that is known keeps its member.
    pub fn record_session(&self, spec: &SessionSpec) -> Result<Session> {
        self.write(|tx| {
            for session in tx.open_sessions()? {
                if session.process.and_then(process::is_running) == Some(false) {
                    tx.end_session(session.id)?;
                }
            }
            let session = tx.known_session(tx.record_session(spec)?)?;
            session.member.map_or(Ok(()), |member| tx.restore_claims(member))?;
            Ok(session)
        })
    }

    /// Binds a session to a member that is not live, without joining: a shutdown stays in force.
    pub fn rebind(&self, session: SessionId, name: &str) -> Result<()> {
        self.write(|tx| {
            let member = tx.member(tx.find_agent(name)?)?;
            tx.check_not_live(&member, Some(session))?;
            tx.restore_claims(member.id)?;
            tx.bind(session, member.id)
        })
    }

    pub fn set_introduced(&self, session: SessionId, introduced: bool) -> Result<()> {
        self.write(|tx| tx.run("UPDATE sessions SET introduced = ? WHERE id = ?", (introduced, session)).map(drop))
    }

    pub fn set_parent(&self, session: SessionId, parent: Option<SessionId>) -> Result<()> {
        self.write(|tx| tx.run("UPDATE sessions SET parent = ? WHERE id = ?", (parent, session)).map(drop))
    }

    pub fn count_subagents(&self, session: SessionId, change: i64) -> Result<()> {
        let update = "UPDATE sessions SET subagents = max(0, subagents + ?) WHERE id = ?";
        self.write(|tx| tx.run(update, (change, session)).map(drop))
    }

    /// It keeps its member, in case it is resumed.
    pub fn end_session(&self, session: SessionId) -> Result<()> {
        self.write(|tx| tx.end_session(session))
    }
}

impl Person<'_> {
    /// Brings a guest into the team. Its next hook tells it.
    pub fn enlist(&self, guest: &str, name: &str) -> Result<()> {
        let params = JoinParams { name: name.to_owned(), ..JoinParams::default() };
        params.check()?;
        self.write(|tx| {
            let session =
                tx.guests()?.into_iter().chain(tx.detached_sessions()?).find(|session| session.label() == guest);
            let session = session.ok_or_else(|| {
                Code::NoSuchMember.error(format!("there is no guest {guest}"), "Guests are dimmed on the roster.")
            })?;
            let checkout = Checkout { work_tree: session.work_tree.clone(), ..Checkout::default() };
            let spec = SessionSpec::known(session.id);
            let (member, _) = tx.join(&JoinParams { checkout, ..params.clone() }, Some(&spec))?;
            tx.run("UPDATE sessions SET introduced = 0 WHERE id = ?", [session.id])?;
            if let Some(host) = session.host {
                tx.agent(member)?.show_activity(&Activity::new(host, &session, SessionState::Idle, tx.now));
            }
            let text = format!("The person has brought you into the team as {name}.");
            tx.post(
                Post::direct(Kind::Notice, MemberId::PERSON, member, &text).done_as(format!("enlisted {name}"), None),
            )
            .map(drop)
        })
    }
}

impl Tx<'_> {
    pub fn record_session(&self, spec: &SessionSpec) -> Result<SessionId> {
        let SessionSpec { known, host, traits, host_id, process, work_tree } = spec;
        // Two hooks of a new session may race to record it.
        let mut by_host_id = match host_id {
            Some(host_id) => self.session_called(host_id)?,
            None => None,
        };
        // The known session has gone on to a conversation that another once had.
        if let Some(earlier) = by_host_id.take_if(|earlier| known.is_some_and(|known| known != earlier.id)) {
            self.run("UPDATE sessions SET host_id = NULL, ended = 1 WHERE id = ?", [earlier.id])?;
        }
        let Some(id) = by_host_id.map(|session| session.id).or(*known) else {
            let id = self.insert(
                "INSERT INTO sessions (host, traits, host_id, process, checkout, started_at) VALUES (?, ?, ?, ?, ?, ?)",
                (host, traits.map(Json), host_id, process.map(Json), self.checkout_id_at(work_tree)?, self.now),
            )?;
            return Ok(SessionId(id));
        };
        self.run(
            "UPDATE sessions SET host = coalesce(?, host), traits = coalesce(?, traits), host_id = coalesce(?, host_id),
                 process = coalesce(?, process), ended = 0
             WHERE id = ?",
            (host, traits.map(Json), host_id, process.map(Json), id),
        )?;
        Ok(id)
    }

    /// A member has one session, so it is parted from any other that it had.
    pub fn bind(&self, session: SessionId, member: MemberId) -> Result<()> {
        self.unbind(member)?;
        self.complete_launch(member)?;
        self.run("UPDATE sessions SET member = ?, former_member = NULL WHERE id = ?", (member, session)).map(drop)
    }

    /// Refuses a name that a session other than `own` is using.
    pub fn check_not_live(&self, member: &Member, own: Option<SessionId>) -> Result<()> {
        let sessions = self.open_sessions_of(member.id)?;
        if self.is_live(member)? && own.is_none_or(|own| !sessions.contains(&own)) {
            return Err(Code::NameTaken
                .error(format!("{} is in use by a live session", member.name), "Join under another name.")
                .then(NextStep::TakeOver));
        }
        Ok(())
    }

    fn end_session(&self, session: SessionId) -> Result<()> {
        self.close_dialogs(session, None)?;
        self.forget_hook_failures(&self.known_session(session)?);
        self.run("UPDATE sessions SET ended = 1 WHERE id = ?", [session]).map(drop)
    }

    fn known_session(&self, id: SessionId) -> Result<Session> {
        self.session(id)?.ok_or_else(|| Code::NoSuchItem.error("that session is not known", "Join again."))
    }
}

pub(super) fn may_be_running(session: &Session) -> bool {
    session.process.and_then(process::is_running) != Some(false)
}

fn read_session(row: &Row<'_>) -> rusqlite::Result<Session> {
    let former_member = match row.get("former_member")? {
        Some(id) => Some(Who { id, name: row.get("former_name")? }),
        None => None,
    };
    let parent = match row.get("parent_member")? {
        Some(member) => Some(Parent { session: row.get("parent")?, member }),
        None => None,
    };
    Ok(Session {
        id: row.get("id")?,
        host: row.get("host")?,
        traits: maybe_json(row, "traits")?.unwrap_or_default(),
        host_id: row.get("host_id")?,
        member: row.get("member")?,
        former_member,
        parent,
        subagents: row.get("subagents")?,
        process: maybe_json(row, "process")?,
        work_tree: row.get("work_tree")?,
        introduced: row.get("introduced")?,
        started_at: row.get("started_at")?,
        ended: row.get("ended")?,
    })
}
