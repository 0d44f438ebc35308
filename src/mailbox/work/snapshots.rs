//! Which snapshots the mailbox still needs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::Params;

use super::attempts::UNFINISHED;
use crate::mailbox::{Lock, Mailbox, System};
use crate::team::error::Result;
use crate::team::job::Job;
use crate::team::time::Time;
use crate::team::work::oid::Oid;

const PRUNING_QUEUED_AT: &str = "snapshot_pruning_queued_at";
const PRUNED_EVERY: Duration = Duration::from_hours(24);

const ROUNDS: &str = "
    SELECT n.start, n.tree, n.snapshot, c.repository, c.work_tree
    FROM rounds n JOIN reviews v ON v.id = n.review JOIN checkouts c ON c.id = n.checkout";

#[derive(Default)]
pub struct NeededTrees {
    pub trees: HashSet<Oid>,
    /// Those that the trees may borrow from.
    pub repositories: HashSet<PathBuf>,
}

struct Round {
    trees: [Oid; 3],
    repository: String,
    work_tree: String,
}

impl NeededTrees {
    fn add(&mut self, trees: impl IntoIterator<Item = Oid>, repository: String) {
        self.trees.extend(trees);
        self.repositories.insert(repository.into());
    }
}

impl Mailbox {
    /// Where frozen trees are kept.
    pub fn objects(&self) -> PathBuf {
        self.path().join("objects")
    }

    /// What it takes to finish the work that is under way.
    pub fn trees_of_unfinished_work(&self) -> Result<NeededTrees> {
        self.read_transaction(|| {
            let mut needed = NeededTrees::default();
            // The attempts that are unfinished, and all that they are built on.
            let with_live = format!(
                "WITH RECURSIVE live (id) AS (
                     SELECT id FROM attempts WHERE {UNFINISHED}
                     UNION SELECT parent FROM attempts JOIN live USING (id) WHERE parent NOT NULL
                 )"
            );
            let starts = format!(
                "{with_live} SELECT start ->> 'tree', repository
                 FROM live JOIN attempts USING (id) JOIN checkouts c ON c.id = checkout WHERE start NOT NULL"
            );
            for (tree, repository) in self.rows(&starts, (), |row| <(Oid, String)>::try_from(row))? {
                needed.add([tree], repository);
            }
            let mut rounds = self.rounds(&format!("{with_live} {ROUNDS} WHERE v.attempt IN live"), ())?;
            // Catching up compares a worktree with what has landed from it, and with the tasks that its next one
            // depends on.
            let landed = format!("{ROUNDS} JOIN landings l ON l.round = n.id WHERE landed_at NOT NULL");
            let is_there = |round: &Round| Path::new(&round.work_tree).is_dir();
            rounds.extend(self.rounds(&landed, ())?.into_iter().filter(is_there));
            let awaited = format!(
                "{ROUNDS} WHERE v.task IN (
                     SELECT d.after FROM task_links d JOIN tasks t ON t.id = d.task WHERE t.state IN ('blocked', 'ready', 'doing')
                 )"
            );
            rounds.extend(self.rounds(&awaited, ())?);
            rounds.into_iter().for_each(|round| needed.add(round.trees, round.repository));
            Ok(needed)
        })
    }

    /// Those, and the trees of each review that was handed in, answered or landed at `since` or later.
    pub fn needed_trees(&self, since: Time) -> Result<NeededTrees> {
        self.read_transaction(|| {
            let mut needed = self.trees_of_unfinished_work()?;
            let recent = format!(
                "{ROUNDS} JOIN requests r ON r.id = v.request LEFT JOIN landings l ON l.round = n.id
                 WHERE max(asked_at, coalesce(closed_at, 0), coalesce(landed_at, 0)) >= ?"
            );
            self.rounds(&recent, [since])?.into_iter().for_each(|round| needed.add(round.trees, round.repository));
            Ok(needed)
        })
    }

    /// `None` while another process is removing snapshots.
    pub fn lock_pruning(&self) -> Result<Option<Lock>> {
        Lock::attempt(&self.folder.lock_file("snapshots"))
    }

    fn rounds(&self, query: &str, params: impl Params) -> Result<Vec<Round>> {
        self.rows(query, params, |row| {
            Ok(Round {
                trees: [row.get("start")?, row.get("tree")?, row.get("snapshot")?],
                repository: row.get("repository")?,
                work_tree: row.get("work_tree")?,
            })
        })
    }
}

impl System<'_> {
    /// Writes only once a day, counted from the team's first piece of work.
    pub fn queue_daily_pruning(&self) -> Result<()> {
        let first_work = || self.maybe::<Time>("SELECT began_at FROM attempts ORDER BY id LIMIT 1", ());
        let last = self.setting::<Option<Time>>(PRUNING_QUEUED_AT)?.map_or_else(first_work, |at| Ok(Some(at)))?;
        if last.is_none_or(|last| self.now().since(last) < PRUNED_EVERY) || !self.objects().is_dir() {
            return Ok(());
        }
        self.write(|tx| {
            tx.set(PRUNING_QUEUED_AT, tx.now)?;
            tx.queue_job(&Job::PruneSnapshots)
        })
    }
}
