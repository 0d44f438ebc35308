//! Opens the report, and leads from a line of it to the diff.

use super::{Effects, navigation};
use crate::console::state::{Overlay, State};
use crate::services::when;
use crate::team::error::Result;
use crate::team::mail::search::Place;
use crate::team::work::report::{PERIOD, Report};

pub fn open(state: &mut State, since: Option<&str>) -> Result<()> {
    let since = since.map_or(Ok(state.now - PERIOD), |since| when::parse(since, state.now))?;
    state.overlay = Some(Overlay::Report { since, selected: 0 });
    Ok(())
}

pub fn line_count(report: Option<&Report>) -> usize {
    report.map_or(0, |report| report.shown_lines().count())
}

/// Work that has not been handed in has no diff, so its line leads to the Board.
pub fn follow(state: &mut State, index: usize) -> Effects {
    let line = state.snapshot.report.as_ref().and_then(|report| report.shown_lines().nth(index));
    if let Some(place) = line.and_then(|line| line.request.map(Place::Request).or(line.task.map(Place::Task))) {
        state.overlay = None;
        navigation::go_to(state, place);
    }
    Vec::new()
}
