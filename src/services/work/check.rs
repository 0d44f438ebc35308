//! Runs the person's check on a round merged with its base, in the landing worktree.

use std::path::Path;
use std::time::{Duration, Instant};

use super::base;
use super::land::{LONGEST_WAIT, with_locked_repo};
use crate::mailbox::{Lock, Mailbox};
use crate::services::locate;
use crate::system::git::{LockedRepo, Tip};
use crate::system::shell::{self, Ending};
use crate::team::error::{Error, Result};
use crate::team::id::ReviewId;
use crate::team::work::check::{CheckState, MergeCheck};
use crate::team::work::landing::Defect;
use crate::team::work::lifecycle::Stage;
use crate::team::work::oid::Oid;
use crate::team::work::review::{Changes, Review};
use crate::team::work::settings::WorkSettings;
use crate::text::mask_secrets;

/// Each report of the output so far wakes every reader of the mailbox.
const REPORT_INTERVAL: Duration = Duration::from_secs(2);

/// For a round that waits for its check, or whose check is to be run again. After an error, the caller has to
/// [`give_up_check`].
pub fn check(mailbox: &Mailbox, id: ReviewId) -> Result<()> {
    let review = mailbox.review(id)?;
    let (system, settings) = (mailbox.as_system(), mailbox.work_settings()?);
    if ![Stage::Checking, Stage::InReview, Stage::Accepted].contains(&review.stage) {
        // A landing runs its own.
        return if review.stage == Stage::Queued { Ok(()) } else { system.forget_check(&review) };
    }
    let mut defect = None;
    if settings.check_before_review().is_some() {
        defect = with_locked_repo(mailbox, &review, LONGEST_WAIT, |locked| {
            check_merged(mailbox, locked, &review, &settings)
        })?;
    }
    let now = mailbox.review(id)?;
    if now.round != review.round {
        // The new round has its own job.
        return Ok(());
    }
    if mailbox.work_settings()? != settings {
        return check(mailbox, id);
    }
    system.forget_check(&now)?;
    match (now.stage, defect) {
        (Stage::Checking, Some(defect)) => system.report_defect(&now, defect).map(drop),
        (Stage::Checking, None) => system.pass_to_reviewers(&now),
        _ => Ok(()),
    }
}

/// So that no round waits for a check that will not come.
pub fn give_up_check(mailbox: &Mailbox, id: ReviewId, error: &Error) -> Result<()> {
    let review = mailbox.review(id)?;
    if let Some(check) = review.merge_check.as_ref().filter(|check| !check.has_ended()) {
        mailbox.as_system().record_check(&review, &not_run(check.clone(), error))?;
    }
    if review.stage == Stage::Checking { mailbox.as_system().pass_to_reviewers(&review) } else { Ok(()) }
}

fn check_merged(
    mailbox: &Mailbox,
    locked: &LockedRepo<'_>,
    review: &Review,
    settings: &WorkSettings,
) -> Result<Option<Defect>> {
    let Changes { start, tree, base_branch, needs_landing, .. } = &review.changes;
    let tip = base_branch.as_deref().map(|base| base::tip_with_tree(mailbox, locked.repo, base)).transpose()?.flatten();
    let (mut trees, mut parent) = ((start.clone(), tree.clone()), None);
    let parents = mailbox.unlanded_parents(review)?;
    // Work in the base's own checkout is checked as it was handed in, and so is work that cannot be merged yet.
    if let (true, Some(base), Some(tip)) = (needs_landing, base_branch, &tip)
        && let Some(onto) = with_parents(locked, &parents, base, tip)?
    {
        let merged = locked.merge(base, &onto, start, tree)?;
        if !merged.is_clean {
            return Ok(Some(Defect::Conflicts(merged.conflicts)));
        }
        trees = (onto.tree, merged.tree);
        parent = parents.last().map(|parent| (parent.id, &tip.tree));
    }
    let checker = Checker { mailbox, locked, review, settings, base: tip.as_ref().map(|tip| &tip.commit) };
    Ok(checker
        .check_merge(&trees.0, &trees.1, parent)?
        .filter(MergeCheck::blames_author)
        .map(|check| Defect::of_check(&check)))
}

/// The base as it will be when this work's turn comes. `None` if the work before it conflicts.
fn with_parents(locked: &LockedRepo<'_>, parents: &[Review], base: &str, tip: &Tip) -> Result<Option<Tip>> {
    let mut onto = Tip { commit: tip.commit.clone(), tree: tip.tree.clone() };
    for Review { changes, .. } in parents {
        let merged = locked.merge(base, &onto, &changes.start, &changes.tree)?;
        if !merged.is_clean {
            return Ok(None);
        }
        onto.tree = merged.tree;
    }
    Ok(Some(onto))
}

/// Checks trees for one round, and keeps that round's record up to date.
#[derive(Clone, Copy)]
pub(super) struct Checker<'a> {
    pub mailbox: &'a Mailbox,
    pub locked: &'a LockedRepo<'a>,
    pub review: &'a Review,
    pub settings: &'a WorkSettings,
    /// The tip that the trees were made on.
    pub base: Option<&'a Oid>,
}

impl Checker<'_> {
    /// Checks `merged`, and if that fails, `without` to see whose fault it is. `None` if nobody waits for it any more.
    /// If `without` has unlanded work in it, `parent` is the nearest such work, with the tree of the base by itself.
    pub fn check_merge(
        self,
        without: &Oid,
        merged: &Oid,
        parent: Option<(ReviewId, &Oid)>,
    ) -> Result<Option<MergeCheck>> {
        let compared = || {
            if let Some(passed) = self.mailbox.earlier_pass(merged, self.settings)? {
                return Ok(Some(passed));
            }
            let Some(check) = self.result_on(merged, true)? else { return Ok(None) };
            if check.state != CheckState::Failed {
                return Ok(Some(check));
            }
            // An earlier pass of the base will not do, since it may be the machine that has broken since.
            let Some(on_base) = self.result_on(without, false)? else { return Ok(None) };
            let compared = check.clone().given_base(&on_base);
            let Some((parent, base)) = parent.filter(|_| compared.is_broken()) else { return Ok(Some(compared)) };
            Ok(self.result_on(base, false)?.map(|on_base| match check.given_base(&on_base) {
                check if check.is_broken() => check,
                check => MergeCheck { failing_parent: Some(parent), ..check },
            }))
        };
        let check = compared().unwrap_or_else(|error: Error| Some(not_run(self.new_check(CheckState::NotRun), &error)));
        let check = check.map(|check| MergeCheck { base: self.base.cloned(), ..check });
        match &check {
            Some(check) => self.mailbox.as_system().record_check(self.review, check)?,
            None => self.mailbox.as_system().forget_check(self.review)?,
        }
        Ok(check)
    }

    /// A failure is tried once more, unless it took all the time that there was.
    fn result_on(self, tree: &Oid, shows_output: bool) -> Result<Option<MergeCheck>> {
        let Self { mailbox, locked, settings, base, .. } = self;
        let Some(_lock) = self.wait_for_other_teams()? else { return Ok(None) };
        if shows_output {
            mailbox.as_system().record_check(self.review, &self.new_check(CheckState::Running))?;
        }
        let run = || self.run(&locked.check_out_tree(tree, base)?, shows_output);
        let Some(mut result) = run()? else { return Ok(None) };
        if result.state == CheckState::Failed && result.exit_code.is_some() {
            let Some(again) = run()? else { return Ok(None) };
            result = match again.state {
                // The output worth reading is that of the failure.
                CheckState::Passed => MergeCheck { is_flaky: true, output: result.output, ..again },
                _ => again,
            };
        }
        mailbox.as_system().keep_result(tree, settings, &result)?;
        Ok(Some(result))
    }

    /// Two suites at once can take far longer than one after the other.
    fn wait_for_other_teams(self) -> Result<Option<Lock>> {
        let file = locate::cache_folder()?.join("check.lock");
        while self.is_wanted() {
            if let Some(lock) = Lock::wait_up_to(&file, Duration::from_secs(10))? {
                return Ok(Some(lock));
            }
        }
        Ok(None)
    }

    fn run(self, worktree: &Path, shows_output: bool) -> Result<Option<MergeCheck>> {
        let WorkSettings { prepare, check, time_limit, .. } = self.settings;
        let mut result = self.new_check(CheckState::Running);
        let (began, mut reported_at) = (Instant::now(), None::<Instant>);
        for (line, is_preparing) in [(prepare, true), (check, false)] {
            let Some(line) = line else { continue };
            let ran = shell::run(line, worktree, *time_limit, &mut |output| {
                if shows_output
                    && output != result.output
                    && reported_at.is_none_or(|at| at.elapsed() >= REPORT_INTERVAL)
                {
                    (result.output, reported_at) = (output.to_owned(), Some(Instant::now()));
                    // Only progress is lost. A failure to record the result is reported.
                    let _ = self.mailbox.as_system().record_check(self.review, &result);
                }
                self.is_wanted()
            })?;
            result.exit_code = match ran.ending {
                Ending::Exited(code) => Some(code),
                Ending::TimedOut => None,
                Ending::Cancelled => return Ok(None),
            };
            (result.output, result.seconds) = (ran.output.to_string(), began.elapsed().as_secs());
            if result.exit_code != Some(0) {
                return Ok(Some(MergeCheck { state: CheckState::Failed, failed_preparing: is_preparing, ..result }));
            }
        }
        Ok(Some(MergeCheck { state: CheckState::Passed, ..result }))
    }

    /// Says no once the round has been replaced or taken back, or the person has changed the commands.
    fn is_wanted(self) -> bool {
        let commands = |settings: &WorkSettings| (settings.check.clone(), settings.prepare.clone());
        self.mailbox.is_round_live(self.review).unwrap_or(true)
            && self.mailbox.work_settings().ok().is_none_or(|now| commands(&now) == commands(self.settings))
    }

    fn new_check(self, state: CheckState) -> MergeCheck {
        let command = self.settings.check.as_deref().unwrap_or_default();
        let prepare = self.settings.prepare.as_deref().map(|line| mask_secrets(line).to_string());
        MergeCheck { base: self.base.cloned(), prepare, ..MergeCheck::new(command, state) }
    }
}

fn not_run(check: MergeCheck, error: &Error) -> MergeCheck {
    MergeCheck { state: CheckState::NotRun, output: mask_secrets(&error.message).to_string(), ..check }
}
