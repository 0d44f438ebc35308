//! Takes a landing back out of a checkout whose `HEAD` it did not reach. An edit made there meanwhile stays.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::time::SystemTime;

use super::branch::Index;
use crate::system::git::run::{as_path, fields};
use crate::team::error::{Code, Context, Error, Result};
use crate::team::work::oid::Oid;

const PATHS_IN_ONE_RUN: usize = 200;

impl Index<'_> {
    /// Leaves the checkout whole and unlocked. If that fails it stays locked, so that nobody commits half a landing.
    pub fn recover(&self) -> Result<()> {
        let journal = fs::read_to_string(self.journal()).unwrap_or_default();
        match journal.split_once(' ') {
            Some((old, new)) => self.undo_unless_landed(&old.parse()?, &new.parse()?).map_err(|error| Error {
                message: format!(
                    "{} is partly changed, and is put back at the next try to land: {}",
                    self.checkout.folder().display(),
                    error.message
                ),
                ..error
            })?,
            None if self.is_locked_by_us() => {}
            None => return Ok(()),
        }
        self.unlock()
    }

    fn undo_unless_landed(&self, old: &Oid, new: &Oid) -> Result<()> {
        let Some(head) = self.checkout.head()? else { return Ok(()) };
        if head != *old && self.checkout.is_ancestor(new, &head)? {
            return Ok(());
        }
        let take_back = || self.on_draft(&["read-tree", "-m", "-i", new.as_str(), old.as_str()]);
        if !self.is_locked_by_us() {
            // The person has removed our lock. If they have gone on from there, the checkout is theirs.
            self.start_draft()?;
            if head != *old || !take_back().args(["--dry-run"]).output(&[0, 128])?.status.success() {
                return Ok(());
            }
            if !self.lock()? {
                return Err(Code::WrongState.error("another git command holds its index.lock", "Let that end."));
            }
        }
        let changed = self.checkout.changed(old, new)?;
        // These go first, which makes room on a full disk.
        let began =
            self.journal().metadata().and_then(|journal| journal.modified()).context("read the landing's record")?;
        let mut written = Vec::new();
        for file in changed.iter().filter(|file| !file.is_deleted) {
            written.extend(self.was_written(&file.path, new, began)?.then_some(&file.path));
        }
        written.into_iter().try_for_each(|path| self.remove_with_empty_folders(path))?;

        self.start_draft()?;
        take_back().run()?;
        let changed: HashSet<&Path> = changed.iter().map(|file| &*file.path).collect();
        let missing = self.on_draft(&["ls-files", "--deleted", "-z"]).bytes()?;
        let missing: Vec<&Path> = fields(&missing).map(as_path).filter(|path| changed.contains(path)).collect();
        for paths in missing.chunks(PATHS_IN_ONE_RUN) {
            self.on_draft(&["checkout-index", "--index", "--"]).args(paths).run()?;
        }
        self.install_draft()
    }

    /// Whether the file is the landing's: written since that began, with all or the start of what `new` has for it.
    fn was_written(&self, path: &Path, new: &Oid, began: SystemTime) -> Result<bool> {
        let root = self.checkout.folder();
        let file = root.join(path);
        let Ok(found) = file.symlink_metadata() else { return Ok(false) };
        let is_behind_link = file.ancestors().skip(1).take_while(|folder| *folder != root).any(Path::is_symlink);
        if found.is_dir() || is_behind_link || found.modified().is_ok_and(|modified| modified < began) {
            return Ok(false);
        }
        let content = if found.is_symlink() {
            fs::read_link(&file).map(|target| target.into_os_string().into_encoded_bytes())
        } else {
            fs::read(&file)
        };
        let content = content.context(format_args!("read {}", file.display()))?;
        let mut name = OsString::from(format!("{new}:"));
        name.push(path);
        Ok(self.checkout.git(["cat-file", "--filters"]).args([name]).bytes()?.starts_with(&content))
    }

    fn remove_with_empty_folders(&self, path: &Path) -> Result<()> {
        let root = self.checkout.folder();
        let file = root.join(path);
        fs::remove_file(&file).context(format_args!("remove {}", file.display()))?;
        let _ = file.ancestors().skip(1).take_while(|folder| *folder != root).try_for_each(fs::remove_dir);
        Ok(())
    }
}
