//! The demo's repository.

use std::fs;
use std::path::{Path, PathBuf};

use crate::mailbox::Mailbox;
use crate::system::git::Repo;
use crate::team::error::{Code, Context, Result};

pub const MAIN: &str = "main";
pub const CHECK: &str = "sh check.sh";
pub const TODO: &str = include_str!("../../../assets/demo/TODO.md");
const CHECKOUT: &str = "shop";

const FILES: [(&str, &str); 5] = [
    ("TODO.md", TODO),
    ("check.sh", include_str!("../../../assets/demo/check.sh")),
    ("src/auth/token.rs", include_str!("../../../assets/demo/token.rs.txt")),
    ("config/default.toml", "[auth]\ntoken_minutes = 60\n"),
    ("README.md", "# shop-api\n"),
];

/// These override the person's own settings, which might sign commits or run hooks.
const SETTINGS: [(&str, &str); 6] = [
    ("user.name", "demo"),
    ("user.email", "demo@example.invalid"),
    ("commit.gpgsign", "false"),
    ("merge.verifySignatures", "false"),
    ("core.autocrlf", "false"),
    ("core.hooksPath", "/dev/null"),
];

pub struct Shop {
    folder: PathBuf,
    main: Repo,
}

impl Shop {
    pub fn create(folder: &Path) -> Result<Self> {
        let shop = Self { folder: folder.to_owned(), main: Repo::init(&folder.join(CHECKOUT), MAIN)? };
        for (name, value) in SETTINGS {
            shop.main.set_config(name, value)?;
        }
        shop.commit(MAIN, &FILES, "Start the shop")?;
        Ok(shop)
    }

    /// The one beside the demo's mailbox.
    pub fn of(mailbox: &Mailbox) -> Result<Self> {
        let folder = mailbox.path().parent().unwrap_or(mailbox.path());
        Ok(Self { folder: folder.to_owned(), main: repo_at(&folder.join(CHECKOUT))? })
    }

    /// Makes the branch and its worktree if they are not there.
    pub fn work_tree(&self, branch: &str) -> Result<PathBuf> {
        let path = self.folder.join(if branch == MAIN { CHECKOUT.to_owned() } else { branch.replace('/', "-") });
        if !path.exists() {
            self.main.add_worktree(&path, branch, &self.main.branch_source(branch)?, None)?;
            self.main.finish_worktree(&path)?;
            // The branch of a worktree that `:clean` removed is still there, and may be behind.
            repo_at(&path)?.merge_branch(MAIN)?;
        }
        Ok(path)
    }

    pub fn read(&self, branch: &str, path: &str) -> Result<String> {
        fs::read_to_string(self.work_tree(branch)?.join(path)).context("read a file of the demo")
    }

    pub fn commit(&self, branch: &str, files: &[(&str, &str)], message: &str) -> Result<()> {
        let work_tree = self.work_tree(branch)?;
        for (path, content) in files {
            let file = work_tree.join(path);
            fs::create_dir_all(file.parent().unwrap_or(&work_tree))
                .and_then(|()| fs::write(&file, content))
                .context("write a file of the demo")?;
        }
        repo_at(&work_tree)?.commit_all(message)
    }
}

fn repo_at(work_tree: &Path) -> Result<Repo> {
    Repo::at(work_tree).ok_or_else(|| Code::System.error("a work tree of the demo is gone", "Start the demo again."))
}
