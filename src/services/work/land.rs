//! Applies an accepted change to the tip of its base branch, as one commit.

use std::path::PathBuf;
use std::time::Duration;

use super::check::Checker;
use super::merged_by_hand::{looks_merged, was_asked_if_merged};
use super::snapshots::explain_loss;
use super::start::follow_landing;
use super::{base, repo};
use crate::mailbox::{Lock, Mailbox, ParentState};
use crate::services::{checkout, jobs, locate};
use crate::system::git::{LockedRepo, Merged, Moved, Repo, Tip};
use crate::team::error::{Code, Error, Result};
use crate::team::id::ReviewId;
use crate::team::work::landing::{Defect, Landing, Obstacle, QueueWait};
use crate::team::work::lifecycle::{Event, Stage};
use crate::team::work::oid::Oid;
use crate::team::work::review::{Changes, Merge, Review};
use crate::text::{fingerprint, mask_secrets};

/// How often the base may move on under one landing.
const MOST_TRIES: usize = 5;
/// Longer than another landing's hooks may take.
pub(super) const LONGEST_WAIT: Duration = Duration::from_mins(45);

/// Returns what to tell the person. After an error, the caller has to [`give_up_landing`].
pub fn land(mailbox: &Mailbox, id: ReviewId) -> Result<String> {
    let review = mailbox.review(id)?;
    if !is_under_way(&review) {
        return Ok(String::new());
    }
    with_locked_repo(mailbox, &review, LONGEST_WAIT, |locked| {
        recover(mailbox, locked, id)?.news().map_or_else(|| try_until_landed(mailbox, locked, id), Ok)
    })
    .map_err(|error| explain_loss(mailbox, &review, error))
}

/// Checks again once a base on which the check was broken has moved. Says whether there is still one to watch.
pub fn watch_broken_bases(mailbox: &Mailbox) -> Result<bool> {
    let watched = mailbox.broken_bases()?;
    for (id, broken_at) in &watched {
        let review = mailbox.review(*id)?;
        let tip = landing_tip(mailbox, &repo(mailbox, &review.changes.checkout), &review);
        // If git cannot tell, checking again says why.
        if !matches!(tip, Ok(Ok(tip)) if tip.commit == *broken_at) {
            mailbox.as_system().report_moved_base()?;
            break;
        }
    }
    Ok(!watched.is_empty())
}

/// Brings the offer back with the error, unless the work turns out to have landed.
pub fn give_up_landing(mailbox: &Mailbox, id: ReviewId, error: &Error) -> Result<()> {
    let mut review = mailbox.review(id)?;
    let mut words = error.message.clone();
    if review.stage == Stage::Landing {
        if let Err(later) = with_locked_repo(mailbox, &review, Duration::ZERO, |locked| recover(mailbox, locked, id)) {
            words = later.message;
        }
        review = mailbox.review(id)?;
    }
    if is_under_way(&review) {
        let failure = Obstacle::Failed(mask_secrets(&words).to_string());
        mailbox.as_system().report_landing(&review, Event::Obstructed(failure))?;
    }
    Ok(())
}

fn is_under_way(review: &Review) -> bool {
    matches!(review.stage, Stage::Queued | Stage::Landing)
}

pub(super) fn with_locked_repo<T>(
    mailbox: &Mailbox,
    review: &Review,
    timeout: Duration,
    work: impl FnOnce(&LockedRepo<'_>) -> Result<T>,
) -> Result<T> {
    let checkout = &review.changes.checkout;
    let repo = repo(mailbox, checkout);
    let lock = Lock::wait_up_to(&repo.landing_lock_file(), timeout)?.ok_or_else(|| {
        Code::System
            .error("another landing in this repository, or a git that one left running, has not ended", "Let it end.")
    })?;
    let worktree = landing_worktree(&checkout.repository)?;
    work(&LockedRepo { repo: &repo, lock: lock.file(), worktree, known_folders: known_folders(mailbox)? })
}

/// Where a repository's work is checked and committed.
pub fn landing_worktree(repository: &str) -> Result<PathBuf> {
    Ok(locate::cache_folder()?.join(format!("landing-{:016x}", fingerprint(repository))))
}

pub fn known_folders(mailbox: &Mailbox) -> Result<Vec<PathBuf>> {
    let recorded = mailbox.known_work_trees()?.into_iter().map(PathBuf::from);
    Ok(Repo::discover(&locate::cwd()).and_then(|here| here.work_tree).into_iter().chain(recorded).collect())
}

/// Finishes a landing that was cut off after its branch had moved. Any other is undone, to be tried again.
fn recover(mailbox: &Mailbox, locked: &LockedRepo<'_>, id: ReviewId) -> Result<Outcome> {
    let _delay = jobs::delay_exit();
    locked.recover()?;
    let review = mailbox.review(id)?;
    if review.stage != Stage::Landing {
        return Ok(Outcome::Again);
    }
    let lander = Lander::new(mailbox, locked, &review);
    if let Some(Landing { from: Some(old), commit: Some(new), .. }) = &review.landing
        && let Some(tip) = locked.repo.branch_tip(lander.base)?
        && locked.repo.has_commit(&tip, new)?
    {
        return lander.finish(old, new);
    }
    lander.report(Event::LandingRetried)
}

fn try_until_landed(mailbox: &Mailbox, locked: &LockedRepo<'_>, id: ReviewId) -> Result<String> {
    for _ in 0..MOST_TRIES {
        let review = mailbox.review(id)?;
        if review.stage != Stage::Queued {
            return Ok(String::new());
        }
        if let Some(news) = Lander::new(mailbox, locked, &review).run()?.news() {
            return Ok(news);
        }
    }
    Err(Code::System.error(format!("its base branch moved on {MOST_TRIES} times during the landing"), "Land it again."))
}

/// How a try ends.
pub(super) enum Outcome {
    /// With what to tell the person.
    News(String),
    /// There is nothing to tell: it still waits, or the work has changed and has a new job.
    Quiet,
    Again,
}

impl Outcome {
    /// What the job ends with, if it does.
    fn news(self) -> Option<String> {
        match self {
            Self::News(news) => Some(news),
            Self::Quiet => Some(String::new()),
            Self::Again => None,
        }
    }
}

/// One try on one tip.
#[derive(Clone, Copy)]
pub(super) struct Lander<'a> {
    pub mailbox: &'a Mailbox,
    pub locked: &'a LockedRepo<'a>,
    pub review: &'a Review,
    pub base: &'a str,
}

impl<'a> Lander<'a> {
    fn new(mailbox: &'a Mailbox, locked: &'a LockedRepo<'a>, review: &'a Review) -> Self {
        Self { mailbox, locked, review, base: review.changes.base_branch.as_deref().unwrap_or_default() }
    }

    fn run(self) -> Result<Outcome> {
        let Self { mailbox, locked, review, base } = self;
        let Changes { start, tree, message, .. } = &review.changes;
        match mailbox.parent_of(review)? {
            ParentState::InBase => {}
            ParentState::Unlanded(title) => return self.wait(&QueueWait::Parent(title)),
            ParentState::Dropped(parent) => return self.refuse(Defect::ParentDropped(parent)),
        }
        let tip = match landing_tip(mailbox, locked.repo, review)? {
            Ok(tip) => tip,
            Err(obstacle) => return self.report(Event::Obstructed(obstacle)),
        };
        if mailbox.goes_by_pull_request(review.attempt)? {
            return self.publish();
        }
        // The tip of a branch that is being rebased says nothing of what the work will meet.
        if let Some(obstacle) =
            locked.repo.checkout_of(base, &locked.known_folders)?.and_then(|checkout| checkout.busy())
        {
            return self.report(Event::Obstructed(obstacle));
        }
        let merged = locked.merge(base, &tip, start, tree)?;
        if !merged.is_clean || merged.tree == tip.tree {
            return self.without_commit(&tip, merged);
        }
        match locked.commit(base, &tip.commit, None, &merged.tree, message)? {
            Ok(commit) => self.check(&tip, &merged.tree)?.map_or_else(|| self.move_branch(&tip.commit, &commit), Ok),
            Err(defect) => self.refuse(defect),
        }
    }

    /// How the try ends, unless `tree` may land.
    pub(super) fn check(self, tip: &Tip, tree: &Oid) -> Result<Option<Outcome>> {
        let Self { mailbox, locked, review, .. } = self;
        let settings = mailbox.work_settings()?;
        if settings.check.is_none() || review.skips_check {
            return Ok(None);
        }
        let broken = QueueWait::BrokenCheck(tip.commit.clone());
        // The queue is woken far more often than a broken check is mended.
        if review.landing.as_ref().is_some_and(|landing| landing.wait.as_ref() == Some(&broken)) {
            return Ok(Some(Outcome::Quiet));
        }
        mailbox.as_system().set_wait(review, None)?;
        let checker = Checker { mailbox, locked, review, settings: &settings, base: Some(&tip.commit) };
        match checker.check_merge(&tip.tree, tree, None)? {
            None => Ok(Some(Outcome::Again)),
            // A failure on a tip that has been left behind says nothing.
            Some(_) if !landing_tip(mailbox, locked.repo, review)?.is_ok_and(|now| now.commit == tip.commit) => {
                Ok(Some(Outcome::Again))
            }
            Some(check) if check.blames_author() => self.refuse(Defect::of_check(&check)).map(Some),
            Some(check) if check.is_broken() => self.wait(&broken).map(Some),
            Some(_) => Ok(None),
        }
    }

    /// For a merge that conflicts, or adds nothing.
    pub(super) fn without_commit(self, tip: &Tip, merged: Merged) -> Result<Outcome> {
        let Self { mailbox, locked, review, .. } = self;
        if locked.repo.provably_has(&tip.commit, &review.changes.start, &review.changes.tree)? {
            self.report(Event::Merged)
        } else if merged.is_clean || (!was_asked_if_merged(review) && looks_merged(locked.repo, review, &tip.commit)?) {
            self.report(Event::Obstructed(Obstacle::LooksMerged))
        } else if let Some(ahead) = mailbox.repair_ahead_of(review, &merged.conflicts)? {
            self.wait(&QueueWait::Repair(ahead))
        } else {
            self.refuse(Defect::Conflicts(merged.conflicts))
        }
    }

    /// Lets the other entries go ahead.
    fn wait(self, wait: &QueueWait) -> Result<Outcome> {
        let is_news = self.mailbox.as_system().set_wait(self.review, Some(wait))?;
        Ok(if is_news { Outcome::News(format!("{} {wait}", self.review.id)) } else { Outcome::Quiet })
    }

    pub(super) fn refuse(self, defect: Defect) -> Result<Outcome> {
        let news = format!("{} was not landed. {}", self.review.id, defect.cause(self.base));
        Ok(if self.mailbox.as_system().report_defect(self.review, defect)? {
            Outcome::News(news)
        } else {
            Outcome::Quiet
        })
    }

    fn move_branch(self, old: &Oid, new: &Oid) -> Result<Outcome> {
        let _delay = jobs::delay_exit();
        let Some(review) = self.mailbox.as_system().begin_landing(self.review, old, new)? else {
            return Ok(Outcome::Quiet);
        };
        let landing = Lander { review: &review, ..self };
        match self.locked.move_branch(self.base, old, new, &format!("telepathy: land {}", review.id))? {
            Moved::Done => landing.finish(old, new),
            Moved::Overtaken => landing.report(Event::LandingRetried),
            Moved::Obstructed(obstacle) => landing.report(Event::Obstructed(obstacle)),
        }
    }

    /// The branch has moved, so the work has landed whatever else fails.
    fn finish(self, old: &Oid, new: &Oid) -> Result<Outcome> {
        let Self { mailbox, locked, base, .. } = self;
        let followed = locked.repo.checkout_of(base, &locked.known_folders).and_then(|found| {
            let folder = found.and_then(|checkout| checkout.work_tree);
            folder.map_or(Ok(()), |folder| follow_landing(mailbox, &checkout::discover(&folder), old, new))
        });
        let outcome = self.report(Event::Landed(new.clone()))?;
        followed.map(|()| outcome)
    }

    pub(super) fn report(self, event: Event) -> Result<Outcome> {
        let Self { mailbox, review, base, .. } = self;
        let id = review.id;
        let outcome = match &event {
            Event::Landed(_) => Outcome::News(format!("Landed {id} in {base}")),
            Event::Merged => Outcome::News(format!("{id} is in {base} already")),
            Event::Obstructed(obstacle) => Outcome::News(format!("{id} was not landed: {obstacle}")),
            _ => Outcome::Again,
        };
        Ok(if mailbox.as_system().report_landing(review, event)? { outcome } else { Outcome::Quiet })
    }
}

/// What the work would land on, which is the remote's branch if it goes by pull request.
fn landing_tip(mailbox: &Mailbox, repo: &Repo, review: &Review) -> Result<Result<Tip, Obstacle>> {
    let Some(base) = &review.changes.base_branch else { return Ok(Err(Obstacle::UnknownBase)) };
    let remote_tip = if mailbox.goes_by_pull_request(review.attempt)? { repo.upstream_tip(base)? } else { None };
    let tip = remote_tip.map_or_else(|| repo.tip_with_tree(base), |tip| base::with_tree(repo, tip).map(Some))?;
    Ok(tip.ok_or_else(|| Obstacle::NoBranch(base.clone())))
}

/// The hook comes last, since it may be slow or fail.
pub fn after_landing(mailbox: &Mailbox, id: ReviewId) -> Result<()> {
    let review = mailbox.review(id)?;
    super::move_after_landing(mailbox, &review.changes.checkout)?;
    run_post_merge(mailbox, &review)
}

fn run_post_merge(mailbox: &Mailbox, review: &Review) -> Result<()> {
    let Some(Landing { from: Some(old), commit: Some(_), .. }) = &review.landing else { return Ok(()) };
    let base = review.changes.base_branch.as_deref().unwrap_or_default();
    let target = Repo::of(&review.changes.checkout).checkout_of(base, &known_folders(mailbox)?)?;
    target.map_or(Ok(()), |target| target.run_post_merge(old))
}

/// What would come of landing it now, as far as that is known without running a hook.
pub(super) fn forecast_merge(mailbox: &Mailbox, review: &Review) -> Result<Merge> {
    let Changes { checkout, base_branch, start, tree, needs_landing, .. } = &review.changes;
    if !needs_landing {
        return Ok(Merge::NotNeeded);
    }
    if review.landed {
        return Ok(Merge::InBase);
    }
    if let ParentState::Unlanded(title) = mailbox.parent_of(review)? {
        return Ok(Merge::After(title));
    }
    let repo = repo(mailbox, checkout);
    let tip = match landing_tip(mailbox, &repo, review)? {
        Ok(tip) => tip,
        Err(obstacle) => return Ok(Merge::Obstructed(obstacle)),
    };
    let target = repo.checkout_of(base_branch.as_deref().unwrap_or_default(), &known_folders(mailbox)?)?;
    let merged = target.as_ref().unwrap_or(&repo).merge_trees(start, &tip.tree, tree)?;
    if !merged.is_clean {
        return Ok(Merge::Conflicts(merged.conflicts));
    }
    if merged.tree == tip.tree {
        let is_proved = repo.provably_has(&tip.commit, start, tree)?;
        return Ok(if is_proved { Merge::InBase } else { Merge::Obstructed(Obstacle::LooksMerged) });
    }
    if mailbox.goes_by_pull_request(review.attempt)? {
        return Ok(Merge::Clean);
    }
    let obstacle = target.map(|target| target.obstacle(&tip.tree, &merged.tree)).transpose()?.flatten();
    Ok(obstacle.map_or(Merge::Clean, Merge::Obstructed))
}
