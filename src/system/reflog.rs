//! What git remembers of where a ref has been.

use super::snapshot::Store;
use crate::team::time::Time;

pub struct Move {
    pub commit: String,
    /// Rounded down to a second.
    pub at: Time,
    /// Such as `commit: Fix a typo`, or `checkout: moving from main to feat`.
    pub message: String,
}

impl Move {
    pub fn action(&self) -> &str {
        self.message.split(':').next().unwrap_or_default()
    }

    /// Whether the commit was written here, and did not come from somewhere else.
    pub fn made_a_commit(&self) -> bool {
        let action = self.action();
        ["commit", "cherry-pick", "revert", "am"].iter().any(|verb| action.starts_with(verb))
            || action.ends_with("(pick)")
    }

    /// Whether it happened at `time` or later, as far as seconds can tell.
    pub const fn is_since(&self, time: Time) -> bool {
        self.at.0 / 1000 >= time.0 / 1000
    }
}

impl Store {
    /// Newest first. Empty if git keeps no log of `name`.
    pub fn reflog(&self, name: &str) -> Vec<Move> {
        let log = self.ask(&["reflog", "show", "--date=unix", "--format=%H %gd %gs", name, "--"]).unwrap_or_default();
        let moves = log.lines().filter_map(|line| {
            let (commit, rest) = line.split_once(' ')?;
            let (seconds, message) = rest.split_once("@{")?.1.split_once('}')?;
            let at = Time(seconds.parse::<i64>().ok()?.saturating_mul(1000));
            Some(Move { commit: commit.to_owned(), at, message: message.trim_start().to_owned() })
        });
        moves.collect()
    }
}
