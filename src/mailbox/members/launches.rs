//! The hosts that were launched for members. A member is on the roster from then on, as starting until it joins.

use rusqlite::Row;

use crate::mailbox::mail::post::Post;
use crate::mailbox::requests::queue::NewRequest;
use crate::mailbox::store::sql::{Json, json, maybe_json};
use crate::mailbox::{Mailbox, System, Tx};
use crate::system::process;
use crate::team::error::{Code, Error, Result};
use crate::team::id::MemberId;
use crate::team::members::launch::{JOINS_WITHIN, Launch, NewLaunch};
use crate::team::members::member::{JoinParams, LEAD_ROLE, Member, Who};
use crate::team::members::presence::PresenceState;
use crate::team::members::session::Process;
use crate::team::panes::pane::PaneAddress;
use crate::team::requests::{RequestKind, RequestState, Subject};
use crate::team::time::Time;
use crate::team::work::checkout::Checkout;
use crate::text::{fenced, mask_arguments, mask_secrets};

const LAUNCH: &str = "
    SELECT member, host, work_tree || subfolder AS folder, role, arguments, conversation, at, process, terminal,
        own_window, is_first, joined
    FROM launches JOIN checkouts ON id = checkout";

impl Mailbox {
    pub fn launch_of(&self, member: MemberId) -> Result<Option<Launch>> {
        self.row(&format!("{LAUNCH} WHERE member = ?"), [member], read_launch)
    }

    /// The launch under this name, if its host still runs. Where a sandbox hides the host, it counts as running.
    pub fn running_launch(&self, name: &str) -> Result<Option<Launch>> {
        let Some(member) = self.agent_id(name)? else { return Ok(None) };
        Ok(self.launch_of(member)?.filter(|launch| self.is_host_running(launch)))
    }

    pub(in crate::mailbox) fn is_host_running(&self, launch: &Launch) -> bool {
        is_running(launch.process, launch.at, self.now())
    }

    /// The members that we opened a window for.
    pub fn members_in_own_windows(&self) -> Result<Vec<MemberId>> {
        self.values("SELECT member FROM launches WHERE own_window AND terminal IS NOT NULL", ())
    }

    /// Those that have not joined, and that the person has not been told of.
    pub fn unreported_launches(&self) -> Result<Vec<Launch>> {
        self.rows(&format!("{LAUNCH} WHERE NOT joined AND NOT reported"), (), read_launch)
    }

    pub(in crate::mailbox) fn awaits_join(&self, member: MemberId) -> bool {
        matches!(self.launch_of(member), Ok(Some(Launch { joined: false, .. })))
    }

    /// Refuses what [`System::record_launch`] or the join would, before anything is made or started.
    pub fn check_launch(&self, launch: &NewLaunch) -> Result<()> {
        let params = join_params(launch);
        params.check()?;
        let member = self.agent_id(&launch.name)?;
        match member.map(|id| self.member(id)).transpose()? {
            Some(member) if member.presence.state == PresenceState::Starting => {
                return Err(in_use(&member, "starting"));
            }
            Some(member) if self.is_live(&member)? => return Err(in_use(&member, "running")),
            Some(_) => {}
            None => self.check_name_free(&launch.name)?,
        }
        if params.role().as_deref() == Some(LEAD_ROLE) {
            self.check_lead_is_free_for(member)?;
        }
        if let Some(task) = launch.task {
            let task = self.task(task)?;
            task.check_may_change_hands()?;
            if let Some(owner) = task.owner.filter(|owner| Some(owner.id) != member) {
                let message = format!("{} belongs to {owner}", task.id);
                return Err(Code::TaskTaken.error(message, "Put it back in the queue first, or name another."));
            }
        }
        Ok(())
    }
}

impl System<'_> {
    /// `checkout` is where its folder is. Of two launches under one name, one is refused. Secrets are not stored.
    pub fn record_launch(&self, launch: &NewLaunch, checkout: &Checkout) -> Result<Who> {
        self.write(|tx| tx.record_launch(launch, checkout))
    }

    /// Adds what has become known of where a launch runs. Once it has a process, this changes nothing and says
    /// `false`, so a launch never has two hosts.
    pub fn locate_launch(
        &self,
        member: MemberId,
        process: Option<Process>,
        pane: Option<&PaneAddress>,
    ) -> Result<bool> {
        self.write(|tx| {
            let locate =
                "UPDATE launches SET process = ?, terminal = coalesce(?, terminal) WHERE member = ? AND process IS NULL";
            if tx.run(locate, (process.map(Json), pane.map(Json), member))? == 0 {
                return Ok(false);
            }
            tx.run("UPDATE members SET terminal = coalesce(?, terminal) WHERE id = ?", (pane.map(Json), member))?;
            Ok(true)
        })
    }

    /// Times out a launch whose window did not open, which frees its name. The person is not told, since the caller
    /// has the error. Says `false` if it has a host after all.
    pub fn abandon_launch(&self, member: MemberId) -> Result<bool> {
        let abandon = "UPDATE launches SET at = ?, reported = 1 WHERE member = ? AND process IS NULL";
        self.write(|tx| Ok(tx.run(abandon, (tx.now - JOINS_WITHIN, member))? > 0))
    }

    /// Restarts the timeout of a launch whose window has not opened. Says `false` if it has a host after all.
    pub fn renew_launch(&self, member: MemberId) -> Result<bool> {
        let renew = "UPDATE launches SET at = ?, reported = 0 WHERE member = ? AND process IS NULL";
        self.write(|tx| Ok(tx.run(renew, (tx.now, member))? > 0))
    }

    pub fn record_kill(&self, member: MemberId) -> Result<()> {
        self.write(|tx| tx.post(Post::status(MemberId::PERSON, &format!("killed {}", tx.who(member)?))).map(drop))
    }

    /// Tells the person, once, that a launch has not joined. `screen` is what its pane shows.
    pub fn report_launch(&self, launch: &Launch, screen: Option<&str>) -> Result<()> {
        self.write(|tx| {
            let unreported =
                "UPDATE launches SET reported = 1 WHERE member = ? AND at = ? AND NOT joined AND NOT reported";
            if tx.run(unreported, (launch.member, launch.at))? == 0 {
                return Ok(());
            }
            let name = tx.who(launch.member)?;
            let (title, advice) = if is_running(launch.process, launch.at, tx.now) {
                (
                    format!("{name} has not joined"),
                    "Its host is probably asking something, such as whether to trust the folder.",
                )
            } else if launch.own_window && (!launch.is_first || tx.run_of(launch.member)?.is_none()) {
                (format!("{name} exited before it joined"), "Deal with the cause, and launch it again.")
            } else {
                // Whoever launched it in their own terminal has seen it end, and autopilot tries again by itself.
                return Ok(());
            };
            let screen = screen.map(|screen| fenced("", &mask_secrets(screen))).unwrap_or_default();
            let text = format!("{advice}\n\n{screen}");
            tx.ask(&NewRequest::for_person(Subject::Terminal, launch.member, &title, &text)).map(drop)
        })
    }
}

impl Tx<'_> {
    pub fn record_launch(&self, launch: &NewLaunch, checkout: &Checkout) -> Result<Who> {
        let NewLaunch { name, host, folder, role, arguments, conversation, task, own_window } = launch;
        self.check_launch(launch)?;
        let known = self.agent_id(name)?;
        let member = known.map_or_else(|| self.add_member(name), Ok)?;
        let is_first = known.is_none() || !self.has_joined_before(member)?;
        let (checkout_id, subfolder) = match folder.strip_prefix(&checkout.work_tree) {
            Some(subfolder) => (self.checkout_id(checkout)?, subfolder),
            None => (self.checkout_id_at(folder)?, ""),
        };
        let arguments = Json(mask_arguments(arguments));
        self.run(
            "REPLACE INTO launches
             (member, host, checkout, subfolder, role, arguments, conversation, at, own_window, is_first)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (member, host, checkout_id, subfolder, role, arguments, conversation, self.now, own_window, is_first),
        )?;
        // The lead's place is taken only by joining.
        let shown_role = join_params(launch).role().filter(|role| role != LEAD_ROLE);
        self.run("UPDATE members SET role = coalesce(?, role), terminal = NULL WHERE id = ?", (shown_role, member))?;
        // An earlier member keeps its checkout until it joins in the new one.
        if is_first {
            let update = "UPDATE members SET branch = ?, checkout = ? WHERE id = ?";
            self.run(update, (&checkout.branch, self.checkout_id(checkout)?, member))?;
        }
        self.withdraw_launch_report(member)?;
        self.post(Post::status(member, &format!("is starting in {host}")).step_of(*task))?;
        if let Some(task) = task {
            self.assign_task(MemberId::TELEPATHY, &self.task(*task)?, Some(member))?;
        }
        self.who(member)
    }

    pub(super) fn has_joined_before(&self, member: MemberId) -> Result<bool> {
        Ok(self.launch_of(member)?.is_none_or(|launch| launch.joined || !launch.is_first))
    }

    /// For a member that has just joined.
    pub fn complete_launch(&self, member: MemberId) -> Result<()> {
        let Some(launch @ Launch { joined: false, .. }) = self.launch_of(member)? else { return Ok(()) };
        self.run("UPDATE launches SET joined = 1 WHERE member = ?", [member])?;
        // If its host has exited, this is some other session.
        if is_running(launch.process, launch.at, self.now) {
            self.run(
                "REPLACE INTO joined_launches (member, host, checkout, subfolder, arguments)
                 SELECT member, host, checkout, subfolder, arguments FROM launches WHERE member = ?",
                [member],
            )?;
        }
        self.withdraw_launch_report(member)
    }

    fn withdraw_launch_report(&self, member: MemberId) -> Result<()> {
        self.close_requests(RequestState::Withdrawn, |request| {
            request.kind() == RequestKind::Terminal && request.author.id == member
        })
    }
}

/// A launch whose window has yet to open has no process, and is given some time for that.
pub(super) fn is_running(process: Option<Process>, launched_at: Time, now: Time) -> bool {
    process.map_or(now.since(launched_at) < JOINS_WITHIN, |process| process::is_running(process) != Some(false))
}

fn join_params(launch: &NewLaunch) -> JoinParams {
    JoinParams { name: launch.name.clone(), role: launch.role.clone(), ..JoinParams::default() }
}

fn in_use(member: &Member, state: &str) -> Error {
    Code::NameTaken.error(format!("{} is already {state}", member.name), "Choose another name, or end that session.")
}

fn read_launch(row: &Row<'_>) -> rusqlite::Result<Launch> {
    Ok(Launch {
        member: row.get("member")?,
        host: row.get("host")?,
        folder: row.get("folder")?,
        role: row.get("role")?,
        arguments: json(row, "arguments")?,
        conversation: row.get("conversation")?,
        at: row.get("at")?,
        process: maybe_json(row, "process")?,
        terminal: maybe_json(row, "terminal")?,
        own_window: row.get("own_window")?,
        is_first: row.get("is_first")?,
        joined: row.get("joined")?,
    })
}
