//! Merging one file by keeping both sides, where both have only added lines at the same place.

use std::fs;

use super::Repo;
use crate::team::error::{Context, Result};
use crate::team::work::oid::Oid;

/// `git merge-file` exits with the number of conflicts, up to this.
const MOST_CONFLICTS: i32 = 127;

impl Repo {
    /// What each of `trees` has at `path`. `None` unless that is a text file in each, with one mode throughout.
    pub fn versions_of<const N: usize>(&self, path: &str, trees: [&Oid; N]) -> Result<Option<[Vec<u8>; N]>> {
        let mut modes = Vec::new();
        let mut versions = Vec::new();
        for tree in trees {
            let Some((mode, content)) = self.file_in(tree, path)? else { return Ok(None) };
            modes.push(mode);
            versions.push(content);
        }
        modes.dedup();
        let is_text = versions.iter().all(|version| !version.contains(&0));
        Ok(versions.try_into().ok().filter(|_| is_text && modes.len() == 1))
    }

    /// The ways to keep both sides of every conflict: in either order, and with the lines that the blocks share once
    /// or twice. There are none if nothing conflicts, or if a conflict is over lines of `base`.
    pub fn unions(&self, base: &[u8], ours: &[u8], theirs: &[u8]) -> Result<Vec<Vec<u8>>> {
        let scratch = tempfile::tempdir_in(self.scratch_folder()).context("make a temporary folder")?;
        for (name, content) in [("base", base), ("ours", ours), ("theirs", theirs)] {
            fs::write(scratch.path().join(name), content).context("write a file to merge")?;
        }
        let merge = |options: &[&str], [first, second]: [&str; 2]| -> Result<Vec<u8>> {
            let merge = self.git(["merge-file", "--stdout"]).config("merge.conflictStyle=merge").args(options);
            let files = [first, "base", second].map(|name| scratch.path().join(name));
            Ok(merge.args(files).output(&Vec::from_iter(0..=MOST_CONFLICTS))?.stdout)
        };

        // Longer than any line, so that no heading's underline is taken for one.
        let marker_size = [base, ours, theirs].into_iter().flat_map(lines).map(<[u8]>::len).fold(7, usize::max) + 1;
        let marked = merge(&["--diff3", &format!("--marker-size={marker_size}")], ["ours", "theirs"])?;
        let marker = |line: &[u8]| line.first().copied().filter(|_| line.len() >= marker_size);
        let markers = Vec::from_iter(lines(&marked).map(marker));
        let is_base_part = |pair: &[Option<u8>]| pair[0] == Some(b'|') && pair[1] != Some(b'=');
        if !markers.contains(&Some(b'|')) || markers.windows(2).any(is_base_part) {
            return Ok(Vec::new());
        }

        let mut unions = Vec::new();
        for order in [["ours", "theirs"], ["theirs", "ours"]] {
            unions.extend([merge(&["--union"], order)?, merge(&["--union", "--diff3"], order)?]);
        }
        Ok(unions)
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| *byte == b'\n')
}
