//! The differences between two trees.

use std::collections::HashMap;
use std::process::Command;

use super::Repo;
use super::patch::count_lines;
use crate::team::error::Result;
use crate::team::work::oid::Oid;
use crate::team::work::review::{FileKind, HUGE_BYTES, HUGE_LINES, ReviewFile};
use crate::text::Decoded;

const DIFF_TREE: [&str; 4] = ["diff-tree", "-r", "-z", "--ignore-submodules=none"];

const ABSENT: &str = "000000";
const EXECUTABLE: &str = "100755";
const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

/// How much of the files that git calls binary is read, to find the text among them.
const MOST_INSPECTED: u64 = 64 * HUGE_BYTES;

impl Repo {
    pub fn differing_paths(&self, from: &Oid, to: &Oid) -> Result<Vec<String>> {
        self.git(DIFF_TREE).args(["--name-only", from.as_str(), to.as_str()]).fields()
    }

    /// Shows a diff in the user's own pager, on the caller's terminal, with the attributes of `start`.
    pub fn pager(&self, start: &Oid, from: &Oid, to: &Oid) -> Command {
        // With -F, which git and many users set, less quits at once when the diff fits on the screen.
        let less = format!("{} -R -+F", std::env::var("LESS").unwrap_or_default());
        // Away from the work tree, whose attributes and scripts are the author's.
        let bare = Self { work_tree: None, ..self.clone() };
        let diff = bare.git(["--paginate", "diff", "--find-renames", from.as_str(), to.as_str(), "--"]);
        diff.config("core.quotePath=false").env("GIT_ATTR_SOURCE", start.as_str()).env("LESS", less).into_command()
    }

    /// The files that differ, by path. Whose they are and whether they were planned is left to the caller.
    pub fn changed_files(&self, from: &Oid, to: &Oid) -> Result<Vec<ReviewFile>> {
        let listing = self.git(DIFF_TREE).args(["-M", "--raw", "--numstat", from.as_str(), to.as_str()]).text()?;
        let mut files = parse(&listing);
        if !files.is_empty() {
            self.find_texts(&mut files)?;
            self.mark_generated_and_huge(from, &mut files)?;
        }
        Ok(files)
    }

    /// The submodules with uncommitted work, which no tree can hold.
    pub fn dirty_submodules(&self) -> Result<Vec<ReviewFile>> {
        let listing =
            self.git(["status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=none"]).text()?;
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
                resolves_conflict: false,
            })
        });
        Ok(dirty.collect())
    }

    /// git calls a text binary for one NUL, or for an attribute that the change itself may have set.
    fn find_texts(&self, files: &mut [ReviewFile]) -> Result<()> {
        let doubtful = Vec::from_iter(files.iter_mut().filter(|file| file.kind == FileKind::Binary));
        let names = Vec::from_iter(doubtful.iter().flat_map(|file| [&file.old_blob, &file.blob]).flatten().cloned());
        let mut blobs = self.blobs(&names, HUGE_BYTES, MOST_INSPECTED)?.into_iter();
        for file in doubtful {
            let read = |blob: &Option<String>| if blob.is_some() { blobs.next().flatten() } else { Some(Vec::new()) };
            let [Some(old), Some(new)] = [&file.old_blob, &file.blob].map(read) else { continue };
            let [old, new] = Decoded::pair([&old, &new], None);
            if !old.is_binary && !new.is_binary {
                file.kind = FileKind::Text;
                (file.added, file.removed) = count_lines(&old.text, &new.text);
            }
        }
        Ok(())
    }

    fn mark_generated_and_huge(&self, start: &Oid, files: &mut [ReviewFile]) -> Result<()> {
        let mut texts: Vec<_> = files.iter_mut().filter(|file| file.kind == FileKind::Text).collect();
        let blobs = texts.iter().flat_map(|file| [&file.old_blob, &file.blob]).flatten();
        let blobs: String = blobs.map(|blob| format!("{blob}\n")).collect();
        let sizes =
            self.git(["cat-file", "--batch-check=%(objectname) %(objectsize)"]).input(blobs.as_bytes()).text()?;
        let sizes: HashMap<&str, &str> = sizes.lines().filter_map(|line| line.split_once(' ')).collect();
        let is_large = |blob: &String| sizes.get(blob.as_str()).and_then(|size| size.parse().ok()) > Some(HUGE_BYTES);

        let attributes = self.attributes(start, &Vec::from_iter(texts.iter().map(|file| file.path.as_str())))?;
        for (file, attributes) in texts.iter_mut().zip(attributes) {
            if file.added + file.removed > HUGE_LINES
                || [&file.old_blob, &file.blob].into_iter().flatten().any(is_large)
            {
                file.kind = FileKind::Huge;
            } else if attributes.is_generated || file.has_generated_name() {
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
            resolves_conflict: false,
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
