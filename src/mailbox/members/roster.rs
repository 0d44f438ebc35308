//! The roster: joining, leaving and finding members by name.

use std::collections::HashMap;
use std::path::Path;

use rusqlite::{Params, Row};

use super::lead::not_the_lead;
use super::presence::PresenceFiles;
use super::{launches, restrictions};
use crate::mailbox::mail::post::{Audience, Post};
use crate::mailbox::store::sql::{Json, json, maybe_json, who};
use crate::mailbox::work::attempts::UNFINISHED;
use crate::mailbox::{Agent, Mailbox, Person, System, Tx};
use crate::system::{disk, process};
use crate::team::error::{Code, Error, Result};
use crate::team::id::MemberId;
use crate::team::mail::message::Kind;
use crate::team::members::member::{JoinParams, LEAD_ROLE, MEMBER_ROLE, Member, Status, Who};
use crate::team::members::name::{self, Reserved};
use crate::team::members::presence::{LONGEST_SILENCE, Presence, PresenceSignals, PresenceState};
use crate::team::members::session::{SessionId, SessionSpec};
use crate::team::next_step::NextStep;
use crate::team::panes::pane::{Attachment, BlockReason, PaneSummary};
use crate::team::requests::RequestState;
use crate::team::time::Time;
use crate::team::work::checkout::Checkout;
use crate::text::normalize;

fn select_members(condition: &str) -> String {
    format!(
        "SELECT id, name, members.role, skills, profile, status, branch, joined_at, left_at, unread, worked,
             (SELECT work_tree FROM checkouts c WHERE c.id = members.checkout) AS work_tree,
             attachment, hindrance, launches.at AS launched_at, host, launches.process, {}
         FROM members LEFT JOIN panes ON panes.member = id LEFT JOIN launches ON launches.member = id AND NOT joined {}
         WHERE {condition} AND folded IS NOT NULL",
        restrictions::COLUMNS,
        restrictions::JOIN,
    )
}

/// The members that may not have retired: those with presence files (`?1`), those that joined or left after `?2`,
/// and those whose pane or launch says how they are.
const RECENT: &str = "id IN (
    SELECT value FROM json_each(?1)
    UNION ALL SELECT id FROM members WHERE max(joined_at, coalesce(left_at, 0)) >= ?2
    UNION ALL SELECT member FROM panes UNION ALL SELECT member FROM launches WHERE NOT joined)";

pub struct Joined<'m> {
    pub agent: Agent<'m>,
    pub session: Option<SessionId>,
    /// The name had a member already, which this session took over whole.
    pub returning: bool,
}

impl Mailbox {
    /// Every agent that has not been removed, the lead first. Its cost grows with the mailbox's age.
    pub fn members(&self) -> Result<Vec<Member>> {
        self.members_where("true", (), self.presence_files())
    }

    pub fn members_among(&self, ids: impl IntoIterator<Item = MemberId>) -> Result<Vec<Member>> {
        let ids = Json(Vec::from_iter(ids.into_iter().map(|id| id.0)));
        self.members_where("id IN (SELECT value FROM json_each(?))", [ids], self.presence_files())
    }

    /// The members that count today: not those offline for a day.
    pub fn roster(&self) -> Result<Vec<Member>> {
        let now = self.now();
        let files = self.presence_files();
        let with_files = Vec::from_iter(files.keys().map(|id| id.0));
        let mut members = self.members_where(RECENT, (Json(&with_files), now - LONGEST_SILENCE), files)?;
        for retired in members.extract_if(.., |member| member.presence.is_retired(now)) {
            if with_files.contains(&retired.id.0) && self.signals_of(retired.id).are_final(now) {
                self.put_files_away(retired.id);
            }
        }
        Ok(members)
    }

    /// The member that joined in `work_tree` or was launched into it, unless another that counts today did too, or has
    /// been handed the work there.
    pub fn sole_member_in(&self, work_tree: &Path) -> Result<Option<MemberId>> {
        let query = format!(
            "WITH here AS (SELECT id FROM checkouts WHERE work_tree = ? OR identity = ?)
             SELECT id FROM members WHERE folded IS NOT NULL AND left_at IS NULL AND (checkout IN here OR id IN (
                 SELECT owner FROM attempts WHERE checkout IN here AND {UNFINISHED} AND is_handed_over
             ))"
        );
        let mut found: Vec<MemberId> = self.values(&query, (work_tree.to_string_lossy(), disk::identity(work_tree)))?;
        if found.len() > 1 {
            let current =
                self.members_among(found)?.into_iter().filter(|member| !member.presence.is_retired(self.now()));
            found = current.map(|member| member.id).collect();
        }
        Ok(found.pop().filter(|_| found.is_empty()))
    }

    /// Every member's role, retired members included.
    pub fn roles(&self) -> Result<Vec<String>> {
        self.values("SELECT DISTINCT role FROM members WHERE folded IS NOT NULL", ())
    }

    /// Retired ones included.
    pub fn member_count(&self) -> Result<usize> {
        self.value("SELECT count(*) FROM members WHERE folded IS NOT NULL", ())
    }

    fn members_where(
        &self,
        condition: &str,
        params: impl Params,
        mut files: HashMap<MemberId, PresenceFiles>,
    ) -> Result<Vec<Member>> {
        let now = self.now();
        let mut members = self.rows(&select_members(condition), params, |row| {
            let id = row.get("id")?;
            read_member(row, self.signals(id, files.remove(&id).unwrap_or_default()), now)
        })?;
        members.sort_by_key(|member| (!member.is_lead(), member.id));
        self.find_enforcement_gaps(&mut members)?;
        self.find_wait_reasons(&mut members)?;
        for member in &mut members {
            member.usage = self.usage(member.id);
        }
        Ok(members)
    }

    pub fn member(&self, id: MemberId) -> Result<Member> {
        let query = select_members("id = ?");
        self.row(&query, [id], |row| read_member(row, self.signals_of(id), self.now()))?.ok_or_else(removed)
    }

    pub fn agent(&self, id: MemberId) -> Result<Agent<'_>> {
        let id = self.maybe("SELECT id FROM members WHERE id = ? AND folded IS NOT NULL", [id])?;
        Ok(Agent::new(self, id.ok_or_else(removed)?))
    }

    pub fn agent_named(&self, name: &str) -> Result<Agent<'_>> {
        if name::reserved(name).is_some() {
            return Err(Code::NotAllowed.error(
                format!("an agent cannot act as \"{name}\""),
                "Use the name you joined with. The person speaks only through telepathy-tui.",
            ));
        }
        let former = "SELECT id FROM members WHERE former = ? AND folded IS NOT NULL";
        let id = match self.agent_id(name)? {
            Some(id) => Some(id),
            None => self.maybe(former, [normalize(name)])?,
        };
        match id {
            Some(id) => Ok(Agent::new(self, id)),
            None => Err(self.unknown_name(name)?.then(NextStep::Join)),
        }
    }

    pub fn find_agent(&self, name: &str) -> Result<MemberId> {
        match self.agent_id(name)? {
            Some(id) => Ok(id),
            None => Err(self.unknown_name(name)?),
        }
    }

    fn unknown_name(&self, name: &str) -> Result<Error> {
        let known: Vec<String> = self.values("SELECT name FROM members WHERE folded IS NOT NULL", ())?;
        Ok(name::unknown(name, known.iter().map(String::as_str).chain(["user", "leader"])))
    }

    /// Like [`Self::find_agent`], and also knows `user`, `leader` and `telepathy`.
    pub(in crate::mailbox) fn find_anyone(&self, name: &str) -> Result<MemberId> {
        match name::reserved(name) {
            Some(Reserved::Person) => Ok(MemberId::PERSON),
            Some(Reserved::Leader) => self.leader(),
            Some(Reserved::Telepathy) => Ok(MemberId::TELEPATHY),
            Some(Reserved::Everyone) | None => self.find_agent(name),
        }
    }

    pub fn who(&self, id: MemberId) -> Result<Who> {
        self.row("SELECT id, name FROM members WHERE id = ?", [id], |row| who(row, 0))?.ok_or_else(removed)
    }

    pub(in crate::mailbox) fn agent_id(&self, name: &str) -> Result<Option<MemberId>> {
        self.maybe("SELECT id FROM members WHERE folded = ?", [normalize(name)])
    }
}

impl<'m> System<'m> {
    /// Joins, and binds the calling session if there is one.
    pub fn join(&self, params: &JoinParams, spec: Option<&SessionSpec>) -> Result<Joined<'m>> {
        params.check()?;
        self.write(|tx| {
            let returning = tx.agent_id(&params.name)?.map_or(Ok(false), |id| tx.has_joined_before(id))?;
            let (id, session) = tx.join(params, spec)?;
            Ok(Joined { agent: Agent::new(self.mailbox, id), session, returning })
        })
    }
}

impl Tx<'_> {
    pub fn join(&self, params: &JoinParams, spec: Option<&SessionSpec>) -> Result<(MemberId, Option<SessionId>)> {
        let session = spec.map(|spec| self.record_session(spec)).transpose()?;
        let (id, is_new) = match self.agent_id(&params.name)? {
            Some(id) => {
                if !params.takeover {
                    self.check_not_live(&self.member(id)?, session)?;
                }
                (id, !self.has_joined_before(id)?)
            }
            None => {
                self.check_name_free(&params.name)?;
                (self.add_member(&params.name)?, true)
            }
        };
        let earlier = match session {
            Some(session) => self.session(session)?,
            None => None,
        };
        let was = earlier.as_ref().and_then(|session| session.member);
        if let Some(own) = earlier.and_then(|session| session.bound_to())
            && own != id
        {
            if self.leader()? == id {
                return Err(not_the_lead());
            }
            if self.is_suspended(own)? {
                self.check_not_stopped(own, "a new name is refused")?;
            }
        }
        let member = self.member(id)?;
        if was != Some(id) {
            self.record_if_cut_short(&member)?;
            self.run("UPDATE members SET joined_at = ? WHERE id = ?", (self.now, id))?;
        }
        self.complete_launch(id)?;
        self.record_join_params(&member, params)?;
        self.forget_pane(id)?;
        self.release_from_shutdown(id)?;
        match session {
            Some(session) => self.bind(session, id)?,
            None => self.unbind(id)?,
        }
        let role = self.member(id)?.role;
        // A launched agent joins by its hook, and then again by itself. That is one arrival.
        let was_here = member.presence.online || (was == Some(id) && member.presence.state == PresenceState::Away);
        let news = if is_new {
            Some("joined as")
        } else if params.takeover && was != Some(id) {
            Some("was taken over as")
        } else if !was_here || member.is_shut_down() {
            Some("is back as")
        } else {
            (role != member.role).then_some("now has the role")
        };
        if let Some(news) = news {
            self.post(Post::status(id, &format!("{news} {role}")).step_of(self.started_for(id)?))?;
        }
        self.restore_claims(id)?;
        if was != Some(id) {
            for id in was.into_iter().chain([id]) {
                Agent::new(self, id).forget_activity();
                self.forget_usage(id);
            }
        }
        // Before the bell, so that whoever it wakes finds the member online.
        Agent::new(self, id).show_life();
        Ok((id, session))
    }

    pub fn add_member(&self, name: &str) -> Result<MemberId> {
        let insert = "INSERT INTO members (name, folded, role, joined_at) VALUES (?, ?, ?, ?)";
        self.insert(insert, (name, normalize(name), MEMBER_ROLE, self.now)).map(MemberId)
    }

    fn record_join_params(&self, member: &Member, params: &JoinParams) -> Result<()> {
        let role = params.role().unwrap_or_else(|| member.role.clone());
        let skills =
            if params.preferred_skills.is_empty() { &member.preferred_skills } else { &params.preferred_skills };
        let profile = params.profile.clone().laid_over(member.profile.clone());
        if role == LEAD_ROLE {
            self.vacate_lead_for(member.id)?;
        }
        let status = Status { done: false, ..member.status.clone() };
        let Checkout { branch, work_tree, .. } = &params.checkout;
        let checkout = self.checkout_id_at(work_tree)?;
        self.run(
            "UPDATE members SET role = ?, skills = ?, profile = ?, status = ?, branch = ?, checkout = ?, left_at = NULL
             WHERE id = ?",
            (role, Json(skills), Json(profile), Json(status), branch, checkout, member.id),
        )?;
        self.run("UPDATE members SET terminal = ? WHERE id = ?", (params.terminal.as_ref().map(Json), member.id))?;
        self.restart_waiting(member.id)
    }

    pub fn remove_member(&self, by: MemberId, member: MemberId) -> Result<()> {
        self.end_plans_of(member)?;
        self.release_tasks_of(member)?;
        self.unbind(member)?;
        self.close_requests(RequestState::Withdrawn, |request| {
            request.author.id == member && request.policy().ends_with_author
        })?;
        for table in ["launches", "task_offers", "claims", "expired_claims", "blockers", "group_members", "panes"] {
            self.run(&format!("DELETE FROM {table} WHERE member = ?"), [member])?;
        }
        self.run("UPDATE members SET folded = NULL, role = 'member', checkout = NULL WHERE id = ?", [member])?;
        let task = self.started_for(member)?.filter(|_| by == MemberId::TELEPATHY);
        self.post(Post::status(by, &format!("removed {}", self.who(member)?)).step_of(task))?;
        self.run_due_timers()
    }

    pub fn mark_left(&self, member: MemberId) -> Result<()> {
        self.run("UPDATE members SET left_at = coalesce(left_at, ?) WHERE id = ?", (self.now, member))?;
        self.end_claims_of(member)?;
        self.forget_pane(member)?;
        self.unbind(member)?;
        self.run_due_timers()
    }
}

impl Agent<'_> {
    pub fn me(&self) -> Result<Member> {
        self.member(self.id)
    }

    /// Goes offline at once. Mail keeps coming, for whoever takes the name next.
    pub fn leave(&self) -> Result<()> {
        self.write(|tx| {
            self.check_own_powers()?;
            // The roll call needs its answer.
            tx.check_no_emergency()?;
            if !tx.member(self.id)?.left {
                tx.post(Post::status(self.id, "left").step_of(tx.started_for(self.id)?))?;
            }
            tx.mark_left(self.id)
        })
    }
}

impl Person<'_> {
    pub fn rename(&self, old: &str, new: &str) -> Result<()> {
        name::check(new)?;
        self.write(|tx| {
            let member = tx.who(tx.find_agent(old)?)?;
            if normalize(old) != normalize(new) {
                tx.check_name_free(new)?;
            }
            tx.run(
                "UPDATE members SET name = ?, former = folded, folded = ? WHERE id = ?",
                (new, normalize(new), member.id),
            )?;
            let text = format!("{member} is now called {new}.");
            tx.post(
                Post::new(Kind::Notice, MemberId::PERSON, Audience::Everyone, &text)
                    .done_as(format!("renamed {member} to {new}"), None),
            )
            .map(drop)
        })
    }

    /// Frees the name and ends all that the member had open. What it wrote stays in the timeline.
    pub fn remove(&self, name: &str) -> Result<()> {
        let removed = self.write(|tx| {
            let member = tx.find_agent(name)?;
            tx.remove_member(MemberId::PERSON, member).map(|()| member)
        })?;
        self.delete_files_of(removed);
        Ok(())
    }
}

fn read_member(row: &Row<'_>, signals: PresenceSignals, now: Time) -> rusqlite::Result<Member> {
    let left_at: Option<Time> = row.get("left_at")?;
    // A restored backup has no presence files.
    let mut signals = PresenceSignals { last_seen: signals.last_seen.max(row.get("joined_at")?), ..signals };
    let attachment: Option<Attachment> = maybe_json(row, "attachment")?;
    let block_reason: Option<BlockReason> = row.get("hindrance")?;
    if let Some(Attachment { occupant, .. }) = &attachment {
        let has_ended = occupant.process.and_then(process::is_running) == Some(false);
        signals.is_alive = !has_ended && !block_reason.is_some_and(BlockReason::is_absence);
        signals.died = !signals.is_alive;
        signals.in_pane = true;
        signals.at_prompt = !block_reason.is_some_and(BlockReason::is_passing);
    }
    let presence = match row.get("launched_at")? {
        Some(at) => {
            Presence::of_launch(row.get("host")?, at, launches::is_running(maybe_json(row, "process")?, at, now), now)
        }
        None => Presence::judge(&signals, left_at, now),
    };
    Ok(Member {
        id: row.get("id")?,
        name: row.get("name")?,
        role: row.get("role")?,
        preferred_skills: json(row, "skills")?,
        profile: json(row, "profile")?,
        status: json(row, "status")?,
        checkout: Checkout {
            branch: row.get("branch")?,
            work_tree: row.get::<_, Option<_>>("work_tree")?.unwrap_or_default(),
            ..Checkout::default()
        },
        worked: row.get("worked")?,
        restrictions: restrictions::read(row)?,
        pane: attachment.map(|Attachment { address, kind, .. }| PaneSummary { id: address.id, kind, block_reason }),
        presence,
        left: left_at.is_some(),
        joined_at: row.get("joined_at")?,
        usage: None,
        wait_reason: None,
        unread: row.get("unread")?,
    })
}

fn removed() -> Error {
    Code::NoSuchMember.with_step("that member is no longer on the team", NextStep::Join)
}
