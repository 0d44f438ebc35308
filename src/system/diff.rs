//! The differences between two trees of a [`Store`].

use std::collections::HashMap;

use super::snapshot::Store;
use crate::team::error::Result;
use crate::team::review::{FileKind, HUGE_BYTES, HUGE_LINES, ReviewFile};

const ABSENT: &str = "000000";
const EXECUTABLE: &str = "100755";
const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

impl Store {
    /// The files that differ, by path. Whose they are and whether they were planned is left to the caller.
    pub fn changed_files(&self, from: &str, to: &str) -> Result<Vec<ReviewFile>> {
        let arguments = ["diff-tree", "-r", "-M", "-z", "--raw", "--numstat", "--ignore-submodules=none", from, to];
        let mut files = parse(&self.output(&arguments, "")?);
        if !files.is_empty() {
            self.fold(&mut files)?;
        }
        Ok(files)
    }

    /// The submodules with uncommitted work, which no tree can hold.
    pub fn dirty_submodules(&self) -> Result<Vec<ReviewFile>> {
        let status =
            ["--no-optional-locks", "status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=none"];
        let listing = self.output(&status, "")?;
        let dirty = listing.split('\0').filter_map(|entry| {
            let ["1", _, state, _, _, _, _, commit, path] = entry.splitn(9, ' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            (state.starts_with('S') && state.contains(['M', 'U'])).then(|| ReviewFile {
                path: path.to_owned(),
                old_path: None,
                added: 0,
                removed: 0,
                in_plan: true,
                belongs_to: None,
                kind: FileKind::Submodule,
                old_blob: Some(commit.to_owned()),
                blob: Some(commit.to_owned()),
                mode_change: Some("has uncommitted work that is not shown".to_owned()),
            })
        });
        Ok(dirty.collect())
    }

    /// One file's hunks, from its first `@@` line on. Blobs are compared, so a name in any encoding works.
    pub fn patch(&self, file: &ReviewFile) -> Result<String> {
        if file.kind == FileKind::Submodule {
            let line = |sign, commit: &Option<String>| commit.as_ref().map(|commit| format!("{sign}{commit}\n"));
            let lines = [line('-', &file.old_blob), line('+', &file.blob)];
            return Ok(format!("@@ -1 +1 @@\n{}", String::from_iter(lines.into_iter().flatten())));
        }
        let blob = |blob: &Option<String>| blob.clone().map_or_else(|| self.ask(&["hash-object", "-w", "--stdin"]), Ok);
        let (old, new) = (blob(&file.old_blob)?, blob(&file.blob)?);
        let plain = ["--no-color", "--no-ext-diff", "--no-textconv", "--text", "--unified=3"];
        let arguments = [&["-c", "diff.suppressBlankEmpty=false", "diff"][..], &plain, &[&old, &new]].concat();
        let patch = self.output(&arguments, "")?;
        Ok(patch.find("\n@@ ").map(|at| patch[at + 1..].to_owned()).unwrap_or_default())
    }

    /// Finds the generated and the huge ones among the text files.
    fn fold(&self, files: &mut [ReviewFile]) -> Result<()> {
        let mut texts: Vec<_> = files.iter_mut().filter(|file| file.kind == FileKind::Text).collect();
        let blobs = texts.iter().flat_map(|file| [&file.old_blob, &file.blob]).flatten();
        let blobs: String = blobs.map(|blob| format!("{blob}\n")).collect();
        let sizes = self.output(&["cat-file", "--batch-check=%(objectname) %(objectsize)"], &blobs)?;
        let sizes: HashMap<&str, &str> = sizes.lines().filter_map(|line| line.split_once(' ')).collect();
        let is_large = |blob: &String| sizes.get(blob.as_str()).and_then(|size| size.parse().ok()) > Some(HUGE_BYTES);

        let paths: String = texts.iter().map(|file| format!("{}\0", file.path)).collect();
        let attributes = self.output(&["check-attr", "--stdin", "-z", "linguist-generated"], &paths)?;
        let mut values = attributes.split('\0').skip(2).step_by(3);
        for file in &mut texts {
            let is_marked = matches!(values.next(), Some("set" | "true"));
            if file.added + file.removed > HUGE_LINES
                || [&file.old_blob, &file.blob].into_iter().flatten().any(is_large)
            {
                file.kind = FileKind::Huge;
            } else if is_marked || file.has_generated_name() {
                file.kind = FileKind::Generated;
            }
        }
        Ok(())
    }
}

/// git lists every file with its modes and blobs, and then every file again with its counts.
fn parse(listing: &str) -> Vec<ReviewFile> {
    let mut fields = listing.split('\0').peekable();
    let mut files = Vec::new();
    while let Some(record) = fields.next_if(|field| field.starts_with(':')) {
        let [old_mode, mode, old_blob, blob, status] = record[1..].split(' ').collect::<Vec<_>>()[..] else { break };
        let old_path = if status.starts_with('R') { fields.next() } else { None };
        files.push(ReviewFile {
            path: fields.next().unwrap_or_default().to_owned(),
            old_path: old_path.map(str::to_owned),
            added: 0,
            removed: 0,
            in_plan: true,
            belongs_to: None,
            kind: if [old_mode, mode].contains(&SUBMODULE) { FileKind::Submodule } else { FileKind::Text },
            old_blob: (old_mode != ABSENT).then(|| old_blob.to_owned()),
            blob: (mode != ABSENT).then(|| blob.to_owned()),
            mode_change: mode_change(old_mode, mode).map(str::to_owned),
        });
    }
    for file in &mut files {
        let mut counts = fields.next().unwrap_or_default().split('\t').map(str::parse);
        match (counts.next(), counts.next()) {
            (Some(Ok(added)), Some(Ok(removed))) => (file.added, file.removed) = (added, removed),
            _ => file.kind = FileKind::Binary,
        }
        if file.old_path.is_some() {
            // Its two names follow.
            fields.nth(1);
        }
    }
    files
}

fn mode_change(old: &str, new: &str) -> Option<&'static str> {
    match (old, new) {
        (_, LINK) => Some("symbolic link"),
        _ if old == new => None,
        (_, ABSENT) => None,
        (_, EXECUTABLE) => Some("now executable"),
        (EXECUTABLE, _) => Some("no longer executable"),
        (LINK, _) => Some("no longer a symbolic link"),
        _ => None,
    }
}
