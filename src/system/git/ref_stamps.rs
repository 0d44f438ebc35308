//! Tells from git's files whether refs have moved, so that git is run only when it could have news.

use std::collections::HashMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::DirEntryExt;
use std::path::Path;

use super::Repo;
use super::refs::branch_ref;
use crate::team::memory::condition::BranchCondition;
use crate::text::fingerprint;

/// The files that hold many refs at once.
const REF_TABLES: [&str; 2] = ["packed-refs", "reftable/tables.list"];

impl Repo {
    /// Changes whenever the branch has moved.
    pub fn branch_stamp(&self, branch: &str) -> String {
        fs::read_to_string(self.common_dir.join(branch_ref(branch))).unwrap_or_else(|_| {
            let changed = |file| fs::metadata(self.common_dir.join(file)).and_then(|found| found.modified()).ok();
            format!("{:?}", REF_TABLES.map(changed))
        })
    }
}

/// The stamps of one look, in which each repository is gone through at most once.
#[derive(Default)]
pub struct RefStamps(HashMap<String, String>);

impl RefStamps {
    /// Changes whenever any ref has moved.
    pub fn of_all(&mut self, common_dir: &str) -> String {
        let stamp = self.0.entry(common_dir.to_owned()).or_insert_with(|| {
            let mut hasher = DefaultHasher::new();
            hash_folder(&Path::new(common_dir).join("refs"), &mut hasher);
            for file in REF_TABLES {
                hash_time(&Path::new(common_dir).join(file), &mut hasher);
            }
            format!("{:016x}", hasher.finish())
        });
        stamp.clone()
    }

    /// Changes whenever a ref that the condition depends on has moved.
    pub fn of_condition(&mut self, common_dir: &str, condition: &BranchCondition) -> String {
        let folder = Path::new(common_dir);
        let branch = Repo::open(folder).branch_stamp(&condition.name);
        let base =
            condition.merged_into.as_ref().map(|base| fs::read_to_string(folder.join(branch_ref(base)))).transpose();
        match base {
            Ok(base) if !condition.remote && !base.iter().any(|base| base.starts_with("ref:")) => {
                format!("{:016x}", fingerprint(&format!("{branch}{base:?}")))
            }
            // Only git knows which refs those names stand for.
            _ => self.of_all(common_dir),
        }
    }
}

/// git moves a ref by renaming a new file over it, which changes its inode and its folder's time.
fn hash_folder(folder: &Path, hasher: &mut DefaultHasher) {
    hash_time(folder, hasher);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        entry.ino().hash(hasher);
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            hash_folder(&entry.path(), hasher);
        }
    }
}

fn hash_time(path: &Path, hasher: &mut DefaultHasher) {
    fs::metadata(path).and_then(|found| found.modified()).ok().hash(hasher);
}
