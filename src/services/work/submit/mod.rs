//! Freezes finished work as a change from one tree to another, which is what is reviewed and what lands.

mod neighbours;
mod origin;

use std::path::Path;

use self::origin::Origin;
use super::carry_over::carries_over;
use super::start::{base_choices, follow_base, record_starts};
use super::{base, hidden_work, repo, test_changes};
use crate::mailbox::{Agent, Mailbox, RoundSnapshot, Submission};
use crate::services::checkout;
use crate::system::git::{Repo, Snapshot};
use crate::team::error::{Code, Error, Result};
use crate::team::next_step::NextStep;
use crate::team::work::attempt::{HiddenWork, Start, Work};
use crate::team::work::checkout::Checkout;
use crate::team::work::oid::Oid;
use crate::team::work::review::{Changes, MOST_LISTED, Review, ReviewFile};
use crate::team::work::scope::Scope;
use crate::team::work::{attribution, landing};

pub enum Submitted {
    Review(Box<Review>),
    /// With the work tree in which nothing had changed, if that is why it needed no review.
    Done(Option<String>),
}

/// `here` is where the author is now.
pub fn submit(agent: Agent<'_>, work: Work, here: &Checkout, summary: Option<&str>) -> Result<Submitted> {
    record_starts(&agent)?;
    let Some(submission) = agent.prepare_submission(work, here, summary)? else { return Ok(Submitted::Done(None)) };
    if let Some(pull_request) = submission.pull_request.as_ref().filter(|each| each.others_commits().is_some()) {
        let again = match work {
            Work::Task(task) => NextStep::FinishTask(task),
            Work::Plan(plan) => NextStep::FinishPlan(plan),
        };
        let message = format!("{work} was not handed in: your files lack commits of {pull_request}");
        return Err(Code::WrongState.with_step(message, NextStep::TakeCommits(again.into())));
    }
    let frozen = freeze(&agent, &submission, here).map_err(|error| Error {
        message: format!("{work} was not handed in: {}", error.message),
        hint: format!("Your files are untouched. {}", error.hint),
        ..error
    })?;
    Ok(match agent.submit(&submission, frozen.as_ref(), summary)? {
        Some(review) => Submitted::Review(review.into()),
        None => {
            let unchanged = frozen.map(|frozen| frozen.changes).filter(Changes::is_empty);
            Submitted::Done(unchanged.map(|changes| changes.checkout.work_tree))
        }
    })
}

/// The work from the first checkout that has any of it. `None` outside git.
fn freeze(mailbox: &Mailbox, submission: &Submission, here: &Checkout) -> Result<Option<RoundSnapshot>> {
    let mut unchanged = None;
    for checkout in checkouts(mailbox, submission, here)? {
        let mut frozen = RoundBuilder::new(mailbox, submission, checkout)?.freeze()?;
        if frozen.changes.authors_files().next().is_some() {
            frozen.changes.unshown.extend(unchanged.into_iter().flat_map(|first: RoundSnapshot| first.changes.unshown));
            return Ok(Some(frozen));
        }
        unchanged = unchanged.or(Some(frozen));
    }
    Ok(unchanged)
}

/// Where the work may be: the author's own worktree if it has gone on to one, where it began, and any new worktree.
fn checkouts(mailbox: &Mailbox, submission: &Submission, here: &Checkout) -> Result<Vec<Checkout>> {
    let Submission { attempt, others_work_trees, .. } = submission;
    let began_in = &attempt.checkout;
    if began_in.repository.is_empty() {
        return Ok(Vec::from_iter((!here.repository.is_empty()).then(|| here.clone())));
    }
    // An agent that only stepped into another tree has not done the work there, whatever is dirty in it.
    let is_own_worktree = |checkout: &Checkout| {
        checkout.repository == began_in.repository
            && checkout.work_tree != began_in.work_tree
            && Repo::of(checkout).is_worktree()
            && !others_work_trees.contains(&checkout.work_tree)
    };
    let repo = repo(mailbox, began_in);
    let mut checkouts = Vec::from_iter(Some(here.clone()).filter(is_own_worktree));
    checkouts.extend(repo.work_tree.as_deref().map(checkout::discover));
    if submission.is_handed_over {
        // The new owner's own worktree may have other work in it.
        checkouts.reverse();
    }
    if checkouts.is_empty() {
        let hint = "Check the work out in a worktree again, and finish it from there.";
        return Err(Code::WrongState.error(format!("the work tree {} is gone", began_in.work_tree), hint));
    }
    if let Some(surroundings) = attempt.start.as_ref().and_then(|start| start.surroundings.as_ref()) {
        let listed = repo.worktrees()?.into_iter().filter(|listed| !listed.is_locked);
        let is_new = |checkout: &Checkout| !surroundings.worktrees.contains(&checkout.work_tree) && checkout != here;
        checkouts
            .extend(listed.map(|listed| checkout::discover(&listed.folder)).filter(is_own_worktree).filter(is_new));
    }
    Ok(checkouts)
}

struct RoundBuilder<'a> {
    mailbox: &'a Mailbox,
    submission: &'a Submission,
    checkout: Checkout,
    repo: Repo,
    snapshot: Snapshot,
}

impl<'a> RoundBuilder<'a> {
    fn new(mailbox: &'a Mailbox, submission: &'a Submission, checkout: Checkout) -> Result<Self> {
        let repo = repo(mailbox, &checkout);
        check_no_operation(&repo, &checkout)?;
        Ok(Self { mailbox, submission, snapshot: repo.snapshot(mailbox.path())?, checkout, repo })
    }

    fn freeze(&self) -> Result<RoundSnapshot> {
        let Self { mailbox, submission, checkout, repo, snapshot } = self;
        let Origin { start: first, parent, is_from_base, own_commits } = self.origin()?;
        let others = self.neighbours()?;
        let tree = repo.with_unread_files_of(&self.without_later_work(&others)?, &first.tree, snapshot)?;
        let followed =
            own_commits.as_ref().map(|own| follow_base(mailbox, checkout, &first, own)).transpose()?.flatten();
        // If the author made commits and nothing is left to show, it has squashed them into the base itself.
        let has_committed = own_commits.as_ref().is_some_and(|own| !own.is_empty());
        let start = followed.filter(|start| start.tree != tree || !has_committed).unwrap_or_else(|| first.clone());

        let mut files = self.files(&start.tree, &tree)?;
        let is_in_base = checkout.branch.is_some() && checkout.branch == start.base_branch;
        // Only the author's files land, so the change starts with the others' as they are.
        let set_apart = files.iter().filter(|file| !file.is_authors() && !is_in_base);
        let from = repo.with_files_of(&start.tree, &tree, set_apart.flat_map(ReviewFile::paths))?;
        let is_unchanged = !files.iter().any(ReviewFile::is_authors);
        let signs = hidden_work::Search { mailbox, submission, checkout, repo, snapshot, start: &start, is_unchanged };
        let mut unshown = signs.run(own_commits.as_ref())?;
        if is_in_base && self.recorded_start(&submission.attempt)?.is_none() {
            unshown.push(HiddenWork::UnknownStart);
        }
        let unlisted = files.iter().skip(MOST_LISTED).filter(|file| file.is_authors()).count();
        files.truncate(MOST_LISTED);

        let head = repo.head()?;
        if submission.pull_request.is_some() || has_merged_into_files(repo, head.as_ref(), &start)? {
            check_resolved(repo, &start, &tree)?;
        }
        let messages = repo.messages(head.as_ref(), &Vec::from_iter(start.head.iter().chain(&start.base_commit)))?;
        let message = landing::commit_message(&submission.title, &messages);
        let mut changes = Changes {
            checkout: checkout.clone(),
            base_choices: if start.base_branch.is_none() { base_choices(repo)? } else { Vec::new() },
            base_branch: start.base_branch.clone(),
            head,
            needs_landing: !is_in_base && (from != tree || parent.is_some()),
            start: from,
            tree,
            snapshot: snapshot.tree.clone(),
            is_from_base,
            message: submission.issue.as_ref().map(|issue| issue.disarm(&message)).unwrap_or(message),
            files,
            unlisted,
            untouched: Vec::new(),
            unshown,
            test_changes: None,
        };
        changes.judge_scope(submission.plan.as_ref().map_or(&Scope::default(), |plan| &plan.scope));
        changes.test_changes = Some(test_changes::find(mailbox, repo, &changes));
        let other_starts = self.other_starts(others, &first, &changes)?;
        let starts = other_starts.iter().map(|(_, start)| &start.tree);
        repo.keep(&Vec::from_iter(starts.chain([&start.tree, &changes.start, &changes.tree, &changes.snapshot])))?;
        let conflicts = if parent.is_none() { conflicts(mailbox, repo, &changes)? } else { None };
        let carries_over =
            submission.review.as_ref().map_or(Ok(false), |review| carries_over(mailbox, review, &changes))?;
        let base = changes.base_branch.as_deref().filter(|_| changes.needs_landing);
        let upstream = base.map(|base| base::upstream_on_github(mailbox, repo, base)).transpose()?.flatten();
        Ok(RoundSnapshot { upstream, changes, start, parent, conflicts, carries_over, other_starts })
    }

    /// The author's first, and then those of other members that share the checkout.
    fn files(&self, start: &Oid, tree: &Oid) -> Result<Vec<ReviewFile>> {
        let Self { mailbox, submission, checkout, repo, .. } = self;
        let mut files = repo.changed_files(start, tree)?;
        if Path::new(&checkout.work_tree).join(".gitmodules").exists() {
            for dirty in repo.dirty_submodules()? {
                match files.iter_mut().find(|file| file.path == dirty.path) {
                    Some(moved) => moved.mode_change = dirty.mode_change,
                    None => files.push(dirty),
                }
            }
        }
        let (author, others) =
            mailbox.attributions(submission.covers.as_ref().unwrap_or(&submission.attempt), checkout)?;
        attribution::set_apart(&mut files, &author, &others);
        attribution::give_rest_to_author(&mut files, &others);
        files.sort_by_key(|file| !file.is_authors());
        Ok(files)
    }
}

/// Found here, so that the author hears of a conflict at once, with or without a console.
fn conflicts(mailbox: &Mailbox, repo: &Repo, changes: &Changes) -> Result<Option<Vec<String>>> {
    let base = changes.base_branch.as_deref().filter(|_| changes.needs_landing);
    let Some(tip) = base.map(|base| base::base_tip(mailbox, repo, base)).transpose()?.flatten() else {
        return Ok(None);
    };
    let merged = repo.merge_trees(&changes.start, &tip, &changes.tree)?;
    Ok((!merged.is_clean).then_some(merged.conflicts))
}

fn has_merged_into_files(repo: &Repo, head: Option<&Oid>, start: &Start) -> Result<bool> {
    let (Some(head), Some(base)) = (head, &start.base_commit) else { return Ok(false) };
    Ok(head != base && !repo.has_commit(head, base)?)
}

/// git knows nothing of the conflicts of a merge that was made in the files alone.
fn check_resolved(repo: &Repo, start: &Start, tree: &Oid) -> Result<()> {
    match repo.with_new_markers(&start.tree, tree)?.first() {
        Some(path) => Err(Code::WrongState
            .error(format!("{path} still has conflict markers"), "Resolve them, and hand the work in again.")),
        None => Ok(()),
    }
}

/// Half a rebase is neither the old code nor the new.
fn check_no_operation(repo: &Repo, checkout: &Checkout) -> Result<()> {
    let message = match repo.operation_under_way() {
        Some(operation) => format!("a {operation} is under way in {}", checkout.work_tree),
        None if repo.has_conflicts()? => format!("{} has unresolved conflicts", checkout.work_tree),
        None => return Ok(()),
    };
    Err(Code::WrongState.error(message, "Finish or abort it, and hand the work in again."))
}
