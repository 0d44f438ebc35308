//! Where a process works, and its paths as the team knows them.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::system::git::Repository;
use crate::team::claim::{WHOLE_TREE, Workplace};
use crate::team::error::{Code, Result};
use crate::team::limits;
use crate::team::member::Member;
use crate::team::memory::Content;
use crate::team::reference::Reference;

/// Outside git, the folder itself stands for the work tree.
pub fn around(cwd: &Path) -> Workplace {
    let text = |path: &Path| resolved(path).to_string_lossy().into_owned();
    match Repository::around(cwd) {
        Some(repository) => Workplace {
            repository: text(&repository.common_dir),
            work_tree: text(&repository.work_tree),
            branch: repository.branch(),
        },
        None => Workplace { work_tree: text(cwd), ..Workplace::default() },
    }
}

/// The roster has the branch that each member joined on, and it may have checked out another since.
pub fn refresh_branches(members: &mut [Member]) {
    // Many members may share one work tree.
    let mut found = HashMap::new();
    for Member { place, .. } in members {
        let branch = found.entry(place.work_tree.clone()).or_insert_with(|| {
            let work_tree = Path::new(&place.work_tree);
            if work_tree.is_dir() { Repository::around(work_tree).map(|repository| repository.branch()) } else { None }
        });
        if let Some(branch) = branch {
            place.branch.clone_from(branch);
        }
    }
}

/// The repositories that hold `path`, innermost first: a submodule's files are its parent's too.
/// A worktree that is kept inside its own repository's checkout is a tree apart.
pub fn enclosing(path: &Path) -> Vec<Workplace> {
    let mut places: Vec<Workplace> = Vec::new();
    let mut folder = Some(path.to_owned());
    while let Some(place) = folder.map(|folder| around(&folder)).filter(|place| !place.repository.is_empty()) {
        folder = Path::new(&place.work_tree).parent().map(Path::to_owned);
        if places.iter().all(|inner| inner.repository != place.repository) {
            places.push(place);
        }
    }
    places
}

/// Where a member that joined in the work tree `home` works while it is in `cwd`. Stepping into a nested
/// repository, or out of every repository, does not change that. Stepping into another work tree does.
pub fn of_member(cwd: &Path, home: &Path, mailbox: &Path) -> Workplace {
    if !home.exists() && cwd.starts_with(home) {
        return Workplace { work_tree: home.to_string_lossy().into_owned(), branch: None, ..around(mailbox) };
    }
    let places = enclosing(cwd);
    let own = around(home);
    if places.is_empty() && !own.repository.is_empty() {
        return own;
    }
    places.into_iter().find(|place| place.repository == own.repository).unwrap_or_else(|| around(cwd))
}

/// `path`, as given in `cwd`, from the root of the work tree. Every spelling of a file gives one result.
pub fn inside(place: &Workplace, cwd: &Path, path: &str) -> Result<String> {
    limits::line("a path", path)?;
    let whole = resolved(&cwd.join(path));
    let relative = whole.strip_prefix(&place.work_tree).map_err(|_| {
        Code::BadInput.error(format!("{path} is outside the work tree {}", place.work_tree), "Name a path inside it.")
    })?;
    let relative: String = relative.to_string_lossy().nfc().collect();
    Ok(if relative.is_empty() { WHOLE_TREE.to_owned() } else { relative })
}

/// Files and folders as an agent names them in a claim or a plan, each once and from the work tree's root.
pub fn paths_inside(place: &Workplace, cwd: &Path, paths: &[String]) -> Result<Vec<String>> {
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
        let own_tree = around(&resolved(&cwd.join(path)));
        let is_same_repository = !place.repository.is_empty() && own_tree.repository == place.repository;
        let relative = inside(if is_same_repository { &own_tree } else { place }, cwd, path)?;
        if !found.contains(&relative) {
            found.push(relative);
        }
    }
    Ok(found)
}

/// Where memory is kept for a process in `cwd`, or for the branch that it names.
pub fn for_memory(cwd: &Path, branch: Option<&str>) -> Result<Workplace> {
    if let Some(branch) = branch {
        limits::chars("the branch", branch, 300)?;
    }
    let place = around(cwd);
    let branch = branch.map(str::to_owned).or(place.branch);
    if branch.is_none() && !place.repository.is_empty() {
        let hint = "Check out a branch, or name one with --branch.";
        return Err(Code::Ambiguous.error("HEAD is detached, so it is not clear which branch's memory is meant", hint));
    }
    Ok(Workplace { branch, ..place })
}

pub fn repository(place: &Workplace) -> Option<Repository> {
    Repository::around(Path::new(&place.work_tree))
}

/// Where to run git or gh for a place. A worktree is often removed before its conditions are met.
pub fn folder(place: &Workplace) -> &Path {
    let work_tree = Path::new(&place.work_tree);
    if work_tree.exists() { work_tree } else { Path::new(&place.repository) }
}

/// A file of the work tree, which need not exist. A link could lead anywhere, so none is crossed.
pub fn file(place: &Workplace, relative: &str) -> Result<PathBuf> {
    let root = Path::new(&place.work_tree);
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
pub fn check_paths(place: &Workplace, content: &Content) -> Result<()> {
    for path in content.evidence.iter().filter_map(Reference::path) {
        if !file(place, path)?.exists() {
            return Err(
                Code::BadInput.error(format!("path:{path} does not exist"), "Give it from the work tree's root.")
            );
        }
    }
    content.promote_to.iter().filter_map(Reference::path).try_for_each(|path| file(place, path).map(drop))
}

/// Follows links as far as the path exists, since a file may be claimed before it is made.
pub fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        path.components().fold(PathBuf::new(), |mut so_far, part| {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(so_far.pop()),
                _ => so_far.push(part),
            }
            so_far.canonicalize().unwrap_or(so_far)
        })
    })
}
