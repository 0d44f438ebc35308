//! Where a process works, and its paths as the team knows them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::system::disk::resolved;
use crate::system::git::Repo;
use crate::team::error::{Code, Result};
use crate::team::limits;
use crate::team::members::member::Member;
use crate::team::memory::item::Content;
use crate::team::memory::reference::Reference;
use crate::team::work::checkout::{Checkout, WHOLE_TREE};

/// Outside git, the folder itself stands for the work tree.
pub fn discover(cwd: &Path) -> Checkout {
    let text = |path: &Path| resolved(path).to_string_lossy().into_owned();
    let Some(repo) = Repo::discover(cwd) else { return Checkout { work_tree: text(cwd), ..Checkout::default() } };
    let work_tree = repo.work_tree.as_deref().unwrap_or(cwd);
    Checkout { repository: text(&repo.common_dir), work_tree: text(work_tree), branch: repo.branch() }
}

/// The roster has the branch that each member joined on, and it may have checked out another since.
pub fn refresh_branches(members: &mut [Member]) {
    // Many members may share one work tree.
    let mut found = HashMap::new();
    for Member { checkout, .. } in members {
        let branch = found.entry(checkout.work_tree.clone()).or_insert_with(|| {
            let work_tree = Path::new(&checkout.work_tree);
            if work_tree.is_dir() { Repo::discover(work_tree).map(|repository| repository.branch()) } else { None }
        });
        if let Some(branch) = branch {
            checkout.branch.clone_from(branch);
        }
    }
}

/// The repositories that hold `path`, innermost first: a submodule's files are its parent's too.
/// A worktree that is kept inside its own repository's checkout is a tree apart.
pub fn enclosing(path: &Path) -> Vec<Checkout> {
    let mut checkouts: Vec<Checkout> = Vec::new();
    let mut folder = Some(path.to_owned());
    while let Some(checkout) = folder.map(|folder| discover(&folder)).filter(|checkout| !checkout.repository.is_empty())
    {
        folder = Path::new(&checkout.work_tree).parent().map(Path::to_owned);
        if checkouts.iter().all(|inner| inner.repository != checkout.repository) {
            checkouts.push(checkout);
        }
    }
    checkouts
}

/// The linked worktree that holds `path`, also from within a repository that is nested in it.
pub fn enclosing_worktree(path: &Path) -> Option<PathBuf> {
    path.ancestors().filter_map(Repo::at).find(Repo::is_worktree)?.work_tree.map(|folder| resolved(&folder))
}

/// Where a member that joined in the work tree `home` works while it is in `cwd`. Stepping into a nested
/// repository, or out of every repository, does not change that. Stepping into another work tree does.
pub fn of_member(cwd: &Path, home: &Path, mailbox: &Path) -> Checkout {
    if !home.exists() && cwd.starts_with(home) {
        return Checkout { work_tree: home.to_string_lossy().into_owned(), branch: None, ..discover(mailbox) };
    }
    let checkouts = enclosing(cwd);
    let own = discover(home);
    if checkouts.is_empty() && !own.repository.is_empty() {
        return own;
    }
    checkouts.into_iter().find(|checkout| checkout.repository == own.repository).unwrap_or_else(|| discover(cwd))
}

/// `path`, as given in `cwd`, from the root of the work tree. Every spelling of a file gives one result.
pub fn inside(checkout: &Checkout, cwd: &Path, path: &str) -> Result<String> {
    limits::line("a path", path)?;
    let whole = resolved(&cwd.join(path));
    let relative = whole.strip_prefix(&checkout.work_tree).map_err(|_| {
        Code::BadInput
            .error(format!("{path} is outside the work tree {}", checkout.work_tree), "Name a path inside it.")
    })?;
    let relative: String = relative.to_string_lossy().nfc().collect();
    Ok(if relative.is_empty() { WHOLE_TREE.to_owned() } else { relative })
}

/// Files and folders as an agent names them in a claim or a plan, each once and from the work tree's root.
pub fn paths_inside(checkout: &Checkout, cwd: &Path, paths: &[String]) -> Result<Vec<String>> {
    limits::lines("a path", paths)?;
    let mut found = Vec::new();
    for path in paths {
        if path.trim().is_empty() {
            return Err(Code::BadInput.error("a path is empty", "Name a file or a folder, or . for all of them."));
        }
        if path.contains('*') {
            return Err(Code::BadInput.error(format!("{path} is a pattern"), "Name files or folders."));
        }
        // A server stays where it was started, while its agent may have gone on to a worktree.
        let own_tree = discover(&resolved(&cwd.join(path)));
        let is_same_repository = !checkout.repository.is_empty() && own_tree.repository == checkout.repository;
        let relative = inside(if is_same_repository { &own_tree } else { checkout }, cwd, path)?;
        if !found.contains(&relative) {
            found.push(relative);
        }
    }
    Ok(found)
}

/// Where memory is kept for a process in `cwd`, or for the branch that it names.
pub fn for_memory(cwd: &Path, branch: Option<&str>) -> Result<Checkout> {
    if let Some(branch) = branch {
        limits::chars("the branch", branch, 300)?;
    }
    let checkout = discover(cwd);
    let branch = branch.map(str::to_owned).or(checkout.branch);
    if branch.is_none() && !checkout.repository.is_empty() {
        let hint = "Check out a branch, or name one with --branch.";
        return Err(Code::Ambiguous.error("HEAD is detached, so it is not clear which branch's memory is meant", hint));
    }
    Ok(Checkout { branch, ..checkout })
}

/// Where to run gh for a checkout. A worktree is often removed before its conditions are met.
pub fn folder(checkout: &Checkout) -> &Path {
    let work_tree = Path::new(&checkout.work_tree);
    if work_tree.exists() { work_tree } else { Path::new(&checkout.repository) }
}

/// A file of the work tree, which need not exist. A link could lead anywhere, so none is crossed.
pub fn file(checkout: &Checkout, relative: &str) -> Result<PathBuf> {
    let root = Path::new(&checkout.work_tree);
    let file = root.join(relative);
    let fault = if !root.is_dir() {
        "is in a work tree that is gone"
    } else if file.ancestors().take_while(|part| *part != root).any(Path::is_symlink) {
        "crosses a symbolic link"
    } else {
        return Ok(file);
    };
    Err(Code::BadInput.error(format!("path:{relative} {fault}"), "Name a real file of the work tree."))
}

/// Checks the paths that an item names: its evidence has to exist, and its destination may yet be made.
pub fn check_paths(checkout: &Checkout, content: &Content) -> Result<()> {
    for path in content.evidence.iter().filter_map(Reference::path) {
        if !file(checkout, path)?.exists() {
            return Err(
                Code::BadInput.error(format!("path:{path} does not exist"), "Give it from the work tree's root.")
            );
        }
    }
    content.promote_to.iter().filter_map(Reference::path).try_for_each(|path| file(checkout, path).map(drop))
}
