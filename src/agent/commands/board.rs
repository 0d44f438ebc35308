//! One's own status, and what the team shares on the board.

use crate::agent::reply::Reply;
use crate::agent::session::Call;
use crate::agent::wording;
use crate::team::board::{NewDecision, Project, Report};
use crate::team::error::Result;
use crate::text::one_line;

/// Makes the changes, if any, and answers with the caller's status.
pub fn report(call: Call<'_>, report: &Report) -> Result<Reply> {
    let agent = call.agent()?;
    agent.report(report)?;
    let status = agent.me()?.status;
    let summary = one_line(&status.summary());
    let text = if summary.is_empty() { "none. `telepathy status --current TEXT` sets it." } else { &summary };
    Ok(Reply::new(format!("Status: {text}")).with("status", status).hinted(agent))
}

/// With no list, only looks.
pub fn blockers(call: Call<'_>, texts: Option<Vec<String>>) -> Result<Reply> {
    let agent = call.agent()?;
    agent.report(&Report { blockers: texts, ..Report::default() })?;
    let mut blockers = agent.board()?.blockers;
    blockers.retain(|blocker| blocker.member.id == agent.id());
    let next = if blockers.is_empty() { "You have no blockers." } else { "`telepathy blockers --clear` ends them." };
    let listed = blockers.iter().map(|blocker| format!("- {}", one_line(&blocker.text)));
    Ok(Reply::new(wording::section("Your blockers", listed)).line(next).with("blockers", blockers))
}

pub fn decide(call: Call<'_>, new_decision: NewDecision) -> Result<Reply> {
    let agent = call.agent()?;
    let what = new_decision.what.clone();
    agent.report(&Report { decisions: vec![new_decision], ..Report::default() })?;
    let decision = agent.board()?.decisions.into_iter().find(|decision| decision.what == what);
    Ok(Reply::new(wording::section("Decided", decision.iter().map(wording::decision))).with("decision", decision))
}

pub fn milestone(call: Call<'_>, milestone: &str) -> Result<Reply> {
    call.agent()?.report(&Report { milestone: Some(milestone.to_owned()), ..Report::default() })?;
    Ok(Reply::new(format!("Next milestone: {}", one_line(milestone))).with("milestone", milestone))
}

pub fn init_project(call: Call<'_>, project: Project) -> Result<Reply> {
    call.agent()?.init_project(project)?;
    project_status(call)
}

pub fn update_project(call: Call<'_>, change: Project) -> Result<Reply> {
    call.agent()?.update_project(change)?;
    project_status(call)
}

pub fn project_status(call: Call<'_>) -> Result<Reply> {
    call.reader()?;
    let (board, now) = (call.mailbox.board()?, call.mailbox.now());
    let project = board.project.as_ref().map(|project| one_line(&project.summary()));
    let blockers = board
        .blockers
        .iter()
        .map(|each| format!("- {} ({}): {}", each.member, now.age_of(each.since), one_line(&each.text)));
    Ok(Reply::new(format!(
        "Project: {}",
        project.as_deref().unwrap_or("none. `telepathy project init --branch B` starts one.")
    ))
    .lines(board.milestone.as_deref().map(|milestone| format!("Next milestone: {}", one_line(milestone))))
    .line(wording::section("Blockers", blockers))
    .line(wording::section("Decisions", board.decisions.iter().map(wording::decision)))
    .with_all(&board)
    .with("phase", call.mailbox.phase()?))
}
