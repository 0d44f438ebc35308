//! Lasting worktrees for members, in a folder beside the main checkout.

mod finished;
mod include;
mod removal;

pub use finished::{Finished, finished};
pub use removal::remove;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{checkout, work};
use crate::mailbox::{Lock, Mailbox};
use crate::system::disk;
use crate::system::git::{BranchSource, Repo, WorktreeEntry};
use crate::team::error::{Code, Error, Result};
use crate::team::work::checkout::Checkout;
use crate::text::{clip_bytes, counted, fingerprint};

pub const BRANCH_PREFIX: &str = "telepathy/";
/// A large checkout takes minutes.
const OTHER_LAUNCH_ENDS_WITHIN: Duration = Duration::from_mins(10);

pub struct Worktree {
    pub folder: PathBuf,
    /// Its subfolder that matches the one that the caller was in, or else its root.
    pub working_folder: PathBuf,
    /// What was done, for whoever asked.
    pub notes: Vec<String>,
}

/// Makes or reuses the worktree of `branch`, or else of the member's own branch. `cwd` is in the repository.
pub fn prepare(mailbox: &Mailbox, cwd: &Path, member: &str, branch: Option<&str>) -> Result<Worktree> {
    let here = checkout::discover(cwd);
    if here.repository.is_empty() {
        let message = format!("{} is not in a git repository, so it can have no worktree", cwd.display());
        return Err(Code::BadInput.error(message, "Leave out --worktree, or run `git init` and commit first."));
    }
    let repo = Repo::of(&here);
    let wanted = branch.map_or_else(|| own_branch(member), str::to_owned);
    if !repo.is_branch_name(&wanted) {
        return Err(Code::BadInput.error(format!("\"{wanted}\" cannot be a branch's name"), "Choose another."));
    }
    let remote = if branch.is_some() { repo.split_remote_branch(&wanted)? } else { None };
    let (wanted, source) = remote.map_or((wanted, None), |(branch, source)| (branch, Some(source)));
    let had_base = mailbox.base_branch(&Checkout { branch: Some(wanted.clone()), ..here.clone() })?.is_some();

    let busy = || Code::MailboxBusy.error("another launch is still making a worktree", "Try again when it has ended.");
    let lock = mailbox.lock_new_worktrees(&here.repository, OTHER_LAUNCH_ENDS_WITHIN)?.ok_or_else(busy)?;
    clean_up_half_made(mailbox, &repo)?;
    let listed = repo.worktrees()?;
    let Some((main, linked)) = listed.split_first() else { return Err(no_commit()) };
    // In a submodule, or with a separate git folder, git lists that folder as the main checkout.
    let known_folders = [vec![PathBuf::from(&here.work_tree)], work::known_folders(mailbox)?].concat();
    let main_folder = repo.main_checkout(&known_folders).and_then(|main| main.work_tree);
    if main.branch.as_ref() == Some(&wanted) && main_folder.is_some() {
        let message = format!("{wanted} is checked out in the main tree");
        return Err(Code::WrongState.error(message, "Name another branch, or leave out --worktree."));
    }

    let usual = usual_folder(main_folder.as_deref().unwrap_or_else(|| named_folder(&main.folder)), &wanted);
    let on_branch = linked.iter().find(|each| each.branch.as_ref() == Some(&wanted));
    // A worktree is still the branch's after catching up has moved it to `BRANCH+2`, and a member's whatever it has
    // checked out.
    let has_moved_on = |each: &WorktreeEntry| each.branch.as_deref().map(work::first_branch) == Some(&wanted);
    let own = linked.iter().find(|each| has_moved_on(each) || (branch.is_none() && each.folder == usual));
    let (folder, verb) = match on_branch.or(own) {
        Some(found) => (existing(found)?, "Reusing"),
        None => {
            let source = source.map_or_else(|| repo.branch_source(&wanted), Ok)?;
            (make(mailbox, &here, &free_folder(&usual, linked), &wanted, &source, &lock)?, "Made")
        }
    };
    drop(lock);

    let checkout = checkout::discover(&folder);
    let other = mailbox.running_in(&checkout.work_tree)?;
    // A branch that is named for the first time is checked out as it is.
    if had_base && other.is_none() {
        catch_up(mailbox, &checkout, on_branch.or(own).is_none())?;
    }

    let checkout = checkout::discover(&folder);
    let base = work::base_branch(mailbox, &checkout)?;
    if let Some(base) = &base {
        mailbox.as_system().remember_base_branch(&checkout, base)?;
    }
    let on = checkout.on_branch();
    let lag = base.as_deref().map_or(Ok(None), |base| describe_lag(mailbox, &Repo::of(&checkout), base))?;
    let lands = base.map(|base| format!(", to land in {base}")).unwrap_or_default();
    let mut notes = vec![format!("{verb} the worktree {}{on}{lands}.", folder.display())];
    notes.extend(lag);
    notes.extend(other.map(|other| format!("{other} is running there too.")));
    notes.extend(include::copy_included(&here, &checkout));
    let counterpart = folder.join(disk::resolved(cwd).strip_prefix(&here.work_tree).unwrap_or_else(|_| Path::new("")));
    let is_inside = counterpart.is_dir() && checkout::discover(&counterpart).work_tree == checkout.work_tree;
    let working_folder = if is_inside { disk::resolved(&counterpart) } else { folder.clone() };
    Ok(Worktree { folder, working_folder, notes })
}

/// A new worktree of a branch whose work has all landed starts at the base, even where the two conflict.
fn catch_up(mailbox: &Mailbox, checkout: &Checkout, is_new: bool) -> Result<()> {
    work::move_after_landing(mailbox, checkout)?;
    let repo = Repo::of(checkout);
    if is_new
        && let (Some(branch), Some(head), Some(base)) = (repo.branch(), repo.head()?, mailbox.base_branch(checkout)?)
        && describe_lag(mailbox, &repo, &base)?.is_some()
        && finished::RepoState::of(mailbox, &checkout.repository)?.branch(&branch, &head).is_ok()
    {
        work::start_on_new_branch(mailbox, checkout, &base, work::first_branch(&branch))?;
    }
    Ok(())
}

fn describe_lag(mailbox: &Mailbox, repo: &Repo, base: &str) -> Result<Option<String>> {
    let (Some(head), Some(tip)) = (repo.head()?, work::base_tip(mailbox, repo, base)?) else { return Ok(None) };
    let commits = repo.count_commits(&head, &tip)?;
    Ok((commits > 0).then(|| format!("It is {} behind {base}.", counted(commits, "commit"))))
}

/// Finishes or removes what a launch that was cut off has left.
fn clean_up_half_made(mailbox: &Mailbox, repo: &Repo) -> Result<()> {
    for WorktreeEntry { folder, .. } in repo.worktrees()?.iter().filter(|each| each.is_half_made) {
        if Repo::at(folder).is_some_and(|worktree| worktree.is_checked_out()) {
            finish(mailbox, repo, folder)?;
        } else {
            repo.discard_worktree(folder)?;
        }
    }
    Ok(())
}

fn finish(mailbox: &Mailbox, repo: &Repo, folder: &Path) -> Result<()> {
    mailbox.as_system().record_our_worktree(&checkout::discover(folder))?;
    repo.finish_worktree(folder)
}

fn existing(found: &WorktreeEntry) -> Result<PathBuf> {
    if found.folder.join(".git").exists() {
        return Ok(found.folder.clone());
    }
    Err(Code::WrongState.error(
        format!("the worktree {} is missing", found.folder.display()),
        "If it was moved, run `git worktree repair` in it. If it is gone for good, run `git worktree prune`.",
    ))
}

fn make(
    mailbox: &Mailbox,
    here: &Checkout,
    folder: &Path,
    branch: &str,
    source: &BranchSource,
    lock: &Lock,
) -> Result<PathBuf> {
    let repo = Repo::of(here);
    let mut fetched = None;
    if *source == BranchSource::New {
        repo.head()?.ok_or_else(no_commit)?;
        if let Some(base) = &here.branch {
            let on_branch = Checkout { branch: Some(branch.to_owned()), ..here.clone() };
            mailbox.as_system().remember_base_branch(&on_branch, base)?;
            fetched = work::fetch_base(mailbox, &repo, base)?.map(BranchSource::At);
        }
    }
    if let Err(error) = repo.add_worktree(folder, branch, fetched.as_ref().unwrap_or(source), Some(lock.file())) {
        // git's own failure is the one to report.
        let _ = clean_up_half_made(mailbox, &repo);
        if *source != BranchSource::Local {
            let _ = repo.delete_branch(branch);
        }
        let _ = folder.parent().map(fs::remove_dir);
        return Err(error);
    }
    finish(mailbox, &repo, folder)?;
    Ok(disk::resolved(folder))
}

fn no_commit() -> Error {
    Code::WrongState.error("the repository has no commit to start a worktree from", "Commit something first.")
}

/// The folder that holds a checkout's worktrees. A submodule's is inside its superproject's, and so out of that tree.
pub fn home(main: &Path) -> PathBuf {
    let is_inside = |outer: &Repo| {
        Repo::at(main)
            .is_some_and(|own| own.common_dir != outer.common_dir && own.common_dir.starts_with(&outer.common_dir))
    };
    let superproject = main.parent().and_then(Repo::discover).filter(is_inside).and_then(|outer| outer.work_tree);
    let beside =
        superproject.map_or_else(|| main.to_owned(), |outer| home(&outer).join(main.file_name().unwrap_or_default()));
    beside.with_added_extension("worktrees")
}

/// The folder that gives a repository its name: `shop` for a git folder that is hidden in it, such as `shop/.bare`.
pub fn named_folder(git_dir: &Path) -> &Path {
    let is_hidden = git_dir.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    git_dir.parent().filter(|_| is_hidden).unwrap_or(git_dir)
}

/// `shop.worktrees/mika` for the checkout `shop`.
fn usual_folder(main: &Path, branch: &str) -> PathBuf {
    home(main).join(slug(branch.strip_prefix(BRANCH_PREFIX).unwrap_or(branch)))
}

/// Another branch's name may come to the same folder, and a folder may be the user's own.
fn free_folder(usual: &Path, linked: &[WorktreeEntry]) -> PathBuf {
    let is_taken = |folder: &Path| folder.symlink_metadata().is_ok() || linked.iter().any(|each| each.folder == folder);
    let mut folder = usual.to_owned();
    for number in 2.. {
        if !is_taken(&folder) {
            break;
        }
        folder = usual.with_added_extension(number.to_string());
    }
    folder
}

/// Two members never get the same one, though their names may have the same slug.
fn own_branch(member: &str) -> String {
    match slug(member) {
        slug if slug == member => format!("{BRANCH_PREFIX}{slug}"),
        slug => format!("{BRANCH_PREFIX}{slug}-{:04x}", fingerprint(member) % 0x10000),
    }
}

/// A name that does for a folder and for a branch, in any script.
fn slug(name: &str) -> String {
    let is_safe = |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || c == '_';
    clip_bytes(name, 150).chars().map(|c| if is_safe(c) { c } else { '-' }).collect()
}
