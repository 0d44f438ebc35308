//! Keeps a worktree up with its base between tasks. One that telepathy made is moved, and in any other the agent is told.

use std::time::Duration;

use super::merge_base::{MergeBase, Sides, find_merge_base, landing_commit, merged_into_files};
use super::pull_requests::merge_others_commits;
use super::start::follow_base_to;
use super::{base, base_branch, record_starts, repo};
use crate::mailbox::{Agent, Mailbox};
use crate::services::checkout;
use crate::services::worktrees::BRANCH_PREFIX;
use crate::system::git::{Move, Repo};
use crate::team::error::{Code, Error, Result};
use crate::team::id::TaskId;
use crate::team::next_step::{Guidance, NextStep};
use crate::team::work::attempt::{Attempt, Start};
use crate::team::work::checkout::Checkout;
use crate::team::work::oid::Oid;
use crate::team::work::pull_request::PullRequest;
use crate::team::work::review::Changes;
use crate::team::work::task::{Task, listed};
use crate::text::{counted, one_line};

const LOCK_TIMEOUT: Duration = Duration::from_mins(1);
/// Comes before the number of a fresh branch. No member's own branch has it.
const NUMBER_SIGN: char = '+';

/// For a member that has just taken `task` in `checkout`. Returns what it has to know.
pub fn catch_up(mailbox: &Mailbox, checkout: &Checkout, task: &Task) -> Result<Option<Guidance>> {
    let lock = mailbox.lock_checkout(checkout, LOCK_TIMEOUT)?;
    let Some(behind) = BehindBase::find(mailbox, checkout)? else { return Ok(None) };
    let failure = match lock.as_ref().map_or(Ok(None), |_| behind.try_move(Some(task.id))) {
        Ok(Some(branch)) => {
            return Ok(Some(format!("Your work tree is now on {branch}, at the tip of {}.", behind.base).into()));
        }
        Ok(None) => String::new(),
        Err(error) => format!(" It could not be moved for you: {}.", one_line(&error.message)),
    };
    let missing = behind.missing_dependencies(task)?;
    let lacks = if missing.is_empty() { String::new() } else { format!(", and lacks {}", listed(&missing)) };
    let BehindBase { base, commits, .. } = &behind;
    let warning = format!("Update first: your work tree is {} behind {base}{lacks}.", counted(*commits, "commit"));
    if behind.repo.is_read_only() {
        return Ok(Some(Guidance::new(warning, NextStep::CatchUp)));
    }
    let commands = behind.commands()?.join(" && ");
    let advice = format!("Run `{commands}`, which keeps your edits, and resolve any conflict that git reports.");
    Ok(Some(format!("{warning}{failure} {advice}").into()))
}

/// What has been merged.
#[derive(Default)]
pub struct CaughtUp {
    pub base: Option<String>,
    pub pull_requests: Vec<PullRequest>,
    pub conflicts: Vec<String>,
}

/// Merges the base into the files of `checkout`, for a member that cannot commit, and then what others have pushed to its
/// pull requests.
pub fn merge_into_files(agent: Agent<'_>, checkout: &Checkout) -> Result<CaughtUp> {
    let _lock = agent.lock_checkout(checkout, LOCK_TIMEOUT)?.ok_or_else(|| being_moved(checkout))?;
    let mut merged = CaughtUp::default();
    if let Some(behind) = BehindBase::find(&agent, checkout)? {
        let attempts = agent.unfinished_in(checkout)?;
        // Only the start of some work can record the merge.
        if !attempts.iter().any(|attempt| attempt.owner == agent.id() && attempt.start.is_some()) {
            let message = format!("you have no work in {}", checkout.work_tree);
            return Err(Code::WrongState.error(message, "Run it where you have taken a task."));
        }
        (merged.conflicts, merged.base) = (behind.merge_into_files(&attempts)?, Some(behind.base));
    }
    for (pull_request, conflicts) in merge_others_commits(agent, checkout)? {
        merged.pull_requests.push(pull_request);
        merged.conflicts.retain(|path| !conflicts.contains(path));
        merged.conflicts.extend(conflicts);
    }
    Ok(merged)
}

/// For a worktree whose work has just landed. If it cannot be moved, whoever takes a task there next is told why.
pub fn move_after_landing(mailbox: &Mailbox, checkout: &Checkout) -> Result<()> {
    if mailbox.is_our_worktree(checkout)?
        && let Some(_lock) = mailbox.lock_checkout(checkout, LOCK_TIMEOUT)?
        && let Some(behind) = BehindBase::find(mailbox, checkout)?
    {
        let _ = behind.try_move(None);
    }
    Ok(())
}

/// Puts a worktree that nobody uses on a new branch at the tip of `base`, with only its ignored files left from before.
/// If anything was on no branch, returns the branch that now has it.
pub fn start_on_new_branch(mailbox: &Mailbox, checkout: &Checkout, base: &str, branch: &str) -> Result<Option<String>> {
    base::fetch_base(mailbox, &Repo::of(checkout), base)?;
    // So that work which has landed is not taken for leftovers.
    move_after_landing(mailbox, checkout)?;
    let _lock = mailbox.lock_checkout(checkout, LOCK_TIMEOUT)?.ok_or_else(|| being_moved(checkout))?;
    let repo = repo(mailbox, checkout);
    let (Some(tip), Some(head)) = (base::tip_with_tree(mailbox, &repo, base)?, repo.head()?) else {
        return Err(Code::WrongState.error(format!("the branch {base} is gone"), "Turn autopilot on from another."));
    };
    let unused =
        |name: &str| if repo.branch_tip(name)?.is_some() { next_branch(&repo, name) } else { Ok(name.to_owned()) };
    let old_branch = repo.branch();
    let leftovers =
        old_branch.as_ref().map_or_else(|| format!("{BRANCH_PREFIX}leftovers"), |old| format!("{old}-leftovers"));
    let branch = unused(branch)?;
    mailbox.as_system().remember_base_branch(&Checkout { branch: Some(branch.clone()), ..checkout.clone() }, base)?;
    // The base may need other packages by now.
    let _ = std::fs::remove_file(repo.prepared_file());
    let files = repo.snapshot(mailbox.path())?.tree;
    repo.move_worktree(&Move {
        old_head: &head,
        new_head: &tip.commit,
        old_files: &files,
        new_files: &tip.tree,
        new_branch: Some(&branch),
    })?;
    let is_committed = files == repo.tree_of(Some(&head))?;
    if files == tip.tree || (is_committed && (old_branch.is_some() || repo.has_commit(&tip.commit, &head)?)) {
        return Ok(None);
    }
    let leftovers = unused(&leftovers)?;
    if is_committed {
        repo.create_branch(&leftovers, head.as_str())
    } else {
        repo.create_branch_from_backup(&leftovers)
    }?;
    Ok(Some(leftovers))
}

fn being_moved(checkout: &Checkout) -> Error {
    Code::WrongState.error(format!("{} is being moved", checkout.work_tree), "Try again in a moment.")
}

/// `first` with the next number that no branch has.
fn next_branch(repo: &Repo, first: &str) -> Result<String> {
    let number_of = |name: &String| name.strip_prefix(first)?.strip_prefix(NUMBER_SIGN)?.parse::<u32>().ok();
    let last = repo.branch_tips()?.keys().filter_map(number_of).max().unwrap_or(1);
    Ok(format!("{first}{NUMBER_SIGN}{}", last.saturating_add(1)))
}

/// The branch that a worktree was on before its first move.
pub fn first_branch(branch: &str) -> &str {
    let numbered = branch.rsplit_once(NUMBER_SIGN).filter(|(_, number)| number.parse::<u32>().is_ok());
    numbered.map_or(branch, |(first, _)| first)
}

/// A worktree that is behind its base.
struct BehindBase<'a> {
    mailbox: &'a Mailbox,
    checkout: Checkout,
    repo: Repo,
    base: String,
    tip: Oid,
    head: Oid,
    /// The last commit that the two share.
    fork: Oid,
    commits: usize,
    files: Oid,
    merge_base: MergeBase,
}

impl<'a> BehindBase<'a> {
    fn find(mailbox: &'a Mailbox, checkout: &Checkout) -> Result<Option<Self>> {
        let repo = repo(mailbox, checkout);
        if !repo.is_worktree() {
            return Ok(None);
        }
        let checkout = checkout::discover(checkout.work_tree.as_ref());
        let Some(base) = base_branch(mailbox, &checkout)? else { return Ok(None) };
        let (Some(tip), Some(head)) = (base::base_tip(mailbox, &repo, &base)?, repo.head()?) else { return Ok(None) };
        let Some(fork) = repo.merge_base(&head, &[&tip])?.filter(|fork| *fork != tip) else { return Ok(None) };
        record_starts(mailbox)?;
        let files = repo.snapshot(mailbox.path())?.tree;
        let sides = Sides { base: &base, fork: &fork, commit: &tip, files: &files };
        let mut reached = fork.clone();
        for attempt in mailbox.unfinished_in(&checkout)? {
            reached = merged_into_files(&repo, &attempt, &Sides { fork: &reached, ..sides })?.unwrap_or(reached);
        }
        if reached == tip {
            return Ok(None);
        }
        let commits = repo.count_commits(&reached, &tip)?;
        let merge_base = find_merge_base(mailbox, &checkout, &Sides { fork: &reached, ..sides })?;
        Ok(Some(Self { mailbox, checkout, repo, base, tip, head, fork, commits, files, merge_base }))
    }

    /// Returns the branch that it is then on, or `None` if it is not telepathy's to move now.
    fn try_move(&self, taken: Option<TaskId>) -> Result<Option<String>> {
        let Self { mailbox, checkout, repo, tip, head, files, .. } = self;
        let Some(branch) = &checkout.branch else { return Ok(None) };
        let has_own_commits = *head != self.fork;
        let attempts = mailbox.unfinished_in(checkout)?;
        // If none of its commits has landed, they are work to come, as on a branch that was named at the launch.
        if !mailbox.is_our_worktree(checkout)?
            || (has_own_commits && self.merge_base.landed.is_empty())
            || !self.is_between_tasks(&attempts, taken)?
        {
            return Ok(None);
        }
        let refusal = |cause: String| Code::WrongState.error(cause, "Nothing changed.");
        if let Some(operation) = repo.operation_under_way() {
            return Err(refusal(format!("a {operation} is under way")));
        }
        let conflict = || refusal(format!("its edits conflict with {}", self.base));
        let new_files = repo.apply(&self.merge_base.tree, tip, files)?.ok_or_else(conflict)?;
        for start in attempts.iter().filter_map(|attempt| attempt.start.as_ref()) {
            repo.apply(files, &start.tree, &new_files)?.ok_or_else(conflict)?;
        }

        let new_branch = has_own_commits.then(|| self.name_fresh_branch()).transpose()?;
        let new_branch = new_branch.as_deref();
        repo.move_worktree(&Move {
            old_head: head,
            new_head: tip,
            old_files: files,
            new_files: &new_files,
            new_branch,
        })?;
        self.move_starts(&attempts)?;
        Ok(Some(new_branch.unwrap_or(branch).to_owned()))
    }

    /// Returns the files that conflict. The starts move last, since a start that is ahead of the files would make
    /// the round undo the base's work.
    fn merge_into_files(&self, attempts: &[Attempt]) -> Result<Vec<String>> {
        let Self { mailbox, checkout, repo, tip, files, merge_base, .. } = self;
        let conflicts = repo.merge_into_files(&merge_base.tree, files, tip, &self.base)?;
        for attempt in attempts {
            if let Some(start) = attempt.start.as_ref().filter(|start| start.base_branch.as_ref() == Some(&self.base))
                && let Some(own) = repo.commits_made_since(start.reflog_mark())?
                && let Some(start) = follow_base_to(mailbox, checkout, start, tip, &own)?
            {
                repo.keep(&[&start.tree])?;
                mailbox.as_system().move_start(attempt, &start)?;
            }
        }
        Ok(conflicts)
    }

    /// Whether no work there is handed in, active or begun, apart from the task that has just been `taken`.
    fn is_between_tasks(&self, attempts: &[Attempt], taken: Option<TaskId>) -> Result<bool> {
        for attempt in attempts {
            let is_taken = taken.is_some() && attempt.task == taken;
            let has_edits = attempt.start.as_ref().is_some_and(|start| start.tree != self.files);
            if self.mailbox.last_review_of(attempt.id)?.is_some()
                || (!is_taken && (has_edits || self.mailbox.is_active(attempt)?))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A name that is free, and that has the same base from now on.
    fn name_fresh_branch(&self) -> Result<String> {
        let first = first_branch(self.checkout.branch.as_deref().unwrap_or(&self.base));
        let name = next_branch(&self.repo, first)?;
        let on_it = Checkout { branch: Some(name.clone()), ..self.checkout.clone() };
        self.mailbox.as_system().remember_base_branch(&on_it, &self.base)?;
        Ok(name)
    }

    /// `before` are the attempts as they were before the move. One that began during it starts where it ended.
    fn move_starts(&self, before: &[Attempt]) -> Result<()> {
        let Self { mailbox, checkout, repo, tip, .. } = self;
        record_starts(mailbox)?;
        // Not the tree that was asked for, since a submodule stays at its commit.
        let files = repo.snapshot(mailbox.path())?.tree;
        for attempt in mailbox.unfinished_in(checkout)? {
            let Some(mut start) = attempt.start.clone() else { continue };
            let was = if before.iter().any(|each| each.id == attempt.id) { &start.tree } else { &self.files };
            let Some(tree) = repo.apply(&self.files, was, &files)? else { continue };
            repo.keep(&[&tree])?;
            if let Some(surroundings) = &mut start.surroundings {
                surroundings.reflog_mark = repo.reflog_mark()?;
                surroundings.branches.extend(checkout.branch.clone().map(|old| (old, self.head.clone())));
            }
            let start =
                Start { tree, base_commit: Some(tip.clone()), head: Some(tip.clone()), branch: repo.branch(), ..start };
            mailbox.as_system().move_start(&attempt, &start)?;
        }
        Ok(())
    }

    /// The done tasks that `task` comes after, and whose code the worktree lacks.
    fn missing_dependencies(&self, task: &Task) -> Result<Vec<TaskId>> {
        let mut missing = Vec::new();
        for &earlier in &task.after {
            let Some(review) = self.mailbox.task(earlier)?.review else { continue };
            let review = self.mailbox.review(review)?;
            let Changes { checkout, start, tree, .. } = &review.changes;
            if checkout.repository != self.checkout.repository
                || self.merge_base.landed.iter().any(|own| own.review == review.id)
            {
                continue;
            }
            let is_missing = match landing_commit(&review) {
                Some(commit) if self.repo.has_commit(&self.tip, commit)? => {
                    !self.repo.has_commit(&self.head, commit)?
                }
                _ => match self.repo.apply(start, tree, &self.files)? {
                    Some(with_it) => with_it != self.files,
                    None => self.repo.first_with_change(&self.fork, &self.tip, start, tree)?.is_some(),
                },
            };
            missing.extend(is_missing.then_some(earlier));
        }
        Ok(missing)
    }

    /// The commands with which the agent can make the move itself. For each landing of its own, they merge up to the
    /// commit before, and then `reset` to the landing, whose change the files have already.
    fn commands(&self) -> Result<Vec<String>> {
        let Self { repo, tip, .. } = self;
        let landings: Vec<&Oid> = self.merge_base.landed.iter().filter_map(|landed| landed.commit.as_ref()).collect();
        let mut commands = Vec::new();
        if self.head != self.fork && !landings.is_empty() {
            commands.push(format!("git switch -c {}", shell_words::quote(&self.name_fresh_branch()?)));
        }
        // Only a staged file is stashed, and one that is not would be in the way.
        let is_clean = landings.is_empty() && self.files == repo.tree_of(Some(&self.head))?;
        let stage = if is_clean { "" } else { "git add -A && " };
        let merge = |commit: &str| format!("{stage}git merge --no-edit --autostash --no-overwrite-ignore {commit}");
        let mut reached = &self.fork;
        for landing in landings {
            if let Some(parent) = repo.resolve(&format!("{landing}^"))?.filter(|parent| parent != reached) {
                commands.push(merge(&format!("{parent:.12}")));
            }
            commands.push(format!("git reset -q {landing:.12}"));
            reached = landing;
        }
        if reached != tip {
            let is_shadowed = repo.resolve(&self.base)?.as_ref() != Some(tip);
            commands.push(merge(&if is_shadowed {
                format!("{tip:.12}")
            } else {
                shell_words::quote(&self.base).into()
            }));
        }
        Ok(commands)
    }
}
