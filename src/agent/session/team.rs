//! Finds the mailbox of a session that is in a team already, wherever it or the mailbox has gone since.

use std::path::PathBuf;

use super::evidence::{Caller, Via};
use crate::services::locate::{self, Team};
use crate::services::registry::Membership;
use crate::system::git::Repo;
use crate::system::{disk, process};
use crate::team::error::{Code, Result};
use crate::team::next_step::NextStep;

/// The mailbox's folder, if the caller is in a member's session or was started from one.
pub fn of_session(caller: &Caller) -> Result<Option<PathBuf>> {
    let Some(membership) = membership(caller) else { return Ok(None) };
    let Some(last_seen) = membership.mailbox() else { return Ok(None) };
    let is_the_teams = |mailbox: &PathBuf| disk::identity(mailbox).as_ref() == Some(&membership.team);
    if is_the_teams(&last_seen) {
        return Ok(Some(last_seen));
    }
    // A process's working folder goes along with a move, though the path that a host reports does not.
    let folders = [membership.process.and_then(process::working_folder), Some(locate::cwd()), Some(caller.cwd.clone())];
    let repositories = folders.into_iter().flatten().filter_map(|folder| Repo::discover(&folder));
    let nearby: Vec<PathBuf> = repositories.map(|repository| Team::mailbox_in(&repository)).collect();
    if let Some(moved) = nearby.iter().find(|mailbox| is_the_teams(mailbox)) {
        return Ok(Some(moved.clone()));
    }
    // Only the mailbox was deleted, or it was put back from a copy.
    if last_seen.parent().is_some_and(|parent| parent.exists()) {
        return Ok(Some(last_seen));
    }
    let message = format!("this session's mailbox at {} was moved or removed", last_seen.display());
    let hint = "If it was moved, open the console in its new place and try again.";
    Err(Code::MailboxReplaced.error(message, hint).then(NextStep::Join))
}

fn membership(caller: &Caller) -> Option<Membership> {
    if let Some(own) = caller.host_id.as_deref().and_then(Membership::of_session) {
        return Some(own);
    }
    if !Membership::any_process_has_one() && caller.via == Via::Shell {
        return None;
    }
    let mut above = caller.ancestry.ancestors().iter().filter_map(|process| Membership::of_process(*process));
    let by_process = above.find(|found| !is_of_a_sibling(caller, found));
    by_process.or_else(|| caller.inherited_ids().iter().find_map(|id| Membership::of_session(id)))
}

/// One process may run several sessions, and a new one does not take after the others.
fn is_of_a_sibling(caller: &Caller, found: &Membership) -> bool {
    matches!(caller.via, Via::Hook { continues: false, .. })
        && !caller.is_subagent
        && found.host_id.is_some()
        && found.process == caller.ancestry.starter().map(|starter| starter.process)
}
