//! What it takes to start a member again: the host, conversation, folder and arguments that it last had.

use std::path::Path;

use crate::mailbox::mail::post::Post;
use crate::mailbox::{Agent, Mailbox, Upkeep};
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::launch::NewLaunch;
use crate::team::member::{Member, Who};
use crate::team::message::Kind;
use crate::team::presence::MemberState;
use crate::team::session::Session;

impl Mailbox {
    /// Those of `members` that are offline without having left, and whose host is known.
    pub fn to_bring_back(&self, members: &[Member]) -> Result<Vec<Who>> {
        let mut found = Vec::new();
        for member in members.iter().filter(|member| member.presence.state == MemberState::Offline && !member.left) {
            if self.comeback(member)?.is_some() {
                found.push(member.who());
            }
        }
        Ok(found)
    }

    /// `None` for a member that never had a host, as one that uses only the commands or lives in a pane.
    pub fn comeback(&self, member: &Member) -> Result<Option<NewLaunch>> {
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
        let Some(launch) = self.launch_of(member.id)? else { return Ok(from_session) };
        let is_its_session =
            |session: &NewLaunch| session.host == launch.host && Path::new(&launch.folder).starts_with(&session.folder);
        let conversation = match from_session {
            Some(session) if is_its_session(&session) => session.conversation,
            // The name has gone to a session that was started by hand.
            Some(session) if launch.joined => return Ok(Some(session)),
            _ => None,
        };
        // Once it has joined, its role is the roster's business.
        let role = if launch.joined { None } else { launch.role };
        Ok(Some(NewLaunch { conversation, role, arguments: launch.arguments, ..plain(launch.host, launch.folder) }))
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

impl Upkeep<'_> {
    /// On the timeline, since whoever ran `up` may not be the person, and the console has one line for its outcome.
    pub fn tell_of_comeback(&self, text: &str) -> Result<()> {
        self.write(|tx| tx.post(Post::direct(Kind::Notice, MemberId::TELEPATHY, MemberId::PERSON, text)).map(drop))
    }
}
