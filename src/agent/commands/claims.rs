//! Claiming and releasing files.

use crate::agent::reply::Reply;
use crate::agent::session::Call;
use crate::agent::wording;
use crate::services::workplace;
use crate::team::claim::{NewClaim, Workplace};
use crate::team::error::{Code, Result};
use crate::team::limits;
use crate::text::counted;

pub fn claim(call: Call<'_>, paths: &[String], issue: Option<String>, for_member: Option<String>) -> Result<Reply> {
    if paths.is_empty() {
        return Err(Code::BadInput.error("no path was given", "Name the files or folders to claim."));
    }
    if let Some(pattern) = paths.iter().find(|path| path.contains('*')) {
        return Err(Code::BadInput.error(format!("{pattern} is a pattern"), "Name files or folders."));
    }
    let (agent, place) = (call.agent()?, call.workplace());
    let holder = agent.claim(&NewClaim { paths: in_work_tree(call, &place, paths)?, place, issue, for_member })?;
    let claims = agent.claims_of(holder)?;
    Ok(Reply::new(wording::section("Claimed", claims.iter().map(wording::claim)))
        .line("When finished: `telepathy release`.")
        .with("claims", claims)
        .hinted(agent))
}

pub fn release(call: Call<'_>, paths: &[String], pr: Option<&str>) -> Result<Reply> {
    let released = call.agent()?.release(&in_work_tree(call, &call.workplace(), paths)?, pr)?;
    let told = if pr.is_some() { " The team has been told of the PR." } else { "" };
    Ok(Reply::new(format!("Released {}.{told}", counted(released.len(), "claim"))).with("released", released))
}

pub fn list(call: Call<'_>) -> Result<Reply> {
    call.reader()?;
    call.mailbox.upkeep().run_due_timers()?;
    let claims = call.mailbox.claims()?;
    Ok(Reply::new(if claims.is_empty() { "Nothing is claimed. `telepathy claim PATH` claims." } else { "" })
        .lines(claims.iter().map(wording::claim))
        .with("claims", claims))
}

fn in_work_tree(call: Call<'_>, place: &Workplace, paths: &[String]) -> Result<Vec<String>> {
    limits::lines("a path", paths)?;
    paths.iter().map(|path| workplace::inside(place, &call.caller.cwd, path)).collect()
}
