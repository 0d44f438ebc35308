//! Joins the loop of work with git: recording where work starts, freezing it, reading it and landing it.

mod base;
mod carry_over;
mod catch_up;
mod check;
mod diffs;
mod hidden_work;
mod issues;
mod land;
mod merge_base;
mod merged_by_hand;
mod pull_requests;
mod review_copies;
pub mod snapshots;
mod start;
mod submit;
mod test_changes;

pub use base::{base_tip, fetch_base};
pub use catch_up::{CaughtUp, catch_up, first_branch, merge_into_files, move_after_landing, start_on_new_branch};
pub use check::{check, give_up_check};
pub use diffs::{files_since, pager, patches, review_markdown, status};
pub use issues::{preview_issues, read_issue};
pub use land::{after_landing, give_up_landing, known_folders, land, landing_worktree, watch_broken_bases};
pub use merged_by_hand::detect_merges;
pub use pull_requests::watch_pull_requests;
pub use review_copies::ReviewCopies;
pub use start::{base_branch, record_starts, tree_now};
pub use submit::{Submitted, submit};

use crate::mailbox::Mailbox;
use crate::system::git::Repo;
use crate::team::work::checkout::Checkout;

/// A checkout's repository, with the mailbox's frozen trees.
pub fn repo(mailbox: &Mailbox, checkout: &Checkout) -> Repo {
    Repo::of(checkout).with_store(mailbox.objects())
}
