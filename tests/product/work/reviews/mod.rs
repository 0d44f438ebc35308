//! Reviews of finished work, on real git. The lead answers wherever the console is not what is tested.

mod attempts;
mod changes;
mod hidden_work;
mod neighbours;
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
        shop.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
        shop.repository("shop");
        shop.write("shop/src/auth.rs", lines("auth", 20));
        shop.write("shop/src/tax.rs", lines("tax", 20));
        shop.commit("shop");
        for member in ["aoi --role leader", "mika", "ren"] {
            shop.at("shop", &format!("join {member}")).exits(0);
        }
        shop.person("landing ask");
        shop
    }

    fn without_reflogs() -> Self {
        let shop = Self::new();
        shop.git("-C shop config core.logAllRefUpdates false");
        std::fs::remove_dir_all(shop.home().join("shop/.git/logs")).unwrap();
        shop
    }

    fn led() -> Self {
        let shop = Self::new();
        shop.person("approvals leader").has("The lead agent may");
        shop
    }

    fn at(&self, folder: &str, line: &str) -> Outcome {
        self.command(line).current_dir(self.home().join(folder)).run()
    }

    #[track_caller]
    fn json_at(&self, folder: &str, line: &str) -> Value {
        self.at(folder, &format!("--json {line}")).exits(0).json()
    }

    fn commit(&self, folder: &str) {
        self.git(&format!("-C {folder} add -A"));
        self.git(&format!("-C {folder} commit -q -m work"));
    }

    /// Adds a task, which `name` takes in `folder`.
    fn take(&self, folder: &str, name: &str) {
        let id = self.json("task add --as aoi Work")["task"]["id"].take();
        self.at(folder, &format!("task take {} --as {name}", id.as_str().unwrap())).exits(0);
    }

    /// Hands mika's first task in, and returns its review.
    #[track_caller]
    fn done(&self, folder: &str) -> Value {
        self.json_at(folder, "task done tsk-001 --as mika 'It works'")["review"].take()
    }

    fn approved_plan(&self, name: &str, options: &str) {
        let id = self.json_at("shop", &format!("plan submit --as {name} {options} 'Rotate keys'"))["plan"]["id"].take();
        self.ok(&format!("plan approve {} --as aoi", id.as_str().unwrap()));
    }

    #[track_caller]
    fn state_of(&self, noun: &str, number: u32) -> Value {
        self.json(&format!("{noun} show {number}"))[noun]["state"].take()
    }
}

fn lines(word: &str, count: usize) -> String {
    (1..=count).map(|n| format!("{word} {n}\n")).collect()
}

/// The author's own files.
fn paths(review: &Value) -> Vec<String> {
    let files = review["files"].as_array().unwrap_or_else(|| panic!("no files in {review}"));
    column(&files.iter().filter(|file| file["belongsTo"].is_null()).cloned().collect(), "path")
}
