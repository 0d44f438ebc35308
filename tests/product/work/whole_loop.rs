//! The whole loop on real git: three dependent tasks, two members in worktrees, and the person at the console.

use crate::support::*;

/// A member in the worktree and on the branch that have its name.
struct Member<'t> {
    team: &'t Team,
    name: &'static str,
}

impl<'t> Member<'t> {
    fn joined(team: &'t Team, name: &'static str) -> Self {
        team.add_worktree(name);
        let member = Self { team, name };
        member.run(&format!("join {name}")).exits(0);
        member
    }

    fn run(&self, line: &str) -> Outcome {
        self.team.command(line).env("TELEPATHY_NAME", self.name).current_dir(self.team.home().join(self.name)).run()
    }

    fn git(&self, line: &str) {
        self.team.git(&format!("-C {} {line}", self.name));
    }

    /// Takes the next task, and does as it is told about being behind.
    fn take_and_update(&self, told: &str) {
        let reply = self.run("task next").exits(0).says(told);
        self.team.follow_advice(self.name, &reply.out).exits(0);
    }

    fn commit(&self, files: &[(&str, &str)]) {
        for (path, text) in files {
            self.team.write(&format!("{}/{path}", self.name), text);
        }
        self.team.commit_all(self.name);
    }
}

fn files(team: &Team, review: &str) -> Vec<String> {
    column(&team.json(&format!("review show {review}"))["review"]["files"], "path")
}

/// Views the review's one file, which has `line`, and accepts it.
#[track_caller]
fn accept(team: &Team, console: &Console, review: &str, summary: &str, line: &str) {
    console.opens(summary).sees("read the 1 file").keys("]").sees(line).sees("1/1 viewed").keys("a");
    team.until(&format!("review show {review}"), "/review/state", "accepted");
}

#[test]
fn three_dependent_tasks_land_through_a_send_back_a_stray_file_a_conflict_and_a_squash() {
    let team = Team::of(&[]);
    team.repository("shop");
    team.set_git_identity();
    team.commit_file("shop", "api.rs", "routes: none\n");
    let [mika, ren] = ["mika", "ren"].map(|name| Member::joined(&team, name));
    let console = team.console();
    console.command("task Add the table").sees("tsk-001");
    mika.run("task add 'Serve the table' --after tsk-001 --for ren").exits(0);
    mika.run("task add 'Describe the route' --after tsk-002").exits(0);
    ren.run("task take tsk-002").exits(55);

    // A stray file is pointed out, and the work is sent back.
    mika.run("task next").exits(0).says("tsk-001");
    mika.run("plan submit --task tsk-001 --path schema.sql 'One table for carts'").exits(0);
    console.answer("Paths: schema.sql", "a");
    mika.run("plan wait pln-001").exits(0);
    mika.commit(&[("schema.sql", "table carts\n"), ("debug.log", "oops\n")]);
    mika.run("verify -- test -s schema.sql").exits(0);
    mika.run("task done tsk-001 'The table is in'").exits(0).says("debug.log");
    console.answer("1 file outside the plan", "").sees("holds 2 tasks").sees("on this code");
    console.keys("r").sees("Send back · rev-001 round 1").keys("Drop the log\r");
    mika.run("review wait rev-001").exits(4).says("Drop the log");
    assert_eq!(team.task_states(), ["doing", "blocked", "blocked"]);
    mika.git("rm -q debug.log");
    mika.commit(&[("schema.sql", "table carts, with a key\n")]);
    mika.run("task done tsk-001 'The log is gone'").exits(0);
    assert_eq!(files(&team, "rev-001"), ["schema.sql"]);
    console
        .opens("The log is gone")
        .sees("debug.log")
        .keys("]")
        .sees("oops")
        .keys("]")
        .sees("not viewed its earlier changes");
    console.keys("d").sees("1/1 viewed").keys("a");
    mika.run("review wait rev-001").exits(0);
    assert_eq!(team.task_states(), ["accepted", "blocked", "blocked"], "accepted is not landed");
    console.command("land rev-001").sees("Landed rev-001 in main");
    assert_eq!(team.task_states(), ["done", "ready", "blocked"]);

    // The person's own commit gets in the way of the second task, which is then squashed by hand.
    ren.take_and_update("1 commit behind main, and lacks tsk-001.");
    ren.commit(&[("api.rs", "routes: carts\n")]);
    ren.run("task done tsk-002 'The route is in'").exits(0);
    assert_eq!(files(&team, "rev-002"), ["api.rs"], "what came from main is not its work");
    accept(&team, &console, "rev-002", "The route is in", "routes: carts");
    team.commit_file("shop", "api.rs", "routes: health\n");
    let before = team.git("-C shop rev-parse main");
    console.command("land rev-002").sees("was not landed. It conflicts with main in api.rs");
    assert_eq!([team.git("-C shop rev-parse main"), team.git("-C shop status --porcelain")], [before, String::new()]);
    ren.run("read").says("conflict").says("api.rs");
    ren.git("merge -q --no-commit -s ours main");
    ren.commit(&[("api.rs", "routes: health, carts\n")]);
    ren.run("task done tsk-002 'Both routes are in'").exits(0);
    accept(&team, &console, "rev-002", "Both routes are in", "routes: health, carts");
    team.git("-C shop merge -q --squash ren");
    team.git("-C shop commit -qm squashed");
    eventually(|| team.task_states() == ["done", "done", "ready"], || format!("{:?}", team.task_states()));

    // The last is landed from the offer.
    mika.take_and_update("3 commits behind main, and lacks tsk-002.");
    mika.commit(&[("README.md", "GET carts\n")]);
    mika.run("task done tsk-003 'The manual has it'").exits(0);
    accept(&team, &console, "rev-003", "The manual has it", "GET carts");
    console.answer("(●) Land it in main", "a");
    eventually(|| team.task_states() == ["done"; 3], || format!("{:?}", team.task_states()));

    assert_eq!(team.git("-C shop ls-tree -r --name-only main"), "README.md\napi.rs\nschema.sql\n");
    assert_eq!(team.read_file("shop/api.rs"), "routes: health, carts\n");
    assert_eq!(team.git("-C shop status --porcelain") + &team.git("-C shop stash list"), "");
    team.until("list --oneline", "/needYou", 0);
}
