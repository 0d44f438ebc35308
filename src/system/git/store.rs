//! The folder of git objects in which snapshots are kept: filling it, packing it and emptying it.
//!
//! No ref leads to a snapshot, so `git gc` must never run on it. Whoever uses it holds a shared lock on the folder,
//! and nothing is deleted but under the exclusive one.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use super::Repo;
use super::run::{Git, alternate};
use crate::system::private;
use crate::team::error::{Context, Result};
use crate::team::work::oid::Oid;

const PACKS: &str = "pack";
/// Has an empty marker file for each tree that the store has whole, dated by the last [`Repo::keep`] of it.
const KEPT: &str = "kept";
/// A tree is compared with this many that were kept before it, so that several checkouts can take turns.
const MOST_COMPARED: usize = 8;
/// More objects than this are kept as a pack. It is git's own `unpackLimit`.
const MOST_LOOSE: usize = 100;
/// The first pack has the whole of a work tree.
const PACK_TIMEOUT: Duration = Duration::from_mins(10);

/// The store, from which nothing is deleted until this and its clones are dropped.
#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
    _lock: Option<Arc<File>>,
}

impl Deref for Store {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.folder
    }
}

impl Store {
    /// If the folder cannot be made, git says so when it is run.
    pub fn open(folder: PathBuf) -> Self {
        let _ = private::create_dir(&folder);
        let lock = File::open(&folder).and_then(|file| file.lock_shared().map(|()| Arc::new(file)));
        Self { folder, _lock: lock.ok() }
    }

    /// Where git looks for packs.
    pub fn pack_folder(&self) -> PathBuf {
        self.join(PACKS)
    }

    pub fn pack_files(&self) -> Vec<PathBuf> {
        files_in(&self.pack_folder()).collect()
    }

    /// Writes all that `trees` have and `known` lack to packs in the folder `into`, and returns their files. What
    /// neither the store nor one of `repositories` has is passed over, so a lost object does not cost the others.
    pub fn pack(&self, trees: &[Oid], known: &[Oid], repositories: &[PathBuf], into: &Path) -> Result<Vec<PathBuf>> {
        let borrowed = repositories.iter().filter(|repository| repository.is_dir());
        let borrowed = Vec::from_iter(borrowed.map(|repository| alternate(repository))).join(":");
        let mut files = Vec::new();
        for (format, length) in [("sha1", 40), ("sha256", 64)] {
            let [trees, known] =
                [trees, known].map(|all| Vec::from_iter(all.iter().filter(|tree| tree.as_str().len() == length)));
            if trees.is_empty() {
                continue;
            }
            // git needs a repository to run in, and those that the trees came from may be gone.
            let scratch = tempfile::tempdir_in(self.folder.as_path()).context("make a temporary repository")?;
            let repo = Repo { store: Some(self.clone()), ..Repo::open(scratch.path()) };
            repo.git_write(["init", "--quiet", "--template=", "--object-format", format]).run()?;
            files.extend(repo.pack(&repo.list_objects(&trees, &known, &borrowed)?, &borrowed, into)?);
        }
        Ok(files)
    }
}

impl Repo {
    /// Copies into the store whatever these trees still borrow, so that they outlast a `git gc`. Only what differs
    /// from the trees that were kept last is looked for and copied.
    pub fn keep(&self, trees: &[&Oid]) -> Result<()> {
        let Some(store) = &self.store else { return Ok(()) };
        let new = self.unkept(trees);
        if let Some(first) = new.first() {
            let earlier = kept_since(store, SystemTime::UNIX_EPOCH);
            let comparable = earlier.iter().filter(|tree| tree.as_str().len() == first.as_str().len());
            let known = Vec::from_iter(comparable.take(MOST_COMPARED));
            let borrowed = alternate(&self.common_dir);
            self.copy_into(store, &self.list_objects(&new, &known, &borrowed)?, &borrowed)?;
        }
        trees
            .iter()
            .try_for_each(|tree| private::write_with_folders(&marker(store, tree), ""))
            .context("keep a snapshot")
    }

    /// Copies into the repository what `trees` have and the commits `known` lack, so that a ref may lead to them.
    pub(super) fn copy_from_store(&self, trees: &[&Oid], known: &[&Oid]) -> Result<()> {
        let wanted = trees.iter().map(|tree| format!("{tree}\n"));
        let wanted: String = wanted.chain(known.iter().map(|commit| format!("^{commit}^{{tree}}\n"))).collect();
        let pack = self.git(["pack-objects", "--quiet", "--revs", "--stdout", "--window=0", "--threads=1"]);
        let pack = pack.input(wanted.as_bytes()).bytes()?;
        self.git_write(["unpack-objects", "-q"]).input(&pack).run()?;
        self.take_lfs_content()
    }

    /// Whether any object of these trees is missing. One that is kept is taken to be whole.
    pub fn has_lost(&self, trees: &[&Oid]) -> Result<bool> {
        let trees = self.unkept(trees);
        if trees.is_empty() {
            return Ok(false);
        }
        let list = self.git(["rev-list", "--objects", "--no-object-names", "--ignore-missing", "--missing=print"]);
        let listing = list.args(trees.iter().map(|tree| tree.as_str())).text()?;
        let listed: HashSet<&str> = listing.lines().collect();
        Ok(listing.contains('?') || trees.iter().any(|tree| !listed.contains(tree.as_str())))
    }

    fn unkept<'a>(&self, trees: &[&'a Oid]) -> Vec<&'a Oid> {
        let is_kept = |tree: &Oid| self.store.as_ref().is_some_and(|store| marker(store, tree).exists());
        trees.iter().copied().filter(|tree| !is_kept(tree)).collect()
    }

    /// A small change is kept as loose objects, as `git fetch` does, since every run of git opens every pack.
    fn copy_into(&self, store: &Store, objects: &[u8], borrowed: &str) -> Result<()> {
        let listing = String::from_utf8_lossy(objects);
        let ids = Vec::from_iter(listing.lines().filter_map(|line| line.split(' ').next()?.parse::<Oid>().ok()));
        if ids.len() > MOST_LOOSE {
            return self.pack(objects, borrowed, &store.pack_folder()).map(drop);
        }
        let scratch = tempfile::tempdir_in(&**store).context("make a temporary folder")?;
        for pack in self.pack(objects, borrowed, scratch.path())?.into_iter().step_by(2) {
            let pack = File::open(pack).context("open a pack")?;
            // With nothing borrowed, or git would skip what the repository has.
            self.git_borrowing(&["unpack-objects", "-q"], "").reading(&pack).run()?;
        }
        // git syncs packs, but not loose objects. One that has no file is in a pack of the store's already.
        let files = ids.iter().map(|id| id.as_str().split_at(2)).map(|(folder, name)| store.join(folder).join(name));
        files.flat_map(File::open).try_for_each(|file| file.sync_all()).context("keep a snapshot")
    }

    fn git_borrowing<'a>(&self, arguments: &[&str], borrowed: &str) -> Git<'a> {
        self.git(arguments).env("GIT_ALTERNATE_OBJECT_DIRECTORIES", borrowed).timeout(PACK_TIMEOUT)
    }

    /// What `trees` have and `known` lack, a line for each.
    fn list_objects(&self, trees: &[&Oid], known: &[&Oid], borrowed: &str) -> Result<Vec<u8>> {
        let wanted = trees.iter().map(|tree| format!("{tree}\n"));
        let revisions: String = wanted.chain(known.iter().map(|tree| format!("^{tree}\n"))).collect();
        // This also keeps a partial clone from fetching what its sparse checkout leaves out.
        let list = ["rev-list", "--objects", "--ignore-missing", "--missing=allow-any", "--stdin"];
        self.git_borrowing(&list, borrowed).input(revisions.as_bytes()).bytes()
    }

    /// Returns each pack, followed by its index.
    fn pack(&self, objects: &[u8], borrowed: &str, into: &Path) -> Result<Vec<PathBuf>> {
        private::create_dir_all(into).context("make a folder for packs")?;
        // Deltas that exist are used again. Looking for new ones would take most of the time.
        let pack = self
            .git_borrowing(&["pack-objects", "--quiet", "--non-empty", "--delta-base-offset", "--window=0"], borrowed);
        let names = pack.config("pack.writeReverseIndex=false").args([into.join("pack")]).input(objects).text()?;
        // git takes a pack for whole once its index is there, so that comes second.
        Ok(names
            .lines()
            .flat_map(|name| ["pack", "idx"].map(|kind| into.join(format!("pack-{name}.{kind}"))))
            .collect())
    }
}

/// The trees that were kept at `time` or later, the last one first.
pub fn kept_since(store: &Path, time: SystemTime) -> Vec<Oid> {
    let marked = |file: PathBuf| Some((modified(&file)?, file.file_name()?.to_str()?.parse::<Oid>().ok()?));
    let mut kept = Vec::from_iter(files_in(&store.join(KEPT)).filter_map(marked).filter(|(at, _)| *at >= time));
    kept.sort_by_key(|(at, _)| std::cmp::Reverse(*at));
    kept.into_iter().map(|(_, tree)| tree).collect()
}

/// The store while nobody else uses it. Others wait for as long as this lasts.
pub struct IdleStore {
    folder: PathBuf,
    _lock: File,
}

impl IdleStore {
    /// `None` if it is still in use after `patience`.
    pub fn wait(folder: &Path, patience: Duration) -> Result<Option<Self>> {
        let lock = File::open(folder).context("open the store of snapshots")?;
        let deadline = Instant::now() + patience;
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(Some(Self { folder: folder.to_owned(), _lock: lock })),
                Err(fs::TryLockError::Error(cause)) => return Err(cause).context("lock the store of snapshots"),
                Err(fs::TryLockError::WouldBlock) if Instant::now() >= deadline => return Ok(None),
                Err(fs::TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
            }
        }
    }

    /// Deletes the files `packs`, and all loose objects and leftovers from before `time`. Only the trees in `whole`
    /// stay marked as kept.
    pub fn delete(&self, packs: &[PathBuf], time: SystemTime, whole: &HashSet<Oid>) -> Result<()> {
        let is_old = |file: &PathBuf| modified(file).is_some_and(|at| at < time);
        let unkept = kept_since(&self.folder, SystemTime::UNIX_EPOCH).into_iter().filter(|tree| !whole.contains(tree));
        // The markers go first, so that none outlasts its objects if this is cut off.
        let mut doomed = Vec::from_iter(unkept.map(|tree| marker(&self.folder, &tree)));
        doomed.extend_from_slice(packs);
        for entry in files_in(&self.folder) {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            if name.len() == 2 {
                doomed.extend(files_in(&entry).filter(is_old));
            } else if name.starts_with(".tmp") && is_old(&entry) {
                doomed.push(entry);
            }
        }
        doomed.iter().try_for_each(|path| remove(path)).context("delete an old snapshot")
    }
}

fn marker(store: &Path, tree: &Oid) -> PathBuf {
    store.join(KEPT).join(tree.as_str())
}

pub(super) fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn modified(file: &Path) -> Option<SystemTime> {
    fs::metadata(file).and_then(|found| found.modified()).ok()
}

fn remove(path: &Path) -> io::Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
