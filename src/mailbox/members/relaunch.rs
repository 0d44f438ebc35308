//! What it takes to start a member again: the host, conversation, folder and arguments that it last had.

use std::path::Path;
use std::time::Duration;

use crate::mailbox::mail::post::Post;
use crate::mailbox::store::sql::json;
use crate::mailbox::{Agent, Lock, Mailbox, System};
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::mail::message::Kind;
use crate::team::members::launch::NewLaunch;
use crate::team::members::member::{Member, Who};
use crate::team::members::presence::PresenceState;
use crate::team::members::session::{HostName, Session};

impl Mailbox {
    /// Those of `members` that are offline without having left, and whose host is known.
    pub fn to_relaunch(&self, members: &[Member]) -> Result<Vec<Who>> {
        let mut found = Vec::new();
        for member in members.iter().filter(|member| member.presence.state == PresenceState::Offline && !member.left) {
            if self.relaunch_spec(member)?.is_some()
                && !self.had_work_tree_removed(member)?
                && !self.is_parked(member.id)?
            {
                found.push(member.who());
            }
        }
        Ok(found)
    }

    /// Where the member's host keeps its settings, such as `$CODEX_HOME`.
    /// The outer `None` is for a member that was never launched in this host, and the inner for the usual folder.
    pub fn settings_folder(&self, member: MemberId, host: HostName) -> Result<Option<Option<String>>> {
        let query = "SELECT folder FROM settings_folders WHERE member = ? AND host = ?";
        self.row(query, (member, host), |row| row.get(0))
    }

    /// Whether its work there is over, as opposed to its folder having gone missing.
    pub fn had_work_tree_removed(&self, member: &Member) -> Result<bool> {
        let was_removed = self.value("SELECT removed_checkout IS checkout FROM members WHERE id = ?", [member.id])?;
        Ok(was_removed && !member.checkout.work_tree.is_empty() && !Path::new(&member.checkout.work_tree).exists())
    }

    /// `None` for a member that never had a host, as one that uses only the commands or lives in a pane.
    pub fn relaunch_spec(&self, member: &Member) -> Result<Option<NewLaunch>> {
        if member.pane.is_some() {
            return Ok(None);
        }
        let session = match self.maybe("SELECT id FROM sessions WHERE member = ?", [member.id])? {
            Some(id) => self.session(id)?,
            None => None,
        };
        let plain = |host, folder| NewLaunch {
            name: member.name.clone(),
            host,
            folder,
            role: None,
            arguments: Vec::new(),
            conversation: None,
            task: None,
            own_window: true,
        };
        let from_session = match session {
            Some(Session { host: Some(host), host_id, work_tree, .. }) => {
                Some(NewLaunch { conversation: host_id, ..plain(host, work_tree) })
            }
            _ => None,
        };
        let query = "SELECT host, work_tree || subfolder AS folder, arguments
                     FROM joined_launches JOIN checkouts ON id = checkout WHERE member = ?";
        let launched = self.row(query, [member.id], |row| {
            Ok(NewLaunch { arguments: json(row, "arguments")?, ..plain(row.get("host")?, row.get("folder")?) })
        })?;
        Ok(match (launched, from_session) {
            (Some(launched), Some(session))
                if launched.host == session.host && Path::new(&launched.folder).starts_with(&session.folder) =>
            {
                Some(NewLaunch { conversation: session.conversation, ..launched })
            }
            // The name has gone to a session that was started by hand.
            (_, Some(session)) => Some(session),
            (Some(launched), None) => Some(launched),
            // It has never joined.
            (None, None) => self.launch_of(member.id)?.filter(|launch| !launch.joined).map(|launch| NewLaunch {
                role: launch.role,
                arguments: launch.arguments,
                ..plain(launch.host, launch.folder)
            }),
        })
    }
}

impl Agent<'_> {
    /// A resumed conversation is the member already, so it is back without joining. Most calls write nothing.
    pub fn note_resumed(&self, conversation: &str) -> Result<()> {
        let launch = self.launch_of(self.id)?;
        if launch.is_some_and(|launch| !launch.joined && launch.conversation.as_deref() == Some(conversation)) {
            self.write(|tx| tx.complete_launch(self.id))?;
        }
        Ok(())
    }
}

impl System<'_> {
    /// Records `offered` as the member's folder, unless it has one.
    pub fn keep_settings_folder(&self, member: MemberId, host: HostName, offered: Option<&str>) -> Result<()> {
        let insert = "INSERT OR IGNORE INTO settings_folders (member, host, folder) VALUES (?, ?, ?)";
        self.write(|tx| tx.run(insert, (member, host, offered)).map(drop))
    }

    pub fn forget_settings_folder(&self, member: MemberId, host: HostName) -> Result<()> {
        self.write(|tx| tx.run("DELETE FROM settings_folders WHERE member = ? AND host = ?", (member, host)).map(drop))
    }

    /// Keeps hosts to starting one at a time. `None` if another `up` still has it after `timeout`.
    pub fn lock_relaunches(&self, timeout: Duration) -> Result<Option<Lock>> {
        Lock::wait_up_to(&self.folder.lock_file("up"), timeout)
    }

    /// On the timeline, since whoever ran `up` may not be the person, and the console has one line for its outcome.
    pub fn announce_relaunch(&self, text: &str) -> Result<()> {
        self.write(|tx| tx.post(Post::direct(Kind::Notice, MemberId::TELEPATHY, MemberId::PERSON, text)).map(drop))
    }
}
