//! A repository in which tasks are handed in, accepted and landed.

use std::fs;
use std::process::Command;

use crate::console::Console;
use crate::scratch::{Scratch, stdout_of};

const FILES_IN_A_FOLDER: usize = 100;

/// The lead is in the main checkout, `shop`, and an author in the worktree `work`.
pub struct Project {
    pub scratch: Scratch,
}

impl Project {
    pub fn with_files(files: usize) -> Self {
        let project = Self { scratch: Scratch::empty() };
        let home = project.scratch.home();
        project.scratch.configure_git();
        for file in 0..files {
            let folder = home.join(format!("shop/module{}", file / FILES_IN_A_FOLDER));
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join(format!("file{file}.rs")), format!("fn number{file}() {{}}\n")).unwrap();
        }
        project.git("shop", &["init", "--quiet", "--initial-branch=main"]);
        project.commit("shop", "first");
        project.git("shop", &["gc", "--quiet"]);
        project.git("shop", &["worktree", "add", "--quiet", "-b", "work", "../work"]);
        project.cli("shop", &["join", "lead", "--role", "leader"]);
        project.cli("work", &["join", "author"]);
        project.palette("approvals leader");
        project
    }

    pub fn accept_task(&self, number: usize) {
        self.hand_in_task(number);
        self.cli("shop", &["review", "accept", &number.to_string(), "--as", "lead"]);
    }

    pub fn hand_in_task(&self, number: usize) {
        let (id, branch) = (number.to_string(), format!("task{number}"));
        self.git("work", &["switch", "--quiet", "--create", &branch, "main"]);
        self.cli("work", &["task", "add", "--as", "author", "Work"]);
        self.cli("work", &["task", "take", &id, "--as", "author"]);
        self.commit("work", &branch);
        self.cli("work", &["task", "done", &id, "--as", "author"]);
    }

    pub fn palette(&self, line: &str) {
        self.run_in("shop", self.scratch.person(&["palette", line]));
    }

    pub fn wait_for_jobs(&self, console: &mut Console) {
        while self.has_jobs() {
            console.rest(50);
        }
    }

    fn has_jobs(&self) -> bool {
        let query = "SELECT EXISTS (SELECT 1 FROM jobs WHERE state IN ('queued', 'running'))";
        self.scratch.database().query_row(query, (), |row| row.get(0)).unwrap()
    }

    /// Commits one new file.
    pub fn commit(&self, folder: &str, name: &str) {
        fs::write(self.scratch.home().join(format!("{folder}/module0/{name}.rs")), format!("// {name}\n")).unwrap();
        self.git(folder, &["add", "--all"]);
        self.git(folder, &["commit", "--quiet", "--message", name]);
    }

    pub fn git(&self, folder: &str, arguments: &[&str]) {
        self.scratch.git(&self.scratch.home().join(folder), arguments);
    }

    pub fn cli(&self, folder: &str, arguments: &[&str]) {
        self.run_in(folder, self.scratch.cli(arguments));
    }

    fn run_in(&self, folder: &str, mut command: Command) {
        stdout_of(command.current_dir(self.scratch.home().join(folder)));
    }
}
