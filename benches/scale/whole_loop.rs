//! The whole loop of work through the real programs. A console's autopilot starts `agent.sh` for each task, on a
//! private tmux server. The work is checked, accepted by the person and landed, and its agent is ended.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use crate::console::Console;
use crate::scratch::{Scratch, program, stdout_of};

/// The longest that the loop may go without finishing a task.
const DEADLINE: Duration = Duration::from_mins(3);
/// How many tasks are kept ready beyond those that have an agent.
const SPARE_TASKS: usize = 2;

/// How the agents behave.
pub struct Agents {
    pub at_once: usize,
    /// The least pause before each tool call.
    pub thinking_seconds: u64,
    /// One task in this many changes a file.
    pub changing: usize,
    /// One task in this many fails the check, and is repaired. It is a multiple of `changing`.
    pub failing: usize,
}

pub struct WholeLoop<'a> {
    // Dropped before the tmux server, so that it opens no window once that has gone.
    pub console: Console,
    _tmux: Tmux<'a>,
    scratch: &'a Scratch,
    repository: PathBuf,
    env: Vec<(&'static str, String)>,
    database: rusqlite::Connection,
    at_once: usize,
    added: usize,
    /// How many agents had been ended, and since when.
    progress: (usize, Instant),
}

impl<'a> WholeLoop<'a> {
    /// Every program's clock is `seconds_ago` behind.
    pub fn start(scratch: &'a Scratch, repository: &Path, agents: &Agents, seconds_ago: i64) -> Self {
        install_host(scratch, agents);
        let tmux = Tmux::start(scratch);
        let env = vec![
            ("PATH", scratch.search_path()),
            ("TMUX", tmux.address()),
            ("TELEPATHY_CLOCK_SKEW", (-seconds_ago).to_string()),
        ];
        let run = |command| run_in(repository, &env, command);
        run(scratch.cli(&["setup", "claude"]));
        run(scratch.person(&["palette", "check test ! -e broken"]));
        run(scratch.person(&["palette", "landing merge"]));
        let variables = Vec::from_iter(env.iter().map(|(name, value)| (*name, value.as_str())));
        let mut console = Console::open_in(scratch, repository, &variables);
        console.shows("online");
        console.press(&format!(":auto claude {0} {0}\r", agents.at_once));
        console.shows("Autopilot is on");
        console.press("\x1b");
        Self {
            console,
            _tmux: tmux,
            scratch,
            repository: repository.to_owned(),
            env,
            database: scratch.database(),
            at_once: agents.at_once,
            added: 0,
            progress: (0, Instant::now()),
        }
    }

    /// The person's part: keeps tasks ready until `most_tasks` have been added, and accepts what has passed the check.
    pub fn step(&mut self, most_tasks: usize) {
        let ended = self.ended();
        if ended > self.progress.0 {
            self.progress = (ended, Instant::now());
        }
        assert!(self.progress.1.elapsed() < DEADLINE, "the loop has stopped:\n{}", self.console.text());
        while self.added < most_tasks.min(ended + self.at_once + SPARE_TASKS) {
            self.added += 1;
            self.person(&["palette", &format!("task Work {}", self.added)]);
        }
        // The first condition lets SQLite use the partial index `attempts_unfinished`.
        let query = "SELECT review FROM attempts WHERE stage NOT IN ('done', 'dropped') AND stage = 'in_review'";
        let mut query = self.database.prepare(query).unwrap();
        let reviews: Vec<usize> = query.query_map((), |row| row.get(0)).unwrap().map(Result::unwrap).collect();
        for review in reviews {
            self.person(&["answer", &format!("rev-{review:03}"), "approved"]);
        }
        self.console.rest(100);
    }

    /// Goes on until `tasks` have been added, and every task is done and its agent ended.
    pub fn finish(&mut self, tasks: usize) {
        let unfinished = "jobs WHERE state IN ('queued', 'running')";
        while self.ended() < self.added.max(tasks) || self.count(unfinished) > 0 {
            self.step(tasks);
        }
        assert_eq!(self.count("tasks WHERE state = 'done'"), self.added, "{}", self.console.text());
        assert_eq!(self.count("jobs WHERE state = 'failed'"), 0, "{}", self.console.text());
    }

    pub fn person(&self, arguments: &[&str]) {
        run_in(&self.repository, &self.env, self.scratch.person(arguments));
    }

    /// `rows` is what follows `FROM`.
    pub fn count(&self, rows: &str) -> usize {
        self.database.query_row(&format!("SELECT count(*) FROM {rows}"), (), |row| row.get(0)).unwrap()
    }

    fn ended(&self) -> usize {
        self.count("runs WHERE state = 'ended'")
    }
}

/// Installs `agent.sh` as `claude`.
fn install_host(scratch: &Scratch, agents: &Agents) {
    let Agents { thinking_seconds, changing, failing, .. } = agents;
    let telepathy = program("telepathy");
    let telepathy = shell_words::quote(telepathy.to_str().unwrap());
    let variables = format!("TELEPATHY={telepathy} THINKING={thinking_seconds} CHANGING={changing} FAILING={failing}");
    scratch.install_script(
        "claude",
        &format!(
            "{variables}
{}",
            include_str!("agent.sh")
        ),
    );
    std::os::unix::fs::symlink(which::which("tmux").unwrap(), scratch.home().join("bin/tmux")).unwrap();
}

fn run_in(folder: &Path, env: &[(&str, String)], mut command: Command) {
    stdout_of(command.current_dir(folder).envs(env.iter().cloned()));
}

/// A private server. Ending it ends what runs in its windows.
struct Tmux<'a> {
    scratch: &'a Scratch,
    /// For the socket, since a path under `BENCH_KEEP` may be too long for one.
    folder: tempfile::TempDir,
}

impl<'a> Tmux<'a> {
    fn start(scratch: &'a Scratch) -> Self {
        let tmux = Self { scratch, folder: tempfile::tempdir().unwrap() };
        // Its first window ends it if the benchmark is killed.
        let watch = format!("while kill -0 {}; do sleep 2; done; kill $PPID", std::process::id());
        stdout_of(&mut tmux.command(&["new-session", "-d", "/bin/sh", "-c", &watch]));
        tmux
    }

    /// As the variable `TMUX` has it.
    fn address(&self) -> String {
        stdout_of(&mut self.command(&["display-message", "-p", "#{socket_path},#{pid},0"])).trim().to_owned()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.scratch.command(&which::which("tmux").unwrap(), &["-u", "-f", "/dev/null", "-S"]);
        command.arg(self.folder.path().join("socket")).args(arguments).env("PATH", "/usr/bin:/bin");
        command
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        let _ = self.command(&["kill-server"]).output();
    }
}
