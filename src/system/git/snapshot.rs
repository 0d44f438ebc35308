//! Freezes a work tree as a git tree, without touching its index.

use std::ffi::OsStr;
use std::fmt::Write;
use std::fs::{self, File, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::TempDir;

use super::Repo;
use super::run::{Git, as_path, fields};
use crate::team::error::{Context, Result};
use crate::team::work::attempt::{HiddenWork, LeftOut};
use crate::team::work::oid::Oid;
use crate::text::fingerprint;

/// An untracked file with more bytes than these is named, and not stored.
const LARGEST_UNTRACKED: u64 = 10 << 20;
const GITLINK: &str = "160000";

pub struct Snapshot {
    pub tree: Oid,
    pub left_out: Vec<LeftOut>,
    /// Files that are there, but too large or hidden by a sandbox. What `tree` has for them says nothing.
    unread: Vec<PathBuf>,
}

impl Repo {
    /// Every file of the work tree that is not ignored, as it is now. `mailbox` is left out if it lies in there.
    pub fn snapshot(&self, mailbox: &Path) -> Result<Snapshot> {
        let mailbox = mailbox.canonicalize().context("find the mailbox")?;
        let index = ScratchIndex::new(self, &mailbox)?;
        copy_index(&self.git_dir.join("index"), &index.file()).context("copy git's index")?;
        let tracked = index.git(["ls-files", "-z", "-v", "--stage"]).bytes()?;
        let tracked = Vec::from_iter(fields(&tracked).filter_map(Tracked::parse));
        index.unmark(&tracked)?;

        let differing = index.git(["diff-files", "-z", "--name-status", "--ignore-submodules=dirty"]).bytes()?;
        let mut differing = fields(&differing);
        let (mut deleted, mut changed, mut unread) = (Vec::new(), Vec::new(), Vec::new());
        while let (Some(status), Some(path)) = (differing.next(), differing.next().map(as_path)) {
            match fs::symlink_metadata(self.folder().join(path)) {
                Ok(found) if is_special_file(&found) => unread.push(path.to_owned()),
                _ if status == b"D" => deleted.push(path),
                _ => changed.push(path),
            }
        }

        let mut left_out = Vec::new();
        // Without this file, nothing else looks into a repository that was added as if it were a submodule.
        if !self.folder().join(".gitmodules").exists() {
            let embedded = tracked.iter().filter(|entry| entry.mode == GITLINK);
            left_out.extend(embedded.filter_map(|entry| self.nested_repository(entry.path)));
        }
        // Before the untracked files are listed, since a folder may have taken a file's place.
        index.update(&["--force-remove"], &deleted)?;
        let untracked = index.git(["ls-files", "-z", "--others", "--exclude-standard"]).bytes()?;
        let own = mailbox.strip_prefix(self.folder()).ok();
        for path in fields(&untracked).map(as_path).filter(|path| own.is_none_or(|own| !path.starts_with(own))) {
            match fs::symlink_metadata(self.folder().join(path)) {
                // A folder is listed only if it is a repository or a worktree of its own.
                Ok(found) if found.is_dir() => left_out.extend(self.nested_repository(path)),
                Ok(found) if is_special_file(&found) => unread.push(path.to_owned()),
                Ok(found) if found.len() > LARGEST_UNTRACKED => {
                    let what = HiddenWork::LargeFile(path.to_string_lossy().into_owned());
                    left_out.push(LeftOut { what, stamp: file_stamp(&found) });
                    unread.push(path.to_owned());
                }
                _ => changed.push(path),
            }
        }
        index.update(&["--add", "--remove", "--replace"], &changed)?;
        Ok(Snapshot { tree: index.git(["write-tree"]).oid()?, left_out, unread })
    }

    /// `tree` with the files that a snapshot did not read as they are in `start`, so that none passes for deleted.
    pub fn with_unread_files_of(&self, tree: &Oid, start: &Oid, snapshot: &Snapshot) -> Result<Oid> {
        if snapshot.unread.is_empty() {
            return Ok(tree.clone());
        }
        let index = ScratchIndex::new(self, self.scratch_folder())?;
        let listing = self.git(["ls-tree", "-r", "-z", start.as_str()]).bytes()?;
        let is_unread = |entry: &&[u8]| {
            split_at_tab(entry).is_some_and(|(_, path)| snapshot.unread.iter().any(|unread| unread == path))
        };
        let entries = joined(fields(&listing).filter(is_unread));
        index.git(["read-tree", tree.as_str()]).run()?;
        index.git(["update-index", "-z", "--index-info"]).input(&entries).run()?;
        index.git(["write-tree"]).oid()
    }

    fn is_sparse(&self) -> Result<bool> {
        Ok(self.git(["config", "--type=bool", "--get", "core.sparseCheckout"]).found()?.as_deref() == Some("true"))
    }

    /// `None` for a worktree of this repository, which is a checkout in its own right.
    fn nested_repository(&self, path: &Path) -> Option<LeftOut> {
        let nested = Self::at(&self.folder().join(path)).filter(|nested| nested.common_dir != self.common_dir)?;
        // One that git cannot read may have changed.
        let state = nested.state().unwrap_or_else(|_| format!("{:?}", SystemTime::now()));
        let what = HiddenWork::NestedRepository(format!("{}/", path.to_string_lossy().trim_end_matches('/')));
        Some(LeftOut { what, stamp: format!("{:016x}", fingerprint(&state)) })
    }

    /// Text that changes with any commit, stash or file that is not ignored. It reads no file's content.
    fn state(&self) -> Result<String> {
        let mut state = self.git(["rev-parse", "--branches", "--glob=refs/stas[h]"]).text()?;
        state.extend(self.head()?.as_ref().map(Oid::as_str));
        let files = self.git(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).bytes()?;
        for path in fields(&files).map(as_path) {
            let stamp = match fs::symlink_metadata(self.folder().join(path)) {
                Ok(found) if found.is_dir() => self.nested_repository(path).map(|inner| inner.stamp),
                found => found.ok().as_ref().map(file_stamp),
            };
            let _ = write!(state, "\0{} {}", path.display(), stamp.unwrap_or_default());
        }
        Ok(state)
    }
}

/// An entry of the index.
struct Tracked<'a> {
    path: &'a Path,
    mode: &'a str,
    is_assumed_unchanged: bool,
    is_skipped: bool,
}

impl<'a> Tracked<'a> {
    fn parse(entry: &'a [u8]) -> Option<Self> {
        let (facts, path) = split_at_tab(entry)?;
        let (tag, rest) = facts.split_once(' ')?;
        Some(Self {
            path,
            mode: rest.split_once(' ')?.0,
            is_assumed_unchanged: tag.starts_with(char::is_lowercase),
            is_skipped: tag.eq_ignore_ascii_case("S"),
        })
    }
}

/// An index that lasts for one step, so that git's own is not touched.
pub(super) struct ScratchIndex<'a> {
    repo: &'a Repo,
    folder: TempDir,
}

impl<'a> ScratchIndex<'a> {
    pub fn new(repo: &'a Repo, within: &Path) -> Result<Self> {
        Ok(Self { repo, folder: tempfile::tempdir_in(within).context("make a temporary index")? })
    }

    pub fn file(&self) -> PathBuf {
        self.folder.path().join("index")
    }

    pub fn git<'g>(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Git<'g> {
        // Under these settings git would write beside the index, refuse a file for its line endings, or not read it.
        let settings = ["core.splitIndex=false", "index.sparse=false", "core.safecrlf=false", "core.ignoreStat=false"];
        let lfs = self.repo.lfs_setting();
        let git = settings.into_iter().chain(lfs.as_deref()).fold(self.repo.git(arguments), Git::config);
        git.env("GIT_INDEX_FILE", self.file())
    }

    fn update(&self, options: &[&str], paths: &[&Path]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let paths = joined(paths.iter().map(|path| path.as_os_str().as_bytes()));
        self.git(["update-index"]).args(options).args(["-z", "--stdin"]).input(&paths).run()
    }

    /// Takes off the marks that keep git from looking at a file. What a sparse checkout leaves out keeps its mark.
    fn unmark(&self, tracked: &[Tracked<'_>]) -> Result<()> {
        let assumed = tracked.iter().filter(|entry| entry.is_assumed_unchanged).map(|entry| entry.path);
        self.update(&["--no-assume-unchanged"], &Vec::from_iter(assumed))?;
        let mut skipped = Vec::from_iter(tracked.iter().filter(|entry| entry.is_skipped).map(|entry| entry.path));
        if !skipped.is_empty() && self.repo.is_sparse()? {
            skipped.retain(|path| fs::symlink_metadata(self.repo.folder().join(path)).is_ok());
        }
        self.update(&["--no-skip-worktree"], &skipped)
    }
}

/// Anything that git cannot store. A sandbox hides a file by mounting `/dev/null` over it.
fn is_special_file(found: &Metadata) -> bool {
    !(found.is_file() || found.is_dir() || found.is_symlink())
}

/// It has the time of the last change to the inode, which no program can set back.
fn file_stamp(found: &Metadata) -> String {
    format!("{} {}.{}", found.len(), found.ctime(), found.ctime_nsec())
}

fn joined<'a>(fields: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    fields.flat_map(|field| field.iter().copied().chain([0])).collect()
}

/// What git says about a file, and its path.
fn split_at_tab(entry: &[u8]) -> Option<(&str, &Path)> {
    let tab = entry.iter().position(|byte| *byte == b'\t')?;
    Some((str::from_utf8(&entry[..tab]).ok()?, as_path(&entry[tab + 1..])))
}

/// The copy keeps its time, by which git knows which files may have changed without their times showing it.
pub(super) fn copy_index(from: &Path, to: &Path) -> std::io::Result<()> {
    let mut index = match File::open(from) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(()),
        opened => opened?,
    };
    let mut copy = File::create(to)?;
    std::io::copy(&mut index, &mut copy)?;
    copy.set_modified(index.metadata()?.modified()?)
}
