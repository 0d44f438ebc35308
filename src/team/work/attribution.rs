//! Tells whose work a changed file is, where several members share a work tree.

use std::collections::{HashMap, HashSet};

use super::checkout::Case;
use super::review::ReviewFile;

/// What is known of one member's work in the tree, since the work under review began.
#[derive(Clone, Debug, Default)]
pub struct Attribution {
    pub name: String,
    /// The files that its hooks saw it edit.
    pub edited: HashSet<String>,
    /// Its claims, and the paths of its plans.
    pub reserved: Vec<String>,
    pub case: Case,
    /// The files that it has handed in, and that were not turned down.
    pub submitted: Vec<SubmittedFiles>,
    /// It has unfinished work there, whose review will include its files.
    pub is_at_work: bool,
}

#[derive(Clone, Debug)]
pub struct SubmittedFiles {
    /// The blob of each path.
    pub files: HashMap<String, Option<String>>,
    pub is_accepted: bool,
}

impl Attribution {
    fn has_edited(&self, file: &ReviewFile) -> bool {
        file.paths().any(|path| self.edited.contains(path))
    }

    pub fn has_submitted(&self, file: &ReviewFile) -> bool {
        self.submitted.iter().any(|review| review.files.get(&file.path) == Some(&file.blob))
    }

    /// It has finished with the file, which has changed again since.
    fn has_left(&self, file: &ReviewFile) -> bool {
        let was_handed_in = self.submitted.iter().any(|review| review.files.contains_key(&file.path));
        was_handed_in && !self.is_at_work && !self.has_submitted(file)
    }

    /// Whether this content is known to be its work, and is or will be in a review of its own.
    fn is_responsible_for(&self, file: &ReviewFile) -> bool {
        let mut accepted = self.submitted.iter().filter(|review| review.is_accepted);
        // A claim alone does not say who changed the file.
        (self.has_edited(file) && self.is_at_work)
            || (self.has_submitted(file) && (self.has_edited(file) || self.has_reserved(file)))
            || accepted.any(|review| review.files.get(&file.path) == Some(&file.blob))
    }

    /// A claim with no work behind it leads to no review.
    fn is_working_on(&self, file: &ReviewFile) -> bool {
        self.has_reserved(file) && (self.is_at_work || self.has_submitted(file))
    }

    fn has_reserved(&self, file: &ReviewFile) -> bool {
        file.paths().any(|path| self.reserved.iter().any(|folder| self.case.covers(folder, path)))
    }
}

pub fn set_apart(files: &mut [ReviewFile], author: &Attribution, others: &[Attribution]) {
    for file in files {
        file.belongs_to = owner(file, author, others).map(str::to_owned);
    }
}

/// With no file of the author's, no review would open. Files that nobody else is responsible for are then the author's.
pub fn give_rest_to_author(files: &mut [ReviewFile], others: &[Attribution]) {
    if files.iter().any(ReviewFile::is_authors) {
        return;
    }
    for file in files {
        if !others.iter().any(|other| other.is_responsible_for(file)) {
            file.belongs_to = None;
        }
    }
}

/// The other member whose work the file is. Stronger evidence counts first, and any doubt leaves it with the
/// author, so that it is reviewed.
fn owner<'a>(file: &ReviewFile, author: &Attribution, others: &'a [Attribution]) -> Option<&'a str> {
    for shows in [Attribution::has_edited, Attribution::is_working_on, Attribution::has_submitted] {
        if shows(author, file) {
            return None;
        }
        if let Some(other) = others.iter().find(|other| shows(other, file) && !other.has_left(file)) {
            return Some(&other.name);
        }
    }
    None
}
