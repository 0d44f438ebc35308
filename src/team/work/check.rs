//! The person's check, which telepathy runs on a round merged with its base.

use serde::{Deserialize, Serialize};

use super::oid::Oid;
use crate::team::id::ReviewId;
use crate::text::{last_bytes, mask_secrets};

/// How often work goes back to its author by itself before the person is asked.
pub const MOST_REPAIRS: u32 = 2;

word_enum! {
    CheckState {
        Queued = "queued",
        Running = "running",
        Passed = "passed",
        Failed = "failed",
        NotRun = "not_run",
    }
}

/// The check of one round. Its JSON is part of the mailbox's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MergeCheck {
    /// Masked, as the output is.
    pub command: String,
    pub state: CheckState,
    /// The commit of the base that the round was merged with.
    pub base: Option<Oid>,
    /// Its end, or why it could not run.
    pub output: String,
    /// `None` if it was ended at its time limit, or has not ended.
    pub exit_code: Option<i32>,
    pub seconds: u64,
    /// It passed only when it was tried again.
    pub is_flaky: bool,
    /// It was the command that prepares the worktree that failed.
    pub failed_preparing: bool,
    /// That command, masked.
    pub prepare: Option<String>,
    pub base_fails: bool,
    /// The end of the output on the base by itself, if it failed there too.
    pub base_output: Option<String>,
    /// The base passes, and the check fails on this unlanded work, which the round is built on.
    pub failing_parent: Option<ReviewId>,
}

impl MergeCheck {
    pub fn new(command: &str, state: CheckState) -> Self {
        Self {
            command: mask_secrets(command).to_string(),
            state,
            base: None,
            output: String::new(),
            exit_code: None,
            seconds: 0,
            is_flaky: false,
            failed_preparing: false,
            prepare: None,
            base_fails: false,
            base_output: None,
            failing_parent: None,
        }
    }

    pub const fn has_ended(&self) -> bool {
        !matches!(self.state, CheckState::Queued | CheckState::Running)
    }

    pub fn timed_out(&self) -> bool {
        self.exit_code.is_none() && (self.state == CheckState::Failed || self.failed_preparing)
    }

    pub fn blames_author(&self) -> bool {
        self.state == CheckState::Failed && !self.base_fails && self.failing_parent.is_none()
    }

    /// It could not run, or fails on the base too, so it says nothing about the round.
    pub fn is_broken(&self) -> bool {
        self.state == CheckState::NotRun || self.base_fails
    }

    /// This failure, once it is known how the base does by itself.
    pub fn given_base(self, on_base: &Self) -> Self {
        /// What a shell exits with for a command that it cannot run, or cannot find.
        const NO_COMMAND: [Option<i32>; 2] = [Some(126), Some(127)];
        let base_output = Some(on_base.output.clone());
        match on_base.state {
            CheckState::Failed if on_base.failed_preparing || NO_COMMAND.contains(&on_base.exit_code) => {
                // A round that adds the check's script is the first that it can run on.
                let is_alike = (self.failed_preparing, self.exit_code) == (on_base.failed_preparing, on_base.exit_code);
                if is_alike { Self { state: CheckState::NotRun, base_output, ..self } } else { self }
            }
            CheckState::Failed => Self { base_fails: true, base_output, ..self },
            CheckState::Queued | CheckState::Running | CheckState::Passed | CheckState::NotRun => self,
        }
    }

    /// The command that the exit code and the output are of.
    pub fn last_command(&self) -> &str {
        self.prepare.as_deref().filter(|_| self.failed_preparing).unwrap_or(&self.command)
    }

    /// Such as `failed with exit 1`.
    pub fn outcome(&self) -> String {
        let how = match self.exit_code {
            Some(code) => format!("failed with exit {code}"),
            None => format!("was ended after {} s, at its time limit", self.seconds),
        };
        match self.state {
            CheckState::Queued => "is queued".to_owned(),
            CheckState::Running => "is running".to_owned(),
            CheckState::Passed if self.is_flaky => "is flaky: it failed, and then passed".to_owned(),
            CheckState::Passed => "passed".to_owned(),
            CheckState::Failed if let Some(parent) = self.failing_parent => {
                format!("{how}, and fails on {parent} too, which this is built on")
            }
            CheckState::Failed | CheckState::NotRun if self.failed_preparing => {
                format!("was not reached: the :prepare command {how}")
            }
            CheckState::Failed if self.base_fails => format!("{how}, and fails without this change too"),
            CheckState::Failed => how,
            CheckState::NotRun => "could not run".to_owned(),
        }
    }
}

/// As much of a check's output as mail has room for.
pub fn last_lines(output: &str) -> String {
    const MOST_LINES: usize = 60;
    const MOST_BYTES: usize = 6000;
    let lines: Vec<&str> = last_bytes(output, MOST_BYTES).trim_end().lines().collect();
    lines[lines.len().saturating_sub(MOST_LINES)..].join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_the_authors_only_if_the_base_does_better() {
        let ended = |exit_code, failed_preparing| {
            let state = if exit_code == Some(0) { CheckState::Passed } else { CheckState::Failed };
            MergeCheck { exit_code, failed_preparing, ..MergeCheck::new("make", state) }
        };
        for (round, base, is_blamed, state) in [
            ((Some(1), false), (Some(0), false), true, CheckState::Failed),
            ((None, false), (Some(0), false), true, CheckState::Failed),
            ((Some(127), false), (Some(0), false), true, CheckState::Failed),
            ((Some(1), true), (Some(0), false), true, CheckState::Failed),
            ((Some(1), false), (Some(127), false), true, CheckState::Failed),
            ((Some(1), false), (Some(1), false), false, CheckState::Failed),
            ((None, false), (None, false), false, CheckState::Failed),
            ((Some(127), false), (Some(127), false), false, CheckState::NotRun),
            ((Some(1), true), (Some(1), true), false, CheckState::NotRun),
        ] {
            let check = ended(round.0, round.1).given_base(&ended(base.0, base.1));
            assert_eq!((check.blames_author(), check.state), (is_blamed, state), "{round:?} on {base:?}");
            assert_eq!(check.is_broken(), !is_blamed);
        }
    }
}
