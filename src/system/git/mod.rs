//! Everything that runs git or reads its files. [`Repo`] has the methods, in a file for each topic, and only they
//! build git's arguments. They take object ids and branches' names, and give git full ref names.

mod attributes;
mod blobs;
mod checkouts;
mod commits;
mod diff;
mod export;
mod find_change;
mod landing;
mod lfs;
mod merge;
mod obstacles;
mod patch;
mod ref_stamps;
mod reflog;
mod refs;
mod remote;
mod run;
mod snapshot;
mod status;
mod store;
mod submodule;
mod switch;
mod union;
mod worktree;

pub use landing::{LockedRepo, Moved};
pub use merge::Merged;
pub use patch::ContextLines;
pub use ref_stamps::RefStamps;
pub use refs::Tip;
pub use remote::Upstream;
pub use run::clear_variables;
pub use snapshot::Snapshot;
pub use store::{IdleStore, Store, kept_since};
pub use switch::Move;
pub use worktree::{BranchSource, WorktreeEntry};

use std::fs;
use std::path::{Path, PathBuf};

use crate::team::error::{Context, Result};
use crate::team::work::checkout::Checkout;
use crate::team::work::oid::Oid;

/// A repository, seen from one of its work trees or from none. Finding it reads git's files, since starting git
/// would cost more than the rest of a send.
#[derive(Clone, Debug)]
pub struct Repo {
    /// `None` if it was opened by its common dir.
    pub work_tree: Option<PathBuf>,
    /// Shared by every worktree.
    pub common_dir: PathBuf,
    git_dir: PathBuf,
    store: Option<Store>,
}

impl Repo {
    /// The repository around a folder.
    pub fn discover(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    /// The repository whose work tree has its root here.
    pub fn at(work_tree: &Path) -> Option<Self> {
        let dot_git = work_tree.join(".git");
        let git_dir = if fs::metadata(&dot_git).ok()?.is_dir() {
            dot_git
        } else {
            work_tree.join(fs::read_to_string(&dot_git).ok()?.strip_prefix("gitdir:")?.trim())
        };
        if !git_dir.join("HEAD").exists() {
            return None;
        }
        let common = fs::read_to_string(git_dir.join("commondir")).unwrap_or_default();
        let common_dir = git_dir.join(common.trim()).canonicalize().ok()?;
        Some(Self { work_tree: Some(work_tree.to_owned()), common_dir, git_dir, store: None })
    }

    /// With no work tree. Its `HEAD` is the main checkout's.
    pub fn open(common_dir: &Path) -> Self {
        Self { work_tree: None, common_dir: common_dir.to_owned(), git_dir: common_dir.to_owned(), store: None }
    }

    /// A checkout's repository, seen from its work tree for as long as that is there.
    pub fn of(checkout: &Checkout) -> Self {
        let common_dir = Path::new(&checkout.repository);
        let found = Self::at(Path::new(&checkout.work_tree)).filter(|found| found.common_dir == common_dir);
        found.unwrap_or_else(|| Self::open(common_dir))
    }

    /// Makes a repository in a new folder.
    pub fn init(work_tree: &Path, branch: &str) -> Result<Self> {
        fs::create_dir(work_tree).context("make a repository's folder")?;
        let work_tree = work_tree.canonicalize().context("find a repository's folder")?;
        let repo = Self { work_tree: Some(work_tree.clone()), ..Self::open(&work_tree.join(".git")) };
        repo.git_write(["init", "--quiet", "--template=", "--initial-branch", branch]).run()?;
        Ok(repo)
    }

    /// Puts the objects of snapshots and trial merges in the folder `store`, which borrows the repository's. So they
    /// work where `.git` is read-only, as in Codex's sandbox. `git gc` leaves the store alone, though it can prune
    /// what the store has borrowed, until [`Self::keep`] has copied that.
    pub fn with_store(self, store: PathBuf) -> Self {
        Self { store: Some(Store::open(store)), ..self }
    }

    pub fn set_config(&self, name: &str, value: &str) -> Result<()> {
        self.git_write(["config", "--", name, value]).run()
    }

    /// Whether this is a linked worktree, and not the main checkout.
    pub fn is_worktree(&self) -> bool {
        self.git_dir.join("commondir").exists()
    }

    /// For temporary files. A sandbox may make the repository read-only, but never the store.
    fn scratch_folder(&self) -> &Path {
        self.store.as_deref().unwrap_or(&self.common_dir)
    }

    /// Where git runs.
    fn folder(&self) -> &Path {
        self.work_tree.as_deref().unwrap_or(&self.common_dir)
    }
}

/// The hash of the repository that `id` is from, as `--object-format` takes it.
fn object_format(id: &Oid) -> &'static str {
    if id.as_str().len() == 64 { "sha256" } else { "sha1" }
}
