//! Freezes a work tree as a git tree, without writing anything in the repository.
//!
//! New objects go to a store of our own, which borrows the repository's. So it works where `.git` is read-only,
//! as in Codex's sandbox. `git gc` leaves the store alone, though it can prune what the store has borrowed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::git::{self, Repository};
use super::program;
use crate::team::error::{Context, Result};

const TIMEOUT: Duration = Duration::from_secs(45);

/// Settings under which git would write beside the index, run a hook, or refuse a file for its line endings.
const OVERRIDES: [&str; 5] = [
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.safecrlf=false",
    "core.quotePath=false",
];

pub struct Store {
    objects: PathBuf,
    common_dir: PathBuf,
    /// The work tree if it is still there, else the repository.
    folder: PathBuf,
}

impl Store {
    /// `objects` is the store's own folder.
    pub fn new(objects: PathBuf, common_dir: &Path, work_tree: &Path) -> Self {
        let is_there = work_tree.join(".git").exists();
        Self { objects, common_dir: common_dir.into(), folder: if is_there { work_tree } else { common_dir }.into() }
    }

    /// A git that sees both the store's objects and the repository's, and writes only to the store.
    pub fn git(&self) -> Command {
        // git does not take a folder for a repository unless this is there.
        let _ = fs::create_dir(&self.objects);
        let borrowed = self.common_dir.join("objects").to_string_lossy().replace('\\', r"\\").replace('"', "\\\"");
        let mut git = git::command();
        git.arg("-C").arg(&self.folder).args(OVERRIDES.iter().flat_map(|setting| ["-c", setting]));

        // In quotes, or a colon in the path would split it.
        git.env("GIT_OBJECT_DIRECTORY", &self.objects)
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", format!("\"{borrowed}\""));
        git
    }

    /// What git prints, as it is.
    pub fn output(&self, arguments: &[&str], input: &str) -> Result<String> {
        program::output(self.git().args(arguments), input, TIMEOUT)
    }

    /// What git prints, for an answer of one line.
    pub fn ask(&self, arguments: &[&str]) -> Result<String> {
        self.output(arguments, "").map(|output| output.trim().to_owned())
    }

    /// The commit that `name` stands for, if there is one.
    pub fn commit(&self, name: &str) -> Option<String> {
        self.ask(&["rev-parse", "--verify", "--quiet", &format!("{name}^{{commit}}")]).ok()
    }

    /// The commit that a local branch is on, if there is such a branch.
    pub fn branch_tip(&self, branch: &str) -> Option<String> {
        self.commit(&format!("refs/heads/{branch}"))
    }

    /// The tree of a commit, or the empty tree for none.
    pub fn tree_of(&self, commit: Option<&str>) -> Result<String> {
        match commit {
            Some(commit) => self.ask(&["rev-parse", &format!("{commit}^{{tree}}")]),
            None => self.ask(&["mktree"]),
        }
    }

    /// Every file of the work tree that is not ignored, as it is now. `mailbox` is left out if it lies in there.
    pub fn freeze(&self, repository: &Repository, mailbox: &Path) -> Result<String> {
        let scratch = tempfile::tempdir_in(mailbox).context("make a temporary index")?;
        let index = scratch.path().join("index");
        copy_index(&repository.index(), &index).context("copy git's index")?;
        let with_index = |arguments: &[&str], input| {
            program::output(self.git().env("GIT_INDEX_FILE", &index).args(arguments), input, TIMEOUT)
        };

        let mailbox = mailbox.canonicalize().context("find the mailbox")?;
        let own = mailbox.strip_prefix(&repository.work_tree).ok();
        let untracked = with_index(&["ls-files", "--others", "--exclude-standard", "-z"], "")?;
        let mut paths = ":/\0".to_owned();
        let mut has_own = false;
        for path in untracked.split_terminator('\0') {
            // A folder is listed only if it is a repository or a worktree of its own.
            if path.ends_with('/') {
                paths += &format!(":(exclude,literal){path}\0");
            }
            has_own |= own.is_some_and(|own| Path::new(path).starts_with(own));
        }
        // git refuses to exclude a path that is already ignored.
        if has_own && let Some(own) = own {
            paths += &format!(":(exclude,literal){}\0", own.display());
        }
        with_index(&["add", "--all", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"], &paths)?;
        Ok(with_index(&["write-tree"], "")?.trim().to_owned())
    }

    /// Merges a frozen tree, which was made on the commit `head`, with `other`. Returns the result and the files
    /// that conflict.
    pub fn merge(&self, tree: &str, head: Option<&str>, other: &str) -> Result<(String, Vec<String>)> {
        let mut commit = self.git();
        commit.args(["commit-tree", "--no-gpg-sign", "-m", "snapshot", tree]);
        commit.args(head.into_iter().flat_map(|head| ["-p", head]));
        // Fixed, so that asking again adds no object and needs no configured identity.
        for role in ["AUTHOR", "COMMITTER"] {
            for (field, value) in
                [("NAME", "telepathy"), ("EMAIL", "telepathy@localhost"), ("DATE", "2000-01-01T00:00:00Z")]
            {
                commit.env(format!("GIT_{role}_{field}"), value);
            }
        }
        let commit = program::output(&mut commit, "", TIMEOUT)?;
        // With --stdin, a conflict is an answer and not a failure.
        let arguments = ["merge-tree", "--stdin", "--name-only", "--no-messages", "-z"];
        let merged = self.output(&arguments, &format!("{} {other}\n", commit.trim()))?;
        let mut fields = merged.split('\0').skip(1).take_while(|field| !field.is_empty()).map(str::to_owned);
        Ok((fields.next().unwrap_or_default(), fields.collect()))
    }
}

/// The copy keeps its time, by which git knows which files may have changed without their times showing it.
fn copy_index(from: &Path, to: &Path) -> std::io::Result<()> {
    let mut index = match File::open(from) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(()),
        opened => opened?,
    };
    let mut copy = File::create(to)?;
    std::io::copy(&mut index, &mut copy)?;
    copy.set_modified(index.metadata()?.modified()?)
}
