//! What git has recorded of how a ref moved. Where it has no record, the answer is unknown.

use std::collections::HashSet;

use super::Repo;
use super::refs::{HEADS, branch_ref};
use crate::team::error::Result;
use crate::team::work::oid::Oid;

pub struct Stash {
    pub commit: Oid,
    /// The one that was checked out.
    pub branch: Option<String>,
}

struct Entry {
    commit: Oid,
    /// The whole of it, with its time.
    line: String,
    /// Such as `commit: Fix a typo`. git does not translate these.
    message: String,
}

impl Entry {
    /// Any entry counts, unless it is known to go to a commit that was there already.
    fn made_a_commit(&self) -> bool {
        let (action, detail) = self.message.split_once(": ").unwrap_or((&self.message, ""));
        let only_moves = ["", "checkout", "reset", "branch", "clone", "telepathy"].contains(&action)
            || ["(start)", "(finish)", "(abort)"].iter().any(|step| action.ends_with(step))
            || (!action.starts_with("commit") && detail.to_lowercase().starts_with("fast-forward"));
        !only_moves
    }
}

impl Repo {
    /// The newest entry of `HEAD`'s log, to pass to [`Self::commits_made_since`] later.
    pub fn reflog_mark(&self) -> Result<Option<String>> {
        Ok(self.reflog("HEAD")?.into_iter().next().map(|entry| entry.line))
    }

    /// The commits that were written in this checkout, and did not come from somewhere else.
    pub fn commits_made_since(&self, mark: Option<&str>) -> Result<Option<HashSet<Oid>>> {
        let mut entries = self.reflog("HEAD")?;
        match mark.map(|mark| entries.iter().rposition(|entry| entry.line == mark)) {
            Some(Some(place)) => entries.truncate(place),
            None if !entries.is_empty() => {}
            Some(None) | None => return Ok(None),
        }
        Ok(Some(entries.into_iter().filter(Entry::made_a_commit).map(|entry| entry.commit).collect()))
    }

    /// The local branch that `branch` was made from by name. A remote's stands for the local one of the same name.
    pub fn made_from(&self, branch: &str) -> Result<Option<String>> {
        let first = self.reflog(&branch_ref(branch))?.pop();
        let Some(source) = first.as_ref().and_then(|entry| entry.message.strip_prefix("branch: Created from ")) else {
            return Ok(None);
        };
        let source = source.trim_start_matches(HEADS).trim_start_matches("refs/remotes/");
        let tips = self.branch_tips()?;
        let mut names = std::iter::once(source).chain(source.split_once('/').map(|(_, name)| name));
        Ok(names.find(|name| *name != branch && tips.contains_key(*name)).map(str::to_owned))
    }

    /// Whether a branch may have had commits of its own. Its log says nothing of those of a branch that was fetched.
    pub fn may_have_own_commits(&self, branch: &str) -> Result<bool> {
        let entries = self.reflog(&branch_ref(branch))?;
        let was_fetched = |entry: &Entry| entry.message.ends_with(&format!("/{branch}"));
        Ok(entries.is_empty() || entries.iter().any(|entry| was_fetched(entry) || entry.made_a_commit()))
    }

    pub fn stashes(&self) -> Result<Vec<Stash>> {
        let stash = |entry: Entry| {
            let place = entry.message.trim_start_matches("WIP on ").trim_start_matches("On ").split(':').next();
            Stash { branch: place.filter(|place| *place != "(no branch)").map(str::to_owned), commit: entry.commit }
        };
        Ok(self.reflog("refs/stash")?.into_iter().map(stash).collect())
    }

    /// Newest first. Empty if there is no such ref, or git keeps no log of it.
    fn reflog(&self, name: &str) -> Result<Vec<Entry>> {
        let format = ["--date=unix", "--no-show-signature", "--format=%H %gd %gs"];
        let log = self.git(["log", "--walk-reflogs", "--ignore-missing"]).args(format).args([name, "--"]).text()?;
        let entry = |line: &str| {
            let mut fields = line.splitn(3, ' ');
            let commit = fields.next().unwrap_or_default().parse()?;
            Ok(Entry { commit, line: line.to_owned(), message: fields.nth(1).unwrap_or_default().to_owned() })
        };
        log.lines().map(entry).collect()
    }
}
