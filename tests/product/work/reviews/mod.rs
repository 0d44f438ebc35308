//! Reviews of finished work, on real git. The lead answers wherever the console is not what is tested.

mod attempts;
mod changes;
mod hidden_work;
mod shared_checkout;
mod verdicts;

use crate::support::*;

/// A team whose repository is the folder `shop`, so that nothing else in the home folder is in it.
struct Shop(Team);

impl std::ops::Deref for Shop {
    type Target = Team;

    fn deref(&self) -> &Team {
        &self.0
    }
}

impl Shop {
    /// With the lead aoi, and mika and ren, all in the main checkout.
    fn new() -> Self {
        let shop = Self(Team::of(&[]));
        shop.set_git_identity();
        shop.repository("shop");
        shop.write("shop/src/auth.rs", numbered_lines("auth", 20));
        shop.write("shop/src/tax.rs", numbered_lines("tax", 20));
        shop.commit_all("shop");
        for member in ["aoi --role leader", "mika", "ren"] {
            shop.run_in("shop", &format!("join {member}")).exits(0);
        }
        shop.person("landing ask");
        shop
    }

    /// With the worktree `keys` too, which nobody has joined in.
    fn with_worktree() -> Self {
        let shop = Self::new();
        shop.add_worktree("keys");
        shop
    }

    fn without_reflogs() -> Self {
        let shop = Self::new();
        shop.git("-C shop config core.logAllRefUpdates false");
        std::fs::remove_dir_all(shop.home().join("shop/.git/logs")).unwrap();
        shop
    }

    fn with_lead_approving() -> Self {
        let shop = Self::new();
        shop.person("approvals leader").has("The lead agent may");
        shop
    }

    /// Adds a task, which `name` takes in `folder`.
    fn take_new_task(&self, folder: &str, name: &str) {
        let id = self.json("task add --as aoi Work")["task"]["id"].take();
        self.run_in(folder, &format!("task take {} --as {name}", id.as_str().unwrap())).exits(0);
    }

    /// Hands mika's first task in, and returns its review.
    #[track_caller]
    fn hand_in_first(&self, folder: &str) -> Value {
        self.json_in(folder, "task done tsk-001 --as mika 'It works'")["review"].take()
    }

    /// Hands in any task of mika's, with no summary, and returns its review.
    #[track_caller]
    fn hand_in(&self, folder: &str, task: u32) -> Value {
        self.json_in(folder, &format!("task done {task} --as mika"))["review"].take()
    }

    /// Approves the review, and then the offer to land it.
    #[track_caller]
    fn accept_and_land(&self, review: &str) {
        self.approve(review);
        self.approve(review);
    }

    fn files_on_main(&self) -> String {
        self.git("-C shop ls-tree --name-only main")
    }

    fn approved_plan(&self, name: &str, options: &str) {
        let id = self.json_in("shop", &format!("plan submit --as {name} {options} 'Rotate keys'"))["plan"]["id"].take();
        self.ok(&format!("plan approve {} --as aoi", id.as_str().unwrap()));
    }
}

/// mika has handed in tsk-001 and then tsk-002 from the worktree `keys`, and committed nothing.
fn stacked() -> Shop {
    let shop = Shop::with_worktree();
    for (task, file) in [(1, "keys/one.rs"), (2, "keys/two.rs")] {
        shop.take_new_task("keys", "mika");
        shop.write(file, "first\n");
        shop.json_in("keys", &format!("task done {task} --as mika"));
    }
    shop
}

fn numbered_lines(word: &str, count: usize) -> String {
    (1..=count).map(|n| format!("{word} {n}\n")).collect()
}

/// The author's own files.
fn own_paths(review: &Value) -> Vec<String> {
    let files = review["files"].as_array().unwrap_or_else(|| panic!("no files in {review}"));
    column(&files.iter().filter(|file| file["belongsTo"].is_null()).cloned().collect(), "path")
}
