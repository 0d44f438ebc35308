//! Makes a landing's commit as `git commit` would: by the person, signed if they sign, and past the repository's hooks.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use super::LockedRepo;
use crate::system::git::Repo;
use crate::team::error::{Context, Result};
use crate::team::work::landing::Defect;
use crate::team::work::oid::Oid;
use crate::text::Masked;

const COMMIT_HOOKS: [&str; 4] = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];
/// A hook may run a whole test suite.
const HOOK_TIMEOUT: Duration = Duration::from_mins(30);
const MOST_OUTPUT_BYTES: usize = 8000;
/// git would label the message with the user's own encoding.
const UTF_8: &str = "i18n.commitEncoding=UTF-8";

/// What a commit in some checkout has to obey.
struct Settings {
    /// Absolute, since a relative one may be ignored, or be changed by the very work that it is to judge.
    hooks_folder: PathBuf,
    /// The events of the hooks that are named in git's config, which newer gits run too.
    configured_hooks: Vec<String>,
    signs: bool,
}

impl Settings {
    fn of(checkout: &Repo) -> Result<Self> {
        let names = r"^(commit\.gpgsign|core\.hookspath|hook\..*\.event)$";
        let config =
            checkout.git(["config", "-z", "--type=bool-or-str", "--get-regexp", names]).with_hooks().found()?;
        let mut settings =
            Self { hooks_folder: checkout.common_dir.join("hooks"), configured_hooks: Vec::new(), signs: false };
        for (name, value) in config.unwrap_or_default().split('\0').filter_map(|entry| entry.split_once('\n')) {
            match name {
                "commit.gpgsign" => settings.signs = value != "false",
                "core.hookspath" => {
                    let folder =
                        checkout.git(["rev-parse", "--path-format=absolute", "--git-path", "hooks"]).with_hooks();
                    settings.hooks_folder = folder.text()?.trim_end_matches('\n').into();
                }
                _ => settings.configured_hooks.push(value.to_owned()),
            }
        }
        Ok(settings)
    }

    fn has_hook(&self, name: &str) -> bool {
        self.hooks_folder.join(name).exists() || self.configured_hooks.iter().any(|event| event == name)
    }
}

impl LockedRepo<'_> {
    /// The checkout whose settings and hooks count for `branch`.
    pub fn checkout_for(&self, branch: &str) -> Result<Repo> {
        let checkout = self.repo.checkout_of(branch, &self.known_folders)?;
        let checkout = checkout.or_else(|| self.repo.main_checkout(&self.known_folders));
        Ok(checkout.unwrap_or_else(|| Repo::open(&self.repo.common_dir)))
    }

    /// A commit of `tree` for `branch`, on `parent`. With `merged`, it is a merge of that. No ref moves.
    pub fn commit(
        &self,
        branch: &str,
        parent: &Oid,
        merged: Option<&Oid>,
        tree: &Oid,
        message: &str,
    ) -> Result<Result<Oid, Defect>> {
        let checkout = self.checkout_for(branch)?;
        let settings = Settings::of(&checkout)?;
        let message = format!("{message}\n");
        self.repo.copy_from_store(&[tree], &[parent])?;
        if COMMIT_HOOKS.iter().any(|hook| settings.has_hook(hook)) {
            return self.commit_with_hooks(&settings, parent, merged, tree, &message);
        }
        let commit = checkout.git_write(["commit-tree", tree.as_str(), "-p", parent.as_str()]).config(UTF_8);
        let commit = commit.args(merged.into_iter().flat_map(|merged| ["-p", merged.as_str()]));
        commit.args(settings.signs.then_some("-S")).input(message.as_bytes()).oid().map(Ok)
    }

    fn commit_with_hooks(
        &self,
        settings: &Settings,
        parent: &Oid,
        merged: Option<&Oid>,
        tree: &Oid,
        message: &str,
    ) -> Result<Result<Oid, Defect>> {
        let worktree = self.check_out(parent)?;
        self.git(&worktree, ["read-tree", "-u", "--reset", tree.as_str()]).run()?;
        let message_file = worktree.git_dir.join("telepathy-message");
        fs::write(&message_file, message).context("write the commit message")?;
        if let Some(merged) = merged {
            fs::write(worktree.git_dir.join("MERGE_HEAD"), format!("{merged}\n")).context("begin a merge")?;
        }
        let signing = if settings.signs { "--gpg-sign" } else { "--no-gpg-sign" };
        let commit =
            self.git(&worktree, ["commit", "--quiet", "--cleanup=verbatim", signing, "--file"]).args([message_file]);
        let hooks = format!("core.hooksPath={}", settings.hooks_folder.display());
        let commit =
            commit.config(&hooks).config(UTF_8).config("maintenance.auto=false").config("core.fsmonitor=false");
        // git exits with 1 for a hook, and with 128 for a fault of its own such as a key that will not sign.
        let ended = commit.with_hooks().timeout(HOOK_TIMEOUT).output(&[0, 1])?;
        let output = [ended.stdout, ended.stderr].concat();
        let output = Masked::tail(&String::from_utf8_lossy(&output), MOST_OUTPUT_BYTES).trim().to_owned();
        if !ended.status.success() {
            return Ok(Err(Defect::HookRefused(output)));
        }

        let made = worktree.git(["rev-parse", "HEAD", "HEAD^{tree}", "HEAD^@"]).oids()?;
        // The submodules are as the last check left them.
        let edited = worktree.git(["diff", "--name-only", "--no-renames", "--ignore-submodules=all", "-z"]);
        let mut paths = edited.args([tree.as_str(), "--"]).fields()?;
        match &made[..] {
            [commit, its_tree, parents @ ..]
                if its_tree == tree && parents.iter().eq([parent].into_iter().chain(merged)) && paths.is_empty() =>
            {
                return Ok(Ok(commit.clone()));
            }
            [_, its_tree, ..] if paths.is_empty() => paths = worktree.differing_paths(tree, its_tree)?,
            _ => {}
        }
        Ok(Err(Defect::HookChanged { paths, output }))
    }
}

impl Repo {
    /// Tells this checkout's `post-merge` hook that its branch has moved on from `old_tip`.
    pub fn run_post_merge(&self, old_tip: &Oid) -> Result<()> {
        if !Settings::of(self)?.has_hook("post-merge") {
            return Ok(());
        }
        // Such hooks diff against ORIG_HEAD, but a rebase or merge that is under way needs it as it is.
        if self.operation_under_way().is_none() {
            self.git_write(["update-ref", "ORIG_HEAD", old_tip.as_str()]).run()?;
        }
        let hook = self.git_write(["hook", "run", "--ignore-missing", "post-merge", "--", "0"]);
        hook.with_hooks().timeout(HOOK_TIMEOUT).run()
    }
}
