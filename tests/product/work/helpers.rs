//! What the tests of several topics share. A `folder` or a `path` is relative to the team's home folder.

use std::fs;
use std::process::Command;

use crate::support::*;

/// Running the product.
impl Team {
    #[track_caller]
    pub(super) fn ok_in(&self, folder: &str, line: &str) -> String {
        self.run_in(folder, line).exits(0).out
    }

    #[track_caller]
    pub(super) fn json_in(&self, folder: &str, line: &str) -> Value {
        self.run_in(folder, &format!("--json {line}")).exits(0).json()
    }

    /// For a mailbox that is inside its repository, and so is found only from there.
    #[track_caller]
    pub(super) fn approve_in(&self, folder: &str, request: &str) {
        let mut person = self.program(env!("CARGO_BIN_EXE_telepathy-person"));
        person.args(["answer", request, "approved"]).current_dir(self.home().join(folder)).run().exits(0);
    }

    pub(super) fn console_in_shop(&self) -> Console {
        let console = Console::open(self, &["/bin/sh", "-c", "cd shop && exec \"$0\"", TUI], (140, 40), &[]);
        console.sees("online");
        console
    }

    /// `noun` is `task`, `plan` or `review`.
    #[track_caller]
    pub(super) fn state_of(&self, noun: &str, number: u32) -> Value {
        self.json(&format!("{noun} show {number}"))[noun]["state"].take()
    }

    /// The states of tsk-001 and tsk-002.
    pub(super) fn first_two_states(&self) -> [Value; 2] {
        [1, 2].map(|number| self.state_of("task", number))
    }

    /// The state of every task, in the order of their ids.
    pub(super) fn task_states(&self) -> Vec<String> {
        let mut tasks = self.json("task list --all")["tasks"].take();
        tasks.as_array_mut().unwrap().sort_by_key(|task| task["id"].to_string());
        column(&tasks, "state")
    }

    /// The numbers of the tasks that autopilot may take.
    pub(super) fn endorsed_tasks(&self) -> Vec<i64> {
        let database = self.database();
        let mut query = database.prepare("SELECT id FROM tasks WHERE is_endorsed ORDER BY id").unwrap();
        query.query_map((), |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }
}

/// Git.
impl Team {
    /// A landing is committed as the person, so the product needs an identity in git's settings.
    pub(super) fn set_git_identity(&self) {
        self.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
    }

    /// Adds a worktree beside `shop`, on a new branch of the same name.
    #[track_caller]
    pub(super) fn add_worktree(&self, name: &str) {
        self.git(&format!("-C shop worktree add -q -b {name} ../{name}"));
    }

    #[track_caller]
    pub(super) fn commit_all(&self, folder: &str) {
        self.git(&format!("-C {folder} add -A"));
        self.git(&format!("-C {folder} commit -qm work"));
    }

    /// Writes a file in `folder`, and commits it with every other change there.
    #[track_caller]
    pub(super) fn commit_file(&self, folder: &str, file: &str, text: &str) {
        self.write(&format!("{folder}/{file}"), text);
        self.git(&format!("-C {folder} add -A"));
        self.git(&format!("-C {folder} commit -qm 'Write {file}'"));
    }

    /// Gives `shop` a hook through `core.hooksPath`.
    pub(super) fn git_hook(&self, name: &str, body: &str) {
        self.script(name, body);
        self.git(&format!("-C shop config core.hooksPath '{}/bin'", self.home().display()));
    }

    /// Runs the shell code `prelude` before every run of git.
    pub(super) fn wrap_git(&self, prelude: &str) {
        self.script("git", &format!("{prelude}\nPATH=${{PATH#*:}} exec git \"$@\""));
    }

    /// Runs the git commands that a reply gives for catching up with the base.
    pub(super) fn follow_advice(&self, folder: &str, reply: &str) -> Outcome {
        let commands = reply.split('`').find(|part| part.starts_with("git "));
        let commands = commands.unwrap_or_else(|| panic!("no git command in {reply}"));
        self.program("sh").args(["-c", commands]).current_dir(self.home().join(folder)).run()
    }
}

/// Files.
impl Team {
    pub(super) fn has_file(&self, path: &str) -> bool {
        self.home().join(path).exists()
    }

    #[track_caller]
    pub(super) fn remove_file(&self, path: &str) {
        fs::remove_file(self.home().join(path)).unwrap();
    }

    /// Waits until a script has written a process id to `path`.
    #[track_caller]
    pub(super) fn read_pid(&self, path: &str) -> u32 {
        let read = || fs::read_to_string(self.home().join(path)).ok()?.trim().parse().ok();
        eventually(|| read().is_some(), || format!("a process id in {path}"));
        read().unwrap()
    }
}

/// The letter that `ps` gives for the state of a process, if there is such a process.
pub fn process_state(pid: u32) -> Option<char> {
    Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).run().out.trim().chars().next()
}

/// A zombie counts, since tmux or a container's first process may never reap it.
pub fn has_exited(pid: u32) -> bool {
    matches!(process_state(pid), None | Some('Z'))
}

/// A linear congruential generator, so that a seed always gives the same run.
pub struct Random(pub u64);

impl Random {
    pub const fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    pub const fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }
}
