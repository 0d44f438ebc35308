//! Lasting worktrees for members, in a folder beside the main checkout.

mod removal;

pub use removal::{offer_removals, remove};

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{reviews, workplace};
use crate::mailbox::Mailbox;
use crate::system::worktree::{self, Listed};
use crate::team::claim::Workplace;
use crate::team::error::{Code, Error, Result};
use crate::text::{clip_bytes, counted, fingerprint, one_line};

const BRANCH_PREFIX: &str = "telepathy/";
const INCLUDE_LIST: &str = ".worktreeinclude";

pub struct Worktree {
    pub folder: PathBuf,
    /// What was done, for whoever asked.
    pub notes: Vec<String>,
}

/// Makes or reuses the worktree of `branch`, or else of the member's own branch. `cwd` is in the repository.
pub fn prepare(mailbox: &Mailbox, cwd: &Path, member: &str, branch: Option<&str>) -> Result<Worktree> {
    let here = workplace::around(cwd);
    if here.repository.is_empty() {
        let message = format!("{} is not in a git repository, so it can have no worktree", cwd.display());
        return Err(Code::BadInput.error(message, "Leave out --worktree, or run `git init` and commit first."));
    }
    let source = Path::new(&here.work_tree);
    let wanted = branch.map_or_else(|| own_branch(member), str::to_owned);
    let listed = worktree::list(source)?;
    if !worktree::is_branch_name(source, &wanted) {
        return Err(Code::BadInput.error(format!("\"{wanted}\" cannot be a branch's name"), "Choose another."));
    }
    let Some((main, linked)) = listed.split_first() else { return Err(no_commit()) };
    if main.branch.as_ref() == Some(&wanted) && main.folder.join(".git").exists() {
        let message = format!("{wanted} is checked out in the main tree");
        return Err(Code::WrongState.error(message, "Name another branch, or leave out --worktree."));
    }

    let usual = usual_folder(&main.folder, &wanted);
    let on_branch = linked.iter().find(|each| each.branch.as_ref() == Some(&wanted));
    // A member's own worktree stays its own when it has moved on to another branch there.
    let own = linked.iter().find(|each| branch.is_none() && each.folder == usual);
    let (folder, verb) = match on_branch.or(own) {
        Some(found) => (existing(found)?, "Reusing"),
        None => (make(mailbox, &here, &free_folder(&usual, linked), &wanted)?, "Made"),
    };

    let place = workplace::around(&folder);
    let base = reviews::base_branch(mailbox, &place);
    if let Some(base) = &base {
        mailbox.upkeep().remember_base_branch(&place, base)?;
    }
    let on = place.on_branch();
    let lands = base.map(|base| format!(", to land in {base}")).unwrap_or_default();
    let mut notes = vec![format!("{verb} the worktree {}{on}{lands}.", folder.display())];
    if let Some(other) = mailbox.running_in(&place.work_tree)? {
        notes.push(format!("{other} is running there too."));
    }
    notes.extend(copy_included(source, &place));
    Ok(Worktree { folder, notes })
}

fn existing(found: &Listed) -> Result<PathBuf> {
    if found.folder.join(".git").exists() {
        return Ok(found.folder.clone());
    }
    Err(Code::WrongState.error(
        format!("the worktree {} is missing", found.folder.display()),
        "If it was moved, run `git worktree repair` in it. If it is gone for good, run `git worktree prune`.",
    ))
}

fn make(mailbox: &Mailbox, here: &Workplace, folder: &Path, branch: &str) -> Result<PathBuf> {
    let source = Path::new(&here.work_tree);
    let is_new = !worktree::knows_branch(source, branch)?;
    if is_new && reviews::store(mailbox, here).commit("HEAD").is_none() {
        return Err(no_commit());
    }
    worktree::add(source, folder, branch, is_new)?;
    if is_new && let Some(base) = &here.branch {
        mailbox.upkeep().remember_base_branch(&workplace::around(folder), base)?;
    }
    Ok(workplace::resolved(folder))
}

fn no_commit() -> Error {
    Code::WrongState.error("the repository has no commit to start a worktree from", "Commit something first.")
}

/// The folder that holds a checkout's worktrees.
pub fn home(main: &Path) -> PathBuf {
    main.with_added_extension("worktrees")
}

/// `shop.worktrees/mika` for the checkout `shop`.
fn usual_folder(main: &Path, branch: &str) -> PathBuf {
    home(main).join(slug(branch.strip_prefix(BRANCH_PREFIX).unwrap_or(branch)))
}

/// Another branch's name may come to the same folder, and a folder may be the user's own.
fn free_folder(usual: &Path, linked: &[Listed]) -> PathBuf {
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

/// Copies the files that the list names and the worktree lacks. The member can start without any of them.
fn copy_included(source: &Path, place: &Workplace) -> Vec<String> {
    if !source.join(INCLUDE_LIST).is_file() {
        return Vec::new();
    }
    let paths = match worktree::untracked_matching(source, INCLUDE_LIST) {
        Ok(paths) => paths,
        Err(error) => return vec![format!("Nothing from {INCLUDE_LIST} was copied: {}.", error.message)],
    };
    let mut copied = 0;
    let mut failures = Vec::new();
    for path in paths.iter().filter(|path| Path::new(&place.work_tree).join(path).symlink_metadata().is_err()) {
        let target = workplace::file(place, path).map_err(|error| error.message);
        match target.and_then(|target| copy(&source.join(path), &target).map_err(|cause| cause.to_string())) {
            Ok(()) => copied += 1,
            Err(cause) => failures.push(one_line(&format!("{path} ({cause})"))),
        }
    }
    let done = (copied > 0).then(|| format!("Copied {} from {INCLUDE_LIST}.", counted(copied, "file")));
    let failed =
        failures.first().map(|first| format!("Could not copy {}, such as {first}.", counted(failures.len(), "file")));
    done.into_iter().chain(failed).collect()
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    if from.is_symlink() { std::os::unix::fs::symlink(fs::read_link(from)?, to) } else { fs::copy(from, to).map(drop) }
}
