//! The demo's repository.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::system::program;
use crate::team::error::{Context, Result};

pub const MAIN: &str = "main";
const GIT_TIMEOUT: Duration = Duration::from_secs(20);

const FILES: [(&str, &str); 3] = [
    ("src/auth/token.rs", include_str!("../../../assets/demo/token.rs.txt")),
    ("config/default.toml", "[auth]\ntoken_minutes = 60\n"),
    ("README.md", "# shop-api\n"),
];

/// These override the person's own settings, which might sign commits or run hooks.
const SETTINGS: [(&str, &str); 4] = [
    ("user.name", "demo"),
    ("user.email", "demo@example.invalid"),
    ("commit.gpgsign", "false"),
    ("core.hooksPath", "/dev/null"),
];

pub struct Shop {
    folder: PathBuf,
}

impl Shop {
    pub fn create(folder: &Path) -> Result<Self> {
        let shop = Self { folder: folder.to_owned() };
        git(folder, &["init", "--quiet", "--template=", "--initial-branch", MAIN, "shop"])?;
        for (name, value) in SETTINGS {
            git(&shop.checkout(), &["config", name, value])?;
        }
        shop.commit(MAIN, &FILES, "Start the shop")?;
        Ok(shop)
    }

    /// Makes the branch and its worktree if they are not there.
    pub fn work_tree(&self, branch: &str) -> Result<PathBuf> {
        let path = if branch == MAIN { self.checkout() } else { self.folder.join(branch.replace('/', "-")) };
        if !path.exists() {
            git(&self.checkout(), &["worktree", "add", "--quiet", "-B", branch, &path.to_string_lossy(), MAIN])?;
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
        git(&work_tree, &["add", "--all", "--force"])?;
        git(&work_tree, &["commit", "--quiet", "--allow-empty", "--message", message])
    }

    /// Brings in what has landed.
    pub fn update(&self, branch: &str) -> Result<()> {
        git(&self.work_tree(branch)?, &["merge", "--quiet", "--ff", "--no-edit", MAIN])
    }

    fn checkout(&self) -> PathBuf {
        self.folder.join("shop")
    }
}

fn git(folder: &Path, arguments: &[&str]) -> Result<()> {
    let mut command = Command::new("git");
    // A variable such as GIT_DIR would aim these commands at the person's own repository.
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    program::output(command.current_dir(folder).args(arguments), "", GIT_TIMEOUT).map(drop)
}
