//! Accepted work reaching its base branch, on real git.

mod checkout;
mod commit;
mod contents;
mod interruptions;
mod merged_by_hand;
mod offer;
mod report;

use std::fs;

use crate::support::*;

const LINES: &str = "one\ntwo\nthree\n";
const CHANGED: &str = "one\n二\nthree\n";
const LANDED: &str = "Landed rev-001 in main";
/// Shell code that waits until the test has written `go`, or has ended.
const WAIT_FOR_GO: &str = "while [ -d ~ ] && [ ! -e ~/go ]; do sleep 0.02; done";

/// The person's checkout is `shop`. mika has taken tsk-001 in the worktree `feat`, and tsk-002 comes after it.
struct Shop(Team);

impl std::ops::Deref for Shop {
    type Target = Team;

    fn deref(&self) -> &Team {
        &self.0
    }
}

impl Shop {
    fn new() -> Self {
        Self::with(|_| {})
    }

    /// `before` runs just before mika takes the task.
    fn with(before: impl FnOnce(&Self)) -> Self {
        Self::with_repository(|team| drop(team.repository("shop")), before)
    }

    fn with_repository(init: impl FnOnce(&Team), before: impl FnOnce(&Self)) -> Self {
        let shop = Self(Team::of(&[]));
        shop.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n[merge]\nautoStash = true\n");
        init(&shop);
        shop.write("shop/.gitignore", "*.env\n");
        shop.commit_file("shop", "a.txt", LINES);
        shop.add_worktree("feat");
        before(&shop);
        for line in
            ["join mika", "task add --as mika Rotate", "task add --as mika Check --after 1", "task take 1 --as mika"]
        {
            shop.ok_in("feat", line);
        }
        shop.person("landing ask");
        shop
    }

    /// With a change to `a.txt` committed and accepted.
    fn accepted(self) -> Self {
        self.commit_file("feat", "a.txt", CHANGED);
        self.accept(1, 1);
        self
    }

    #[track_caller]
    fn accept(&self, task: u32, review: u32) {
        self.ok_in("feat", &format!("task done {task} --as mika 'Summary of task {task}'"));
        self.approve(&format!("rev-{review:03}"));
    }

    /// mika goes on to tsk-003 in the same worktree.
    fn take_another(&self) {
        self.ok_in("feat", "task add --as mika More");
        self.ok_in("feat", "task take 3 --as mika");
    }

    #[track_caller]
    fn land(&self) -> String {
        self.person("land rev-001")
    }

    #[track_caller]
    fn on_main(&self, file: &str) -> String {
        self.git(&format!("-C shop show refs/heads/main:{file}"))
    }

    fn status(&self) -> String {
        self.git("-C shop status --porcelain")
    }

    /// Every ref, the stash included, and the main checkout's index and files.
    fn repository_state(&self) -> [String; 4] {
        ["for-each-ref", "status --porcelain --ignored", "diff HEAD", "ls-files --stage"]
            .map(|line| self.git(&format!("-C shop {line}")))
    }

    /// `file` is relative to the home folder.
    fn write_executable(&self, file: &str, body: &str) {
        self.script("draft", body);
        let file = self.home().join(file);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::rename(self.home().join("bin/draft"), file).unwrap();
    }

    fn hook(&self, name: &str, body: &str) {
        self.write_executable(&format!("shop/.git/hooks/{name}"), body);
    }

    /// Runs `body` the first time that git's arguments contain `part`, and then git. In it, `$git` is the real one.
    ///
    /// The folder `~/intercepted` records that first time, so a `body` that removes it runs every time.
    fn before_git(&self, part: &str, body: &str) {
        let git = self.program("sh").args(["-c", "PATH=${PATH#*:} command -v git"]).run().exits(0).out;
        let _ = fs::remove_dir(self.home().join("intercepted"));
        let once = format!("case \"$*\" in *'{part}'*) if mkdir ~/intercepted 2>/dev/null; then\n{body}\nfi;; esac");
        self.script("git", &format!("git={}\n{once}\nexec $git \"$@\"", git.trim()));
    }

    /// The landing changes nothing, and its offer comes back with the cause.
    #[track_caller]
    fn assert_obstructed(&self, cause: &str) {
        let before = self.repository_state();
        self.as_person(&["palette", "land rev-001"]).says(cause);
        assert_eq!(self.repository_state(), before);
        assert_eq!(self.first_two_states(), ["accepted", "blocked"]);
        self.request("It has not been landed")["text"].as_str().unwrap().has(cause);
    }

    /// The landing changes nothing, and the work goes back. Returns what mika is told.
    #[track_caller]
    fn assert_sent_back(&self) -> String {
        let before = self.repository_state();
        self.land().has("rev-001 was not landed.");
        assert_eq!(self.repository_state(), before);
        assert_eq!(self.first_two_states(), ["doing", "blocked"]);
        self.read_mail("mika").concat()
    }

    #[track_caller]
    fn merge_preview(&self) -> Value {
        self.json("review show 1")["merge"].take()
    }
}

/// Waits until the landing job has been started `number` times.
fn wait_for_job_start(team: &Team, number: u32) {
    let starts =
        || team.database().query_row("SELECT starts FROM jobs WHERE job LIKE '{\"land\"%'", (), |row| row.get(0));
    eventually(|| starts() == Ok(number), || format!("start {number} of the job"));
}
