//! Joins reviews with git: freezing a work tree when work begins and ends, and reading the result.

mod baseline;
mod beginning;
mod freezing;
mod landing;
mod reading;
#[cfg(test)]
mod tests;
mod unshown;

pub use beginning::{base_branch, before_approval, begin};
pub use freezing::{changes, tree_now};
pub use landing::{lacking, land, notice_landed};
pub use reading::{files_since, pager, patch, status};

use std::path::Path;

use crate::mailbox::Mailbox;
use crate::system::snapshot::Store;
use crate::team::claim::Workplace;

pub fn store(mailbox: &Mailbox, place: &Workplace) -> Store {
    Store::new(mailbox.objects(), Path::new(&place.repository), Path::new(&place.work_tree))
}
