//! A scratch team: its own home folder and mailbox, a cleared environment, and a clock to move.

mod console;
mod hosts;
mod person;
mod tmux;

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub use console::{BACKGROUND, Console};
pub use hosts::{Events, HOSTS_WITH_HOOKS, Mcp, Session, events};
pub use serde_json::{Value, json};
pub use tmux::{Pause, Tmux};

pub const CLI: &str = env!("CARGO_BIN_EXE_telepathy");
pub const TUI: &str = env!("CARGO_BIN_EXE_telepathy-tui");
const DEADLINE: Duration = Duration::from_secs(30);

/// Polls until `check` passes. `describe` says what was there instead.
#[track_caller]
pub fn eventually(mut check: impl FnMut() -> bool, describe: impl FnOnce() -> String) {
    let began = Instant::now();
    while !check() {
        if began.elapsed() > DEADLINE {
            panic!("timed out: {}", describe());
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Splits a command line at spaces, keeping 'quoted' parts whole.
pub fn split_arguments(line: &str) -> Vec<String> {
    let parts = line.split('\'').enumerate();
    let split = parts.flat_map(|(at, part)| {
        if at % 2 == 1 { vec![part] } else { part.split(' ').filter(|word| !word.is_empty()).collect() }
    });
    split.map(str::to_owned).collect()
}

/// The programs report paths with links resolved, and a Mac's temporary folder is behind a link.
fn temporary_folder() -> PathBuf {
    std::env::temp_dir().canonicalize().unwrap()
}

/// Most methods take a `line`: the arguments of `telepathy`, which [`split_arguments`] splits.
pub struct Team {
    home: tempfile::TempDir,
    skew_seconds: AtomicI64,
    pub extra_env: Vec<(&'static str, String)>,
}

impl Team {
    /// Each of `members` is the arguments of a `join`. With none, there is no mailbox yet.
    pub fn of(members: &[&str]) -> Self {
        let team = Self {
            home: tempfile::tempdir_in(temporary_folder()).unwrap(),
            skew_seconds: AtomicI64::new(0),
            extra_env: Vec::new(),
        };
        for member in members {
            team.ok(&format!("join {member}"));
        }
        team
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn mailbox(&self) -> PathBuf {
        self.home().join("mailbox")
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open_with_flags(self.mailbox().join("mailbox.db"), Default::default()).unwrap()
    }

    /// The first column of the first row.
    #[track_caller]
    pub fn query<T: rusqlite::types::FromSql>(&self, sql: &str) -> T {
        self.database().query_row(sql, (), |row| row.get(0)).unwrap()
    }

    /// Moves the clock of every process started from now on.
    pub fn pass_minutes(&self, minutes: i64) {
        self.skew_seconds.fetch_add(minutes * 60, Ordering::Relaxed);
    }

    pub fn env(&self) -> Vec<(&'static str, String)> {
        let own = [
            ("HOME", self.home().display().to_string()),
            ("PATH", format!("{}:{}", self.home().join("bin").display(), std::env::var("PATH").unwrap())),
            ("TZ", "UTC".into()),
            ("LANG", "C.UTF-8".into()),
            ("TELEPATHY_MAILBOX", self.mailbox().display().to_string()),
            ("TELEPATHY_CLOCK_SKEW", self.skew_seconds.load(Ordering::Relaxed).to_string()),
        ];
        own.into_iter().chain(self.extra_env.clone()).collect()
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.env()).current_dir(self.home());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(CLI);
        command.args(split_arguments(line));
        command
    }

    pub fn start(&self, line: &str) -> Running {
        Running::start(&mut self.command(line))
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.command(line).run()
    }

    /// `folder` is absolute, or relative to the home folder.
    pub fn run_in(&self, folder: impl AsRef<Path>, line: &str) -> Outcome {
        self.command(line).current_dir(self.home().join(folder)).run()
    }

    pub fn pipe(&self, line: &str, input: impl AsRef<[u8]>) -> Outcome {
        self.command(line).feed(input)
    }

    /// Runs a command that has to succeed, and returns its output.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        self.run(line).exits(0).out
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.run(&format!("--json {line}")).exits(0).json()
    }

    /// Runs a command that has to fail, and returns its JSON.
    #[track_caller]
    pub fn fails(&self, line: &str, exit: i32) -> Value {
        let failure = self.run(&format!("--json {line}")).exits(exit).json();
        assert_eq!(failure["ok"], false, "{failure}");
        assert_ne!(failure["hint"], "", "{failure}");
        failure
    }

    #[track_caller]
    pub fn member(&self, name: &str) -> Value {
        let roster = self.json("list");
        let member = roster["members"].as_array().unwrap().iter().find(|member| member["name"] == name);
        member.unwrap_or_else(|| panic!("no {name} in {roster}")).clone()
    }

    /// Reads a member's mail, and returns the texts.
    #[track_caller]
    pub fn read_mail(&self, name: &str) -> Vec<String> {
        column(&self.json(&format!("read --as {name}"))["messages"], "text")
    }

    /// Waits until the JSON of a command has `expected` at `pointer`.
    #[track_caller]
    pub fn until(&self, line: &str, pointer: &str, expected: impl Into<Value>) {
        let expected = expected.into();
        eventually(
            || self.json(line).pointer(pointer) == Some(&expected),
            || format!("{pointer} of {}", self.json(line)),
        );
    }

    /// Starts a command that blocks, and returns once `name` shows as waiting.
    #[track_caller]
    pub fn start_waiting(&self, name: &str, line: &str) -> Running {
        let running = self.start(&format!("{line} --as {name}"));
        eventually(|| self.member(name)["state"] == "waiting", || format!("{name} to wait: {}", running.output()));
        running
    }

    /// Opens a console, and waits until agents can tell that it is open.
    pub fn console(&self) -> Console {
        let console = Console::open(self, &[TUI], (140, 40), &[]);
        console.sees("online");
        self.until("list", "/consoleOpen", true);
        console
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Writes the console's config file.
    pub fn write_config(&self, content: impl AsRef<[u8]>) -> PathBuf {
        self.write(".config/telepathy/config.toml", content)
    }

    #[track_caller]
    pub fn read_file(&self, path: &str) -> String {
        std::fs::read_to_string(self.home().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// For a file that may not have been written yet.
    pub fn read_file_or_empty(&self, path: &str) -> String {
        std::fs::read_to_string(self.home().join(path)).unwrap_or_default()
    }

    /// Puts a shell script first on PATH.
    pub fn script(&self, name: &str, body: &str) {
        // Another process copies it. If this one wrote it, a fork in another test could inherit the open file, and
        // running it would fail with ETXTBSY.
        let source = self.write(&format!("bin/{name}.source"), format!("#!/bin/sh\n{body}\n"));
        self.program("install").arg(&source).arg(source.with_extension("")).run().exits(0);
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        let mut git = self.program("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(split_arguments(line))
            .run()
            .exits(0)
            .out
    }

    /// A team whose home folder is a repository, on main.
    pub fn in_repository(members: &[&str]) -> Self {
        let team = Self::of(&[]);
        team.repository(".");
        for member in members {
            team.ok(&format!("join {member}"));
        }
        team
    }

    /// A memory item as it is now, even if it is closed.
    #[track_caller]
    pub fn item(&self, number: u32) -> Value {
        let items = self.json("mem list --all")["items"].take();
        items
            .as_array()
            .unwrap()
            .iter()
            .find(|item| item["id"] == format!("mem-{number:03}"))
            .cloned()
            .unwrap_or_default()
    }

    #[track_caller]
    pub fn item_becomes(&self, number: u32, state: &str) {
        eventually(|| self.item(number)["state"] == state, || format!("{state}: {}", self.item(number)));
    }

    /// Makes `folder` of the home a repository with one commit on main.
    pub fn repository(&self, folder: &str) -> PathBuf {
        self.git(&format!("init -q -b main '{folder}'"));
        self.git(&format!("-C '{folder}' commit -q --allow-empty -m first"));
        self.home().join(folder)
    }
}

/// One field of each object in a JSON array.
pub fn column(array: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    array.as_array().unwrap_or_else(|| panic!("not an array: {array}")).iter().map(|each| text(&each[field])).collect()
}

/// Every file and folder below `folder`.
pub fn entries_below(folder: &Path) -> Vec<PathBuf> {
    let children = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    children.flat_map(|path| [entries_below(&path), vec![path]].concat()).collect()
}

/// Searches every byte, and so also finds what SQLite has deleted but not overwritten.
pub fn files_containing(folder: &Path, text: &str) -> Vec<PathBuf> {
    let has_it = |file: &PathBuf| std::fs::read(file).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text));
    entries_below(folder).into_iter().filter(has_it).collect()
}

#[track_caller]
pub fn assert_no_file_contains(folder: &Path, text: &str) {
    assert!(folder.is_dir(), "no folder {}", folder.display());
    assert_eq!(files_containing(folder, text), [] as [PathBuf; 0]);
}

/// Assertions on text, which can be chained.
pub trait Text {
    fn has(&self, part: &str) -> &Self;
    fn lacks(&self, part: &str) -> &Self;
}

impl Text for str {
    #[track_caller]
    fn has(&self, part: &str) -> &Self {
        assert!(self.contains(part), "no {part:?} in:\n{self}");
        self
    }

    #[track_caller]
    fn lacks(&self, part: &str) -> &Self {
        assert!(!self.contains(part), "{part:?} in:\n{self}");
        self
    }
}

pub trait Run {
    fn run(&mut self) -> Outcome;

    /// Runs with `input` on standard input.
    fn feed(&mut self, input: impl AsRef<[u8]>) -> Outcome;
}

impl Run for Command {
    fn run(&mut self) -> Outcome {
        let output = self.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    fn feed(&mut self, input: impl AsRef<[u8]>) -> Outcome {
        Running::fed(self, input).finish()
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text) || self.err.contains(text), "no {text:?} in:\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }
}

/// A child's output stream, read by a thread so that the child never blocks on a full pipe.
struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: Option<JoinHandle<()>>,
}

impl Capture {
    fn start(mut stream: impl Read + Send + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::clone(&bytes);
        let reader = std::thread::spawn(move || {
            let mut chunk = [0; 8192];
            while let Ok(count @ 1..) = stream.read(&mut chunk) {
                shared.lock().unwrap().extend(&chunk[..count]);
            }
        });
        Self { bytes, reader: Some(reader) }
    }

    fn text_so_far(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock().unwrap()).into_owned()
    }

    /// Waits for the stream to close.
    fn finish(&mut self) -> String {
        self.reader.take().unwrap().join().unwrap();
        self.text_so_far()
    }
}

/// A process that is killed when dropped.
pub struct Running {
    pub child: Child,
    stdout: Capture,
    stderr: Capture,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let stdout = Capture::start(child.stdout.take().unwrap());
        let stderr = Capture::start(child.stderr.take().unwrap());
        Self { child, stdout, stderr }
    }

    /// Starts `command` with `input` on its standard input, which is then closed.
    pub fn fed(command: &mut Command, input: impl AsRef<[u8]>) -> Self {
        let mut running = Self::start(command.stdin(Stdio::piped()));
        // It may refuse the input without reading it all.
        let _ = running.child.stdin.take().unwrap().write_all(input.as_ref());
        running
    }

    pub fn output(&self) -> String {
        self.stdout.text_so_far()
    }

    #[track_caller]
    pub fn prints(&self, text: &str) {
        eventually(|| self.output().contains(text), || format!("{text:?} in {}", self.output()));
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    #[track_caller]
    pub fn finish(mut self) -> Outcome {
        eventually(|| !self.is_running(), || "the process to end".into());
        Outcome { out: self.stdout.finish(), err: self.stderr.finish(), code: self.child.wait().unwrap().code() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn signal(pid: u32, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_raw(pid.cast_signed()).unwrap(), signal).unwrap();
}
