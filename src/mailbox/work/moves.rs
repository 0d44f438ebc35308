//! Follows work trees and repositories that are moved, so that claims and memory stay with them.

use std::path::Path;

use crate::mailbox::{Mailbox, Tx, Upkeep};
use crate::system::disk;
use crate::team::claim::Workplace;
use crate::team::error::Result;

/// Every table and column that holds the path of a work tree or a repository.
const PATH_COLUMNS: &[(&str, &str)] = &[
    ("claims", "repository"),
    ("claims", "work_tree"),
    ("lapsed_claims", "repository"),
    ("lapsed_claims", "work_tree"),
    ("base_branches", "repository"),
    ("plans", "repository"),
    ("plans", "work_tree"),
    ("reviews", "repository"),
    ("reviews", "work_tree"),
    ("starts", "repository"),
    ("starts", "work_tree"),
    ("members", "work_tree"),
    ("launches", "folder"),
    ("joined_launches", "folder"),
    ("sessions", "work_tree"),
    ("memory", "repository"),
    ("memory", "work_tree"),
    ("proposals", "repository"),
    ("proposals", "work_tree"),
];

impl Upkeep<'_> {
    /// Notes where a place's folders are, so that they are recognised after a move.
    pub fn remember_place(&self, place: &Workplace) -> Result<()> {
        for (identity, path) in folders(place) {
            if self.last_path(&identity)?.as_deref() != Some(path) {
                self.write(|tx| tx.place_folder(&identity, path))?;
            }
        }
        Ok(())
    }

    /// Renames a place in every record if it has been moved, and otherwise writes nothing.
    pub fn follow_move(&self, place: &Workplace) -> Result<()> {
        for (identity, path) in folders(place) {
            if self.last_path(&identity)?.is_some_and(|last| last != path) {
                self.write(|tx| tx.place_folder(&identity, path))?;
            }
        }
        Ok(())
    }
}

impl Mailbox {
    fn last_path(&self, identity: &str) -> Result<Option<String>> {
        self.row("SELECT path FROM folders WHERE identity = ?", [identity], |row| row.get("path"))
    }
}

impl Tx<'_> {
    fn place_folder(&self, identity: &str, path: &str) -> Result<()> {
        if let Some(last) = self.last_path(identity)? {
            for (table, column) in PATH_COLUMNS {
                self.run(&format!("UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?"), (path, &last))?;
            }
        }
        self.run("REPLACE INTO folders (identity, path) VALUES (?, ?)", (identity, path)).map(drop)
    }
}

fn folders(place: &Workplace) -> impl Iterator<Item = (String, &str)> {
    let paths = [place.repository.as_str(), place.work_tree.as_str()];
    paths.into_iter().filter_map(|path| Some((disk::identity(Path::new(path))?, path)))
}
