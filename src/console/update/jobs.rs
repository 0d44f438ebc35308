//! Telling the person how jobs ended, and what quitting would leave unfinished.

use super::Effects;
use crate::console::event::Effect;
use crate::console::state::{Overlay, State};
use crate::console::workers::Snapshot;
use crate::team::job::{JobState, StoredJob};

pub fn report_ended(state: &mut State, snapshot: &Snapshot) {
    // What had ended before the console opened is not news.
    if state.snapshot.newest.is_none() {
        return;
    }
    for stored in &snapshot.jobs {
        let is_known = state.snapshot.jobs.iter().any(|known| (known.id, known.state) == (stored.id, stored.state));
        match stored.state {
            JobState::Done if !is_known && !stored.news.is_empty() => state.toast_info(&stored.news),
            JobState::Failed if !is_known => state.toast_error(&stored.news),
            JobState::Queued | JobState::Running | JobState::Done | JobState::Failed => {}
        }
    }
}

pub fn quit(state: &mut State) -> Effects {
    let unfinished = |jobs: &[StoredJob], place: &str| -> Vec<String> {
        jobs.iter().filter(|stored| stored.is_unfinished()).map(|stored| format!("{}{place}", stored.job)).collect()
    };
    let mut jobs = unfinished(&state.snapshot.jobs, "");
    for summary in state.other_teams() {
        let place = format!(" in {}", summary.team.name);
        jobs.extend(summary.activity().into_iter().flat_map(|activity| unfinished(&activity.jobs, &place)));
    }
    if jobs.is_empty() {
        return vec![Effect::Quit];
    }
    let question = format!("Quit? This is unfinished, and goes on when a console is open: {}.", jobs.join(", "));
    state.overlay = Some(Overlay::ConfirmQuit(question));
    Vec::new()
}
