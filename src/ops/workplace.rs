//! Where a process works, and its paths as the team knows them.

use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::outside::git::Repository;
use crate::team::{Code, Result, WHOLE_TREE, Workplace, limits};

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
