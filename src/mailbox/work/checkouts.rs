//! Checkouts: the one table that has the paths of work trees and repositories, and how it follows them when they move.
//!
//! A folder is recognised by its identity on disk. A mailbox in a git folder also goes along when that is copied or
//! taken to another disk, and then stands for the repository that it is in.

use std::path::{Path, PathBuf};

use crate::mailbox::{Mailbox, System, Tx};
use crate::system::disk::{identity, resolved};
use crate::system::git::Repo;
use crate::team::error::Result;
use crate::team::work::checkout::Checkout;

/// The setting that has the git folder in which the mailbox was last opened.
const HOME: &str = "home_repository";

/// Where the folders of a checkout were last seen, if that was somewhere else.
#[derive(PartialEq, Default)]
struct FormerPaths {
    repository: Option<String>,
    work_tree: Option<String>,
}

impl Mailbox {
    fn former_paths(&self, checkout: &Checkout) -> Result<FormerPaths> {
        let former = |query, path: &str| self.maybe(query, (identity(Path::new(path)), path));
        Ok(FormerPaths {
            repository: former(
                "SELECT repository FROM checkouts WHERE repository_identity = ? AND repository != ?",
                &checkout.repository,
            )?,
            work_tree: former(
                "SELECT work_tree FROM checkouts WHERE identity = ? AND work_tree != ?",
                &checkout.work_tree,
            )?,
        })
    }

    /// Writes only if the mailbox is in a git folder that it was not in before.
    pub(in crate::mailbox) fn follow_home(&self) -> Result<()> {
        let folder = resolved(self.path());
        let is_home = |git_dir: &&Path| folder.ends_with("telepathy") && git_dir.join("HEAD").is_file();
        let Some(home) = folder.parent().filter(is_home).map(text) else { return Ok(()) };
        if self.setting::<Option<String>>(HOME)?.as_ref() == Some(&home) {
            return Ok(());
        }
        self.write(|tx| {
            if let Some(former) = tx.former_home()?.filter(|former| *former != home) {
                tx.move_repository(&former, &home)?;
            }
            tx.set(HOME, &home)
        })
    }

    /// Earlier formats did not record it. Then it is the team's only repository, unless that is still there and has no
    /// mailbox.
    fn former_home(&self) -> Result<Option<String>> {
        if let Some(recorded) = self.setting(HOME)? {
            return Ok(Some(recorded));
        }
        let mut all = self.values::<String>("SELECT DISTINCT repository FROM checkouts WHERE repository != ''", ())?;
        let could_be_home = |path: &String| !Path::new(path).exists() || Path::new(path).join("telepathy").exists();
        Ok(all.pop().filter(|only| all.is_empty() && could_be_home(only)))
    }
}

impl System<'_> {
    /// Writes only if the checkout has been moved.
    pub fn follow_move(&self, checkout: &Checkout) -> Result<()> {
        if self.former_paths(checkout)? == FormerPaths::default() {
            Ok(())
        } else {
            self.write(|tx| tx.follow_move(checkout))
        }
    }
}

impl Tx<'_> {
    /// Makes its row if it has none.
    pub(in crate::mailbox) fn checkout_id(&self, checkout: &Checkout) -> Result<i64> {
        self.follow_move(checkout)?;
        let Checkout { repository, work_tree, .. } = checkout;
        let identities = (identity(Path::new(work_tree)), identity(Path::new(repository)));
        let query = "SELECT id FROM checkouts WHERE work_tree = ? AND repository = ? ORDER BY identity IS ? DESC, id";
        let id = match self.maybe(query, (work_tree, repository, &identities.0))? {
            Some(id) => id,
            None => {
                self.insert("INSERT INTO checkouts (work_tree, repository) VALUES (?, ?)", (work_tree, repository))?
            }
        };
        // A folder that was made anew in the same place takes over from the old one.
        self.run(
            "UPDATE checkouts SET identity = coalesce(?, identity), repository_identity = coalesce(?, repository_identity)
             WHERE id = ?",
            (identities.0, identities.1, id),
        )?;
        Ok(id)
    }

    /// For a work tree whose repository is not at hand.
    pub(in crate::mailbox) fn checkout_id_at(&self, work_tree: &str) -> Result<i64> {
        self.checkout_id(&checkout_at(work_tree))
    }

    fn follow_move(&self, checkout: &Checkout) -> Result<()> {
        let former = self.former_paths(checkout)?;
        if let Some(repository) = former.repository {
            self.move_repository(&repository, &checkout.repository)?;
        }
        if former.work_tree.is_some() {
            let update = "UPDATE checkouts SET work_tree = ? WHERE identity = ?";
            self.run(update, (&checkout.work_tree, identity(Path::new(&checkout.work_tree))))?;
        }
        Ok(())
    }

    /// Takes along the work trees and nested repositories that lie in it.
    fn move_repository(&self, from: &str, to: &str) -> Result<()> {
        let relocation = Relocation::new(Path::new(from), Path::new(to));
        let rows = self.rows("SELECT id, repository, work_tree FROM checkouts", (), |row| row.try_into())?;
        for row in rows {
            let (id, repository, work_tree): (i64, String, String) = row;
            // Earlier formats recorded no repository with a member's work tree.
            let repository = if repository.is_empty() { checkout_at(&work_tree).repository } else { repository };
            let Some(moved) = relocation.of(Path::new(&repository)) else { continue };
            let update = "UPDATE checkouts SET repository = ?, repository_identity = ? WHERE id = ?";
            self.run(update, (text(&moved), identity(&moved), id))?;
            if let Some(moved) = relocation.of_work_tree(Path::new(&work_tree)) {
                let update = "UPDATE checkouts SET work_tree = ?, identity = ? WHERE id = ?";
                self.run(update, (text(&moved), identity(&moved), id))?;
            }
        }
        Ok(())
    }
}

/// The move or the copy of a repository's outermost folder.
struct Relocation<'a> {
    from: &'a Path,
    to: &'a Path,
    is_copy: bool,
}

impl<'a> Relocation<'a> {
    fn new(old_git_dir: &'a Path, git_dir: &'a Path) -> Self {
        let is_copy = old_git_dir.exists() && identity(old_git_dir) != identity(git_dir);
        let root = |git_dir: &'a Path| git_dir.parent().filter(|_| git_dir.ends_with(".git"));
        let (from, to) = root(old_git_dir).zip(root(git_dir)).unwrap_or((old_git_dir, git_dir));
        Self { from, to, is_copy }
    }

    fn of(&self, path: &Path) -> Option<PathBuf> {
        Some(self.to.iter().chain(path.strip_prefix(self.from).ok()?).collect())
    }

    /// A worktree that lies outside stays where it is after a move. After a copy it is the original's, so the copy's
    /// team looks for it beside the copy.
    fn of_work_tree(&self, path: &Path) -> Option<PathBuf> {
        let beside = || Some(Path::new(&format!("{}.worktrees", self.to.display())).join(path.file_name()?));
        self.of(path).or_else(|| beside().filter(|_| self.is_copy))
    }
}

/// With no branch.
pub(super) fn checkout_at(work_tree: &str) -> Checkout {
    let repo = Some(Path::new(work_tree)).filter(|folder| folder.is_absolute()).and_then(Repo::at);
    let repository = repo.map(|repo| text(&repo.common_dir)).unwrap_or_default();
    Checkout { repository, work_tree: work_tree.to_owned(), branch: None }
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
