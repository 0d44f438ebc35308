//! What a member is told along the loop: one next step, and advice that fits where it works.

use super::Shop;
use crate::support::*;

#[test]
fn task_next_gives_the_task_that_was_offered() {
    let team = Team::of(&["mika", "ren", "sora"]);
    for (name, title) in [("mika", "First"), ("ren", "Second")] {
        let waiting = team.start_waiting(name, "wait");
        team.person(&format!("task {title}"));
        waiting.finish().exits(0).says(title).says("`telepathy task take tsk-00").out.lacks("Wait again");
    }
    team.person("task Third");
    team.ok("task next --as ren").has("Second");
    team.ok("task next --as sora").has("Third");
    // With no other left, an offer does not keep a task from whoever asks.
    team.ok("task next --as sora").has("First");
    team.run("task take 1 --as mika").exits(54).says("`telepathy task next`");
}

#[test]
fn each_reply_and_each_mail_names_the_loops_next_step() {
    let shop = Shop::new();
    shop.run_in("shop", "join aoi --role leader").exits(0);
    for line in ["task First // for aoi", "task Second // after 1", "task Third // after 1-2"] {
        shop.person(line);
    }
    shop.ok("task release 1 --as aoi");
    shop.join("mika");
    let mika = |line: &str, exit| shop.run_in("mika", line).exits(exit).out;
    mika("join mika", 0).has("`telepathy task next`").lacks("telepathy wait").lacks("--as");
    mika("task next", 0).has("`telepathy plan submit --task tsk-001").lacks("task done");
    mika("plan submit --task 1 --path lib.sh Rotate", 0);
    mika("join mika", 0).has("Go on with tsk-001. `telepathy plan wait pln-001`");
    shop.approve("pln-001");
    for line in ["unread", "plan wait pln-001"] {
        mika(line, 0).has("needs no claim or revision").has("`telepathy task done tsk-001");
    }

    shop.hand_in("mika", &[("a.txt", "a\n")]);
    shop.person("task Other");
    mika("review wait rev-001 --timeout 1", 3).has("`telepathy review wait rev-001`").lacks("A task is ready");
    shop.ok("task drop 4 --as aoi");
    shop.approve("rev-001");
    mika("unread", 0).has("`telepathy task next`");
    mika("review wait rev-001", 0).has("has landed").has("That frees tsk-002.").has("`telepathy task next`");
    shop.ok("read --as aoi").has("That frees tsk-002.");

    shop.join("ren");
    shop.person("plans off");
    mika("task next", 0).has("`telepathy task done tsk-002").lacks("plan submit");
    shop.run_as("ren", "task next").exits(3).says("Next: `telepathy wait`").out.lacks("--done");
    mika("task done 2", 0).has("`telepathy task next`");
    mika("task next", 0).has("tsk-003");
    shop.run_as("ren", "task next").exits(3).says("`telepathy status --done`");
    shop.run_as("ren", "status --done").exits(0).says("Next: `telepathy wait`");
}

#[test]
fn an_agent_that_was_started_for_one_task_is_never_sent_to_another() {
    let shop = Shop::new();
    shop.begin("mika");
    shop.person("task Other");
    let run =
        "INSERT INTO runs (task, host, state, member) SELECT id, 'claude', 'launched', owner FROM tasks WHERE id = 1";
    shop.database().execute(run, ()).unwrap();
    shop.hand_in("mika", &[("a.txt", "a\n")]).out.has("end your turn").lacks("review wait");
    shop.approve("rev-001");
    shop.run_as("mika", "unread").exits(0).out.has("is accepted").lacks("task next");
    for line in ["review wait rev-001", "task next"] {
        shop.run_as("mika", line).out.has("end your turn").lacks("task next").lacks("--done");
    }
}

#[test]
fn catching_up_leads_back_to_handing_in() {
    let shop = Shop::new();
    shop.person("plans off");
    shop.begin("ren");
    shop.begin_and_hand_in("mika", &[("a.txt", "a\n")]);
    shop.approve("rev-001");
    shop.hand_in("ren", &[("a.txt", "b\n")]).says("`telepathy task catch-up`");
    shop.run_as("ren", "read").exits(0);
    shop.run_as("ren", "task catch-up").exits(0).says("Resolve the conflicts").says("`telepathy task done tsk-001");
}

#[test]
fn taking_a_task_spends_the_mail_that_said_to_take_it() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("task add --as ren --for mika First --details 'Keep the old key'");
    team.ok("task next --as mika").has("Keep the old key").lacks("📬");
    assert_eq!(team.read_mail("mika"), [""; 0]);
}

#[test]
fn an_overlap_is_to_be_agreed_in_one_checkout_and_only_merged_between_two() {
    const AGREE: &str = "You share a checkout with mika: agree";
    const MERGE: &str = "only means a merge later";
    let shop = Shop::without_check();
    shop.person("gate on");
    shop.join("mika");
    shop.join("ren");
    shop.run_in("mika", "join sora").exits(0);
    shop.run_as("mika", "claim lib.sh").exits(0);
    for (name, folder, plan, advice, other) in
        [("ren", "ren", "pln-001", MERGE, AGREE), ("sora", "mika", "pln-002", AGREE, MERGE)]
    {
        let run = |line: &str| shop.run_in(folder, &format!("{line} --as {name}"));
        run("claim lib.sh").exits(54).err.has(advice).lacks(other);
        run("plan submit --path lib.sh Rotate").exits(0).out.has(advice).lacks(other);
        shop.approve(plan);
        run("unread").exits(0).out.has(advice).has("needs a revision").lacks(other);
        run(&format!("plan wait {plan}")).exits(0).out.has(advice).has("needs a revision").lacks(other);
        run(&format!("plan withdraw {plan}")).exits(0);
    }
}

#[test]
fn a_worktree_names_the_one_member_that_works_in_it() {
    let shop = Shop::without_check();
    shop.join("mika");
    shop.repository("mika/vendored");
    for folder in ["mika", "mika/tests", "mika/vendored"] {
        assert_eq!(shop.run_in(folder, "whoami --json").exits(0).json()["name"], "mika");
    }
    let is_unknown = |outcome: Outcome| drop(outcome.says("does not know who you are"));
    for variable in ["CODEX_THREAD_ID", "GEMINI_CLI"] {
        is_unknown(shop.command("whoami").env(variable, "1").current_dir(shop.home().join("mika")).run());
    }
    shop.run_in("shop", "join aoi").exits(0).says("--as aoi");
    is_unknown(shop.run_in("shop", "whoami"));

    shop.run_in("mika", "join ren").exits(0).says("--as ren");
    is_unknown(shop.run_in("mika", "whoami"));
    shop.ok("leave --as mika");
    shop.git("-C shop worktree move ../mika ../moved");
    assert_eq!(shop.run_in("moved", "whoami --json").exits(0).json()["name"], "ren");
}

#[test]
fn accepted_work_that_comes_back_is_no_surprise_to_its_author() {
    let shop = Shop::new();
    shop.begin_and_hand_in("mika", &[("a.txt", "mika\n")]);
    shop.begin_and_hand_in("ren", &[("a.txt", "ren\n")]);
    shop.tick();
    shop.approve("rev-001");
    shop.as_person(&["--no-tick", "answer", "rev-002", "approved"]).exits(0);
    shop.run_as("ren", "review wait rev-002").exits(0).says("It has yet to land");
    shop.tick();
    shop.run_as("ren", "task next").exits(3).says("rev-002 was sent back").out.lacks("task done");
    shop.run_as("ren", "read").exits(0).says("conflicts with main in a.txt").says("task catch-up");
    shop.run_as("ren", "task catch-up").exits(0).says("test again").says("task done tsk-002");
}

#[test]
fn a_plan_takes_its_tasks_name_and_overlaps_work_until_that_has_landed() {
    let shop = Shop::new();
    shop.begin("mika");
    shop.run_as("mika", "plan submit --task 1 --path lib.sh 'Goal: tax'").exits(0);
    assert_eq!(shop.request("pln-001")["title"], "tsk-001 Work of mika");
    shop.approve("pln-001");
    shop.hand_in("mika", &[("a.txt", "a\n")]);
    shop.begin("ren");
    shop.run_as("ren", "plan submit --task 2 --path lib.sh 'Goal: discounts'")
        .exits(0)
        .says("planned by mika in pln-001");
    shop.approve("rev-001");
    shop.run_as("ren", "plan submit --revises 2 'Goal: more discounts'").exits(0).out.lacks("planned by mika");
}

#[test]
fn a_task_whose_plan_is_not_in_force_is_not_sent_on_to_its_hand_in() {
    let shop = Shop::new();
    shop.begin("mika");
    shop.run_as("mika", "plan submit --task 1 Rotate").exits(0);
    shop.reject("pln-001", "Not so");
    shop.run_as("mika", "task next").says("pln-001 was rejected").out.lacks("task done");
    shop.run_as("mika", "plan submit --task 1 Again").exits(0);
    shop.run_as("mika", "plan withdraw pln-002").exits(0);
    shop.run_as("mika", "task next").says("Get a plan approved first").out.lacks("task done");
}

#[test]
fn a_worktree_whose_work_was_handed_over_is_no_longer_taken_for_its_first_member() {
    let shop = Shop::new();
    shop.begin("ren");
    shop.join("mika");
    shop.run_in("ren", "whoami").exits(0).says("ren");
    shop.person("handover ren mika");
    let refusal = shop.run_in("ren", "task done 1");
    refusal.err.has("--as NAME");
    shop.run_in("ren", "task done 1 --as mika").exits(0);
}

#[test]
fn work_that_was_sent_back_points_to_the_mail_only_until_that_is_read() {
    let shop = Shop::without_check();
    shop.begin_and_hand_in("mika", &[("a.txt", "a\n")]);
    shop.send_back("rev-001", "Add a test");
    shop.run_as("mika", "task take 1").says("rev-001 was sent back").says("`telepathy read`");
    shop.read_mail("mika").has("Add a test");
    shop.join("ren");
    shop.run_as("ren", "send --to mika Hello").exits(0);
    shop.run_as("mika", "task take 1").says("`telepathy task done tsk-001").out.lacks("was sent back");
}

#[test]
fn a_member_that_returns_is_not_told_to_go_on_with_rejected_work() {
    let shop = Shop::without_check();
    shop.begin_and_hand_in("mika", &[("a.txt", "a\n")]);
    shop.reject("rev-001", "Not wanted");
    shop.read_mail("mika");
    shop.run_in("mika", "join mika").says("rev-001 was rejected").says("`telepathy wait`").out.lacks("task done");
}

#[test]
fn a_wait_for_a_plan_says_that_its_task_was_dropped() {
    let shop = Shop::without_check();
    shop.begin("mika");
    shop.run_as("mika", "plan submit --task 1 Rotate").exits(0);
    shop.person("task Other");
    shop.run_as("mika", "task drop 1").exits(0);
    let reply = shop.run_as("mika", "plan wait pln-001").exits(4).out;
    reply.has("tsk-001 was dropped").has("`telepathy task next`").lacks("Submit a new plan");
}

#[test]
fn a_wait_for_a_review_that_was_reverted_names_a_step() {
    let shop = Shop::new();
    shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
    shop.approve("rev-001");
    shop.person("revert rev-001");
    shop.run_as("mika", "review wait rev-001").exits(4).says("taken back out of main").says("`telepathy task next`");
}

#[test]
fn a_plan_that_the_lead_can_answer_needs_no_console() {
    let team = Team::of(&["mika"]);
    team.ok("join aoi --role leader");
    team.ok("plan submit --as mika Rotate").has("No console is open");
    team.person("approvals leader");
    team.run("plan wait pln-001 --as aoi --timeout 0").exits(3).out.lacks("No console is open");
}
