//! The end of the day: what landed, what waits and why, and what each took. Every front end shows the same lines.

use std::time::Duration;

use serde::Serialize;

use crate::team::id::{RequestId, ReviewId, TaskId};
use crate::team::members::member::Who;
use crate::team::members::usage::{Spent, rounded};
use crate::team::time::Time;
use crate::text::{age, counted};

/// How far back a report goes by default.
pub const PERIOD: Duration = Duration::from_hours(24);
/// The most lines of one section, so that the whole fits on a page.
pub const SECTION_LINES: usize = 15;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub since: Time,
    /// Newest first, like `dropped`.
    pub done: Vec<Line>,
    /// Nearest to done first.
    pub waiting: Vec<Line>,
    /// How many more tasks wait, which nobody has begun.
    pub more_waiting: usize,
    /// Only work that had been begun.
    pub dropped: Vec<Line>,
}

/// A task, or work that was handed in without one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    pub task: Option<TaskId>,
    pub review: Option<ReviewId>,
    /// The review's, which has the diff.
    #[serde(skip)]
    pub request: Option<RequestId>,
    pub title: String,
    pub owner: Option<Who>,
    pub accepted_by: Option<Who>,
    /// How it ended, or what it waits for.
    pub status: String,
    /// `None` until it is begun.
    pub effort: Option<Effort>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Effort {
    /// From its start to its end or to now, waits included.
    pub seconds: Option<u64>,
    pub rounds: usize,
    #[serde(flatten)]
    pub spent: Spent,
}

pub struct Section<'a> {
    pub heading: String,
    pub lines: &'a [Line],
    /// How many did not fit.
    pub more: usize,
}

impl Report {
    /// The sections that are not empty.
    pub fn sections(&self) -> impl Iterator<Item = Section<'_>> {
        let all =
            [("Done", &self.done, 0), ("Waiting", &self.waiting, self.more_waiting), ("Dropped", &self.dropped, 0)];
        all.into_iter().filter(|(_, lines, _)| !lines.is_empty()).map(|(name, lines, unloaded)| {
            let count = lines.len() + unloaded;
            let lines = &lines[..lines.len().min(SECTION_LINES)];
            Section { heading: format!("{name} ({count})"), lines, more: count - lines.len() }
        })
    }

    pub fn shown_lines(&self) -> impl Iterator<Item = &Line> {
        self.sections().flat_map(|section| section.lines)
    }

    /// Of all work that was begun, shown or not.
    pub fn total(&self) -> Total {
        let lines = self.done.iter().chain(&self.waiting).chain(&self.dropped);
        let efforts: Vec<Effort> = lines.filter_map(|line| line.effort).collect();
        Total {
            seconds: Sum::of(efforts.iter().map(|effort| effort.seconds), u64::saturating_add),
            rounds: efforts.iter().map(|effort| effort.rounds).sum(),
            tokens: Sum::of(efforts.iter().map(|effort| Some(effort.spent.tokens?.total())), u64::saturating_add),
            cost: Sum::of(efforts.iter().map(|effort| effort.spent.cost), |one, other| one + other),
        }
    }
}

impl Line {
    /// Such as `tsk-002 Rotate keys`. The title of a review has an id in front already.
    pub fn label(&self) -> String {
        self.task.map_or_else(|| self.title.clone(), |task| format!("{task} {}", self.title))
    }

    /// A cell for each of [`COLUMNS`], with `?` for what is unknown.
    pub fn figures(&self) -> [String; 4] {
        let Some(Effort { seconds, rounds, spent }) = self.effort else { return Default::default() };
        let tokens = spent.tokens.map(|tokens| rounded(tokens.total()));
        [seconds.map(elapsed), Some(rounds.to_string()), tokens, spent.cost.map(dollars)]
            .map(|figure| figure.unwrap_or_else(|| "?".to_owned()))
    }
}

pub const COLUMNS: [&str; 4] = ["time", "rounds", "tokens", "cost"];

/// Figures or [`COLUMNS`], in a fixed width.
pub fn aligned([time, rounds, tokens, cost]: [impl std::fmt::Display; 4]) -> String {
    format!("{time:>7} {rounds:>6} {tokens:>6} {cost:>7}")
}

#[derive(Serialize)]
pub struct Total {
    seconds: Sum<u64>,
    rounds: usize,
    tokens: Sum<u64>,
    cost: Sum<f64>,
}

impl std::fmt::Display for Total {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.seconds.known.is_none() && self.seconds.unknown == 0 {
            return f.write_str("In all: nothing was begun");
        }
        let time = self.seconds.describe("time", elapsed);
        let tokens = self.tokens.describe("tokens", |tokens| format!("{} tokens", rounded(tokens)));
        let cost = self.cost.describe("cost", dollars);
        write!(f, "In all: {time} · {} · {tokens} · {cost}", counted(self.rounds, "round"))
    }
}

/// What is known, and for how many lines nothing is.
#[derive(Serialize)]
struct Sum<T> {
    known: Option<T>,
    unknown: usize,
}

impl<T: Copy> Sum<T> {
    fn of(values: impl Iterator<Item = Option<T>> + Clone, add: fn(T, T) -> T) -> Self {
        Self { unknown: values.clone().filter(Option::is_none).count(), known: values.flatten().reduce(add) }
    }

    fn describe(&self, name: &str, words: fn(T) -> String) -> String {
        match (self.known, self.unknown) {
            (None, _) => format!("{name} unknown"),
            (Some(known), 0) => words(known),
            (Some(known), unknown) => format!("{} ({unknown} unknown)", words(known)),
        }
    }
}

fn elapsed(seconds: u64) -> String {
    match seconds / 3600 {
        hours @ 1..100 => format!("{hours}h{:02}m", seconds / 60 % 60),
        _ => age(Duration::from_secs(seconds)),
    }
}

fn dollars(cost: f64) -> String {
    format!("${cost:.2}")
}
