//! The other teams: their news, and going to one.

use super::{Effects, alerts, attention, show_request};
use crate::console::event::Effect;
use crate::console::state::{Drawn, Motion, Overlay, Pane, State};
use crate::console::workers::{TeamActivity, TeamSummary};
use crate::team::error::{Code, Result};
use crate::team::id::RequestId;
use crate::text::normalize;

pub fn summaries_read(state: &mut State, teams: Vec<TeamSummary>) -> Effects {
    let before = std::mem::replace(&mut state.teams, teams);
    if let Some(own) = state.teams.iter().find(|summary| summary.team.mailbox == state.mailbox) {
        state.name.clone_from(&own.team.name);
    }
    // What was already waiting when watching began is not news.
    let news = |summary: &TeamSummary| {
        let fresh = TeamActivity::default();
        let earlier = match before.iter().find(|earlier| earlier.team.mailbox == summary.team.mailbox) {
            Some(earlier) => earlier.activity()?,
            None if before.is_empty() => return None,
            None => &fresh,
        };
        let now = summary.activity()?;
        let newest = earlier.latest_for_person.as_ref().map(|message| message.id);
        let mail = now.latest_for_person.as_ref().filter(|message| Some(message.id) > newest);
        Some((summary.team.name.clone(), alerts::alert_text(&earlier.waiting, &now.waiting, mail)?))
    };
    let news: Vec<_> = state.teams.iter().filter_map(news).collect();
    news.iter().flat_map(|(team, text)| alerts::alert(state, team, text)).collect()
}

/// Carries over what belongs to the person and their terminal, when `state` takes the place of `left` on screen.
pub fn carry_over(state: &mut State, left: &mut State, request: Option<RequestId>) {
    state.preferences = left.preferences.clone();
    state.teams = std::mem::take(&mut left.teams);
    state.held_key = std::mem::take(&mut left.held_key);
    state.alerted = std::mem::take(&mut left.alerted);
    state.overdue = std::mem::take(&mut left.overdue);
    state.uptime = left.uptime;
    state.now = left.now;
    // Time in another team is time away from this one.
    attention::track_absence(state);
    attention::note_input(state);
    // Its first snapshot would otherwise announce what the person has come to see.
    state.alerted.insert(state.name.clone(), state.uptime);
    // Nothing that was on screen when it was left counts as on screen now.
    state.drawn = Drawn::default();
    state.queue.drawn(None, state.uptime);
    if let Some(request) = request {
        show_request(state, request);
        state.pane = Pane::Main;
    }
    state.toast_info(format!("Now in {}", state.name));
}

/// Opens the first request of the next team that has one, going round them by name.
pub fn next_request(state: &State) -> Option<Effect> {
    let own = state.teams.iter().position(|summary| summary.team.mailbox == state.mailbox).unwrap_or(0);
    let (before, after) = state.teams.split_at(own);
    after.iter().chain(before).filter(|summary| summary.team.mailbox != state.mailbox).find_map(|summary| {
        let request = summary.activity()?.waiting.first()?.id;
        Some(Effect::SwitchTeam(summary.team.clone(), Some(request)))
    })
}

pub fn switch(state: &State, name: &str) -> Result<Effects> {
    Ok(switch_to(state, find(state, name)?))
}

fn switch_to(state: &State, TeamSummary { team, .. }: &TeamSummary) -> Effects {
    if team.mailbox == state.mailbox { Vec::new() } else { vec![Effect::SwitchTeam(team.clone(), None)] }
}

pub fn move_in_list(state: &mut State, motion: Motion) {
    let mailboxes: Vec<_> = state.teams.iter().map(|summary| &summary.team.mailbox).collect();
    let selected = motion.through(&mailboxes, state.selected_team().map(|summary| &summary.team.mailbox)).cloned();
    state.overlay = Some(Overlay::Teams(selected));
}

pub fn open_selected(state: &mut State) -> Effects {
    let Some(effects) = state.selected_team().map(|selected| switch_to(state, selected)) else { return Vec::new() };
    state.overlay = None;
    effects
}

pub fn forget(state: &State, name: &str) -> Result<Effects> {
    let team = &find(state, name)?.team;
    if team.mailbox == state.mailbox {
        return Err(Code::WrongState.error(format!("{} is the team on screen", team.name), "Go to another first."));
    }
    Ok(vec![Effect::ForgetTeam(team.clone())])
}

/// By its whole name, or by a beginning that only one has.
fn find<'a>(state: &'a State, name: &str) -> Result<&'a TeamSummary> {
    let typed = normalize(name.trim());
    if let Some(exact) = state.teams.iter().find(|summary| normalize(&summary.team.name) == typed) {
        return Ok(exact);
    }
    let candidates: Vec<_> =
        state.teams.iter().filter(|summary| normalize(&summary.team.name).starts_with(&typed)).collect();
    let message = match candidates.as_slice() {
        [only] => return Ok(only),
        [] => format!("no known team is called {name}"),
        _ => format!("several teams begin with {name}"),
    };
    Err(Code::NoSuchItem.error(message, ":team alone lists them."))
}
