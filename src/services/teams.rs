//! The teams that this user has joined or opened, and what to call them.

use std::path::{Path, PathBuf};

use super::registry;
use crate::mailbox::Mailbox;
use crate::text::normalize;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KnownTeam {
    /// Different from every other's.
    pub name: String,
    pub mailbox: PathBuf,
}

/// By name. It includes those whose mailbox is gone.
pub fn known() -> Vec<KnownTeam> {
    let mut mailboxes = registry::mailboxes();
    mailboxes.sort();
    mailboxes.dedup();
    let mut teams = named(&mailboxes);
    teams.sort_by_cached_key(|team| normalize(&team.name));
    teams
}

pub fn name_of(mailbox: &Path) -> String {
    let resolved = mailbox.canonicalize().unwrap_or_else(|_| mailbox.to_owned());
    known().into_iter().find(|team| team.mailbox == resolved).map_or_else(|| last_parts(&resolved, 1), |team| team.name)
}

/// Its repository, or else where a member works.
pub fn working_folder(mailbox: &Mailbox) -> Option<PathBuf> {
    if let Some(work_tree) = work_tree(mailbox.path()) {
        return Some(work_tree.to_owned());
    }
    let members = mailbox.roster().ok()?;
    members.iter().map(|member| PathBuf::from(&member.checkout.work_tree)).find(|folder| folder.is_dir())
}

/// The main work tree, if the mailbox is a repository's own.
fn work_tree(mailbox: &Path) -> Option<&Path> {
    if mailbox.ends_with(".git/telepathy") { mailbox.parent()?.parent() } else { None }
}

/// Each takes as much of the end of its path as tells it from the others.
fn named(mailboxes: &[PathBuf]) -> Vec<KnownTeam> {
    let name = |mailbox: &PathBuf| {
        let is_unique = |&parts: &usize| {
            let own = normalize(&last_parts(mailbox, parts));
            mailboxes.iter().all(|other| other == mailbox || normalize(&last_parts(other, parts)) != own)
        };
        let parts = (1..=mailbox.components().count()).find(is_unique);
        parts.map_or_else(|| mailbox.display().to_string(), |parts| last_parts(mailbox, parts))
    };
    mailboxes.iter().map(|mailbox| KnownTeam { name: name(mailbox), mailbox: mailbox.clone() }).collect()
}

/// Of the repository's path if the mailbox is its own, and else of the mailbox's.
fn last_parts(mailbox: &Path, parts: usize) -> String {
    let bare = mailbox.parent().filter(|folder| mailbox.ends_with("telepathy") && folder.join("HEAD").exists());
    let home = work_tree(mailbox).or_else(|| bare.map(super::worktrees::named_folder)).unwrap_or(mailbox);
    let end: PathBuf = home.iter().skip(home.iter().count().saturating_sub(parts)).collect();
    end.display().to_string()
}

#[cfg(test)]
mod tests {
    use super::{PathBuf, named};

    #[test]
    fn a_name_is_as_short_as_tells_it_from_the_others() {
        let paths = ["/a/shop/.git/telepathy", "/b/Shop/.git/telepathy", "/a/blog/.git/telepathy", "/data/teams/店"];
        let names: Vec<String> = named(&paths.map(PathBuf::from)).into_iter().map(|team| team.name).collect();
        assert_eq!(names, ["a/shop", "b/Shop", "blog", "店"]);
    }
}
