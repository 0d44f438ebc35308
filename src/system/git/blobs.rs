//! Reads the contents of files that git has stored.

use super::Repo;
use crate::team::error::Result;
use crate::team::work::oid::Oid;

impl Repo {
    /// The mode and the bytes of what `tree` has at `path`, if that is a regular file.
    pub(super) fn file_in(&self, tree: &Oid, path: &str) -> Result<Option<(String, Vec<u8>)>> {
        let entry = self.git(["ls-tree", "-z", tree.as_str(), "--", path]).env("GIT_LITERAL_PATHSPECS", "1").text()?;
        let [mode @ ("100644" | "100755"), _, blob, ..] = entry.split([' ', '\t']).collect::<Vec<_>>()[..] else {
            return Ok(None);
        };
        Ok(Some((mode.to_owned(), self.git(["cat-file", "blob", blob]).bytes()?)))
    }

    /// As [`Self::blobs`], taken for UTF-8.
    pub fn texts(&self, names: &[String], most_each: u64, most_in_all: u64) -> Result<Vec<Option<String>>> {
        let blobs = self.blobs(names, most_each, most_in_all)?;
        Ok(blobs.into_iter().map(|blob| Some(String::from_utf8_lossy(&blob?).into_owned())).collect())
    }

    /// The bytes of each blob, which is named by its id or as `TREE:PATH` on one line. `None` for one that is missing,
    /// is larger than `most_each`, or would take them past `most_in_all`.
    pub(super) fn blobs(&self, names: &[String], most_each: u64, most_in_all: u64) -> Result<Vec<Option<Vec<u8>>>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let listing = self.git(["cat-file", "--batch-check"]).input((names.join("\n") + "\n").as_bytes()).text()?;
        let mut room = most_in_all;
        let blobs = Vec::from_iter(listing.lines().map(|line| {
            let (id, size) = line.split_once(" blob ")?;
            let size = size.parse().ok().filter(|size| *size <= most_each)?;
            room = room.checked_sub(size)?;
            Some((id, usize::try_from(size).ok()?))
        }));
        let ids = String::from_iter(blobs.iter().flatten().map(|(id, _)| format!("{id}\n")));
        // With no header, each blob comes between two line breaks.
        let contents = self.git(["cat-file", "--batch="]).input(ids.as_bytes()).bytes()?;
        let mut rest = contents.as_slice();
        let mut next = |size: usize| Some(rest.split_off(..size + 2)?[1..=size].to_vec());
        Ok(blobs.iter().map(|blob| next(blob.as_ref()?.1)).collect())
    }
}
