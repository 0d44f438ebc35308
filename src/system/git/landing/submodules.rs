//! Fills the landing worktree's submodules, from the repository's other checkouts where it can.

use std::fs;
use std::path::Path;

use super::LockedRepo;
use crate::system::git::{Repo, object_format};
use crate::team::error::{Code, Context, Result};
use crate::team::work::oid::Oid;

impl LockedRepo<'_> {
    /// Puts the submodules of `parent` at their commits, and theirs too. `others` are other checkouts of `parent`.
    pub(super) fn check_out_submodules(&self, parent: &Repo, others: &[Repo]) -> Result<()> {
        for (path, commit) in parent.submodules()? {
            let folder = parent.folder().join(&path);
            let sources = Vec::from_iter(others.iter().filter_map(|other| Repo::at(&other.folder().join(&path))));
            let has_commit = |repo: &Repo| repo.resolve(commit.as_str()).is_ok_and(|found| found.is_some());
            if !Repo::at(&folder).as_ref().is_some_and(has_commit) {
                match sources.iter().find(|source| has_commit(source)) {
                    Some(source) => self.copy_commit(source, &commit, parent, &folder)?,
                    None => self.clone_submodule(parent, &path)?,
                }
            }
            // git leaves out one that is set to `update = none`.
            let Some(submodule) = Repo::at(&folder) else { continue };
            self.reset(&submodule, &commit)?;
            self.check_out_submodules(&submodule, &sources)?;
        }
        Ok(())
    }

    fn copy_commit(&self, source: &Repo, commit: &Oid, parent: &Repo, folder: &Path) -> Result<()> {
        if Repo::at(folder).is_none() {
            let format = object_format(commit);
            self.git(parent, ["init", "--quiet", "--template=", "--object-format", format]).args([folder]).run()?;
        }
        let missing = || Code::System.error(format!("{} is not a repository", folder.display()), "Try again.");
        let options = ["--quiet", "--force", "--tags", "--update-shallow", "--no-recurse-submodules", "--no-auto-gc"];
        let fetch = self.git(&Repo::at(folder).ok_or_else(missing)?, ["fetch"]).args(options);
        // Older protocols give only a commit that a ref points at.
        let fetch = fetch.config("protocol.version=2").config("protocol.file.allow=always");
        fetch.args([source.folder().as_os_str(), commit.as_str().as_ref()]).run()
    }

    /// From its own remote.
    fn clone_submodule(&self, parent: &Repo, path: &str) -> Result<()> {
        let folder = parent.folder().join(path);
        // What was copied there has no remote.
        fs::remove_dir_all(&folder).and_then(|()| fs::create_dir(&folder)).context(format_args!("empty {path}"))?;
        // `--init` would write to the config that the person's checkout shares.
        let update =
            self.git(parent, ["submodule", "--quiet", "update", "--force", "--", &format!(":(literal){path}")]);
        update.config("submodule.active=.").run()
    }
}

impl Repo {
    /// Each one's path and commit. A repository that was added with no entry in `.gitmodules` is not one.
    fn submodules(&self) -> Result<Vec<(String, Oid)>> {
        if !self.folder().join(".gitmodules").is_file() {
            return Ok(Vec::new());
        }
        let declared = self.git(["config", "--file", ".gitmodules", "-z", "--get-regexp", r"^submodule\..*\.path$"]);
        let declared = declared.found()?.unwrap_or_default();
        let declared = Vec::from_iter(declared.split('\0').filter_map(|entry| Some(entry.split_once('\n')?.1)));
        let entries = self.git(["ls-tree", "-r", "-d", "-z", "HEAD"]).fields()?;
        let links = entries.iter().filter_map(|entry| entry.strip_prefix("160000 commit ")?.split_once('\t'));
        links
            .filter(|(_, path)| declared.contains(path))
            .map(|(commit, path)| Ok((path.into(), commit.parse()?)))
            .collect()
    }
}
