//! What keeps a checkout from going from one tree to another.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::Repo;
use super::run::{Git, as_path, fields};
use crate::team::error::Result;
use crate::team::work::landing::Obstacle;
use crate::team::work::oid::Oid;

const ABSENT: &[u8] = b"000000";
const SUBMODULE: &[u8] = b"160000";

/// A file that differs between the two trees.
pub(super) struct Changed {
    pub path: PathBuf,
    pub is_added: bool,
    pub is_deleted: bool,
    pub is_submodule: bool,
}

impl Repo {
    /// What would keep this checkout from going from `old` to `new`, if anything. It changes nothing.
    pub fn obstacle(&self, old: &Oid, new: &Oid) -> Result<Option<Obstacle>> {
        self.obstacle_by(self.git(["status"]), old, new)
    }

    /// `status` is the `git status` to ask.
    pub(super) fn obstacle_by(&self, status: Git<'_>, old: &Oid, new: &Oid) -> Result<Option<Obstacle>> {
        if let Some(obstacle) = self.busy() {
            return Ok(Some(obstacle));
        }
        let changed = self.changed(old, new)?;
        let options = ["--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty"];
        let status = status.args(options).bytes()?;
        let (mut staged, mut edited) = (HashSet::new(), HashSet::new());
        for entry in fields(&status) {
            match entry {
                [b'U', ..] | [_, b'U', ..] | [b'A', b'A', ..] | [b'D', b'D', ..] => {
                    return Ok(Some(self.busy_with("merge")));
                }
                [b' ', _, _, path @ ..] => edited.insert(as_path(path)),
                [_, _, _, path @ ..] => staged.insert(as_path(path)),
                _ => false,
            };
        }
        // A submodule's own files are never touched.
        let is_dirty =
            |file: &&Changed| staged.contains(&*file.path) || (edited.contains(&*file.path) && !file.is_submodule);
        let dirty = changed.iter().filter(is_dirty).map(|file| file.path.clone());
        let mut paths: Vec<String> =
            dirty.chain(self.untracked_in_the_way(&changed)).map(|path| path.display().to_string()).collect();
        paths.sort();
        paths.dedup();
        Ok((!paths.is_empty()).then(|| Obstacle::InTheWay { folder: self.folder().display().to_string(), paths }))
    }

    /// What git has stopped in the middle of here, as an obstacle.
    pub fn busy(&self) -> Option<Obstacle> {
        self.operation_under_way().map(|operation| self.busy_with(operation))
    }

    pub(super) fn busy_with(&self, operation: &str) -> Obstacle {
        Obstacle::Busy { folder: self.folder().display().to_string(), operation: operation.to_owned() }
    }

    pub(super) fn changed(&self, old: &Oid, new: &Oid) -> Result<Vec<Changed>> {
        let listing =
            self.git(["diff-tree", "-r", "-z", "--ignore-submodules=none", old.as_str(), new.as_str()]).bytes()?;
        let fields = Vec::from_iter(fields(&listing));
        let files = fields.as_chunks().0.iter().map(|[record, path]| {
            let mut modes = record.split(|byte| b": ".contains(byte)).skip(1);
            let (old_mode, mode) = (modes.next(), modes.next());
            Changed {
                path: as_path(path).to_owned(),
                is_added: old_mode == Some(ABSENT),
                is_deleted: mode == Some(ABSENT),
                is_submodule: old_mode == Some(SUBMODULE) || (old_mode == Some(ABSENT) && mode == Some(SUBMODULE)),
            }
        });
        Ok(files.collect())
    }

    /// Whatever lies at an added path, or where one needs a folder. git itself would overwrite an ignored file.
    pub(super) fn untracked_in_the_way(&self, changed: &[Changed]) -> Vec<PathBuf> {
        let on_disk = |path: &Path| self.folder().join(path).symlink_metadata().ok();
        // By inode, since a file system may take two spellings for one name.
        let deleted = changed.iter().filter(|file| file.is_deleted).filter_map(|file| on_disk(&file.path));
        let deleted: HashSet<u64> = deleted.map(|file| file.ino()).collect();
        let is_file = |path: &&Path| on_disk(path).is_some_and(|found| !found.is_dir());
        let mut in_the_way = Vec::new();
        for added in changed.iter().filter(|file| file.is_added) {
            let outermost_file = added.path.ancestors().filter(is_file).last();
            let place = outermost_file.or((!added.is_submodule).then_some(&*added.path));
            if let Some(place) = place.filter(|place| has_other_files(&self.folder().join(place), &deleted)) {
                in_the_way.push(place.to_owned());
            }
        }
        in_the_way.dedup();
        in_the_way
    }
}

/// Whether `path` is, or has in it, a file that is not among `inodes`. What cannot be listed may have.
fn has_other_files(path: &Path, inodes: &HashSet<u64>) -> bool {
    let is_other = |found: Metadata| {
        if !found.is_dir() {
            return !inodes.contains(&found.ino());
        }
        fs::read_dir(path).map_or(true, |entries| entries.flatten().any(|entry| has_other_files(&entry.path(), inodes)))
    };
    path.symlink_metadata().is_ok_and(is_other)
}
