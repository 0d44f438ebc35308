//! The one way to run git: where it runs, what it inherits, and what its exit code means.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Output};
use std::time::Duration;

use super::Repo;
use crate::system::program;
use crate::team::error::{Code, Result};
use crate::team::work::oid::Oid;

/// For an answer that a command can do without.
pub const SHORT_TIMEOUT: Duration = Duration::from_secs(5);
const READ_TIMEOUT: Duration = Duration::from_secs(45);
/// Long, because a checkout that is cut off leaves a work tree half changed.
const WRITE_TIMEOUT: Duration = Duration::from_mins(5);

/// How the `GIT_*` variables begin that are the user's own set-up. Any other may change a result, and is cleared.
const INHERITED: &[&str] = &[
    "GIT_AUTHOR_NAME",
    "GIT_AUTHOR_EMAIL",
    "GIT_COMMITTER_NAME",
    "GIT_COMMITTER_EMAIL",
    "GIT_CONFIG_",
    "GIT_ATTR_NOSYSTEM",
    "GIT_EXEC_PATH",
    "GIT_PAGER",
    "GIT_LFS_",
    "GIT_SSH",
    "GIT_ASKPASS",
    "GIT_SSL_",
    "GIT_HTTP_",
    "GIT_PROXY_",
    "GIT_ALLOW_PROTOCOL",
    "GIT_PROTOCOL_FROM_USER",
    "GIT_NO_LAZY_FETCH",
];

const NO_HOOKS: [&str; 2] = ["core.hooksPath=/dev/null", "core.fsmonitor=false"];

/// One run of git, while it is put together.
#[must_use]
pub struct Git<'a> {
    /// Has all that comes before the subcommand.
    command: Command,
    arguments: Vec<OsString>,
    input: &'a [u8],
    lock: Option<&'a File>,
    timeout: Duration,
    runs_hooks: bool,
}

impl Repo {
    /// A run that changes no ref and no file. It sees the store's objects, and puts new ones there.
    pub(super) fn git<'a>(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Git<'a> {
        let git = Git::new(self, READ_TIMEOUT).args(arguments).env("GIT_OPTIONAL_LOCKS", "0");
        let Some(store) = &self.store else { return git };
        git.env("GIT_OBJECT_DIRECTORY", store.as_os_str())
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", alternate(&self.common_dir))
    }

    /// A run that changes the repository. It never sees the store, so no ref can come to depend on that.
    pub(super) fn git_write<'a>(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Git<'a> {
        Git::new(self, WRITE_TIMEOUT).args(arguments)
    }
}

impl<'a> Git<'a> {
    fn new(repo: &Repo, timeout: Duration) -> Self {
        let mut command = Command::new("git");
        clear_variables(&mut command);
        // gpg opens the terminal that GPG_TTY names, even in a process that has none.
        command.env("GIT_TERMINAL_PROMPT", "0").env("GIT_EDITOR", "false").env_remove("GPG_TTY");
        command.arg("-C").arg(repo.folder());
        if repo.work_tree.is_none() {
            // Under safe.bareRepository=explicit, git uses only a git folder that is named.
            command.arg("--git-dir").arg(&repo.git_dir).arg("--bare");
        }
        Self { command, arguments: Vec::new(), input: &[], lock: None, timeout, runs_hooks: false }
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(|argument| argument.as_ref().to_owned()));
        self
    }

    /// Overrides a setting, given as `name=value`.
    pub fn config(mut self, setting: &str) -> Self {
        self.command.args(["-c", setting]);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(self, input: &'a [u8]) -> Self {
        Self { input, ..self }
    }

    /// Keeps `lock` held until git has ended, even if we are killed. It takes the place of any input.
    pub fn holding(self, lock: &'a File) -> Self {
        Self { lock: Some(lock), ..self }
    }

    /// Takes its input from a file, which may be too large for memory.
    pub fn reading(self, file: &'a File) -> Self {
        self.holding(file)
    }

    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Lets the repository's hooks run.
    pub fn with_hooks(self) -> Self {
        Self { runs_hooks: true, ..self }
    }

    /// For a run on the person's own terminal.
    pub fn into_command(mut self) -> Command {
        if !self.runs_hooks {
            self = NO_HOOKS.into_iter().fold(self, Self::config);
        }
        self.command.args(self.arguments);
        self.command
    }

    /// Runs it. An exit code that is not among `answers` is an error, with all that git and its hooks said.
    pub fn output(self, answers: &[i32]) -> Result<Output> {
        let Self { input, lock, timeout, runs_hooks, .. } = self;
        let name = format!("git {}", self.arguments.first().map(|name| name.to_string_lossy()).unwrap_or_default());
        let program::Ended { output, timed_out } = match lock {
            Some(lock) => program::run_holding(&mut self.into_command(), lock, timeout)?,
            None => program::run(&mut self.into_command(), input, timeout)?,
        };
        if !timed_out && output.status.code().is_some_and(|code| answers.contains(&code)) {
            return Ok(output);
        }
        // Where no hook runs, the standard output is data.
        let said = if runs_hooks { [output.stdout, output.stderr].concat() } else { output.stderr };
        let said = text(&said);
        let message = match (timed_out, said.trim()) {
            (true, "") => format!("{name} gave no answer in {} s", timeout.as_secs()),
            (true, said) => format!("{name} was stopped after {} s: {said}", timeout.as_secs()),
            (false, "") => format!("{name} failed ({})", output.status),
            (false, said) => format!("{name} failed: {said}"),
        };
        Err(Code::System.error(message, "Fix that and try again."))
    }

    pub fn run(self) -> Result<()> {
        self.bytes().map(drop)
    }

    pub fn bytes(self) -> Result<Vec<u8>> {
        Ok(self.output(&[0])?.stdout)
    }

    pub fn text(self) -> Result<String> {
        Ok(text(&self.bytes()?))
    }

    /// The fields of a run with `-z`.
    pub fn fields(self) -> Result<Vec<String>> {
        Ok(self.text()?.split_terminator('\0').map(str::to_owned).collect())
    }

    pub fn oid(self) -> Result<Oid> {
        self.text()?.trim_end().parse()
    }

    pub fn oids(self) -> Result<Vec<Oid>> {
        self.text()?.lines().map(str::parse).collect()
    }

    /// The line that a lookup prints, or `None` if it exits with 1 for finding nothing.
    pub fn found(self) -> Result<Option<String>> {
        let output = self.output(&[0, 1])?;
        Ok(output.status.success().then(|| text(&output.stdout).trim_end_matches('\n').to_owned()))
    }

    pub fn found_oid(self) -> Result<Option<Oid>> {
        self.found()?.as_deref().map(str::parse).transpose()
    }
}

/// The fields of a run with `-z`. They stay bytes, since a file's name may be in any encoding.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty())
}

pub(super) fn as_path(field: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(field))
}

/// A repository's objects, as an entry in git's list of those to borrow. It is quoted, or a colon would split it.
pub(super) fn alternate(common_dir: &Path) -> String {
    format!("\"{}\"", common_dir.join("objects").to_string_lossy().replace('\\', r"\\").replace('"', "\\\""))
}

/// For git, and for any program that runs it.
pub fn clear_variables(command: &mut Command) {
    for (name, _) in std::env::vars_os().filter(|(name, _)| changes_results(&name.to_string_lossy())) {
        command.env_remove(name);
    }
}

fn changes_results(variable: &str) -> bool {
    variable.starts_with("GIT_") && !INHERITED.iter().any(|inherited| variable.starts_with(inherited))
}

/// Names that differ only in bytes that are not UTF-8 stay different.
fn text(bytes: &[u8]) -> String {
    crate::text::escape_invalid(bytes)
}
