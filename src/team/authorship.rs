//! Tells whose work a changed file is, where several members share a work tree.

use std::collections::HashSet;

use super::claim::covers;
use super::review::ReviewFile;

/// What is known of one member's work in the tree, since the work under review began.
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    pub name: String,
    /// The files that its hooks saw it edit.
    pub edited: HashSet<String>,
    /// Its claims, and the paths of its plans.
    pub reserved: Vec<String>,
    /// The files that it has sent for review, each with its blob.
    pub submitted: HashSet<(String, Option<String>)>,
}

impl Footprint {
    fn has_edited(&self, file: &ReviewFile) -> bool {
        file.paths().any(|path| self.edited.contains(path))
    }

    fn has_submitted(&self, file: &ReviewFile) -> bool {
        self.submitted.contains(&(file.path.clone(), file.blob.clone()))
    }

    fn has_reserved(&self, file: &ReviewFile) -> bool {
        file.paths().any(|path| self.reserved.iter().any(|folder| covers(folder, path)))
    }
}

/// The other member whose work the file is. Stronger evidence counts first, and any doubt leaves it with the
/// author, so that it is reviewed.
pub fn owner<'a>(file: &ReviewFile, author: &Footprint, others: &'a [Footprint]) -> Option<&'a str> {
    for shows in [Footprint::has_edited, Footprint::has_reserved, Footprint::has_submitted] {
        if shows(author, file) {
            return None;
        }
        if let Some(other) = others.iter().find(|other| shows(other, file)) {
            return Some(&other.name);
        }
    }
    None
}
