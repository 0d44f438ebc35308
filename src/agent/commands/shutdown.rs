//! An agent's part in ending the work.

use crate::agent::reply::Reply;
use crate::agent::session::Call;
use crate::agent::wording;
use crate::team::error::Result;
use crate::team::shutdown::{Announcement, RollEntry};
use crate::text::one_line;

pub fn status(call: Call<'_>) -> Result<Reply> {
    let shutdown = call.mailbox.shutdown(call.reader()?)?;
    let because = |reason: &Option<String>| reason.as_ref().map(|reason| format!(": {}", one_line(reason)));
    let roll_call = shutdown.roll_call.iter().map(|RollEntry { member, answer, reason }| {
        format!("- {member} {answer}{}", because(reason).unwrap_or_default())
    });
    Ok(Reply::new(format!("Team state: {}{}", shutdown.headline(), because(&shutdown.reason).unwrap_or_default()))
        .line(wording::section("Roll call", roll_call))
        .with_all(&shutdown))
}

pub fn confirm(call: Call<'_>) -> Result<Reply> {
    let agent = call.agent()?;
    agent.confirm_shutdown()?;
    let next = match agent.stop_order(agent.id())? {
        Some(_) => "Confirmed. End your turn, and do not wait again.",
        None => "Confirmed. `telepathy wait` waits for the shutdown or for more work.",
    };
    Ok(status(call)?.line(next))
}

pub fn refuse(call: Call<'_>, reason: &str) -> Result<Reply> {
    call.agent()?.refuse_shutdown(reason)?;
    Ok(status(call)?.line("The leader has your reason and decides what follows."))
}

pub fn request(call: Call<'_>, reason: &str) -> Result<Reply> {
    let agent = call.agent()?;
    let request = agent.request_emergency(reason)?;
    let notes = (!agent.is_console_open()).then(|| wording::NO_CONSOLE.to_owned());
    Ok(status(call)?
        .line("Asked the leader for an emergency stop. Pause your own work; `telepathy wait` brings the answer.")
        .with("request", request)
        .notes(notes))
}

pub fn announce(call: Call<'_>, announcement: Announcement, reason: Option<&str>) -> Result<Reply> {
    call.agent()?.announce(announcement, reason)?;
    let undelivered = crate::services::panes::deliver_announcement(call.mailbox)?;
    let next = match announcement {
        Announcement::End => "Control returns to the user.",
        _ => "`telepathy shutdown status` shows who has confirmed.",
    };
    Ok(status(call)?.and(crate::agent::commands::panes::undelivered(&undelivered)).line(next))
}
