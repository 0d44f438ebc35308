//! Watching launches until their members join.

use std::time::Duration;

use crate::mailbox::Mailbox;
use crate::services::panes;
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::members::launch::JOINS_WITHIN;
use crate::team::members::presence::PresenceState;

const LAUNCH_CHECK: Duration = Duration::from_secs(1);

/// Tells the person of launches that have exited or are late. Returns how soon to look again, if at all.
pub fn watch(mailbox: &Mailbox) -> Result<Option<Duration>> {
    let launches = mailbox.unreported_launches()?;
    for launch in &launches {
        let has_exited = mailbox.member(launch.member)?.presence.state != PresenceState::Starting;
        if has_exited || mailbox.now().since(launch.at) >= JOINS_WITHIN {
            let screen = last_screen(mailbox, launch.member);
            mailbox.as_system().report_launch(launch, screen.as_deref())?;
        }
    }
    Ok((!launches.is_empty()).then_some(LAUNCH_CHECK))
}

/// The end of a member's pane, with each run of blank lines as one.
pub fn last_screen(mailbox: &Mailbox, member: MemberId) -> Option<String> {
    const MOST_LINES: usize = 40;
    let lines = panes::screen_of(mailbox, member).ok()?;
    let mut lines: Vec<&str> = lines.iter().map(|line| line.trim_end()).skip_while(|line| line.is_empty()).collect();
    lines.dedup_by(|line, above| line.is_empty() && above.is_empty());
    Some(lines[lines.len().saturating_sub(MOST_LINES)..].join("\n"))
}
