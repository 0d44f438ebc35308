//! What git's attributes say about showing a file.

use std::collections::BTreeSet;
use std::path::Path;

use super::Repo;
use crate::team::error::{Context, Result};
use crate::team::work::oid::Oid;

const NAMES: [&str; 3] = ["linguist-generated", "diff", "encoding"];
/// Few enough for any command line.
const PATHS_PER_RUN: usize = 200;

#[derive(Debug, Default)]
pub(super) struct Attributes {
    pub is_generated: bool,
    pub diff_driver: Option<String>,
    pub encoding: Option<String>,
}

impl Repo {
    /// For each path, from the `.gitattributes` files of `tree` and from the user's own. Those in the work tree are
    /// left out, or a change could decide how it is itself shown.
    pub(super) fn attributes(&self, tree: &Oid, paths: &[&str]) -> Result<Vec<Attributes>> {
        let folders = BTreeSet::from_iter(paths.iter().flat_map(|path| Path::new(path).ancestors().skip(1)));
        let files = Vec::from_iter(folders.iter().map(|folder| folder.join(".gitattributes")));
        let mut entries = Vec::new();
        for files in files.chunks(PATHS_PER_RUN) {
            let list = self.git(["ls-tree", "-z", tree.as_str(), "--"]).env("GIT_LITERAL_PATHSPECS", "1");
            entries.extend(list.args(files).bytes()?);
        }
        // Before 2.40, git reads a tree's attributes only through an index.
        let folder = tempfile::tempdir().context("make a temporary folder")?;
        let on_index = |arguments: &[&str]| {
            // git insists on a work tree, and the author's may be gone.
            self.git(arguments).env("GIT_INDEX_FILE", folder.path().join("index")).env("GIT_WORK_TREE", folder.path())
        };
        if !entries.is_empty() {
            let add = on_index(&["update-index", "-z", "--index-info"]).config("core.splitIndex=false");
            add.input(&entries).run()?;
        }
        let paths = String::from_iter(paths.iter().map(|path| format!("{path}\0")));
        let check = on_index(&["check-attr", "--cached", "--stdin", "-z"]).args(NAMES);
        let fields = check.input(paths.as_bytes()).fields()?;
        let value = |value: &String| (!matches!(&**value, "set" | "unset" | "unspecified")).then(|| value.clone());
        let read = |[_, _, generated, _, _, driver, _, _, encoding]: &[String; 9]| Attributes {
            is_generated: matches!(&**generated, "set" | "true"),
            diff_driver: value(driver),
            encoding: value(encoding),
        };
        Ok(fields.as_chunks().0.iter().map(read).collect())
    }
}
