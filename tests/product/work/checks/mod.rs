//! The person's check and the landing queue, on real git. Each member has a worktree of its own name.

mod before_review;
mod carry_over;
mod catch_up;
mod guidance;
mod parallel_tasks;
mod queue;
mod revert;
mod submodules;
mod test_changes;
mod timeline;
mod verify;

use std::fs;

use crate::support::*;

/// Runs each script in `tests/`, and notes that it has run.
const CHECK: &str = "echo run >>~/runs; for test in tests/*; do sh $test || exit; done";

/// `shop` has a library, a test of it and a changelog. It starts with no members.
struct Shop(Team);

impl std::ops::Deref for Shop {
    type Target = Team;

    fn deref(&self) -> &Team {
        &self.0
    }
}

impl Shop {
    /// With the check set, and accepted work landing at once.
    fn new() -> Self {
        let shop = Self::without_check();
        shop.person(&format!("check {CHECK}"));
        shop.person("landing merge");
        shop
    }

    fn without_check() -> Self {
        let shop = Self(Team::of(&[]));
        shop.set_git_identity();
        shop.repository("shop");
        shop.write("shop/lib.sh", "price() { echo 100; }\n");
        shop.write(
            "shop/tests/price",
            ". ./lib.sh; [ \"$(price)\" = 100 ] || { echo 'the price is wrong'; exit 3; }\n",
        );
        shop.write("shop/CHANGELOG.md", "# Changes\n\n- First\n");
        shop.commit_all("shop");
        shop
    }

    /// Runs a command as a member, in that member's worktree.
    fn run_as(&self, name: &str, line: &str) -> Outcome {
        self.run_in(name, &format!("--as {name} {line}"))
    }

    fn join(&self, name: &str) {
        self.git(&format!("-C shop worktree add -q -b {name} ../{name} main"));
        self.run_in(name, &format!("join {name}")).exits(0);
    }

    /// A new member takes a new task.
    fn begin(&self, name: &str) {
        self.join(name);
        self.run_as(name, &format!("task add 'Work of {name}' --for {name}")).exits(0);
        self.run_as(name, "task next").exits(0);
    }

    /// Writes the files and hands the member's task in. No job runs.
    #[track_caller]
    fn hand_in(&self, name: &str, files: &[(&str, &str)]) -> Outcome {
        for (path, text) in files {
            self.write(&format!("{name}/{path}"), text);
        }
        let tasks = self.json("task list")["tasks"].take();
        let task = tasks.as_array().unwrap().iter().find(|task| task["owner"] == name).unwrap();
        self.run_as(name, &format!("task done {}", task["id"].as_str().unwrap())).exits(0)
    }

    fn begin_and_hand_in(&self, name: &str, files: &[(&str, &str)]) {
        self.begin(name);
        self.hand_in(name, files);
    }

    /// Merges main into a member's work, keeping both sides of any conflict.
    fn merge_main(&self, name: &str) {
        self.git(&format!("-C {name} add -A"));
        self.git(&format!("-C {name} commit -q --allow-empty -m work"));
        let attributes = self.write("union", "* merge=union\n");
        self.git(&format!("-C {name} -c core.attributesFile={} merge -q --no-edit main", attributes.display()));
    }

    #[track_caller]
    fn review(&self, number: u32) -> Value {
        let reviews = self.json("review list")["reviews"].take();
        reviews[number as usize - 1].clone()
    }

    /// The labels of the requests that need the person, such as `rev-001`.
    fn request_labels(&self) -> Vec<String> {
        column(&self.requests(), "label")
    }

    fn read_mail(&self, name: &str) -> String {
        self.run_as(name, "read").exits(0).out
    }

    fn check_runs(&self) -> usize {
        fs::read_to_string(self.home().join("runs")).unwrap_or_default().lines().count()
    }

    fn main_has(&self, path: &str) -> bool {
        !self.git(&format!("-C shop ls-tree main {path}")).is_empty()
    }
}
