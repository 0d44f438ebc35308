//! The order in which a review's files are read, and the tree that lists them in that order.

use crate::team::work::review::{FileKind, ReviewFile};
use crate::team::work::test_changes::is_test_file;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Source,
    Tests,
    Generated,
    Others,
}

impl Section {
    fn of(file: &ReviewFile) -> Self {
        match file.kind {
            _ if !file.is_authors() => Self::Others,
            FileKind::Generated => Self::Generated,
            _ if is_test_file(&file.path) => Self::Tests,
            _ => Self::Source,
        }
    }

    const fn heading(self) -> Option<&'static str> {
        match self {
            Self::Source => None,
            Self::Tests => Some("Tests"),
            Self::Generated => Some("Generated"),
            Self::Others => Some("Others' work"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry<'a> {
    Heading(&'static str),
    /// Folders that hold nothing but each other share one entry.
    Folder {
        depth: usize,
        name: &'a str,
    },
    File {
        depth: usize,
        name: &'a str,
        index: usize,
    },
}

/// In each section, a folder's own files come before its folders.
pub fn sort_for_reading(files: &mut [ReviewFile]) {
    files.sort_by_cached_key(|file| {
        let folders = Vec::from_iter(folders(&file.path).map(str::to_owned));
        (Section::of(file), folders, file.path.clone())
    });
}

/// `files` are sorted for reading.
pub fn entries(files: &[ReviewFile]) -> Vec<Entry<'_>> {
    let paths = Vec::from_iter(files.iter().map(|file| file.path.as_str()).enumerate());
    let mut entries = Vec::new();
    let mut start = 0;
    while let Some(section) = files.get(start).map(Section::of) {
        let end = start + 1 + files[start + 1..].partition_point(|file| Section::of(file) == section);
        entries.extend(section.heading().map(Entry::Heading));
        add_folder(&mut entries, &paths[start..end], 0);
        start = end;
    }
    entries
}

/// `paths` start in the folder, and each has its file's index.
fn add_folder<'a>(entries: &mut Vec<Entry<'a>>, paths: &[(usize, &'a str)], depth: usize) {
    for group in paths.chunk_by(|(_, one), (_, next)| !shared_folder(one, next).is_empty()) {
        let (index, first) = group[0];
        match group.iter().fold(first, |shared, (_, path)| shared_folder(shared, path)) {
            "" => entries.push(Entry::File { depth, name: first, index }),
            name => {
                entries.push(Entry::Folder { depth, name });
                let inside = Vec::from_iter(group.iter().map(|(index, path)| (*index, &path[name.len()..])));
                add_folder(entries, &inside, depth + 1);
            }
        }
    }
}

/// Each with its slash.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.split_inclusive('/').filter(|part| part.ends_with('/'))
}

fn shared_folder<'a>(one: &'a str, other: &str) -> &'a str {
    let shared = folders(one).zip(folders(other)).take_while(|(ours, theirs)| ours == theirs);
    &one[..shared.map(|(folder, _)| folder.len()).sum()]
}
