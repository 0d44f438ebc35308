//! Copying the ignored files that `.worktreeinclude` names into a worktree.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::services::checkout;
use crate::system::disk;
use crate::system::git::Repo;
use crate::team::error::Result;
use crate::team::work::checkout::Checkout;
use crate::text::{counted, one_line};

const INCLUDE_LIST: &str = ".worktreeinclude";

/// Copies what `checkout` lacks, and says what was done. The member can start without any of it.
pub(super) fn copy_included(here: &Checkout, checkout: &Checkout) -> Vec<String> {
    if !Path::new(&here.work_tree).join(INCLUDE_LIST).is_file() {
        return Vec::new();
    }
    copy_all(here, checkout)
        .unwrap_or_else(|error| vec![format!("Nothing from {INCLUDE_LIST} was copied: {}.", one_line(&error.message))])
}

fn copy_all(here: &Checkout, checkout: &Checkout) -> Result<Vec<String>> {
    let (source, target) = (Path::new(&here.work_tree), Path::new(&checkout.work_tree));
    let mut failures = Vec::new();
    let mut wanted = Repo::of(here).untracked_matching(INCLUDE_LIST)?;
    wanted.retain(|path| target.join(path).symlink_metadata().is_err());
    wanted.retain(|path| checkout::file(checkout, path).map_err(|error| failures.push(error.message)).is_ok());
    // A file that either side does not ignore would pass for the agent's work, and land with it.
    let paths = Repo::of(checkout).ignored_among(&Repo::of(here).ignored_among(&wanted)?)?;
    let copier = Copier { source, target, paths: &paths };
    let mut copied = 0;
    for path in &paths {
        match copier.copy_whole(Path::new(path.trim_end_matches('/'))) {
            Ok(()) => copied += 1,
            Err(cause) => failures.push(format!("{path} ({cause})")),
        }
    }
    let mut notes = Vec::new();
    if copied > 0 {
        notes.push(format!("Copied {} from {INCLUDE_LIST}.", counted(copied, "file")));
    }
    if let Some(first) = wanted.iter().find(|path| !paths.contains(path)) {
        let count = counted(wanted.len() - paths.len(), "file");
        notes.push(one_line(&format!("Left out {count} that git does not ignore, such as {first}.")));
    }
    if let Some(first) = failures.first() {
        notes.push(one_line(&format!("Could not copy {}, such as {first}.", counted(failures.len(), "file"))));
    }
    Ok(notes)
}

struct Copier<'a> {
    source: &'a Path,
    target: &'a Path,
    /// Files, links, and folders that are repositories of their own.
    paths: &'a [String],
}

impl Copier<'_> {
    /// It appears at once, since the next launch would leave half a copy as it is.
    fn copy_whole(&self, path: &Path) -> io::Result<()> {
        let beside = self.target.parent().unwrap_or(self.target);
        let staging = tempfile::Builder::new().prefix(".copying-").tempdir_in(beside)?;
        let (copy, destination) = (staging.path().join("copy"), self.target.join(path));
        self.copy(&self.source.join(path), &copy)?;
        destination.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::rename(copy, destination)
    }

    fn copy(&self, from: &Path, to: &Path) -> io::Result<()> {
        let kind = from.symlink_metadata()?.file_type();
        if kind.is_symlink() {
            symlink(self.link_text(from)?, to)
        } else if kind.is_dir() {
            fs::create_dir(to)?;
            fs::read_dir(from)?.try_for_each(|entry| {
                let name = entry?.file_name();
                self.copy(&from.join(&name), &to.join(&name))
            })
        } else if kind.is_file() {
            fs::copy(from, to).map(drop)
        } else {
            // A socket or a pipe belongs to a running program.
            Ok(())
        }
    }

    /// A link stays as it is if the worktree has what it points at. Any other points at the original, by its full path.
    fn link_text(&self, link: &Path) -> io::Result<PathBuf> {
        let text = fs::read_link(link)?;
        let original = link.with_file_name(&text);
        let original = match (original.parent(), original.file_name()) {
            (Some(folder), Some(name)) => disk::resolved(folder).join(name),
            _ => disk::resolved(&original),
        };
        let is_copied =
            |inner: &Path| self.paths.iter().any(|path| inner.starts_with(path) || Path::new(path).starts_with(inner));
        let is_there =
            original.strip_prefix(self.source).is_ok_and(|inner| self.target.join(inner).exists() || is_copied(inner));
        Ok(if is_there || text.is_absolute() { text } else { original })
    }
}
