//! A scratch home with a mailbox, and the real programs run against it.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::json;

/// Each occurs once, in the oldest message, which is the worst case for a search.
pub const RARE_WORDS: [&str; 2] = ["zeppelin", "麒麟"];
const WORDS: [&str; 12] =
    ["parser", "tests", "merge", "branch", "review", "schema", "cache", "retry", "認証", "移行", "確認", "設計"];
const UNREAD: usize = 50;

pub struct Scratch {
    home: PathBuf,
    _temporary: Option<tempfile::TempDir>,
    members: usize,
}

/// The build's own program, unless `TELEPATHY_BIN` names another folder.
pub fn program(name: &str) -> PathBuf {
    let built = || Path::new(env!("CARGO_BIN_EXE_telepathy")).with_file_name("");
    std::env::var_os("TELEPATHY_BIN").map_or_else(built, PathBuf::from).join(name)
}

/// Runs a command that has to succeed, and returns what it printed.
pub fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

impl Scratch {
    pub fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { home: folder.path().into(), _temporary: Some(folder), members: 0 }
    }

    /// In the folder `name` of `BENCH_KEEP`, if that is set.
    pub fn kept_as(name: &str) -> Self {
        let Some(folder) = std::env::var_os("BENCH_KEEP") else { return Self::empty() };
        let home = Path::new(&folder).join(name);
        fs::create_dir_all(&home).unwrap();
        Self { home: home.canonicalize().unwrap(), _temporary: None, members: 0 }
    }

    pub fn with_history(messages: usize) -> Self {
        let scratch = Self::empty();
        let mut history = BufWriter::new(File::create(scratch.home().join("history.jsonl")).unwrap());
        let mut seed = 1_u64;
        let mut word = || {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            WORDS[(seed >> 33) as usize % WORDS.len()]
        };
        for number in 0..messages {
            let words =
                if number == 0 { RARE_WORDS.to_vec() } else { std::iter::repeat_with(&mut word).take(16).collect() };
            let (from, to) = (format!("m{}", number % 10), format!("m{}", (number + 1) % 10));
            let text = format!("n{number} {}", words.join(" "));
            writeln!(history, "{}", json!({"from": from, "to": [to], "text": text, "at": "2026-01-01T00:00:00Z"}))
                .unwrap();
        }
        drop(history);
        scratch.run(&["import", "history.jsonl"]);
        scratch
    }

    /// Brings the team up to `members`, each with the same number of unread messages.
    pub fn grow_team(&mut self, members: usize) {
        for member in 0..members {
            let name = format!("m{member}");
            if member < self.members {
                self.run(&["read", "--discard", "all", "--as", &name]);
            } else {
                self.run(&["join", &name]);
            }
        }
        self.members = members;
        for number in 0..UNREAD {
            self.run(&[
                "send",
                "--as",
                &format!("m{}", 2 + number % (members - 2)),
                &format!("unread {number} of {members}"),
            ]);
        }
    }

    pub fn configure_git(&self) {
        // A `git gc` in the background would be timed along with whatever came next.
        let config = "[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n";
        fs::write(self.home().join(".gitconfig"), config).unwrap();
    }

    /// The folder `shop`, with one empty commit on `main`.
    pub fn make_repository(&self) -> PathBuf {
        let repository = self.home().join("shop");
        assert!(!repository.exists(), "{} is left from an earlier run", self.home().display());
        fs::create_dir(&repository).unwrap();
        self.configure_git();
        self.git(&repository, &["init", "--quiet", "--initial-branch=main"]);
        self.git(&repository, &["commit", "--quiet", "--allow-empty", "--message=Begin"]);
        repository
    }

    pub fn git(&self, folder: &Path, arguments: &[&str]) {
        stdout_of(self.command(Path::new("git"), arguments).current_dir(folder));
    }

    /// For reading only.
    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open_with_flags(self.home().join("mailbox/mailbox.db"), Default::default()).unwrap()
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn env(&self) -> [(&'static str, PathBuf); 2] {
        [("HOME", self.home().into()), ("TELEPATHY_MAILBOX", self.home().join("mailbox"))]
    }

    /// Puts a stand-in for the program `name` on [`Self::search_path`].
    pub fn install_script(&self, name: &str, body: &str) {
        let bin = self.home().join("bin");
        fs::create_dir_all(&bin).unwrap();
        fs::write(bin.join(name), format!("#!/bin/sh\n{body}")).unwrap();
        fs::set_permissions(bin.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// A value for `PATH`.
    pub fn search_path(&self) -> String {
        format!("{}:/usr/bin:/bin", self.home().join("bin").display())
    }

    pub fn command(&self, program: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).env_clear().envs(self.env()).current_dir(self.home());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn cli(&self, arguments: &[&str]) -> Command {
        self.command(&program("telepathy"), arguments)
    }

    /// An action of the person without a terminal. It runs no jobs, which would cost more than all the rest.
    pub fn person(&self, arguments: &[&str]) -> Command {
        self.command(Path::new(env!("CARGO_BIN_EXE_telepathy-person")), &[&["--no-tick"], arguments].concat())
    }

    pub fn run(&self, arguments: &[&str]) -> String {
        stdout_of(&mut self.cli(arguments))
    }
}
