//! Hooks that cannot do their job. One that fails may be unable to use the database, so it leaves a file.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::mailbox::Mailbox;
use crate::mailbox::store::folder::{Folder, open_small};
use crate::team::error::Result;
use crate::team::members::enforcement::{EnforcementGap, HookSignals};
use crate::team::members::member::Member;
use crate::team::members::presence::PresenceState;
use crate::team::members::restriction::Restriction;
use crate::team::members::session::{Process, Session};
use crate::team::next_step::NextStep;
use crate::text::fingerprint;

/// Longer than any of our tools takes.
const CALL_FOLLOWS_HOOK_WITHIN: Duration = Duration::from_mins(2);

/// Where one session's hooks say that they failed. A hook that is too old for the mailbox says so here, so the
/// file's name and JSON have to stay.
#[derive(Clone)]
pub struct HookErrorFile(PathBuf);

impl HookErrorFile {
    pub fn for_session(mailbox: &Path, host_id: &str) -> Self {
        Self(Folder::new(mailbox).enforcement_gaps().join(format!("session-{:016x}", fingerprint(host_id))))
    }

    /// For a hook that could not read which session it is for.
    pub fn for_process(mailbox: &Path, Process { pid, start, .. }: Process) -> Self {
        Self(Folder::new(mailbox).enforcement_gaps().join(format!("process-{pid}-{start}")))
    }

    fn all_for(mailbox: &Path, session: &Session) -> impl Iterator<Item = Self> {
        let by_id = session.host_id.as_deref().map(|id| Self::for_session(mailbox, id));
        by_id.into_iter().chain(session.process.map(|process| Self::for_process(mailbox, process)))
    }

    /// Does nothing where there is no mailbox.
    pub fn write(&self, gap: &EnforcementGap) {
        if let Ok(mut file) = open_small(&self.0)
            && let Ok(json) = serde_json::to_vec(gap)
        {
            let _ = file.set_len(0).and_then(|()| file.write_all(&json));
        }
    }

    fn read(&self) -> Option<EnforcementGap> {
        let json = fs::read(&self.0).ok()?;
        // A full disk leaves the file empty.
        let unknown = |_| EnforcementGap::new("its hook failed, and could not say why", "").then(NextStep::Diagnose);
        Some(serde_json::from_slice(&json).unwrap_or_else(unknown))
    }
}

impl Mailbox {
    /// A hook of the session has judged a tool call, or the session is over.
    pub fn forget_hook_failures(&self, session: &Session) {
        for file in HookErrorFile::all_for(self.path(), session) {
            let _ = fs::remove_file(file.0);
        }
    }

    /// A tool call has come from `session`. Had its hooks run, one would have recorded that call.
    pub fn check_hook_saw_call(&self, session: &Session) -> Result<()> {
        let (Some(member), Some(host), Some(host_id)) = (session.member, session.host, &session.host_id) else {
            return Ok(());
        };
        let member = self.member(member)?;
        let last_hook = self.last_tool_call(member.id).map_or(member.joined_at, |call| call.at.max(member.joined_at));
        // A dialog can delay a call for any time after its hook.
        if self.now().since(last_hook) >= CALL_FOLLOWS_HOOK_WITHIN && member.presence.state != PresenceState::Prompting
        {
            HookErrorFile::for_session(self.path(), host_id).write(&EnforcementGap::skipped(host));
        }
        Ok(())
    }

    /// Says, for each of `members` that is here, why hooks cannot enforce the rules for it.
    pub(super) fn find_enforcement_gaps(&self, members: &mut [Member]) -> Result<()> {
        let sessions = self.open_sessions()?;
        let gate = self.rules()?.gate;
        for member in members {
            let session = sessions.iter().find(|session| session.member == Some(member.id));
            let mut files = session.into_iter().flat_map(|session| HookErrorFile::all_for(self.path(), session));
            let failure = files.find_map(|file| file.read());
            // A member whose hooks fail shows no sign of life, so silence does not mean that it has gone.
            let may_be_running = failure.is_some() && session.is_some_and(super::sessions::may_be_running);
            let is_here = member.presence.offline_since.is_none() && member.presence.state != PresenceState::Starting;
            if is_here || may_be_running {
                let has_run = member.presence.host.is_some();
                let is_needed = gate || member.restrictions.strongest().is_some_and(Restriction::denies_tools);
                let since_joining = self.now().since(member.joined_at);
                member.presence.unenforced =
                    EnforcementGap::judge(HookSignals { session, failure, has_run, since_joining, is_needed });
            }
        }
        Ok(())
    }
}
